"""What fog and cell colours add to a frame on one thread, against one copy of the screen."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pygame

import tilewright as tw
from benchmarks.measure import THE_TIME, Row, time_steps

SCREEN, RADIUS = (1920, 1080), 12
SPEED = 2  # Pixels a frame, so the fog changes at every eighth.

Step = Callable[[int], object]


def walking(path: Path, screen: pygame.Surface, zoom: int, case: str) -> Step:
    """A whole frame: the hero moves, the scene updates, and the view draws."""
    scene = tw.Scene(tw.load(path))
    x, y = scene.tilemap.rect.center
    hero = scene.spawn(pygame.Surface((12, 12)), at=(x, y))
    view, ground = tw.View(scene, zoom, hero), scene.tilemap.layers.of(tw.TileLayer)[0]
    if case in ("exploring", "all remembered"):
        scene.fog.add_eye(hero, RADIUS)
    if case == "all remembered":
        scene.fog.reveal()
    if case == "every cell coloured":
        with ground.colors.edit() as rgba:
            rgba[..., :3] = np.random.default_rng(0).integers(0, 255, rgba[..., :3].shape)

    def step(number: int) -> None:
        hero.place(x - 600 + SPEED * number, y)
        scene.update(16)
        if case == "a moving range":
            ground.colors.clear()
            ground.colors.fill(tw.Rect(*hero.cell, 1, 1).grown(5, 5), (120, 160, 255))
        view.draw(screen)

    return step


def rows(scenes: Path) -> Iterator[Row]:
    screen = pygame.display.set_mode(SCREEN)
    picture = screen.copy()
    picture.fill("olive")
    bounds = {"exploring": 1, "all remembered": 1, "a moving range": None}
    bounds["every cell coloured"] = None
    tw.set_threads(1)
    for name, zoom in ("static", 1), ("static", 3), ("isometric", 1):
        path = scenes / f"{name}.tmx"
        steps = {case: walking(path, screen, zoom, case) for case in ("plain", *bounds)}
        times = time_steps({"copy": lambda _: screen.blit(picture), **steps}, turn=50)
        copy, plain = times["copy"].mean, times["plain"].mean
        for case, most in bounds.items():
            title = f"Added by {'fog' if most else 'colours'}, {case}, {name} at zoom {zoom}"
            detail = f"{times[case]} against {plain:.2f} ms plain; a copy takes {copy:.2f} ms"
            added = max(times[case].mean - plain, 0) / copy
            yield Row(f"{title}, a screen copy", detail, added, THE_TIME, most=most)
        fog = times["all remembered"]
        detail = f"{fog.p99:.2f} ms against {times['plain'].p99:.2f} ms plain"
        title = f"Added by fog to the 99th percentile, {name} at zoom {zoom}, a screen copy"
        yield Row(title, detail, max(fog.p99 - times["plain"].p99, 0) / copy, THE_TIME)
    tw.set_threads()
