"""Maps as they were when a scene was first given them, so that changes can be saved or undone.

A baseline belongs to its map, not to a scene: a second scene on the same map carries on with it.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from tilewright.model.cell_layer import CellLayer, CellsChanged
from tilewright.model.cells import Cells
from tilewright.model.changes import listens_to
from tilewright.model.data_layer import DataLayer
from tilewright.model.derived_tiles import DerivedTiles
from tilewright.model.generated_objects import Origin
from tilewright.model.layers import Group, Layer
from tilewright.model.objects import MapObject, ObjectChanged, ObjectLayer
from tilewright.model.snapshots import Fields, fields_of, same_value, set_fields
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tile_rules import TileRules
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tile, TileInfo, Tileset, TileTable
from tilewright.model.values import Cell, Rect

BLOCK = 64  # Cells each way. The first edit in a block copies it.
_NEAR = 256  # Cells.
BLANK_INFO = fields_of(TileInfo())


def block_area(block: Cell) -> Rect:
    return Rect(block[0] * BLOCK, block[1] * BLOCK, BLOCK, BLOCK)


def blocks_in(area: Rect) -> Iterator[Cell]:
    for row in range(area.top // BLOCK, (area.bottom - 1) // BLOCK + 1):
        for column in range(area.left // BLOCK, (area.right - 1) // BLOCK + 1):
            yield column, row


def all_layers(tilemap: TileMap) -> list[Layer]:
    """Every layer and group, with the two root groups and the numbers behind tile layers."""
    roots = tilemap.layers, tilemap.backdrop
    layers = [layer for root in roots for layer in (root, *root.walk())]
    behind = (layer.data for layer in layers if isinstance(layer, TileLayer))
    return [*layers, *filter(None, behind)]


def things_of(tilemap: TileMap) -> list[TileMap | Layer | MapObject]:
    """A map, its layers and its objects."""
    return [tilemap, *all_layers(tilemap), *tilemap.objects]


class FirstCells:
    """What a layer's edited blocks first held. The cost follows the edits, not the layer."""

    def __init__(self, layer: CellLayer) -> None:
        self.layer, self.area, self.is_infinite = layer, layer.area, layer.tilemap.infinite
        if layer._is_endless:
            self.area = Rect(0, 0, 0, 0)
        elif layer._chunks is not None:  # Its box may be far too large to look through.
            parts = (layer._chunks.area_of(key) for key in sorted(layer._chunks.arrays))
            self.area = next(parts, Rect(0, 0, 0, 0)).grown(_NEAR, _NEAR).clip(layer.area)
        self.blocks: dict[Cell, Cells] = {}
        layer._first_cells = self._on_edit

    def read(self, area: Rect) -> Cells:
        """The first values in some cells."""
        cells = self.layer.read(area)
        for block in self.blocks.keys() & set(blocks_in(area) if self.blocks else ()):
            _paste(self.blocks[block], block_area(block), cells, area)
        return cells

    def _on_edit(self, change: CellsChanged) -> None:
        layer, area, old = change.layer, change.area, change.old
        if isinstance(old, int) and (area.x // BLOCK, area.y // BLOCK) in self.blocks:
            return
        before = np.full((1, 1), old, np.uint32) if isinstance(old, int) else old
        for block in blocks_in(area):
            if block not in self.blocks:
                self.blocks[block] = cells = layer.read(block_area(block))
                _paste(before, area, cells, block_area(block))


def _paste(source: Cells, source_area: Rect, target: Cells, target_area: Rect) -> None:
    if part := source_area.overlap(target_area):
        target[part.slices_in(target_area)] = source[part.slices_in(source_area)]


def table_baseline(table: TileTable) -> dict[int, Fields]:
    """The first fields of each entry. Several rooms may share a table, so it keeps its own."""
    if table._baseline is None:
        table._baseline = {
            tile_id: BLANK_INFO if _is_blank(info) else fields_of(info)
            for tile_id, info in table.items()
        }
    return table._baseline


def _is_blank(info: TileInfo) -> bool:
    said = info.class_name or info.properties or info.shapes or info.image or info.image_rect
    return not said and info.probability == 1


class TilesetBaseline:
    """A tileset as it first was."""

    def __init__(self, tileset: Tileset) -> None:
        self.fields, self.animations = fields_of(tileset), tileset.animations
        self.infos = table_baseline(tileset._table)
        self.is_set_up = False
        """Whether play has reached a room that uses it."""

    def has_changed(self, tile: Tile) -> bool:
        """Whether a tile's picture, shapes or poses are not what they were."""
        now, first = tile.tileset._original, self.infos.get(tile.id, BLANK_INFO)
        ids = (
            [key for key, info in now.tiles.items() if info.traits.pose] if tile.traits.pose else []
        )
        pairs = [(fields_of(now), self.fields), (fields_of(now.info(tile.id)), first)]
        pairs += [(fields_of(now.info(key)), self.infos.get(key, BLANK_INFO)) for key in ids]
        return not all(same_value(*pair) for pair in pairs)

    @cached_property
    def tileset(self) -> Tileset:
        """A copy of it as it first was, for looking tiles up in."""
        copy = Tileset("", 1, 1)
        copy._is_copy = True
        set_fields(copy, self.fields)
        for tile_id, fields in self.infos.items():
            set_fields(copy.info(tile_id), fields | {"shapes": []})
        return copy


def tileset_baseline(tileset: Tileset) -> TilesetBaseline | None:
    """`None` for a tileset that no scene's map began with."""
    baseline: TilesetBaseline | None = vars(tileset).get("_baseline")
    return baseline


class MapBaseline:
    """A map as it first was."""

    def __init__(self, tilemap: TileMap) -> None:
        layers = all_layers(tilemap)
        self.fields = fields_of(tilemap)
        self.layers = {layer: fields_of(layer) for layer in layers}
        self.paths = {layer: layer.path for layer in layers}
        self.children = {each: each.children for each in layers if isinstance(each, Group)}
        self._contents = {each: each.objects for each in layers if isinstance(each, ObjectLayer)}
        self.objects = {
            thing: fields_of(thing) for each in self._contents.values() for thing in each
        }
        """With the generated ones that an endless map has at present."""
        self.homes = {thing: thing.layer for thing in self.objects}
        self.cells = {each: FirstCells(each) for each in layers if isinstance(each, CellLayer)}
        tile_layers = (each for each in layers if isinstance(each, TileLayer))
        self.colors = {each: each.colors._copy() for each in tile_layers if each.colors}
        self.loose = {each: each._loose.placed for each in layers if isinstance(each, TileLayer)}
        self.rules = {
            rules: rules.state
            for rules in filter(None, map(TileRules.of, layers))
            if all(source in self.cells for source in rules.sources)
        }
        self.meanings = {
            each: table_baseline(each.meanings) for each in layers if isinstance(each, DataLayer)
        }
        derived = filter(None, map(DerivedTiles.of, self.cells))
        self.derived = {each: each.snapshot() for each in dict.fromkeys(derived)}
        self.scaffolding = {layer for layer in tilemap.layers if layer.is_scaffolding}
        self.listed = list(tilemap.tilesets)
        shown = (tile for thing in self.objects for tile in (thing.tile, thing.icon) if tile)
        used = [*self.listed, *(tile.tileset for tile in shown)]
        self.tilesets = list(dict.fromkeys(each._original for each in used))
        """Those in the map's list, and those that only its objects use."""
        for tileset in self.tilesets:
            if tileset_baseline(tileset) is None:
                vars(tileset)["_baseline"] = TilesetBaseline(tileset)
        self.generated: dict[MapObject, Origin] = {}
        self.first_chunks: list[Cell] = []
        """On an endless map, those that had given objects before it had a scene."""
        if (generator := tilemap._generator) is not None:
            generator.takes_layers, origins = False, generator.objects.origins
            self.generated = {thing: origins[thing] for thing in self.objects if thing in origins}
            self.first_chunks = list(generator.objects.by_chunk)
            for own in self._contents.values():
                own[:] = [thing for thing in own if thing not in origins]
        self._touched: set[MapObject] = set()
        tilemap.changes._attach(self._on_change)

    @property
    def contents(self) -> dict[ObjectLayer, list[MapObject]]:
        """The objects of each layer, bottom to top."""
        if not (generated := self.generated):
            return self._contents
        in_order = sorted(generated, key=generated.__getitem__)
        return {
            layer: [thing for thing in in_order if generated[thing].layer is layer] + own
            for layer, own in self._contents.items()
        }

    def has_changed(self, thing: MapObject) -> bool:
        return thing in self._touched and (
            thing.layer is not self.homes.get(thing)
            or not same_value(fields_of(thing), self.objects[thing])
        )

    def changed_objects(self, tilemap: TileMap) -> set[MapObject]:
        """The objects that are new, gone or different, or whose layer is."""
        changed = set(filter(self.has_changed, self._touched))
        for layer in {*self._contents, *tilemap.layers.of(ObjectLayer)}:
            if not layer.in_map or not all(map(self._is_unchanged, layer.lineage())):
                changed.update(layer)
        return changed

    def _is_unchanged(self, layer: Layer) -> bool:
        return same_value(fields_of(layer), self.layers.get(layer))

    @listens_to(ObjectChanged)
    def _on_change(self, change: ObjectChanged) -> None:
        if not self._follow_generated(change):
            if change.object in self.objects or change.object.layer is not None:
                self._touched.add(change.object)
            else:
                self._touched.discard(change.object)

    def _follow_generated(self, change: ObjectChanged) -> bool:
        """Returns whether an object has just come with its chunk, or gone with it."""
        if change.field != "layer" or (generator := change.layer.tilemap._generator) is None:
            return False
        thing = change.object
        if (origin := generator.objects.origins.get(thing)) is self.generated.get(thing):
            return False
        if origin is None:
            del self.generated[thing], self.objects[thing], self.homes[thing]
            self._touched.discard(thing)
        else:
            self.generated[thing], self.homes[thing] = origin, origin.layer
            self.objects[thing] = fields_of(thing)
        return True


def baseline_of(tilemap: TileMap) -> MapBaseline:
    """A map's baseline, which is taken now if it has none."""
    if "_baseline" not in vars(tilemap):
        vars(tilemap)["_baseline"] = MapBaseline(tilemap)
    baseline: MapBaseline = vars(tilemap)["_baseline"]
    return baseline
