"""Turning what an actor meets into triggers: entering, leaving, touching and using."""

from __future__ import annotations

import math
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

from tilewright.kernel.space import BUMPED, FROM_EDGE, INSIDE, Flag
from tilewright.model.values import Cell, Point, Rect
from tilewright.motion.controllers import Stepper
from tilewright.motion.spots import Spot

if TYPE_CHECKING:
    from tilewright.scene.actor import Actor

_TRIGGER = int(Flag.TRIGGER)
_FADE_MS = 120  # A throw loses half its speed in this time, seen from above.


def key_of(spot: Spot) -> Hashable:
    """The same while a cell's tile changes."""
    return spot.body or spot.object or (spot.layer, spot.cell)


class Senses:
    """Triggers are queued as the actor moves, so a fast one misses none, and run at the update."""

    def __init__(self, actor: Actor) -> None:
        self._actor = actor
        self.inside: dict[Hashable, Spot] = {}
        self.touching: dict[Hashable, Spot] = {}
        self.pushes: dict[Hashable, Point] = {}
        """Speeds given by what it is on. Only the latest applies."""
        self.thrown: Point = (0, 0)
        self.use_held = self.use_pressed = self.use_repeats = False
        self.bumped_edge: Cell | None = None
        self.last_cell: Cell | None = None
        self.heard_at = -1

    @property
    def is_using(self) -> bool:
        return self.use_pressed or self.use_repeats

    def hear(self, reports: list[Any]) -> None:
        actor = self._actor
        met = []
        for report in reports:
            if report.flags & _TRIGGER:
                met.append((actor.collision.spot(report), report.what))
            elif report.source == FROM_EDGE and report.what == BUMPED:
                self.bumped_edge = -report.normal_x, -report.normal_y
                actor.zone.alert[actor] = None
        if not met and not self.inside:
            return
        self.heard_at = actor.zone.frames
        overlapped = {key_of(spot) for spot, what in met if what != BUMPED}
        if overlapped or not reports:
            self._leave([key for key in self.inside if key not in overlapped])
        # What it has come out of goes first, whichever way it moved.
        met.sort(key=lambda each: each[1] in (BUMPED, INSIDE) or key_of(each[0]) not in self.inside)
        for spot, what in met:
            self._meet(spot, what)
        actor.zone.alert[actor] = None

    def settle(self) -> None:
        """Take what it overlaps as already entered, as on arriving through a door."""
        actor = self._actor
        found = actor.collision.find(actor.rect, _TRIGGER)
        self.inside = {key_of(spot): spot for spot in found if spot.body is not actor}
        self.touching, self.pushes = dict(self.inside), {}
        self.bumped_edge, self.last_cell = None, actor.cell
        actor.zone.alert[actor] = None

    def report_leaving(self, was_in: dict[Hashable, Spot]) -> None:
        """After a jump from one place to another."""
        for key, spot in was_in.items():
            if key not in self.inside:
                self._actor.scene.behaviours.queue("exit", self._actor, spot)

    def report_arriving(self) -> None:
        """After `settle`, enter what it overlaps after all."""
        for spot in self.inside.values():
            self._actor.scene.behaviours.queue("enter", self._actor, spot)
            self._actor.scene.behaviours.queue("touch", self._actor, spot)

    def hold_use(self, held: bool, repeating: bool) -> None:
        self.use_pressed |= held and not self.use_held
        self.use_repeats |= held and repeating
        self.use_held = held
        if held:
            self._actor.zone.alert[self._actor] = None

    def drift(self, ms: float) -> None:
        """Be carried by a conveyor or a throw."""
        actor = self._actor
        push_x, push_y = next(reversed(self.pushes.values()), (0, 0))
        if isinstance(stepper := actor.steered_by, Stepper):
            if (push_x or push_y) and stepper.waiting_ms <= 0:
                stepper.go(actor, (round(push_x), round(push_y)))
            push_x = push_y = 0
        (throw_x, throw_y), left = self.thrown, 0.5 ** (ms / _FADE_MS)
        if push_x or push_y or throw_x or throw_y:
            flight = (1 - left) * _FADE_MS / math.log(2)
            actor.shift(
                (push_x * ms + throw_x * flight) / 1000, (push_y * ms + throw_y * flight) / 1000
            )
            fast = math.hypot(throw_x, throw_y) * left > 5
            self.thrown = (throw_x * left, throw_y * left) if fast else (0, 0)

    def review(self) -> bool:
        """Notice what it has left. Returns whether there is more to watch next time."""
        actor = self._actor
        if self.inside and self.heard_at != actor.zone.frames:
            self._leave(list(self.inside))
        if apart := self.touching.keys() - self.inside.keys():
            beside = {
                key_of(spot) for spot in actor.collision.find(actor.rect.grown(1, 1), _TRIGGER)
            }
            for key in apart - beside:
                del self.touching[key]
                self.pushes.pop(key, None)
        return bool(self.touching or self.inside or self.thrown != (0, 0))

    def take_use(self) -> list[Spot]:
        """What a held or pressed use key could mean, likeliest first."""
        pressed, repeats = self.use_pressed, self.use_repeats
        self.use_pressed = self.use_repeats = False
        if not (pressed or repeats):
            return []
        actor = self._actor
        rect, (dx, dy), grid = actor.rect, actor.facing, actor.room.tilemap.grid
        underfoot = self._nearest_first(rect, any_kind=True)
        if not pressed:
            return underfoot
        reach = rect.moved(dx * max(grid.tile_width // 2, 1), dy * max(grid.tile_height // 2, 1))
        ahead = self._nearest_first(Rect.around([rect, reach]), any_kind=False)
        return underfoot + ahead if repeats else ahead + underfoot

    def _nearest_first(self, area: Rect, any_kind: bool) -> list[Spot]:
        """Unless `any_kind`, floor tiles are left out: they are used by standing on them."""
        actor = self._actor
        found = [
            spot
            for spot, flags in actor.collision.find(area, _TRIGGER).items()
            if spot.body is not actor and (any_kind or flags & Flag.SOLID or spot.cell is None)
        ]
        found.reverse()  # Of two as near, the upper layer's.
        return sorted(found, key=lambda spot: math.dist(spot.center, actor.center))

    def _meet(self, spot: Spot, what: int) -> None:
        key, queue = key_of(spot), self._actor.scene.behaviours.queue
        if what != BUMPED and key not in self.inside:
            queue("enter", self._actor, spot)
        if key not in self.touching:
            queue("touch", self._actor, spot)
        self.touching[key] = spot
        if what != BUMPED:
            self.inside[key] = spot
            if what != INSIDE:
                self._leave([key])

    def _leave(self, keys: list[Hashable]) -> None:
        actor = self._actor
        for key in keys:
            spot = self.inside[key]
            # The frames of an animation are not the tile going away and coming back.
            if actor.scene.animations.is_playing(spot) and actor.rect.overlap(spot.rect):
                continue
            del self.inside[key]
            self.pushes.pop(key, None)
            actor.scene.behaviours.queue("exit", actor, spot)
