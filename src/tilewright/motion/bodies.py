"""Boxes that move in whole pixels and keep the fraction."""

from __future__ import annotations

import itertools
import math
from typing import Any, Literal

from tilewright.kernel.library import ffi, lib
from tilewright.kernel.space import BUMPED, Flag
from tilewright.kernel.turns import TURN, in_turn
from tilewright.limits import MAX_COORDINATE
from tilewright.model.edits import counts
from tilewright.model.values import Cell, Point, Rect
from tilewright.model.world import Room
from tilewright.motion.collision import Collision
from tilewright.motion.platforms import carry_to
from tilewright.motion.spots import Contact, Spot

MAX_SIDE = 4096
SLIDE = 3  # Pixels sideways for one ahead: slants steeper than this stop a body.
USUAL_STOPS = Flag.SOLID | Flag.WATER | Flag.ONE_WAY | Flag.EDGES
REMOVED = 2**32 - 1  # An index that the kernel ignores.

_serials = itertools.count()
_move = lib.tw_move


class _Unless:
    """A switch that, when on, stops some flags from blocking a body."""

    def __init__(self, flags: Flag) -> None:
        self._flags = flags

    def __get__(self, body: Body, owner: type) -> bool:
        return not body.state.stops & self._flags

    def __set__(self, body: Body, on: bool) -> None:
        body.state.stops = body.state.stops & ~self._flags | (0 if on else self._flags)


