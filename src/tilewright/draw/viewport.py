"""The part of the world that one frame shows."""

import math

from tilewright.model.placement import nearest
from tilewright.model.values import Point, Rect, Size


class Viewport:
    """What a camera sees: the world position of its top left, and its size in target pixels.

    `mip_level` is how many times the canvas is halved, to keep it near the size of the target.
    `canvas` is the world pixels that are composed.
    """

    __slots__ = ("canvas", "left", "mip_level", "size", "top", "zoom")

    def __init__(self, left: float, top: float, size: Size, zoom: float = 1) -> None:
        self.left, self.top, self.size, self.zoom = left, top, size, zoom
        self.mip_level = shift = round(-math.log2(zoom)) if zoom <= 0.5 else 0
        x, y = math.floor(left) >> shift << shift, math.floor(top) >> shift << shift
        spare = 2 << shift
        self.canvas = Rect(
            x, y, math.ceil(size[0] / zoom) + spare, math.ceil(size[1] / zoom) + spare
        )

    @property
    def center(self) -> Point:
        return self.left + self.size[0] / self.zoom / 2, self.top + self.size[1] / self.zoom / 2

    def on_whole_pixels(self) -> "Viewport":
        if self.left == self.canvas.x and self.top == self.canvas.y:
            return self
        pixel = 1 << self.mip_level
        left, top = nearest(self.left / pixel) * pixel, nearest(self.top / pixel) * pixel
        return Viewport(left, top, self.size, self.zoom)
