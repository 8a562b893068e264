"""Each room's and each layer's part in collision, kept in step with the map by its notices."""

import math
from collections.abc import Callable, Container, Iterable, Sequence, Set
from typing import NamedTuple

import numpy as np

from tilewright.kernel.chunk_table import ChunkTable
from tilewright.kernel.lock import LOCK, locked
from tilewright.kernel.space import NO_MASK, CellSource, Lattice, Mask, Space
from tilewright.model.cell_layer import CellLayer, CellsChanged
from tilewright.model.cells import Cells, distinct
from tilewright.model.changes import Change, listens_to
from tilewright.model.chunks import chunks_in
from tilewright.model.data_layer import DataLayer
from tilewright.model.endless import Generator, generator_of
from tilewright.model.layers import Layer, LayerChanged
from tilewright.model.loose_tiles import PlacedTile
from tilewright.model.objects import MapObject, ObjectChanged, ObjectLayer
from tilewright.model.placement import nearest
from tilewright.model.tile_layer import LooseChanged, TileLayer
from tilewright.model.tilemap import MapChanged
from tilewright.model.tiles import Tile, TileChanged, TilesetChanged
from tilewright.model.values import Cell, Pixel, Rect
from tilewright.model.world import Room
from tilewright.motion.colliders import ColliderBuilder

# Fields that collision does not depend on.
_COSMETIC = frozenset(
    "properties visible opacity tint blend color draw_order objects icon text background"  # noqa: SIM905
    " parallax_origin probability animations map".split()
)

_MANY_TILES = 4096  # As when a painting is cut into one-pixel tiles.
_OVERHANG = 8  # Cells by which a tile that has not been met yet may reach out of its chunk.

TileKey = tuple[int, int]  # The identity of a table of meanings, and an id in it.


class Collider(NamedTuple):
    """A part of a map that a body can meet: a cell or an object. With neither, an edge."""

    room: Room | None = None
    layer: Layer | None = None
    cell: Cell | None = None
    tile: Tile | None = None
    object: MapObject | None = None


class StaticShapes:
    """The shapes that are not in cells, each in the spatial hash by its box."""

    def __init__(self, space: Space, changed: Callable[[Rect | None, int, int], None]) -> None:
        """`changed` is told of an area, and the flags that have gone and come."""
        self.space, self.changed = space, changed
        self.owners: dict[int, Collider] = {}

    def add(self, mask: Mask, at: Pixel, owner: Collider) -> int:
        left, top, right, bottom = self.space.bounds_of([mask])
        first, count = mask
        spans = self.space.spans[first : first + count].copy()
        spans["edges"] -= (left, top, left, top)
        box = Rect(at[0] + left, at[1] + top, right - left, bottom - top)
        flags = int(np.bitwise_or.reduce(spans["flags"]))
        return self.add_box(box, flags, owner, self.space.mask(spans))

    def add_box(self, box: Rect, flags: int, owner: Collider, mask: Mask = NO_MASK) -> int:
        index = self.space.add_shape(box, flags, mask)
        self.owners[index] = owner
        self.changed(box, 0, flags)
        return index

    def remove(self, index: int) -> None:
        record = self.space.remove_body(index)
        self.changed(Rect(record.x, record.y, record.width, record.height), record.flags, 0)
        del self.owners[index]


class _LayerColliders:
    """Made anew whenever `_signature` of its layer changes."""

    def __init__(self, room: Room, layer: Layer, shapes: StaticShapes) -> None:
        self.room, self._shapes = room, shapes
        self.made_for = _signature(room, layer)
        limits = room.tilemap.limits
        self._builder = ColliderBuilder(layer.grid, layer.content_traits, limits, layer.place)


def _signature(room: Room, layer: Layer) -> tuple[object, ...]:
    storage = (layer._chunks or layer.area) if isinstance(layer, CellLayer) else None
    loose = layer._loose if isinstance(layer, TileLayer) else None
    meanings = id(layer.meanings) if isinstance(layer, DataLayer) else None
    return (
        room.position,
        layer.grid,
        layer.total_offset,
        layer.content_traits,
        storage,
        loose,
        meanings,
    )


