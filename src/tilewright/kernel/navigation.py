"""The kernel's graph for path searches. c/motion/api.h defines each field."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from tilewright.kernel.library import address, ffi, lib
from tilewright.kernel.lock import locked
from tilewright.kernel.space import Edges, Lattice, Pair, Space

_NODE_BYTES: int = ffi.sizeof("tw_node")
_REPORT_BYTES: int = ffi.sizeof("tw_report")
_X_FIELD: int = ffi.offsetof("tw_report", "x") // 4
_MOST_RESTARTS = 32
_MOST_VISITS = 2**16 - 1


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
        self._load_all = load_all
        self._space, self._shape = space, size[::-1]
        self._struct = struct = ffi.new("tw_graph *")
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

    @locked
    def forget(self, cells: Edges | None = None) -> None:
        """Drop what is known of some cells, or of all."""
        if cells is not None:
            left, top, right, bottom = cells
            self._nodes[:, top:bottom, left:right] = 0
            return
        # Fresh zeros cost no memory until a search touches them.
        self._nodes = np.zeros((2, *self._shape, _NODE_BYTES), np.uint8)
        self._weights = np.zeros(self._shape, np.float32)
        self._struct.nodes, self._struct.weights = address(self._nodes), address(self._weights)
        self.is_used, self._struct.visit = False, 0

    @locked
    def find_path(
        self, start: Pair, plane: int, goal: Pair, planes: int, diagonal: bool
    ) -> NDArray[np.int32]:
        """A row of x and y for each cell from start to goal; none if there is no way."""
        count = self._search(diagonal, lib.tw_find_path, start, plane, goal, planes)
        if not count:
            return np.zeros((0, 2), np.int32)
        reports = ffi.buffer(self._space.struct.reports, count * _REPORT_BYTES)
        fields = np.frombuffer(reports, np.int32).reshape(count, -1)
        return fields[::-1, _X_FIELD : _X_FIELD + 2].copy()

    def flood(
        self, goal: Pair | None, planes: int, limit: float, diagonal: bool
    ) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
        """By plane, row and column: the distance to go, and the flat index of the next cell."""
        shape = 2, *self._shape
        distances, onward = np.full(shape, np.inf, np.float32), np.empty(shape, np.int32)
        if goal is not None:
            results = address(distances), address(onward)
            self._search(diagonal, lib.tw_flood, goal, planes, limit, *results)
        return distances, onward

    def _search(self, diagonal: bool, function: Callable[..., int], *arguments: object) -> int:
        struct, restarts = self._struct, itertools.count(1)

        def attempt(space: object) -> int:
            if struct.visit == _MOST_VISITS:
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
