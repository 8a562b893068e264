"""The order of colours within palettes, chosen so that recoloured cells share a tile.

Packing has given each variant a home: a palette with room for its colours. Here each in turn takes
an existing tile of its shape if any palette can be made to show it rightly, using spare slots if
need be; otherwise it gets a new tile at home. The best of many orders of turns is kept.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from tilewright.consoles.palette_packing import ColorSet
from tilewright.consoles.tile_shapes import Colors, Variant

# Beyond any machine's colour codes. Both are index 0, but the backdrop may take other slots too.
CLEAR = 0x8000
BACKDROP = 0x8001
INDEX_ZERO = frozenset({CLEAR, BACKDROP})
BARRED = 0x8002  # In a slot that may be neither used nor filled.

Slots = tuple[int, ...]  # A tile: the index that each region of its shape has.
PaletteSlots = Sequence[int | None]  # A palette: each slot's colour, if it has one yet.

_MOST_ATTEMPTS = 60
# These two keep a shape with thousands of variants from taking quadratic time.
_RECENT_TILES = 32
_LOOK_AHEAD = 16
_EFFORT = 40_000  # Trials of a tile with a palette, after which no new attempt starts.


class Choice(NamedTuple):
    """The tile and palette that show one variant."""

    slots: Slots
    palette: int
    colors: Colors


class Start(NamedTuple):
    """What there is before any variant is placed."""

    blank: PaletteSlots
    """A new palette."""
    palettes: Sequence[PaletteSlots]
    tiles: Mapping[int, Sequence[Slots]]
    """By shape."""


class _Palette:
    def __init__(self, slots: PaletteSlots) -> None:
        self.slots = list(slots)
        self.placed = {color: slots.index(color) for color in slots if color is not None}
        if CLEAR in self.placed:
            self.placed[BACKDROP] = self.placed[CLEAR]
        self.owed: Counter[int] = Counter()
        """Colours without a slot yet, and how many variants count on each."""

    def free_slots(self) -> list[int]:
        return [slot for slot, color in enumerate(self.slots) if color is None]

    def promise(self, colors: Colors, variants: int) -> None:
        for color in colors:
            if color not in self.placed:
                self.owed[color] += variants
                if not self.owed[color]:
                    del self.owed[color]

    def shows(self, slot: int, color: int) -> bool:
        held = self.slots[slot]
        return held == color or (held == CLEAR and color == BACKDROP)

    def has_room_for(self, colors: Colors) -> bool:
        strangers = sum(color not in self.placed and color not in self.owed for color in colors)
        return strangers <= self.spare()

    def spare(self) -> int:
        return self.slots.count(None) - len(self.owed)

    def cost(self, slots: Slots, colors: Colors) -> tuple[int, int] | None:
        """The spare slots, and all the slots, that it takes to show a tile in those colours."""
        spare = taken = 0
        for slot, color in zip(slots, colors, strict=True):
            if self.slots[slot] is None and color != CLEAR:
                taken += 1
                spare += color not in self.owed
            elif not self.shows(slot, color):
                return None
        return (spare, taken) if spare <= self.spare() else None

    def put(self, slot: int, color: int) -> None:
        if self.slots[slot] is None:
            self.slots[slot] = color
            self.placed.setdefault(color, slot)
            self.owed.pop(color, None)


class Arrangement:
    """Palettes in order, and a tile and palette for every variant."""

    def __init__(
        self,
        variants: Sequence[Variant],
        packing: Sequence[ColorSet],
        start: Start,
        seed: int,
    ) -> None:
        self._variants, self._random = variants, random.Random(seed)
        every = [*start.palettes, *[start.blank] * (len(packing) - len(start.palettes))]
        self._palettes = [_Palette(slots) for slots in every]
        self._homes = [self._find_home(variant, packing) for variant in variants]
        self.choices: dict[int, Choice] = {}
        self.tile_count, self.work = 0, len(variants) * len(packing)
        """The count is of new tiles."""
        families = defaultdict(list)
        for index in self._shuffled(range(len(variants))):
            families[variants[index].shape].append(index)
        # A shape with one variant has nothing to share, so it takes the slots that are left.
        for shape in sorted(families, key=lambda s: len(families[s]) == 1 and s not in start.tiles):
            self._place(families[shape], start.tiles.get(shape, ()))

    def _shuffled(self, items: Iterable[int]) -> list[int]:
        # Python promises the same numbers in every version for `random()` alone.
        return sorted(items, key=lambda _: self._random.random())

    def _find_home(self, variant: Variant, packing: Sequence[ColorSet]) -> int:
        colors = set(variant.orders[0]) - INDEX_ZERO
        home = self._shuffled(at for at, held in enumerate(packing) if colors <= held)[0]
        self._palettes[home].promise(variant.orders[0], 1)
        return home

    def _place(self, family: list[int], given: Sequence[Slots]) -> None:
        tiles = dict.fromkeys(given)
        self.tile_count -= len(tiles)
        for turn, index in enumerate(family):
            variant = self._variants[index]
            self._palettes[self._homes[index]].promise(variant.orders[0], -1)
            waiting = family[turn + 1 : turn + 1 + _LOOK_AHEAD]
            choice = self._reuse(variant, tiles) or self._new_tile(index, waiting)
            for slot, color in zip(choice.slots, choice.colors, strict=True):
                self._palettes[choice.palette].put(slot, color)
            tiles[choice.slots] = None
            self.choices[index] = choice
        self.tile_count += len(tiles)

    def _reuse(self, variant: Variant, tiles: dict[Slots, None]) -> Choice | None:
        ways, recent = [], list(islice(reversed(tiles), _RECENT_TILES))
        for number, palette in enumerate(self._palettes):
            if palette.has_room_for(variant.orders[0]):
                for colors in variant.orders:
                    as_placed = tuple(palette.placed.get(color, -1) for color in colors)
                    for slots in recent + [as_placed] * (as_placed in tiles):
                        if cost := palette.cost(slots, colors):
                            ways.append(
                                (cost, self._random.random(), Choice(slots, number, colors))
                            )
                    self.work += len(recent)
        return min(ways)[-1] if ways else None

    def _new_tile(self, index: int, waiting: list[int]) -> Choice:
        """Colours that have no slot yet take those that best suit the variants still waiting."""
        number, colors = self._homes[index], self._variants[index].orders[0]
        home = self._palettes[number]
        others = [other for other in waiting if self._homes[other] != number]
        for region, color in enumerate(colors):
            if color not in home.placed:
                free = self._shuffled(home.free_slots()) if waiting else home.free_slots()
                appeal = [
                    sum(self._suits(other, region, slot) for other in others) for slot in free
                ]
                home.put(free[appeal.index(max(appeal))], color)
        return Choice(tuple(home.placed[color] for color in colors), number, colors)

    def _suits(self, index: int, region: int, slot: int) -> int:
        palette, color = self._palettes[self._homes[index]], self._variants[index].orders[0][region]
        return 2 if palette.shows(slot, color) else palette.slots[slot] is None


def arrange(
    variants: Sequence[Variant], packings: Iterable[Sequence[ColorSet]], start: Start
) -> Arrangement:
    """The arrangement with the fewest tiles found for any of the packings."""
    shapes = len({variant.shape for variant in variants} - start.tiles.keys())
    best: Arrangement | None = None
    for packing in packings:
        work = 0
        for seed in range(_MOST_ATTEMPTS):
            attempt = Arrangement(variants, packing, start, seed)
            if best is None or attempt.tile_count < best.tile_count:
                best = attempt
            if best.tile_count == shapes:
                return best
            if (work := work + attempt.work) > _EFFORT:
                break
    assert best is not None
    return best
