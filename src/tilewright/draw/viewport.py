"""The part of the world that one frame shows, and how positions round to its pixels."""

import math

from tilewright.model.values import Point, Rect, Size

TIE = 1e-6
"""Of a pixel. A target pixel centred on the line between two canvas pixels takes the later one."""


def mip_level_for(zoom: float) -> int:
    """How many times the canvas is halved, to keep it near the size of the target."""
    return round(-math.log2(zoom)) if zoom <= 0.5 else 0


def to_pixel(position: float) -> int:
    """The first pixel whose centre is past a position, which is where a tile's edge falls."""
    return math.ceil(position - 0.5 - TIE)


class Viewport:
    """What a camera sees: the world position of its top left, and its size in target pixels.

    Sprites and layers move by target pixels or, with a `step`, by that many whole world pixels.
    `canvas` is the world pixels that are composed.
    """

    __slots__ = ("canvas", "left", "mip_level", "size", "step", "top", "zoom")

    def __init__(self, left: float, top: float, size: Size, zoom: float = 1, step: int = 0) -> None:
        self.left, self.top, self.size, self.zoom, self.step = left, top, size, zoom, step
        self.mip_level = shift = mip_level_for(zoom)
        x, y = math.floor(left) >> shift << shift, math.floor(top) >> shift << shift
        spare = 2 << shift
        width, height = math.ceil(size[0] / zoom) + spare, math.ceil(size[1] / zoom) + spare
        self.canvas = tuple.__new__(Rect, (x, y, width, height))  # Half the time of `Rect(...)`.

    @property
    def center(self) -> Point:
        return self.left + self.size[0] / self.zoom / 2, self.top + self.size[1] / self.zoom / 2

    @property
    def smooth_layers(self) -> bool:
        """Whether a layer that scrolls apart can lie between world pixels."""
        return self.zoom > 1 and not self.step
