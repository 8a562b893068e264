"""How a map is meant to be moved in, and where that begins."""

from collections.abc import Iterator
from typing import get_args

from tilewright.model import words
from tilewright.model.data_layer import DataLayer
from tilewright.model.layers import Layer
from tilewright.model.objects import MapObject
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import TileInfo
from tilewright.model.world import World
from tilewright.motion.controllers import Movement
from tilewright.motion.marks import marks_of, start_rank
from tilewright.motion.spots import meaning_of

MOVEMENTS: tuple[Movement, ...] = get_args(Movement)
_SIDE_VIEW_WORDS = ("one_way", "ladder", "floor")
_SIDE_VIEW_NAMES = ("slope", "slopes", "ramp", "ramps", "platform", "platforms", "ladders")


def movement_of(tilemap: TileMap, world: World | None = None) -> Movement:
    """The map's `movement` property, else "platform" if it has things that only such games have."""
    for properties in (tilemap.properties, world.properties if world else {}):
        said = words.plain(str(words.value_of("movement", properties)))
        if known := [movement for movement in MOVEMENTS if movement == said]:
            return known[0]
    if tilemap.grid.orientation != "orthogonal":
        return "walk"
    things: list[TileInfo | Layer | MapObject] = [*_meanings(tilemap), *tilemap.objects]
    return "platform" if any(map(_suggests_side_view, [*things, *tilemap.layers])) else "walk"


def start_of(tilemap: TileMap) -> MapObject | None:
    """The object that marks where the player begins."""
    ranked = ((thing, rank) for thing in tilemap.objects if (rank := start_rank(thing)))
    return min(ranked, key=lambda pair: pair[1], default=(None, 0))[0]


def _suggests_side_view(thing: TileInfo | Layer | MapObject) -> bool:
    names = [thing.class_name]
    if isinstance(thing, Layer):
        across, down = thing.total_parallax
        if across < 1 and down == 1:  # A backdrop that only slides sideways.
            return True
        names.append(thing.name)
    marks = marks_of(thing.properties, thing.class_name)
    marked = any(marks.get(word) for word in _SIDE_VIEW_WORDS)
    return marked or any(words.plain(name) in _SIDE_VIEW_NAMES for name in names)


def _meanings(tilemap: TileMap) -> Iterator[TileInfo]:
    for layer in tilemap.cell_layers:
        if isinstance(layer, DataLayer):
            yield from layer.meanings.values()  # Used or not, so that a game's levels agree.
        else:
            yield from filter(None, (meaning_of(layer, value)[0] for value in layer.values))
