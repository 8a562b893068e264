"""Where the tiles of a terrain are in a sheet, and which of them a cell's neighbours call for."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Literal, NamedTuple

import numpy as np

from tilewright.model.copies import MadeImage
from tilewright.model.images import Pixels
from tilewright.model.tiles import Tileset

LayoutName = Literal[
    "blob47", "blob7x7", "edges16", "edges_by_mask", "corners16", "dual_grid", "a2", "single"
]
"""The arrangements of a terrain's tiles that `add_terrain` knows."""
MaskTable = Sequence[Sequence[int | None]]
"""Rows of a sheet, with the mask that each tile is for. `None` is a tile that is not used."""

# A neighbourhood has a bit for each of these that is of the terrain.
N, NE, E, SE, S, SW, W, NW, SELF = (1 << bit for bit in range(9))


def _blob(around: int) -> int | None:
    mask = around & (N | E | S | W)
    for corner, sides in (NE, N | E), (SE, S | E), (SW, S | W), (NW, N | W):
        if around & sides == sides:
            mask |= around & corner
    return mask if around & SELF else None


def _bits(around: int, *groups: int) -> int:
    return sum(1 << bit for bit, group in enumerate(groups) if around & group)


def _edges(around: int) -> int | None:
    return _bits(around, N, E, S, W) if around & SELF else None


def _corners(around: int) -> int | None:
    corners = N | NW | W, N | NE | E, S | SW | W, S | SE | E
    return _bits(around, *(SELF | each for each in corners)) or None


def _dual(around: int) -> int:
    return _bits(around, NW, N, W, SELF)


def _single(around: int) -> int | None:
    return 0 if around & SELF else None


class Layout(NamedTuple):
    mask_of: Callable[[int], int | None]
    """From a neighbourhood to the mask of its tile; `None` for no tile."""
    table: MaskTable
    spreads: bool = False
    """Whether cells beside the terrain get tiles too."""


def _table(text: str) -> MaskTable:
    rows = (row.split() for row in text.split("/"))
    return [[None if each == "-" else int(each) for each in row] for row in rows]


@cache
def masks_by_neighbourhood(mask_of: Callable[[int], int | None]) -> list[int | None]:
    return [mask_of(around) for around in range(2 * SELF)]


_BLOB_12X4 = _table(
    "16 20 84 80 213 92 116 87 28 125 124 112 / 17 21 85 81 29 127 253 113 31 119 - 245 /"
    " 1 5 69 65 23 223 247 209 95 255 221 241 / 0 4 68 64 117 71 197 93 7 199 215 193"
)
_BLOB_7X7 = _table(
    "0 4 92 124 116 80 0 / 16 20 87 223 241 21 64 / 29 117 85 71 221 125 112 /"
    " 31 253 113 28 127 247 209 / 23 199 213 95 255 245 81 / 5 84 93 119 215 193 17 /"
    " 0 1 7 197 69 68 65"
)
_CORNERS = _table("4 10 13 12 / 9 14 15 7 / 2 3 11 5 / 0 8 6 1")

LAYOUTS: dict[str, Layout] = {
    "blob47": Layout(_blob, _BLOB_12X4),
    "blob7x7": Layout(_blob, _BLOB_7X7),
    "edges16": Layout(_edges, _table("4 6 14 12 / 5 7 15 13 / 1 3 11 9 / 0 2 10 8")),
    "edges_by_mask": Layout(_edges, _table("0 1 2 3 / 4 5 6 7 / 8 9 10 11 / 12 13 14 15")),
    "corners16": Layout(_corners, _CORNERS, spreads=True),
    "dual_grid": Layout(_dual, _CORNERS, spreads=True),
    "a2": Layout(_blob, _BLOB_12X4),  # Of the sheet that `from_quarters` makes.
    "single": Layout(_single, [[0]]),
}


def from_quarters(name: str, tileset: Tileset, block: Sequence[Sequence[int]]) -> Tileset:
    """A blob sheet of 12x4 tiles, put together from the 2x3 tiles of an RPG Maker A2 terrain."""
    width, height = tileset.tile_width, tileset.tile_height
    image = MadeImage(partial(_join_quarters, tileset, block), (12 * width, 4 * height))
    return Tileset(name, width, height, image, offset=tileset.offset, place=tileset.place)


def _join_quarters(tileset: Tileset, block: Sequence[Sequence[int]]) -> Pixels:
    source = np.vstack([np.hstack([tileset.pixels_of(each) for each in row]) for row in block])
    half_x, half_y = tileset.tile_width // 2, tileset.tile_height // 2
    quarters = source.reshape(6, half_y, 4, half_x, 4)
    sheet = np.zeros((8, half_y, 24, half_x, 4), np.uint8)
    for y, x in np.ndindex(8, 24):
        if (mask := _BLOB_12X4[y // 2][x // 2]) is not None:
            i, j = x % 2, y % 2
            across, down = mask & (W, E)[i], mask & (N, S)[j]
            column, row = 2 - i if across else 3 * i, 4 - j if down else 2 + 3 * j
            if across and down and not mask & ((NW, NE), (SW, SE))[j][i]:
                column, row = 2 + i, j  # An inner corner.
            sheet[y, :, x] = quarters[row, :, column]
    return sheet.reshape(8 * half_y, 24 * half_x, 4)
