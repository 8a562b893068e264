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
from tilewright.motion.marks import marks_of
from tilewright.motion.spots import meaning_of

MOVEMENTS: tuple[Movement, ...] = get_args(Movement)
START_NAMES = ("start", "playerstart", "player", "hero", "playerspawn", "spawnpoint", "spawn")
_SIDE_VIEW_WORDS = ("one_way", "ladder", "floor")
_SIDE_VIEW_NAMES = ("slope", "slopes", "platform", "platforms", "ladders")


def movement_of(tilemap: TileMap, world: World | None = None) -> Movement:
    """The map's `movement` property, else "platform" if it has things that only such games have."""
    for properties in (tilemap.properties, world.properties if world else {}):
        said = words.plain(str(words.value_of("movement", properties)))
        if known := [movement for movement in MOVEMENTS if movement == said]:
            return known[0]
    if tilemap.grid.orientation != "orthogonal":
        return "walk"
    named = [layer.name for layer in tilemap.layers]
    things: list[TileInfo | Layer | MapObject] = [
        *_meanings(tilemap),
        *tilemap.layers,
        *tilemap.objects,
    ]
    for thing in things:
        marks = marks_of(thing.properties, thing.class_name)
        if any(marks.get(word) for word in _SIDE_VIEW_WORDS):
            return "platform"
        named.append(thing.class_name)
    return "platform" if any(words.plain(name) in _SIDE_VIEW_NAMES for name in named) else "walk"


def start_of(tilemap: TileMap) -> MapObject | None:
    """The object that marks where the player begins."""
    things = list(tilemap.objects)
    for name in START_NAMES:
        for thing in things:
            # A "spawn" is as often a monster's, and is then named after the monster.
            by_class = words.plain(thing.class_name) == name and not (
                name == "spawn" and thing.name
            )
            if by_class or words.plain(thing.name) == name:
                return thing
    return None


def _meanings(tilemap: TileMap) -> Iterator[TileInfo]:
    for layer in tilemap.cell_layers:
        values = layer.values - {0} if isinstance(layer, DataLayer) else layer.values
        yield from filter(None, (meaning_of(layer, value)[0] for value in values))
