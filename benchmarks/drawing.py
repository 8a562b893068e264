"""Frame times on one thread, at 1920x1080 with a moving camera."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import numpy as np
import pygame

from benchmarks.game import Game, circling, time_of
from benchmarks.measure import FASTER, THE_TIME, Row, Timing, time_steps
from benchmarks.peers import Draw, Peer, with_pygame, with_pyscroll, with_tilewright
from tilewright.kernel.threads import set_threads

ROUNDING = 4  # Levels by which two correct blends may differ.
BLUR = 60  # Where pixels are dropped or unevenly repeated, only squares this large can agree.
CHECKED_STEPS = 0, 4  # Before any animation moves on, since pyscroll's drift.
TURNS, TURN_S = 10, 0.3

_USUAL_PATH = circling()


def along_path(draw: Draw, camera: Callable = _USUAL_PATH) -> Callable[[int], None]:
    return lambda number: draw(*camera(number), time_of(number))


def check_pictures(pictures: Mapping[str, np.ndarray], zoom: float) -> None:
    """Each must be the same as the first."""
    first = next(iter(pictures.values())).astype(np.int16)
    for name, picture in pictures.items():
        error = picture - first
        if zoom % 1:
            error = error.reshape(len(error) // BLUR, BLUR, -1, BLUR, 3).mean(axis=(1, 3))
        if (levels := np.abs(error).max()) > ROUNDING:
            raise SystemExit(f"{name} differs by {levels:.0f} levels, so timing it means nothing")


def check_agreement(screen: pygame.Surface, game: Game, contenders: Mapping[str, Draw]) -> None:
    for number in CHECKED_STEPS:
        game.advance(number)
        pictures = {}
        for name, draw in contenders.items():
            screen.fill("magenta")
            along_path(draw, game.camera)(number)
            pictures[name] = pygame.surfarray.array3d(screen)
        check_pictures(pictures, game.zoom)


def race(game: Game, contenders: Mapping[str, Draw], steps: int = 1000) -> dict[str, Timing]:
    paths = {name: along_path(draw, game.camera) for name, draw in contenders.items()}
    return time_steps(paths, steps, steps // TURNS, game.advance, TURN_S)


def against(peer: Peer, path: Path, screen: pygame.Surface) -> tuple[Timing, Timing, str]:
    game = Game()
    pair = {"ours": with_tilewright(path, screen, game), peer.__name__: peer(path, screen, game)}
    check_agreement(screen, game, pair)
    ours, theirs = race(game, pair).values()
    return ours, theirs, f"{ours} against {theirs}"


def rows(scenes: Path) -> Iterator[Row]:
    screen, game = pygame.display.set_mode((1920, 1080)), Game()
    set_threads(1)
    ours, theirs, detail = against(with_pygame, scenes / "rpg8.tmx", screen)
    yield Row("One thread, rpg8, plain pygame", detail, theirs.mean / ours.mean, FASTER, least=10)
    ours, theirs, detail = against(with_pyscroll, scenes / "animated.tmx", screen)
    name = "One thread, animated, pyscroll"
    yield Row(name, detail, theirs.mean / ours.mean, FASTER, least=1.8)
    yield Row(f"{name}, 99th percentile", "", theirs.p99 / ours.p99, FASTER, least=5)
    ours, theirs, detail = against(with_pyscroll, scenes / "static.tmx", screen)
    yield Row("One thread, static, pyscroll", detail, ours.mean / theirs.mean, THE_TIME, most=1.4)
    maps = {n: with_tilewright(scenes / f"{n}.tmx", screen, game) for n in ("huge", "static")}
    huge, static = race(game, maps).values()
    detail = f"{huge} against {static}"
    yield Row("One thread, huge, static", detail, huge.mean / static.mean, THE_TIME, most=1.1)
    set_threads()
