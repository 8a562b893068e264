"""Any data, to and from JSON. What JSON lacks is written as `{"$": kind, "v": contents}`."""

import array
import base64
import dataclasses
import math
import os
import random
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from datetime import date, datetime
from enum import Enum
from functools import reduce
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar

import msgspec
import numpy as np

from tilewright.errors import quoted
from tilewright.limits import MAX_NESTING
from tilewright.model.animation import Animation
from tilewright.model.contents import (
    IMMUTABLE,
    is_games_base,
    is_generator,
    is_pygame_value,
    members_of,
    walk,
)
from tilewright.model.grids import IsometricGrid, SquareGrid, StaggeredGrid
from tilewright.model.icon_fits import IconFit
from tilewright.model.images import Image, Mirrored
from tilewright.model.layers import Layer
from tilewright.model.objects import EntityRef, MapObject, Text
from tilewright.model.snapshots import is_record, is_record_class
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tile, Tileset, WangColor, WangSet
from tilewright.model.values import ClassValue, Color, ObjectRef, Rect
from tilewright.model.world import Room, RoomCell
from tilewright.motion.controls import Controls
from tilewright.scene.actor import Actor, BuiltinController, Spot
from tilewright.scene.lights import Light
from tilewright.scene.poses import Poses
from tilewright.scene.save.errors import Damaged, NoLongerFits, Unsavable
from tilewright.scene.save.format import ClassRef, Save, Value, pack, unpack

_Base = TypeVar("_Base")

Tagged = tuple[str, Any]

_TUPLES: dict[str, Any] = {
    kind.__name__: kind
    for kind in (Color, Rect, Text, EntityRef, Controls, WangSet, WangColor, Mirrored, IconFit)
}
# The engine relies on the types of their members.
_CHECKED = Color, Rect, Text, EntityRef, IconFit
_RECORDS: dict[str, Any] = {
    kind.__name__: kind for kind in (Animation, SquareGrid, IsometricGrid, StaggeredGrid)
}
_SEQUENCES: dict[str, Any] = {kind.__name__: kind for kind in (tuple, set, frozenset)}
_MAPPINGS: dict[str, Any] = {kind.__name__: kind for kind in (dict, Counter, OrderedDict)}
_FACTORIES: dict[str, Any] = {each.__name__: each for each in (int, float, str, list, dict, set)}
_TIMES: dict[str, Any] = {each.__name__: each for each in (date, datetime)}
_NUMBERS = [np.dtype(code).name for code in "?bhiqBHIQefd"]  # NumPy's, of up to 64 bits.
_BIT_GENERATORS = "PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64"
_THINGS = (Tile, Tileset, Image, Spot, Actor, Light, Room, TileMap, Layer, MapObject)
_MOST_ITEMS = 2**28  # In one array.


def class_ref(kind: type) -> ClassRef:
    return kind.__module__, kind.__qualname__


def loaded_class(ref: ClassRef) -> type | None:
    """Nothing is imported, and no attribute is computed, so a save cannot make code run."""
    found = reduce(
        lambda scope, name: getattr(scope, "__dict__", {}).get(name),
        ref[1].split("."),
        sys.modules.get(ref[0]),
    )
    return found if isinstance(found, type) else None


def subclass_of(base: type[_Base], ref: ClassRef | None) -> type[_Base]:
    """By its name, even if it is local to a function or its module has been renamed."""
    if ref is None:
        return base
    kinds = [base]
    for kind in kinds:
        kinds += kind.__subclasses__()
    named = [kind for kind in reversed(kinds) if kind.__qualname__ == ref[1]]
    if not named:
        raise NoLongerFits(f"the game has no class {quoted(ref[1])}")
    return next((kind for kind in named if kind.__module__ == ref[0]), named[0])


