"""Pictures that tiles and image layers show."""

from pathlib import Path
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilewright.model.values import Color, Size

Pixels = NDArray[np.uint8]
"""A picture as an array: `uint8[height, width, 4]`, RGBA with straight alpha."""


@runtime_checkable
class Surface(Protocol):
    """A `pygame.Surface`, named without importing pygame."""

    def get_size(self) -> tuple[int, int]:
        """Its width and height, in pixels."""

    def get_alpha(self) -> int | None:
        """Its own alpha, if it has one."""


class Mirrored(NamedTuple):
    """A sprite's picture, flipped left to right."""

    image: "Surface | Image"
    """The picture before the flip."""


class Image:
    """RGBA pixels with straight alpha, copied from an array or a pygame surface.

    Those of a file are read when they are first asked for.
    """

    path: Path | None = None
    """The file that it is read from, if any."""
    color_key: Color | None = None
    """The colour in that file that counts as clear."""
    declared_size: Size | None = None
    """What the map file says the size is, which may be out of date."""

    def __init__(self, pixels: ArrayLike | Surface) -> None:
        array = _pixels_of(pixels) if isinstance(pixels, Surface) else np.asarray(pixels)
        if array.dtype != np.uint8 or array.ndim != 3 or array.shape[2] not in (3, 4):
            found = f"{array.dtype}{list(array.shape)}"
            raise ValueError(f"an image is uint8[height, width, 3 or 4], not {found}")
        self._pixels = np.full((*array.shape[:2], 4), 255, np.uint8)
        self._pixels[..., : array.shape[2]] = array
        self._pixels.flags.writeable = False
        self.declared_size = self.size

    @property
    def pixels(self) -> Pixels:
        """Read-only `uint8[height, width, 4]`, with the colour key made clear."""
        return self._pixels

    @property
    def size(self) -> Size:
        """Its width and height, in pixels."""
        height, width = self.pixels.shape[:2]
        return width, height

    def _indexed(self) -> tuple[NDArray[np.uint8], Pixels] | None:
        """Each pixel's index and the RGBA palette, if it comes from an indexed file."""
        return None


def _pixels_of(surface: Surface) -> Pixels:
    """As a blit would show it: with its colour key and its own alpha."""
    import pygame

    assert isinstance(surface, pygame.Surface)
    width, height = surface.get_size()
    pixels = np.frombuffer(pygame.image.tobytes(surface, "RGBA"), np.uint8)
    pixels = pixels.reshape(height, width, 4).copy()
    if (key := surface.get_colorkey()) is not None:
        pixels[(pixels[..., :3] == tuple(key)[:3]).all(axis=2)] = 0
    if (alpha := surface.get_alpha()) is not None:
        pixels[..., 3] = (pixels[..., 3].astype(np.uint16) * alpha + 127) // 255
    return pixels
