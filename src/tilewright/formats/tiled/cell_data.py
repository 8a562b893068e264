"""A tile layer's data, in any encoding, decoded piece by piece into its final array."""

import binascii
import re
import zlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tilewright.errors import MapError, quoted
from tilewright.formats.nodes import JsonNode, Node, XmlNode
from tilewright.model.cell_layer import MOST_DENSE
from tilewright.model.cells import Cells
from tilewright.model.chunks import CHUNK, whole_chunks
from tilewright.model.values import Rect

MAX_CELL = 2**32 - 1
_PIECE = 1 << 18  # Bytes or characters decoded at a time.


class Chunk(NamedTuple):
    """One rectangle of a layer's data."""

    node: Node
    area: Rect


class CellData:
    """A tile layer's encoded data. Its size is known before any of it is decoded."""

    def __init__(self, layer: Node, width: int, height: int, infinite: bool = False) -> None:
        holder = (layer.child("data") if isinstance(layer, XmlNode) else None) or layer
        self._encoding = holder.choice("encoding", ("", "csv", "base64"))
        self._compression = holder.choice("compression", ("", "zlib", "gzip", "zstd"))
        self._name = layer.text("name")
        self._chunks = [
            Chunk(node, Rect(*_corner(node, "x", "y"), *_size(node, None, None)))
            for node in holder.children("chunk", "chunks")
        ]
        if not self._chunks and _has_cells(holder):
            area = Rect(*_corner(layer, "startx", "starty"), *_size(layer, width, height))
            self._chunks = [Chunk(holder, area)]
        self.area = Rect.around([chunk.area for chunk in self._chunks] or [Rect(0, 0, 0, 0)])
        box = self.area.w * self.area.h
        stored = (whole_chunks(chunk.area, CHUNK) for chunk in self._chunks)
        in_chunks = sum(area.w * area.h for area in stored)
        self.is_sparse = infinite and box > max(MOST_DENSE, in_chunks)
        """Whether the box round its chunks is large, and mostly empty."""
        decoded = sum(chunk.area.w * chunk.area.h for chunk in self._chunks)
        self.cost = in_chunks if self.is_sparse else max(box, decoded)
        """Cells to be held or decoded, whichever is more: chunks may overlap."""

    def decode_chunks(self) -> Iterator[tuple[Rect, Cells]]:
        for node, area in self._chunks:
            self._fill(node, cells := np.empty((area.h, area.w), np.uint32))
            yield area, cells

    def decode(self) -> Cells:
        cells = np.zeros((self.area.h, self.area.w), np.uint32)
        for node, area in self._chunks:
            left, top, right, bottom = area.moved(-self.area.x, -self.area.y).edges
            window = cells[top:bottom, left:right]
            part = window if window.flags.c_contiguous else np.empty_like(window, order="C")
            self._fill(node, part)
            if part is not window:
                window[:] = part
        return cells

    def _fill(self, node: Node, cells: Cells) -> None:
        out, filled = cells.reshape(-1).view(np.uint8), 0
        for piece in self._pieces(node):
            start, filled = filled, filled + len(piece)
            if filled > len(out):
                break
            out[start:filled] = np.frombuffer(piece, np.uint8)
        if filled != len(out):
            found = "more" if filled > len(out) else f"only {filled // 4:,}"
            height, width = cells.shape
            raise node.error(
                f"layer {self._name!r} is {width}x{height}, so it needs {cells.size:,} cells, "
                f"but its data holds {found}"
            )

    def _pieces(self, node: Node) -> Iterator[bytes]:
        """Little-endian cells, never much more than a piece at a time."""
        if self._encoding == "base64":
            text = node.content if isinstance(node, XmlNode) else node.text("data")
            try:
                yield from _inflate(binascii.a2b_base64(text), self._compression)
            except (ValueError, zlib.error) as error:
                form = f"{self._compression} base64".strip()
                cause = f"the {form} data of layer {self._name!r} is corrupt: {error}"
                raise node.error(cause) from None
        elif isinstance(node, JsonNode):
            yield _from_array(node)
        elif isinstance(node, XmlNode) and self._encoding == "csv":
            yield from _from_csv(node)
        else:
            ids = (tile.integer("gid", 0, 0, MAX_CELL) for tile in node.children("tile", ""))
            yield np.fromiter(ids, np.uint32).tobytes()


