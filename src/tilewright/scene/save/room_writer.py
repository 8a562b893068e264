"""Writing one room's changes: those of its map, layers, cells and objects."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from tilewright.errors import quoted
from tilewright.model.baseline import all_layers, baseline_of, block_area, blocks_in
from tilewright.model.cell_layer import CellLayer
from tilewright.model.cells import Cells
from tilewright.model.data_layer import DataLayer
from tilewright.model.derived_tiles import DerivedTiles
from tilewright.model.layers import Group, Layer
from tilewright.model.loose_tiles import LooseStore, PlacedTiles
from tilewright.model.objects import MapObject, ObjectLayer
from tilewright.model.observable import Observable
from tilewright.model.snapshots import Fields, fields_of
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tile_rules import NO_LOOSE
from tilewright.model.values import Cell, Rect
from tilewright.model.world import Room
from tilewright.scene.save import fields as schemas
from tilewright.scene.save.added import Added, first_fields
from tilewright.scene.save.autotiling import Block, expected_tiles, take_terrains
from tilewright.scene.save.cells import write_patch
from tilewright.scene.save.chunk_patches import write_difference
from tilewright.scene.save.errors import Unsavable
from tilewright.scene.save.fields import BLANK_OBJECT, write_fields
from tilewright.scene.save.format import (
    CellPatch,
    DerivedRecord,
    LayerRecord,
    LooseRow,
    ObjectRecord,
    RoomRecord,
    RulesRecord,
    ThingRef,
    TileRef,
)
from tilewright.scene.save.identity import Identities
from tilewright.scene.save.land import write_land
from tilewright.scene.save.landmarks import take_landmarks
from tilewright.scene.save.tiles import TileWriter, write_infos
from tilewright.scene.save.values import Encoder, class_ref


class RoomWriter:
    """Builds a room's record. A layer or an object gets an entry when something refers to it.

    `elsewhere` names an object that began in another room.
    """

    def __init__(
        self,
        room: Room,
        encoder: Encoder,
        tiles: TileWriter,
        added: Added,
        elsewhere: Callable[[MapObject], ThingRef | None],
    ) -> None:
        self._elsewhere = elsewhere
        self.room, self.record = room, RoomRecord()
        self._map, self._baseline = room.tilemap, baseline_of(room.tilemap)
        self._encoder, self._tiles, self._added = encoder, tiles, added
        self._identities = Identities(room.tilemap)
        self._keys: dict[Layer | MapObject, str] = {}

    def layer_key(self, layer: Layer) -> str:
        if layer not in self._keys:
            key = self._new_key(layer, layer in self._baseline.layers)
            if layer in self._baseline.layers:
                self.record.layers[key] = LayerRecord(self._identities.layer_ids[layer])
            else:
                self.record.layers[key] = LayerRecord(cls=class_ref(type(layer)), path=layer.path)
        return self._keys[layer]

    def object_key(self, thing: MapObject) -> str:
        if thing not in self._keys:
            key = self._new_key(thing, thing in self._baseline.objects)
            if thing in self._baseline.objects:
                self.record.objects[key] = ObjectRecord(self._identities.object_id(thing))
            elif origin := self._elsewhere(thing):
                self.record.objects[key] = ObjectRecord(moved_from=origin)
            else:
                record = self.record.objects[key] = ObjectRecord()
                record.cls = None if type(thing) is MapObject else class_ref(type(thing))
                record.fields = self._fields(thing, BLANK_OBJECT, schemas.OBJECT)
        return self._keys[thing]

    def write(self) -> None:
        """Record every change to the map."""
        tilemap, baseline, record = self._map, self._baseline, self.record
        record.fields = self._fields(tilemap, baseline.fields, schemas.MAP)
        new = (each for each in tilemap.tilesets if each not in baseline.listed)
        record.tilesets = [self._tiles.tileset(each) for each in new if not each._is_copy]
        if (generator := tilemap._generator) and generator.objects.barren:
            record.populated, record.chunk = sorted(generator.objects.barren), generator.side
        present = dict.fromkeys(all_layers(tilemap))
        for layer in {**baseline.layers, **present}:
            changes = self._layer_changes(layer)
            if layer not in present and layer.in_map:
                raise Unsavable(f"layer {quoted(layer.name)} has been moved to another map")
            if layer not in present and layer.parent not in baseline.layers:
                changes["removed"] = True
            changes = {name: each for name, each in changes.items() if each or name == "children"}
            if changes:
                entry = record.layers[self.layer_key(layer)]
                for name, value in changes.items():
                    setattr(entry, name, value)
        for thing, first in baseline.objects.items():
            fields = self._fields(thing, first, schemas.OBJECT)
            removed = thing.layer is not baseline.homes[thing]
            if fields or removed:
                changed = record.objects[self.object_key(thing)]
                changed.fields, changed.removed = fields, removed

    def finish(self, actors: list[Cell], hero: Cell | None) -> RoomRecord:
        """Once nothing more can refer to the room. The cells are those of its saved actors."""
        self.record.land = write_land(self._map, self.record, actors, hero, self.layer_key)
        self.record.landmarks = take_landmarks(self._map, self.layer_key)
        self.record.namesakes = self._identities.namesakes
        return self.record

    def _new_key(self, thing: Layer | MapObject, in_baseline: bool) -> str:
        key = self._keys[thing] = str(len(self._keys)) if in_baseline else f"+{len(self._keys)}"
        if not in_baseline:
            self._added[self.room, key] = thing
        return key

    def _fields(self, thing: Observable, before: Fields, schema: schemas.Schema) -> dict[str, Any]:
        kind = "layer" if isinstance(thing, Layer) else "map" if thing is self._map else "object"
        owner = f"{kind} {quoted(getattr(thing, 'name', '') or getattr(thing, 'id', ''))}"
        return write_fields(self._encoder, fields_of(thing), before, schema, owner)

    def _layer_changes(self, layer: Layer) -> dict[str, Any]:
        """As fields of a `LayerRecord`."""
        baseline = self._baseline
        first = first_fields(layer, self._map)
        changes: dict[str, Any] = {"fields": self._fields(layer, first, schemas.LAYER)}
        if isinstance(layer, Group) and layer.children != baseline.children.get(layer, ()):
            changes["children"] = [self.layer_key(child) for child in layer.children]
        if isinstance(layer, ObjectLayer):
            raised = self._map._generator.objects.raised if self._map._generator else ()
            below = [each for each in baseline.contents.get(layer, ()) if each not in raised]
            on_top = _after_subsequence(layer.objects, below)
            changes["appended"] = [self.object_key(thing) for thing in on_top]
        if isinstance(layer, DataLayer):
            before, owner = baseline.meanings.get(layer, {}), f"layer {quoted(layer.name)}.meanings"
            changes["meanings"] = write_infos(self._encoder, layer.meanings, before, owner)
        by_rules: dict[Cell, Cells] = {}
        if isinstance(layer, TileLayer):
            loose = baseline.loose.get(layer, NO_LOOSE)
            if rules := next((each for each in baseline.rules if each.layer is layer), None):
                by_rules, loose = expected_tiles(rules, baseline)
                if rules.state != baseline.rules[rules]:
                    changes["rules"] = RulesRecord(list(rules.state) if rules.state else None)
            changes |= self._loose_changes(layer, loose)
            changes["colors"] = write_difference(baseline.colors.get(layer), layer.colors._inverse)
        if isinstance(layer, CellLayer):
            changes |= self._cell_changes(layer, by_rules)
            is_dense = layer._chunks is None
            changes["area"] = (
                tuple(layer.area) if is_dense and layer not in baseline.layers else None
            )
        return changes

    def _cell_changes(self, layer: CellLayer, by_rules: dict[Cell, Cells]) -> dict[str, Any]:
        """`by_rules` holds the blocks that autotiling will restore."""
        first, derived = self._baseline.cells.get(layer), DerivedTiles.of(layer)
        if first is None:
            used = dict.fromkeys(each for area, _ in layer._pieces() for each in blocks_in(area))
            blocks = ((each, layer.read(block_area(each))) for each in used)
            return self._painted(layer, ((at, 0 * new, new) for at, new in blocks))
        if derived is None or derived not in self._baseline.derived or layer not in derived.outputs:
            edited = sorted((first.blocks | by_rules).items())
            return self._painted(
                layer, ((at, old, layer.read(block_area(at))) for at, old in edited)
            )
        if not any(
            self._baseline.cells[each].blocks
            for each in derived.layers
            if each in self._baseline.cells
        ):
            return {}
        # Only what the rules do not give: the rest follows from the numbers.
        changes: dict[str, Any] = {
            "cells": self._difference(
                layer, derived.expected(layer), layer.read(derived.area), derived.area
            )
        }
        if layer is derived.layer:
            pairs = zip(self._baseline.derived[derived], derived.snapshot(), strict=True)
            changes["derived"] = DerivedRecord(
                *(self._difference(layer, *each, derived.area) for each in pairs)
            )
        return changes

    def _painted(self, layer: CellLayer, blocks: Iterator[Block]) -> dict[str, Any]:
        if not isinstance(layer, TileLayer):
            return {"cells": self._patch(layer, blocks)}
        terrains, rest = take_terrains(layer, list(blocks), self._tiles)
        return {"terrains": terrains, "cells": self._patch(layer, rest)}

    def _difference(self, layer: CellLayer, old: Cells, new: Cells, area: Rect) -> CellPatch | None:
        def block_of(cells: Cells, block: Cell) -> Cells:
            whole = np.zeros(block_area(block).size, np.uint32)
            if part := area.overlap(block_area(block)):
                whole[part.slices_in(block_area(block))] = cells[part.slices_in(area)]
            return whole

        return self._patch(
            layer, ((at, block_of(old, at), block_of(new, at)) for at in blocks_in(area))
        )

    def _patch(self, layer: CellLayer, blocks: Iterable[Block]) -> CellPatch | None:
        is_tiles = isinstance(layer, TileLayer)
        return write_patch(
            blocks, (lambda value: self._tile_ref(layer, value)) if is_tiles else None
        )

    def _tile_ref(self, layer: CellLayer, value: int) -> TileRef | None:
        try:
            return self._tiles.tile(layer.meaning_of(value)[1])
        except LookupError as error:
            raise Unsavable(
                f"layer {quoted(layer.name)} holds a tile that is gone: {error}"
            ) from None

    def _loose_changes(self, layer: TileLayer, expected: PlacedTiles) -> dict[str, Any]:
        if layer._loose.placed is expected or layer._loose.placed.tobytes() == expected.tobytes():
            return {}
        now, before = layer.loose.tolist(), LooseStore(expected).tiles.tolist()

        def rows(tiles: list[Any]) -> list[LooseRow]:
            return [(x, y, self._tile_ref(layer, cell), opacity) for x, y, cell, opacity in tiles]

        gone = list((Counter(before) - Counter(now)).elements())
        if [before[index] for index in kept_without(before, gone)] == now:
            return {"loose_removed": rows(gone)}
        return {"loose": rows(now)}


def kept_without(rows: list[Any], gone: list[Any]) -> list[int]:
    """The indices of some rows, less the first of each of those that are gone."""
    left, kept = Counter(gone), []
    for index, row in enumerate(rows):
        if left[row]:
            left[row] -= 1
        else:
            kept.append(index)
    return kept


def _after_subsequence(now: list[MapObject], first: list[MapObject]) -> list[MapObject]:
    """Objects only leave or go on top, so a layer is some of its first ones and then these."""
    if now == first:
        return []
    places, last = {thing: place for place, thing in enumerate(first)}, -1
    for count, thing in enumerate(now):
        if places.get(thing, -1) <= last:
            return now[count:]
        last = places[thing]
    return []
