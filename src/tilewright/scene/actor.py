"""Actors: what a game sees of one, what it can meet, and the engine's record behind it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import (
    TYPE_CHECKING,
    Any,
    ClassVar,
    Literal,
    NamedTuple,
    Protocol,
    Self,
    TypeVar,
    get_args,
)

from tilewright.draw.sprites import ImageLike, size_of
from tilewright.kernel import steering
from tilewright.kernel.body_sprites import STILL_WALKING_MS
from tilewright.kernel.lock import LOCK, locked
from tilewright.kernel.space import BUMPED, Flag, Report
from tilewright.model.contents import Contents
from tilewright.model.data_layer import DataLayer
from tilewright.model.layers import Layer
from tilewright.model.objects import MapObject
from tilewright.model.tiles import Tile
from tilewright.model.values import (
    Cell,
    CellLike,
    Direction,
    Number,
    Pixel,
    Point,
    PointLike,
    Properties,
    Rect,
    as_point,
    plain_point,
)
from tilewright.model.world import Room, RoomCell, cell_in
from tilewright.motion.bodies import MAX_SIDE, Body, Solidity
from tilewright.motion.collision_world import CollisionWorld
from tilewright.motion.controls import Controls
from tilewright.motion.groups import GroupsLike, names_of, share_a_name
from tilewright.motion.layer_colliders import Collider
from tilewright.motion.nav_graph import plane_to_meet
from tilewright.motion.paths import Pathfinder, usual_speed
from tilewright.motion.plans import Obstacle
from tilewright.motion.routed_bodies import RoutedBody
from tilewright.motion.routes import Chase, Repeat, Route
from tilewright.scene.poses import ActorImage, Poses, picture_at

if TYPE_CHECKING:
    import typing_extensions

    import tilewright

    # `typing.TypeVar` takes a default only from Python 3.13.
    _Steered = typing_extensions.TypeVar("_Steered", contravariant=True, default="Actor")
else:
    _Steered = TypeVar("_Steered", contravariant=True)

_new_tuple = tuple.__new__  # It makes a named tuple in a third of the time of a call.
_CONTROLLERS_KEPT = 8
_ONE_WAY = int(Flag.ONE_WAY)
LOOK_SETTINGS = ("visible", "pose", "map_layer", "image_offset")
"""The properties of an actor that a game's class may replace with plain attributes."""


class Spot(NamedTuple):
    """A cell of a layer, an object or an actor (`body`). With none of them, the edge of the map."""

    room: Room | None = None
    """The room of the cell or object."""
    layer: Layer | None = None
    """The layer of the cell or object."""
    cell: Cell | None = None
    """The cell, in that room."""
    tile: Tile | None = None
    """The tile of that cell or object."""
    object: MapObject | None = None
    """The map object."""
    body: Actor | None = None
    """The actor."""

    @property
    def rect(self) -> Rect:
        """Its box, in world pixels."""
        if self.body is not None:
            return self.body.rect
        if self.room is None:
            return Rect(0, 0, 0, 0)
        if self.object is not None:
            return self.object.rect.moved(*self.room.position)
        if self.cell is None:
            return self.room.rect
        layer = self.layer if self.layer and self.layer.in_map else None
        grid = layer.grid if layer else self.room.tilemap.grid
        dx, dy = map(round, layer.total_offset if layer else (0, 0))
        return grid.bounds(Rect(*self.cell, 1, 1)).moved(dx, dy).moved(*self.room.position)

    @property
    def center(self) -> Point:
        """The middle of its box."""
        x, y, width, height = self.rect
        return x + width / 2, y + height / 2


class Contact(NamedTuple):
    """What stopped or turned a move. `normal` points away from it: (0, -1) is a floor."""

    normal: Direction
    """The direction that points away from what was met."""
    room: Room | None = None
    """The room of the cell or object."""
    layer: Layer | None = None
    """The layer of the cell or object."""
    cell: Cell | None = None
    """The cell that was met, in that room."""
    tile: Tile | None = None
    """The tile of that cell or object."""
    object: MapObject | None = None
    """The map object that was met."""
    body: Actor | None = None
    """The actor that was met."""

    @property
    def is_edge(self) -> bool:
        """Whether it is the edge of the map, or of the upper plane."""
        return self.layer is None and self.body is None


