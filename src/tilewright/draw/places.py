"""Where sprites and layers go in the order of drawing."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from tilewright.model.layers import Layer


class Under(NamedTuple):
    """A sprite's place: its usual one, but lower than a layer."""

    layer: Layer


@dataclass(frozen=True)
class Over:
    """A sprite's place: over a layer or sorted with it, whatever other layers share its name."""

    layer: Layer


class Plane(Enum):
    """A sprite's place: over the layers of the upper plane, such as bridges."""

    UPPER = 1


Slot = str | Under | Over | Plane | None
"""A sprite's place. A string is a layer's name; `None` is the lower plane's usual place."""


class Depth(NamedTuple):
    """A place in the order of drawing that rooms share, so that their layers interleave.

    `stage` is where it is among the two planes of sprites, and `slot` orders the layers of a stage.
    """

    stage: int
    slot: int = 0


UNDER_SPRITES, BETWEEN_PLANES, OVER_ALL = 1, 3, 5
LOWER, UPPER, INTERFACE = Depth(2), Depth(4), Depth(6)
