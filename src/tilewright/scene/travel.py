"""Taking actors from one place to another without walking: by exits, doors and warps."""

import math
from collections.abc import Iterable

from tilewright.errors import UnknownNameError, quoted
from tilewright.model.baseline import baseline_of
from tilewright.model.cell_sampling import cells_at
from tilewright.model.conventions import start_of
from tilewright.model.objects import EntityRef, MapObject
from tilewright.model.values import Direction, Pixel, Point, Rect
from tilewright.model.world import Room
from tilewright.scene import targets
from tilewright.scene.actor import Actor, Entity, Spot
from tilewright.scene.animations import EventAnimations
from tilewright.scene.events import Event, EventQueue
from tilewright.scene.game_state import GameState
from tilewright.scene.registry import ActorRegistry
from tilewright.scene.rooms import Rooms
from tilewright.scene.spawn_point import feet_at, find_footing
from tilewright.scene.triggers import TriggerTracker, in_order
from tilewright.scene.zone import FEW_ACTORS, Zone
from tilewright.script.names import LocationRef

_SIDES = {"west": (-1, 0), "east": (1, 0), "north": (0, -1), "south": (0, 1)}  # In order of trial.


class Travel:
    """Moves actors between rooms, and keeps the scene in the hero's."""

    def __init__(
        self,
        state: GameState,
        rooms: Rooms,
        registry: ActorRegistry,
        triggers: TriggerTracker,
        animations: EventAnimations,
        events: EventQueue,
    ) -> None:
        self._state, self._rooms, self._registry = state, rooms, registry
        self._triggers, self._animations, self._events = triggers, animations, events

    def locate(self, where: LocationRef, origin: Room) -> tuple[Room, Spot]:
        """A place that is named from a room."""
        room = self._rooms.loader.destination(origin, where.room_name, None)
        self._rooms.zone_of(room)
        try:
            found = _removed_object(room, where.what) or where.within(room)
        except ValueError as error:
            cause = f"the place is {quoted(where.what)}, {error}"
            raise UnknownNameError(origin.tilemap.place, cause, "Correct it.") from None
        if not isinstance(found, MapObject):
            return room, Spot(room, None, found)
        entity = self._registry.by_object.get(found)
        return room, entity.actor.spot if entity else targets.of_object(room, found)

    def warp(
        self,
        entity: Entity,
        origin: Room,
        to: LocationRef | None,
        name: str | None = None,
        file: str | None = None,
    ) -> None:
        """Go to a place, else the start, of a room that is named from `origin`."""
        room = self._rooms.loader.destination(origin, name, file)
        if to is not None:
            room, spot = self.locate(to, room)
        elif start := start_of(room.tilemap):
            spot = targets.of_object(room, start)
        else:
            spot = Spot(room, None, room.cell_at(room.rect.center))
        search = to is None and spot.object is None
        self._jump(entity, room, self._corner_at(entity, room, spot), search)

    def teleport(self, entity: Entity, room: Room, feet: Point) -> None:
        """Go to just that position, even if it is in a wall."""
        width, height = entity.rect.size
        self._jump(entity, room, (math.floor(feet[0]) - width // 2, math.floor(feet[1]) - height))

    def take_exits(self, zone: Zone) -> None:
        """Send on the players that have reached an exit, in a world whose rooms do not adjoin."""
        room = zone.collision.world.start
        world = self._rooms.loader.world_of(room)
        if world.adjoining or not room.links:
            return
        links = (link for link in room.links if link.side in _SIDES and link.room in world.rooms)
        exits = {_SIDES[link.side]: world[link.room] for link in links}
        by_cell = self._rooms.movement_of(room) == "cell"
        players = self._at_edges(zone, room)
        for entity in in_order(each for each in players if each.sensed_groups is None):
            way = next((way for way in self._ways_out(entity, by_cell) if way in exits), None)
            if way is not None:
                box = entity.rect.moved(-room.rect.x, -room.rect.y)
                was_in = self._triggers.state_of(entity).inside
                self._put(entity, exits[way], _arrival(box, way, exits[way], by_cell))
                self._triggers.report_leaving(entity, was_in)
                self._triggers.report_arriving(entity)

    def follow_hero(self) -> None:
        """Make the hero's room the scene's."""
        hero, left = self._state.hero, self._state.room
        if hero is None or not hero.alive or (room := hero.room) is left:
            return
        self._state.room = room
        if (zone := self._rooms.zone_of(left)) is not self._rooms.zone_of(room):
            self._animations.finish_in(zone.collision.world._serials)
        self._events.report(Event("room", room.name, hero, Spot(room)))

    def _jump(self, entity: Entity, room: Room, corner: Pixel, search: bool | None = None) -> None:
        """What it arrives on counts as already entered, so that a door does not send it back."""
        was_in = self._triggers.state_of(entity).inside
        self._put(entity, room, corner)
        if search is not None:
            find_footing(entity, search)
            self._triggers.reset_overlaps(entity)
        self._triggers.report_leaving(entity, was_in)
        self._state.teleport_count += entity.actor is self._state.hero

    def _put(self, entity: Entity, room: Room, corner: Pixel) -> None:
        """Move the box's top left to a world position in a room, setting nothing off."""
        if not self._rooms.loader.has(room):
            raise ValueError(f"{room!r} is in none of this scene's worlds")
        if (zone := self._rooms.zone_of(room)) is not entity.host or not entity.alive:
            state = self._triggers.state_of(entity)
            entity.enter(zone)
            self._triggers.set_state(entity, state)
            self._registry.add(entity)
        Actor.stop(entity.actor)  # A game may have its own `stop`.
        entity.place(*corner)
        entity.find_plane()
        self._triggers.reset_overlaps(entity)
        self.follow_hero()

    def _at_edges(self, zone: Zone, room: Room) -> Iterable[Entity]:
        """The players that may be leaving a room. The rest of a crowd need not be looked at."""
        noted = self._triggers.near_exits
        if len(zone.players) <= FEW_ACTORS:
            noted.update(zone.players)
            return zone.players
        boxes = zone.collision.space.boxes()[indices := zone.player_indices]
        centers = boxes[:, :2] + boxes[:, 2:] / 2 - room.position
        x, y = cells_at(room.tilemap.grid, *centers.T)
        inside = (x > 0) & (x < room.tilemap.width - 1) & (y > 0) & (y < room.tilemap.height - 1)
        earlier = [each for each in noted if each in zone.players]
        for entity in earlier:
            del noted[entity]
        noted.update(dict.fromkeys(at_edge := zone.entities_at(indices[~inside].tolist())))
        return {*earlier, *at_edge}

    def _ways_out(self, entity: Entity, by_cell: bool) -> list[Direction]:
        """The sides by which an actor is leaving its room."""
        state, (x, y), tilemap = self._triggers.state_of(entity), entity.cell, entity.room.tilemap
        bumped, state.bumped_edge = state.bumped_edge, None
        last, state.last_cell = state.last_cell, (x, y)
        on_edge = x <= 0, x >= tilemap.width - 1, y <= 0, y >= tilemap.height - 1
        beyond = x < 0, x >= tilemap.width, y < 0, y >= tilemap.height
        return [
            way
            for way, landed, outside in zip(_SIDES.values(), on_edge, beyond, strict=True)
            if (landed and last != (x, y) if by_cell else outside or bumped == way)
        ]

    def _corner_at(self, entity: Entity, room: Room, spot: Spot) -> Pixel:
        """In the middle of a cell, or in an object."""
        width, height = entity.rect.size
        if spot.cell is None and self._rooms.movement_of(room) != "cell":
            feet = (
                feet_at(spot.object, room, (width, height)) if spot.object else spot.rect.midbottom
            )
            return feet[0] - width // 2, feet[1] - height
        x, y = room.center_of(spot.cell or room.cell_at(spot.center))
        return math.floor(x - width / 2), math.floor(y - height / 2)


def _removed_object(room: Room, name: object) -> MapObject | None:
    """A place keeps its name after its object is gone, so a second lever finds no fault."""
    wanted = name.iid if isinstance(name, EntityRef) else name
    things = baseline_of(room.tilemap).objects
    named = [thing for thing in things if wanted in (thing.name, thing.id, thing.iid)]
    return named[0] if named and all(thing.layer is None for thing in named) else None


def _arrival(box: Rect, way: Direction, room: Room, by_cell: bool) -> Pixel:
    """At the far side, keeping the other coordinate. By cell, one cell in from the edge."""
    inside, grid = room.rect, room.tilemap.grid
    place = []
    cell_size = grid.tile_width, grid.tile_height
    for at, size, step, length, cell in zip(
        box.topleft, box.size, way, inside.size, cell_size, strict=True
    ):
        if step and by_cell:
            at = at % cell + (cell if step > 0 else length - 2 * cell)
        elif step:
            at = 0 if step > 0 else length - size
        place.append(min(max(at, 0), length - size))
    return inside.x + place[0], inside.y + place[1]