class CellColliders(_LayerColliders):
    """A layer of cells. The kernel reads its own array, so only a new value needs any work."""

    def __init__(self, room: Room, layer: CellLayer, shapes: StaticShapes) -> None:
        super().__init__(room, layer, shapes)
        self.layer, self._chunks = layer, layer._chunks
        self.origin = layer.origin if self._chunks is None else (0, 0)
        self._cells = layer.cells if self._chunks is None else None
        self._table = None if self._chunks is None else ChunkTable(self._chunks.side)
        self._list_chunks(layer.area)
        self.masks: dict[int, Mask] = {}
        self.uses: set[TileKey] = set()
        self.skipped_blanks = False
        """Tiles of which nothing is said are left out of `uses`."""
        self._tiles: dict[int, Tile | None] = {0: None}
        x, y = map(nearest, layer.total_offset)
        self._shift = room.position[0] + x, room.position[1] + y
        self._learn(layer.values)
        self._loose: dict[PlacedTile, int] = {}
        if isinstance(layer, TileLayer) and len(layer._loose):
            tiles = layer._loose.unsorted
            self._learn(distinct(tiles["cell"]))
            solid = tiles.compress(np.isin(tiles["cell"], list(self.masks)))
            self.note_loose([], sorted(solid.tolist()))

    @property
    def collides(self) -> bool:
        return bool(self.masks)

    def for_kernel(self) -> CellSource:
        layer = self.layer
        anchors = Lattice.of(layer.grid.anchor, self.origin, self._shift)
        if self._cells is not None:
            height, width = self._cells.shape  # Another thread may have grown the layer since.
            return CellSource(self._cells, (width, height), anchors, self.masks)
        return CellSource(None, (0, 0), anchors, self.masks, chunks=self._table)

    def collider(self, column: int, row: int) -> Collider:
        """For a cell as the kernel counts them."""
        cell = column + self.origin[0], row + self.origin[1]
        value = self.layer.raw(*cell) if self._cells is None else self._cells.item(row, column)
        tile = self._tiles[value]
        return tuple.__new__(Collider, (self.room, self.layer, cell, tile, None))  # For speed.

    def note_cells(self, area: Rect, old: Cells | int) -> bool:
        """Hear of an edit. Returns whether there are new masks for the kernel."""
        layer = self.layer
        if self._table is not None:
            self._list_chunks(area)
        if isinstance(old, int):
            value = layer.raw(area.x, area.y)
            new = value not in self._tiles and self._learn({value})
            if not self.masks:  # As in a layer of scenery, where most edits and animations are.
                return False
            matters = self.masks.get(old) != self.masks.get(value)
            values: tuple[Iterable[int], ...] = [old], [value]
        else:
            new = self._learn(layer.values)
            matters = bool(self.masks)
            values = distinct(old) if matters else (), self.masks
        if matters:
            left, top, right, bottom = self._shapes.space.bounds_of(set(self.masks.values()))
            box = layer.grid.bounds(area).moved(*self._shift)
            masks = ((self.masks.get(value, NO_MASK) for value in each) for each in values)
            gone, come = map(self._shapes.space.flags_of, masks)
            if layer.grid.orientation == "orthogonal":  # Only what overhangs a cell is outside it.
                right, top = right - layer.grid.tile_width, top + layer.grid.tile_height
            box = box.grown(max(-left, right, 0), max(-top, bottom, 0))
            self._shapes.changed(box, gone, come)
        return new

    def note_loose(self, removed: Sequence[PlacedTile], added: Sequence[PlacedTile]) -> bool:
        """As `note_cells`, for loose tiles."""
        grid, new = self.layer.grid, self._learn({tile[3] for tile in added})
        for tile in (*removed, *added):
            if tile in self._loose:
                self._shapes.remove(self._loose.pop(tile))
        for tile in added:
            _, x, y, value, _, _ = tile
            if value in self.masks:
                cell = grid.cell_at(x + grid.tile_width / 2, y - grid.tile_height / 2)
                collider = Collider(self.room, self.layer, cell, self._tiles[value])
                at = x + self._shift[0], y + self._shift[1]
                self._loose[tile] = self._shapes.add(self.masks[value], at, collider)
        return new

    def close(self) -> None:
        for index in self._loose.values():
            self._shapes.remove(index)

    def _list_chunks(self, area: Rect) -> None:
        if self._chunks is not None and self._table is not None:
            for key in self._chunks.keys_in(area):
                self._table.put(key, self._chunks.arrays[key])

    def _learn(self, values: Set[int]) -> bool:
        layer, known = self.layer, len(self.masks)
        new = values - self._tiles.keys()
        if len(new) > _MANY_TILES and isinstance(layer, TileLayer) and self._builder.ignores_blanks:
            new, self.skipped_blanks = layer.tilemap.tilesets.described(new), True
        for value in new:
            info, tile = layer.meaning_of(value)
            self._tiles[value] = tile
            if isinstance(layer, DataLayer):
                self.uses.add((id(layer.meanings), value))
            elif tile:
                self.uses.add(_key_of(tile))
            else:
                continue  # Orientation bits, but no tile.
            mask = self._shapes.space.mask(self._builder.of_cell(info, tile))
            if mask != NO_MASK:
                self.masks[value] = mask
        return len(self.masks) > known


