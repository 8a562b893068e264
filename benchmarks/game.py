"""What a game does besides scrolling. Every contender gets the same sprites, edits and lamps."""

import math
from collections.abc import Callable
from types import SimpleNamespace

import numpy as np
import pygame

from benchmarks.scenes import DETAIL, GROUND, TILE, tile_art

FRAME_MS = 1000 / 60
AMBIENT, LAMP_COLOR, LAMP_RADIUS = (60, 70, 110), (255, 214, 150), 128

Camera = Callable[[int], tuple[int, int]]


def circling(x: int = 600, y: int = 900, radius: int = 480) -> Camera:
    """By default, at about 4 pixels a frame."""
    return lambda n: (x + int(radius * math.cos(n / 120)), y + int(radius * math.sin(n / 120)))


def jumping(number: int) -> tuple[int, int]:
    return number * 997 % 2100, number * 1499 % 3000


def time_of(number: int) -> float:
    """Milliseconds, which stay clear of an animation frame's very edge."""
    return number * FRAME_MS + 1


def lamp_pixels() -> np.ndarray:
    """For the peers: RGB with the fall-off that tilewright's lights have."""
    x, y = np.mgrid[-LAMP_RADIUS:LAMP_RADIUS, -LAMP_RADIUS:LAMP_RADIUS] + 0.5
    strength = np.clip(1 - (x**2 + y**2) / LAMP_RADIUS**2, 0, 1) ** 2
    return (strength[..., None] * LAMP_COLOR).round().astype(np.uint8)


class Game:
    """Sprites, edits and lamps are all placed within a 1920x1080 view.

    At a zoom, sprites lie between world pixels.
    """

    def __init__(
        self,
        camera: Camera | None = None,
        zoom: float = 1,
        sprites: int = 0,
        edits: int = 0,
        lamps: int = 0,
    ) -> None:
        self.camera, self.zoom = camera or circling(), zoom
        images = [
            pygame.image.frombytes(tile_art(gid).tobytes(), (TILE, TILE), "RGBA").convert_alpha()
            for gid in (DETAIL[-16:] if sprites else ())
        ]
        rect = pygame.Rect if zoom == 1 else pygame.FRect
        self.sprites = [
            SimpleNamespace(image=images[n % len(images)], rect=rect(0, 0, TILE, TILE))
            for n in range(sprites)
        ]
        self.edits = [[0, 0, GROUND.start]] * edits
        """Rows of x, y and the id of a new ground tile."""
        self.lamps = [[0, 0]] * lamps

    def advance(self, number: int) -> None:
        left, top = self.camera(number)
        if self.sprites:
            corners = _scattered(len(self.sprites), left, top, number, self.zoom)
            for sprite, corner in zip(self.sprites, corners, strict=True):
                sprite.rect.topleft = corner
        if self.lamps:
            self.lamps = _scattered(len(self.lamps), left, top, number)
        if self.edits:
            random = np.random.default_rng(number)
            cells = random.integers(0, (120, 67, len(GROUND)), (len(self.edits), 3))
            self.edits = np.add(cells, (left // TILE, top // TILE, GROUND.start)).tolist()


def _scattered(count: int, left: int, top: int, moved: int, zoom: float = 1) -> list[list[float]]:
    """No two on a row, so that there is just one right order."""
    numbers = np.arange(count)
    xs, ys = (numbers * 997 + moved) % 1900, (numbers * 389 + moved) % 1061
    xs, ys = (xs, ys) if zoom == 1 else (xs / zoom, ys / zoom)
    return np.stack([left + xs, top + ys], axis=1).tolist()
