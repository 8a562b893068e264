"""The painter of a tile layer."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tilewright.draw import walks
from tilewright.draw.loose_stamps import LooseStamps
from tilewright.draw.painters import NO_ITEMS, Floats, Painter, SortedItems, touching
from tilewright.draw.tile_atlas import TileAtlas
from tilewright.draw.viewport import FAR
from tilewright.kernel.compose import STAMP, Pass, Stamps
from tilewright.model.cells import ID_BITS, ID_MASK, Cells
from tilewright.model.grids import Grid
from tilewright.model.periods import Period
from tilewright.model.placement import Placement
from tilewright.model.tile_layer import TileLayer
from tilewright.model.values import Cell, Rect
from tilewright.model.wrapping import period_in_cells

if TYPE_CHECKING:
    from tilewright.draw.cell_window import CellWindow
    from tilewright.draw.sort_lines import SortLine
    from tilewright.draw.wrapped_copies import StampCopies

_SMALLEST_MERGED = 8  # Canvas pixels on a cell's side.


def is_too_small_to_merge(grid: Grid, mip_level: int) -> bool:
    """Whether a far view has too many cells to sort them one by one."""
    return mip_level > 0 and min(grid.tile_width, grid.tile_height) >> mip_level < _SMALLEST_MERGED


class TilePainter(Painter):
    """Draws a tile layer, straight from the layer's own array or from a window on its chunks."""

    layer: TileLayer
    can_sort = True
    picture_version = 0
    """Rises whenever a tile may have come to look different."""
    _value_count = 0
    _cell_period: Period | None = None

    def __init__(
        self, layer: TileLayer, tiles: TileAtlas, live: bool, hidden: Collection[object]
    ) -> None:
        self._loose = LooseStamps(self._loose_stamp)
        super().__init__(layer, tiles, live, hidden)
        self._lines: dict[int, SortLine] = {}  # By cell value, from the anchor.
        self._renew_color_window()
        self._window: CellWindow | None = None
        self._copies: StampCopies | None = None

    def restyle(self) -> None:
        super().restyle()
        is_zoomed_out, is_chunked = self._tiles.atlas.mip_level > 0, self.layer._chunks is not None
        period = period_in_cells(self.layer.grid, self.period) if self.period else None
        if period != self._cell_period:
            self._cell_period = period
            self._renew_color_window()
        self._window = self._copies = None
        if is_chunked or period:
            from tilewright.draw.cell_window import CellWindow
            from tilewright.draw.wrapped_copies import StampCopies

            self._window = CellWindow(self.layer, is_zoomed_out, period)
            self._copies = StampCopies(self.period) if self.period else None
        self._has_many_loose = not period and self._loose.are_many(self.layer._loose)
        self.is_windowed = self._window is not None or self._has_many_loose

    def look_at(self, seen: Rect) -> None:
        if self._window is not None and self._window.move_to(seen, self._tiles.bounds_of):
            self.is_stale = True
        if self._copies is not None and self._copies.move_to(seen) and len(self.layer._loose):
            self.is_stale = True
        if self._has_many_loose:
            self.is_stale |= self._loose.move_to(seen, self.layer.grid.bounds(self.layer.area))

    def read(self, area: Rect) -> Cells:
        """A copy of any cells, as they are drawn."""
        return (self._window or self.layer).read(area)

    def _shown_cells(self) -> tuple[Cells, Cell]:
        """The cells that `drawn` is made from, and which cell the first is."""
        if self._window is None:
            return self.layer.cells, self.layer.origin
        return self._window.cells, self._window.area.topleft

    def cells_changed(self) -> None:
        self.version += 1
        if self._value_count != len(self.layer._values):  # Only a new value needs a picture.
            self.is_stale = True

    def colors_changed(self, area: Rect) -> None:
        self.version += 1
        self.is_stale |= self.drawn.stamps is not None or not self.layer.colors
        if self.layer.colors and self.color_window is not None:
            self.color_window.note_change(area)
        else:
            self._renew_color_window()

    def _renew_color_window(self) -> None:
        self.color_window = None
        if self.layer.colors:
            from tilewright.draw.color_window import ColorWindow

            self.color_window = ColorWindow(self.layer, self._cell_period)

    def tiles_changed(self, tile_ids: Iterable[int]) -> None:
        self.picture_version += 1
        self._lines.clear()
        self._loose.forget()
        self.is_stale = True

    def _rebuild(self) -> None:
        layer, grid, atlas = self.layer, self.layer.grid, self._tiles.atlas
        bounds = self._tiles.bounds_of(layer)
        order = grid._drawing_order(downwards=self.y_sort)
        size = grid.tile_width, grid.tile_height
        cells, origin = self._shown_cells()
        content = walks.cell_grid(cells, origin, order, grid.anchor, size, bounds, atlas.mip_level)
        if self._window is None:
            content = content._replace(layer=layer)
        self.drawn = Pass(atlas, self.paint, content, self._loose_stamps())
        self._value_count = len(layer.values)
        if self.y_sort:
            self.is_too_small_to_merge = is_too_small_to_merge(grid, atlas.mip_level)
            lines = map(self._line_of, layer.values)
            usual = all(y0 == y1 == -grid._standing_height for _, y0, _, y1 in lines)
            self.sorts_by_lines = self.is_too_small_to_merge or (usual and not len(layer._loose))

    def _line_of(self, cell: int) -> SortLine:
        if cell not in self._lines:
            from tilewright.draw.sort_lines import sort_line

            grid, y = self.layer.grid, -self.layer.grid._standing_height
            self._lines[cell] = 0, y, 0, y
            if tile := self._tiles.prepared_tile(cell):
                self._lines[cell] = sort_line(tile, self._tiles.placement_of(tile), grid, y)
        return self._lines[cell]

    def holds(self, cells: NDArray[np.intp]) -> NDArray[np.bool_]:
        """Whether each of some cells has a tile."""
        shown, origin = self._shown_cells()
        area = Rect(*origin, *shown.shape[::-1])
        inside = np.asarray(((cells >= area.topleft) & (cells < area.bottomright)).all(axis=1))
        columns, rows = (cells[inside] - area.topleft).T
        inside[inside] = shown[rows, columns] & ID_MASK != 0
        return inside

    def sorted_items(self, area: Rect) -> SortedItems:
        items = self._cell_items(area)
        if (stamps := self.drawn.stamps) is None:
            return items
        near = np.flatnonzero(touching(stamps, area))
        tiles = self._copies.moved(self._loose.tiles) if self._copies else self._loose.tiles
        loose, grid = tiles.take(near), self.layer.grid
        anchors = np.column_stack([loose["x"], loose["y"]])
        size = grid.tile_width, grid.tile_height
        cells = (anchors + np.array([size[0] // 2, -size[1] // 2])) // size
        return SortedItems(
            np.concatenate([items.stamps, stamps.take(near)]),
            np.concatenate([items.lines, self._lines_at(loose["cell"], anchors)]),
            np.concatenate([items.cells, cells]),
        )

    def _cell_items(self, area: Rect) -> SortedItems:
        grid, content = self.layer.grid, self.drawn.grid
        assert content is not None
        left, top, right, bottom = content.bounds
        xs, ys = (area.left - right, area.right - left), (area.top - bottom, area.bottom - top)
        corners = Rect.around(Rect(*grid.cell_at(x, y), 1, 1) for x in xs for y in ys)
        held = self.layer.area if self._window is None else self._window.area
        if (window := corners.grown(2, 2).overlap(held)) is None:
            return NO_ITEMS
        values = self.read(window)
        rows, columns = np.nonzero(values & ID_MASK)
        values, cells = values[rows, columns], np.column_stack([columns, rows]) + window.topleft
        x, y = np.array(grid.anchor(*cells.T))
        near = np.flatnonzero((x > xs[0]) & (x < xs[1]) & (y > ys[0]) & (y < ys[1]))
        near = near[np.argsort(x[near] * np.sign(content.anchors.step[0]), kind="stable")]
        values, anchors = values[near], np.column_stack([x[near], y[near]])

        kinds, kind_of = np.unique(values, return_inverse=True)
        boxes = np.array([*map(self._tiles.prepare, kinds.tolist())], int).reshape(-1, 4)[kind_of]
        stamps = np.zeros(len(values), STAMP)
        stamps["x"], stamps["y"] = (anchors + boxes[:, :2]).T
        stamps["width"], stamps["height"] = boxes[:, 2:].T
        stamps["tile"], stamps["variant"] = values & ID_MASK, values >> ID_BITS
        if self.color_window is not None:
            self.color_window.color_stamps(stamps, *cells[near].T)
        return SortedItems(stamps, self._lines_at(values, anchors), cells[near])

    def _lines_at(self, values: Cells, anchors: NDArray[np.intp]) -> Floats:
        kinds, kind_of = np.unique(values, return_inverse=True)
        lines = np.array([*map(self._line_of, kinds.tolist())], float).reshape(-1, 4)
        return np.asarray(lines[kind_of] + np.tile(anchors, 2))

    def _loose_stamps(self) -> Stamps | None:
        if not len(store := self.layer._loose):
            return None
        stamps = self._loose.of(store, self._opacity)
        if self.color_window is not None:
            stamps = self.color_window.colored_loose(stamps, self._loose.tiles)
        return self._copies.of(stamps) if self._copies else stamps

    def _loose_stamp(self, cell: int, plain: bool) -> Stamps:
        if (tile := self.layer.tilemap.tilesets.tile(cell)) is None:
            return np.zeros((), STAMP)
        placement = Placement.in_box(tile, tile.size, False).moved(0, -tile.size[1])
        return self._stamp_of(tile, placement, plain)

    def slots(self, x: Floats, y: Floats) -> NDArray[Any]:
        origin, content = self.drawn, self.drawn.grid
        assert content is not None
        standing = y + (self.layer.grid._standing_height - origin.y)
        lines = walks.first_line_below(content.anchors, x - origin.x, standing)
        return np.minimum(np.maximum(lines, -FAR), FAR)
