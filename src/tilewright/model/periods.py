"""The arithmetic of a map that wraps round, in pixels or in cells."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from tilewright.model.values import Pixel, Point, Rect

MOST_COPIES = 32  # Each way from the middle of a view.

_Coordinate = TypeVar("_Coordinate", int, float, NDArray[np.int64])
_Value = TypeVar("_Value", bound=np.generic)


class Period(NamedTuple):
    """The distance after which a map repeats on each axis, or 0 where it does not."""

    x: int
    y: int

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
