"""Ambient light and lamps, as one pass that multiplies the picture."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.draw.painters import premultiplied
from tilewright.kernel.atlas import VARIANTS, Atlas, Source, Words
from tilewright.kernel.compose import STAMP, Frame, Paint, Pass, Target, compose
from tilewright.model.values import Color, Rect

MAX_RADIUS = 1024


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


class LightMap:
    def __init__(self) -> None:
        self._lamps, self._map = Atlas(), Atlas()
        self._shaded: dict[int, tuple[Glow, Words]] = {}

    def pass_for(self, lighting: Lighting, canvas: Rect, level: int) -> Pass:
        lamps, glows = self._lamps, lighting.glows
        lamps.clear()
        self._map.clear()
        lamps.level = self._map.level = level
        stamps = np.zeros(len(glows), STAMP)
        shaded, self._shaded = self._shaded, {}
        tiles: dict[int, int] = {}
        pictures = [self._pixels(glow, shaded) for glow in glows]
        for index, (glow, pixels) in enumerate(zip(glows, pictures, strict=True)):
            if id(pixels) not in tiles:
                tiles[id(pixels)] = len(tiles)
                lamps.show(len(tiles) - 1, first := lamps.reserve(VARIANTS))
                lamps.put(first, Source(pixels, red_first=False, has_alpha=False))
            corner = glow.x - glow.radius - canvas.x, glow.y - glow.radius - canvas.y
            stamps[index] = (*corner, *pixels.shape, tiles[id(pixels)], 0, 255, 0, 0)

        self._map.show(0, self._map.reserve(VARIANTS))
        light = Frame(
            [Pass(lamps, Paint("add"), stamps=stamps)], premultiplied(lighting.ambient), level
        )
        compose(light, Target(self._map.put_opaque(0, *canvas.size)))
        whole = np.array([(0, 0, *canvas.size, 0, 0, 255, 0, 0)], STAMP)
        return Pass(self._map, Paint("multiply"), stamps=whole)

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
