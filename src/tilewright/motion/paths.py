"""Shortest paths, movement ranges and distance fields."""

import itertools
import math
from collections.abc import Sequence

from tilewright.kernel.lock import locked
from tilewright.kernel.navigation import Field, FoundPath, Query, Waypoints, plane_bits
from tilewright.model.chunks import whole_chunks
from tilewright.model.grids import StaggeredGrid
from tilewright.model.values import Cell, Pixel, Rect
from tilewright.model.world import Room
from tilewright.motion.bodies import Body
from tilewright.motion.collision_world import CollisionWorld
from tilewright.motion.nav_graph import NavAgent, NavGraph, all_cells, plane_to_meet
from tilewright.motion.plans import Obstacle, Plan
from tilewright.motion.routes import Route

_KEPT_GRAPHS = 12
_USUAL_CELLS_A_SECOND = 5
SEARCH_MARGIN = 64  # Cells round a path's ends, where a map is too large to search whole.
MOST_SEARCHED = 2**22  # Cells, in such a search.
_SMALL_WORLD = 2**18  # Cells. In a larger one, a search with a limit looks only as far as that.
_SNAP = 32  # Its area is of whole squares of this side, so that one graph serves many searches.
_ROUNDING = 1 + 2**-23  # Costs are kept in 32 bits, which may round one up past a budget.
_QUERIES = Query(diagonal=False), Query(diagonal=True)


