"""Rounding a following camera to pixels, so that neither its target nor the ground trembles."""

import math
from typing import NamedTuple

from tilewright.draw.viewport import TIE, to_pixel

_DRIFTING = 0.4  # Pixels a frame across the screen, at which a target is not seen to flicker.
_STICKINESS = 0.75  # Pixels that the target may drift on the screen before it is moved there.


class _Snapped(NamedTuple):
    exact: float
    rounded: int
    exact_gap: float
    gap: int


class AxisSnapper:
    """Rounds one coordinate of a camera, frame after frame. Positions are in the pixels rounded to.

    If the camera and its target were each rounded alone, the gap between them would flicker by a
    pixel. So it is the gap that is rounded, unless that would move the ground the wrong way.
    """

    def __init__(self) -> None:
        self._last: _Snapped | None = None

    def reset(self) -> None:
        self._last = None

    def snap(self, exact: float, target: float, limits: tuple[float, float], whole: bool) -> int:
        """Round a position within limits. `whole` is for a target that moves by whole pixels."""
        last, (low, high) = self._last, limits
        drawn_at = math.floor(target + TIE) if whole else to_pixel(target)
        exact_gap = target - exact
        rounded = drawn_at - to_pixel(exact_gap)
        if last is not None:
            if not whole and abs(exact_gap - last.exact_gap) > _DRIFTING:
                rounded = to_pixel(exact)  # The ground is then at its most even.
            elif abs(exact_gap - last.gap) < _STICKINESS:
                rounded = drawn_at - last.gap
            if (rounded - last.rounded) * _sign(exact - last.exact) <= 0:
                rounded = last.rounded
        if high - low < 1:
            rounded = to_pixel(exact)
        elif min(exact, rounded) <= low + TIE:
            rounded = math.ceil(low - TIE)
        elif max(exact, rounded) >= high - TIE:
            rounded = math.floor(high + TIE)
        self._last = _Snapped(exact, rounded, exact_gap, drawn_at - rounded)
        return rounded


def _sign(change: float) -> int:
    return 0 if abs(change) < TIE else 1 if change > 0 else -1
