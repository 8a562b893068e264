"""A layer of cells, with one door for edits.

It is one dense array, until a layer of an infinite map outgrows that and moves into chunks.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack, cast

import numpy as np

from tilewright.errors import UnknownNameError, quoted
from tilewright.limits import MAX_COORDINATE
from tilewright.model.cells import Cells, distinct
from tilewright.model.changes import Change, Signal
from tilewright.model.chunks import CHUNK, Chunks, whole_chunks
from tilewright.model.grids import Grid
from tilewright.model.layers import Group, Layer, LayerStyle
from tilewright.model.tiles import Tile, TileInfo
from tilewright.model.values import (
    Cell,
    CellLike,
    Integer,
    Point,
    PointLike,
    Rect,
    RectLike,
    as_cell,
    as_point,
    as_rect,
)

if TYPE_CHECKING:
    from tilewright.model.cell_masks import CellMask, CellsLike

BLOCK = 16  # Tiled grows and measures infinite layers in squares of this many cells.
MOST_DENSE = 2**20  # Cells. An infinite layer that grows past this is stored in chunks.

Watcher = Callable[["CellLayer", Rect, Cells | int], None]
"""A function for `CellLayer.watch`. It gets the layer, the cells set and what they held."""


@dataclass(slots=True)
class CellsChanged(Change):
    """Cells of a layer were set. `old` is what they held: one raw value, or an array of them."""

    layer: CellLayer
    """The layer."""
    area: Rect
    """The range of cells."""
    old: Cells | int
    """The raw values that they held before."""


class CellLayer(Layer):
    """A layer of cells: the base of `TileLayer` and `DataLayer`."""

    kind = "tiles"
    _has_loose = False
    _chunks: Chunks[np.uint32] | None = None  # If it has them, `_cells` is empty.
    _is_endless = False
    _is_draft = False  # While `fill` runs, `_chunks` is its draft.
    _area: Rect
    _used: Rect | None = None  # In chunks: `used_blocks`, if it is known.

    def __init__(
        self,
        name: str,
        cells: Cells,
        origin: Cell = (0, 0),
        own_grid: Grid | None = None,
        **style: Unpack[LayerStyle],
    ) -> None:
        fields: dict[str, Any] = dict(style)
        switches = {key: fields.pop(key) for key in ("y_sort", "above", "fixed") if key in fields}
        super().__init__(name, **fields)
        for key, value in switches.items():
            setattr(self, key, value)
        self.own_grid: Grid | None = own_grid
        """Its own grid, if its cells are not the size of the map's."""
        self._cells, self._origin = np.ascontiguousarray(cells, np.uint32), as_cell(origin)
        self._values: set[int] = set()
        self._watchers: Signal[CellLayer, Rect, Cells | int] = Signal()
        self._first_cells: Callable[[CellsChanged], None] | None = None
        self._admit(self._cells, origin)

    @property
    def grid(self) -> Grid:
        return self.own_grid or self._home.grid

    @property
    def cells(self) -> Cells:
        """The raw values, `[y, x]` counted from `origin`. Read-only: write through `edit`."""
        if self._chunks is not None:
            self._check_size(self._area)
        view = self._cells.view() if self._chunks is None else self._chunks.read(self._area)
        view.flags.writeable = False
        return view

    @property
    def origin(self) -> Cell:
        """The cell that `cells[0, 0]` is; on an infinite map it may be negative."""
        return self._origin

    @property
    def area(self) -> Rect:
        """The range of cells that `cells` holds."""
        if self._chunks is not None:
            return self._area
        height, width = self._cells.shape
        return Rect(*self._origin, width, height)

    @property
    def values(self) -> Set[int]:
        """Every raw value that a cell holds or has held. It only grows."""
        return self._values

    @property
    def count(self) -> int:
        return sum(int(np.count_nonzero(cells)) for _, cells in self._pieces())

    def raw(self, x: Integer, y: Integer) -> int:
        """The raw value of one cell; 0 outside the layer."""
        column, row = operator.index(x) - self._origin[0], operator.index(y) - self._origin[1]
        height, width = self._cells.shape
        if 0 <= column < width and 0 <= row < height:
            return self._cells.item(row, column)
        return 0 if self._chunks is None else self._chunks.get(int(x), int(y))

    def read(self, area: RectLike) -> Cells:
        """A copy of the raw values in `(x, y, w, h)` cells; 0 outside the layer."""
        wanted = as_rect(area)
        if self._chunks is not None:
            if wanted.w * wanted.h > MOST_DENSE:
                self._check_size(wanted)
            return self._chunks.read(wanted)
        cells = np.zeros((wanted.h, wanted.w), np.uint32)
        if part := self.area.overlap(wanted):
            left, top, right, bottom = part.moved(-wanted.x, -wanted.y).edges
            cells[top:bottom, left:right] = self._window(part)
        return cells

    def meaning_of(self, value: int) -> tuple[TileInfo | None, Tile | None]:
        """What a raw value stands for: its entry in a table, and its tile if it is one."""
        return None, None

    def set_raw(self, x: Integer, y: Integer, value: Integer) -> None:
        """Set the raw value of one cell."""
        self._set(operator.index(x), operator.index(y), operator.index(value))

    def _set(self, x: int, y: int, value: int) -> None:
        if value not in self._values:
            self._admit(np.array([[value]], np.uint32), (x, y))
        cells, (left, top) = self._cells, self._origin
        height, width = cells.shape
        if not (0 <= x - left < width and 0 <= y - top < height):
            if self._chunks is None and not value:
                return
            if self._chunks is not None and self._is_draft:
                self._chunks.set(x, y, value)
                return
            if value and not self._has_room_for(x, y):
                self._grow_to(Rect(x, y, 1, 1))
            if self._chunks is not None:
                self._announce_in_chunks(Rect(x, y, 1, 1), self._chunks.set(x, y, value))
                return
            cells, (left, top) = self._cells, self._origin
        index = y - top, x - left
        old, cells[index] = cells.item(index), value
        self._announce(tuple.__new__(Rect, (x, y, 1, 1)), old)  # Half the time of `Rect(...)`.

    @contextmanager
    def edit(self, area: RectLike | None = None) -> Iterator[Cells]:
        """Write raw values in bulk, to all the cells or to `(x, y, w, h)` of them.

        The layer changes when the block ends: wholly or, after an error, not at all.
        """
        part = self.area if area is None else as_rect(area)
        if part.w <= 0 or part.h <= 0:
            yield np.zeros((max(part.h, 0), max(part.w, 0)), np.uint32)
            return
        if self._chunks is not None or self.area.overlap(part) != part:
            self._grow_to(part)
        draft = self._window(part).copy() if self._chunks is None else self._chunks.read(part)
        yield draft
        self._admit(draft, part.topleft)
        if self._chunks is not None:
            old = 0 if self._is_draft else self._chunks.read(part)
            self._chunks.write(part.x, part.y, draft)
            self._announce_in_chunks(part, old)
            return
        old = self._window(part).copy()
        self._window(part)[:] = draft
        self._announce(part, old)

    def watch(self, method: Watcher) -> None:
        """After each edit, call a function with the layer, the cells and what they held.

        The layer does not keep a bound method's object alive.
        """
        self._watchers.subscribe(method)

    def cell_at(self, point: PointLike) -> Cell:
        """The cell at a world position, allowing for the layer's offset."""
        (x, y), (dx, dy) = as_point(point), self.total_offset
        return self.grid.cell_at(x - dx, y - dy)

    def center_of(self, cell: CellLike) -> Point:
        """The world position of a cell's centre."""
        (x, y), (dx, dy) = self.grid.center(*as_cell(cell)), self.total_offset
        return x + dx, y + dy

    def used_blocks(self) -> Rect | None:
        """The range of whole blocks that holds every tile, or `None` if there is no tile."""
        if self._chunks is None or self._is_endless:
            return _used_blocks(self.cells, self._origin)
        if self._used is None:
            pieces = (_used_blocks(cells, area.topleft) for area, cells in self._outermost())
            used = [blocks for blocks in pieces if blocks]
            self._used = Rect.around(used) if used else None
        return self._used

    def _pieces(self) -> list[tuple[Rect, Cells]]:
        """Its arrays, each with its range of cells, from the top down and then from the left."""
        if (chunks := self._chunks) is None or self._is_endless:
            return [(self.area, self.cells)]
        keys = sorted(chunks.arrays, key=lambda key: key[::-1])
        return [(chunks.area_of(key), chunks.arrays[key]) for key in keys]

    def _outermost(self) -> list[tuple[Rect, Cells]]:
        """The pieces that hold a tile and lie on the edge of the box round all such."""
        used = [(area, cells) for area, cells in self._pieces() if cells.any()]
        box = Rect.around(area for area, _ in used).edges if used else ()
        return [each for each in used if any(map(operator.eq, each[0].edges, box))]

    def _store_in_chunks(self, area: Rect, side: int = CHUNK) -> Chunks[np.uint32]:
        """Move the cells into chunks. `area` is what `cells` then covers."""
        chunks = Chunks(np.uint32, side)
        for part, cells in self._pieces():
            chunks.write(part.x, part.y, cells)
        self._area, self._origin = area, area.topleft
        self._used = None
        self._chunks, self._cells = chunks, np.zeros((0, 0), np.uint32)
        self._values.add(0)
        return chunks

    def _has_room_for(self, x: int, y: int) -> bool:
        chunks = self._chunks
        is_stored = chunks is not None and (x // chunks.side, y // chunks.side) in chunks.arrays
        return is_stored and (self._is_endless or self._area.holds(x, y))

    def _announce_in_chunks(self, area: Rect, old: Cells | int) -> None:
        if self._is_draft:
            return
        if self._used is not None and not self._used.grown(-BLOCK, -BLOCK).contains(area):
            is_tile = isinstance(old, int) and self.raw(area.x, area.y)
            self._used = self._used.union(whole_chunks(area, BLOCK)) if is_tile else None
        self._announce(area, old)

    def _check_size(self, area: Rect) -> None:
        what = f"the number of cells in one array of layer {quoted(self.name)}"
        self._home.limits.check("cells", area.w * area.h, self.place, what)

    @property
    def _bounds(self) -> Rect:
        """The cells that it may hold, unless the map is infinite."""
        return self.area if self.own_grid else Rect(0, 0, self._home.width, self._home.height)

    def _masks_of(self, cells: CellsLike, origin: CellLike | None) -> list[CellMask]:
        """Cells outside a finite map are left out, as a brush at its edge needs."""
        from tilewright.model.cell_masks import masks_of

        bounds = None if self.tilemap.infinite else self._bounds
        is_whole = origin is None and isinstance(cells, np.ndarray) and cells.dtype == np.bool_
        if is_whole and bounds and (shape := np.shape(cast(Any, cells))) != (bounds.h, bounds.w):
            raise ValueError(
                f"the array is {list(shape)} but the layer is [{bounds.h}, {bounds.w}], as [y, x];"
                " for a part of the layer, give its origin"
            )
        corner = (bounds or self.area).topleft if origin is None else as_cell(origin)
        return masks_of(cells, corner, bounds, self.tilemap.limits)

    def _no_terrain(self, name: object, known: list[str]) -> UnknownNameError:
        remedy = f"Choose one of {quoted(known, 400)}."
        if not known:
            remedy = "Give a tileset a terrain set in Tiled, or call add_terrain."
        cause = f"layer {quoted(self.name)} has no terrain {quoted(name)}"
        return UnknownNameError(self.place, cause, remedy)

    def _announce(self, area: Rect, old: Cells | int) -> None:
        if self._has_loose:
            self._remove_loose(area, old)
        self.__dict__["revision"] += 1
        change = CellsChanged(self, area, old)
        if self._first_cells is not None:  # Even when the layer is in no map.
            self._first_cells(change)
        parent = self.parent
        if type(parent) is Group and parent.owner is not None:  # `_send`, for the usual layer.
            parent.owner.changes.send(change)
        else:
            self._send(change)
        if self._watchers._parts or self._watchers._listeners:
            self._watchers.send(self, area, old)

    def _remove_loose(self, area: Rect, old: Cells | int) -> None:
        """Take away the loose tiles that stand in cells which have been set."""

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
        if self._is_draft:
            if wanted.w * wanted.h > MOST_DENSE:
                self._check_size(wanted)
            return
        tilemap, old, old_cells, limit = self._home, self.area, self._cells, self._bounds
        if not tilemap.infinite and limit.overlap(wanted) != wanted:
            cell = wanted.topleft if not limit.holds(*wanted.topleft) else wanted
            raise IndexError(f"{tuple(cell)} is outside the {limit.w}x{limit.h} map")
        if max(map(abs, self.grid.bounds(wanted).edges)) > MAX_COORDINATE:
            raise IndexError(f"{wanted.topleft} is more than {MAX_COORDINATE:,} pixels out")
        if self._is_endless:
            self._check_size(wanted)
            return
        needed = whole_chunks(wanted, BLOCK) if tilemap.infinite else limit
        area = Rect.around([old, needed]) if old.w and old.h else needed
        most = min(MOST_DENSE, tilemap.limits.cells)
        if self._chunks is not None or (tilemap.infinite and area.w * area.h > most):
            self._grow_in_chunks(wanted, area)
            return
        tilemap.limits.check("cells", area.w * area.h, self.place, "the layer's number of cells")
        self._cells, self._origin = np.zeros((area.h, area.w), np.uint32), area.topleft
        self._values.add(0)
        if old_cells.size:
            self._window(old)[:] = old_cells
        self._changed("area")

    def _grow_in_chunks(self, wanted: Rect, area: Rect) -> None:
        chunks, (width, height) = self._chunks, whole_chunks(wanted, CHUNK).size
        if chunks is None:
            count = width * height + self._cells.size
        else:
            count = width * height + (len(chunks.arrays) - len(chunks.keys_in(wanted))) * CHUNK**2
        self._home.limits.check("cells", count, self.place, "the layer's number of cells")
        if chunks is None:
            self._store_in_chunks(area)
        if chunks is None or area != self._area:
            self._area, self._origin = area, area.topleft
            self._changed("area")


def _used_blocks(cells: Cells, origin: Cell) -> Rect | None:
    spans = []
    for axis, start in enumerate(origin):
        used = np.flatnonzero(cells.any(axis=axis))
        if not len(used):
            return None
        spans.append((start + int(used[0]), start + int(used[-1]) + 1))
    (left, right), (top, bottom) = spans
    return whole_chunks(Rect.from_edges(left, top, right, bottom), BLOCK)
