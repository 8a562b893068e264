"""A layer of cells: one dense array, with one door for edits."""

from collections.abc import Iterator, Set
from contextlib import contextmanager
from typing import Any

import numpy as np

from tilewright.errors import MapError
from tilewright.limits import MAX_COORDINATE
from tilewright.model.cells import ID_MASK, Cells, distinct
from tilewright.model.layers import Layer
from tilewright.model.tiles import Tile
from tilewright.model.tilesets import Tilesets
from tilewright.model.values import Cell, Point, Rect

BLOCK = 16  # Tiled grows and measures infinite layers in squares of this many cells.


class TileLayer(Layer):
    """`layer[x, y]` reads or sets a `Tile` or `None`. Make one with `TileMap.add_tile_layer`."""

    kind = "tiles"

    def __init__(
        self, name: str, cells: Cells, tilesets: Tilesets, origin: Cell = (0, 0), **style: Any
    ) -> None:
        super().__init__(name, **style)
        self._tilesets, self._cells, self._origin = tilesets, cells, origin
        self._values: set[int] = set()
        self._admit(cells, origin)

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
        bare_flags = [value for value in self._values if value and not value & ID_MASK]
        return int(np.count_nonzero(self._cells & ID_MASK if bare_flags else self._cells))

    def __getitem__(self, cell: Cell) -> Tile | None:
        x, y = cell
        column, row = x - self._origin[0], y - self._origin[1]
        height, width = self._cells.shape
        if 0 <= column < width and 0 <= row < height:
            return self._tilesets.tile(self._cells.item(row, column))
        return None

    def __setitem__(self, cell: Cell, tile: Tile | None) -> None:
        x, y = cell
        value = self._tilesets.cell(tile)
        if not self.area.holds(x, y):
            if tile is None:
                return
            self._grow_to(Rect(x, y, 1, 1))
        self._cells[y - self._origin[1], x - self._origin[0]] = value
        self._values.add(value)
        self._count_edit()

    def __iter__(self) -> Iterator[tuple[Cell, Tile]]:
        """Each cell that holds a tile, with that tile, row by row."""
        tiles = {value: self._tilesets.tile(value) for value in self._values}
        left, top = self._origin
        for y, row in enumerate(self._cells, top):
            for column in np.flatnonzero(row).tolist():
                value = row.item(column)
                if tile := tiles.get(value) or self._tilesets.tile(value):
                    yield (left + column, y), tile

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
        self._window(part)[:] = draft
        self._count_edit()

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

    def _window(self, part: Rect) -> Cells:
        left, top, right, bottom = part.moved(-self._origin[0], -self._origin[1]).edges
        return self._cells[top:bottom, left:right]

    def _admit(self, cells: Cells, origin: Cell) -> None:
        """Check that every value is a tile, and remember it."""
        new = distinct(cells) - self._values
        for value in sorted(new):
            try:
                self._tilesets.tile(value)
            except LookupError as error:
                y, x = np.unravel_index(np.argmax(cells == value), cells.shape)
                cell = f"layer {self.name!r}, cell ({origin[0] + x}, {origin[1] + y})"
                remedy = "Erase or repaint the cell, or restore the tile to its tileset."
                raise MapError(self.place.within(cell), str(error), remedy) from None
        self._values |= new

    def _grow_to(self, wanted: Rect) -> None:
        tilemap, old, old_cells = self.tilemap, self.area, self._cells
        limit = Rect(0, 0, tilemap.width, tilemap.height)
        if not tilemap.infinite and limit.overlap(wanted) != wanted:
            cell = wanted.topleft if not limit.holds(*wanted.topleft) else wanted
            raise IndexError(f"{tuple(cell)} is outside the {limit.w}x{limit.h} map")
        if max(map(abs, self.grid.bounds(wanted).edges)) > MAX_COORDINATE:
            raise IndexError(f"{wanted.topleft} is more than {MAX_COORDINATE:,} pixels out")
        needed = _whole_blocks(wanted) if tilemap.infinite else limit
        area = Rect.around([old, needed]) if old_cells.size else needed
        tilemap.limits.check("cells", area.w * area.h, self.place, "the layer's number of cells")
        self._cells, self._origin = np.zeros((area.h, area.w), np.uint32), area.topleft
        if old_cells.size:
            self._window(old)[:] = old_cells
        self._count_restyle()


def _whole_blocks(cells: Rect) -> Rect:
    left, top, right, bottom = cells.edges
    return Rect.from_edges(
        left - left % BLOCK, top - top % BLOCK, right + -right % BLOCK, bottom + -bottom % BLOCK
    )
