"""The reader of a map's layers and groups."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import numpy as np

from tilewright.errors import MapError, Place
from tilewright.formats.diagnostics import Diagnostics
from tilewright.formats.nodes import Node, XmlNode
from tilewright.formats.tiled.cell_data import MAX_CELL, CellData
from tilewright.formats.tiled.context import ReaderContext
from tilewright.formats.tiled.merging import LayerMerger, Sublayer, can_fold
from tilewright.formats.tiled.metadata import NEAREST_MODE, Metadata
from tilewright.formats.tiled.objects import read_object
from tilewright.formats.tiled.properties import metadata_of
from tilewright.formats.tiled.source_nodes import source_node
from tilewright.limits import MAX_COORDINATE, check_nesting
from tilewright.model.cells import ID_MASK, Cells, distinct
from tilewright.model.keywords import LayerTraits, normalize
from tilewright.model.layers import BLENDS, Blend, Group, ImageLayer, Layer
from tilewright.model.objects import ObjectLayer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.tilesets import Tilesets
from tilewright.model.values import Cell, Properties, Rect

# What a group passes on to the layers in it.
SHARED_STYLE = ("visible", "opacity", "tint", "offset", "parallax", "properties", "class_name")

_KINDS = ("layer", "objectgroup", "imagelayer", "group")
_BLEND_WORDS = {normalize(blend): blend for blend in BLENDS}


class _Found(NamedTuple):
    kind: str
    node: Node
    data: CellData | None
    children: list["_Found"]
    mark: Metadata


class LayerReader:
    """A reader of one map's layers."""

    def __init__(self, tilemap: TileMap, reading: ReaderContext) -> None:
        self._map, self._reading = tilemap, reading
        self._count = 0

    def read(self, root: Node) -> None:
        # Every size is checked before the first layer is decoded.
        for layer, mark in self._build_all(list(self._survey(root, 0)), self._map.tilesets):
            role = mark.raw("as")
            if not isinstance(layer, Group) or role not in ("backdrop", "all"):
                self._map.layers.add(layer)
                continue
            whole = self._map.backdrop if role == "backdrop" else self._map.layers
            for name in SHARED_STYLE:
                setattr(whole, name, getattr(layer, name))
            self._map.backdrop.visible = True
            for child in layer.children:
                whole.add(child)

    def _survey(self, parent: Node, depth: int) -> Iterator[_Found]:
        check_nesting(depth, parent.place, "groups")
        for kind, node in _layer_nodes(parent):
            self._count += 1
            self._reading.limits.check("layers", self._count, node.place, "the number of layers")
            self._reading.budget.spend("world_layers", 1, node.place, "the world's layers")
            with self._reading.diagnostics.skipping():
                data = self._measure(node) if kind == "layer" else None
                children = list(self._survey(node, depth + 1)) if kind == "group" else []
                yield _Found(kind, node, data, children, metadata_of(node))

    def _measure(self, node: Node) -> CellData:
        tilemap = self._map
        data = CellData(node, tilemap.width, tilemap.height, tilemap.infinite)
        blank = 0 if tilemap.infinite else tilemap.width * tilemap.height
        place = node.place.within(f"layer {node.text('name')!r}")
        self._reading.budget.spend("cells", data.cost or blank, place)
        if max(map(abs, tilemap.grid.bounds(_area(node, data)).edges)) > MAX_COORDINATE:
            cause = f"the layer has cells more than {MAX_COORDINATE:,} pixels from the origin"
            raise node.error(cause, "Move them closer, or split the map into a world.")
        return data

    def _build_all(self, found: list[_Found], tilesets: Tilesets) -> list[tuple[Layer, Metadata]]:
        layers = []
        for each in found:
            with self._reading.diagnostics.skipping():
                layers.append((self._build(each, tilesets), each.mark))
        return layers

    def _build(self, found: _Found, tilesets: Tilesets) -> Layer:
        style = self._style(found.node, found.mark)
        if found.mark.raw("as") != "values":
            layer = self._build_as(found, style, tilesets)
            if isinstance(layer, TileLayer) and found.mark.flag("parallax_scaling"):
                layer.parallax_scaling = True
            return layer
        value_sets = self._reading.value_sets
        painted = self._build_as(found, style, value_sets.tilesets)
        if not isinstance(painted, TileLayer) or len(painted.loose):
            cause = f"{style['name']!r} holds numbers, so its tiles must each fill one cell"
            raise found.mark.error(cause, "Move anything else out of it.")
        return value_sets.data_layer(painted, found.mark, style)

    def _build_as(self, found: _Found, style: dict[str, Any], tilesets: Tilesets) -> Layer:
        node = found.node
        if found.data is not None:
            return self._tile_layer(node, found.data, style, tilesets)
        if found.kind == "objectgroup":
            return self._object_layer(node, style, tilesets)
        if found.kind == "imagelayer":
            if isinstance(node, XmlNode) and not node.has("offsetx"):  # Before Tiled 0.15.
                style["offset"] = node.number("x"), node.number("y")
            repeat_x, repeat_y = node.flag("repeatx"), node.flag("repeaty")
            image = self._reading.image(node)
            return ImageLayer(image=image, repeat_x=repeat_x, repeat_y=repeat_y, **style)
        children = self._build_all(found.children, tilesets)
        pieces = [Sublayer(layer, mark.raw("as") == "cells") for layer, mark in children]
        if found.mark.raw("as") in ("tiles", "values") and can_fold(pieces, found.mark):
            return LayerMerger(self._map, tilesets, self._reading.budget).fold(
                pieces, found.mark, style
            )
        group = Group(**style)
        for piece in pieces:
            group.add(piece.layer)
        return group

    def _style(self, node: Node, mark: Metadata) -> dict[str, Any]:
        properties = self._reading.properties.read(node, node.text("class"), "layer")
        blend, mode = _BLEND_WORDS.get(normalize(mark.text("blend"))), node.text("mode", "normal")
        if blend is None or NEAREST_MODE.get(blend, blend) != mode:
            blend = blend_of(properties, mode)
        # A map of an exact size came from LDtk, where no layer is hidden for its name.
        editor_only = None if self._map.pixel_size is None else False
        return {
            "editor_only": mark.flag("editor_only") if mark.has("editor_only") else editor_only,
            "name": node.text("name"),
            "id": node.integer("id"),
            "class_name": node.text("class"),
            "visible": node.flag("visible", True),
            "opacity": node.number("opacity", 1),
            "tint": node.color("tintcolor"),
            "blend": blend,
            "offset": (node.number("offsetx"), node.number("offsety")),
            "parallax": (node.number("parallaxx", 1), node.number("parallaxy", 1)),
            "properties": properties,
            "place": node.place,
            "_as_read": source_node(node),
        }

    def _tile_layer(
        self, node: Node, data: CellData, style: dict[str, Any], tilesets: Tilesets
    ) -> TileLayer:
        tilemap = self._map
        if data.is_sparse:
            return self._layer_in_chunks(node, data, style, tilesets)
        if data.cost or tilemap.infinite:
            cells = data.decode()
        else:
            cells = np.zeros((tilemap.height, tilemap.width), np.uint32)
        origin = _area(node, data).topleft
        if self._reading.value_sets.tilesets:
            self._reading.value_sets.lend(distinct(cells), tilesets)
        try:
            layer = TileLayer(cells=cells, tilesets=tilesets, origin=origin, **style)
        except MapError:
            place = node.place.within(f"layer {style['name']!r}")
            cells = self._without_stale(cells, origin, tilesets, place)
            layer = TileLayer(cells=cells, tilesets=tilesets, origin=origin, **style)
        highest = max((value & ID_MASK for value in layer.values), default=0)
        tilemap.limits.check("tile_id", highest, node.place, "a tile id")
        return layer

    def _layer_in_chunks(
        self, node: Node, data: CellData, style: dict[str, Any], tilesets: Tilesets
    ) -> TileLayer:
        layer = TileLayer(cells=np.zeros((0, 0), np.uint32), tilesets=tilesets, **style)
        whole, place = _area(node, data), node.place.within(f"layer {style['name']!r}")
        chunks = layer._store_in_chunks(whole)
        for area, cells in data.decode_chunks():
            origin = area.x + whole.x - data.area.x, area.y + whole.y - data.area.y
            if self._reading.value_sets.tilesets:
                self._reading.value_sets.lend(distinct(cells), tilesets)
            try:
                layer._admit(cells, origin)
            except MapError:
                layer._admit(cells := self._without_stale(cells, origin, tilesets, place), origin)
            chunks.write(*origin, cells)
        highest = max(value & ID_MASK for value in layer.values)
        self._map.limits.check("tile_id", highest, node.place, "a tile id")
        return layer

    def _without_stale(self, cells: Cells, origin: Cell, tilesets: Tilesets, place: Place) -> Cells:
        """Report each id that no tileset has, at its first cell, and empty or mark its cells."""
        ids, stale, diagnostics = cells & ID_MASK, [], self._reading.diagnostics
        mark = None
        found = (each.tolist() for each in np.unique(ids, return_index=True, return_counts=True))
        for first, map_id, count in sorted((at, n, c) for n, at, c in zip(*found, strict=True)):
            try:
                _look_up(map_id, tilesets, diagnostics)
            except LookupError:
                y, x = divmod(first, ids.shape[1])
                where = place.within(f"cell ({x + origin[0]}, {y + origin[1]})")
                where = where.within(f"and {count - 1} more") if count > 1 else where
                remedy = "Erase or repaint it, or restore the tile to its tileset."
                fault = MapError(where, f"no tileset has tile id {map_id}", remedy)
                mark = diagnostics.stale_tile(fault, tilesets)
                stale.append(map_id)
            except MapError as error:
                mark = diagnostics.stale_tile(error, tilesets)
                stale.append(map_id)
        return np.where(np.isin(ids, stale), np.uint32(tilesets.cell(mark)), cells)

    def _object_layer(self, node: Node, style: dict[str, Any], tilesets: Tilesets) -> ObjectLayer:
        reading = self._reading
        order: Literal["topdown", "index"] = node.choice("draworder", ("topdown", "index"))
        layer = ObjectLayer(draw_order=order, color=node.color("color"), **style)
        for each in node.children("object", "objects"):
            try:
                if reading.value_sets.tilesets:
                    reading.value_sets.lend({each.integer("gid", 0, -(2**31), MAX_CELL)}, tilesets)
                template = []
                if each.has("template"):
                    from tilewright.formats.tiled.templates import template_of

                    template = [template_of(each, reading)]
                thing = layer.add(read_object(each, reading, tilesets, *template))
                if thing.tile is not None:
                    tile_id = tilesets.cell(thing.tile) & ID_MASK
                    reading.limits.check("tile_id", tile_id, each.place, "the object's tile id")
            except MapError as error:
                reading.diagnostics.add(error)
        return layer


