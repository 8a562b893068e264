"""Timing, and the rows of the report."""

import gc
import os
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

FASTER, THE_TIME = "x as fast", "x the time"
PAUSE_S = 1 / 60


class Timing(NamedTuple):
    """Milliseconds."""

    mean: float
    median: float
    p99: float

    def __str__(self) -> str:
        return f"{self.mean:.2f} ms (99th percentile {self.p99:.2f})"


class Row(NamedTuple):
    """One figure, and the bound that it must be at `least` or at `most`."""

    name: str
    detail: str
    figure: float
    unit: str
    least: float | None = None
    most: float | None = None
    bars: tuple[str, Mapping[str, float]] | None = None
    """For the chart: a title, and milliseconds by contender."""

    @property
    def holds(self) -> bool:
        return (self.least or 0) <= self.figure <= (self.most or np.inf)

    @property
    def target(self) -> str:
        return f">= {self.least}" if self.least else f"<= {self.most}" if self.most else ""


def steadiness(name: str, timing: Timing, most: float | None = None) -> Row:
    detail = f"{timing.p99:.3f} ms against {timing.median:.3f} ms"
    ratio = timing.p99 / timing.median
    return Row(f"{name}, 99th percentile, median", detail, ratio, THE_TIME, most=most)


def paced(name: str, timing: Timing) -> Row:
    """For frames that were timed with `pause` before each."""
    detail = f"median {timing.median:.3f} ms, 99th percentile {timing.p99:.3f} ms"
    return Row(f"{name}, at 60 frames a second", detail, timing.mean, "ms")


def pause(number: int) -> None:
    """Sleep until the next frame is due, as a game does. It starts that frame with cold caches."""
    time.sleep(PAUSE_S - time.perf_counter() % PAUSE_S)


def stolen_s() -> float:
    """How long, so far, a virtual machine's host has kept its cores from it. Only Linux tells."""
    if sys.platform != "linux":
        return 0
    return int(Path("/proc/stat").read_text().split()[8]) / os.sysconf("SC_CLK_TCK")


def time_steps(
    contenders: Mapping[str, Callable[[int], object]],
    steps: int = 600,
    turn: int = 100,
    before: Callable[[int], object] = lambda number: None,
    turn_s: float = np.inf,
    clock: Callable[[], float] = time.perf_counter,
) -> dict[str, Timing]:
    """Call each with step numbers 0, 1, 2... They take turns, so that load hits them alike.

    `before` is not timed. A turn ends early after about `turn_s` seconds.
    """
    samples: dict[str, list[float]] = {name: [] for name in contenders}
    settle = 5  # Steps not counted at the start of a turn, while caches refill.
    for first in range(0, steps, turn):
        for name, step in contenders.items():
            end = clock() + turn_s
            for number in range(first, first + turn):
                before(number)
                start = clock()
                step(number)
                if number >= first + settle:
                    samples[name].append((clock() - start) * 1000)
                    if start > end:
                        break
    return {
        name: Timing(float(np.mean(ms)), *map(float, np.percentile(ms, [50, 99])))
        for name, ms in samples.items()
    }


def best_ms(action: Callable[[], object], repeats: int = 5) -> float:
    times = []
    for _ in range(repeats):
        gc.collect()
        start = time.perf_counter()
        action()
        times.append((time.perf_counter() - start) * 1000)
    return min(times)
