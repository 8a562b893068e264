"""The way to one goal from every cell."""

import math

import numpy as np
from numpy.typing import NDArray

from tilewright.kernel.space import Flag
from tilewright.model.values import Cell, CellLike
from tilewright.model.world import Room
from tilewright.motion.bodies import Body
from tilewright.motion.paths import NavAgent, Pathfinder
from tilewright.scene.actor import Actor, cell_or_body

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

    @property
    def distances(self) -> NDArray[np.float32]:
        """The distances, `[plane, y, x]` from `origin`; infinite if out of reach."""
        self._refresh()
        return self._distances

    @property
    def origin(self) -> Cell:
        """The cell that `distances[plane, 0, 0]` is."""
        self._refresh()
        return self._graph.area.topleft

    def distance(self, start: CellLike | Actor) -> float:
        """The cost of the way from a cell or an actor; infinite if there is none."""
        index = self._index(cell_or_body(start, self._room))
        return math.inf if index is None else float(self._distances[index])

    def next_cell(self, start: CellLike | Actor) -> Cell | None:
        """The cell to go to next; `None` at the goal or with no way there."""
        index = self._index(cell_or_body(start, self._room))
        if index is None or not 0 < self._distances[index] < math.inf:
            return None
        area = self._graph.area
        y, x = divmod(int(self._onward[index]), area.w)
        return area.x + x, area.y + y

    def _index(self, start: Cell | Body) -> Index | None:
        self._refresh()
        if not isinstance(start, Body):
            return self._nearer_plane(start, prefer_ground=True)
        index = self._under(start, self._room.cell_at(start.center))
        if index is None or self._distances[index] == math.inf:  # Its cell may be partly wall.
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
        lower, upper = self._distances[:, y, x].tolist()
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
                self._distances, self._onward = self._finder.flood(
                    self._graph, goal, self.diagonal, self.limit
                )
            self._distances.flags.writeable = False
            self._made_for = collision.version, where, self.diagonal, self.limit
