"""The part of a grid's walk that is in sight, found without looking at any cell."""

import math
from typing import NamedTuple

from tilewright.kernel.atlas import Box
from tilewright.kernel.compose import CellGrid, Pair, Walk

_FLOAT_ERROR = 2**-21  # Of a few operations in a shader, relative to their operands.


class Patch(NamedTuple):
    """`lines` lines of `places` places, which the walks count from 0. World pixels."""

    first_line: int
    lines: int
    places: int
    indices: Walk
    anchors: Walk
    reach: Box  # With the grid's spread.

    @property
    def cell_area(self) -> float:
        return abs(_cross(self.anchors.step, self.anchors.advance)) / 2

    @property
    def upright(self) -> bool:
        """Whether lines are level, and places are in columns."""
        (even, odd), step, advance = self.anchors
        return step[1] == advance[0] == odd[0] - even[0] == 0

    def box_of(self, first: int, end: int) -> Box:
        """All that some of the lines can draw on."""
        outermost = {first, min(first + 1, end - 1), max(end - 2, first), end - 1}
        corners = [_at(self.anchors, n, k) for n in outermost for k in (0, self.places - 1)]
        (xs, ys), (left, top, right, bottom) = zip(*corners, strict=True), self.reach
        return min(xs) + left, min(ys) + top, max(xs) + right, max(ys) + bottom


class Search(NamedTuple):
    """The cells that may cover a point: `counts` lines, and places in each, from the first.

    The first line is `ceil(dot((x, y, 1), to_line))`, for a point measured from the patch's first
    anchor. The first place is found likewise, measuring from that of its line.
    """

    to_line: tuple[float, float, float]
    to_place: tuple[float, float, float]
    counts: Pair


def _cross(a: Pair, b: Pair) -> int:
    return a[0] * b[1] - a[1] * b[0]


def _at(walk: Walk, line: int, place: int) -> Pair:
    (x, y), (_, (step_x, step_y), (advance_x, advance_y)) = walk.start[line & 1], walk
    pairs = line >> 1
    return x + pairs * advance_x + place * step_x, y + pairs * advance_y + place * step_y


def _extent(walk: Walk, area: Box) -> Box:
    """The first place and pair of lines that may lie in `area`, and one past the last."""
    across = _cross(walk.step, walk.advance)
    left, top, right, bottom = area
    corners = [
        (x - start_x, y - start_y)
        for start_x, start_y in walk.start
        for x in (left, right - 1)
        for y in (top, bottom - 1)
    ]
    places = [_cross(corner, walk.advance) / across for corner in corners]
    pairs = [_cross(walk.step, corner) / across for corner in corners]
    first = math.ceil(min(places)), math.ceil(min(pairs))
    return *first, math.floor(max(places)) + 1, math.floor(max(pairs)) + 1


def patch_in(grid: CellGrid, origin: Pair, area: Box) -> Patch | None:
    """The cells that may draw on `area`, when the grid is put at `origin`."""
    (left, top, right, bottom), (x, y) = grid.reach, origin
    right, bottom = right + grid.spread[0], bottom + grid.spread[1]
    anchors, indices = grid.anchors, grid.indices
    if not (grid.cells.size and _cross(*anchors[1:]) and right > left and bottom > top):
        return None
    near = area[0] - right - x + 1, area[1] - bottom - y + 1, area[2] - left - x, area[3] - top - y
    height, width = grid.cells.shape
    seen, held = _extent(anchors, near), _extent(indices, (0, 0, width, height))
    place, pair = map(max, seen[:2], held[:2])
    end_place, end_pair = map(min, seen[2:], held[2:])
    if place >= end_place or pair >= end_pair:
        return None

    def from_first(walk: Walk, dx: int, dy: int) -> Walk:
        even, odd = _at(walk, 2 * pair, place), _at(walk, 2 * pair + 1, place)
        return Walk(((even[0] + dx, even[1] + dy), (odd[0] + dx, odd[1] + dy)), *walk[1:])

    walks = from_first(indices, 0, 0), from_first(anchors, x, y)
    size = 2 * (end_pair - pair), end_place - place
    return Patch(2 * pair, *size, *walks, (left, top, right, bottom))


def search_of(patch: Patch) -> Search:
    (even, odd), step, advance = patch.anchors
    left, top, right, bottom = patch.reach
    box = patch.box_of(0, patch.lines)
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


def to_entry(patch: Patch, search: Search, level: int) -> tuple[float, float, float, float]:
    """For an upright patch, the same search from a canvas pixel: as indexed.frag takes it."""
    pixel, (x, y) = 1 << level, patch.anchors.start[0]
    (by_x, _, place), (_, by_y, line) = search.to_place, search.to_line
    first = by_x * (pixel // 2 - x) + place + 1, by_y * (pixel // 2 - y) + line + 1
    return by_x * pixel, by_y * pixel, *first
