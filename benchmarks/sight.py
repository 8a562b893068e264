"""Fields of view against tcod's, and lamps that cast shadows against one copy of the screen."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pygame
from tcod.constants import FOV_SYMMETRIC_SHADOWCAST
from tcod.map import compute_fov

import tilewright as tw
from benchmarks.fog import Step
from benchmarks.measure import FASTER, THE_TIME, Row, time_steps
from benchmarks.scenes import TOP, Mask, region

SIDE, RADIUS, EYES = 256, 20, 2000
SCREEN, LAMPS, LAMP_RADIUS, LAMP_CIRCLE = (1920, 1080), 50, 96, 24
WALLS = {
    "no walls": (0, 0),
    "2% walls": (0.02, 0),
    "20% walls, scattered": (0.2, 0),
    "40% walls, in caves": (0.4, 3),
}
LEAST_AGREEMENT = 0.85  # tcod's walls are diamonds and ours squares, so it sees past more corners.


def walled(scenes: Path, walls: Mask) -> tw.Scene:
    tilemap = tw.load(scenes / "static.tmx")
    with tilemap.add_tile_layer("walls").edit() as cells:
        cells[walls] = TOP[-1]
    return tw.Scene(tilemap)


def fields_of_view(scenes: Path, name: str, walls: Mask) -> Iterator[Row]:
    """Every call has a new eye."""
    scene, clear = walled(scenes, walls), ~walls
    floor = np.argwhere(clear[RADIUS:-RADIUS, RADIUS:-RADIUS]) + RADIUS
    eyes = [(x, y) for y, x in np.random.default_rng(0).choice(floor, EYES).tolist()]

    def on_the_map(number: int) -> Mask:
        return compute_fov(clear, eyes[number][::-1], RADIUS, algorithm=FOV_SYMMETRIC_SHADOWCAST)

    def on_a_slice(number: int) -> Mask:
        x, y = eyes[number]
        near = clear[y - RADIUS : y + RADIUS + 1, x - RADIUS : x + RADIUS + 1]
        return compute_fov(near, (RADIUS, RADIUS), RADIUS, algorithm=FOV_SYMMETRIC_SHADOWCAST)

    def ours(number: int) -> Mask:
        return scene.visible_cells(eyes[number], RADIUS).mask

    if np.mean([ours(number) == on_a_slice(number) for number in range(100)]) < LEAST_AGREEMENT:
        raise SystemExit(f"with {name} the fields of view differ, so timing them means nothing")
    peers = {"tcod": on_the_map, "tcod on a slice round the eye": on_a_slice}
    times = time_steps({"ours": ours, **peers}, EYES, 200)
    for peer, least in zip(peers, (1, None), strict=True):
        own, theirs = times["ours"].mean * 1000, times[peer].mean * 1000
        detail = f"{own:.0f} µs against {theirs:.0f} µs"
        yield Row(f"visible_cells, {name}, {peer}", detail, theirs / own, FASTER, least)


def lamps(scenes: Path) -> Iterator[Row]:
    """Lamps all over the screen go round in circles, among walls in a tenth of the cells."""
    screen = pygame.display.set_mode(SCREEN)
    picture = screen.copy()
    picture.fill("olive")
    margin = LAMP_RADIUS + LAMP_CIRCLE
    homes = np.random.default_rng(0).integers(margin, np.subtract(SCREEN, margin), (LAMPS, 2))

    def game(shadows: bool) -> Step:
        scene = walled(scenes, region(SIDE, 20, 0.1))
        scene.ambient, view = (40, 44, 80), tw.View(scene)
        scene.lights[:] = [tw.Light((0, 0), LAMP_RADIUS, shadows=shadows) for _ in range(LAMPS)]
        moving = [*zip(scene.lights, homes.tolist(), strict=True)]

        def step(number: int) -> None:
            view.topleft = left, top = 500 + number, 500
            dx, dy = LAMP_CIRCLE * math.cos(number / 8), LAMP_CIRCLE * math.sin(number / 8)
            for lamp, (x, y) in moving:
                lamp.at = left + x + dx, top + y + dy
            scene.update(16)
            view.draw(screen)

        return step

    steps = {"copy": lambda _: screen.blit(picture), "shadows": game(True), "none": game(False)}
    for threads, count in ("default threads", None), ("one thread", 1):
        tw.set_threads(count)
        copy, shadows, none = time_steps(steps, 500, 50).values()
        detail = f"{shadows}; {none.mean:.2f} ms with no shadows; a copy takes {copy.mean:.2f} ms"
        name = f"{LAMPS} moving lamps that cast shadows, {threads}, a screen copy"
        yield Row(name, detail, shadows.mean / copy.mean, THE_TIME, most=12)
    tw.set_threads()


def rows(scenes: Path) -> Iterator[Row]:
    for name, (share, blur) in WALLS.items():
        yield from fields_of_view(scenes, name, region(SIDE, 20, share, blur))
    yield from lamps(scenes)