class Encoder:
    """Writes values. `refer` writes the things of a scene, and gives `None` for anything else."""

    def __init__(
        self,
        refer: Callable[[object, str], Tagged | None] = lambda *_: None,
        folder: Path | None = None,
    ) -> None:
        self._refer, self._folder = refer, folder

    def encode(self, value: object, name: str, depth: int = 0) -> Value:
        """`name` is what a message calls the value."""
        if isinstance(value, np.str_):
            value = str(value)
        if value is None or type(value) is bool or (type(value) is int and abs(value) < 2**63):
            return value
        if type(value) is float and math.isfinite(value):
            return value
        if type(value) is str and _is_text(value):
            return value
        if depth > MAX_NESTING // 2:
            raise Unsavable(f"{name[:200]} holds itself, or is nested too deeply")
        if type(value) is list:
            return self._items(value, name, depth)
        if type(value) is dict and all(type(k) is str and k != "$" and _is_text(k) for k in value):
            return {k: self.encode(v, f"{name}[{k!r}]", depth + 1) for k, v in value.items()}
        tagged = self._refer(value, name) or self._tag(value, name, depth)
        if tagged is None:
            raise Unsavable(f"{name} is a {type(value).__name__}, which is not data")
        return {"$": tagged[0], "v": tagged[1]}

    def _items(self, items: Any, name: str, depth: int) -> list[Value]:
        return [self.encode(item, f"{name}[{n}]", depth + 1) for n, item in enumerate(items)]

    def _pairs(self, mapping: Any, name: str, depth: int) -> list[Value]:
        return [
            [
                self.encode(k, f"a key of {name}", depth + 1),
                self.encode(v, f"{name}[{k!r}]", depth + 1),
            ]
            for k, v in mapping.items()
        ]

    def _tag(self, value: Any, name: str, depth: int) -> Tagged | None:
        kind: Any = tuple if isinstance(value, RoomCell) else type(value)
        label = kind.__name__
        if kind in (int, float):
            return label, hex(value) if kind is int else repr(value)
        if kind in (str, bytes, bytearray):
            raw = value.encode("utf-8", "surrogatepass") if kind is str else value
            return label, base64.b64encode(raw).decode()
        if kind in (set, frozenset):  # In an order that is the same in every run.
            return label, sorted(self._items(value, name, depth), key=repr)
        if kind is tuple or kind is _TUPLES.get(label):
            if kind in _CHECKED and not _has_types(value):
                raise Unsavable(f"{name} is {quoted(value)}, with a member of the wrong type")
            return label, self._items(value, name, depth)
        if kind is _MAPPINGS.get(label):
            return label, self._pairs(value, name, depth)
        if kind is defaultdict and value.default_factory in _FACTORIES.values():
            return label, [value.default_factory.__name__, self._pairs(value, name, depth)]
        if kind is deque:
            return label, [value.maxlen, self._items(value, name, depth)]
        if kind is ObjectRef:
            return label, int(value)
        if kind is ClassValue:
            return label, [value.class_name, self._pairs(value, name, depth)]
        if kind is _RECORDS.get(label):
            return label, dataclasses.asdict(value)
        if kind is Poses:
            return label, [value.ms, self._pairs(value._frames, name, depth)]
        if isinstance(value, Path):
            return "Path", self._path(value, name)
        if kind is np.ndarray and value.dtype.kind in "biuf" and value.size <= _MOST_ITEMS:
            return label, [value.dtype.name, value.shape, base64.b64encode(pack(value)).decode()]
        if isinstance(value, np.generic) and value.dtype.name in _NUMBERS:
            return "number", [value.dtype.name, self.encode(value.item(), name, depth)]
        if kind is random.Random:
            return label, self.encode(value.getstate(), name, depth)
        if is_generator(value) and kind is np.random.Generator:
            state = value.bit_generator.state
            is_known = state["bit_generator"] in _BIT_GENERATORS
            return (label, self.encode(state, name, depth)) if is_known else None
        if kind is array.array:
            return label, [value.typecode, self._items(value, name, depth)]
        if kind is _TIMES.get(label) and _TIMES[label].fromisoformat(value.isoformat()) == value:
            return label, value.isoformat()
        if kind is SimpleNamespace:
            return label, self._pairs(vars(value), name, depth)
        if is_pygame_value(value):
            return "pygame", [label, self._items(value, name, depth)]
        return self._tag_games_class(value, name, depth)

    def _tag_games_class(self, value: Any, name: str, depth: int) -> Tagged | None:
        ref = class_ref(type(value))
        if loaded_class(ref) is not type(value):
            return None
        if isinstance(value, Enum):
            is_member = value.name in type(value).__members__
            return "enum", [ref, value.name if is_member else [self.encode(value.value, name)]]
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return "namedtuple", [ref, self._items(value, name, depth)]
        if is_record(value) or is_plain_class(type(value)):
            return "instance", [ref, self._pairs(members_of(value), name, depth)]
        return None

    def _path(self, path: Path, name: str) -> list[Value]:
        """From the map's folder where it can be, so that the game may be moved."""
        if self._folder and path.is_absolute() and path.anchor == self._folder.anchor:
            return [True, self.encode(Path(os.path.relpath(path, self._folder)).as_posix(), name)]
        return [False, self.encode(path.as_posix(), name)]


