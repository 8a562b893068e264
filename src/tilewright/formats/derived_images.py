"""Images that a map describes in terms of a file, made when their pixels are first needed."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from tilewright.errors import MapError, Place
from tilewright.limits import Limits
from tilewright.model.images import Image, Pixels
from tilewright.model.values import Cell, Point


class DerivedImage(Image, ABC):
    """Another image's pixels, in a frame of a set size."""

    def __init__(self, original: Image, size: Cell, limits: Limits, place: Place) -> None:
        self.original, self.path, self.declared_size = original, original.path, size
        self._size, self._limits, self._place = size, limits, place

    @property
    def size(self) -> Cell:
        _ = self.original.size  # A missing file shows here, as it does for any image.
        return self._size

    @cached_property
    def pixels(self) -> Pixels:
        width, height = self._size
        self._limits.check("image_pixels", width * height, self._place, "the image's area")
        pixels = self._fit(self.original.pixels)
        pixels.flags.writeable = False
        return pixels

    @abstractmethod
    def _fit(self, pixels: Pixels) -> Pixels: ...


class PaddedImage(DerivedImage):
    """An image cut off, or filled out with clear pixels, at the right and the bottom."""

    def _fit(self, pixels: Pixels) -> Pixels:
        width, height = self._size
        if pixels.shape[:2] == (height, width):
            return pixels
        part = pixels[:height, :width]
        return np.pad(part, ((0, height - part.shape[0]), (0, width - part.shape[1]), (0, 0)))


class ScaledImage(DerivedImage):
    """An image from `corner` on, enlarged by `scale` with no smoothing and placed `at` a pixel."""

    corner: Point = (0, 0)
    scale: Point = (1, 1)
    at: Cell = (0, 0)

    def _fit(self, pixels: Pixels) -> Pixels:
        axes = zip(self._size, self.at, self.corner, self.scale, pixels.shape[1::-1], strict=True)
        columns, rows = (
            (start + (np.arange(count) - at + 0.5) / scale).clip(0, side - 1).astype(np.intp)
            for count, at, start, scale, side in axes
        )
        fitted = pixels.take(rows, axis=0).take(columns, axis=1)
        fitted[: max(self.at[1], 0)] = fitted[:, : max(self.at[0], 0)] = 0
        return fitted


class AbsentImage(Image):
    """An image of a known size that cannot be had. Drawing it raises `error`."""

    def __init__(self, size: Cell, error: MapError) -> None:
        self.declared_size = self._size = size
        self._error = error

    @property
    def size(self) -> Cell:
        return self._size

    @property
    def pixels(self) -> Pixels:
        raise self._error
