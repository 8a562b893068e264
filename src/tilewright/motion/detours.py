"""Short ways round solid bodies, in pixels, that rejoin a path."""

import dataclasses
import itertools
import math

from tilewright.kernel.navigation import Query
from tilewright.model.values import Pixel, Rect
from tilewright.motion.bodies import Body
from tilewright.motion.collision_world import CollisionWorld
from tilewright.motion.nav_graph import NavAgent, NavGraph, cells_of
from tilewright.motion.routes import Route

_LOOK_AHEAD = 4  # Corners, within which a body is in the way.
_MOST_SKIPPED = 12  # Corners of the path.
_MARGIN = 3  # Cells, round what it must get past.
_MAKES_ROOM_MS = 700  # That one who has backed away waits, for the other to get by.


def bodies_across(collision: CollisionWorld, body: Body, start: Pixel, end: Pixel) -> list[Body]:
    """The solid bodies that may be in the way of a straight move."""
    size = body.rect.size
    found = collision.bodies_in(Rect.around([Rect(*start, *size), Rect(*end, *size)]))
    solid = (each for each in found if each is not body and each.solid is True)
    return [each for each in solid if not body.goes_through(each)]


def detour(collision: CollisionWorld, body: Body, route: Route) -> Route | None:
    """A path with a way round the first bodies on it; `None` if there are none, or no such way."""
    assert route._plan is not None
    box, ahead = body.rect, route.corners[route.index : route.index + _MOST_SKIPPED]
    legs = enumerate(zip([box.topleft, *ahead], ahead[:_LOOK_AHEAD], strict=False))
    crossed = ((index, bodies_across(collision, body, *leg)) for index, leg in legs)
    first, others = next((each for each in crossed if each[1]), (0, []))
    free = [index for index in range(first, len(ahead)) if others and body.fits(*ahead[index])]
    if not free:
        return None
    last = free[:2][-1]  # With a corner to spare, it comes back to its path at a slant.
    room = collision.room_at(body.center)
    grid, boxes = room.tilemap.grid, [Rect(*at, *box.size) for at in ahead[: last + 1]]
    spare = [box.size[axis] + max(each.rect.size[axis] for each in others) for axis in (0, 1)]
    area = Rect.around([box, *boxes]).grown(*spare)
    window = cells_of(room, area.grown(_MARGIN * grid.tile_width, _MARGIN * grid.tile_height))
    graph = NavGraph(collision, room, NavAgent.of(body), window, among=body)
    (start, start_offset), (goal, goal_offset) = map(graph.place_of, (box.topleft, ahead[last]))
    query = Query(start, goal, start_offset, goal_offset, body.plane, 1 << body.plane, True, True)
    query = graph.avoiding(query._replace(diagonal=True), route._plan.avoid)
    if (found := graph.nodes.find_path(query)) is None or not len(found.corners):
        return None
    return _rejoining(route, [box.topleft, *((x, y) for x, y in found.corners.tolist())], last + 1)


def retreat(body: Body, route: Route) -> Route | None:
    """A path that first backs away from its next corner, to make room; `None` if it cannot."""
    (x, y, width, height), (to_x, to_y) = body.rect, route._leg[1]
    back = math.atan2(y - to_y, x - to_x)
    for lengths, eighths in itertools.product((3, 1), (1, -1, 0, 2, -2)):
        angle = back + eighths * math.tau / 8
        dx, dy = round(lengths * width * math.cos(angle)), round(lengths * height * math.sin(angle))
        if body.can_move(dx, dy):
            new = _rejoining(route, [(x, y), (x + dx, y + dy), (x, y)], 0)
            new.waits = new.waits or [0] * len(new.corners)
            new.waits[1] = _MAKES_ROOM_MS
            return new
    return None


def _rejoining(route: Route, corners: list[Pixel], skipped: int) -> Route:
    assert route._plan is not None
    rest = slice(route.index + skipped, None)
    waits = [0.0] * len(corners) + route.waits[rest] if route.waits else []
    new = dataclasses.replace(route, corners=corners + route.corners[rest], waits=waits, index=1)
    # A retreat rejoins its path between two corners.
    new._plan = dataclasses.replace(route._plan, rejoins=len(corners) - (skipped > 0))
    return new
