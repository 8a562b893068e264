"""Changed cells, as arrays. Saving a million costs about as much as compressing them."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from tilewright.limits import Limits
from tilewright.model.baseline import BLOCK, block_area
from tilewright.model.cell_layer import MOST_DENSE, CellLayer
from tilewright.model.cells import Cells, distinct
from tilewright.model.chunks import CHUNK, chunks_in
from tilewright.model.tiles import Tile
from tilewright.model.values import Cell, Rect
from tilewright.scene.save.errors import Damaged
from tilewright.scene.save.format import CellPatch, TileRef, pack, unpack


def write_patch(
    blocks: Iterable[tuple[Cell, Cells, Cells]], tile_ref: Callable[[int], TileRef | None] | None
) -> CellPatch | None:
    """From each block with its old and its new cells. With no `tile_ref`, they are numbers."""
    changed = [(block, old != new, new) for block, old, new in blocks]
    changed = [each for each in changed if each[1].any()]
    if not changed:
        return None
    mask = pack(np.packbits([each for _, each, _ in changed]))
    values = np.concatenate([new[each] for _, each, new in changed])
    places = [block for block, _, _ in changed]
    if tile_ref is None:
        return CellPatch(places, mask, pack(values))
    used = np.array(sorted(distinct(values)), np.uint32)
    indices = used.searchsorted(values).astype(_index_type(len(used)))
    return CellPatch(places, mask, pack(indices), [tile_ref(value) for value in used.tolist()])


class CellEdits:
    """A `CellPatch`, unpacked and moved by a shift of its room."""

    def __init__(
        self,
        record: CellPatch,
        shift: Cell,
        tile_of: Callable[[TileRef | None], Tile | None],
        limits: Limits,
    ) -> None:
        count = len(record.blocks) * BLOCK * BLOCK
        if not 0 < count <= 2 * limits.cells + 2**20:
            raise Damaged("a layer has more changed cells than it can hold")
        bits = np.unpackbits(unpack(record.mask, np.uint8, count // 8))
        masks = bits.view(np.bool_).reshape(-1, BLOCK, BLOCK)
        self.tiles = None if record.tiles is None else [tile_of(each) for each in record.tiles]
        kind = np.uint32 if self.tiles is None else _index_type(len(self.tiles))
        self._values = unpack(record.values, kind, int(np.count_nonzero(masks)))
        if self.tiles is not None and self._values.max(initial=0) >= len(self.tiles):
            raise Damaged("a cell has a tile that is not listed")
        self._parts = [
            _cropped(block_area(block).moved(*shift), mask)
            for block, mask in zip(record.blocks, masks, strict=True)
        ]
        self.area = Rect.around(area for area, _ in self._parts)

    def first_outside(self, limit: Rect) -> Cell | None:
        for area, mask in self._parts:
            if not limit.contains(area):
                cells = (np.argwhere(mask)[:, ::-1] + area.topleft).tolist()
                return next((x, y) for x, y in cells if not limit.holds(x, y))
        return None

    def cost_in(self, layer: CellLayer) -> int:
        """The most cells that an infinite layer has to store, with these."""
        if layer._chunks is None and layer.area.contains(self.area):
            return 0
        areas = (area for area, _ in (*layer._pieces(), *self._parts))
        return len({key for area in areas for key in chunks_in(area, CHUNK)}) * CHUNK**2

    def parts(
        self, raw_of: Callable[[Tile | None], int]
    ) -> Iterator[tuple[Rect, NDArray[np.bool_], Cells]]:
        """Each changed area, which of its cells have changed, and their raw values."""
        values, start = self._values, 0
        if self.tiles is not None:
            values = np.array([raw_of(tile) for tile in self.tiles], np.uint32)[values]
        for area, mask in self._parts:
            yield area, mask, values[start : (start := start + int(np.count_nonzero(mask)))]

    def apply(self, layer: CellLayer, raw_of: Callable[[Tile | None], int]) -> None:
        if not layer.area.contains(self.area) and self.area.w * self.area.h <= MOST_DENSE:
            layer._grow_to(self.area)  # Once, rather than for each part.
        for area, mask, values in self.parts(raw_of):
            with layer.edit(area) as cells:
                cells[mask] = values


def set_cells(layer: CellLayer, area: Rect, wanted: Cells) -> None:
    """Make some cells equal to an array, with a notice of only the part that differs."""
    if (differs := layer.read(area) != wanted).any():
        part, _ = _cropped(area, differs)
        with layer.edit(part) as cells:
            cells[:] = wanted[part.slices_in(area)]


def _cropped(area: Rect, mask: NDArray[np.bool_]) -> tuple[Rect, NDArray[np.bool_]]:
    rows, columns = (np.flatnonzero(mask.any(axis=axis)).tolist() for axis in (1, 0))
    if not rows:
        raise Damaged("a changed block has no changed cell")
    part = Rect.from_edges(columns[0], rows[0], columns[-1] + 1, rows[-1] + 1).moved(*area.topleft)
    return part, mask[part.slices_in(area)]


def _index_type(count: int) -> type[np.unsignedinteger]:
    return np.uint8 if count <= 2**8 else np.uint16 if count <= 2**16 else np.uint32
