"""A running map or world."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal

from tilewright.draw.lighting import Lighting
from tilewright.draw.sprites import Sprite, size_of
from tilewright.errors import MapError, Place, UnknownNameError, quoted
from tilewright.formats.files import StrPath
from tilewright.kernel.space import Flag
from tilewright.model import words
from tilewright.model.cell_layer import CellLayer
from tilewright.model.layers import Layer
from tilewright.model.objects import MapObject
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tile
from tilewright.model.values import Cell, Point, Rect
from tilewright.model.world import Room, World
from tilewright.motion.bodies import Crowd
from tilewright.motion.controllers import STEEPEST, Controller, Movement, controller_for
from tilewright.motion.movement import movement_of, start_of
from tilewright.motion.spots import Spot
from tilewright.scene import display, saves, starts, targets
from tilewright.scene.actor import Actor
from tilewright.scene.animations import EventAnimations
from tilewright.scene.behaviours import Behaviours
from tilewright.scene.cast import Cast, Setup
from tilewright.scene.changes import Changes
from tilewright.scene.events import Event
from tilewright.scene.lights import Light
from tilewright.scene.names import Clip, Fill, Names, Where
from tilewright.scene.opcodes import Value
from tilewright.scene.poses import Poses
from tilewright.scene.queries import Queries
from tilewright.scene.rooms import Rooms
from tilewright.scene.saved_actors import record_actor
from tilewright.scene.zones import Zone


class Flags(dict[str, Value]):
    """Flags and counters. One that was never set is 0."""

    def __missing__(self, name: str) -> Value:
        return 0


class Scene(Queries):
    """Runs on the map itself, not a copy: edits to the map count at once, and behaviours edit it.

    `actors` maps classes of objects to functions that set up the actors made from them.
    `opcodes` adds to the opcodes of behaviours. Unless `strict`, a faulty behaviour is listed in
    `problems` and skipped, instead of raising `MapError`.
    """

    def __init__(
        self,
        source: TileMap | World,
        *,
        actors: Mapping[str, Setup] | None = None,
        opcodes: Mapping[str, Callable[..., Any]] | None = None,
        movement: Movement | None = None,
        max_animations: int = 256,
        strict: bool = True,
    ) -> None:
        self.time_ms: float = 0
        self.updates = 0
        self.flags = Flags()
        self.data: dict[str, Any] = {}
        """The game's own, saved with the scene. It holds what JSON can."""
        self.ambient: tuple[int, ...] | None = None
        """The light where no lamp shines. By default, the room's `ambient` property."""
        self.lights: list[Light] = []
        self.hero: Actor | None = None
        """The actor whose room is the scene's `room`. By default, the first one spawned."""
        self.problems: list[MapError] = []
        self.hidden: set[object] = set()
        """Scaffolding, and objects that actors stand in for. Views leave them out."""
        self.cuts = 0
        """Rises whenever the hero jumps to somewhere else."""
        self.changes, self.cast = Changes(), Cast(self, actors)
        self.behaviours = Behaviours(self, opcodes)
        self.animations = EventAnimations(max_animations, self.report)
        self._strict, self._movement = strict, movement
        self._movements: dict[Room, Movement] = {}
        self._events: list[Event] = []
        self._checked: set[Room] = set()
        self.rooms = Rooms(World.of(source), self._on_load, self.hidden)
        self.room = self.rooms.first.start
        for room in self.rooms.first:
            if room.is_loaded:
                self._check(room)
        self.zone_of(self.room)

    @property
    def world(self) -> World:
        """That of the current room; a door may lead to another."""
        return self.rooms.world_of(self.room)

    @property
    def tilemap(self) -> TileMap:
        return self.room.tilemap

    @property
    def actors(self) -> list[Actor]:
        """Those in the current room, and in the loaded rooms that adjoin it."""
        bodies = sorted(self.collision.bodies.values(), key=lambda body: body.serial)
        return [body for body in bodies if isinstance(body, Actor)]

    def actor(self, name: str) -> Actor:
        """By name, in any room that has been loaded."""
        living = [actor for actor in self.cast.by_key.values() if actor.alive]
        for actor in living:
            if actor.name == name:
                return actor
        known = sorted({actor.name for actor in living} - {""})
        raise KeyError(f"no actor is named {name!r}; there are {known}")

    def spawn(
        self,
        image: Any = None,
        at: Point | str | None = None,
        size: Cell | None = None,
        *,
        name: str = "",
        solid: bool | Literal["one_way"] = False,
        controller: Controller | None = None,
    ) -> Actor:
        """Add an actor. `size` is its collision box, at the feet of `image`.

        `at` is the box's bottom centre: a world position, or the name of an object. By default it
        is the map's start, or else a clear place.
        """
        image = (Poses.of_tile(image) or image) if isinstance(image, Tile) else image
        room, marker = self._marker(at)
        if size is None:
            grid = room.tilemap.grid
            picture = image.frame("idle", (0, 1), 0) if isinstance(image, Poses) else image
            size = (grid.tile_width, grid.tile_height) if picture is None else size_of(picture)
        x, y = room.rect.center if at is None or isinstance(at, str) else at
        if marker is not None:
            x, y = marker.rect.moved(*room.position).midbottom
        width, height = map(int, size)
        box = Rect(math.floor(x) - width // 2, math.floor(y) - height, width, height)
        actor = Actor(self, self.zone_of(room), box, image, self.cast.new_key(name))
        self.cast.by_key[actor.key] = actor
        actor.name, actor.solid, actor.triggers = name, solid, True
        actor.climb = STEEPEST if self.movement_of(room) == "platform" else 0
        if controller is not None:
            actor.controller = controller
        if marker is not None and marker is start_of(room.tilemap) and marker.tile:
            self.hidden.add(marker)
        if at is None:
            starts.find_footing(actor, search=marker is None)
        actor.senses.settle()
        if self.hero is None:
            self.hero, self.room = actor, actor.room
        return actor

    def crowd(self, actors: Iterable[Actor]) -> Crowd:
        """For moving many actors in one call."""
        return Crowd(actors)

    def update(self, ms: float) -> list[Event]:
        """Let time pass, and return what has happened since the last update, in order."""
        if not 0 <= ms < math.inf:
            raise ValueError(f"ms must be finite and not negative, not {ms}")
        self.time_ms += ms
        self.updates += 1
        self.animations.advance(self.time_ms)
        here = self.zone_of(self.room)
        for zone in self.rooms.zones:
            zone.collision.space.struct.time = self.time_ms
            if zone is here or zone.players:
                zone.advance(ms)
                self._attend_to(zone)
        self._follow_hero()
        if self.updates % 256 == 0:
            self.cast.forget_removed()
        events, self._events = self._events, []
        return events

    def animate(
        self,
        layer: CellLayer | str,
        cell: Cell,
        animation: str | int | Tile | Clip | None = None,
        then: Literal["restore", "clear"] | Tile | int = "restore",
    ) -> None:
        """Play an animation once on a cell: a named one, an animated tile's, or the cell's own."""
        room = self.room if isinstance(layer, str) else self._room_with(layer)
        self.zone_of(room)
        layer = Names(room, None).layer(layer) if isinstance(layer, str) else layer
        spot = targets.in_layer(room, (cell[0], cell[1]), layer)
        names = Names(room, spot.tile.tileset if spot.tile else None, layer)
        try:
            clip = (
                animation
                if isinstance(animation, Clip)
                else names.clip(spot.tile if animation is None else animation)
            )
            ending: Fill | None = None if then == "restore" else names.fill(then)
        except ValueError as error:
            raise ValueError(
                f"cannot play {animation!r} and then {then!r}: {str(error).removeprefix('but ')}"
            ) from None
        self.animations.start(spot, clip, ending, self.time_ms)

    def click(self, point: Point, actor: Actor | None = None) -> bool:
        """Use what is at a world position, at the next update. False if nothing there can be."""
        pixel = Rect(math.floor(point[0]), math.floor(point[1]), 1, 1)
        shown = [
            each.spot for each in self.actors if each.source and each.image_rect.overlap(pixel)
        ]
        spot = self.behaviours.first_usable(
            [*shown, *reversed(self.collision.find(pixel, Flag.TRIGGER))]
        )
        if spot is not None:
            self.behaviours.queue("use", actor or self.hero, spot)
        return spot is not None

    def warp(
        self, actor: Actor, to: str | Cell, room: str | None = None, map: str | None = None
    ) -> None:
        """Put an actor at an object or on a cell: in its own room, another, or another file."""
        self.warp_from(
            actor.room, actor, Where(to if isinstance(to, str) else (to[0], to[1])), room, map
        )

    def save(self, path: StrPath) -> None:
        """Write how the scene differs from its maps. The file is replaced whole or not at all."""
        saves.save(self, path)

    def restore(self, path: StrPath) -> None:
        """Go back to a save. If it cannot apply, `MapError` says why and nothing changes."""
        saves.restore(self, path)

    # What follows serves actors, behaviours and views.

    def zone_of(self, room: Room) -> Zone:
        return self.rooms.zone_of(room)

    def world_of(self, room: Room) -> World:
        return self.rooms.world_of(room)

    def key_of(self, room: Room) -> str:
        return self.rooms.key_of(room)

    def movement_of(self, room: Room) -> Movement:
        if room not in self._movements:
            self._movements[room] = self._movement or movement_of(room.tilemap, self.world_of(room))
        return self._movements[room]

    def controller_for(self, room: Room) -> Controller:
        step_ms = words.value_of("step_ms", room.tilemap.properties)
        usable = isinstance(step_ms, int | float) and 0 <= step_ms < math.inf
        return controller_for(
            self.movement_of(room), room.tilemap.grid.tile_height, step_ms if usable else 0
        )

    def report(self, event: Event) -> None:
        self._events.append(event)

    def forget_events(self) -> None:
        self._events = []

    def complain(self, error: MapError) -> None:
        if self._strict:
            raise error
        if all(str(error) != str(known) for known in self.problems):
            self.problems.append(error)

    def locate(self, where: Where, room: Room) -> tuple[Room, Spot]:
        """A place named from a room."""
        place, world = room.tilemap.place, self.world_of(room)
        room = world.rooms.get(where.room_name or room.name, room)
        self.zone_of(room)
        try:
            found = self.changes.removed_object(room, where.what) or where.within(room)
        except ValueError as error:
            raise UnknownNameError(
                place, f"the place is {quoted(where.what)}, {error}", "Correct it."
            ) from None
        if not isinstance(found, MapObject):
            return room, Spot(room, None, found)
        actor = self.cast.by_object.get(found)
        return room, actor.spot if actor else Spot(room, found.layer, None, found.tile, found)

    def warp_from(
        self, room: Room, actor: Actor, to: Where, name: str | None, file: str | None
    ) -> None:
        place = Place(room.tilemap.path or self.world_of(room).path)
        world = self.rooms.open(file, place) if file else self.world_of(room)
        if name is not None and name not in world.rooms:
            remedy = f"Choose one of {quoted(list(world.rooms), 200)}."
            raise UnknownNameError(place, f"there is no room {quoted(name)}", remedy)
        room, spot = self.locate(to, world[name] if name else world.start if file else room)
        width, height = actor.rect.size
        if spot.cell is not None or self.movement_of(room) == "cell":
            x, y = room.center_of(spot.cell or room.cell_at(spot.center))
        else:
            x, y = spot.rect.centerx + width % 2 / 2, spot.rect.bottom - height / 2
        self.put(actor, room, (math.floor(x - width / 2), math.floor(y - height / 2)))
        actor.step_clear()
        actor.senses.settle()
        self.cuts += actor is self.hero

    def put(self, actor: Actor, room: Room, corner: Cell) -> None:
        """Move an actor to another place, setting nothing off."""
        if (zone := self.zone_of(room)) is not actor.zone:
            actor.enter_zone(zone)
        actor.stop()
        actor.place(*corner)
        actor.plane = 0
        actor.plane = not actor.fits(*corner) and actor.touches(Flag.UPPER_GROUND)
        self.behaviours.forget(actor)
        actor.senses.settle()
        self._follow_hero()

    def sprites(self) -> list[Sprite]:
        return display.sprites_of(self)

    def lighting(self, area: Rect) -> Lighting | None:
        return display.lighting_of(self, area)

    def _marker(self, at: Point | str | None) -> tuple[Room, MapObject | None]:
        if at is None:
            return self.room, start_of(self.tilemap)
        if not isinstance(at, str):
            return (
                self.world.room_at((at[0], at[1] - 1)) if len(self.world) > 1 else None
            ) or self.room, None
        for room in dict.fromkeys([self.room, *self.world]):
            marker = next((thing for thing in room.tilemap.objects if thing.name == at), None)
            if marker := marker or (start_of(room.tilemap) if at == "start" else None):
                return room, marker
        known = sorted({thing.name for thing in self.tilemap.objects} - {""})
        remedy = f"Add one, or choose from {quoted(known, 200)}."
        raise UnknownNameError(self.tilemap.place, f"no object is named {quoted(at)}", remedy)

    def _room_with(self, layer: Layer) -> Room:
        rooms = (room for room in (self.room, *self.world) if room.is_loaded)
        if (room := next((each for each in rooms if each.tilemap is layer.tilemap), None)) is None:
            raise ValueError(f"{layer} is in none of this scene's rooms")
        return room

    def _check(self, room: Room) -> None:
        if room not in self._checked:
            self._checked.add(room)
            for problem in self.behaviours.compiler.problems_in(room, self.world_of(room)):
                self.complain(problem)

    def _on_load(self, room: Room) -> None:
        self.changes.follow(room)
        self.hidden.update(layer for layer in room.tilemap.layers if starts.is_scaffolding(layer))
        self._check(room)
        actors = self.cast.populate(room)
        lights = (
            Light.of(thing, room, self.cast.by_object.get(thing)) for thing in room.tilemap.objects
        )
        self.lights += filter(None, lights)
        for actor in actors:
            if setup := self.cast.setups.get(words.plain(actor.class_name)):
                setup(actor)
            self.cast.starts[actor.key] = record_actor(self, actor)

    def _attend_to(self, zone: Zone) -> None:
        """In a frame, an actor moves, then changes room, then uses."""
        for actor in list(zone.alert):
            if not actor.senses.review() and not (
                actor.senses.use_pressed or actor.senses.use_repeats
            ):
                del zone.alert[actor]
        using = [
            actor for actor in zone.alert if actor.senses.use_pressed or actor.senses.use_repeats
        ]
        self.behaviours.run_waiting()
        for actor in list(zone.players) if zone.exits else ():
            if way := zone.way_out(actor, self.movement_of(actor.room) == "cell"):
                self.put(actor, *way)
        for actor in using:
            if spot := self.behaviours.first_usable(actor.senses.take_use()):
                self.behaviours.queue("use", actor, spot)
        self.behaviours.run_waiting()
        for actor in zone.fallen():
            self.report(Event("fell", "", actor))

    def _follow_hero(self) -> None:
        if self.hero is None or not self.hero.alive or (room := self.hero.room) is self.room:
            return
        left, self.room = self.room, room
        if self.zone_of(left) is not self.zone_of(room):
            self.animations.finish_room(left)
        self.report(Event("room", room.name, self.hero, Spot(room)))
