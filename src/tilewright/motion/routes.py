"""Points that a body goes to, one after another."""

from dataclasses import dataclass
from typing import Literal

from tilewright.model.values import Pixel

Repeat = Literal["once", "loop", "back"]
"""What a route does at its end: stop, go on to its first corner, or turn back."""


@dataclass
class Route:
    """A patrol or a path. `corners` are places for the box's top left."""

    corners: list[Pixel]
    """The world pixels that the box's top left goes through."""
    speed: float
    """The speed, in pixels a second."""
    repeat: Repeat = "once"
    """What happens at the last corner."""
    index: int = 0
    """The index of the corner that it is going to."""
    goal: Pixel | None = None
    """Where a path leads, which is kept to find the way again."""
    diagonal: bool = False
    """Whether a path may cut across corners when it is found again."""

    @property
    def _leg(self) -> tuple[Pixel, Pixel]:
        """The corner before, and the one to go to."""
        return self.corners[self.index - 1], self.corners[self.index]

    def _advance(self) -> bool:
        """Go on to the next corner. False at the end of a route that does not repeat."""
        self.index += 1
        if self.index < len(self.corners):
            return True
        if self.repeat == "back":
            self.corners = self.corners[::-1]
        self.index = int(self.repeat == "back" and len(self.corners) > 1)
        return self.repeat != "once"