class Hit(NamedTuple):
    """Where a ray ended, and on what."""

    point: Point
    """The world position where the ray ended."""
    distance: float
    """The pixels from the ray's start to that position."""
    contact: Contact
    """What it met."""


class Controller(Protocol[_Steered]):
    """How `Actor.steer` moves an actor: any object with a `step`.

    If it has an `attach(actor)`, that is called when an actor is given it. Those of its
    attributes that are data are saved with the scene. A `Controller[Hero]` steers only a `Hero`.
    """

    def step(self, actor: _Steered, controls: Controls, ms: float, /) -> list[Contact] | None:
        """Move the actor for one frame, and return what it met."""


class BuiltinController:
    """What the engine asks of its own controllers, besides `step`."""

    _by_cell: ClassVar[bool] = False
    _jumps: ClassVar[bool] = False

    def _detach(self, actor: Actor) -> None:
        """Undo `attach`."""

    def _bind(self, entity: Entity) -> None:
        """Let the kernel step an actor that has just been given it, if it can."""

    def _halt(self) -> None:
        """Lose all speed."""

    def _pose(self, actor: Actor) -> str | None:
        return None

    def _lag(self, now_ms: float) -> Point:
        """From the box to the picture."""
        return 0, 0

    def _update_look(self, entity: Entity) -> bool:
        """Write the actor's lag in its `look`. Returns whether that is still changing."""
        return False


_NO_CONTROLLER = BuiltinController()


