"""Painting a layer with Tiled's terrain sets. The tiles themselves say what terrain is where."""

from collections import Counter
from collections.abc import Sequence, Set
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.autotile.neighbours import dilated, neighbours_on
from tilewright.autotile.wang_table import Ids, WangTable, colors_of
from tilewright.errors import MapError, MissingTileError, quoted
from tilewright.kernel.autotile import FROZEN, IGNORED, PAINTED, RIM, UNCONNECTED, WangFailure
from tilewright.limits import MAX_COORDINATE
from tilewright.model.cell_layer import CellLayer
from tilewright.model.cell_masks import CellMask
from tilewright.model.cells import Cells
from tilewright.model.changes import Change, listens_to
from tilewright.model.grids import StaggeredGrid
from tilewright.model.keywords import normalize
from tilewright.model.periods import Period
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import TileChanged, TilesetChanged
from tilewright.model.values import Cell, Rect
from tilewright.model.wrapping import period_in_cells

_NEAR = 3  # Times Tiled's margin. Further from the paint, a repair only moves borders that exist.
# These bound the time and memory of a repair that follows a very long border.
_WIDEST_MARGIN = 256  # Cells.
_MOST_TIMEOUTS = 2  # Searches that run out of steps.


class _Tables:
    """The table of each of a map's terrain sets, kept until the set or a probability changes."""

    def __init__(self, tilemap: TileMap) -> None:
        self._tilesets = tilemap.tilesets
        self._tables: list[WangTable] = []
        tilemap.changes.subscribe(self._on_change)

    def __reduce__(self) -> tuple[type[None], tuple[()]]:
        return type(None), ()  # A copy of the map makes its own.

    def current(self) -> list[WangTable]:
        tilesets = [each for each in dict.fromkeys(self._tilesets) if not each._is_copy]
        sets = [(tileset, each) for tileset in tilesets for each in tileset.wang_sets]
        if [id(each) for _, each in sets] != [id(each.wang_set) for each in self._tables]:
            self._tables = [WangTable(*each, self._tilesets.cell) for each in sets]
        return self._tables

    @listens_to(TilesetChanged, TileChanged)
    def _on_change(self, change: Change) -> None:
        if not isinstance(change, TileChanged) or change.field in ("probability", "entry"):
            self._tables = []


def _tables_of(tilemap: TileMap) -> list[WangTable]:
    """The cache is kept on the map, whose own module may not import this one."""
    if vars(tilemap).get("_wang_tables") is None:
        vars(tilemap)["_wang_tables"] = _Tables(tilemap)
    tables: _Tables = vars(tilemap)["_wang_tables"]
    return tables.current()


class _Stroke(NamedTuple):
    """New tiles, for the cells of `changed`."""

    changed: CellMask
    cells: Cells


class _Unfit(NamedTuple):
    """A cell that needs an id for which there is no tile."""

    cell: Cell
    wang_id: int
    failure: WangFailure


