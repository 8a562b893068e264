"""Points that an actor walks to, one after another."""

from dataclasses import dataclass
from typing import Literal

from tilewright.model.values import Cell

Repeat = Literal["once", "loop", "back"]


@dataclass
class Route:
    """`corners` are places for the box's top left. `goal` is kept to find the way again."""

    corners: list[Cell]
    speed: float
    repeat: Repeat = "once"
    index: int = 0
    goal: Cell | None = None
    diagonal: bool = False

    @property
    def leg(self) -> tuple[Cell, Cell]:
        """The corner before, and the one to go to."""
        return self.corners[self.index - 1], self.corners[self.index]

    def advance(self) -> bool:
        """Go on to the next corner. False at the end of a route that does not repeat."""
        self.index += 1
        if self.index < len(self.corners):
            return True
        if self.repeat == "back":
            self.corners = self.corners[::-1]
        self.index = int(self.repeat == "back" and len(self.corners) > 1)
        return self.repeat != "once"