class _Pixels:
    """A small whole number in the kernel's record."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, body: Body, owner: type) -> int:
        return int(getattr(body.state, self._name))

    def __set__(self, body: Body, pixels: int) -> None:
        setattr(body.state, self._name, min(max(int(pixels), 0), 255))


class Body:
    """A box in world pixels. It blocks no other body until `solid` is set."""

    state: Any
    """The kernel's record of it."""
    index: int

    swims = _Unless(Flag.WATER)
    ghost = _Unless(Flag.SOLID)
    """Passes through walls."""
    roams = _Unless(Flag.EDGES)
    """May leave the map."""
    slide = _Pixels()
    """How far it looks sideways for a way along a diagonal."""
    ease = _Pixels()
    """How far it looks sideways for a way round a corner."""
    climb = _Pixels()
    """The steepest slope that it walks, as a rise for each pixel. 0 for a view from above."""

    def __init__(self, collision: Collision, rect: tuple[int, int, int, int]) -> None:
        x, y, width, height = map(int, rect)
        if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
            raise ValueError(f"a body's size must be from 1 to {MAX_SIDE}, not {(width, height)}")
        _check_position(x, y)
        self.serial = next(_serials)
        self.spot = Spot(body=self)
        record = ffi.new("tw_body *", [x, y, width, height])
        record.stops, record.slide, record.face_y, record.is_body = USUAL_STOPS, SLIDE, 1, 1
        self._join(collision, record)

    def move(self, dx: float, dy: float) -> list[Contact]:
        """Move as far as the way allows, and return what stopped or turned it."""
        collision = self.collision
        if collision.seen != counts.all:
            collision.refresh()
        if dx - dx or dy - dy:  # Far quicker than two calls to `isfinite`.
            raise ValueError(f"a move must be finite, not {(dx, dy)}")
        TURN.acquire()  # Half the time of `with`.
        try:
            count = _move(self._space, self.index, dx, dy)
            if not count:
                return []
            if count < 0:
                count = collision.ask(_move, self.index, dx, dy)
            reports = self._space.reports
            found = [reports[index] for index in range(count)]
            if self.state.senses:
                self.hear(found)
            return [collision.contact(report) for report in found if report.what == BUMPED]
        finally:
            TURN.release()

    def shift(self, dx: float, dy: float) -> list[Contact]:
        """Be moved by something else: like `move`, but it neither turns nor seems to walk."""
        facing, moved_at = self.facing, self.state.moved_at
        contacts = self.move(dx, dy)
        self.facing, self.state.moved_at = facing, moved_at
        return contacts

    def head_for(self, origin: Cell, goal: Cell) -> None:
        """Give the kernel the line to take the top left along, at the speed in `state`."""
        self.state.origin, self.state.goal = origin, goal

    def can_move(self, dx: int, dy: int) -> bool:
        """Whether a straight move would meet nothing. It changes nothing."""
        return bool(self.collision.ask(lib.tw_can_move, self.index, dx, dy))

    @in_turn
    def probe(self, dx: int, dy: int) -> list[Contact]:
        """Turn that way and return what a straight move would meet, without moving."""
        state, moved_at = self.state, self.state.moved_at
        (x, y, _, _), plane, slide = self.rect, self.plane, self.slide
        state.slide = 0
        count = self.collision.ask(_move, self.index, dx, dy)
        reports = (self._space.reports[index] for index in range(count))
        bumps = [report for report in reports if report.what == BUMPED]
        self.place(x, y)
        self.plane, self.slide, self.state.moved_at = plane, slide, moved_at
        if self.state.senses:
            self.hear(bumps)
        return [self.collision.contact(report) for report in bumps]

    def fits(self, x: int, y: int) -> bool:
        """Whether the box would be clear of walls with its top left there."""
        return not self.collision.ask(lib.tw_collides, self.index, x, y, self.state.upper)

    @in_turn
    def place(self, x: float, y: float) -> None:
        """Put the top left somewhere, without passing through what lies between."""
        _check_position(x, y)
        state = self.state
        state.x, state.y, state.rest_x, state.rest_y = math.floor(x), math.floor(y), 0, 0
        lib.tw_file_body(self._space, self.index)

    def find_plane(self) -> None:
        """Stand on the ground or, if there is only room above it, on the upper plane."""
        x, y = self.rect.topleft
        on_ground, above = (
            not self.collision.ask(lib.tw_collides, self.index, x, y, plane) for plane in (0, 1)
        )
        self.plane = above and not on_ground

    def step_clear(self, within: int = 64) -> bool:
        """Go to the nearest place where the box fits, upwards if there is a choice."""
        x, y = self.rect.topleft
        ways = ((0, -1), (-1, 0), (1, 0), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1))
        for far, (dx, dy) in itertools.product(range(within + 1), ways):
            if self.fits(x + far * dx, y + far * dy):
                if far:
                    self.place(x + far * dx, y + far * dy)
                return True
        return False

    @in_turn
    def carry(self, dx: float, dy: float) -> list[Body]:
        """Move as a platform does: through walls, taking riders along and pushing bodies aside.

        Returns the bodies that it crushed against something.
        """
        state = self.state
        x, y = state.x + state.rest_x + dx, state.y + state.rest_y + dy
        _check_position(x, y)
        goal = round(x), round(y)
        crushed = carry_to(self, goal)
        self.state.rest_x, self.state.rest_y = x - goal[0], y - goal[1]
        return crushed

    def overlapping(self) -> list[Any]:
        """The other bodies whose boxes overlap this one's."""
        return [body for body in self.collision.bodies_in(self.rect) if body is not self]

    def touches(self, flags: Flag, area: Rect | None = None) -> bool:
        return self.collision.ask(lib.tw_find, *(area or self.rect), flags) > 0

    @in_turn
    def remove(self) -> None:
        """Take it out of the world. It keeps its `rect`, and moves no more."""
        if self.alive:
            self.state = ffi.new("tw_body *", self.state[0])
            self.collision.space.remove_body(self.index)
            del self.collision.bodies[self.index]
            self.index = REMOVED

    @property
    def alive(self) -> bool:
        return self.index != REMOVED

    @property
    def rect(self) -> Rect:
        """A snapshot of the collision box."""
        state = self.state
        return Rect(state.x, state.y, state.width, state.height)

    @property
    def center(self) -> Point:
        state = self.state
        return state.x + state.width / 2, state.y + state.height / 2

    @property
    def room(self) -> Room:
        return self.collision.room_at(self.center)

    @property
    def cell(self) -> Cell:
        """The cell of its room that holds its centre."""
        return self.room.cell_at(self.center)

    @property
    def plane(self) -> int:
        """0 on the ground, 1 on bridges and upper ground."""
        return int(self.state.upper)

    @plane.setter
    def plane(self, plane: int) -> None:
        self.state.upper = bool(plane)

    @property
    def facing(self) -> Cell:
        """The way that it last tried to go: one of the four directions."""
        return self.state.face_x, self.state.face_y

    @facing.setter
    def facing(self, direction: Cell) -> None:
        self.state.face_x, self.state.face_y = direction

    @property
    def solid(self) -> bool | Literal["one_way"]:
        """Whether it blocks other bodies: from all sides, or as a `"one_way"` platform."""
        return "one_way" if self.state.flags & Flag.ONE_WAY else bool(self.state.flags & Flag.SOLID)

    @solid.setter
    def solid(self, kind: bool | Literal["one_way"]) -> None:
        flag = Flag.ONE_WAY if kind == "one_way" else Flag.SOLID
        self._set_flags(self.state.flags & Flag.TRIGGER | (flag if kind else 0))

    @property
    def on_ground(self) -> bool:
        return not self.can_move(0, 1)

    @property
    def in_water(self) -> bool:
        return self.touches(Flag.WATER, Rect(*self.rect.center, 1, 1))

    def hear(self, reports: list[Any]) -> None:
        """For subclasses: what the kernel reported of a move, triggers and arrivals included."""

    def rebind(self) -> None:
        self.state = self._space.bodies + self.index

    @in_turn
    def _join(self, collision: Collision, record: Any) -> None:
        self.collision, self._space = collision, collision.space.struct
        self.index = collision.space.add_body(record)
        collision.bodies[self.index] = self
        self.rebind()

    @in_turn
    def _set_flags(self, flags: int) -> None:
        self.state.flags = flags
        lib.tw_file_body(self._space, self.index)


def _check_position(x: float, y: float) -> None:
    if not (abs(x) < MAX_COORDINATE and abs(y) < MAX_COORDINATE):
        raise ValueError(f"a body must be within {MAX_COORDINATE:,} pixels of the origin: {(x, y)}")
