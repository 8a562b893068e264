"""Palette packing, and whole exports."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import PIL.Image

import tilewright as tw
from benchmarks.measure import Row, best_ms
from tests.consoles import art
from tests.places import SHARED
from tilewright import consoles

PLANTED = 10
PACKING = SHARED / "classics" / "consoles" / "packing" / "image.png"


def rows(scenes: Path) -> Iterator[Row]:
    if PACKING.exists():
        yield from _packing_rows("the packing picture", [PACKING])
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{seed}.png") for seed in range(PLANTED)]
        for seed, path in enumerate(paths):
            PIL.Image.fromarray(art.planted(seed, pool=(400, 120, 60)[seed % 3])).save(path)
        yield from _packing_rows(f"the worst of {PLANTED} planted pictures", paths)
    ms = best_ms(export_of_blocks(), 3)
    yield Row("export 128x128 blocks of 800 tiles", "", ms / 1000, "s", most=5)


def export_of_blocks() -> Callable[[], object]:
    colors = art.colors(60)
    tiles = art.tileset([art.cell(colors[n % 4 :: 4], n, 16) for n in range(200)])
    cells = np.random.default_rng(0).integers(0, 200, (128, 128)).tolist()
    return partial(consoles.export, art.tilemap(tiles, ground=cells), "snes")


def export_command(picture: Path, folder: Path) -> Callable[[], object]:
    command = [sys.executable, "-m", tw.__name__, "export", "-t", "snes", "-o", folder, picture]
    return partial(subprocess.check_output, command)


def _packing_rows(name: str, pictures: list[Path]) -> Iterator[Row]:
    palettes = max(consoles.budget(path, "snes")["palettes"].used for path in pictures)
    yield Row(f"pack {name}", "", palettes, "palettes", most=8)
    with tempfile.TemporaryDirectory() as folder:
        ms = max(best_ms(export_command(path, Path(folder)), 1) for path in pictures)
    yield Row(f"export {name}", "the whole command", ms / 1000, "s", most=5)
