"""A layer of numbers, such as an LDtk IntGrid or a MAGE special layer. It is never drawn."""

import operator
from typing import Any

from tilewright.model.cell_layer import CellLayer
from tilewright.model.cells import Cells
from tilewright.model.tiles import TileInfo
from tilewright.model.values import Cell


class DataLayer(CellLayer):
    """`layer[x, y]` reads or sets a number; 0 is nothing.

    `meanings` gives a number a class, properties and shapes, as a tileset does for a tile.
    """

    def __init__(
        self, name: str, cells: Cells, meanings: dict[int, TileInfo] | None = None, **more: Any
    ) -> None:
        super().__init__(name, cells, **more)
        self.meanings = {} if meanings is None else meanings

    def __getitem__(self, cell: Cell) -> int:
        return self.raw(*cell)

    def __setitem__(self, cell: Cell, value: int) -> None:
        if not 0 <= operator.index(value) < 2**32:
            raise ValueError(f"a cell holds a number from 0 to {2**32 - 1}, not {value}")
        self.set_raw(*cell, int(value))

    def info(self, value: int) -> TileInfo:
        """What a number means."""
        if value not in self.meanings:
            self.meanings[value] = TileInfo()
        return self.meanings[value]