class EndlessColliders(CellColliders):
    """A layer of an endless map. The kernel asks for each chunk, and so shows that it is in use."""

    def __init__(
        self,
        room: Room,
        layer: CellLayer,
        shapes: StaticShapes,
        generator: Generator,
        on_new_masks: Callable[[], None],
    ) -> None:
        super().__init__(room, layer, shapes)
        self.generator, self._on_new_masks = generator, on_new_masks
        self._empty = np.zeros((generator.side, generator.side), np.uint32)
        self._table = ChunkTable(generator.side, self._supply)
        generator.swept.subscribe(self._table.clear)

    @property
    def collides(self) -> bool:
        return True  # Its next chunk may.

    def for_kernel(self) -> CellSource:
        cell = 0, -self.layer.grid.tile_height, self.layer.grid.tile_width, 0
        return super().for_kernel()._replace(least_reach=cell)

    def prepare(self, area: Rect) -> None:
        """Give the kernel some cells. Those round them are filled, since a shape may overhang."""
        assert self._chunks is not None
        assert self._table is not None
        self.generator.need_around(area, _OVERHANG)
        for key in chunks_in(area, self.generator.side):
            self._table.put(key, self._chunks.arrays.get(key, self._empty))
        if self._learn(self.layer.values):
            self._on_new_masks()

    def _supply(self, key: Cell) -> None:
        self.prepare(self.generator.area_of(key))

    def _list_chunks(self, area: Rect) -> None:
        """One that was empty has no array until its first edit."""
        if self._chunks is not None and self._table is not None:
            for key in self._chunks.keys_in(area):
                if key in self._table:
                    self._table.put(key, self._chunks.arrays[key])


class _ObjectColliders(_LayerColliders):
    """A layer of objects. `edited` holds those that must be placed again."""

    def __init__(
        self, room: Room, layer: ObjectLayer, shapes: StaticShapes, skipped: Container[object]
    ) -> None:
        super().__init__(room, layer, shapes)
        self.layer, self._skipped = layer, skipped
        self.edited = dict.fromkeys(layer)
        self._indices: dict[MapObject, int] = {}

    def refresh(self) -> None:
        for thing in self.edited:
            if thing in self._indices:
                self._shapes.remove(self._indices.pop(thing))
            if thing.layer is self.layer and thing not in self._skipped:
                self._place(thing)
        self.edited.clear()

    def close(self) -> None:
        for index in self._indices.values():
            self._shapes.remove(index)

    def _place(self, thing: MapObject) -> None:
        if thing.tile is not None:
            self.room.tilemap.tilesets._follow(thing.tile.tileset)
        x, y = map(math.floor, thing.position)
        mask = self._shapes.space.mask(self._builder.of_object(thing, (x, y)))
        if mask != NO_MASK:
            left, top = self.room.position
            collider = Collider(self.room, self.layer, None, thing.tile, thing)
            self._indices[thing] = self._shapes.add(mask, (left + x, top + y), collider)


