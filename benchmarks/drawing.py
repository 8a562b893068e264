"""Frame times at 1920x1080 with a moving camera."""

import math
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import numpy as np
import pygame

from benchmarks.measure import Row, Timing, time_steps
from benchmarks.peers import Draw, with_pygame, with_pyscroll, with_tilewright

FRAME_MS = 1000 / 60
ROUNDING = 4  # Levels by which two correct blends may differ.


def along_path(draw: Draw) -> Callable[[int], None]:
    """The camera circles at about 4 pixels a frame. Times stay clear of a frame's very edge."""

    def step(number: int) -> None:
        angle = number / 120
        left, top = 600 + int(480 * math.cos(angle)), 900 + int(480 * math.sin(angle))
        draw(left, top, number * FRAME_MS + 1)

    return step


def check_agreement(screen: pygame.Surface, ours: Draw, theirs: Draw) -> None:
    pictures = []
    for draw in (ours, theirs):
        screen.fill("black")
        along_path(draw)(0)
        pictures.append(pygame.surfarray.array3d(screen).astype(int))
    if (difference := np.abs(pictures[0] - pictures[1]).max()) > ROUNDING:
        raise SystemExit(
            f"the pictures differ by {difference} levels, so timing them means nothing"
        )


def race(contenders: Mapping[str, Draw]) -> dict[str, Timing]:
    return time_steps({name: along_path(draw) for name, draw in contenders.items()})


def against(
    peer: Callable[[Path, pygame.Surface], Draw], path: Path, screen: pygame.Surface
) -> tuple[Timing, Timing, str]:
    ours, theirs = with_tilewright(path, screen), peer(path, screen)
    check_agreement(screen, ours, theirs)
    times = race({"ours": ours, "theirs": theirs})
    return times["ours"], times["theirs"], f"{times['ours']} against {times['theirs']}"


def rows(scenes: Path) -> Iterator[Row]:
    screen = pygame.display.set_mode((1920, 1080))
    ours, theirs, detail = against(with_pygame, scenes / "rpg8.tmx", screen)
    yield Row("rpg8, plain pygame", detail, theirs.mean / ours.mean, "x as fast", least=10)
    ours, theirs, detail = against(with_pyscroll, scenes / "animated.tmx", screen)
    yield Row("animated, pyscroll", detail, theirs.mean / ours.mean, "x as fast", least=1.8)
    yield Row(
        "animated, pyscroll, 99th percentile", "", theirs.p99 / ours.p99, "x as fast", least=5
    )
    ours, theirs, detail = against(with_pyscroll, scenes / "static.tmx", screen)
    yield Row("static, pyscroll", detail, ours.mean / theirs.mean, "x the time", most=1.4)
    times = race({n: with_tilewright(scenes / f"{n}.tmx", screen) for n in ("huge", "static")})
    detail = f"{times['huge']} against {times['static']}"
    yield Row(
        "huge, static", detail, times["huge"].mean / times["static"].mean, "x the time", most=1.1
    )
