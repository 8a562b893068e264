"""The painter of an object layer."""

from collections.abc import Collection, Iterable

import numpy as np
from numpy.typing import NDArray

from tilewright.draw.painters import Floats, Painter, coverage
from tilewright.draw.tile_atlas import TileAtlas
from tilewright.kernel.compose import STAMP, Pass
from tilewright.model.objects import MapObject, ObjectLayer
from tilewright.model.placement import Placement

_ROW = np.dtype([("stamp", STAMP), ("y", "f8"), ("opacity", "f8"), ("shown", "?")], align=True)


class ObjectPainter(Painter):
    """Draws tile objects. Each has a row of an array, which is remade only when it changes."""

    layer: ObjectLayer

    def __init__(
        self, layer: ObjectLayer, tiles: TileAtlas, live: bool, hidden: Collection[object]
    ) -> None:
        super().__init__(layer, tiles, live, hidden)
        self._rows = np.zeros(0, _ROW)
        self._objects: list[MapObject | None] = []  # By row. One that was removed leaves a gap.
        self._row_of: dict[MapObject, int] = {}
        self._edited: set[MapObject] = set()
        self._fraction = 0.0, 0.0
        self.reorder()

    def restyle(self) -> None:
        super().restyle()
        # Objects lie at fractions of a pixel too, so the two must be added before rounding.
        fraction = self.offset[0] % 1, self.offset[1] % 1
        self.offset = self.offset[0] // 1, self.offset[1] // 1
        if fraction != self._fraction:
            self._fraction = fraction
            self._edited.update(self._row_of)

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

    def slots(self, x: Floats, y: Floats) -> NDArray[np.intp]:
        return self._feet.searchsorted(y - self.drawn.y, "right")

    def _rebuild(self) -> None:
        for thing in self._edited:
            self._make_row(thing)
        self._edited.clear()
        shown = np.flatnonzero(self._rows["shown"])
        stamps = self._rows["stamp"]
        if self.y_sort:
            shown = shown[np.argsort(stamps["y"][shown] + stamps["height"][shown], kind="stable")]
        elif self.layer.draw_order == "topdown":
            shown = shown[np.argsort(self._rows["y"][shown], kind="stable")]
        stamps = stamps.take(shown)
        stamps["opacity"] = coverage(self._opacity * self._rows["opacity"][shown])
        self._feet: NDArray[np.int32] = stamps["y"] + stamps["height"]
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
        self._rows[row] = self._stamp_of(tile, placement, plain), thing.y, thing.opacity, True
