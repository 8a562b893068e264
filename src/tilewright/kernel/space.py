"""The kernel's store of everything that collides. c/motion/api.h defines each field."""

from collections.abc import Callable, Mapping, Sequence
from enum import IntFlag
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.kernel.library import address, ffi, lib
from tilewright.kernel.turns import in_turn

Pair = tuple[int, int]
Spans = NDArray[np.void]
Mask = tuple[int, int]  # The first span, and how many.

SPAN = np.dtype([("edges", "i4", 4), ("flags", "u4"), ("cost", "f4")])
AGAIN: int = lib.TW_AGAIN
FROM_EDGE: int = lib.TW_FROM_EDGE
FROM_BODY: int = lib.TW_FROM_BODY
BUMPED: int = lib.TW_BUMPED
PASSED: int = lib.TW_PASSED
INSIDE: int = lib.TW_INSIDE
ARRIVED: int = lib.TW_ARRIVED
NO_MASK = 0, 0
LONG_AGO = -1e18


class Flag(IntFlag):
    NONE = 0
    SOLID = lib.TW_SOLID
    SOLID_UPPER = lib.TW_SOLID_UPPER
    WATER = lib.TW_WATER
    ONE_WAY = lib.TW_ONE_WAY
    LADDER = lib.TW_LADDER
    SLANTED = lib.TW_SLANTED
    UPPER_GROUND = lib.TW_UPPER_GROUND
    DECK_X = lib.TW_DECK_X
    DECK_Y = lib.TW_DECK_Y
    STAIRS = lib.TW_STAIRS
    PASSABLE = lib.TW_PASSABLE
    TRIGGER = lib.TW_TRIGGER
    EDGE_SIDE = lib.TW_EDGE_SIDE
    EDGE_TOP = lib.TW_EDGE_TOP
    EDGE_BOTTOM = lib.TW_EDGE_BOTTOM
    FIRM = lib.TW_FIRM
    COSTLY = lib.TW_COSTLY
    UNLOADED = lib.TW_UNLOADED
    DECK = DECK_X | DECK_Y
    EDGES = EDGE_SIDE | EDGE_TOP | EDGE_BOTTOM


class Lattice(NamedTuple):
    """Cell `(2a + p, 2b + q)` is at `start[p + 2q] + a * across + b * down`."""

    start: tuple[Pair, ...]
    across: Pair
    down: Pair

    @classmethod
    def of(cls, place: Callable[[int, int], Pair], origin: Pair, shift: Pair = (0, 0)) -> "Lattice":
        """From a function of cells, with `origin` as cell (0, 0), moved by `shift`."""
        cells = ((0, 0), (1, 0), (0, 1), (1, 1), (2, 0), (0, 2))
        places = (place(origin[0] + i, origin[1] + j) for i, j in cells)
        *start, right, below = ((x + shift[0], y + shift[1]) for x, y in places)
        x, y = start[0]
        return cls(tuple(start), (right[0] - x, right[1] - y), (below[0] - x, below[1] - y))


class CellSource(NamedTuple):
    cells: NDArray[np.uint32] | None
    size: Pair
    anchors: Lattice
    masks: Mapping[int, Mask]
    outside: Mask = NO_MASK


def _hash_table(masks: Mapping[int, Mask]) -> NDArray[np.uint32]:
    size = 2 << len(masks).bit_length()
    rows = [(0, 0, 0)] * size
    for value, mask in masks.items():
        slot = (value * 0x9E3779B1 & 0xFFFF_FFFF) >> 12  # As in nearby.c.
        while rows[slot % size][0]:
            slot += 1
        rows[slot % size] = (value, *mask)
    return np.array(rows, np.uint32)