class Actor:
    """A box that moves and collides, with a picture. `Scene.spawn` and a map's objects make them.

    A game may add attributes, or subclass it and pass `cls=` to `spawn`. A subclass's `__init__`
    takes no arguments, and runs when the actor is already in its place.
    """

    # In slots, so that `vars(actor)` is just what the game has added.
    __slots__ = (
        "__dict__",
        "__weakref__",
        "_entity",
        "class_name",
        "name",
        "properties",
        "scene",
    )

    MAX_SIDE: ClassVar[int] = MAX_SIDE
    """The largest width or height of a box, in pixels."""

    scene: tilewright.Scene
    """The scene that it is in."""
    name: str
    """The name that `Scene.actor` finds it by."""
    class_name: str
    """The class of the object that it was made from."""
    properties: Properties
    """The game's own values. They begin as a copy of those of its object."""
    _entity: Entity

    def __repr__(self) -> str:
        label = self.name or self.class_name or self._entity.key
        return f"<{type(self).__name__} {label!r} at {self.rect.topleft}>"

    # Where it is.

    @property
    def rect(self) -> Rect:
        """A snapshot of the collision box, in world pixels."""
        state = self._entity.state
        return Rect(state.x, state.y, state.width, state.height)

    @property
    def center(self) -> Point:
        """The middle of the box, in world pixels."""
        return self._entity.center

    @property
    def room(self) -> Room:
        """The room that holds its centre."""
        return self._entity.room

    @property
    def cell(self) -> Cell:
        """The cell of its room that holds its centre."""
        return self._entity.cell

    @property
    def plane(self) -> int:
        """0 on the ground, 1 on bridges and upper ground."""
        return self._entity.state.upper

    @plane.setter
    def plane(self, plane: int) -> None:
        self._entity.state.upper = bool(plane)

    @property
    def facing(self) -> Direction:
        """The way that it last tried to go: one of the four directions."""
        return self._entity.facing

    @facing.setter
    def facing(self, direction: CellLike) -> None:
        x, y = as_point(direction)
        self._entity.facing = (x > 0) - (x < 0), (y > 0) - (y < 0)

    @property
    def on_ground(self) -> bool:
        """Whether something is right under it."""
        return not self._entity.can_move(0, 1)

    @property
    def in_water(self) -> bool:
        """Whether its centre is in water, and not on a raft."""
        entity = self._entity
        return entity.touches(Flag.WATER, Rect(*self.rect.center, 1, 1)) and not entity.is_afloat

    @property
    def moving(self) -> bool:
        """Whether it has just moved by itself."""
        entity = self._entity
        return entity.host.time_ms - entity.state.moved_at < STILL_WALKING_MS or any(entity.lag)

    @property
    def alive(self) -> bool:
        """False once it has been removed."""
        return self._entity.alive

    @property
    def source(self) -> MapObject | None:
        """The object that it was made from."""
        return self._entity.source

    @property
    def spot(self) -> Spot:
        """Itself, as events name it."""
        return Spot(body=self)

    # What it collides with.

    @property
    def solid(self) -> bool | Literal["one_way"]:
        """Whether it blocks other actors: from all sides, or as a `"one_way"` platform."""
        return self._entity.solid

    @solid.setter
    def solid(self, kind: Solidity) -> None:
        if isinstance(kind, str) and kind != "one_way":
            raise ValueError(f"solid must be True, False or 'one_way', not {kind!r}")
        if kind != self._entity.solid:
            self._entity.solid = kind
            self._entity.host.note(self._entity)

    @property
    def opaque(self) -> bool:
        """Whether its box stops sight and light, as a shut door's or a cloud's does."""
        return bool(self._entity.state.flags & Flag.OBSCURES)

    @opaque.setter
    def opaque(self, opaque: bool) -> None:
        others = self._entity.state.flags & ~Flag.OBSCURES
        self._entity.set_flags(others | Flag.OBSCURES if opaque else others)

    @property
    def swims(self) -> bool:
        """Whether it may enter water."""
        return self._entity.passes(Flag.WATER)

    @swims.setter
    def swims(self, on: bool) -> None:
        self._entity.set_passes(Flag.WATER, on)

    @property
    def ghost(self) -> bool:
        """Whether it passes through walls."""
        return self._entity.passes(Flag.SOLID)

    @ghost.setter
    def ghost(self, on: bool) -> None:
        self._entity.set_passes(Flag.SOLID, on)
        self._entity.host.note(self._entity)

    @property
    def roams(self) -> bool:
        """Whether it may leave the map."""
        return self._entity.passes(Flag.EDGES)

    @roams.setter
    def roams(self, on: bool) -> None:
        self._entity.set_passes(Flag.EDGES, on)

    @property
    def slide(self) -> int:
        """How many pixels it looks sideways for a way along a diagonal."""
        return self._entity.state.slide

    @slide.setter
    def slide(self, pixels: Number) -> None:
        self._entity.state.slide = _byte(pixels)

    @property
    def ease(self) -> int:
        """How many pixels it looks sideways for a way round a corner."""
        return self._entity.state.ease

    @ease.setter
    def ease(self, pixels: Number) -> None:
        self._entity.state.ease = _byte(pixels)

    @property
    def climb(self) -> int:
        """The steepest slope that it walks, as a rise for each pixel. 0 for a view from above."""
        return self._entity.state.climb

    @climb.setter
    def climb(self, pixels: Number) -> None:
        self._entity.state.climb = _byte(pixels)

    @property
    def triggers(self) -> bool:
        """Whether it sets off behaviours and uses exits. Those made from objects do not."""
        return bool(self._entity.state.is_sensor)

    @triggers.setter
    def triggers(self, on: bool) -> None:
        self._entity.state.is_sensor = bool(on)
        self._entity.host.note(self._entity)

    @property
    def groups(self) -> frozenset[str]:
        """The collision groups that it is in. One made from an object begins in its class's."""
        return self._entity.groups

    @groups.setter
    def groups(self, names: GroupsLike) -> None:
        self._entity.set_groups(names, self.passes)

    @property
    def passes(self) -> frozenset[str]:
        """The groups of the actors that it goes through, and that go through it, though solid."""
        return self._entity.passed_groups

    @passes.setter
    def passes(self, names: GroupsLike) -> None:
        self._entity.set_groups(self.groups, names)

    @property
    def senses(self) -> frozenset[str] | None:
        """The groups whose behaviours it sets off, and that `overlapping` finds. `None` is all.

        A tile or an object is in the group of its class. With any but `None`, it takes no exits.
        """
        return self._entity.sensed_groups

    @senses.setter
    def senses(self, names: GroupsLike | None) -> None:
        self._entity.sensed_groups = None if names is None else names_of(names)

    @property
    def is_platform(self) -> bool:
        """Whether, on a route, it goes through walls and carries riders."""
        return self._entity.is_platform

    # Moving.

    def move(self, dx: Number, dy: Number) -> list[Contact]:
        """Move by so many pixels, as far as the way allows. Returns what stopped or turned it."""
        entity = self._entity
        LOCK.acquire()  # Half the time of `with`.
        try:
            if not (reports := entity.space.move(entity.index, dx, dy)):
                return []
            entity.host.on_reports(entity, reports)
            return entity.contacts(reports)
        finally:
            LOCK.release()

    @locked
    def shift(self, dx: Number, dy: Number) -> list[Contact]:
        """Be moved by something else: like `move`, but it neither turns nor seems to walk."""
        return self._entity.contacts(self._entity.shift(float(dx), float(dy)))

    def can_move(self, dx: Number, dy: Number) -> bool:
        """Whether a straight move of so many pixels would meet nothing. It changes nothing."""
        return self._entity.can_move(int(dx), int(dy))

    @locked
    def probe(self, dx: Number, dy: Number) -> list[Contact]:
        """Turn that way and return what a straight move would meet, without moving."""
        return self._entity.contacts(self._entity.probe(int(dx), int(dy)))

    def fits(self, x: Number, y: Number) -> bool:
        """Whether the box would be clear of walls with its top left at a world position."""
        return self._entity.fits(int(x), int(y))

    def place(self, x: Number, y: Number) -> None:
        """Put the box's top left at a world position, without passing through what lies between."""
        self._entity.place(float(x), float(y))

    def step_clear(self, within: int = 64) -> bool:
        """Hop to the nearest clear place `within` so many pixels, upwards if there is a choice."""
        return self._entity.step_clear(within)

    def carry(self, dx: Number, dy: Number) -> list[Actor]:
        """Move as a platform does: through walls, taking riders along and pushing others aside.

        Returns the actors that it crushed against something.
        """
        return self._entity.host.carry(self._entity, float(dx), float(dy))

    def overlapping(self) -> list[Actor]:
        """The other actors whose boxes overlap this one's, of those that it `senses`."""
        found = actors_of(self._entity.host.collision.bodies_in(self.rect))
        if (sensed := self.senses) is not None:
            found = [actor for actor in found if share_a_name(actor.groups, sensed)]
        return [actor for actor in found if actor is not self]

    def face(self, point: PointLike) -> None:
        """Turn towards a world position."""
        dx, dy = self.room.tilemap.displacement(self.center, point)
        sideways = abs(dx) >= abs(dy) or self.climb
        self.facing = (1 if dx > 0 else -1, 0) if sideways else (0, 1 if dy > 0 else -1)

    def remove(self) -> None:
        """Take it out of the scene. It keeps its `rect`, and moves no more."""
        self._entity.host.note_removal(self._entity)
        self._entity.leave()

    # Steering.

    @property
    def controller(self) -> Controller[Self]:
        """How `steer` moves it. By default, as the map's `movement` says."""
        entity = self._entity
        if (controller := entity.controller) is None:
            self.controller = controller = entity.host.usual_controller(entity.room)
        return controller

    @controller.setter
    def controller(self, controller: Controller[Self]) -> None:
        if not callable(getattr(controller, "step", None)):
            raise TypeError(f"a controller needs a step(actor, controls, ms); not {controller!r}")
        self._entity.builtin._detach(self)
        self._entity.set_controller(controller)
        if attach := getattr(controller, "attach", None):
            attach(self)

    @property
    def steered_by(self) -> Controller[Self] | None:
        """Its controller, if it has been given or has needed one."""
        return self._entity.controller

    def steer(self, controls: Controls, ms: Number) -> list[Contact]:
        """Move for one frame as a player's keys ask, and use what is at hand."""
        controller, entity = self.controller, self._entity
        by_cell = entity.builtin._by_cell
        if (route := entity.route) and any(controls[:4]):
            # Moving by cells, it must end on one.
            last = max(route.index, route._plan.rejoins if route._plan else 0)
            rest = route.corners[route.index : last + 1]
            entity.follow(Route(rest, route.speed) if by_cell else None)
        contacts = controller.step(self, controls, float(ms)) if entity.route is None else None
        entity.host.hold_use(entity, bool(controls.use), by_cell)
        return contacts or []

    def use(self) -> None:
        """Use what is in front of it or underfoot, at the next update."""
        for held in (False, True, False):
            self._entity.host.hold_use(self._entity, held, False)

    @property
    def route(self) -> Route | None:
        """The patrol or path that it is on. Edits count at once, but for those to a jump path."""
        route = self._entity.live_route
        return None if route is None or route._is_over else route

    def patrol(
        self,
        points: Iterable[PointLike],
        speed: Number,
        repeat: Repeat = "back",
        *,
        wait_ms: float | Sequence[float] = 0,
    ) -> None:
        """Take the box's centre through world positions, at pixels a second.

        With `"back"` it turns round at each end; with `"loop"` it goes from the last to the first.
        `wait_ms` is how long it stops at every point, or a time for each.
        """
        if repeat not in get_args(Repeat):
            raise ValueError(f"repeat must be one of {get_args(Repeat)}, not {repeat!r}")
        width, height = self.rect.size
        centres = map(as_point, points)
        corners = [(math.floor(x - width / 2), math.floor(y - height / 2)) for x, y in centres]
        waits = list(
            map(float, wait_ms if isinstance(wait_ms, Iterable) else [wait_ms] * len(corners))
        )
        if len(waits) != len(corners) or not all(0 <= each < math.inf for each in waits):
            raise ValueError(
                f"wait_ms must be a time, or one for each of the {len(corners)} points"
            )
        route = Route(corners, float(speed), repeat, waits=waits if any(waits) else [])
        self._entity.follow(route if corners else None)

    def walk_to(
        self,
        goal: CellLike | Actor,
        speed: Number | None = None,
        diagonal: bool = False,
        *,
        avoid: Iterable[CellLike | Actor] = (),
    ) -> bool:
        """Set off on the shortest path to a cell or an actor. False if there is none.

        `speed` is in pixels a second, and `avoid` is as for `Scene.path`. It finds the way again
        if the map changes, and goes round solid actors. It ends in `arrived` or `blocked`.
        If its `controller` is a `Platformer`, as in a side view, it runs, jumps and climbs there.
        """
        entity, pace = self._entity, None if speed is None else float(speed)
        end, host = cell_or_body(goal, entity.room), entity.host
        obstacles = obstacles_of(avoid, entity.room, host, self, goal)
        is_there = is_in_space(goal, host)
        if entity.jumps:
            boxes = [each.box for each in obstacles]
            if not (has_way := is_there and host.jumps.set_off(entity, end, pace, boxes)):
                Actor.stop(self)
            return has_way
        entity.reroute(
            host.find_route(entity, end, pace, diagonal, obstacles) if is_there else None
        )
        entity.chase = None
        entity.state.leftover = max(entity.state.leftover, 0)  # It ends a pause.
        return entity.route is not None

    def walk_along(self, path: Iterable[CellLike], speed: Number | None = None) -> bool:
        """Set off through the very cells of a path. False if it cannot get from one to the next.

        `speed` is in pixels a second. As on a patrol, it waits for what gets in its way, and
        reports `blocked`.
        """
        entity, pace = self._entity, None if speed is None else float(speed)
        cells = [cell_in(entity.room, cell) for cell in path]
        entity.follow(entity.host.paths.route_along(entity, cells, pace) if cells else None)
        return entity.route is not None

    def chase(self, target: Actor, speed: Number | None = None) -> None:
        """Follow another actor until `stop`, by the kind of path that `walk_to` would take.

        `speed` is in pixels a second.
        """
        entity, pace = self._entity, None if speed is None else float(speed)
        if not isinstance(target, Actor) or target is self:
            raise TypeError(f"expected another actor to chase, not {target!r}")
        if entity.jumps:
            entity.host.jumps.chase(entity, target._entity, pace)
            return
        chase, pace = entity.chase, usual_speed(entity.room, pace)
        if chase and chase.target in (target._entity, target._entity.key) and (route := self.route):
            if route.speed != pace:  # A game may say so in every frame.
                route.speed = pace
        else:
            entity.follow(Route([self.rect.topleft], pace, "loop"), Chase(target._entity))

    def pause(self, ms: Number) -> None:
        """Stand still for a while, then go on with the patrol or path."""
        if not 0 <= ms < math.inf:
            raise ValueError(f"ms must be finite and not negative, not {ms}")
        if (route := self._entity.route) is not None:
            state = self._entity.state
            state.leftover = min(state.leftover, -route.speed * float(ms) / 1000)

    def stop(self) -> None:
        """Give up any patrol, path or chase. One that is in a jump of its path lands first."""
        if (route := self._entity.route) is not None and route._is_steered:
            self._entity.host.jumps.give_up(self._entity)
        elif route is not None:
            self._entity.follow(None)

    # How it looks.

    @property
    def image(self) -> ActorImage | None:
        """A surface, a `Tile`, an `Image`, `Poses` or `None`."""
        return self._entity.image

    @image.setter
    def image(self, image: ActorImage | None) -> None:
        self._entity.set_image(image)

    @property
    def image_offset(self) -> Point:
        """The pixels from the box's bottom centre to the picture's."""
        return self._entity.image_offset

    @image_offset.setter
    def image_offset(self, offset: PointLike) -> None:
        self._entity.image_offset = plain_point(offset)
        self._entity.note_look()

    @property
    def visible(self) -> bool:
        """Whether views draw it. A hidden actor still collides."""
        return self._entity.visible

    @visible.setter
    def visible(self, on: bool) -> None:
        if on is not self._entity.visible:
            self._entity.visible = on
            self._entity.note_look()

    @property
    def map_layer(self) -> str | None:
        """The name of a layer to be drawn just over, in place of the usual depth."""
        return self._entity.map_layer

    @map_layer.setter
    def map_layer(self, name: str | None) -> None:
        if name != self._entity.map_layer:
            self._entity.map_layer = name
            self._entity.note_look()

    @property
    def pose(self) -> str | None:
        """A state to show in place of the one that its movement suggests."""
        return self._entity.pose

    @pose.setter
    def pose(self, state: str | None) -> None:
        if state != self._entity.pose:
            self._entity.pose = state
            self._entity.note_look()

    @property
    def picture(self) -> ImageLike | None:
        """What it looks like now: the frame of its poses or animation."""
        entity = self._entity
        if entity.is_animating:
            return entity.frame
        image, doing = entity.image, ""
        if isinstance(image, Poses):
            doing = self.pose or entity.builtin._pose(self) or ("walk" if self.moving else "idle")
        return (
            None if image is None else picture_at(image, doing, entity.facing, entity.host.time_ms)
        )

    @property
    def image_rect(self) -> Rect:
        """Where its picture is drawn, in world pixels."""
        return self._entity.rect_for(self.picture)

    @property
    def focus(self) -> Point:
        """The world position that a view which follows it looks at."""
        (x, y), (lag_x, lag_y) = self.center, self._entity.lag
        return x + round(lag_x), y + round(lag_y)