_TRIAL = Encoder(lambda value, name: ("", 0) if isinstance(value, _THINGS) else None)


def is_data(value: object) -> bool:
    """Whether a save could hold a value, if all that it refers to is in the scene."""
    try:
        _TRIAL.encode(value, "")
    except (Unsavable, RecursionError):
        return False
    return True


def may_change_unseen(value: object) -> bool:
    """Whether it has a part that is data, but that a snapshot shares rather than copies."""
    return any(
        is_generator(each) or type(each) is SimpleNamespace or is_plain_class(type(each))
        for each in walk(value, opens=is_record)
    )


def is_plain_class(kind: type) -> bool:
    """Whether its attributes are all of its state, as when it and its bases are the game's own."""
    if issubclass(kind, BuiltinController):
        return True
    return kind is not object and all(map(is_games_base, kind.__mro__[:-1]))


class Decoder:
    """Reads values. `resolvers` read the things of a scene, by their tags."""

    def __init__(self, resolvers: dict[str, Callable[[Any], object]], folder: Path | None) -> None:
        self._resolvers, self._folder = resolvers, folder

    def decode(self, value: Value) -> Any:
        if isinstance(value, list):
            return [each if type(each) in IMMUTABLE else self.decode(each) for each in value]
        if not isinstance(value, dict):
            return value
        if "$" not in value:
            return {k: v if type(v) in IMMUTABLE else self.decode(v) for k, v in value.items()}
        try:
            label, contents = value["$"], value["v"]
            if label in self._resolvers:
                return self._resolvers[label](contents)
            return self._untag(label, contents)
        except (TypeError, ValueError, LookupError, AttributeError, OverflowError) as error:
            raise Damaged(f"the value {quoted(value)}: {error}") from None

    def _untag(self, label: str, contents: Any) -> object:
        if label in _SEQUENCES:
            return _SEQUENCES[label](self.decode(contents))
        if label in _TUPLES:
            value = _TUPLES[label](*self.decode(contents))
            if _TUPLES[label] in _CHECKED and not _has_types(value):
                raise ValueError("a member is of the wrong type")
            return value
        if label in _MAPPINGS:
            return _MAPPINGS[label](self._mapping(contents))
        if label in _RECORDS:
            return msgspec.convert(contents, _RECORDS[label])
        match label, contents:
            case "int", str():
                return int(contents, 16)
            case "float", str():
                return float(contents)
            case "str" | "bytes" | "bytearray", str():
                raw = base64.b64decode(contents)
                if label == "str":
                    return raw.decode("utf-8", "surrogatepass")
                return raw if label == "bytes" else bytearray(raw)
            case "defaultdict", [factory, pairs]:
                return defaultdict(_FACTORIES[factory], self._mapping(pairs))
            case "deque", [longest, items]:
                return deque(self.decode(items), longest)
            case "date" | "datetime", str():
                return _TIMES[label].fromisoformat(contents)
            case "Random", state:
                (dice := random.Random()).setstate(self.decode(state))
                return dice
            case "Generator", {"bit_generator": name} if name in _BIT_GENERATORS:
                return _generator(name, self.decode(contents))
            case "number", [name, number] if name in _NUMBERS:
                return np.dtype(name).type(self.decode(number))
            case "array", [str() as code, list() as items]:
                return array.array(code, self.decode(items))
            case "SimpleNamespace", pairs:
                return SimpleNamespace(**self._mapping(pairs))
            case "ObjectRef", int():
                return ObjectRef(contents)
            case "ClassValue", [str() as class_name, pairs]:
                return ClassValue(class_name, self._mapping(pairs))
            case "Poses", [int() | float() as ms, pairs] if ms > 0:
                return Poses(self._mapping(pairs), ms)
            case "Path", [from_map, text]:
                path = Path(self.decode(text))
                folder = self._folder if from_map else None
                return Path(os.path.normpath(folder / path)) if folder else path
            case "ndarray", [str() as kind, list() as shape, str() as data]:
                if np.dtype(kind).kind not in "biuf" or not 0 <= math.prod(shape) <= _MOST_ITEMS:
                    raise ValueError("no save holds such an array")
                return unpack(base64.b64decode(data), kind, math.prod(shape)).reshape(shape)
            case "pygame", ["Vector2" | "Vector3" | "Rect" | "FRect" | "Color" as name, items]:
                import pygame

                return getattr(pygame, name)(*self.decode(items))
            case "enum" | "namedtuple" | "instance", [[str() as module, str() as name], members]:
                return self._games_class(label, (module, name), members)
        raise ValueError("it is of no known kind")

    def _games_class(self, label: str, ref: ClassRef, members: Any) -> object:
        kind: Any = loaded_class(ref)
        if label == "enum" and kind and issubclass(kind, Enum):
            if isinstance(members, str) and members not in kind.__members__:
                raise NoLongerFits(f"the game's {ref[1]} has no {quoted(members)}")
            return kind[members] if isinstance(members, str) else kind(self.decode(members[0]))
        fields = getattr(kind, "_fields", None) if kind and issubclass(kind, tuple) else None
        if label == "namedtuple" and fields is not None and len(members) == len(fields):
            return tuple.__new__(kind, self.decode(members))
        if label == "instance" and kind and (is_record_class(kind) or is_plain_class(kind)):
            instance: object = object.__new__(kind)
            for name, member in (_defaults_of(kind) | self._mapping(members)).items():
                object.__setattr__(instance, name, member)
            return instance
        raise NoLongerFits(f"the game has no such {label} as {quoted('.'.join(ref))}")

    def _mapping(self, pairs: Any) -> dict[Any, Any]:
        return {self.decode(key): self.decode(item) for key, item in pairs}


