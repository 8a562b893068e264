"""The few values that all the parts of a scene share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from tilewright.model.layers import Layer
from tilewright.model.objects import MapObject
from tilewright.model.values import ColorLike
from tilewright.model.world import Room
from tilewright.scene.actor import Actor
from tilewright.scene.lights import Light


class Flags(dict[str, Any]):
    """Flags and counters, by name. One that was never set is 0."""

    def __missing__(self, name: str) -> Any:
        return 0


def _counted(method: Callable[..., object]) -> Any:
    def counting(hidden: "Hidden", *arguments: object) -> object:
        hidden.drops += 1
        return method(hidden, *arguments)

    return counting


class Hidden(set[Layer | MapObject]):
    """What views leave out. They look again when its length or `drops` has changed."""

    drops = 0
    """Rises whenever something may have been taken out, which could mask an addition."""

    remove, pop, clear = _counted(set.remove), _counted(set.pop), _counted(set.clear)
    difference_update, __isub__ = _counted(set.difference_update), _counted(set.__isub__)
    intersection_update, __iand__ = _counted(set.intersection_update), _counted(set.__iand__)
    symmetric_difference_update = _counted(set.symmetric_difference_update)
    __ixor__ = _counted(set.__ixor__)

    def discard(self, thing: object) -> None:
        if thing in self:  # A game may say so in every frame.
            self.remove(thing)


@dataclass(eq=False)
class GameState:
    """The values that a scene's parts share. `Scene` describes each, as a property of its name."""

    room: Room
    time_ms: float = 0
    hero: Actor | None = None
    flags: Flags = field(default_factory=Flags)
    data: dict[str, Any] = field(default_factory=dict)
    ambient: ColorLike | None = None
    lights: list[Light] = field(default_factory=list)
    hidden: Hidden = field(default_factory=Hidden)
    teleport_count: int = 0
    """Rises whenever the hero jumps to somewhere else, so that a camera can cut."""
