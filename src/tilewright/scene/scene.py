"""A running map or world: its whole API, and the order of an update."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeVar, overload

from tilewright.errors import MapError
from tilewright.formats.files import StrPath
from tilewright.kernel.space import Flag
from tilewright.model.cell_layer import CellLayer
from tilewright.model.cell_masks import VisibleCells
from tilewright.model.keywords import Movement, Trigger
from tilewright.model.layers import Layer
from tilewright.model.objects import MapObject
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tile
from tilewright.model.values import (
    Cell,
    CellLike,
    ColorLike,
    Number,
    Point,
    PointLike,
    Rect,
    RectLike,
    SizeLike,
    as_cell,
    as_point,
    as_rect,
)
from tilewright.model.world import Room, RoomCell, World, cell_in
from tilewright.motion import sight
from tilewright.motion.bodies import MAX_SIDE
from tilewright.motion.field_of_view import visible_cells
from tilewright.motion.groups import GroupsLike
from tilewright.motion.nav_graph import NavAgent
from tilewright.scene import targets
from tilewright.scene.actor import (
    Actor,
    Controller,
    Hit,
    Spot,
    actors_of,
    cell_or_body,
    is_in_space,
    obstacles_of,
)
from tilewright.scene.animations import EventAnimations
from tilewright.scene.behaviours import Behaviours
from tilewright.scene.casts import first_hit
from tilewright.scene.conveyors import Conveyors
from tilewright.scene.crowd import Crowd
from tilewright.scene.display import Display
from tilewright.scene.distance_field import DistanceField
from tilewright.scene.events import Event, EventQueue
from tilewright.scene.fog import Fog
from tilewright.scene.game_state import Flags, GameState
from tilewright.scene.generated_actors import GeneratedActors
from tilewright.scene.lights import Light, light_color
from tilewright.scene.opcodes import Activation, SceneOpcodes
from tilewright.scene.poses import ActorImage
from tilewright.scene.registry import ActorRegistry
from tilewright.scene.room_removal import RoomRemoval
from tilewright.scene.rooms import Rooms
from tilewright.scene.save.context import SceneParts
from tilewright.scene.save.slots import SaveSlots
from tilewright.scene.spawner import Spawner
from tilewright.scene.tactics import Reachable, SceneGrid
from tilewright.scene.travel import Travel
from tilewright.scene.triggers import TriggerTracker
from tilewright.scene.unloading import Unloader
from tilewright.scene.zone import Zone
from tilewright.script.compiler import Compiler
from tilewright.script.names import LocationRef, Names
from tilewright.script.opcodes import Value

_AnyActor = TypeVar("_AnyActor", bound=Actor)

ColliderKind = Literal[
    "solid", "solid_upper", "one_way", "ladder", "water", "passable", "trigger",
    "upper_ground", "deck", "stairs", "see_through", "obscures",
]  # fmt: skip
"""A kind of area that `Scene.colliders` can list."""


@dataclass
class Action(Activation):
    """What a game's own opcode is told: who did what, and to which cell, object or actor."""

    scene: Scene
    """The scene that runs the behaviour."""


