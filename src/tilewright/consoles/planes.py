"""Art as grids of numbered 8x8 cells: one plane for each map that the machine will hold."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.errors import Place
from tilewright.formats.console.machines import TILE
from tilewright.model.images import Pixels
from tilewright.model.tilemap import TileMap
from tilewright.model.values import Cell, Rect

Numbers = NDArray[np.intp]
Mask = NDArray[np.bool_]


class BlockFrame(NamedTuple):
    """One frame of a block: its cells, NW, NE, SW and SE, and their time. 0 ms is for ever."""

    cells: tuple[int, ...]
    ms: int


class Block(NamedTuple):
    """A 16x16 metatile: four map entries, with collision, a behaviour and any animation."""

    entries: tuple[int, ...]
    """NW, NE, SW and SE."""
    collision: int = 0
    behaviour: int = 0
    frames: tuple[tuple[tuple[int, ...], int], ...] = ()
    """Entries and milliseconds. A block that moves is never the same as one that does not."""


class Coloring(NamedTuple):
    """How each cell is shown: its pixels' indices, `[cell, y, x]`, and the palette for them."""

    indices: NDArray[np.uint8]
    palette: Numbers


@dataclass(eq=False)
class TilePlane:
    """One background map of the machine, as numbered 8x8 cells."""

    name: str
    cells: Numbers
    """`[y, x]`: numbers in a `CellBank`."""
    place: Place
    bottom: bool = True
    """No other plane is behind it."""
    tilemap: TileMap | None = None
    level: str = ""
    position: Cell = (0, 0)
    """Where its top left is in the world."""
    animations: dict[Cell, tuple[BlockFrame, ...]] = field(default_factory=dict)
    """By block."""
    loopless: list[Cell] = field(default_factory=list)
    """Blocks whose animations take too long to come round together."""

    def showing(self, chosen: Mask) -> Mask:
        """Where any of the chosen cells of the bank shows, in any frame."""
        where: Mask = chosen[self.cells]
        for block, frames in self.animations.items():
            shown = chosen[[frame.cells for frame in frames]].any(axis=0)
            where[self.spots_of(block)] |= shown
        return where

    def spots_of(self, block: Cell) -> tuple[list[int], list[int]]:
        """The rows and columns of a block's cells. One that overhangs the edge repeats the last."""
        (rows, columns), x, y = self.cells.shape, 2 * block[0], 2 * block[1]
        return [y, y, *[min(y + 1, rows - 1)] * 2], [x, min(x + 1, columns - 1)] * 2

    def place_of(self, x: int, y: int) -> Place:
        """The place of one of its cells, in the editor's terms too."""
        place = self.place.within(f"8x8 cell ({x}, {y}) at pixel ({x * TILE}, {y * TILE})")
        if self.tilemap is None:
            return place
        left, top = self.tilemap.rect.topleft
        cell = self.tilemap.grid.cell_at(left + (x + 0.5) * TILE, top + (y + 0.5) * TILE)
        return place if cell == (x, y) else place.within(f"map cell {cell}")


class CellBank:
    """The distinct cells, numbered. Alike pixels differ by priority, and by being lowest."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[bytes, bool, bool], int] = {}

    def add(self, cells: Pixels, priority: Mask, bottom: bool) -> Numbers:
        """The numbers of cells `[..., y, x, RGBA]`."""
        numbers, flat = self._numbers, cells.reshape(priority.size, -1)
        found = [
            numbers.setdefault((cell.tobytes(), raised, bottom), len(numbers))
            for cell, raised in zip(flat, priority.ravel().tolist(), strict=True)
        ]
        return np.array(found, np.intp).reshape(priority.shape)

    def contents(self) -> tuple[Pixels, Mask, Mask]:
        """The cells' pixels, their priority, and whether each is on the bottom."""
        data, priority, bottom = zip(*self._numbers, strict=True)
        pixels = np.frombuffer(b"".join(data), np.uint8).reshape(-1, TILE, TILE, 4)
        return pixels, np.array(priority), np.array(bottom)


def number_apart(planes: Sequence[TilePlane]) -> Numbers:
    """Give every place in the planes a cell of its own, in reading order. Frames' cells follow.

    Returns the old number of each new one.
    """
    before = [plane.cells for plane in planes]
    placed, in_frames = np.concatenate([cells.ravel() for cells in before]), dict[int, int]()
    first = 0
    for plane, old in zip(planes, before, strict=True):
        plane.cells = first + np.arange(old.size).reshape(old.shape)
        first += old.size
        for block, frames in plane.animations.items():
            own = plane.cells[plane.spots_of(block)].tolist()
            plane.animations[block] = tuple(
                frame._replace(
                    cells=tuple(
                        number
                        if placed[number] == cell
                        else in_frames.setdefault(cell, len(placed) + len(in_frames))
                        for number, cell in zip(own, frame.cells, strict=True)
                    )
                )
                for frame in frames
            )
    return np.concatenate([placed, np.array(list(in_frames), np.intp)])


def cut(picture: Pixels) -> Pixels:
    """A picture as `[row, column, y, x, RGBA]`."""
    return picture.reshape(len(picture) // TILE, TILE, -1, TILE, 4).swapaxes(1, 2)


def in_blocks(grid: Numbers) -> Numbers:
    """`[y, x]` of cells as `[y, x, corner]` of blocks. An odd last row or column repeats."""
    rows, columns = grid.shape
    even = np.pad(grid, ((0, rows % 2), (0, columns % 2)), "edge")
    return even.reshape(len(even) // 2, 2, -1, 2).swapaxes(1, 2).reshape(len(even) // 2, -1, 4)


def whole_cells(rect: Rect) -> Rect:
    return Rect(rect.x, rect.y, rect.w + -rect.w % TILE, rect.h + -rect.h % TILE)
