"""The timed parts of a camera: bounds that ease, and shakes."""

import math
from typing import NamedTuple

from tilewright.model.values import Point

Edges = tuple[float, float, float, float]
"""Left, top, right and bottom, in world pixels."""

UNBOUNDED: Edges = (-math.inf, -math.inf, math.inf, math.inf)
_SMALL_CHANGE = 4  # World pixels. Bounds that creep along, as in a scrolling level, do not ease.
_SHAKE_HZ = 11, 13  # Under half of 30 frames a second, and unlike, so that it traces no line.


def smoothstep(share: float) -> float:
    """From 0 to 1, slowly at both ends."""
    return share * share * (3 - 2 * share)


class BoundsEase:
    """The edges that hold a camera, on their way from its old bounds to its new ones."""

    def __init__(self) -> None:
        self.edges = UNBOUNDED
        self.zoom = 1.0
        """The factor that a camera zone applies, which eases along with its edges."""
        self._wanted: tuple[Edges, float] = UNBOUNDED, 1.0
        self._start: tuple[Edges, float, float] | None = None  # Edges, zoom and time.
        self._changed_last_time = False
        self._share = 1.0

    def aim(self, bounds: Edges, zoom: float, seen: Edges, since_ms: float | None) -> None:
        """Head for some bounds from a view of `seen`; with no time to start from, be there."""
        old, old_zoom = self._wanted
        changed = zoom != old_zoom or any(
            a != b and abs(a - b) > _SMALL_CHANGE for a, b in zip(bounds, old, strict=True)
        )
        if since_ms is None:
            self._start = None
        elif changed and not self._changed_last_time:
            start = _inner(self.edges, _outer(seen, bounds))  # Only what holds it now has to move.
            self._start = start, self.zoom, since_ms
        self._wanted, self._changed_last_time = (bounds, zoom), changed and since_ms is not None

    def advance(self, now_ms: float, ease_ms: float) -> None:
        """Set `zoom` for a time."""
        zoom = self._wanted[1]
        if self._start is None or not 0 <= now_ms - self._start[2] < ease_ms:
            self._start, self.zoom = None, zoom
        else:
            self._share = smoothstep((now_ms - self._start[2]) / ease_ms)
            self.zoom = self._start[1] * (zoom / self._start[1]) ** self._share

    def settle(self, bounds: Edges, goal: Edges) -> None:
        """Set `edges`. One that gives way need go only as far as `goal`, the view it is after."""
        if self._start is None:
            self.edges = bounds
            return
        start = self._start[0]
        left, top, right, bottom = (
            a if a == b else a + (b - a) * self._share
            for a, b in zip(start, _inner(bounds, _outer(start, goal)), strict=True)
        )
        self.edges = left, top, right, bottom


def _inner(a: Edges, b: Edges) -> Edges:
    return max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])


def _outer(a: Edges, b: Edges) -> Edges:
    return min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3])


class Shake(NamedTuple):
    """A shaking of the picture that dies away. It depends on the time alone."""

    strength: Point
    ms: float
    started_ms: float | None = None

    def left_at(self, now_ms: float) -> float:
        """The share of its strength that remains."""
        age = 0 if self.started_ms is None else now_ms - self.started_ms
        return (1 - age / self.ms) ** 2 if 0 <= age < self.ms else 0

    def offset_at(self, now_ms: float) -> Point:
        turns = 0 if self.started_ms is None else math.tau * (now_ms - self.started_ms) / 1000
        (x, y), left = self.strength, self.left_at(now_ms)
        return x * left * math.cos(turns * _SHAKE_HZ[0]), y * left * math.cos(turns * _SHAKE_HZ[1])
