"""A terrain set as tables: from a cell to its Wang id, and from an id to the tiles that have it.

An id is a `uint64` with a colour in each byte, clockwise from the top edge. Colour 0 is no terrain.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from math import prod

import numpy as np
from numpy.typing import NDArray

from tilewright.kernel.autotile import UNCONNECTED, Choices, WangSolver
from tilewright.model.cells import FLIP_DIAGONAL, FLIP_X, FLIP_Y, ROTATE_120, Cells
from tilewright.model.tiles import Tile, Tileset, WangSet
from tilewright.model.values import Rect

Ids = NDArray[np.uint64]

MAX_COLORS = 255
_POINTS = {"corner": 0b10101010, "edge": 0b01010101}
_POINT_NAMES = "top,top right,right,bottom right,bottom,bottom left,left,top left".split(",")  # noqa: SIM905
_EVERY_FLIP = [bits << 29 for bits in range(8)]
_TURNS = [0, FLIP_DIAGONAL | FLIP_X, FLIP_X | FLIP_Y, FLIP_DIAGONAL | FLIP_Y]
# A repair would rather pass through another terrain than leave a hole.
_STEP, _STEP_TO_NOTHING = 2, 3


class WangTable:
    """A terrain set as tables for the kernel.

    `cell_of` gives the raw value that stands for one of the tileset's tiles.
    """

    def __init__(self, tileset: Tileset, wang_set: WangSet, cell_of: Callable[[Tile], int]) -> None:
        self.tileset, self.wang_set = tileset, wang_set
        self.names = [each.name or str(n) for n, each in enumerate(wang_set.colors[:MAX_COLORS], 1)]
        """A terrain with no name goes by its number."""
        self.points = _POINTS.get(wang_set.kind, 0b11111111)
        labels = {0: 0}
        options: dict[int, list[tuple[int, float]]] = defaultdict(list)
        variants = []
        for tile_id, listed in sorted(wang_set.tiles.items()):
            colors = [color * (self.points >> at & 1) for at, color in enumerate(listed)]
            if tile_id not in tileset or len(colors) != 8 or not 0 < max(colors) <= len(self.names):
                continue
            cell, info = cell_of(Tile(tileset, tile_id)), tileset.tiles.get(tile_id)
            labels |= {cell | flips: _packed(flipped(colors, flips)) for flips in _EVERY_FLIP}
            chances = [wang_set.colors[each - 1].probability for each in colors if each]
            chances.append(info.probability if info else 1)
            if min(chances) > 0 and (weight := min(prod(chances), 1e300)) > 0:
                options[labels[cell]].append((cell, weight))
                variants += [(cell | flips, weight) for flips in _flips(tileset.transformations)]
        for cell, weight in variants:
            if labels[cell] not in options or "preferuntransformed" not in tileset.transformations:
                options[labels[cell]].append((cell, weight))
        options[0] = [(0, 1)]
        self._cells = np.array(sorted(labels), np.uint32)
        self._labels = np.array([labels[cell] for cell in sorted(labels)], np.uint64)
        self.ids = np.array(sorted(options), np.uint64)
        """Those that a tile can be chosen for."""
        self.distances = _distances(colors_of(self.ids), self.points, len(self.names) + 1)
        self.choices = Choices(options[each] for each in sorted(options))
        self.solver = WangSolver(self.ids, self.distances, self.points)
        self.margin = int(self.distances[self.distances != UNCONNECTED].max()) // _STEP or 1
        """The most transitions that there are between two colours."""

    def ids_of(self, cells: Cells) -> Ids:
        """0 for an empty cell, and for a tile that is not in the set."""
        cells = cells & np.uint32(~ROTATE_120 & 0xFFFF_FFFF)
        at = self._cells.searchsorted(cells, "right") - 1
        ids: Ids = self._labels.take(at) * (self._cells.take(at) == cells)
        return ids

    def kinds_of(self, ids: Ids) -> NDArray[np.int32]:
        """Indices into `ids`, or -1."""
        at = self.ids.searchsorted(ids, "right") - 1
        return np.where(self.ids.take(at) == ids, at, -1).astype(np.int32)

    def tiles_for(self, ids: Ids, area: Rect, seed: int) -> Cells:
        """The tile that painting gives each cell of an area; 0 where there is none."""
        cells = np.zeros(ids.shape, np.uint32)
        self.choices.choose(self.kinds_of(ids), area, seed, cells)
        return cells

    def filled_with(self, color: int) -> int:
        return _packed([color * (self.points >> at & 1) for at in range(8)])

    def is_plain(self, ids: Ids) -> NDArray[np.bool_]:
        """Whether each is all of one terrain, or of none."""
        return np.isin(ids, np.array([*map(self.filled_with, range(len(self.names) + 1))], "u8"))

    def describe(self, wang_id: int) -> str:
        names = ["nothing", *map(repr, self.names)]
        points = enumerate(wang_id.to_bytes(8, "little"))
        said = (
            f"{_POINT_NAMES[at]} {names[color]}" for at, color in points if self.points >> at & 1
        )
        return ", ".join(said)


def colors_of(ids: Ids) -> NDArray[np.uint8]:
    """With one more axis, of eight."""
    return np.ascontiguousarray(ids).view(np.uint8).reshape(*ids.shape, 8)


def flipped(colors: Sequence[int], flips: int) -> Sequence[int]:
    for flag, axis in (FLIP_DIAGONAL, 6), (FLIP_X, 8), (FLIP_Y, 4):
        if flips & flag:
            colors = [colors[(axis - at) % 8] for at in range(8)]
    return colors


def _packed(colors: Sequence[int]) -> int:
    return int.from_bytes(bytes(colors), "little")


def _flips(allowed: Collection[str]) -> list[int]:
    flips = _TURNS if "rotate" in allowed else [0]
    for name, flag in ("hflip", FLIP_X), ("vflip", FLIP_Y):
        if name in allowed and len(flips) < 8:
            flips = flips + [each ^ flag for each in flips]
    return flips[1:]


def _distances(colors: NDArray[np.uint8], points: int, count: int) -> NDArray[np.uint16]:
    """The shortest chains of colours that share a tile, both as corners or both as edges."""
    distances = np.full((count, count), UNCONNECTED, np.int32)
    for start in (0, 1):
        if points >> start & 1:
            distances[colors[:, start::2, None], colors[:, None, start::2]] = _STEP
    distances[0, distances[0] == _STEP] = distances[distances[:, 0] == _STEP, 0] = _STEP_TO_NOTHING
    np.fill_diagonal(distances, 0)
    for via in range(count):
        np.minimum(distances, distances[:, via, None] + distances[via], out=distances)
    return distances.astype(np.uint16)
