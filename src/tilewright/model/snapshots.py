"""The state of a map's parts as plain fields, to compare with later or to go back to."""

import array
import copy
import dataclasses
from collections import deque
from collections.abc import Callable, Mapping
from functools import lru_cache
from operator import attrgetter
from types import MemberDescriptorType
from typing import Any

import numpy as np

from tilewright.model.cell_layer import CellLayer
from tilewright.model.contents import IMMUTABLE, is_pygame_value, members_of
from tilewright.model.layers import ImageLayer, Layer
from tilewright.model.objects import MapObject, ObjectLayer, as_object
from tilewright.model.observable import Observable
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import TileInfo, Tileset
from tilewright.model.world import Room, RoomCell, World

Fields = dict[str, Any]

# Besides these, each has `properties`, and `attributes`: those that a game has added.
_STATE: dict[type, str] = {
    TileMap: "name class_name background parallax_origin clip_to_bounds"
    " width height grid infinite pixel_size",
    Layer: "name id class_name visible opacity tint blend offset parallax editor_only",
    ImageLayer: "image repeat_x repeat_y",
    ObjectLayer: "draw_order color",
    CellLayer: "own_grid",
    TileLayer: "data parallax_scaling seed",
    MapObject: "name x y width height id iid class_name shape rotation opacity visible points tile"
    " icon icon_fit text template",
    Tileset: "name tile_width tile_height image margin spacing offset object_alignment render_size"
    " fill_mode isometric_grid class_name transformations wang_sets declared_count",
    TileInfo: "class_name image image_rect probability",
    World: "path properties source start adjoining",
    Room: "name position links",
}


def fields_of(thing: Observable) -> Fields:
    """A copy of all that a game can set on a map, layer, object, tileset or tile's entry."""
    names = _names_of(thing.__class__)[0]  # type: ignore[arg-type]
    fields = dict(zip(names, attrgetter(*names)(thing), strict=True))
    for name in ("points", "wang_sets"):
        if isinstance(fields.get(name), list):
            fields[name] = copy_value(fields[name])
    own = dict(getattr(thing, "properties", {}))
    fields["properties"] = own if IMMUTABLE.issuperset(map(type, own.values())) else copy_value(own)
    added = added_attributes(thing)
    fields["attributes"] = copy_value(added) if added else added
    if isinstance(thing, TileInfo):
        fields["shapes"] = [fields_of(as_object(shape)) for shape in thing.shapes]
    return fields


def added_attributes(thing: object) -> Fields:
    """The public ones that a game has given it."""
    own, known = vars(thing), _names_of(thing.__class__)[1]  # type: ignore[arg-type]
    if known.issuperset(own):
        return {}
    known.update(name for name in own if name[0] == "_")  # So that the next is told at once.
    return {name: own[name] for name in sorted(own.keys() - known)}


def set_fields(
    thing: Observable, fields: Fields, drop: Callable[[object], bool] | None = None
) -> None:
    """Set those that differ. `drop` is as for `set_attributes`."""
    now = fields_of(thing)
    for name, value in fields.items():
        if now[name] is value or same_value(now[name], value):
            continue
        if name == "properties":
            make_equal(getattr(thing, name), value)
        elif name == "attributes":
            set_attributes(thing, value, drop)
        elif name == "shapes":
            setattr(thing, name, [object_from(shape) for shape in value])
        else:
            setattr(thing, name, copy_value(value))


def set_attributes(thing: object, wanted: Fields, drop: Callable[[object], bool] | None) -> None:
    """Those that a game has added. One that is left out goes if `drop` says so of its value."""
    for name, value in added_attributes(thing).items():
        if name not in wanted and drop and drop(value):
            del vars(thing)[name]
    for name in wanted.keys() - _names_of(thing.__class__)[1]:  # type: ignore[arg-type]
        if isinstance(name, str) and name[:1] != "_":
            restore_attribute(thing, name, wanted[name])


