"""What `Scene.update` reports, and the problems that it meets."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from tilewright.errors import MapError
from tilewright.motion.spots import Spot

if TYPE_CHECKING:
    from tilewright.scene.actor import Actor

Trigger = Literal["enter", "exit", "use", "touch"]
Kind = Literal[Trigger, "say", "emit", "room", "animation", "arrived", "fell", "crushed"]


class Event(NamedTuple):
    """`name` is the text said, the name emitted, the room entered or the animation ended."""

    kind: Kind
    name: str = ""
    actor: Actor | None = None
    spot: Spot = Spot()
    value: Any = None


class Journal:
    """The events and problems that are waiting for the game to hear of them."""

    def __init__(self, strict: bool) -> None:
        self.events: list[Event] = []
        self.problems: list[MapError] = []
        self._strict = strict

    def report(self, event: Event) -> None:
        self.events.append(event)

    def take_events(self) -> list[Event]:
        events, self.events = self.events, []
        return events

    def complain(self, error: MapError) -> None:
        """Never raises, so that no room is left half loaded and no frame half run."""
        if all(str(error) != str(known) for known in self.problems):
            self.problems.append(error)

    def raise_first_problem(self) -> None:
        if self._strict and self.problems:
            raise self.problems.pop(0)
