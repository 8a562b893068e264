"""Putting actors and lights in a scene: those of each room's objects, and those a game asks for."""

import math
from collections import Counter
from collections.abc import Callable, Container
from functools import cache
from os import PathLike
from weakref import WeakKeyDictionary

from tilewright.draw.sprites import size_of
from tilewright.errors import MapError, UnknownNameError, quoted
from tilewright.model.baseline import baseline_of, things_of, tileset_baseline
from tilewright.model.changes import Signal
from tilewright.model.conventions import actor_objects, start_of
from tilewright.model.generated_objects import Origin
from tilewright.model.holders import private_parts
from tilewright.model.keywords import MapTraits
from tilewright.model.layers import Layer
from tilewright.model.objects import EntityRef, MapObject
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tile
from tilewright.model.values import Cell, Point, PointLike, Rect, SizeLike, as_cell, as_point
from tilewright.model.world import Room
from tilewright.scene import object_actors, patrols
from tilewright.scene.actor import Actor, Controller, Entity
from tilewright.scene.controllers import STEEPEST
from tilewright.scene.events import EventQueue
from tilewright.scene.game_state import GameState
from tilewright.scene.lights import Light, light_of
from tilewright.scene.poses import ActorImage, Poses, first_picture
from tilewright.scene.registry import ActorRegistry
from tilewright.scene.rooms import Rooms
from tilewright.scene.spawn_point import feet_at, find_footing
from tilewright.scene.triggers import TriggerTracker
from tilewright.scene.zone import Zone

_WAKING_CELLS = 16  # Patrols start when a player is within one to two times this of their room.
_RESTING_CELLS = 128  # They pause when no player is within one to two times this.


def origin_of(entity: Entity) -> Origin | None:
    """For the actor of a generated object."""
    generator = entity.home.tilemap._generator if entity.home else None
    return generator.objects.origins.get(entity.source) if generator and entity.source else None


