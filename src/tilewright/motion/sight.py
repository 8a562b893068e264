"""Rays and line of sight. Walls stop sight; water, platforms and bodies do not."""

import math

import numpy as np
from numpy.typing import NDArray

from tilewright.kernel.space import ARRIVED, BUMPED, FROM_EDGE, Flag, Report
from tilewright.model.values import Point
from tilewright.motion.collision_world import CollisionWorld

_ENDLESS_RAY = 1024  # Cells. On a map with no edge, a ray ends there as if at one.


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
    has_no_edge = collision.is_endless or collision.period is not None
    if is_cut := has_no_edge and math.dist(start, end) > _longest_ray(collision):
        part = _longest_ray(collision) / math.dist(start, end)
        end = start[0] + (end[0] - start[0]) * part, start[1] + (end[1] - start[1]) * part
    share, report = collision.space.cast_one(start, end, Flag.SOLID, plane)
    if is_cut and report.what == ARRIVED:
        report = report._replace(what=BUMPED, source=FROM_EDGE)
    point = start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share
    return None if report.what == ARRIVED else (point, report)


def _longest_ray(collision: CollisionWorld) -> float:
    grid = collision.world.start.tilemap.grid
    return _ENDLESS_RAY * max(grid.tile_width, grid.tile_height) + sum(collision.period or ())
