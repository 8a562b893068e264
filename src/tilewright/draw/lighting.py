"""Ambient light and lamps, as one pass that multiplies the picture."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tilewright.draw.painters import premultiplied
from tilewright.kernel.atlas import Atlas, Box, PackedPixels
from tilewright.kernel.compose import STAMP, Paint, Pass
from tilewright.kernel.lamps import Outline, add_lamp, glow_of
from tilewright.model.values import Color, Rect

MAX_RADIUS = 1024
_ADDED = Paint("add")


class Glow(NamedTuple):
    """One light in one frame. If it casts shadows, `outline` is that of what it lights."""

    x: int
    y: int
    radius: int
    color: Color
    outline: Outline | None


class Lighting(NamedTuple):
    """All the light of one frame."""

    ambient: Color
    glows: Sequence[Glow]


class _Picture(NamedTuple):
    """`part` of the square round a lamp. It keeps the outline, and so its `id`, alive."""

    outline: Outline | None
    part: Box
    tile: int


class LightPass:
    """Makes the pass for a frame's lights. Their pictures stay in its atlas between frames."""

    def __init__(self) -> None:
        self._atlas = Atlas()
        self._pictures: dict[tuple[int, Color, int], _Picture] = {}  # Those of the last frame.
        self._unshadowed: dict[tuple[int, Color], PackedPixels] = {}  # Likewise.
        self._pixels_held = 0

    def pass_for(self, lighting: Lighting, canvas: Rect, mip_level: int) -> Pass:
        glows = lighting.glows
        # A lamp that has not moved has the same outline, and keeps its picture.
        keys = [(radius, color, id(outline)) for _, _, radius, color, outline in glows]
        last = self._pictures
        self._pictures = pictures = {key: last[key] for key in keys if key in last}
        looks = self._unshadowed.keys() & {key[:2] for key in keys}
        self._unshadowed = {look: self._unshadowed[look] for look in looks}
        self._make_room(mip_level)
        rows = []
        for key, glow in zip(keys, glows, strict=True):
            left, top = glow.x - glow.radius - canvas.x, glow.y - glow.radius - canvas.y
            side, picture = 2 * glow.radius, pictures.get(key)
            part = whole = 0, 0, side, side
            if glow.outline is not None and not mip_level:  # A part would shrink another way.
                part = _part_on(canvas, left, top, side)
            if picture is None or not (picture.part == whole or picture.part == part):
                # Shadows may change every frame, so only those in sight are made at first.
                picture = pictures[key] = self._add(glow, whole if key in last or picture else part)
            x, y, width, height = picture.part
            rows.append((left + x, top + y, width, height, picture.tile))
        stamps = np.zeros(len(rows), STAMP)
        stamps[["x", "y", "width", "height", "tile"]] = rows
        return Pass(self._atlas, _ADDED, stamps=stamps, ambient=premultiplied(lighting.ambient))

    def _make_room(self, mip_level: int) -> None:
        """Start the atlas afresh once most of it is pictures that no lamp shows now."""
        in_use = sum([each.part[2] * each.part[3] for each in self._pictures.values()])
        if mip_level != self._atlas.mip_level or self._pixels_held > 2 * in_use:
            self._atlas.clear()
            self._pictures.clear()
            self._atlas.mip_level, self._pixels_held = mip_level, 0

    def _add(self, glow: Glow, part: Box) -> _Picture:
        _, _, radius, color, outline = glow
        if (pixels := self._unshadowed.get((radius, color))) is None:
            red, green, blue = (channel * color.a / 255 for channel in color[:3])
            pixels = self._unshadowed[radius, color] = glow_of(radius, red, green, blue)
        tile = add_lamp(self._atlas, pixels, outline, part)
        self._atlas.show(tile, tile)  # A lamp is never turned, so it needs no other variant.
        self._pixels_held += part[2] * part[3]
        return _Picture(outline, part, tile)


def _part_on(canvas: Rect, left: int, top: int, side: int) -> Box:
    """What is on the canvas of a square whose corner is measured from the canvas's."""
    if left >= 0 and top >= 0 and left + side <= canvas.w and top + side <= canvas.h:
        return 0, 0, side, side
    return Rect(0, 0, side, side).overlap(Rect(-left, -top, canvas.w, canvas.h)) or (0, 0, 1, 1)
