"""`Clock.tick` in a browser, on simulated screens."""

import math
import random
from itertools import pairwise

import pytest

from tilewright.web.browser.pacing import NEXT_FRAME, Pacer


class Screen:
    def __init__(self, hertz):
        self.interval, self.time, self.random = 1000 / hertz, 0.0, random.Random(1)

    def now(self):
        return self.time

    def refresh_ms(self):
        return self.interval

    def frame_time(self):
        return math.floor(self.time / self.interval + 1e-9) * self.interval

    def play(self, rate, work):
        """When each frame began. Every wake-up is a little late."""
        pacer, starts = Pacer(self), []
        for ms in work:
            for wait in pacer.waits(1000 / rate):
                self.time = (
                    self.frame_time() + self.interval if wait is NEXT_FRAME else self.time + wait
                )
                self.time += self.random.uniform(0, 1)
            starts.append(self.time)
            self.time += ms
        return starts


@pytest.mark.parametrize("hertz", [30, 59.94, 60, 75, 120, 144, 165, 240])
@pytest.mark.parametrize("rate", [5, 24, 30, 50, 60, 120])
@pytest.mark.parametrize("busy", [0.1, 0.8])
def test_the_rate_is_the_one_asked_for_on_any_screen(hertz, rate, busy):
    starts = Screen(hertz).play(rate, [busy * 1000 / rate] * 600)
    assert 599_000 / (starts[-1] - starts[0]) == pytest.approx(rate, rel=0.01)


@pytest.mark.parametrize(("hertz", "rate", "step"), [(59.94, 60, 1), (60.1, 60, 1), (120, 60, 2)])
def test_a_rate_that_suits_the_screen_never_doubles_or_skips_a_frame(hertz, rate, step):
    frames = [start * hertz // 1000 for start in Screen(hertz).play(rate, [10] * 2000)]
    assert {later - earlier for earlier, later in pairwise(frames)} == {step}


def test_a_slow_game_is_not_slowed_further_and_does_not_rush_after_a_stall():
    starts = Screen(60).play(60, [20] * 100 + [2000] + [1] * 60)
    assert starts[100] - starts[0] < 100 * 21
    assert starts[-1] - starts[101] > 57 * 1000 / 60
