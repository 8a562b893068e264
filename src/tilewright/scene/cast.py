"""A scene's actors, each by a key that is the same in the next run."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from tilewright.errors import MapError
from tilewright.model import words
from tilewright.model.objects import MapObject
from tilewright.model.values import Cell, Rect
from tilewright.model.world import Room
from tilewright.scene import patrols, roles
from tilewright.scene.actor import Actor
from tilewright.scene.lights import Light
from tilewright.scene.save_format import ActorRecord
from tilewright.scene.saved_actors import record_actor
from tilewright.scene.zones import Zone

if TYPE_CHECKING:
    from tilewright.scene.scene import Scene

Setup = Callable[[Actor], object]

_WAKING_CELLS = 16  # Patrols start when a player is within one to two times this of their room.
_SPAWNS_BETWEEN_SWEEPS = 256


class Cast:
    """Keys are a name, `#` and a number, or for an actor made from an object `/room/object`."""

    def __init__(self, scene: Scene, setups: Mapping[str, Setup] | None) -> None:
        self._scene = scene
        self._setups = {words.plain(name): setup for name, setup in (setups or {}).items()}
        self.by_key: dict[str, Actor] = {}
        self.by_object: dict[MapObject, Actor] = {}
        self.homes: dict[Actor, Room] = {}
        """The room whose object each was made from."""
        self.starts: dict[str, ActorRecord] = {}
        """How each actor made from an object began."""
        self.in_saves: set[str] = set()
        self.spawned = 0
        self._visited: set[tuple[Zone, Cell]] = set()
        self._sleepers: dict[Room, list[Actor]] = {}

    def named(self, name: str) -> Actor:
        living = [actor for actor in self.by_key.values() if actor.alive]
        for actor in living:
            if actor.name == name:
                return actor
        known = sorted({actor.name for actor in living} - {""})
        raise KeyError(f"no actor is named {name!r}; there are {known}")

    def new_key(self, name: str) -> str:
        self.spawned += 1
        if self.spawned % _SPAWNS_BETWEEN_SWEEPS == 0:
            self._forget_removed()
        taken = name in self.by_key and self.by_key[name].alive
        return name if name and not taken and name[0] not in "/#" else f"#{self.spawned}"

    def set_up(self, actor: Actor) -> None:
        if setup := self._setups.get(words.plain(actor.class_name)):
            setup(actor)

    def populate(self, room: Room) -> None:
        """Make a room's actors and lights."""
        scene = self._scene
        things = roles.acting_objects(room.tilemap, self._setups)
        scene.hidden.update(things)
        actors = [self._make(thing, room) for thing in things]
        for thing in room.tilemap.objects:
            if light := Light.of(thing, room, self.by_object.get(thing)):
                scene.lights.append(light)
        for actor in actors:
            self.set_up(actor)
            if actor.route is not None and len(actor.collision.world) > 1:
                actor.sleep()
                self._sleepers.setdefault(room, []).append(actor)
            self.starts[actor.key] = record_actor(actor)

    def wake_near_players(self, zone: Zone) -> None:
        """Where rooms adjoin, patrols start by where players go, not by what happens to load.

        So a run is the same whatever a view has shown, and after any save.
        """
        world = zone.collision.world
        if len(world) == 1:
            return
        if not zone.players:
            self._wake(list(self._sleepers))
        side = _WAKING_CELLS * max(world.start.tilemap.grid.tile_height, 1)
        for actor in list(zone.players):
            square = actor.state.x // side, actor.state.y // side
            if (zone, square) not in self._visited:
                self._visited.add((zone, square))
                near = Rect(square[0] * side, square[1] * side, side, side).grown(side, side)
                rooms = world.rooms_near(near)
                self._wake([room for room in rooms if room.listed_rect.overlap(near)])

    def note_restore(self) -> None:
        """A save says afresh who is asleep."""
        self._visited, self._sleepers = set(), {}
        for actor, home in self.homes.items():
            if actor.asleep:
                self._sleepers.setdefault(home, []).append(actor)

    def _wake(self, rooms: list[Room]) -> None:
        for room in rooms:
            try:
                self._scene.rooms.furnish(room)
            except MapError as error:
                self._scene.journal.complain(error)
            for actor in self._sleepers.pop(room, ()):
                if actor.asleep:
                    actor.take(actor.route)

    def _forget_removed(self) -> None:
        """Except those that a save may bring back."""
        self.by_key = {
            key: actor
            for key, actor in self.by_key.items()
            if actor.alive or actor.source or key in self.in_saves
        }

    def _make(self, thing: MapObject, room: Room) -> Actor:
        scene, rooms = self._scene, self._scene.rooms
        key = f"/{rooms.key_of(room)}/{rooms.changes[room].keys[thing]}"
        box = roles.box_of(thing, room).moved(*room.position)
        actor = Actor(scene, rooms.zone_around(room), box, roles.image_of(thing), key)
        self.by_key[key] = self.by_object[thing] = actor
        self.homes[actor] = room
        roles.cast_as(actor, thing, room, side_view=rooms.movement_of(room) == "platform")
        try:
            patrols.set_off(actor, thing, room)
        except MapError as error:
            scene.journal.complain(error)
        return actor
