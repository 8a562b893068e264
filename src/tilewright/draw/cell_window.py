"""The cells round a view, copied into one array for the kernel: from chunks, or over a seam."""

import math
from collections.abc import Callable

import numpy as np

from tilewright.model.cell_layer import CellLayer
from tilewright.model.cells import Cells
from tilewright.model.chunks import whole_chunks
from tilewright.model.periods import Period
from tilewright.model.tile_layer import TileLayer
from tilewright.model.values import Rect

_SPARE = 8  # Cells held beyond the view, so that the copy lasts for some frames.
_AHEAD = 24  # Cells of an endless map that are filled in front of a moving view.
_FARTHEST = 1024  # Cells of it each way, that a view which is zoomed far out shows.
_MOST_PATCHES = 16  # With more copies of an edit in sight, all is read again.
_NOTHING = Rect(0, 0, 0, 0)


class CellWindow:
    """A copy of the `cells` in one `area` of a layer, which follows its edits."""

    def __init__(self, layer: TileLayer, is_zoomed_out: bool, period: Period | None) -> None:
        self._period = period
        self._layer, self._chunks, self._is_zoomed_out = layer, layer._chunks, is_zoomed_out
        self.cells: Cells = np.zeros((0, 0), np.uint32)
        self.area = _NOTHING
        # The copy serves any view within these pixels, which needed these cells. It lacks
        # nothing of `_covered`.
        self._pixels = self._needed = self._covered = _NOTHING
        self._value_count = 0
        self._generator = layer.tilemap._generator_of(layer) if layer.tilemap else None
        if self._generator is not None:
            self._generator.swept.subscribe(self._outdate)
        layer.watch(self._on_edit)

    def move_to(self, seen: Rect, bounds_of: Callable[[TileLayer], Rect]) -> bool:
        """Hold every tile that reaches into some pixels. Returns whether to draw from it anew.

        `bounds_of` gives the box round the layer's tiles, from a cell's anchor.
        """
        layer, (x, y, width, height), held = self._layer, seen, self._pixels
        inside = 0 <= x - held.x <= held.w - width and 0 <= y - held.y <= held.h - height
        if inside and self._value_count == len(layer.values):
            return False
        grid, before = layer.grid, (self.cells, self._value_count)
        pixels = seen.grown(
            max(_SPARE * grid.tile_width, width // 16), max(_SPARE * grid.tile_height, height // 16)
        )
        side = _SPARE if self._chunks is None else self._chunks.side
        self._pixels = _NOTHING  # Until it is done, since an endless map's `fill` may raise.
        while True:  # The cells that are read may bring a larger tile than any before.
            count, needed = len(layer.values), self._cells_for(pixels, bounds_of(layer))
            if not self._covered.contains(needed):
                area = self._worth_holding(covered := whole_chunks(needed, side))
                self.cells, self.area, self._covered = self.read(area), area, covered
            if count == len(layer.values):
                break
        if self._generator is not None and self._needed.overlap(needed):
            (x, y), (from_x, from_y) = needed.center, self._needed.center
            dx, dy = (x > from_x) - (x < from_x), (y > from_y) - (y < from_y)
            self._generator.expect(self._covered.moved(dx * _AHEAD, dy * _AHEAD))
            if grid.orientation == "orthogonal" and not self._is_zoomed_out:
                pixels = self._stretched(pixels, needed, dx, dy)
        self._pixels, self._needed, self._value_count = pixels, needed, count
        return self.cells is not before[0] or count != before[1]

    def read(self, area: Rect) -> Cells:
        """Any cells of the layer, as they are drawn."""
        return self._period.read(self._layer.read, area) if self._period else self._layer.read(area)

    def _stretched(self, pixels: Rect, needed: Rect, dx: int, dy: int) -> Rect:
        """As far ahead as the copy serves, since the chunks after that are on their way."""
        grid, covered = self._layer.grid, self._covered
        return Rect.from_edges(
            pixels.left - (dx < 0) * (needed.left - covered.left) * grid.tile_width,
            pixels.top - (dy < 0) * (needed.top - covered.top) * grid.tile_height,
            pixels.right + (dx > 0) * (covered.right - needed.right) * grid.tile_width,
            pixels.bottom + (dy > 0) * (covered.bottom - needed.bottom) * grid.tile_height,
        )

    def _cells_for(self, pixels: Rect, bounds: Rect) -> Rect:
        xs = pixels.left - bounds.right, pixels.right - bounds.left
        ys = pixels.top - bounds.bottom, pixels.bottom - bounds.top
        columns, rows = zip(*(self._layer.grid.cell_at(x, y) for x in xs for y in ys), strict=True)
        cells = Rect.from_edges(min(columns) - 2, min(rows) - 2, max(columns) + 3, max(rows) + 3)
        if self._period and self._is_zoomed_out:
            return _middle_of(cells, max(_FARTHEST, *self._period))
        is_cut = self._generator is not None and self._is_zoomed_out
        return _middle_of(cells, _FARTHEST) if is_cut else cells

    def _worth_holding(self, area: Rect) -> Rect:
        """A far view of islands may take in more cells than fit in memory, nearly all empty."""
        if self._generator is not None or self._chunks is None:
            return area
        if not (keys := self._chunks.keys_in(area)):
            return _NOTHING
        used, most = Rect.around(map(self._chunks.area_of, keys)), self._layer._home.limits.cells
        return (
            used if used.w * used.h <= most else used.clip(_middle_of(area, math.isqrt(most) // 2))
        )

    def _outdate(self) -> None:
        self._pixels = self._covered = _NOTHING

    def _on_edit(self, layer: CellLayer, edited: Rect, old: Cells | int) -> None:
        if self._period:
            if len(shifts := self._period.shifts(edited, self.area)) > _MOST_PATCHES:
                self._outdate()
                return
            for copy in (edited.moved(*shift).clip(self.area) for shift in shifts):
                self.cells[copy.slices_in(self.area)] = self.read(copy)
        elif part := edited.overlap(self._covered):
            if self.area.contains(part):
                self.cells[part.slices_in(self.area)] = layer.read(part)
            else:
                self._outdate()


def _middle_of(area: Rect, reach: int) -> Rect:
    return area.clip(Rect(*area.center, 0, 0).grown(reach, reach))
