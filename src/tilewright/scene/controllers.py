"""Three ways to move. Speeds are pixels a second.

The rules of `Walker` and `Platformer` are in kernel/c/steering, so that a crowd takes one call.
"""

import math
from dataclasses import dataclass, field

from tilewright.kernel.space import Flag
from tilewright.kernel.steering import PLATFORMER, WALKER, set_platform_poses
from tilewright.model.keywords import Movement
from tilewright.model.values import Direction, Number, Pixel, Point
from tilewright.motion.controls import Controls
from tilewright.motion.footprints import corner_on
from tilewright.scene.actor import Actor, BuiltinController, Contact, Controller, Entity
from tilewright.scene.kernel_controller import KernelController, kept_in_kernel

STEEPEST = 8  # Pixels up for one along: 83 degrees.
_LONGEST_MS = 100  # A longer frame, as after a pause, counts as this.
_NOWHERE = 0, 0
STEP_MS = 100  # From cell to cell.
_LONG_AGO = 1e9  # Milliseconds.
_HELD = 0.5  # How far a stick must be pushed to count as a key.


@dataclass
class Walker(KernelController):
    """A controller for a view from above: free of the grid, and no faster on a diagonal."""

    _kind = WALKER
    _settings = ("speed",)

    speed: float = 80
    """The speed, in pixels a second."""
    ease: int = 5
    """Pixels by which it may miss an opening and still be steered in."""

    def attach(self, actor: Actor) -> None:
        """Set an actor up for it. Giving an actor the controller calls this."""
        actor.climb, actor.ease = 0, self.ease
        actor._entity.state.collision_mask &= ~Flag.LADDER


@kept_in_kernel(
    "vx", "vy", "_carried_vx", "climbing", "rising", "_airborne_ms", "_pressed_ms", "_jump_held"
)
@dataclass
class Platformer(KernelController):
    """A controller for a side view: it runs, jumps, climbs and swims.

    Down drops through a one-way platform.
    """

    _kind, _jumps = PLATFORMER, True
    _settings = (
        "speed", "acceleration", "gravity", "jump_height", "fall_speed", "climb_speed",
        "coyote_ms", "buffer_ms", "corner_correction", "platform_momentum",
    )  # fmt: skip

    speed: float = 110
    """The running speed, in pixels a second."""
    acceleration: float = 900
    """How fast it gains and loses that speed, in pixels a second each second."""
    gravity: float = 900
    """How fast a fall speeds up, in pixels a second each second."""
    jump_height: float = 54
    """The height of a full jump, in pixels."""
    fall_speed: float = 320
    """The fastest fall, in pixels a second."""
    climb_speed: float = 60
    """The speed on a ladder, in pixels a second."""
    coyote_ms: float = 90
    """How long after leaving a ledge a jump still works."""
    buffer_ms: float = 120
    """How long before landing a jump may be pressed."""

    vx: float = 0
    """The present speed to the right, in pixels a second."""
    vy: float = 0
    """The present speed downwards, in pixels a second."""
    climbing: bool = False
    """Whether it is on a ladder."""
    rising: bool = False
    """Whether it is in a jump that letting go will cut short."""
    _airborne_ms: float = field(default=_LONG_AGO, init=False, repr=False)
    _pressed_ms: float = field(default=_LONG_AGO, init=False, repr=False)
    _jump_held: bool = field(default=False, init=False, repr=False)
    _carried_vx: float = field(default=0, init=False, repr=False)
    _could_swim: bool = field(default=False, init=False, repr=False)
    corner_correction: int = field(default=4, kw_only=True)
    """The pixels by which it may clip a ceiling's corner or a ledge, and be eased past."""
    platform_momentum: float = field(default=1, kw_only=True)
    """The share of a platform's sideways speed that a jump from it keeps."""

    def attach(self, actor: Actor) -> None:
        """Set an actor up for it. Giving an actor the controller calls this."""
        self._could_swim = actor.swims
        actor.ease, state = 0, actor._entity.state
        state.collision_mask, state.climb = self._mask_from(state.collision_mask), STEEPEST

    @staticmethod
    def _mask_from(mask: int) -> int:
        """What stops it: the top of a ladder, but not water or the map's top and bottom."""
        return (mask | int(Flag.LADDER)) & ~int(Flag.WATER | Flag.EDGE_TOP | Flag.EDGE_BOTTOM)

    def _detach(self, actor: Actor) -> None:
        actor.swims, actor.roams = self._could_swim, actor.roams

    def _halt(self) -> None:
        self.vx = self.vy = self._carried_vx = 0
        self.climbing = self.rising = False

    def _pose(self, actor: Actor) -> str | None:
        if self.climbing:
            return "climb"
        return None if actor.on_ground else "swim" if actor.in_water else "jump"

    def _bind(self, entity: Entity) -> None:
        super()._bind(entity)
        set_platform_poses(entity.state, self._record)

    def launch(self, vx: Number, vy: Number) -> None:
        """Throw the actor, as a spring does, in pixels a second. 0 leaves that axis alone."""
        self.vx, self.vy = float(vx) or self.vx, float(vy) or self.vy
        self._carried_vx = 0 if vx else self._carried_vx
        self.rising = self.climbing = False
        self._airborne_ms = _LONG_AGO


