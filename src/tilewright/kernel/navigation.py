"""The kernel's graph for path searches. c/motion/api.h defines each field."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.kernel.library import address, ffi, lib
from tilewright.kernel.lock import locked
from tilewright.kernel.space import BUMPED, REMOVED, Edges, Lattice, Pair, Space

_NODE_BYTES: int = ffi.sizeof("tw_node")
_MOST_RESTARTS = 32
_MOST_VISITS = 2**16 - 2
_BOTH_PLANES = 0b11
LOWEST_PLANE: int = lib.TW_LOWEST_PLANE
_WAYPOINT = np.dtype(
    [("at", "i4", 2), ("part", "i4"), ("from", "i4", 2), ("from_part", "i4"), ("link", "i4"),
     ("distance", "f4")]
)  # fmt: skip

Waypoints = NDArray[np.void]


class Query(NamedTuple):
    """A `tw_query`."""

    start: Pair = (0, 0)
    goal: Pair = (0, 0)
    start_offset: Pair = (0, 0)
    goal_offset: Pair = (0, 0)
    plane: int = 0
    goal_planes: int = _BOTH_PLANES
    wants_corners: bool = False
    is_detour: bool = False
    limit: float = math.inf
    avoided_cells: Sequence[tuple[int, int, int]] = ()
    avoided_boxes: Sequence[tuple[int, int, int, int, int]] = ()
    """Each of these cells and boxes ends with its planes."""
    diagonal: bool = False


def plane_bits(plane: int | None) -> int:
    """A plane as a set of them. `None` is both."""
    return _BOTH_PLANES if plane is None else 1 << plane


class FoundPath(NamedTuple):
    """A way through a graph."""

    cells: NDArray[np.int32]
    """A row of x and y for each, from start to goal."""
    corners: NDArray[np.int32]
    """For regions, the positions to walk through after the start."""
    cost: float
    plane: int
    """The plane that it ends on."""
    part: int
    """The plane or region of its last cell."""


class Field(NamedTuple):
    """A `tw_field`."""

    distances: NDArray[np.float32]
    onward: NDArray[np.int32]
    firsts: NDArray[np.int32]
    waypoints: Waypoints


class NodeGraph:
    """A node for each cell on each plane, which remembers the steps that a body can take from it.

    Cells count from the graph's own corner. `planes` is a set of bits, with the ground lowest.
    A search starts again whenever it meets cells that are not loaded; after a few such times it
    calls `load_all`.
    """

    _nodes: NDArray[np.uint8]

    def __init__(
        self,
        space: Space,
        size: Pair,
        corners: Lattice,
        axes: Lattice,
        steps: Sequence[Sequence[Pair]],
        straights: int,
        load_all: Callable[[], None],
    ) -> None:
        self._load_all, self._corners = load_all, corners
        self._space, self._shape = space, size[::-1]
        self._struct = struct = ffi.gc(ffi.new("tw_graph *"), lib.tw_release_graph)
        struct.width, struct.height = size
        struct.corners, struct.axes, struct.steps, struct.straights = (
            corners,
            axes,
            steps,
            straights,
        )
        self.forget()

    def set_wrapping(self, across: bool, down: bool) -> None:
        self._struct.wraps_x, self._struct.wraps_y = across, down

    def set_body(self, size: Pair, collision_mask: int, cell: Edges | None, snug: bool) -> None:
        """`cell` is the box round a square cell, from the top left of a body that stands on it."""
        body = self._struct.body
        (body.width, body.height), body.collision_mask = size, collision_mask
        self._struct.cell, self._struct.snug = cell or (0, 0, 0, 0), snug

    def set_shapes(self, top: int, shapes: NDArray[np.int32]) -> None:
        """By a cell's place and a row from `top`, the positions with the centre in that cell."""
        struct, self._shapes = self._struct, shapes
        struct.shapes, struct.shape_top, struct.shape_rows = address(shapes), top, shapes.shape[1]

    def use_regions(self, among: int | None) -> None:
        """Let the body stand anywhere. With its index, other solid bodies are in its way."""
        self._struct.by_regions, self._struct.among = True, 0 if among is None else among + 1

    @property
    def is_rough(self) -> bool:
        """Whether any obstacle that it has met may leave a gap between the middles of cells."""
        return bool(self._struct.is_rough or not self._struct.snug)

    @locked
    def forget(self, cells: Edges | None = None) -> None:
        """Drop what is known of some cells, or of all."""
        if cells is not None:
            left, top, right, bottom = cells
            self._nodes[:, top:bottom, left:right] = 0
            lib.tw_forget_regions(self._struct, cells)
            return
        lib.tw_release_graph(self._struct)
        # Fresh zeros cost no memory until a search touches them.
        self._nodes = np.zeros((2, *self._shape, _NODE_BYTES), np.uint8)
        self._weights = np.zeros(self._shape, np.float32)
        self._struct.nodes, self._struct.weights = address(self._nodes), address(self._weights)
        self.is_used, self._struct.visit, self._struct.is_rough = False, 0, False

    @locked
    def forget_steps(self, cells: Edges) -> None:
        lib.tw_forget_steps(self._struct, cells)

    @locked
    def find_path(self, query: Query) -> FoundPath | None:
        record, _kept = _record_of(query)
        if not (count := self._ask(query.diagonal, lib.tw_find_path, record)):
            return None
        points = np.ndarray((count, _WAYPOINT.itemsize // 4), np.int32, self._written(count))
        last = count - record.corner_count - 1
        cells, corners = points[last::-1, :2], points[last + 1 :, :2]
        return FoundPath(cells, corners, record.cost, record.end_plane, record.end_part)

    def stands(self, cell: Pair, plane: int) -> bool:
        """Whether the body has room on a cell."""
        return self._ask(False, lib.tw_stands, cell, plane) > 0

    def gets_to(self, start: Pair, plane: int, end: Pair) -> bool:
        """Whether no wall is in the way of a straight move between two positions."""
        return bool(self._space.ask(lib.tw_gets_to, self._struct, start, plane, end))

    def corners_of(self, cells: NDArray[np.int32]) -> list[Pair]:
        """The body's top left when it is centred on each of some cells."""
        start, (across_x, across_y), (down_x, down_y) = self._corners
        return [
            (
                (first := start[(x & 1) + 2 * (y & 1)])[0]
                + (x >> 1) * across_x
                + (y >> 1) * down_x,
                first[1] + (x >> 1) * across_y + (y >> 1) * down_y,
            )
            for x, y in cells.tolist()
        ]

    @locked
    def reach(self, query: Query) -> Waypoints:
        """Each part of a cell that is within the limit of the start, nearest first."""
        record, _kept = _record_of(query)
        return self._search(query.diagonal, lib.tw_reach, record)

    @locked
    def flood(self, query: Query | None) -> Field:
        """The way to the goal from everywhere; with no query, from nowhere."""
        shape, has_regions = (2, *self._shape), self._struct.by_regions
        firsts = np.zeros(self._shape if has_regions else 0, np.int32)
        distances, onward = np.full(shape, np.inf, np.float32), np.empty(shape, np.int32)
        field = Field(distances, onward, firsts, np.zeros(0, _WAYPOINT))
        if query is None:
            return field

        def flood(space: object, graph: object) -> int:
            if (count := lib.tw_flood(space, graph, _record_of(query)[0], _field_of(field))) < 0:
                distances[:], firsts[:] = np.inf, 0
            return int(count)

        return field._replace(waypoints=self._search(query.diagonal, flood))

    @locked
    def chase(
        self,
        field: Field,
        diagonal: bool,
        prey: int | None,
        indices: NDArray[np.uint32],
        lengths: NDArray[np.float64],
    ) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """For each body, a move of at most its length along a field, and whether it has no way."""
        moves, lost = np.zeros((len(indices), 2)), np.zeros(len(indices), np.bool_)
        arrays = address(indices), address(lengths), address(moves), address(lost), len(indices)
        prey = REMOVED if prey is None else prey
        self._ask(diagonal, lib.tw_chase, _field_of(field), prey, *arrays)
        return moves, lost

    def _search(
        self, diagonal: bool, function: Callable[..., int], *arguments: object
    ) -> Waypoints:
        if not (count := self._ask(diagonal, function, *arguments)):
            return np.zeros(0, _WAYPOINT)
        return np.frombuffer(self._written(count), _WAYPOINT)

    def _written(self, count: int) -> bytes:
        """A copy of the last search's waypoints."""
        return bytes(ffi.buffer(self._space.struct.reports, count * _WAYPOINT.itemsize))

    def _ask(self, diagonal: bool, function: Callable[..., int], *arguments: object) -> int:
        struct, restarts = self._struct, itertools.count(1)

        def attempt(space: object) -> int:
            if struct.visit >= _MOST_VISITS:
                self.forget()
            self.is_used = True
            struct.diagonals = 4 if diagonal and struct.straights == 4 else 0
            struct.least_weight = self._space.least_cost
            if (answer := function(space, struct, *arguments)) < 0:
                self.forget()  # It holds guesses about a room that had not been loaded.
                if next(restarts) == _MOST_RESTARTS:
                    self._load_all()
            return answer

        return self._space.ask(attempt)


def _record_of(query: Query) -> tuple[Any, object]:
    """The caller keeps the second alive while it uses the first."""
    record = ffi.new("tw_query *", query[:9])
    if not query.avoided_cells and not query.avoided_boxes:
        return record, None
    record.avoided_cells = cells = ffi.new("tw_avoided_cell[]", list(query.avoided_cells))
    record.avoided_boxes = boxes = ffi.new("tw_span[]", list(query.avoided_boxes))
    record.avoided_cell_count, record.avoided_box_count = len(cells), len(boxes)
    return record, (cells, boxes)


def _field_of(field: Field) -> Any:
    return ffi.new("tw_field *", [*map(address, field), len(field.waypoints)])


@locked
def set_plan(
    body: Any, edits_seen: int, cost: float, span: Sequence[float], gauges: Sequence[object]
) -> object:
    """Have `find_concerned` look at a body. The caller keeps what is returned alive."""
    body.plan = plan = ffi.new("tw_plan *", (edits_seen, cost, *span, gauges))
    return plan


@locked
def clear_plan(body: Any) -> None:
    body.plan = ffi.NULL


@locked
def find_concerned(
    space: Space, edits: list[tuple[int, ...]], first: int
) -> list[tuple[int, bool]]:
    """The bodies whose paths edits concern, each with whether it crosses one.

    An edit has its edges, whether it may have opened a way, and whether it may have closed one.
    """
    records = ffi.new("tw_edit[]", edits)
    count = lib.tw_find_concerned(space.struct, records, len(edits), first, space.least_cost)
    if count < 0:
        raise MemoryError("out of memory while comparing edits with paths")
    return [(report.body, report.what == BUMPED) for report in space._reports(count)]
