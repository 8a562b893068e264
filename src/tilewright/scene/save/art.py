"""Finding the tiles, tilesets and images that a save names, in a scene."""

from collections.abc import Callable
from typing import Any

import msgspec

from tilewright.model.baseline import baseline_of
from tilewright.model.tiles import Tile, Tileset
from tilewright.model.world import Room
from tilewright.scene.poses import first_picture
from tilewright.scene.save.context import SceneParts
from tilewright.scene.save.errors import NoLongerFits
from tilewright.scene.save.format import Count, Save, TileRef
from tilewright.scene.save.tiles import TileReader


def games_tilesets(parts: SceneParts) -> list[Tileset]:
    """Those in use that no map began with."""
    rooms, entities = parts.rooms.loaded, parts.registry.by_key.values()
    tiles = [first_picture(each.image) for each in entities]
    tiles += [thing.tile for room in rooms for thing in room.tilemap.objects]
    used = [each for room in rooms for each in room.tilemap.tilesets]
    used += [tile.tileset for tile in tiles if isinstance(tile, Tile)]
    maps_own = {each for room in rooms for each in baseline_of(room.tilemap).tilesets}
    originals = dict.fromkeys(each._original for each in used)
    return [each for each in originals if each not in maps_own]


def tile_reader(
    parts: SceneParts, save: Save, room_of: Callable[[str], Room], games_own: list[Tileset]
) -> TileReader:
    def tilesets_of(key: str) -> list[Tileset]:
        """A room's own first. Another may have taken the tileset over, or lent it."""
        try:
            rooms = [room_of(key)]
        except NoLongerFits:
            rooms = []
        rooms += parts.rooms.loaded
        found = [each for room in rooms for each in baseline_of(room.tilemap).tilesets]
        if save.from_format_1:
            found += games_tilesets(parts)
        return list(dict.fromkeys(found))

    return TileReader(save, tilesets_of, games_own, parts.art, parts.limits)


def art_resolvers(tiles: TileReader) -> dict[str, Callable[[Any], object]]:
    """Those for tiles, tilesets and images."""
    return {
        "tile": lambda ref: tiles.tile(msgspec.convert(ref, TileRef)),
        "tileset": lambda index: tiles.tileset(msgspec.convert(index, Count)),
        "image": tiles.image,
    }