class JumpPlanner(Protocol):
    """What an actor needs of its zone's `JumpPaths`."""

    def set_off(
        self, entity: Entity, goal: Cell | Entity, speed: float | None, avoid: list[Rect]
    ) -> bool: ...
    def chase(self, entity: Entity, target: Entity, speed: float | None) -> None: ...
    def give_up(self, entity: Entity) -> None: ...


class Host(Protocol):
    """What an actor needs of the zone that it is in."""

    collision: CollisionWorld
    paths: Pathfinder
    platforms: dict[Entity, None]
    placed: dict[Entity, None]

    @property
    def time_ms(self) -> float: ...
    @property
    def jumps(self) -> JumpPlanner: ...
    def note(self, entity: Entity) -> None: ...
    def note_look(self, entity: Entity) -> None: ...
    def note_removal(self, entity: Entity) -> None: ...
    def find_route(
        self,
        entity: Entity,
        goal: Cell | Entity,
        speed: float | None,
        diagonal: bool,
        avoid: list[Obstacle],
    ) -> Route | None: ...
    def is_outdated(self, entity: Entity) -> bool: ...
    def on_reports(self, entity: Entity, reports: list[Report]) -> None: ...
    def hold_use(self, entity: Entity, held: bool, repeating: bool) -> None: ...
    def holding_use(self) -> list[Entity]: ...
    def carry(self, entity: Entity, dx: float, dy: float) -> list[Actor]: ...
    def usual_controller(self, room: Room) -> Controller: ...
    def is_side_view(self, room: Room) -> bool: ...


