"""What the built-in statements do to a scene. `script/opcodes.py` gives their grammar."""

import operator
import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Literal

from tilewright.model.cell_layer import CellLayer
from tilewright.model.keywords import MAX_SPEED, Trigger
from tilewright.model.values import Point
from tilewright.model.world import Room
from tilewright.scene import targets
from tilewright.scene.actor import Actor, Spot
from tilewright.scene.animations import EventAnimations
from tilewright.scene.controllers import Platformer
from tilewright.scene.events import Event, EventKind, EventQueue
from tilewright.scene.game_state import GameState
from tilewright.scene.travel import Travel
from tilewright.scene.triggers import TriggerTracker
from tilewright.script.names import Clip, Fill, FlagName, LocationRef, TerrainName
from tilewright.script.opcodes import Builtins, Comparison, Value

_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@dataclass
class Activation:
    """One run of a behaviour: who set it off, and on which cell, object or actor."""

    trigger: Trigger
    """What set the behaviour off."""
    actor: Actor | None
    """Who set it off, if anyone did."""
    spot: Spot
    """The cell, object or actor that has the behaviour."""
    room: Room
    """The room that it is in."""
    _events: EventQueue

    def report(self, kind: EventKind, name: str, value: object = None) -> None:
        """Add an event to those that the update returns."""
        self._events.report(Event(kind, name, self.actor, self.spot, value))


class SceneOpcodes(Builtins[Activation]):
    """Carries out the built-in statements."""

    def __init__(
        self,
        state: GameState,
        travel: Travel,
        triggers: TriggerTracker,
        animations: EventAnimations,
    ) -> None:
        self._state, self._travel = state, travel
        self._triggers, self._animations = triggers, animations
        self.done: dict[tuple[Trigger, Hashable], Spot] = {}
        """What `once` has seen."""

    def warp(
        self,
        action: Activation,
        to: LocationRef | None = None,
        *,
        room: str | None = None,
        map: str | None = None,
    ) -> None:
        if action.actor is not None and action.actor.alive:
            self._triggers.cut_short(action.actor._entity)
            self._travel.warp(action.actor._entity, action.room, to, room, map)

    def animate(
        self,
        action: Activation,
        name: Clip | None = None,
        *,
        then: Literal["restore"] | Fill = "restore",
        at: LocationRef | None = None,
        layer: CellLayer | None = None,
    ) -> None:
        for spot in self._spots(action, at, layer):
            tile = targets.tile_at(spot)
            own = Clip.of_tile(tile) if tile and tile.animation else Clip("", (tile,), (0,))
            ending = None if then == "restore" else then
            self._animations.start(spot, name or own, ending, self._state.time_ms)

    def set_tile(
        self,
        action: Activation,
        tile: Fill,
        *,
        at: LocationRef | None = None,
        layer: CellLayer | None = None,
    ) -> None:
        for spot in self._spots(action, at, layer):
            targets.fill(spot, tile)

    def remove(
        self, action: Activation, at: LocationRef | None = None, *, layer: CellLayer | None = None
    ) -> None:
        spot = self._locate(action, at)[1]
        whole = layer is None and (spot.object is not None or spot.body is not None)
        for each in [spot] if whole else self._spots(action, at, layer):
            targets.fill(each, Fill(None, 0))

    def paint(
        self,
        action: Activation,
        terrain: TerrainName,
        *,
        at: LocationRef | None = None,
        layer: CellLayer | None = None,
    ) -> None:
        room, spot = self._locate(action, at)
        if layer is not None and room is not action.room:
            layer = next((one for one in room.tilemap.cell_layers if one.path == layer.path), None)
        targets.paint(room, spot, terrain.name, layer)

    def set_(self, action: Activation, flag: FlagName, value: Value = True) -> None:
        self._state.flags[flag] = value

    def clear(self, action: Activation, flag: FlagName) -> None:
        self._state.flags.pop(flag, None)

    def toggle(self, action: Activation, flag: FlagName) -> None:
        self._state.flags[flag] = not self._state.flags[flag]

    def add(self, action: Activation, counter: FlagName, amount: int | float = 1) -> None:
        value = self._state.flags[counter]
        self._state.flags[counter] = (0 if isinstance(value, str) else value) + amount

    def if_(
        self, action: Activation, flag: FlagName, test: Comparison | None = None, value: Value = 0
    ) -> bool:
        held = self._state.flags[flag]
        if test is None:
            return bool(held)
        alike = isinstance(held, str) == isinstance(value, str)
        return bool(_COMPARISONS[test](held, value)) if alike else test == "!="

    def unless(
        self, action: Activation, flag: FlagName, test: Comparison | None = None, value: Value = 0
    ) -> bool:
        return not self.if_(action, flag, test, value)

    def once(self, action: Activation) -> bool:
        key = action.trigger, targets.key_of(action.spot)
        first, self.done[key] = key not in self.done, action.spot
        return first

    def else_(self, action: Activation) -> None:
        """Only a mark, which the runner acts on."""

    def push(self, action: Activation, x: float, y: float) -> None:
        if action.trigger in ("use", "exit"):
            self.launch(action, x, y)
        elif action.actor is not None:
            self._triggers.push(action.actor._entity, action.spot, _held_to_top_speed(x, y))

    def launch(self, action: Activation, x: float, y: float) -> None:
        if (actor := action.actor) is None:
            return
        if isinstance(actor.steered_by, Platformer):
            actor.steered_by.launch(*_held_to_top_speed(x, y))
        else:
            self._triggers.throw(actor._entity, _held_to_top_speed(x, y))

    def say(self, action: Activation, *text: str) -> None:
        flags, speaker = self._state.flags, action.spot.body
        said = re.sub(r"\{(\w+)\}", lambda name: str(flags[name[1]]), " ".join(text))
        if speaker is not None and action.actor is not None and action.trigger == "use":
            # Through the class, since a game may have its own `face` or `pause`.
            Actor.face(speaker, action.actor.center)
            Actor.pause(speaker, Event("say", said).reading_ms)
        action.report("say", said)

    def emit(self, action: Activation, name: str, value: Value | None = None) -> None:
        action.report("emit", name, value)

    def use(self, action: Activation, at: LocationRef) -> None:
        spot, user = self._locate(action, at)[1], action.actor
        for each in self._spots(action, at) if spot.cell else [spot]:
            self._triggers.fire("use", None if user is None else user._entity, each)

    def _locate(self, action: Activation, at: LocationRef | None) -> tuple[Room, Spot]:
        return (action.room, action.spot) if at is None else self._travel.locate(at, action.room)

    def _spots(
        self, action: Activation, at: LocationRef | None, layer: CellLayer | None = None
    ) -> list[Spot]:
        """Here, or at a place. An object with no picture stands for the cells under it."""
        room, spot = self._locate(action, at)
        if layer is None and (_has_picture(spot) or (at is None and spot.cell)):
            return [spot]
        if layer is not None and room is not action.room:
            layer = next((one for one in room.tilemap.cell_layers if one.path == layer.path), None)
        cells = [room.cell_at(spot.center)]
        if spot.object is not None:
            cells = targets.cells_under(spot.object, room)
        usual = action.spot.layer if room is action.room else None
        return [targets.in_layer(room, cell, layer, usual) for cell in cells]


def _has_picture(spot: Spot) -> bool:
    return spot.body is not None or (spot.object is not None and spot.object.tile is not None)


def _held_to_top_speed(x: float, y: float) -> Point:
    return min(max(x, -MAX_SPEED), MAX_SPEED), min(max(y, -MAX_SPEED), MAX_SPEED)
