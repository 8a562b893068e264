"""Ambient light and lamps, as one pass that multiplies the picture."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.draw.painters import premultiplied
from tilewright.kernel.atlas import VARIANTS, Atlas, Source, Words
from tilewright.kernel.compose import STAMP, Paint, Pass
from tilewright.model.values import Color, Rect

MAX_RADIUS = 1024
_ADDED = Paint("add")


class Glow(NamedTuple):
    """`depths` are how far it reaches at equal angles, clockwise from the east."""

    x: int
    y: int
    radius: int
    color: Color
    depths: NDArray[np.float64] | None


class Lighting(NamedTuple):
    ambient: Color
    glows: Sequence[Glow]


@lru_cache(maxsize=32)
def _polar(radius: int) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """For each pixel of a square round a lamp: its distance, and its share of a turn."""
    offsets = np.arange(-radius, radius, dtype=np.float32) + 0.5
    y, x = offsets[:, None], offsets[None, :]
    return np.hypot(x, y), np.arctan2(y, x) / np.float32(math.tau) % 1


@lru_cache(maxsize=32)
def _rays(radius: int, count: int) -> NDArray[np.intp]:
    return (_polar(radius)[1] * count).astype(np.intp) % count


@lru_cache(maxsize=64)
def _lamp(radius: int, color: Color) -> Words:
    strength = np.clip(1 - (_polar(radius)[0] / radius) ** 2, 0, 1) ** 2 * (color.a / 255)
    red, green, blue = ((strength * channel + 0.5).astype(np.uint32) for channel in color[:3])
    return (red << 16 | green << 8 | blue).astype(np.uint32)


class Lamps:
    """A lamp's picture stays in the atlas from frame to frame, so a GPU is sent it once."""

    def __init__(self) -> None:
        self._atlas = Atlas()
        self._tiles: dict[int, tuple[int, Words]] = {}  # By the `id` of the pixels, kept alive.
        self._pixels_held = 0
        self._shaded: dict[int, tuple[Glow, Words]] = {}

    def pass_for(self, lighting: Lighting, canvas: Rect, level: int) -> Pass:
        shaded, self._shaded = self._shaded, {}
        pictures = [self._pixels(glow, shaded) for glow in lighting.glows]
        in_use = sum({id(pixels): pixels.size for pixels in pictures}.values())
        if level != self._atlas.level or self._pixels_held > 2 * in_use:
            self._atlas.clear()
            self._atlas.level, self._tiles, self._pixels_held = level, {}, 0
        rows = [
            (x - radius - canvas.x, y - radius - canvas.y, *pixels.shape, self._tile_of(pixels))
            for (x, y, radius, _, _), pixels in zip(lighting.glows, pictures, strict=True)
        ]
        stamps = np.zeros(len(rows), STAMP)
        stamps[["x", "y", "width", "height", "tile"]] = rows
        return Pass(self._atlas, _ADDED, stamps=stamps, ambient=premultiplied(lighting.ambient))

    def _tile_of(self, pixels: Words) -> int:
        if id(pixels) not in self._tiles:
            atlas, tile = self._atlas, len(self._tiles)
            atlas.show(tile, first := atlas.reserve(VARIANTS))
            atlas.put(first, Source(pixels, red_first=False, has_alpha=False))
            self._tiles[id(pixels)] = tile, pixels
            self._pixels_held += pixels.size
        return self._tiles[id(pixels)][0]

    def _pixels(self, glow: Glow, shaded: dict[int, tuple[Glow, Words]]) -> Words:
        """A lamp that has not moved has the same `depths`, and keeps its shadows."""
        pixels = _lamp(glow.radius, glow.color)
        if glow.depths is None:
            return pixels
        known = shaded.get(id(glow.depths))
        if known is None or known[0].color != glow.color:
            reach = glow.depths.astype(np.float32).take(_rays(glow.radius, len(glow.depths)))
            known = glow, pixels * (_polar(glow.radius)[0] <= reach)
        self._shaded[id(glow.depths)] = known
        return known[1]