class Entity(RoutedBody):
    """The engine's side of an actor. Nothing here is for games, so no name of theirs can clash."""

    __slots__ = ("host",)  # Every bump reads it.

    host: Host
    sensed_groups: frozenset[str] | None = None

    def __init__(self, actor: Actor, rect: Rect, key: str, serial: int) -> None:
        super().__init__(rect, serial)
        self.actor, self.key = actor, key
        self.filed_as: tuple[str, int] | None = None
        """Its place in its zone's order, which `Host.note` keeps in step with `key`."""
        self.source: MapObject | None = None
        self.home: Room | None = None
        """The room of `source`."""
        self.checkpoint: tuple[Room, Pixel] | None = None
        self.image: ActorImage | None = None
        self.image_offset: Point = 0, 0
        self.visible = True
        self.pose: str | None = None
        self.map_layer: str | None = None
        self.first_image: ActorImage | None = None
        self.own_image: ActorImage | None = None
        """Its latest image that is not a tile, to go back to when a save cannot hold it."""
        self.is_animating = False
        self.frame: Tile | None = None
        """Of an event animation, which shows in place of its image."""
        self.controller: Controller[Any] | None = None
        self.earlier_controllers: list[Controller[Any]] = []
        """The latest first, for a restore to go back to."""
        self.first_attributes: dict[str, object] | None = None
        """Those that the game gave it between making it and going on with play."""
        self.first_contents: Contents | None = None
        """What the instances among those and its properties then held."""
        self.made_by: tuple[Entity, int] | None = None
        """The actor whose constructor spawned it, and how many it had spawned before."""
        self.builtin = _NO_CONTROLLER

    @property
    def room(self) -> Room:
        return self.host.collision.room_at(self.center)

    @property
    def cell(self) -> Cell:
        cell = (room := self.room).cell_at(self.center)
        return room.tilemap.wrapped(cell) if self.host.collision.period else cell

    @property
    def jumps(self) -> bool:
        """Whether its paths are jump paths. A ghost has no floors to jump from; a lift is one."""
        if self.controller is not None:
            return self.builtin._jumps and not self.passes(Flag.SOLID)
        is_side_view = self.host.is_side_view(self.room)
        return is_side_view and not (self.is_platform or self.passes(Flag.SOLID))

    @property
    def lag(self) -> Point:
        """From the box to the picture, while that glides between cells or ticks."""
        if self._route is not None and self._route._is_steered:
            return self.state.look.lag_x, self.state.look.lag_y
        return self.builtin._lag(self.host.time_ms)

    @property
    def is_afloat(self) -> bool:
        """Whether it is on a raft."""
        if self.state.climb or not self.space.body_flags & _ONE_WAY:
            return False
        return any(map(self.is_aboard, self.host.collision.bodies_in(self.rect)))

    @property
    def jump_count(self) -> int:
        """Rises when it is put somewhere, so that it is not drawn on the way there."""
        return self.state.look.jump_count

    @property
    def keeps_to_cells(self) -> bool:
        return self.builtin._by_cell

    @locked
    def enter(self, host: Host) -> None:
        """Join a zone: for the first time, from another, or after being removed."""
        self.leave()
        self.host = host
        self._count_jump()
        host.collision.add(self)
        host.note(self)

    def place(self, x: float, y: float) -> None:
        super().place(x, y)
        self._count_jump()

    def _count_jump(self) -> None:
        self.state.look.jump_count = self.jump_count % (2**32 - 1) + 1
        if self.state.is_sensor:
            self.host.placed[self] = None

    @locked
    def leave(self) -> None:
        if self.alive:
            self.host.collision.remove(self)
            self.host.note(self)

    def set_groups(self, groups: GroupsLike, passes: GroupsLike) -> None:
        if not (groups or passes or self.groups or self.passed_groups):
            return
        before = self.groups, self.passed_groups
        self.groups, self.passed_groups = names_of(groups), names_of(passes)
        try:
            self.host.collision.groups.write(self)
        except ValueError:
            self.groups, self.passed_groups = before
            raise

    def senses(self, spot: Spot) -> bool:
        return self.sensed_groups is None or share_a_name(_groups_of(spot), self.sensed_groups)

    def set_image(self, image: ActorImage | None) -> None:
        if image is not self.image:
            if isinstance(self.image, Poses):
                self.image._changed.unsubscribe(self.note_look)
            if isinstance(image, Poses):
                image._changed.subscribe(self.note_look)
            self.image = image
            self.note_look()
        if not isinstance(image, Tile):
            self.own_image = image

    def set_frame(self, frame: Tile | None, is_animating: bool = True) -> None:
        self.frame, self.is_animating = frame, is_animating
        self.note_look()

    def note_look(self) -> None:
        """After a change to anything that it is drawn from, but for its row."""
        if self.alive:
            self.host.note_look(self)

    @locked
    def set_controller(self, controller: Controller[Any] | None) -> None:
        if self.controller is not None:
            others = (each for each in self.earlier_controllers if each is not self.controller)
            self.earlier_controllers = [self.controller, *others][:_CONTROLLERS_KEPT]
        self.controller = controller
        self.builtin = controller if isinstance(controller, BuiltinController) else _NO_CONTROLLER
        look = self.state.look
        look.is_steered = controller is not None
        look.lag_x = look.lag_y = 0
        steering.set_controller(self.state, None)
        steering.set_platform_poses(self.state, None)
        self.builtin._bind(self)
        if self._route is not None and self._route._is_steered and not self.builtin._jumps:
            self.follow(None)
        self.host.note(self)

    def on_route_change(self) -> None:
        self.host.note(self)

    def on_reports(self, reports: list[Report]) -> None:
        self.host.on_reports(self, reports)

    def contacts(self, reports: list[Report]) -> list[Contact]:
        """Those of some reports that stopped or turned a move."""
        collision, contacts = self.host.collision, []
        for report in reports:
            if report.what == BUMPED:
                contacts.append(contact_of(collision, report))
        return contacts

    def rect_for(self, picture: ImageLike | None) -> Rect:
        """Where a picture of it is drawn."""
        width, height = (0, 0) if picture is None else size_of(picture)
        (x, y), (dx, dy), (lag_x, lag_y) = self.rect.midbottom, self.actor.image_offset, self.lag
        left, bottom = round(x + dx + lag_x) - width // 2, round(y + dy + lag_y)
        return Rect(left, bottom - height, width, height)


