"""LDtk's auto-layer rules, as data."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilewright.errors import MapError
from tilewright.model.values import Pixel

# From the top bit down, a tile's order holds its rule, cell, flips and place in a stamp.
RULE_SHIFT, CELL_SHIFT = 49, 18
MAX_RULES, MAX_STAMP = 2**14 - 1, 2**16
MAX_OCTAVES, MAX_NOISE_SCALE = 16, 1024


class StampTile(NamedTuple):
    """A tile, and its pixels from the cell that places it, before any flip."""

    id: int
    dx: int
    dy: int


class Stamp(NamedTuple):
    """Tiles that are placed together. `hides` if no later rule need act on the cell."""

    tiles: tuple[StampTile, ...]
    hides: bool


class Noise(NamedTuple):
    seed: int
    scale: float
    octaves: int


@dataclass(frozen=True, kw_only=True)
class AutoRule:
    """One rule. `rank` counts from the last rule of the layer, whose tiles are drawn first."""

    uid: int
    rank: int
    pattern: tuple[tuple[int, int, int], ...]
    """Each tested cell's x and y from the centre, with LDtk's number for the test."""
    outside: int | None
    stamps: tuple[Stamp, ...]
    chance: float
    opacity: float
    locks: bool
    flip_x: bool
    flip_y: bool
    modulo: tuple[int, int]
    phase: tuple[int, int]
    checker: Literal["None", "Horizontal", "Vertical"]
    jitter_low: Pixel
    jitter_high: Pixel
    noise: Noise | None

    @property
    def radius(self) -> int:
        return max((max(abs(x), abs(y)) for x, y, _ in self.pattern), default=0)

    @property
    def reach(self) -> int:
        """The most pixels that a tile can be from its cell."""
        offsets = (each for stamp in self.stamps for tile in stamp.tiles for each in tile[1:])
        jitter = max(map(abs, (*self.jitter_low, *self.jitter_high)))
        return max(map(abs, offsets), default=0) + jitter


class RuleGroup(NamedTuple):
    uid: int
    rules: tuple[AutoRule, ...]
    is_active: bool
    is_optional: bool
    biomes: frozenset[str]
    needs_all_biomes: bool

    def applies(self, options: Collection[int], biomes: Collection[object] | None) -> bool:
        """`biomes` is `None` for a level that has no such field."""
        if self.is_active and self.biomes and biomes is not None:
            test = all if self.needs_all_biomes else any
            return test(each in biomes for each in self.biomes)
        return (self.is_active and not self.is_optional) or self.uid in options


@dataclass(eq=False)
class RuleSet:
    """A layer's rules, which all levels share. They are read when they are first needed."""

    read_groups: Callable[[list[MapError] | None], list[RuleGroup]]
    """Raises a fault, or adds every one to a list."""
    value_groups: dict[int, int]
    """The group of each IntGrid value."""
    version: tuple[int, ...]
    gradients: NDArray[np.float64]

    @cached_property
    def groups(self) -> list[RuleGroup]:
        return self.read_groups(None)


def gradient_table(pairs: ArrayLike | None) -> NDArray[np.float64]:
    """The 256 vectors of the noise. Ours are as LDtk's are: unit vectors in space, seen flat."""
    if pairs is None:
        return _own_gradients().copy()
    try:
        table = np.array(pairs, np.float64, order="C")
    except (TypeError, ValueError):
        table = np.zeros(0)
    if table.shape != (256, 2) or not np.isfinite(table).all():
        raise ValueError("gradients must be 256 pairs of numbers")
    return table


@cache
def _own_gradients() -> NDArray[np.float64]:
    """Points spread evenly over a sphere, in a scrambled order."""
    index = (np.arange(256) ** 2 * 74 + np.arange(256) * 167 + 13) % 256
    radius, angle = np.sqrt(1 - ((index + 0.5) / 128 - 1) ** 2), index * np.pi * (3 - 5**0.5)
    # Rounded, so that every machine's sine gives the same table.
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)]).round(6)
