"""See that time and memory follow the input: `python -m tools.stress.growth [NAME...]`."""

import gc
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import tilewright as tw
from tools.stress.editors import write
from tools.stress.large import USUAL, Maker

TIMES = 10
WORST = 25  # In line is 10, and quadratic is 100.
_TOO_QUICK_TO_JUDGE = 0.15  # Seconds.


def steps(path: Path) -> Iterator[str]:
    """Does each step, and then gives its name."""
    rules = path.with_name("rules.toml")
    world = tw.load_world(path, rules=rules if rules.exists() else None)
    world.rect  # noqa: B018 (loads every room)
    yield "load"
    tw.describe(world)
    yield "describe"
    with suppress(tw.MapError):  # Some have no sheet.
        tw.render(world)
    yield "render"
    scene = tw.Scene(world)
    scene.spawn(size=(2, 2)).move(3, 3)
    scene.update(16)
    yield "scene"
    tw.check(world)
    yield "check"


def seconds_of(path: Path) -> dict[str, float]:
    gc.collect()
    taken, start = {}, time.process_time()
    for step in steps(path):
        taken[step], start = time.process_time() - start, time.process_time()
    return taken


def _total(seconds: dict[str, float]) -> float:
    return sum(seconds.values())


def memory_of(path: Path) -> int:
    """The peak that Python and NumPy allocate while loading."""
    tracemalloc.start()
    try:
        next(steps(path))
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def grows_in_line(maker: Maker, folder: Path) -> bool:
    paths = []
    for n in (USUAL[maker], USUAL[maker] * TIMES):
        write(folder / str(n), files := maker(n))
        paths.append(folder / str(n) / next(iter(files)))
    # A first run also pays for imports, and for memory that is new to the process.
    small, large = (min(seconds_of(path), seconds_of(path), key=_total) for path in paths)
    memory = memory_of(paths[1]) / memory_of(paths[0])
    faults = [
        f"{step} takes {large[step] / small[step]:.0f} times as long ({large[step]:.1f} s)"
        for step in large
        if large[step] > max(WORST * small[step], _TOO_QUICK_TO_JUDGE)
    ]
    faults += ["too much memory"] * (memory > WORST)
    total = _total(large)
    print(
        f"{maker.__name__:36} {USUAL[maker] * TIMES:>9,} {total:5.2f} s   "
        f"time x{total / _total(small):<5.1f} memory x{memory:<5.1f}",
        "; ".join(faults),
        flush=True,
    )
    return not faults


def main(names: list[str]) -> int:
    makers = [maker for maker in USUAL if maker.__name__ in names or not names]
    with tempfile.TemporaryDirectory() as folder:
        passed = sum(grows_in_line(maker, Path(folder, maker.__name__)) for maker in makers)
    print(f"growth: {passed} passed, {len(makers) - passed} failed")
    return int(passed < len(makers))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
