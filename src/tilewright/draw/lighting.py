"""Ambient light and lamps, as one pass that multiplies the picture."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.draw.painters import premultiplied
from tilewright.kernel.atlas import VARIANTS, Atlas, PackedPixels, PixelSource
from tilewright.kernel.compose import STAMP, Paint, Pass
from tilewright.model.values import Color, Rect

MAX_RADIUS = 1024
_ADDED = Paint("add")


class Glow(NamedTuple):
    """One light in one frame. `depths` are its reach at equal angles, clockwise from the east."""

    x: int
    y: int
    radius: int
    color: Color
    depths: NDArray[np.float64] | None


class Lighting(NamedTuple):
    """All the light of one frame."""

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


@lru_cache(maxsize=16)
def _lamp(radius: int, color: Color) -> PackedPixels:
    strength = np.clip(1 - (_polar(radius)[0] / radius) ** 2, 0, 1) ** 2 * (color.a / 255)
    red, green, blue = ((strength * channel + 0.5).astype(np.uint32) for channel in color[:3])
    return (red << 16 | green << 8 | blue).astype(np.uint32)


class _Picture(NamedTuple):
    """`part` of the square round a lamp. It keeps the glow's `depths`, and so their `id`, alive."""

    glow: Glow
    part: Rect
    pixels: PackedPixels


class LightPass:
    """Makes the pass for a frame's lights. Their pictures stay in its atlas between frames."""

    def __init__(self) -> None:
        self._atlas = Atlas()
        self._pictures: dict[tuple[int, Color, int], _Picture] = {}  # Those of the last frame.
        self._tiles: dict[
            int, tuple[int, PackedPixels]
        ] = {}  # By the `id` of the pixels, kept alive.
        self._pixels_held = 0

    def pass_for(self, lighting: Lighting, canvas: Rect, mip_level: int) -> Pass:
        pictures = self._pictures_for(lighting.glows, canvas, mip_level)
        self._make_room(mip_level)
        left, top = canvas.topleft
        rows = [
            (x - radius + part.x - left, y - radius + part.y - top, *part[2:], self._tile(pixels))
            for (x, y, radius, _, _), (_, part, pixels) in zip(
                lighting.glows, pictures, strict=True
            )
        ]
        stamps = np.zeros(len(rows), STAMP)
        stamps[["x", "y", "width", "height", "tile"]] = rows
        return Pass(self._atlas, _ADDED, stamps=stamps, ambient=premultiplied(lighting.ambient))

    def _pictures_for(self, glows: Sequence[Glow], canvas: Rect, mip_level: int) -> list[_Picture]:
        """A lamp that has not moved has the same `depths`, and keeps its shadows."""
        last, self._pictures, pictures = self._pictures, {}, []
        for glow in glows:
            key = glow.radius, glow.color, id(glow.depths)
            picture = self._pictures.get(key) or last.get(key)
            if picture is None:
                picture = _picture(glow, _part_needed(glow, canvas, mip_level))
            elif glow.depths is not None and not _covers(picture, glow, canvas, mip_level):
                picture = _picture(glow, _square(glow))  # It stands still, so make it whole, once.
            self._pictures[key] = picture
            pictures.append(picture)
        return pictures

    def _make_room(self, mip_level: int) -> None:
        """Start the atlas afresh once most of it is pictures that no lamp shows now."""
        shown = (picture.pixels for picture in self._pictures.values())
        in_use = sum(pixels.size for pixels in shown if id(pixels) in self._tiles)
        if mip_level != self._atlas.mip_level or self._pixels_held > 2 * in_use:
            self._atlas.clear()
            self._atlas.mip_level, self._tiles, self._pixels_held = mip_level, {}, 0

    def _tile(self, pixels: PackedPixels) -> int:
        if id(pixels) not in self._tiles:
            atlas, tile = self._atlas, len(self._tiles)
            atlas.show(tile, first := atlas.reserve(VARIANTS))
            atlas.put(first, PixelSource(pixels, red_first=False, has_alpha=False))
            self._tiles[id(pixels)] = tile, pixels
            self._pixels_held += pixels.size
        return self._tiles[id(pixels)][0]


def _square(glow: Glow) -> Rect:
    return Rect(0, 0, 2 * glow.radius, 2 * glow.radius)


def _part_needed(glow: Glow, canvas: Rect, mip_level: int) -> Rect:
    """Shadows may change every frame, so only those in sight are made."""
    if glow.depths is None or mip_level:  # A part would not shrink as the whole does.
        return _square(glow)
    moved = canvas.moved(glow.radius - glow.x, glow.radius - glow.y)
    return _square(glow).overlap(moved) or Rect(0, 0, 1, 1)


def _covers(picture: _Picture, glow: Glow, canvas: Rect, mip_level: int) -> bool:
    needed = _part_needed(glow, canvas, mip_level)
    return picture.part.overlap(needed) == needed


def _picture(glow: Glow, part: Rect) -> _Picture:
    window = slice(part.top, part.bottom), slice(part.left, part.right)
    pixels = _lamp(glow.radius, glow.color)[window]
    if glow.depths is not None:
        bounds = glow.depths.astype(np.float32).take(_rays(glow.radius, len(glow.depths))[window])
        pixels = pixels * (_polar(glow.radius)[0][window] <= bounds)
    return _Picture(glow, part, pixels)