class Pathfinder:
    """Finds paths in one collision world. Bodies are no obstacles unless they are to be avoided."""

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
        agent = agent or NavAgent.usual(room.tilemap.grid)
        return self._graph_for(room, agent, self._window(room, ends, reach))

    def _exact(self, graph: NavGraph) -> NavGraph:
        """The same cells, with every gap between their middles. It is much slower to search."""
        return self._graph_for(graph.room, graph.agent._replace(stands_anywhere=True), graph.window)

    def _graph_for(self, room: Room, agent: NavAgent, window: Rect | None) -> NavGraph:
        key = room, agent, window
        graph = self._graphs.pop(key, None)
        if graph is None or graph.bounds != self.collision.bounds:
            graph = NavGraph(self.collision, *key)
        self._graphs[key] = graph
        if len(self._graphs) > _KEPT_GRAPHS:
            del self._graphs[next(iter(self._graphs))]
        return graph

    @locked
    def path(
        self,
        graph: NavGraph,
        start: Cell | Body,
        goal: Cell | Body,
        diagonal: bool = False,
        avoid: Sequence[Obstacle] = (),
    ) -> list[Cell] | None:
        """The cells from start to goal inclusive, or `None`."""
        graph, found = self._search(graph, start, goal, _QUERIES[bool(diagonal)], avoid)
        return None if found is None else graph.cells_along(found)

    @locked
    def flood(self, graph: NavGraph, goal: Cell | Body, diagonal: bool, limit: float) -> Field:
        return graph.nodes.flood(graph.ending(goal, Query(limit=limit, diagonal=diagonal)))

    @locked
    def reach(
        self,
        room: Room,
        agent: NavAgent,
        start: Cell | Body,
        budget: float,
        diagonal: bool,
        avoid: Sequence[Obstacle],
    ) -> tuple[NavGraph, Waypoints | None]:
        """All that is within a budget of a start, in the cells of the graph that was searched."""
        while True:
            least_cost = self.collision.space.least_cost
            graph = self.graph(room, agent, start, reach=budget)
            query = graph.starting(start, Query(limit=budget * _ROUNDING, diagonal=diagonal))
            found = None if query is None else graph.nodes.reach(graph.avoiding(query, avoid))
            if least_cost == self.collision.space.least_cost:  # Cheaper ground reaches further.
                return graph, found

    @locked
    def route(
        self,
        body: Body,
        goal: Cell | Body,
        speed: float | None,
        diagonal: bool,
        avoid: Sequence[Obstacle] = (),
        plane: int | None = None,
    ) -> Route | None:
        """The shortest way for a body, from just where it is. `plane` is that of a goal cell."""
        plane = plane_to_meet(goal) if isinstance(goal, Body) else plane
        room = self.collision.room_at(body.center)
        graph = self.graph(room, NavAgent.of(body), body, goal)
        query = Query(wants_corners=True, diagonal=diagonal, goal_planes=plane_bits(plane))
        graph, found = self._search(graph, body, goal, query, avoid)
        if found is None:
            return None
        x, y = body.rect.topleft
        corners = graph.corners_along(found, (x, y)) or [(x, y)]
        is_centred = not graph.has_regions and len(corners) > 1
        if is_centred and graph.nodes.gets_to((x, y), body.plane, corners[1]):
            del corners[0]  # No need to go back to the middle of its own cell first.
        corners.insert(0, (x, y))  # So that it keeps to the line that was tried.
        ends = (found.cells[[0, -1]] + graph.area.topleft).tolist()
        first, last = room.center_of(ends[0]), room.center_of(ends[1])
        near = self.collision.nearest(last, corners[-1])
        end = math.floor(near[0]), math.floor(near[1])
        route = Route(corners, usual_speed(room, speed), index=1, goal=end, diagonal=diagonal)
        route._plan = Plan(found.cost, (last[0] - first[0], last[1] - first[1]), plane=plane)
        return route

    @locked
    def route_along(self, body: Body, cells: Sequence[Cell], speed: float | None) -> Route | None:
        """The way through given cells, which is never found again; `None` if it has no way."""
        room = self.collision.room_at(body.center)
        span = Rect.around(Rect(*cell, 1, 1) for cell in cells)
        graph = self.graph(room, NavAgent.of(body), body, span.topleft, span.bottomright)
        corners = _corners_through(graph, body, cells)
        if corners is None and graph.may_miss_gaps:
            corners = _corners_through(self._exact(graph), body, cells)
        return None if corners is None else Route(corners, usual_speed(room, speed), index=1)

    def _search(
        self,
        graph: NavGraph,
        start: Cell | Body,
        goal: Cell | Body,
        query: Query,
        avoid: Sequence[Obstacle],
    ) -> tuple[NavGraph, FoundPath | None]:
        """By the middles of cells or, failing that, through any gap; and the graph searched."""
        started, found = graph.starting(start, query), None
        whole = started and graph.ending(goal, started)
        if whole and not (isinstance(start, Body) and graph.is_cut_off(start, whole)):
            found = graph.nodes.find_path(graph.avoiding(whole, avoid))
        if whole and found is None and graph.may_miss_gaps:
            return self._search(self._exact(graph), start, goal, query, avoid)
        return graph, found

    def _window(self, room: Room, ends: Sequence[Cell | Body], reach: float) -> Rect | None:
        """The cells to search, if the map has too many to search them all."""
        tilemap = room.tilemap
        if not tilemap.infinite and len(self.collision.world) == 1:
            return None
        whole = all_cells(self.collision, room)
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


def usual_speed(room: Room, speed: float | None) -> float:
    return _USUAL_CELLS_A_SECOND * room.tilemap.grid.tile_height if speed is None else speed


def _corners_through(graph: NavGraph, body: Body, cells: Sequence[Cell]) -> list[Pixel] | None:
    query = graph.starting(body, Query(wants_corners=True, diagonal=True))
    if query is None or graph.is_cut_off(body, query):
        return None
    corners = [at := body.rect.topleft]
    for before, cell in itertools.pairwise([graph.room.cell_at(body.center), *cells]):
        query = graph.ending(cell, query)
        if query is None or (found := graph.nodes.find_path(query)) is None:
            return None
        onward = graph.corners_along(found, corners[-1])
        is_next = graph.local(cell) in map(graph.local, graph.grid.neighbors(before, True))
        strays = is_next and len(found.cells) > 2  # Round a corner, if the cell is costly.
        if strays and graph.nodes.gets_to(corners[-1], query.plane, onward[-1]):
            corners.append(onward[-1])
        else:
            corners += onward if graph.has_regions or len(corners) == 1 else onward[1:]
        start, offset = graph.place_of(corners[-1])
        query = query._replace(start=start, start_offset=offset, plane=found.plane)
    if len(corners) > 2 and at == corners[1]:
        del corners[1]
    return corners if len(corners) > 1 else corners * 2
