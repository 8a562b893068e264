"""Bodies that carry others."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tilewright.kernel.space import Flag
from tilewright.model.values import Cell, Rect

if TYPE_CHECKING:
    from tilewright.motion.bodies import Body


def carry_to(platform: Body, goal: Cell) -> list[Body]:
    """Take a platform's top left to a place, and return the bodies that it crushed."""
    crushed = []
    # In hops no longer than itself, so that it passes through nobody.
    while (box := platform.rect).topleft != goal:
        dx = min(max(goal[0] - box.x, -box.w), box.w)
        dy = min(max(goal[1] - box.y, -box.h), box.h)
        crushed += _hop(platform, dx, 0 if dx else dy)
    return list(dict.fromkeys(crushed))


def _hop(platform: Body, dx: int, dy: int) -> list[Body]:
    old, kind = platform.rect, platform.solid
    new = old.moved(dx, dy)
    near = platform.collision.bodies_in(Rect.around([old.grown(0, 1), new])) if kind else []
    pushes = {body: push for body in near if (push := _push_for(body, platform, dx, dy))}
    platform.solid = False
    for body, push in pushes.items():
        body.shift(*push)
    platform.place(*new.topleft)
    platform.solid = kind
    return [body for body in pushes if kind is True and body.rect.overlap(new)]


def _push_for(body: Body, platform: Body, dx: int, dy: int) -> Cell | None:
    """How far a platform's hop along one axis moves a body."""
    box, old = body.rect, platform.rect
    if body.plane != platform.plane or body.ghost or box.overlap(old):
        return None
    new = old.moved(dx, dy)
    lifted = dy < 0 and body.state.stops & Flag.ONE_WAY
    if box.overlap(new) and (platform.solid is True or lifted):
        if dx:
            return (new.right - box.left if dx > 0 else new.left - box.right), 0
        return 0, (new.bottom - box.top if dy > 0 else new.top - box.bottom)
    rides = body.climb and box.overlap(old.moved(0, -1))
    return (dx, dy) if rides else None
