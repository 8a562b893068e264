"""Images that cannot be drawn, and tiles that their images no longer have."""

from collections.abc import Iterator

import numpy as np

from tilewright.errors import MapError, Place
from tilewright.formats.sheets import NoSheet
from tilewright.model.cell_layer import CellLayer
from tilewright.model.cells import ID_MASK
from tilewright.model.images import Image
from tilewright.model.layers import ImageLayer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tile
from tilewright.model.world import World


def unreadable_images(world: World) -> Iterator[MapError]:
    for image in dict.fromkeys(image for room in world for image in _images(room.tilemap)):
        # A file that cannot name its sheet is not at fault for that.
        if image is not None and not isinstance(image, NoSheet) and (error := _fault(image)):
            yield error


def stale_tiles(world: World) -> Iterator[MapError]:
    """Tiles that their image no longer has: one problem for each on each layer."""
    for room in world:
        tilemap = room.tilemap
        for layer in tilemap.layers.of(TileLayer):
            for map_id in sorted({value & ID_MASK for value in layer.values}):
                if error := _lack(tilemap.tilesets.tile(map_id)):
                    yield from at_first_cell(layer, map_id, error.cause, error.remedy)
        for thing in tilemap.objects:
            if error := _lack(thing.tile):
                yield MapError(thing.place.within(f"object {thing.id}"), error.cause, error.remedy)


def at_first_cell(layer: CellLayer, map_id: int, cause: str, remedy: str) -> Iterator[MapError]:
    rows, columns = np.nonzero(layer.cells & ID_MASK == map_id)
    if len(rows):
        place = cell_place(layer, layer.origin[0] + columns[0], layer.origin[1] + rows[0])
        yield MapError(
            place.within(f"and {len(rows) - 1} more") if rows[1:].size else place, cause, remedy
        )


def cell_place(layer: CellLayer, x: int, y: int) -> Place:
    return layer.place.within(f"layer {layer.name!r}, cell ({x}, {y})")


def _images(tilemap: TileMap) -> Iterator[Image | None]:
    for tileset in tilemap.tilesets:
        yield tileset.image
        yield from (info.image for info in tileset.tiles.values())
    for group in (tilemap.backdrop, tilemap.layers):
        yield from (layer.image for layer in group.of(ImageLayer))


def _fault(image: Image) -> MapError | None:
    try:
        image.pixels  # noqa: B018 (decodes it)
    except MapError as error:
        return error
    return None


def _lack(tile: Tile | None) -> MapError | None:
    """What is wrong with a tile or its frames, given that its image can be read."""
    if tile is None:
        return None
    for frame in (tile.id, *(tile.animation.frames if tile.animation else ())):
        image = tile.tileset.image or tile.tileset.info(frame).image
        try:
            tile.tileset.pixels_of(frame)
        except MapError as error:
            return None if image is not None and _fault(image) else error
    return None
