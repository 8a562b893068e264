"""A whole map as a tree of parts."""

from typing import Any

from tilewright.formats.nodes import XmlNode
from tilewright.formats.tiled.source_nodes import origin_of
from tilewright.formats.tiled.writing.cell_data import chunk_size_of
from tilewright.formats.tiled.writing.layers import LayerWriter
from tilewright.formats.tiled.writing.parts import Part
from tilewright.formats.tiled.writing.properties import add_properties
from tilewright.formats.tiled.writing.tiled_file import TiledFile
from tilewright.formats.tiled.writing.tilesets import reference_to, tileset_part
from tilewright.model.grids import IsometricGrid, SquareGrid, StaggeredGrid
from tilewright.model.tilemap import TileMap

VERSION = "1.10"  # Of Tiled's formats.


def map_part(tilemap: TileMap, target: TiledFile, name: str | None = None) -> Part:
    """`name` is for a map that must keep its own, rather than take its file's."""
    origin = origin_of(tilemap.source._as_read)
    # The version of an older JSON file describes a layout that is not the one written here.
    version = origin.raw("version") if isinstance(origin, XmlNode) and not target.is_json else None
    part = Part("map", origin, {"version": version or VERSION}, place=tilemap.place)
    part.put("class", tilemap.class_name, "")
    part.fields |= _geometry(tilemap, part)
    for axis, at in zip("xy", tilemap.parallax_origin, strict=True):
        part.put(f"parallaxorigin{axis}", at, 0)
    part.put_color("backgroundcolor", tilemap.background)
    target.add_settings(part)

    for first_id, tileset in tilemap.tilesets.numbered():
        target.tilesets.add(tileset, first_id)
    listed = set(tilemap.tilesets)
    used = tilemap.tiles_in_use()
    shown = {tile.tileset.image for tile in used}
    target.unused = {each.image for each in listed if each.image and each.image not in shown}
    for tile in used:
        if tile.tileset in listed:  # A sheet may be in use beyond its declared size.
            target.tilesets.cell(tile)
    references = {tileset: reference_to(tileset, target) for tileset in tilemap.tilesets}

    writer = LayerWriter(tilemap, part, target, chunk_size_of(origin) if tilemap.infinite else None)
    defaults = target.reading.properties.defaults(tilemap.class_name, "map")
    add_properties(part, tilemap.properties, target, defaults, _metadata(tilemap) | {"name": name})
    layers = list(writer.parts())
    part.fields |= {"nextlayerid": writer.layer_ids.next, "nextobjectid": writer.object_ids.next}

    for first_id, tileset in target.tilesets.numbered():
        if tileset not in references:
            references[tileset] = reference_to(tileset, target)
        if references[tileset]:
            entry = Part("tileset", None, {"firstgid": 0, "source": references[tileset]})
        else:
            values = writer.value_sets.get(tileset)
            entry = tileset_part(tileset, target, {"values": values} if values else None)
        entry.fields["firstgid"] = first_id
        part.children.append(entry)
    part.children += layers
    return part


def _geometry(tilemap: TileMap, part: Part) -> dict[str, Any]:
    grid = tilemap.grid
    fields: dict[str, Any] = {"orientation": grid.orientation}
    if isinstance(grid, SquareGrid):
        fields["renderorder"] = grid.render_order
    elif part.origin is None:
        fields["renderorder"] = "right-down"
    fields |= {"width": tilemap.width, "height": tilemap.height}
    fields |= {"tilewidth": grid.tile_width, "tileheight": grid.tile_height}
    fields["infinite"] = bool(tilemap.infinite)
    if isinstance(grid, SquareGrid) and grid.skew is not None:
        fields["skewx"], fields["skewy"] = grid.skew
    if isinstance(grid, StaggeredGrid):
        fields |= {} if grid.side is None else {"hexsidelength": grid.side}
        fields |= {"staggeraxis": grid.axis, "staggerindex": grid.shifted}
    return fields


def _metadata(tilemap: TileMap) -> dict[str, Any]:
    grid = tilemap.grid
    rows = grid.rows if isinstance(grid, IsometricGrid) and grid.rows != tilemap.height else None
    is_usual = tilemap.clip_to_bounds == (tilemap.pixel_size is not None)
    return {
        "size": tilemap.pixel_size,
        "rows": rows,
        "clip": None if is_usual else tilemap.clip_to_bounds,
    }
