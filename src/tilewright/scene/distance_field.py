"""The way to one goal from every cell."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilewright.kernel.lock import locked
from tilewright.kernel.navigation import Query
from tilewright.kernel.space import Flag
from tilewright.model.values import Cell, CellLike
from tilewright.model.world import Room
from tilewright.motion.bodies import Body
from tilewright.motion.nav_graph import NavAgent
from tilewright.motion.paths import Pathfinder
from tilewright.scene.actor import Actor, cell_or_body
from tilewright.scene.crowd import Crowd

Index = tuple[int, int, int]  # Plane, row and column.


class DistanceField:
    """How far every cell is from one goal, so that any number of chasers cost one search.

    It is worked out again, when next asked, after the map changes or its goal moves.
    """

    def __init__(
        self,
        finder: Pathfinder,
        room: Room,
        agent: NavAgent | None,
        goal: CellLike | Actor,
        diagonal: bool = False,
        limit: float = math.inf,
    ) -> None:
        self.goal: CellLike | Actor = goal
        """The cell or actor that every way leads to."""
        self.diagonal: bool = diagonal
        """Whether a step may cut across a corner."""
        self.limit: float = limit
        """The distance in steps beyond which cells are left out."""
        self._finder, self._room, self._agent = finder, room, agent
        self._made_for: object = None
        self._exact: DistanceField | None = None

    @property
    def distances(self) -> NDArray[np.float32]:
        """The distances, `[plane, y, x]` from `origin`; infinite if out of reach.

        For a box that fits in a cell, these count only ways from middle to middle.
        """
        self._refresh()
        return self._field.distances

    @property
    def origin(self) -> Cell:
        """The cell that `distances[plane, 0, 0]` is."""
        self._refresh()
        return self._graph.area.topleft

    def distance(self, start: CellLike | Actor) -> float:
        """The cost of the way from a cell or an actor; infinite if there is none."""
        return self._way_from(cell_or_body(start, self._room))[0]

    def next_cell(self, start: CellLike | Actor) -> Cell | None:
        """The cell to go to next; `None` at the goal or with no way there."""
        distance, cell = self._way_from(cell_or_body(start, self._room))
        return cell if 0 < distance < math.inf else None

    def distances_from(self, cells: ArrayLike | Sequence[CellLike]) -> NDArray[np.float32]:
        """`distance` for each row `(x, y)` of an array of cells."""
        return self._ways_from(_as_cells(cells))[0]

    def next_cells(self, cells: ArrayLike | Sequence[CellLike]) -> NDArray[np.int64]:
        """`next_cell` for each row `(x, y)` of an array. Where that is `None`, the cell itself."""
        distances, ends = self._ways_from(starts := _as_cells(cells))
        return np.where(((distances > 0) & (distances < math.inf))[..., None], ends, starts)

    @locked
    def moves(self, crowd: Crowd, pixels: ArrayLike) -> NDArray[np.float64]:
        """A row `(dx, dy)` for each of a crowd, for `Crowd.move`, that takes it towards the goal.

        `pixels` is how far they may go: one number, or one for each. They turn corners, thread
        gaps and close in on an actor that is the goal. One with no way there gets zeros.
        """
        lengths = np.ascontiguousarray(np.broadcast_to(pixels, len(crowd)), np.float64)
        if not (lengths >= 0).all():
            raise ValueError("pixels must not be negative")
        if not len(crowd):
            return np.zeros((0, 2))
        if crowd._find() is not self._finder.collision:
            return np.zeros((len(crowd), 2))
        return self._moves(crowd._indices, lengths)

    def _moves(
        self, indices: NDArray[np.uint32], lengths: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        self._refresh()
        self._graph.send_shapes()
        prey = self.goal._entity if isinstance(self.goal, Actor) else None
        index = prey.index if prey and prey.host.paths is self._finder else None
        moves, lost = self._graph.nodes.chase(self._field, self.diagonal, index, indices, lengths)
        if lost.any() and (exact := self._through_gaps()):
            moves[lost] = exact._moves(indices[lost], lengths[lost])
        return moves

    def _through_gaps(self) -> "DistanceField | None":
        """For those with no way by the middles of cells: a slower field, if it could have one."""
        if not self._graph.may_miss_gaps:
            return None
        if self._exact is None:
            agent = self._graph.agent._replace(stands_anywhere=True)
            self._exact = DistanceField(self._finder, self._room, agent, self.goal)
        exact = self._exact
        exact.goal, exact.diagonal, exact.limit = self.goal, self.diagonal, self.limit
        return exact

    def _ways_from(self, cells: NDArray[np.int64]) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
        """The distances, and the cells to go to next."""
        self._refresh()
        (left, top, width, height), x, y = self._graph.area, cells[..., 0], cells[..., 1]
        if period := self._graph.period:
            x, y = period.wrapped(x, y)
        x, y = x - left, y - top
        inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
        x, y, distances = x * inside, y * inside, self._field.distances
        plane = (distances[0, y, x] == math.inf).astype(np.intp)
        found = np.where(inside, distances[plane, y, x], np.float32(math.inf))
        rows, columns = np.divmod(self._field.onward[plane, y, x], width)
        ends = np.stack([columns, rows], axis=-1, dtype=np.int64) + np.array([left, top])
        if (lost := inside & (found == math.inf)).any() and (exact := self._through_gaps()):
            found[lost], ends[lost] = exact._ways_from(cells[lost])
        return found, ends

    @locked
    def _way_from(self, start: Cell | Body) -> tuple[float, Cell]:
        """The distance, and the cell to go to next."""
        distance, (x, y) = self._look_up(start)
        if distance == math.inf and (exact := self._through_gaps()):
            return exact._way_from(start)
        return distance, (self._graph.area.x + x, self._graph.area.y + y)

    def _look_up(self, start: Cell | Body) -> tuple[float, Cell]:
        """The distance, and the graph's cell to go to next."""
        index = self._index(start)
        graph, field = self._graph, self._field
        if index is None or field.distances[index] == math.inf:
            return math.inf, (0, 0)
        if graph.has_regions and isinstance(start, Body) and start.rect.size == graph.agent.size:
            # A wall may part a cell, so it matters where in that the body is.
            cell, offset = graph.place_of(start.rect.topleft)
            query = Query(cell, cell, offset, offset, start.plane, 1 << start.plane, is_detour=True)
            if (found := graph.nodes.find_path(query)) and (first := field.firsts[cell[::-1]]):
                point = field.waypoints[first - 1 + found.part]
                return float(point["distance"]), tuple(point["from"].tolist())
        y, x = divmod(int(field.onward[index]), graph.area.w)
        return float(field.distances[index]), (x, y)

    def _index(self, start: Cell | Body) -> Index | None:
        self._refresh()
        if not isinstance(start, Body):
            return self._nearer_plane(start, prefer_ground=True)
        index = self._under(start, self._room.cell_at(start.center))
        if index is None or self._field.distances[index] == math.inf:  # It may be partly wall.
            return self._under(start, self._graph.cell_of(start, walker=True))
        return index

    def _under(self, body: Body, cell: Cell) -> Index | None:
        index = self._nearer_plane(cell, prefer_ground=False)
        if index is None or body.touches(Flag.STAIRS):
            return index
        return body.plane, index[1], index[2]

    def _nearer_plane(self, cell: Cell, prefer_ground: bool) -> Index | None:
        if (local := self._graph.local(cell)) is None:
            return None
        x, y = local
        lower, upper = self._field.distances[:, y, x].tolist()
        return int(upper < lower and not (prefer_ground and lower < math.inf)), y, x

    def _refresh(self) -> None:
        collision, goal = self._finder.collision, cell_or_body(self.goal, self._room)
        collision.refresh()
        where = (self._room.cell_at(goal.center), goal.plane) if isinstance(goal, Body) else goal
        if self._made_for != (collision.version, where, self.diagonal, self.limit):
            least_cost = None
            while (
                least_cost != collision.space.least_cost
            ):  # Cheaper ground makes it reach further.
                least_cost = collision.space.least_cost
                self._graph = self._finder.graph(self._room, self._agent, goal, reach=self.limit)
                self._field = self._finder.flood(self._graph, goal, self.diagonal, self.limit)
            self._field.distances.flags.writeable = False
            self._made_for = collision.version, where, self.diagonal, self.limit


def _as_cells(cells: ArrayLike | Sequence[CellLike]) -> NDArray[np.int64]:
    array = np.asarray(cells)
    if not array.size:
        return np.zeros((0, 2), np.int64)
    if array.shape[-1:] != (2,) or not np.isfinite(array).all():
        raise ValueError(f"expected rows of finite (x, y), not an array of shape {array.shape}")
    whole: NDArray[np.int64] = (array // 1).clip(-(2.0**53), 2.0**53).astype(np.int64)
    return whole
