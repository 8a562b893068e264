"""Tilesets made from others' pixels, which are not read until they are drawn."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial

import numpy as np

from tilewright.errors import MapError, Place
from tilewright.model.animation import Animation
from tilewright.model.images import Image, Pixels
from tilewright.model.tiles import TileInfo, Tileset
from tilewright.model.values import Size


class MadeImage(Image):
    """Pixels that a function makes when they are first asked for."""

    def __init__(self, make: Callable[[], Pixels], size: Size | None) -> None:
        self._make, self.declared_size = make, size

    @cached_property
    def pixels(self) -> Pixels:
        pixels = self._make()
        pixels.flags.writeable = False
        return pixels


def _side_by_side(source: Tileset, ids: list[int | None], width: int, height: int) -> Pixels:
    pixels = np.zeros((height, width * len(ids), 4), np.uint8)
    for index, tile_id in enumerate(ids):
        if tile_id is not None:
            frame = source.pixels_of(tile_id)
            pixels[height - len(frame) :, index * width :][:, : frame.shape[1]] = frame
    return pixels


def _masked(sheet: Image, masks: Image, place: Place) -> Pixels:
    if masks.size != sheet.size:
        cause = "the masks are {}x{} but their sheet is {}x{}".format(*masks.size, *sheet.size)
        raise MapError(place, cause, "Give the masks the sheet's layout.")
    covers = (masks.pixels[..., 1] > 127) & (masks.pixels[..., 3] > 127)
    return np.where(covers[..., None], sheet.pixels, 0).astype(np.uint8)


def strip(name: str, source: Tileset, frames: Sequence[int | None], ms: Sequence[int]) -> Tileset:
    """Its tile 0 plays tiles of `source`; a frame of `None` is clear."""
    ids = list(dict.fromkeys(frames))
    sizes = [source.size_of(tile_id) for tile_id in ids if tile_id is not None]
    width, height = np.max(sizes or [(1, 1)], axis=0).tolist()
    make = partial(_side_by_side, source, ids, width, height)
    tileset = Tileset(name, width, height, MadeImage(make, (width * len(ids), height)))
    tileset.offset, tileset.render_size = source.offset, source.render_size
    tileset.animate(0, Animation.timed(map(ids.index, frames), ms))
    tileset._is_copy = True
    return tileset


def pictures_only(source: Tileset, masks: Image | None) -> Tileset:
    """The same tiles without their keywords, and with `masks` only where those are white."""
    image = sheet = source.image
    if masks is not None and sheet is not None:
        image = MadeImage(partial(_masked, sheet, masks, source.place), sheet.declared_size)
    tiles = {
        tile_id: TileInfo(image=info.image, image_rect=info.image_rect)
        for tile_id, info in source.tiles.items()
    }
    copy = Tileset(
        f"{source.name} {'lifted' if masks is None else 'masked'}",
        source.tile_width,
        source.tile_height,
        image,
        margin=source.margin,
        spacing=source.spacing,
        offset=source.offset,
        render_size=source.render_size,
        fill_mode=source.fill_mode,
        tiles=tiles if sheet is None else {},
        declared_count=source.declared_count,
        place=source.place,
    )
    for tile_id, animation in source.animations.items():
        copy.animate(tile_id, animation)
    copy._is_copy = True
    return copy
