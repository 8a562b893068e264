"""What a project defines once for all its levels."""

from typing import NamedTuple

from tilewright.errors import Place
from tilewright.formats.aseprite import LdtkAsepriteFile
from tilewright.formats.derived_images import AbsentImage, PaddedImage
from tilewright.formats.ldtk.layout import ListedLevel
from tilewright.formats.load_context import LoadContext
from tilewright.formats.nodes import JsonNode, load_json
from tilewright.model.images import Image
from tilewright.model.tiles import TileInfo, Tileset
from tilewright.model.values import Properties, Size


class TilesetDefinition(NamedTuple):
    """A project's tileset, with its size in tiles."""

    tileset: Tileset
    columns: int
    rows: int
    opaque: str
    """A "1" for each tile that has no clear pixel."""

    @property
    def drawable(self) -> bool:
        return not isinstance(self.tileset.image, AbsentImage)


class Definitions:
    """A project's tilesets, layers and level names."""

    def __init__(self, root: JsonNode, sources: LoadContext, levels: list[ListedLevel]) -> None:
        self.sources, self.file = sources, root.file
        defs = root.child("defs")
        if defs is None:
            raise root.error("this JSON has no defs, so it is not an LDtk project", "Name one.")
        self.grid_size = self.side(root, "defaultGridSize", 16)
        self.level_names = {
            level.node.text(key): level.name
            for level in levels
            for key in ("iid", "uid")
            if level.node.has(key)
        }
        self._layers = {node.text("uid"): node for node in defs.each("layers")}
        self._entities = {node.text("uid"): node for node in defs.each("entities")}
        self.sheets = {node.text("uid"): self._read_sheet(node) for node in defs.each("tilesets")}

    def side(self, node: JsonNode, field: str, default: int | None = None) -> int:
        side = node.integer(field, default, low=1)
        self.sources.limits.check("tile_side", side, node.place, field)
        return side

    def image(self, reference: str, place: Place, size: Size | None = None) -> Image:
        return self.sources.image(reference, place, None, size, LdtkAsepriteFile)

    def layer(self, instance: JsonNode) -> JsonNode:
        """A layer's definition. An instance repeats most of it, so it may be empty."""
        return self._layers.get(instance.text("layerDefUid")) or JsonNode({}, self.file)

    def entity(self, instance: JsonNode) -> JsonNode | None:
        return self._entities.get(instance.text("defUid"))

    def sheet(self, layer: JsonNode) -> TilesetDefinition | None:
        uid = layer.text("__tilesetDefUid")
        if uid and uid not in self.sheets:
            cause = f"layer {layer.text('__identifier')!r} uses tileset uid {uid}, which is not"
            raise layer.error(f"{cause} defined", "Choose the layer's tileset again in LDtk.")
        return self.sheets.get(uid)

    def meanings(self, layer: JsonNode) -> dict[int, TileInfo]:
        """An IntGrid's values. The name of a value's group is a true property."""
        definition, meanings = self.layer(layer), {}
        groups = {
            group.text("uid"): group.text("identifier")
            for group in definition.each("intGridValuesGroups")
        }
        for position, node in enumerate(definition.each("intGridValues"), 1):
            group, color = groups.get(node.text("groupUid")), node.color("color")
            properties: Properties = {"color": color} if color else {}
            properties |= {group: True} if group else {}
            value = node.integer("value", position, low=0)
            meanings[value] = TileInfo(node.text("identifier"), properties)
        return meanings

    def _read_sheet(self, node: JsonNode) -> TilesetDefinition:
        name, side = node.text("identifier"), self.side(node, "tileGridSize")
        margin, spacing = node.integer("padding", low=0), node.integer("spacing", low=0)
        size = node.integer("pxWid", low=0), node.integer("pxHei", low=0)
        # Unlike Tiled, LDtk counts a last column or row that the image holds only part of.
        columns, rows = (max(-((2 * margin - each) // (side + spacing)), 0) for each in size)
        self.sources.limits.check("tile_id", columns * rows, node.place, "the number of tiles")
        tileset = Tileset(
            name,
            side,
            side,
            margin=margin,
            spacing=spacing,
            declared_count=columns * rows,
            properties=dict.fromkeys(map(str, node.array("tags")), True),
            place=node.place,
        )
        tileset.image = self._image(node, tileset, size, (columns, rows))
        _read_tile_data(node, tileset)
        cache = node.raw("cachedPixelData")
        opaque = cache.get("opaqueTiles") if isinstance(cache, dict) else None
        return TilesetDefinition(tileset, columns, rows, opaque if isinstance(opaque, str) else "")

    def _image(
        self, node: JsonNode, tileset: Tileset, size: tuple[int, int], shape: tuple[int, int]
    ) -> Image:
        if not node.has("relPath") or 0 in shape:
            lack = "uses the icons built into LDtk" if node.has("embedAtlas") else "has no image"
            remedy = "Give it an image file in LDtk, or hide the layers that use it."
            return AbsentImage(size, node.error(f"tileset {tileset.name!r} {lack}", remedy))
        file = self.image(node.text("relPath"), node.place, size)
        if tileset._shape_in(size) != shape:
            step, spare = tileset.tile_width + tileset.spacing, tileset.margin - tileset.spacing
            size = shape[0] * step + spare, shape[1] * step + spare
        return PaddedImage(file, size, self.sources.limits, node.place)


def _read_tile_data(node: JsonNode, tileset: Tileset) -> None:
    for tag in node.each("enumTags"):
        name = tag.text("enumValueId")
        for tile_id in tag.array("tileIds"):
            # LDtk keeps the tags of tiles that were cropped off the image.
            if type(tile_id) is int and 0 <= tile_id < tileset.declared_count:
                tileset.info(tile_id).properties[name] = True
    for entry in node.each("customData"):
        if 0 <= (tile_id := entry.integer("tileId", None)) < tileset.declared_count:
            text = entry.text("data")
            tileset.info(tile_id).properties.update(_members(text), custom_data=text)


def _members(text: str) -> Properties:
    """The simple members of custom data that is a JSON object."""
    try:
        members = load_json(text).items()
    except (ValueError, AttributeError, RecursionError):
        return {}
    return {name: value for name, value in members if isinstance(value, str | int | float)}
