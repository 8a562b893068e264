"""Each layer's part in collision, kept in step with the layer."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Mapping, Set
from typing import Any

import numpy as np

from tilewright.kernel.library import ffi
from tilewright.kernel.space import NO_MASK, CellSource, Lattice, Mask, Space
from tilewright.model.cell_layer import CellLayer
from tilewright.model.cells import Cells
from tilewright.model.data_layer import DataLayer
from tilewright.model.edits import counts
from tilewright.model.layers import Layer
from tilewright.model.objects import MapObject, ObjectLayer
from tilewright.model.placement import nearest
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tiles import Tile, TileInfo
from tilewright.model.values import Cell, Rect
from tilewright.model.world import Room
from tilewright.motion.marks import marks_of_layer
from tilewright.motion.shapes import Shaper
from tilewright.motion.spots import Spot, meaning_of


class Placed:
    """Shapes that are not in cells, filed in a space by their boxes."""

    def __init__(self, space: Space, changed: Callable[[Rect | None], None]) -> None:
        self.space, self.changed = space, changed
        self.owners: dict[int, Any] = {}

    def add(self, mask: Mask, at: Cell, owner: Spot) -> int:
        left, top, right, bottom = self.space.reach([mask])
        first, count = mask
        spans = self.space.spans[first : first + count].copy()
        spans["edges"] -= (left, top, left, top)
        box = Rect(at[0] + left, at[1] + top, right - left, bottom - top)
        flags = int(np.bitwise_or.reduce(spans["flags"]))
        return self.add_box(box, flags, owner, self.space.mask(spans))

    def add_box(self, box: Rect, flags: int, owner: object, mask: Mask = NO_MASK) -> int:
        index = self.space.add_body(ffi.new("tw_body *", [*box, flags, (0, *mask)]))
        self.owners[index] = owner
        self.changed(box)
        return index

    def remove(self, index: int) -> None:
        self.changed(Rect(*self.space.boxes()[index].tolist()))
        self.space.remove_body(index)
        del self.owners[index]


class Source(ABC):
    """Made anew whenever `signature` of its layer changes."""

    def __init__(self, room: Room, layer: Layer, placed: Placed) -> None:
        self.room, self._placed = room, placed
        self.made_for = signature(room, layer)
        self._shaper = Shaper(layer.grid, marks_of_layer(layer), room.tilemap.limits, layer.place)

    @abstractmethod
    def refresh(self, words_changed: bool) -> bool:
        """Catch up with edits. Returns false if this source must be made again."""

    @abstractmethod
    def close(self) -> None:
        """Take its shapes out of the space."""


def signature(room: Room, layer: Layer) -> tuple[object, ...]:
    cells = (layer.area, layer.grid) if isinstance(layer, CellLayer) else None
    loose = layer.loose.tobytes() if isinstance(layer, TileLayer) else None
    return room.position, layer.total_offset, marks_of_layer(layer), cells, loose


def _snapshot(info: TileInfo | None) -> object:
    """All of a meaning that a mask depends on, to compare with later."""
    if info is None:
        return None
    shapes = [vars(shape) | {"properties": dict(shape.properties)} for shape in info.shapes]
    return info.class_name, dict(info.properties), shapes


class CellsSource(Source):
    """The kernel reads the layer's own array, so an edit needs work only if its value is new."""

    def __init__(self, room: Room, layer: CellLayer, placed: Placed) -> None:
        super().__init__(room, layer, placed)
        self.layer = layer
        self.masks: dict[int, Mask] = {}
        self._tiles: dict[int, Tile | None] = {0: None}
        self._meanings: list[tuple[Mapping[int, TileInfo], int, object]] = []
        """For each value: the table that gives its meaning, its key there, and a snapshot."""
        self._open = True
        x, y = map(nearest, layer.total_offset)
        self._shift = room.position[0] + x, room.position[1] + y
        self.origin = layer.origin
        self._learn(layer.values)
        self._loose = self._place_loose(layer) if isinstance(layer, TileLayer) else []
        layer.watch(self._on_edit)

    def for_kernel(self) -> CellSource:
        layer = self.layer
        anchors = Lattice.of(layer.grid.anchor, self.origin, self._shift)
        return CellSource(layer.cells, layer.area.size, anchors, self.masks)

    def spot(self, column: int, row: int) -> Spot:
        cell = column + self.origin[0], row + self.origin[1]
        return Spot(self.room, self.layer, cell, self._tiles[self.layer.raw(*cell)])

    def refresh(self, words_changed: bool) -> bool:
        meanings = self._meanings if words_changed else []
        return all(_snapshot(table.get(key)) == was for table, key, was in meanings)

    def close(self) -> None:
        self._open = False
        for index in self._loose:
            self._placed.remove(index)

    def _learn(self, values: Set[int]) -> bool:
        """Returns whether any value that collides is new."""
        layer, known = self.layer, len(self.masks)
        for value in values - self._tiles.keys():
            info, tile = meaning_of(layer, value)
            self._tiles[value] = tile
            if isinstance(layer, DataLayer):
                self._meanings.append((layer.meanings, value, _snapshot(info)))
            elif tile:
                self._meanings.append((tile.tileset.tiles, tile.id, _snapshot(info)))
            else:
                continue  # Orientation bits, but no tile.
            mask = self._placed.space.mask(self._shaper.of_cell(info, tile))
            if mask != NO_MASK:
                self.masks[value] = mask
        return len(self.masks) > known

    def _place_loose(self, layer: TileLayer) -> list[int]:
        self._learn(set(layer.loose["cell"].tolist()))
        placed = []
        for x, y, value, _ in layer.loose[np.isin(layer.loose["cell"], list(self.masks))].tolist():
            cell = layer.grid.cell_at(x + layer.grid.tile_width / 2, y - layer.grid.tile_height / 2)
            spot = Spot(self.room, layer, cell, self._tiles[value])
            at = x + self._shift[0], y + self._shift[1]
            placed.append(self._placed.add(self.masks[value], at, spot))
        return placed

    def _on_edit(self, layer: CellLayer, area: Rect, old: Cells | int) -> None:
        if not self._open:
            return
        if isinstance(old, int):
            value = layer.raw(area.x, area.y)
            new = value not in self._tiles and self._learn({value})
            matters = self.masks.get(old) != self.masks.get(value)
        else:
            new = self._learn(layer.values)
            matters = bool(self.masks)
        if new or self.room.tilemap.infinite:
            counts.all += 1  # The kernel must hear of new masks, and of where the map now ends.
        if matters:
            left, top, right, bottom = self._placed.space.reach(list(self.masks.values()))
            box = layer.grid.bounds(area).moved(*self._shift)
            self._placed.changed(box.grown(max(-left, right), max(-top, bottom)))


