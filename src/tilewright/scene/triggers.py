"""Turning what actors meet into triggers: entering, leaving, touching and using."""

import math
from collections import deque
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from tilewright.kernel.space import BUMPED, FROM_EDGE, INSIDE, Flag, Report
from tilewright.model.keywords import Trigger
from tilewright.model.values import Cell, Direction, Point, Rect
from tilewright.scene.actor import Entity, Host, Spot, spot_of
from tilewright.scene.controllers import Stepper
from tilewright.scene.targets import key_of

_TRIGGER = int(Flag.TRIGGER)
_FADE_MS = 120  # A throw loses half its speed in this time, seen from above.


class Fired(NamedTuple):
    """A trigger that is waiting for its behaviour to run."""

    trigger: Trigger
    entity: Entity | None
    spot: Spot


@dataclass
class TriggerState:
    """What one actor is in and against, by `key_of`, and what is pushing it."""

    inside: dict[Hashable, Spot] = field(default_factory=dict)
    touching: dict[Hashable, Spot] = field(default_factory=dict)
    pushes: dict[Hashable, Point] = field(default_factory=dict)
    """Speeds given by what it is on. Only the latest applies."""
    thrown: Point = (0, 0)
    use_held: bool = False
    use_pressed: bool = False
    use_repeats: bool = False
    bumped_edge: Direction | None = None
    last_cell: Cell | None = None
    was_heard: bool = False
    """Whether the kernel has reported on it in this update."""

    @property
    def is_using(self) -> bool:
        return self.use_pressed or self.use_repeats


