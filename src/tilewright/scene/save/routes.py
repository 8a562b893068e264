"""An actor's route as a record, and back. Positions count from the corner of its room."""

import math
from collections.abc import Iterable
from itertools import chain, repeat
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from tilewright.limits import MAX_COORDINATE
from tilewright.model.snapshots import Fields
from tilewright.model.values import Pixel, Rect
from tilewright.model.world import Room
from tilewright.motion.bodies import MAX_SIDE
from tilewright.motion.plans import Obstacle, Plan
from tilewright.motion.routes import Chase, Repeat, Route
from tilewright.scene.actor import Entity
from tilewright.scene.save.format import Count, Pair, Point, Real, Time

BodySide = Annotated[int, Meta(ge=1, le=MAX_SIDE)]
_Box = tuple[Pair, tuple[BodySide, BodySide]]
_Plane = Annotated[int, Meta(ge=0, le=1)]


class PlanRecord(Struct, omit_defaults=True):
    """A `Plan`. `None` stands for infinity."""

    cost: Real | None = None
    span: Point = (0, 0)
    avoid: list[_Box] = []
    met: list[_Box] = []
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
    avoid: list[_Box] = []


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


def in_room(room: Room, position: Pixel) -> Pixel:
    return position[0] - room.position[0], position[1] - room.position[1]


def is_same_patrol(one: Fields, other: Fields, shift: Pixel = (0, 0)) -> bool:
    """Whether two states of an actor are on one line at one pace, however far along each is."""

    def patrol(fields: Fields, dx: int, dy: int) -> object:
        if not (route := fields.get("route")) or any(map(route.get, ("goal", "jumps", "chase"))):
            return None
        corners = sorted((x + dx, y + dy) for x, y in route["corners"])
        return corners, route["speed"], route["repeat"], sorted(route.get("waits", ()))

    first = patrol(one, *shift)
    return first is not None and first == patrol(other, 0, 0)


def can_follow(route: Fields, origin: Pixel) -> bool:
    """Whether a record's parts agree with one another."""
    count = len(route["corners"])
    if route["index"] >= count or len(route.get("waits", ())) not in (0, count):
        return False
    if not route.get("jumps"):
        return True
    from tilewright.scene.jump_route import JumpRoute

    return JumpRoute._can_restore(route["jumps"]["progress"], origin)


def route_of(entity: Entity, room: Room) -> Fields | None:
    if (route := entity.route) is None:
        return None
    jumps = None
    if route._is_steered:
        from tilewright.scene.jump_route import JumpRoute

        assert isinstance(route, JumpRoute)
        entity.host.collision.refresh()
        jumps = JumpRecord(*route._saved(room.position), _boxes(route._avoid, room))
    record = RouteRecord(
        corners=[
            in_room(room, each) for each in ([entity.rect.topleft] if jumps else route.corners)
        ],
        speed=route.speed,
        repeat=route.repeat,
        index=route.index,
        goal=route.goal and in_room(room, route.goal),
        diagonal=bool(route.diagonal),
        credit=entity.state.leftover,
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
    cost, nearest = (each if each < math.inf else None for each in (plan.cost, plan.nearest))
    return PlanRecord(
        cost,
        plan.span,
        _boxes((each.box for each in plan.avoid), room),
        _boxes(plan.met, room),
        plan.rejoins,
        plan.tries,
        nearest,
        plan.may_shorten,
        plan.queued_at,
        plan.plane,
        [each.plane for each in plan.avoid],
    )


def _plan_from(record: PlanRecord, origin: Pixel, is_outdated: bool) -> Plan:
    avoided, met = _rects(record.avoid, origin), _rects(record.met, origin)
    avoid = list(map(Obstacle, avoided, chain(record.avoid_planes, repeat(None))))
    cost, nearest = (math.inf if each is None else each for each in (record.cost, record.nearest))
    marks = is_outdated, record.may_shorten, record.queued_at, record.plane
    return Plan(cost, record.span, avoid, met, record.rejoins, record.tries, nearest, *marks)


def set_route(entity: Entity, fields: Fields | None, origin: Pixel) -> None:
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
        route._avoid = _rects(jumps.avoid, origin)
    entity.follow(route, Chase(*msgspec.structs.astuple(record.chase)) if record.chase else None)
    entity.state.leftover, entity.state.held_ms = record.credit, record.held_ms
    if record.asleep:
        entity.sleep()


def _boxes(rects: Iterable[Rect], room: Room) -> list[_Box]:
    return [(in_room(room, each.topleft), each.size) for each in rects]


def _rects(boxes: list[_Box], origin: Pixel) -> list[Rect]:
    return [Rect(*corner, *size).moved(*origin) for corner, size in boxes]
