"""Load times and memory."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pytmx

import tilewright as tw
from benchmarks.measure import Row, best_ms

# The whole process counts, Python and NumPy included. Unlike getrusage, this figure does not
# start from the parent's.
PEAK_PER_CELL = """
import re, sys, tilewright as tw
cells = sum(layer.cells.size for layer in tw.load(sys.argv[1]).layers)
print(int(re.search(r"VmHWM:\\s*(\\d+) kB", open("/proc/self/status").read())[1]) * 1024 / cells)
"""


def rows(scenes: Path) -> Iterator[Row]:
    for name in ("big", "big_csv"):
        path = scenes / f"{name}.tmx"
        ours, theirs = (
            best_ms(partial(tw.load, path)),
            best_ms(partial(pytmx.TiledMap, str(path)), 2),
        )
        detail = f"{ours:.0f} ms against {theirs:.0f} ms"
        yield Row(f"load {name}, pytmx", detail, theirs / ours, "x as fast", least=15)
    if sys.platform == "linux":
        peak = subprocess.check_output([sys.executable, "-c", PEAK_PER_CELL, scenes / "huge.tmx"])
        yield Row("load huge, peak memory", "", float(peak), "bytes a cell", most=7)
