"""Which layers and objects are the author's notes, and which only look like them."""

from collections.abc import Iterator

import numpy as np

from tilewright.formats.rules.writer import Rule
from tilewright.guess.masks import share
from tilewright.guess.solids import Solids
from tilewright.guess.survey import Part, Survey
from tilewright.guess.words import Sense, sense_of
from tilewright.model.tile_layer import TileLayer

_MOST_MARKS = 3  # Different tiles, in a layer that could as well be art.
_FEWEST_IN_ART = 12


def scaffolding(survey: Survey, solids: Solids) -> Iterator[Rule]:
    for part in survey.tile_layers:
        layer = part.layer
        if not isinstance(layer, TileLayer) or not layer.shown or layer.editor_only is not None:
            continue
        if part.sense & Sense.COLLIDER:
            yield from _collision_layer(part, layer, survey)
        elif part.sense & Sense.ROOF and not layer.above and part.fill < 0.5:
            yield part.rule({"above": True}, f"by its words, one walks under {part.title}")
    for part in solids.parts:
        tiles = {thing.tile for thing in part.objects if thing.visible}
        if part.kind == "objects" and part.sense & Sense.COLLIDER and len(tiles) == 1:
            is_stamped = None not in tiles and len(part.objects) >= _FEWEST_IN_ART
            if is_stamped and not any(sense_of(t.name) & Sense.GROUND for t in part.objects):
                reason = f"{part.title} should block, and all show one marker"
                if not _is_block(part):
                    yield part.rule({"visible": False}, reason)


def _is_block(part: Part) -> bool:
    """A "block" or an "obstacle" is a thing to see, unlike a "blocker"."""
    first = part.objects[0]
    names = (first.name.lower().rstrip("s0123456789_ "), first.class_name.lower())
    return any(name.endswith(("block", "obstacle")) for name in names)


def _collision_layer(part: Part, layer: TileLayer, survey: Survey) -> Iterator[Rule]:
    used = np.unique(survey.cells[layer][part.mask]).tolist()
    sheets = {tile.tileset.name for tile in map(survey.tilemap.tilesets.tile, used[:64]) if tile}
    is_tool = layer.total_opacity < 1 or all(sense_of(name) & Sense.COLLIDER for name in sheets)
    is_plain = len(used) <= _MOST_MARKS and _lies_over_art(part, survey)
    covered = 1.0 if survey.has_picture else share(survey.drawn(part), part.mask)
    if layer.is_scaffolding and not is_tool and covered < 0.5:
        reason = f"{part.title} is the only art in {1 - covered:.0%} of its cells"
        yield part.rule({"scaffolding": False}, reason)
    elif layer.is_scaffolding and not is_tool and len(used) >= _FEWEST_IN_ART:
        reason = f"{part.title} has {len(used)} different tiles, so it is art"
        yield part.rule({"scaffolding": False}, reason)
    elif not layer.is_scaffolding and covered > 0.8 and (is_tool or is_plain):
        reason = f"{part.title} should block, and only marks the art under it"
        yield part.rule({"scaffolding": True}, reason)


def _lies_over_art(part: Part, survey: Survey) -> bool:
    """Over trees and walls, and not over a plain floor, on which it would be the art itself."""
    others = [each for each in survey.tile_layers if each is not part and each.fill < 0.7]
    return sum(share(each.mask, part.mask) for each in others) > 0.5
