"""Cells that could be one tile: the same shape, whatever their flips and colours."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.formats.console.encoding import Codes, mirrored
from tilewright.formats.console.machines import TILE

Colors = tuple[int, ...]  # A colour code for each region of a shape.

_CHUNK = 2048  # Cells compared at a time; each takes 4 kB.


class Variant(NamedTuple):
    """A shape in certain colours. A symmetric shape has several orders of them, one per flip."""

    shape: int
    orders: tuple[Colors, ...]


class TileShapes:
    """The distinct shapes among some cells, and each cell's colours and flips.

    A shape numbers its regions of one colour in reading order, in the flip that sorts first.
    """

    def __init__(self, cells: Codes, can_flip: bool) -> None:
        shapes: dict[bytes, int] = {}
        variants: dict[Variant, int] = {}
        self.variant_of: list[int] = []
        """For each cell, its index in `variants`."""
        self.flips_of: list[dict[Colors, int]] = []
        """For each cell, the flips that show it, by the order in which a tile has its colours."""
        for start in range(0, len(cells), _CHUNK):
            chunk = cells[start : start + _CHUNK]
            views = np.stack([mirrored(chunk, flips) for flips in range(4 if can_flip else 1)], 1)
            views = views.reshape(len(chunk), -1, TILE * TILE)
            regions, firsts = _regions(views)
            for colors, numbers, first in zip(views, regions, firsts, strict=True):
                keys = [each.tobytes() for each in numbers]
                least, orders = min(keys), dict[Colors, int]()
                for flips, key in enumerate(keys):
                    if key == least:
                        orders.setdefault(tuple(colors[flips, first[flips]].tolist()), flips)
                variant = Variant(shapes.setdefault(least, len(shapes)), tuple(sorted(orders)))
                self.variant_of.append(variants.setdefault(variant, len(variants)))
                self.flips_of.append(orders)
        self.variants = list(variants)
        self.regions = np.frombuffer(b"".join(shapes), np.uint8).reshape(-1, TILE, TILE)
        """`[shape, y, x]`."""

    def __len__(self) -> int:
        return len(self.regions)


def _regions(pixels: Codes) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
    """Each pixel's region, and whether it is the first pixel of it."""
    first_alike = (pixels[..., :, None] == pixels[..., None, :]).argmax(axis=-1)
    is_first = first_alike == np.arange(pixels.shape[-1])
    numbers = (is_first.cumsum(axis=-1) - 1).astype(np.uint8)
    return np.take_along_axis(numbers, first_alike, axis=-1), is_first
