"""How an LDtk entity's tile fills a box of another size: its "tile render mode"."""

from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.model.images import Image, Pixels
from tilewright.model.tiles import Tile
from tilewright.model.values import Point, Rect, Size

FitMode = Literal[
    "FitInside", "Stretch", "Cover", "Repeat", "NineSlice", "FullSizeCropped", "FullSizeUncropped"
]
"""LDtk's name for a way to fit an icon to its box."""


class IconFit(NamedTuple):
    """The way that an object's `icon` fills its box."""

    mode: FitMode = "FitInside"
    """How the picture is scaled, cropped or repeated."""
    pivot: Point = (0, 0)
    """The point that the picture and the box have in common, as shares of their sizes."""
    borders: tuple[int, int, int, int] = (0, 0, 0, 0)
    """The pixels that `NineSlice` keeps at the top, right, bottom and left."""

    def area(self, picture: Size, box: Size) -> Rect:
        """Where a picture shows, from the box's top left."""
        width, height = self._scaled(picture, box)
        if self.mode != "FullSizeUncropped":
            width, height = min(width, box[0]), min(height, box[1])
        return Rect(self._start(0, width, box[0]), self._start(1, height, box[1]), width, height)

    def apply(self, pixels: Pixels, box: Size) -> Pixels:
        """The picture as it fills its `area`."""
        picture = pixels.shape[1], pixels.shape[0]
        area, scaled = self.area(picture, box), self._scaled(picture, box)
        for axis in (0, 1):
            side, count = picture[axis], area.size[axis]
            if self.mode in ("Repeat", "NineSlice"):
                sources = self._repeated(axis, side, count)
            else:
                places = np.arange(count) + self._start(axis, count, scaled[axis])
                sources = (2 * places + 1) * side // (2 * scaled[axis])
            pixels = pixels.take(sources, 1 - axis, mode="clip")
        return pixels

    def _scaled(self, picture: Size, box: Size) -> Size:
        """The size of the whole picture, before any of it is cut off."""
        if self.mode in ("FullSizeCropped", "FullSizeUncropped"):
            return picture
        if self.mode not in ("FitInside", "Cover"):
            return box
        scale = (max if self.mode == "Cover" else min)(box[0] / picture[0], box[1] / picture[1])
        return max(round(picture[0] * scale), 1), max(round(picture[1] * scale), 1)

    def _start(self, axis: int, inner: int, outer: int) -> int:
        return int((outer - inner) * min(max(self.pivot[axis], 0), 1))

    def _repeated(self, axis: int, side: int, count: int) -> NDArray[np.intp]:
        """The source of each pixel along an axis, where the middle repeats between the borders."""
        top, right, bottom, left = self.borders if self.mode == "NineSlice" else (0, 0, 0, 0)
        first, last = ((left, right), (top, bottom))[axis]
        places = np.arange(count)
        middle = first + (places - first) % max(side - first - last, 1)
        inner = np.where(places < first, places, middle)
        return np.where(places >= count - last, places - count + side, inner)


class FittedIcon(Image):
    """An icon as it fills a box. Its sheet is not opened until it is drawn."""

    def __init__(self, icon: Tile, fit: IconFit, box: Size) -> None:
        self._icon, self._fit, self._box = icon, fit, box
        self.declared_size = self._size = fit.area(icon.tileset.nominal_size(icon.id), box).size

    @property
    def size(self) -> Size:
        return self._size

    @cached_property
    def pixels(self) -> Pixels:
        width, height = self._icon.tileset.nominal_size(self._icon.id)
        whole, shown = np.zeros((height, width, 4), np.uint8), self._icon.pixels[:height, :width]
        whole[: shown.shape[0], : shown.shape[1]] = shown  # It may overhang its sheet.
        pixels = self._fit.apply(whole, self._box)
        pixels.flags.writeable = False
        return pixels
