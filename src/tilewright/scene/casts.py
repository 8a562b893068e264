"""The first wall or actor in the way of a ray or a box."""

import math
from collections.abc import Iterable

from tilewright.model.values import Point
from tilewright.motion import sight
from tilewright.motion.collision_world import CollisionWorld
from tilewright.motion.groups import GroupsLike, names_of
from tilewright.scene.actor import Actor, Hit, contact_of


def first_hit(
    collision: CollisionWorld,
    start: Point,
    end: Point,
    size: Point,
    plane: int,
    actors: bool | GroupsLike,
    ignore: Iterable[Actor],
) -> Hit | None:
    """`start` and `end` are those of the box's centre. A ray has no size."""
    entities = (each._entity for each in ignore)
    ignored = [each.index for each in entities if each.alive and each.host.collision is collision]
    groups = actors if isinstance(actors, bool) else names_of(actors)
    found = sight.cast(collision, start, end, plane, size, groups, ignored)
    if found is None:
        return None
    return Hit(found[0], math.dist(start, found[0]), contact_of(collision, found[1]))
