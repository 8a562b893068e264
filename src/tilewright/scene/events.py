"""What `Scene.update` reports."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from tilewright.motion.spots import Spot

if TYPE_CHECKING:
    from tilewright.scene.actor import Actor

Trigger = Literal["enter", "exit", "use", "touch"]
Kind = Trigger | Literal["say", "emit", "room", "animation", "arrived", "fell", "crushed"]


class Event(NamedTuple):
    """`name` is the text said, the name emitted, the room entered or the animation ended."""

    kind: Kind
    name: str = ""
    actor: Actor | None = None
    spot: Spot = Spot()
    value: Any = None
