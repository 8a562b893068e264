"""The cells that can be seen from a point, on every kind of grid."""

import itertools
import math

import numpy as np
from numpy.typing import NDArray

from tilewright.model.cell_sampling import Indices, centers_of, indices_in
from tilewright.model.grids import Grid, StaggeredGrid
from tilewright.model.values import Cell, Point, Rect
from tilewright.model.world import Room
from tilewright.motion.collision_world import CollisionWorld
from tilewright.motion.neighbours import axes_of, steps_from, straight_count
from tilewright.motion.sight import cast, cast_many

MAX_RADIUS = 256
_LONGEST_STEP = 2  # Rows or columns to a neighbour, on a staggered grid.

Mask = NDArray[np.bool_]


def check_radius(radius: float) -> None:
    if not 0 <= radius <= MAX_RADIUS:
        raise ValueError(f"radius must be from 0 to {MAX_RADIUS} cells, not {radius}")


def field_of_view(
    collision: CollisionWorld, room: Room, eye: Point, radius: float, plane: int = 0
) -> set[Cell]:
    """`visible_mask`, as a set."""
    area, seen = visible_mask(collision, room, eye, radius, plane)
    rows, columns = np.nonzero(seen)
    return set(zip((columns + area.x).tolist(), (rows + area.y).tolist(), strict=True))


def visible_mask(
    collision: CollisionWorld,
    room: Room,
    eye: Point,
    radius: float,
    plane: int = 0,
    through_walls: bool = False,
) -> tuple[Rect, Mask]:
    """The cells within `radius` cells whose centres can be seen, and the walls that face them."""
    check_radius(radius)
    grid, own = room.tilemap.grid, room.cell_at(eye)
    reach = math.ceil(radius) * (2 if isinstance(grid, StaggeredGrid) else 1)
    area = Rect(*own, 1, 1).grown(reach, reach)
    x, y = indices_in(area)
    away = _distances(grid, own, x, y)
    near = away <= radius
    if len(collision.world) == 1 and not room.tilemap.infinite:
        left, top, right, bottom = room.tilemap.area.edges
        near &= (x >= left) & (x < right) & (y >= top) & (y < bottom)
    if through_walls:
        return area, near
    centers, seen = np.dstack(centers_of(grid, x, y)) + room.position, np.zeros_like(near)
    seen[near] = cast_many(collision, eye, centers[near], plane) == 1
    facing = near & ~seen & (_least_beside(grid, area, np.where(seen, away, np.inf)) < away)
    seen[facing] = [_is_in_wall(collision, (x, y), plane) for x, y in centers[facing].tolist()]
    return area, seen


def _distances(grid: Grid, own: Cell, x: Indices, y: Indices) -> NDArray[np.float64]:
    """In cells. `axes_of` is plain arithmetic, so it takes arrays."""
    (u, v), (own_u, own_v) = axes_of(grid, x, y), axes_of(grid, *own)  # type: ignore[arg-type]
    du, dv = np.asarray(u - own_u, float), np.asarray(v - own_v, float)
    if straight_count(grid) == 6:
        return np.asarray(np.abs([du, dv, du + dv]).max(axis=0))
    return np.asarray(np.sqrt(du * du + dv * dv))


def _least_beside(grid: Grid, area: Rect, values: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each cell, the least value of those that touch it by an edge or a corner."""
    pad, least = _LONGEST_STEP, np.empty_like(values)
    padded = np.full((area.h + 2 * pad, area.w + 2 * pad), np.inf)
    padded[pad:-pad, pad:-pad] = values
    period = 2 if isinstance(grid, StaggeredGrid) else 1
    for row, column in itertools.product(range(period), repeat=2):
        beside = [
            padded[pad + dy :, pad + dx :][row : area.h : period, column : area.w : period]
            for dx, dy in steps_from(grid, (area.x + column, area.y + row), diagonal=True)
        ]
        least[row::period, column::period] = np.min(beside, axis=0)
    return least


def _is_in_wall(collision: CollisionWorld, point: Point, plane: int) -> bool:
    hit = cast(collision, point, (point[0] + 0.25, point[1] + 0.25), plane)
    return hit is not None and hit[0] == point
