"""Boxes that move in whole pixels and keep the fraction."""

import itertools
import math
from typing import Literal

from tilewright.kernel.lock import locked
from tilewright.kernel.space import BUMPED, REMOVED, BodyRecord, Flag, Report, Space, new_record
from tilewright.limits import MAX_COORDINATE
from tilewright.model.values import Direction, Point, Rect

Solidity = bool | Literal["one_way"]

MAX_SIDE = 4096
SLIDE = 3  # Pixels sideways for one ahead: slants steeper than this stop a body.
USUAL_MASK = Flag.SOLID | Flag.WATER | Flag.ONE_WAY | Flag.EDGES
_SOLID, _ONE_WAY = int(Flag.SOLID), int(Flag.ONE_WAY)


class Body:
    """A box in world pixels: a row of its space's array, once a `CollisionWorld` has added it."""

    # CPython reads an instance's dictionary more slowly once it has over 30 names.
    __slots__ = ("__dict__", "__weakref__", "index", "serial", "space", "state")

    space: Space
    groups: frozenset[str] = frozenset()
    passed_groups: frozenset[str] = frozenset()

    def __init__(self, rect: Rect, serial: int = 0) -> None:
        if not (0 < rect.w <= MAX_SIDE and 0 < rect.h <= MAX_SIDE):
            raise ValueError(f"a body's size must be from 1 to {MAX_SIDE}, not {rect.size}")
        check_position(rect.x, rect.y)
        self.serial = serial
        """Queries give bodies in the order of this."""
        self.index = REMOVED
        self.state: BodyRecord = new_record(rect)
        self.state.collision_mask, self.state.slide, self.state.face_y = USUAL_MASK, SLIDE, 1
        self.state.look.serial = serial % 2**32

    @property
    def alive(self) -> bool:
        return self.index != REMOVED

    @property
    def rect(self) -> Rect:
        state = self.state
        return Rect(state.x, state.y, state.width, state.height)

    @property
    def center(self) -> Point:
        state = self.state
        return state.x + state.width / 2, state.y + state.height / 2

    @property
    def plane(self) -> int:
        return self.state.upper

    @property
    def facing(self) -> Direction:
        return self.state.face_x, self.state.face_y

    @facing.setter
    def facing(self, direction: Direction) -> None:
        self.state.face_x, self.state.face_y = direction

    @property
    def solid(self) -> Solidity:
        return "one_way" if self.state.flags & _ONE_WAY else bool(self.state.flags & _SOLID)

    @solid.setter
    def solid(self, kind: Solidity) -> None:
        flag = _ONE_WAY if kind == "one_way" else _SOLID
        self.set_flags(self.state.flags & ~(_SOLID | _ONE_WAY) | (flag if kind else 0))

    @property
    def is_platform(self) -> bool:
        return bool(self.state.flags & (_ONE_WAY | _SOLID & ~self.state.collision_mask))

    @property
    def keeps_to_cells(self) -> bool:
        """Whether it moves only from the middle of one cell to that of the next."""
        return False

    @property
    def boards_rafts(self) -> bool:
        """Whether a raft is ground to it. One with no controller may fall by a game's rules."""
        state = self.state
        is_from_above = (
            self.space.struct.is_top_down or state.look.is_steered or state.steering.has_route
        )
        return bool(is_from_above and not state.climb and state.collision_mask & _ONE_WAY)

    def is_aboard(self, raft: "Body") -> bool:
        """Whether its centre is on a raft that would carry it."""
        own, its = self.state, raft.state
        return bool(
            its.is_raft
            and not (own.climb or own.is_raft or self.passes(Flag.SOLID) or self.goes_through(raft))
            and own.upper == its.upper
            and raft.rect.holds(*self.rect.center)
        )

    def passes(self, flags: Flag) -> bool:
        """Whether none of these flags blocks it."""
        return not self.state.collision_mask & flags

    def goes_through(self, other: "Body") -> bool:
        """Whether either of the two passes a group that the other is in."""
        own, its = self.state, other.state
        return bool(own.passes & its.groups or its.passes & own.groups)

    def set_passes(self, flags: Flag, passes: bool) -> None:
        self.state.collision_mask = self.state.collision_mask & ~flags | (0 if passes else flags)

    def set_flags(self, flags: int) -> None:
        """Say what it is to other bodies."""
        self.space.set_flags(self.state, self.index, flags)

    def on_reports(self, reports: list[Report]) -> None:
        """Hear what a move met: walls, triggers and the end of a route."""

    @locked
    def move(self, dx: float, dy: float) -> list[Report]:
        """Move as far as the way allows. Returns what stopped or turned it."""
        return self.bumps_in(self.space.move(self.index, dx, dy))

    def bumps_in(self, reports: list[Report]) -> list[Report]:
        """Hear the reports of a move, and pick those that stopped or turned it."""
        if reports and self.state.is_sensor:
            self.on_reports(reports)
        return [report for report in reports if report.what == BUMPED]

    def shift(self, dx: float, dy: float) -> list[Report]:
        """Like `move`, but it neither turns nor seems to walk."""
        facing, moved_at = self.facing, self.state.moved_at
        bumps = self.move(dx, dy)
        self.facing, self.state.moved_at = facing, moved_at
        return bumps

    @locked
    def probe(self, dx: int, dy: int) -> list[Report]:
        """Turn that way and return what a straight move would meet, without moving."""
        state = self.state
        x, y, upper, slide, moved_at = state.x, state.y, state.upper, state.slide, state.moved_at
        state.slide = 0
        bumps = [each for each in self.space.move(self.index, dx, dy) if each.what == BUMPED]
        self.step_to(x, y)
        self.state.rest_x = self.state.rest_y = 0
        state = self.state  # Loading a room may have moved the array.
        state.upper, state.slide, state.moved_at = upper, slide, moved_at
        return self.bumps_in(bumps)

    def can_move(self, dx: int, dy: int) -> bool:
        return self.space.can_move(self.index, dx, dy)

    def fits(self, x: int, y: int) -> bool:
        return not self.space.collides(self.index, x, y, self.state.upper)

    def touches(self, flags: Flag, area: Rect | None = None) -> bool:
        return self.space.has_any(area or self.rect, flags)

    def place(self, x: float, y: float) -> None:
        check_position(x, y)
        self.step_to(*(corner := (math.floor(x), math.floor(y))))
        self.state.rest_x, self.state.rest_y, self.state.swept_from = 0, 0, corner

    def step_to(self, x: int, y: int) -> None:
        """Go somewhere as a platform does: through anything, but as a move and not a jump."""
        self.space.place(self.state, self.index, x, y)

    def translate(self, dx: int, dy: int) -> None:
        """Go by whole periods of a map that wraps, which changes nothing but its coordinates."""
        self.space.translate(self.state, self.index, dx, dy)

    def nudge(self, dx: int, dy: int) -> bool:
        """Be pushed by whole pixels, keeping its own fraction. Returns whether it went that way."""
        state = self.state
        x, y, kept = state.x, state.y, (state.rest_x, state.rest_y, state.flush_x, state.flush_y)
        ease, state.ease, state.rest_x, state.rest_y = state.ease, 0, 0, 0
        self.shift(dx, dy)
        state = self.state
        state.rest_x, state.rest_y, state.flush_x, state.flush_y = kept
        state.ease = ease
        return (state.x - x) * dx + (state.y - y) * dy > 0

    def find_plane(self) -> None:
        """Stand on the ground or, if there is only room above it, on the upper plane."""
        x, y = self.rect.topleft
        on_ground, above = (not self.space.collides(self.index, x, y, plane) for plane in (0, 1))
        self.state.upper = above and not on_ground

    def step_clear(self, within: int = 64) -> bool:
        x, y = self.rect.topleft
        ways = ((0, -1), (-1, 0), (1, 0), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1))
        for far, (dx, dy) in itertools.product(range(within + 1), ways):
            if self.fits(x + far * dx, y + far * dy):
                if far:
                    self.place(x + far * dx, y + far * dy)
                return True
        return False


def check_position(x: float, y: float) -> None:
    if not (abs(x) < MAX_COORDINATE and abs(y) < MAX_COORDINATE):
        raise ValueError(f"a body must be within {MAX_COORDINATE:,} pixels of the origin: {(x, y)}")
