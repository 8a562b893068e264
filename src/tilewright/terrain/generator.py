"""How The Sentinel makes a landscape from its number. Every draw must come in the game's order."""

import copy
import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tilewright.model.values import Cell
from tilewright.terrain.pieces import Kind, Piece, Stacks
from tilewright.terrain.rng import SentinelRandom
from tilewright.terrain.slopes import FLAT, shapes_of
from tilewright.terrain.table import HIGHEST, LOWEST, SIDE

LANDSCAPES = 10_000

Grid = NDArray[np.int64]

_TILES = SIDE - 1
_BLOCK = 4  # Enemies stand on the peaks of blocks this many tiles across.
_BLOCKS = SIDE // _BLOCK
_NEIGHBOURS = (-9, -8, -7, -1, 0, 1, 7, 8, 9)  # As in the game, these wrap round a row's end.
_FIRST_PLAYER_TILE = (8, 17)


def terrain_stages(number: int, rng: SentinelRandom) -> Iterator[Grid]:
    """The `[z, x]` corners after the fill and each pass over them. The last is the altitudes."""
    rng.draws(81)
    scale = 14 + rng.up_to_22() if number else 24
    grid = np.array(rng.draws(SIDE * SIDE)[::-1], np.int64).reshape(SIDE, SIDE)
    yield grid
    for _ in range(2):
        yield (grid := _smoothed(grid.T).T)
        yield (grid := _smoothed(grid))
    yield (grid := np.clip((grid - 128) * scale // 256 + 7, LOWEST, HIGHEST))
    for _ in range(2):
        yield (grid := _despiked(grid.T).T)
        yield (grid := _despiked(grid))


def _smoothed(grid: Grid) -> Grid:
    wrapped = np.concatenate([grid, grid[:3]])
    sums: Grid = wrapped[:-3] + wrapped[1:-2] + wrapped[2:-1] + wrapped[3:]
    return sums // 4


def _despiked(grid: Grid) -> Grid:
    """From the far end, each row becomes the median of itself and its neighbours, in place."""
    rows = np.concatenate([grid, grid[:2]])
    lows, highs = np.minimum(rows[:-1], rows[1:]), np.maximum(rows[:-1], rows[1:])
    for i in range(SIDE, 0, -1):
        rows[i] = np.minimum(np.maximum(rows[i + 1], lows[i - 1]), highs[i - 1])
    return rows[:SIDE]


class Populator:
    """The placer of the enemies, the player and the trees on a landscape."""

    def __init__(self, number: int, rng: SentinelRandom, altitudes: Grid) -> None:
        self._number, self._rng, self._stacks = number, rng, Stacks()
        self._flats = np.zeros((SIDE, SIDE), np.int64)  # The altitudes of flat tiles; others are 0.
        self._flats[:-1, :-1] = np.where(shapes_of(altitudes) == FLAT, altitudes[:-1, :-1], 0)

    def populate(self) -> Stacks:
        enemies = self._enemy_count()
        level = self._place_enemies(enemies)
        start = self._empty_tile_below(min(level, 6)) if self._number else _FIRST_PLAYER_TILE
        self._place(Kind.ROBOT, start)
        for _ in range(min(10 + self._rng.up_to_22(), 48 - 3 * enemies)):
            self._place(Kind.TREE, self._empty_tile_below(level))
        return self._stacks

    def _enemy_count(self) -> int:
        if self._number == 0:
            return 1
        while True:
            byte = self._rng.draw()
            zeros = 7 - (byte & 127).bit_length()
            sentries = self._number // 1000 + 2 + (zeros if byte < 128 else -zeros - 1)
            if 0 <= sentries <= 7:
                return 1 + (min(sentries, self._number // 10) if self._number < 100 else sentries)

    def _place_enemies(self, count: int) -> int:
        """Returns the altitude of the lowest."""
        by_row = self._flats.reshape(_BLOCKS, _BLOCK, _BLOCKS, _BLOCK).swapaxes(1, 2)
        blocks = by_row.reshape(_BLOCKS**2, _BLOCK**2)
        peaks: dict[int, int] = dict(enumerate(blocks.max(axis=1).tolist()))
        for enemy in range(count):
            level = max(peaks.values())
            highest = [block for block in reversed(peaks) if peaks[block] == level]
            block = highest[self._rng.below(len(highest))]
            peaks |= {block + step: 0 for step in _NEIGHBOURS if block + step in peaks}
            z, x = divmod(int(np.flatnonzero(blocks[block] == level)[-1]), _BLOCK)
            tile = block % _BLOCKS * _BLOCK + x, block // _BLOCKS * _BLOCK + z
            if enemy == 0:
                self._stacks.put(replace(self._place(Kind.TOWER, tile), yaw=0))
            piece = self._place(Kind.SENTRY if enemy else Kind.SENTINEL, tile)
            byte = self._rng.draw()
            self._stacks.put(replace(piece, turn=-20 if byte & 1 else 20, timer=byte >> 1 & 63 | 5))
        return level

    def _empty_tile_below(self, limit: int) -> Cell:
        for attempt in itertools.count(1):
            x, z = self._rng.below(_TILES), self._rng.below(_TILES)
            if 0 < self._flats[z, x] < limit + attempt // 256 and (x, z) not in self._stacks.tops:
                break
        return x, z

    def _place(self, kind: Kind, tile: Cell) -> Piece:
        piece = self._stacks.fitted(kind, tile, float(self._flats[tile[::-1]]))
        return self._stacks.put(replace(piece, yaw=self._rng.yaw()))


def secret_code(rng: SentinelRandom) -> str:
    """The BBC Micro's entry code for a landscape.

    It comes from the generator as populating left it, and leaves that unchanged.
    """
    nibbles = (nibble for byte in copy.copy(rng).draws(42)[38:] for nibble in divmod(byte, 16))
    return "".join(str(nibble - 6 if nibble > 9 else nibble) for nibble in nibbles)