class Spawner:
    """Makes actors. `on_made` hears of each actor and light that an unchanged object gave."""

    def __init__(
        self,
        state: GameState,
        rooms: Rooms,
        registry: ActorRegistry,
        triggers: TriggerTracker,
        events: EventQueue,
    ) -> None:
        self._state, self._rooms, self._registry = state, rooms, registry
        self._triggers, self._events = triggers, events
        self.on_made: Callable[[Entity | Light], None] = lambda made: None
        self.generated: Signal[Room, list[Entity]] = Signal()
        """Tells of the actors of an endless room's generated objects. Their patrols wait."""
        self.map_lights: dict[MapObject, tuple[Room, Light]] = {}
        """The light that each object was given, whether or not the scene still has it."""
        self.changed_first: dict[MapObject, Room] = {}
        """The objects that had changed before their room was populated, as for a second scene."""
        self.private_values: WeakKeyDictionary[Entity, set[int]] = WeakKeyDictionary()
        """For a generated object's actor, the ids of the values that were at first its alone."""
        self._squares: dict[tuple[Zone, int], set[Cell]] = {}  # Where players were, at two scales.
        self._sleepers: dict[Room, list[Entity]] = {}

    def spawn(
        self,
        cls: type[Actor],
        image: ActorImage | MapObject | None,
        at: PointLike | str | MapObject | None,
        size: SizeLike | None,
        name: str,
        controller: Controller | None,
    ) -> Entity:
        """See `Scene.spawn`."""
        picture = _as_image(image)
        room, marker, (x, y) = self._find_place(at)
        width, height = _usual_size(picture, room) if size is None else as_cell(size)
        if marker is not None:
            x, y = feet_at(marker, room, (width, height))
        box = Rect(math.floor(x) - width // 2, math.floor(y) - height, width, height)
        zone = self._rooms.zone_of(room)
        entity = self._registry.for_spawning(
            cls, box, name, self._state.time_ms, picture, controller
        )
        entity.state.is_sensor = True
        entity.state.climb = STEEPEST if self._rooms.movement_of(room) == "platform" else 0
        entity.enter(zone)
        entity.set_image(picture)
        self._registry.add(entity)
        entity.actor.name = name or entity.actor.name
        if controller is not None:
            entity.actor.controller = controller
        if marker is not None and marker is start_of(room.tilemap):
            self._stand_in_for(marker, entity.actor)
        entity.find_plane()
        if at is None:
            find_footing(entity, search=marker is None)
        self._triggers.reset_overlaps(entity)
        entity.checkpoint = entity.room, entity.rect.midbottom
        return entity

    def forget_unsensed(self, entity: Entity) -> None:
        """Once a new actor has its mask, so that it does not leave what it could never enter."""
        self._triggers.reset_overlaps(entity)

    @property
    def usually_hidden(self) -> set[Layer | MapObject]:
        """What a scene hides by itself."""
        firsts = (baseline_of(room.tilemap) for room in self._rooms.populated if room.is_loaded)
        return {
            *(layer for first in firsts for layer in first.scaffolding),
            *self._registry.by_object,
        }

    def populate(self, room: Room, only: Container[MapObject] | None = None) -> None:
        """Hide a room's scaffolding, and make the actors and lights that its objects lack."""
        state, tilemap = self._state, room.tilemap
        if only is None:
            state.hidden.update(layer for layer in tilemap.layers if layer.is_scaffolding)
            self.changed_first |= dict.fromkeys(self._changed_in(tilemap), room)
            tilemap._objects_generated.subscribe(self._populate_generated)
            self._registry.things_being_set_up += things_of(tilemap)
        self._make_for([each for each in tilemap.objects if only is None or each in only], room)

    def _make_for(self, things: list[MapObject], room: Room, in_play: bool = False) -> None:
        state, known = self._state, self._registry.by_object
        acting = actor_objects(room.tilemap, self._registry.setups, things)
        entities = [self.allocate_for(each, room) for each in acting if each not in known]
        self.build(entities)
        for thing in things:
            actor = known[thing].actor if thing in known else None
            if thing not in self.map_lights and (light := light_of(thing, room, actor)):
                self.map_lights[thing] = room, light
                self._rooms.inhabited.add(room)
                state.lights.append(light)
                if thing not in self.changed_first:
                    self.on_made(light)
        self.set_up(entities, in_play)
        if room.tilemap.endless:
            self.generated.send(room, list(filter(origin_of, entities)))

    def forget(self, thing: MapObject) -> None:
        """Remove an object's actor and light for good."""
        if entity := self._registry.by_object.get(thing):
            self.discard(entity)
        if thing in self.map_lights:
            self.forget_light(thing)
        self.changed_first.pop(thing, None)
        self._state.hidden.discard(thing)

    def forget_light(self, thing: MapObject) -> None:
        _, light = self.map_lights.pop(thing, (None, None))
        self._state.lights[:] = [each for each in self._state.lights if each is not light]

    def clear(self) -> None:
        """Remove every actor and light."""
        for entity in list(self._registry.by_key.values()):
            self.discard(entity)
        for made in (self.map_lights, self.changed_first, self._state.lights):
            made.clear()

    def allocate_for(self, thing: MapObject, room: Room) -> Entity:
        """The actor of an object, not yet built."""
        entity = self._registry.allocate(Actor, Rect(0, 0, 1, 1), "")
        entity.source, entity.home = thing, room
        self._rooms.inhabited.add(room)
        return entity

    def build(self, entities: list[Entity]) -> None:
        """Make actors as their objects say."""
        namesakes: Counter[str] = Counter()
        for entity in entities:
            thing, room = entity.source, entity.home
            assert thing is not None
            assert room is not None
            stem = f"/{self._rooms.loader.key_of(room)}/{thing.iid or thing.id or thing.name}"
            if origin := origin_of(entity):
                stem = f"/{self._rooms.loader.key_of(room)}/@{origin.chunk}{origin.token}"
            while (key := f"{stem}#{namesakes[stem]}") in self._registry.by_key:
                namesakes[stem] += 1
            entity.key, zone = key, self._rooms.zone_around(room)
            side_view = self._rooms.movement_of(room) == "platform"
            object_actors.build(entity, thing, room, zone, side_view)
            self._registry.add(entity)
            self._state.hidden.add(thing)
            zone.collision.recheck(room, thing)
            try:
                patrols.start_patrol(entity.actor, thing, room)
            except MapError as error:
                self._events.error(error)

    def set_up(self, entities: list[Entity], in_play: bool = False) -> None:
        """Hand built actors to the game, and hold their patrols until a player is near.

        `in_play` is for those to which anything more that the game does is a change.
        """
        for entity in entities:
            self._registry.set_up(entity.actor)
            entity.first_image = entity.image
            if origin_of(entity):
                actor = entity.actor
                self.private_values[entity] = private_parts(vars(actor), actor.properties)
            if in_play:
                self._registry.finish_setup_of(entity)
            if entity.route is not None and origin_of(entity):
                entity.sleep()
            elif entity.home and entity.route is not None and len(entity.host.collision.world) > 1:
                entity.sleep()
                self._sleepers.setdefault(entity.home, []).append(entity)
            if entity.source not in self.changed_first:
                self.on_made(entity)

    def discard(self, entity: Entity) -> None:
        """Remove an actor for good. Its object, if it has one, is a plain object again."""
        self._registry.discard(entity)
        if entity.source is not None and entity.home is not None:
            self._state.hidden.discard(entity.source)
            self._rooms.zone_around(entity.home).collision.recheck(entity.home, entity.source)

    def wake_near_players(self, zone: Zone) -> None:
        """Where rooms adjoin, start and pause patrols by where players go, not by what loads.

        So a run is the same whatever a view has shown, and after any save.
        """
        world = zone.collision.world
        if len(world) == 1:
            if world.start in self._sleepers:  # Its neighbours have been removed.
                self._wake([world.start])
            return
        if not zone.players:
            self._wake(list(self._sleepers))
        cell = max(world.start.tilemap.grid.tile_height, 1)
        side = _WAKING_CELLS * cell
        before, squares = self._move_squares(zone, side)
        if squares == before:
            return
        for x, y in sorted(squares - before):
            near = Rect(x * side, y * side, side, side).grown(side, side)
            self._wake([room for room in world.rooms_near(near) if room.listed_rect.overlap(near)])
        before, squares = self._move_squares(zone, far := _RESTING_CELLS * cell)
        if squares and squares != before:
            areas = [Rect(x * far, y * far, far, far).grown(far, far) for x, y in squares]
            self._rest_beyond(areas, zone, side)

    def recount_sleepers(self) -> None:
        """After a restore or a change of rooms, which says afresh who is asleep."""
        self._squares, self._sleepers = {}, {}
        for entity in self._registry.by_object.values():
            if entity.home is not None and entity.route is not None and origin_of(entity):
                self.generated.send(entity.home, [entity])
            elif entity.asleep and entity.home is not None:
                self._sleepers.setdefault(entity.home, []).append(entity)

    def _move_squares(self, zone: Zone, side: int) -> tuple[set[Cell], set[Cell]]:
        """The squares of a size that held players when last asked, and those that do now."""
        before = self._squares.get((zone, side), set())
        now = zone.player_squares(side)
        self._squares[zone, side] = now
        return before, now

    def _rest_beyond(self, areas: list[Rect], zone: Zone, reach: int) -> None:
        """Pause the endless patrols that keep to far rooms, which a player wakes on the way in."""
        for entity in zone.movers:
            home, route = entity.home, entity.route
            if home is None or route is None or route.repeat == "once" or entity in zone.players:
                continue
            around = home.listed_rect.grown(reach // 2, reach // 2)
            stays = all(around.holds(*each) for each in (*route.corners, entity.center))
            if stays and not any(map(around.overlap, areas)):
                entity.sleep()
                self._sleepers.setdefault(home, []).append(entity)

    def _populate_generated(self, tilemap: TileMap, things: list[MapObject]) -> None:
        """The objects of an endless map's new chunks."""
        if room := self._rooms.holding(tilemap):
            new = (each for each in things if each not in self._registry.by_object)
            changed = filter(baseline_of(tilemap).has_changed, new)
            self.changed_first |= {each: room for each in changed if each not in self.map_lights}
            self._make_for([each for each in things if each.layer is not None], room, in_play=True)
            self._registry.finish_setup_of_things(things)

    def _changed_in(self, tilemap: TileMap) -> set[MapObject]:
        """The objects that would not give the actors and lights that they did as the map began."""
        first = baseline_of(tilemap)
        changed = first.changed_objects(tilemap)
        moves_alike = tilemap.traits.movement == MapTraits.read(first.fields["properties"]).movement

        @cache
        def has_changed(tile: Tile | None) -> bool:
            baseline = tileset_baseline(tile.tileset._original) if tile else None
            return bool(tile and baseline and baseline.has_changed(tile))

        lines = {key for each in changed for key in (each.name, each.id, each.iid)}
        lines.update(first.objects[each]["name"] for each in changed & first.objects.keys())
        for thing in actor_objects(tilemap, self._registry.setups):
            patrol = thing.traits.patrol
            line = patrol.iid if isinstance(patrol, EntityRef) else patrol
            rerouted = isinstance(line, str | int) and line in lines
            if rerouted or not moves_alike or has_changed(thing.tile or thing.icon):
                changed.add(thing)
        return changed

    def _wake(self, rooms: list[Room]) -> None:
        for room in rooms:
            try:
                self._rooms.populate(room)
            except MapError as error:
                self._events.error(error)
            for entity in self._sleepers.pop(room, ()):
                if entity.asleep:
                    entity.follow(entity.route, entity.chase)

    def _stand_in_for(self, start: MapObject, actor: Actor) -> None:
        """The start's picture gives way to the actor, who takes up its light."""
        if start.tile:
            self._state.hidden.add(start)
        for light in self._state.lights:
            if light.source is start:
                light.at, light.room, light.source = actor, None, None

    def _find_place(
        self, at: PointLike | str | MapObject | None
    ) -> tuple[Room, MapObject | None, Point]:
        """The room, the object that marks the place if one does, and else where the feet go."""
        room, marker = self._state.room, None
        if isinstance(at, MapObject):
            in_map = at.layer is not None and at.layer.in_map
            home = self._rooms.holding(at.layer.tilemap) if at.layer and in_map else None
            room, marker = home or room, at
        elif isinstance(at, str):
            room, marker = self._named(at)
        elif at is None:
            marker = start_of(room.tilemap)
        else:
            x, y = as_point(at)
            return self._rooms.loader.world_of(room).room_at((x, y - 1)) or room, None, (x, y)
        return room, marker, room.rect.center

    def _named(self, name: str) -> tuple[Room, MapObject]:
        """In the current room if it has one of that name, else in the first that has."""
        here = self._state.room
        for room in dict.fromkeys([here, *self._rooms.loader.world_of(here)]):
            marker = next((thing for thing in room.tilemap.objects if thing.name == name), None)
            if marker is None and name == "start":
                marker = start_of(room.tilemap)
            if marker is not None:
                return room, marker
        known = sorted({thing.name for thing in here.tilemap.objects} - {""})
        remedy = f"Add one, or choose from {quoted(known, 200)}."
        raise UnknownNameError(here.tilemap.place, f"no object is named {quoted(name)}", remedy)


def _as_image(image: ActorImage | MapObject | None) -> ActorImage | None:
    if isinstance(image, str | PathLike):
        raise TypeError(f"expected a picture, such as pygame.image.load gives; not {image!r}")
    if isinstance(image, MapObject):
        return object_actors.image_of(image)
    return Poses.of_tile(image) or image if isinstance(image, Tile) else image


def _usual_size(image: ActorImage | None, room: Room) -> Cell:
    picture, grid = first_picture(image), room.tilemap.grid
    return (grid.tile_width, grid.tile_height) if picture is None else size_of(picture)
