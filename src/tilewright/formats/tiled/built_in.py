"""The tileset inside Tiled itself, which Automapping rule maps name as `:/automap-tiles.tsx`.

Its size, ids and properties are Tiled's. The pictures are ours.
"""

from functools import cached_property
from pathlib import Path

import numpy as np

from tilewright.formats.nodes import JsonNode
from tilewright.model.images import Image, Pixels

TILESET, SHEET = ":/automap-tiles.tsx", ":/automap-tiles.svg"

_SIDE = 32
# By tile id: its `MatchType`, the colour of its badge, and the rows of its sign.
_TILES = (
    ("Negate", (206, 62, 78), "..##.. ..##.. ..##.. ..##.. ...... ..##.."),
    ("Ignore", (128, 128, 140), "...... .##..# #.##.# #..##. ...... ......"),
    ("NonEmpty", (58, 150, 96), "...... .####. .####. .####. .####. ......"),
    ("Empty", (62, 118, 200), "##..## #....# ...... ...... #....# ##..##"),
    ("Other", (196, 132, 44), "....#. ###### ...#.. ..#... ###### .#...."),
)


def is_named(reference: str, resource: str) -> bool:
    """Whether a reference is to one of Tiled's resources, which it may write as a URL."""
    return reference.removeprefix("qrc") == resource


def tileset_node(named_in: Path) -> JsonNode:
    """The tileset, as its file would be if it had one."""
    tiles = [
        {"id": tile_id, "properties": [{"name": "MatchType", "type": "string", "value": kind}]}
        for tile_id, (kind, _, _) in enumerate(_TILES)
    ]
    fields = {
        "name": "AutoMap Rules",
        "tilewidth": _SIDE,
        "tileheight": _SIDE,
        "tilecount": len(tiles),
        "tilerendersize": "grid",
        "fillmode": "preserve-aspect-fit",
        "image": SHEET,
        "tiles": tiles,
    }
    return JsonNode(fields, named_in, TILESET)


class AutomapSheet(Image):
    """A badge for each of the tiles."""

    declared_size = _SIDE * len(_TILES), _SIDE

    def __init__(self) -> None:
        pass

    @cached_property
    def pixels(self) -> Pixels:
        badges = np.zeros((len(_TILES), 8, 8, 4), np.uint8)
        for badge, (_, color, sign) in zip(badges, _TILES, strict=True):
            badge[:] = *color, 255
            badge[::7, ::7] = 0
            badge[1:7, 1:7][np.array([list(row) for row in sign.split()]) == "#"] = 255
        pixels = np.hstack(list(badges)).repeat(_SIDE // 8, 0).repeat(_SIDE // 8, 1)
        pixels.flags.writeable = False
        return pixels
