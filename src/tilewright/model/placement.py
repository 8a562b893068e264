"""Where a tile's pixels land: scale, offset, flips and turns as one transform."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.model.figures import turn
from tilewright.model.tiles import Tile
from tilewright.model.values import Cell, Point, Rect

Row = tuple[float, float, float]

_FAR = 2**29  # Boxes are cut off here, to fit the kernel's 32 bits.
_TIE = 2**-12  # Of a pixel. A sample on the line between two pixels takes the earlier one.


def nearest(value: float) -> int:
    """Halves round up, so that moving by a whole pixel never changes the rounding."""
    return math.floor(value + 0.5)


class Placement(NamedTuple):
    """A picture's centre, and its top edge and left edge as vectors."""

    center: Point
    across: Point
    down: Point

    @classmethod
    def in_box(
        cls, tile: Tile, box: Point, hexagonal: bool, size: Cell | None = None
    ) -> "Placement":
        """A tile drawn as Tiled draws it, in a box whose top left is (0, 0)."""
        (width, height), tileset = (max(side, 1) for side in size or tile.size), tile.tileset
        scale_x, scale_y = box[0] / width, box[1] / height
        if tileset.fill_mode == "preserve-aspect-fit":
            scale_x = scale_y = min(scale_x, scale_y)
        x = box[0] / 2 + tileset.offset[0] * scale_x
        y = box[1] / 2 + tileset.offset[1] * scale_y
        across, down = (width * scale_x, 0.0), (0.0, height * scale_y)
        if tile.flip_diagonal and not hexagonal:
            across, down = across[::-1], down[::-1]
            overhang = (box[1] - box[0]) / 2  # It keeps its bottom left corner.
            x, y = x + overhang, y + overhang
        mirror_x, mirror_y = -1 if tile.flip_x else 1, -1 if tile.flip_y else 1
        across, down = ((dx * mirror_x, dy * mirror_y) for dx, dy in (across, down))
        degrees = 60 * tile.flip_diagonal + 120 * tile.rotate_120 if hexagonal else 0
        return cls((0, 0), across, down).turned(degrees).moved(x, y)

    def moved(self, dx: float, dy: float) -> "Placement":
        return Placement((self.center[0] + dx, self.center[1] + dy), self.across, self.down)

    def turned(self, degrees: float) -> "Placement":
        """Clockwise, about (0, 0)."""
        if not degrees:
            return self
        cos, sin = turn(degrees)
        return Placement(*((x * cos - y * sin, x * sin + y * cos) for x, y in self))

    @property
    def _extent(self) -> Point:
        (ax, ay), (dx, dy) = self.across, self.down
        return abs(ax) + abs(dx), abs(ay) + abs(dy)

    @property
    def box(self) -> Rect:
        """The pixels whose centres it may cover."""
        (x, y), (width, height) = self.center, self._extent
        edges = (x - width / 2, y - height / 2, x + width / 2, y + height / 2)
        return Rect.from_edges(*(min(max(nearest(edge), -_FAR), _FAR) for edge in edges))

    def keeps_pixels(self, size: Cell) -> bool:
        """Whether it only moves and flips a picture of that size."""
        lengths = [sorted(map(abs, edge)) for edge in (self.across, self.down)]
        return lengths == [[0, size[0]], [0, size[1]]]

    def sampler(self) -> tuple[Row, Row]:
        """The kernel's `u` and `v`: from pixels in `box` to shares of the picture's size."""
        (ax, ay), (dx, dy), box = self.across, self.down, self.box
        area = ax * dy - ay * dx
        if not area:
            return (-1, 0, 0), (-1, 0, 0)
        x, y = box.x - self.center[0] - _TIE, box.y - self.center[1] - _TIE
        u, v = (
            (0.5 + (x * a + y * b) / area, a / area, b / area) for a, b in ((dy, -dx), (-ay, ax))
        )
        return u, v

    def apply(self, pixels: NDArray[np.uint32]) -> NDArray[np.uint32]:
        """The picture as it fills `box`."""
        rows, columns = pixels.shape
        if self.keeps_pixels((columns, rows)):
            (ax, ay), (dx, dy) = self.across, self.down
            flipped = pixels[:: -1 if dx + dy < 0 else 1, :: -1 if ax + ay < 0 else 1]
            return flipped.T if ay else flipped
        box = self.box
        y, x = np.arange(box.h)[:, None] + 0.5, np.arange(box.w) + 0.5
        u, v = (
            np.floor((start + x * along + y * down) * size).clip(-1, size).astype(np.int32)
            for (start, along, down), size in zip(self.sampler(), (columns, rows), strict=True)
        )
        padded = np.pad(pixels, (0, 1))  # Both -1 and `size` index the clear border.
        sampled: NDArray[np.uint32] = padded[v, u]
        return sampled
