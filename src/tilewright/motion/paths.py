"""Shortest paths and distance fields, over steps that the sweep itself has allowed."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.kernel.library import address, ffi, lib
from tilewright.kernel.space import Flag, Lattice
from tilewright.kernel.turns import in_turn
from tilewright.model.grids import Grid
from tilewright.model.values import Cell, Rect
from tilewright.model.world import Room
from tilewright.motion.bodies import USUAL_STOPS, Body
from tilewright.motion.collision import Collision
from tilewright.motion.neighbours import axes_of, steps_from, straight_count

_KEPT_GRAPHS = 8
_NODE_BYTES: int = ffi.sizeof("tw_node")
_REPORT_BYTES: int = ffi.sizeof("tw_report")
_X_FIELD: int = ffi.offsetof("tw_report", "x") // 4
_MOST_VISITS = 2**16 - 1
_BOTH_PLANES = 0b11


class Traveller(NamedTuple):
    """All that a path depends on, of the body that takes it."""

    size: Cell
    stops: int = USUAL_STOPS

    @classmethod
    def of(cls, body: Body) -> Traveller:
        return cls(body.rect.size, body.state.stops & ~Flag.LADDER | Flag.EDGES)

    @classmethod
    def usual(cls, grid: Grid) -> Traveller:
        """Small enough to pass between two walls that are a cell apart."""
        share = 2 if grid.orientation == "orthogonal" else 4
        return cls((max(grid.tile_width // share, 1), max(grid.tile_height // share, 1)))


class Graph:
    """One room's cells, carried on over the rooms that adjoin it, for one kind of body."""

    def __init__(self, collision: Collision, room: Room, traveller: Traveller) -> None:
        self.collision, self.room, self.traveller = collision, room, traveller
        self.grid = grid = room.tilemap.grid
        self.bounds = collision.bounds
        tilemap = room.tilemap
        self.area = area = tilemap.area if len(collision.world) == 1 else self._cells(self.bounds)
        tilemap.limits.check("cells", area.w * area.h, tilemap.place, "the area to search")
        self.struct = struct = ffi.new("tw_graph *")
        self._forget_all()
        struct.width, struct.height = area.size
        struct.corners = Lattice.of(self.corner, area.topleft)
        struct.axes = Lattice.of(partial(axes_of, grid), area.topleft)
        struct.body.width, struct.body.height = width, height = traveller.size
        struct.body.stops, struct.straights = traveller.stops, straight_count(grid)
        struct.steps = [steps_from(grid, (area.x + n % 2, area.y + n // 2), True) for n in range(4)]
        left, top = self.corner(0, 0)
        if grid.orientation == "orthogonal":
            x, y = room.position
            struct.cell = Rect(x - left, y - top, grid.tile_width, grid.tile_height).edges
            struct.snug = width <= grid.tile_width and height <= grid.tile_height

    def corner(self, x: int, y: int) -> Cell:
        """The body's top left when it is centred on a cell."""
        (center_x, center_y), (width, height) = self.grid.center(x, y), self.traveller.size
        left, top = self.room.position
        return left + math.floor(center_x - width / 2), top + math.floor(center_y - height / 2)

    @in_turn
    def forget(self, changed: Rect | None) -> None:
        """Drop what is known of the cells that a change in an area could affect."""
        if not self._used:
            return
        if changed is None:
            self._forget_all()
            return
        near = self._cells(changed.grown(*self.traveller.size)).grown(3, 3).overlap(self.area)
        if near:
            left, top, right, bottom = near.moved(-self.area.x, -self.area.y).edges
            self._nodes[:, top:bottom, left:right] = 0

    def search(self, diagonal: bool, function: Callable[..., int], *arguments: object) -> int:
        struct = self.struct

        def attempt(space: object) -> int:
            if struct.visit == _MOST_VISITS:
                self._forget_all()
            self._used = True
            struct.diagonals = 4 if diagonal and struct.straights == 4 else 0
            struct.least_weight = self.collision.space.least_cost
            if (answer := function(space, struct, *arguments)) < 0:
                self._forget_all()  # It holds guesses about a room that had not joined.
            return answer

        return self.collision.ask(attempt)

    def found(self, count: int) -> list[Cell]:
        """The path that the last search reported."""
        reports = ffi.buffer(self.collision.space.struct.reports, count * _REPORT_BYTES)
        fields = np.frombuffer(reports, np.int32).reshape(count, -1)
        cells = fields[::-1, _X_FIELD : _X_FIELD + 2] + self.area.topleft
        return list(zip(*cells.T.tolist(), strict=True))

    def stands(self, local: Cell, plane: int) -> bool:
        return bool(self.search(False, lib.tw_find_path, local, plane, local, _BOTH_PLANES))

    def local(self, cell: Cell) -> Cell | None:
        if isinstance(cell, str):
            raise TypeError(f"expected a cell (x, y) or an actor, not {cell!r}")
        x, y = map(math.floor, cell)  # Dividing a pygame vector gives floats.
        return (x - self.area.x, y - self.area.y) if self.area.holds(x, y) else None

    def cell_of(self, body: Body, walker: bool) -> Cell:
        """A body's cell or, if there is no room to stand on that, the nearest where there is."""
        x, y = own = self.room.cell_at(body.center)
        left, top = body.rect.topleft
        around = [(x + dx, y + dy) for dx, dy in steps_from(self.grid, own, True)]
        around.sort(key=lambda cell: math.dist(self.corner(*cell), (left, top)))
        for cell in [own, *around]:
            if (local := self.local(cell)) is None or not self.stands(local, body.plane):
                continue
            corner = self.corner(*cell)
            if not walker or cell == own or body.can_move(corner[0] - left, corner[1] - top):
                return cell
        return own

    def _forget_all(self) -> None:
        # Fresh zeros cost no memory until a search touches them.
        self._nodes = np.zeros((2, self.area.h, self.area.w, _NODE_BYTES), np.uint8)
        self._weights = np.zeros((self.area.h, self.area.w), np.float32)
        self.struct.nodes, self.struct.weights = address(self._nodes), address(self._weights)
        self._used, self.struct.visit = False, 0

    def _cells(self, pixels: Rect) -> Rect:
        left, top, right, bottom = pixels.edges
        corners = ((x, y) for x in (left, right - 1) for y in (top, bottom - 1))
        return Rect.around(Rect(*self.room.cell_at(corner), 1, 1) for corner in corners)


class Pathfinder:
    """Other bodies are not obstacles to a path: they will have moved."""

    def __init__(self, collision: Collision) -> None:
        self.collision = collision
        self._graphs: dict[tuple[Room, Traveller], Graph] = {}
        collision.watchers.append(self._forget)

    def graph(self, room: Room, traveller: Traveller | None) -> Graph:
        self.collision.load(room)
        self.collision.refresh()
        key = room, traveller or Traveller.usual(room.tilemap.grid)
        graph = self._graphs.pop(key, None)
        if graph is None or graph.bounds != self.collision.bounds:
            graph = Graph(self.collision, *key)
        self._graphs[key] = graph
        if len(self._graphs) > _KEPT_GRAPHS:
            del self._graphs[next(iter(self._graphs))]
        return graph

    @in_turn
    def path(
        self, graph: Graph, start: Cell | Body, goal: Cell | Body, diagonal: bool = False
    ) -> list[Cell] | None:
        """The cells from start to goal inclusive, or `None`."""
        first = graph.local(graph.cell_of(start, True) if isinstance(start, Body) else start)
        last, planes = _goal_of(graph, goal)
        if first is None or last is None:
            return None
        # From a bare cell, the search starts on the ground unless only the upper plane is there.
        for plane in [start.plane] if isinstance(start, Body) else [0, 1]:
            if count := graph.search(diagonal, lib.tw_find_path, first, plane, last, planes):
                return graph.found(count)
            if graph.stands(first, plane):
                break
        return None

    def flood(
        self, graph: Graph, goal: Cell | Body, diagonal: bool, limit: float
    ) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
        """By plane, row and column: the distance to go, and the flat index of the next cell."""
        shape = 2, graph.area.h, graph.area.w
        distances, onward = np.full(shape, np.inf, np.float32), np.empty(shape, np.int32)
        last, planes = _goal_of(graph, goal)
        if last is not None:
            results = address(distances), address(onward)
            graph.search(diagonal, lib.tw_flood, last, planes, limit, *results)
        return distances, onward

    def _forget(self, changed: Rect | None) -> None:
        for graph in self._graphs.values():
            graph.forget(changed)


def _goal_of(graph: Graph, goal: Cell | Body) -> tuple[Cell | None, int]:
    if not isinstance(goal, Body):
        return graph.local(goal), _BOTH_PLANES
    planes = _BOTH_PLANES if goal.touches(Flag.STAIRS) else 1 << goal.plane
    return graph.local(graph.cell_of(goal, False)), planes
