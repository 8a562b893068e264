"""What a file said of a map, tileset, layer or object, kept so that saving loses none of it."""

from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple

from lxml import etree

from tilewright.formats.nodes import JsonNode, Node, XmlNode, parse

# These have copies of their own, or are cells.
_BULK_TAGS = {"tileset", "layer", "objectgroup", "imagelayer", "group", "object", "data"}
_BULK_KEYS = {"tilesets", "layers", "objects", "data", "chunks"}


class SourceNode(NamedTuple):
    """A copy of one element as plain data, which does not keep its document in memory."""

    file: Path
    content: bytes | dict[str, Any]


def source_node(node: Node) -> SourceNode:
    if isinstance(node, JsonNode):
        return SourceNode(node.file, {k: v for k, v in node.fields.items() if k not in _BULK_KEYS})
    assert isinstance(node, XmlNode)
    element = whole = node.element
    if whole.tag not in ("object", "tileset"):
        element, stubbed = _stub(whole), set()
        for child in whole.iterchildren(etree.Element):
            if child.tag not in _BULK_TAGS:
                element.append(deepcopy(child))
            elif child.tag not in stubbed:  # One of each marks where the others belong.
                element.append(_stub(child))
                stubbed.add(child.tag)
    return SourceNode(node.file, etree.tostring(element, with_tail=False))


def _stub(element: Any) -> etree._Element:
    return etree.Element(element.tag, element.attrib, element.nsmap)


def origin_of(as_read: object) -> Node | None:
    """The node in a model object's `as_read`, if it came from Tiled."""
    if not isinstance(as_read, SourceNode):
        return None
    file, content = as_read
    return parse(content, file) if isinstance(content, bytes) else JsonNode(content, file)


def tile_nodes(tileset: Node) -> Iterator[Node]:
    """What a tileset says of each of its tiles."""
    old_tables = ("tiles", "tileproperties")
    if not isinstance(tileset, JsonNode) or not any(
        isinstance(tileset.raw(table), dict) for table in old_tables
    ):
        yield from tileset.children("tile", "tiles")
        return
    # Before Tiled 1.2, JSON had three tables keyed by tile id.
    tiles, properties, types = (
        tileset.child(name) or JsonNode({}, tileset.file)
        for name in (*old_tables, "tilepropertytypes")
    )
    for key in tiles.fields | properties.fields:
        extra = {"id": key, "properties": properties.raw(key), "propertytypes": types.raw(key)}
        tile = tiles.child(key)
        yield JsonNode((tile.fields if tile else {}) | extra, tileset.file, f"{tiles.path}.{key}")
