"""A cell is one `uint32`: a map-wide tile id, 0 for none, under four orientation bits."""

import numpy as np
from numpy.typing import NDArray

Cells = NDArray[np.uint32]
"""Raw cell values, as an array `[y, x]`."""

FLIP_X = 0x8000_0000
FLIP_Y = 0x4000_0000
FLIP_DIAGONAL = 0x2000_0000  # On a hexagonal grid: a turn of 60 degrees.
ROTATE_120 = 0x1000_0000  # Means nothing on other grids.
ID_BITS = 28
ID_MASK = (1 << ID_BITS) - 1

_PIECE = 1 << 16  # Cells sorted at a time: within the processor's cache.


def distinct(cells: Cells) -> set[int]:
    """The values that occur, in memory that does not grow with the array."""
    flat, found = cells.reshape(-1), set()
    for start in range(0, len(flat), _PIECE):
        piece = np.sort(flat[start : start + _PIECE])
        found.add(int(piece[0]))
        found.update(piece[1:].compress(piece[1:] != piece[:-1]).tolist())
    return found
