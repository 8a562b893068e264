"""The Sentinel's 1024-byte table.

A corner's byte is `aaaassss`, its altitude and its tile's shape, or `11nnnnnn`, the slot of the top
object on its tile. Corner `(x, z)` is at offset `256 * (x % 4) + 32 * (x // 4) + z`.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.errors import NOWHERE, MapError, Place
from tilewright.kernel.terrain import Floats
from tilewright.model.values import Cell
from tilewright.terrain.pieces import SLOTS, Kind, Piece, Stacks, tile_place
from tilewright.terrain.slopes import FLAT

SIDE = 32
SIZE = SIDE * SIDE
LOWEST, HIGHEST = 1, 11
OBJECT_BITS = 0xC0

Bytes = NDArray[np.uint8]


def offset_of(x: int, z: int) -> int:
    return 256 * (x % 4) + 32 * (x // 4) + z


_OFFSETS = np.array([[offset_of(x, z) for x in range(SIDE)] for z in range(SIDE)])


class SentinelTable(NamedTuple):
    """A decoded table: what the bytes say, as `[z, x]` arrays of corners."""

    altitudes: Floats
    """NaN where the byte names an object."""
    shapes: Bytes
    tops: Mapping[Cell, int]

    @classmethod
    def read(cls, data: bytes, place: Place = NOWHERE) -> "SentinelTable":
        stored = np.frombuffer(memoryview(data).tobytes(), np.uint8)
        _check_length(len(stored), place)
        grid = stored[_OFFSETS]
        for x, z in cells_where(grid >> 4 < LOWEST):
            cause = f"byte {offset_of(x, z)} is 0x{grid[z, x]:02X}, which means altitude 0"
            remedy = f"Altitudes, in the high four bits, run from {LOWEST} to {HIGHEST}."
            raise MapError(place.within(tile_place(x, z).detail), cause, remedy)
        covered = grid >= OBJECT_BITS
        tops = {(x, z): int(grid[z, x]) - OBJECT_BITS for x, z in cells_where(covered)}
        shapes = np.where(covered, FLAT, grid & 15)
        return cls(np.where(covered, np.nan, grid >> 4), shapes, tops)

    def to_bytes(self) -> bytes:
        if self.altitudes.shape != (SIDE, SIDE):
            depth, width = self.altitudes.shape
            cause = f"the table holds {SIDE}x{SIDE} corners, not {width}x{depth}"
            raise MapError(NOWHERE, cause, "Write other sizes as a glTF mesh.")
        known = np.nan_to_num(self.altitudes, nan=LOWEST)
        for x, z in cells_where(known != known.clip(LOWEST, HIGHEST).round()):
            raise _impossible_altitude(x, z, known[z, x])
        grid = known.astype(np.uint8) << 4 | self.shapes
        for (x, z), slot in self.tops.items():
            grid[z, x] = OBJECT_BITS + slot
        return interleaved(grid)

    def restack(self, pieces: Iterable[Piece], place: Place = NOWHERE) -> Stacks:
        """Rebuild the stacks by the rules, and take the missing altitudes from their bases."""
        stacks = Stacks()
        for piece in sorted(pieces, key=lambda piece: piece.altitude):
            (x, z), kind = piece.tile, Kind.of(piece.kind)
            if piece.slot in stacks.pieces or piece.slot not in range(SLOTS):
                raise _mismatch(place, x, z, f"slot {piece.slot} is repeated or is not 0 to 63")
            if piece.tile not in self.tops:
                raise _mismatch(
                    place, x, z, f"the table has no object here, but a {kind.label} is listed"
                )
            due = stacks.fitted(kind, piece.tile, piece.altitude, piece.slot)
            if (due.altitude, due.below) != (piece.altitude, piece.below):
                raise _mismatch(place, x, z, f"object {piece.slot} does not rest on what is below")
            if piece.below is None:
                if piece.altitude not in range(LOWEST, HIGHEST + 1):
                    raise _impossible_altitude(x, z, piece.altitude)
                self.altitudes[z, x] = piece.altitude
            stacks.put(replace(piece, kind=kind))
        for (x, z), slot in self.tops.items():
            if stacks.tops.get((x, z)) != slot:
                raise _mismatch(place, x, z, f"the list does not have object {slot} on top")
            corners = self.altitudes[z : z + 2, x : x + 2]
            if corners.size < 4 or (corners != corners[0, 0]).any():
                raise _mismatch(place, x, z, f"object {slot} is not on a flat tile at its altitude")
        return stacks


def interleaved(grid: NDArray[np.integer]) -> bytes:
    """A `[z, x]` grid of bytes in the table's order."""
    stored = np.empty(SIZE, np.uint8)
    stored[_OFFSETS] = grid
    return stored.tobytes()


def cells_where(mask: NDArray[np.bool_]) -> list[Cell]:
    return [(x, z) for z, x in np.argwhere(mask).tolist()]


def _check_length(length: int, place: Place) -> None:
    if length == SIZE:
        return
    if length < SIZE:
        [(x, z)] = cells_where(np.equal(_OFFSETS, length))
        where = f"it ends before tile ({x}, {z})"
    else:
        where = f"it goes on after tile ({SIDE - 1}, {SIDE - 1})"
    cause = f"the table's length is {length:,}, not {SIZE} bytes: {where}"
    raise MapError(place, cause, "Give the whole table and nothing else.")


def _impossible_altitude(x: int, z: int, altitude: float) -> MapError:
    remedy = f"Use whole numbers from {LOWEST} to {HIGHEST}."
    return MapError(tile_place(x, z), f"the table cannot hold altitude {altitude:g}", remedy)


def _mismatch(place: Place, x: int, z: int, cause: str) -> MapError:
    remedy = "Give the objects that the table was written with."
    return MapError(place.within(tile_place(x, z).detail), cause, remedy)
