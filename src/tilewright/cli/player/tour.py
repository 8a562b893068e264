"""A short flight over a map, as a GIF."""

import math
from collections.abc import Iterator
from pathlib import Path

import pygame

from tilewright.cli.common import progress
from tilewright.cli.player.framing import frame
from tilewright.draw.view import View
from tilewright.formats.pictures import save_animation
from tilewright.model.images import Pixels
from tilewright.model.tilemap import TileMap
from tilewright.model.world import World

SIZE = 480, 270
FRAMES = 80
FRAME_MS = 50


def record(source: TileMap | World, output: Path, zoom: float | None) -> None:
    save_animation(output, _frames(View(source), zoom), [FRAME_MS] * FRAMES)


def _frames(view: View, zoom: float | None) -> Iterator[Pixels]:
    """A loop that starts and ends at the opening view."""
    surface = pygame.Surface(SIZE, depth=32)
    frame(view, SIZE, zoom)
    start = view.center
    downwards = 1 if start[1] <= view.world.listed_rect.centery else -1
    for number in progress(range(FRAMES), "Recording"):
        angle = math.tau * number / FRAMES
        view.center = start
        view.pan(SIZE[0] / 3 * math.sin(angle), downwards * SIZE[1] / 2 * (1 - math.cos(angle)))
        view.draw(surface, time_ms=number * FRAME_MS)
        yield pygame.surfarray.array3d(surface).swapaxes(0, 1)
