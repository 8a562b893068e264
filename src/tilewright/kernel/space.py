"""The kernel's store of everything that collides. c/motion/api.h defines each field."""

import math
import struct as layouts
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import IntFlag
from functools import cache, partial, reduce
from operator import or_
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from tilewright.kernel.chunk_table import ChunkTable
from tilewright.kernel.library import address, ffi, lib
from tilewright.kernel.lock import LOCK, locked

Pair = tuple[int, int]
Box = tuple[int, int, int, int]  # X, y, width and height.
Edges = tuple[int, int, int, int]  # Left, top, right and bottom.
Spans = NDArray[np.void]
Mask = tuple[int, int]  # The first span, and how many.

SPAN = np.dtype([("edges", "i4", 4), ("flags", "u4"), ("cost", "f4")])
_AGAIN: int = lib.TW_AGAIN
FROM_EDGE: int = lib.TW_FROM_EDGE
FROM_BODY: int = lib.TW_FROM_BODY
BUMPED: int = lib.TW_BUMPED
INSIDE: int = lib.TW_INSIDE
ARRIVED: int = lib.TW_ARRIVED
HELD: int = lib.TW_HELD
NO_MASK = 0, 0
LONG_AGO = -1e18
REMOVED = 2**32 - 1  # An index that the kernel ignores.

_REPORT = layouts.Struct("7iI")
_REPEATS = {"once": lib.TW_ONCE, "loop": lib.TW_LOOP, "back": lib.TW_BACK}
_INDICES = ffi.typeof("uint32_t[]")
_move, _buffer = lib.tw_move, ffi.buffer


class Flag(IntFlag):
    """What a shape is."""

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
    SEE_THROUGH = lib.TW_SEE_THROUGH
    OBSCURES = lib.TW_OBSCURES
    OBSCURES_UPPER = lib.TW_OBSCURES_UPPER
    DECK = DECK_X | DECK_Y
    EDGES = EDGE_SIDE | EDGE_TOP | EDGE_BOTTOM


class RouteRecord(Protocol):
    """A `tw_route`."""

    index: int
    is_reversed: int
    has_turned: int


class LookRecord(Protocol):
    """A `tw_look`."""

    appearance: int
    carrier: int
    carrier_serial: int
    serial: int
    jump_count: int
    is_steered: int
    is_climbing: object
    offset_x: float
    offset_y: float
    lag_x: float
    lag_y: float
    sort_offset: float


class BodyRecord(Protocol):
    """A `tw_body`. One in a space is valid until that space's array grows."""

    x: int
    y: int
    width: int
    height: int
    flags: int
    collision_mask: int
    upper: int
    is_sensor: int
    slide: int
    ease: int
    climb: int
    face_x: int
    face_y: int
    flush_x: int
    flush_y: int
    has_fallen: int
    is_raft: int
    rest_x: float
    rest_y: float
    moved_at: float
    speed: float
    leftover: float
    held_ms: float
    origin: Pair
    goal: Pair
    swept_from: Any
    groups: int
    passes: int
    route: RouteRecord
    look: LookRecord
    steering: Any


def new_record(box: Box) -> BodyRecord:
    """For a moving body that is in no space yet."""
    record = ffi.new("tw_body *", list(box))
    record.is_body, record.moved_at = 1, LONG_AGO
    return record  # type: ignore[no-any-return]


@locked
def set_route(
    record: Any, corners: Sequence[tuple[Pair, float]], index: int, repeat: str, lap: float
) -> object:
    """Give a body corners, each with its wait. The caller keeps what is returned alive."""
    stored = ffi.new("tw_corner[]", corners)
    record.route = stored, lap, len(corners), index, _REPEATS[repeat], False, False
    return stored


@cache
def _dtype_of(kind: Any) -> np.dtype[Any]:
    """NumPy's account of a C type. A pointer is a number."""
    if kind.kind == "array":
        return np.dtype((_dtype_of(kind.item), kind.length))
    if kind.kind != "struct":
        letter = "f" if kind.cname in ("float", "double") else "i" if kind.cname[0] == "i" else "u"
        return np.dtype(f"{letter}{ffi.sizeof(kind)}")
    names, fields = zip(*kind.fields, strict=True)
    formats, offsets = [_dtype_of(each.type) for each in fields], [each.offset for each in fields]
    size = ffi.sizeof(kind)
    return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": size})


class Report(NamedTuple):
    """A `tw_report`: something that a body or a query met."""

    body: int
    what: int
    source: int
    x: int
    y: int
    normal_x: int
    normal_y: int
    flags: int


