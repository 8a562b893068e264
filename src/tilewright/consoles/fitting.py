"""From cells of colour codes to tiles, palettes and a map entry for each cell."""

from collections import Counter
from itertools import chain
from typing import NamedTuple

import numpy as np

from tilewright.consoles.diagnostics import ExportDiagnostics
from tilewright.consoles.options import ExportOptions
from tilewright.consoles.palette_order import BACKDROP, CLEAR, INDEX_ZERO, Arrangement, arrange
from tilewright.consoles.palette_packing import FULL_EFFORT, ColorSet, PalettePacker
from tilewright.consoles.planes import Mask, Numbers
from tilewright.consoles.report import COLOR_GUIDELINE, Usage
from tilewright.consoles.tile_shapes import TileShapes
from tilewright.formats.console.encoding import Codes, Entries, Tiles
from tilewright.formats.console.machines import Machine

_MOST_ENTRIES = 1 << 16
_BACKDROPS_TRIED = 6
_PACKINGS_TRIED = 5


class TileFit(NamedTuple):
    """Tiles, palettes and map entries that a machine can hold."""

    tiles: Tiles
    palettes: Codes
    entries: Entries
    """One for each cell."""
    backdrop: int | None


class TileFitter:
    """A search for the `TileFit` of `codes[cell, y, x]`, which reports cells that cannot fit."""

    def __init__(
        self,
        machine: Machine,
        options: ExportOptions,
        codes: Codes,
        priority: Mask,
        diagnostics: ExportDiagnostics,
    ) -> None:
        self._machine, self._options, self._diagnostics = machine, options, diagnostics
        self._codes, self._priority = codes, priority
        self._sets: list[ColorSet] = []
        self._tiles_allowed = _allowed(machine.tiles, options.first_tile, options.max_tiles)
        self._palettes_allowed = _allowed(
            machine.palettes, options.first_palette, options.max_palettes
        )

    def fit(self, floor: Mask, backdrop: int | None) -> TileFit | None:
        """Add the budget to the report. Gives `None` if anything is over it.

        Cells of the `floor` have nothing but the backdrop behind them, so they get its colour for
        free. A `backdrop` of `None` is chosen to save palettes.
        """
        machine, report = self._machine, self._diagnostics.report
        colors = int(np.count_nonzero(np.unique(self._codes) < CLEAR))
        counts = _colors_in_each(self._codes)
        # Cells that are beyond any backdrop's help take no further part, which spares photographs.
        crowded = counts > machine.slots
        codes = np.where(crowded[:, None, None], CLEAR, self._codes)
        if self._refuse_vast(codes):
            return None
        self._sets = [frozenset(cell.ravel().tolist()) - INDEX_ZERO for cell in codes]
        backdrop, packer = self._pack(floor, backdrop)
        free = floor[:, None, None] & (self._codes == backdrop)
        counts -= free.max(axis=(1, 2))
        self._check_cells(counts)
        self._check_palettes(self._sets_with(floor, backdrop), packer)
        shapes = TileShapes(
            np.where(free & (codes != CLEAR), BACKDROP, codes), bool(machine.flip_bits)
        )
        tiles = Usage("tiles", len(shapes), self._tiles_allowed, at_least=True)
        needed = len(packer) if packer.complete else max(packer.fewest_possible, len(packer) + 1)
        partial = not packer.complete or int(counts.max()) > machine.own_colors
        palettes = Usage("palettes", needed, self._palettes_allowed, at_least=partial)
        fit = None
        if report.fits and tiles.used <= 2 * machine.tiles:
            fit = self._assemble(shapes, self._arrange(shapes, packer), backdrop)
            tiles = Usage("tiles", len(fit.tiles), self._tiles_allowed)
            palettes = palettes._replace(used=len(fit.palettes))
        shape_of = np.array([variant.shape for variant in shapes.variants])[shapes.variant_of]
        self._check_tiles(tiles, fit.entries.tile if fit else shape_of)
        room = self._palettes_allowed * machine.own_colors + machine.transparent
        report.usage += [
            tiles,
            palettes,
            Usage("colours", colors, room),
            Usage("colours a cell", int(counts.max()), machine.own_colors),
            Usage("colours a tileset", colors, COLOR_GUIDELINE, guideline=True),
        ]
        return fit if report.fits else None

    def _sets_with(self, floor: Mask, backdrop: int | None) -> list[ColorSet]:
        """The colours that each cell needs of its palette."""
        pairs = zip(self._sets, floor.tolist(), strict=True)
        return [colors - {backdrop} if free else colors for colors, free in pairs]

    def _pack(self, floor: Mask, backdrop: int | None) -> tuple[int | None, PalettePacker]:
        capacity = self._machine.own_colors
        packers = {}
        for color in self._backdrops(floor) if backdrop is None else [backdrop]:
            sets = self._sets_with(floor, color)
            packers[color] = PalettePacker(
                (each for each in sets if len(each) <= capacity), capacity
            )
        # A quick trial at every backdrop, then a long one at those that might still do better.
        for effort in FULL_EFFORT // 30, FULL_EFFORT // len(packers):
            for packer in packers.values():
                if packer.fewest_possible < min(map(len, packers.values())):
                    packer.improve(effort)
        best = min(packers, key=lambda color: len(packers[color]))
        if len(packers) > 1 and len(packers[best]) > self._palettes_allowed:
            packers[best].improve()
        return best, packers[best]

    def _backdrops(self, floor: Mask) -> list[int | None]:
        """The likeliest first: a colour in every crowded cell, then in the most sets of colours."""
        sets = {colors for colors, free in zip(self._sets, floor, strict=True) if free}
        crowded = Counter(chain(*(s for s in sets if len(s) == self._machine.slots)))
        spread = Counter(chain(*sets))
        ranked = sorted(spread, key=lambda color: (-crowded[color], -spread[color], color))
        likely = [color for color in ranked if crowded[color] == crowded[ranked[0]]]
        return [*likely[:_BACKDROPS_TRIED]] or [None]

    def _arrange(self, shapes: TileShapes, packer: PalettePacker) -> Arrangement:
        machine = self._machine
        blank: list[int | None] = [CLEAR] * machine.transparent + [None] * machine.own_colors
        if machine.grey:  # Index and shade are the same, as Game Boy tools expect.
            return Arrangement(shapes.variants, packer.palettes, range(machine.slots), 0)
        packings = chain([packer.palettes], packer.alternatives(_PACKINGS_TRIED))
        best = arrange(shapes.variants, packings, blank)
        enough = len(shapes) if self._options.fewest == "tiles" else self._tiles_allowed
        for spare in range(1, self._palettes_allowed - len(packer) + 1):
            if best.tile_count <= enough or len(shapes) > enough:
                break
            roomier = arrange(shapes.variants, [packer.palettes + [frozenset()] * spare], blank)
            best = min(best, roomier, key=lambda each: each.tile_count)
        return best

    def _assemble(self, shapes: TileShapes, arranged: Arrangement, backdrop: int | None) -> TileFit:
        in_use = arranged.palettes
        palette_numbers = {key: number for number, key in enumerate(in_use)}
        chosen = [arranged.choices[variant] for variant in shapes.variant_of]
        keys = [
            (shapes.variants[variant].shape, choice.slots)
            for variant, choice in zip(shapes.variant_of, chosen, strict=True)
        ]
        # In order of appearance, but a blank tile is first: zeroed video memory then shows it.
        order = sorted(dict.fromkeys(keys), key=lambda key: any(key[1]))
        numbers = {key: number for number, key in enumerate(order)}
        tiles = np.array([np.array(slots, np.uint8)[shapes.regions[s]] for s, slots in order])
        entries = Entries(
            np.array([numbers[key] for key in keys]),
            np.array([palette_numbers[choice.palette] for choice in chosen]),
            np.array([flips[c.colors] for flips, c in zip(shapes.flips_of, chosen, strict=True)]),
            self._priority,
        )
        palettes = np.array([[color or 0 for color in row] for row in in_use.values()], np.uint16)
        palettes[palettes >= CLEAR] = backdrop or 0
        if not self._machine.transparent and self._priority.any():
            _spare_index_zero(tiles, palettes, entries)
        return TileFit(tiles, palettes, entries, backdrop)

    def _refuse_vast(self, codes: Codes) -> bool:
        """Stop early if there are more distinct cells than any machine has map entries."""
        numbers: dict[bytes, int] = {}
        number_of = np.array([numbers.setdefault(cell.tobytes(), len(numbers)) for cell in codes])
        if len(numbers) <= _MOST_ENTRIES:
            return False
        least = -(-len(numbers) // (4 * self._machine.palettes))
        tiles = Usage("tiles", least, self._tiles_allowed, at_least=True)
        self._check_tiles(tiles, number_of)
        self._diagnostics.report.usage.append(tiles)
        return True

    def _check_cells(self, counts: Numbers) -> None:
        machine = self._machine
        besides = " besides the backdrop" * machine.transparent
        self._diagnostics.refuse_cells(
            counts > machine.own_colors,
            lambda cell: (
                f"it has {counts[cell]} colours{besides}, and the limit on the {machine.title} "
                f"is {machine.own_colors}"
            ),
            "Use fewer colours in each 8x8 cell.",
        )

    def _check_palettes(self, sets: list[ColorSet], packer: PalettePacker) -> None:
        """Blame the cells that are left over when the most useful palettes are kept."""
        allowed, capacity = self._palettes_allowed, self._machine.own_colors
        if len(packer) <= allowed:
            return
        homeless: Counter[ColorSet] = Counter()
        for colors, uses in zip(sets, self._diagnostics.uses().tolist(), strict=True):
            homeless[colors] += max(uses, 1)
        palettes = packer.palettes
        for _ in range(allowed):
            kept = max(palettes, key=lambda held: sum(n for s, n in homeless.items() if s <= held))
            homeless = Counter({s: uses for s, uses in homeless.items() if not s <= kept})
        needed = f"{len(packer)}" if packer.complete else f"more than {len(packer)}"
        self._diagnostics.refuse_cells(
            np.array([colors in homeless and len(colors) <= capacity for colors in sets]),
            lambda _: (
                f"its colours fit in no palette: the art needs {needed} palettes of {capacity} "
                f"colours, and the limit is {allowed}"
            ),
            "Repaint such cells with colours that other cells use together.",
        )

    def _check_tiles(self, tiles: Usage, tile_of: Numbers) -> None:
        """Blame the least used tiles, and of those the last."""
        uses = np.bincount(tile_of, self._diagnostics.uses())
        self._diagnostics.refuse_cells(
            np.isin(tile_of, np.argsort(-uses, kind="stable")[tiles.allowed :]),
            lambda _: (
                f"there is no room for its tile: the art needs {'at least ' * tiles.at_least}"
                f"{tiles.used} tiles, and the limit is {tiles.allowed}"
            ),
            "Repeat more cells, export fewer layers, or leave animations out with --still.",
        )


def _allowed(total: int, first: int, most: int | None) -> int:
    return min(total - first, most or total)


def _colors_in_each(codes: Codes) -> Numbers:
    ordered = np.sort(codes.reshape(len(codes), -1))
    counts: Numbers = 1 + (ordered[:, 1:] != ordered[:, :-1]).sum(axis=1)
    counts[ordered[:, -1] == CLEAR] -= 1
    return counts


def _spare_index_zero(tiles: Tiles, palettes: Codes, entries: Entries) -> None:
    """Sprites show through index 0 despite priority, so swap it with the index least in the way."""
    raised = tiles[entries.tile[entries.priority]]
    rarest = int(np.bincount(raised.ravel(), minlength=palettes.shape[1]).argmin())
    swap = np.arange(palettes.shape[1], dtype=np.uint8)
    swap[[0, rarest]] = rarest, 0
    tiles[:], palettes[:] = swap[tiles], palettes[:, swap]
