"""What the parts of the Tiled reader share while they read one map."""

import binascii
from pathlib import Path

from tilewright.errors import Place
from tilewright.formats.aseprite import TiledAsepriteFile
from tilewright.formats.images import ImageFile
from tilewright.formats.load_context import LoadContext
from tilewright.formats.nodes import Node, XmlNode
from tilewright.formats.tiled import built_in, map_images
from tilewright.formats.tiled.merging import ValueSets
from tilewright.formats.tiled.project import find_project
from tilewright.formats.tiled.properties import PropertyReader, listed
from tilewright.formats.tiled.source_nodes import origin_of, tile_nodes
from tilewright.model.images import Image
from tilewright.model.objects import MapObject
from tilewright.model.tiles import Tile, Tileset
from tilewright.model.values import Color, Properties

_FILE_KINDS = ("map", "tileset", "template")


class ReaderContext:
    """The state of reading one Tiled file: its project, templates and value sets."""

    def __init__(self, path: Path, sources: LoadContext) -> None:
        self.sources, self.limits = sources, sources.limits
        self.budget, self.diagnostics = sources.files.budget, sources.diagnostics
        self._project = find_project(path, sources)
        self.properties = PropertyReader(self._project, self.budget)
        self.templates: dict[Path, MapObject] = {}
        self._stated: dict[Tileset, dict[int, set[str]]] = {}
        self.value_sets = ValueSets()

    def follow(self, node: Node, field: str) -> Path:
        return self.sources.files.locate(node.text(field, None), node.place)

    def document(self, path: Path, kind: str, wanted_at: Place) -> Node:
        root = self.sources.document(path, kind, wanted_at)
        expect_kind(root, kind)
        return root

    def passed_on(self, tile: Tile, properties: Properties, class_name: str) -> Properties:
        """Those of a tile's properties that an object of a class inherits.

        As in Tiled, its class replaces the tile's. One that the project lacks, such as `actor`,
        has no defaults to replace them with.
        """
        if not self._project.defines(class_name, "object"):
            return properties
        defaults = self.properties.defaults(tile.class_name, "tile")
        if not defaults:
            return properties
        if tile.tileset not in self._stated:
            origin = origin_of(tile.tileset.source._as_read)
            self._stated[tile.tileset] = {
                node.integer("id"): {name for name, _ in listed(node)}
                for node in (tile_nodes(origin) if origin else ())
            }
        stated = self._stated[tile.tileset].get(tile.id, ())
        return {
            name: value
            for name, value in properties.items()
            if name in stated or name not in defaults or value != defaults[name]
        }

    def image(self, owner: Node) -> Image | None:
        """The image of a tileset, a tile or an image layer."""
        if not isinstance(owner, XmlNode):
            node, source, key, prefix = owner, "image", "transparentcolor", "image"
        elif element := owner.child("image"):
            node, source, key, prefix = element, "source", "trans", ""
        else:
            return None
        width, height = (node.integer(prefix + side) for side in ("width", "height"))
        size = (width, height) if width > 0 and height > 0 else None
        color_key = _color_key(node.text(key))
        if built_in.is_named(node.text(source), built_in.SHEET):
            return built_in.AutomapSheet()
        if node.has(source):
            path = self.follow(node, source)
            if path.suffix.lower() in map_images.SUFFIXES:
                return map_images.MapImage(path, self.sources, node.place, color_key, size)
            return self.sources.image_at(path, node.place, color_key, size, TiledAsepriteFile)
        if not isinstance(node, XmlNode) or (data := node.child("data")) is None:
            return None
        try:
            embedded = binascii.a2b_base64(data.content)
        except ValueError as error:
            raise data.error(f"the embedded image is not valid base64: {error}") from None
        return ImageFile(embedded, self.sources.files, node.place, color_key, size)


def _color_key(text: str) -> Color | None:
    return Color.parse(f"#{text.removeprefix('#')}")


def class_of(node: Node) -> str:
    """The class of a tile or an object. Only Tiled 1.9 calls it `class`."""
    return node.text("class") or node.text("type")


def expect_kind(root: Node, kind: str) -> None:
    found = root.tag if isinstance(root, XmlNode) else root.text("type", kind)
    if found != kind:
        what = f"a {found}" if found in _FILE_KINDS else f"something else ({found[:40]!r})"
        raise root.error(f"expected a Tiled {kind}, but this is {what}", f"Name a {kind} file.")
