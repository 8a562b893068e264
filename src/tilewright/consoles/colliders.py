"""The 16-bit collider that a tile's real collision comes to, found by comparing pixel masks.

It has a hex digit each for NW, NE, SW and SE, most significant first. A digit's low three bits
are a shape, and its top bit is the upper plane.
"""

from dataclasses import replace
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.consoles.planes import Numbers
from tilewright.errors import NOWHERE
from tilewright.formats.console.machines import TILE
from tilewright.kernel.space import Flag, Spans
from tilewright.limits import Limits
from tilewright.model.grids import Grid, SquareGrid
from tilewright.model.keywords import Traits
from tilewright.model.layers import Layer
from tilewright.model.tiles import Tile, TileInfo
from tilewright.motion.colliders import ColliderBuilder
from tilewright.motion.quarters import SOLID, UPPER

Flags = NDArray[np.uint32]  # A `Flag` for each pixel of a cell.

_EVERY_QUARTER = 0x1111
_LARGEST_SIDE = 256  # Of a cell whose pixels are compared.
# How bad it is to get each flag wrong. A wall that is only on the upper plane is nearest to 9.
_WEIGHTS = {
    Flag.SOLID: 1,
    Flag.UPPER_GROUND: 2,
    Flag.SOLID_UPPER: 4,
    Flag.DECK_X: 4,
    Flag.DECK_Y: 4,
}
_MISSING = 8  # A hole in a wall is this much worse than too thick a wall.
_UNSAYABLE = {
    Flag.ONE_WAY: "`one_way`",
    Flag.LADDER: "`ladder`",
    Flag.WATER: "`water`",
    Flag.STAIRS: "`stairs`",
    Flag.PASSABLE: "`passable`",
    Flag.SEE_THROUGH | Flag.OBSCURES | Flag.OBSCURES_UPPER: "`opaque`",
}


class Collider(NamedTuple):
    """A cell's collision, as hex digits for its parts."""

    digits: Numbers
    """`[y, x]`: for each part of the cell, the nearest."""
    lacks: tuple[str, ...]
    """What the digits cannot say. With nothing here, they are exact."""

    @property
    def word(self) -> int:
        """The 16-bit word for two rows of two digits."""
        return int(words_of(self.digits.ravel()))


class Colliders:
    """The colliders of one layer's tiles or numbers, with that layer's own keywords."""

    def __init__(self, layer: Layer) -> None:
        self._grid, self._traits = layer.grid, layer.content_traits
        self._builder = ColliderBuilder(
            layer.grid, layer.content_traits, layer.tilemap.limits, layer.place
        )

    def traits(self, info: TileInfo) -> Traits:
        return info.traits.over(self._traits)

    def flags(self, info: TileInfo, tile: Tile | None) -> Flags:
        """What is at each pixel of a cell."""
        return _painted(self._builder.of_cell(info, tile), self._grid)

    def of_quarters(self, info: TileInfo, tile: Tile | None) -> Collider:
        """A digit for each quarter of a cell of any grid."""
        grid = self._grid
        if max(grid.tile_width, grid.tile_height) > _LARGEST_SIDE:
            return Collider(np.zeros((2, 2), np.intp), ("the collision of very large cells",))
        return self._nearest(info, tile, *_whole_cells(grid))

    def of_eights(self, info: TileInfo, tile: Tile | None) -> Collider:
        """A digit for each 8x8 pixels of a cell that is made of those."""
        rows, columns = self._grid.tile_height // TILE, self._grid.tile_width // TILE
        shapes, _ = _whole_cells(SquareGrid(2 * TILE, 2 * TILE))
        parts = np.arange(rows * columns).reshape(rows, columns).repeat(TILE, 0).repeat(TILE, 1)
        shapes = np.tile(shapes[:, :TILE, :TILE], (1, rows, columns))
        return self._nearest(info, tile, shapes, parts, (rows, columns))

    def _nearest(
        self,
        info: TileInfo,
        tile: Tile | None,
        shapes: Flags,
        parts: Numbers,
        size: tuple[int, int] = (2, 2),
    ) -> Collider:
        """`shapes` is the cell filled with each digit, and `parts` numbers its pixels' parts."""
        spans = self._builder.of_cell(info, tile)
        spans = spans[(spans["flags"] & ~np.uint32(Flag.TRIGGER) > 0) | (spans["cost"] > 0)]
        if not len(spans):
            return Collider(np.zeros(size, np.intp), ())
        errors = _errors(_painted(spans, self._grid), shapes, parts, size[0] * size[1])
        digits = errors.argmin(axis=0)
        if collider := self.traits(info).quarters:
            # On the lower plane, 2 and 3 look like 1. Lifting them shows which the author wrote.
            lifted = {"quarters": f"{collider | UPPER * _EVERY_QUARTER:04X}"}
            flags = self.flags(replace(info, properties=lifted, shapes=[]), tile)
            written = _errors(flags, shapes, parts, len(digits)).argmin(axis=0) % UPPER
            digits = np.where((digits == SOLID) & np.isin(written, (2, 3)), written, digits)
        lacks = [name for flag, name in _UNSAYABLE.items() if (spans["flags"] & int(flag)).any()]
        lacks += ["`cost`"] * bool(spans["cost"].any())
        (left, top), (right, bottom) = spans["edges"].min(0)[:2], spans["edges"].max(0)[2:]
        outside = min(left, self._grid.tile_width - right, top + self._grid.tile_height, -bottom)
        if errors.min(axis=0).any() or outside < 0:
            lacks.append("some shapes exactly")
        return Collider(digits.reshape(size), tuple(lacks))


def words_of(digits: Numbers) -> Numbers:
    """Collision words from digits `[..., corner]`."""
    words: Numbers = (digits << np.array([12, 8, 4, 0])).sum(axis=-1)
    return words


def _painted(spans: Spans, grid: Grid) -> Flags:
    flags = np.zeros((grid.tile_height, grid.tile_width), np.uint32)
    # A cell's anchor is its bottom left corner.
    boxes = (spans["edges"] + np.array([0, grid.tile_height] * 2)).clip(min=0)
    for (left, top, right, bottom), kind in zip(boxes.tolist(), spans["flags"], strict=True):
        flags[top:bottom, left:right] |= kind
    return flags


def _errors(flags: Flags, shapes: Flags, parts: Numbers, count: int) -> NDArray[np.float64]:
    """`[digit, part]`: how far each digit is from the flags."""
    mistakes = (flags & ~shapes, _MISSING), (shapes & ~flags, 1)
    weighed = np.zeros(shapes.shape)
    for (wrong, times), (flag, weight) in product(mistakes, _WEIGHTS.items()):
        weighed += (wrong & int(flag) > 0) * weight * times
    return np.array([np.bincount(parts.ravel(), each.ravel(), count) for each in weighed])


@lru_cache(maxsize=16)
def _whole_cells(grid: Grid) -> tuple[Flags, Numbers]:
    """A cell filled with each digit, and the quarter that each of its pixels is in."""
    builder = ColliderBuilder(grid, Traits(), Limits(), NOWHERE)

    def painted(collider: int) -> Flags:
        info = TileInfo(properties={"quarters": f"{collider:04X}"})
        return _painted(builder.of_cell(info, None), grid)

    shapes = np.stack([painted(digit * _EVERY_QUARTER) for digit in range(16)])
    return shapes, np.stack([painted(SOLID << shift) for shift in (12, 8, 4, 0)]).argmax(axis=0)
