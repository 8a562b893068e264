"""Making and drawing landscapes, against one 1920x1080 frame of plain pygame."""

from collections.abc import Callable, Iterator
from pathlib import Path

import pygame

from benchmarks.drawing import along_path
from benchmarks.measure import Row, time_steps
from benchmarks.peers import with_pygame
from tilewright.terrain import Camera, Landscape, TerrainView

# Paid once for each view and edit, not at each frame, so it is shown without a target.
FIRST_FRAME = "mesh, light and draw 9153 afresh"


def turning(land: Landscape, camera_at: Callable[[int], Camera]) -> Callable[[int], None]:
    """Draws at 960x540, with the camera two degrees further round at each step."""
    view, surface = TerrainView(land), pygame.Surface((960, 540))
    cameras = [camera_at(yaw) for yaw in range(0, 360, 2)]

    def step(number: int) -> None:
        view.camera = cameras[number % len(cameras)]
        view.draw(surface)

    return step


def steps() -> dict[str, Callable[[int], object]]:
    land, surface = Landscape.generate(9153), pygame.Surface((960, 540))
    eye = land.enemies[0].eye
    return {
        "generate a landscape with objects": lambda n: Landscape.generate(n * 53 % 10_000),
        "draw 9153 in orbit": turning(land, lambda yaw: Camera.overlooking(land, yaw=yaw)),
        "draw 9153 in first person": turning(land, lambda yaw: Camera(eye, yaw, -25)),
        FIRST_FRAME: lambda n: TerrainView(land).draw(surface),
    }


def rows(scenes: Path) -> Iterator[Row]:
    screen, cases = pygame.display.set_mode((1920, 1080)), steps()
    yardstick = along_path(with_pygame(scenes / "rpg8.tmx", screen))
    times = time_steps({**cases, "pygame": yardstick}, steps=180, turn=30)
    for name in cases:
        detail = f"{times[name]} against {times['pygame']}"
        ratio = times[name].mean / times["pygame"].mean
        most = None if name == FIRST_FRAME else 1
        yield Row(f"{name}, plain pygame on rpg8", detail, ratio, "x the time", most=most)