class RoomColliders:
    """The colliders of one room. After an edit it calls `on_edit`, and waits for `refresh`."""

    def __init__(
        self,
        room: Room,
        shapes: StaticShapes,
        skipped: Container[object],
        on_edit: Callable[["RoomColliders"], None],
    ) -> None:
        self._room, self._shapes, self._skipped, self._on_edit = room, shapes, skipped, on_edit
        self.layers_changed = True
        """Whether the layers of cells, their masks or the room's size may have changed."""
        self._cells: dict[CellLayer, CellColliders] = {}
        self._objects: dict[ObjectLayer, _ObjectColliders] = {}
        self._edited_tiles: set[TileKey] = set()
        self._must_compare_layers = True
        room.tilemap.changes.subscribe(self._on_cells)
        room.tilemap.changes.subscribe(self._on_change)

    @property
    def cell_layers(self) -> list[CellColliders]:
        return list(self._cells.values())

    @property
    def _layers(self) -> list[CellColliders | _ObjectColliders]:
        return [*self._cells.values(), *self._objects.values()]

    def note_object(self, thing: MapObject, layer: ObjectLayer | None) -> None:
        if layer is not None and layer in self._objects:
            self._objects[layer].edited[thing] = None
            self._on_edit(self)

    def refresh(self) -> None:
        """Catch up with the edits that have been noted."""
        if self._edited_tiles:
            self._follow_tiles()
        if self._must_compare_layers:
            self._follow_layers()
        for objects in self._objects.values():
            objects.refresh()

    def close(self) -> None:
        """Take its shapes out of the space, and follow the map no more."""
        self._room.tilemap.changes.unsubscribe(self._on_cells)
        self._room.tilemap.changes.unsubscribe(self._on_change)
        for each in self._layers:
            each.close()

    @listens_to(CellsChanged)
    def _on_cells(self, change: CellsChanged) -> None:
        with LOCK:
            cells = self._cells.get(change.layer)
            # On an infinite map, an edit may move the map's edge.
            if (cells and cells.note_cells(change.area, change.old)) or self._room.tilemap.infinite:
                self.layers_changed = True
                self._on_edit(self)

    @listens_to(ObjectChanged, LayerChanged, TileChanged, TilesetChanged, MapChanged)
    @locked
    def _on_change(self, change: Change) -> None:
        match change:
            case LooseChanged(CellLayer() as layer, _, removed, added):
                if layer in self._cells and self._cells[layer].note_loose(removed, added):
                    self.layers_changed = True
                    self._on_edit(self)
            case ObjectChanged(thing, layer, field) if field not in _COSMETIC:
                self.note_object(thing, layer)
            case TileChanged(table, tile_id, field) if field not in _COSMETIC:
                self._edited_tiles.add((id(table), tile_id))
                self._on_edit(self)
            case TilesetChanged(_, field) if field not in _COSMETIC:
                self._outdate(self._layers)
            case LayerChanged(layer, "values") if layer in self._cells:
                assert isinstance(layer, CellLayer)
                self._outdate([self._cells[layer]])
            case LayerChanged(layer, "parent"):  # It sent no notices while it was in no map.
                self._outdate([each for each in self._layers if layer in each.layer.lineage()])
            case LayerChanged(_, field) | MapChanged(field) if field not in _COSMETIC:
                self._outdate([])

    def _outdate(self, layers: list[CellColliders | _ObjectColliders]) -> None:
        for each in layers:
            each.made_for = ()
        self._must_compare_layers = self.layers_changed = True
        self._on_edit(self)

    def _colliders_for(self, layer: CellLayer) -> CellColliders:
        if (generator := generator_of(layer)) is None:
            return CellColliders(self._room, layer, self._shapes)
        return EndlessColliders(self._room, layer, self._shapes, generator, self._note_masks)

    def _note_masks(self) -> None:
        self.layers_changed = True
        self._on_edit(self)

    def _follow_tiles(self) -> None:
        edited, self._edited_tiles = self._edited_tiles, set()
        for objects in self._objects.values():
            users = (each for each in objects.layer if each.tile and _key_of(each.tile) in edited)
            objects.edited.update(dict.fromkeys(users))
        layers = self._cells.values()
        if outdated := [each for each in layers if each.skipped_blanks or edited & each.uses]:
            self._outdate([*outdated])

    def _follow_layers(self) -> None:
        room, shapes = self._room, self._shapes
        old = self._layers
        cells = {
            layer: self._cells[layer]
            if layer in self._cells and self._cells[layer].made_for == _signature(room, layer)
            else self._colliders_for(layer)
            for layer in room.tilemap.cell_layers
        }
        objects = {
            layer: self._objects[layer]
            if layer in self._objects and self._objects[layer].made_for == _signature(room, layer)
            else _ObjectColliders(room, layer, shapes, self._skipped)
            for layer in room.tilemap.layers.of(ObjectLayer)
        }
        self._cells, self._objects, self._must_compare_layers = cells, objects, False
        kept = {*cells.values(), *objects.values()}
        for each in old:
            if each not in kept:
                each.close()


def _key_of(tile: Tile) -> TileKey:
    return id(tile.tileset.tiles), tile.id
