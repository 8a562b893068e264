"""The rooms of a scene: those of its world, and of the maps that doors lead to."""

from collections.abc import Callable, Container

from tilewright.formats.world_loader import WorldLoader
from tilewright.model.baseline import keep_world_baseline
from tilewright.model.conventions import movement_of
from tilewright.model.keywords import Movement
from tilewright.model.tilemap import TileMap
from tilewright.model.world import Room, World
from tilewright.motion.collision_world import CollisionWorld
from tilewright.scene.actor import Controller
from tilewright.scene.controllers import controller_for
from tilewright.scene.events import EventQueue
from tilewright.scene.game_state import GameState
from tilewright.scene.triggers import TriggerTracker
from tilewright.scene.zone import Zone


class Rooms:
    """Gives each room its zone. A room loads when it is first needed, and is then kept.

    `populate` is called once for each room, when it is first seen or approached. Objects in
    `replaced` do not collide, since actors stand in for them.
    """

    def __init__(
        self,
        world: World,
        movement: Movement | None,
        state: GameState,
        triggers: TriggerTracker,
        events: EventQueue,
        populate: Callable[[Room], None],
        replaced: Container[object],
    ) -> None:
        self.loader = WorldLoader(world, on_open=keep_world_baseline)
        self.populated: dict[Room, None] = {}
        self._movement, self._state, self._triggers, self._events = (
            movement,
            state,
            triggers,
            events,
        )
        self._populate, self._replaced = populate, replaced
        self._movements: dict[Room, Movement] = {}
        self._zones: dict[Room | World, Zone] = {}
        keep_world_baseline(world)

    @property
    def zones(self) -> list[Zone]:
        return list(self._zones.values())

    @property
    def loaded(self) -> list[Room]:
        """Every room whose map has been read."""
        return [room for world in self.loader.worlds.values() for room in world if room.is_loaded]

    def zone_of(self, room: Room) -> Zone:
        """With the room loaded into it."""
        zone = self.zone_around(room)
        zone.collision.load(room)
        return zone

    def zone_around(self, room: Room) -> Zone:
        """Whether or not the room has joined its collision."""
        world = self.loader.world_of(room)
        key = world if world.adjoining else room
        if key not in self._zones:
            rooms = world if world.adjoining else World([room])
            collision = CollisionWorld(rooms, self.populate, self._replaced)
            zone = Zone(collision, self._triggers, self._events, self.controller_for)
            zone.set_time(self._state.time_ms)
            self._zones[key] = zone
        return self._zones[key]

    def populate(self, room: Room) -> None:
        """Give a room its actors and lights, if it has not had them."""
        if room not in self.populated:
            room.tilemap  # noqa: B018 (a broken file must leave it to be tried again)
            self.populated[room] = None
            self._populate(room)

    def holding(self, tilemap: TileMap) -> Room | None:
        rooms = (self._state.room, *self.populated)
        known = next((room for room in rooms if room.tilemap is tilemap), None)
        return known or next((room for room in self.loaded if room.tilemap is tilemap), None)

    def movement_of(self, room: Room) -> Movement:
        if room not in self._movements:
            world = self.loader.world_of(room)
            self._movements[room] = self._movement or movement_of(room.tilemap, world)
        return self._movements[room]

    def controller_for(self, room: Room) -> Controller:
        tilemap = room.tilemap
        step_ms = tilemap.traits.step_ms
        return controller_for(self.movement_of(room), tilemap.grid.tile_height, step_ms)

    def set_time(self, time_ms: float) -> None:
        self._state.time_ms = time_ms
        for zone in self._zones.values():
            zone.set_time(time_ms)
