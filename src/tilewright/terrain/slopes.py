"""What a tile's four corners make of it.

The corners are A `(x, z)`, B `(x + 1, z)`, C `(x + 1, z + 1)` and D `(x, z + 1)`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilewright.kernel.terrain import Floats

FLAT = 0
SHAPE_NAMES = (
    "flat",
    "slopes down to the back",
    "front left corner low",
    "back right corner low",
    "uneven, with a level left or right edge",
    "slopes down to the right",
    "back left corner high",
    "front right corner low",
    "unused",
    "slopes up to the back",
    "back right corner high",
    "front left corner high",
    "uneven",
    "slopes up to the right",
    "front right corner high",
    "back left corner low",
)
"""The name of each number in `HeightField.shapes`."""


def corners_of(grid: NDArray[Any]) -> tuple[NDArray[Any], ...]:
    """A, B, C and D of every tile."""
    return grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]


def shapes_of(altitudes: NDArray[Any]) -> NDArray[np.uint8]:
    """The Sentinel's number for the shape of every tile."""
    a, b, c, d = corners_of(altitudes)
    front, right, back, left = a == b, b == c, c == d, d == a
    cases = [  # When it applies, and the shape if the first side is higher, or else lower.
        (front & right & back, a, a, FLAT, FLAT),
        (right & back, a, c, 11, 2),
        (back & left, b, d, 14, 7),
        (left & front, c, a, 10, 3),
        (front & right, d, b, 6, 15),
        (front & back, d, a, 9, 1),
        (left & right, b, a, 13, 5),
        (left | right, a, a, 4, 4),
    ]
    shapes = np.full(a.shape, 12, np.uint8)
    for applies, side, other, higher, lower in reversed(cases):  # The first that applies wins.
        np.copyto(shapes, np.where(side > other, np.uint8(higher), np.uint8(lower)), where=applies)
    return shapes


def folds_from_a(a: Floats, b: Floats, c: Floats, d: Floats) -> NDArray[np.bool_]:
    """Which tiles fold along the diagonal AC.

    A tile is two triangles that meet along its more level diagonal: AC, or else BD.
    """
    return np.less_equal(np.abs(a - c), np.abs(b - d))


def surface_at(altitudes: Floats, x: Floats, z: Floats) -> Floats:
    """The altitudes of points that are over the field."""
    column = np.minimum(x.astype(np.intp), altitudes.shape[1] - 2)
    row = np.minimum(z.astype(np.intp), altitudes.shape[0] - 2)
    a, b, c, d = (corner[row, column] for corner in corners_of(altitudes))
    u, v = x - column, z - row
    about_ac = a + np.where(u >= v, (b - a) * u + (c - b) * v, (c - d) * u + (d - a) * v)
    near, far = a + (b - a) * u + (d - a) * v, c + (d - c) * (1 - u) + (b - c) * (1 - v)
    about_bd = np.where(u + v <= 1, near, far)
    return np.asarray(np.where(folds_from_a(a, b, c, d), about_ac, about_bd), float)
