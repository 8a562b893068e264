"""An LDtk auto-layer in one level: tiles that follow an IntGrid."""

from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np

from tilewright.autotile.auto_rules import RuleSet
from tilewright.model.cell_layer import CellLayer
from tilewright.model.cells import Cells
from tilewright.model.data_layer import DataLayer
from tilewright.model.loose_tiles import PlacedTiles
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tile_rules import NO_LOOSE, Derived, Reader, RulesState, TileRules
from tilewright.model.tiles import Tileset
from tilewright.model.values import Rect

if TYPE_CHECKING:
    from tilewright.autotile.auto_program import AutoProgram

_BAND_CELLS = 2**17  # Matched at a time, which bounds the memory in use.
_FEW_CELLS = 1024
_NO_AREA = Rect(0, 0, 0, 0)


class AutoLayer(TileRules):
    """Runs a layer's rules on its IntGrid.

    Until `retile`, a cell keeps the tiles that the editor saved for it, unless a pattern now
    matches there otherwise than it did. `state` is then `None`; after it, the seed and the biomes.
    `veto` is the layer whose tiles stop the rules at their cells, and `options` are the uids of
    the optional groups that are on.
    """

    def __init__(
        self,
        layer: TileLayer,
        values: DataLayer,
        rules: RuleSet,
        tileset: Tileset,
        *,
        saved: PlacedTiles,
        veto: TileLayer | None,
        options: Collection[int],
        biome_field: str | None,
    ) -> None:
        super().__init__(layer, [values] if veto is None else [values, veto])
        self.rules, self.tileset, self._values, self._veto = rules, tileset, values, veto
        self._options, self._biome_field = options, biome_field
        self._side, self._tile_side = layer.grid.tile_width, tileset.tile_width
        self._first_id = layer.tilemap.tilesets.first_id(tileset)
        self._area, self._values_area, self._limits = layer.area, values.area, layer.tilemap.limits
        self._first_settings = self._settings()
        self._first = {each: each.cells.copy() for each in self.sources}
        self._loose_vetoes = None if veto is None else _cells_with_loose(veto)
        self._compiled: tuple[RulesState, AutoProgram] | None = None
        self._version_written = self._layer_version()
        """The layer as these rules last left it. It differs once the game has set tiles."""
        self._saved = saved
        self._index_loose()

    def affected(self, edited: Rect) -> Rect:
        program = self._program
        sources = edited.grown(program.radius, program.radius).clip(self._area)
        return sources.grown(program.reach, program.reach) if sources.w else _NO_AREA

    def retile(self) -> None:
        before, self.state = self.state, self._settings()
        try:
            [derived] = self.derive(area := self.affected(self._area), CellLayer.read)
        except BaseException:
            self.state = before
            raise
        if area.w:
            self.overwrite(area, derived)

    def overwrite(self, area: Rect, derived: Derived) -> None:
        super().overwrite(area, derived)
        self._index_loose()
        self._version_written = self._layer_version()

    def _follow(self, affected: Rect, before: Reader) -> None:
        is_untouched = self._version_written == self._layer_version()
        is_large = affected.w * affected.h > max(self._area.w * self._area.h / 4, _FEW_CELLS)
        if is_untouched and is_large:
            # With no tiles of the game's to keep, one run is quicker than the difference of two.
            whole = self.affected(self._area)
            self.overwrite(whole, *self.derive(whole, CellLayer.read))
            return
        super()._follow(affected, before)
        if is_untouched:
            self._version_written = self._layer_version()

    def _index_loose(self) -> None:
        """Now, so that the next edit does not pay for the whole of a large layer."""
        if len(self.layer._loose) > _FEW_CELLS:
            self.layer._loose.index()

    def _layer_version(self) -> tuple[object, ...]:
        return self.layer.revision, self.layer._loose, self.layer._loose.version

    def accepts(self, state: RulesState) -> bool:
        return state is None or (len(state) > 0 and isinstance(state[0], int))

    def derive(self, area: Rect, *readers: Reader) -> list[Derived]:
        program = self._program
        cells = np.zeros((len(readers), area.h, area.w), np.uint32)
        loose: list[list[PlacedTiles]] = [[] for _ in readers]
        rows = max(_BAND_CELLS // max(area.w, 1), 4 * program.reach, 1)
        for top in range(0, area.h, rows):
            band = Rect(area.x, area.y + top, area.w, min(rows, area.h - top))
            if (sources := band.grown(program.reach, program.reach).overlap(self._area)) is None:
                continue
            window = sources.grown(program.radius, program.radius).overlap(self._values_area)
            areas = window or _NO_AREA, sources
            first = None if self.state else self._input(self._read_first, *areas)
            for read, own_cells, own_loose in zip(readers, cells, loose, strict=True):
                most = self._limits.rule_tiles
                placed = program.match(*areas, self._input(read, *areas), first, most)
                if placed is not None:
                    own_loose.append(program.settle(placed, band, own_cells[top : top + rows]))
                count = most + 1 if placed is None else sum(map(len, own_loose))
                what = "the number of tiles that its rules place"
                self._limits.check("rule_tiles", count, self.layer.place, what)
        return [
            Derived(each, parts[0] if len(parts) == 1 else np.concatenate([NO_LOOSE, *parts]))
            for each, parts in zip(cells, loose, strict=True)
        ]

    def _input(self, read: Reader, window: Rect, sources: Rect) -> tuple[Cells, Cells | None]:
        vetoes = None if self._veto is None else read(self._veto, sources)
        if vetoes is not None and self._loose_vetoes is not None:
            vetoes |= _part_of(self._loose_vetoes, sources)
        return read(self._values, window), vetoes

    def _read_first(self, layer: CellLayer, area: Rect) -> Cells:
        return _part_of(self._first[layer], area)

    def _settings(self) -> tuple[int | str, ...]:
        """The seed, and then each value of the level's biome field."""
        given = self.layer.tilemap.properties.get(self._biome_field or "")
        biomes = given if isinstance(given, list | tuple) else [given]
        return int(self.layer.seed), *(str(each) for each in biomes if each is not None)

    @property
    def _program(self) -> "AutoProgram":
        if self._compiled is None or self._compiled[0] != self.state:
            self._compiled = self.state, self._compile()
        return self._compiled[1]

    def _compile(self) -> "AutoProgram":
        from tilewright.autotile.auto_program import AutoProgram  # Loading needs no kernel.

        seed, *listed = self.state or self._first_settings
        biomes = None if self._biome_field is None else listed
        groups = (each for each in self.rules.groups if each.applies(self._options, biomes))
        saved, saved_reach = _by_source(
            NO_LOOSE if self.state else self._saved,
            self._area.w,
            self._side,
            self._limits.rule_reach,
        )
        return AutoProgram(
            self.rules,
            [rule for group in groups for rule in group.rules],
            seed=int(seed),
            area=self._area,
            cell_side=self._side,
            tile_side=self._tile_side,
            first_id=self._first_id,
            saved=saved,
            saved_reach=saved_reach,
        )


def _by_source(saved: PlacedTiles, width: int, side: int, most: int) -> tuple[PlacedTiles, int]:
    """With how many cells they land away. One that is further than `most` follows no cell."""
    rows, columns = np.divmod(saved["source"].astype(np.int64), max(width, 1))
    across, down = saved["x"] - columns * side, saved["y"] - (rows + 1) * side
    reach = -(-np.maximum(abs(across), abs(down)) // side)
    near = np.flatnonzero(reach <= most)
    order = near[saved["source"][near].argsort(kind="stable")]
    return saved.take(order), int(reach[near].max(initial=0))


def _cells_with_loose(layer: TileLayer) -> Cells | None:
    """Where a layer has only loose tiles."""
    if not len(layer.loose):
        return None
    side, marks = layer.grid.tile_width, np.zeros_like(layer.cells)
    columns, rows = (layer.loose["x"] + side // 2) // side, (layer.loose["y"] - side // 2) // side
    inside = (columns >= 0) & (columns < layer.area.w) & (rows >= 0) & (rows < layer.area.h)
    marks[rows[inside], columns[inside]] = 1
    marks[layer.cells != 0] = 0
    return marks


def _part_of(cells: Cells, area: Rect) -> Cells:
    """As `CellLayer.read`, of an array that starts at cell (0, 0)."""
    part = cells[area.top : area.bottom, area.left : area.right]
    if part.shape == (area.h, area.w):
        return part.copy()
    return np.pad(part, ((0, area.h - part.shape[0]), (0, area.w - part.shape[1])))