class WangBrush:
    """The terrain sets of a layer's map."""

    def __init__(self, layer: CellLayer) -> None:
        assert isinstance(layer, TileLayer)
        self._layer, self._tables = layer, _tables_of(layer.tilemap)
        self._neighbours = neighbours_on(layer.grid)
        self._strokes: list[_Stroke] = []
        pixels = layer.tilemap._period
        self._period = period_in_cells(layer.grid, pixels) if pixels else None

    def names(self) -> list[str]:
        """Each terrain's name, as `set/name` where several sets have it."""
        named = [(each.wang_set.name, name) for each in self._tables for name in each.names]
        counts = Counter(name for _, name in named)
        return [name if counts[name] == 1 else f"{owner}/{name}" for owner, name in named]

    def has(self, terrain: str) -> bool:
        return bool(self._colors_named(terrain))

    def uses(self, terrain: str | None, values: Set[int]) -> bool:
        cells = np.array(list(values), np.uint32)
        return any(table.ids_of(cells).any() for table, _ in self._colors_named(terrain))

    def terrain_at(self, cell: Cell) -> str | None:
        raw = self._layer.read(Rect(*cell, 1, 1))
        for table in self._tables:
            wang_id = table.ids_of(raw).item()
            color = max(wang_id.to_bytes(8, "little"))
            if color and wang_id == table.filled_with(color):
                return table.names[color - 1]
        return None

    def paint(self, masks: Sequence[CellMask], terrain: str | None, between: bool) -> None:
        """Every mask is fitted before any is written, so an error changes nothing."""
        for painted in masks:
            if (chosen := self._choose_set(painted, terrain)) is None:
                self._add_stroke(painted, np.zeros(painted.mask.shape, np.uint32))
            else:
                self._fit(*chosen, painted, between)
        while self._strokes:
            changed, cells = self._strokes.pop(0)
            with self._layer.edit(changed.area) as draft:
                np.copyto(draft, cells, where=changed.mask)

    def _choose_set(self, painted: CellMask, terrain: str | None) -> tuple[WangTable, int] | None:
        """Of the sets that have the terrain, the one with most tiles here; and its colour."""
        if len(choices := self._colors_named(terrain)) > 1:
            cells = self._read(self._neighbours.grown(painted.area))
            return max(choices, key=lambda each: np.count_nonzero(each[0].ids_of(cells)))
        return choices[0] if choices else None

    def _colors_named(self, terrain: str | None) -> list[tuple[WangTable, int]]:
        """Those spelt exactly so or, if there are none, as keywords are compared."""
        if terrain is None:
            return [(each, 0) for each in self._tables]
        terrain = str(terrain)  # One with no name may be given as its number.
        for spelt in str, normalize:
            if found := [
                (table, color)
                for table in self._tables
                for color, name in enumerate(table.names, 1)
                if spelt(terrain) in (spelt(name), spelt(f"{table.wang_set.name}/{name}"))
            ]:
                return found
        return []

    def _fit(self, table: WangTable, color: int, painted: CellMask, between: bool) -> None:
        """Repair within Tiled's margin, and widen that for as long as it is what stops a repair."""
        margin, timeouts = table.margin, 0
        while (unfit := self._fit_within(margin, table, color, painted, between)) is not None:
            timeouts += unfit.failure.gave_up
            is_spent = margin >= _WIDEST_MARGIN or timeouts == _MOST_TIMEOUTS
            if is_spent or not unfit.failure.met_rim:
                raise self._missing(table, unfit)
            margin = min(_NEAR * margin, _WIDEST_MARGIN)

    def _fit_within(
        self, margin: int, table: WangTable, color: int, painted: CellMask, between: bool
    ) -> _Unfit | None:
        """Add a stroke that changes nothing beyond a margin, or say why there is none."""
        layer, neighbours = self._layer, self._neighbours
        free = self._around(painted.area, margin)
        window = neighbours.grown(free)
        if period := self._period:
            # A window that went right round would hold some cells twice.
            period = Period(period.x * (window.w <= period.x), period.y * (window.h <= period.y))
            window = window.clip(period.widened(layer._bounds, MAX_COORDINATE))
        elif not layer.tilemap.infinite:
            window = window.clip(layer._bounds)
        cells = period.read(self._read, window) if period else self._read(window)
        mask = painted.over(window)
        old_ids = table.ids_of(cells)
        ids, roles = old_ids.copy(), np.full(cells.shape, FROZEN | RIM, np.uint8)
        roles[free.clip(window).slices_in(window)] = 0
        if margin > _NEAR * table.margin:
            # Or a set that lacks one corner would run a canal from the paint to the map's edge.
            borders = CellMask(window, ~table.is_plain(old_ids))
            frozen = ~dilated(borders, table.margin * max(neighbours.reach)).over(window)
            near = self._around(painted.area, _NEAR * table.margin)
            frozen[near.clip(window).slices_in(window)] = False
            roles[frozen] |= FROZEN
        roles |= mask * np.uint8(PAINTED)
        if (unjoined := _unjoined(table, color, old_ids)) is not None:
            roles[unjoined & ~mask] |= IGNORED
            ids[unjoined & mask] = table.filled_with(color)
        steps = neighbours.steps_in(window), neighbours.lines_are_columns
        kinds = table.solver.fit(old_ids, ids, roles, *steps, color, between)
        if isinstance(kinds, WangFailure):
            row, column = divmod(kinds.cell, window.w)
            return _Unfit((window.x + column, window.y + row), ids.item(row, column), kinds)
        kinds[(ids == 0) & (old_ids == 0) & ~mask] = -1  # Another set's tile stays.
        fitted = cells.copy()
        table.choices.choose(kinds, window, layer.seed, fitted)
        changed = CellMask(window, fitted != cells)
        if period is None:
            self._add_stroke(changed, fitted)
            return None
        if not mask.all():  # One terrain all over has no seam.
            self._check_seams(changed, period)
        for inside, shift in period.parts(window):
            slices = inside.moved(*shift).slices_in(window)
            self._add_stroke(CellMask(inside, changed.mask[slices]), fitted[slices])
        return None

    def _check_seams(self, changed: CellMask, crossed: Period) -> None:
        """Refuse a change beside a seam that the fitting did not look across."""
        if self._period is None or (part := changed.cropped()) is None:
            return
        reached = self._neighbours.grown(part.area)
        for side, seen, start, end in zip(
            self._period, crossed, reached.topleft, reached.bottomright, strict=True
        ):
            if side and not seen and (start < 0 or end > side):
                cause = "a stroke that is nearly as large as the map cannot be fitted at its seam"
                raise MapError(self._layer.place, cause, "Paint it in smaller parts.")

    def _around(self, area: Rect, margin: int) -> Rect:
        margin += isinstance(self._layer.grid, StaggeredGrid)  # As Tiled has it.
        return self._neighbours.grown(area).grown(margin, margin)

    def _read(self, area: Rect) -> Cells:
        """The layer's cells, with the strokes that are still to be written."""
        cells = self._layer.read(area)
        for changed, new in self._strokes:
            if part := area.overlap(changed.area):
                inside = part.slices_in(changed.area)
                np.copyto(cells[part.slices_in(area)], new[inside], where=changed.mask[inside])
        return cells

    def _add_stroke(self, changed: CellMask, cells: Cells) -> None:
        if part := changed.cropped():
            self._strokes.append(_Stroke(part, cells[part.area.slices_in(changed.area)]))

    def _missing(self, table: WangTable, unfit: _Unfit) -> MissingTileError:
        cell, wang_id, failure = unfit
        place = self._layer.place.within(f"layer {quoted(self._layer.name)}, cell {cell}")
        cause = (
            f"terrain set {quoted(table.wang_set.name)} has no tile with {table.describe(wang_id)}"
        )
        if failure.gave_up or failure.met_rim:
            cause += ", and the search for a way round it gave up"
        else:
            cause += ", and no change to the cells around avoids it"
        remedy = f"Add such a tile to tileset {quoted(table.tileset.name)}, or paint another shape."
        return MissingTileError(place, cause, remedy)


def _unjoined(table: WangTable, color: int, ids: Ids) -> NDArray[np.bool_] | None:
    """The cells that simply meet the paint, since no tiles join a terrain to nothing."""
    is_apart = table.distances[0] == UNCONNECTED
    if color:
        return ids == 0 if is_apart[color] else None
    return np.asarray(is_apart[colors_of(ids)].any(axis=2)) if is_apart.any() else None
