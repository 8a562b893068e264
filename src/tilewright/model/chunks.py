"""An array with no edges, stored as the squares of it that have been written."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from tilewright.model.values import Cell, Rect

CHUNK = 32  # Cells each way, unless another side is asked for.

_Value = TypeVar("_Value", bound=np.generic)


def chunks_in(area: Rect, side: int) -> Iterator[Cell]:
    """The column and row of each chunk that an area of cells reaches into, row by row."""
    if area.w > 0 and area.h > 0:
        for row in range(area.top // side, (area.bottom - 1) // side + 1):
            for column in range(area.left // side, (area.right - 1) // side + 1):
                yield column, row


def whole_chunks(area: Rect, side: int) -> Rect:
    """An area, grown to the borders of the chunks that it reaches into."""
    left, top, right, bottom = area.edges
    return Rect.from_edges(
        left - left % side, top - top % side, right + -right % side, bottom + -bottom % side
    )


class Chunks(Generic[_Value]):
    """A value for every cell. One that was never written is `blank`, and takes no memory."""

    def __init__(self, dtype: type[_Value], side: int = CHUNK, blank: int = 0) -> None:
        self.dtype, self.side, self.blank = dtype, side, blank
        self.arrays: dict[Cell, NDArray[_Value]] = {}
        """By the chunk's column and row. An array stays at its address while it is here."""

    def area_of(self, key: Cell) -> Rect:
        return Rect(key[0] * self.side, key[1] * self.side, self.side, self.side)

    def keys_in(self, area: Rect) -> list[Cell]:
        """The stored chunks that an area reaches into, however large it is."""
        arrays, side = self.arrays, self.side
        if area.w * area.h <= 8 * (len(arrays) + 1) * side * side:
            return [key for key in chunks_in(area, side) if key in arrays]
        return [key for key in arrays if area.overlap(self.area_of(key))]

    def get(self, x: int, y: int) -> int:
        side = self.side
        array = self.arrays.get((x // side, y // side))
        return self.blank if array is None else int(array.item(y % side, x % side))

    def set(self, x: int, y: int, value: int) -> int:
        """Returns what the cell held."""
        side = self.side
        if (array := self.arrays.get(key := (x // side, y // side))) is None:
            if value == self.blank:
                return value
            array = self._add(key)
        index = y % side, x % side
        old, array[index] = array.item(index), value
        return int(old)

    def read(self, area: Rect) -> NDArray[_Value]:
        """A copy, `[y, x]`."""
        values, side, (left, top, width, height) = self._blanks(area.h, area.w), self.side, area
        is_aligned = not (left % side or top % side or width % side or height % side)
        if is_aligned:
            squares = values.reshape(height // side, side, width // side, side).swapaxes(1, 2)
            for key in self.keys_in(area):
                squares[key[1] - top // side, key[0] - left // side] = self.arrays[key]
            return values
        for key in self.keys_in(area):
            outer, inner = self._shared(key, area)
            values[outer] = self.arrays[key][inner]
        return values

    def write(self, x: int, y: int, values: NDArray[_Value]) -> None:
        """Copy an array in, with its `[0, 0]` at a cell."""
        area = Rect(x, y, values.shape[1], values.shape[0])
        for key in chunks_in(area, self.side):
            outer, inner = self._shared(key, area)
            if key in self.arrays:
                self.arrays[key][inner] = values[outer]
            elif (values[outer] != self.blank).any():
                self._add(key)[inner] = values[outer]

    def _blanks(self, height: int, width: int) -> NDArray[_Value]:
        if self.blank:
            return np.full((height, width), self.blank, self.dtype)
        return np.zeros((height, width), self.dtype)  # These take no memory until written.

    def _add(self, key: Cell) -> NDArray[_Value]:
        array = self.arrays[key] = self._blanks(self.side, self.side)
        return array

    def _shared(self, key: Cell, area: Rect) -> tuple[tuple[slice, slice], tuple[slice, slice]]:
        """Where a chunk and an area overlap: as an index into the area, and into the chunk."""
        side = self.side
        x, y = key[0] * side - area.x, key[1] * side - area.y
        left, top, right, bottom = (
            max(x, 0),
            max(y, 0),
            min(x + side, area.w),
            min(y + side, area.h),
        )
        inner = slice(top - y, bottom - y), slice(left - x, right - x)
        return (slice(top, bottom), slice(left, right)), inner
