"""The rules that apply to one LDtk layer, compiled for the kernel."""

from collections.abc import Iterator, Sequence

import numpy as np

from tilewright.autotile.auto_rules import RULE_SHIFT, AutoRule, Noise, RuleSet
from tilewright.kernel.autotile import (
    PatternInput,
    PatternLayer,
    PatternRule,
    PatternTest,
    append_run,
    settle_tiles,
)
from tilewright.model.cells import Cells
from tilewright.model.loose_tiles import PLACED, PlacedTiles
from tilewright.model.values import Rect

_ANY_VALUE, _PER_GROUP = 1_000_001, 1000  # In a pattern.

_EVERYWHERE = -(2**30), -(2**30), 2**31 - 1, 2**31 - 1


class AutoProgram:
    """A layer's rules, compiled.

    `radius` is the most cells that a pattern looks away, and `reach` that a tile lands away.
    """

    def __init__(
        self,
        rule_set: RuleSet,
        rules: Sequence[AutoRule],
        *,
        seed: int,
        area: Rect,
        cell_side: int,
        tile_side: int,
        first_id: int,
        saved: PlacedTiles,
        saved_reach: int,
    ) -> None:
        self._area, self._side, self._fills_cells = area, cell_side, cell_side == tile_side
        sides, groups = (cell_side, tile_side), _group_table(rule_set)
        self._kernel = PatternLayer(seed, area.w, sides, groups, rule_set.gradients, saved)
        _compile(rule_set, rules, first_id, self._kernel)
        pixels = max((rule.reach for rule in rules), default=0) + abs(cell_side - tile_side)
        self.radius = max((rule.radius for rule in rules), default=0)
        self.reach = max(-(-pixels // cell_side), saved_reach)

    def match(
        self, window: Rect, sources: Rect, now: PatternInput, first: PatternInput | None, most: int
    ) -> PlacedTiles | None:
        """The tiles that the cells of `sources` place; `None` if there are more than `most`."""
        room = 3 * sources.w * sources.h
        while True:
            placed = np.empty(min(room, most), PLACED)
            if (count := self._kernel.match(window, sources, now, first, placed)) is not None:
                return placed[:count]
            if room >= most:
                return None
            room *= 4

    def settle(self, placed: PlacedTiles, area: Rect, cells: Cells) -> PlacedTiles:
        """Fill the `cells` of an area from some tiles, and return those left loose there."""
        grid = area.overlap(self._area) if self._fills_cells else None
        filled = cells if grid == area else np.zeros((grid.h, grid.w) if grid else 0, np.uint32)
        count = settle_tiles(placed, self._side, area, grid or (0, 0, 0, 0), filled)
        if grid and filled is not cells:
            cells[grid.slices_in(area)] = filled
        return _copy_of(placed[:count])


def _group_table(rule_set: RuleSet) -> list[int]:
    """By value, one more than its group; or nothing if no rule asks."""
    tests = (test for group in rule_set.groups for rule in group.rules for *_, test in rule.pattern)
    if not any(_PER_GROUP <= abs(test) != _ANY_VALUE for test in tests):
        return []
    values = range(max(rule_set.value_groups, default=0) + 1)
    return [rule_set.value_groups.get(value, -1) + 1 for value in values]


def _compile(
    rule_set: RuleSet, rules: Sequence[AutoRule], first_id: int, program: PatternLayer
) -> None:
    for rule in rules:
        stamps = [
            (append_run(program.tiles, ((x, y, first_id + id) for id, x, y in tiles)), hides)
            for tiles, hides in rule.stamps
        ]
        (low_x, low_y), (high_x, high_y) = rule.jitter_low, rule.jitter_high
        noise = rule.noise or Noise(0, 0, 0)
        program.rules.append(
            PatternRule(
                order=rule.rank << RULE_SHIFT,
                opacity=rule.opacity,
                percent=rule.chance * 100,
                noise_scale=noise.scale,
                tests=append_run(program.tests, _tests(rule_set, rule)),
                stamps=append_run(program.stamps, stamps),
                uid=rule.uid,
                flips=rule.flip_x | rule.flip_y << 1,
                first_flip_only=rule.locks or rule_set.version < (1, 3, 0),
                flip_seeds=rule_set.version >= (1, 3, 4),
                always_locks=rule.locks,
                modulo_x=rule.modulo[0],
                modulo_y=rule.modulo[1],
                phase_x=rule.phase[0],
                phase_y=rule.phase[1],
                checker_x=rule.checker == "Horizontal",
                checker_y=rule.checker == "Vertical",
                jitter_x=low_x,
                jitter_y=low_y,
                jitter_width=high_x - low_x + 1,
                jitter_height=high_y - low_y + 1,
                noise_seed=noise.seed,
                noise_octaves=noise.octaves,
            )
        )


def _tests(rule_set: RuleSet, rule: AutoRule) -> Iterator[PatternTest]:
    # Demands come before refusals, since they rule out more cells.
    for x, y, test in sorted(rule.pattern, key=lambda each: each[2] < 0):
        wanted, negated, outside, of_group = abs(test), test < 0, rule.outside, False
        if wanted == _ANY_VALUE:
            wanted, negated = 0, not negated
        elif wanted >= _PER_GROUP:
            wanted, of_group = wanted // _PER_GROUP, True
            outside = None if outside is None else rule_set.value_groups.get(outside, -1) + 1
        passes_outside = outside is not None and (outside == wanted) != negated
        yield PatternTest(x, y, wanted, of_group, negated, passes_outside)


def settled(tiles: PlacedTiles, cells: Cells, side: int) -> PlacedTiles:
    """Move tiles of a cell's size into a whole layer's `cells`, and return the rest.

    Loose tiles are drawn after the cells, so a cell takes only the first tile to touch it.
    """
    loose, (height, width) = _copy_of(tiles), cells.shape
    count = settle_tiles(loose, side, _EVERYWHERE, (0, 0, width, height), cells)
    return _copy_of(loose[:count])


def _copy_of(tiles: PlacedTiles) -> PlacedTiles:
    return tiles.view(np.int64).copy().view(PLACED)  # NumPy copies records field by field.
