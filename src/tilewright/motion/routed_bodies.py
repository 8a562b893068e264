"""A body's route and ride, kept in step with its row in the kernel, which turns the corners."""

import math

from tilewright.kernel.lock import locked
from tilewright.model.values import Point, Rect
from tilewright.motion.bodies import Body
from tilewright.motion.live_routes import LiveRoute
from tilewright.motion.routes import Chase, Route, read_route, write_route


class RoutedBody(Body):
    """A body that can follow a route, and ride a platform."""

    __slots__ = ("_carrier", "_corners", "_is_reversed", "_live_route", "_route", "asleep")

    def __init__(self, rect: Rect, serial: int) -> None:
        super().__init__(rect, serial)
        self.asleep = False
        self.chase: Chase | None = None
        self._route: Route | None = None
        self._live_route: Route | None = None
        self._corners: object = None  # The kernel's copy of them.
        self._is_reversed = False
        self._carrier: Body | None = None

    def on_route_change(self) -> None:
        """Hear that its route is new, edited or asleep. This must lead to `send_route`."""
        self.send_route()

    @property
    def route(self) -> Route | None:
        if (route := self._route) is not None and (record := self.state.route).has_turned:
            self._is_reversed = read_route(route, record, self._is_reversed)
        return route

    @property
    def live_route(self) -> Route | None:
        """Its route for a game, which may keep it and edit it."""
        if (route := self._route) is None or route._is_steered:
            return route
        if self._live_route is None:
            self._live_route = LiveRoute(route, lambda: self.route, self._on_route_edit)
        return self._live_route

    def _on_route_edit(self, old_speed: float) -> None:
        if self._route is not None and self.state.leftover < 0 < old_speed:
            self.state.leftover *= self._route.speed / old_speed  # A wait is kept as a distance.
        self.on_route_change()

    @locked
    def send_route(self) -> None:
        """Give the kernel its route, after any change to that."""
        if (route := self.route) is not None and not route._is_steered:
            self._corners, self._is_reversed = write_route(route, self.state), False

    @locked  # The old route may be freed, and the kernel points into it until the change is noted.
    def follow(self, route: Route | None, chase: Chase | None = None) -> None:
        if route is not None and not 0 <= route.speed < math.inf:
            raise ValueError(f"speed must be finite and not negative, not {route.speed}")
        if route is not self.route:
            self._live_route = None
        self.state.leftover = self.state.held_ms = self.state.route.has_turned = 0
        self._route, self.chase, self.asleep = route, chase, False
        self.state.steering.has_route = route is not None
        self.on_route_change()

    def reroute(self, route: Route | None) -> None:
        """Change paths with no change of pace, even if that is done in every frame."""
        old, pace = self.route, (self.state.leftover, self.state.held_ms)
        if old and route and old.goal and old._leg[1] == route._leg[1]:
            route.corners[route.index - 1] = old._leg[0]  # It keeps to the line that it is on.
        self.follow(route, self.chase if route else None)
        self.state.leftover, self.state.held_ms = pace if old and route else (0, 0)

    def end_route(self) -> None:
        """Stop here. One that is chasing waits, on a route of one corner."""
        if self.chase is None or self._route is None:
            self.follow(None)
        else:
            self.follow(Route([self.rect.topleft], self._route.speed, "loop"), self.chase)

    def sleep(self) -> None:
        """Keep its route, but wait until it is given it again."""
        self.asleep = True
        self.on_route_change()

    def translate(self, dx: int, dy: int) -> None:
        super().translate(dx, dy)
        if (route := self.route) is not None and not route._is_steered:
            route.corners = [(x + dx, y + dy) for x, y in route.corners]
            if route.goal is not None:
                route.goal = route.goal[0] + dx, route.goal[1] + dy
            self.send_route()

    @property
    def carrier(self) -> Body | None:
        """The platform that it was riding at the last update."""
        return self._carrier

    @carrier.setter
    def carrier(self, body: Body | None) -> None:
        self._carrier, look = body, self.state.look
        if body is None or not body.alive:
            look.carrier = 0
        else:
            look.carrier, look.carrier_serial = body.index + 1, body.state.look.serial

    def rides(self) -> bool:
        """Whether it is still on its raft, or stands on something and so has not jumped off."""
        if not self.alive or self.carrier is None or not self.carrier.alive:
            return False
        return self.is_aboard(self.carrier) or not self.can_move(0, 1)

    def velocity(self) -> Point:
        """The pixels a second at which its route is taking it."""
        if self.route is None or self.asleep or self.state.leftover < 0:
            return 0, 0
        (x, y), (to_x, to_y) = self.rect.topleft, self.route._leg[1]
        scale = self.route.speed / (math.hypot(to_x - x, to_y - y) or 1)
        return (to_x - x) * scale, (to_y - y) * scale
