"""The state of an actor or a light as fields, and back.

Positions count from the corner of the actor's room, so that the room may be moved in its world.
"""

import dataclasses
import math
from collections.abc import Callable, Iterable
from itertools import chain, repeat
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from tilewright.errors import quoted
from tilewright.kernel.space import LONG_AGO, Flag
from tilewright.limits import MAX_COORDINATE
from tilewright.model.contents import members_of
from tilewright.model.images import Image, Mirrored
from tilewright.model.objects import MapObject
from tilewright.model.snapshots import Fields, copy_value, make_equal
from tilewright.model.tiles import Tile
from tilewright.model.values import Pixel, Rect, as_point
from tilewright.model.world import Room
from tilewright.motion.bodies import MAX_SIDE
from tilewright.motion.plans import Obstacle, Plan
from tilewright.motion.routes import Chase, Repeat, Route
from tilewright.scene.actor import LOOK_SETTINGS, Actor, Controller, Entity
from tilewright.scene.controllers import Platformer, Stepper, Walker
from tilewright.scene.lights import Light, light_color
from tilewright.scene.poses import Poses
from tilewright.scene.save.errors import Damaged
from tilewright.scene.save.fields import OneOf, Patch
from tilewright.scene.save.format import (
    Byte,
    ClassRef,
    Count,
    Pair,
    Point,
    Real,
    Record,
    Sign,
    SpotRecord,
    Time,
    Value,
    Whole,
)
from tilewright.scene.save.values import loaded_class, may_change_unseen

# By name, since the kernel's bits may change.
_Blocker = Literal["solid", "water", "one_way", "ladder", "edge_side", "edge_top", "edge_bottom"]
_BodyFlag = Literal["solid", "one_way", "trigger", "obscures"]
_BITS = {name: Flag[name.upper()].value for name in (*get_args(_Blocker), *get_args(_BodyFlag))}
_Side = Annotated[int, Meta(ge=1, le=MAX_SIDE)]
_Plane = Annotated[int, Meta(ge=0, le=1)]
BUILT_IN: tuple[type[Any], ...] = (Walker, Platformer, Stepper)
_SIGNED = ("vx", "vy")

WHEREABOUTS = ("room", "box", "rest", "route")
"""Each means little without the others, so a change to one saves them all."""


class PlanRecord(Struct, omit_defaults=True):
    """A `Plan`. `None` stands for infinity."""

    cost: Real | None = None
    span: Point = (0, 0)
    avoid: list[tuple[Pair, tuple[_Side, _Side]]] = []
    met: list[tuple[Pair, tuple[_Side, _Side]]] = []
    rejoins: Count = 0
    tries: Count = 0
    nearest: Real | None = None
    may_shorten: bool = False
    queued_at: Real | None = None
    plane: _Plane | None = None
    avoid_planes: list[_Plane | None] = []


class JumpRecord(Struct, omit_defaults=True):
    """A `JumpRoute`."""

    progress: dict[str, int | float | bool]
    target: str | None = None
    """The key of the actor that it is going to."""
    is_chasing: bool = False
    avoid: list[tuple[Pair, tuple[_Side, _Side]]] = []


class ChaseRecord(Struct, omit_defaults=True):
    """A `Chase`."""

    target: str | None
    cell: Pair | None
    at: Real
    is_cut_off: bool = False
    was_held: bool = False


class RouteRecord(Struct, omit_defaults=True):
    corners: Annotated[list[Pair], Meta(min_length=1)]
    speed: Annotated[float, Meta(ge=0, lt=MAX_COORDINATE)]
    repeat: Repeat
    index: Count
    goal: Pair | None
    diagonal: bool
    credit: Real
    waits: list[Time] = []
    asleep: bool = False
    outdated: bool = False
    """An edit since the way was found concerns it."""
    held_ms: Time = 0
    plan: PlanRecord | None = None
    jumps: JumpRecord | None = None
    chase: ChaseRecord | None = None


class SensesRecord(Struct, omit_defaults=True):
    """A `TriggerState`."""

    inside: list[SpotRecord] = []
    touching: list[SpotRecord] = []
    pushes: list[tuple[SpotRecord, Point]] = []
    thrown: Point = (0, 0)
    use: tuple[bool, bool, bool] = (False, False, False)
    """Held, pressed, repeating."""
    bumped_edge: tuple[Sign, Sign] | None = None
    last_cell: Pair | None = None