class Space:
    """Bodies move in memory as more are added; `moved` is then called."""

    def __init__(self, moved: Callable[[], None]) -> None:
        self.struct = ffi.gc(ffi.new("tw_space *"), lib.tw_release)
        self.spans: Spans = np.zeros(0, SPAN)
        self._moved = moved
        self._masks: dict[bytes, Mask] = {b"": NO_MASK}
        self._reaches: dict[Mask, list[int]] = {}
        self._free: list[int] = []
        self._room = 0
        self.least_cost = 1.0
        self.flags = 0
        """Those of every span stored."""
        self.turnover = 0
        """Rises whenever a body is added or removed."""
        self._bodies: Any = None
        self._outgrown: list[Any] = []  # Another thread may still be reading a body there.

    @in_turn
    def mask(self, spans: Spans) -> Mask:
        """Store spans, once however often they are given."""
        key = spans.tobytes()
        if key not in self._masks:
            first = self.struct.span_count
            if (end := first + len(spans)) > len(self.spans):
                self.spans = np.concatenate([self.spans[:first], np.zeros(end, SPAN)])
            self.spans[first:end] = spans
            self.struct.spans, self.struct.span_count = address(self.spans), end
            self._masks[key] = mask = first, len(spans)
            edges, costs = spans["edges"], spans["cost"]
            self.flags |= int(np.bitwise_or.reduce(spans["flags"]))
            self.least_cost = float(costs.min(where=costs > 0, initial=self.least_cost))
            self._reaches[mask] = [*edges[:, :2].min(0).tolist(), *edges[:, 2:].max(0).tolist()]
        return self._masks[key]

    def reach(self, masks: Sequence[Mask]) -> tuple[int, int, int, int]:
        """The edges of the box round some masks."""
        lefts, tops, rights, bottoms = zip(*(self._reaches[mask] for mask in masks), strict=True)
        return min(lefts), min(tops), max(rights), max(bottoms)

    @in_turn
    def set_layers(self, sources: Sequence[CellSource]) -> None:
        tables = [_hash_table(source.masks) for source in sources]
        layers = ffi.new("tw_layer[]", len(sources))
        for layer, source, table in zip(layers, sources, tables, strict=True):
            if source.cells is not None:
                layer.cells = address(source.cells)
            layer.width, layer.height = source.size
            layer.anchors, layer.outside = source.anchors, (0, *source.outside)
            layer.masks, layer.mask_slots = address(table), len(table)
            layer.reach = self.reach([m for m in (*source.masks.values(), source.outside) if m[1]])
        self.struct.layers, self.struct.layer_count = layers, len(sources)
        self._keep = layers, tables, sources

    @in_turn
    def add_body(self, record: Any) -> int:
        """Store a copy of a `tw_body`, and return its index."""
        struct = self.struct
        if not self._free:
            if struct.body_count == self._room:
                self._grow()
            self._free.append(struct.body_count)
            struct.body_count += 1
        index = self._free.pop()
        self.turnover += 1
        struct.bodies[index] = record[0]
        struct.bodies[index].used, struct.bodies[index].moved_at = 1, LONG_AGO
        self._file_anew(index)
        return index

    @in_turn
    def remove_body(self, index: int) -> None:
        self.struct.bodies[index].used = 0
        lib.tw_file_body(self.struct, index)
        self._free.append(index)
        self.turnover += 1

    def boxes(self) -> NDArray[np.int32]:
        """Every body's x, y, width and height. Valid until a body is added."""
        return np.frombuffer(ffi.buffer(self._bodies), np.int32).reshape(self._room, -1)[:, :4]

    def _grow(self) -> None:
        struct, count = self.struct, self.struct.body_count
        self._room = max(2 * self._room, 64)
        bodies = ffi.new("tw_body[]", self._room)
        self._buckets = ffi.new("int32_t[]", 4 * self._room)
        if count:
            ffi.memmove(bodies, self._bodies, count * ffi.sizeof("tw_body"))
        self._outgrown.append(self._bodies)
        struct.bodies = self._bodies = bodies
        struct.buckets, struct.bucket_count = self._buckets, 4 * self._room
        for index in range(count):
            self._file_anew(index)
        self._moved()

    def _file_anew(self, index: int) -> None:
        body = self.struct.bodies[index]
        body.bucket = body.next = body.previous = 0
        lib.tw_file_body(self.struct, index)
