"""The few values that all the parts of a scene share."""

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


class Hidden(set[Layer | MapObject]):
    """What views leave out. They look again when its length or `drops` has changed."""

    drops = 0
    """Rises when the scene takes out a room's things, which could mask what the game adds."""


@dataclass(eq=False)
class GameState:
    """`Scene` shows each of these as a property of the same name, and describes it there."""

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
