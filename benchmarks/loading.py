"""Load times and memory."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pytmx

import tilewright as tw
from benchmarks.measure import FASTER, THE_TIME, Row, best_ms

# The whole process counts, Python and NumPy included. Unlike getrusage, this figure does not
# start from the parent's.
PEAK_PER_CELL = """
import re, sys, tilewright as tw
cells = sum(layer.cells.size for layer in tw.load(sys.argv[1]).layers)
print(int(re.search(r"VmHWM:\\s*(\\d+) kB", open("/proc/self/status").read())[1]) * 1024 / cells)
"""

WINDOW = "import sys, pygame; screen = pygame.display.set_mode((1920, 1080))\n"
FIRST_FRAME = "import tilewright as tw; tw.View(tw.load(sys.argv[1])).draw(screen)"
THEIR_FIRST_FRAME = """
import pyscroll, pytmx.util_pygame
data = pyscroll.TiledMapData(pytmx.util_pygame.load_pygame(sys.argv[1]))
pyscroll.BufferedRenderer(data, screen.get_size()).draw(screen, screen.get_rect())
"""


def start_up(static: Path) -> Row:
    """Whole processes, turn about. Both have their bytecode cached, as an install leaves it."""
    with tempfile.TemporaryDirectory() as cache:
        env = os.environ | {"PYTHONPYCACHEPREFIX": cache, "PYTHONDONTWRITEBYTECODE": ""}
        runs = [
            partial(subprocess.check_call, [sys.executable, "-c", WINDOW + code, static], env=env)
            for code in (FIRST_FRAME, THEIR_FIRST_FRAME)
        ]
        times = [[best_ms(run, 1) for run in runs] for _ in range(12)]
    ours, theirs = np.median(times[1:], axis=0)
    name, detail = "start, load and draw static", f"{ours:.0f} ms against {theirs:.0f} ms"
    return Row(f"{name}, pytmx and pyscroll", detail, ours / theirs, THE_TIME, most=1.25)


def rows(scenes: Path) -> Iterator[Row]:
    yield start_up(scenes / "static.tmx")
    for name in ("big", "big_csv"):
        path = scenes / f"{name}.tmx"
        ours, theirs = (
            best_ms(partial(tw.load, path)),
            best_ms(partial(pytmx.TiledMap, str(path)), 2),
        )
        detail = f"{ours:.0f} ms against {theirs:.0f} ms"
        yield Row(f"load {name}, pytmx", detail, theirs / ours, FASTER, least=15)
    if sys.platform == "linux":
        peak = subprocess.check_output([sys.executable, "-c", PEAK_PER_CELL, scenes / "huge.tmx"])
        yield Row("load huge, peak memory", "", float(peak), "bytes a cell", most=7)
