"""Pictures that tiles and image layers show."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilewright.model.values import Cell, Color

Pixels = NDArray[np.uint8]


class Mirrored(NamedTuple):
    """A sprite's picture, flipped left to right."""

    image: Any


class Image:
    """RGBA pixels with straight alpha. Those of a file are read when first asked for."""

    path: Path | None = None
    color_key: Color | None = None
    declared_size: Cell | None = None
    """What the map file says the size is, which may be out of date."""

    def __init__(self, pixels: ArrayLike) -> None:
        array = np.asarray(pixels)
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
    def size(self) -> Cell:
        height, width = self.pixels.shape[:2]
        return width, height