def _has_cells(holder: Node) -> bool:
    if isinstance(holder, XmlNode):
        text = holder.content
        return bool(text and not text.isspace()) or holder.child("tile") is not None
    return holder.has("data")


def _corner(node: Node, x: str, y: str) -> tuple[int, int]:
    return node.integer(x, 0, -(2**31), 2**31), node.integer(y, 0, -(2**31), 2**31)


def _size(node: Node, width: int | None, height: int | None) -> tuple[int, int]:
    return node.integer("width", width, low=0), node.integer("height", height, low=0)


def _inflate(packed: bytes, compression: str) -> Iterator[bytes]:
    if not compression:
        yield packed
        return
    if compression == "zstd":
        from tilewright.formats.tiled import zstandard  # Few maps use it.

        yield from zstandard.inflate(packed, _PIECE)
        return
    stream = zlib.decompressobj(wbits=32 + zlib.MAX_WBITS)  # Takes a zlib or a gzip header.
    for start in range(0, len(packed), _PIECE):
        waiting = packed[start : start + _PIECE]
        while not stream.eof and (piece := stream.decompress(waiting, _PIECE)):
            yield piece
            waiting = stream.unconsumed_tail
    if not stream.eof:
        raise ValueError("it is truncated")


def _from_array(node: JsonNode) -> bytes:
    import array  # It checks each value's type and range, as NumPy would not.

    values = node.array("data")
    try:
        return array.array("I", values).tobytes()
    except (TypeError, OverflowError):
        at = next(i for i, v in enumerate(values) if type(v) is not int or not 0 <= v <= MAX_CELL)
        raise node.error(f"data[{at}] is {quoted(values[at])}, which is not a tile id") from None


def _from_csv(node: XmlNode) -> Iterator[bytes]:
    text, start = node.content, 0
    while start < len(text):
        end = text.find(",", start + _PIECE) + 1 or len(text)
        piece = text[start:end].rstrip().removesuffix(",")
        if piece:
            if (cells := _parse_numbers(piece)) is None:
                raise _bad_csv(node, text, start)
            yield cells.tobytes()
        start = end


def _parse_numbers(text: str) -> Cells | None:
    raw = text.encode("ascii", "replace")
    codes = np.frombuffer(raw, np.uint8)
    is_digit = codes - ord("0") < 10
    commas = np.count_nonzero(codes == ord(","))
    runs = np.count_nonzero(is_digit[1:] > is_digit[:-1]) + is_digit[0]
    # NumPy would take signs, read an empty field as 0, and wrap a number that is too large.
    others = len(codes) - commas - np.count_nonzero(is_digit) - np.count_nonzero(codes <= ord(" "))
    if others or runs != commas + 1:
        return None
    long_run = is_digit
    for shift in (1, 2, 4, 2):  # Leaves true where ten digits follow one another.
        long_run = long_run[shift:] & long_run[:-shift]
    try:
        numbers = np.fromstring(raw, np.uint64 if long_run.any() else np.uint32, sep=",")
    except ValueError:
        return None
    return numbers.astype(np.uint32) if numbers.max() <= MAX_CELL else None


def _bad_csv(node: XmlNode, text: str, start: int) -> MapError:
    for field in re.compile(r"\s*([^,]*)(?:,|$)").finditer(text, start):
        value = field[1].rstrip()
        if not (value.isascii() and value.isdigit() and len(value) < 11 and int(value) <= MAX_CELL):
            break
    error = node.error(f"{quoted(value)} in the CSV data is not a tile id")
    line = (node.place.line or 0) + text.count("\n", 0, field.start(1))
    return MapError(node.place._replace(line=line), error.cause, error.remedy)
