"""A MAGE map's layers of bytes, and the drawn layers that follow them."""

import numpy as np

from tilewright.model.cell_layer import CellLayer
from tilewright.model.cells import FLIP_X, FLIP_Y, Cells
from tilewright.model.data_layer import DataLayer
from tilewright.model.derived_tiles import DerivedTiles, TileOverride
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.values import Rect

# The metadata byte, in the order that its author lists the fields. The high four are reserved.
BANK, FOREGROUND, ANIMATED, ROTATED = 1, 2, 4, 8
HALF_TURN = FLIP_X | FLIP_Y
NAMES = ("visual", "special", "metadata")


def cells_from(visual: Cells, metadata: Cells) -> Cells:
    """Raw cells from bytes. Tile number `n` is sheet cell `n - 1`, as in a raw cell."""
    numbers = visual + (metadata & BANK) * 256
    return numbers | ((metadata & ROTATED > 0) & (numbers > 0)) * np.uint32(HALF_TURN)


def bytes_from(cells: Cells) -> tuple[Cells, Cells]:
    """The visual byte and the metadata's picture bits; both 0 for a tile that has none."""
    turned = cells & HALF_TURN == HALF_TURN
    numbers = cells ^ turned * np.uint32(HALF_TURN)
    fits = numbers < 512
    return (numbers & 255) * fits, (numbers >> 8 | turned * np.uint32(ROTATED)) * fits


class ByteLayers(DerivedTiles):
    """The byte layers of a MAGE map, kept in step with its tile layer.

    Setting a byte changes the picture, and setting a tile changes the bytes.
    """

    def __init__(self, tilemap: TileMap, planes: Cells) -> None:
        layers = [
            tilemap.layers.add(DataLayer(name, plane, place=tilemap.place))
            for name, plane in zip(NAMES, planes, strict=False)
        ]
        self.visual, self.special = layers[:2]
        self.metadata = layers[2] if len(layers) > 2 else None
        super().__init__(tilemap.add_tile_layer("map", place=tilemap.place), tilemap.tilesets[0])
        self.add_lifted_layer("foreground")
        for layer in layers:
            self._attach(layer)
        self._data_edited(self.visual, self._area, 0)

    @staticmethod
    def in_map(tilemap: TileMap) -> "ByteLayers | None":
        found = (DerivedTiles.of(layer) for layer in tilemap.layers.of(TileLayer))
        return next((each for each in found if isinstance(each, ByteLayers)), None)

    def add_metadata(self) -> DataLayer:
        if self.metadata is None:
            layers = self.layer.tilemap.layers
            self.metadata = DataLayer(NAMES[2], np.zeros_like(self._own), place=self.layer.place)
            self._attach(layers.add(self.metadata, layers.children.index(self.special) + 1))
        return self.metadata

    def stored_cells(self, part: Rect) -> Cells:
        """The raw cells that the bytes stand for, whether or not the sheet has their tiles."""
        visual = self._read(self.visual, part)
        metadata = self._read(self.metadata, part) if self.metadata else np.zeros_like(visual)
        return cells_from(visual, metadata)

    def _look(self, values: dict[DataLayer, int]) -> TileOverride:
        if self.metadata is None:
            return super()._look(values)
        bits = values[self.metadata]
        chosen = {
            data: n for data, n in values.items() if data is not self.visual or bits & ANIMATED
        }
        lifted = TileOverride(lift="whole" if self.masks is None else "masked")
        return (lifted if bits & FOREGROUND else TileOverride()).under(super()._look(chosen))

    def _data_edited(self, layer: CellLayer, area: Rect, old: Cells | int) -> None:
        if not self.is_writing and layer in (self.visual, self.metadata):
            cells = self.stored_cells(area)
            in_sheet = cells & ~np.uint32(HALF_TURN) <= len(self.tileset)
            self._own[self._index(area)] = cells * in_sheet
        super()._data_edited(layer, area, old)

    def _set_own_cells(self, part: Rect, cells: Cells) -> None:
        changed = cells != self._own[self._index(part)]
        super()._set_own_cells(part, cells)
        visual, bits = bytes_from(cells * (cells & ~np.uint32(HALF_TURN) <= len(self.tileset)))
        with self.visual.edit(part) as draft:
            # With no bank bit to put it in, the whole number stays here.
            draft[changed] = (visual if self.metadata else visual + (bits & BANK) * 256)[changed]
        if self.metadata is not None:
            with self.metadata.edit(part) as draft:
                draft[changed] = (draft & ~np.uint32(BANK | ROTATED) | bits)[changed]