class ControllerRecord(Record):
    cls: ClassRef
    attributes: dict[str, Value]
    is_whole: bool = True
    """Whether all of its attributes are data, so that it can be made anew."""


class LookRecord(Record):
    """With no `value`, it is not data, and the actor's own latest such image stands in."""

    value: Value = None
    is_none: bool = False
    as_spawned: bool = False


ACTOR = {
    "room": str,
    "box": tuple[Whole, Whole, _Side, _Side],
    "rest": Point,
    "route": RouteRecord | None,
    "unswept": Pair,
    "checkpoint": tuple[str, Pair] | None,
    "facing": tuple[Sign, Sign],
    "collision_mask": list[_Blocker],
    "flags": list[_BodyFlag],
    "reach": tuple[Byte, Byte, Byte],
    "plane": Literal[0, 1],
    "alive": bool,
    "triggers": bool,
    "groups": list[str],
    "passes": list[str],
    "sensed": list[str] | None,
    "fallen": bool,
    "moved_at": Time | None,
    "name": OneOf(str),
    "class_name": OneOf(str),
    "visible": bool,
    "pose": OneOf(str),
    "map_layer": OneOf(str),
    "image_offset": Point,
    "properties": Patch,
    "attributes": Patch,
    # These three hold live values in `state_of`, which the writer turns into their records.
    "image": LookRecord,
    "controller": ControllerRecord | None,
    "senses": SensesRecord | None,
}
DEFAULTS: Fields = {
    **dict.fromkeys(
        ("route", "checkpoint", "moved_at", "pose", "map_layer", "controller", "senses")
    ),
    **dict.fromkeys(("name", "class_name"), ""),
    **dict.fromkeys(("alive", "visible"), True),
    **dict.fromkeys(("triggers", "fallen"), False),
    "groups": [],
    "passes": [],
    "sensed": None,
    "plane": 0,
    "unswept": (0, 0),
    "image": None,
    "image_offset": (0, 0),
    "properties": {},
    "attributes": {},
}
"""For a spawned actor. Its record has every field that is not here."""
IMAGES = (Tile, Image, Poses, Mirrored)
LIGHT = {
    "at": OneOf(object),
    "radius": Real,
    "color": OneOf(object),
    "shadows": bool,
    "room": OneOf(Room),
    "source": OneOf(MapObject),
}
_PLAIN = ("name", "class_name", "visible", "pose", "map_layer", "image_offset")


def state_of(entity: Entity, key_of: Callable[[Room], str]) -> Fields:
    """All of an actor's fields but `senses`, as copies."""
    actor, state, room, controller = entity.actor, entity.state, entity.room, entity.controller
    checkpoint = entity.checkpoint
    return {
        "room": key_of(room),
        "box": (*_from(room, entity.rect.topleft), state.width, state.height),
        "rest": (state.rest_x, state.rest_y),
        "route": _route_of(entity, room),
        "checkpoint": checkpoint and (key_of(checkpoint[0]), _from(*checkpoint)),
        "unswept": (state.x - state.swept_from.x, state.y - state.swept_from.y),
        "facing": entity.facing,
        "collision_mask": _names_of(state.collision_mask, _Blocker),
        "flags": _names_of(state.flags, _BodyFlag),
        "reach": (state.slide, state.ease, state.climb),
        "plane": state.upper,
        "alive": entity.alive,
        "triggers": bool(state.is_sensor),
        "groups": sorted(actor.groups),
        "passes": sorted(actor.passes),
        "sensed": None if actor.senses is None else sorted(actor.senses),
        "fallen": bool(state.has_fallen),
        "moved_at": state.moved_at if actor.moving and state.moved_at >= 0 else None,
        **{name: copy_value(getattr(actor, name)) for name in _PLAIN},
        "properties": copy_value(dict(actor.properties)),
        "attributes": copy_value(attributes_of(entity)),
        "image": entity.image,
        "controller": None
        if controller is None
        else (type(controller), copy_value(members_of(controller))),
        "senses": None,
    }


def attributes_of(entity: Entity) -> Fields:
    """What the game has added to an actor."""
    if type(entity.actor) is Actor:
        return dict(vars(entity.actor))
    own = *Actor.__slots__, *LOOK_SETTINGS
    return {name: value for name, value in members_of(entity.actor).items() if name not in own}