def read_data_and_flags(save: Save, decoder: Decoder) -> tuple[dict[Any, Any], dict[Any, Any]]:
    data, flags = decoder.decode(save.data), decoder.decode(save.flags)
    if not (isinstance(data, dict) and isinstance(flags, dict)):
        raise Damaged("its data and flags must be tables")
    return data, flags


def _defaults_of(kind: type) -> dict[str, object]:
    """For fields that a dataclass has gained since the save. Plain defaults are on the class."""
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    return {each.name: each.default_factory() for each in fields if callable(each.default_factory)}


def _is_text(text: str) -> bool:
    """Whether it has no lone surrogate, as an undecodable file name has."""
    return text.isascii() or not any("\ud800" <= letter <= "\udfff" for letter in text)


def _has_types(value: tuple[Any, ...]) -> bool:
    members = [each.item() if isinstance(each, np.generic) else each for each in value]
    try:
        msgspec.convert(members, type(value))
    except msgspec.ValidationError:
        return isinstance(value, Rect) and all(type(each) in (int, float) for each in members)
    return not isinstance(value, Color) or all(0 <= channel <= 255 for channel in members)


def _generator(name: str, state: Any) -> object:
    try:
        bits = getattr(np.random, name)()
    except ImportError:  # A site has it only if its game imports NumPy.
        raise ValueError("it holds a NumPy generator, which this game cannot have made") from None
    bits.state = state
    return np.random.Generator(bits)
