"""Running behaviours, in the order in which they were set off."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from tilewright.errors import MapError
from tilewright.model.cell_layer import CellLayer
from tilewright.model.edits import counts
from tilewright.model.tile_layer import TileLayer
from tilewright.model.world import Room
from tilewright.motion.spots import Spot, meaning_of
from tilewright.scene.events import Event, Trigger
from tilewright.scene.opcodes import Action
from tilewright.scene.senses import key_of
from tilewright.script.compiler import Compiler, Owner, Program, blamed_on, place_of
from tilewright.script.lint import Linter

if TYPE_CHECKING:
    from tilewright.scene.actor import Actor
    from tilewright.scene.scene import Scene

MAX_CHAINED = 1000  # Behaviours set off by other behaviours, in one update.

Waiting = tuple[Trigger, "Actor | None", Spot]


class Behaviours:
    def __init__(self, scene: Scene, opcodes: Mapping[str, Any] | None) -> None:
        self._scene, self._compiler = scene, Compiler(opcodes)
        self._checked: set[Room] = set()
        self.waiting: deque[Waiting] = deque()
        self.done: dict[tuple[Trigger, Hashable], Spot] = {}
        """What `once` has seen."""
        self._programs: dict[tuple[Owner, Trigger], Program | None] = {}
        self._words_seen = counts.words

    def check(self, room: Room) -> None:
        """Complain, once, of each of a room's faulty behaviours."""
        if room not in self._checked:
            self._checked.add(room)
            for problem in Linter(self._compiler, self._scene.rooms).problems_in(room):
                self._scene.journal.complain(problem)

    def queue(self, trigger: Trigger, actor: Actor | None, spot: Spot) -> None:
        self.waiting.append((trigger, actor, spot))

    def use_first(self, spots: Iterable[Spot], actor: Actor | None) -> bool:
        """Queue a use of the first that has an `on_use`. False if none has."""
        for spot in spots:
            if self._program("use", spot) is not None:
                self.queue("use", actor, spot)
                return True
        return False

    def cut_short(self, actor: Actor) -> None:
        """Drop what an actor would have met further on, since it is being sent elsewhere."""
        kept: deque[Waiting] = deque()
        unreached = set()
        for entry in self.waiting:
            trigger, who, spot = entry
            if who is not actor or trigger == "use":
                kept.append(entry)
            elif trigger == "enter":
                unreached.add(key_of(spot))
            elif trigger == "exit" and key_of(spot) not in unreached:
                kept.append(entry)
        self.waiting = kept
        for key in unreached:
            actor.senses.inside.pop(key, None)

    def run_waiting(self) -> None:
        allowed = len(self.waiting) + MAX_CHAINED
        while self.waiting:
            trigger, actor, spot = self.waiting.popleft()
            allowed -= 1
            if allowed < 0 and (owner := self._owner(spot)):
                self.waiting.clear()
                cause = f"behaviours set one another off more than {MAX_CHAINED:,} times"
                error = MapError(place_of(owner, f"on_{trigger}"), cause, "Break the loop.")
                self._scene.journal.complain(error)
            elif actor is None or actor.alive:
                self._run(trigger, actor, spot)

    def _run(self, trigger: Trigger, actor: Actor | None, spot: Spot) -> None:
        program, owner, scene = self._program(trigger, spot), self._owner(spot), self._scene
        if program is None or owner is None:
            return
        room = spot.body.room if spot.body else spot.room
        assert room is not None
        scene.journal.report(Event(trigger, "", actor, spot))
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
            scene.journal.complain(blamed_on(owner, f"on_{trigger}", error))

    def _owner(self, spot: Spot) -> Owner | None:
        """What is at a spot now, which an earlier behaviour may have changed."""
        body: Any = spot.body
        if body is not None:
            if (source := body.source) is None or not body.alive:
                return None
            return Owner(self._scene.cast.homes[body], source.layer, source, source.tile)
        room, layer, cell = spot.room, spot.layer, spot.cell
        if room is not None and spot.object is not None:
            return Owner(room, layer, spot.object, spot.object.tile) if spot.object.layer else None
        if room is None or cell is None or not isinstance(layer, CellLayer):
            return None
        loose = layer.stack(cell) if isinstance(layer, TileLayer) and len(layer.loose) else ()
        if spot.tile and spot.tile in loose:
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
            self._programs[owner, trigger] = self._compile(owner, f"on_{trigger}")
        return self._programs[owner, trigger]

    def _compile(self, owner: Owner, word: str) -> Program | None:
        try:
            return self._compiler.compile(owner, word) if word in owner.handlers() else None
        except MapError as error:
            self._scene.journal.complain(error)
            return None
