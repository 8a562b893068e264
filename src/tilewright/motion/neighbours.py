"""Which cells touch, on every kind of grid."""

from tilewright.model.grids import Grid
from tilewright.model.values import Cell


def axes_of(grid: Grid, x: int, y: int) -> Cell:
    """A cell in coordinates where a step to a neighbour is the same everywhere."""
    return grid._axes(x, y)


def straight_count(grid: Grid) -> int:
    return grid._edge_count


def steps_from(grid: Grid, cell: Cell, diagonal: bool = False) -> tuple[Cell, ...]:
    """The steps across each edge, going round, then those across each corner. Hexagons have six."""
    return grid._steps_from(cell, diagonal)
