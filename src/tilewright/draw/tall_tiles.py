"""Which cell a point of the picture belongs to, where tiles rise over the cells behind them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.draw.tile_painter import TilePainter
from tilewright.model.cell_sampling import Indices, cells_under
from tilewright.model.cells import ID_BITS, ID_MASK
from tilewright.model.values import Point, Rect
from tilewright.model.world import Room

_NOWHERE = Rect(0, 0, 0, 0)
SOLID = 128  # The least alpha that counts as part of an outline.


class Lattice(NamedTuple):
    """Evenly spaced samples of the world. Each stands for a box of `step` pixels."""

    corner: Point
    step: Point

    def pixels_of(self, samples: Rect) -> Rect:
        (x, y), (across, down) = self
        left, top = int(x + samples.x * across), int(y + samples.y * down)
        return Rect(left, top, int(samples.w * across), int(samples.h * down)).grown(2, 2)


class _Standing(NamedTuple):
    """Tall tiles, from back to front."""

    columns: Indices
    rows: Indices
    x: Indices
    """With `y`, the sample at the anchor of each."""
    y: Indices
    kinds: Indices


class TallTiles:
    """The tall tiles of one layer that reach into a window of samples, and their outlines."""

    def __init__(self, room: Room, painter: TilePainter, lattice: Lattice) -> None:
        self.room, self._painter, self._lattice = room, painter, lattice
        self._made_for: object = None
        self._seen: object = None
        self._outlines: dict[int, Indices | None] = {}  # By cell value: samples, from the anchor's.
        self._values = np.zeros(0, np.uint32)  # Those that are tall, in order.
        self._table = np.zeros((2, 0, 0), np.int64)  # Their outlines: [x or y, value, sample].
        self._reach = _NOWHERE  # The samples round all outlines.
        self._area, self._cells = _NOWHERE, np.zeros((0, 0), np.uint32)
        self._standing: _Standing | None = None

    def overhang_of(self, pixels: Rect) -> Rect:
        """The pixels that the tiles of the cells in a box may cover."""
        if self._standing is None:
            return pixels
        reach = Lattice((0, 0), self._lattice.step).pixels_of(self._reach)
        left, top, right, bottom = np.add(pixels.edges, reach.edges).tolist()
        return Rect.from_edges(left, top, right, bottom).union(pixels)

    def catch_up(self, window: Rect) -> Rect | None:
        """Follow the window and the layer. Returns the world pixels that edits changed, if any."""
        painter = self._painter
        if self._seen == (seen := (window, painter.version)):
            return None
        self._seen, layer, pixels = seen, painter.layer, self._lattice.pixels_of(window)
        is_reshaped = self._find_outlines()
        if not len(self._values):
            self._standing = None
            return pixels if is_reshaped else None
        (left, top), (reach_x, reach_y) = self.room.position, self._furthest()
        area = cells_under(layer.grid, pixels.moved(-left, -top).grown(reach_x, reach_y))
        cells = painter.read(area)
        kinds = self._values.searchsorted(cells).clip(0, len(self._values) - 1)
        cells[self._values[kinds] != cells] = 0
        changed = pixels if is_reshaped else None
        if not is_reshaped and (kept := area.overlap(self._area)):
            old, new = self._cells[kept.slices_in(self._area)], cells[kept.slices_in(area)]
            rows, columns = np.nonzero(old != new)
            if len(rows):
                edges = columns.min(), rows.min(), columns.max() + 1, rows.max() + 1
                edited = Rect.from_edges(*map(int, edges)).moved(*kept.topleft)
                changed = layer.grid.bounds(edited).moved(left, top).grown(reach_x, reach_y)
        if changed or area != self._area:
            rows, columns = np.nonzero(cells)
            self._standing = self._stand(columns + area.x, rows + area.y, kinds[rows, columns])
        self._area, self._cells = area, cells
        return changed

    def paint(
        self,
        levels: NDArray[np.uint8],
        samples: Rect,
        levels_of: Callable[[Room, Indices, Indices], NDArray[np.uint8]],
    ) -> NDArray[np.uint8]:
        """The levels of some samples, once those under a tall tile take that of its cell."""
        if (standing := self._standing) is None:
            return levels
        left, top, right, bottom = self._reach.edges
        x, y = standing.x - samples.x, standing.y - samples.y
        reaches = (x > -right) & (x < samples.w - left) & (y > -bottom) & (y < samples.h - top)
        if not len(near := np.flatnonzero(reaches)):
            return levels
        own = levels_of(self.room, standing.columns[near], standing.rows[near])
        across, down = self._reach.size
        padded = np.empty((samples.h + 2 * down, width := samples.w + 2 * across), np.uint8)
        padded[down:-down, across:-across] = levels
        offsets = (self._table[1] * width + self._table[0]).take(standing.kinds[near], axis=0)
        offsets += ((y[near] + down) * width + x[near] + across)[:, None]
        padded.put(offsets, own.repeat(offsets.shape[1]))  # In order, so the frontmost stays.
        return padded[down:-down, across:-across]

    def _furthest(self) -> tuple[int, int]:
        """How many pixels an outline may lie from its cell."""
        left, top, right, bottom = Lattice((0, 0), self._lattice.step).pixels_of(self._reach).edges
        return max(-left, right), max(-top, bottom)

    def _stand(self, columns: Indices, rows: Indices, kinds: Indices) -> _Standing:
        anchors = self._painter.layer.grid.anchor(columns, rows)  # type: ignore[arg-type]
        x, y = (
            np.floor((np.asarray(anchor) + (start - corner)) / step + 0.5).astype(np.int64)
            for anchor, start, corner, step in zip(
                anchors, self.room.position, *self._lattice, strict=True
            )
        )
        order = y.argsort(kind="stable")
        return _Standing(*(each[order] for each in (columns, rows, x, y, kinds)))

    def _find_outlines(self) -> bool:
        """Returns whether any has changed."""
        painter, old = self._painter, self._outlines
        made_for = painter.offset, painter.picture_version
        is_same = made_for == self._made_for
        if is_same and len(old) == len(painter.layer.values):
            return False
        self._made_for, known = made_for, old if is_same else {}
        self._outlines = {
            value: known[value] if value in known else self._outline_of(value)
            for value in painter.layer.values
        }
        tall = {value: each for value, each in sorted(self._outlines.items()) if each is not None}
        if len(tall) == len(self._values) and (is_same or not tall):
            return False
        self._values = np.array([*tall], np.uint32)
        if tall:  # Short outlines repeat their samples, to be as long as the rest.
            longest = np.arange(max(each.shape[1] for each in tall.values()))
            self._table = np.stack(
                [each.take(longest, 1, mode="wrap") for each in tall.values()], 1
            )
            ends = *self._table.min(axis=(1, 2)), *(self._table.max(axis=(1, 2)) + 1)
            self._reach = Rect.from_edges(*map(int, ends)).union(Rect(0, 0, 1, 1))
        return True

    def _outline_of(self, value: int) -> Indices | None:
        """The samples that a tile mostly covers. `None` unless some are above its cell."""
        painter, (across, down) = self._painter, self._lattice.step
        (dx, dy), ceiling = painter.offset, -painter.layer.grid.tile_height
        tile, atlas = value & ID_MASK, painter.drawn.atlas
        if atlas is None or not 0 < tile < len(atlas.shown):
            return None
        picture = atlas.pictures[index := int(atlas.shown[tile]) + (value >> ID_BITS)]
        left, top, pixel = picture["x"] + dx, picture["y"] + dy, 1 << atlas.mip_level
        if top > ceiling - down / 2:
            return None
        rows, columns = np.nonzero(atlas.alpha_of(index) >= SOLID)
        x, y = (left + (columns + 0.5) * pixel) // across, (top + (rows + 0.5) * pixel) // down
        samples, counts = np.unique(x + 1j * y, return_counts=True)
        samples = samples[2 * counts * pixel * pixel >= across * down]
        if not ((samples.imag + 0.5) * down < ceiling).any():
            return None
        return np.array([samples.real, samples.imag], np.int64)
