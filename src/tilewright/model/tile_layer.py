"""A layer of tiles."""

from collections.abc import Iterator
from typing import Unpack

import numpy as np
from numpy.typing import NDArray

from tilewright.errors import MapError
from tilewright.model.cell_layer import CellLayer
from tilewright.model.cells import ID_MASK, Cells, distinct
from tilewright.model.data_layer import DataLayer
from tilewright.model.grids import Grid
from tilewright.model.keywords import Traits
from tilewright.model.layers import LayerStyle
from tilewright.model.tiles import Tile, TileInfo
from tilewright.model.tilesets import Tilesets
from tilewright.model.values import Cell, CellLike, Rect, as_cell

# `x` and `y` are the pixel of the bottom left corner, as a cell's anchor is. `cell` is a raw value.
LOOSE = np.dtype([("x", "i4"), ("y", "i4"), ("cell", "u4"), ("opacity", "f8")])
LooseTiles = NDArray[np.void]
"""Tiles that lie outside the cells: records of `x`, `y`, `cell` (a raw value) and `opacity`."""

_LEAST_SCALE = 0.01  # As in LDtk.


class TileLayer(CellLayer):
    """A layer of tiles. `layer[x, y]` reads or sets a `Tile` or `None`.

    Make one with `TileMap.add_tile_layer`.
    """

    parallax_scaling = False
    """LDtk's way with parallax: a view also scales the layer, from the map's top left."""

    def __init__(
        self,
        name: str,
        cells: Cells,
        tilesets: Tilesets,
        origin: Cell = (0, 0),
        *,
        own_grid: Grid | None = None,
        **style: Unpack[LayerStyle],
    ) -> None:
        self._tilesets = tilesets
        self._loose: LooseTiles = np.zeros(0, LOOSE)
        self._data: DataLayer | None = None
        super().__init__(name, cells, origin, own_grid, **style)

    @property
    def parallax_scale(self) -> float:
        """How many times its size a view draws it."""
        return max(self.total_parallax[0], _LEAST_SCALE) if self.parallax_scaling else 1

    @property
    def loose(self) -> LooseTiles:
        """Tiles that a cell cannot hold: stacked, translucent or off the grid. Read-only.

        They are drawn after the cells, in order. Setting a cell removes those that stand in it.
        """
        return self._loose

    @loose.setter
    def loose(self, tiles: LooseTiles) -> None:
        is_own = isinstance(tiles, np.ndarray) and tiles.dtype == LOOSE and tiles.flags.owndata
        loose = tiles if is_own and not tiles.flags.writeable else np.array(tiles, LOOSE)
        for value in np.unique(loose["cell"]).tolist():
            self._tilesets.tile(value)
        loose.flags.writeable = False
        self._loose, self._has_loose = loose, len(loose) > 0

    @property
    def data(self) -> DataLayer | None:
        """The numbers that the tiles were made from, as in an LDtk IntGrid with auto-tiles."""
        return self._data

    @data.setter
    def data(self, layer: DataLayer | None) -> None:
        if self._data is not None and self._data.parent is self:
            self._data.parent = None
        if layer is not None:
            layer.parent = self
        self._data = layer

    @property
    def count(self) -> int:
        bare_flags = any(value and not value & ID_MASK for value in self._values)
        in_cells = np.count_nonzero(self._cells & ID_MASK if bare_flags else self._cells)
        return int(in_cells) + len(self._loose)

    @property
    def content_traits(self) -> Traits:
        # With data, they are meant for its numbers. The tiles spill over, as grass and shadows.
        return super().content_traits if self._data is None else Traits()

    @property
    def is_scaffolding(self) -> bool:
        return self._data is None and super().is_scaffolding

    def meaning_of(self, value: int) -> tuple[TileInfo | None, Tile | None]:
        tile = self._tilesets.tile(value)
        return tile.tileset.info(tile.id) if tile else None, tile

    def __getitem__(self, cell: CellLike) -> Tile | None:
        """The tile in a cell, or `None`."""
        return self._tilesets.tile(self.raw(*as_cell(cell)))

    def __setitem__(self, cell: CellLike, tile: Tile | None) -> None:
        """Put a tile in a cell, or empty it with `None`."""
        x, y = cell
        if not type(x) is type(y) is int:
            x, y = as_cell(cell)
        self._set(x, y, self._tilesets.cell(tile))

    def __iter__(self) -> Iterator[tuple[Cell, Tile]]:
        """Each cell that holds a tile, with that tile, row by row."""
        tiles = {value: self._tilesets.tile(value) for value in self._values}
        left, top = self._origin
        for y, row in enumerate(self._cells, top):
            for column in np.flatnonzero(row).tolist():
                value = row.item(column)
                if tile := tiles.get(value) or self._tilesets.tile(value):
                    yield (left + column, y), tile

    def stack(self, cell: CellLike) -> list[Tile]:
        """The cell's tile and the loose tiles that stand in it, bottom to top."""
        cell, (columns, rows) = as_cell(cell), self._loose_cells()
        loose = self._loose["cell"][(columns == cell[0]) & (rows == cell[1])].tolist()
        return [tile for value in (self.raw(*cell), *loose) if (tile := self._tilesets.tile(value))]

    def _recount_values(self) -> None:
        """Keep only the values that cells hold now, as is needed before their tiles can go."""
        if (values := distinct(self._cells)) != self._values:
            self._values = values
            self._changed("values")

    def _forget_traits(self) -> None:
        self._traits = None
        if self._data is not None:
            self._data._forget_traits()

    def _loose_cells(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        width, height = self.grid.tile_width, self.grid.tile_height
        return (self._loose["x"] + width // 2) // width, (self._loose["y"] - height // 2) // height

    def _remove_loose(self, area: Rect, old: Cells | int) -> None:
        x, y = self._loose_cells()
        gone = (x >= area.left) & (x < area.right) & (y >= area.top) & (y < area.bottom)
        if not isinstance(old, int):  # A bulk edit sets only the cells that it changes.
            gone[gone] = (self._window(area) != old)[y[gone] - area.y, x[gone] - area.x]
        if gone.any():
            self.loose = self._loose[~gone]

    def _check(self, new_values: set[int], cells: Cells, origin: Cell) -> None:
        for value in sorted(new_values):
            try:
                self._tilesets.tile(value)
            except LookupError as error:
                y, x = np.unravel_index(np.argmax(cells == value), cells.shape)
                cell = f"layer {self.name!r}, cell ({origin[0] + x}, {origin[1] + y})"
                remedy = "Erase or repaint the cell, or restore the tile to its tileset."
                raise MapError(self.place.within(cell), str(error), remedy) from None
