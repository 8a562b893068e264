"""Saving and restoring a million changed cells, against only compressing them."""

import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import tilewright as tw
from benchmarks.measure import THE_TIME, Row, best_ms

SIDE = 1000


def rows(scenes: Path) -> Iterator[Row]:
    scene = tw.Scene(tw.from_array(np.zeros((SIDE, SIDE), int), np.zeros((8, 64, 4), np.uint8), 8))
    noise = np.random.default_rng(0).integers(2, 9, (SIDE, SIDE), np.uint32)
    with scene.tilemap.cell_layers[0].edit() as cells:
        cells[:] = noise
    squeezing = best_ms(lambda: zlib.compress(noise.tobytes()))
    with tempfile.TemporaryDirectory() as folder:
        slot = Path(folder, "slot.save")
        for job in (scene.save, scene.restore):
            ms = best_ms(lambda job=job: job(slot))
            detail = f"{ms:.0f} ms against {squeezing:.0f} ms; {slot.stat().st_size // 1000} kB"
            name = f"{job.__name__} a million changed cells, zlib"
            yield Row(name, detail, ms / squeezing, THE_TIME, most=1.5)
