"""The questions that a scene answers about its collision. None answers from a stale map."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from tilewright.kernel.space import Flag
from tilewright.model.values import Cell, Point, Rect
from tilewright.model.world import Room
from tilewright.motion import sight
from tilewright.motion.bodies import MAX_SIDE, Body
from tilewright.motion.collision import Collision
from tilewright.motion.distances import DistanceField
from tilewright.motion.paths import Traveller
from tilewright.motion.spots import Hit

if TYPE_CHECKING:
    from tilewright.scene.zones import Zone


class Queries(ABC):
    """Cells are those of the actor's room if one is given, else of the scene's `room`.

    Where rooms adjoin, that room's cells carry on over its neighbours.
    """

    room: Room

    @abstractmethod
    def zone_of(self, room: Room) -> Zone: ...

    @property
    def collision(self) -> Collision:
        return self.zone_of(self.room).collision

    def path(
        self,
        start: Cell | Body,
        goal: Cell | Body,
        diagonal: bool = False,
        *,
        size: Cell | None = None,
        swims: bool = False,
    ) -> list[Cell] | None:
        """The cheapest cells from start to goal inclusive, or `None`.

        An actor's box, or one of `size`, can go from each cell's centre to the next.
        """
        room = self._room_for(start, goal)
        paths = self.zone_of(room).paths
        if isinstance(goal, Body) and goal.collision is not paths.collision:
            return None
        graph = paths.graph(room, _traveller(start, room, size, swims))
        return paths.path(graph, start, goal, diagonal)

    def distance_field(
        self,
        goal: Cell | Body,
        diagonal: bool = False,
        *,
        like: Body | None = None,
        limit: float = math.inf,
    ) -> DistanceField:
        """For chasers with the size of `like`. Cells further than `limit` steps are left out."""
        room = self._room_for(goal)
        traveller = Traveller.of(like) if like else None
        return DistanceField(self.zone_of(room).paths, room, traveller, goal, diagonal, limit)

    def raycast(
        self, start: Point | Body, end: Point | Body, plane: int | None = None
    ) -> Hit | None:
        """The first wall between two world positions or actors."""
        collision = self.zone_of(self._room_for(start, end)).collision
        first, last = (each.center if isinstance(each, Body) else each for each in (start, end))
        if plane is None:
            plane = start.plane if isinstance(start, Body) else 0
        return sight.cast(collision, first, last, plane)

    def can_see(self, start: Point | Body, end: Point | Body) -> bool:
        spaces = {each.collision for each in (start, end) if isinstance(each, Body)}
        return len(spaces) < 2 and self.raycast(start, end) is None

    def field_of_view(self, eye: Cell | Body, radius: float) -> set[Cell]:
        """The cells in sight within `radius` cells, walls included."""
        room = self._room_for(eye)
        collision = self.zone_of(room).collision
        if isinstance(eye, Body):
            return sight.field_of_view(collision, room, eye.center, radius, eye.plane)
        return sight.field_of_view(collision, room, room.center_of(eye), radius)

    def is_solid(self, point: Point) -> bool:
        """Whether a wall is at a world position."""
        return self.collision.is_solid(point)

    def actors_in(self, area: tuple[int, int, int, int]) -> list[Any]:
        return self.collision.bodies_in(Rect(*map(int, area)))

    def _room_for(self, *ends: object) -> Room:
        return next((end.room for end in ends if isinstance(end, Body)), self.room)


def _traveller(start: Cell | Body, room: Room, size: Cell | None, swims: bool) -> Traveller:
    usual = Traveller.of(start) if isinstance(start, Body) else Traveller.usual(room.tilemap.grid)
    if size is not None and not 0 < min(size) <= max(size) <= MAX_SIDE:
        raise ValueError(f"size must be from 1 to {MAX_SIDE}, not {size}")
    stops = usual.stops & ~Flag.WATER if swims else usual.stops
    return Traveller((int(size[0]), int(size[1])) if size else usual.size, int(stops))
