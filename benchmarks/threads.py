"""What the default threads gain over one: flat out, at a game's pace, and on a busy machine."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pygame

from benchmarks.drawing import along_path
from benchmarks.game import Game
from benchmarks.measure import THE_TIME, Row, paced, pause, time_steps
from benchmarks.peers import Draw, with_tilewright
from tilewright.kernel.threads import set_threads

TURNS = 16


def flat_out(name: str, draw: Draw, frames: int, most: float | None = None) -> Row:
    step, totals = along_path(draw), np.zeros(2)
    for turn, way in np.ndindex(TURNS, 2):
        set_threads((None, 1)[way])
        start = time.perf_counter()
        for number in range(turn * frames, (turn + 1) * frames):
            step(number)
        totals[way] += time.perf_counter() - start
    set_threads()
    default, one = totals * 1000 / (TURNS * frames)
    detail = f"{default:.3f} ms against {one:.3f} ms"
    return Row(f"{name}, flat out, one thread", detail, default / one, THE_TIME, most=most)


def at_a_games_pace(name: str, draw: Draw, most: float | None = None) -> Iterator[Row]:
    step = along_path(draw)
    ways = {
        f"{name}, {way}": lambda n, count=count: (set_threads(count), step(n))
        for way, count in (("default", None), ("one thread", 1))
    }
    times = time_steps(ways, 600, 50, pause)
    set_threads()
    yield from (paced(way, timing) for way, timing in times.items())
    default, one = (timing.mean for timing in times.values())
    yield Row(f"{name}, at 60 frames a second, one thread", "", default / one, THE_TIME, most=most)


def rows(scenes: Path) -> Iterator[Row]:
    draw = with_tilewright(scenes / "rpg8.tmx", pygame.display.set_mode((1920, 1080)), Game())
    along_path(draw)(0)
    yield flat_out("rpg8", draw, 50, most=1)
    yield from at_a_games_pace("rpg8", draw, most=1)
    with ExitStack() as running:
        cores = os.sched_getaffinity(0) if sys.platform == "linux" else range(os.cpu_count() or 1)
        for core in cores:
            hog = running.enter_context(subprocess.Popen([sys.executable, "-c", "while True: 0"]))
            running.callback(hog.kill)
            if sys.platform == "linux":  # Or they would share a core at times, and leave us one.
                os.sched_setaffinity(hog.pid, [core])
        yield flat_out("rpg8 with every core busy", draw, 50)
        yield from at_a_games_pace("rpg8 with every core busy", draw)
