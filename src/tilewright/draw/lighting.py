"""Ambient light and lamps, as one pass that multiplies the picture."""

from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from tilewright.draw.painters import premultiplied
from tilewright.kernel.atlas import Atlas, PackedPixels, PixelSource, glow_of
from tilewright.kernel.compose import STAMP, Paint, Pass, pack_stamp
from tilewright.model.values import Color, Rect

MAX_RADIUS = 1024
_ADDED, _LOOK = Paint("add"), attrgetter("radius", "color")


class Glow(NamedTuple):
    """One light in one frame."""

    x: int
    y: int
    radius: int
    color: Color
    mask: PackedPixels | None
    """If it casts shadows, a bit for each canvas pixel of its square: whether that is lit."""


class Lighting(NamedTuple):
    """All the light of one frame."""

    ambient: Color
    glows: Sequence[Glow]


class LightPass:
    """Makes the pass for a frame's lights. Lamps of one radius and colour share a picture."""

    def __init__(self) -> None:
        self._atlas = Atlas()
        self._tiles: dict[tuple[int, Color], int] = {}
        self._masks: list[PackedPixels] = []  # Those of the last frame, and all as one array.
        self._joined: PackedPixels | None = None

    def pass_for(self, lighting: Lighting, canvas: Rect, mip_level: int) -> Pass:
        glows, (left, top, _, _) = lighting.glows, canvas
        self._keep_pictures({*map(_LOOK, glows)}, mip_level)
        rows, masks, words, tiles = [], [], 0, self._tiles
        for x, y, radius, color, mask in glows:
            x, y, side, first = x - radius - left, y - radius - top, 2 * radius, 0
            if mask is not None:
                masks.append(mask)
                first, words = words + 1, words + len(mask)
            rows.append(pack_stamp(x, y, side, side, tiles[radius, color], first))
        if [*map(id, masks)] != [*map(id, self._masks)]:  # Or a GPU would be sent them again.
            self._masks, self._joined = masks, np.concatenate(masks) if masks else None
        stamps = np.frombuffer(b"".join(rows), STAMP)
        ambient = premultiplied(lighting.ambient)
        return Pass(self._atlas, _ADDED, stamps=stamps, ambient=ambient, masks=self._joined)

    def _keep_pictures(self, looks: set[tuple[int, Color]], mip_level: int) -> None:
        """Start the atlas afresh once most of it is pictures that no lamp shows now."""
        atlas, tiles = self._atlas, self._tiles
        if mip_level == atlas.mip_level and looks <= tiles.keys():
            return
        in_use = sum(radius**2 for radius, _ in looks & tiles.keys())
        if mip_level != atlas.mip_level or sum(radius**2 for radius, _ in tiles) > 2 * in_use:
            atlas.clear()
            atlas.mip_level = mip_level
            tiles.clear()
        for radius, color in looks - tiles.keys():
            red, green, blue = (channel * color.a / 255 for channel in color[:3])
            pixels = glow_of(radius, red, green, blue)
            tiles[radius, color] = tile = atlas.reserve(1)  # A lamp needs no other variant.
            atlas.put(tile, PixelSource(pixels, red_first=False, has_alpha=False))
            atlas.show(tile, tile)
