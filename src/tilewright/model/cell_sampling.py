"""Grid geometry and chunk lookups for whole arrays of points or cells at once."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from tilewright.model.chunks import Chunks
from tilewright.model.grids import Grid, IsometricGrid, SquareGrid, StaggeredGrid
from tilewright.model.values import Rect

Indices = NDArray[np.int64]
Positions = NDArray[np.float64]

_Value = TypeVar("_Value", bound=np.generic)
_ALWAYS_READ = 1 << 22  # Cells. A box this small is quicker to copy than to sort by chunk.


def cells_at(grid: Grid, x: Positions, y: Positions) -> tuple[Indices, Indices]:
    """`Grid.cell_at`, for arrays that broadcast together. So do the results."""
    if isinstance(grid, StaggeredGrid):
        return _staggered_cells_at(grid, x, y)
    width, height = grid.tile_width, grid.tile_height
    if isinstance(grid, IsometricGrid):
        across, down = (x - grid._corner(0, 0)[0]) / width, y / height
        return _floor(down + across), _floor(down - across)
    assert isinstance(grid, SquareGrid)
    if grid.skew is None:
        return _floor(x / width), _floor(y / height)
    skew_x, skew_y = grid.skew
    area = width * height - skew_x * skew_y
    return _floor((x * height - y * skew_x) / area), _floor((y * width - x * skew_y) / area)


def _staggered_cells_at(grid: StaggeredGrid, x: Positions, y: Positions) -> tuple[Indices, Indices]:
    flip = 1 if grid.axis == "y" else -1
    (along, down), (half, pitch) = (x, y)[::flip], grid.pitch[::flip]
    parity, row = int(grid.shifted == "even"), _floor(down / pitch)
    inside = (along - (row + parity & 1) * half) % (2 * half)
    row = row - ((down - row * pitch) * half < abs(inside - half) * grid._slant[::flip][1])
    column = _floor((along - (row + parity & 1) * half) / (2 * half))
    return (column, row) if grid.axis == "y" else (row, column)


def centers_of(grid: Grid, x: Indices, y: Indices) -> tuple[Positions, Positions]:
    """`Grid.center`, for arrays. Every grid repeats after two cells."""
    first = np.array([[grid.center(column, row) for column in (0, 1)] for row in (0, 1)])
    across, down = (np.subtract(grid.center(*cell), first[0, 0]) for cell in ((2, 0), (0, 2)))
    center_x, center_y = (
        first[..., axis][y & 1, x & 1] + (x >> 1) * across[axis] + (y >> 1) * down[axis]
        for axis in (0, 1)
    )
    return center_x, center_y


def cells_under(grid: Grid, pixels: Rect) -> Rect:
    """A range that holds every cell with a part in a box of pixels."""
    xs, ys = (pixels.left, pixels.right), (pixels.top, pixels.bottom)
    return Rect.around(Rect(*grid.cell_at(x, y), 1, 1) for x in xs for y in ys).grown(1, 1)


def indices_in(area: Rect) -> tuple[Indices, Indices]:
    """The x and the y of each cell of a range, as two `[y, x]` arrays."""
    y, x = np.indices((area.h, area.w), np.int64)
    return x + area.x, y + area.y


def values_at(chunks: Chunks[_Value], x: Indices, y: Indices) -> NDArray[_Value]:
    """The values of many cells, however far apart they are."""
    if not (x.size and y.size and chunks.arrays):
        return np.full(np.broadcast(x, y).shape, chunks.blank, chunks.dtype)
    left, top = int(x.min()), int(y.min())
    box = Rect.from_edges(left, top, int(x.max()) + 1, int(y.max()) + 1)
    if box.w * box.h <= _ALWAYS_READ:
        return chunks.read(box).take((y - top) * box.w + (x - left))
    side, keys = chunks.side, sorted(chunks.keys_in(box))
    stored = [chunks.arrays[key] for key in keys]
    stack = np.stack([*stored, np.full((side, side), chunks.blank, chunks.dtype)])
    numbers = np.array([*((column << 32) + row for column, row in keys), 2**63 - 1])
    wanted = (x // side << 32) + y // side
    found = np.searchsorted(numbers, wanted)
    values: NDArray[_Value] = stack[
        np.where(numbers[found] == wanted, found, -1), y % side, x % side
    ]
    return values


def _floor(values: Positions) -> Indices:
    return np.floor(values).astype(np.int64)