def _look_up(map_id: int, tilesets: Tilesets, diagnostics: Diagnostics) -> None:
    """Raise `LookupError` for an id that no tileset has, or `MapError` if there is no telling."""
    try:
        tilesets.tile(map_id)
    except MapError as error:  # A sheet is unreadable, so only its declared size can tell.
        owner = [each for first, each in tilesets.numbered() if first <= map_id][-1]
        if not (owner.declared_count or (owner.image and owner.image.declared_size)):
            raise
        diagnostics.add(error)
        raise LookupError from None


def blend_of(properties: Properties, mode: str) -> Blend:
    """A layer's blend. The keyword `blend` beats Tiled's own mode."""
    said = LayerTraits.read(properties).blend, mode
    known = (_BLEND_WORDS.get(normalize(str(blend))) for blend in said)
    return next(filter(None, known), "normal")


def _area(node: Node, data: CellData) -> Rect:
    return data.area.moved(node.integer("x"), node.integer("y"))


def _layer_nodes(parent: Node) -> Iterator[tuple[str, Node]]:
    if isinstance(parent, XmlNode):
        yield from ((node.tag, node) for node in parent.named(*_KINDS))
        return
    for node in parent.children("", "layers"):
        kind = node.text("type", None).replace("tilelayer", "layer")
        if kind in _KINDS:
            yield kind, node
