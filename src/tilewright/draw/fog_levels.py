"""The level of each cell of a room's fog, kept where the kernel can read it."""

import numpy as np
from numpy.typing import NDArray

from tilewright.kernel import fog
from tilewright.kernel.chunk_table import ChunkTable
from tilewright.model.chunks import Chunks, chunks_in
from tilewright.model.grids import IsometricGrid, SquareGrid, StaggeredGrid
from tilewright.model.values import Cell, Rect
from tilewright.model.world import Room

_EVERYWHERE = -(2**31), -(2**31), 2**31 - 1, 2**31 - 1


class FogLevels(Chunks[np.uint8]):
    """Chunks of levels, which start as a copy of `known`."""

    def __init__(self, known: Chunks[np.uint8] | None = None) -> None:
        super().__init__(np.uint8)
        self.table = ChunkTable(self.side)
        for key, array in known.arrays.items() if known else ():
            self._add(key)[:] = array

    def lower(self, area: Rect, mask: NDArray[np.bool_], level: int) -> None:
        """Bring those cells of a mask that are above a level down to it."""
        fog.mark(self.table, area, mask, level, lowers=True)

    def lift(self, area: Rect, mask: NDArray[np.bool_], level: int) -> None:
        """The reverse."""
        for key in chunks_in(area, self.side):
            if key not in self.arrays and mask[self._shared(key, area)[0]].any():
                self._add(key)
        fog.mark(self.table, area, mask, level, lowers=False)

    def _add(self, key: Cell) -> NDArray[np.uint8]:
        self.table.put(key, array := super()._add(key))
        return array


def fog_room(
    room: Room, levels: FogLevels | None, usual: int, wraps: bool, is_alone: bool
) -> fog.FogRoom:
    """A room as the kernel samples it. A lone infinite one has cells everywhere."""
    tilemap, (x, y) = room.tilemap, room.position
    grid = tilemap.grid
    width, height = grid.tile_width, grid.tile_height
    origin, column, row = (x + 0.0, y + 0.0), (0.0, 0.0), (0.0, 0.0)
    stagger = 0, 0, 0, False, False
    if isinstance(grid, StaggeredGrid):
        flip = 1 if grid.axis == "y" else -1
        (half, pitch), slant = grid.pitch[::flip], grid._slant[::flip][1]
        stagger = half, pitch, slant, grid.axis == "x", grid.shifted == "even"
    elif isinstance(grid, IsometricGrid):
        origin = x + grid._corner(0, 0)[0], y
        column, row = (1 / width, 1 / height), (-1 / width, 1 / height)
    else:
        assert isinstance(grid, SquareGrid)
        skew_x, skew_y = grid.skew or (0, 0)
        area = width * height - skew_x * skew_y
        column, row = (height / area, -skew_x / area), (-skew_y / area, width / area)
    period = (wraps and tilemap._cell_period) or (0, 0)
    edges = _EVERYWHERE if tilemap.infinite and is_alone else tilemap.area.edges
    table = None if levels is None else levels.table
    return fog.FogRoom(table, usual, origin, column, row, stagger, period, edges)
