"""Layers. One that Tiled has no form for becomes a group that Tiled draws the same."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tilewright.formats.tiled.layers import SHARED_STYLE, blend_of
from tilewright.formats.tiled.merging import anchor_in_box, tiles_of
from tilewright.formats.tiled.metadata import NEAREST_MODE
from tilewright.formats.tiled.source_nodes import origin_of
from tilewright.formats.tiled.writing.cell_data import add_cells, add_islands
from tilewright.formats.tiled.writing.data_layers import value_set
from tilewright.formats.tiled.writing.loose_tiles import TileBatch, batch_tiles
from tilewright.formats.tiled.writing.objects import object_part
from tilewright.formats.tiled.writing.parts import Part
from tilewright.formats.tiled.writing.properties import add_properties
from tilewright.formats.tiled.writing.tiled_file import TiledFile
from tilewright.model.cell_layer import CellLayer
from tilewright.model.cells import Cells
from tilewright.model.data_layer import DataLayer
from tilewright.model.grids import SquareGrid
from tilewright.model.layers import Group, ImageLayer, Layer
from tilewright.model.objects import MapObject, ObjectLayer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tileset
from tilewright.model.values import Cell


class Numbering:
    """An allocator of ids, which keeps those that layers or objects already have."""

    def __init__(self, things: Sequence[Layer | MapObject], first_free: int) -> None:
        self.next = max(first_free, max((thing.id for thing in things), default=0) + 1)
        # Properties refer to objects by id, so a copy of one needs its own.
        owners = {(isinstance(each, Layer) and each, each.id): each for each in reversed(things)}
        self._ids = {thing: thing.id for thing in owners.values() if thing.id > 0}

    def of(self, thing: Layer | MapObject) -> int:
        if thing not in self._ids:
            self._ids[thing], self.next = self.next, self.next + 1
        return self._ids[thing]


class LayerWriter:
    """The writer of one map's layers."""

    def __init__(self, tilemap: TileMap, root: Part, target: TiledFile, chunk: Cell | None) -> None:
        self._map, self._target, self._chunk_size = tilemap, target, chunk
        layers = [*tilemap.layers.walk(), *tilemap.cell_layers, *tilemap.backdrop.walk()]
        objects = [*tilemap.objects]
        free = [
            root.origin.integer(f"next{n}id", high=2**32) if root.origin else 1
            for n in ("layer", "object")
        ]
        self.layer_ids, self.object_ids = Numbering(layers, free[0]), Numbering(objects, free[1])
        self.value_sets: dict[Tileset, list[int]] = {}
        target.object_ids = {each.iid: self.object_ids.of(each) for each in objects if each.iid}

    def parts(self) -> Iterator[Part]:
        backdrop, layers = self._map.backdrop, self._map.layers
        if backdrop.children:
            # Hidden, as the editors' pictures leave out the background.
            part = self._group(backdrop, {"as": "backdrop"})
            part.fields |= {"name": backdrop.name or "Backdrop", "visible": False}
            yield part
        plain = Group()
        if any(getattr(layers, name) != getattr(plain, name) for name in SHARED_STYLE):
            yield self._group(layers, {"as": "all"})
        else:
            yield from map(self._part, layers.children)

    def _part(self, layer: Layer) -> Part:
        if isinstance(layer, DataLayer):
            return self._data(layer)
        if isinstance(layer, TileLayer):
            extra = {"parallax_scaling": layer.parallax_scaling or None}
            is_plain = not (len(layer.loose) or layer.data or layer.own_grid)
            if is_plain and layer._chunks is not None and self._chunk_size is not None:
                return self._islands(layer, self._chunk_size, extra)
            return self._tiles(layer, layer.cells, extra)
        if isinstance(layer, ObjectLayer):
            return self._objects(layer, {})
        if isinstance(layer, ImageLayer):
            part = self._styled("imagelayer", layer, {})
            part.put("repeatx", layer.repeat_x, False)
            part.put("repeaty", layer.repeat_y, False)
            self._target.add_image(part, layer.image, layer.name)
            return part
        if not isinstance(layer, Group):
            self._target.output.lose(f"the contents of layer {layer.name!r}", layer.place)
            return self._styled("group", layer, {})
        return self._group(layer, {})

    def _styled(self, tag: str, layer: Layer, extra: dict[str, Any]) -> Part:
        fields = {"id": self.layer_ids.of(layer), "name": layer.name}
        part = Part(tag, origin_of(layer._as_read), fields, place=layer.place)
        part.put("class", layer.class_name, "")
        part.fields |= dict.fromkeys(["x", "y", "width", "height"])
        part.put("visible", bool(layer.visible), True)
        part.put("opacity", layer.opacity, 1)
        part.put_color("tintcolor", layer.tint)
        for axis, offset, parallax in zip("xy", layer.offset, layer.parallax, strict=True):
            part.put(f"offset{axis}", offset, None if any(layer.offset) else 0)
            part.put(f"parallax{axis}", parallax, 1)
        mode = NEAREST_MODE.get(layer.blend, layer.blend)
        if part.origin and blend_of(layer.properties, part.origin.text("mode")) == layer.blend:
            mode = part.origin.text("mode", "normal")
        part.put("mode", mode, "normal")
        if blend_of(layer.properties, mode) != layer.blend:
            extra = extra | {"blend": layer.blend}
        defaults = self._target.reading.properties.defaults(layer.class_name, "layer")
        # A reader goes by the name, unless the map has an exact size and so came from LDtk.
        if layer.is_scaffolding != bool(layer.traits.scaffolding and not self._map.pixel_size):
            extra = extra | {"editor_only": layer.is_scaffolding}
        add_properties(part, self._target.properties_of(layer), self._target, defaults, extra)
        return part

    def _group(self, group: Group, extra: dict[str, Any]) -> Part:
        part = self._styled("group", group, extra)
        part.children += map(self._part, group.children)
        return part

    def _objects(self, layer: ObjectLayer, extra: dict[str, Any]) -> Part:
        part = self._styled("objectgroup", layer, extra)
        part.put_color("color", layer.color)
        part.put("draworder", layer.draw_order, "topdown")
        part.children += (
            object_part(each, self.object_ids.of(each), self._target) for each in layer
        )
        return part

    def _cells(self, layer: Layer, cells: Cells, origin: Cell, extra: dict[str, Any]) -> Part:
        part, tilemap = self._styled("layer", layer, extra), self._map
        part.fields |= {"width": tilemap.width, "height": tilemap.height}
        if not tilemap.infinite:
            if not cells.size:
                cells, origin = np.zeros((tilemap.height, tilemap.width), np.uint32), (0, 0)
            part.put("x", origin[0], 0)
            part.put("y", origin[1], 0)
            part.fields["height"], part.fields["width"] = cells.shape
        add_cells(part, cells, origin, self._chunk_size)
        return part

    def _islands(self, layer: TileLayer, size: Cell, extra: dict[str, Any]) -> Part:
        """Chunk by chunk, since the box round them may not fit in memory."""
        part = self._styled("layer", layer, extra)
        part.fields |= {"width": self._map.width, "height": self._map.height}
        add_islands(part, layer, size)
        return part

    def _data(self, layer: DataLayer) -> Part:
        taken = {tileset.name for tileset in self._target.tilesets}
        names = (f"{layer.name} values" + f" {n}" * (n > 1) for n in itertools.count(1))
        name = next(name for name in names if name not in taken)
        tileset, values = value_set(layer, name, self._map.limits)
        for index, info in tileset.tiles.items():
            info.properties = dict(self._target.properties_of(layer.meanings[values[index]]))
        self.value_sets[tileset], first_id = values, self._target.tilesets.add(tileset)
        cells = np.where(layer.cells, first_id + np.searchsorted(values, layer.cells), 0)
        extra = {"as": "values", "tileset": name, "visible": None if layer.visible else False}
        part = self._tiles(layer, cells.astype(np.uint32), extra)
        part.fields["visible"] = False
        return part

    def _tiles(self, layer: CellLayer, cells: Cells, extra: dict[str, Any]) -> Part:
        """`cells` are the tiles that stand for the layer's own."""
        grid, target = layer.grid, self._target
        loose, data = (layer.loose, layer.data) if isinstance(layer, TileLayer) else ((), None)
        size, own_grid = (grid.tile_width, grid.tile_height), grid != self._map.grid
        # A dual grid has the map's own cells, but one more of them each way.
        own_grid |= layer.own_grid == SquareGrid(*size) and not self._map.area.contains(layer.area)
        if self._map.grid.orientation != "orthogonal" and len(loose):
            loose = ()
        if own_grid and (self._map.grid.orientation != "orthogonal" or grid != SquareGrid(*size)):
            cells, own_grid = cells[:0], False
        if not (len(loose) or data or own_grid):
            return self._cells(layer, cells, layer.origin, extra)

        shape = {"grid": size, "area": layer.area} if own_grid else {}
        group = self._styled("group", layer, {"as": "tiles"} | extra | shape)
        if own_grid:
            snap = not (size[0] % self._map.grid.tile_width or size[1] % self._map.grid.tile_height)
            placed = tiles_of(cells, layer.origin, size)
            for batch in batch_tiles(placed, self._map, target.tilesets, snap):
                group.children.append(self._batch(batch, layer, group, {"as": "cells"}))
        else:
            base = Layer(layer.name, blend=layer.blend)
            group.children.append(self._cells(base, cells, layer.origin, {"as": "cells"}))
        if isinstance(loose, np.ndarray):
            for batch in batch_tiles(loose, self._map, target.tilesets, snap=True):
                group.children.append(self._batch(batch, layer, group, {}))
        if data is not None:
            group.children.append(self._data(data))
        return group

    def _batch(self, batch: TileBatch, whole: Layer, group: Part, extra: dict[str, Any]) -> Part:
        number = 1 + sum(child.tag != "properties" for child in group.children)
        name = f"{whole.name} {number}"
        style: dict[str, Any] = {"opacity": batch.opacity, "blend": whole.blend}
        tiles, tilemap = batch.tiles, self._map
        if batch.in_cells:
            cells = np.zeros((tilemap.height, tilemap.width), np.uint32)
            rows = tiles["y"] // tilemap.grid.tile_height - 1
            cells[rows, tiles["x"] // tilemap.grid.tile_width] = tiles["cell"]
            return self._cells(Layer(name, **style), cells, (0, 0), extra)
        layer = ObjectLayer(name, draw_order="index", **style)
        for x, y, cell, opacity in tiles.tolist():
            tile = self._target.tilesets.tile(cell)
            assert tile is not None
            (width, height), (across, down) = tile.size, anchor_in_box(tile.tileset)
            box = x + across * width, y - (1 - down) * height, width, height
            own = 1 if opacity == batch.opacity else opacity
            layer.add(MapObject("", *box, tile=tile, class_name=tile.class_name, opacity=own))
        return self._objects(layer, extra)
