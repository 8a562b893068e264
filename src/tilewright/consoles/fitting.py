"""From cells of colour codes to tiles, palettes and a map entry for each cell."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import chain

import numpy as np

from tilewright.consoles.assembly import TileFit, assemble
from tilewright.consoles.colors import name_of
from tilewright.consoles.diagnostics import ExportDiagnostics
from tilewright.consoles.earlier_entries import repeat_entries
from tilewright.consoles.given import Given, room_for
from tilewright.consoles.indexed import IndexedCells, OrderLost
from tilewright.consoles.options import ExportOptions
from tilewright.consoles.palette_order import (
    BACKDROP,
    BARRED,
    CLEAR,
    INDEX_ZERO,
    Arrangement,
    PaletteSlots,
    Start,
    arrange,
)
from tilewright.consoles.palette_packing import FULL_EFFORT, ColorSet, PalettePacker
from tilewright.consoles.planes import Coloring, Mask, Numbers
from tilewright.consoles.report import COLOR_GUIDELINE, Usage
from tilewright.consoles.tile_shapes import TileShapes
from tilewright.formats.console.encoding import Codes, Tiles, color_codes, mirrored
from tilewright.formats.console.machines import Machine

_MOST_ENTRIES = 1 << 16
_BACKDROPS_TRIED = 6
_PACKINGS_TRIED = 5
_WHITE = 255, 255, 255


class TileFitter:
    """A search for the `TileFit` of `codes[cell, y, x]`, which reports cells that cannot fit."""

    def __init__(
        self,
        machine: Machine,
        options: ExportOptions,
        given: Given,
        codes: Codes,
        priority: Mask,
        diagnostics: ExportDiagnostics,
    ) -> None:
        self._machine, self._options, self._diagnostics = machine, options, diagnostics
        self._given, self._codes, self._priority = given, codes, priority
        self._clear, self._sets = codes == CLEAR, list[ColorSet]()
        # A picture, unlike a map, may be meant for sprites, whose index 0 is always transparent.
        is_picture = diagnostics.planes[0].tilemap is None
        self._may_be_sprite = is_picture and not machine.transparent and options.backdrop is None
        self._tiles_allowed, self._palettes_allowed = room_for(machine, options)

    def fit(
        self, floor: Mask, backdrop: int | None, indexed: IndexedCells | None
    ) -> TileFit | None:
        """Add the budget to the report. Gives `None` if anything is over it.

        Cells of the `floor` have nothing but the backdrop behind them, so they get its colour for
        free. A `backdrop` of `None` is chosen to save palettes. Cells that are `indexed` keep
        their indices if they can. Where index 0 is opaque, clear pixels get the `backdrop`.
        """
        machine, report = self._machine, self._diagnostics.report
        if self._refuse_vast():
            return None
        if fit := self._with_nothing_new(floor, backdrop, indexed):
            return fit
        behind = int(color_codes(machine, _WHITE)) if backdrop is None else backdrop
        if is_filled := not machine.transparent and self._clear.any():
            self._codes = np.where(self._clear, np.uint16(behind), self._codes)
        fit = None
        if indexed is not None and report.fits:
            try:
                fit = self._keep_order(indexed, floor, backdrop)
            except OrderLost as reason:
                report._note(reason.note(self._diagnostics.planes))
        if is_filled:
            if not fit and (sprite := self._as_sprite(behind)):
                return sprite
            color = name_of(machine, behind)
            report._note(f"The {machine.title} has no clear pixels, so they are {color}.")
        return fit or self._search(floor, backdrop)

    def _with_nothing_new(
        self, floor: Mask, backdrop: int | None, indexed: IndexedCells | None
    ) -> TileFit | None:
        """From an earlier export's tiles and colours alone. Otherwise nothing is reported.

        Its palettes may have been fixed, and room for more would tempt a search to differ from it.
        """
        report, given = self._diagnostics.report, self._given
        if given.entries is None or given.fixed or not report.fits:
            return None
        fixed, trial = replace(given, fixed=True), self._diagnostics.trial()
        fitter = TileFitter(self._machine, self._options, fixed, self._codes, self._priority, trial)
        fit = fitter.fit(floor, backdrop, indexed)
        if fit is None or len(fit.tiles) > len(given.tiles):
            return None
        report.usage += trial.report.usage
        report.notes += trial.report.notes
        return fit

    def _as_sprite(self, behind: int) -> TileFit | None:
        """With index 0 kept for clear pixels, if the rest fit. Otherwise nothing is reported."""
        report, trial = self._diagnostics.report, self._diagnostics.trial()
        if not self._may_be_sprite or self._machine.grey or not report.fits:
            return None
        machine = replace(self._machine, transparent=True)
        given, codes = (
            replace(self._given, machine=machine),
            np.where(self._clear, CLEAR, self._codes),
        )
        fitter = TileFitter(machine, self._options, given, codes, self._priority, trial)
        if fit := fitter._search(np.zeros(len(codes), bool), behind):
            report.usage += trial.report.usage
            report._note("Clear pixels are index 0, which only a sprite does not show.")
        return fit

    def _keep_order(self, indexed: IndexedCells, floor: Mask, backdrop: int | None) -> TileFit:
        given, coloring, notes = indexed.colored(self._codes, self._given, floor, backdrop)
        fit = assemble(self._options, given, self._codes, coloring, self._priority, backdrop)
        tiles = Usage("tiles", len(fit.tiles), self._tiles_allowed)
        palettes = Usage("palettes", len(fit.palettes), self._palettes_allowed)
        for usage in tiles, palettes:
            if usage.over:
                raise OrderLost(f"it takes {usage.used} {usage.name} of {usage.allowed}")
        if not self._machine.transparent and not coloring.indices[self._priority].all():
            notes.append("Sprites show through index 0, which some cells with priority use.")
        if self._may_be_sprite and (index := coloring.indices[self._clear].max(initial=0)):
            notes.append(f"Clear pixels are index {index}, and a sprite's must be index 0.")
        for note in notes:
            self._diagnostics.report._note(note)
        holes = self._machine.transparent & (coloring.indices == 0)
        self._add_usage(tiles, palettes, _colors_in_each(np.where(holes, CLEAR, self._codes)))
        return fit

    def _search(self, floor: Mask, backdrop: int | None) -> TileFit | None:
        machine, report = self._machine, self._diagnostics.report
        if machine.grey and not len(self._given.palettes):
            # Index and shade are the same, as Game Boy programs expect.
            self._given = self._given.with_colors(np.arange(machine.slots, dtype=np.uint16))
        counts = _colors_in_each(self._codes)
        # Cells that are beyond any backdrop's help take no further part, which spares photographs.
        crowded = counts > machine.slots
        codes = np.where(crowded[:, None, None], CLEAR, self._codes)
        self._sets = [frozenset(cell.ravel().tolist()) - INDEX_ZERO for cell in codes]
        backdrop, packer = self._pack(floor, backdrop)
        free = floor[:, None, None] & (self._codes == backdrop)
        counts -= free.max(axis=(1, 2))
        self._check_cells(counts)
        self._check_palettes(self._sets_with(floor, backdrop), packer)
        shapes = TileShapes(np.where(free & (codes != CLEAR), BACKDROP, codes), self._can_flip)
        tiles = Usage("tiles", len(shapes), self._tiles_allowed, at_least=True)
        needed = len(packer) if packer.complete else max(packer.fewest_possible, len(packer) + 1)
        partial = not packer.complete or int(counts.max()) > machine.own_colors
        palettes = Usage("palettes", needed, self._palettes_allowed, at_least=partial)
        fit = None
        if report.fits and tiles.used <= 2 * machine.tiles:
            coloring = self._coloring(shapes, self._arrange(shapes, packer))
            planes, share = self._diagnostics.planes, self._options.share
            repeat_entries(self._given, planes, codes, floor, coloring, share)
            fit = assemble(self._options, self._given, codes, coloring, self._priority, backdrop)
            tiles = Usage("tiles", len(fit.tiles), self._tiles_allowed)
            palettes = palettes._replace(used=len(fit.palettes))
            self._check_tiles(tiles, fit.entries.tile, kept=len(self._given.tiles))
        else:
            shape_of = np.array([variant.shape for variant in shapes.variants])[shapes.variant_of]
            self._check_tiles(tiles, shape_of)
        self._add_usage(tiles, palettes, counts)
        return fit if report.fits else None

    @property
    def _can_flip(self) -> bool:
        return self._options.flips and bool(self._machine.flip_bits)

    def _add_usage(self, tiles: Usage, palettes: Usage, colors_in_each: Numbers) -> None:
        machine = self._machine
        colors = int(np.count_nonzero(np.bincount(self._codes.ravel())[:CLEAR]))
        has_backdrop = machine.transparent and not self._options.first_palette
        self._diagnostics.report.usage += [
            tiles,
            palettes,
            Usage("colours", colors, self._palettes_allowed * machine.own_colors + has_backdrop),
            Usage("colours a cell", int(colors_in_each.max()), machine.own_colors),
            Usage("colours a tileset", colors, COLOR_GUIDELINE, guideline=True),
        ]

    def _given_slots(self) -> list[PaletteSlots]:
        given, every = self._given, list[PaletteSlots]()
        for codes, spare in zip(given.codes.tolist(), given.spare.tolist(), strict=True):
            unset = BARRED if given.fixed else None
            slots = [
                unset if is_spare else code for code, is_spare in zip(codes, spare, strict=True)
            ]
            every.append([CLEAR, *slots[1:]] if self._machine.transparent else slots)
        return every

    def _sets_with(self, floor: Mask, backdrop: int | None) -> list[ColorSet]:
        """The colours that each cell needs of its palette."""
        pairs = zip(self._sets, floor.tolist(), strict=True)
        return [colors - {backdrop} if free else colors for colors, free in pairs]

    def _pack(self, floor: Mask, backdrop: int | None) -> tuple[int | None, PalettePacker]:
        capacity = self._machine.own_colors
        packers = {}
        given = [
            (
                frozenset(code for code in slots if code is not None and code < CLEAR),
                slots.count(None),
            )
            for slots in self._given_slots()
        ]
        for color in self._backdrops(floor) if backdrop is None else [backdrop]:
            sets = self._sets_with(floor, color)
            packers[color] = PalettePacker(
                (each for each in sets if len(each) <= capacity), capacity, given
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
        machine, options, given = self._machine, self._options, self._given
        blank: PaletteSlots = [CLEAR] * machine.transparent + [None] * machine.own_colors
        start = Start(blank, self._given_slots(), self._given_tiles(shapes))
        packings = chain([packer.palettes], packer.alternatives(_PACKINGS_TRIED))
        best = arrange(shapes.variants, packings, start)
        least = len(shapes) - len(start.tiles)
        enough = least if options.fewest == "tiles" else self._tiles_allowed - len(given.tiles)
        for spare in range(1, self._palettes_allowed - len(packer) + 1):
            if best.tile_count <= enough or least > enough or given.fixed or not options.share:
                break
            roomier = arrange(shapes.variants, [packer.palettes + [frozenset()] * spare], start)
            best = min(best, roomier, key=lambda each: each.tile_count)
        return best

    def _given_tiles(self, shapes: TileShapes) -> dict[int, list[tuple[int, ...]]]:
        """For each shape that some have, their indices region by region."""
        numbers = {regions.tobytes(): shape for shape, regions in enumerate(shapes.regions)}
        theirs, found = (
            TileShapes(self._given.tiles.astype(np.uint16), self._can_flip),
            defaultdict(list),
        )
        for variant in theirs.variants:
            if (shape := numbers.get(theirs.regions[variant.shape].tobytes())) is not None:
                found[shape].append(variant.orders[0])
        return found

    def _coloring(self, shapes: TileShapes, arranged: Arrangement) -> Coloring:
        chosen = [arranged.choices[variant] for variant in shapes.variant_of]
        indices = np.empty(self._codes.shape, np.uint8)
        for cell, (variant, choice) in enumerate(zip(shapes.variant_of, chosen, strict=True)):
            regions = shapes.regions[shapes.variants[variant].shape]
            tile = np.array(choice.slots, np.uint8)[regions]
            indices[cell] = mirrored(tile, shapes.flips_of[cell][choice.colors])
        is_free = not (len(self._given.palettes) or len(self._given.tiles))
        if is_free and not self._machine.transparent and self._priority.any():
            _spare_index_zero(indices, self._priority, self._machine.slots)
        return Coloring(indices, np.array([choice.palette for choice in chosen]))

    def _refuse_vast(self) -> bool:
        """Stop early if there are far more cells than could ever have tiles."""
        if self._options.share:
            if len(self._codes) <= _MOST_ENTRIES:
                return False
            numbers: dict[bytes, int] = {}
            tile_of = np.array([numbers.setdefault(c.tobytes(), len(numbers)) for c in self._codes])
            if len(numbers) <= _MOST_ENTRIES:  # No machine has more distinct map entries.
                return False
            least = -(-len(numbers) // (4 * self._machine.palettes))
            tiles = Usage("tiles", least, self._tiles_allowed, at_least=True)
        else:
            tile_of = len(self._given.tiles) + np.arange(len(self._codes))
            tiles = Usage("tiles", int(tile_of[-1]) + 1, self._tiles_allowed)
            may_be_given = self._given.entries is not None and len(self._codes) <= tile_of[0]
            if may_be_given or not tiles.over:
                return False
        self._check_tiles(tiles, tile_of, kept=0 if self._options.share else len(self._given.tiles))
        self._diagnostics.report.usage.append(tiles)
        return True

    def _check_cells(self, counts: Numbers) -> None:
        machine = self._machine
        besides = " besides the backdrop" * (
            machine.transparent and not self._options.first_palette
        )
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
        given = packer.palettes[: len(self._given.palettes)]
        if self._given.fixed:
            self._check_fixed_palettes(sets, given)
        if self._given.fixed or len(packer) <= allowed:
            return
        homeless: Counter[ColorSet] = Counter()
        for colors, uses in zip(sets, self._diagnostics.uses().tolist(), strict=True):
            homeless[colors] += max(uses, 1)
        palettes = packer.palettes
        for number in range(allowed):
            kept = max(
                given[number : number + 1] or palettes,
                key=lambda held: sum(n for s, n in homeless.items() if s <= held),
            )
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

    def _check_fixed_palettes(self, sets: list[ColorSet], palettes: list[ColorSet]) -> None:
        def cause(cell: int) -> str:
            nearest = min(range(len(palettes)), key=lambda at: len(sets[cell] - palettes[at]))
            lacking = (
                name_of(self._machine, code) for code in sorted(sets[cell] - palettes[nearest])
            )
            return (
                "no given palette has all its colours: the nearest, "
                f"number {nearest}, lacks {', '.join(lacking)}"
            )

        where = ", after its transparent index 0" * self._machine.transparent
        self._diagnostics.refuse_cells(
            np.array([not any(colors <= held for held in palettes) for colors in sets]),
            cause,
            f"Repaint such cells, or add the colours to a palette{where}.",
        )

    def _check_tiles(self, tiles: Usage, tile_of: Numbers, kept: int = 0) -> None:
        """Blame the least used tiles, and of those the last, but none of the first `kept`."""
        uses = np.bincount(tile_of, self._diagnostics.uses()).astype(float)
        uses[:kept] = np.inf
        self._diagnostics.refuse_cells(
            np.isin(tile_of, np.argsort(-uses, kind="stable")[tiles.allowed :]),
            lambda _: (
                f"there is no room for its tile: the art needs {'at least ' * tiles.at_least}"
                f"{tiles.used} tiles, and the limit is {tiles.allowed}"
            ),
            "Repeat more cells, export fewer layers, or leave animations out with --still.",
        )


def _colors_in_each(codes: Codes) -> Numbers:
    ordered = np.sort(codes.reshape(len(codes), -1))
    counts: Numbers = 1 + (ordered[:, 1:] != ordered[:, :-1]).sum(axis=1)
    counts[ordered[:, -1] == CLEAR] -= 1
    return counts


def _spare_index_zero(indices: Tiles, priority: Mask, slots: int) -> None:
    """Sprites show through index 0 despite priority, so swap it with the index least in the way."""
    rarest = int(np.bincount(indices[priority].ravel(), minlength=slots).argmin())
    swap = np.arange(slots, dtype=np.uint8)
    swap[[0, rarest]] = rarest, 0
    indices[:] = swap[indices]
