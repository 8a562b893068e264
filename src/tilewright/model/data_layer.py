"""A layer of numbers, such as an LDtk IntGrid or a MAGE special layer. It is never drawn."""

import operator
from collections.abc import Mapping
from typing import Any, Unpack

from tilewright.model.cell_layer import CellLayer
from tilewright.model.cells import Cells
from tilewright.model.grids import Grid
from tilewright.model.layers import LayerStyle
from tilewright.model.tiles import TileInfo, TileTable
from tilewright.model.values import Cell, CellLike, Integer, as_cell


class DataLayer(CellLayer):
    """A layer of numbers, which is never drawn. `layer[x, y]` reads or sets one; 0 is nothing.

    `meanings` gives a number a class, properties and shapes, as a tileset does for a tile.
    """

    def __init__(
        self,
        name: str,
        cells: Cells,
        meanings: Mapping[int, TileInfo] | None = None,
        *,
        origin: Cell = (0, 0),
        own_grid: Grid | None = None,
        **style: Unpack[LayerStyle],
    ) -> None:
        super().__init__(name, cells, origin, own_grid, **style)
        self._meanings = TileTable()
        self.meanings = {} if meanings is None else meanings

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._meanings.changes.subscribe(self._send)

    def __getitem__(self, cell: CellLike) -> int:
        """The number in a cell; 0 outside the layer."""
        return self.raw(*as_cell(cell))

    def __setitem__(self, cell: CellLike, value: Integer) -> None:
        """Put a number in a cell."""
        if not 0 <= operator.index(value) < 2**32:
            raise ValueError(f"a cell holds a number from 0 to {2**32 - 1}, not {value}")
        self.set_raw(*as_cell(cell), value)

    @property
    def meanings(self) -> TileTable:
        """What each number means."""
        return self._meanings

    @meanings.setter
    def meanings(self, meanings: Mapping[int, TileInfo]) -> None:
        self._meanings.changes.unsubscribe(self._send)
        self._meanings = meanings if isinstance(meanings, TileTable) else TileTable(meanings)
        self._meanings.changes.subscribe(self._send)

    def info(self, value: Integer) -> TileInfo:
        """What a number means."""
        return self._meanings.info(operator.index(value))

    def meaning_of(self, value: int) -> tuple[TileInfo | None, None]:
        return self._meanings.get(value), None
