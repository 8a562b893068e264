"""What a camera can follow, and where such things are."""

import math
from collections.abc import Iterable
from numbers import Real
from typing import Any, NamedTuple, Protocol, TypeAlias

from numpy.typing import NDArray

from tilewright.model.values import ColorLike, Number, Point, RectLike, Vector


class HasRect(Protocol):
    """Anything with a `rect` in world pixels, such as an actor or a pygame sprite."""

    @property
    def rect(self) -> RectLike | None:
        """Where it is, in world pixels."""


Followable: TypeAlias = HasRect | RectLike | tuple[Number, Number] | Vector | NDArray[Any]
"""What a camera can follow: anything with a `rect`, a rectangle, or a point."""
Followed: TypeAlias = Followable | Iterable[Followable | Number] | None
"""One thing to follow, or several. A list of numbers is one point or rectangle."""


class Marks(Protocol):
    """A colour for each of some things, such as a `dict[Actor, str]`."""

    def items(self) -> Iterable[tuple[Followable, ColorLike]]:
        """Each thing with its colour."""


class CameraTarget(NamedTuple):
    """Where a followed thing is in one frame. `corner` is the top left of its picture."""

    center: Point
    corner: Point


def finite_point(value: Iterable[Any], name: str) -> Point:
    x, y = value
    if not (math.isfinite(x) and math.isfinite(y)):
        raise ValueError(f"{name} must be two finite numbers, not {value!r}")
    return float(x), float(y)


def each_followed(follow: Any) -> list[Followable]:
    """One thing or a collection of things, as a list."""
    if hasattr(follow, "rect"):
        return [follow]
    if isinstance(follow, str) or not isinstance(follow, Iterable):
        raise TypeError(f"follow takes a point, a rect, a sprite or several; not {follow!r}")
    parts: list[Any] = list(follow)
    return [tuple(parts)] if parts and isinstance(parts[0], Real) else parts


def target_of(thing: Followable) -> CameraTarget:
    where: Any = getattr(thing, "focus", None) or getattr(thing, "rect", thing)
    if len(where) == 2:
        point = finite_point(where, "the point to follow")
        return CameraTarget(point, point)
    x, y, width, height = where
    corner = finite_point((x, y), "the rect to follow")
    return CameraTarget(finite_point((x + width / 2, y + height / 2), "the rect to follow"), corner)
