"""The three kinds of compression that the GBA's BIOS unpacks, as GBATEK describes them.

Data starts with a word that has its kind in the low byte and its unpacked size above that, and is
padded to whole words.
"""

import heapq
import struct
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from tilewright.errors import NOWHERE, MapError, Place

MOST_BYTES = 0xFF_FFFF

_LZ77, _HUFFMAN, _RLE = 0x10, 0x20, 0x30
_SHORTEST_COPY, _LONGEST_COPY, _WINDOW = 3, 18, 4096
# Video memory is written two bytes at a time, so the byte just before is not there to copy yet.
_NEAREST_COPY = 2
_SHORTEST_RUN, _LONGEST_RUN, _MOST_LITERALS = 3, 130, 128
_REACH = 64  # A Huffman node has six bits for the offset of its children.


class _Node(NamedTuple):
    leaves: int
    symbol: int
    children: "tuple[_Node, ...]" = ()


def compress(data: bytes, method: str) -> bytes:
    """Up to `MOST_BYTES`, packed by one of `METHODS`, in the shortest of its forms."""
    forms = ((kind, pack(data)) for kind, pack in METHODS[method].items())
    whole = [struct.pack("<I", len(data) << 8 | kind) + b for kind, b in forms if b is not None]
    packed = min(whole, key=len)
    return packed + bytes(-len(packed) % 4)


def decompress(data: bytes) -> bytes:
    """Unpack LZ77, Huffman or run-length data for the GBA's BIOS, whichever tool packed it."""
    return unpacked(data, NOWHERE)


def unpacked(data: bytes, place: Place) -> bytes:
    size, remedy = int.from_bytes(data[1:4], "little"), "Check that it is the right file, whole."
    if len(data) < 4 or data[0] not in _UNPACKERS:
        raise MapError(place, "the data is not compressed for the GBA's BIOS", remedy)
    try:
        return bytes(_UNPACKERS[data[0]](data, size)[:size])
    except (IndexError, struct.error):
        raise MapError(place, "the compressed data is damaged or cut short", remedy) from None


def _pack_lz77(data: bytes) -> bytes:
    """The parse with the fewest bits: a literal takes 9, and a copy 17."""
    matches, lengths = _longest_matches(data), [1] * len(data)
    bits = [0] * (len(data) + 1)  # From each position to the end.
    for at in reversed(range(len(data))):
        bits[at] = 9 + bits[at + 1]
        after = bits[at + _SHORTEST_COPY : at + matches[at][0] + 1]
        if after and (least := min(after)) + 17 < bits[at]:
            bits[at], lengths[at] = least + 17, _SHORTEST_COPY + after.index(least)
    packed, at = bytearray(), 0
    while at < len(data):
        flags = len(packed)
        packed.append(0)
        for bit in range(8):
            if at == len(data):
                break
            if lengths[at] == 1:
                packed.append(data[at])
            else:
                packed[flags] |= 0x80 >> bit
                packed += (lengths[at] - _SHORTEST_COPY << 12 | matches[at][1] - 1).to_bytes(2)
            at += lengths[at]
    return bytes(packed)


def _longest_matches(data: bytes) -> list[tuple[int, int]]:
    """For each position, the length and distance of its longest copy, if that is of any use."""
    matches, length, distance = [], 0, 0
    for at in range(len(data)):
        length -= 1  # The rest of the last match is a match here too.
        while (longer := max(length + 1, _SHORTEST_COPY)) <= min(_LONGEST_COPY, len(data) - at):
            window = max(at - _WINDOW, 0), at - _NEAREST_COPY + longer
            if (found := data.rfind(data[at : at + longer], *window)) < 0:
                break
            length, distance = longer, at - found
        matches.append((max(length, 0), distance))
    return matches


def _unpack_lz77(data: bytes, size: int) -> bytearray:
    plain, at, flags, bit = bytearray(), 4, 0, 0
    while len(plain) < size:
        if not (bit := bit >> 1):
            flags, bit, at = data[at], 0x80, at + 1
        if flags & bit:
            (copy,) = struct.unpack_from(">H", data, at)
            for _ in range((copy >> 12) + _SHORTEST_COPY):
                plain.append(plain[-1 - copy % _WINDOW])
            at += 2
        else:
            plain.append(data[at])
            at += 1
    return plain


