"""The painter of an object layer."""

from collections.abc import Collection, Iterable

import numpy as np

from tilewright.draw.painters import Painter, SortedItems, coverage, touching
from tilewright.draw.sort_lines import sort_line
from tilewright.draw.tile_atlas import TileAtlas
from tilewright.draw.wrapped_copies import StampCopies
from tilewright.kernel.compose import STAMP, Pass
from tilewright.model.cell_sampling import cells_at
from tilewright.model.objects import MapObject, ObjectLayer
from tilewright.model.placement import Placement
from tilewright.model.values import Rect

_FEW = 256
_ROW = np.dtype(
    [
        ("stamp", STAMP),
        ("y", "f8"),
        ("opacity", "f8"),
        ("line", "f8", 4),
        ("cell", np.intp, 2),
        ("shown", "?"),
    ],
    align=True,
)


class ObjectPainter(Painter):
    """Draws tile objects. Each has a row of an array, which is remade only when it changes."""

    layer: ObjectLayer
    can_sort = True

    def __init__(
        self, layer: ObjectLayer, tiles: TileAtlas, live: bool, hidden: Collection[object]
    ) -> None:
        super().__init__(layer, tiles, live, hidden)
        self._rows = np.zeros(0, _ROW)
        self._objects: list[MapObject | None] = []  # By row. One that was removed leaves a gap.
        self._row_of: dict[MapObject, int] = {}
        self._edited: set[MapObject] = set()
        self._fraction, self.y_sort = (0.0, 0.0), False
        self.reorder()

    def restyle(self) -> None:
        was_sorted = self.y_sort
        super().restyle()
        self._copies = StampCopies(self.period) if self.period else None
        self.is_windowed = self._copies is not None
        # Objects lie at fractions of a pixel too, so the two must be added before rounding.
        fraction = self.offset[0] % 1, self.offset[1] % 1
        self.offset = self.offset[0] // 1, self.offset[1] // 1
        if fraction != self._fraction or self.y_sort != was_sorted:
            self._fraction = fraction
            self._edited.update(self._row_of)

    def look_at(self, seen: Rect) -> None:
        self.is_stale |= self._copies is not None and self._copies.move_to(seen)

    def reorder(self) -> None:
        """Put the rows in the layer's order, with no gaps."""
        objects = self.layer.objects
        old = np.array([self._row_of.get(thing, -1) for thing in objects], np.intp)
        rows = np.zeros(2 * len(objects) + 1, _ROW)
        rows[: len(old)][old >= 0] = self._rows[old[old >= 0]]
        self._edited.update(thing for thing in objects if thing not in self._row_of)
        self._rows, self._objects = rows, list(objects)
        self._row_of = {thing: row for row, thing in enumerate(objects)}
        self.is_stale = True

    def object_added_or_removed(self, thing: MapObject) -> None:
        if (row := self._row_of.pop(thing, None)) is not None:
            self._rows["shown"][row], self._objects[row] = False, None
            self._edited.discard(thing)
            self.is_stale = True
        if thing.layer is self.layer:
            if len(self._objects) == len(self._rows):
                self.reorder()
            else:
                self._row_of[thing] = len(self._objects)
                self._objects.append(thing)
            self.object_changed(thing)

    def object_changed(self, thing: MapObject) -> None:
        row = self._row_of.get(thing)
        if row is not None and (thing.tile is not None or self._rows["shown"][row]):
            self._edited.add(thing)
            self.is_stale = True

    def tiles_changed(self, tile_ids: Iterable[int]) -> None:
        rows = self._rows
        for row in np.flatnonzero(rows["shown"] & np.isin(rows["stamp"]["tile"], list(tile_ids))):
            if (thing := self._objects[row]) is not None:
                self.object_changed(thing)

    def sorted_items(self, area: Rect) -> SortedItems:
        assert self.drawn.stamps is not None
        near = np.flatnonzero(touching(self.drawn.stamps, area))
        rows = self._rows.take(self._order[near])
        if self._copies is not None:
            shifts, grid = self._copies.shifts[near], self.layer.grid
            rows["line"] += np.tile(shifts, 2)
            x0, y0, x1, y1 = rows["line"].T
            rows["cell"] = np.column_stack(cells_at(grid, (x0 + x1) / 2, (y0 + y1) / 2 - 0.5))
        return SortedItems(self.drawn.stamps.take(near), rows["line"], rows["cell"])

    def _rebuild(self) -> None:
        for thing in self._edited:
            self._make_row(thing)
        self._edited.clear()
        shown = np.flatnonzero(self._rows["shown"])
        if is_top_down := self.layer.draw_order == "topdown" and not self.y_sort:
            shown = shown[np.argsort(self._rows["y"][shown], kind="stable")]
        # NumPy copies records field by field, and bytes several times as fast.
        raw = self._rows.view(np.uint8).reshape(len(self._rows), -1)[shown, : STAMP.itemsize]
        self._order, stamps = shown, np.ascontiguousarray(raw).view(STAMP).reshape(-1)
        stamps["opacity"] = coverage(self._opacity * self._rows["opacity"][shown])
        if (copies := self._copies) is not None:
            project = self.layer.grid.project
            axes = np.subtract([project(1, 0), project(0, 1)], project(0, 0))
            across, down = np.linalg.inv(axes)[:, 1].tolist()  # An object's y, for each pixel.
            depths = self._rows["y"][shown] if is_top_down else None
            stamps = copies.of(stamps, depths, (across, down))
            self._order = shown[copies.sources]
        self.has_few_items = len(stamps) < _FEW
        self.drawn = Pass(self._tiles.atlas, self.paint, stamps=stamps)

    def _make_row(self, thing: MapObject) -> None:
        tile, row = thing.tile, self._row_of[thing]
        if tile is None or not thing.visible or thing in self._hidden:
            self._rows["shown"][row] = False
            return
        (width, height), (across, down), grid = thing.size, thing.alignment, self.layer.grid
        x, y = grid.project(thing.x, thing.y)
        placement = Placement.in_box(tile, (width, height), grid.orientation == "hexagonal")
        placement = placement.moved(-across * width, -down * height).turned(thing.rotation)
        placement = placement.moved(x + self._fraction[0], y + self._fraction[1])
        plain = (width, height) == tile.size and not thing.rotation and thing.opacity == 1
        line, cell = (0.0, 0.0, 0.0, 0.0), (0, 0)
        if self.y_sort:
            bottom, offset = placement.box.bottom, thing.traits.sort_offset
            line = x0, y0, x1, y1 = sort_line(tile, placement, grid, bottom, offset)
            cell = grid.cell_at((x0 + x1) / 2, (y0 + y1) / 2 - 0.5)
        stamp = self._stamp_of(tile, placement, plain)
        self._rows[row] = stamp, thing.y, thing.opacity, line, cell, True
