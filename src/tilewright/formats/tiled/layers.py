"""A map's layers and groups."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import numpy as np

from tilewright.formats.nodes import Node, XmlNode
from tilewright.formats.tiled.cell_data import CellData
from tilewright.formats.tiled.reading import Reading
from tilewright.formats.tiled.shapes import read_object
from tilewright.formats.tiled.templates import template_of
from tilewright.limits import MAX_COORDINATE, check_nesting
from tilewright.model import words
from tilewright.model.cells import ID_MASK
from tilewright.model.layers import BLENDS, Group, ImageLayer, Layer
from tilewright.model.objects import ObjectLayer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.values import Rect

_KINDS = ("layer", "objectgroup", "imagelayer", "group")
_BLEND_WORDS = {words.plain(blend): blend for blend in BLENDS}


class _Found(NamedTuple):
    kind: str
    node: Node
    data: CellData | None
    children: list["_Found"]


class LayerReader:
    def __init__(self, tilemap: TileMap, reading: Reading) -> None:
        self._map, self._reading = tilemap, reading

    def read(self, root: Node) -> None:
        # Every size is checked before the first layer is decoded.
        for found in list(self._survey(root, 0)):
            self._map.layers.add(self._build(found))

    def _survey(self, parent: Node, depth: int) -> Iterator[_Found]:
        check_nesting(depth, parent.place, "groups")
        for kind, node in _layer_nodes(parent):
            self._reading.budget.spend("layers", 1, node.place)
            data = self._measure(node) if kind == "layer" else None
            children = list(self._survey(node, depth + 1)) if kind == "group" else []
            yield _Found(kind, node, data, children)

    def _measure(self, node: Node) -> CellData:
        tilemap = self._map
        data = CellData(node, tilemap.width, tilemap.height)
        blank = 0 if tilemap.infinite else tilemap.width * tilemap.height
        place = node.place.within(f"layer {node.text('name')!r}")
        self._reading.budget.spend("cells", data.cost or blank, place)
        if max(map(abs, tilemap.grid.bounds(_area(node, data)).edges)) > MAX_COORDINATE:
            cause = f"the layer has cells more than {MAX_COORDINATE:,} pixels from the origin"
            raise node.error(cause, "Move them closer, or split the map into a world.")
        return data

    def _build(self, found: _Found) -> Layer:
        node, style = found.node, self._style(found.node)
        if found.data is not None:
            return self._tile_layer(node, found.data, style)
        if found.kind == "objectgroup":
            return self._object_layer(node, style)
        if found.kind == "imagelayer":
            if isinstance(node, XmlNode) and not node.has("offsetx"):  # Before Tiled 0.15.
                style["offset"] = node.number("x"), node.number("y")
            repeat_x, repeat_y = node.flag("repeatx"), node.flag("repeaty")
            image = self._reading.image(node)
            return ImageLayer(image=image, repeat_x=repeat_x, repeat_y=repeat_y, **style)
        group = Group(**style)
        for child in found.children:
            group.add(self._build(child))
        return group

    def _style(self, node: Node) -> dict[str, Any]:
        properties = self._reading.properties.read(node, node.text("class"), "layer")
        blends = words.value_of("blend", properties), node.text("mode")
        known = (_BLEND_WORDS.get(words.plain(str(blend))) for blend in blends)
        return {
            "name": node.text("name"),
            "id": node.integer("id"),
            "class_name": node.text("class"),
            "visible": node.flag("visible", True),
            "opacity": node.number("opacity", 1),
            "tint": node.color("tintcolor"),
            "blend": next(filter(None, known), "normal"),
            "offset": (node.number("offsetx"), node.number("offsety")),
            "parallax": (node.number("parallaxx", 1), node.number("parallaxy", 1)),
            "properties": properties,
            "place": node.place,
        }

    def _tile_layer(self, node: Node, data: CellData, style: dict[str, Any]) -> TileLayer:
        tilemap = self._map
        if data.cost or tilemap.infinite:
            cells = data.decode()
        else:
            cells = np.zeros((tilemap.height, tilemap.width), np.uint32)
        origin = _area(node, data).topleft
        layer = TileLayer(cells=cells, tilesets=tilemap.tilesets, origin=origin, **style)
        highest = max((value & ID_MASK for value in layer.values), default=0)
        tilemap.limits.check("tile_id", highest, node.place, "a tile id")
        return layer

    def _object_layer(self, node: Node, style: dict[str, Any]) -> ObjectLayer:
        reading, tilesets = self._reading, self._map.tilesets
        order: Literal["topdown", "index"] = node.choice("draworder", ("topdown", "index"))
        layer = ObjectLayer(draw_order=order, color=node.color("color"), **style)
        for each in node.children("object", "objects"):
            template = [template_of(each, reading)] if each.has("template") else []
            thing = layer.add(read_object(each, reading, tilesets, *template))
            if thing.tile is not None:
                tile_id = tilesets.cell(thing.tile) & ID_MASK
                reading.limits.check("tile_id", tile_id, each.place, "the object's tile id")
        return layer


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
