"""Tilesets: a reference to one's own file while that file is still right, else all of it."""

from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import Any

from tilewright.errors import MapError
from tilewright.formats.conversion.output import Output
from tilewright.formats.tiled import built_in
from tilewright.formats.tiled.source_nodes import origin_of, tile_nodes
from tilewright.formats.tiled.tilesets import built_in_tileset, milliseconds, tileset_at
from tilewright.formats.tiled.wang_sets import terrain_corners
from tilewright.formats.tiled.writing.objects import object_part
from tilewright.formats.tiled.writing.parts import LAYER_DEFAULTS, Part
from tilewright.formats.tiled.writing.properties import add_properties
from tilewright.formats.tiled.writing.tiled_file import TiledFile
from tilewright.formats.tiled.writing.wang_sets import add_terrains, add_wang_sets
from tilewright.model.animation import MAX_DURATION, Animation
from tilewright.model.objects import as_object
from tilewright.model.tiles import TileInfo, Tileset


def reference_to(tileset: Tileset, target: TiledFile) -> str | None:
    """The name of the tileset's own file, if a reader of the target would get the same from it."""
    is_built_in = tileset.path is None and isinstance(tileset.image, built_in.AutomapSheet)
    if not (tileset.path or is_built_in) or tileset.source._as_read is None:
        return None
    trial = copy(target)
    trial.output = Output(target.path, target.output.limits, target.output.guard)
    with suppress(MapError):
        if tileset.path is None:
            saved = built_in_tileset(tileset.place, target.reading)
        else:
            saved = tileset_at(tileset.path, tileset.place, target.reading)
        if tileset_part(saved, trial) == tileset_part(tileset, trial):
            # Templates then lead to the very tiles that their objects have.
            target.reading.sources.tilesets[tileset.path or Path(built_in.TILESET)] = tileset
            return target.relative(tileset.path) if tileset.path else built_in.TILESET
    return None


def tileset_part(tileset: Tileset, target: TiledFile, extra: dict[str, Any] | None = None) -> Part:
    origin = origin_of(tileset.source._as_read)
    part = Part("tileset", origin, place=tileset.place)
    part.fields = dict.fromkeys(["firstgid", "version", "tiledversion"]) | {"name": tileset.name}
    part.put("class", tileset.class_name, "")
    part.fields |= {"tilewidth": tileset.tile_width, "tileheight": tileset.tile_height}
    part.put("spacing", tileset.spacing, 0)
    part.put("margin", tileset.margin, 0)
    part.fields |= _counts(tileset, origin.integer("columns") if origin else 0)
    part.put("objectalignment", tileset.object_alignment, "unspecified")
    part.put("tilerendersize", tileset.render_size, "tile")
    part.put("fillmode", tileset.fill_mode, "stretch")
    if any(tileset.offset):
        part.add("tileoffset", x=tileset.offset[0], y=tileset.offset[1])
    target.add_settings(part)

    made = target.add_image(part, tileset.image, tileset.name)
    file = made or (tileset.image and tileset.image.path)
    if extra is None and file and file.name != tileset.image_name:
        extra = {"image": file.name, "made_from": tileset.image_name}
    defaults = target.reading.properties.defaults(tileset.class_name, "tileset")
    add_properties(part, tileset.properties, target, defaults, extra)
    has_terrains = add_terrains(part, tileset.wang_sets, target)

    nodes = {node.integer("id"): node for node in tile_nodes(origin)} if origin else {}
    animations = tileset.animations
    # Tiled shows a collection in the order of its file.
    for tile_id in dict.fromkeys([*nodes, *sorted({*tileset.tiles, *animations})]):
        tile = Part("tile", nodes.get(tile_id), {"id": tile_id}, place=tileset.place)
        if tile_id in tileset.tiles or tile_id in animations:
            _fill_tile(tile, tileset, animations.get(tile_id), target)
            is_old = has_terrains and tile.origin
            tile.fields["terrain"] = terrain_corners(nodes[tile_id]) if is_old else None
            if tile.origin or tile.children or len(tile.stated()) > 1:
                part.children.append(tile)
    add_wang_sets(part, tileset.wang_sets[has_terrains:], target)
    return part


def _counts(tileset: Tileset, columns_read: int) -> dict[str, int | None]:
    """Found without opening the image, which may be missing."""
    if tileset.image is None:
        return {"tilecount": len(tileset), "columns": columns_read}
    if size := tileset.image.declared_size:
        return {"tilecount": len(tileset), "columns": tileset._shape_in(size)[0]}
    return {"tilecount": tileset.declared_count or None, "columns": columns_read or None}


def _fill_tile(
    part: Part, tileset: Tileset, animation: Animation | None, target: TiledFile
) -> None:
    tile_id = part.fields["id"]
    info = tileset.tiles.get(tile_id) or TileInfo()
    part.put_class(info.class_name)
    part.fields |= zip(("x", "y", "width", "height"), info.image_rect or [None] * 4, strict=True)
    part.put("probability", info.probability, 1)

    reader, group = target.reading.properties, part.origin and part.origin.child("objectgroup")
    on_group = reader.own(group) if group else {}
    on_group = {name: value for name, value in on_group.items() if name in info.properties}
    extra = None
    if animation is not None and animation.hz != 1000:
        extra = {"hz": animation.hz, "ticks": animation.durations}
    inherited = reader.defaults(info.class_name, "tile") | on_group
    add_properties(part, target.properties_of(info), target, inherited, extra)
    target.add_image(part, info.image, f"{tileset.name}-{tile_id}")
    if info.shapes or group:
        shapes = part.add("objectgroup", **({} if group else {"draworder": "index"}))
        for name, default in LAYER_DEFAULTS.items():
            shapes.put(name, shapes.stated().get(name), default)
        add_properties(shapes, on_group, target)
        highest = max((shape.id for shape in info.shapes), default=0)
        for number, shape in enumerate(map(as_object, info.shapes), highest + 1):
            shapes.children.append(object_part(shape, shape.id or number, target))
    frames = _frames(part, tileset, animation)
    part.add_list(
        "animation", [Part("frame", None, {"tileid": a, "duration": b}) for a, b in frames]
    )


def _frames(tile: Part, tileset: Tileset, animation: Animation | None) -> list[tuple[int, int]]:
    """Each frame's tile id and milliseconds."""
    tile_id = tile.fields["id"]
    if animation is not None:
        durations = milliseconds(animation)
        return list(zip(animation.frames, (min(ms, MAX_DURATION) for ms in durations), strict=True))
    if tile.origin is not None and tileset.image and tile_id >= tileset.declared_count > 0:
        # The reader passes over the animation of a tile that was cropped off its sheet.
        kept = tile.origin.children("animation/frame", "animation")
        return [(frame.integer("tileid"), frame.integer("duration")) for frame in kept]
    return []
