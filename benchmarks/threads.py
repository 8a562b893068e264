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
from benchmarks.game import FRAME_MS, Game
from benchmarks.measure import THE_TIME, Row, steadiness, time_steps
from benchmarks.peers import Draw, with_tilewright
from tilewright.kernel.threads import set_threads

TURNS, PAUSE_S = 16, FRAME_MS / 1000
NOISE = 1.05  # Two runs of the same code on a busy machine differ by about this much.


def against_one_thread(name: str, draw: Draw, frames: int, pause_s: float, most: float) -> Row:
    step, totals = along_path(draw), np.zeros(2)
    for turn, way in np.ndindex(TURNS, 2):
        set_threads((None, 1)[way])
        for number in range(turn * frames, (turn + 1) * frames):
            if pause_s:
                time.sleep(pause_s)
            start = time.perf_counter()
            step(number)
            totals[way] += time.perf_counter() - start
    set_threads()
    default, one = totals * 1000 / (TURNS * frames)
    detail = f"{default:.3f} ms against {one:.3f} ms"
    return Row(f"rpg8 {name}, one thread", detail, default / one, THE_TIME, most=most)


def steadiness_at_a_games_pace(draw: Draw) -> Iterator[Row]:
    step = along_path(draw)
    ways = {
        f"rpg8 at 60 frames a second, {name}": lambda n, count=count: (set_threads(count), step(n))
        for name, count in (("default", None), ("one thread", 1))
    }
    for name, timing in time_steps(ways, 1000, 50, lambda _: time.sleep(PAUSE_S)).items():
        yield steadiness(name, timing)
    set_threads()


def rows(scenes: Path) -> Iterator[Row]:
    draw = with_tilewright(scenes / "rpg8.tmx", pygame.display.set_mode((1920, 1080)), Game())
    along_path(draw)(0)
    yield against_one_thread("flat out", draw, 50, 0, 1)
    yield against_one_thread("at 60 frames a second", draw, 10, PAUSE_S, 1)
    yield from steadiness_at_a_games_pace(draw)
    with ExitStack() as running:
        cores = os.sched_getaffinity(0) if sys.platform == "linux" else range(os.cpu_count() or 1)
        for core in cores:
            hog = running.enter_context(subprocess.Popen([sys.executable, "-c", "while True: 0"]))
            running.callback(hog.kill)
            if sys.platform == "linux":  # Or they would share a core at times, and leave us one.
                os.sched_setaffinity(hog.pid, [core])
        yield against_one_thread("with every core busy", draw, 150, 0, NOISE)
        yield against_one_thread("at 60 a second with every core busy", draw, 10, PAUSE_S, NOISE)
