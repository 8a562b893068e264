"""How a body's box lies on a grid's cells."""

import itertools
import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from tilewright.model.grids import Grid
from tilewright.model.values import Pixel, Point, Size

_PLACES = ((0, 0), (1, 0), (0, 1), (1, 1))  # Every grid repeats after two cells.


def corner_on(grid: Grid, size: Size, x: int, y: int) -> Pixel:
    """A box's top left when it is centred on a cell."""
    center_x, center_y = grid.center(x, y)
    return math.floor(center_x - size[0] / 2), math.floor(center_y - size[1] / 2)


@lru_cache(maxsize=256)
def fits_in_a_cell(grid: Grid, size: Size) -> bool:
    """Whether a centred box has the middle of each of its pixels in the cell."""
    left, top = corner_on(grid, size, 0, 0)
    xs, ys = (left + 0.5, left + size[0] - 0.5), (top + 0.5, top + size[1] - 0.5)
    return all(grid.cell_at(x, y) == (0, 0) for x in xs for y in ys)


@lru_cache(maxsize=64)
def cell_shapes(grid: Grid, size: Size) -> tuple[int, NDArray[np.int32]]:
    """Where a box's top left may be, from `corner_on`, for its centre to be in a cell.

    Returns the first row and, by the cell's place and row, the first column and that past the last.
    """
    found = [_rows_of(grid, size, *place) for place in _PLACES]
    top, bottom = min(map(min, found)), max(map(max, found))
    shapes = [[rows.get(y, (0, 0)) for y in range(top, bottom + 1)] for rows in found]
    return top, np.array(shapes, np.int32)


def _rows_of(grid: Grid, size: Size, x: int, y: int) -> dict[int, tuple[int, int]]:
    left, top = corner_on(grid, size, x, y)
    center_x, center_y = left + size[0] / 2, top + size[1] / 2
    outline = [(at[0] - center_x, at[1] - center_y) for at in grid.outline(x, y)]
    heights, rows = [at[1] for at in outline], {}
    for row in range(math.ceil(min(heights)), math.floor(max(heights)) + 1):
        crossings = _crossings(outline, row)
        first, last = math.floor(min(crossings)), math.ceil(max(crossings))
        # `cell_at` has the last word on a position that is right on an edge.
        while first <= last and grid.cell_at(center_x + first, center_y + row) != (x, y):
            first += 1
        while first <= last and grid.cell_at(center_x + last, center_y + row) != (x, y):
            last -= 1
        if first <= last:
            rows[row] = first, last + 1
    return rows or {0: (0, 1)}


def _crossings(outline: list[Point], y: int) -> list[float]:
    return [
        x0 + (y - y0) * (x1 - x0) / (y1 - y0)
        for (x0, y0), (x1, y1) in itertools.pairwise([*outline, outline[0]])
        if y0 != y1 and min(y0, y1) <= y <= max(y0, y1)
    ]
