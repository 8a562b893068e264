"""The actors and lights of an endless map's generated objects, which come and go with them."""

from collections import Counter
from functools import partial

from tilewright.model.contents import members_of
from tilewright.model.endless import Generator
from tilewright.model.generated_objects import Departure
from tilewright.model.holders import is_weak_key, mutable_among, private_parts
from tilewright.model.objects import MapObject
from tilewright.model.snapshots import Fields, added_attributes, same_value
from tilewright.model.values import Cell, Rect
from tilewright.model.world import Room, World
from tilewright.scene.actor import Entity
from tilewright.scene.lights import Light
from tilewright.scene.save import actors, routes
from tilewright.scene.save.context import SceneParts
from tilewright.scene.save.lights import light_state
from tilewright.scene.zone import Zone

_WAKING_CELLS = 64  # Patrols run within one to two times this of a player.
_ON_THE_WAY = (*actors.WHEREABOUTS, "unswept", "facing", "plane", "moved_at")


class GeneratedActors:
    """Lets those go that the game has left as they were, and pauses the patrols of far ones.

    One that is only further along its own patrol counts as unchanged.
    """

    def __init__(self, parts: SceneParts) -> None:
        self._parts = parts
        self._rooms: dict[Room, Generator] = {}
        self._patrols: dict[Entity, None] = {}
        self._squares: dict[Zone, set[Cell]] = {}
        parts.spawner.generated.subscribe(self._welcome)
        parts.rooms.removed.subscribe(self._forget_room)
        parts.rooms.added.subscribe(self._recall_room)

    def wake_near_players(self, zone: Zone) -> None:
        """With no player, the place that was last drawn or read stands in for one."""
        if not self._rooms and not zone.collision.is_endless:
            return
        world = zone.collision.world
        if zone.collision.is_endless and world.start not in self._rooms:
            self._welcome(world.start, [])  # It became endless after it was populated.
        rooms = [room for room in self._rooms if world.rooms.get(room.name) is room]
        if not rooms:
            return
        side = _WAKING_CELLS * max(rooms[0].tilemap.grid.tile_height, 1)
        places = [each.center for each in zone.players] or [
            room.center_of(self._rooms[room].last_read.center) for room in rooms
        ]
        squares = {(int(x // side), int(y // side)) for x, y in places}
        if squares != self._squares.get(zone):
            areas = [Rect(x * side, y * side, side, side).grown(side, side) for x, y in squares]
            for room in rooms:
                self._rooms[room].set_near_players([_cells_in(room, each) for each in areas])
            self._squares[zone] = squares
            self._wake_in(zone, areas)

    def _wake_in(self, zone: Zone, areas: list[Rect]) -> None:
        for entity in list(self._patrols):
            if self._parts.registry.by_key.get(entity.key) is not entity:
                del self._patrols[entity]
            elif (route := entity.route) is not None and entity.host is zone:
                line = Rect.around(Rect(*each, *entity.rect.size) for each in route.corners)
                if any(map(line.overlap, areas)):
                    if entity.asleep:
                        entity.asleep = False  # Unlike `follow`, this keeps its part of a pixel.
                        zone.note(entity)
                elif route.repeat != "once" and entity not in zone.players and not entity.asleep:
                    entity.sleep()

    def _welcome(self, room: Room, entities: list[Entity]) -> None:
        if (generator := room.tilemap._generator) is None:
            return
        if room not in self._rooms:
            self._rooms[room] = generator
            self._squares.clear()
        objects = generator.objects
        objects.leaving.subscribe(self._take_out)
        objects.taken_off.subscribe(self._refresh_collision)
        for entity in entities:
            if entity.controller is not None:
                private = self._parts.spawner.private_values.setdefault(entity, set())
                private |= private_parts(entity.controller)
            if entity.route is not None:
                self._patrols[entity] = None
                self._squares.clear()

    def _forget_room(self, world: World, room: Room) -> None:
        self._rooms.pop(room, None)

    def _recall_room(self, world: World, room: Room) -> None:
        if room.is_loaded:
            self._welcome(room, [])

    def _refresh_collision(self) -> None:
        for zone in self._parts.rooms.zones:
            zone.collision.refresh()

    def _take_out(self, departures: list[Departure]) -> None:
        parts = self._parts
        uses = Counter(id(each.controller) for each in parts.registry.by_object.values())
        for each in departures:
            entity = parts.registry.by_object.get(each.thing)
            room, light = parts.spawner.map_lights.get(each.thing, (None, None))
            each.may_go = (
                each.may_go
                and each.thing not in parts.spawner.changed_first
                and (entity is None or self._is_unchanged(entity, uses))
                and (light is None or self._is_light_unchanged(light))
            )
            if each.may_go and entity is not None:
                each.parts += self._parts_of(entity, uses)
                each.undo.append(partial(self._put_back, entity, parts.starts.pop(entity)))
                self._patrols.pop(entity, None)
                parts.registry.in_saves.discard(entity.key)
                parts.registry.discard(entity)
                parts.state.hidden.discard(each.thing)
            if each.may_go and light is not None and room is not None:
                each.parts.append(light)
                start = parts.light_starts.pop(light)
                each.undo.append(partial(self._relight, each.thing, room, light, start))
                parts.spawner.forget_light(each.thing)

    def _parts_of(self, entity: Entity, uses: Counter[int]) -> list[object]:
        """What the game could hold it by."""
        actor, private = entity.actor, self._parts.spawner.private_values.get(entity, ())
        values = mutable_among(private, vars(actor), actor.properties)
        for controller in _own_controllers(entity, uses):
            values += [controller, *mutable_among(private, members_of(controller))]
        return [entity, actor, actor.properties, *values]

    def _put_back(self, entity: Entity, start: Fields) -> None:
        parts = self._parts
        assert entity.source is not None
        entity.enter(entity.host)
        parts.registry.add(entity)
        parts.starts[entity] = start
        parts.state.hidden.add(entity.source)
        if entity.route is not None:
            self._patrols[entity] = None

    def _relight(self, thing: MapObject, room: Room, light: Light, start: Fields) -> None:
        self._parts.spawner.map_lights[thing] = room, light
        self._parts.light_starts[light] = start
        self._parts.state.lights.append(light)

    def _is_unchanged(self, entity: Entity, uses: Counter[int]) -> bool:
        parts, start = self._parts, self._parts.starts.get(entity)
        is_busy = entity.state.is_sensor or (entity.route is not None and not entity.asleep)
        if start is None or is_busy or entity.source not in parts.state.hidden:
            return False
        own = entity.actor, *_own_controllers(entity, uses)
        if any(map(is_weak_key, own)) or actors.has_changed_inside(entity):
            return False
        state = actors.state_of(entity, parts.rooms.loader.key_of)
        if routes.is_same_patrol(state, start):
            state |= {name: start[name] for name in _ON_THE_WAY}
        return same_value(state, start)

    def _is_light_unchanged(self, light: Light) -> bool:
        start = self._parts.light_starts.get(light)
        is_lit = light in self._parts.state.lights
        return is_lit and not added_attributes(light) and same_value(light_state(light), start)


def _own_controllers(entity: Entity, uses: Counter[int]) -> list[object]:
    """Without one that steers other actors too, which would keep them all. `uses` is by id."""
    every = entity.controller, *entity.earlier_controllers
    return [e for e in every if e is not None and uses[id(e)] <= (e is entity.controller)]


def _cells_in(room: Room, area: Rect) -> Rect:
    corners = ((x, y) for x in (area.left, area.right) for y in (area.top, area.bottom))
    return Rect.around(Rect(*room.cell_at(each), 1, 1) for each in corners)
