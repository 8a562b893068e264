"""Tiles that no cell can hold, stored so that the cost of a change follows its size."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tilewright.model.cells import distinct
from tilewright.model.values import Rect

# `x` and `y` are the pixel of the bottom left corner, as a cell's anchor is. `cell` is a raw value.
LOOSE = np.dtype([("x", "i4"), ("y", "i4"), ("cell", "u4"), ("opacity", "f8")])
LooseTiles = NDArray[np.void]
"""Tiles that lie outside the cells: records of `x`, `y`, `cell` (a raw value) and `opacity`."""
# The same with a key to draw by, so that a new tile can go between others, and with the number of
# the cell whose rule placed it. This is the kernel's `tw_placed_tile`.
PLACED = np.dtype(
    [("order", "i8"), ("x", "i4"), ("y", "i4"), ("cell", "u4"), ("source", "i4"), ("opacity", "f8")]
)
PlacedTiles = NDArray[np.void]
PlacedTile = tuple[int, int, int, int, int, float]

_BLOCK_BITS = 8  # A block is 256 pixels each way.
_LOGGED = 32  # Changes, for a view that draws after several.
NO_SOURCE = -1


def as_loose(tile: PlacedTile) -> tuple[int, int, int, float]:
    return tile[1], tile[2], tile[3], tile[5]


def as_placed(tiles: LooseTiles) -> PlacedTiles:
    """Tiles that are drawn in the order given."""
    placed = np.empty(len(tiles), PLACED)
    placed["order"], placed["source"] = np.arange(len(tiles)), NO_SOURCE
    for field in ("x", "y", "cell", "opacity"):
        placed[field] = tiles[field]
    return placed


class LooseStore:
    """A layer's loose tiles, as one array or in blocks. Each form is made when it is needed."""

    def __init__(self, placed: PlacedTiles) -> None:
        self._count = len(placed)
        self._unsorted: PlacedTiles | None = placed
        self._placed: PlacedTiles | None = None
        self._tiles: LooseTiles | None = None
        self._blocks: dict[tuple[int, int], bytes] | None = None
        self._log: deque[tuple[list[PlacedTile], Sequence[PlacedTile]]] = deque(maxlen=_LOGGED)
        self.version = 0
        """Rises with each `change`."""

    def __len__(self) -> int:
        return self._count

    @property
    def unsorted(self) -> PlacedTiles:
        if self._unsorted is None:
            assert self._blocks is not None
            self._unsorted = np.frombuffer(b"".join(self._blocks.values()), PLACED)
        return self._unsorted

    @property
    def placed(self) -> PlacedTiles:
        """In drawing order. It is the same array until the tiles change."""
        if self._placed is None:
            placed, order = self.unsorted, self.unsorted["order"]
            if (order[1:] < order[:-1]).any():
                placed = placed.take(order.argsort())
            placed.flags.writeable = False
            self._placed = self._unsorted = placed
        return self._placed

    @property
    def tiles(self) -> LooseTiles:
        """`placed`, as a game sees it."""
        if self._tiles is None:
            self._tiles = np.empty(self._count, LOOSE)
            for field in ("x", "y", "cell", "opacity"):
                self._tiles[field] = self.placed[field]
            self._tiles.flags.writeable = False
        return self._tiles

    @cached_property
    def values(self) -> set[int]:
        """The raw values of the tiles, and perhaps of some that have gone."""
        return set(distinct(self.unsorted["cell"].copy()))

    def within(self, pixels: Rect) -> PlacedTiles:
        """Those whose bottom left corner is in an area, in drawing order."""
        blocks, (left, top, right, bottom) = self.index(), pixels.edges
        columns = range(left >> _BLOCK_BITS, (right >> _BLOCK_BITS) + 1)
        rows = range(top >> _BLOCK_BITS, (bottom >> _BLOCK_BITS) + 1)
        if len(columns) * len(rows) > len(blocks):
            near = self.unsorted
        else:
            parts = (blocks.get((column, row), b"") for row in rows for column in columns)
            near = np.frombuffer(b"".join(parts), PLACED)
        x, y = near["x"], near["y"]
        near = near.compress((x >= left) & (x < right) & (y >= top) & (y < bottom))
        return near.take(near["order"].argsort(kind="stable"))

    def change(
        self, removed: Iterable[PlacedTile], added: Sequence[PlacedTile]
    ) -> list[PlacedTile]:
        """Take some tiles away, and add others. Returns those of the first that were there."""
        blocks, gone, new = self.index(), list[PlacedTile](), list[PlacedTile]()
        edits: dict[tuple[int, int], tuple[list[PlacedTile], list[PlacedTile]]]
        edits = defaultdict(lambda: ([], []))
        for side, tiles in enumerate((removed, added)):
            for tile in tiles:
                edits[tile[1] >> _BLOCK_BITS, tile[2] >> _BLOCK_BITS][side].append(tile)
        for block, (going, coming) in edits.items():
            held = dict.fromkeys(np.frombuffer(blocks.pop(block, b""), PLACED).tolist())
            self._count -= len(held)
            gone += take_out(held, going)
            new += [tile for tile in coming if tile not in held]
            held.update(dict.fromkeys(coming))
            self._count += len(held)
            if held:
                blocks[block] = np.array(list(held), PLACED).tobytes()
        self._unsorted = self._placed = self._tiles = None
        if "values" in vars(self):
            self.values.update(tile[3] for tile in new)
        if len(gone) + len(new) > _LOGGED * _LOGGED:
            self._log.clear()
        else:
            self._log.append((gone, new))
        self.version += 1
        return gone

    def changes_since(self, version: int) -> tuple[list[PlacedTile], list[PlacedTile]] | None:
        """The tiles removed and those added, in all; `None` if that was too long ago."""
        if self.version - version > len(self._log):
            return None
        removed: set[PlacedTile] = set()
        added: set[PlacedTile] = set()
        for gone, new in list(self._log)[len(self._log) - (self.version - version) :]:
            removed |= set(gone) - added
            added = added - set(gone) | set(new)
        return list(removed), list(added)

    def index(self) -> dict[tuple[int, int], bytes]:
        """The tiles of each block. The first call sorts them all into blocks."""
        if self._blocks is None:
            tiles = self.unsorted
            columns, rows = tiles["x"] >> _BLOCK_BITS, tiles["y"] >> _BLOCK_BITS
            keys = (rows.astype(np.int64) << 32) + columns
            order = keys.argsort(kind="stable")
            starts = np.flatnonzero(np.diff(keys[order], prepend=keys[order[:1]] - 1))
            data, firsts = tiles.take(order).tobytes(), order[starts]
            edges = [*(starts * PLACED.itemsize).tolist(), len(data)]
            names = zip(columns[firsts].tolist(), rows[firsts].tolist(), strict=True)
            self._blocks = {name: data[edges[at] : edges[at + 1]] for at, name in enumerate(names)}
        return self._blocks


def take_out(held: dict[PlacedTile, None], going: Iterable[PlacedTile]) -> Iterator[PlacedTile]:
    """Remove tiles or, where a game has given them another order, ones that look the same."""
    unmatched = []
    for tile in going:
        if tile in held:
            del held[tile]
            yield tile
        else:
            unmatched.append(as_loose(tile))
    for tile in [each for each in held if each[4] == NO_SOURCE] if unmatched else ():
        if as_loose(tile) in unmatched:
            unmatched.remove(as_loose(tile))
            del held[tile]
            yield tile