class ObjectsSource(Source):
    def __init__(
        self, room: Room, layer: ObjectLayer, placed: Placed, skipped: Container[object]
    ) -> None:
        super().__init__(room, layer, placed)
        self.layer, self._skipped = layer, skipped
        self._revision = -1
        self._made_from: dict[MapObject, tuple[int, object]] = {}
        self._indices: dict[MapObject, int] = {}
        self.refresh(words_changed=False)

    def refresh(self, words_changed: bool) -> bool:
        if self._revision == self.layer.revision and not words_changed:
            return True
        self._revision, revisions = self.layer.revision, dict(self.layer.revisions())
        for thing in [thing for thing in self._made_from if thing not in revisions]:
            self._remove(thing)
        for thing, revision in revisions.items():
            made_at, words = self._made_from.get(thing, (-1, None))
            if made_at != revision or (words_changed and words != _words_of(thing)):
                self._remove(thing)
                self._place(thing)
                self._made_from[thing] = revision, _words_of(thing)
        return True

    def close(self) -> None:
        for thing in list(self._indices):
            self._remove(thing)

    def _remove(self, thing: MapObject) -> None:
        self._made_from.pop(thing, None)
        if thing in self._indices:
            self._placed.remove(self._indices.pop(thing))

    def _place(self, thing: MapObject) -> None:
        if thing in self._skipped:
            return
        x, y = map(math.floor, thing.position)
        mask = self._placed.space.mask(self._shaper.of_object(thing, (x, y)))
        if mask != NO_MASK:
            left, top = self.room.position
            spot = Spot(self.room, self.layer, None, thing.tile, thing)
            self._indices[thing] = self._placed.add(mask, (left + x, top + y), spot)


def _words_of(thing: MapObject) -> object:
    tile = thing.tile
    return dict(thing.properties), tile and _snapshot(tile.tileset.info(tile.id))
