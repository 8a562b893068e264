"""What a map means by its names and classes: where play starts, how it moves, and who acts."""

from collections.abc import Container, Iterator

from tilewright.model.cells import ID_MASK
from tilewright.model.data_layer import DataLayer
from tilewright.model.keywords import Movement, Traits, normalize
from tilewright.model.layers import Layer
from tilewright.model.objects import MapObject
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import TileInfo
from tilewright.model.world import World

START_NAMES = ("start", "playerstart", "player", "hero", "playerspawn", "spawnpoint", "spawn")
_ACTOR_CLASSES = ("actor", "npc")
_SIDE_VIEW_NAMES = ("slope", "slopes", "ramp", "ramps", "platform", "platforms", "ladders")


def start_rank(thing: MapObject) -> int | None:
    """How surely an object marks the start, from 1 for the surest; `None` if it does not."""
    name, kind = normalize(thing.name), normalize(thing.class_name)
    if kind == "spawn" and name:  # As often a monster's, and then named after the monster.
        kind = ""
    return next((n for n, word in enumerate(START_NAMES, 1) if word in (name, kind)), None)


def start_of(tilemap: TileMap) -> MapObject | None:
    """The object that marks where the player begins."""
    ranked = ((thing, rank) for thing in tilemap.objects if (rank := start_rank(thing)))
    # A rules file puts an object of exactly this name, which must beat the map's own "Start".
    return min(ranked, key=lambda pair: (pair[1], pair[0].name != "start"), default=(None, 0))[0]


def is_actor(thing: MapObject, classes: Container[str] = ()) -> bool:
    """Whether an object asks to be an actor. `classes` are the game's own, normalized."""
    if (said := thing.traits.actor) is not None:
        return said
    kind = normalize(thing.class_name)
    return bool(kind in classes or kind in _ACTOR_CLASSES or thing.traits.patrol or thing.icon)


def actor_objects(
    tilemap: TileMap, classes: Container[str] = (), among: list[MapObject] | None = None
) -> list[MapObject]:
    """The objects that become actors, of all or of some. The start never does."""
    things = [
        each for each in (tilemap.objects if among is None else among) if is_actor(each, classes)
    ]
    start = start_of(tilemap) if any(map(start_rank, things)) else None
    return [thing for thing in things if thing is not start]


def movement_of(tilemap: TileMap, world: World | None = None) -> Movement:
    """The map's `movement`, else "platform" if it has things that only such games have."""
    if said := tilemap.traits.movement or (world.traits.movement if world else None):
        return said
    if tilemap.grid.orientation != "orthogonal":
        return "walk"
    things: list[TileInfo | Layer | MapObject] = [*_meanings(tilemap), *tilemap.objects]
    return "platform" if any(map(_suggests_side_view, [*things, *tilemap.layers])) else "walk"


def _suggests_side_view(thing: TileInfo | Layer | MapObject) -> bool:
    names = [thing.class_name]
    traits: Traits = thing.own_traits if isinstance(thing, Layer) else thing.traits
    if isinstance(thing, Layer):
        across, down = thing.total_parallax
        if across < 1 and down == 1:  # A backdrop that only slides sideways.
            return True
        names.append(thing.name)
    marked = traits.one_way or traits.ladder or traits.floor
    return bool(marked) or any(normalize(name) in _SIDE_VIEW_NAMES for name in names)


def _meanings(tilemap: TileMap) -> Iterator[TileInfo]:
    for layer in tilemap.cell_layers:
        if isinstance(layer, DataLayer):
            yield from layer.meanings.values()  # Used or not, so that a game's levels agree.
        else:
            used = {value & ID_MASK for value in layer.values}
            for first, tileset in tilemap.tilesets.numbered():
                yield from (info for key, info in tileset.tiles.items() if first + key in used)
