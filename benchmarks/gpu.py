"""What games do, with OpenGL: against arcade on the same driver."""

import time
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import numpy as np
import pygame

from benchmarks.drawing import CHECKED_STEPS, along_path, check_pictures
from benchmarks.game import Game
from benchmarks.games import FULL_HD, Case, cases
from benchmarks.gpu_peers import Screen, with_arcade, with_tilewright_gpu
from benchmarks.measure import FASTER, THE_TIME, Row, steadiness, time_steps
from benchmarks.peers import Draw

# Few, because a software driver takes up to a tenth of a second for each.
STEPS, STEPS_ALONE = 12, 205


def near_the_corner(number: int) -> tuple[int, int]:
    return number % 16 * 4, number % 16 * 4


def fair_to_arcade(case: Case) -> Case:
    """It draws every tile of a map, in sight or not, so it is spared the widest map."""
    if case.path.stem != "wide":
        return case
    return case._replace(
        path=case.path.with_stem("static"), game=Game(near_the_corner, case.game.zoom)
    )


def check_agreement(screen: Screen, game: Game, ours: Draw, theirs: Draw) -> None:
    for number in CHECKED_STEPS:
        game.advance(number)
        pictures = {}
        for name, draw in (("tilewright", ours), ("arcade", theirs)):
            screen.window.clear(color=(255, 0, 255))
            along_path(draw, game.camera)(number)
            pictures[name] = screen.pixels()
        check_pictures(pictures, game.zoom)


def race(game: Game, first: Draw, second: Draw, steps: int = STEPS) -> tuple[float, str]:
    """How many times as long the second takes, and both times."""
    ms, draws = np.empty((steps, 2)), [along_path(each, game.camera) for each in (first, second)]
    for count, turn in np.ndindex(ms.shape):  # Frame about, so that load hits both alike.
        game.advance(number := CHECKED_STEPS[-1] + 1 + count)
        start = time.perf_counter()
        draws[turn](number)
        ms[count, turn] = (time.perf_counter() - start) * 1000
    one, other = np.median(ms, axis=0).tolist()
    return other / one, f"{one:.4g} ms against {other:.4g} ms"


def cost_of_size(scenes: Path, screen: Screen) -> Iterator[Row]:
    """arcade makes an object of every tile, which for these maps would take gigabytes."""
    static = with_tilewright_gpu(scenes / "static.tmx", screen, game := Game())
    for name in ("big", "huge"):
        large = with_tilewright_gpu(scenes / f"{name}.tmx", screen, game)
        ratio, detail = race(game, large, static, 2 * STEPS)
        yield Row(f"GPU, {name}, static", detail, 1 / ratio, THE_TIME, most=1.15)


def screens(scenes: Path) -> Iterator[tuple[Screen, list[Case]]]:
    """One window at a time, with the cases of its size."""
    pygame.display.set_mode((1, 1))  # Sprites are converted for it.
    ordered = sorted(map(fair_to_arcade, cases(scenes)), key=lambda case: case.size != FULL_HD)
    for size, group in groupby(ordered, lambda case: case.size):
        yield (screen := Screen(size)), list(group)
        screen.window.close()


def both(case: Case, screen: Screen) -> tuple[Draw, Draw]:
    ours = with_tilewright_gpu(case.path, screen, case.game)
    return ours, with_arcade(case.path, screen, case.game, case.arcade_loads)


def rows(scenes: Path) -> Iterator[Row]:
    for screen, group in screens(scenes):
        for case in group:
            name, game, (ours, theirs) = f"GPU, {case.name}", case.game, both(case, screen)
            check_agreement(screen, game, ours, theirs)
            ratio, detail = race(game, ours, theirs)
            yield Row(f"{name}, arcade", f"{detail} on {screen.driver}", ratio, FASTER, 1)
            alone = {name: along_path(ours, game.camera)}
            times = time_steps(alone, STEPS_ALONE, STEPS_ALONE, game.advance)
            yield steadiness(name, times[name])
        if screen.size == FULL_HD:
            yield from cost_of_size(scenes, screen)
