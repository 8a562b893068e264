"""Drawing a body along the true line of a slope, which its box climbs in whole pixels."""

from tilewright.kernel.space import Flag
from tilewright.model.values import Rect
from tilewright.motion.bodies import Body

_GROUND = Flag.SOLID | Flag.ONE_WAY
_SPAN = 4  # Pixels of ground that are averaged: a whole step of a slope of 1, 1/2 or 1/4.
_STEEPEST = 2


def drop_to_slope(body: Body, fraction_x: float) -> float:
    """How far below its box to draw a body that is some part of a pixel further across."""
    x, _, width, _ = box = body.rect

    def has_ground(dx: int, drop: int, wider: int = 0) -> bool:
        return body.touches(_GROUND, Rect(x + dx, box.bottom + drop, width + wider, 1))

    reach = _SPAN // 2 + 1
    is_flat = (
        has_ground(-reach, 0) and has_ground(reach, 0) and not has_ground(-reach, -1, 2 * reach)
    )
    if is_flat or not has_ground(0, 0):
        return 0
    total = 0.0
    for dx in range(-reach, reach + 1):
        weight = min(max((_SPAN + 1) / 2 - abs(dx - fraction_x), 0), 1)
        if not weight:
            continue
        most = _STEEPEST * abs(dx)
        drop = next((n for n in range(-most - 1, most + 1) if has_ground(dx, n)), None)
        if drop is None or drop < -most:
            return 0  # A wall or a ledge.
        total += weight * drop
    return total / _SPAN