class TriggerTracker:
    """Queues triggers as actors move, so that a fast one misses none. They run at the update."""

    def __init__(self, is_animating: Callable[[Spot], bool]) -> None:
        self._is_animating = is_animating
        self.queue: deque[Fired] = deque()
        self._states: dict[Entity, TriggerState] = {}
        self._active: dict[Entity, None] = {}  # Those that have met something.
        self.near_exits: dict[Entity, None] = {}
        """Those whose `bumped_edge` or `last_cell` may matter, wherever they now are."""

    def state_of(self, entity: Entity) -> TriggerState:
        if (state := self._states.get(entity)) is None:
            state = TriggerState()
            if entity.alive:
                self._states[entity] = state
        return state

    def set_state(self, entity: Entity, state: TriggerState) -> None:
        if entity.alive:
            self._states[entity], self._active[entity] = state, None
            self.near_exits[entity] = None

    def forget(self, entity: Entity) -> None:
        self._states.pop(entity, None)
        self._active.pop(entity, None)
        self.near_exits.pop(entity, None)

    def active_in(self, zone: Host) -> list[Entity]:
        if not self._active:
            return []
        here = [entity for entity in self._active if entity.host is zone]
        return in_order(here) if len(here) > 1 else here

    def fire(self, trigger: Trigger, entity: Entity | None, spot: Spot) -> None:
        self.queue.append(Fired(trigger, entity, spot))

    def on_collision(self, entity: Entity, reports: list[Report]) -> None:
        """Hear what a move met."""
        state, met = self.state_of(entity), []
        for report in reports:
            if report.flags & _TRIGGER:
                if entity.senses(spot := spot_of(entity.host.collision.subject_of(report))):
                    met.append((spot, report.what))
            elif report.source == FROM_EDGE and report.what == BUMPED:
                state.bumped_edge = -report.normal_x, -report.normal_y
                self._active[entity] = self.near_exits[entity] = None
        if not met and not state.inside:
            return
        state.was_heard = True
        overlapped = {key_of(spot) for spot, what in met if what != BUMPED}
        if overlapped:
            self._leave(entity, [key for key in state.inside if key not in overlapped])
        # What it has come out of goes first, whichever way it moved.
        met.sort(
            key=lambda each: each[1] in (BUMPED, INSIDE) or key_of(each[0]) not in state.inside
        )
        for spot, what in met:
            self._meet(entity, spot, what)
        self._active[entity] = None

    def on_swept(self, entity: Entity, spot: Spot, what: int) -> None:
        """Hear of a trigger that has gone through an actor, or run into it."""
        is_new = key_of(spot) not in self.state_of(entity).touching  # Else its own move met it.
        if is_new and entity.senses(spot):
            self._meet(entity, spot, what)
            self._active[entity] = None

    def reset_overlaps(self, entity: Entity) -> None:
        """Take what it overlaps as already entered, as on arriving through a door."""
        state = self.state_of(entity)
        state.inside = {key_of(spot): spot for spot, _ in _triggers_in(entity, entity.rect)}
        state.touching, state.pushes = dict(state.inside), {}
        state.bumped_edge, state.last_cell = None, entity.cell
        self.set_state(entity, state)

    def report_leaving(self, entity: Entity, was_in: dict[Hashable, Spot]) -> None:
        """After a jump from one place to another."""
        for key, spot in was_in.items():
            if key not in self.state_of(entity).inside:
                self.fire("exit", entity, spot)

    def leave_all(self, entity: Entity) -> None:
        """Before an actor is removed, so that a pressure plate under it rises."""
        for spot in self.state_of(entity).inside.values():
            self.fire("exit", entity, spot)

    def report_arriving(self, entity: Entity) -> None:
        """After `reset_overlaps`, enter what it overlaps after all."""
        for spot in self.state_of(entity).inside.values():
            self.fire("enter", entity, spot)
            self.fire("touch", entity, spot)

    def cut_short(self, entity: Entity) -> None:
        """Drop what an actor would have met further on, since it is being sent elsewhere."""
        fired, unreached = list(self.queue), set()
        self.queue.clear()
        for each in fired:
            if each.entity is not entity or each.trigger == "use":
                self.queue.append(each)
            elif each.trigger == "enter":
                unreached.add(key_of(each.spot))
            elif each.trigger == "exit" and key_of(each.spot) not in unreached:
                self.queue.append(each)
        for key in unreached:
            self.state_of(entity).inside.pop(key, None)

    def hold_use(self, entity: Entity, held: bool, repeating: bool) -> None:
        state = self.state_of(entity)
        state.use_pressed |= held and not state.use_held
        state.use_repeats |= held and repeating
        state.use_held = held
        if held:
            self.set_state(entity, state)

    def holding_use(self) -> list[Entity]:
        return [entity for entity, state in self._states.items() if state.use_held]

    def push(self, entity: Entity, spot: Spot, speed: Point) -> None:
        """Carry an actor along for as long as it touches a spot."""
        state, key = self.state_of(entity), key_of(spot)
        if key in state.touching:
            state.pushes.pop(key, None)
            state.pushes[key] = speed

    def throw(self, entity: Entity, speed: Point) -> None:
        state = self.state_of(entity)
        state.thrown = speed
        self.set_state(entity, state)

    def begin_update(self, zone: Host) -> None:
        for entity in self._active:
            if entity.host is zone:
                self._states[entity].was_heard = False

    def apply_pushes(self, zone: Host, ms: float) -> None:
        """Move the actors that are on a conveyor, or have been thrown."""
        for entity in self.active_in(zone):
            state = self.state_of(entity)
            push_x, push_y = next(reversed(state.pushes.values()), (0, 0))
            if isinstance(stepper := entity.controller, Stepper):
                if (push_x or push_y) and stepper._time_left(entity.host.time_ms) <= 0:
                    stepper.go(entity.actor, (round(push_x), round(push_y)))
                push_x = push_y = 0
            (throw_x, throw_y), left = state.thrown, 0.5 ** (ms / _FADE_MS)
            if push_x or push_y or throw_x or throw_y:
                flight = (1 - left) * _FADE_MS / math.log(2)
                dx, dy = push_x * ms + throw_x * flight, push_y * ms + throw_y * flight
                entity.shift(dx / 1000, dy / 1000)
                fast = math.hypot(throw_x, throw_y) * left > 5
                state.thrown = (throw_x * left, throw_y * left) if fast else (0, 0)

    def notice_exits(self, zone: Host) -> None:
        """Once all have moved: find what each has left, and stop watching those with nothing."""
        for entity in self.active_in(zone):
            state = self._states[entity]
            if state.inside and not state.was_heard:
                self._leave(entity, list(state.inside))
            if apart := state.touching.keys() - state.inside.keys():
                beside = _triggers_in(entity, entity.rect.grown(1, 1))
                for key in apart - {key_of(spot) for spot, _ in beside}:
                    del state.touching[key]
                    state.pushes.pop(key, None)
            if not (state.touching or state.inside or state.thrown != (0, 0) or state.is_using):
                del self._active[entity]

    def take_use(self, entity: Entity) -> list[Spot]:
        """What a held or pressed use key could mean, likeliest first."""
        state = self.state_of(entity)
        pressed, repeats = state.use_pressed, state.use_repeats
        state.use_pressed = state.use_repeats = False
        if not (pressed or repeats):
            return []
        rect, (dx, dy), grid = entity.rect, entity.facing, entity.room.tilemap.grid
        underfoot = _nearest_first(entity, rect, any_kind=True)
        if not pressed:
            return underfoot
        reach = rect.moved(dx * max(grid.tile_width // 2, 1), dy * max(grid.tile_height // 2, 1))
        ahead = _nearest_first(entity, Rect.around([rect, reach]), any_kind=False)
        return underfoot + ahead if repeats else ahead + underfoot

    def _meet(self, entity: Entity, spot: Spot, what: int) -> None:
        state, key = self.state_of(entity), key_of(spot)
        if what != BUMPED and key not in state.inside:
            self.fire("enter", entity, spot)
        if key not in state.touching:
            self.fire("touch", entity, spot)
        state.touching[key] = spot
        if what != BUMPED:
            state.inside[key] = spot
            if what != INSIDE:
                self._leave(entity, [key])

    def _leave(self, entity: Entity, keys: list[Hashable]) -> None:
        state = self.state_of(entity)
        for key in keys:
            spot = state.inside[key]
            # The frames of an animation are not the tile going away and coming back.
            if self._is_animating(spot) and entity.host.collision.overlaps(entity.rect, spot.rect):
                continue
            del state.inside[key]
            state.pushes.pop(key, None)
            self.fire("exit", entity, spot)


def in_order(entities: Iterable[Entity]) -> list[Entity]:
    """By key, since that alone is the same after a save is restored."""
    return sorted(entities, key=lambda entity: entity.key)


def _triggers_in(entity: Entity, area: Rect) -> list[tuple[Spot, Flag]]:
    found = entity.host.collision.find(area, _TRIGGER)
    spots = ((spot_of(each), flags) for each, flags in found.items() if each is not entity)
    return [(spot, flags) for spot, flags in spots if entity.senses(spot)]


def _nearest_first(entity: Entity, area: Rect, any_kind: bool) -> list[Spot]:
    """Unless `any_kind`, floor tiles are left out: they are used by standing on them."""
    found = [
        spot
        for spot, flags in reversed(_triggers_in(entity, area))  # Of two as near, the upper one.
        if any_kind or flags & Flag.SOLID or spot.cell is None
    ]
    center, nearest = entity.center, entity.host.collision.nearest
    return sorted(found, key=lambda spot: math.dist(nearest(spot.center, center), center))
