"""A layer of tiles."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING, Protocol, Unpack, cast

import numpy as np

from tilewright.errors import MapError
from tilewright.model import terrain_sets
from tilewright.model.cell_colors import CellColors
from tilewright.model.cell_layer import CellLayer
from tilewright.model.cells import ID_MASK, Cells, distinct
from tilewright.model.data_layer import DataLayer
from tilewright.model.grids import Grid
from tilewright.model.keywords import Traits
from tilewright.model.layers import LayerChanged, LayerStyle
from tilewright.model.loose_tiles import (
    LOOSE,
    PLACED,
    LooseStore,
    LooseTiles,
    PlacedTile,
    PlacedTiles,
    as_placed,
)
from tilewright.model.tiles import Tile, TileInfo
from tilewright.model.tilesets import Tilesets
from tilewright.model.values import Cell, CellLike, Rect, as_cell

if TYPE_CHECKING:
    from tilewright.model.cell_masks import CellsLike
    from tilewright.model.drafts import Draft

_LEAST_SCALE = 0.01  # As in LDtk.


@dataclass
class LooseChanged(LayerChanged):
    """Some loose tiles of a layer came or went. `field` is `"loose"`, as when all are replaced."""

    removed: Sequence[PlacedTile]
    added: Sequence[PlacedTile]


class _Rules(Protocol):
    def retile(self) -> None: ...


class TileLayer(CellLayer):
    """A layer of tiles. `layer[x, y]` reads or sets a `Tile` or `None`.

    Make one with `TileMap.add_tile_layer`.
    """

    parallax_scaling: bool = False
    """LDtk's way with parallax: a view also scales the layer, from the map's top left."""
    seed: int = 0
    """With a cell's place, this decides among tiles that fit it equally when autotiling."""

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
        self._loose = LooseStore(np.zeros(0, PLACED))
        self._keeps_loose = False
        self._rules: _Rules | None = None
        self._terrain_data: DataLayer | None = None
        self._data: DataLayer | None = None
        self._colors = CellColors(self)
        super().__init__(name, cells, origin, own_grid, **style)

    @property
    def colors(self) -> CellColors:
        """The colour and opacity of each cell, for highlights, ranges and damage."""
        return self._colors

    @property
    def parallax_scale(self) -> float:
        """How many times its size a view draws it."""
        return max(self.total_parallax[0], _LEAST_SCALE) if self.parallax_scaling else 1

    @property
    def loose(self) -> LooseTiles:
        """Tiles that a cell cannot hold: stacked, translucent or off the grid. Read-only.

        They are drawn after the cells, in order. Setting a cell removes those that stand in it.
        """
        return self._loose.tiles

    @loose.setter
    def loose(self, tiles: LooseTiles) -> None:
        placed = as_placed(np.array(tiles, LOOSE))
        for value in sorted(distinct(placed["cell"].copy())):
            self._tilesets.tile(value)
        self._loose, self._has_loose = LooseStore(placed), len(placed) > 0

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
    def terrain_data(self) -> DataLayer | None:
        """The numbers that `paint` sets: those that `add_terrain` made, or else `data`."""
        added = self._terrain_data
        return added if added is not None and added.in_map else self._data

    @property
    def count(self) -> int:
        bare_flags = any(value and not value & ID_MASK for value in self._values)
        pieces = (cells & ID_MASK if bare_flags else cells for _, cells in self._pieces())
        in_cells = sum(map(np.count_nonzero, pieces))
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
        for left, y, row in self._rows():
            for column in np.flatnonzero(row).tolist():
                value = row.item(column)
                if tile := tiles.get(value) or self._tilesets.tile(value):
                    yield (left + column, y), tile

    def _rows(self) -> Iterator[tuple[int, int, Cells]]:
        """Each row of each piece, with its first cell, in reading order."""
        for (top, height), band in groupby(self._pieces(), lambda each: each[0][1::2]):
            pieces = list(band)
            for row in range(height):
                yield from ((area.x, top + row, cells[row]) for area, cells in pieces)

    def stack(self, cell: CellLike) -> list[Tile]:
        """The cell's tile and the loose tiles that stand in it, bottom to top."""
        x, y = as_cell(cell)
        loose = (tile[3] for tile, _ in self._standing_in(Rect(x, y, 1, 1)))
        return [tile for value in (self.raw(x, y), *loose) if (tile := self._tilesets.tile(value))]

    def paint(
        self,
        cells: CellsLike,
        terrain: str | None,
        *,
        between: bool = False,
        origin: CellLike | None = None,
    ) -> None:
        """Give cells a terrain, or erase them with `None`, and refit their neighbours.

        The terrain is a named value of `terrain_data`, or of a Tiled terrain set. In such a set,
        every edge and corner of the cells takes it or, with `between`, only those that lie between
        them, which suits roads. `origin` is the cell of a boolean array's `[0, 0]`.
        """
        data = self.terrain_data
        if data is not None and (terrain is None or data.value_of(terrain) is not None):
            data.paint(cells, terrain, origin=origin)
            return
        sets = terrain_sets.for_layer(self)
        if terrain is not None and not sets.has(terrain):
            raise self._no_terrain(terrain, self.terrains)
        masks, draft = self._masks_of(cells, origin), cast("Draft", self._chunks)
        with draft.painting(masks, terrain, between) if self._is_draft else nullcontext():
            sets.paint(masks, terrain, between)

    @property
    def terrains(self) -> list[str]:
        """The names that `paint` takes."""
        named = [] if self.terrain_data is None else self.terrain_data.terrains
        return list(dict.fromkeys([*named, *terrain_sets.for_layer(self).names()]))

    def terrain_at(self, cell: CellLike) -> str | None:
        """The terrain that fills a cell; `None` if it has none, or is where two meet."""
        data = self.terrain_data
        named = None if data is None else data.terrain_at(cell)
        return named or terrain_sets.for_layer(self).terrain_at(as_cell(cell))

    def _recount_values(self) -> None:
        """Keep only the values that cells hold now, as is needed before their tiles can go."""
        arrays = [self._cells] if self._chunks is None else self._chunks.arrays.values()
        values = set().union(*map(distinct, arrays), [] if self._chunks is None else [0])
        if values != self._values:
            self._values = values
            self._changed("values")

    def _forget_traits(self) -> None:
        self._traits = None
        if self._data is not None:
            self._data._forget_traits()

    def _standing_in(self, area: Rect) -> list[tuple[PlacedTile, Cell]]:
        """The loose tiles whose middles are in some cells, each with its cell."""
        if not len(self._loose):
            return []
        width, height = self.grid.tile_width, self.grid.tile_height
        left, top = -(width // 2), (height + 1) // 2
        pixels = Rect(area.x * width + left, area.y * height + top, area.w * width, area.h * height)
        tiles = self._loose.within(pixels).tolist()
        return [(each, ((each[1] - left) // width, (each[2] - top) // height)) for each in tiles]

    def _set_placed(self, tiles: PlacedTiles) -> None:
        self._loose, self._has_loose = LooseStore(tiles), len(tiles) > 0
        self._changed("loose")

    def _change_loose(self, removed: Sequence[PlacedTile], added: Sequence[PlacedTile]) -> None:
        removed = self._loose.change(removed, added)
        self._has_loose = len(self._loose) > 0
        self._send(LooseChanged(self, "loose", removed, added))

    @contextmanager
    def _keeping_loose(self) -> Iterator[None]:
        """For rules, which say themselves which loose tiles go."""
        was, self._keeps_loose = self._keeps_loose, True
        try:
            yield
        finally:
            self._keeps_loose = was

    def _remove_loose(self, area: Rect, old: Cells | int) -> None:
        if not self._keeps_loose:
            gone = [
                tile
                for tile, (x, y) in self._standing_in(area)
                # A bulk edit sets only the cells that it changes.
                if isinstance(old, int) or old.item(y - area.y, x - area.x) != self.raw(x, y)
            ]
            if gone:
                self._change_loose(gone, [])

    def _check(self, new_values: set[int], cells: Cells, origin: Cell) -> None:
        ids = {value & ID_MASK for value in new_values} - {0}
        if not ids or self._tilesets._claim_range(min(ids), max(ids)):
            return
        for value in sorted(new_values):
            try:
                if value & ID_MASK:
                    self._tilesets._claim(value & ID_MASK)
            except LookupError as error:
                y, x = np.unravel_index(np.argmax(cells == value), cells.shape)
                cell = f"layer {self.name!r}, cell ({origin[0] + x}, {origin[1] + y})"
                remedy = "Erase or repaint the cell, or restore the tile to its tileset."
                raise MapError(self.place.within(cell), str(error), remedy) from None
