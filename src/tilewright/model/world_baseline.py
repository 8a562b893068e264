"""Worlds as they were when a scene was first given them."""

from functools import partial

from tilewright.model.baseline import MapBaseline, baseline_of
from tilewright.model.derived_tiles import DerivedTiles
from tilewright.model.freeing import note_attributes
from tilewright.model.snapshots import Fields, added_attributes, copy_value
from tilewright.model.tile_rules import TileRules
from tilewright.model.tilemap import TileMap
from tilewright.model.world import Room, World


class EmptyBaseline(MapBaseline):
    """The baseline of an added room that no file gives, so all that it holds is a change."""

    def __init__(self, tilemap: TileMap) -> None:
        empty = TileMap(
            tilemap.width,
            tilemap.height,
            tilemap.grid,
            infinite=tilemap.infinite,
            pixel_size=tilemap.pixel_size,
        )
        super().__init__(empty)
        roots = {tilemap.layers: empty.layers, tilemap.backdrop: empty.backdrop}
        self.layers = {own: self.layers[root] for own, root in roots.items()}
        self.paths = {own: self.paths[root] for own, root in roots.items()}
        self.children = {own: self.children[root] for own, root in roots.items()}
        tilemap.changes._attach(self._on_change)


class FileBaseline(MapBaseline):
    """The baseline of an added room with rules, which only its file can give."""

    is_checked = False
    """Whether a save has found that the file gives it."""


class EndlessBaseline(MapBaseline):
    """The baseline of an added endless room, which only the game can make: as it was added."""


def has_rules(tilemap: TileMap) -> bool:
    """Whether some of its tiles follow other layers."""
    return any(TileRules.of(each) or DerivedTiles.of(each) for each in tilemap.cell_layers)


class WorldBaseline:
    """A world as it first was. Each room's map gets its own baseline when it loads."""

    def __init__(self, world: World) -> None:
        self.properties = copy_value(dict(world.properties))
        self.adjoining, self.start, self.rooms = world.adjoining, world.start, dict(world._rooms)
        self.places = {room: (room.position, list(room.links)) for room in world}
        self.attributes: dict[World | Room, Fields] = {
            each: copy_value(own) for each in (world, *world) if (own := added_attributes(each))
        }
        self.endless: dict[str, Room] = {}
        """The last endless room added under each name. A restore could not make it again."""
        for room in world:
            room._at_every_load(_take_baseline)
        world._added._attach(self._on_added)

    def _on_added(self, world: World, room: Room) -> None:
        if room not in self.places:
            room.when_loaded(partial(self._on_added_load, room))

    def _on_added_load(self, room: Room, tilemap: TileMap) -> None:
        _take_added_baseline(tilemap)
        if tilemap.endless:
            self.endless[room.name] = room


def keep_world_baseline(world: World) -> WorldBaseline:
    """A world's baseline, which is taken now if it has none."""
    if "_baseline" not in vars(world):
        vars(world)["_baseline"] = WorldBaseline(world)
    baseline: WorldBaseline = vars(world)["_baseline"]
    return baseline


def _take_baseline(room: Room) -> None:
    baseline_of(room.tilemap)
    note_attributes(room)


def _take_added_baseline(tilemap: TileMap) -> None:
    if "_baseline" not in vars(tilemap):
        is_as_read = tilemap.source.path is not None and not tilemap.source._edited.is_set
        kind = FileBaseline if is_as_read and has_rules(tilemap) else EmptyBaseline
        vars(tilemap)["_baseline"] = (EndlessBaseline if tilemap.endless else kind)(tilemap)
