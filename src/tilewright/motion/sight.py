"""Rays, line of sight and field of view. Walls stop sight; water, platforms and bodies do not."""

import itertools
import math

import numpy as np
from numpy.typing import NDArray

from tilewright.kernel.space import ARRIVED, Flag, Report
from tilewright.model.grids import StaggeredGrid
from tilewright.model.values import Cell, Point
from tilewright.model.world import Room
from tilewright.motion.collision_world import CollisionWorld
from tilewright.motion.neighbours import axes_of, steps_from, straight_count

MAX_RADIUS = 256


def cast_many(
    collision: CollisionWorld, start: Point, ends: NDArray[np.float64], plane: int = 0
) -> NDArray[np.float64]:
    """For each end, the share of the way there that is clear."""
    return collision.space.cast(start, ends, Flag.SOLID, plane)


def cast(
    collision: CollisionWorld, start: Point, end: Point, plane: int = 0
) -> tuple[Point, Report] | None:
    """Where the first wall is on the way from one point to another, and what it is."""
    if not all(map(math.isfinite, (*start, *end))):
        raise ValueError(f"a ray must be finite, not from {start} to {end}")
    share, report = collision.space.cast_one(start, end, Flag.SOLID, plane)
    point = start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share
    return None if report.what == ARRIVED else (point, report)


def field_of_view(
    collision: CollisionWorld, room: Room, eye: Point, radius: float, plane: int = 0
) -> set[Cell]:
    """The cells within `radius` cells whose centres can be seen, and the walls that face them."""
    if not 0 <= radius <= MAX_RADIUS:
        raise ValueError(f"radius must be from 0 to {MAX_RADIUS} cells, not {radius}")
    grid, away = room.tilemap.grid, _cells_within(collision, room, room.cell_at(eye), radius)
    centres = np.array([grid.center(*cell) for cell in away]).reshape(-1, 2) + room.position
    shares = cast_many(collision, eye, centres, plane)
    seen = {cell for cell, share in zip(away, shares, strict=True) if share == 1}

    def is_facing_wall(cell: Cell, centre: Point) -> bool:
        beside = ((cell[0] + dx, cell[1] + dy) for dx, dy in steps_from(grid, cell, True))
        if not any(other in seen and away[other] < away[cell] for other in beside):
            return False
        inside = cast(collision, centre, (centre[0] + 0.25, centre[1] + 0.25), plane)
        return inside is not None and math.dist(inside[0], centre) == 0

    hidden = (pair for pair in zip(away, centres.tolist(), strict=True) if pair[0] not in seen)
    return seen | {cell for cell, centre in hidden if is_facing_wall(cell, centre)}


def _cells_within(
    collision: CollisionWorld, room: Room, own: Cell, radius: float
) -> dict[Cell, float]:
    """Each with its distance in cells."""
    grid, area = room.tilemap.grid, room.tilemap.area
    reach = math.ceil(radius) * (2 if isinstance(grid, StaggeredGrid) else 1)
    columns, rows = (range(middle - reach, middle + reach + 1) for middle in own)
    own_u, own_v = axes_of(grid, *own)
    hexagonal, alone, away = straight_count(grid) == 6, len(collision.world) == 1, {}
    for cell in itertools.product(columns, rows):
        u, v = axes_of(grid, *cell)
        u, v = u - own_u, v - own_v
        far = max(abs(u), abs(v), abs(u + v)) if hexagonal else math.hypot(u, v)
        if far <= radius and (area.holds(*cell) or not alone):
            away[cell] = far
    return away
