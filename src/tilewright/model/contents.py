"""The insides of a game's own values: their parts, and what those held at one moment."""

import dataclasses
import random
import sys
from collections import deque
from collections.abc import Callable, Mapping
from enum import Enum
from functools import lru_cache
from types import SimpleNamespace
from typing import Any

import numpy as np

IMMUTABLE = frozenset({str, int, float, bool, type(None)})
SEQUENCES = list, tuple, deque

_LIBRARIES = {"tilewright", "pygame", "numpy", *sys.stdlib_module_names}
_GROUPS = "_Sprite__g"  # Those of a pygame sprite, which only pygame may change.


def is_pygame_value(value: object) -> bool:
    """Whether it is one of pygame's small mutable types. pygame is not imported to find out."""
    kind = type(value)
    names = "Vector2", "Vector3", "Rect", "FRect", "Color"
    return kind.__name__ in names and kind.__module__.startswith("pygame")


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
    is_own = base.__module__.partition(".")[0] not in _LIBRARIES
    return is_own and vars(base).keys().isdisjoint({"__new__", "__del__", "__call__"})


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
    return all(
        is_games_base(base)
        or base.__module__ in ("abc", "typing")
        or (base.__module__ == "pygame.sprite" and base.__name__.endswith("Sprite"))
        for base in kind.__mro__[:-1]
    )


def parts_of(value: object) -> Mapping[Any, Any] | None:
    """What a container or an instance holds, by key, index or name. `None` for anything else."""
    if isinstance(value, dict):
        return value
    if isinstance(value, SEQUENCES):
        return dict(enumerate(value))
    if has_members(value):
        return {name: each for name, each in members_of(value).items() if name != _GROUPS}
    return None


def has_instance(value: object) -> bool:
    """Whether it is or holds an instance of the game's, or a random generator."""
    waiting, seen = [value], set()
    while waiting:
        if type(each := waiting.pop()) in IMMUTABLE or id(each) in seen:
            continue
        if isinstance(each, (dict, *SEQUENCES)):
            seen.add(id(each))
            waiting += each.values() if isinstance(each, dict) else each
        elif has_members(each) or isinstance(each, random.Random):
            return True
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
    """Whether it can change in place, but holds nothing that can."""
    return isinstance(value, set | bytearray | np.ndarray | random.Random) or is_pygame_value(value)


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
            if is_flat(value):
                self._flat[id(value)] = value, _state_of(value)
            elif not (skip and skip(value)) and (parts := parts_of(value)) is not None:
                self._parts[id(value)] = value, dict(parts)
                values += parts.values()

    def parts_in(self, value: object) -> dict[Any, Any] | None:
        """What a container or an instance held, if it was there."""
        return self._parts[id(value)][1] if id(value) in self._parts else None

    def has_changed(self) -> bool:
        return any(_state_of(value) != state for value, state in self._flat.values()) or not all(
            are_alike(parts_of(value) or {}, parts) for value, parts in self._parts.values()
        )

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
    if isinstance(value, np.ndarray):
        return value.tobytes()
    return frozenset(value) if isinstance(value, set) else tuple(value)


def _set_state(value: Any, state: Any) -> None:
    if isinstance(value, random.Random):
        value.setstate(state)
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
