"""Reading one room's changes, and applying them to its map as the file now has it."""

import copy
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import numpy as np

from tilewright.errors import quoted
from tilewright.limits import MAX_COORDINATE
from tilewright.model.baseline import baseline_of, block_area
from tilewright.model.cell_layer import CellLayer
from tilewright.model.chunks import Chunks
from tilewright.model.data_layer import DataLayer
from tilewright.model.derived_tiles import DerivedTiles
from tilewright.model.layers import Layer
from tilewright.model.loose_tiles import LOOSE
from tilewright.model.objects import MapObject, ObjectLayer
from tilewright.model.observable import Observable
from tilewright.model.snapshots import Fields, set_fields
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tile_rules import RulesState, TileRules
from tilewright.model.tiles import Tile, Tileset
from tilewright.model.values import Cell, Rect
from tilewright.model.world import Room
from tilewright.scene.save import fields as schemas
from tilewright.scene.save.added import Added, first_fields, revive_layers, revive_objects
from tilewright.scene.save.autotiling import follow_sources, terrain_edits
from tilewright.scene.save.cells import CellEdits, set_cells
from tilewright.scene.save.chunk_patches import apply_difference
from tilewright.scene.save.errors import Damaged, NoLongerFits
from tilewright.scene.save.fields import BLANK_OBJECT, completed, read_fields
from tilewright.scene.save.format import CellPatch, LayerRecord, RoomRecord
from tilewright.scene.save.identity import Identities
from tilewright.scene.save.landmarks import find_shift
from tilewright.scene.save.layer_tree import plan_tree, set_tree
from tilewright.scene.save.room_writer import kept_without
from tilewright.scene.save.tiles import TileReader, read_infos, set_infos
from tilewright.scene.save.values import Decoder, is_data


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
    ) -> None:
        self.room, self.record = room, record
        self._map, self._baseline = room.tilemap, baseline_of(room.tilemap)
        identities = Identities(self._map, knows_chunks=record.land is not None)
        own = {key: each.identity for key, each in record.layers.items() if each.identity}
        self.layers = identities.find_layers(own)
        self.shift = find_shift(self._map, record.landmarks, self.layers, room.name)
        self.objects = {
            key: identities.find_object(each.identity, record.namesakes, self.shift.objects)
            for key, each in record.objects.items()
            if each.identity
        }
        self.layers |= revive_layers(room, record, added)
        self.objects |= revive_objects(room, record, added, is_maps_own)
        self._fields: dict[Observable, Fields] = {}
        self._cells: dict[CellLayer, CellEdits] = {}
        self._meanings: dict[DataLayer, dict[int, Fields]] = {}
        self._loose: dict[TileLayer, tuple[bool, list[tuple[int, int, Tile | None, float]]]] = {}
        self._colors: dict[TileLayer, Chunks[np.uint32]] = {}
        self._derived: dict[DerivedTiles, list[CellEdits | None]] = {}
        self._terrains: list[tuple[CellLayer, CellEdits]] = []
        self._states: dict[TileRules, RulesState] = dict(self._baseline.rules)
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
            if (layer := self.layer(key) if _needs_layer(entry) else self.layers[key]) is not None:
                self._prepare_layer(layer, entry, decoder, tiles)
        for key, each in record.objects.items():
            if (thing := self.objects[key]) is not None and each.moved_from is None:
                changed = read_fields(decoder, each.fields, schemas.OBJECT, "an object")
                first = baseline.objects[thing] if each.identity else BLANK_OBJECT
                for name, shift in zip("xy", self.shift.objects, strict=True):
                    if shift and (name in changed or not each.identity):
                        changed[name] = changed.get(name, 0) + shift
                self._fields[thing] = completed(changed, first)
        self._tree = plan_tree(self.room, record, self.layers)
        self._plan_objects()  # For its checks.

    def revert_cells(self) -> None:
        """Before the tilesets are set, so that no cell holds a tile that they are about to lose."""
        with self._derivation_suspended():
            for layer, first in self._baseline.cells.items():
                for block, cells in list(first.blocks.items()):
                    set_cells(layer, block_area(block), cells)
                first.blocks.clear()
            for layer, loose in self._baseline.loose.items():
                if layer._loose.placed is not loose:
                    layer._set_placed(loose)
            for rules, state in self._baseline.rules.items():
                rules.state = state
            for derived, arrays in self._baseline.derived.items():
                derived.restore(*arrays)
            for key, added in self.layers.items():
                if isinstance(added, CellLayer) and self.record.layers[key].identity is None:
                    for area, cells in added._pieces():
                        set_cells(added, area, 0 * cells)
                    if isinstance(added, TileLayer) and len(added.loose):
                        added.loose = np.zeros(0, LOOSE)
            if self._map._generator is not None:
                self._map._generator.forget_cells(even_edited=True)

    def forget_values(self) -> None:
        for layer in {*self._baseline.cells, *self._map.cell_layers, *self.layers.values()}:
            if isinstance(layer, TileLayer):
                layer._recount_values()

    def apply(self) -> None:
        """After `revert_cells`, and once the tilesets are as the save has them."""
        self._set_layers_and_fields()
        for layer, things in self._plan_objects().items():
            if layer.objects != things:
                layer.set_objects(things)
        if generator := self._map._generator:
            on_top = (key for each in self.record.layers.values() for key in each.appended)
            objects = generator.objects
            objects.raised = objects.origins.keys() & map(self.objects.get, on_top)
        self._set_cells()
        self._set_colors()

    def _set_layers_and_fields(self) -> None:
        baseline = self._baseline
        self._set_tilesets()
        set_tree(self._tree)
        firsts: dict[Any, Fields] = {self._map: baseline.fields, **baseline.layers}
        for thing, fields in (firsts | baseline.objects | self._fields).items():
            set_fields(thing, fields, drop=is_data)
        for data, infos in (baseline.meanings | self._meanings).items():
            set_infos(data.meanings, infos)

    def _set_colors(self) -> None:
        for each in {*self._baseline.layers, *self.layers.values()}:
            if isinstance(each, TileLayer):
                each.colors._replace(self._colors.get(each) or self._first_colors(each))

    def _first_colors(self, layer: TileLayer) -> Chunks[np.uint32]:
        return copy.deepcopy(self._baseline.colors.get(layer)) or Chunks(np.uint32)

    def _prepare_layer(
        self, layer: Layer, entry: LayerRecord, decoder: Decoder, tiles: TileReader
    ) -> None:
        owner, baseline = f"layer {quoted(layer.name)}", self._baseline
        first = first_fields(layer, self._map)
        changed = read_fields(decoder, entry.fields, schemas.LAYER, owner)
        if not changed.keys() <= first.keys():
            raise Damaged(f"{owner} has no {min(changed.keys() - first.keys())}")
        self._fields[layer] = completed(changed, first)
        if isinstance(layer, DataLayer) and (entry.meanings or entry.identity is None):
            before = baseline.meanings.get(layer, {})
            self._meanings[layer] = read_infos(decoder, entry.meanings.items(), before, owner)
        if isinstance(layer, TileLayer) and (entry.loose is not None or entry.loose_removed):
            dx, dy = self.shift.pixels
            rows = entry.loose_removed if entry.loose is None else entry.loose
            loose = [(x + dx, y + dy, tiles.tile(tile), opacity) for x, y, tile, opacity in rows]
            self._loose[layer] = entry.loose is not None, loose
        if isinstance(layer, TileLayer) and entry.colors:
            colors = self._colors[layer] = self._first_colors(layer)
            apply_difference(colors, entry.colors, self._shift_of(layer), self._map.limits)
        if entry.cells:
            self._cells[_as_cells(layer)] = self._edits(layer, entry.cells, tiles)
        if entry.terrains or entry.rules:
            self._prepare_autotiling(layer, entry, tiles)
        if entry.derived and (derived := DerivedTiles.of(_as_cells(layer))) in baseline.derived:
            assert derived is not None
            patches = entry.derived.own, entry.derived.covered
            self._derived[derived] = [
                self._edits(layer, each, tiles) if each else None for each in patches
            ]
        for cell, given, turn in entry.edits:
            if isinstance(layer, DataLayer) != isinstance(given, int):
                raise _other_kind(layer)
            self.check_cell(_as_cells(layer), cell)
            if isinstance(given, int) and not 0 <= given < 2**32:
                raise Damaged(f"{owner} cannot hold {given}")
            content = given if isinstance(given, int) else tiles.tile(given)
            self._single_edits.append((turn, _as_cells(layer), cell, content))

    def _prepare_autotiling(self, layer: Layer, entry: LayerRecord, tiles: TileReader) -> None:
        if not isinstance(layer, TileLayer):
            raise _other_kind(layer)
        for patch in entry.terrains:
            seed, shift = self._fields[layer]["seed"], self._shift_of(layer)
            edits = terrain_edits(patch, seed, shift, tiles, self._map.limits)
            self._check_inside(layer, edits.area, edits.first_outside)
            self._terrains.append((layer, edits))
        for rules in self._states:
            if entry.rules and rules.layer is layer:
                state = None if entry.rules.state is None else tuple(entry.rules.state)
                if not rules.accepts(state):
                    raise NoLongerFits(f"layer {quoted(layer.name)} has other rules")
                self._states[rules] = state

    def _edits(self, layer: Layer, patch: CellPatch, tiles: TileReader) -> CellEdits:
        if isinstance(layer, TileLayer) != (patch.tiles is not None):
            raise _other_kind(layer)
        edits = CellEdits(patch, self._shift_of(layer), tiles.tile, self._map.limits)
        self._check_inside(_as_cells(layer), edits.area, edits.first_outside)
        if self._map.infinite and edits.cost_in(_as_cells(layer)) > self._map.limits.cells:
            raise NoLongerFits(f"layer {quoted(layer.name)} would be larger than the limit")
        return edits

    def _check_inside(
        self, layer: CellLayer, area: Rect, first_outside: Callable[[Rect], Cell | None]
    ) -> None:
        tilemap, grid = self._map, self._fields[layer]["own_grid"]
        where = f"layer {self._fields[layer]['name']} of room {quoted(self.room.name)}"
        if tilemap.infinite:
            far = max(map(abs, (grid or tilemap.grid).bounds(area).edges)) > MAX_COORDINATE
            if far and not layer.area.contains(area):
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

    def _plan_objects(self) -> dict[ObjectLayer, list[MapObject]]:
        record, appended = self.record, {}
        moved = {self.objects[key] for key, each in record.objects.items() if each.removed}
        for key, entry in record.layers.items():
            if isinstance(layer := self.layers[key], ObjectLayer):
                things = (self.map_object(each) for each in entry.appended)
                appended[layer] = [thing for thing in things if thing is not None]
                moved.update(appended[layer])
            elif entry.appended:
                raise _other_kind(self.layer(key))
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
        plain = [each for each in (*self._cells.items(), *self._terrains) if each[0] not in outputs]
        autotiled = {rules.layer for rules in self._states}
        with self._derivation_suspended():
            for layer, edits in plain:
                if layer not in autotiled:
                    edits.apply(layer, raw_of)
            for rules, state in self._states.items():
                rules.state = state
                follow_sources(rules, self._baseline)
            for layer, edits in plain:
                if layer in autotiled:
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
        for layer, (is_whole, rows) in self._loose.items():
            raw = [(x, y, raw_of(tile), opacity) for x, y, tile, opacity in rows]
            if is_whole:
                layer.loose = np.array(raw, LOOSE)
            else:
                layer._set_placed(layer._loose.placed.take(kept_without(layer.loose.tolist(), raw)))

    def _derivation_suspended(self) -> ExitStack:
        """No edit sets off another, nor takes loose tiles away."""
        stack = ExitStack()
        layers = {*self._baseline.cells, *self._map.cell_layers, *self.layers.values()}
        all_rules = {*self._baseline.rules, *filter(None, map(TileRules.of, layers))}
        for derived in self._baseline.derived:
            stack.enter_context(derived.suspended())
        for rules in all_rules:
            stack.enter_context(rules.suspended())
        for layer in layers:
            if isinstance(layer, TileLayer):
                stack.enter_context(layer._keeping_loose())
        return stack


def _needs_layer(entry: LayerRecord) -> bool:
    """Whether the game put something in it, which would be lost with the layer."""
    has_added_layers = any(child.startswith("+") for child in entry.children or ())
    cells = entry.cells, entry.edits, entry.loose, entry.derived, entry.terrains
    return has_added_layers or any(cells) or bool(entry.appended)


def _as_cells(layer: Layer) -> CellLayer:
    if not isinstance(layer, CellLayer):
        raise _other_kind(layer)
    return layer


def _other_kind(layer: Layer) -> NoLongerFits:
    return NoLongerFits(f"layer {quoted(layer.name)} is of another kind")
