"""The cells that can be seen from a point, on every kind of grid."""

import itertools
import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from tilewright.limits import MAX_COORDINATE
from tilewright.model.cell_sampling import Indices, centers_of, indices_in
from tilewright.model.grids import Grid, StaggeredGrid
from tilewright.model.values import Cell, Point, Rect
from tilewright.model.world import Room
from tilewright.motion.collision_world import CollisionWorld
from tilewright.motion.neighbours import axes_of, steps_from, straight_count
from tilewright.motion.sight import cast, cast_many

MAX_RADIUS = 256
_LONGEST_STEP = 2  # Rows or columns to a neighbour, on a staggered grid.
_GRAZE = 1e-3  # Radians by which a ray is turned to pass a corner.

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
    x, y = columns + area.x, rows + area.y
    if period := room.tilemap._cell_period:
        x, y = period.wrapped(x, y)
    return set(zip(x.tolist(), y.tolist(), strict=True))


def visible_mask(
    collision: CollisionWorld,
    room: Room,
    eye: Point,
    radius: float,
    plane: int = 0,
    through_walls: bool = False,
    past_corners: bool = False,
) -> tuple[Rect, Mask]:
    """The cells within `radius` cells whose centres can be seen, and the walls that face them.

    With `past_corners`, a ray that only grazes the corner of a wall goes on.
    """
    check_radius(radius)
    grid, own = room.tilemap.grid, room.cell_at(eye)
    period = 2 if isinstance(grid, StaggeredGrid) else 1
    first = own[0] % period, own[1] % period
    area, away, offsets = _surroundings(grid, first, math.ceil(radius) * period)
    area, near = area.moved(own[0] - first[0], own[1] - first[1]), away <= radius
    bounds = room.tilemap.area if len(collision.world) == 1 and not room.tilemap.infinite else area
    if seams := room.tilemap._cell_period:
        bounds = seams.widened(bounds, MAX_COORDINATE)
    if not bounds.contains(area):
        (left, top, right, bottom), (x, y) = bounds.edges, indices_in(area)
        near &= (x >= left) & (x < right) & (y >= top) & (y < bottom)
    if through_walls:
        return area, near
    centers, seen = offsets + room.center_of(own), np.zeros_like(near)
    seen[near] = is_clear = cast_many(collision, eye, centers[near], plane) == 1
    if is_clear.all():
        return area, seen
    facing = near & ~seen & (_least_beside(grid, area, np.where(seen, away, np.inf)) < away)
    seen[facing] = [_is_in_wall(collision, (x, y), plane) for x, y in centers[facing].tolist()]
    if past_corners and len(ends := centers[hidden := facing & ~seen]):
        rays = ends - eye
        aside = rays[:, ::-1] * (_GRAZE, -_GRAZE)
        shares = (cast_many(collision, eye, ends + by, plane) for by in (aside, -aside))
        seen[hidden] = np.maximum(*shares) == 1
    return area, seen


@lru_cache(maxsize=8)
def _surroundings(
    grid: Grid, own: Cell, reach: int
) -> tuple[Rect, NDArray[np.float64], NDArray[np.float64]]:
    """The cells round one, how far each is in cells, and its centre from that one's in pixels."""
    x, y = indices_in(area := Rect(*own, 1, 1).grown(reach, reach))
    return area, _distances(grid, own, x, y), np.dstack(centers_of(grid, x, y)) - grid.center(*own)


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
