"""The cells that can be seen from a point, on every kind of grid."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.kernel import sight
from tilewright.limits import MAX_COORDINATE
from tilewright.model.cell_masks import CellMask, VisibleCells
from tilewright.model.cell_sampling import Indices, centers_of, indices_in
from tilewright.model.grids import Grid, StaggeredGrid
from tilewright.model.periods import Period
from tilewright.model.values import Cell, Point, Rect, Size
from tilewright.model.world import Room
from tilewright.motion.collision_world import CollisionWorld

MAX_RADIUS = 256

Mask = NDArray[np.bool_]


class _Window(NamedTuple):
    """The cells within some reach of one of the four at a grid's corner."""

    area: Rect
    cells: sight.Surroundings
    center: Point
    """That cell's, in pixels."""
    across: Point
    """With `down`, the pixels to the cell that is two further on."""
    down: Point
    reach: Size
    """The pixels from its centre to the furthest edge of a cell that is in reach."""


def check_radius(radius: float) -> None:
    if not 0 <= radius <= MAX_RADIUS:
        raise ValueError(f"radius must be from 0 to {MAX_RADIUS} cells, not {radius}")


def visible_cells(
    collision: CollisionWorld, room: Room, own: Cell, eye: Point | None, radius: float, plane: int
) -> VisibleCells:
    """`visible_mask`, with the cells beyond a seam brought back into the map."""
    area, mask = visible_mask(collision, room, own, eye, radius, plane)
    if period := room.tilemap._cell_period:
        area, mask = _folded(CellMask(area, mask), period)
    return VisibleCells(mask, (area.x, area.y))


def visible_mask(
    collision: CollisionWorld,
    room: Room,
    own: Cell,
    eye: Point | None,
    radius: float,
    plane: int = 0,
    through_walls: bool = False,
    past_corners: bool = False,
) -> tuple[Rect, Mask]:
    """The cells within `radius` of `own` whose centres can be seen, and the walls that face them.

    `eye` is a world position in that cell, by default its centre. With `past_corners`, a line of
    sight that only grazes the corner of a wall goes on.
    """
    check_radius(radius)
    (column, row), tilemap = own, room.tilemap
    window = _window(tilemap.grid, column & 1, row & 1, math.ceil(radius))
    left, top, width, height = window.area
    area = whole = Rect(left + (column & -2), top + (row & -2), width, height)
    if not tilemap.infinite and len(collision.world) == 1:
        seams = tilemap._cell_period
        area = area.clip(seams.widened(tilemap.area, MAX_COORDINATE) if seams else tilemap.area)
    x, y = area.x - whole.x + sight.RING, area.y - whole.y + sight.RING
    if through_walls or not (area.w and area.h):
        return area, window.cells.away[y : y + area.h, x : x + area.w] <= np.float32(radius)
    center, part = _center(window, room, column, row), (x, y, area.w, area.h)
    return area, sight.field_of_view(
        collision.space, window.cells, part, eye or center, center, radius, plane, past_corners
    )


def center_and_reach(room: Room, own: Cell, radius: float) -> tuple[Point, Size]:
    """The world position of a cell's centre, and the pixels from there to the edge of its view."""
    window = _window(room.tilemap.grid, own[0] & 1, own[1] & 1, math.ceil(radius))
    return _center(window, room, *own), window.reach


def _center(window: _Window, room: Room, column: int, row: int) -> Point:
    """`room.center_of`, several times as fast."""
    (x, y), across, down = window[2:5]
    return (
        x + (column >> 1) * across[0] + (row >> 1) * down[0] + room.position[0],
        y + (column >> 1) * across[1] + (row >> 1) * down[1] + room.position[1],
    )


def _folded(cells: CellMask, period: Period) -> CellMask:
    """On an axis where they lie across a seam, the result is as long as the map."""
    if not cells.mask.size:
        return cells
    parts = period.parts(cells.area)
    area = Rect.around(inside for inside, _ in parts)
    mask = np.zeros((area.h, area.w), np.bool_)
    for inside, shift in parts:
        mask[inside.slices_in(area)] |= cells.mask[inside.moved(*shift).slices_in(cells.area)]
    return CellMask(area, mask)


@lru_cache(maxsize=64)
def _window(grid: Grid, column: int, row: int, reach: int) -> _Window:
    own, (x, y) = (column, row), grid.center(column, row)
    lines = 2 * reach if isinstance(grid, StaggeredGrid) else reach
    near = Rect(column, row, 1, 1).grown(lines, lines)
    in_reach = CellMask(near, _distances(grid, own, *indices_in(near)) <= reach).cropped()
    assert in_reach is not None
    ringed = in_reach.area.grown(sight.RING, sight.RING)
    columns, rows = indices_in(ringed)
    away, (xs, ys) = _distances(grid, own, columns, rows), centers_of(grid, columns, rows)
    xs, ys = xs - x, ys - y
    reach_x, reach_y = (math.ceil(abs(each[away <= reach]).max()) for each in (xs, ys))
    corners = ((ringed.x + dx, ringed.y + dy) for dy in (0, 1) for dx in (0, 1))
    steps = [grid._steps_from(cell, diagonal=True) for cell in corners]
    right, below = grid.center(column + 2, row), grid.center(column, row + 2)
    cells = sight.Surroundings(xs, ys, away, (reach_x, reach_y), steps)
    across, down = (right[0] - x, right[1] - y), (below[0] - x, below[1] - y)
    cell = grid.bounds(Rect(0, 0, 1, 1))
    pixels = reach_x + cell.w // 2 + 2, reach_y + cell.h // 2 + 2
    return _Window(in_reach.area, cells, (x, y), across, down, pixels)


def _distances(grid: Grid, own: Cell, x: Indices, y: Indices) -> NDArray[np.float64]:
    """In cells. `_axes` is plain arithmetic, so it takes arrays."""
    (u, v), (own_u, own_v) = grid._axes(x, y), grid._axes(*own)  # type: ignore[arg-type]
    du, dv = np.asarray(u - own_u, float), np.asarray(v - own_v, float)
    if grid._edge_count == 6:
        return np.asarray(np.abs([du, dv, du + dv]).max(axis=0))
    return np.asarray(np.sqrt(du * du + dv * dv))
