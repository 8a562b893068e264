"""The reader of TMX and TMJ maps."""

from typing import Literal, get_args

from tilewright.formats.load_context import LoadContext
from tilewright.formats.nodes import JsonNode, Node, XmlNode
from tilewright.formats.tiled.context import ReaderContext, expect_kind
from tilewright.formats.tiled.layers import LayerReader
from tilewright.formats.tiled.metadata import Metadata
from tilewright.formats.tiled.properties import metadata_of
from tilewright.formats.tiled.source_nodes import source_node
from tilewright.formats.tiled.tilesets import add_tilesets
from tilewright.limits import MAX_COORDINATE, Limits
from tilewright.model.grids import Grid, IsometricGrid, RenderOrder, SquareGrid, StaggeredGrid
from tilewright.model.source import SourceInfo
from tilewright.model.tilemap import TileMap
from tilewright.model.values import Cell

_ORIENTATIONS = ("orthogonal", "isometric", "staggered", "hexagonal", "oblique")


def read_map(root: XmlNode | JsonNode, sources: LoadContext) -> TileMap:
    expect_kind(root, "map")
    if isinstance(root, JsonNode) and not root.has("layers"):
        raise root.error("this JSON has no layers, so it is not a Tiled map", "Name a map file.")
    reading = ReaderContext(root.file, sources)
    width, height = root.integer("width", None, low=0), root.integer("height", None, low=0)
    mark = metadata_of(root)
    tilemap = TileMap(
        width,
        height,
        _read_grid(root, mark.integer("rows", height), sources.limits),
        name=mark.text("name", root.file.stem),
        infinite=root.flag("infinite"),
        background=root.color("backgroundcolor"),
        parallax_origin=(root.number("parallaxoriginx"), root.number("parallaxoriginy")),
        class_name=root.text("class"),
        path=root.file,
        limits=sources.limits,
        source=SourceInfo(lasting_ids=True, _as_read=source_node(root)),
    )
    if max(map(abs, tilemap.rect.edges)) > MAX_COORDINATE:
        cause = f"the map is too large: more than {MAX_COORDINATE:,} pixels across"
        raise root.error(cause, "Split it into the rooms of a world.")
    add_tilesets(root.children("tileset", "tilesets"), tilemap.tilesets, reading)
    reading.properties.tilesets = tilemap.tilesets
    tilemap.properties = reading.properties.read(root, root.text("class"), "map")
    tilemap.pixel_size = _exact_size(tilemap, mark)
    tilemap.clip_to_bounds = mark.flag("clip", tilemap.pixel_size is not None)
    LayerReader(tilemap, reading).read(root)
    return tilemap


def _exact_size(tilemap: TileMap, mark: Metadata) -> Cell | None:
    """That of the LDtk level that the map was made from, unless it has since been resized."""
    width, height = map(int, mark.numbers("size", 2, (0, 0)))
    cells = -(-width // tilemap.grid.tile_width), -(-height // tilemap.grid.tile_height)
    fits = mark.has("size") and cells == (tilemap.width, tilemap.height)
    return (width, height) if fits and min(width, height) > 0 else None


def _read_grid(root: Node, rows: int, limits: Limits) -> Grid:
    width, height = root.integer("tilewidth", None, low=1), root.integer("tileheight", None, low=1)
    limits.check("tile_side", max(width, height), root.place, "the tile size")
    orientation = root.choice("orientation", _ORIENTATIONS)
    if orientation == "isometric":
        return IsometricGrid(width, height, rows)
    if orientation in ("orthogonal", "oblique"):
        order = root.choice("renderorder", get_args(RenderOrder))
        if orientation == "orthogonal":
            return SquareGrid(width, height, order)
        skew = root.integer("skewx"), root.integer("skewy")
        limits.check("tile_side", max(map(abs, skew)), root.place, "the skew")
        if skew[0] * skew[1] == width * height:
            raise root.error("skewx and skewy flatten the map to a line", "Change one of them.")
        return SquareGrid(width, height, order, skew)
    side = root.integer("hexsidelength", low=0) if orientation == "hexagonal" else None
    limits.check("tile_side", side or 0, root.place, "hexsidelength")
    axis: Literal["x", "y"] = root.choice("staggeraxis", ("y", "x"))
    grid = StaggeredGrid(width, height, axis, root.choice("staggerindex", ("odd", "even")), side)
    if min(grid.pitch) < 1:
        raise root.error(f"tiles of {width}x{height} are too small to stagger", "Enlarge them.")
    return grid
