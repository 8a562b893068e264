"""Worlds as they were when a scene was first given them."""

from tilewright.model.baseline import MapBaseline, baseline_of
from tilewright.model.snapshots import copy_value
from tilewright.model.tilemap import TileMap
from tilewright.model.world import Room, World


class EmptyBaseline(MapBaseline):
    """For a room that the game added. No file gives its map, so all that it holds is a change."""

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


class WorldBaseline:
    """A world as it first was. Each room's map gets its own baseline when it loads."""

    def __init__(self, world: World) -> None:
        self.properties = copy_value(dict(world.properties))
        self.adjoining, self.start, self.rooms = world.adjoining, world.start, dict(world._rooms)
        self.places = {room: (room.position, list(room.links)) for room in world}
        for room in world:
            room._at_every_load(_take_baseline)
        world._added._attach(self._on_added)

    def _on_added(self, world: World, room: Room) -> None:
        if room not in self.places:
            room.when_loaded(_take_empty_baseline)


def keep_world_baseline(world: World) -> WorldBaseline:
    """A world's baseline, which is taken now if it has none."""
    if "_baseline" not in vars(world):
        vars(world)["_baseline"] = WorldBaseline(world)
    baseline: WorldBaseline = vars(world)["_baseline"]
    return baseline


def _take_baseline(room: Room) -> None:
    baseline_of(room.tilemap)


def _take_empty_baseline(tilemap: TileMap) -> None:
    if "_baseline" not in vars(tilemap):
        vars(tilemap)["_baseline"] = EmptyBaseline(tilemap)
