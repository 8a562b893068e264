"""The part of a grid's walk that is in sight, found without looking at any cell.

On a fast GPU this is much of a frame's time, so all that a moving camera leaves alone is cached.
"""

import math
from functools import lru_cache
from typing import NamedTuple

from tilewright.kernel.atlas import Box
from tilewright.kernel.compose import CellGrid, Pair, Walk

Starts = tuple[int, int, int, int]

_FLOAT_ERROR = 2**-21  # Of a few operations in a shader, relative to their operands.
_KEPT = 1024


class Search(NamedTuple):
    """The cells that may cover a point: `counts` lines, and places in each, from the first.

    The first line is `ceil(dot((x, y, 1), to_line))`, for a point measured from the patch's first
    anchor. The first place is found likewise, measuring from that of its line.
    """

    to_line: tuple[float, float, float]
    to_place: tuple[float, float, float]
    counts: Pair


class Patch(NamedTuple):
    """The part of a lattice in sight: `lines` lines of `places` places, counted from 0.

    `indices` and `anchors` are where the walks' first two lines start.
    """

    lattice: "Lattice"
    first_line: int
    lines: int
    places: int
    indices: Starts
    anchors: Starts

    def box_of(self, first: int, end: int) -> Box:
        """All that some of the lines can draw on."""
        left, top, right, bottom = _box_of(self.lattice, first, end, self.places)
        x, y, _, _ = self.anchors
        return left + x, top + y, right + x, bottom + y

    def to_entry(self, mip_level: int) -> tuple[float, float, float, float]:
        """If upright, the same search from a canvas pixel: as indexed.frag takes it."""
        pixel, (x, y, _, _) = 1 << mip_level, self.anchors
        (_, by_y, line), (by_x, _, place), _ = search_of(self.lattice, self.lines, self.places)
        first = by_x * (pixel // 2 - x) + place + 1, by_y * (pixel // 2 - y) + line + 1
        return by_x * pixel, by_y * pixel, *first


class _Counter:
    """Along one of a walk's two directions, a point's number is `dot(by, point - start) / area`."""

    def __init__(self, by: Pair, area: int, starts: tuple[Pair, Pair]) -> None:
        self._by, self._area = (by if area > 0 else (-by[0], -by[1])), abs(area)
        self._low, self._high = sorted(self._by[0] * x + self._by[1] * y for x, y in starts)

    def within(self, left: int, top: int, right: int, bottom: int) -> Pair:
        """The first whole number that a point of the box may have, and one past the last."""
        by_x, by_y = self._by
        low_x, high_x = (left, right - 1) if by_x > 0 else (right - 1, left)
        low_y, high_y = (top, bottom - 1) if by_y > 0 else (bottom - 1, top)
        low, high = by_x * low_x + by_y * low_y, by_x * high_x + by_y * high_y
        return -((self._high - low) // self._area), (high - self._low) // self._area + 1


class Lattice:
    """A grid's geometry. `bounds` includes its spread."""

    def __init__(self, size: Pair, indices: Walk, anchors: Walk, bounds: Box, spread: Pair) -> None:
        self.size, self.indices, self.anchors = size, indices, anchors
        self.bounds, self.spread = bounds, spread
        (even, odd), step, advance = anchors
        self.cell_area = abs(_cross(step, advance)) / 2
        self.upright = step[1] == advance[0] == odd[0] - even[0] == 0
        """Whether lines are level, and places are in columns."""
        self.counters = _counters(anchors)
        self.held = [counter.within(0, 0, *size) for counter in _counters(indices)]


@lru_cache(8)  # A map's layers mostly share one lattice and one origin.
def patch_in(lattice: Lattice, clip: Box, mip_level: int, x: int, y: int) -> Patch | None:
    """The cells that may draw on a box of the canvas, when the grid is put at `(x, y)`."""
    left, top, right, bottom = lattice.bounds
    left, right = (clip[0] << mip_level) - right - x + 1, (clip[2] << mip_level) - left - x
    top, bottom = (clip[1] << mip_level) - bottom - y + 1, (clip[3] << mip_level) - top - y
    (places, pairs), (held_places, held_pairs) = lattice.counters, lattice.held
    place, end_place = _common(places.within(left, top, right, bottom), held_places)
    pair, end_pair = _common(pairs.within(left, top, right, bottom), held_pairs)
    if place >= end_place or pair >= end_pair:
        return None
    indices = _restarted(lattice.indices, pair, place, 0, 0)
    anchors = _restarted(lattice.anchors, pair, place, x, y)
    return Patch(lattice, 2 * pair, 2 * (end_pair - pair), end_place - place, indices, anchors)


def lattice_of(grid: CellGrid) -> Lattice | None:
    """`None` if it can draw nothing."""
    return _lattice_of(grid.shape, grid.indices, grid.anchors, grid.bounds, grid.spread)


@lru_cache(_KEPT)
def _lattice_of(
    shape: Pair, indices: Walk, anchors: Walk, bounds: Box, spread: Pair
) -> Lattice | None:
    left, top, right, bottom = bounds
    right, bottom = right + spread[0], bottom + spread[1]
    if not (all(shape) and _cross(anchors.step, anchors.advance) and right > left and bottom > top):
        return None
    return Lattice(shape[::-1], indices, anchors, (left, top, right, bottom), spread)


def _cross(a: Pair, b: Pair) -> int:
    return a[0] * b[1] - a[1] * b[0]


def _common(a: Pair, b: Pair) -> Pair:
    return a[0] if a[0] > b[0] else b[0], a[1] if a[1] < b[1] else b[1]


def _counters(walk: Walk) -> tuple[_Counter, _Counter]:
    """For places, and for pairs of lines."""
    starts, step, advance = walk
    area = _cross(step, advance)
    across, down = (advance[1], -advance[0]), (-step[1], step[0])
    return _Counter(across, area, starts), _Counter(down, area, starts)


def _restarted(walk: Walk, pair: int, place: int, x: int, y: int) -> Starts:
    """From a later place and pair of lines, and moved by `(x, y)`."""
    (even, odd), step, advance = walk
    x, y = x + pair * advance[0] + place * step[0], y + pair * advance[1] + place * step[1]
    return even[0] + x, even[1] + y, odd[0] + x, odd[1] + y


@lru_cache(_KEPT)
def _box_of(lattice: Lattice, first: int, end: int, places: int) -> Box:
    """Measured from the patch's first anchor."""
    walk, (left, top, right, bottom) = lattice.anchors, lattice.bounds
    x, y = walk.start[0]
    corners = [
        _restarted(walk, line >> 1, place, -x, -y)[slice(2, 4) if line & 1 else slice(2)]
        for line in {first, min(first + 1, end - 1), max(end - 2, first), end - 1}
        for place in (0, places - 1)
    ]
    xs, ys = zip(*corners, strict=True)
    return min(xs) + left, min(ys) + top, max(xs) + right, max(ys) + bottom


@lru_cache(_KEPT)
def search_of(lattice: Lattice, line_count: int, place_count: int) -> Search:
    (even, odd), step, advance = lattice.anchors
    left, top, right, bottom = lattice.bounds
    box = _box_of(lattice, 0, line_count, place_count)
    # Anchors lie on whole pixels, so half a pixel of slack brings in no more of them.
    slack = max(0.5, max(box[2] - box[0], box[3] - box[1]) * _FLOAT_ERROR)
    xs, ys = (1 - right - slack, slack - left), (1 - bottom - slack, slack - top)

    def along(by_x: float, by_y: float, shift: float = 0) -> tuple[tuple[float, float, float], int]:
        ends = [x * by_x + y * by_y - by for x in xs for y in ys for by in (0, shift)]
        return (by_x, by_y, min(ends)), math.ceil(max(ends) - min(ends) - 1e-9)

    per_line = 2 / _cross(step, advance)
    # Odd lines need not be midway between even ones.
    off_middle = _cross(step, (odd[0] - even[0], odd[1] - even[1])) * per_line - 1
    to_line, lines = along(-step[1] * per_line, step[0] * per_line, off_middle)
    to_place, places = along(1 / step[0], 0) if step[0] else along(0, 1 / step[1])
    return Search(to_line, to_place, (lines, places))
