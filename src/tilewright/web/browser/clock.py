"""`pygame.time`, with waits that leave the browser free."""

import pygame

from tilewright.web.browser.pacing import Pacer
from tilewright.web.browser.waiting import Waiter

_FPS_FRAMES = 10  # As pygame averages them.


def install(waiter: Waiter) -> None:
    page, start_timers = waiter.page, pygame.time.Clock

    class Clock:
        """As `pygame.time.Clock`."""

        def __init__(self) -> None:
            start_timers()  # `get_ticks` is 0 until then.
            self._pacer = Pacer(page)
            self._last = self._counted_from = round(page.now())
            self._time = self._raw_time = self._frames = 0
            self._fps = 0.0

        def __repr__(self) -> str:
            return f"<Clock(fps={self._fps:.2f})>"

        def tick(self, framerate: float = 0) -> int:
            if not waiter.is_playing:  # The seconds of loading are no part of the game.
                self._last = self._counted_from = round(page.now())
            self._raw_time = round(page.now()) - self._last
            if framerate > 0:
                waiter.pace(self._pacer.waits(1000 / framerate))
            now = round(page.now())
            self._time, self._last, self._frames = now - self._last, now, self._frames + 1
            if self._frames >= _FPS_FRAMES and now > self._counted_from:
                self._fps = self._frames * 1000 / (now - self._counted_from)
                self._frames, self._counted_from = 0, now
            return self._time

        tick_busy_loop = tick

        def get_time(self) -> int:
            return self._time

        def get_rawtime(self) -> int:
            return self._raw_time

        def get_fps(self) -> float:
            return self._fps

    def wait(milliseconds: int) -> int:
        start_timers()
        start = page.now()
        waiter.sleep(max(milliseconds, 0) / 1000)
        return round(page.now() - start)

    vars(pygame).update(Clock=Clock)
    vars(pygame.time).update(Clock=Clock, wait=wait, delay=wait)
