"""An actor, to and from its record in a save."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable
from typing import Any, get_args

import msgspec

from tilewright.errors import quoted
from tilewright.kernel.space import Flag
from tilewright.limits import MAX_COORDINATE
from tilewright.model.tiles import Tile
from tilewright.model.values import Cell, Rect
from tilewright.motion.controllers import Controller, Platformer, Stepper, Walker
from tilewright.scene.actor import Actor
from tilewright.scene.references import Recorder, Resolver
from tilewright.scene.routes import Route
from tilewright.scene.save_format import (
    ActorRecord,
    BodyFlag,
    RouteRecord,
    SensesRecord,
    Stop,
    ThingRecord,
)
from tilewright.scene.senses import Senses, key_of

_CONTROLLERS: dict[str, type[Controller]] = {
    kind.__name__: kind for kind in (Walker, Platformer, Stepper)
}
_WHEREABOUTS = {"room", "box", "rest", "route"}  # Each means little without the others.
_SIGNED = ("vx", "vy", "waiting_ms", "last_step")
_LONG_AGO = -1e18


def _shifted(point: Cell, by: Cell, sign: int = 1) -> Cell:
    return point[0] + sign * by[0], point[1] + sign * by[1]


def _names_of(flags: int, known: Any) -> list[Any]:
    return [name for name in get_args(known) if flags & Flag[name.upper()].value]


def _flags_of(names: Iterable[str]) -> int:
    return sum(Flag[name.upper()].value for name in set(names))


def _first_fields(actor: Actor | None) -> dict[str, Any]:
    return {"properties": dict(actor.source.properties) if actor and actor.source else {}}


def record_actor(actor: Actor) -> ActorRecord:
    recorder, state, room = Recorder(actor.scene), actor.state, actor.room
    return ActorRecord(
        room=actor.scene.rooms.key_of(room),
        box=(*_shifted(actor.rect.topleft, room.position, -1), *actor.rect.size),
        rest=(state.rest_x, state.rest_y),
        facing=actor.facing,
        stops=_names_of(state.stops, Stop),
        flags=_names_of(state.flags, BodyFlag),
        reach=(actor.slide, actor.ease, actor.climb),
        plane=1 if actor.plane else 0,
        name=actor.name,
        class_name=actor.class_name,
        alive=actor.alive,
        visible=actor.visible,
        triggers=actor.triggers,
        fallen=actor.has_fallen,
        moved_at=state.moved_at if actor.moving and state.moved_at >= 0 else None,
        tile=recorder.tile(actor.image, room) if isinstance(actor.image, Tile) else None,
        pose=actor.pose,
        map_layer=actor.map_layer,
        controller=_record_controller(actor.steered_by),
        route=_record_route(actor, room.position),
        senses=_record_senses(recorder, actor.senses) if actor.triggers else None,
        state=recorder.differences({"properties": actor.properties}, _first_fields(actor), room),
    )


def differences(record: ActorRecord, start: ActorRecord | None) -> dict[str, Any]:
    """What a save holds of a record. The rest follows the map, however that is edited."""
    msgspec.convert(msgspec.to_builtins(record), ActorRecord)  # Refuse what would not come back.
    if start is None:
        fields: dict[str, Any] = msgspec.to_builtins(record)
        return fields
    now = msgspec.structs.asdict(record)
    changed = {name for name in now if now[name] != getattr(start, name)}
    if changed & _WHEREABOUTS:
        changed |= _WHEREABOUTS
    return {name: value for name, value in now.items() if name in changed}


def completed(
    resolver: Resolver, key: str, fields: dict[str, Any], start: ActorRecord | None
) -> ActorRecord:
    try:
        return msgspec.convert((msgspec.to_builtins(start) or {}) | fields, ActorRecord)
    except msgspec.ValidationError as error:
        raise resolver.damaged(f"actor {quoted(key)}: {error}") from None


def _record_controller(controller: Controller | None) -> Any:
    """A subclass is saved as the kind that it extends."""
    for name, kind in _CONTROLLERS.items():
        if isinstance(controller, kind):
            return name, {
                each.name: getattr(controller, each.name) for each in dataclasses.fields(kind)
            }
    return None


def _record_route(actor: Actor, origin: Cell) -> RouteRecord | None:
    if (route := actor.route) is None:
        return None
    return RouteRecord(
        corners=[_shifted(each, origin, -1) for each in route.corners],
        speed=route.speed,
        repeat=route.repeat,
        index=route.index,
        goal=route.goal and _shifted(route.goal, origin, -1),
        diagonal=route.diagonal,
        credit=actor.state.credit,
        asleep=actor.asleep,
        outdated=actor.must_find_way_again,
    )


def _record_senses(recorder: Recorder, senses: Senses) -> SensesRecord:
    return SensesRecord(
        [recorder.spot(spot) for spot in senses.inside.values()],
        [recorder.spot(spot) for spot in senses.touching.values()],
        [(recorder.spot(senses.touching[key]), speed) for key, speed in senses.pushes.items()],
        senses.thrown,
        (senses.use_held, senses.use_pressed, senses.use_repeats),
        senses.bumped_edge,
        senses.last_cell,
    )


def plan_actor(resolver: Resolver, key: str, record: ActorRecord) -> Callable[[], Actor]:
    """Check a record now, and return a function that applies it."""
    scene, room = resolver.scene, resolver.room(record.room)
    tile, controller = resolver.tile(record.tile, room), _controller(resolver, record)
    box = Rect(*record.box).moved(*room.position)
    off_route = record.route is not None and record.route.index >= len(record.route.corners)
    if off_route or max(map(abs, box.edges)) >= MAX_COORDINATE:
        raise resolver.damaged(f"actor {quoted(key)} is out of range")
    senses = record.senses or SensesRecord()
    for spot in (*senses.inside, *senses.touching, *(spot for spot, _ in senses.pushes)):
        resolver.spot(spot)

    def apply() -> Actor:
        zone, actor = scene.rooms.zone_around(room), scene.cast.by_key.get(key)
        if actor is None:
            actor = scene.cast.by_key[key] = Actor(scene, zone, box, None, key)
            actor.name, actor.class_name = record.name, record.class_name
            scene.cast.set_up(actor)
        if actor.zone is not zone or not actor.alive:
            actor.enter_zone(zone)
        if controller is not None:
            actor.controller = _merged(actor.steered_by, controller)
        actor.image = tile or actor.image_before_tiles
        changes = record.state or ThingRecord()
        actor.properties = resolver.fields(changes, _first_fields(actor), room)["properties"]
        _restore_looks(actor, record)
        _restore_body(actor, record, box)
        _take_route(actor, record.route, room.position)
        if not record.alive:
            actor.remove()
        return actor

    return apply


def _restore_looks(actor: Actor, record: ActorRecord) -> None:
    actor.name, actor.class_name, actor.visible = record.name, record.class_name, record.visible
    actor.pose, actor.map_layer = record.pose, record.map_layer


def _restore_body(actor: Actor, record: ActorRecord, box: Rect) -> None:
    state = actor.state
    state.width, state.height = box.size
    state.stops, state.flags = _flags_of(record.stops), _flags_of(record.flags)
    actor.place(*box.topleft)
    state.rest_x, state.rest_y = record.rest
    state.moved_at = _LONG_AGO if record.moved_at is None else record.moved_at
    actor.slide, actor.ease, actor.climb = record.reach
    actor.facing, actor.plane = record.facing, record.plane
    actor.triggers, actor.has_fallen = record.triggers, record.fallen


def restore_senses(resolver: Resolver, actor: Actor, record: SensesRecord | None) -> None:
    """Once every actor is in place, since they may be touching one another."""
    senses = actor.senses = Senses(actor)
    if record is None or not actor.alive:
        return
    senses.inside, senses.touching = (
        {key_of(spot): spot for spot in map(resolver.spot, spots) if spot}
        for spots in (record.inside, record.touching)
    )
    pushes = ((resolver.spot(spot), speed) for spot, speed in record.pushes)
    senses.pushes = {
        key_of(spot): speed for spot, speed in pushes if spot and key_of(spot) in senses.touching
    }
    senses.use_held, senses.use_pressed, senses.use_repeats = record.use
    senses.thrown = record.thrown
    senses.bumped_edge, senses.last_cell = record.bumped_edge, record.last_cell
    actor.zone.alert[actor] = None


def _controller(resolver: Resolver, record: ActorRecord) -> Controller | None:
    if record.controller is None:
        return None
    kind, fields = record.controller
    try:
        controller = msgspec.convert(fields, _CONTROLLERS[kind])
    except msgspec.ValidationError as error:
        raise resolver.damaged(f"a {kind}: {error}") from None
    for name, value in dataclasses.asdict(controller).items():
        numbers = value if isinstance(value, tuple) else [value]
        if not all((-1e9 if name in _SIGNED else 0) <= number <= 1e15 for number in numbers):
            raise resolver.damaged(f"a {kind} has {name} = {value}")
    return controller


def _merged(own: Controller | None, saved: Controller) -> Controller:
    """The game's own object is kept, since the game may hold it or have subclassed it."""
    if not isinstance(own, type(saved)):
        return saved
    vars(own).update(vars(saved))
    return own


def _take_route(actor: Actor, record: RouteRecord | None, corner: Cell) -> None:
    if record is None:
        actor.take(None)
        return
    corners = [_shifted(each, corner) for each in record.corners]
    goal = record.goal and _shifted(record.goal, corner)
    actor.take(Route(corners, record.speed, record.repeat, record.index, goal, record.diagonal))
    actor.state.credit, actor.must_find_way_again = record.credit, record.outdated
    if record.asleep:
        actor.sleep()
