"""Grid geometry: where cells are, which cell is at a pixel, and the order they are drawn in."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from tilewright.model.values import Cell, CellLike, Integer, Pixel, Point, Rect, Size, as_cell

RenderOrder = Literal["right-down", "right-up", "left-down", "left-up"]
"""The order in which a square grid's cells are drawn."""


class DrawingOrder(NamedTuple):
    """Cells as lines drawn one after another, which covers every orientation.

    Place `k` of line `2m + p` is the cell `start[p] + m * advance + k * step`.
    """

    start: tuple[Cell, Cell]
    step: Cell
    advance: Cell


_BY_ROWS = DrawingOrder(((0, 0), (0, 1)), (1, 0), (0, 2))
# Steps on a grid's axes, going round. Each corner is between the edge of its number and the next.
_EDGES = ((1, 0), (0, 1), (-1, 0), (0, -1))
_CORNERS = ((1, 1), (-1, 1), (-1, -1), (1, -1))
_HEXAGON = ((1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1))


@dataclass(frozen=True)
class Grid(ABC):
    """The shape of a map's cells. Positions are in the map's pixels, before any layer's offset."""

    tile_width: int
    """The width of a cell, in pixels."""
    tile_height: int
    """The height of a cell, in pixels."""

    def __post_init__(self) -> None:
        for name in self.__dataclass_fields__:
            if isinstance(value := getattr(self, name), np.generic):  # As when it is from an array.
                object.__setattr__(self, name, value.item())

    @property
    @abstractmethod
    def orientation(self) -> str:
        """Tiled's name for it."""

    @abstractmethod
    def anchor(self, x: int, y: int) -> Pixel:
        """The pixel that a cell's tile stands on with its bottom left corner."""

    @abstractmethod
    def outline(self, x: int, y: int) -> list[Point]:
        """A cell's corners in pixels, clockwise."""

    @abstractmethod
    def cell_at(self, x: float, y: float) -> Cell:
        """The cell that holds a position in pixels."""

    @abstractmethod
    def bounds(self, cells: Rect) -> Rect:
        """The box of pixels that the editor draws round a range of cells."""

    @abstractmethod
    def _drawing_order(self, downwards: bool = False) -> DrawingOrder:
        """`downwards` asks for top to bottom even if the map says otherwise."""

    def center(self, x: Integer, y: Integer) -> Point:
        """The pixel in the middle of a cell."""
        xs, ys = zip(*self.outline(int(x), int(y)), strict=True)
        return sum(xs) / len(xs), sum(ys) / len(ys)

    def project(self, x: float, y: float) -> Point:
        """The pixel at a position in the coordinates in which the editor stores objects."""
        return x, y

    def neighbors(self, cell: CellLike, diagonal: bool = False) -> list[Cell]:
        """The cells that share an edge with one; with `diagonal`, also those that share a corner.

        >>> SquareGrid(16, 16).neighbors((0, 0))
        [(1, 0), (0, 1), (-1, 0), (0, -1)]
        """
        x, y = as_cell(cell)
        return [(x + dx, y + dy) for dx, dy in self._steps_from((x, y), diagonal)]

    def distance(self, start: CellLike, end: CellLike, diagonal: bool = False) -> int:
        """The fewest steps from one cell to another, each to one of its `neighbors`."""
        (u, v), (to_u, to_v) = self._axes(*as_cell(start)), self._axes(*as_cell(end))
        return self._length(to_u - u, to_v - v, diagonal)

    def within(self, cell: CellLike, radius: Integer, diagonal: bool = False) -> list[Cell]:
        """The cells at a `distance` of at most `radius` from one, nearest first."""
        (u, v), ways = self._axes(*as_cell(cell)), range(-int(radius), int(radius) + 1)
        offsets = sorted((self._length(du, dv, diagonal), dv, du) for dv in ways for du in ways)
        return [self._cell_on_axes(u + du, v + dv) for far, dv, du in offsets if far <= radius]

    def line(self, start: CellLike, end: CellLike, diagonal: bool = False) -> list[Cell]:
        """The straightest chain of `neighbors` from start to end inclusive, the same either way.

        With `diagonal` it is Bresenham's line.

        >>> SquareGrid(16, 16).line((0, 0), (3, 1), diagonal=True)
        [(0, 0), (1, 0), (2, 1), (3, 1)]
        """
        ends = self._axes(*as_cell(start)), self._axes(*as_cell(end))
        (u, v), (to_u, to_v) = sorted(ends)
        du, dv = to_u - u, to_v - v
        count = self._length(du, dv, diagonal)
        # Every shortest way is made of the two steps on either side of the true line.
        ways = _HEXAGON if self._edge_count == 6 else _EDGES + _CORNERS * diagonal
        nearer = [(a, b) for a, b in ways if self._length(du - a, dv - b, diagonal) < count]
        nearer.sort(key=lambda step: step[0] * dv - step[1] * du)
        left = [step for step in nearer if step[0] * dv <= step[1] * du][-1:]
        right = [step for step in nearer if step[0] * dv >= step[1] * du][:1]
        cells, error = [self._cell_on_axes(u, v)], 0
        for _ in range(count):
            a, b = min(left + right, key=lambda step: abs(error + step[0] * dv - step[1] * du))
            u, v, error = u + a, v + b, error + a * dv - b * du
            cells.append(self._cell_on_axes(u, v))
        return cells if ends[0] <= ends[1] else cells[::-1]

    @property
    def _edge_count(self) -> int:
        return 6 if self.orientation == "hexagonal" else 4

    def _axes(self, x: int, y: int) -> Cell:
        """A cell in coordinates where a step to a neighbour is the same everywhere."""
        return x, y

    def _cell_on_axes(self, u: int, v: int) -> Cell:
        return u, v

    def _length(self, du: int, dv: int, diagonal: bool) -> int:
        if self._edge_count == 6:
            return max(abs(du), abs(dv), abs(du + dv))
        return max(abs(du), abs(dv)) if diagonal else abs(du) + abs(dv)

    def _steps_from(self, cell: Cell, diagonal: bool = False) -> tuple[Cell, ...]:
        """The steps across each edge, going round, then those across each corner."""
        steps = _steps(self, cell[0] % 2, cell[1] % 2)
        return steps if diagonal else steps[: self._edge_count]

    @property
    def _standing_height(self) -> float:
        """How far above its anchor a tile meets the ground, for sorting it with sprites."""
        return self.tile_height / 2


