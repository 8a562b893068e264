"""Points that a body goes to, one after another."""

import math
from dataclasses import dataclass, field
from typing import ClassVar, Literal

from tilewright.kernel.space import BodyRecord, RouteRecord, set_route
from tilewright.model.values import Cell, Pixel, Point
from tilewright.motion.bodies import Body
from tilewright.motion.plans import Plan

Repeat = Literal["once", "loop", "back"]
"""What a route does at its end: stop, go on to its first corner, or turn back."""


@dataclass
class Route:
    """A patrol or a path. `corners` are places for the box's top left."""

    _is_steered: ClassVar[bool] = False  # By the actor's own controller, as a jump path is.

    corners: list[Pixel]
    """The world pixels that the box's top left goes through."""
    speed: float
    """The speed, in pixels a second."""
    repeat: Repeat = "once"
    """What happens at the last corner."""
    index: int = 0
    """The index of the corner that it is going to."""
    goal: Pixel | None = None
    """Where a path leads, which is kept to find the way again."""
    diagonal: bool = False
    """Whether a path may cut across corners when it is found again."""
    waits: list[float] = field(default_factory=list)
    """The milliseconds that it waits at each corner; none if it waits at none."""
    _plan: Plan | None = field(default=None, init=False, repr=False, compare=False)

    @property
    def _is_over(self) -> bool:
        """Whether it has been given up, and only lasts until the actor has landed."""
        return False

    @property
    def _leg(self) -> tuple[Pixel, Pixel]:
        """The corner before, and the one to go to."""
        return self.corners[self.index - 1], self.corners[self.index]

    def _advance(self) -> bool:
        """Go on to the next corner. False at the end of a route that does not repeat."""
        self.index += 1
        if self.index < len(self.corners):
            return True
        if self.repeat == "back":
            self._reverse()
        self.index = int(self.repeat == "back" and len(self.corners) > 1)
        return self.repeat != "once"

    def _reverse(self) -> None:
        self.corners, self.waits = self.corners[::-1], self.waits[::-1]


@dataclass
class Chase:
    """What a body that is chasing keeps from one path to the next."""

    target: Body | str | None
    """After a restore it is a key, until that has been looked up."""
    cell: Cell | None = None
    """Where the target was when the way was last sought."""
    at: float = -1
    """The time of that, in milliseconds."""
    is_cut_off: bool = False
    """Whether no way was found then."""
    was_held: bool = False
    """Whether something has stopped it on its way, since it last caught its target."""


def write_route(route: Route, state: BodyRecord) -> object:
    """Have the kernel turn a route's corners. The caller keeps what is returned alive."""
    waits = [each * route.speed / 1000 for each in route.waits] or [0] * len(route.corners)
    corners = list(zip(route.corners, waits, strict=True))
    state.origin, state.goal = route._leg
    return set_route(state, corners, route.index, route.repeat, lap_of(route))


def read_route(route: Route, record: RouteRecord, was_reversed: bool) -> bool:
    """Catch up with the corners that the kernel has turned. Returns the next `was_reversed`."""
    if record.is_reversed != was_reversed:
        route._reverse()
    route.index, record.has_turned = record.index, False
    return bool(record.is_reversed)


def wait_at_corner(route: Route) -> float:
    """The pixels that it could have gone in the time that it waits at the corner just reached."""
    return route.waits[route.index] * route.speed / 1000 if route.waits else 0


def lap_of(route: Route) -> float:
    """The pixels from a corner round to the same again, counting waits; infinite if it ends."""
    if route.repeat == "once":
        return math.inf
    corners, waits = route.corners, route.waits
    if route.repeat == "back":
        corners, waits = corners + corners[-2:0:-1], waits + waits[-2:0:-1]
    legs = map(math.dist, corners, [*corners[1:], corners[0]])
    return sum(legs) + sum(waits) * route.speed / 1000


def without_laps(route: Route, distance: float) -> float:
    """A distance to go from a corner, less the laps after the first, which change nothing."""
    if distance <= 0 or distance <= 2 * (lap := lap_of(route)):
        return distance
    return lap + distance % lap if lap else -1e-9  # With nowhere to go, it waits for ever.


def trace(route: Route, start: Point, distance: float) -> tuple[list[Point], float, bool]:
    """Go along a route, through whatever is there. A negative distance is a wait.

    Returns the corners passed and the place reached, any wait that is left, and whether it ended.
    """
    points: list[Point] = []
    (x, y), is_first = start, True
    while distance >= 0:
        goal = route.corners[route.index]
        if (length := math.dist((x, y), goal)) > distance + 1e-9:
            share = distance / length
            return [*points, (x + (goal[0] - x) * share, y + (goal[1] - y) * share)], 0, False
        points.append((x := goal[0], y := goal[1]))
        distance = max(distance - length, 0) - wait_at_corner(route)
        if not route._advance():
            return points, 0, True
        distance, is_first = without_laps(route, distance) if is_first else distance, False
        if not distance:
            break
    return points, distance, False
