"""The insides of a game's own values: their parts, and what those held at one moment."""

import array
import dataclasses
import datetime
import pickle
import random
import sys
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from enum import Enum
from functools import lru_cache
from numbers import Number
from types import BuiltinFunctionType, SimpleNamespace
from typing import Any

import numpy as np

IMMUTABLE = frozenset({str, int, float, bool, type(None)})
SEQUENCES = list, tuple, deque

_CONTAINERS = dict, set, frozenset, *SEQUENCES
_LIBRARIES = {"tilewright", "pygame", "numpy", *sys.stdlib_module_names}
_PYGAME_VALUES = "Vector2", "Vector3", "Rect", "FRect", "Color"
_SCALARS = Number, str, bytes, range, Enum, datetime.date, datetime.time, datetime.timedelta
_GROUPS = "_Sprite__g"  # Those of a pygame sprite, which only pygame may change.


def is_pygame_value(value: object) -> bool:
    """Whether it is one of pygame's small mutable types. pygame is not imported to find out."""
    return _is_pygame_class(type(value))


def _is_pygame_class(kind: type) -> bool:
    return kind.__name__ in _PYGAME_VALUES and kind.__module__.startswith("pygame")


def is_generator(value: object) -> bool:
    """Whether it gives random numbers. NumPy's module for those is not imported to find out."""
    return _is_generator_class(type(value))


def _is_generator_class(kind: type) -> bool:
    is_numpys = kind.__name__ == "Generator" and kind.__module__.startswith("numpy.")
    return is_numpys or issubclass(kind, random.Random)


def members_of(value: object) -> dict[str, Any]:
    """An object's attributes, with those in slots or, for a controller, in the kernel."""
    if type(value) is dict:
        return {}
    slots = (name for base in type(value).__mro__ for name in vars(base).get("__slots__", ()))
    own = {
        name: getattr(value, name) for name in slots if name[:2] != "__" and hasattr(value, name)
    }
    own |= {name: getattr(value, name) for name in getattr(type(value), "_kernel_fields", ())}
    return own | getattr(value, "__dict__", {})


def is_games_base(base: type) -> bool:
    """Whether a class adds nothing to its bases but attributes and the game's methods."""
    return _is_games(base) and vars(base).keys().isdisjoint({"__new__", "__del__", "__call__"})


def _is_games(kind: type) -> bool:
    return kind.__module__.partition(".")[0] not in _LIBRARIES


def has_members(value: object) -> bool:
    """Whether it is an instance whose state is in attributes that are the game's to set."""
    kind: type = type(value)
    return _has_members(kind)


@lru_cache(maxsize=256)
def _has_members(kind: type) -> bool:
    modules = [base.__module__.partition(".")[0] for base in kind.__mro__]
    if kind is object or "tilewright" in modules or issubclass(kind, (Enum, dict, *SEQUENCES)):
        return False
    if kind is SimpleNamespace or dataclasses.is_dataclass(kind):
        return True
    if kind.__module__.startswith("pygame") and not kind.__name__.endswith("Sprite"):
        return False
    return all(map(_adds_only_members, kind.__mro__[:-1]))


def _adds_only_members(base: type) -> bool:
    """One with a `__del__`, or written in C, holds something that is not the game's to set."""
    if _is_games(base):
        is_in_c = isinstance(vars(base).get("__new__"), BuiltinFunctionType)
        return not is_in_c and "__del__" not in vars(base)
    if base.__module__.startswith("pygame"):
        return base.__name__.endswith("Sprite") or base.__name__ in ("Surface", *_PYGAME_VALUES)
    return base.__module__ in ("abc", "typing", "collections", "collections.abc")


def parts_of(value: object) -> Mapping[Any, Any] | None:
    """What a container or an instance holds, by key, index or name. `None` for anything else."""
    if isinstance(value, dict):
        return value
    if isinstance(value, SEQUENCES):
        return dict(enumerate(value))
    if has_members(value):
        return {name: each for name, each in members_of(value).items() if name != _GROUPS}
    return None


def _unnamed_parts(value: object) -> list[Any]:
    """What `parts_of` has no key for: a set's members, keys, and a container's own attributes."""
    keys = value if isinstance(value, dict | set | frozenset) else ()
    found = [each for each in keys if type(each) not in IMMUTABLE]
    if isinstance(value, _CONTAINERS) and hasattr(value, "__dict__") and _is_games(type(value)):
        found.append(vars(value))
    return found


def walk(value: object, opens: Callable[[Any], bool] | None = None) -> Iterator[object]:
    """All but numbers and text in a value: in its containers, and the instances that `opens`."""
    waiting, seen = [value], {}
    while waiting:
        if type(each := waiting.pop()) in IMMUTABLE or id(each) in seen:
            continue
        seen[id(each)] = each
        if isinstance(each, _CONTAINERS):
            waiting += each.values() if isinstance(each, dict) else each
            waiting += _unnamed_parts(each)
        elif opens and opens(each):
            waiting += members_of(each).values()
        else:
            yield each


def has_instance(value: object) -> bool:
    """Whether it is or holds an instance of the game's, or a random generator."""
    return any(has_members(each) or is_generator(each) for each in walk(value))


