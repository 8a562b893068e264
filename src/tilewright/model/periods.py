"""The arithmetic of a map that wraps round, in pixels or in cells."""

import itertools
import math
import operator
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from tilewright.model.values import Pixel, Point, Rect

MOST_COPIES = 32  # Each way from the middle of a view.

_Coordinate = TypeVar("_Coordinate", int, float, NDArray[np.int64])
_Length = TypeVar("_Length", float, NDArray[np.float64])
_Value = TypeVar("_Value", bound=np.generic)


class Period(NamedTuple):
    """The distance after which a map repeats on each axis, or 0 where it does not."""

    x: int
    y: int

    @property
    def laps(self) -> tuple[Pixel, Pixel]:
        """The shifts to the next copy across and down, or (0, 0) where there is none."""
        return (self.x, 0), (0, self.y)

    def wrapped(self, x: _Coordinate, y: _Coordinate) -> tuple[_Coordinate, _Coordinate]:
        """The same place, inside the map."""
        return x % self.x if self.x else x, y % self.y if self.y else y

    def shift_towards(self, point: Point, other: Point) -> Pixel:
        """From a point to its copy that is nearest to another."""
        dx, dy = (
            side and math.floor((to - at) / side + 0.5) * side
            for side, at, to in zip(self, point, other, strict=True)
        )
        return dx, dy

    def laps_to(self, points: NDArray[np.float64]) -> NDArray[np.int64]:
        """From the map to the copy of it that holds each of some points."""
        return (points // np.maximum(self, 1) * self).astype(np.int64)

    def nearest(self, point: Point, other: Point) -> Point:
        """The copy of a point that is nearest to another."""
        dx, dy = self.shift_towards(point, other)
        return point[0] + dx, point[1] + dy

    def shifts(self, box: Sequence[float], area: Rect) -> list[Pixel]:
        """From an `(x, y, w, h)` to each of its copies that overlaps an area, row by row."""
        axes = []
        for side, at, size, start, length in zip(
            self, box[:2], box[2:], area.topleft, area.size, strict=True
        ):
            if not side:
                axes.append(range(at < start + length and at + size > start))
                continue
            first = math.floor((start - at - size) / side) + 1
            end = math.ceil((start + length - at) / side)
            spare = max((end - first) // 2 - MOST_COPIES, 0)
            axes.append(range((first + spare) * side, (end - spare) * side, side))
        return [(dx, dy) for dy, dx in itertools.product(axes[1], axes[0])]

    def parts(self, area: Rect) -> list[tuple[Rect, Pixel]]:
        """An area cut at the seams. Each part is moved into the map, and has the shift back."""
        axes = [
            [
                (max(start - shift, 0), min(end - shift, side), shift)
                for shift in range(start // side * side, end, side)
            ]
            if side
            else [(start, end, 0)]
            for side, start, end in zip(self, area.topleft, area.bottomright, strict=True)
        ]
        return [
            (Rect.from_edges(left, top, right, bottom), (dx, dy))
            for (left, right, dx), (top, bottom, dy) in itertools.product(*axes)
        ]

    def read(self, read: Callable[[Rect], NDArray[_Value]], area: Rect) -> NDArray[_Value]:
        """Any range of cells, through a function that reads those inside the map."""
        if not (area.w and area.h):
            return read(area)
        columns, rows = self.wrapped(
            np.arange(area.left, area.right, dtype=np.int64),
            np.arange(area.top, area.bottom, dtype=np.int64),
        )
        left, top = int(columns.min()), int(rows.min())
        cells = read(Rect.from_edges(left, top, int(columns.max()) + 1, int(rows.max()) + 1))
        return cells.take(rows - top, axis=0).take(columns - left, axis=1)

    def widened(self, rect: Rect, reach: int) -> Rect:
        """A box that goes on for `reach` each way, on the axes that wrap."""
        left, right = (-reach, reach) if self.x else (rect.left, rect.right)
        top, bottom = (-reach, reach) if self.y else (rect.top, rect.bottom)
        return Rect.from_edges(left, top, right, bottom)


class SlantedPeriod(Period):
    """The period in pixels of an isometric or oblique map, whose laps go along slanting sides.

    `x` and `y` are the laps' lengths. `across` and `down` are the laps themselves or, on an axis
    that does not wrap, any step along it. `corner` is where the two sides start.
    """

    across: Pixel
    down: Pixel
    corner: Point

    def __new__(
        cls, across: Pixel, down: Pixel, corner: Point, wraps: tuple[bool, bool]
    ) -> "SlantedPeriod":
        lengths = (round(math.hypot(*side)) for side in (across, down))
        self = super().__new__(cls, *map(operator.mul, lengths, wraps))
        self.across, self.down, self.corner = across, down, corner
        return self

    def __getnewargs__(self) -> tuple[Pixel, Pixel, Point, tuple[bool, bool]]:
        return self.across, self.down, self.corner, (self.x > 0, self.y > 0)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SlantedPeriod) and self.laps == other.laps

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.laps)

    @property
    def laps(self) -> tuple[Pixel, Pixel]:
        return self.across if self.x else (0, 0), self.down if self.y else (0, 0)

    def shift_towards(self, point: Point, other: Point) -> Pixel:
        """The nearest is the one that is fewest cells away."""
        i, j = self._in_sides(other[0] - point[0], other[1] - point[1])
        return self._shift(math.floor(i + 0.5), math.floor(j + 0.5))

    def laps_to(self, points: NDArray[np.float64]) -> NDArray[np.int64]:
        counts = np.column_stack(self._in_sides(*(points - self.corner).T))
        return np.asarray(np.floor(counts).astype(np.int64) @ np.array(self.laps))

    def shifts(self, box: Sequence[float], area: Rect) -> list[Pixel]:
        xs = area.left - box[0] - box[2], area.right - box[0]
        ys = area.top - box[1] - box[3], area.bottom - box[1]
        corners = [self._in_sides(x, y) for x in xs for y in ys]
        axes = []
        for length, counts in zip(self, zip(*corners, strict=True), strict=True):
            first, end = math.floor(min(counts)) + 1, math.ceil(max(counts))
            spare = max((end - first) // 2 - MOST_COPIES, 0)
            axes.append(range(first + spare, end - spare) if length else range(1))
        shifts = (self._shift(i, j) for j, i in itertools.product(axes[1], axes[0]))
        return [(dx, dy) for dx, dy in shifts if xs[0] < dx < xs[1] and ys[0] < dy < ys[1]]

    def widened(self, rect: Rect, reach: int) -> Rect:
        return Period(*map(any, zip(*self.laps, strict=True))).widened(rect, reach)

    def _shift(self, i: int, j: int) -> Pixel:
        across, down = self.laps
        return i * across[0] + j * down[0], i * across[1] + j * down[1]

    def _in_sides(self, x: _Length, y: _Length) -> tuple[_Length, _Length]:
        """So many of `across` and of `down`."""
        across, down = self.across, self.down
        area = across[0] * down[1] - across[1] * down[0]
        return (x * down[1] - y * down[0]) / area, (y * across[0] - x * across[1]) / area
