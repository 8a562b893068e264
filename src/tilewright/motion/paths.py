"""Shortest paths and distance fields, over steps that the sweep itself has allowed."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from tilewright.kernel.lock import locked
from tilewright.kernel.navigation import NodeGraph
from tilewright.kernel.space import Flag, Lattice
from tilewright.model.chunks import whole_chunks
from tilewright.model.grids import Grid, StaggeredGrid
from tilewright.model.values import Cell, Pixel, Rect, Size
from tilewright.model.world import Room
from tilewright.motion.bodies import USUAL_MASK, Body
from tilewright.motion.collision_world import CollisionWorld
from tilewright.motion.neighbours import axes_of, steps_from, straight_count
from tilewright.motion.routes import Route

_KEPT_GRAPHS = 8
_BOTH_PLANES = 0b11
_USUAL_CELLS_A_SECOND = 5
SEARCH_MARGIN = 64  # Cells round a path's ends, where a map is too large to search whole.
MOST_SEARCHED = 2**22  # Cells, in such a search.
_SMALL_WORLD = 2**18  # Cells. In a larger one, a search with a limit looks only as far as that.
_SNAP = 32  # Its area is of whole squares of this side, so that one graph serves many searches.


class NavAgent(NamedTuple):
    """All that a path depends on, of the body that takes it."""

    size: Size
    collision_mask: int = USUAL_MASK

    @classmethod
    def of(cls, body: Body) -> Self:
        return cls(body.rect.size, body.state.collision_mask & ~Flag.LADDER | Flag.EDGES)

    @classmethod
    def usual(cls, grid: Grid) -> Self:
        """Small enough to pass between two walls that are a cell apart."""
        share = 2 if grid.orientation == "orthogonal" else 4
        return cls((max(grid.tile_width // share, 1), max(grid.tile_height // share, 1)))


class NavGraph:
    """One room's cells, carried on over the rooms that adjoin it, for one kind of body.

    With a `window`, only those cells.
    """

    def __init__(
        self, collision: CollisionWorld, room: Room, agent: NavAgent, window: Rect | None = None
    ) -> None:
        self.room, self.agent, self.bounds = room, agent, collision.bounds
        tilemap = room.tilemap
        self.grid = grid = tilemap.grid
        self.area = area = window or _all_cells(collision, room)
        tilemap.limits.check("cells", area.w * area.h, tilemap.place, "the area to search")
        self.nodes = NodeGraph(
            collision.space,
            area.size,
            corners=Lattice.of(self.corner, area.topleft),
            axes=Lattice.of(partial(axes_of, grid), area.topleft),
            steps=[steps_from(grid, (area.x + n % 2, area.y + n // 2), True) for n in range(4)],
            straights=straight_count(grid),
            load_all=partial(collision.prepare, area.grown(1, 1)),
        )
        self.period = period = tilemap._cell_period
        if period:
            self.nodes.set_wrapping(bool(period.x), bool(period.y))
        (left, top), (x, y), (width, height) = self.corner(0, 0), room.position, agent.size
        square = grid.orientation == "orthogonal"
        cell = Rect(x - left, y - top, grid.tile_width, grid.tile_height).edges if square else None
        snug = square and width <= grid.tile_width and height <= grid.tile_height
        self.nodes.set_body(agent.size, agent.collision_mask, cell, snug)

    def corner(self, x: int, y: int) -> Pixel:
        """The body's top left when it is centred on a cell."""
        (center_x, center_y), (width, height) = self.grid.center(x, y), self.agent.size
        left, top = self.room.position
        return left + math.floor(center_x - width / 2), top + math.floor(center_y - height / 2)

    def forget(self, changed: Rect | None) -> None:
        """Drop what is known of the cells that a change in an area could affect."""
        if not self.nodes.is_used:
            return
        if changed is None:
            self.nodes.forget()
            return
        cells = _cells_of(self.room, changed.grown(*self.agent.size)).grown(3, 3)
        for shift in self.period.shifts(cells, self.area) if self.period else [(0, 0)]:
            if near := cells.moved(*shift).overlap(self.area):
                self.nodes.forget(near.moved(-self.area.x, -self.area.y).edges)

    def stands(self, local: Cell, plane: int) -> bool:
        return len(self.nodes.find_path(local, plane, local, _BOTH_PLANES, False)) > 0

    def local(self, cell: Cell) -> Cell | None:
        x, y = self.period.wrapped(*cell) if self.period else cell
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


def _cells_of(room: Room, pixels: Rect) -> Rect:
    left, top, right, bottom = pixels.edges
    corners = ((x, y) for x in (left, right - 1) for y in (top, bottom - 1))
    return Rect.around(Rect(*room.cell_at(corner), 1, 1) for corner in corners)


def _all_cells(collision: CollisionWorld, room: Room) -> Rect:
    return room.tilemap.area if len(collision.world) == 1 else _cells_of(room, collision.bounds)


