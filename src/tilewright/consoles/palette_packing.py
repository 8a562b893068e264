"""The fewest palettes that hold every tile's colours.

This is bin packing in which items overlap, and is NP-hard. A greedy start is improved one palette
at a time by the kernel's search, until a lower bound is met or a fixed amount of work is spent.
No clock is read, so a picture gives the same palettes on every machine.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import reduce
from operator import and_

from tilewright.kernel.consoles import MOST_COLORS, MOST_PALETTES, cover_sets

ColorSet = frozenset[int]

# The work allowed for doing without one more palette, in comparisons of a set with a palette.
FULL_EFFORT = 150_000_000
_RESTARTS = 3


class PalettePacker:
    """A search for the fewest palettes of `capacity` colours. Inside, a set is a bit mask.

    `given` palettes come first, each as its colours and its number of spare slots. The search is
    for the sets that find no room in those.
    """

    def __init__(
        self, sets: Iterable[ColorSet], capacity: int, given: Sequence[tuple[ColorSet, int]] = ()
    ) -> None:
        self._given, largest = _fill(given, _without_subsets(sets))
        self._capacity = capacity
        self._colors = sorted(frozenset().union(*largest))
        bits = {color: 1 << at for at, color in enumerate(self._colors)}
        self._sets = [sum(bits[color] for color in each) for each in largest]
        self.fewest_possible = len(given) + (self._lower_bound() if largest or not given else 0)
        """No packing has fewer palettes. There may be none with so few."""
        self._best, self.complete = self._greedy() if largest or not given else ([], True)

    def __len__(self) -> int:
        return len(self._given) + len(self._best)

    @property
    def palettes(self) -> list[ColorSet]:
        """The best found. Unless `complete`, there are 64 and some sets are in none."""
        return self._as_colors(self._best)

    def improve(self, effort: int = FULL_EFFORT) -> None:
        while len(self) > self.fewest_possible and len(self._colors) <= MOST_COLORS:
            fewer = self._without_least_needed(self._best)
            # The search tends to succeed early or to stay stuck, so it starts afresh a few times.
            starts = [fewer] + [[0] * len(fewer)] * (_RESTARTS - 1)
            tries = (self._search(s, effort // _RESTARTS, seed) for seed, s in enumerate(starts))
            if not (found := next(filter(None, tries), None)):
                return
            self._best, self.complete = found, True

    def alternatives(self, count: int) -> Iterator[list[ColorSet]]:
        """Up to `count` other packings with as many palettes."""
        for seed in range(count if len(self._best) > 1 else 0):
            if not (found := self._search([0] * len(self._best), FULL_EFFORT // 100, seed)):
                return
            yield self._as_colors(found)

    def _search(self, start: list[int], effort: int, seed: int) -> list[int] | None:
        sets = len(self._sets)
        # A few sets have few arrangements, and trying them all many times over gains nothing.
        steps = min(effort // ((sets + 100) * len(start)), 20 * sets * sets)
        return cover_sets(self._sets, start, self._capacity, steps, seed)

    def _without_least_needed(self, palettes: list[int]) -> list[int]:
        dependants = [0] * len(palettes)
        for each in self._sets:
            holders = [at for at, palette in enumerate(palettes) if each & palette == each]
            if len(holders) == 1:
                dependants[holders[0]] += 1
        least = dependants.index(min(dependants))
        return palettes[:least] + palettes[least + 1 :]

    def _greedy(self) -> tuple[list[int], bool]:
        """Each set joins the palette to which it adds least. Also, whether all found room."""
        palettes, complete = [0], True
        for each in self._sets:
            fits = [
                ((each & ~palette).bit_count(), at)
                for at, palette in enumerate(palettes)
                if (each | palette).bit_count() <= self._capacity
            ]
            if fits:
                palettes[min(fits)[1]] |= each
            elif len(palettes) < MOST_PALETTES:
                palettes.append(each)
            else:
                complete = False
        return palettes, complete

    def _lower_bound(self) -> int:
        # A colour is in enough palettes to meet every colour that it shares a tile with.
        company: defaultdict[int, int] = defaultdict(int)
        for each in self._sets:
            for color in _members(each):
                company[color] |= each
        others = max(self._capacity - 1, 1)
        slots = sum(max(-((1 - met.bit_count()) // others), 1) for met in company.values())
        # Sets of which no two fit together take a palette each.
        apart: list[int] = []
        for each in self._sets:
            clashes = ((each | other).bit_count() > self._capacity for other in apart)
            if len(apart) <= MOST_PALETTES and all(clashes):
                apart.append(each)
        return max(-(-slots // self._capacity), len(apart), 1)

    def _as_colors(self, palettes: list[int]) -> list[ColorSet]:
        found = [frozenset(self._colors[at] for at in _members(each)) for each in palettes]
        return self._given + found


def _fill(
    given: Sequence[tuple[ColorSet, int]], sets: Iterable[ColorSet]
) -> tuple[list[ColorSet], list[ColorSet]]:
    """The given palettes once each set has joined the one that it adds least to, and the rest."""
    palettes, rest = [colors for colors, _ in given], []
    sizes = [len(colors) + spare for colors, spare in given]
    for each in sets:
        fits = [at for at, held in enumerate(palettes) if len(held | each) <= sizes[at]]
        if fits:
            palettes[min(fits, key=lambda at: len(each - palettes[at]))] |= each
        else:
            rest.append(each)
    return palettes, rest


def _members(bits: int) -> Iterator[int]:
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1


def _without_subsets(sets: Iterable[ColorSet]) -> Collection[ColorSet]:
    """Largest first. A set within another goes wherever that one goes."""
    kept: list[ColorSet] = []
    holders: defaultdict[int, int] = defaultdict(int)
    for each in sorted(set(sets), key=lambda each: (-len(each), sorted(each))):
        if each and not reduce(and_, (holders[color] for color in each)):
            for color in each:
                holders[color] |= 1 << len(kept)
            kept.append(each)
    return kept
