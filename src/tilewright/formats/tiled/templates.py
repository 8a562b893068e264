"""Object templates."""

from pathlib import Path

from tilewright.errors import Place
from tilewright.formats.nodes import Node
from tilewright.formats.tiled.context import ReaderContext
from tilewright.formats.tiled.objects import read_template_object
from tilewright.formats.tiled.tilesets import add_tilesets
from tilewright.model.objects import MapObject
from tilewright.model.tilesets import Tilesets


def template_of(instance: Node, reading: ReaderContext) -> MapObject:
    return template_at(reading.follow(instance, "template"), instance.place, reading)


def template_at(path: Path, wanted_at: Place, reading: ReaderContext) -> MapObject:
    if path not in reading.templates:
        root = reading.document(path, "template", wanted_at)
        node = root.child("object")
        if node is None:
            raise root.error("the template has no object")
        if node.has("template"):
            raise node.error("a template cannot itself use a template", "Detach it from that one.")
        # Its gid counts in its own tileset, which the map need not list.
        tilesets, listed = Tilesets(), root.child("tileset")
        add_tilesets([listed] if listed else [], tilesets, reading)
        reading.templates[path] = read_template_object(node, reading, tilesets)
        reading.templates[path].template = path
    return reading.templates[path]
