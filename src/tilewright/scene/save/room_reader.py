"""Reading one room's changes, and applying them to its map as the file now has it."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import numpy as np

from tilewright.errors import quoted
from tilewright.limits import MAX_COORDINATE
from tilewright.model.baseline import BLANK_INFO, all_layers, baseline_of, block_area
from tilewright.model.cell_layer import CellLayer
from tilewright.model.data_layer import DataLayer
from tilewright.model.derived_tiles import DerivedTiles
from tilewright.model.layers import Group, Layer
from tilewright.model.objects import MapObject, ObjectLayer
from tilewright.model.observable import Observable
from tilewright.model.snapshots import Fields, fields_of, set_fields
from tilewright.model.tile_layer import LOOSE, TileLayer
from tilewright.model.tiles import Tile, Tileset
from tilewright.model.values import Cell, Rect
from tilewright.model.world import Room
from tilewright.scene.save import fields as schemas
from tilewright.scene.save.cells import CellEdits, set_cells
from tilewright.scene.save.errors import Damaged, NoLongerFits
from tilewright.scene.save.fields import BLANK_OBJECT, completed, read_fields
from tilewright.scene.save.format import (
    CellPatch,
    LayerRecord,
    RoomRecord,
)
from tilewright.scene.save.identity import Identities
from tilewright.scene.save.landmarks import find_shift
from tilewright.scene.save.room_writer import Added, blank_layer, without
from tilewright.scene.save.tiles import TileReader, set_infos
from tilewright.scene.save.values import Decoder, subclass_of

_FORMAT_1_FIELDS = frozenset(
    "visible opacity offset tint x y width height rotation tile properties".split()  # noqa: SIM905
)


class RoomReader:
    """Takes a room to the state in its record. An empty record gives the room as it began.

    Making one finds the layers and objects, `prepare` reads and checks the rest, and only `apply`
    changes anything. A change to a layer or an object that the map has lost is passed over.
    """

    def __init__(
        self,
        room: Room,
        record: RoomRecord,
        added: Added,
        is_maps_own: Callable[[MapObject], bool],
        from_format_1: bool,
    ) -> None:
        self.room, self.record, self._is_partial = room, record, from_format_1
        self._map, self._baseline = room.tilemap, baseline_of(room.tilemap)
        identities = Identities(self._map)
        own = {key: each.identity for key, each in record.layers.items() if each.identity}
        self.layers = identities.find_layers(own)
        self.shift = find_shift(self._map, record.landmarks, self.layers, room.name)
        self.objects = {
            key: identities.find_object(each.identity, record.namesakes, self.shift.objects)
            for key, each in record.objects.items()
            if each.identity
        }
        self._revive_added(added, is_maps_own)
        self._fields: dict[Observable, Fields] = {}
        self._cells: dict[CellLayer, CellEdits] = {}
        self._meanings: dict[DataLayer, dict[int, Fields]] = {}
        self._loose: dict[TileLayer, tuple[bool, list[tuple[int, int, Tile | None, float]]]] = {}
        self._derived: dict[DerivedTiles, list[CellEdits | None]] = {}
        self._unwanted: list[Tileset] = []
        self._single_edits: list[tuple[int, CellLayer, Cell, Tile | int | None]] = []

    def layer(self, key: str) -> Layer:
        """One that the save cannot do without."""
        if key not in self.layers:
            raise Damaged("it names a layer that it does not list")
        if (layer := self.layers[key]) is None:
            identity = self.record.layers[key].identity
            name = identity.name if identity else key
            raise NoLongerFits(f"room {quoted(self.room.name)} has no layer {name}")
        return layer

    def map_object(self, key: str) -> MapObject | None:
        if key not in self.objects:
            raise Damaged("it names an object that it does not list")
        return self.objects[key]

    def layer_of(self, thing: MapObject) -> ObjectLayer | None:
        """The layer that an object will be on, or else was."""
        for key, entry in self.record.layers.items():
            if isinstance(layer := self.layers[key], ObjectLayer) and any(
                self.objects.get(each) is thing for each in entry.appended
            ):
                return layer
        return self._baseline.homes.get(thing)

    def check_cell(self, layer: CellLayer, cell: Cell) -> None:
        self._check_inside(layer, Rect(*cell, 1, 1), lambda limit: cell)

    def cell(self, layer: Layer | None, cell: Cell) -> Cell:
        """Where a saved cell now is."""
        dx, dy = self._shift_of(layer)
        return cell[0] + dx, cell[1] + dy

    def prepare(self, decoder: Decoder, tiles: TileReader) -> None:
        record, baseline = self.record, self._baseline
        self._tilesets = [tiles.tileset(index) for index in record.tilesets]
        changed = read_fields(decoder, record.fields, schemas.MAP, "the map")
        self._fields[self._map] = completed(changed, baseline.fields)
        for key, entry in record.layers.items():
            needed = entry.cells or entry.edits or entry.appended or entry.loose or entry.derived
            if (layer := self.layer(key) if needed else self.layers[key]) is not None:
                self._prepare_layer(layer, entry, decoder, tiles)
        for key, each in record.objects.items():
            if (thing := self.objects[key]) is not None and each.moved_from is None:
                changed = read_fields(decoder, each.fields, schemas.OBJECT, "an object")
                first = baseline.objects[thing] if each.identity else BLANK_OBJECT
                for name, shift in zip("xy", self.shift.objects, strict=True):
                    if shift and (name in changed or not each.identity):
                        changed[name] = changed.get(name, 0) + shift
                self._fields[thing] = completed(changed, first)
        self._children, self._contents = self._plan_tree(), self._plan_objects()

    def revert_cells(self) -> None:
        """Before the tilesets are set, so that no cell holds a tile that they are about to lose."""
        with self._derivation_suspended():
            for layer, first in self._baseline.cells.items():
                for block, cells in list(first.blocks.items()):
                    set_cells(layer, block_area(block), cells)
                first.blocks.clear()
                if isinstance(layer, TileLayer) and layer.loose is not self._baseline.loose[layer]:
                    layer.loose = self._baseline.loose[layer]
            for derived, arrays in self._baseline.derived.items():
                derived.restore(*arrays)
        for key, added in self.layers.items():
            if isinstance(added, CellLayer) and self.record.layers[key].identity is None:
                set_cells(added, added.area, 0 * added.cells)
                if isinstance(added, TileLayer) and len(added.loose):
                    added.loose = np.zeros(0, LOOSE)

    def forget_values(self) -> None:
        for layer in {*self._baseline.cells, *self._map.cell_layers, *self.layers.values()}:
            if isinstance(layer, TileLayer):
                layer._recount_values()

    def apply(self, is_data: Callable[[object], bool]) -> None:
        """After `revert_cells`, and once the tilesets are as the save has them."""
        baseline = self._baseline
        if not self._is_partial:
            self._set_tilesets()
            self._set_tree()
        firsts: dict[Any, Fields] = {self._map: baseline.fields, **baseline.layers}
        for thing, fields in (firsts | baseline.objects | self._fields).items():
            if (
                self._is_partial
                and not isinstance(thing, MapObject)
                and (thing is self._map or thing not in firsts)
            ):
                continue
            if self._is_partial and (thing in firsts or thing in baseline.objects):
                fields = {name: value for name, value in fields.items() if name in _FORMAT_1_FIELDS}
            set_fields(thing, fields, drop=is_data)
        if not self._is_partial:
            for data, infos in (baseline.meanings | self._meanings).items():
                set_infos(data.meanings, infos)
        for layer, things in self._contents.items():
            if layer.objects != things:
                layer.set_objects(things)
        self._set_cells()

    def _revive_added(self, added: Added, is_maps_own: Callable[[MapObject], bool]) -> None:
        """What the game added is its own live object where it has one, else a new one."""
        tilemap, baseline = self._map, self._baseline
        spare_layers = [each for each in all_layers(tilemap) if each not in baseline.layers]
        spare_objects: dict[tuple[object, ...], list[MapObject]] = {}
        for thing in tilemap.objects:
            if thing not in baseline.objects and not is_maps_own(thing):
                spare_objects.setdefault(_likeness(thing), []).append(thing)
        taken: set[object] = set()
        for key, entry in self.record.layers.items():
            if entry.identity is None:
                kind, area = subclass_of(Layer, entry.cls), Rect(*(entry.area or (0, 0, 0, 0)))
                if area.w * area.h > tilemap.limits.cells:
                    raise Damaged("a layer is larger than the limit")
                alike = [each for each in spare_layers if each.path == entry.path]
                remembered = added.get((self.room, key))
                named = isinstance(remembered, Layer) and remembered.name == entry.fields.get(
                    "name", ""
                )
                layer = next(
                    (
                        each
                        for each in [*[remembered] * named, *alike]
                        if isinstance(each, Layer)
                        and type(each) is kind
                        and each not in taken
                        and self._may_reuse(each, area)
                    ),
                    None,
                )
                self.layers[key] = layer or blank_layer(kind, tilemap, self._area_for(area, entry))
                taken.add(self.layers[key])
        for key, each in self.record.objects.items():
            if each.identity is None and each.moved_from is None:
                cls = subclass_of(MapObject, each.cls)
                likeness = (
                    cls,
                    repr(each.fields.get("name", "")),
                    repr(each.fields.get("class_name", "")),
                )
                spares = spare_objects.get(likeness, [])
                while spares and spares[0] in taken:
                    del spares[0]
                found = added.get((self.room, key))
                if (
                    not isinstance(found, MapObject)
                    or found in taken
                    or is_maps_own(found)
                    or _likeness(found) != likeness
                ):
                    found = spares[0] if spares else cls.__new__(cls)
                    if not spares:
                        MapObject.__init__(found)
                self.objects[key] = found
                taken.add(found)

    def _may_reuse(self, layer: Layer, area: Rect) -> bool:
        elsewhere = layer.in_map and layer.tilemap is not self._map
        fits = (
            not isinstance(layer, CellLayer) or layer.area.size == area.size or self._map.infinite
        )
        return fits and not elsewhere

    def _area_for(self, area: Rect, entry: LayerRecord) -> Rect:
        """A layer that covered the map covers it still, if that has been resized."""
        saved_size = self.record.landmarks.size if self.record.landmarks else None
        if (
            self._map.infinite
            or entry.fields.get("own_grid")
            or area != (0, 0, *(saved_size or (0, 0)))
        ):
            return area
        return Rect(0, 0, self._map.width, self._map.height)

    def _prepare_layer(
        self, layer: Layer, entry: LayerRecord, decoder: Decoder, tiles: TileReader
    ) -> None:
        owner, baseline = f"layer {quoted(layer.name)}", self._baseline
        first = baseline.layers.get(layer) or fields_of(
            blank_layer(type(layer), self._map, Rect(0, 0, 0, 0))
        )
        changed = read_fields(decoder, entry.fields, schemas.LAYER, owner)
        if not changed.keys() <= first.keys():
            raise Damaged(f"{owner} has no {min(changed.keys() - first.keys())}")
        self._fields[layer] = completed(changed, first)
        if isinstance(layer, DataLayer) and (entry.meanings or entry.identity is None):
            infos = self._meanings[layer] = dict(baseline.meanings.get(layer, {}))
            for value, info in entry.meanings.items():
                if info is None:
                    infos.pop(value, None)
                else:
                    fields = read_fields(decoder, info, schemas.TILE_INFO, owner)
                    infos[value] = completed(fields, infos.get(value, BLANK_INFO))
        if isinstance(layer, TileLayer) and (entry.loose is not None or entry.loose_removed):
            dx, dy = self.shift.pixels
            rows = entry.loose_removed if entry.loose is None else entry.loose
            loose = [(x + dx, y + dy, tiles.tile(tile), opacity) for x, y, tile, opacity in rows]
            self._loose[layer] = entry.loose is not None, loose
        if entry.cells:
            self._cells[_as_cells(layer)] = self._edits(layer, entry.cells, tiles)
        if entry.derived and (derived := DerivedTiles.of(_as_cells(layer))) in baseline.derived:
            assert derived is not None
            patches = entry.derived.own, entry.derived.covered
            self._derived[derived] = [
                self._edits(layer, each, tiles) if each else None for each in patches
            ]
        for cell, given, turn in entry.edits:
            if isinstance(layer, DataLayer) != isinstance(given, int):
                raise NoLongerFits(f"{owner} is of another kind")
            self.check_cell(_as_cells(layer), cell)
            if isinstance(given, int) and not 0 <= given < 2**32:
                raise Damaged(f"{owner} cannot hold {given}")
            content = given if isinstance(given, int) else tiles.tile(given)
            self._single_edits.append((turn, _as_cells(layer), cell, content))

    def _edits(self, layer: Layer, patch: CellPatch, tiles: TileReader) -> CellEdits:
        if isinstance(layer, TileLayer) != (patch.tiles is not None):
            raise NoLongerFits(f"layer {quoted(layer.name)} is of another kind")
        edits = CellEdits(patch, self._shift_of(layer), tiles.tile, self._map.limits)
        self._check_inside(_as_cells(layer), edits.area, edits.first_outside)
        return edits

    def _check_inside(
        self, layer: CellLayer, area: Rect, first_outside: Callable[[Rect], Cell | None]
    ) -> None:
        tilemap, grid = self._map, self._fields[layer]["own_grid"]
        where = f"layer {self._fields[layer]['name']} of room {quoted(self.room.name)}"
        if tilemap.infinite:
            grown = area.union(layer.area).grown(16, 16) if layer.cells.size else area
            far = max(map(abs, (grid or tilemap.grid).bounds(area).edges)) > MAX_COORDINATE
            if not layer.area.contains(area) and (far or grown.w * grown.h > tilemap.limits.cells):
                raise NoLongerFits(f"{where} would be larger than the limit")
        elif not layer.area.contains(area):
            limit = layer.area if grid else Rect(0, 0, tilemap.width, tilemap.height)
            if not limit.contains(area):
                raise NoLongerFits(f"cell {first_outside(limit)} is outside {where}")

    def _shift_of(self, layer: Layer | None) -> Cell:
        fields = self._fields.get(layer) or self._baseline.layers.get(layer) if layer else None
        grid = fields.get("own_grid") if fields else None
        if grid in (None, self._map.grid) or self.shift.cells == (0, 0):
            return self.shift.cells
        (x, x_over), (y, y_over) = map(
            divmod, self.shift.pixels, (grid.tile_width, grid.tile_height)
        )
        if x_over or y_over:
            raise NoLongerFits(f"room {quoted(self.room.name)} has shifted by part of a cell")
        return x, y

    def _plan_tree(self) -> dict[Group, list[Layer]]:
        """Each group's children. A layer that the map has gained keeps its place after another."""
        listed: dict[Group, list[Layer]] = {}
        placed: set[Layer | None] = set()
        for key, entry in self.record.layers.items():
            if entry.removed:
                placed.add(self.layers[key])
            if isinstance(group := self.layers[key], Group) and (
                entry.children is not None or not entry.identity
            ):
                known = (self.layers.get(each) for each in entry.children or ())
                listed[group] = [each for each in known if each is not None]
            elif entry.children and any(each[0] == "+" for each in entry.children if each):
                self.layer(key)  # Layers that the game added need their group.
        inside = [child for children in listed.values() for child in children]
        placed.update(inside)
        tree = dict(listed)
        for group, first in self._baseline.children.items():
            children = tree.setdefault(group, [])
            for index, child in enumerate(first):
                if child not in placed:
                    before = next(
                        (each for each in reversed(first[:index]) if each in children), None
                    )
                    children.insert(children.index(before) + 1 if before else 0, child)
        parents = {child: group for group, children in tree.items() for child in children}
        if (
            len(set(inside)) < len(inside)
            or _has_loop(parents)
            or parents.keys() & {self._map.layers, self._map.backdrop}
        ):
            raise NoLongerFits(
                f"the groups of room {quoted(self.room.name)} would hold one another"
            )
        return tree

    def _plan_objects(self) -> dict[ObjectLayer, list[MapObject]]:
        record, appended = self.record, {}
        moved = {self.objects[key] for key, each in record.objects.items() if each.removed}
        for key, entry in record.layers.items():
            if isinstance(layer := self.layers[key], ObjectLayer):
                things = (self.map_object(each) for each in entry.appended)
                appended[layer] = [thing for thing in things if thing is not None]
                moved.update(appended[layer])
            elif entry.appended:
                raise NoLongerFits(f"layer {quoted(self.layer(key).name)} is of another kind")
        first = self._baseline.contents
        return {
            layer: [thing for thing in first.get(layer, ()) if thing not in moved]
            + appended.get(layer, [])
            for layer in (*first, *appended)
        }

    def _set_tilesets(self) -> None:
        tilesets, wanted = self._map.tilesets, [*self._baseline.listed, *self._tilesets]
        for tileset in wanted:
            tilesets.first_id(tileset)
        self._unwanted = [each for each in tilesets if each not in wanted and not each._is_copy]

    def _set_tree(self) -> None:
        changed = {
            group: each for group, each in self._children.items() if list(group.children) != each
        }
        for group in changed:
            for child in group.children:
                group.remove(child)
        for group, children in changed.items():
            for child in children:
                group.add(child)

    def drop_unwanted_tilesets(self) -> None:
        """Last of all: those that were added to the map since the save."""
        if self._unwanted:
            self.forget_values()
            in_use = {
                tile.tileset
                for layer in self._map.cell_layers
                for value in layer.values
                if (tile := layer.meaning_of(value)[1])
            }
            for tileset in self._unwanted:
                if tileset not in in_use:
                    self._map.tilesets._remove(tileset)

    def _set_cells(self) -> None:
        raw_of = self._map.tilesets.cell
        outputs = {layer for derived in self._derived for layer in derived.outputs}
        with self._derivation_suspended():
            for layer, edits in self._cells.items():
                if layer not in outputs:
                    edits.apply(layer, raw_of)
            for derived, patches in self._derived.items():
                arrays = [each.copy() for each in self._baseline.derived[derived]]
                for cells, patch in zip(arrays, patches, strict=True):
                    for area, mask, values in patch.parts(raw_of) if patch else ():
                        if derived.area.contains(area):
                            cells[area.slices_in(derived.area)][mask] = values
                derived.restore(*arrays)
                for output in derived.outputs:
                    set_cells(output, derived.area, derived.expected(output))
                    if output in self._cells:
                        self._cells[output].apply(output, raw_of)
        for _, layer, cell, content in sorted(self._single_edits, key=lambda each: each[0]):
            layer.set_raw(*cell, content if isinstance(content, int) else raw_of(content))
        for layer in [] if self._is_partial else {*self._cells, *self._loose}:
            if isinstance(layer, TileLayer):
                self._set_loose(layer)

    def _set_loose(self, layer: TileLayer) -> None:
        """Setting a cell takes away the loose tiles that stand in it, as the game's edit did."""
        is_whole, rows = self._loose.get(layer, (False, []))
        raw = [(x, y, self._map.tilesets.cell(tile), opacity) for x, y, tile, opacity in rows]
        first = self._baseline.loose.get(layer, np.zeros(0, LOOSE))
        if (wanted := raw if is_whole else without(first.tolist(), raw)) != layer.loose.tolist():
            layer.loose = np.array(wanted, LOOSE)

    def _derivation_suspended(self) -> ExitStack:
        stack = ExitStack()
        for derived in self._baseline.derived:
            stack.enter_context(derived.suspended())
        return stack


def _as_cells(layer: Layer) -> CellLayer:
    if not isinstance(layer, CellLayer):
        raise NoLongerFits(f"layer {quoted(layer.name)} is of another kind")
    return layer


def _likeness(thing: MapObject) -> tuple[object, ...]:
    return type(thing), repr(thing.name), repr(thing.class_name)


def _has_loop(parents: dict[Layer, Group]) -> bool:
    for layer in parents:
        seen = {layer}
        while layer in parents:
            if (layer := parents[layer]) in seen:
                return True
            seen.add(layer)
    return False
