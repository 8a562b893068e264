"""When each frame is due, at any rate on any screen."""

from collections.abc import Iterable

from tilewright.web.browser.page import Display

NEXT_FRAME = None
Waits = Iterable[float | None]
"""What to wait for, in turn: some milliseconds, or `NEXT_FRAME`."""

_NEAR_ENOUGH = 0.03  # Of a frame. 60 a second is every frame of a 59.94 Hz screen.


class Pacer:
    """Frames begin with the screen's where they can, and keep their rate on average."""

    def __init__(self, display: Display) -> None:
        self._display, self._due = display, display.now()

    def waits(self, period: float) -> Waits:
        """They last until `period` milliseconds after the last frame was due."""
        display = self._display
        now, refresh = display.now(), display.refresh_ms()
        frames = period / refresh
        # A late frame is made up for only a little, or the game would rush after a stall.
        self._due = max(self._due + period, now - refresh)
        if self._due <= now or frames < 1 - _NEAR_ENOUGH:
            yield max(self._due - now, 0)
            return
        yield NEXT_FRAME
        while display.frame_time() < self._due - refresh / 2:
            yield NEXT_FRAME
        if abs(frames - round(frames)) < _NEAR_ENOUGH:  # In step, so no frame is ever doubled.
            self._due = display.frame_time()