def has_state(value: object, skip: Callable[[Any], bool]) -> bool:
    """Whether there are numbers, text or the like anywhere in it, but for the parts to `skip`."""
    waiting, seen = [value], set()
    while waiting:
        if isinstance(each := waiting.pop(), _SCALARS) or is_flat(each):
            return True
        if id(each) not in seen and not skip(each):
            seen.add(id(each))
            waiting += [*(parts_of(each) or {}).values(), *_unnamed_parts(each)]
    return False


def set_part(holder: Any, key: Any, value: object) -> None:
    """An instance's is set without running any of its code."""
    if isinstance(holder, dict | list | deque):
        holder[key] = value
    elif key in getattr(holder, "__dict__", ()):
        vars(holder)[key] = value
    else:
        object.__setattr__(holder, key, value)


def is_flat(value: object) -> bool:
    """Whether it can change in place, other than through `parts_of`."""
    kind: type = type(value)
    return _is_flat(kind)


@lru_cache(maxsize=256)
def _is_flat(kind: type) -> bool:
    is_standard = issubclass(kind, set | bytearray | array.array | np.ndarray)
    return is_standard or _is_generator_class(kind) or any(map(_is_pygame_class, kind.__mro__))


class Contents:
    """What every mutable part of some named values holds now. `skip` names those to pass over."""

    def __init__(self, root: dict[str, Any], skip: Callable[[Any], bool] | None = None) -> None:
        self.root = root
        values: list[Any] = [root]
        self._parts: dict[int, tuple[Any, dict[Any, Any]]] = {}
        self._flat: dict[int, tuple[Any, Any]] = {}
        while values:
            if type(value := values.pop()) in IMMUTABLE or id(value) in self._parts:
                continue
            if id(value) in self._flat or (skip and skip(value)):
                continue
            if is_flat(value):
                self._flat[id(value)] = value, _state_of(value)
            if (parts := parts_of(value)) is not None:
                self._parts[id(value)] = value, dict(parts)
                values += parts.values()
            values += _unnamed_parts(value)

    def parts_in(self, value: object) -> dict[Any, Any] | None:
        """What a container or an instance held, if it was there."""
        return self._parts[id(value)][1] if id(value) in self._parts else None

    def has_changed(self) -> bool:
        return any(_state_of(value) != state for value, state in self._flat.values()) or not all(
            are_alike(parts_of(value) or {}, parts) for value, parts in self._parts.values()
        )

    def has_unnamed_change(self, value: object) -> bool:
        """Whether a value has changed in a way that its `parts_of` do not show."""
        waiting, seen = _unnamed_parts(value), set()
        for each in waiting:
            if id(each) not in seen:
                seen.add(id(each))
                parts = self.parts_in(each)
                if self._has_new_state(each) or (
                    parts is not None and not are_alike(parts_of(each) or {}, parts)
                ):
                    return True
                waiting += [*(parts or {}).values(), *_unnamed_parts(each)]
        return self._has_new_state(value)

    def _has_new_state(self, value: object) -> bool:
        return id(value) in self._flat and _state_of(value) != self._flat[id(value)][1]

    def put_back(self) -> None:
        """Make every part as it was, in place."""
        for value, state in self._flat.values():
            if _state_of(value) != state:
                _set_state(value, state)
        for value, parts in self._parts.values():
            if not are_alike(parts_of(value) or {}, parts):
                _set_parts(value, parts)


def are_alike(now: Mapping[Any, Any], first: Mapping[Any, Any]) -> bool:
    """Whether two sets of parts are the same objects, or equal plain values."""
    return now.keys() == first.keys() and all(_is_like(now[key], first[key]) for key in first)


def _is_like(one: Any, other: Any) -> bool:
    if one is other or type(one) is not type(other):
        return one is other
    try:
        return bool(one == other)
    except (ValueError, RecursionError):  # It holds an array, or itself.
        return False


def _state_of(value: Any) -> object:
    if isinstance(value, random.Random):
        return None if isinstance(value, random.SystemRandom) else value.getstate()
    if is_generator(value):
        return pickle.dumps(value.bit_generator.state)  # Its arrays would not compare.
    if isinstance(value, np.ndarray):
        return value.tobytes()
    return frozenset(value) if isinstance(value, set) else tuple(value)


def _set_state(value: Any, state: Any) -> None:
    if isinstance(value, random.Random):
        value.setstate(state)
    elif is_generator(value):
        value.bit_generator.state = pickle.loads(state)
    elif isinstance(value, array.array):
        value[:] = array.array(value.typecode, state)
    elif isinstance(value, np.ndarray):
        if not value.dtype.hasobject:
            value.flat[:] = np.frombuffer(state, value.dtype)
    elif isinstance(value, set):
        value.clear()
        value.update(state)
    elif isinstance(value, bytearray):
        value[:] = state
    else:
        value.update(*state)


def _set_parts(holder: Any, parts: dict[Any, Any]) -> None:
    if isinstance(holder, list | deque):
        holder.clear()
        holder.extend(parts.values())
    elif isinstance(holder, dict):
        holder.clear()
        holder.update(parts)
    else:
        for name in (parts_of(holder) or {}).keys() - parts.keys():
            object.__delattr__(holder, name)
        for name, value in parts.items():
            set_part(holder, name, value)
