"""A layer of numbers, such as an LDtk IntGrid or a MAGE special layer. It is never drawn."""

from __future__ import annotations

import operator
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Unpack

from tilewright.model.cell_layer import CellLayer
from tilewright.model.cells import Cells
from tilewright.model.grids import Grid
from tilewright.model.keywords import normalize
from tilewright.model.layers import LayerStyle
from tilewright.model.tiles import TileInfo, TileTable
from tilewright.model.values import Cell, CellLike, Integer, as_cell

if TYPE_CHECKING:
    from tilewright.model.cell_masks import CellsLike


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
        _check_value(value)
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

    @property
    def terrains(self) -> list[str]:
        """The names that `paint` takes: each number's class or, if it has none, the number."""
        names = (info.class_name or str(value) for value, info in self._meanings.items() if value)
        return list(dict.fromkeys(names))

    def value_of(self, terrain: str | Integer) -> int | None:
        """The first number that has a name. A number stands for itself."""
        if not isinstance(terrain, str):
            return operator.index(terrain)
        for spelt in (str, normalize) if terrain else ():
            for value, info in self._meanings.items():
                if info.class_name and spelt(info.class_name) == spelt(terrain):
                    return value
        return next((value for value in self._meanings if str(value) == terrain), None)

    def terrain_at(self, cell: CellLike) -> str | None:
        """The name of a cell's number; `None` for 0."""
        info = self._meanings.get(value := self[cell])
        return (info.class_name if info and info.class_name else str(value)) if value else None

    def paint(
        self, cells: CellsLike, terrain: str | Integer | None, *, origin: CellLike | None = None
    ) -> None:
        """Give cells a number, or the one of a class; `None` is 0. Autotiled layers follow.

        `origin` is the cell of a boolean array's `[0, 0]`.
        """
        if (value := 0 if terrain is None else self.value_of(terrain)) is None:
            raise self._no_terrain(terrain, self.terrains)
        _check_value(value)
        for area, mask in self._masks_of(cells, origin):
            with self.edit(area) as numbers:
                numbers[mask] = value

    def meaning_of(self, value: int) -> tuple[TileInfo | None, None]:
        return self._meanings.get(value), None


def _check_value(value: Integer) -> None:
    if not 0 <= operator.index(value) < 2**32:
        raise ValueError(f"a cell holds a number from 0 to {2**32 - 1}, not {value}")
