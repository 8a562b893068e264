"""The built-in opcodes, and the register of a game's own."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from tilewright.model.cell_layer import CellLayer
from tilewright.model.values import Point
from tilewright.model.world import Room
from tilewright.motion.controllers import Platformer
from tilewright.motion.spots import Spot
from tilewright.scene import targets, travel
from tilewright.scene.events import Event, Kind, Trigger
from tilewright.scene.routes import MAX_SPEED
from tilewright.scene.senses import key_of
from tilewright.script.names import Clip, Fill, FlagName, LocationRef
from tilewright.script.opcodes import opcode

if TYPE_CHECKING:
    from tilewright.scene.actor import Actor
    from tilewright.scene.scene import Scene

Value = int | float | bool | str
Comparison = Literal["==", "=", "!=", "<", "<=", ">", ">="]
_Function = TypeVar("_Function", bound=Callable[..., Any])

_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Flags(dict[str, Value]):
    """Flags and counters. One that was never set is 0."""

    def __missing__(self, name: str) -> Value:
        return 0


@dataclass
class Action:
    """What an opcode is told: who did what, and to which cell, object or actor."""

    scene: Scene
    trigger: Trigger
    actor: Actor | None
    spot: Spot
    room: Room

    def report(self, kind: Kind, name: str, value: Any = None) -> None:
        """Add an event to those that the update returns."""
        self.scene.journal.report(Event(kind, name, self.actor, self.spot, value))

    def locate(self, at: LocationRef | None) -> tuple[Room, Spot]:
        return (self.room, self.spot) if at is None else travel.locate(self.scene, at, self.room)

    def spots(self, at: LocationRef | None, layer: CellLayer | None = None) -> list[Spot]:
        """Here, or at a place. An object with no picture stands for the cells under it."""
        room, spot = self.locate(at)
        if layer is None and (_has_picture(spot) or (at is None and spot.cell)):
            return [spot]
        if layer is not None and room is not self.room:
            layer = next((one for one in room.tilemap.cell_layers if one.path == layer.path), None)
        cells = [room.cell_at(spot.center)]
        if spot.object is not None:
            cells = targets.cells_under(spot.object, room)
        usual = self.spot.layer if room is self.room else None
        return [targets.in_layer(room, cell, layer, usual) for cell in cells]


def _has_picture(spot: Spot) -> bool:
    return spot.body is not None or (spot.object is not None and spot.object.tile is not None)


@opcode
def warp(
    action: Action,
    to: LocationRef | None = None,
    *,
    room: str | None = None,
    map: str | None = None,
) -> None:
    if action.actor is not None:
        action.scene.behaviours.cut_short(action.actor)
        travel.warp(action.actor, action.room, to, room, map)


@opcode
def animate(
    action: Action,
    name: Clip | None = None,
    *,
    then: Literal["restore"] | Fill = "restore",
    at: LocationRef | None = None,
    layer: CellLayer | None = None,
) -> None:
    for spot in action.spots(at, layer):
        tile = targets.tile_at(spot)
        clip = name or (Clip.of_tile(tile) if tile and tile.animation else Clip("", (tile,), (0,)))
        ending = None if then == "restore" else then
        action.scene.animations.start(spot, clip, ending, action.scene.time_ms)


@opcode
def set_tile(
    action: Action, tile: Fill, *, at: LocationRef | None = None, layer: CellLayer | None = None
) -> None:
    for spot in action.spots(at, layer):
        targets.fill(spot, tile)


@opcode
def remove(
    action: Action, at: LocationRef | None = None, *, layer: CellLayer | None = None
) -> None:
    spot = action.locate(at)[1]
    whole = layer is None and (spot.object or spot.body)
    for each in [spot] if whole else action.spots(at, layer):
        targets.fill(each, Fill(None, 0))


@opcode
def set_(action: Action, flag: FlagName, value: Value = True) -> None:
    action.scene.flags[flag] = value


@opcode
def clear(action: Action, flag: FlagName) -> None:
    action.scene.flags.pop(flag, None)


@opcode
def toggle(action: Action, flag: FlagName) -> None:
    action.scene.flags[flag] = not action.scene.flags[flag]


@opcode
def add(action: Action, counter: FlagName, amount: int | float = 1) -> None:
    value = action.scene.flags[counter]
    action.scene.flags[counter] = (0 if isinstance(value, str) else value) + amount


@opcode
def if_(action: Action, flag: FlagName, test: Comparison | None = None, value: Value = 0) -> bool:
    held = action.scene.flags[flag]
    if test is None:
        return bool(held)
    alike = isinstance(held, str) == isinstance(value, str)
    return _COMPARISONS[test](held, value) if alike else test == "!="


@opcode
def unless(
    action: Action, flag: FlagName, test: Comparison | None = None, value: Value = 0
) -> bool:
    return not if_(action, flag, test, value)


@opcode
def once(action: Action) -> bool:
    done, key = action.scene.behaviours.done, (action.trigger, key_of(action.spot))
    first, done[key] = key not in done, action.spot
    return first


@opcode
def else_(action: Action) -> None:
    """Only a mark: the runner acts on it."""


@opcode
def push(action: Action, x: float, y: float) -> None:
    """A conveyor: for as long as the actor is on it. From a use or an exit, a throw."""
    actor, key = action.actor, key_of(action.spot)
    if actor is None:
        return
    if action.trigger in ("use", "exit"):
        launch(action, x, y)
    elif key in actor.senses.touching:
        actor.senses.pushes.pop(key, None)
        actor.senses.pushes[key] = _held_to_top_speed(x, y)


@opcode
def launch(action: Action, x: float, y: float) -> None:
    """A spring."""
    if (actor := action.actor) is None:
        return
    x, y = _held_to_top_speed(x, y)
    if isinstance(actor.steered_by, Platformer):
        actor.steered_by.launch(x, y)
    else:
        actor.senses.thrown = x, y
        actor.zone.alert[actor] = None


def _held_to_top_speed(x: float, y: float) -> Point:
    return min(max(x, -MAX_SPEED), MAX_SPEED), min(max(y, -MAX_SPEED), MAX_SPEED)


@opcode
def say(action: Action, *text: str) -> None:
    flags = action.scene.flags
    said = re.sub(r"\{(\w+)\}", lambda name: str(flags[name[1]]), " ".join(text))
    speaker: Any = action.spot.body
    if speaker is not None and action.actor is not None and action.trigger == "use":
        speaker.face(action.actor.center)
        speaker.pause(reading_ms(said))
    action.report("say", said)


def reading_ms(text: str) -> float:
    return 2000 + 50 * len(text)


@opcode
def emit(action: Action, name: str, value: Value | None = None) -> None:
    action.report("emit", name, value)


@opcode
def use(action: Action, at: LocationRef) -> None:
    """Set off another place's `on_use`, as a lever does a door's."""
    spot = action.locate(at)[1]
    for each in action.spots(at) if spot.cell else [spot]:
        action.scene.behaviours.queue("use", action.actor, each)