class Pathfinder:
    """Finds paths in one collision world. Other bodies are no obstacles: they will have moved."""

    def __init__(self, collision: CollisionWorld) -> None:
        self.collision = collision
        self._graphs: dict[tuple[Room, NavAgent, Rect | None], NavGraph] = {}
        collision.watchers.append(self._forget)

    def graph(
        self, room: Room, agent: NavAgent | None, *ends: Cell | Body, reach: float = math.inf
    ) -> NavGraph:
        """For a search between some `ends`, or from one and no further than `reach` steps."""
        self.collision.load(room)
        self.collision.refresh()
        key = room, agent or NavAgent.usual(room.tilemap.grid), self._window(room, ends, reach)
        graph = self._graphs.pop(key, None)
        if graph is None or graph.bounds != self.collision.bounds:
            graph = NavGraph(self.collision, *key)
        self._graphs[key] = graph
        if len(self._graphs) > _KEPT_GRAPHS:
            del self._graphs[next(iter(self._graphs))]
        return graph

    @locked
    def path(
        self, graph: NavGraph, start: Cell | Body, goal: Cell | Body, diagonal: bool = False
    ) -> list[Cell] | None:
        """The cells from start to goal inclusive, or `None`."""
        first = graph.local(graph.cell_of(start, True) if isinstance(start, Body) else start)
        last, planes = _goal_of(graph, goal)
        if first is None or last is None:
            return None
        # From a bare cell, the search starts on the ground unless only the upper plane is there.
        for plane in [start.plane] if isinstance(start, Body) else [0, 1]:
            if len(cells := graph.nodes.find_path(first, plane, last, planes, diagonal)):
                return list(zip(*(cells + graph.area.topleft).T.tolist(), strict=True))
            if graph.stands(first, plane):
                break
        return None

    def flood(
        self, graph: NavGraph, goal: Cell | Body, diagonal: bool, limit: float
    ) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
        """By plane, row and column: the distance to go, and the flat index of the next cell."""
        return graph.nodes.flood(*_goal_of(graph, goal), limit, diagonal)

    def route(
        self, body: Body, goal: Cell | Body, speed: float | None, diagonal: bool
    ) -> Route | None:
        """The shortest way for a body, from just where it is."""
        room = self.collision.room_at(body.center)
        graph = self.graph(room, NavAgent.of(body), body, goal)
        if (cells := self.path(graph, body, goal, diagonal)) is None:
            return None
        corners = [graph.corner(*cell) for cell in cells]
        x, y, width, height = body.rect
        if period := self.collision.period:  # It walks on over a seam, and does not jump back.
            for index, corner in enumerate(corners):
                dx, dy = period.shift_towards(corner, corners[index - 1] if index else (x, y))
                corners[index] = corner[0] + dx, corner[1] + dy
        if len(corners) > 1 and body.can_move(corners[1][0] - x, corners[1][1] - y):
            del corners[0]  # No need to go back to the middle of its own cell first.
        corners.insert(0, (x, y))  # So that it keeps to the line that was tried.
        speed = _USUAL_CELLS_A_SECOND * room.tilemap.grid.tile_height if speed is None else speed
        end = corners[-1][0] + width // 2, corners[-1][1] + height // 2
        return Route(corners, speed, index=1, goal=end, diagonal=diagonal)

    def _window(self, room: Room, ends: Sequence[Cell | Body], reach: float) -> Rect | None:
        """The cells to search, if the map has too many to search them all."""
        tilemap = room.tilemap
        if not tilemap.infinite and len(self.collision.world) == 1:
            return None
        whole = _all_cells(self.collision, room)
        fits = whole.w * whole.h <= tilemap.limits.cells and not self.collision.is_endless
        is_wide = len(self.collision.world) > 1 and whole.w * whole.h > _SMALL_WORLD
        if not ends or (fits and not (is_wide and reach < math.inf)):
            return None
        cells = [room.cell_at(end.center) if isinstance(end, Body) else end for end in ends]
        margin = SEARCH_MARGIN
        if reach < math.inf:
            steps = max(reach, 0) / self.collision.space.least_cost
            steps *= 2 if isinstance(tilemap.grid, StaggeredGrid) else 1
            margin = math.ceil(min(steps + 2, math.isqrt(MOST_SEARCHED) // 2 - _SNAP))
            if fits and (margin < steps + 2 or (2 * margin) ** 2 > whole.w * whole.h):
                return None
        boxes = [whole_chunks(Rect(*cell, 1, 1).grown(margin, margin), _SNAP) for cell in cells]
        window = Rect.around(boxes)
        return window if window.w * window.h <= MOST_SEARCHED else boxes[0]

    def _forget(self, changed: Rect | None) -> None:
        for graph in self._graphs.values():
            graph.forget(changed)


def _goal_of(graph: NavGraph, goal: Cell | Body) -> tuple[Cell | None, int]:
    if not isinstance(goal, Body):
        return graph.local(goal), _BOTH_PLANES
    planes = _BOTH_PLANES if goal.touches(Flag.STAIRS) else 1 << goal.plane
    return graph.local(graph.cell_of(goal, False)), planes