def has_changed_inside(entity: Entity) -> bool:
    """Whether an instance that it was set up with may have changed, which `state_of` would miss."""
    if entity.controller is not None and may_change_unseen(members_of(entity.controller)):
        return True
    return entity.first_contents is not None and entity.first_contents.has_changed()


def is_same_patrol(one: Fields, other: Fields, shift: Pixel = (0, 0)) -> bool:
    """Whether two states of an actor are on one line at one pace, however far along each is."""

    def patrol(fields: Fields, dx: int, dy: int) -> object:
        if not (route := fields.get("route")) or any(map(route.get, ("goal", "jumps", "chase"))):
            return None
        corners = sorted((x + dx, y + dy) for x, y in route["corners"])
        return corners, route["speed"], route["repeat"], sorted(route.get("waits", ()))

    first = patrol(one, *shift)
    return first is not None and first == patrol(other, 0, 0)


def light_state(light: Light) -> Fields:
    return {name: copy_value(getattr(light, name)) for name in LIGHT}


def check_light(color: Any, at: Any) -> None:
    """Raises `ValueError` unless a light could be drawn so."""
    try:
        light_color(color)
        if not (at is None or isinstance(at, Actor) or all(map(math.isfinite, as_point(at)))):
            raise ValueError("it is not finite")
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"a light of colour {quoted(color)} at {quoted(at)}: {error}") from None


def check_place(fields: Fields, origin: Pixel, key: str) -> None:
    route = fields["route"]
    off_route = route is not None and (
        route["index"] >= len(route["corners"])
        or len(route.get("waits", ())) not in (0, len(route["corners"]))
    )
    if route is not None and route.get("jumps"):
        from tilewright.scene.jump_route import JumpRoute

        off_route |= not JumpRoute._can_restore(route["jumps"]["progress"], origin)
    if off_route or max(map(abs, Rect(*fields["box"]).moved(*origin).edges)) >= MAX_COORDINATE:
        raise Damaged(f"actor {key!r} is out of range")


def set_state(entity: Entity, fields: Fields, origin: Pixel) -> None:
    """Set what needs no looking up. `origin` is where the room's saved corner now is."""
    actor, state = entity.actor, entity.state
    for name in _PLAIN:
        setattr(actor, name, copy_value(fields[name]))
    make_equal(actor.properties, fields["properties"])
    x, y, state.width, state.height = Rect(*fields["box"]).moved(*origin)
    state.collision_mask, state.flags = _bits(fields["collision_mask"]), _bits(fields["flags"])
    entity.place(x, y)
    state.rest_x, state.rest_y = fields["rest"]
    state.swept_from = x - fields["unswept"][0], y - fields["unswept"][1]
    state.moved_at = LONG_AGO if fields["moved_at"] is None else fields["moved_at"]
    state.slide, state.ease, state.climb = fields["reach"]
    entity.facing, state.upper = fields["facing"], fields["plane"]
    state.is_sensor, state.has_fallen = fields["triggers"], fields["fallen"]
    entity.set_groups(fields["groups"], fields["passes"])
    actor.senses = fields["sensed"]
    _follow(entity, fields["route"], origin)


def controller_class(ref: ClassRef) -> type | None:
    kind = loaded_class(ref) or next((each for each in BUILT_IN if each.__name__ == ref[1]), None)
    return kind if callable(getattr(kind, "step", None)) else None


def check_controller(kind: type, attributes: Fields) -> None:
    """The engine's own do arithmetic on theirs."""
    for base in (each for each in BUILT_IN if issubclass(kind, each)):
        for field in dataclasses.fields(base):
            value = attributes.get(field.name, field.default)
            numbers = value if isinstance(value, tuple) else [value]
            low = -1e15 if field.name in _SIGNED or field.name[0] == "_" else 0
            alike = (
                isinstance(field.default, tuple) == isinstance(value, tuple) and len(numbers) <= 2
            )
            if not (
                alike and all(isinstance(n, int | float) and low <= n <= 1e15 for n in numbers)
            ):
                raise ValueError(f"a {base.__name__} has {field.name} = {value!r}")


def new_controller(kind: type[Any]) -> Controller:
    """A game's own is made without running its constructor."""
    controller: Controller = object.__new__(kind)
    for base in (each for each in BUILT_IN if issubclass(kind, each)):
        base.__init__(controller)
    return controller


