"""An actor, to and from its record in a save."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import msgspec

from tilewright.errors import quoted
from tilewright.kernel.space import Flag
from tilewright.model import words
from tilewright.model.tiles import Tile
from tilewright.model.values import Cell, Rect
from tilewright.motion.controllers import Controller, Platformer, Stepper, Walker
from tilewright.scene.actor import Actor
from tilewright.scene.references import Recorder, Resolver
from tilewright.scene.routes import Route
from tilewright.scene.save_format import ActorRecord, RouteRecord, SensesRecord, ThingRecord
from tilewright.scene.senses import Senses, key_of

if TYPE_CHECKING:
    from tilewright.scene.scene import Scene

_CONTROLLERS: dict[str, type[Controller]] = {
    kind.__name__: kind for kind in (Walker, Platformer, Stepper)
}
_BODY_FLAGS = Flag.SOLID | Flag.ONE_WAY | Flag.TRIGGER


def _shifted(point: Cell, by: Cell, sign: int = 1) -> Cell:
    return point[0] + sign * by[0], point[1] + sign * by[1]


def _first_fields(actor: Actor | None) -> dict[str, Any]:
    return {"properties": dict(actor.source.properties) if actor and actor.source else {}}


def record_actor(scene: Scene, actor: Actor) -> ActorRecord:
    recorder, state, room = Recorder(scene), actor.state, actor.room
    corner, route, controller = room.position, actor.route, actor.steered_by
    kind: Any = next(
        (name for name, each in _CONTROLLERS.items() if isinstance(controller, each)), None
    )
    fields = _CONTROLLERS[kind].__dataclass_fields__ if kind else {}
    return ActorRecord(
        scene.key_of(room),
        (*_shifted(actor.rect.topleft, corner, -1), *actor.rect.size),
        (state.rest_x, state.rest_y),
        actor.facing,
        state.stops,
        state.flags,
        (actor.slide, actor.ease, actor.climb),
        1 if actor.plane else 0,
        actor.name,
        actor.class_name,
        actor.alive,
        actor.visible,
        actor.triggers,
        state.moved_at if actor.moving else None,
        recorder.tile(actor.image, room) if isinstance(actor.image, Tile) else None,
        actor.pose,
        actor.map_layer,
        (kind, {k: v for k, v in asdict(controller).items() if k in fields})
        if kind and controller
        else None,
        None if route is None else _record_route(route, corner, state.credit),
        _record_senses(recorder, actor.senses) if actor.triggers else None,
        recorder.differences({"properties": actor.properties}, _first_fields(actor), room),
    )


def _record_route(route: Route, origin: Cell, credit: float) -> RouteRecord:
    corners = [_shifted(each, origin, -1) for each in route.corners]
    goal = route.goal and _shifted(route.goal, origin, -1)
    return RouteRecord(
        corners, route.speed, route.repeat, route.index, goal, route.diagonal, credit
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
    if max(map(abs, box.edges)) >= 2**28 or (
        record.route and record.route.index >= len(record.route.corners)
    ):
        raise resolver.error(f"actor {quoted(key)} is out of range")
    senses = record.senses or SensesRecord()
    for spot in (*senses.inside, *senses.touching, *(spot for spot, _ in senses.pushes)):
        resolver.spot(spot)

    def apply() -> Actor:
        zone, actor = scene.zone_of(room), scene.cast.by_key.get(key)
        if actor is None:
            actor = scene.cast.by_key[key] = Actor(scene, zone, box, None, key)
            actor.name, actor.class_name = record.name, record.class_name
            if setup := scene.cast.setups.get(words.plain(record.class_name)):
                setup(actor)
        if actor.zone is not zone or not actor.alive:
            actor.enter_zone(zone)
        if controller is not None:
            actor.controller = _merged(actor.steered_by, controller)
        actor.name, actor.class_name, actor.visible = record.name, record.class_name, record.visible
        actor.image, actor.pose, actor.map_layer = (
            tile or actor.image,
            record.pose,
            record.map_layer,
        )
        actor.properties = resolver.fields(
            record.state or ThingRecord(), _first_fields(actor), room
        )["properties"]
        state = actor.state
        state.width, state.height, state.stops, state.flags = (
            *box.size,
            record.stops,
            record.flags & _BODY_FLAGS,
        )
        actor.place(*box.topleft)
        (state.rest_x, state.rest_y), state.moved_at = record.rest, record.moved_at or -1e18
        actor.slide, actor.ease, actor.climb = record.reach
        actor.facing, actor.plane, actor.triggers = record.facing, record.plane, record.triggers
        _take_route(actor, record.route, room.position)
        if not record.alive:
            actor.remove()
        return actor

    return apply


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
    senses.thrown, senses.bumped_edge, senses.last_cell = (
        record.thrown,
        record.bumped_edge,
        record.last_cell,
    )
    actor.zone.alert[actor] = None


def _controller(resolver: Resolver, record: ActorRecord) -> Controller | None:
    if record.controller is None:
        return None
    kind, fields = record.controller
    try:
        controller = msgspec.convert(fields, _CONTROLLERS[kind])
    except msgspec.ValidationError as error:
        raise resolver.error(f"its {kind} is damaged: {error}") from None
    signed = ("vx", "vy", "waiting_ms", "last_step")
    for name, value in asdict(controller).items():
        numbers = value if isinstance(value, tuple) else [value]
        if not all((-1e9 if name in signed else 0) <= number <= 1e15 for number in numbers):
            raise resolver.error(f"its {kind} has {name} = {value}")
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
    actor.state.credit = record.credit
