"""Ways to draw a map. Each is made once, then called with a camera position and a time."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pygame
import pyscroll
import pytmx.util_pygame

import tilewright as tw

Draw = Callable[[int, int, float], None]

BLIT_FLAGS = {"normal": 0, "add": pygame.BLEND_RGB_ADD, "multiply": pygame.BLEND_RGB_MULT}


def with_tilewright(path: Path, screen: pygame.Surface) -> Draw:
    view = tw.View(tw.load(path))

    def draw(left: int, top: int, ms: float) -> None:
        view.topleft = left, top
        view.draw(screen, time_ms=ms)

    return draw


def with_pyscroll(path: Path, screen: pygame.Surface) -> Draw:
    class ScriptedClock(pyscroll.TiledMapData):
        now = 0.0

        def _update_time(self) -> None:
            self._last_time = self.now

    data = ScriptedClock(pytmx.util_pygame.load_pygame(str(path)))
    renderer = pyscroll.BufferedRenderer(data, screen.get_size(), clamp_camera=False)
    area = screen.get_rect()

    def draw(left: int, top: int, ms: float) -> None:
        data.now = ms
        renderer.center((left + area.w // 2, top + area.h // 2))
        renderer.draw(screen, area)

    return draw


def with_pygame(path: Path, screen: pygame.Surface) -> Draw:
    """What people write by hand: one `fblits` of each layer's visible tiles."""
    tilemap = tw.load(path)
    tileset, size = tilemap.tilesets[0], tilemap.grid.tile_width
    layers = [
        (layer, layer.cells.tolist(), [None, *(_surface(t, layer.opacity) for t in tileset)])
        for layer in tilemap.layers
    ]
    animations = tileset.animations
    width, height = screen.get_size()

    def draw(left: int, top: int, ms: float) -> None:
        frames = {tile + 1: animation.frame_at(ms) + 1 for tile, animation in animations.items()}
        for layer, rows, images in layers:
            shown = [images[frames.get(tile, tile)] for tile in range(len(images))]
            x = left - int((1 - layer.parallax[0]) * (left + width / 2) + 0.5 + 2**20) + 2**20
            y = top - int((1 - layer.parallax[1]) * (top + height / 2) + 0.5 + 2**20) + 2**20
            first_x, first_y = max(x // size, 0), max(y // size, 0)
            end_x, end_y = max((x + width) // size + 1, 0), max((y + height) // size + 1, 0)
            tiles = [
                (shown[tile], (column * size - x, row * size - y))
                for row, cells in enumerate(rows[first_y:end_y], first_y)
                for column, tile in enumerate(cells[first_x:end_x], first_x)
                if tile
            ]
            screen.fblits(tiles, BLIT_FLAGS[layer.blend])

    return draw


def _surface(tile: tw.Tile, opacity: float) -> pygame.Surface:
    pixels = tile.pixels.copy()
    pixels[..., 3] = pixels[..., 3] * opacity
    image = pygame.image.frombytes(pixels.tobytes(), tile.size, "RGBA")
    return image.convert() if np.all(pixels[..., 3] == 255) else image.convert_alpha()