def _from(room: Room, position: Pixel) -> Pixel:
    return position[0] - room.position[0], position[1] - room.position[1]


def _names_of(flags: int, known: Any) -> list[str]:
    return [name for name in get_args(known) if flags & _BITS[name]]


def _bits(names: Iterable[str]) -> int:
    return sum(_BITS[name] for name in set(names))


def _route_of(entity: Entity, room: Room) -> Fields | None:
    if (route := entity.route) is None:
        return None
    jumps = None
    if route._is_steered:
        from tilewright.scene.jump_route import JumpRoute

        assert isinstance(route, JumpRoute)
        entity.host.collision.refresh()
        avoid = [(_from(room, box.topleft), box.size) for box in route._avoid]
        jumps = JumpRecord(*route._saved(room.position), avoid)
    record = RouteRecord(
        corners=[_from(room, each) for each in ([entity.rect.topleft] if jumps else route.corners)],
        speed=route.speed,
        repeat=route.repeat,
        index=route.index,
        goal=route.goal and _from(room, route.goal),
        diagonal=bool(route.diagonal),
        credit=entity.state.credit,
        waits=list(route.waits),
        asleep=entity.asleep,
        outdated=entity.host.is_outdated(entity),
        held_ms=entity.state.held_ms,
        plan=_plan_record(route._plan, room) if route._plan else None,
        jumps=jumps,
        chase=_chase_record(entity.chase) if entity.chase else None,
    )
    fields: Fields = msgspec.to_builtins(record)
    return fields


def _chase_record(chase: Chase) -> ChaseRecord:
    target = chase.target
    if isinstance(target, Entity):
        target = target.key if target.alive else None
    key = target if isinstance(target, str) else None
    return ChaseRecord(key, chase.cell, chase.at, chase.is_cut_off, chase.was_held)


def _plan_record(plan: Plan, room: Room) -> PlanRecord:
    avoid, met = (
        [(_from(room, box.topleft), box.size) for box in boxes]
        for boxes in ([each.box for each in plan.avoid], plan.met)
    )
    cost, nearest = (each if each < math.inf else None for each in (plan.cost, plan.nearest))
    return PlanRecord(
        cost,
        plan.span,
        avoid,
        met,
        plan.rejoins,
        plan.tries,
        nearest,
        plan.may_shorten,
        plan.queued_at,
        plan.plane,
        [each.plane for each in plan.avoid],
    )


def _plan_from(record: PlanRecord, origin: Pixel, is_outdated: bool) -> Plan:
    avoided, met = (
        [Rect(*corner, *size).moved(*origin) for corner, size in boxes]
        for boxes in (record.avoid, record.met)
    )
    avoid = list(map(Obstacle, avoided, chain(record.avoid_planes, repeat(None))))
    cost, nearest = (math.inf if each is None else each for each in (record.cost, record.nearest))
    marks = is_outdated, record.may_shorten, record.queued_at, record.plane
    return Plan(cost, record.span, avoid, met, record.rejoins, record.tries, nearest, *marks)


def _follow(entity: Entity, fields: Fields | None, origin: Pixel) -> None:
    if fields is None:
        entity.follow(None)
        return
    record, (left, top) = msgspec.convert(fields, RouteRecord), origin
    corners = [(x + left, y + top) for x, y in record.corners]
    goal = record.goal and (record.goal[0] + left, record.goal[1] + top)
    route = Route(
        corners, record.speed, record.repeat, record.index, goal, record.diagonal, record.waits
    )
    if goal:
        route._plan = _plan_from(record.plan or PlanRecord(), origin, record.outdated)
    if (jumps := record.jumps) is not None:
        from tilewright.scene.jump_route import JumpRoute

        saved = jumps.progress, jumps.target, jumps.is_chasing
        if not entity.builtin._jumps:
            entity.follow(None)
            return
        route = JumpRoute._restored(record.speed, *saved, origin)
        route._avoid = [Rect(*corner, *size).moved(*origin) for corner, size in jumps.avoid]
    entity.follow(route, Chase(*msgspec.structs.astuple(record.chase)) if record.chase else None)
    entity.state.credit, entity.state.held_ms = record.credit, record.held_ms
    if record.asleep:
        entity.sleep()
