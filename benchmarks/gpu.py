"""Frame times with OpenGL at 1920x1080, against arcade on the same driver."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.drawing import FRAME_MS, ROUNDING, along_path
from benchmarks.gpu_peers import Load, Screen, with_arcade, with_tilewright_gpu
from benchmarks.measure import Row
from benchmarks.peers import Draw

Step = Callable[[int], None]

STEPS = 30  # Few, because a software driver takes a tenth of a second for each.
CHECKED_STEPS = 0, 20
BLUR = 60  # Zoomed out, we average pixels and arcade picks some, so only large squares agree.


def jumping(draw: Draw) -> Step:
    return lambda n: draw(n * 997 % 2100, n * 1499 % 3000, n * FRAME_MS + 1)


def near_the_corner(draw: Draw) -> Step:
    """Zoomed out, this keeps as much of the map in sight as there can be."""
    return lambda n: draw(n % 16 * 4, n % 16 * 4, n * FRAME_MS + 1)


CASES = {
    "static": ("static", Load(), along_path),
    "animated": ("animated", Load(), along_path),
    "rpg8": ("rpg8", Load(), along_path),
    "zoom 3": ("static", Load(zoom=3), along_path),
    "zoom 2.5": ("static", Load(zoom=2.5), along_path),
    "zoom 0.5": ("static", Load(zoom=0.5), near_the_corner),
    "zoom 0.25": ("static", Load(zoom=0.25), near_the_corner),
    "1,000 y-sorted sprites": ("static", Load(sprites=1000), along_path),
    "100 edits a frame": ("static", Load(edits=100), along_path),
    "camera jumps": ("static", Load(), jumping),
}


def check_agreement(screen: Screen, ours: Step, theirs: Step, zoom: float) -> None:
    for number in CHECKED_STEPS:
        pictures = []
        for step in (ours, theirs):
            screen.window.clear(color=(255, 0, 255))
            step(number)
            pictures.append(screen.pixels().astype(float))
        error = pictures[0] - pictures[1]
        if zoom < 1 or zoom % 1:  # Between whole zooms, the two break ties differently.
            error = error.reshape(len(error) // BLUR, BLUR, -1, BLUR, 3).mean(axis=(1, 3))
        if (difference := np.abs(error).max()) > ROUNDING:
            raise SystemExit(
                f"the pictures differ by {difference:.0f} levels, so timing them means nothing"
            )


def race(first: Step, second: Step) -> tuple[float, str]:
    """How many times as long the second takes, and both times."""
    ms = np.empty((STEPS, 2))
    for number, turn in np.ndindex(ms.shape):  # Frame about, so that load hits both alike.
        start = time.perf_counter()
        (first, second)[turn](CHECKED_STEPS[-1] + 1 + number)
        ms[number, turn] = (time.perf_counter() - start) * 1000
    one, other = np.median(ms, axis=0).tolist()
    return other / one, f"{one:.1f} ms against {other:.1f} ms"


def rows(scenes: Path) -> Iterator[Row]:
    screen = Screen((1920, 1080))
    for name, (scene, load, camera) in CASES.items():
        path = scenes / f"{scene}.tmx"
        ours, theirs = (
            camera(peer(path, screen, load)) for peer in (with_tilewright_gpu, with_arcade)
        )
        check_agreement(screen, ours, theirs, load.zoom)
        ratio, detail = race(ours, theirs)
        yield Row(
            f"GPU, {name}, arcade", f"{detail} on {screen.driver}", ratio, "x as fast", least=1
        )
    # arcade makes an object of every tile, which for these maps would take gigabytes.
    static = along_path(with_tilewright_gpu(scenes / "static.tmx", screen))
    for name in ("big", "huge"):
        ratio, detail = race(
            along_path(with_tilewright_gpu(scenes / f"{name}.tmx", screen)), static
        )
        yield Row(f"GPU, {name}, static", detail, 1 / ratio, "x the time", most=1.15)
    screen.window.close()
