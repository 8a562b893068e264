"""A map or world as plain data."""

import math
from pathlib import Path
from typing import Any

from tilewright.model.layers import Layer
from tilewright.model.objects import EntityRef
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tile, Tileset
from tilewright.model.values import Color
from tilewright.model.world import World

Description = dict[str, Any]
"""A summary of a map or world, in the types that JSON has."""


def describe(source: TileMap | World) -> Description:
    """A summary that `json.dumps` accepts. `"layers"` runs bottom to top, without groups."""
    if isinstance(source, TileMap):
        return _describe_map(source)
    rooms = [(room, _describe_map(room.tilemap)) for room in World.of(source)]
    return {
        "rect": list(source.rect),
        "properties": plain_data(source.properties),
        "rooms": [
            {key: value for key, value in summary.items() if key != "layers"}
            | {"name": room.name, "rect": list(room.rect)}
            for room, summary in rooms
        ],
        "layers": [
            layer | {"room": room.name} for room, summary in rooms for layer in summary["layers"]
        ],
    }


def plain_data(value: object) -> Any:
    """A property's value in the types that JSON has."""
    if isinstance(value, dict):
        return {name: plain_data(member) for name, member in value.items()}
    if isinstance(value, Color | Path) or (isinstance(value, float) and not math.isfinite(value)):
        return str(value)
    if isinstance(value, Tile):
        return {"tileset": value.tileset.name, "id": value.id}
    if isinstance(value, EntityRef):
        return value._asdict()
    if isinstance(value, list | tuple):
        return [plain_data(item) for item in value]
    return value


def _describe_map(tilemap: TileMap) -> Description:
    return {
        "orientation": tilemap.grid.orientation,
        "size": list(tilemap.area.size),
        "tile_size": [tilemap.grid.tile_width, tilemap.grid.tile_height],
        "infinite": tilemap.infinite,
        "rect": list(tilemap.rect),
        "background": plain_data(tilemap.background),
        "class": tilemap.class_name,
        "properties": plain_data(tilemap.properties),
        "tilesets": [_describe_tileset(*entry) for entry in tilemap.tilesets.numbered()],
        "layers": [_describe_layer(layer) for layer in tilemap.layers],
    }


def _describe_tileset(first_id: int, tileset: Tileset) -> Description:
    image = tileset.image
    # A description needs no image file.
    counted = image is None or tileset.declared_count or image.declared_size
    return {
        "name": tileset.name,
        "first_id": first_id,
        "tile_size": [tileset.tile_width, tileset.tile_height],
        "tiles": len(tileset) if counted else None,
        "animations": len(tileset.animations),
        "image": tileset.image_name,
    }


def _describe_layer(layer: Layer) -> Description:
    return {
        "name": layer.name,
        "kind": layer.kind,
        "count": layer.count,
        "path": layer.path,
        "visible": layer.shown,
        "opacity": layer.total_opacity,
        "tint": str(layer.total_tint),
        "blend": layer.blend,
        "offset": list(layer.total_offset),
        "parallax": list(layer.total_parallax),
        "words": [word for word in ("y_sort", "above", "fixed") if getattr(layer, word)],
        "class": layer.class_name,
        "properties": plain_data(layer.properties),
    }
