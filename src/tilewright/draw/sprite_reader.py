"""Sprites and their pictures, read into an atlas for one frame."""

import struct
from array import array
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import TypeVar

import numpy as np
import pygame
from numpy.typing import NDArray

from tilewright.draw.blit_styles import Styled
from tilewright.draw.places import Slot
from tilewright.draw.sprites import (
    ImageLike,
    SpriteBatch,
    SpriteLike,
    SpriteList,
    pixels_of,
    size_of,
)
from tilewright.draw.surfaces import is_red_first
from tilewright.draw.tile_atlas import as_packed
from tilewright.draw.viewport import Viewport
from tilewright.kernel.atlas import NO_SOURCE, Atlas, PixelSource, RawSource
from tilewright.kernel.sprites import place_sprites
from tilewright.model.images import Image, Mirrored
from tilewright.model.tiles import Tile
from tilewright.model.values import Size

_Item = TypeVar("_Item")


def _plain_copy(surface: pygame.Surface) -> tuple[pygame.Surface, bool]:
    """A copy that the kernel can read, and whether its alpha now stands in for the colour key.

    Not `image.tobytes`, which turns 16-bit white into grey and 4-bit opaque into 240.
    """
    unblended, plain = surface.copy(), pygame.Surface(surface.get_size(), pygame.SRCALPHA, 32)
    # The blit leaves keyed pixels as the fill made them.
    keyed_clear = surface.get_alpha() is not None or not surface.get_masks()[3]
    plain.fill(0 if keyed_clear else surface.get_colorkey() or 0)
    unblended.set_alpha(None)
    plain.blit(unblended, (0, 0))
    return plain, keyed_clear


def _surface_source(surface: pygame.Surface, locked: list[pygame.Surface]) -> RawSource:
    """A surface, with the alpha and colour key that `blit` would use. It joins those `locked`."""
    alpha, key, masks = surface.get_alpha(), surface.get_colorkey(), surface.get_masks()
    has_alpha, opacity = alpha is not None and masks[3] != 0, 255 if alpha is None else alpha
    if (red_first := is_red_first(surface, masks)) is None:
        surface, keyed_clear = _plain_copy(surface)
        red_first = bool(is_red_first(surface, surface.get_masks()))
        if keyed_clear:
            has_alpha, key = True, None
    has_key, mapped = key is not None, 0 if key is None else surface.map_rgb(key) & 0xFFFFFF
    surface.lock()
    locked.append(surface)
    start, pitch, (width, height) = surface._pixels_address, surface.get_pitch(), surface.get_size()
    return start, 1, pitch // 4, width, height, red_first, has_alpha, has_key, opacity, mapped


def _source_of(image: ImageLike, locked: list[pygame.Surface], held: list[object]) -> RawSource:
    """Pixels of the engine's own join those `held`, as another thread may swap their sheet."""
    if isinstance(image, pygame.Surface):
        return _surface_source(image, locked)
    if isinstance(image, Mirrored):
        source = _source_of(image.image, locked, held)
        start, across, _, width = source[:4]
        return start + 4 * across * (width - 1), -across, *source[2:]
    if isinstance(image, Tile | Image):
        held.append(pixels := as_packed(pixels_of(image)))
        return PixelSource(pixels).raw
    raise TypeError(f"a sprite's image must be a surface, Tile or Image, not {image!r}")


def _size_of(image: ImageLike | Styled) -> Size:
    if isinstance(image, pygame.Surface):  # The usual kind first.
        return image.get_size()
    return image.area.size if isinstance(image, Styled) else size_of(image)


def read_images(images: Sequence[ImageLike | Styled | None], atlas: Atlas) -> None:
    """Make an atlas hold just these pictures, as they are now."""
    locked: list[pygame.Surface] = []
    held: list[object] = []
    wholes, styles = [], {}
    for at, each in enumerate(images):
        if isinstance(each, Styled):
            styles[at], each = each, each.straight_image()
        wholes.append(each)
    try:
        sources = [NO_SOURCE if one is None else _source_of(one, locked, held) for one in wholes]
        blends = ["normal"] * len(images) if styles else []
        for at, style in styles.items():
            sources[at], blends[at] = style.applied_to(sources[at]), style.blend
        atlas.replace_all(sources, blends)
    finally:
        for surface in locked:
            surface.unlock()


def list_sprites(sprites: Iterable[SpriteLike]) -> SpriteList | None:
    """Those that have a picture and are visible, as arrays."""
    images: list[ImageLike | Styled] = []
    slots: list[Slot] = []
    rects: list[object] = []
    for sprite in sprites:
        image = sprite.image
        if image is not None and getattr(sprite, "visible", True):
            area, flag = getattr(sprite, "source_rect", None), getattr(sprite, "blendmode", 0)
            images.append(Styled.of(image, area, flag) if flag or area is not None else image)
            rects += sprite.rect[:]  # type: ignore[index]  # Quicker than iterating.
            slots.append(getattr(sprite, "map_layer", None))
    if not images:
        return None
    try:  # `pack` is quicker than any of NumPy's ways.
        packed = np.frombuffer(struct.pack(f"{4 * len(images)}d", *rects)).reshape(-1, 4)
    except struct.error:
        raise TypeError("a sprite's rect must be a rectangle: (x, y, width, height)") from None
    distinct, pictures = _numbered(images)
    if not any(slots):
        return SpriteList(distinct, pictures, packed, [None], None)
    places, numbers = _numbered([None, *slots])
    return SpriteList(distinct, pictures, packed, places, numbers[1:])


def _numbered(items: list[_Item]) -> tuple[list[_Item], NDArray[np.uint32]]:
    """The distinct items, and the index of each item among those."""
    index_of = {item: index for index, item in enumerate(dict.fromkeys(items))}
    return [*index_of], np.frombuffer(array("I", [*map(index_of.__getitem__, items)]), np.uint32)


class SpriteReader:
    """Keeps the atlas that one view's sprites are drawn from."""

    def __init__(self) -> None:
        self.atlas = Atlas()

    def read(
        self,
        viewport: Viewport,
        texts: Iterable[SpriteLike],
        actors: SpriteList | None,
        given: Iterable[SpriteLike],
    ) -> SpriteBatch | None:
        """Those in sight, in that order. Each distinct image is read once."""
        lists = list_sprites(texts) if texts else None, actors, list_sprites(given)
        if not (parts := [each for each in lists if each is not None]):
            return None
        images, pictures, rects, slots, numbers, _ = reduce(SpriteList.followed_by, parts)
        sizes = [*map(_size_of, images)]
        canvas, zoom, step = viewport.canvas, viewport.zoom, viewport.step
        camera = *canvas, viewport.left - canvas.x, viewport.top - canvas.y, zoom, step
        rows, places, indices = place_sprites(camera, rects, pictures, sizes)
        if not len(rows):
            return None
        if len(rows) < len(pictures) or len(rows) < len(images):
            numbers = None if numbers is None else numbers[indices]
            uses = np.bincount(rows[:, 2], minlength=len(images)).tolist()
            images = [image if used else None for image, used in zip(images, uses, strict=True)]
        self.atlas.mip_level = viewport.mip_level
        read_images(images, self.atlas)
        return SpriteBatch(rows, places, slots, numbers, sizes)