@dataclass
class Stepper(BuiltinController):
    """A controller that moves cell by cell.

    Of several keys held, the first of left, right, up and down counts. The box goes to the next
    cell at once, and the picture glides after it.
    """

    _by_cell = True

    step_ms: float = STEP_MS
    """The milliseconds that a step takes. With 0 it takes one in every call, and does not glide."""
    diagonal: bool = field(default=False, kw_only=True)
    """Whether two keys together cross a corner, where both ways round it are open."""
    _waiting_ms: float = field(default=0, init=False, repr=False)
    _glide_ends: float = field(default=0, init=False, repr=False)  # By the scene's clock.
    _glide_ms: float = field(default=0, init=False, repr=False)
    _held: Direction = field(default=_NOWHERE, init=False, repr=False)
    _tapped: Direction = field(default=_NOWHERE, init=False, repr=False)
    _last_step: Point = field(default=(0, 0), init=False, repr=False)

    def attach(self, actor: Actor) -> None:
        """Set an actor up for this kind of movement."""
        actor.climb = actor.ease = 0
        actor._entity.set_passes(Flag.LADDER, True)

    def step(self, actor: Actor, controls: Controls, ms: float) -> list[Contact]:
        """Move the actor for one frame, and return what it met."""
        if self._waiting_ms > 0:
            self._waiting_ms -= min(ms, max(_LONGEST_MS, float(self.step_ms)))
            if actor._entity.host.time_ms - self._glide_ends > max(ms, _LONGEST_MS):
                self._waiting_ms = 0  # It has stood unsteered since that step.
        held, contacts = self._direction(actor, controls) or _NOWHERE, []
        if held not in (_NOWHERE, self._held):
            self._tapped = held  # A tap during a step is not lost.
        self._held = held
        while self._waiting_ms <= 0:
            direction, self._tapped = self._tapped if held == _NOWHERE else held, _NOWHERE
            if direction == _NOWHERE:
                self._waiting_ms = 0
                break
            before, late = actor.rect, self._waiting_ms
            contacts += self._go(actor, direction, late, ms)
            if actor.rect == before or self.step_ms < 1:
                self._waiting_ms = max(self._waiting_ms, 0)
                break
        return contacts

    def go(self, actor: Actor, direction: Direction) -> list[Contact]:
        """Take one step to the neighbour that lies most nearly in a direction on the screen."""
        return self._go(actor, direction, 0, 0)

    def _go(
        self, actor: Actor, direction: Direction, late_ms: float, frame_ms: float
    ) -> list[Contact]:
        """`late_ms` is negative: how long ago, within this frame, the step was due."""
        (dx, dy), length = _step_towards(actor, direction, self.diagonal)
        if not (entity := actor._entity).can_move(dx, dy):
            self._waiting_ms = max(self._waiting_ms, 0)
            return Actor.probe(actor, dx, dy)
        now, was_afloat = entity.host.time_ms, entity.is_afloat
        lag_x, lag_y = self._lag(now)  # The picture goes on from where it is.
        self._glide_ms = float(self.step_ms) * length
        self._waiting_ms = self._glide_ms + late_ms
        self._glide_ends = now + frame_ms + self._waiting_ms  # The clock may yet count this frame.
        entity.note_look()
        contacts = Actor.move(actor, dx, dy)
        if was_afloat and not entity.is_afloat:
            dx, dy = _line_up(entity, dx, dy)
        self._last_step = dx - lag_x, dy - lag_y
        return contacts

    def _direction(self, actor: Actor, controls: Controls) -> Direction | None:
        ways = zip(controls[:4], ((-1, 0), (1, 0), (0, -1), (0, 1)), strict=True)
        direction = next((way for held, way in ways if held > _HELD), None)
        if direction is None or not (controls.x and controls.y):
            return direction
        # Four keys cannot name a hexagon's six ways.
        slants = self.diagonal or actor.room.tilemap.grid.orientation == "hexagonal"
        both = round(controls.x), round(controls.y)
        return both if slants and any(both) else direction

    def _halt(self) -> None:
        self._waiting_ms, self._tapped = 0, _NOWHERE

    def _time_left(self, now_ms: float) -> float:
        """Of its step. Steering and the scene's clock both count it down: a game may use either."""
        return max(min(self._waiting_ms, self._glide_ends - now_ms), 0)

    def _lag(self, now_ms: float) -> Point:
        share = self._time_left(now_ms) / self._glide_ms if self._glide_ms else 0
        return (-self._last_step[0] * share, -self._last_step[1] * share) if share else (0, 0)

    def _update_look(self, entity: Entity) -> bool:
        look = entity.state.look
        look.lag_x, look.lag_y = lag = entity.lag
        return any(lag)


