"""A layer of cells: one dense array, with one door for edits."""

import weakref
from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager
from typing import Any

import numpy as np

from tilewright.limits import MAX_COORDINATE
from tilewright.model.cells import Cells, distinct
from tilewright.model.grids import Grid
from tilewright.model.layers import Layer
from tilewright.model.values import Cell, Point, Rect

BLOCK = 16  # Tiled grows and measures infinite layers in squares of this many cells.

Watcher = Callable[["CellLayer", Rect, Cells | int], None]


class CellLayer(Layer):
    """What layers of tiles and layers of numbers share."""

    kind = "tiles"

    def __init__(
        self,
        name: str,
        cells: Cells,
        origin: Cell = (0, 0),
        own_grid: Grid | None = None,
        **style: Any,
    ) -> None:
        super().__init__(name, **style)
        self.own_grid = own_grid
        """For a layer whose cells are not the size of the map's."""
        self._cells, self._origin = np.ascontiguousarray(cells, np.uint32), origin
        self._values: set[int] = set()
        self._watchers: list[weakref.WeakMethod[Watcher]] = []
        self._admit(self._cells, origin)

    @property
    def grid(self) -> Grid:
        return self.own_grid or self.tilemap.grid

    @property
    def cells(self) -> Cells:
        """The raw values, `[y, x]` counted from `origin`. Read-only: write through `edit`."""
        view = self._cells.view()
        view.flags.writeable = False
        return view

    @property
    def origin(self) -> Cell:
        """The cell that `cells[0, 0]` is; on an infinite map it may be negative."""
        return self._origin

    @property
    def area(self) -> Rect:
        """The range of cells that `cells` holds."""
        height, width = self._cells.shape
        return Rect(*self._origin, width, height)

    @property
    def values(self) -> Set[int]:
        """Every raw value that a cell holds or has held. It only grows."""
        return self._values

    @property
    def count(self) -> int:
        return int(np.count_nonzero(self._cells))

    def raw(self, x: int, y: int) -> int:
        """One raw value; 0 outside the layer."""
        column, row = x - self._origin[0], y - self._origin[1]
        height, width = self._cells.shape
        return self._cells.item(row, column) if 0 <= column < width and 0 <= row < height else 0

    def set_raw(self, x: int, y: int, value: int) -> None:
        if value not in self._values:
            self._admit(np.array([[value]], np.uint32), (x, y))
        (left, top), (height, width) = self._origin, self._cells.shape
        if not (0 <= x - left < width and 0 <= y - top < height):
            if not value:
                return
            self._grow_to(Rect(x, y, 1, 1))
            left, top = self._origin
        index = y - top, x - left
        old, self._cells[index] = self._cells.item(index), value
        self._announce(Rect(x, y, 1, 1), old)

    @contextmanager
    def edit(self, area: tuple[int, int, int, int] | None = None) -> Iterator[Cells]:
        """Write raw values in bulk, to all the cells or to `(x, y, w, h)` of them.

        The layer changes when the block ends: wholly or, after an error, not at all.
        """
        part = self.area if area is None else Rect(*area)
        if part.w <= 0 or part.h <= 0:
            yield np.zeros((max(part.h, 0), max(part.w, 0)), np.uint32)
            return
        if self.area.overlap(part) != part:
            self._grow_to(part)
        draft = self._window(part).copy()
        yield draft
        self._admit(draft, part.topleft)
        old = self._window(part).copy()
        self._window(part)[:] = draft
        self._announce(part, old)

    def watch(self, method: Watcher) -> None:
        """After each edit, call a bound method with the layer, the cells and what they held.

        The layer does not keep the method's object alive.
        """
        if (reference := weakref.WeakMethod(method)) not in self._watchers:
            self._watchers = [*(each for each in self._watchers if each()), reference]

    def cell_at(self, point: Point) -> Cell:
        """The cell at a world position, allowing for the layer's offset."""
        dx, dy = self.total_offset
        return self.grid.cell_at(point[0] - dx, point[1] - dy)

    def center_of(self, cell: Cell) -> Point:
        """The world position of a cell's centre."""
        (x, y), (dx, dy) = self.grid.center(*cell), self.total_offset
        return x + dx, y + dy

    def used_blocks(self) -> Rect | None:
        """The range of whole blocks that holds every tile, or `None` if there is no tile."""
        spans = []
        for axis, start in enumerate(self._origin):
            used = np.flatnonzero(self._cells.any(axis=axis))
            if not len(used):
                return None
            spans.append((start + int(used[0]), start + int(used[-1]) + 1))
        (left, right), (top, bottom) = spans
        return _whole_blocks(Rect.from_edges(left, top, right, bottom))

    def _announce(self, area: Rect, old: Cells | int) -> None:
        self._count_edit()
        for reference in self._watchers:
            if watcher := reference():
                watcher(self, area, old)

    def _window(self, part: Rect) -> Cells:
        left, top, right, bottom = part.moved(-self._origin[0], -self._origin[1]).edges
        return self._cells[top:bottom, left:right]

    def _admit(self, cells: Cells, origin: Cell) -> None:
        new = distinct(cells) - self._values
        self._check(new, cells, origin)
        self._values |= new

    def _check(self, new_values: set[int], cells: Cells, origin: Cell) -> None:
        """Raise `MapError` for a value that this kind of layer cannot hold."""

    def _grow_to(self, wanted: Rect) -> None:
        tilemap, old, old_cells = self.tilemap, self.area, self._cells
        limit = old if self.own_grid else Rect(0, 0, tilemap.width, tilemap.height)
        if not tilemap.infinite and limit.overlap(wanted) != wanted:
            cell = wanted.topleft if not limit.holds(*wanted.topleft) else wanted
            raise IndexError(f"{tuple(cell)} is outside the {limit.w}x{limit.h} map")
        if max(map(abs, self.grid.bounds(wanted).edges)) > MAX_COORDINATE:
            raise IndexError(f"{wanted.topleft} is more than {MAX_COORDINATE:,} pixels out")
        needed = _whole_blocks(wanted) if tilemap.infinite else limit
        area = Rect.around([old, needed]) if old_cells.size else needed
        tilemap.limits.check("cells", area.w * area.h, self.place, "the layer's number of cells")
        self._cells, self._origin = np.zeros((area.h, area.w), np.uint32), area.topleft
        self._values.add(0)
        if old_cells.size:
            self._window(old)[:] = old_cells
        self._count_restyle()


def _whole_blocks(cells: Rect) -> Rect:
    left, top, right, bottom = cells.edges
    return Rect.from_edges(
        left - left % BLOCK, top - top % BLOCK, right + -right % BLOCK, bottom + -bottom % BLOCK
    )
