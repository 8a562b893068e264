"""Where a view looks: position, zoom, following and limits. No drawing happens here."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from tilewright.draw.easing import UNBOUNDED, BoundsEase, Edges, Shake
from tilewright.draw.targets import (
    CameraTarget,
    Followable,
    Followed,
    each_followed,
    finite_point,
    target_of,
)
from tilewright.draw.viewport import Viewport
from tilewright.model.placement import nearest
from tilewright.model.values import (
    Number,
    Point,
    PointLike,
    Rect,
    RectLike,
    Size,
    SizeLike,
    as_point,
    as_rect,
)

if TYPE_CHECKING:
    from tilewright.draw.camera_zones import CameraZone
    from tilewright.draw.snapping import AxisSnapper

MIN_ZOOM = 1 / 4096
MAX_ZOOM = 256


class Camera:
    """A position in world pixels and a zoom, which can follow things.

    Whichever of `topleft` and `center` was set last stays put when the zoom or the size changes.
    A position that is set is used as it is; following, `pan` and `zoom_at` respect `clamp`.
    """

    def __init__(
        self,
        zoom: Number = 1,
        follow: Followed = None,
        *,
        dead_zone: SizeLike = (0, 0),
        smoothing_ms: float = 0,
        look_ahead: PointLike = (0, 0),
        clamp: bool | RectLike = True,
        ease_ms: float = 400,
        margin: float = 48,
        min_zoom: float = MIN_ZOOM,
        pixel_snap: bool = False,
    ) -> None:
        self.size: Size = (0, 0)
        """The size of the surface last drawn on, in screen pixels."""
        self.follow: Followed = follow
        """What it keeps in the middle. Given several things, it zooms out to show them all."""
        self.dead_zone: SizeLike = dead_zone
        """The size of a central box in which the followed thing moves freely, in world pixels."""
        self.smoothing_ms: float = smoothing_ms
        """The time in which the camera halves its distance to where it should be."""
        self.look_ahead: PointLike = look_ahead
        """The world pixels, across and down, by which it looks the way that thing has moved."""
        self.clamp: bool | RectLike = clamp
        """What it stays inside: the map and its camera zones, nothing, or an `(x, y, w, h)`."""
        self.ease_ms: float = ease_ms
        """The time that a following camera takes to move into new bounds."""
        self.margin: float = margin
        """The world pixels kept in sight round each of several followed things."""
        self.min_zoom: float = min_zoom
        """The furthest that it zooms out to show several things."""
        self.pixel_snap: bool = pixel_snap
        """Whether the camera, sprites and layers move by world pixels, not screen pixels."""
        self._zoom_factor = self._framing = 1.0  # From zones and framing; from framing alone.
        self.zoom, self.topleft = zoom, (0, 0)
        self._followed: tuple[float, Point] | None = None  # When and where, last time.
        self._corner: Point | None = None  # Of the one thing that this frame follows.
        self._lead = self._shaken = (0.0, 0.0)
        self._ease, self._shakes = BoundsEase(), list[Shake]()
        self._snapping_for = (0, 0), 0.0, 0

    @property
    def zoom(self) -> float:
        """Screen pixels for each world pixel. Camera zones and framing scale it for a while."""
        return self._zoom

    @zoom.setter
    def zoom(self, zoom: Number) -> None:
        if not MIN_ZOOM <= zoom <= MAX_ZOOM:
            raise ValueError(f"zoom must be from 1/{1 / MIN_ZOOM:.0f} to {MAX_ZOOM}, not {zoom!r}")
        self._zoom = zoom if isinstance(zoom, int) else float(zoom)
        self._own_zoom = self._zoom if self._zoom_factor == 1 else self._zoom / self._zoom_factor

    @property
    def topleft(self) -> Point:
        """The world position at the top left of the screen."""
        return self._corner_or_center(0)

    @topleft.setter
    def topleft(self, point: PointLike) -> None:
        self._position, self._pivot = finite_point(point, "topleft"), 0.0

    @property
    def center(self) -> Point:
        """The world position in the middle of the screen."""
        return self._corner_or_center(0.5)

    @center.setter
    def center(self, point: PointLike) -> None:
        self._position, self._pivot = finite_point(point, "center"), 0.5

    @property
    def rect(self) -> Rect:
        """The world pixels in sight."""
        (left, top), (right, bottom) = self.topleft, self._corner_or_center(1)
        return Rect.from_edges(
            math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom)
        )

    @property
    def bounds(self) -> Rect | None:
        """What `clamp` keeps it inside."""
        return None if isinstance(self.clamp, bool) else as_rect(self.clamp)

    def pan(self, dx: Number, dy: Number) -> None:
        """Move by screen pixels."""
        x, y = self.center
        goal = x + float(dx) / self.zoom, y + float(dy) / self.zoom
        self.center = self._clamped(goal, self._outer_edges())

    def zoom_at(self, zoom: Number, screen: PointLike) -> None:
        """Change the zoom, keeping what is at a screen position there."""
        x, y = as_point(screen)
        dx, dy = x - self.size[0] / 2, y - self.size[1] / 2
        x, y = self.center
        x, y = x + dx / self.zoom, y + dy / self.zoom
        self.zoom = zoom
        self.center = self._clamped((x - dx / self.zoom, y - dy / self.zoom), self._outer_edges())

    def snap(self) -> None:
        """Go straight to the followed thing on the next frame, as after a teleport."""
        self._followed = None

    def shake(self, strength: Number | PointLike, ms: Number = 300) -> None:
        """Shake the picture by up to some world pixels: one number, or one for each axis.

        It starts on the next frame and dies away. Of several at once, the strongest shows.
        """
        both = strength if isinstance(strength, Iterable) else (strength, strength)
        if not 0 <= ms < math.inf:
            raise ValueError(f"ms must be a finite number, 0 or more; not {ms!r}")
        self._shakes.append(Shake(finite_point(both, "strength"), float(ms)))

    @cached_property
    def _snappers(self) -> tuple[AxisSnapper, AxisSnapper]:
        from tilewright.draw.snapping import AxisSnapper

        return AxisSnapper(), AxisSnapper()

    def _target_of(self, thing: Followable) -> CameraTarget:
        return target_of(thing)

    def _together(self, targets: list[CameraTarget]) -> list[CameraTarget]:
        return targets

    def _zone_at(self, point: Point) -> CameraZone | None:
        return None

    def _update(self, time_ms: float) -> None:
        """Move on to a frame's time."""
        self._corner = None
        if self.follow is not None and (things := each_followed(self.follow)):
            # Of several, an actor that has been removed is left out.
            things = [each for each in things if getattr(each, "alive", True)] or things
            self._track(self._together([self._target_of(each) for each in things]), time_ms)
        if self._shakes:
            self._advance_shakes(time_ms)

    def _track(self, targets: list[CameraTarget], time_ms: float) -> None:
        xs, ys = zip(*(target.center for target in targets), strict=True)
        point = (min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2
        last_ms, last_point = self._followed or (None, point)
        kept = 0.0  # Exponential in the time passed, so the path is the same at any frame rate.
        if last_ms is not None and self.smoothing_ms:
            kept = 0.5 ** (max(time_ms - last_ms, 0) / self.smoothing_ms)

        outer, zone, (x, y) = self._outer_edges(), self._zone_at(point), self.center
        wanted, zoom = (zone.rect.edges, zone.zoom) if zone else (outer, 1)
        self._ease.aim(wanted, zoom, self._view_at((x, y)), last_ms)
        self._ease.advance(time_ms, self.ease_ms)
        spread = (max(xs) - min(xs), max(ys) - min(ys)) if len(targets) > 1 else None
        self._rezoom(spread, kept)

        if last_ms is None:
            self._lead, goal = (0.0, 0.0), point
        else:
            goal = self._goal(point, last_point, (x, y))
        bounds = self._edges_of(zone, outer) if zone else self._widened(outer)
        self._ease.settle(bounds, self._view_at(self._clamped(goal, bounds)))
        goal_x, goal_y = self._clamped(goal, self._ease.edges)
        goal = goal_x + (x - goal_x) * kept, goal_y + (y - goal_y) * kept
        self.center = self._clamped(goal, self._ease.edges)
        self._followed = time_ms, point
        self._corner = targets[0].corner
        if last_ms is None:
            self._snapping_for = (0, 0), 0.0, 0

    def _goal(self, point: Point, last_point: Point, center: Point) -> Point:
        """The nearest centre that has the place that it looks at in the dead zone."""
        (reach_x, reach_y), (width, height) = as_point(self.look_ahead), as_point(self.dead_zone)
        # The lead grows with the distance moved, so a tap on a key swings nothing.
        self._lead = lead_x, lead_y = (
            _within(self._lead[0] + point[0] - last_point[0], 0, reach_x),
            _within(self._lead[1] + point[1] - last_point[1], 0, reach_y),
        )
        x, y = point[0] + lead_x, point[1] + lead_y
        return _within(center[0], x, width / 2), _within(center[1], y, height / 2)

    def _rezoom(self, spread: Point | None, kept: float) -> None:
        """Apply a zone's zoom, and zoom out far enough for targets that are `spread` apart."""
        zoom, framing = self._own_zoom * self._ease.zoom, 1.0
        if spread is not None and all(self.size):
            fits = (
                side / max(apart + free + 2 * (self.margin + lead), 1)
                for side, apart, free, lead in zip(
                    self.size,
                    spread,
                    as_point(self.dead_zone),
                    as_point(self.look_ahead),
                    strict=True,
                )
            )
            framing = min(max(min(fits), self.min_zoom) / zoom, 1)
        if abs(self._framing / framing - 1) > 1e-4:  # It must arrive, to end on a whole zoom.
            framing *= (self._framing / framing) ** kept
        self._framing, factor = framing, self._ease.zoom * framing
        if factor != self._zoom_factor:
            self._zoom_factor, self._zoom = factor, min(max(zoom * framing, MIN_ZOOM), MAX_ZOOM)

    def _advance_shakes(self, time_ms: float) -> None:
        started = (
            each._replace(started_ms=time_ms) if each.started_ms is None else each
            for each in self._shakes
        )
        self._shakes = [each for each in started if each.left_at(time_ms)]
        strongest = max(
            self._shakes,
            key=lambda each: each.left_at(time_ms) * math.hypot(*each.strength),
            default=None,
        )
        self._shaken = strongest.offset_at(time_ms) if strongest else (0.0, 0.0)

    def _viewport(self, exact: Viewport, step: int, following: bool = False) -> Viewport:
        """What is really drawn: a viewport, rounded to pixels and shaken."""
        left, top = topleft = exact.left, exact.top
        if following and self._corner is not None:
            left, top = self._snapped(topleft, self._corner, step)
        elif step and (left % step or top % step):
            left, top = nearest(left / step) * step, nearest(top / step) * step
        if self._shakes:
            pixel = step or 1 / self._zoom
            left += nearest(self._shaken[0] / pixel) * pixel
            top += nearest(self._shaken[1] / pixel) * pixel
        if (left, top) != topleft:
            return Viewport(left, top, self.size, self._zoom, step)
        exact.step = step
        return exact

    def _snapped(self, topleft: Point, corner: Point, step: int) -> Point:
        pixel, edges, snapped = step or 1 / self._zoom, self._ease.edges, []
        for axis, snapper in enumerate(self._snappers):
            if self._snapping_for != (self.size, self._zoom, step):
                snapper.reset()
            low, high = edges[axis], edges[axis + 2] - self.size[axis] / self._zoom
            exact, target, limits = (
                topleft[axis] / pixel,
                corner[axis] / pixel,
                (low / pixel, high / pixel),
            )
            rounded = snapper.snap(exact, target, limits, whole=bool(step))
            snapped.append(rounded * step if step else rounded / self._zoom)
        self._snapping_for = self.size, self._zoom, step
        return snapped[0], snapped[1]

    def _corner_or_center(self, pivot: float) -> Point:
        (x, y), share = self._position, (pivot - self._pivot) / self._zoom
        return x + self.size[0] * share, y + self.size[1] * share

    def _view_at(self, center: Point) -> Edges:
        (x, y), half = center, 0.5 / self._zoom
        dx, dy = self.size[0] * half, self.size[1] * half
        return x - dx, y - dy, x + dx, y + dy

    def _outer_edges(self) -> Edges:
        return UNBOUNDED if (bounds := self.bounds) is None else bounds.edges

    def _widened(self, edges: Edges) -> Edges:
        """Edges that are at least as far apart as the view's."""
        left, top, right, bottom = edges
        dx = max(self.size[0] / self._zoom - (right - left), 0) / 2
        dy = max(self.size[1] / self._zoom - (bottom - top), 0) / 2
        return left - dx, top - dy, right + dx, bottom + dy

    def _edges_of(self, zone: CameraZone, outer: Edges) -> Edges:
        """A zone's edges, widened to the view if need be and kept inside the map."""
        left, top, right, bottom = edges = zone.rect.edges
        first = self._view_at(self._clamped(self._clamped((left, top), edges), outer))
        last = self._view_at(self._clamped(self._clamped((right, bottom), edges), outer))
        return first[0], first[1], last[2], last[3]

    def _clamped(self, center: Point, edges: Edges) -> Point:
        """The nearest centre that shows nothing outside some edges. Narrow ones are centred."""
        (x, y), (left, top, right, bottom) = center, edges
        half_x = min(self.size[0] / self._zoom, right - left) / 2
        half_y = min(self.size[1] / self._zoom, bottom - top) / 2
        return min(max(x, left + half_x), right - half_x), min(
            max(y, top + half_y), bottom - half_y
        )


def _within(value: float, middle: float, reach: float) -> float:
    return min(max(value, middle - reach), middle + reach)