def spot_of(subject: Collider | Body) -> Spot:
    if isinstance(subject, Collider):
        return Spot(*subject)
    assert isinstance(subject, Entity)
    return Spot(body=subject.actor)


def contact_of(collision: CollisionWorld, report: Report) -> Contact:
    normal, subject = (report.normal_x, report.normal_y), collision.subject_of(report)
    if isinstance(subject, Collider):
        room, layer, cell, tile, thing = subject
        return _new_tuple(Contact, (normal, room, layer, cell, tile, thing, None))
    return Contact(normal, *spot_of(subject))


def actors_of(bodies: Iterable[Body]) -> list[Actor]:
    return [body.actor for body in bodies if isinstance(body, Entity)]


def is_in_space(place: CellLike | Actor, host: Host) -> bool:
    """False for an actor or a picked cell in a room that no walk could reach."""
    if isinstance(place, RoomCell) and place.room is not None:
        return host.collision.world.rooms.get(place.room.name) is place.room
    return not isinstance(place, Actor) or place._entity.host is host


def cell_or_body(place: CellLike | Actor, room: Room) -> Cell | Entity:
    if isinstance(place, str):
        raise TypeError(f"expected a cell (x, y) or an actor, not {place!r}")
    return place._entity if isinstance(place, Actor) else cell_in(room, place)


def _groups_of(spot: Spot) -> Iterable[str]:
    if spot.body is not None:
        return spot.body.groups
    if isinstance(spot.layer, DataLayer) and spot.cell is not None:
        return [spot.layer.terrain_at(spot.cell) or ""]
    return [each.class_name for each in (spot.object, spot.tile) if each is not None]


def obstacles_of(
    avoid: Iterable[CellLike | Actor], room: Room, host: Host, *ends: object
) -> list[Obstacle]:
    """An actor's box, or the pixel in the middle of a cell. Actors at the `ends` are left out."""
    obstacles = []
    for each in avoid:
        if not is_in_space(each, host):
            continue
        if not isinstance(place := cell_or_body(each, room), Entity):
            x, y = room.center_of(place)
            obstacles.append(Obstacle(Rect(math.floor(x), math.floor(y), 1, 1)))
        elif place.alive and all(each is not end for end in ends):
            obstacles.append(Obstacle(place.rect, plane_to_meet(place)))
    return obstacles


def _byte(pixels: Number) -> int:
    return min(max(int(pixels), 0), 255)
