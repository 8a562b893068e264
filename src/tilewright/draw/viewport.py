"""The part of the world that one frame shows, and how positions round to its pixels."""

import math

from tilewright.kernel.atlas import Box
from tilewright.model.placement import nearest
from tilewright.model.values import Point, Rect, Size
from tilewright.model.world import Room

FAR = 2**30  # Further than any layer reaches, and within the kernel's 32 bits.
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
        x, y, spare, self.mip_level = math.floor(left), math.floor(top), 2, 0
        if zoom < 1:
            self.mip_level = shift = mip_level_for(zoom)
            x, y, spare = x >> shift << shift, y >> shift << shift, spare << shift
        width, height = math.ceil(size[0] / zoom) + spare, math.ceil(size[1] / zoom) + spare
        self.canvas = tuple.__new__(Rect, (x, y, width, height))  # Half the time of `Rect(...)`.

    @property
    def center(self) -> Point:
        return self.left + self.size[0] / self.zoom / 2, self.top + self.size[1] / self.zoom / 2

    @property
    def smooth_layers(self) -> bool:
        """Whether a layer that scrolls apart can lie between world pixels."""
        return self.zoom > 1 and not self.step


def parallax_shift(
    fixed: bool,
    parallax: Point,
    offset: Point,
    room: Room,
    viewport: Viewport,
    scales: bool = False,
) -> Point:
    """How far a layer is drawn from its place in the map, which puts it on a whole pixel."""
    shifts, zoom = [], viewport.zoom
    origin = (0, 0) if scales else room.tilemap.parallax_origin
    for axis, edge in enumerate((viewport.left, viewport.top)):
        start = room.position[axis]
        shift = edge - start
        if not fixed:
            middle = shift + viewport.size[axis] / zoom / 2 - origin[axis]
            shift = (1 - parallax[axis]) * middle
        place = start + offset[axis]
        if abs(place + shift - edge) > FAR:
            shifts.append(shift)
        elif viewport.smooth_layers and (fixed or parallax[axis] != 1):
            shifts.append(edge + to_pixel((place + shift - edge) * zoom) / zoom - place)
        else:
            shifts.append(nearest(place + shift) - place)
    return shifts[0], shifts[1]


def clip_box(rect: Rect, canvas: Rect) -> Box:
    """World pixels, as a pass's clip."""
    left, top, right, bottom = (
        min(max(edge, -FAR), FAR) for edge in rect.moved(-canvas.x, -canvas.y).edges
    )
    return left, top, right, bottom