def _line_up(entity: Entity, dx: int, dy: int) -> Pixel:
    """Go to the middle of its cell, after a step off a raft. Returns the whole of that step."""
    room, before = entity.room, entity.rect
    x, y = corner_on(room.tilemap.grid, before.size, *room.cell_at(entity.center))
    entity.shift(room.position[0] + x - before.x, room.position[1] + y - before.y)
    return dx + entity.state.x - before.x, dy + entity.state.y - before.y


def _step_towards(actor: Actor, direction: Direction, diagonal: bool) -> tuple[Pixel, float]:
    """The pixels to a neighbour, and the step's length in cells."""
    grid, (x, y) = actor.room.tilemap.grid, actor.cell
    here, straights = grid.anchor(x, y), grid._edge_count
    anchors = (grid.anchor(x + dx, y + dy) for dx, dy in grid._steps_from((x, y), diagonal))
    steps = [(to_x - here[0], to_y - here[1]) for to_x, to_y in anchors]
    # Turned a little clockwise, so that each key has its own side of a diamond.
    angle = math.atan2(direction[1], direction[0]) + 0.05

    def alignment(step: Pixel) -> float:
        return math.cos(math.atan2(step[1] / grid.tile_height, step[0] / grid.tile_width) - angle)

    index = steps.index(max(steps, key=alignment))
    if index < straights:
        return steps[index], 1
    sides = steps[index - straights], steps[(index + 1) % straights]
    open_sides = [side for side in sides if actor._entity.can_move(*side)]
    if len(open_sides) == 2 and actor._entity.can_move(*steps[index]):
        return steps[index], math.sqrt(2)
    return (open_sides or sides)[0], 1  # Along the wall.


def controller_for(
    movement: Movement, tile_size: float = 16, step_ms: float | None = None
) -> Controller:
    """The usual controller, with its distances scaled to the size of the tiles."""
    scale = tile_size / 16 if tile_size >= 4 else 1  # Smaller ones are the pixels of a painting.
    if movement == "cell":
        return Stepper(STEP_MS if step_ms is None else step_ms)
    if movement == "walk":
        return Walker(Walker.speed * scale, round(Walker.ease * scale))
    names = ("speed", "acceleration", "gravity", "jump_height", "fall_speed", "climb_speed")
    distances = {name: getattr(Platformer, name) * scale for name in names}
    return Platformer(**distances, corner_correction=round(Platformer.corner_correction * scale))
