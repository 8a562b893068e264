"""Where the fog's own tiles lie in the world, and the points at which its level is sampled."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.draw.tall_tiles import Lattice
from tilewright.model.values import Pixel, Rect, Size
from tilewright.model.world import Room

SMALLEST_TILE = 8  # Canvas pixels.


class FogLayout(NamedTuple):
    """Where the fog's tiles are, in world pixels."""

    corner: Pixel
    size: Size
    mip_level: int
    fits_cells: bool
    """Whether each tile is one cell."""
    is_coarse: bool = False
    """Whether a tile is larger than a cell, as when zoomed far out."""

    @classmethod
    def of(cls, room: Room, mip_level: int) -> "FogLayout":
        grid, pixel = room.tilemap.grid, 1 << mip_level
        cell, upright = (grid.tile_width, grid.tile_height), grid.orientation == "orthogonal"
        if upright and (not mip_level or min(cell) >= pixel * SMALLEST_TILE // 2):
            return cls(room.position, cell, mip_level, True)
        parts = 4 if grid.orientation == "hexagonal" else 2  # Or hexagons would look square.
        width, height = (max(side // parts // pixel, SMALLEST_TILE) * pixel for side in cell)
        return cls(room.position, (width, height), mip_level, False, height > cell[1])

    def tiles_under(self, pixels: Rect) -> Rect:
        left, top, right, bottom = pixels.moved(-self.corner[0], -self.corner[1]).edges
        width, height = self.size
        return Rect.from_edges(
            left // width, top // height, -(-right // width), -(-bottom // height)
        )

    @property
    def stored(self) -> Size:
        """The size of a tile's picture, in canvas pixels."""
        return -(-self.size[0] >> self.mip_level), -(-self.size[1] >> self.mip_level)

    def split(self, mask: NDArray[np.bool_], box: Rect, tiles: Rect) -> NDArray[np.bool_]:
        """A mask of the pixels in `box`, as pictures for some tiles: `[row, column, y, x]`."""
        (left, top), (width, height), step = self.corner, self.size, 1 << self.mip_level
        area = Rect(
            left + tiles.x * width, top + tiles.y * height, tiles.w * width, tiles.h * height
        )
        whole = np.zeros((area.h, area.w), np.bool_)
        if shared := area.overlap(box):
            whole[shared.slices_in(area)] = mask[shared.slices_in(box)]
        return whole.reshape(tiles.h, height, tiles.w, width).swapaxes(1, 2)[..., ::step, ::step]

    @property
    def per_tile(self) -> int:
        """Samples along a tile. Slanting edges need finer steps."""
        return 2 if self.fits_cells else 4

    @property
    def lattice(self) -> Lattice:
        return Lattice(self.corner, (self.size[0] / self.per_tile, self.size[1] / self.per_tile))

    def samples_of(self, tiles: Rect) -> Rect:
        """They reach half a tile past the tiles."""
        count = self.per_tile
        return Rect(*(each * count for each in tiles)).grown(count // 2, count // 2)
