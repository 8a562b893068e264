"""What a tactics game asks of cells: movement ranges, neighbours, distances and lines."""

import itertools
from collections.abc import Iterable, Iterator, Mapping

from tilewright.kernel.navigation import Waypoints
from tilewright.model.values import Cell, CellLike, Integer
from tilewright.model.world import Room, RoomCell, World, cell_in
from tilewright.motion.nav_graph import NavGraph
from tilewright.scene.actor import Actor, is_in_space
from tilewright.scene.game_state import GameState
from tilewright.scene.rooms import Rooms

_Node = tuple[int, int, int]  # A cell, and a plane or region of it.


class Reachable(Mapping[Cell, float]):
    """A movement range: the cost of each cell that can be reached, cheapest first.

    It holds its start, at no cost. It is a snapshot, which later edits and moves do not change.
    """

    def __init__(
        self, room: Room, world: World, graph: NavGraph | None, found: Waypoints | None
    ) -> None:
        self._room, self._world = room, world
        self._ends: dict[Cell, tuple[float, _Node]] = {}
        self._came_from: dict[_Node, _Node] = {}
        if graph is None or found is None:
            return
        cells, sources = ((found[name] + graph.area.topleft).tolist() for name in ("at", "from"))
        parts, source_parts = found["part"].tolist(), found["from_part"].tolist()
        rows = zip(cells, parts, sources, source_parts, found["distance"].tolist(), strict=True)
        for (x, y), part, (from_x, from_y), from_part, cost in rows:
            self._came_from[x, y, part] = from_x, from_y, from_part
            self._ends.setdefault((x, y), (cost, (x, y, part)))

    def __repr__(self) -> str:
        return f"<Reachable of {len(self)} cells>"

    def __len__(self) -> int:
        return len(self._ends)

    def __iter__(self) -> Iterator[Cell]:
        return iter(self._ends)

    def __getitem__(self, cell: CellLike) -> float:
        if (end := self._end_at(cell)) is None:
            raise KeyError(cell)
        return round(end[0], 4)  # So that ten steps of 0.1 make 1.

    def path(self, cell: CellLike) -> list[Cell] | None:
        """The cheapest cells from the start to one inclusive; `None` if it is out of range."""
        if (end := self._end_at(cell)) is None:
            return None
        nodes = [end[1]]
        while (source := self._came_from[nodes[-1]]) != nodes[-1]:
            nodes.append(source)
        return [each for each, _ in itertools.groupby((x, y) for x, y, _ in reversed(nodes))]

    def _end_at(self, cell: CellLike | None) -> tuple[float, _Node] | None:
        """`None` is what a view picks where there is no cell."""
        room = cell.room if isinstance(cell, RoomCell) else None
        if cell is None or (room is not None and self._world.rooms.get(room.name) is not room):
            return None
        return self._ends.get(self._room.tilemap.wrapped(cell_in(self._room, cell)))


class SceneGrid:
    """A scene's cells: what `Grid` says of them, kept to the map and carried over its seams.

    Walls make no difference. An actor stands for its cell.
    """

    def __init__(self, state: GameState, rooms: Rooms) -> None:
        self._state, self._rooms = state, rooms

    def neighbors(self, cell: CellLike | Actor, diagonal: bool = False) -> list[Cell]:
        """The cells that share an edge with one or, with `diagonal`, a corner."""
        room, [own] = self._cells(cell)
        return self._on_the_map(room, room.tilemap.grid.neighbors(own, diagonal))

    def within(self, cell: CellLike | Actor, radius: Integer, diagonal: bool = False) -> list[Cell]:
        """The cells at a `distance` of at most `radius` from one, nearest first."""
        room, [own] = self._cells(cell)
        return self._on_the_map(room, room.tilemap.grid.within(own, int(radius), diagonal))

    def distance(
        self, start: CellLike | Actor, end: CellLike | Actor, diagonal: bool = False
    ) -> int:
        """The fewest steps from one cell to another, by the short way round."""
        room, [first, last] = self._cells(start, end)
        return room.tilemap.grid.distance(first, _nearest(room, last, first, diagonal), diagonal)

    def line(
        self, start: CellLike | Actor, end: CellLike | Actor, diagonal: bool = False
    ) -> list[Cell]:
        """The straightest chain of neighbours from start to end inclusive, the same either way."""
        room, ends = self._cells(start, end)
        first, last = sorted(map(room.tilemap.wrapped, ends))
        line = room.tilemap.grid.line(first, _nearest(room, last, first, diagonal), diagonal)
        cells = [room.tilemap.wrapped(cell) for cell in line]
        return cells if first == room.tilemap.wrapped(ends[0]) else cells[::-1]

    def _cells(self, *places: CellLike | Actor) -> tuple[Room, list[Cell]]:
        room = next((each.room for each in places if isinstance(each, Actor)), self._state.room)
        if not all(is_in_space(each, self._rooms.zone_of(room)) for each in places):
            raise ValueError("the cells must be in one room, or in rooms that adjoin")
        return room, [
            room.cell_at(each.center) if isinstance(each, Actor) else cell_in(room, each)
            for each in places
        ]

    def _on_the_map(self, room: Room, cells: Iterable[Cell]) -> list[Cell]:
        collision = self._rooms.zone_of(room).collision
        collision.refresh()
        if len(collision.world) > 1:
            return [cell for cell in cells if collision.world.room_at(room.center_of(cell))]
        area, inside = room.tilemap.area, dict.fromkeys(map(room.tilemap.wrapped, cells))
        return [cell for cell in inside if collision.is_endless or area.holds(*cell)]


def _nearest(room: Room, cell: Cell, other: Cell, diagonal: bool) -> Cell:
    """A cell or, if the map wraps, its copy that is fewest steps from another."""
    if (period := room.tilemap._cell_period) is None:
        return cell
    dx, dy = period.shift_towards(cell, other)
    shifts = itertools.product((0, -period.x, period.x), (0, -period.y, period.y))
    copies = ((cell[0] + dx + x, cell[1] + dy + y) for x, y in shifts)
    return min(copies, key=lambda copy: room.tilemap.grid.distance(other, copy, diagonal))
