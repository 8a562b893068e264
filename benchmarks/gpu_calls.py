"""The CPU's share of an OpenGL frame, which is all of it on a GPU that is fast enough.

Mesa's NOOP driver takes every call and draws nothing. The `gpu` group checks the same pictures.
"""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.measure import FASTER, Row

STEPS = 300


def measured(scenes: Path) -> list[Row]:
    os.environ["GALLIUM_NOOP"] = "1"  # Mesa reads it once in a process, as it first starts.
    from benchmarks import gpu

    found = []
    for screen, group in gpu.screens(scenes):
        if screen.driver != "NOOP":
            print(f"Skipped: this needs Mesa, and the driver is {screen.driver}.")
            break
        for case in group:
            ratio, detail = gpu.race(case.game, *gpu.both(case, screen), STEPS)
            found.append(Row(f"GPU calls, {case.name}, arcade", detail, ratio, FASTER))
    return found


def rows(scenes: Path) -> list[Row]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        return fresh.submit(measured, scenes).result()
