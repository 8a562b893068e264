"""What a pygame sprite may ask of its blit: a `source_rect` and a `blendmode`."""

from typing import NamedTuple

import numpy as np
import pygame

from tilewright.draw.sprites import ImageLike, size_of
from tilewright.kernel.atlas import RawSource
from tilewright.model.images import Image
from tilewright.model.values import Rect, RectLike

# The RGBA forms differ only in what they do to the target's alpha, which the map has made opaque.
_BLENDS = {
    getattr(pygame, f"BLEND_{channels}_{name}"): blend
    for channels in ("RGB", "RGBA")
    for name, blend in {
        "ADD": "add",
        "SUB": "subtract",
        "MULT": "multiply",
        "MIN": "darken",
        "MAX": "lighten",
    }.items()
} | dict.fromkeys([0, pygame.BLEND_ALPHA_SDL2, pygame.BLEND_PREMULTIPLIED], "normal")


class Styled(NamedTuple):
    """The part of a picture that a sprite shows, and pygame's flag for blending it."""

    image: ImageLike
    area: Rect
    flag: int

    @classmethod
    def of(cls, image: ImageLike, source_rect: RectLike | None, flag: int | None) -> "Styled":
        if (flag := flag or 0) not in _BLENDS:
            raise ValueError(f"a sprite's blendmode must be a pygame.BLEND_ flag, not {flag!r}")
        area = Rect(0, 0, *size_of(image))
        if source_rect is not None:
            area = area.overlap(Rect(*pygame.Rect(*source_rect))) or Rect(0, 0, 0, 0)
        return cls(image, area, flag)

    @property
    def blend(self) -> str:
        return _BLENDS[self.flag]

    def straight_image(self) -> ImageLike:
        """The whole picture, with straight alpha."""
        if self.flag != pygame.BLEND_PREMULTIPLIED or not isinstance(self.image, pygame.Surface):
            return self.image
        pixels = Image(self.image).pixels.astype(np.uint16)
        alpha = np.maximum(pixels[..., 3:], 1)
        pixels[..., :3] = np.minimum((pixels[..., :3] * 255 + alpha // 2) // alpha, 255)
        return Image(pixels.astype(np.uint8))

    def applied_to(self, whole: RawSource) -> RawSource:
        """As in pygame, a blend takes the colour of every pixel, whatever its alpha."""
        start, across, down, _, _, red_first, has_alpha, has_key, opacity, key = whole
        if self.blend != "normal":
            has_alpha, has_key, opacity = False, False, 255
        x, y, width, height = self.area
        start += 4 * (x * across + y * down)
        return start, across, down, width, height, red_first, has_alpha, has_key, opacity, key
