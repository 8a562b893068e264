"""Where a view looks: position, zoom, following and limits. No drawing happens here."""

import math
from collections.abc import Iterable
from typing import Any, Protocol, TypeAlias

from tilewright.draw.viewport import Viewport
from tilewright.model.values import Point, PointLike, Rect, RectLike, Size, as_point, as_rect

MIN_ZOOM = 1 / 4096
MAX_ZOOM = 256


class HasRect(Protocol):
    """Anything with a `rect` in world pixels, such as an actor or a pygame sprite."""

    @property
    def rect(self) -> RectLike | None: ...


Followable: TypeAlias = HasRect | RectLike | PointLike
"""What a camera can follow: anything with a `rect`, a rectangle, or a point."""


def _point(value: Iterable[Any], name: str) -> Point:
    x, y = value
    if not (math.isfinite(x) and math.isfinite(y)):
        raise ValueError(f"{name} must be two finite numbers, not {value!r}")
    return float(x), float(y)


def _position_of(target: Followable) -> Point:
    """The centre of anything with a `rect`, of a rectangle, or a point."""
    where: Any = getattr(target, "focus", None) or getattr(target, "rect", target)
    if len(where) == 2:
        return _point(where, "the point to follow")
    x, y, width, height = where
    x, y = _point((x, y), "the rect to follow")
    # Sprites are drawn on whole pixels; following the fraction would make them tremble.
    return math.floor(x) + width / 2, math.floor(y) + height / 2


class Camera:
    """A position in world pixels and a zoom, which can follow something.

    Whichever of `topleft` and `center` was set last stays put when the zoom or the size changes.
    A position that is set is used as it is; following, `pan` and `zoom_at` respect `clamp`.
    """

    def __init__(
        self,
        zoom: float = 1,
        follow: Followable | None = None,
        *,
        dead_zone: PointLike = (0, 0),
        smoothing_ms: float = 0,
        clamp: bool | RectLike = True,
    ) -> None:
        self.size: Size = (0, 0)
        """The size of the surface last drawn on, in screen pixels."""
        self.dead_zone = dead_zone
        """The size of a central box in which the followed thing moves freely."""
        self.smoothing_ms = smoothing_ms
        """The time in which the camera halves its distance to where it should be."""
        self.clamp = clamp
        """Stay inside the map, or inside a given `(x, y, w, h)`."""
        self.zoom, self.follow = zoom, follow
        self.topleft = (0, 0)
        self._followed_at: float | None = None

    @property
    def zoom(self) -> float:
        """Screen pixels for each world pixel."""
        return self._zoom

    @zoom.setter
    def zoom(self, zoom: float) -> None:
        if not MIN_ZOOM <= zoom <= MAX_ZOOM:
            raise ValueError(f"zoom must be from 1/{1 / MIN_ZOOM:.0f} to {MAX_ZOOM}, not {zoom!r}")
        self._zoom = zoom

    @property
    def topleft(self) -> Point:
        return self._corner_or_center(0)

    @topleft.setter
    def topleft(self, point: PointLike) -> None:
        self._position, self._pivot = _point(point, "topleft"), 0.0

    @property
    def center(self) -> Point:
        return self._corner_or_center(0.5)

    @center.setter
    def center(self, point: PointLike) -> None:
        self._position, self._pivot = _point(point, "center"), 0.5

    @property
    def rect(self) -> Rect:
        """The world pixels in sight."""
        (left, top), (right, bottom) = self.topleft, self._corner_or_center(1)
        return Rect.from_edges(
            math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom)
        )

    def pan(self, dx: float, dy: float) -> None:
        """Move by screen pixels."""
        x, y = self.center
        self.center = self._clamped(x + dx / self.zoom, y + dy / self.zoom)

    def zoom_at(self, zoom: float, screen: PointLike) -> None:
        """Change the zoom, keeping what is at a screen position there."""
        x, y = as_point(screen)
        dx, dy = x - self.size[0] / 2, y - self.size[1] / 2
        x, y = self.center
        x, y = x + dx / self.zoom, y + dy / self.zoom
        self.zoom = zoom
        self.center = self._clamped(x - dx / zoom, y - dy / zoom)

    def snap(self) -> None:
        """Go straight to the followed thing on the next frame, as after a teleport."""
        self._followed_at = None

    @property
    def bounds(self) -> Rect | None:
        """What `clamp` keeps it inside."""
        return None if isinstance(self.clamp, bool) else as_rect(self.clamp)

    def _viewport(self) -> Viewport:
        left, top = self._corner_or_center(0) if self._pivot else self._position
        return Viewport(left, top, self.size, self._zoom)

    def _corner_or_center(self, pivot: float) -> Point:
        (x, y), share = self._position, (pivot - self._pivot) / self.zoom
        return x + self.size[0] * share, y + self.size[1] * share

    def _clamped(self, x: float, y: float) -> Point:
        """A map smaller than the view is centred."""
        if (bounds := self.bounds) is None:
            return x, y
        half_x, half_y = (
            min(side / self.zoom, limit) / 2
            for side, limit in zip(self.size, bounds.size, strict=True)
        )
        return (
            min(max(x, bounds.left + half_x), bounds.right - half_x),
            min(max(y, bounds.top + half_y), bounds.bottom - half_y),
        )

    def _track(self, time_ms: float) -> None:
        if self.follow is None:
            return
        (x, y), (goal_x, goal_y) = self.center, _position_of(self.follow)
        last, self._followed_at = self._followed_at, time_ms
        if last is not None:
            free_x, free_y = (side / 2 for side in as_point(self.dead_zone))
            goal_x, goal_y = self._clamped(
                min(max(x, goal_x - free_x), goal_x + free_x),
                min(max(y, goal_y - free_y), goal_y + free_y),
            )
            # Exponential in the time passed, so the path is the same at any frame rate.
            left = 0.5 ** (max(time_ms - last, 0) / self.smoothing_ms) if self.smoothing_ms else 0
            goal_x, goal_y = goal_x + (x - goal_x) * left, goal_y + (y - goal_y) * left
        self.center = self._clamped(goal_x, goal_y)