def restore_attribute(thing: object, name: str, value: object) -> None:
    """Set an attribute of an object's own to a copy of a value, running none of its code."""
    slot = getattr(type(thing), name, None)
    if isinstance(slot, MemberDescriptorType):
        if not same_value(getattr(thing, name, slot), value):
            slot.__set__(thing, copy_value(value))
    elif name in getattr(type(thing), "_kernel_fields", ()):
        setattr(thing, name, value)
    elif hasattr(thing, "__dict__") and not same_value(vars(thing).get(name, thing), value):
        vars(thing)[name] = copy_value(value)


def object_from(fields: Fields) -> MapObject:
    set_fields(thing := MapObject(), fields)
    return thing


def make_equal(own: dict[Any, Any], wanted: Mapping[Any, Any]) -> None:
    """Change a dictionary in place, since a game may hold that very one."""
    for key in own.keys() - wanted.keys():
        del own[key]
    for key, value in wanted.items():
        if key not in own or not same_value(own[key], value):
            own[key] = copy_value(value)


def copy_value(value: Any, copies: dict[int, Any] | None = None) -> Any:
    """A deep copy of data. What is not data, such as a surface or a layer, is shared."""
    if type(value) in IMMUTABLE or type(value) is RoomCell:
        return value
    copies = {} if copies is None else copies
    if id(value) in copies:
        return copies[id(value)]
    if isinstance(value, dict):
        twin = copies[id(value)] = {} if type(value) is dict else copy.copy(value)
        for key, item in value.items():
            twin[key] = item if type(item) in IMMUTABLE else copy_value(item, copies)
        return twin
    if isinstance(value, list | deque):
        items = copies[id(value)] = value[:] if type(value) is list else copy.copy(value)
        if not IMMUTABLE.issuperset(map(type, value)):
            items.clear()
            items.extend(copy_value(item, copies) for item in value)
        return items
    if type(value) is tuple and IMMUTABLE.issuperset(map(type, value)):
        return value
    if isinstance(value, tuple):
        return tuple.__new__(type(value), [copy_value(item, copies) for item in value])
    if is_record(value):
        record = copies[id(value)] = copy.copy(value)
        for name, item in members_of(value).items():
            object.__setattr__(record, name, copy_value(item, copies))
        return record
    is_flat = isinstance(value, set | bytearray | array.array | np.ndarray)
    return copy.copy(value) if is_flat or is_pygame_value(value) else value


def same_value(one: Any, other: Any) -> bool:
    """Equality that tells `1` from `True`, and takes NaN to be itself."""
    if one is other:
        return True
    if type(one) is not type(other):
        return False
    if type(one) in IMMUTABLE:
        return bool(one == other) or (one != one and other != other)
    if isinstance(one, dict):
        if one.keys() != other.keys():
            return False
        for key, item in one.items():
            if item is not other[key] and not same_value(item, other[key]):
                return False
        return type(one) is dict or members_of(one) == members_of(other)
    if isinstance(one, list | tuple | deque):
        return len(one) == len(other) and all(map(same_value, one, other))
    if isinstance(one, np.ndarray):
        return (one.dtype, one.shape, one.tobytes()) == (other.dtype, other.shape, other.tobytes())
    if is_record(one):
        return same_value(members_of(one), members_of(other))
    return bool(one == other) or (one != one and other != other)


def is_record(value: object) -> bool:
    """Whether it is an instance of a game's own dataclass, other than an actor or a map's part."""
    return is_record_class(type(value))


def is_record_class(kind: type) -> bool:
    return dataclasses.is_dataclass(kind) and not any(
        base.__module__.startswith("tilewright.") for base in kind.__mro__
    )


@lru_cache(maxsize=256)
def _names_of(kind: type) -> tuple[list[str], set[str]]:
    """The fields to copy, and the attributes known to be the engine's own or private."""
    names = [name for base in reversed(kind.__mro__) for name in _STATE.get(base, "").split()]
    engine = next(base for base in kind.__mro__ if base.__module__.startswith("tilewright."))
    fields = getattr(engine, "__dataclass_fields__", {})
    return names, {*names, *fields, *dir(engine)}
