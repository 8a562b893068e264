"""Each layer's part in collision, kept in step with the layer."""

import math
from collections.abc import Callable, Container
from typing import Any

import numpy as np

from tilewright.kernel.space import CellSource, Lattice, Mask, Space
from tilewright.model.cell_layer import CellLayer
from tilewright.model.cells import Cells
from tilewright.model.layers import Layer
from tilewright.model.objects import MapObject, ObjectLayer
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
        return self.add_box(
            box,
            int(np.bitwise_or.reduce(spans["flags"])) or _COST_ONLY,
            owner,
            self.space.mask(spans),
        )

    def add_box(self, box: Rect, flags: int, owner: object, mask: Mask = (0, 0)) -> int:
        fields = dict(zip(("x", "y", "width", "height"), box, strict=True))
        index = self.space.add_body(flags=flags, mask=(0, *mask), **fields)
        self.owners[index] = owner
        self.changed(box)
        return index

    def remove(self, index: int) -> None:
        self.changed(Rect(*self.space.boxes()[index].tolist()))
        self.space.remove_body(index)
        del self.owners[index]


_COST_ONLY = 1 << 31  # A shape with no flags at all would be filed with bodies that block nothing.


class Source:
    """Made anew whenever `signature` of its layer changes."""

    def __init__(self, room: Room, layer: Layer, placed: Placed) -> None:
        self.room, self._placed = room, placed
        self.made_for = signature(room, layer)
        self._shaper = Shaper(layer.grid, marks_of_layer(layer), room.tilemap.limits, layer.place)

    def refresh(self, words_changed: bool) -> bool:
        """Catch up with edits. Returns false if this source must be made again."""
        return True

    def close(self) -> None:
        """Take its shapes out of the space."""


def signature(room: Room, layer: Layer) -> tuple[object, ...]:
    cells = (layer.area, layer.grid) if isinstance(layer, CellLayer) else None
    loose = layer.loose.tobytes() if isinstance(layer, TileLayer) else None
    return room.position, layer.total_offset, marks_of_layer(layer), cells, loose


def _snapshot(info: TileInfo) -> dict[str, Any]:
    return vars(info) | {"properties": dict(info.properties), "shapes": list(info.shapes)}


class CellsSource(Source):
    """The kernel reads the layer's own array, so an edit needs work only if its value is new."""

    def __init__(
        self, room: Room, layer: CellLayer, placed: Placed, grown: Callable[[bool], None]
    ) -> None:
        super().__init__(room, layer, placed)
        self.layer, self._grown = layer, grown
        self.masks: dict[int, Mask] = {}
        self._tiles: dict[int, Tile | None] = {0: None}
        self._infos: list[dict[str, Any]] = []
        self._snapshots: list[dict[str, Any]] = []
        self._open = True
        x, y = layer.total_offset
        self._shift = room.position[0] + math.floor(x + 0.5), room.position[1] + math.floor(y + 0.5)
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
        return not words_changed or self._infos == self._snapshots

    def close(self) -> None:
        self._open = False
        for index in self._loose:
            self._placed.remove(index)

    def _learn(self, values: Any) -> bool:
        """Returns whether any value that collides is new."""
        known = len(self.masks)
        for value in values - self._tiles.keys():
            info, self._tiles[value] = meaning_of(self.layer, value)
            if info is not None:
                self._infos.append(vars(info))
                self._snapshots.append(_snapshot(info))
            elif isinstance(self.layer, TileLayer):
                continue  # Orientation bits, but no tile.
            mask = self._placed.space.mask(self._shaper.of_cell(info, self._tiles[value]))
            if mask[1]:
                self.masks[value] = mask
        return len(self.masks) > known

    def _place_loose(self, layer: TileLayer) -> list[int]:
        self._learn(set(layer.loose["cell"].tolist()))
        placed = []
        for x, y, value, _ in layer.loose[np.isin(layer.loose["cell"], list(self.masks))].tolist():
            cell = layer.grid.cell_at(x + layer.grid.tile_width / 2, y - layer.grid.tile_height / 2)
            spot = Spot(self.room, layer, cell, self._tiles[value])
            placed.append(
                self._placed.add(self.masks[value], (x + self._shift[0], y + self._shift[1]), spot)
            )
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
            self._grown(new)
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
        self._made: dict[MapObject, tuple[int, dict[str, Any], int | None]] = {}
        self.refresh(words_changed=False)

    def refresh(self, words_changed: bool) -> bool:
        if self._revision == self.layer.revision and not words_changed:
            return True
        self._revision, old, self._made = self.layer.revision, self._made, {}
        for thing, revision in self.layer.revisions():
            made = old.get(thing)
            if made and made[:2] == (revision, thing.properties):
                self._made[thing] = old.pop(thing)
            else:
                self._made[thing] = revision, dict(thing.properties), self._place(thing)
        self._remove(old)
        return True

    def close(self) -> None:
        self._remove(self._made)

    def _remove(self, made: dict[MapObject, tuple[int, dict[str, Any], int | None]]) -> None:
        for _, _, index in made.values():
            if index is not None:
                self._placed.remove(index)

    def _place(self, thing: MapObject) -> int | None:
        if thing in self._skipped:
            return None
        x, y = map(math.floor, thing.position)
        mask = self._placed.space.mask(self._shaper.of_object(thing, (x, y)))
        if not mask[1]:
            return None
        spot = Spot(self.room, self.layer, None, thing.tile, thing)
        return self._placed.add(mask, (x + self.room.position[0], y + self.room.position[1]), spot)
