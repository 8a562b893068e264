"""Which cell a point of the picture belongs to, where tiles rise over the cells behind them."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.draw.painters import Painter, touching
from tilewright.draw.tile_painter import TilePainter
from tilewright.kernel.atlas import BARE, Atlas
from tilewright.kernel.compose import Stamps
from tilewright.kernel.fog import TallLayer
from tilewright.model.cell_sampling import Indices, cells_at, cells_under
from tilewright.model.cells import ID_BITS, ID_MASK
from tilewright.model.values import Point, Rect
from tilewright.model.world import Room

Outline = NDArray[np.int32]  # Rows of y, left and right: runs of samples, from a tile's anchor.

_NOWHERE = Rect(0, 0, 0, 0)
_NO_OUTLINE: Outline = np.zeros((0, 3), np.int32)
_BOX = "x", "y", "width", "height"
SOLID = 128  # The least alpha that counts as part of an outline.
# Cells. A wider object or loose tile is taken for ground, unless its layer is sorted by depth.
_WIDEST_STANDING = 4
_LONGEST_SIDE = 4096  # Pixels. One that is longer is ground in any layer.


class Lattice(NamedTuple):
    """Evenly spaced samples of the world. Each stands for a box of `step` pixels."""

    corner: Point
    step: Point

    def pixels_of(self, samples: Rect) -> Rect:
        (x, y), (across, down) = self
        left, top = int(x + samples.x * across), int(y + samples.y * down)
        return Rect(left, top, int(samples.w * across), int(samples.h * down)).grown(2, 2)


class TallTiles(ABC):
    """The tall things of one layer that reach into a window of samples, and their outlines."""

    def __init__(self, room: Room, index: int, painter: Painter, lattice: Lattice) -> None:
        self._room, self._painter, self._lattice = room, painter, lattice
        self.layer = TallLayer(index)
        self.overhang = _NOWHERE
        """The box of pixels round a point of a cell that a thing standing in it may cover."""
        self._rows, self._reach = _NO_OUTLINE, _NOWHERE  # All outlines, and the box round them.
        self._runs = np.zeros((2, 0), np.int64)  # Each one's first row, and how many.

    @abstractmethod
    def catch_up(self, window: Rect) -> Rect | None:
        """Follow the window and the layer. Returns the world pixels that edits changed, if any."""

    def _set_outlines(self, outlines: list[Outline]) -> None:
        counts = np.array([len(each) for each in outlines], np.int64)
        self._runs = np.array([counts.cumsum() - counts, counts])
        self._rows = rows = np.concatenate([_NO_OUTLINE, *outlines])
        self._reach = self.overhang = _NOWHERE
        if len(rows):
            (top, left, _), (bottom, _, right) = rows.min(0).tolist(), rows.max(0).tolist()
            self._reach = Rect.from_edges(left, top, right, bottom + 1).union(Rect(0, 0, 1, 1))
            self.overhang = Lattice((0, 0), self._lattice.step).pixels_of(self._reach.grown(1, 1))

    def _stand(
        self, anchors: tuple[Indices, Indices], cells: tuple[Indices, Indices], kinds: Indices
    ) -> None:
        """Give the kernel things with anchors in the room's pixels, and outlines by number."""
        x, y = (
            np.floor((np.asarray(anchor) + (start - corner)) / step + 0.5).astype(np.int64)
            for anchor, start, corner, step in zip(
                anchors, self._room.position, *self._lattice, strict=True
            )
        )
        order = y.argsort(kind="stable")
        tiles = np.array([x, y, *cells, *self._runs.take(kinds, axis=1)], np.int32)
        self.layer.set(tiles.take(order, axis=1).T, self._rows, self._reach.edges)

    def _outline(self, solid: NDArray[np.bool_], left: float, top: float, pixel: int) -> Outline:
        """The samples that a picture mostly covers. Empty unless some are above its cell."""
        across, down = self._lattice.step
        rows, columns = solid.nonzero()
        if not len(rows):
            return _NO_OUTLINE
        x = ((left + (columns + 0.5) * pixel) // across).astype(np.int64)
        y = ((top + (rows + 0.5) * pixel) // down).astype(np.int64)
        first_x, first_y = x.min() - 1, y.min()
        width = x.max() - first_x + 2  # With an empty column on each side, which ends each run.
        counts = np.bincount((y - first_y) * width + x - first_x)
        covered = np.append(2 * counts * pixel * pixel >= across * down, False)
        starts, ends = (np.flatnonzero(np.diff(covered)) + 1).reshape(-1, 2).T
        runs = [starts // width + first_y, starts % width + first_x, ends % width + first_x]
        ceiling = -self._painter.layer.grid.tile_height
        if not len(starts) or (runs[0][0] + 0.5) * down >= ceiling:
            return _NO_OUTLINE
        return np.column_stack(runs).astype(np.int32)


class TallCells(TallTiles):
    """The tall tiles in a layer's cells."""

    _painter: TilePainter

    def __init__(self, room: Room, index: int, painter: TilePainter, lattice: Lattice) -> None:
        super().__init__(room, index, painter, lattice)
        self._made_for: object = None
        self._seen: object = None
        self._outlines: dict[int, Outline] = {}  # By cell value.
        self._values = np.zeros(0, np.uint32)  # Those that are tall, in order.
        self._area, self._cells = _NOWHERE, np.zeros((0, 0), np.uint32)

    def catch_up(self, window: Rect) -> Rect | None:
        painter = self._painter
        if self._seen == (seen := (window, painter.version)):
            return None
        self._seen, is_reshaped = seen, self._find_outlines()
        if not (len(self._values) or is_reshaped):
            return None
        pixels, grid = self._lattice.pixels_of(window), painter.layer.grid
        if not len(self._values):
            self.layer.set(np.zeros((0, 6), np.int32), _NO_OUTLINE, _NOWHERE.edges)
            return pixels
        (left, top), over = self._room.position, self.overhang
        reach = max(-over.left, over.right), max(-over.top, over.bottom)
        area = cells_under(grid, pixels.moved(-left, -top).grown(*reach))
        cells = painter.read(area)
        filled = np.flatnonzero(cells != 0)
        values = cells.take(filled)
        kinds = self._values.searchsorted(values).clip(0, len(self._values) - 1)
        is_tall = self._values[kinds] == values
        cells.put(filled[~is_tall], 0)
        changed = pixels if is_reshaped else None
        if not is_reshaped and (kept := area.overlap(self._area)):
            old, new = self._cells[kept.slices_in(self._area)], cells[kept.slices_in(area)]
            if (differs := old != new).any():
                rows, columns = differs.nonzero()
                edges = columns.min(), rows.min(), columns.max() + 1, rows.max() + 1
                edited = Rect.from_edges(*map(int, edges)).moved(*kept.topleft)
                changed = grid.bounds(edited).moved(left, top).grown(*reach)
        if changed or area != self._area:
            rows, columns = np.divmod(filled[is_tall], area.w)
            at = columns + area.x, rows + area.y
            self._stand(grid.anchor(*at), at, kinds[is_tall])  # type: ignore[arg-type]
        self._area, self._cells = area, cells
        return changed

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
        tall = {value: each for value, each in sorted(self._outlines.items()) if len(each)}
        if len(tall) == len(self._values) and (is_same or not tall):
            return False
        self._values = np.array([*tall], np.uint32)
        self._set_outlines([*tall.values()])
        return True

    def _outline_of(self, value: int) -> Outline:
        painter = self._painter
        (dx, dy), tile, atlas = painter.offset, value & ID_MASK, painter.drawn.atlas
        if atlas is None or not 0 < tile < len(atlas.shown):
            return _NO_OUTLINE
        picture = atlas.pictures[index := int(atlas.shown[tile]) + (value >> ID_BITS)]
        left, top = picture["x"] + dx, picture["y"] + dy
        if top > -painter.layer.grid.tile_height - self._lattice.step[1] / 2:
            return _NO_OUTLINE
        return self._outline(atlas.alpha_of(index) >= SOLID, left, top, 1 << atlas.mip_level)


class TallStamps(TallTiles):
    """A layer's tall tile objects or loose tiles. Each stands in the cell at its foot."""

    def __init__(self, room: Room, index: int, painter: Painter, lattice: Lattice) -> None:
        super().__init__(room, index, painter, lattice)
        self._stamps: Stamps | None = None
        self._window = _NOWHERE
        self._outlines: dict[object, Outline] = {}  # By look.
        self._placed: set[tuple[int, int, int, int, object]] = set()  # Boxes, and their looks.

    def catch_up(self, window: Rect) -> Rect | None:
        painter, stamps, atlas = (
            self._painter,
            self._painter.drawn.stamps,
            self._painter.drawn.atlas,
        )
        if window == self._window and stamps is self._stamps:
            return None
        pixels, old_pixels = map(self._lattice.pixels_of, (window, self._window))
        self._stamps, self._window = stamps, window
        if stamps is None and not self._placed:
            return None
        (left, top), (dx, dy) = self._room.position, map(round, painter.offset)
        left, top, grid, placed = left + dx, top + dy, painter.layer.grid, set()
        near = self._candidates(stamps, pixels.moved(-left, -top))
        if atlas is not None and near is not None:
            looks = _looks_of(near, atlas, (dx, dy))
            self._outlines = {
                look: self._outlines[look] if look in self._outlines else self._of(stamp, atlas)
                for look, stamp in dict(zip(looks, near, strict=True)).items()
            }
            self._set_outlines([*self._outlines.values()])
            numbers = {look: number for number, look in enumerate(self._outlines)}
            x, y, width, height = (near[each].astype(np.int64) for each in _BOX)
            # A little above its bottom edge, which may be a border or a corner of that cell.
            feet = x + width / 2 - 0.25, y + height - grid.tile_height / 4
            kinds = np.array([numbers[look] for look in looks], np.int64)
            self._stand((x, y + height), cells_at(grid, *feet), kinds)
            # Outlines are measured from a corner, which need not be in that cell.
            self.overhang = self.overhang.grown(int(width.max()) // 2, grid.tile_height // 4)
            fields = (each.tolist() for each in (x + left, y + top, width, height))
            placed = set(zip(*fields, looks, strict=True))
        elif self._placed:
            self._set_outlines([])
            self.layer.set(np.zeros((0, 6), np.int32), _NO_OUTLINE, _NOWHERE.edges)
        # What only came into the window, or left it, changes nothing that is worked out and kept.
        boxes, self._placed = [Rect(*each[:4]) for each in placed ^ self._placed], placed
        across, down = (round(step) + 1 for step in self._lattice.step)
        edits = [box.grown(across, down) for box in boxes]
        edits = [box for box in edits if box.overlap(pixels) and box.overlap(old_pixels)]
        return Rect.around(edits) if edits else None

    def _candidates(self, stamps: Stamps | None, area: Rect) -> Stamps | None:
        """Those in an area that are high enough to overhang a cell; `None` if there are none."""
        if stamps is None:
            return None
        painter, (across, down) = self._painter, self._lattice.step
        grid = painter.layer.grid
        widest = _LONGEST_SIDE if painter.y_sort else _WIDEST_STANDING * grid.tile_width
        height = stamps["height"]
        fits = (height >= grid.tile_height + down / 2) & (height <= _LONGEST_SIDE)
        stamps = stamps.compress(fits & (stamps["width"] <= widest) & (stamps["opacity"] > 0))
        stamps = stamps.compress(touching(stamps, area.grown(round(across), round(down))))
        return stamps if len(stamps) else None

    def _of(self, stamp: np.void, atlas: Atlas) -> Outline:
        alpha = atlas.alpha_of(int(atlas.shown[stamp["tile"]] + stamp["variant"]))
        solid, pixel, (dx, dy) = alpha >= SOLID, 1 << atlas.mip_level, self._painter.offset
        if stamp["variant"] == BARE:  # As the kernel samples it.
            y, x = np.ogrid[: stamp["height"] : pixel, : stamp["width"] : pixel]
            rows, columns = (
                np.floor((at + (x + pixel / 2) * by_x + (y + pixel / 2) * by_y) * side).clip(
                    -1, side
                )
                for (at, by_x, by_y), side in zip(
                    (stamp["v"], stamp["u"]), solid.shape, strict=True
                )
            )
            solid = np.pad(solid, 1)[rows.astype(np.intp) + 1, columns.astype(np.intp) + 1]
        return self._outline(solid, dx, dy - stamp["height"], pixel)


def _looks_of(stamps: Stamps, atlas: Atlas, offset: Point) -> list[object]:
    """For each stamp, a key that is the same for any with the same outline."""
    pictures = atlas.pictures["offset"][atlas.shown[stamps["tile"]] + stamps["variant"]]
    shapes = np.column_stack([stamps[each] for each in ("width", "height", "u", "v")])
    rows = shapes.view(f"V{shapes.shape[1] * shapes.itemsize}").ravel().tolist()
    return [(*look, offset) for look in zip(pictures.tolist(), rows, strict=True)]
