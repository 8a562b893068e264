"""Three ways to move, each a few rules over the same sweep. Speeds are pixels a second."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

from tilewright.kernel.space import Flag
from tilewright.model.values import Cell, Point, Rect
from tilewright.motion.bodies import Body
from tilewright.motion.neighbours import steps_from
from tilewright.motion.spots import Contact

Movement = Literal["walk", "platform", "cell"]
KEY_NAMES = ("left", "right", "up", "down", "jump", "use")

STEEPEST = 8  # Pixels up for one along: 83 degrees.
_LONGEST_MS = 100  # A longer frame, as after a pause, counts as this.
_SLICE_MS = 20
_LONG_AGO = 1e9  # Milliseconds.
_HELD = 0.5  # How far a stick must be pushed to count as a key.
_CUT_JUMP = 0.4  # The share of its speed that a jump keeps when the key is let go.
_WATER_JUMP, _WATER_RUN, _WATER_FALL = 0.7, 0.6, 0.3  # Shares of the usual speeds.


class Controls(NamedTuple):
    """What is held. A direction is from 0 to 1, so a stick can push it part of the way."""

    left: float = 0
    right: float = 0
    up: float = 0
    down: float = 0
    jump: bool = False
    use: bool = False

    @classmethod
    def held(cls, *names: str) -> "Controls":
        if unknown := set(names) - set(KEY_NAMES):
            raise ValueError(f"{min(unknown)!r} is not one of {', '.join(KEY_NAMES)}")
        return cls(*(name in names for name in KEY_NAMES))

    @property
    def x(self) -> float:
        return self.right - self.left

    @property
    def y(self) -> float:
        return self.down - self.up


@dataclass
class Walker:
    """Seen from above and free of the grid, as fast on a diagonal as along an axis."""

    speed: float = 80
    ease: int = 5
    """Pixels by which it may miss an opening and still be steered in."""

    def attach(self, body: Body) -> None:
        body.climb, body.ease = 0, self.ease
        body.state.stops &= ~Flag.LADDER

    def step(self, body: Body, controls: Controls, ms: float) -> list[Contact]:
        x, y = controls.x, controls.y
        distance = self.speed * min(ms, _LONGEST_MS) / 1000 / max(math.hypot(x, y), 1)
        return body.move(x * distance, y * distance) if x or y else []


@dataclass
class Platformer:
    """Runs, jumps, climbs and swims. Down drops through a one-way platform."""

    speed: float = 110
    acceleration: float = 900
    gravity: float = 900
    jump_height: float = 54
    fall_speed: float = 320
    climb_speed: float = 60
    coyote_ms: float = 90
    """How long after leaving a ledge a jump still works."""
    buffer_ms: float = 120
    """How long before landing a jump may be pressed."""

    vx: float = 0
    vy: float = 0
    climbing: bool = False
    rising: bool = False
    """In a jump that letting go will cut short."""
    airborne_ms: float = _LONG_AGO
    pressed_ms: float = _LONG_AGO
    jump_held: bool = False

    def attach(self, body: Body) -> None:
        body.climb, body.ease, body.swims = STEEPEST, 0, True
        body.state.stops = (body.state.stops | Flag.LADDER) & ~(Flag.EDGE_TOP | Flag.EDGE_BOTTOM)

    def launch(self, vx: float, vy: float) -> None:
        """Throw the body, as a spring does. A speed of 0 leaves that axis alone."""
        self.vx, self.vy = vx or self.vx, vy or self.vy
        self.rising = self.climbing = False
        self.airborne_ms = _LONG_AGO

    def step(self, body: Body, controls: Controls, ms: float) -> list[Contact]:
        if controls.jump and not self.jump_held:
            self.pressed_ms = 0
        self.jump_held = controls.jump
        if not body.fits(*body.rect.topleft):
            body.step_clear()
        ms = min(ms, _LONGEST_MS)
        slices = math.ceil(ms / _SLICE_MS)
        contacts = [c for _ in range(slices) for c in self._slice(body, controls, ms / slices)]
        return list(dict.fromkeys(contacts))

    def _slice(self, body: Body, controls: Controls, ms: float) -> list[Contact]:
        seconds = ms / 1000
        grounded, swimming = self.vy >= 0 and body.on_ground, body.in_water
        self._hold_ladder(body, controls, grounded)
        if grounded or self.climbing or swimming:
            self.airborne_ms = 0
        if grounded and controls.y > _HELD and not self.climbing and _drop_through(body):
            grounded, self.airborne_ms, self.pressed_ms = False, _LONG_AGO, _LONG_AGO
        if self.pressed_ms <= self.buffer_ms and self.airborne_ms <= self.coyote_ms:
            self._jump(_WATER_JUMP if swimming else 1)
            grounded = False
        self.airborne_ms += ms
        self.pressed_ms += ms
        if self.climbing:
            return self._climb(body, controls, seconds)

        wanted = controls.x * self.speed * (_WATER_RUN if swimming else 1)
        change = self.acceleration * seconds
        self.vx = min(max(wanted, self.vx - change), self.vx + change)
        if grounded:
            self.vy = 0
            contacts = body.move(self.vx * seconds, 0)
            contacts += body.shift(0, 1) if body.on_ground else []  # So the floor is a contact.
        else:
            contacts = body.move(self.vx * seconds, self._fall(controls, seconds, swimming))
        if any(contact.normal[0] * self.vx < 0 for contact in contacts):
            self.vx = 0
        if any(contact.normal[1] * self.vy < 0 for contact in contacts):
            self.vy = 0
        return contacts

    def _jump(self, strength: float) -> None:
        self.launch(0, -math.sqrt(2 * self.gravity * self.jump_height) * strength)
        self.rising, self.pressed_ms = True, _LONG_AGO

    def _fall(self, controls: Controls, seconds: float, swimming: bool) -> float:
        """Update the vertical speed, and return the distance for this slice."""
        self.rising &= self.vy < 0
        if self.rising and not controls.jump:
            self.rising, self.vy = False, self.vy * _CUT_JUMP
        share, before = _WATER_FALL if swimming else 1, self.vy
        self.vy = min(self.vy + self.gravity * share * seconds, self.fall_speed * share)
        return (before + self.vy) / 2 * seconds

    def _hold_ladder(self, body: Body, controls: Controls, grounded: bool) -> None:
        rect = body.rect
        beside = body.touches(Flag.LADDER, Rect(rect.centerx, rect.top, 1, rect.h))
        below = body.touches(Flag.LADDER, Rect(rect.centerx, rect.bottom, 1, 1))
        if abs(controls.y) > _HELD and not self.rising:
            self.climbing = beside if controls.y < 0 else below or (beside and not grounded)
        elif self.climbing:
            self.climbing = beside and not grounded

    def _climb(self, body: Body, controls: Controls, seconds: float) -> list[Contact]:
        self.vx = self.vy = 0
        distance = self.climb_speed * seconds
        stops, climb, ease = body.state.stops, body.climb, body.ease
        # Weightless, and steered into a shaft that is no wider than the ladder.
        body.state.stops = stops & ~(Flag.LADDER | Flag.ONE_WAY)
        body.climb, body.ease = 0, body.rect.w // 2
        facing, contacts = body.facing, body.move(controls.x * distance, controls.y * distance)
        body.state.stops, body.climb, body.ease = stops, climb, ease
        body.facing = facing if not controls.x else (1 if controls.x > 0 else -1, 0)
        return contacts


def _drop_through(body: Body) -> bool:
    rect = body.rect
    under = Rect(rect.x, rect.bottom, rect.w, 1)
    if body.touches(Flag.FIRM, under) or not body.touches(Flag.ONE_WAY, under):
        return False
    stops = body.state.stops
    body.state.stops = stops & ~Flag.ONE_WAY
    body.shift(0, 1)
    body.state.stops = stops
    return body.rect != rect


@dataclass
class Stepper:
    """Cell by cell. Of several keys held, the first of left, right, up and down counts.

    The box goes to the next cell at once. With `step_ms`, the picture then glides after it.
    """

    step_ms: float = 0
    waiting_ms: float = 0
    last_step: Cell = (0, 0)

    def attach(self, body: Body) -> None:
        body.climb = body.ease = 0
        body.state.stops &= ~Flag.LADDER

    @property
    def lag(self) -> Point:
        """How far the picture is from the box."""
        share = max(self.waiting_ms, 0) / self.step_ms if self.step_ms else 0
        return -self.last_step[0] * share, -self.last_step[1] * share

    def step(self, body: Body, controls: Controls, ms: float) -> list[Contact]:
        if self.waiting_ms > 0:
            self.waiting_ms -= ms
        if self.waiting_ms > 0:
            return []
        ways = zip(controls[:4], ((-1, 0), (1, 0), (0, -1), (0, 1)), strict=True)
        direction = next((way for held, way in ways if held > _HELD), None)
        if direction is None:
            self.waiting_ms = 0
            return []
        if body.room.tilemap.grid.orientation == "hexagonal" and controls.x and controls.y:
            direction = round(controls.x), round(controls.y)  # Four keys cannot name six ways.
        return self.go(body, direction)

    def go(self, body: Body, direction: Cell) -> list[Contact]:
        """Take one step to the neighbour that lies most nearly in a direction on the screen."""
        dx, dy = _step_towards(body, direction)
        if not body.can_move(dx, dy):
            self.waiting_ms = 0
            return body.probe(dx, dy)
        self.waiting_ms = max(self.waiting_ms + self.step_ms, 0)  # Time over counts for the next.
        self.last_step = dx, dy
        return body.move(dx, dy)


def _step_towards(body: Body, direction: Cell) -> Cell:
    grid, (x, y) = body.room.tilemap.grid, body.cell
    here = grid.anchor(x, y)
    anchors = (grid.anchor(x + dx, y + dy) for dx, dy in steps_from(grid, (x, y)))
    steps = [(to_x - here[0], to_y - here[1]) for to_x, to_y in anchors]
    # Turned a little clockwise, so that each key has its own side of a diamond.
    angle = math.atan2(direction[1], direction[0]) + 0.05

    def alignment(step: Cell) -> float:
        return math.cos(math.atan2(step[1] / grid.tile_height, step[0] / grid.tile_width) - angle)

    return max(steps, key=alignment)


Controller = Walker | Platformer | Stepper


def controller_for(movement: Movement, tile_size: float = 16, step_ms: float = 0) -> Controller:
    """The usual controller, with its distances scaled to the size of the tiles."""
    scale = tile_size / 16
    if movement == "cell":
        return Stepper(step_ms)
    if movement == "walk":
        return Walker(Walker.speed * scale, round(Walker.ease * scale))
    names = ("speed", "acceleration", "gravity", "jump_height", "fall_speed", "climb_speed")
    return Platformer(**{name: getattr(Platformer, name) * scale for name in names})
