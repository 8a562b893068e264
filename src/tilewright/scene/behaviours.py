"""Running behaviours, in the order in which they were set off."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any

from tilewright.errors import MapError
from tilewright.model.cell_layer import CellLayer
from tilewright.model.edits import counts
from tilewright.model.tile_layer import TileLayer
from tilewright.motion.spots import Spot, meaning_of
from tilewright.scene.events import Event, Trigger
from tilewright.scene.opcodes import Action
from tilewright.scene.programs import Compiler, Owner, Program, place_of

if TYPE_CHECKING:
    from tilewright.scene.actor import Actor
    from tilewright.scene.scene import Scene

MAX_CHAINED = 1000  # Behaviours set off by other behaviours, in one update.


class Behaviours:
    def __init__(self, scene: Scene, opcodes: Mapping[str, Any] | None) -> None:
        self._scene, self.compiler = scene, Compiler(opcodes)
        self.waiting: deque[tuple[Trigger, Actor | None, Spot]] = deque()
        self.done: dict[tuple[Trigger, Hashable], Spot] = {}
        """What `once` has seen."""
        self._programs: dict[tuple[Owner, Trigger], Program | None] = {}
        self._words_seen = counts.words

    def queue(self, trigger: Trigger, actor: Actor | None, spot: Spot) -> None:
        self.waiting.append((trigger, actor, spot))

    def forget(self, actor: Actor) -> None:
        """Drop what an actor would have met further on, now that it is somewhere else."""
        self.waiting = deque(
            each for each in self.waiting if each[1] is not actor or each[0] == "use"
        )

    def first_usable(self, spots: list[Spot]) -> Spot | None:
        return next((spot for spot in spots if self._program("use", spot) is not None), None)

    def run_waiting(self) -> None:
        allowed = len(self.waiting) + MAX_CHAINED
        while self.waiting:
            trigger, actor, spot = self.waiting.popleft()
            allowed -= 1
            if allowed < 0 and (owner := self._owner(spot)):
                self.waiting.clear()
                cause = f"behaviours set one another off more than {MAX_CHAINED:,} times"
                error = MapError(place_of(owner, f"on_{trigger}"), cause, "Break the loop.")
                self._scene.complain(error)
            elif actor is None or actor.alive:
                self._run(trigger, actor, spot)

    def _run(self, trigger: Trigger, actor: Actor | None, spot: Spot) -> None:
        program, scene = self._program(trigger, spot), self._scene
        if program is None:
            return
        room = spot.body.room if spot.body else spot.room
        assert room is not None
        scene.report(Event(trigger, "", actor, spot))
        action, skipping = Action(scene, trigger, actor, spot, room), False
        try:
            for name, run, arguments, options in program:
                if name == "else":
                    if not skipping:
                        return
                    skipping = False
                elif not skipping:
                    skipping = run(action, *arguments, **options) is False
        except MapError as error:
            scene.complain(error)

    def _owner(self, spot: Spot) -> Owner | None:
        """What is at a spot now, which an earlier behaviour may have changed."""
        body: Any = spot.body
        if body is not None:
            source = body.source if body.alive else None
            return source and Owner(
                self._scene.cast.home_of(body), source.layer, source, source.tile
            )
        room, layer, cell = spot.room, spot.layer, spot.cell
        if room is not None and spot.object is not None:
            return Owner(room, layer, spot.object, spot.object.tile) if spot.object.layer else None
        if room is None or cell is None or not isinstance(layer, CellLayer):
            return None
        if (
            isinstance(layer, TileLayer)
            and len(layer.loose)
            and spot.tile
            and spot.tile in layer.stack(cell)
        ):
            return Owner(room, layer, spot.tile.tileset.info(spot.tile.id), spot.tile)
        value = layer.raw(*cell)
        return Owner(room, layer, *meaning_of(layer, value)) if value else None

    def _program(self, trigger: Trigger, spot: Spot) -> Program | None:
        owner = self._owner(spot)
        if owner is None or self._scene.animations.is_playing(spot):
            return None
        if self._words_seen != counts.words:
            self._programs, self._words_seen = {}, counts.words
        if (owner, trigger) not in self._programs:
            word, program = f"on_{trigger}", None
            if text := owner.handlers().get(word):
                try:
                    program = self.compiler.compile(
                        owner, word, text, self._scene.world_of(owner.room)
                    )
                except MapError as error:
                    self._scene.complain(error)
            self._programs[owner, trigger] = program
        return self._programs[owner, trigger]
