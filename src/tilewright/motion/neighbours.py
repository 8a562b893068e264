"""Which cells touch, on every kind of grid."""

from functools import lru_cache

from tilewright.model.grids import Grid, StaggeredGrid
from tilewright.model.values import Cell

_SQUARE = ((1, 0), (0, 1), (-1, 0), (0, -1))
_CORNERS = ((1, 1), (-1, 1), (-1, -1), (1, -1))
_HEXAGON = ((1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1))


def axes_of(grid: Grid, x: int, y: int) -> Cell:
    """A cell in coordinates where a step to a neighbour is the same everywhere."""
    if not isinstance(grid, StaggeredGrid):
        return x, y
    along, line = (x, y) if grid.axis == "y" else (y, x)
    halves = 2 * along + grid.is_shifted(line)
    return (line + halves) // 2, (line - halves) // 2


def straight_count(grid: Grid) -> int:
    return 6 if grid.orientation == "hexagonal" else 4


@lru_cache(maxsize=256)
def _steps(grid: Grid, x: int, y: int) -> tuple[Cell, ...]:
    u, v = axes_of(grid, x, y)
    around = [(dx, dy) for dx in range(-2, 3) for dy in range(-2, 3)]
    by_axes = {axes_of(grid, x + dx, y + dy): (dx, dy) for dx, dy in around}
    ways = _HEXAGON if straight_count(grid) == 6 else _SQUARE + _CORNERS
    return tuple(by_axes[u + du, v + dv] for du, dv in ways)


def steps_from(grid: Grid, cell: Cell, diagonal: bool = False) -> tuple[Cell, ...]:
    """The steps across each edge, going round, then those across each corner. Hexagons have six."""
    steps = _steps(grid, cell[0] % 2, cell[1] % 2)
    return steps if diagonal else steps[: straight_count(grid)]
