"""pygame surfaces, as the kernel's sources and targets."""

import struct
from collections.abc import Iterable

import numpy as np
import pygame

from tilewright.draw.sprites import ImageLike, SpriteBatch, SpriteLike, pixels_of, size_of
from tilewright.draw.tile_atlas import as_packed
from tilewright.draw.viewport import TIE, Viewport
from tilewright.kernel.atlas import Atlas, Memory, PixelSource
from tilewright.kernel.compose import Frame, compose_at
from tilewright.model.images import Image, Mirrored
from tilewright.model.tiles import Tile

# The layouts that the kernel reads and writes, by their red, green and blue masks.
_RED_FIRST = {(0xFF0000, 0xFF00, 0xFF): False, (0xFF, 0xFF00, 0xFF0000): True}
_NEVER = -np.inf, -np.inf


def _red_first(surface: pygame.Surface) -> bool | None:
    in_words = surface.get_bytesize() == 4 and not surface.get_pitch() % 4
    return _RED_FIRST.get(surface.get_masks()[:3]) if in_words else None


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


def _put_surface(atlas: Atlas, index: int, surface: pygame.Surface, mirrored: bool) -> None:
    """Store a surface, with the alpha and colour key that `blit` would use."""
    alpha, key, red_first = surface.get_alpha(), surface.get_colorkey(), _red_first(surface)
    has_alpha = alpha is not None and surface.get_masks()[3] != 0
    if red_first is None:
        surface, keyed_clear = _plain_copy(surface)
        red_first = bool(_red_first(surface))
        if keyed_clear:
            has_alpha, key = True, None
    mapped = None if key is None else surface.map_rgb(key) & 0xFFFFFF
    surface.lock()
    try:
        memory = Memory(surface._pixels_address, 1, surface.get_pitch() // 4, *surface.get_size())
        memory = memory.mirrored() if mirrored else memory
        opacity = 255 if alpha is None else alpha
        atlas.put(index, PixelSource(memory, red_first, has_alpha, mapped, opacity))
    finally:
        surface.unlock()


def put_image(atlas: Atlas, index: int, image: ImageLike, mirrored: bool = False) -> None:
    if isinstance(image, Mirrored):
        put_image(atlas, index, image.image, not mirrored)
    elif isinstance(image, (Tile, Image)):
        atlas.put(index, PixelSource(as_packed(pixels_of(image))[:, :: -1 if mirrored else 1]))
    elif isinstance(image, pygame.Surface):
        _put_surface(atlas, index, image, mirrored)
    else:
        raise TypeError(f"a sprite's image must be a surface, Tile or Image, not {image!r}")


def gather(sprites: Iterable[SpriteLike], viewport: Viewport, atlas: Atlas) -> SpriteBatch | None:
    """Read the sprites in sight into `atlas`, each distinct surface once."""
    images, names = [], []
    numbers: list[object] = []
    for sprite in sprites:
        image = sprite.image
        if image is not None and getattr(sprite, "visible", True):
            images.append(image)
            numbers += sprite.rect[:]  # type: ignore[index]  # Quicker than iterating.
            names.append(getattr(sprite, "map_layer", None))
    if not images:
        return None
    try:  # Quicker than any of NumPy's ways.
        boxes = np.frombuffer(struct.Struct(f"{4 * len(images)}d").pack(*numbers))
    except struct.error:
        raise TypeError("a sprite's rect must be a rectangle: (x, y, width, height)") from None
    distinct = list(dict.fromkeys(images))
    index_of = {image: index for index, image in enumerate(distinct)}
    rows, rects, canvas = (
        np.zeros((len(images), 4), np.int32),
        boxes.reshape(-1, 4).copy(),
        viewport.canvas,
    )
    rows[:, 2] = pictures = np.fromiter(map(index_of.__getitem__, images), np.intp, len(images))
    sizes = np.array([size if all(size) else _NEVER for size in map(size_of, distinct)], float)
    x, y = rects[:, 0], rects[:, 1]
    if step := viewport.step:
        x[:], y[:] = np.floor(x / step + TIE) * step, np.floor(y / step + TIE) * step
    x -= canvas.x
    y -= canvas.y
    batch = SpriteBatch(rows, rects, names, sizes)

    # Measured by the image, which need not be the size of the rect.
    width, height = sizes.take(pictures, axis=0).T
    seen = (x < canvas.w) & (y < canvas.h) & (x > -width) & (y > -height)
    in_sight: Iterable[int] = range(len(distinct))
    if (count := np.count_nonzero(seen)) < len(images):
        if not count:
            return None
        batch = batch.only(seen)
        in_sight = set(batch.rows[:, 2].tolist())
    for axis, edge in enumerate((viewport.left - canvas.x, viewport.top - canvas.y)):
        start = edge * viewport.zoom + 0.5 + TIE
        batch.rows[:, axis] = np.ceil(batch.rects[:, axis] * viewport.zoom - start)  # `to_pixel`.
    atlas.clear()
    atlas.reserve(len(distinct))
    for index in in_sight:
        put_image(atlas, index, distinct[index])
    return batch


def _compose_on(surface: pygame.Surface, frame: Frame, red_first: bool, straight: bool) -> None:
    surface.lock()
    try:
        start, pitch = surface._pixels_address, surface.get_pitch()
        compose_at(frame, start, pitch, surface.get_size(), red_first, straight)
    finally:
        surface.unlock()


class Presenter:
    """Composes into a surface's own pixels when it can, else into a spare one that it blits."""

    def __init__(self) -> None:
        self._spare: pygame.Surface | None = None

    def present(self, frame: Frame, surface: pygame.Surface, over: bool) -> None:
        """Draw a frame. `over` lets what is on the surface show through."""
        size, red_first = surface.get_size(), _red_first(surface)
        has_alpha = surface.get_masks()[3] != 0
        if red_first is not None and not over and surface.get_clip().size == size:
            _compose_on(surface, frame, red_first, has_alpha)
            return
        if self._spare is None or self._spare.get_size() != size:
            self._spare = pygame.Surface(size, pygame.SRCALPHA, 32)
        spare = self._spare
        _compose_on(spare, frame, bool(_red_first(spare)), straight=over or has_alpha)
        spare.set_alpha(255 if over else None)
        surface.blit(spare, (0, 0))
