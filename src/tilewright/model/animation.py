"""Ambient animation: which frame a tile shows is a function of the time alone."""

import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

MAX_DURATION = 2**31 - 1


@dataclass(frozen=True)
class Animation:
    """Tile ids of one tileset, each shown for its duration, in a loop.

    Durations are ticks of a clock that runs at `hz`, so milliseconds by default. As in Tiled, a
    frame of duration 0 ends the loop: it stays.
    """

    frames: tuple[int, ...]
    """The tile id of each frame."""
    durations: tuple[int, ...]
    """The ticks that each frame lasts."""
    hz: int = 1000
    """The ticks in a second."""

    def __post_init__(self) -> None:
        # Lists would make it unhashable, and the clock counts whole ticks.
        object.__setattr__(self, "frames", tuple(map(operator.index, self.frames)))
        object.__setattr__(self, "durations", tuple(map(round, self.durations)))
        if not self.frames or len(self.frames) != len(self.durations):
            raise ValueError("an animation needs at least one frame, and a duration for each")
        if not all(0 <= duration <= MAX_DURATION for duration in self.durations):
            raise ValueError(f"durations must be from 0 to {MAX_DURATION}, not {self.durations}")
        if not 1 <= self.hz <= 1000:
            raise ValueError(f"hz must be from 1 to 1000, not {self.hz}")

    @classmethod
    def timed(cls, frames: Iterable[int], ms: int | Iterable[int]) -> "Animation":
        """Frames that each last `ms`: one number, or one for each frame."""
        ids = tuple(frames)
        return cls(ids, tuple(ms) if isinstance(ms, Iterable) else (ms,) * len(ids))

    @classmethod
    def shifted(cls, frames: Iterable[int], shift: int, hz: int = 50) -> "Animation":
        """Frame number `counter >> shift`, of a counter that ticks `hz` times a second."""
        ids = tuple(frames)
        return cls(ids, (1 << shift,) * len(ids), hz)

    @property
    def length_ms(self) -> float:
        """The time that one loop takes."""
        return sum(self.durations) * 1000 / self.hz

    def frame_at(self, ms: float) -> int:
        """The tile id that shows at a time."""
        return self.frames[int(self._timetable.frames_at(ms)[0])]

    @cached_property
    def _timetable(self) -> "AnimationTable":
        return AnimationTable([self])


class AnimationTable:
    """Resolves many animations at once, at a cost that depends only on how many frames exist.

    Their frames are laid end to end on one time line, so a single search finds them all.
    """

    def __init__(self, animations: Sequence[Animation]) -> None:
        starts: list[int] = []
        ends: list[int] = []
        periods, stops = [], []
        never = np.iinfo(np.int64).max
        for animation in animations:
            starts.append(now := ends[-1] if ends else 0)
            ends += [now := now + max(duration, 1) for duration in animation.durations]
            durations = animation.durations
            periods.append(now - starts[-1])
            stops.append(sum(durations[: durations.index(0)]) if 0 in durations else never)
        self._rates = np.array([animation.hz for animation in animations], np.int64)
        self._starts, self._ends = np.array(starts, np.int64), np.array(ends, np.int64)
        self._periods, self._stops = np.array(periods, np.int64), np.array(stops, np.int64)

    def frames_at(self, ms: float) -> NDArray[np.intp]:
        """For each animation, its frame's index among the frames of them all."""
        ticks = np.minimum(self._rates * max(int(ms), 0) // 1000, self._stops)
        return self._ends.searchsorted(self._starts + ticks % self._periods, "right")
