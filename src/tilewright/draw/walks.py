"""From a grid's geometry to the walk over its cells that the kernel makes."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from tilewright.kernel.atlas import PackedPixels
from tilewright.kernel.compose import CellGrid, Walk
from tilewright.model.grids import DrawingOrder
from tilewright.model.values import Cell, Rect


def _sum(a: Cell, b: Cell, times: int = 1) -> Cell:
    return a[0] + times * b[0], a[1] + times * b[1]


def anchor_walk(order: DrawingOrder, anchor: Callable[[int, int], Cell]) -> Walk:
    """The anchors of the cells that `order` visits."""
    even, odd = order.start
    first = anchor(*even)
    step, advance = (_sum(anchor(*_sum(even, by)), first, -1) for by in (order.step, order.advance))
    return Walk((first, anchor(*odd)), step, advance)


def _thinning(anchors: Walk, cell_size: Cell, pixel: int) -> tuple[int, int, Cell]:
    """The places and line pairs between visited cells, and how far a tile grows to fill in."""
    (along, slope), (lean, down) = (map(abs, by) for by in (anchors.step, anchors.advance))
    if slope:  # Upright pixels cover a slanted grid only if they overlap.
        places, line_pairs = pixel // 2 // max(along, slope), pixel // 2 // max(down, lean)
        size = pixel, pixel
    else:
        # Even lines alone are enough only if a tile can grow to reach its neighbour.
        places, line_pairs = pixel // along, pixel // down * (along <= max(pixel, cell_size[0]))
        width = max(places, 1) * along
        size = (width, line_pairs * down) if line_pairs else (width - along + cell_size[0], 0)
    spread = max(size[0] - cell_size[0], 0), max(size[1] - cell_size[1], 0)
    return max(places, 1), line_pairs, spread


def cell_grid(
    cells: PackedPixels,
    origin: Cell,
    order: DrawingOrder,
    anchor: Callable[[int, int], Cell],
    cell_size: Cell,
    bounds: Rect,
    mip_level: int,
) -> CellGrid:
    """Where several cells fall in one canvas pixel, the walk visits only about one of them."""
    places, line_pairs, spread = _thinning(anchor_walk(order, anchor), cell_size, 1 << mip_level)
    (even, odd), step, advance = order
    if line_pairs:  # Only even lines are left, which is also the right shape for staggered grids.
        odd, advance = _sum(even, advance, line_pairs), _sum((0, 0), advance, 2 * line_pairs)
    order = DrawingOrder((even, odd), _sum((0, 0), step, places), advance)
    indices = Walk((_sum(even, origin, -1), _sum(odd, origin, -1)), order.step, order.advance)
    return CellGrid(cells, indices, anchor_walk(order, anchor), bounds.edges, spread, None, origin)


def first_line_below(
    anchors: Walk, x: NDArray[np.float64], y: NDArray[np.float64]
) -> NDArray[np.float64]:
    """For each point, the first line of a downward walk whose anchors lie below it."""
    (step_x, step_y), (advance_x, advance_y) = anchors.step, anchors.advance
    area = step_x * advance_y - step_y * advance_x
    across = step_x * y - step_y * x if step_y else step_x * y
    (even_x, even_y), (odd_x, odd_y) = anchors.start
    even = np.floor((across - (step_x * even_y - step_y * even_x)) / area)
    odd = np.floor((across - (step_x * odd_y - step_y * odd_x)) / area)
    lines: NDArray[np.float64] = 2 * np.minimum(even, odd + 0.5) + 2
    return lines
