"""A route as a game holds it: it keeps up with its body, and an edit to it counts at once."""

import math
import operator
from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any, get_args

from tilewright.model.observable import EditedList
from tilewright.model.values import as_cell
from tilewright.motion.bodies import check_position
from tilewright.motion.routes import Repeat, Route


class LiveRoute(Route):
    """Stands for a route, whose own fields stay plain so that the engine reads them quickly.

    `current` brings the body's route up to date and gives it. `on_edit` is told the old speed.
    """

    def __init__(
        self, route: Route, current: Callable[[], Route | None], on_edit: Callable[[float], None]
    ) -> None:
        self._route, self._current, self._on_edit = route, current, on_edit

    def __eq__(self, other: object) -> bool:
        return self._copy() == (other._copy() if isinstance(other, LiveRoute) else other)

    def __reduce__(self) -> tuple[Any, ...]:
        return replace, (self._copy(),)  # A copy is a plain route.

    def _copy(self) -> Route:
        self._current()
        return replace(self._route)

    def _get(self, name: str) -> object:
        self._current()
        if isinstance(value := getattr(self._route, name), list):
            return EditedList(value, lambda items: self._set(name, items))
        return value

    def _set(self, name: str, value: object) -> None:
        if name == "goal":
            raise AttributeError("a route's goal cannot be set; call walk_to")
        route, new = self._route, self._copy()
        setattr(new, name, value)
        new.speed, new.index = float(new.speed), operator.index(new.index)
        new.corners, new.waits = [*map(as_cell, new.corners)], [*map(float, new.waits)]
        if name == "corners" and (count := len(new.corners)):
            new.index = min(new.index, count - 1)
            new.waits = new.waits and (new.waits + [0] * count)[:count]
        _check(new)
        old_speed = route.speed
        vars(route).update(vars(new), _plan=route._plan)
        if self._current() is route:
            self._on_edit(old_speed)


def _forwarded(name: str) -> property:
    return property(lambda self: self._get(name), lambda self, value: self._set(name, value))


for _field in fields(Route):
    setattr(LiveRoute, _field.name, _forwarded(_field.name))


def _check(route: Route) -> None:
    count = len(route.corners)
    if not 0 <= route.speed < math.inf:
        raise ValueError(f"speed must be finite and not negative, not {route.speed}")
    if route.repeat not in get_args(Repeat):
        raise ValueError(f"repeat must be one of {get_args(Repeat)}, not {route.repeat!r}")
    if not 0 <= route.index < count:
        raise ValueError(f"index must be that of one of the {count} corners, not {route.index}")
    if len(route.waits) not in (0, count) or not all(0 <= each < math.inf for each in route.waits):
        raise ValueError(f"waits must be empty, or a time for each of the {count} corners")
    for corner in route.corners:
        check_position(*corner)
