"""A layer's cell colours, as its pass and its stamps take them."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilewright.kernel.compose import GridColors, Pass, Stamps
from tilewright.model.cell_sampling import cells_at, cells_under, values_at
from tilewright.model.loose_tiles import LooseTiles
from tilewright.model.periods import Period
from tilewright.model.tile_layer import TileLayer
from tilewright.model.values import Rect, Size

_SPARE = 128  # World pixels read round the view, so that the copy lasts for some frames.


class ColorWindow:
    """A copy of the colours in and round the view, which lasts until one of them changes."""

    def __init__(self, layer: TileLayer, period: Period | None) -> None:
        self._layer, self._period = layer, period
        self._pixels: Rect | None = None  # The anchors that the copy is for.
        self._held = self._cells = Rect(0, 0, 0, 0)  # Those of the pass, and those in sight.
        self._copy: GridColors | None = None

    def note_change(self, area: Rect) -> None:
        if self._period or self._cells.overlap(area):
            self._pixels = None

    def apply(self, drawn: Pass, canvas_size: Size) -> None:
        """Give a placed pass the colours of the cells that may reach the canvas."""
        if drawn.grid is None:
            return
        (left, top, right, bottom), (spread_x, spread_y) = drawn.grid.bounds, drawn.grid.spread
        seen = Rect.from_edges(
            -drawn.x - right - spread_x,
            -drawn.y - bottom - spread_y,
            canvas_size[0] - drawn.x - left,
            canvas_size[1] - drawn.y - top,
        )
        held = Rect(*drawn.grid.origin, *drawn.grid.cells.shape[::-1])
        if self._pixels is None or held != self._held or not self._pixels.contains(seen):
            self._read(seen.grown(_SPARE, _SPARE), held)
        if drawn.colors is not self._copy:
            drawn.set_colors(self._copy)

    def color_stamps(self, stamps: Stamps, x: NDArray[np.intp], y: NDArray[np.intp]) -> None:
        """Give stamps the colours of the cells that they stand in."""
        self._color(stamps, *(self._period.wrapped(x, y) if self._period else (x, y)))

    def colored_loose(self, stamps: Stamps, tiles: LooseTiles) -> Stamps:
        """A copy of the stamps of some loose tiles, with their colours."""
        grid, stamps = self._layer.grid, stamps.copy()
        middles = tiles["x"] + grid.tile_width / 2, tiles["y"] - grid.tile_height / 2
        self._color(stamps, *cells_at(grid, *middles))
        return stamps

    def _color(self, stamps: Stamps, x: ArrayLike, y: ArrayLike) -> None:
        cells = np.asarray(x, np.int64), np.asarray(y, np.int64)
        stamps["inverse_color"] = values_at(self._layer.colors._inverse, *cells)

    def _read(self, pixels: Rect, held: Rect) -> None:
        chunks, self._pixels, self._held = self._layer.colors._inverse, pixels, held
        self._cells = cells_under(self._layer.grid, pixels).grown(2, 2).clip(held)
        if self._period and all(self._cells.size):
            first = self._cells.x - held.x, self._cells.y - held.y
            self._copy = GridColors(self._period.read(chunks.read, self._cells), first)
            return
        stored = [*map(chunks.area_of, chunks.keys_in(self._cells))]
        self._copy = None
        if stored and (area := Rect.around(stored).overlap(self._cells)):
            self._copy = GridColors(chunks.read(area), (area.x - held.x, area.y - held.y))