_new_report = partial(tuple.__new__, Report)  # Unlike `Report(...)`, it runs no Python.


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
    """A layer of cells, with the mask of each value that collides."""

    cells: NDArray[np.uint32] | None
    size: Pair
    anchors: Lattice
    masks: Mapping[int, Mask]
    outside: Mask = NO_MASK
    chunks: ChunkTable | None = None
    """If given, it holds the cells."""
    least_reach: Edges | None = None
    """For an endless layer, which must ask for its chunks even before it has any mask."""


def _hash_table(masks: Mapping[int, Mask]) -> NDArray[np.uint32]:
    size = 2 << len(masks).bit_length()
    rows = [(0, 0, 0)] * size
    for value, mask in masks.items():
        slot = (value * 0x9E3779B1 & 0xFFFF_FFFF) >> 12  # As in broadphase.c.
        while rows[slot % size][0]:
            slot += 1
        rows[slot % size] = (value, *mask)
    return np.array(rows, np.uint32)


class Clock:
    """The time that a body's `moved_at` is set to when it moves. Spaces may share one."""

    def __init__(self) -> None:
        self.pointer, self.ms = ffi.new("double *"), 0.0

    def set(self, ms: float) -> None:
        self.pointer[0] = self.ms = ms


class Space:
    """Masks, layers and bodies, and the questions that the kernel answers about them.

    It calls `catch_up` before a question if `is_stale`, `load` with the index of an unloaded room
    that an answer depends on, and `moved` when the array of bodies has moved in memory.
    """

    def __init__(
        self, catch_up: Callable[[], None], load: Callable[[int], None], moved: Callable[[], None]
    ) -> None:
        self.struct = ffi.gc(ffi.new("tw_space *"), lib.tw_release)
        self.set_clock(Clock())
        self.is_stale = False
        self._catch_up, self._load = catch_up, load
        self.spans: Spans = np.zeros(0, SPAN)
        self._moved = moved
        self._masks: dict[bytes, Mask] = {b"": NO_MASK}
        self._bounds: dict[Mask, list[int]] = {}
        self._flags: dict[Mask, int] = {NO_MASK: 0}
        self._free: list[int] = []
        self._capacity = 0
        self.least_cost = 1.0
        self.flags = 0
        """Those of every span stored."""
        self.body_flags = 0
        """Those that any moving body has had."""
        self.turnover = 0
        """Rises whenever a body is added or removed."""
        self._bodies: Any = None
        self.rows: NDArray[np.void] = np.zeros(0, _dtype_of(ffi.typeof("tw_body")))
        """Every `tw_body` by index, used or not. Another array takes its place as they grow."""
        self._outgrown: list[Any] = []  # Another thread may still be reading a body there.

    @locked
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
            self._flags[mask] = int(np.bitwise_or.reduce(spans["flags"]))
            self.flags |= self._flags[mask]
            self.least_cost = float(costs.min(where=costs > 0, initial=self.least_cost))
            self._bounds[mask] = [*edges[:, :2].min(0).tolist(), *edges[:, 2:].max(0).tolist()]
        return self._masks[key]

    def flags_of(self, masks: Iterable[Mask]) -> int:
        """All the flags of some masks."""
        return reduce(or_, (self._flags[mask] for mask in masks), 0)

    def bounds_of(self, masks: Iterable[Mask]) -> Edges:
        """The edges of the box round some masks."""
        lefts, tops, rights, bottoms = zip(*(self._bounds[mask] for mask in masks), strict=True)
        return min(lefts), min(tops), max(rights), max(bottoms)

    @locked
    def set_layers(self, sources: Sequence[CellSource]) -> None:
        tables = [_hash_table(source.masks) for source in sources]
        layers = ffi.new("tw_layer[]", len(sources))
        for layer, source, table in zip(layers, sources, tables, strict=True):
            if source.cells is not None:
                layer.cells = address(source.cells)
            layer.width, layer.height = source.size
            layer.anchors, layer.outside = source.anchors, (0, *source.outside)
            layer.masks, layer.mask_slots = address(table), len(table)
            masks = [mask for mask in (*source.masks.values(), source.outside) if mask[1]]
            layer.reach = self.bounds_of(masks) if masks else source.least_reach
            if source.chunks is not None:
                layer.chunks = source.chunks.struct
        self.struct.layers, self.struct.layer_count = layers, len(sources)
        self._keep, self._sources = (layers, tables), sources

    def set_bounds(self, edges: Edges) -> None:
        self.struct.bounds = edges

    def set_top_down(self) -> None:
        """Have every body with no weight board rafts, even one that the game moves by itself."""
        self.struct.is_top_down = True

    def set_clock(self, clock: Clock) -> None:
        self.struct.clock = self._clock = clock.pointer

    @locked
    def set_period(self, period: Pair, sides: tuple[Pair, Pair] | None = None) -> None:
        """Have everything repeat after so many pixels on each axis, or not for 0."""
        self.struct.period, self.struct.is_slanted = tuple(period), sides is not None
        laps = sides or ((period[0], 0), (0, period[1]))
        self.struct.laps = [lap if side else (0, 0) for lap, side in zip(laps, period, strict=True)]
        if sides is not None:
            lengths = [[side or math.hypot(*lap)] for lap, side in zip(sides, period, strict=True)]
            self.struct.unslant = (np.linalg.inv(np.transpose(sides)) * lengths).tolist()
        for index in range(self.struct.body_count):
            lib.tw_update_spatial_hash(self.struct, index)

    def add_shape(self, box: Box, flags: int, mask: Mask) -> int:
        """Store a shape that never moves, and return its index."""
        return self.add_body(ffi.new("tw_body *", [*box, flags, (0, *mask)]))

    @locked
    def add_body(self, record: Any) -> int:
        """Store a copy of a record, and return its index."""
        struct = self.struct
        if not self._free:
            if struct.body_count == self._capacity:
                self._grow()
            self._free.append(struct.body_count)
            struct.body_count += 1
        index = self._free.pop()
        self.turnover += 1
        struct.bodies[index] = record[0]
        self.body_flags |= record.flags if record.is_body else 0
        struct.bodies[index].used, struct.bodies[index].swept_from = 1, (record.x, record.y)
        self._insert(index)
        return index

    @locked
    def remove_body(self, index: int) -> BodyRecord:
        """Free an index, and return a copy of its record."""
        record: BodyRecord = ffi.new("tw_body *", self.struct.bodies[index])
        self.struct.bodies[index].used = 0
        lib.tw_update_spatial_hash(self.struct, index)
        self._free.append(index)
        self.turnover += 1
        return record

    def record(self, index: int) -> BodyRecord:
        record: BodyRecord = self.struct.bodies + index
        return record

    @locked
    def place(self, record: BodyRecord, index: int, x: int, y: int) -> None:
        """Set a body's position, and nothing else."""
        record.x, record.y = x, y
        lib.tw_update_spatial_hash(self.struct, index)

    @locked
    def translate(self, record: Any, index: int, dx: int, dy: int) -> None:
        """Move a body, with where it came from and where it is going."""
        for point in (record, record.swept_from, record.origin, record.goal):
            point.x, point.y = point.x + dx, point.y + dy
        lib.tw_update_spatial_hash(self.struct, index)

    @locked
    def set_flags(self, record: BodyRecord, index: int, flags: int) -> None:
        record.flags = flags
        self.body_flags |= flags
        lib.tw_update_spatial_hash(self.struct, index)

    def move(self, index: int, dx: Any, dy: Any) -> list[Report]:
        """Move a body. The caller holds `LOCK`, which is the quicker for this commonest call."""
        if self.is_stale:
            self._catch_up()
        if not (count := _move(self.struct, index, dx, dy)):
            return []
        if count == _AGAIN:
            if not (math.isfinite(dx) and math.isfinite(dy)):
                raise ValueError(f"a move must be finite, not {(dx, dy)}")
            count = self.ask(_move, index, dx, dy)
        return self._reports(count)

    @locked
    def move_many(
        self,
        indices: NDArray[np.uint32],
        deltas: NDArray[np.float64],
        deliver: Callable[[list[Report]], None],
    ) -> NDArray[np.int8]:
        """Move each body by its row. Returns the direction in which each was stopped, or 0."""
        blocked = np.zeros((len(indices), 2), np.int8)
        arrays = address(indices), address(deltas), address(blocked)
        self._for_each(lib.tw_move_many, arrays, len(indices), deliver)
        return blocked

    def follow_routes(
        self, indices: NDArray[np.uint32], ms: float, deliver: Callable[[list[Report]], None]
    ) -> NDArray[np.uint32] | None:
        """Move the bodies that have a speed, and tell each sensor what it is inside.

        Returns those that stopped at a corner with distance left to go, if there are any. The
        caller holds `LOCK`, as it does for `sweep_triggers`.
        """
        onward = ffi.new(_INDICES, len(indices) + 1)
        arguments = ffi.from_buffer(_INDICES, indices), ms, onward
        self._for_each(lib.tw_follow_routes, arguments, len(indices), deliver)
        return np.frombuffer(ffi.buffer(onward), np.uint32, onward[0], 4) if onward[0] else None

    def sweep_triggers(self) -> list[Report]:
        """The moving triggers that have met sensors on the way, since the last call."""
        return self._reports(lib.tw_sweep_triggers(self.struct))

    @locked
    def find_fallen(self) -> list[int]:
        """The steered bodies that have dropped below the bounds since the last call."""
        count = lib.tw_find_fallen(self.struct)
        return [each.body for each in self._reports(count)] if count else []

    def can_move(self, index: int, dx: int, dy: int) -> bool:
        return bool(self.ask(lib.tw_can_move, index, dx, dy))

    def collides(self, index: int, x: int, y: int, plane: int) -> bool:
        return bool(self.ask(lib.tw_collides, index, x, y, plane))

    def has_any(self, box: Box, flags: int) -> bool:
        return self.ask(lib.tw_find, *box, flags) > 0

    @locked
    def find(self, box: Box, flags: int) -> list[Report]:
        """Everything in a box that has any of `flags`; with no flags, every moving body."""
        return self._reports(self.ask(lib.tw_find, *box, flags))

    @locked
    def list_spans(self, box: Box) -> list[tuple[Edges, Flag]]:
        reports = self._reports(self.ask(lib.tw_list_spans, *box))
        return [
            ((each.x, each.y, each.normal_x, each.normal_y), Flag(each.flags)) for each in reports
        ]

    def cast(
        self, start: tuple[float, float], ends: NDArray[np.float64], flags: int, plane: int
    ) -> NDArray[np.float64]:
        """For each end, the share of the way there that is clear."""
        ends = np.ascontiguousarray(ends, np.float64).reshape(-1, 2)
        shares = np.empty(len(ends))
        self.ask(lib.tw_cast, *start, address(ends), address(shares), len(ends), flags, bool(plane))
        return shares

    @locked
    def cast_one(
        self, start: tuple[float, float], end: tuple[float, float], flags: int, plane: int
    ) -> tuple[float, Report]:
        """The share of the way that is clear, and what ends it: `ARRIVED` for nothing."""
        share = float(self.cast(start, np.array([end]), flags, plane)[0])
        return share, self._reports(1)[0]

    def ask(self, question: Callable[..., int], *arguments: object) -> int:
        """Call the kernel, loading the rooms that it turns out to need."""
        if self.is_stale:
            self._catch_up()
        with LOCK:
            while (answer := question(self.struct, *arguments)) == _AGAIN:
                self._load_wanted()
        return answer

    def boxes(self) -> NDArray[np.int32]:
        """Every body's x, y, width and height. Valid until a body is added."""
        return np.frombuffer(ffi.buffer(self._bodies), np.int32).reshape(self._capacity, -1)[:, :4]

    def last_reports(self) -> list[Report]:
        """Those of the last question, whose caller has held `LOCK` since."""
        return self._reports(self.struct.report_count)

    def _for_each(
        self,
        function: Callable[..., int],
        arguments: tuple[object, ...],
        count: int,
        deliver: Callable[[list[Report]], None],
    ) -> None:
        if self.is_stale:
            self._catch_up()
        done, struct = 0, self.struct
        while done < count:
            struct.report_count = 0
            done = function(struct, *arguments, done, count)
            wanted, struct.wanted = struct.wanted, 0  # `deliver` may ask questions of its own.
            if struct.report_count:
                deliver(self._reports(struct.report_count))
            if done < count:
                struct.wanted = wanted
                self._load_wanted()

    def _reports(self, count: int) -> list[Report]:
        if not count:
            return []
        rows = _REPORT.iter_unpack(_buffer(self.struct.reports, count * _REPORT.size))
        return list(map(_new_report, rows))

    def _load_wanted(self) -> None:
        wanted, self.struct.wanted = self.struct.wanted, 0
        if not wanted:
            raise MemoryError("out of memory while finding collisions")
        if wanted > 0:
            self._load(wanted - 1)
            return
        key = self.struct.wanted_chunk
        # Reports were delivered since, so it may be another layer by now. The kernel asks again.
        for source in self._sources[-1 - wanted :][:1]:
            if source.chunks is not None and source.chunks.supply is not None:
                source.chunks.supply((key.x, key.y))
        if self.is_stale:
            self._catch_up()

    def _grow(self) -> None:
        struct, count = self.struct, self.struct.body_count
        self._capacity = max(2 * self._capacity, 64)
        bodies = ffi.new("tw_body[]", self._capacity)
        self._buckets = ffi.new("int32_t[]", 4 * self._capacity)
        if count:
            ffi.memmove(bodies, self._bodies, count * ffi.sizeof("tw_body"))
        self._outgrown.append(self._bodies)
        struct.bodies = self._bodies = bodies
        self.rows = np.frombuffer(ffi.buffer(bodies), self.rows.dtype)
        struct.buckets, struct.bucket_count = self._buckets, 4 * self._capacity
        for index in range(count):
            self._insert(index)
        self._moved()

    def _insert(self, index: int) -> None:
        body = self.struct.bodies[index]
        body.bucket = body.next = body.previous = 0
        lib.tw_update_spatial_hash(self.struct, index)
