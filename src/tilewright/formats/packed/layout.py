"""The bytes of a packed file: its sections, and the bits of a cell. Numbers are little-endian."""

import struct
import zlib
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tilewright.errors import MapError, Place
from tilewright.formats.packed import MAGIC
from tilewright.model.cells import FLIP_DIAGONAL, FLIP_X, FLIP_Y, ROTATE_120

FORMAT = 1
ATLAS_SIDE = 1024
INDEX_BITS = 12
MOST_TILES = 1 << INDEX_BITS
MOST_BEHAVIOURS = 255
EMPTY = 0xFFFF
"""Both flips and three turns are the same as one turn, so no tile needs this value."""

LOOSE = np.dtype([("x", "<i4"), ("y", "<i4"), ("cell", "<u2"), ("opacity", "<f8")], align=True)
AGAIN = "Export it again."

_HEADER = struct.Struct("<8sIII")  # Magic, format, count of sections, CRC-32 of all that follows.
_ENTRY = struct.Struct("<4sII")  # Tag, offset, length.
_ALIGNMENT = 8

Section = tuple[bytes, bytes]  # Tag and contents.


@cache
def orientations(hexagonal: bool) -> Sequence[int]:
    """The model's orientation bits for each value of a cell's top four."""
    table = []
    for bits in range(16):
        turns, x, y, diagonal = bits >> 2, False, False, False
        for _ in range(0 if hexagonal else turns):
            x, y, diagonal = not y, x, not diagonal
        flips = FLIP_X * (x ^ bits & 1) | FLIP_Y * (y ^ bits >> 1 & 1) | FLIP_DIAGONAL * diagonal
        sixths = FLIP_DIAGONAL * (turns & 1) | ROTATE_120 * (turns >> 1)
        table.append(flips | sixths * hexagonal)
    return table


def offsets_of(sections: Sequence[Section]) -> list[int]:
    offsets, end = [], _HEADER.size + len(sections) * _ENTRY.size
    for _, data in sections:
        offsets.append(end + -end % _ALIGNMENT)
        end = offsets[-1] + len(data)
    return offsets


def file_bytes(sections: Sequence[Section]) -> bytes:
    placed = list(zip(offsets_of(sections), sections, strict=True))
    body = bytearray().join(_ENTRY.pack(tag, at, len(data)) for at, (tag, data) in placed)
    for at, (_, data) in placed:
        body += bytes(at - _HEADER.size - len(body)) + data
    return _HEADER.pack(MAGIC, FORMAT, len(sections), zlib.crc32(body)) + body


class Sections:
    """The sections of a packed file. Those of one tag are numbered from 0, in file order."""

    def __init__(self, data: bytes, place: Place) -> None:
        self._place, view = place, memoryview(data)
        if not data.startswith(MAGIC) or len(data) < _HEADER.size:
            cause = f"the file does not begin with {MAGIC.decode()} and a header"
            raise MapError(place, cause, "Name a file that `export --target packed` wrote.")
        _, version, count, checksum = _HEADER.unpack_from(data)
        if version != FORMAT:
            cause = f"this is packed format {version}, and this tilewright reads format {FORMAT}"
            raise MapError(place, cause, "Upgrade tilewright, or export it again.")
        if zlib.crc32(view[_HEADER.size :]) != checksum:
            raise self.damaged("it was cut short or changed, as its checksum shows")
        if (end := _HEADER.size + count * _ENTRY.size) > len(data):
            raise self.damaged("its directory runs past its end")
        self._by_tag: defaultdict[bytes, list[memoryview]] = defaultdict(list)
        for tag, offset, length in _ENTRY.iter_unpack(view[_HEADER.size : end]):
            if offset < end or (end := offset + length) > len(data):
                raise self.damaged("its sections overlap, or run past its end")
            self._by_tag[tag].append(view[offset:end])

    def contents(self, tag: bytes, number: int = 0) -> memoryview:
        if number >= len(self._by_tag[tag]):
            raise self.damaged(f"it has no {tag.decode()} section {number}")
        return self._by_tag[tag][number]

    def array(
        self, tag: bytes, dtype: DTypeLike, count: int | None = None, number: int = 0
    ) -> NDArray[Any]:
        data = self.contents(tag, number)
        found, rest = divmod(len(data), np.dtype(dtype).itemsize)
        if rest or count not in (None, found):
            raise self.damaged(f"{tag.decode()} section {number} has the wrong length")
        return np.frombuffer(data, dtype)

    def damaged(self, why: str) -> MapError:
        return MapError(self._place, f"the file is damaged: {why}", AGAIN)