class Scene:
    """A map or world that is running: its clock, actors, behaviours, lights and saves.

    It runs on the map itself, not a copy: edits to the map count at once, and behaviours edit it.
    Positions are world pixels. Cells are those of the actor's room if a call is given an actor,
    else of `room`; where rooms adjoin, that room's cells carry on over its neighbours.

    Args:
        source: What `load` or `load_world` gave.
        actors: Functions that set up the actors made from objects, by the objects' class.
        opcodes: Statements for this scene's behaviours, by name.
        movement: How actors are steered, whatever the map says.
        max_animations: How many event animations may play at once.
        strict: If false, a faulty behaviour goes in `problems` instead of raising `MapError`.
    """

    def __init__(
        self,
        source: TileMap | World,
        *,
        actors: Mapping[str, Callable[[Actor], object]] | None = None,
        opcodes: Mapping[str, Callable[..., object]] | None = None,
        movement: Movement | None = None,
        max_animations: int = 256,
        strict: bool = True,
    ) -> None:
        world, self._movement = World.of(source), movement
        self._state = state = GameState(world.start)
        self._events = events = EventQueue(strict)
        self._animations = animations = EventAnimations(max_animations, events)
        self._registry = registry = ActorRegistry(actors, self)
        triggers = TriggerTracker(animations.is_playing)
        self._rooms = rooms = Rooms(
            world,
            movement,
            state,
            triggers,
            events,
            self._populate,
            self._wake,
            registry.by_object,
            registry.find,
        )
        self._spawner = spawner = Spawner(state, rooms, registry, triggers, events)
        self._travel = travel = Travel(state, rooms, registry, triggers, animations, events)
        builtins = SceneOpcodes(state, travel, triggers, animations)
        self._behaviours = Behaviours(
            Compiler(opcodes, builtins), rooms.loader, triggers, animations, events, self._action
        )
        self._conveyors = Conveyors(triggers, self._behaviours.program, self._action)
        self._fog = fog = Fog(state, rooms)
        self._display = Display(state, rooms, fog)
        self._unloader = Unloader(state, rooms, self._behaviours)
        self._removal = RoomRemoval(state, rooms, registry, spawner, animations)
        parts = SceneParts(
            state, rooms, registry, spawner, triggers, animations, events, builtins.done, fog
        )
        self._saves, self._generated = SaveSlots(parts), GeneratedActors(parts)
        for room in rooms.loaded:
            self._behaviours.check(room)
        rooms.zone_of(state.room)
        events.raise_first_problem()

    def update(self, ms: Number) -> list[Event]:
        """Let time pass, and return what has happened since the last update, in order."""
        if not 0 <= ms < math.inf:
            raise ValueError(f"ms must be finite and not negative, not {ms}")
        ms, here = float(ms), self._zone
        self._registry.finish_setup()
        self._rooms.set_time(now := self._state.time_ms + ms)
        self._animations.advance(now)
        for zone in self._rooms.running_zones(here):
            self._spawner.wake_near_players(zone)
            self._generated.wake_near_players(zone)
            if zone.placed:
                self._conveyors.start(zone)
            zone.move_actors(ms)
            using = self._behaviours.using_in(zone)
            self._behaviours.run_fired()
            self._travel.take_exits(zone)
            self._behaviours.run_fired()
            self._behaviours.run_uses(using)
            zone.report_falls()
            if zone.collision.period:
                zone.collision.wrap_bodies()
        self._travel.follow_hero()
        self._fog._refresh()
        self._display.note_update(ms)
        self._unloader.sweep()
        self._events.raise_first_problem()
        return self._events.take()

    # The state of the game.

    @property
    def time_ms(self) -> float:
        """The clock: the sum of every update."""
        return self._state.time_ms

    @time_ms.setter
    def time_ms(self, ms: float) -> None:
        self._rooms.set_time(ms)

    @property
    def flags(self) -> Flags:
        """The flags and counters that behaviours set and test. One that was never set is 0."""
        return self._state.flags

    @flags.setter
    def flags(self, flags: Mapping[str, Value]) -> None:
        self._state.flags = flags if isinstance(flags, Flags) else Flags(flags)

    @property
    def data(self) -> dict[str, Any]:
        """The game's own values, which are saved with the scene."""
        return self._state.data

    @data.setter
    def data(self, data: dict[str, Any]) -> None:
        self._state.data = data

    @property
    def hero(self) -> Actor | None:
        """The actor whose room is the scene's `room`. By default, the first one spawned."""
        return self._state.hero

    @hero.setter
    def hero(self, actor: Actor | None) -> None:
        self._state.hero = actor

    @property
    def room(self) -> Room:
        """The current room, which follows the hero."""
        return self._state.room

    @room.setter
    def room(self, room: Room) -> None:
        self._state.room = room

    @property
    def ambient(self) -> ColorLike | None:
        """The light where no lamp shines. `None` leaves it to the room's `ambient` property."""
        return self._state.ambient

    @ambient.setter
    def ambient(self, color: ColorLike | None) -> None:
        if color is not None:
            light_color(color)  # A wrong one is refused here, and not in some later frame.
        self._state.ambient = color

    @property
    def lights(self) -> list[Light]:
        """The lamps: those of the map's objects, and any that the game adds."""
        return self._state.lights

    @lights.setter
    def lights(self, lights: list[Light]) -> None:
        self._state.lights = lights

    @property
    def fog(self) -> Fog:
        """The fog of war. It is off until it is given an eye."""
        return self._fog

    @property
    def hidden(self) -> set[Layer | MapObject]:
        """What views leave out: scaffolding, and objects that actors stand in for."""
        return self._state.hidden

    @hidden.setter
    def hidden(self, things: set[Layer | MapObject]) -> None:
        kept = set(things)
        self._state.hidden.clear()  # Views hold this very set.
        self._state.hidden.update(kept)

    @property
    def world(self) -> World:
        """The world that the current room is in. A door may lead to another."""
        return self._rooms.loader.world_of(self.room)

    @property
    def tilemap(self) -> TileMap:
        """The map of the current room."""
        return self.room.tilemap

    @property
    def movement(self) -> Movement:
        """How actors are steered in the current room."""
        return self._rooms.movement_of(self.room)

    @property
    def problems(self) -> list[MapError]:
        """The mistakes that a scene which is not `strict` has stepped over."""
        return self._events.problems

    # Actors.

    @property
    def actors(self) -> list[Actor]:
        """The actors in the current room, and in the loaded rooms that adjoin it."""
        return self._zone.actors

    def actor(self, name: str) -> Actor:
        """The actor of a name, in any room that has been loaded."""
        return self._registry.named(name)

    def actors_in(self, area: RectLike) -> list[Actor]:
        """The actors whose boxes overlap an area of world pixels."""
        return actors_of(self._zone.collision.bodies_in(as_rect(area)))

    @overload
    def spawn(
        self,
        image: ActorImage | MapObject | None = None,
        at: PointLike | str | MapObject | None = None,
        size: SizeLike | None = None,
        *,
        name: str = "",
        solid: bool | Literal["one_way"] = False,
        groups: GroupsLike = (),
        passes: GroupsLike = (),
        senses: GroupsLike | None = None,
        controller: Controller | None = None,
    ) -> Actor: ...

    @overload
    def spawn(
        self,
        image: ActorImage | MapObject | None = None,
        at: PointLike | str | MapObject | None = None,
        size: SizeLike | None = None,
        *,
        name: str = "",
        solid: bool | Literal["one_way"] = False,
        groups: GroupsLike = (),
        passes: GroupsLike = (),
        senses: GroupsLike | None = None,
        controller: Controller[_AnyActor] | None = None,
        cls: type[_AnyActor],
    ) -> _AnyActor: ...

    def spawn(
        self,
        image: ActorImage | MapObject | None = None,
        at: PointLike | str | MapObject | None = None,
        size: SizeLike | None = None,
        *,
        name: str = "",
        solid: bool | Literal["one_way"] = False,
        groups: GroupsLike = (),
        passes: GroupsLike = (),
        senses: GroupsLike | None = None,
        controller: Controller[Any] | None = None,
        cls: type[Actor] = Actor,
    ) -> Actor:
        """Add an actor.

        Args:
            image: A surface, `Tile`, `Image` or `Poses`, or an object to look like.
            at: Where the box's bottom centre goes: a world position, an object or an object's
                name. By default it is the map's start, or else a clear place.
            size: The collision box in pixels, at the feet of the image. By default, the image's.
            name: For `actor(name)`. A save finds the actor again by it.
            solid: Whether it blocks other actors.
            groups: The collision groups that it is in.
            passes: The groups of the solid actors that it goes through.
            senses: The only groups whose behaviours it sets off. A projectile may sense none.
            controller: How `steer` moves it. By default, as `movement` says.
            cls: The game's own subclass of `Actor`.
        """
        entity = self._spawner.spawn(cls, image, at, size, name, controller)
        try:
            entity.actor.solid, entity.actor.senses = solid, senses
            entity.set_groups(groups, passes)
            self._registry.construct(entity)
        except BaseException:
            self._spawner.discard(entity)
            raise
        if entity.sensed_groups is not None:
            self._spawner.forget_unsensed(entity)
        if self.hero is None:
            self.hero, self.room = entity.actor, entity.room
        return entity.actor

    def crowd(self, actors: Iterable[_AnyActor]) -> Crowd[_AnyActor]:
        """Group actors, to move them all in one call."""
        return Crowd(actors)

    def controller_for(self, actor: Actor) -> Controller:
        """A new controller that suits the actor's room, as after a door to a side view."""
        return self._rooms.controller_for(actor.room)

    def warp(
        self,
        actor: Actor,
        to: str | CellLike | None = None,
        room: str | None = None,
        map: StrPath | None = None,
    ) -> None:
        """Put an actor at a named object, a cell or the start: in its room, another or a file."""
        if isinstance(to, RoomCell) and to.room and room is None and map is None:
            room = to.room.name
        where = None if to is None else LocationRef(to if isinstance(to, str) else as_cell(to))
        self._travel.warp(actor._entity, actor.room, where, room, None if map is None else str(map))

    def teleport(self, actor: Actor, to: PointLike, room: Room | None = None) -> None:
        """Put the bottom centre of an actor's box at a world position, in its space or a room's.

        As with `warp`, what it lands on counts as already entered, and the camera cuts.
        """
        self._travel.teleport(actor._entity, room or actor.room, as_point(to))

    def set_checkpoint(self, actor: Actor) -> None:
        """Have `respawn` bring an actor back to where it is now."""
        actor._entity.checkpoint = actor.room, actor.rect.midbottom

    def respawn(self, actor: Actor) -> None:
        """Put an actor at rest at its checkpoint, which begins as where it was made.

        This also brings back one that was removed.
        """
        entity = actor._entity
        room, feet = entity.checkpoint or (actor.room, actor.rect.midbottom)
        entity.builtin._halt()
        self._travel.teleport(entity, room, feet)

    # Behaviours.

    def animate(
        self,
        layer: CellLayer | str,
        cell: CellLike,
        animation: str | int | Tile | None = None,
        then: Literal["restore", "clear"] | str | Tile | int = "restore",
    ) -> None:
        """Play an animation once on a cell: a named one, an animated tile's, or the cell's own."""
        here = (isinstance(cell, RoomCell) and cell.room) or self.room
        room = here if isinstance(layer, str) else self._rooms.holding(layer.tilemap)
        if room is None:
            raise ValueError(f"{layer} is in none of this scene's rooms")
        try:
            layer = Names(room, None).layer(layer) if isinstance(layer, str) else layer
            spot = targets.in_layer(room, cell := as_cell(cell), layer)
            if not room.tilemap.infinite and not layer.area.holds(*cell):
                raise ValueError("it is outside the map")
            names = Names(room, spot.tile.tileset if spot.tile else None, layer)
            clip = names.clip((spot.tile or "") if animation is None else animation)
            ending = None if then == "restore" else names.fill(then)
        except ValueError as error:
            cause = str(error).removeprefix("but ")
            raise ValueError(f"cannot animate cell {cell} of {layer!r}: {cause}") from None
        self._animations.start(spot, clip, ending, self.time_ms)

    def click(self, point: PointLike, actor: Actor | None = None) -> bool:
        """Use what is at a world position, at the next update. False if nothing there can be."""
        user = self.hero if actor is None else actor
        spots = self._display.spots_at(as_point(point))
        return self._behaviours.use_first(spots, None if user is None else user._entity)

    # Paths and sight.

    def path(
        self,
        start: CellLike | Actor,
        goal: CellLike | Actor,
        diagonal: bool = False,
        *,
        size: SizeLike | None = None,
        swims: bool = False,
        avoid: Iterable[CellLike | Actor] = (),
    ) -> list[Cell] | None:
        """The cheapest cells from start to goal inclusive, or `None`.

        They are those that the centre of an actor's box, or one of `size` pixels, goes through.
        It keeps off the cells and actors in `avoid`, but for an actor that it starts or ends at.
        For an actor whose `controller` is a `Platformer`, they are where it stands or climbs.
        """
        room = self._room_for(start, goal)
        zone = self._rooms.zone_of(room)
        if not (is_in_space(start, zone) and is_in_space(goal, zone)):
            return None
        ends = cell_or_body(start, room), cell_or_body(goal, room)
        agent = _agent(start, room, size, swims)
        obstacles = obstacles_of(avoid, room, zone, start, goal)
        if isinstance(start, Actor) and start._entity.jumps:
            boxes = [each.box for each in obstacles]
            return zone.jumps.path(
                start._entity, ends[1], None if size is None else agent.size, boxes
            )
        return zone.paths.path(zone.paths.graph(room, agent, *ends), *ends, diagonal, obstacles)

    def reachable(
        self,
        start: CellLike | Actor,
        budget: Number,
        diagonal: bool = False,
        *,
        size: SizeLike | None = None,
        swims: bool = False,
        avoid: Iterable[CellLike | Actor] = (),
    ) -> Reachable:
        """A movement range: the cells whose paths cost at most `budget`. The rest is as `path`."""
        if not budget >= 0:
            raise ValueError(f"budget must not be negative, not {budget}")
        room = self._room_for(start)
        zone = self._rooms.zone_of(room)
        if not is_in_space(start, zone):
            return Reachable(room, zone.collision.world, None, None)
        agent, obstacles = _agent(start, room, size, swims), obstacles_of(avoid, room, zone, start)
        place = cell_or_body(start, room)
        found = zone.paths.reach(room, agent, place, float(budget), diagonal, obstacles)
        return Reachable(room, zone.collision.world, *found)

    @property
    def grid(self) -> SceneGrid:
        """Neighbours, distances, ranges and lines of cells, which know the edges and seams."""
        return SceneGrid(self._state, self._rooms)

    def distance_field(
        self,
        goal: CellLike | Actor,
        diagonal: bool = False,
        *,
        like: Actor | None = None,
        limit: Number = math.inf,
    ) -> DistanceField:
        """The way to one goal from everywhere, for chasers with the size of `like`.

        Cells further than `limit` steps are left out.
        """
        room = self._room_for(goal)
        agent = None if like is None else NavAgent.of(like._entity)
        paths = self._rooms.zone_of(room).paths
        return DistanceField(paths, room, agent, goal, diagonal, float(limit))

    def raycast(
        self,
        start: PointLike | Actor,
        end: PointLike | Actor,
        plane: int | None = None,
        *,
        actors: bool | GroupsLike = False,
        ignore: Iterable[Actor] = (),
    ) -> Hit | None:
        """The first wall, or actor, between two world positions or actors.

        On a map that wraps, a ray goes the short way to an actor, but straight to a position.

        Args:
            start: Where it begins. An actor's own ray never hits it.
            end: Where it ends.
            plane: By default that of `start`, or else the ground.
            actors: Whether actors stop it too, or the groups of those that do.
            ignore: Actors that it goes through.
        """
        collision = self._rooms.zone_of(self._room_for(start, end)).collision
        if isinstance(end, Actor):
            collision.refresh()
            end = collision.nearest(end.center, _point_of(start))
        if isinstance(start, Actor):
            plane, ignore = start.plane if plane is None else plane, [start, *ignore]
        ends = _point_of(start), _point_of(end)
        return first_hit(collision, *ends, (0, 0), plane or 0, actors, ignore)

    def boxcast(
        self,
        box: RectLike | Actor,
        delta: PointLike,
        plane: int | None = None,
        *,
        actors: bool | GroupsLike | None = None,
        ignore: Iterable[Actor] = (),
    ) -> Hit | None:
        """The first wall or actor that a box would meet on a straight move. Nothing moves.

        The hit's `point` is where the centre of the box would then be.

        Args:
            box: A rectangle of world pixels, or an actor, which never hits itself.
            delta: The move, in pixels.
            plane: By default that of the actor, or else the ground.
            actors: Whether actors stop it, or the groups of those that do. By default they all
                do, or those that the actor `senses`.
            ignore: Actors that it goes through.
        """
        collision = self._rooms.zone_of(self._room_for(box)).collision
        if isinstance(box, Actor):
            plane, ignore = box.plane if plane is None else plane, [box, *ignore]
            actors = box.senses if actors is None else actors
        x, y, width, height = box.rect if isinstance(box, Actor) else as_rect(box)
        if not 0 < min(width, height) <= max(width, height) <= MAX_SIDE:
            raise ValueError(f"a box's size must be from 1 to {MAX_SIDE}, not {(width, height)}")
        start, (dx, dy) = (x + width / 2, y + height / 2), as_point(delta)
        end, actors = (start[0] + dx, start[1] + dy), True if actors is None else actors
        return first_hit(collision, start, end, (width, height), plane or 0, actors, ignore)

    def can_see(self, start: PointLike | Actor, end: PointLike | Actor) -> bool:
        """Whether nothing opaque is between two world positions or actors."""
        if len({each._entity.host for each in (start, end) if isinstance(each, Actor)}) > 1:
            return False
        collision = self._rooms.zone_of(self._room_for(start, end)).collision
        collision.refresh()
        eye, plane = _point_of(start), start.plane if isinstance(start, Actor) else 0
        return sight.can_see(collision, eye, collision.nearest(_point_of(end), eye), plane)

    def visible_cells(self, eye: CellLike | Actor, radius: Number) -> VisibleCells:
        """The cells in sight within `radius` cells, walls included, as an array and its origin."""
        if isinstance(eye, Actor):
            room, point, plane = eye.room, eye.center, eye.plane
            cell = room.cell_at(point)
        else:
            room, point, plane = self._state.room, None, 0
            cell = cell_in(room, eye)
        collision = self._rooms.zone_of(room).collision
        return visible_cells(collision, room, cell, point, float(radius), plane)

    def field_of_view(self, eye: CellLike | Actor, radius: Number) -> set[Cell]:
        """`visible_cells`, as a set."""
        mask, (x, y) = self.visible_cells(eye, radius)
        rows, columns = mask.nonzero()
        return set(zip((columns + x).tolist(), (rows + y).tolist(), strict=True))

    def is_solid(self, point: PointLike) -> bool:
        """Whether a wall is at a world position."""
        return self._zone.collision.is_solid(as_point(point))

    def colliders(self, area: RectLike, kind: ColliderKind) -> list[Rect]:
        """The rectangles of one kind that collide in an area of world pixels, for drawing them."""
        collision, flag = self._zone.collision, Flag[kind.upper()]
        collision.refresh()
        if (inside := as_rect(area).overlap(collision.bounds)) is None:
            return []
        rects = (rect.overlap(inside) for rect, flags in collision.spans_in(inside) if flags & flag)
        return list(filter(None, rects))

    # Saves.

    def save(self, path: StrPath) -> None:
        """Write all that the game has changed. The file is replaced whole or not at all.

        Raises `TypeError`, naming the value, if something could not come back as it is.
        """
        for zone in self._rooms.zones:
            if zone.placed:
                self._conveyors.start(zone)
        self._saves.save(path)

    def restore(self, path: StrPath) -> None:
        """Go back to a save. If it cannot apply, `MapError` says why and nothing changes."""
        self._saves.restore(path)
        for zone in self._rooms.zones:
            zone.placed.clear()  # The save says what pushes them.

    def reset(self) -> None:
        """Start a new game without loading again: as a new scene on unchanged maps would be.

        Every actor is removed, so spawn the hero again.
        """
        self._saves.reset()

    @property
    def _zone(self) -> Zone:
        return self._rooms.zone_of(self._state.room)

    def _room_for(self, *ends: object) -> Room:
        return next((end.room for end in ends if isinstance(end, Actor)), self.room)

    def _populate(self, room: Room) -> None:
        self._behaviours.check(room)
        if (self._movement or room.tilemap.traits.movement) in ("walk", "cell"):  # Not a guess.
            self._rooms.zone_around(room).collision.space.set_top_down()
        self._spawner.populate(room)

    def _wake(self, room: Room) -> None:
        self._behaviours.check(room)

    def _action(self, trigger: Trigger, actor: Actor | None, spot: Spot, room: Room) -> Action:
        return Action(trigger, actor, spot, room, self._events, self)


def _point_of(place: PointLike | Actor) -> Point:
    return place.center if isinstance(place, Actor) else as_point(place)


def _agent(start: object, room: Room, size: SizeLike | None, swims: bool) -> NavAgent:
    grid = room.tilemap.grid
    usual = NavAgent.of(start._entity) if isinstance(start, Actor) else NavAgent.usual(grid)
    if size is None and not swims:
        return usual
    box = usual.size if size is None else as_cell(size)
    if not 0 < min(box) <= max(box) <= MAX_SIDE:
        raise ValueError(f"size must be from 1 to {MAX_SIDE}, not {size}")
    mask = usual.collision_mask & ~Flag.WATER if swims else usual.collision_mask
    return usual._replace(size=box, collision_mask=int(mask))
