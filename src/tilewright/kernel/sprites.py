"""Finding the sprites in sight, and putting things in order of depth."""

from array import array
from collections.abc import Sequence
from itertools import chain
from struct import Struct
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.kernel.compose import Pair, Sprites
from tilewright.kernel.library import address, ffi, lib

_CAMERA = Struct("8d")
_CAMERAS, _DOUBLES, _INDICES, _PAIRS, _SPRITES = (
    ffi.typeof(f"{name}[]") for name in ("tw_camera", "double", "uint32_t", "tw_pair", "tw_sprite")
)


class PlacedSprites(NamedTuple):
    """The sprites in sight. `places` has the x and y of their feet, then of their corners."""

    rows: Sprites
    places: NDArray[np.float64]
    indices: NDArray[np.uint32]


def place_sprites(
    camera: Sequence[float],
    rects: NDArray[np.float64],
    pictures: NDArray[np.uint32],
    sizes: Sequence[Pair],
) -> PlacedSprites:
    """Cull and place sprites. `camera` is a `tw_camera`, and `rects` has four numbers for each."""
    count, buffer = len(pictures), ffi.from_buffer
    rows, places = np.empty((count, 4), np.int32), np.empty((count, 4))
    indices = np.empty(count, np.uint32)
    seen = lib.tw_place_sprites(
        buffer(_CAMERAS, _CAMERA.pack(*camera)),
        buffer(_DOUBLES, rects),
        buffer(_INDICES, pictures),
        count,
        buffer(_PAIRS, array("i", chain.from_iterable(sizes))),
        len(sizes),
        buffer(_SPRITES, rows),
        buffer(_DOUBLES, places),
        buffer(_INDICES, indices),
    )
    if seen < count:
        rows, places, indices = rows[:seen], places[:seen], indices[:seen]
    return PlacedSprites(rows, places, indices)


def sort_by_depth(items: NDArray[np.float64]) -> NDArray[np.uint32]:
    """Indices from back to front, given rows of a line (x0, y0, x1, y1) and a box's edges."""
    by_y = np.argsort(np.minimum(items[:, 1], items[:, 3]), kind="stable").astype(np.uint32)
    items = np.ascontiguousarray(items[by_y].reshape(-1, 8), np.float64)
    order = np.empty(3 * len(items), np.uint32)
    lib.tw_sort_by_depth(address(items), len(items), address(order), address(order[len(items) :]))
    return by_y.take(order[: len(items)])
