"""The state of an actor as fields, and back.

Positions count from the corner of the actor's room, so that the room may be moved in its world.
"""

import dataclasses
from collections.abc import Callable, Iterable
from typing import Any, Literal, get_args

import numpy as np
from msgspec import Struct

from tilewright.kernel.space import LONG_AGO, Flag
from tilewright.limits import MAX_COORDINATE
from tilewright.model.contents import members_of
from tilewright.model.images import Image, Mirrored
from tilewright.model.snapshots import Fields, copy_value, make_equal
from tilewright.model.tiles import Tile
from tilewright.model.values import Pixel, Rect
from tilewright.model.world import Room
from tilewright.scene.actor import LOOK_SETTINGS, Actor, Controller, Entity
from tilewright.scene.controllers import Platformer, Stepper, Walker
from tilewright.scene.poses import Poses
from tilewright.scene.save.errors import Damaged
from tilewright.scene.save.fields import OneOf, Patch
from tilewright.scene.save.format import (
    Byte,
    ClassRef,
    Pair,
    Point,
    Record,
    Sign,
    SpotRecord,
    Time,
    Value,
    Whole,
)
from tilewright.scene.save.routes import (
    BodySide,
    RouteRecord,
    can_follow,
    in_room,
    route_of,
    set_route,
)
from tilewright.scene.save.values import loaded_class, may_change_unseen

# By name, since the kernel's bits may change.
_Blocker = Literal["solid", "water", "one_way", "ladder", "edge_side", "edge_top", "edge_bottom"]
_BodyFlag = Literal["solid", "one_way", "trigger", "obscures"]
_BITS = {name: Flag[name.upper()].value for name in (*get_args(_Blocker), *get_args(_BodyFlag))}
BUILT_IN: tuple[type[Any], ...] = (Walker, Platformer, Stepper)
_NUMBERS = int, float, np.integer, np.floating, np.bool_
_SIGNED = ("vx", "vy")

WHEREABOUTS = ("room", "box", "rest", "route")
"""Each means little without the others, so a change to one saves them all."""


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
    """An actor's image. With no `value` it is not data, and the actor's latest such stands in."""

    value: Value = None
    is_none: bool = False
    as_spawned: bool = False


ACTOR = {
    "room": str,
    "box": tuple[Whole, Whole, BodySide, BodySide],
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
_PLAIN = ("name", "class_name", "visible", "pose", "map_layer", "image_offset")


def state_of(entity: Entity, key_of: Callable[[Room], str]) -> Fields:
    """All of an actor's fields but `senses`, as copies."""
    actor, state, room, controller = entity.actor, entity.state, entity.room, entity.controller
    checkpoint = entity.checkpoint
    return {
        "room": key_of(room),
        "box": (*in_room(room, entity.rect.topleft), state.width, state.height),
        "rest": (state.rest_x, state.rest_y),
        "route": route_of(entity, room),
        "checkpoint": checkpoint and (key_of(checkpoint[0]), in_room(*checkpoint)),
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


def check_place(fields: Fields, origin: Pixel, key: str) -> None:
    is_far = max(map(abs, Rect(*fields["box"]).moved(*origin).edges)) >= MAX_COORDINATE
    if is_far or (fields["route"] is not None and not can_follow(fields["route"], origin)):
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
    set_route(entity, fields["route"], origin)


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
            if not (alike and all(isinstance(n, _NUMBERS) and low <= n <= 1e15 for n in numbers)):
                raise ValueError(f"a {base.__name__} has {field.name} = {value!r}")


def new_controller(kind: type[Any]) -> Controller:
    """A game's own is made without running its constructor."""
    controller: Controller = object.__new__(kind)
    for base in (each for each in BUILT_IN if issubclass(kind, each)):
        base.__init__(controller)
    return controller


def _names_of(flags: int, known: Any) -> list[str]:
    return [name for name in get_args(known) if flags & _BITS[name]]


def _bits(names: Iterable[str]) -> int:
    return sum(_BITS[name] for name in set(names))
