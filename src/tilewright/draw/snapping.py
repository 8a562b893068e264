"""Rounding a following camera to pixels, so that neither its target nor the ground trembles."""

import math

from tilewright.draw.viewport import TIE, to_pixel

_STICKINESS = 0.75  # Pixels that the target may drift on the screen before it is moved there.


class AxisSnapper:
    """Rounds one coordinate of a camera, frame after frame. Positions are in the pixels rounded to.

    If the camera and its target were each rounded alone, the gap between them would flicker by a
    pixel. So it is the gap that is rounded, unless that would move the ground the wrong way.
    """

    def __init__(self) -> None:
        self._last: tuple[float, int, int] | None = None  # Exact, rounded, and the rounded gap.

    def reset(self) -> None:
        self._last = None

    def snap(self, exact: float, target: float, drawn_at: int, low: float, high: float) -> int:
        """Round a position that lies from `low` to `high`. The target is rounded to `drawn_at`."""
        gap = to_pixel(target - exact)
        if self._last is not None and abs(target - exact - self._last[2]) < _STICKINESS:
            gap = self._last[2]
        rounded = drawn_at - gap
        if self._last is not None:
            was_exact, was_rounded, _ = self._last
            if (rounded - was_rounded) * _sign(exact - was_exact) <= 0:
                rounded = was_rounded
        if high - low < 1:
            rounded = to_pixel(exact)
        elif min(exact, rounded) <= low + TIE:
            rounded = math.ceil(low - TIE)
        elif max(exact, rounded) >= high - TIE:
            rounded = math.floor(high + TIE)
        self._last = exact, rounded, gap
        return rounded


def _sign(change: float) -> int:
    return 0 if abs(change) < TIE else 1 if change > 0 else -1
