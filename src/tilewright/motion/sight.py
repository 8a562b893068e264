"""Rays and line of sight. Walls stop a ray, and what is opaque stops sight."""

import math

from tilewright.kernel import sight
from tilewright.kernel.space import ARRIVED, BUMPED, FROM_EDGE, Flag, Report
from tilewright.model.values import Point
from tilewright.motion.collision_world import CollisionWorld

_ENDLESS_RAY = 1024  # Cells. On a map with no edge, a ray ends there as if at one.


def can_see(collision: CollisionWorld, start: Point, end: Point, plane: int = 0) -> bool:
    """Whether nothing opaque is between two points."""
    return _cut_short(collision, start, end) is None and sight.can_see(
        collision.space, start, end, plane
    )


def cast(
    collision: CollisionWorld, start: Point, end: Point, plane: int = 0
) -> tuple[Point, Report] | None:
    """Where the first wall is on the way from one point to another, and what it is."""
    cut = _cut_short(collision, start, end)
    end = cut or end
    share, report = collision.space.cast_one(start, end, Flag.SOLID, plane)
    if cut and report.what == ARRIVED:
        report = report._replace(what=BUMPED, source=FROM_EDGE)
    point = start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share
    return None if report.what == ARRIVED else (point, report)


def _cut_short(collision: CollisionWorld, start: Point, end: Point) -> Point | None:
    """Where a ray ends instead, if it is too long for a map with no edge."""
    if not all(map(math.isfinite, (*start, *end))):
        raise ValueError(f"a ray must be finite, not from {start} to {end}")
    if not collision.is_endless and collision.period is None:
        return None
    grid = collision.world.start.tilemap.grid
    longest = _ENDLESS_RAY * max(grid.tile_width, grid.tile_height) + sum(collision.period or ())
    if math.dist(start, end) <= longest:
        return None
    part = longest / math.dist(start, end)
    return start[0] + (end[0] - start[0]) * part, start[1] + (end[1] - start[1]) * part
