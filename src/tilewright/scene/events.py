"""What `Scene.update` reports, and the problems that it meets."""

from typing import Any, Literal, NamedTuple

from tilewright.errors import MapError
from tilewright.model.keywords import Trigger
from tilewright.scene.actor import Actor, Spot

EventKind = Literal[
    Trigger, "say", "emit", "room", "animation", "arrived", "blocked", "fell", "crushed"
]
"""What an `Event` tells of."""


class Event(NamedTuple):
    """Something that happened in an update."""

    kind: EventKind
    """What happened."""
    name: str = ""
    """The text said, the name emitted, the room entered or the animation ended."""
    actor: Actor | None = None
    """The actor that it happened to, or that set it off."""
    spot: Spot = Spot()
    """The cell, object or actor where it happened."""
    value: Any = None
    """The value that `emit` or a game's own opcode gave."""

    @property
    def reading_ms(self) -> float:
        """How long to show the text of a `say`. The speaker stands still for as long."""
        return 2000 + 50 * len(self.name)


class EventQueue:
    """The events and problems that are waiting for the game to hear of them."""

    def __init__(self, strict: bool) -> None:
        self.events: list[Event] = []
        self.problems: list[MapError] = []
        self._strict = strict

    def report(self, event: Event) -> None:
        self.events.append(event)

    def take(self) -> list[Event]:
        events, self.events = self.events, []
        return events

    def error(self, error: MapError) -> None:
        """Note a problem. Never raises, so that no room or frame is left half done."""
        if all(str(error) != str(known) for known in self.problems):
            self.problems.append(error)

    def raise_first_problem(self) -> None:
        if self._strict and self.problems:
            raise self.problems.pop(0)
