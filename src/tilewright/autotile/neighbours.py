"""The eight neighbours of a cell on any grid, clockwise from the top.

On a staggered or hexagonal grid the top is the upper right, as in Tiled.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.model.cell_masks import CellMask
from tilewright.model.grids import Grid, StaggeredGrid
from tilewright.model.values import Cell, Rect

_SQUARE = (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)


class Neighbours(NamedTuple):
    """The step from a cell to each of its neighbours.

    `steps[line % 2, direction]` is an x and a y. A line is a row, or a staggered column.
    """

    steps: NDArray[np.int32]
    lines_are_columns: bool
    reach: Cell

    def steps_in(self, area: Rect) -> NDArray[np.int32]:
        """With lines counted from an area's top left."""
        is_odd = area[0 if self.lines_are_columns else 1] % 2
        return self.steps[::-1].copy() if is_odd else self.steps

    def grown(self, area: Rect, rings: int = 1) -> Rect:
        return area.grown(self.reach[0] * rings, self.reach[1] * rings)

    def around(self, cells: NDArray[np.bool_], area: Rect) -> NDArray[np.uint8]:
        """For each cell of an area, a bit for each neighbour that is set. `cells` is `grown`."""
        (left, top), (width, height) = self.reach, area.size
        lines = []
        for steps in self.steps_in(area)[: 1 if self.reach == (1, 1) else 2].tolist():
            bits = np.zeros((height, width), np.uint8)
            for dx, dy in reversed(steps):
                bits += bits
                bits |= cells[top + dy : top + dy + height, left + dx : left + dx + width]
            lines.append(bits)
        odd = np.s_[:, 1::2] if self.lines_are_columns else np.s_[1::2]
        lines[0][odd] = lines[-1][odd]
        return lines[0]


@lru_cache(maxsize=16)
def neighbours_on(grid: Grid) -> Neighbours:
    if not isinstance(grid, StaggeredGrid):
        return Neighbours(np.array([_SQUARE, _SQUARE], np.int32), False, (1, 1))
    by_columns, steps = grid.axis == "x", []
    for line in (0, 1):
        for dx, dy in _SQUARE:
            right, down = dx - dy, dx + dy  # In half cells.
            along, lines = (down, right) if by_columns else (right, down)
            cells = (along + grid.is_shifted(line) - grid.is_shifted(line + lines)) // 2
            steps.append((lines, cells) if by_columns else (cells, lines))
    reach = (2, 1) if by_columns else (1, 2)
    return Neighbours(np.array(steps, np.int32).reshape(2, 8, 2), by_columns, reach)


def dilated(region: CellMask, radius: int) -> CellMask:
    """With every cell that is within `radius` of one, across and down."""
    area = region.area.grown(radius, radius)
    mask = region.over(area)
    for _ in range(radius):
        for lines in mask, mask.T:
            lines[1:] |= lines[:-1].copy()
            lines[:-1] |= lines[1:].copy()
    return CellMask(area, mask)
