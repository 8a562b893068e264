"""How a layer reaches the code for Tiled's terrain sets, which is above the model.

This imports nothing when it runs, so the package can fill it in at no cost to any program.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence, Set
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from tilewright.model.cell_layer import CellLayer
    from tilewright.model.cell_masks import CellMask
    from tilewright.model.values import Cell


class TerrainSets(Protocol):
    """The terrain sets of a layer's map."""

    def names(self) -> list[str]: ...
    def has(self, terrain: str) -> bool: ...
    def uses(self, terrain: str | None, values: Set[int]) -> bool:
        """Whether any of some raw values is in a set that has a terrain, or for `None` in any."""

    def terrain_at(self, cell: Cell) -> str | None: ...
    def paint(self, masks: Sequence[CellMask], terrain: str | None, between: bool) -> None: ...


for_layer: Callable[[CellLayer], TerrainSets]
"""Set by `tilewright/__init__.py`."""
