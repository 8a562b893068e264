"""The cells round a view, copied out of a layer's chunks into one array for the kernel."""

import math
from collections.abc import Callable

import numpy as np

from tilewright.model.cell_layer import CellLayer
from tilewright.model.cells import Cells
from tilewright.model.chunks import whole_chunks
from tilewright.model.endless import generator_of
from tilewright.model.tile_layer import TileLayer
from tilewright.model.values import Rect

_SPARE = 8  # Cells held beyond the view, so that the copy lasts for some frames.
_AHEAD = 24  # Cells of an endless map that are filled in front of a moving view.
_FARTHEST = 1024  # Cells of it each way, that a view which is zoomed far out shows.
_NOTHING = Rect(0, 0, 0, 0)


class CellWindow:
    """`cells` is a copy of `area` of a layer, and follows its edits."""

    def __init__(self, layer: TileLayer, live: bool, is_far: bool) -> None:
        self._layer, self._live, self._is_far = layer, live, is_far
        self._generator = generator_of(layer)
        if self._generator is not None:
            self._generator.swept.subscribe(self._let_go)
        self.cells: Cells = np.zeros((0, 0), np.uint32)
        self.area = self._covered = self._pixels = _NOTHING
        self._value_count = 0
        layer.watch(self._on_edit)

    def move_to(self, seen: Rect, bounds_of: Callable[[TileLayer], Rect]) -> bool:
        """Hold every tile that reaches into some pixels. Returns whether `cells` is a new array.

        `bounds_of` gives the box round the layer's tiles, from a cell's anchor.
        """
        layer, (x, y, width, height), held = self._layer, seen, self._pixels
        inside = 0 <= x - held.x <= held.w - width and 0 <= y - held.y <= held.h - height
        if inside and self._value_count == len(layer.values):
            return False
        grid = layer.grid
        spare = (
            max(_SPARE * grid.tile_width, width // 16),
            max(_SPARE * grid.tile_height, height // 16),
        )
        pixels, last, self._pixels = seen.grown(*spare), self.area, _NOTHING  # Until it is done.
        while True:  # The cells that are read may bring a larger tile than any before.
            self._value_count, bounds = len(layer.values), bounds_of(layer)
            self._covered = whole_chunks(self._cells_for(pixels, bounds), _SPARE)
            self.area = self._worth_holding(self._covered)
            self.cells = layer.read(self.area)
            if self._value_count == len(layer.values):
                break
        if self._generator is not None and self._live and last.overlap(self.area):
            step = np.sign(np.subtract(self.area.center, last.center)) * _AHEAD
            self._generator.expect(self.area.union(self.area.moved(*step.tolist())))
        self._pixels = pixels
        return True

    def _let_go(self) -> None:
        self._pixels = _NOTHING

    def _cells_for(self, pixels: Rect, bounds: Rect) -> Rect:
        xs = pixels.left - bounds.right, pixels.right - bounds.left
        ys = pixels.top - bounds.bottom, pixels.bottom - bounds.top
        corners = (Rect(*self._layer.grid.cell_at(x, y), 1, 1) for x in xs for y in ys)
        return Rect.around(corners).grown(2, 2)

    def _worth_holding(self, area: Rect) -> Rect:
        """A far view may take in more cells than fit in memory, nearly all of them empty."""
        if self._generator is not None:
            return (
                area.clip(Rect(*area.center, 0, 0).grown(_FARTHEST, _FARTHEST))
                if self._is_far
                else area
            )
        chunks = self._layer._chunks
        assert chunks is not None
        if not (keys := chunks.keys_in(area)):
            return _NOTHING
        used = Rect.around(map(chunks.area_of, keys)).clip(area)
        if used.w * used.h <= self._layer._home.limits.cells:
            return used
        reach = math.isqrt(self._layer._home.limits.cells) // 2
        return used.clip(Rect(*area.center, 0, 0).grown(reach, reach))

    def _on_edit(self, layer: CellLayer, edited: Rect, old: Cells | int) -> None:
        if part := edited.overlap(self._covered):
            if self.area.contains(part):
                self.cells[part.slices_in(self.area)] = layer.read(part)
            else:
                self._pixels = _NOTHING
