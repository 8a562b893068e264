"""Which maps can wrap round, and the period of each of their layers."""

from tilewright.errors import quoted
from tilewright.model.cell_layer import CellLayer
from tilewright.model.grids import Grid, SquareGrid, StaggeredGrid
from tilewright.model.keywords import Wrap
from tilewright.model.periods import Period
from tilewright.model.tile_layer import TileLayer
from tilewright.model.values import Size

_LEAST_CELLS = 3  # With fewer, a step and the step back lead to the same cell.


def cell_period(wrap: Wrap, size: Size) -> Period:
    return Period(size[0] * (wrap != "down"), size[1] * (wrap != "across"))


def pixel_period(grid: Grid, cells: Period) -> Period:
    (left, top), (right, bottom) = grid.anchor(0, 0), grid.anchor(*cells)
    return Period(right - left, bottom - top)


def period_in_cells(grid: Grid, pixels: Period) -> Period:
    """For a layer, whose cells may not be the size of the map's."""
    two = pixel_period(grid, Period(2, 2))
    return Period(2 * pixels.x // two.x, 2 * pixels.y // two.y)


def grid_obstacle(grid: Grid, cells: Period, pixel_size: Size | None) -> str | None:
    """Why a finite map of some shape cannot wrap, if it cannot."""
    if isinstance(grid, StaggeredGrid):
        lines, name = (cells.y, "rows") if grid.axis == "y" else (cells.x, "columns")
        if lines % 2:
            return f"its {name} are staggered, so it needs an even number of them, not {lines}"
    elif not isinstance(grid, SquareGrid) or grid.skew is not None:
        return "the edges of an isometric or oblique map slant"
    pixels = pixel_period(grid, cells)
    tile = grid.tile_width, grid.tile_height
    if any(0 < side < _LEAST_CELLS * cell for side, cell in zip(pixels, tile, strict=True)):
        return f"it is less than {_LEAST_CELLS} tiles from seam to seam"
    if any(side not in (0, own) for side, own in zip(pixels, pixel_size or pixels, strict=True)):
        return "it ends inside a cell"
    return None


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
