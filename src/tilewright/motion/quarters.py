"""The 16-bit collider: a hex digit for each of the NW, NE, SW and SE quarters of a tile."""

from collections.abc import Iterator

from tilewright.kernel.space import Flag
from tilewright.model.values import Point

OPEN, SOLID, BRIDGE_X, BRIDGE_Y, DIAGONAL = range(5)  # Diagonals: solid at NW, NE, SW, SE.
UPPER = 8

_CORNERS = ((0, 0), (1, 0), (0, 1), (1, 1))


def digits_of(collider: int) -> list[int]:
    return [collider >> shift & 15 for shift in (12, 8, 4, 0)]


def parts_of(collider: int) -> Iterator[tuple[list[Point], Flag]]:
    """Polygons in a tile whose side is 1, and what each is."""
    for (column, row), digit in zip(_CORNERS, digits_of(collider), strict=True):
        nw, ne, sw, se = corners = [((column + x) / 2, (row + y) / 2) for x, y in _CORNERS]
        square, upper, shape = [nw, ne, se, sw], digit & UPPER, digit % UPPER
        wall = Flag.SOLID | (Flag.SOLID_UPPER if upper else Flag.NONE)
        if upper and shape in (BRIDGE_X, BRIDGE_Y):
            yield square, Flag.DECK_X if shape == BRIDGE_X else Flag.DECK_Y
        elif OPEN < shape < DIAGONAL:
            yield square, wall
        elif upper:
            yield square, Flag.UPPER_GROUND
        if shape >= DIAGONAL:
            yield [corner for corner in square if corner != corners[7 - shape]], wall
