"""The rooms of a scene: those of its world, and of the maps that doors lead to."""

import math
from collections.abc import Callable, Container
from functools import partial

from tilewright.formats.world_loader import WorldLoader
from tilewright.model import words
from tilewright.model.layers import Layer
from tilewright.model.tilemap import TileMap
from tilewright.model.world import Room, World
from tilewright.motion.controllers import Controller, Movement, controller_for
from tilewright.motion.movement import movement_of
from tilewright.scene.changes import RoomChanges
from tilewright.scene.zones import Zone


class Rooms(WorldLoader):
    """Each loads when it is first needed, and is then kept, with its changes."""

    def __init__(
        self,
        world: World,
        movement: Movement | None,
        furnish: Callable[[Room], None],
        skipped: Container[object],
    ) -> None:
        super().__init__(world, on_open=self.on_open)
        self.changes: dict[Room, RoomChanges] = {}
        """For every room whose map is loaded."""
        self._movement, self._furnish, self._skipped = movement, furnish, skipped
        self._furnished: set[Room] = set()
        self._movements: dict[Room, Movement] = {}
        self._zones: dict[Room | World, Zone] = {}
        self.on_open(world)

    @property
    def zones(self) -> list[Zone]:
        return list(self._zones.values())

    def zone_of(self, room: Room) -> Zone:
        """With the room loaded into it."""
        zone = self.zone_around(room)
        zone.collision.load(room)
        return zone

    def zone_around(self, room: Room) -> Zone:
        world = self.world_of(room)
        key = world if world.adjoining else room
        if key not in self._zones:
            self._zones[key] = Zone(world, room, self.furnish, self._skipped)
        return self._zones[key]

    def furnish(self, room: Room) -> None:
        """Give a room its actors and lights, if it has not had them."""
        if room not in self._furnished:
            room.tilemap  # noqa: B018 (a broken file must leave it to be tried again)
            self._furnished.add(room)
            self._furnish(room)

    def holding(self, layer: Layer) -> Room:
        for room in self.changes:
            if room.tilemap is layer.tilemap:
                return room
        raise ValueError(f"{layer} is in none of this scene's rooms")

    def movement_of(self, room: Room) -> Movement:
        if room not in self._movements:
            self._movements[room] = self._movement or movement_of(room.tilemap, self.world_of(room))
        return self._movements[room]

    def controller_for(self, room: Room) -> Controller:
        step_ms = words.value_of("step_ms", room.tilemap.properties)
        if type(step_ms) not in (int, float) or not 0 <= step_ms < math.inf:
            step_ms = 0
        return controller_for(self.movement_of(room), room.tilemap.grid.tile_height, step_ms)

    def on_open(self, world: World) -> None:
        for room in world:
            room.when_loaded(partial(self._follow, room))

    def _follow(self, room: Room, tilemap: TileMap) -> None:
        self.changes[room] = RoomChanges(tilemap)
