"""`tilewright info`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tilewright.checks.inferred import inferences
from tilewright.cli.common import print_json, say
from tilewright.cli.loading import AS_USUAL, Loading
from tilewright.errors import quoted
from tilewright.model.describe import Description, describe
from tilewright.model.world import World

_USUAL_LOOK = {
    "opacity": 1,
    "tint": "#ffffff",
    "blend": "normal",
    "offset": [0, 0],
    "parallax": [1, 1],
    "class": "",
}


def info(map: Path, /, *, json: bool = False, loading: Loading = AS_USUAL) -> None:
    """Summarise a map: its size, tilesets and layers, and the keywords that it was given.

    Example: `tilewright info town.tmx --json`

    Parameters
    ----------
    map
        A map or world.
    json
        Print it as JSON.
    """
    world = World.of(source := loading.open(map))
    summary = describe(source)
    found = [(room, each) for room in world for each in inferences(room.tilemap)]
    if json:
        print_json(summary | {"inferred": [{"room": r.name, **i._asdict()} for r, i in found]})
        return
    if len(world) > 1:
        say(*_world_lines(map.name, summary, world))
    else:
        say(*_map_lines(map.name, describe(world.start.tilemap)))
    rows = [
        (subject, word if value is True else f"{word} = {quoted(value, 32)}", because)
        for _, (subject, word, value, because) in found
    ]
    if rows:
        say(*_table(("Inferred for", "Keyword", "From"), list(dict.fromkeys(rows))))


def _world_lines(name: str, summary: Description, world: World) -> Iterator[str]:
    yield f"{name}: {len(world)} rooms, {_by(summary['rect'][2:])} pixels"
    yield from _properties(summary)
    rows = [
        (
            room["name"],
            "{}, {}".format(*room["rect"][:2]),
            _by(room["size"]),
            room["orientation"],
            ", ".join(f"{link.side} {link.room}" for link in world[room["name"]].links),
        )
        for room in summary["rooms"]
    ]
    yield from _table(("Room", "At", "Cells", "Grid", "Links"), rows)
    yield from ("", "Add --level NAME for a room's tilesets and layers.")


def _map_lines(name: str, tilemap: Description) -> Iterator[str]:
    grid = f"{'infinite ' * tilemap['infinite']}{tilemap['orientation']}"
    cells = f"{_by(tilemap['size'])} cells of {_by(tilemap['tile_size'])}"
    yield f"{name}: {grid}, {cells}, {_by(tilemap['rect'][2:])} pixels"
    yield from _properties(tilemap)
    tilesets = [
        (
            each["name"],
            each["tiles"] or "",
            _by(each["tile_size"]),
            each["animations"] or "",
            each["image"] or "",
        )
        for each in tilemap["tilesets"]
    ]
    yield from _table(("Tileset", "Tiles", "Size", "Animated", "Image"), tilesets)
    layers = [
        (layer["path"], layer["kind"], layer["count"] or "", ", ".join(_notes(layer)))
        for layer in reversed(tilemap["layers"])
    ]
    yield from _table(("Layer (top first)", "Kind", "Count", "Notes"), layers)


def _notes(layer: Description) -> Iterator[str]:
    if not layer["visible"]:
        yield "hidden"
    yield from layer["words"]
    for field, usual in _USUAL_LOOK.items():
        if (value := layer[field]) != usual:
            values = value if isinstance(value, list) else [value]
            yield " ".join([field, *(v if isinstance(v, str) else f"{v:g}" for v in values)])


def _properties(owner: Description) -> Iterator[str]:
    return (f"  {name} = {quoted(value, 80)}" for name, value in owner["properties"].items())


def _by(size: Sequence[int]) -> str:
    return f"{size[0]}x{size[1]}"


def _table(heads: Sequence[str], rows: Sequence[Sequence[Any]]) -> Iterator[str]:
    if rows:
        widths = [
            max(len(str(cell)) for cell in column) for column in zip(heads, *rows, strict=True)
        ]
        yield ""
        for row in (heads, *rows):
            yield "  ".join(map(str.ljust, map(str, row), widths)).rstrip()