@lru_cache(maxsize=256)
def _steps(grid: Grid, x: int, y: int) -> tuple[Cell, ...]:
    u, v = grid._axes(x, y)
    ways = _HEXAGON if grid._edge_count == 6 else _EDGES + _CORNERS
    cells = (grid._cell_on_axes(u + du, v + dv) for du, dv in ways)
    return tuple((to_x - x, to_y - y) for to_x, to_y in cells)


@dataclass(frozen=True)
class SquareGrid(Grid):
    """A grid of rectangles: orthogonal or, with `skew`, oblique."""

    render_order: RenderOrder = "right-down"
    """The order in which cells are drawn."""
    skew: Pixel | None = None
    """The pixels by which each row moves right and each column moves down."""

    @property
    def orientation(self) -> str:
        return "orthogonal" if self.skew is None else "oblique"

    @property
    def _standing_height(self) -> float:
        return 0

    def _corner(self, x: int, y: int) -> Pixel:
        skew_x, skew_y = self.skew or (0, 0)
        return x * self.tile_width + y * skew_x, y * self.tile_height + x * skew_y

    def anchor(self, x: int, y: int) -> Pixel:
        return self._corner(x, y + 1)

    def outline(self, x: int, y: int) -> list[Point]:
        return [self._corner(x + dx, y + dy) for dx, dy in ((0, 0), (1, 0), (1, 1), (0, 1))]

    def cell_at(self, x: float, y: float) -> Cell:
        skew_x, skew_y = self.skew or (0, 0)
        area = self.tile_width * self.tile_height - skew_x * skew_y
        column, row = x * self.tile_height - y * skew_x, y * self.tile_width - x * skew_y
        return int(column // area), int(row // area)

    def bounds(self, cells: Rect) -> Rect:
        if not self.skew:  # A camera asks in every frame.
            (x, y, columns, rows), width, height = cells, self.tile_width, self.tile_height
            return Rect(x * width, y * height, columns * width, rows * height)
        left, top, right, bottom = cells.edges
        corners = [self._corner(x, y) for x in (left, right) for y in (top, bottom)]
        xs, ys = zip(*corners, strict=True)
        return Rect.from_edges(min(xs), min(ys), max(xs), max(ys))

    def _drawing_order(self, downwards: bool = False) -> DrawingOrder:
        dx = 1 if self.render_order.startswith("right") else -1
        dy = 1 if downwards or self.render_order.endswith("down") else -1
        return DrawingOrder(((0, 0), (0, dy)), (dx, 0), (0, 2 * dy))

    def project(self, x: float, y: float) -> Point:
        skew_x, skew_y = self.skew or (0, 0)
        return x + y * skew_x / self.tile_height, y + x * skew_y / self.tile_width


@dataclass(frozen=True)
class IsometricGrid(Grid):
    """A grid of diamonds."""

    rows: int = 0
    """The map's height in cells, which puts its leftmost corner at x = 0."""

    @property
    def orientation(self) -> str:
        return "isometric"

    def _corner(self, x: float, y: float) -> Point:
        origin = self.rows * self.tile_width // 2
        return (x - y) * self.tile_width / 2 + origin, (x + y) * self.tile_height / 2

    def anchor(self, x: int, y: int) -> Pixel:
        # Odd sizes leave halves of a pixel. These round as they do in Tiled's export.
        left = ((x - y - 1 + self.rows) * self.tile_width + 1) // 2
        return left, (x + y + 2) * self.tile_height // 2 + self.tile_height % 2

    def outline(self, x: int, y: int) -> list[Point]:
        return [self._corner(x + dx, y + dy) for dx, dy in ((0, 0), (1, 0), (1, 1), (0, 1))]

    def cell_at(self, x: float, y: float) -> Cell:
        across, down = (x - self._corner(0, 0)[0]) / self.tile_width, y / self.tile_height
        return math.floor(down + across), math.floor(down - across)

    def bounds(self, cells: Rect) -> Rect:
        # Tiled halves in C, which rounds towards zero.
        left = int((cells.x - cells.bottom) * self.tile_width / 2)
        top = int((cells.x + cells.y) * self.tile_height / 2)
        side = cells.w + cells.h
        size = side * self.tile_width // 2, side * self.tile_height // 2
        return Rect(left + self.rows * self.tile_width // 2, top, *size)

    def _drawing_order(self, downwards: bool = False) -> DrawingOrder:
        return DrawingOrder(((0, 0), (1, 0)), (1, -1), (1, 1))

    def project(self, x: float, y: float) -> Point:
        return self._corner(x / self.tile_height, y / self.tile_height)


@dataclass(frozen=True)
class StaggeredGrid(Grid):
    """A grid of diamonds or hexagons, in which every other row or column is shifted by half."""

    axis: Literal["x", "y"] = "y"
    """Which lines are staggered: `"y"` for rows, and `"x"` for columns."""
    shifted: Literal["odd", "even"] = "odd"
    """Which of those lines are shifted."""
    side: int | None = None
    """The length of a hexagon's straight side, in pixels. `None` gives diamonds."""

    @property
    def orientation(self) -> str:
        return "staggered" if self.side is None else "hexagonal"

    @property
    def _slant(self) -> Size:
        """The width and height of a cell's slanting edges."""
        side_x, side_y = self._sides
        return (self.tile_width - side_x) // 2, (self.tile_height - side_y) // 2

    @property
    def _sides(self) -> Size:
        return (self.side or 0, 0) if self.axis == "x" else (0, self.side or 0)

    @property
    def pitch(self) -> Size:
        """The pixels from one cell to the next that it touches with a slanting edge."""
        (slant_x, slant_y), (side_x, side_y) = self._slant, self._sides
        return slant_x + side_x, slant_y + side_y

    def is_shifted(self, index: int) -> bool:
        """Whether the row or column of an index is a shifted one."""
        return index % 2 == (self.shifted == "odd")

    def _axes(self, x: int, y: int) -> Cell:
        along, line = (x, y) if self.axis == "y" else (y, x)
        halves = 2 * along + self.is_shifted(line)
        return (line + halves) // 2, (line - halves) // 2

    def _cell_on_axes(self, u: int, v: int) -> Cell:
        line = u + v + self.is_shifted(0)  # There, `_axes` rounded both down.
        along = (u - v - self.is_shifted(line)) // 2
        return (along, line) if self.axis == "y" else (line, along)

    def _topleft(self, x: int, y: int) -> Pixel:
        across, down = self.pitch
        if self.axis == "x":
            return x * across, (2 * y + self.is_shifted(x)) * down
        return (2 * x + self.is_shifted(y)) * across, y * down

    def anchor(self, x: int, y: int) -> Pixel:
        left, top = self._topleft(x, y)
        return left, top + self.pitch[1] + self._slant[1]

    def outline(self, x: int, y: int) -> list[Point]:
        (left, top), (slant_x, slant_y) = self._topleft(x, y), self._slant
        across, down = self.pitch
        right, bottom = across + slant_x, down + slant_y
        corners = [(slant_x, 0), (across, 0), (right, slant_y), (right, down)]
        corners += [(across, bottom), (slant_x, bottom), (0, down), (0, slant_y)]
        return [(left + dx, top + dy) for dx, dy in dict.fromkeys(corners)]

    def cell_at(self, x: float, y: float) -> Cell:
        flip = 1 if self.axis == "y" else -1
        # In a frame where rows are the staggered lines.
        (along, down), (half, pitch) = (x, y)[::flip], self.pitch[::flip]
        row = math.floor(down / pitch)
        column, inside = divmod(along - self.is_shifted(row) * half, 2 * half)
        if (down - row * pitch) * half < abs(inside - half) * self._slant[::flip][1]:
            row -= 1  # Above the slanting edge.
            column = (along - self.is_shifted(row) * half) // (2 * half)
        return (int(column), row) if self.axis == "y" else (row, int(column))

    def bounds(self, cells: Rect) -> Rect:
        (left, top), (across, down) = self._topleft(cells.x, cells.y), self.pitch
        if self.axis == "x":
            extra = down if cells.w > 1 else 0
            top -= extra * self.is_shifted(cells.x)
            return Rect(left, top, cells.w * across + self._slant[0], 2 * cells.h * down + extra)
        extra = across if cells.h > 1 else 0
        left -= extra * self.is_shifted(cells.y)
        return Rect(left, top, 2 * cells.w * across + extra, cells.h * down + self._slant[1])

    def _drawing_order(self, downwards: bool = False) -> DrawingOrder:
        if self.axis == "y":
            return _BY_ROWS
        upper = int(self.is_shifted(0))
        return DrawingOrder(((upper, 0), (1 - upper, 0)), (2, 0), (0, 1))
