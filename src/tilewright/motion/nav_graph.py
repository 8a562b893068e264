"""A room's cells as a graph for one kind of body, over steps that the sweep itself has allowed."""

import itertools
import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, Self

from tilewright.kernel.navigation import LOWEST_PLANE, FoundPath, NodeGraph, Query, plane_bits
from tilewright.kernel.space import Flag, Lattice
from tilewright.model.grids import Grid
from tilewright.model.values import Cell, Pixel, Rect, Size
from tilewright.model.world import Room
from tilewright.motion.bodies import USUAL_MASK, Body
from tilewright.motion.collision_world import CollisionWorld
from tilewright.motion.footprints import cell_shapes, corner_on, fits_in_a_cell
from tilewright.motion.plans import Obstacle

_NOT_LADDERS, _EDGES = ~int(Flag.LADDER), int(Flag.EDGES)


class NavAgent(NamedTuple):
    """All that a path depends on, of the body that takes it."""

    size: Size
    collision_mask: int = USUAL_MASK
    keeps_to_cells: bool = False
    """Whether it stands only on the middles of cells, even if it is wider than one."""
    stands_anywhere: bool = False
    """Whether it may stand off the middles of cells, even if it fits in one."""

    @classmethod
    def of(cls, body: Body) -> Self:
        mask = body.state.collision_mask & _NOT_LADDERS | _EDGES
        return cls(body.rect.size, mask, body.keeps_to_cells)

    @classmethod
    def usual(cls, grid: Grid) -> Self:
        """Small enough to pass between two walls that are a cell apart."""
        share = 2 if grid.orientation == "orthogonal" else 4
        return cls((max(grid.tile_width // share, 1), max(grid.tile_height // share, 1)))


class NavGraph:
    """One room's cells, carried on over the rooms that adjoin it, for one kind of body.

    With a `window`, only those cells. A body that fits in a cell goes from middle to middle. A
    wider one may stand anywhere, as may one that looks for a way `among` other bodies.
    """

    def __init__(
        self,
        collision: CollisionWorld,
        room: Room,
        agent: NavAgent,
        window: Rect | None = None,
        among: Body | None = None,
    ) -> None:
        self.room, self.agent, self.window, self.bounds = room, agent, window, collision.bounds
        tilemap = room.tilemap
        self.grid = grid = tilemap.grid
        self.area = area = window or all_cells(collision, room)
        tilemap.limits.check("cells", area.w * area.h, tilemap.place, "the area to search")
        self.nodes = NodeGraph(
            collision.space,
            area.size,
            corners=Lattice.of(self.corner, area.topleft),
            axes=Lattice.of(grid._axes, area.topleft),
            steps=[grid._steps_from((area.x + n % 2, area.y + n // 2), True) for n in range(4)],
            straights=grid._edge_count,
            load_all=partial(collision.prepare, area.grown(1, 1)),
        )
        self.period = period = None if among else tilemap._cell_period
        if period:
            self.nodes.set_wrapping(bool(period.x), bool(period.y))
        (left, top), (x, y), (width, height) = self.corner(0, 0), room.position, agent.size
        square = grid.orientation == "orthogonal"
        cell = Rect(x - left, y - top, grid.tile_width, grid.tile_height).edges if square else None
        snug = square and width <= grid.tile_width and height <= grid.tile_height
        self.nodes.set_body(agent.size, agent.collision_mask, cell, snug)
        is_wide = not (agent.keeps_to_cells or fits_in_a_cell(grid, agent.size))
        self.has_regions = is_wide or agent.stands_anywhere or among is not None
        if self.has_regions:
            self.send_shapes()
            self.nodes.use_regions(None if among is None else among.index)

    @property
    def may_miss_gaps(self) -> bool:
        """Whether a search that has found no way might find one off the middles of cells."""
        return not (self.has_regions or self.agent.keeps_to_cells) and self.nodes.is_rough

    def is_cut_off(self, body: Body, query: Query) -> bool:
        """Whether a body has no straight way to the middle of the cell that a query starts on."""
        corner = body.rect.topleft
        return (
            self.may_miss_gaps
            and body.rect.size == self.agent.size
            and not self.nodes.gets_to(
                corner, body.plane, self._nearest_corner(query.start, corner)
            )
            and body.fits(*corner)
        )

    def send_shapes(self) -> None:
        """Have the kernel know which cell holds the body's centre, wherever that is."""
        top, shapes = cell_shapes(self.grid, self.agent.size)
        first = self.area.x % 2 + 2 * (self.area.y % 2)
        self.nodes.set_shapes(top, shapes[[place ^ first for place in range(4)]])

    def corner(self, x: int, y: int) -> Pixel:
        """The body's top left when it is centred on a cell."""
        (left, top), (dx, dy) = self.room.position, corner_on(self.grid, self.agent.size, x, y)
        return left + dx, top + dy

    def place_of(self, topleft: Pixel) -> tuple[Cell, Pixel]:
        """For the body at a position: its local cell, and how far it is from that cell's corner."""
        (x, y), (width, height) = topleft, self.agent.size
        cell = self.room.cell_at((x + width / 2, y + height / 2))
        left, top = self.corner(*cell)
        return self.local(cell) or (-1, -1), (x - left, y - top)

    def forget(self, changed: Rect | None) -> None:
        """Drop what is known of the cells that a change in an area could affect."""
        if not self.nodes.is_used:
            return
        if changed is None:
            self.nodes.forget()
            return
        cells = cells_of(self.room, changed.grown(*self.agent.size)).grown(3, 3)
        # A search takes the cost of a cell as known if a step into it is. A step may be two cells.
        for area, forget in (
            (cells, self.nodes.forget),
            (cells.grown(2, 2), self.nodes.forget_steps),
        ):
            for shift in self.period.shifts(area, self.area) if self.period else [(0, 0)]:
                if near := area.moved(*shift).overlap(self.area):
                    forget(near.moved(-self.area.x, -self.area.y).edges)

    def footing(self, cell: Cell, plane: int) -> Pixel | None:
        """The body's top left when it stands on a cell, if it can."""
        if (local := self.local(cell)) is None:
            return None
        query = Query(local, local, plane=plane, goal_planes=1 << plane, wants_corners=True)
        if (found := self.nodes.find_path(query)) is None:
            return None
        (x, y), (left, top) = self.corner(*cell), self._local_corner(local)
        to_x, to_y = found.corners[-1].tolist() if len(found.corners) else (left, top)
        return x + to_x - left, y + to_y - top

    def local(self, cell: Cell) -> Cell | None:
        x, y = self.period.wrapped(*cell) if self.period else cell
        return (x - self.area.x, y - self.area.y) if self.area.holds(x, y) else None

    def cell_of(self, body: Body, walker: bool) -> Cell:
        """A body's cell or, if there is no room to stand on that, the nearest where there is."""
        own, box = self.room.cell_at(body.center), body.rect
        local = self.local(own)
        if local is not None and self.nodes.stands(local, body.plane):
            return own
        around = self.grid.neighbors(own, True)
        near = box.grown(self.grid.tile_width // 2, self.grid.tile_height // 2)
        if self.has_regions and not walker:  # Wherever the wide body would be next to this one.
            around = _cells_in(cells_of(self.room, near.grown(*self.agent.size)))
        around.sort(key=lambda cell: math.dist(self.room.center_of(cell), body.center))
        for cell in around:
            if (at := self.footing(cell, body.plane)) is None:
                continue
            if walker and body.can_move(at[0] - box.x, at[1] - box.y):
                return cell
            if not walker and (not self.has_regions or near.overlap(Rect(*at, *self.agent.size))):
                return cell
        return own

    def starting(self, start: Cell | Body, query: Query) -> Query | None:
        """A query from a body's place, or from a cell: on the ground, if it can stand there."""
        if not isinstance(start, Body):
            if (local := self.local(start)) is None:
                return None
            return query._replace(start=local, plane=LOWEST_PLANE)
        cell = self.cell_of(start, True)
        if (local := self.local(cell)) is None:
            return None
        offset = 0, 0
        if self.has_regions:
            (x, y), (left, top), (width, height) = start.center, self.corner(*cell), self.agent.size
            offset = math.floor(x - width / 2) - left, math.floor(y - height / 2) - top
        return query._replace(start=local, start_offset=offset, plane=start.plane)

    def ending(self, goal: Cell | Body, query: Query) -> Query | None:
        if isinstance(goal, Body):
            query = query._replace(goal_planes=plane_bits(plane_to_meet(goal)))
            goal = self.cell_of(goal, False)
        local = self.local(goal)
        return None if local is None else query._replace(goal=local)

    def avoiding(self, query: Query, obstacles: Sequence[Obstacle]) -> Query:
        """Keep out of the cell that holds each one's centre, and from standing on any of it."""
        if not obstacles:
            return query
        cells, boxes = [], []
        for box, plane in obstacles:
            planes = plane_bits(plane)
            cells += [(*local, planes) for local in map(self.local, self._barred_by(box)) if local]
            boxes += [(*box.edges, planes)] * self.has_regions
        return query._replace(avoided_cells=cells, avoided_boxes=boxes)

    def _barred_by(self, box: Rect) -> list[Cell]:
        own, size = self.room.cell_at((box.x + box.w / 2, box.y + box.h / 2)), self.agent.size
        if self.has_regions or (box.size == (1, 1) and fits_in_a_cell(self.grid, size)):
            return [own]
        near = _cells_in(cells_of(self.room, box.grown(*size)).grown(1, 1))
        return [own, *(cell for cell in near if box.overlap(Rect(*self.corner(*cell), *size)))]

    def cells_along(self, found: FoundPath) -> list[Cell]:
        cells = found.cells + self.area.topleft if self.area.x or self.area.y else found.cells
        return list(zip(*cells.T.tolist(), strict=True))

    def corners_along(self, found: FoundPath, start: Pixel) -> list[Pixel]:
        """The positions to walk through. They go on over a seam, and do not jump back."""
        if self.has_regions:
            corners = [(x, y) for x, y in found.corners.tolist()]
        else:
            corners = self.nodes.corners_of(found.cells)
        if period := self.room.tilemap._period:
            for index, corner in enumerate(corners):
                dx, dy = period.shift_towards(corner, corners[index - 1] if index else start)
                corners[index] = corner[0] + dx, corner[1] + dy
        return corners

    def _nearest_corner(self, local: Cell, near: Pixel) -> Pixel:
        (x, y), period = self._local_corner(local), self.room.tilemap._period
        dx, dy = period.shift_towards((x, y), near) if period else (0, 0)
        return x + dx, y + dy

    def _local_corner(self, local: Cell) -> Pixel:
        return self.corner(local[0] + self.area.x, local[1] + self.area.y)


def plane_to_meet(body: Body) -> int | None:
    """`None` on stairs, where either will do."""
    return None if body.touches(Flag.STAIRS) else body.plane


def _cells_in(area: Rect) -> list[Cell]:
    return list(itertools.product(range(area.left, area.right), range(area.top, area.bottom)))


def cells_of(room: Room, pixels: Rect) -> Rect:
    """The range of cells that hold the corners of some world pixels."""
    left, top, right, bottom = pixels.edges
    corners = ((x, y) for x in (left, right - 1) for y in (top, bottom - 1))
    return Rect.around(Rect(*room.cell_at(corner), 1, 1) for corner in corners)


def all_cells(collision: CollisionWorld, room: Room) -> Rect:
    return room.tilemap.area if len(collision.world) == 1 else cells_of(room, collision.bounds)
