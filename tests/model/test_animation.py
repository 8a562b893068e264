import numpy as np
import pytest

from tilewright import Animation
from tilewright.model.animation import AnimationTable


def stepped(animation, ms):
    """Frame by frame, as Tiled advances."""
    index, ticks = 0, ms * animation.hz // 1000
    while 0 < animation.durations[index] <= ticks:
        ticks -= animation.durations[index]
        index = (index + 1) % len(animation.frames)
    return animation.frames[index]


def test_a_timetable_agrees_with_stepping_through_each_animation():
    random = np.random.default_rng(0)
    animations = [
        Animation(random.integers(0, 99, count), random.integers(0, 20, count), hz)
        for count in range(1, 8)
        for hz in (1000, 60, 50)
    ]
    timetable, frames = AnimationTable(animations), np.concatenate([a.frames for a in animations])
    for ms in range(0, 1500, 7):
        assert frames[timetable.frames_at(ms)].tolist() == [stepped(a, ms) for a in animations]


def test_a_shift_divides_a_counter_of_fifty_ticks_a_second():
    animation = Animation.shifted([7, 8, 9, 10], shift=3)
    for counter in [*range(70), 50 * 3600 * 24 * 365 + 9]:
        assert animation.frame_at(counter * 20) == 7 + (counter >> 3) % 4


def test_lists_and_fractions_are_taken():
    assert {Animation([1, 2], [83, 83])} == {Animation.timed(range(1, 3), 1000 / 12)}


@pytest.mark.parametrize("fields", [([], []), ([1], [1, 2]), ([1], [-1]), ([1], [1], 0)], ids=str)
def test_impossible_animations_are_refused(fields):
    with pytest.raises(ValueError, match=r"needs|must be"):
        Animation(*fields)
