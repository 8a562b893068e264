"""Bodies that carry others."""

import math

from tilewright.kernel.lock import locked
from tilewright.kernel.space import Flag
from tilewright.model.values import Pixel, Rect
from tilewright.motion.bodies import Body, check_position
from tilewright.motion.collision_world import CollisionWorld
from tilewright.motion.routes import Route


@locked
def carry(collision: CollisionWorld, platform: Body, dx: float, dy: float) -> list[Body]:
    state = platform.state
    x, y = state.x + state.rest_x + dx, state.y + state.rest_y + dy
    check_position(x, y)
    goal = round(x), round(y)
    crushed = _carry_to(collision, platform, goal)
    platform.state.rest_x, platform.state.rest_y = x - goal[0], y - goal[1]
    return crushed


def step_along(platform: Body, route: Route, ms: float) -> tuple[float, float, bool]:
    (goal_x, goal_y), state = route.corners[route.index], platform.state
    dx, dy = goal_x - state.x - state.rest_x, goal_y - state.y - state.rest_y
    share = min(route.speed * ms / 1000 / (math.hypot(dx, dy) or 1), 1)
    return dx * share, dy * share, share == 1 or not (dx or dy)


def _carry_to(collision: CollisionWorld, platform: Body, goal: Pixel) -> list[Body]:
    crushed = []
    # In hops no longer than itself, so that it passes through nobody.
    while (box := platform.rect).topleft != goal:
        dx = min(max(goal[0] - box.x, -box.w), box.w)
        dy = min(max(goal[1] - box.y, -box.h), box.h)
        crushed += _hop(collision, platform, dx, 0 if dx else dy)
    return list(dict.fromkeys(crushed))


def _hop(collision: CollisionWorld, platform: Body, dx: int, dy: int) -> list[Body]:
    old, kind = platform.rect, platform.solid
    new = old.moved(dx, dy)
    near = collision.bodies_in(Rect.around([old.grown(0, 1), new])) if kind else []
    pushes = {body: push for body in near if (push := _push_for(body, platform, dx, dy))}
    platform.solid = False
    for body, push in pushes.items():
        body.shift(*push)
    platform.place(*new.topleft)
    platform.solid = kind
    return [body for body in pushes if kind is True and body.rect.overlap(new)]


def _push_for(body: Body, platform: Body, dx: int, dy: int) -> Pixel | None:
    """How far a platform's hop along one axis moves a body."""
    box, old = body.rect, platform.rect
    if body.plane != platform.plane or body.passes(Flag.SOLID) or box.overlap(old):
        return None
    new = old.moved(dx, dy)
    lifted = dy < 0 and body.state.collision_mask & Flag.ONE_WAY
    if box.overlap(new) and (platform.solid is True or lifted):
        if dx:
            return (new.right - box.left if dx > 0 else new.left - box.right), 0
        return 0, (new.bottom - box.top if dy > 0 else new.top - box.bottom)
    rides = body.state.climb and box.overlap(old.moved(0, -1))
    return (dx, dy) if rides else None
