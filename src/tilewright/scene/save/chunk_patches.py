"""Saving and restoring arrays that lie beside a room's cells: their colours, and fog."""

from typing import Any

import numpy as np

from tilewright.limits import Limits
from tilewright.model.baseline import block_area, blocks_in
from tilewright.model.chunks import Chunks
from tilewright.model.values import Cell
from tilewright.scene.save.cells import CellEdits, write_patch
from tilewright.scene.save.errors import Damaged
from tilewright.scene.save.format import CellPatch


def write_difference(old: Chunks[Any] | None, new: Chunks[Any]) -> CellPatch | None:
    """The cells in which `new` differs. No `old` is a blank one."""
    old = old or Chunks(new.dtype)
    areas = (each.area_of(key) for each in (old, new) for key in each.arrays)
    blocks = sorted({block for area in areas for block in blocks_in(area)})

    def read(chunks: Chunks[Any], block: Cell) -> Any:
        return chunks.read(block_area(block)).astype(np.uint32, copy=False)

    return write_patch(((each, read(old, each), read(new, each)) for each in blocks), None)


def apply_difference(chunks: Chunks[Any], patch: CellPatch, shift: Cell, limits: Limits) -> None:
    if patch.tiles is not None:
        raise Damaged("an array of numbers has tiles in it")
    for area, mask, values in CellEdits(patch, shift, lambda _: None, limits).parts(lambda _: 0):
        cells = chunks.read(area)
        cells[mask] = values
        chunks.write(area.x, area.y, cells)
    for key in [key for key, array in chunks.arrays.items() if not array.any()]:
        del chunks.arrays[key]
