"""The rooms of a scene: those of its world, and of the maps that doors lead to."""

from collections.abc import Callable, Container
from itertools import chain
from weakref import WeakSet

from tilewright.formats.world_loader import WorldLoader
from tilewright.kernel.space import Clock
from tilewright.model.changes import Signal
from tilewright.model.conventions import movement_of
from tilewright.model.keywords import Movement
from tilewright.model.tilemap import TileMap
from tilewright.model.world import Room, World
from tilewright.model.world_baseline import keep_world_baseline
from tilewright.motion.collision_world import CollisionWorld
from tilewright.scene.actor import Controller, Entity
from tilewright.scene.controllers import controller_for
from tilewright.scene.events import EventQueue
from tilewright.scene.game_state import GameState
from tilewright.scene.triggers import TriggerTracker
from tilewright.scene.zone import Zone

SPARE_ROOMS = 32


class Rooms:
    """Gives each room its zone, and keeps account of which rooms are in use.

    `populate` is called once for each room, when it is first seen or approached, and `wake` each
    time that it comes into use. Objects in `replaced` do not collide, as actors stand in for them.
    """

    def __init__(
        self,
        world: World,
        movement: Movement | None,
        state: GameState,
        triggers: TriggerTracker,
        events: EventQueue,
        populate: Callable[[Room], None],
        wake: Callable[[Room], None],
        replaced: Container[object],
        find_actor: Callable[[str], Entity | None],
    ) -> None:
        self._find_actor = find_actor
        self.loader = WorldLoader(world, on_open=self._adopt)
        self.populated: dict[Room, None] = {}
        self.inhabited: WeakSet[Room] = WeakSet()
        """The rooms that have had actors or lights, which hold their maps for good."""
        self.in_use: dict[Room, int] = {}
        """Each with the `update_count` when it was last needed, the longest ago first."""
        self.unloaded: set[Room] = set()
        self.update_count, self.has_grown = 0, False
        self.spare = SPARE_ROOMS
        """How many idle rooms stay in use."""
        self.recalled = 0
        """How many more do, since rooms that were unloaded turned out to be wanted."""
        self.added: Signal[World, Room] = Signal()
        self.removing: Signal[World, Room] = Signal()
        self.removed: Signal[World, Room] = Signal()
        self._movement, self._state, self._triggers, self._events = (
            movement,
            state,
            triggers,
            events,
        )
        self._populate, self._wake, self._replaced = populate, wake, replaced
        self._movements: dict[Room, Movement] = {}
        self._zones: dict[Room | World, Zone] = {}
        self._clock, self._with_players = Clock(), set[Zone]()
        self._adopt(world)

    @property
    def zones(self) -> list[Zone]:
        return list(self._zones.values())

    def running_zones(self, here: Zone) -> list[Zone]:
        """Time passes where the scene is, and wherever else a player is."""
        return [here, *sorted(self._with_players - {here}, key=lambda zone: zone.serial)]

    @property
    def current_zone(self) -> Zone:
        return self.zone_of(self._state.room)

    @property
    def loaded(self) -> list[Room]:
        """Every room whose map is in memory."""
        return [room for world in self.loader.worlds.values() for room in world if room.is_loaded]

    def zone_of(self, room: Room) -> Zone:
        """With the room loaded into it."""
        zone = self.zone_around(room)
        if self.in_use.get(room) == self.update_count or self.loader.has(room):
            self._touch(room)
            zone.collision.load(room)
        return zone

    def zone_around(self, room: Room) -> Zone:
        """Whether or not the room has joined its collision."""
        world = self.loader.world_of(room)
        key = world if world.adjoining else room
        if key not in self._zones:
            rooms = world if world.adjoining else World([room])
            collision = CollisionWorld(rooms, self._on_join, self._replaced)
            zone = Zone(
                collision,
                self._triggers,
                self._events,
                self.controller_for,
                self.movement_of,
                self._clock,
                self._with_players,
                self._find_actor,
            )
            self._zones[key] = zone
        return self._zones[key]

    def populate(self, room: Room) -> None:
        """Give a room its actors and lights, if it has not had them."""
        self._touch(room)
        if room not in self.populated:
            self.populated[room] = None
            self._populate(room)

    def unload(self, room: Room) -> None:
        """Drop what was made from a room's map. It comes back when the room is next needed."""
        del self.in_use[room]
        self.unloaded.add(room)
        zone = self.zone_around(room)
        zone.collision.unload(room)
        zone.park(room.rect)

    def forget(self, room: Room) -> None:
        """Once it has been removed from its world."""
        for table in (self.populated, self.in_use, self._zones, self._movements):
            table.pop(room, None)
        self.unloaded.discard(room)

    def remember(self, room: Room, zone: Zone, was_populated: bool) -> None:
        """Undo `forget`."""
        if not self.loader.world_of(room).adjoining:
            self._zones[room] = zone
        if was_populated:
            self.populated[room] = None

    def holding(self, tilemap: TileMap) -> Room | None:
        for room in chain([self._state.room], self.in_use, *self.loader.worlds.values()):
            if room.is_loaded and room.tilemap is tilemap:
                return room
        return None

    def rethink_movement(self, room: Room) -> None:
        """After a restore has filled in the room's map."""
        self._movements.pop(room, None)

    def movement_of(self, room: Room) -> Movement:
        if self._movement is None and room.is_loaded and (said := room.tilemap.traits.movement):
            return said  # Only what is inferred is kept, so an edit to the keyword counts at once.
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
        self._clock.set(time_ms)

    def _touch(self, room: Room) -> None:
        if (at := self.in_use.get(room)) == self.update_count:
            return
        room.tilemap  # noqa: B018 (a broken file must leave it to be tried again)
        self.in_use.pop(room, None)
        self.in_use[room] = self.update_count
        if at is None:
            self.has_grown = True
            if room in self.unloaded:
                self.unloaded.remove(room)
                self.zone_around(room).unpark(room.rect)
            if room in self.populated:
                self._wake(room)

    def _on_join(self, room: Room) -> None:
        # Something far from every player, such as a wide search, still wants it: so keep more.
        self.recalled += room in self.unloaded
        self.populate(room)

    def _adopt(self, world: World) -> None:
        keep_world_baseline(world)
        world._added.subscribe(self.added.send)
        world._removing.subscribe(self.removing.send)
        world._removed.subscribe(self.removed.send)
