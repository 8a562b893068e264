"""Points that an actor walks to, one after another."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from tilewright.model.values import Cell
from tilewright.motion.bodies import Body
from tilewright.motion.paths import Traveller

if TYPE_CHECKING:
    from tilewright.scene.actor import Actor

MAX_SPEED = 100_000  # Pixels a second.

Repeat = Literal["once", "loop", "back"]


@dataclass
class Route:
    """`corners` are places for the box's top left. `goal` is kept to find the way again."""

    corners: list[Cell]
    speed: float
    repeat: Repeat = "once"
    index: int = 0
    goal: Cell | None = None
    diagonal: bool = False

    @property
    def leg(self) -> tuple[Cell, Cell]:
        """The corner before, and the one to go to."""
        return self.corners[self.index - 1], self.corners[self.index]

    def advance(self) -> bool:
        """Go on to the next corner. False at the end of a route that does not repeat."""
        self.index += 1
        if self.index < len(self.corners):
            return True
        if self.repeat == "back":
            self.corners = self.corners[::-1]
        self.index = int(self.repeat == "back" and len(self.corners) > 1)
        return self.repeat != "once"


def shortest(actor: Actor, goal: Cell | Body, speed: float | None, diagonal: bool) -> Route | None:
    room, paths = actor.room, actor.zone.paths
    graph = paths.graph(room, Traveller.of(actor))
    cells = paths.path(graph, actor, goal, diagonal)
    if cells is None:
        return None
    corners = [graph.corner(*cell) for cell in cells]
    x, y, width, height = actor.rect
    if len(corners) > 1 and actor.can_move(corners[1][0] - x, corners[1][1] - y):
        del corners[0]  # No need to go back to the middle of its own cell first.
    corners.insert(0, (x, y))  # So that it keeps to the line that was tried.
    speed = 5 * room.tilemap.grid.tile_height if speed is None else speed
    end = corners[-1][0] + width // 2, corners[-1][1] + height // 2
    return Route(corners, speed, index=1, goal=end, diagonal=diagonal)


def carry_along(platform: Body, route: Route, ms: float) -> bool:
    """Move a platform towards its next corner. True once it is there."""
    (goal_x, goal_y), state = route.corners[route.index], platform.state
    dx, dy = goal_x - state.x - state.rest_x, goal_y - state.y - state.rest_y
    share = min(route.speed * ms / 1000 / (math.hypot(dx, dy) or 1), 1)
    platform.carry(dx * share, dy * share)
    return share == 1 or not (dx or dy)
