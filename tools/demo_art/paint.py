"""Masks, patterns and a small canvas."""

from itertools import pairwise
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from .palette import KEY, Pixels

Field = NDArray[Any]
TILE = 16
FRAMES = 4


class Canvas:
    def __init__(self, width: int, height: int) -> None:
        self.pixels: Pixels = np.zeros((height, width, 4), np.uint8)
        self.y, self.x = np.indices((height, width), np.int32)

    @property
    def filled(self) -> Field:
        return self.pixels[..., 3] > 0

    def box(self, x: int, y: int, width: int, height: int) -> Field:
        return (self.x >= x) & (self.x < x + width) & (self.y >= y) & (self.y < y + height)

    def oval(self, x: float, y: float, rx: float, ry: float) -> Field:
        """Distance from the centre, 1 on the rim."""
        return np.asarray(np.hypot((self.x + 0.5 - x) / rx, (self.y + 0.5 - y) / ry))

    def shape(self, corners: str, stroke: int = 0) -> Field:
        """A polygon with its corners rounded off or, given a stroke width, a curve."""
        line = np.array(points(corners), float)
        for _ in range(4):
            cuts = [a + (b - a) * t for a, b in pairwise(line) for t in (0.25, 0.75)]
            line = np.array([line[0], *cuts, line[-1]])
        image = Image.new("1", self.x.shape[::-1])
        draw, r = ImageDraw.Draw(image), stroke // 2
        if not stroke:
            draw.polygon(line.round().ravel().tolist(), 1)
        for x, y in line.round().tolist() if stroke else ():
            draw.ellipse((x - r, y - r, x + r, y + r), 1)
        return np.array(image)

    def repeat(self, pattern: Field) -> Field:
        return np.asarray(pattern[self.y % pattern.shape[0], self.x % pattern.shape[1]])

    def fill(self, mask: Field, ramp: Pixels, tone: Field | float) -> None:
        tones = np.broadcast_to(tone, mask.shape)[mask]
        self.pixels[mask] = ramp[np.clip(tones, 0, len(ramp) - 1).astype(int)]

    def stamp(self, picture: Pixels, x: int, y: int) -> None:
        ys, xs = np.nonzero(picture[..., 3])
        height, width = self.x.shape
        inside = (xs + x >= 0) & (xs + x < width) & (ys + y >= 0) & (ys + y < height)
        self.pixels[ys[inside] + y, xs[inside] + x] = picture[ys[inside], xs[inside]]

    def outline(self, ramp: Pixels) -> Pixels:
        self.fill(distance(self.filled, 2) == 1, ramp, 0)
        return self.pixels


def points(text: str) -> list[tuple[int, int]]:
    return [(int(x), int(y)) for x, y in (pair.split(",") for pair in text.split())]


def grid(rows: str) -> Pixels:
    clear = np.zeros(4, np.uint8)
    return np.array([[KEY.get(letter, clear) for letter in row] for row in rows.split()])


def shift(field: Field, dx: int, dy: int) -> Field:
    padded = np.pad(field, ((max(dy, 0), max(-dy, 0)), (max(dx, 0), max(-dx, 0))), "edge")
    return padded[max(-dy, 0) :, max(-dx, 0) :][: field.shape[0], : field.shape[1]]


def distance(mask: Field, limit: int) -> Field:
    """Steps to the mask. Straight and diagonal steps alternate, to stay nearly round."""
    steps = np.zeros(mask.shape, int)
    for step in range(limit):
        steps += ~mask
        wide = mask | shift(mask, 1, 0) | shift(mask, -1, 0)
        seed = wide if step % 2 else mask
        mask = wide | shift(seed, 0, 1) | shift(seed, 0, -1)
    return steps


def below(mask: Field) -> Field:
    """Rows since the mask last covered each column."""
    rows = np.arange(len(mask))[:, None]
    return np.asarray(rows - np.maximum.accumulate(np.where(mask, rows, -999)))


def dice(width: int, height: int, seed: int) -> Field:
    """Uniform numbers from the one generator whose sequence Python promises to keep."""
    rng = Random(seed)
    return np.array([[rng.random() for _ in range(width)] for _ in range(height)])


def stones(size: int, across: int, down: int, seed: int, turn: float = 0) -> tuple[Field, ...]:
    """A seamless Voronoi square: each pixel's stone's number, gap to the next, and offset."""
    luck, angle = dice(across * down, 2, seed)
    row, column = np.divmod(np.arange(across * down), across)
    angle = (angle + turn) * 2 * np.pi
    y, x = np.indices((size, size))[..., None] / size
    dx = (x * across - column - row % 2 / 2 - 0.27 * np.cos(angle) + across / 2) % across
    dy = (y * down - row - 0.27 * np.sin(angle) + down / 2) % down
    dx, dy = dx - across / 2, dy - down / 2
    reach = np.hypot(dx, dy).round(6)
    nearest, ranked = reach.argmin(-1)[..., None], np.sort(reach)
    offsets = (np.take_along_axis(d, nearest, -1)[..., 0] for d in (dx, dy))
    return luck[nearest[..., 0]], ranked[..., 1] - ranked[..., 0], *offsets