def _pack_rle(data: bytes) -> bytes:
    packed, literals, at = bytearray(), bytearray(), 0
    while at < len(data):
        ahead = data[at : at + _LONGEST_RUN]
        run = len(ahead) - len(ahead.lstrip(ahead[:1]))
        at += run if run >= _SHORTEST_RUN else 1
        if run < _SHORTEST_RUN:
            literals.append(ahead[0])
        if literals and (
            run >= _SHORTEST_RUN or len(literals) == _MOST_LITERALS or at == len(data)
        ):
            packed += bytes([len(literals) - 1]) + literals
            literals.clear()
        if run >= _SHORTEST_RUN:
            packed += bytes([0x80 | run - _SHORTEST_RUN, ahead[0]])
    return bytes(packed)


def _unpack_rle(data: bytes, size: int) -> bytearray:
    plain, at = bytearray(), 4
    while len(plain) < size:
        if data[at] & 0x80:
            plain += bytes([data[at + 1]]) * ((data[at] & 0x7F) + _SHORTEST_RUN)
            at += 2
        else:
            plain += struct.unpack_from(f"{data[at] + 1}s", data, at + 1)[0]
            at += data[at] + 2
    return plain


def _pack_huffman(data: bytes, width: int) -> bytes | None:
    """With symbols of 4 or 8 bits. `None` if the tree cannot be laid out; one for 4 always can."""
    padded = np.frombuffer(data + bytes(-len(data) % 4), np.uint8)  # The BIOS writes whole words.
    split = padded if width == 8 else np.stack([padded & 15, padded >> 4], axis=1)
    symbols: list[int] = split.ravel().tolist()
    counts = Counter(symbols)
    if len(counts) < 2:  # A tree has at least two leaves.
        counts.update([0, 1])
    heap = sorted((count, symbol, _Node(1, symbol)) for symbol, count in counts.items())
    while len(heap) > 1:
        (a, tie, left), (b, _, right) = heapq.heappop(heap), heapq.heappop(heap)
        heapq.heappush(heap, (a + b, tie, _Node(left.leaves + right.leaves, 0, (left, right))))
    if (laid_out := _huffman_table(heap[0][2])) is None:
        return None
    table, codes = laid_out
    stream = "".join(codes[symbol] for symbol in symbols)
    words = (int(stream[at : at + 32].ljust(32, "0"), 2) for at in range(0, len(stream), 32))
    return table + np.fromiter(words, "<u4").tobytes()


def _huffman_table(root: _Node) -> tuple[bytes, dict[int, str]] | None:
    """The tree as pairs of bytes, the first being the table's size and the root; and the codes.

    A node's children are a pair at most `_REACH` pairs after its own. Small subtrees go first,
    which keeps few nodes waiting, unless that would put some node's children out of its reach.
    """
    table, codes, waiting = bytearray(2), {}, [(1, root, "")]  # Each with its place in the table.
    while waiting:
        pair = len(table) // 2
        is_urgent = any(at // 2 + _REACH <= pair + turn for turn, (at, *_) in enumerate(waiting))
        chosen = waiting[0] if is_urgent else min(waiting, key=lambda each: each[1].leaves)
        waiting.remove(chosen)
        at, node, code = chosen
        if pair > at // 2 + _REACH:
            return None
        table[at] = pair - at // 2 - 1
        for bit, child in enumerate(node.children):
            if child.children:
                waiting.append((len(table), child, f"{code}{bit}"))
            else:
                table[at] |= 0x80 >> bit
                codes[child.symbol] = f"{code}{bit}"
            table.append(child.symbol)
    table += bytes(-len(table) % 4)
    table[0] = len(table) // 2 - 1
    return bytes(table), codes


def _unpack_huffman(data: bytes, size: int) -> bytearray:
    width, at, root = data[0] & 15, 6 + 2 * data[4], 5
    symbols, node, wanted = bytearray(), root, size * 8 // width
    while len(symbols) < wanted:
        (word,) = struct.unpack_from("<I", data, at)
        at += 4
        for shift in reversed(range(32)):
            bit = word >> shift & 1
            child = (node & ~1) + 2 * (data[node] & 63) + 2 + bit
            if data[node] & 0x80 >> bit:
                symbols.append(data[child])
                child = root
            node = child
    if width == 8:
        return symbols
    pairs = zip(symbols[::2], symbols[1::2], strict=False)
    return bytearray(low & 15 | (high & 15) << 4 for low, high in pairs)


METHODS: dict[str, dict[int, Callable[[bytes], bytes | None]]] = {
    "lz77": {_LZ77: _pack_lz77},
    "rle": {_RLE: _pack_rle},
    "huffman": {_HUFFMAN | width: partial(_pack_huffman, width=width) for width in (4, 8)},
}
_UNPACKERS = {
    _LZ77: _unpack_lz77,
    _RLE: _unpack_rle,
    _HUFFMAN | 4: _unpack_huffman,
    _HUFFMAN | 8: _unpack_huffman,
}
