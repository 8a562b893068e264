"""The painter of a tile layer that LDtk's "parallax scaling" shrinks or enlarges."""

import numpy as np

from tilewright.draw.painters import coverage
from tilewright.draw.tile_painter import TilePainter
from tilewright.draw.viewport import FAR
from tilewright.kernel.compose import STAMP, Pass
from tilewright.model.cells import ID_MASK
from tilewright.model.loose_tiles import LOOSE, LooseTiles
from tilewright.model.values import Rect


class ScaledTilePainter(TilePainter):
    """Draws each tile as a stamp, stretched to meet its neighbours on whole pixels."""

    scales = True
    _scale = 1.0

    def restyle(self) -> None:
        super().restyle()
        self._scale = scale = self.layer.parallax_scale
        self.offset = self.offset[0] * scale, self.offset[1] * scale
        self.y_sort = self.y_sort and scale == 1

    def look_at(self, seen: Rect) -> None:
        super().look_at(Rect(*(round(each / self._scale) for each in seen)))

    def cells_changed(self) -> None:
        super().cells_changed()
        self.is_stale |= self._scale != 1

    def _rebuild(self) -> None:
        if self._scale == 1:
            super()._rebuild()
            return
        tiles = np.concatenate([self._cells_as_loose(), self.layer.loose])
        kinds, kind_of = np.unique(tiles["cell"], return_inverse=True)
        at_origin = np.zeros(len(kinds), STAMP)
        for index, cell in enumerate(kinds.tolist()):
            if tile := self.layer.tilemap.tilesets.tile(cell):
                placement = self._tiles.placement_of(tile)
                at_origin[index] = self._stamp_of(tile, placement, plain=False)
        stamps = at_origin[kind_of]
        stamps["opacity"] = coverage(self._opacity * tiles["opacity"])
        if self.color_window is not None:
            stamps = self.color_window.colored_loose(stamps, tiles)
        for column, (axis, side) in enumerate([("x", "width"), ("y", "height")], 1):
            start, length = stamps[axis] + tiles[axis].astype(float), stamps[side].copy()
            edges = np.floor(np.array([start, start + length]) * self._scale + 0.5)
            first, end = edges.clip(-FAR // 2, FAR // 2)
            stamps[axis], stamps[side] = first, end - first
            for share in "uv":
                stamps[share][:, column] *= length / np.maximum(end - first, 1)
        stamps = stamps[(stamps["width"] > 0) & (stamps["height"] > 0)]
        self.drawn = Pass(self._tiles.atlas, self.paint, stamps=stamps)

    def _cells_as_loose(self) -> LooseTiles:
        """From the top down, each row from the left."""
        layer, (shown, origin) = self.layer, self._shown_cells()
        rows, columns = np.nonzero(shown & ID_MASK)
        tiles = np.ones(len(rows), LOOSE)
        cells = np.column_stack([columns, rows]) + origin
        tiles["x"], tiles["y"] = layer.grid.anchor(*cells.T)
        tiles["cell"] = shown[rows, columns]
        return tiles[np.lexsort((tiles["x"], tiles["y"]))]
