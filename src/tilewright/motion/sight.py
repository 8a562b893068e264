"""Casts and line of sight. Walls stop a ray or a box, and what is opaque stops sight."""

import math
from collections.abc import Sequence

from tilewright.kernel import sight
from tilewright.kernel.casts import Sweep
from tilewright.kernel.lock import locked
from tilewright.kernel.space import ARRIVED, BUMPED, FROM_EDGE, Flag, Report
from tilewright.model.values import Point
from tilewright.motion.collision_world import CollisionWorld

_ENDLESS_RAY = 1024  # Cells. On a map with no edge, a ray ends there as if at one.


def can_see(collision: CollisionWorld, start: Point, end: Point, plane: int = 0) -> bool:
    """Whether nothing opaque is between two points."""
    return _cut_short(collision, start, end) is None and sight.can_see(
        collision.space, start, end, plane
    )


@locked
def cast(
    collision: CollisionWorld,
    start: Point,
    end: Point,
    plane: int = 0,
    size: Point = (0, 0),
    groups: bool | frozenset[str] = False,
    ignored: Sequence[int] = (),
) -> tuple[Point, Report] | None:
    """Where a ray, or the centre of a box, first meets something on its way, and what that is.

    Bodies count if they are in one of `groups`, or all do, but for those of the `ignored` indices.
    """
    cut = _cut_short(collision, start, end)
    (x, y), (to_x, to_y), (width, height) = start, cut or end, size
    corner, delta = (x - width / 2, y - height / 2), (to_x - x, to_y - y)
    sweep = Sweep(collision.space, corner, size, delta, plane)
    if width:
        found = sweep.against_walls()
    else:
        sweep.share, found = collision.space.cast_one(start, cut or end, Flag.SOLID, plane)
        found = None if found.what == ARRIVED else found
    if groups:
        mask = None if groups is True else collision.groups.mask(groups)
        found = sweep.against_bodies(mask, ignored) or found
    if found is None and cut:
        found = Report(0, BUMPED, FROM_EDGE, 0, 0, 0, 0, 0)
    share = sweep.share
    return found and ((x + delta[0] * share, y + delta[1] * share), found)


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
