"""Which maps can wrap round, and the period of each of their layers."""

from functools import lru_cache

from tilewright.errors import quoted
from tilewright.model.cell_layer import CellLayer
from tilewright.model.grids import Grid, IsometricGrid, StaggeredGrid
from tilewright.model.keywords import Wrap
from tilewright.model.periods import Period, SlantedPeriod
from tilewright.model.tile_layer import TileLayer
from tilewright.model.values import Cell, Pixel, Size

_LEAST_CELLS = 3  # With fewer, a step and the step back lead to the same cell.


def cell_period(wrap: Wrap, size: Size) -> Period:
    return Period(size[0] * (wrap != "down"), size[1] * (wrap != "across"))


@lru_cache(maxsize=64)
def pixel_period(grid: Grid, cells: Period) -> Period:
    if grid.orientation in ("isometric", "oblique"):
        across, down = _step(grid, (cells.x or 2, 0)), _step(grid, (0, cells.y or 2))
        return SlantedPeriod(across, down, grid.outline(0, 0)[0], (cells.x > 0, cells.y > 0))
    return Period(*_step(grid, cells))


def period_in_cells(grid: Grid, pixels: Period) -> Period:
    """For a layer, whose cells may not be the size of the map's."""
    two = pixel_period(grid, Period(2, 2)).laps
    return Period(2 * pixels.laps[0][0] // two[0][0], 2 * pixels.laps[1][1] // two[1][1])


def grid_obstacle(grid: Grid, cells: Period, pixel_size: Size | None) -> str | None:
    """Why a finite map of some shape cannot wrap, if it cannot."""
    if isinstance(grid, StaggeredGrid):
        lines, name = (cells.y, "rows") if grid.axis == "y" else (cells.x, "columns")
        if lines % 2:
            return f"its {name} are staggered, so it needs an even number of them, not {lines}"
    has_halves = isinstance(grid, IsometricGrid) and (grid.tile_width % 2 or grid.tile_height % 2)
    if has_halves and (cells.x % 2 or cells.y % 2):
        return "its diamonds have an odd size, so it needs an even number of them from seam to seam"
    pixels = pixel_period(grid, cells)
    if isinstance(pixels, SlantedPeriod):
        sides = zip(cells, (1, 1), strict=True)
    else:
        sides = zip(pixels, (grid.tile_width, grid.tile_height), strict=True)
    if any(0 < side < _LEAST_CELLS * cell for side, cell in sides):
        return f"it is less than {_LEAST_CELLS} tiles from seam to seam"
    if any(side not in (0, own) for side, own in zip(pixels, pixel_size or pixels, strict=True)):
        return "it ends inside a cell"
    return None


def _step(grid: Grid, cells: Cell) -> Pixel:
    (left, top), (right, bottom) = grid.anchor(0, 0), grid.anchor(*cells)
    return right - left, bottom - top


def layer_obstacle(layer: CellLayer, pixels: Period) -> str | None:
    """Why a layer keeps its map from wrapping, if it does."""
    from tilewright.model.tile_rules import TileRules

    name, grid = quoted(layer.name), layer.grid
    if (rules := TileRules.of(layer)) and rules.period != period_in_cells(grid, pixels):
        return (
            f"the autotiling of layer {name} does not look across the seam. LDtk's rules never do,"
            " and add_terrain's do only if wrap was set first"
        )
    if isinstance(layer, TileLayer) and layer.parallax_scaling and layer.parallax_scale != 1:
        return f"layer {name} has parallax scaling"
    if pixel_period(grid, period_in_cells(grid, pixels)) != pixels:
        return f"the cells of layer {name} do not fit it a whole number of times"
    return None
