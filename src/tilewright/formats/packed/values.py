"""Property values as JSON. One of a type that JSON lacks is an object of one key, its type."""

import datetime
import math
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from tilewright.errors import MapError, Place, quoted
from tilewright.formats.files import absolute
from tilewright.formats.packed.records import Rgba
from tilewright.limits import Budget, check_nesting
from tilewright.model.objects import EntityRef
from tilewright.model.tiles import Tile
from tilewright.model.values import ClassValue, Color, ObjectRef

_TIMES = {"datetime": datetime.datetime, "date": datetime.date, "time": datetime.time}


def encoded(
    value: Any, cell_of: Callable[[Tile], int], folder: Path, place: Place, depth: int = 0
) -> Any:
    """A property value as JSON data. A file's path is kept from `folder`."""
    check_nesting(depth, place, "properties")

    def inner(item: Any) -> Any:
        return encoded(item, cell_of, folder, place, depth + 1)

    match value:
        case np.generic() | np.ndarray():
            return inner(value.tolist())
        case ObjectRef():
            return {"object": int(value)}
        case float() if not math.isfinite(value):
            return {"float": str(value)}
        case None | bool() | int() | float() | str():
            return value
        case Color():
            return {"color": list(value)}
        case EntityRef():
            return {"entity": list(value)}
        case Tile():
            return {"tile": cell_of(value)}
        case Path():
            return {"file": Path(os.path.relpath(value, folder)).as_posix()}
        case list():
            return list(map(inner, value))
        case tuple():
            return {"tuple": list(map(inner, value))}
        case dict() if all(isinstance(name, str) for name in value):
            members = {name: inner(item) for name, item in value.items()}
            if isinstance(value, ClassValue):
                return {"class": [value.class_name, members]}
            return {"table": members}
        case datetime.date() | datetime.time():
            return {type(value).__name__: value.isoformat()}
    cause = f"a packed file cannot hold the property value {quoted(value)}"
    raise MapError(place, cause, "Use numbers, text, lists and tables.")


class Decoder:
    """A decoder of property values. It raises `ValueError` for one that no writer would give."""

    def __init__(self, tile_of: Callable[[int], Tile], budget: Budget, place: Place) -> None:
        self._tile_of, self._budget, self._place = tile_of, budget, place

    def members(
        self, values: Mapping[str, Any], tabled: Mapping[str, object] = {}, depth: int = 0
    ) -> dict[str, Any]:
        return {name: self._value(value, tabled, depth) for name, value in values.items()}

    def _value(self, value: Any, tabled: Mapping[str, object], depth: int) -> Any:
        check_nesting(depth, self._place, "properties")
        self._budget.spend("properties", 1, self._place)
        if isinstance(value, list):
            return [self._value(item, tabled, depth + 1) for item in value]
        if not isinstance(value, dict):
            return value
        match next(iter(value.items()), None):
            case "tabled", str(keyword) if keyword in tabled:
                return tabled[keyword]
            case "object", int(number):
                return ObjectRef(number)
            case "float", str(text):
                return float(text)
            case "color", channels:
                return Color(*msgspec.convert(channels, Rgba))
            case "entity", [str(level), str(iid)]:
                return EntityRef(level, iid)
            case "tile", int(cell) if cell >= 0:
                return self._tile_of(cell)
            case "file", str(path):
                assert self._place.file is not None
                return absolute(self._place.file.parent / path)
            case "tuple", list(items):
                return tuple(self._value(items, tabled, depth))
            case "table", dict(members):
                return self.members(members, tabled, depth + 1)
            case "class", [str(name), dict(members)]:
                return ClassValue(name, self.members(members, tabled, depth + 1))
            case kind, str(text) if kind in _TIMES:
                return msgspec.convert(text, _TIMES[kind])
        raise ValueError(f"{quoted(value)} is not a property value")
