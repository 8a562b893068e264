"""Rules that work a layer's tiles out from other layers, as autotiling does."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from tilewright.model.cell_layer import CellLayer
from tilewright.model.cell_masks import CellMask
from tilewright.model.cells import Cells
from tilewright.model.derived_tiles import DerivedTiles
from tilewright.model.loose_tiles import PLACED, PlacedTile, PlacedTiles
from tilewright.model.periods import Period
from tilewright.model.tile_layer import TileLayer
from tilewright.model.values import Rect

Reader = Callable[[CellLayer, Rect], Cells]
"""Gives the cells of a source, as they are or as they once were."""
RulesState = tuple[int | str, ...] | None

NO_LOOSE = np.zeros(0, PLACED)


class Derived(NamedTuple):
    """What rules give in an area: its cells, and the loose tiles that stand in it."""

    cells: Cells
    loose: PlacedTiles = NO_LOOSE


class Difference(NamedTuple):
    """What an edit to the sources does to the tiles. `cells` covers the area of `changed`."""

    changed: CellMask
    cells: Cells
    removed: list[PlacedTile]
    added: list[PlacedTile]


class TileRules(ABC):
    """Keeps a tile layer in step with its sources.

    The tiles are a function of the sources, the place and `state`. An edit rewrites only those
    whose result it changes, so a tile that a game has set stays until then. A save need hold only
    the sources, as restoring it is one such edit.
    """

    period: Period | None = None
    """In cells, if they look across the seams of a map that wraps."""

    def __init__(self, layer: TileLayer, sources: Sequence[CellLayer]) -> None:
        self.layer, self.sources = layer, tuple(sources)
        self.state: RulesState = None
        """Whatever else the tiles depend on. Only `retile` changes it."""
        self._is_suspended = False
        layer._rules = self
        for source in self.sources:
            source._watchers._attach(self._on_edit)

    @staticmethod
    def of(layer: object) -> "TileRules | None":
        """The rules that write a layer."""
        rules: TileRules | None = getattr(layer, "_rules", None)
        return rules

    @abstractmethod
    def affected(self, edited: Rect) -> Rect:
        """The cells where an edit to a source can change the tiles."""

    @abstractmethod
    def derive(self, area: Rect, *readers: Reader) -> list[Derived]:
        """The tiles of an area, which may reach outside the layer, as each reader has it."""

    @abstractmethod
    def retile(self) -> None:
        """Run the rules over the whole layer."""

    def accepts(self, state: RulesState) -> bool:
        """Whether a state from a save is one that these rules can have."""
        return state is None

    def difference(self, area: Rect, before: Reader) -> Difference:
        """How the tiles of an area differ from those that the sources gave before."""
        old, new = self.derive(area, before, CellLayer.read)
        changed = CellMask(area, old.cells != new.cells)
        if old.loose.tobytes() == new.loose.tobytes():
            return Difference(changed, new.cells, [], [])
        were, are = set(old.loose.tolist()), set(new.loose.tolist())
        return Difference(changed, new.cells, sorted(were - are), sorted(are - were))

    def apply(self, difference: Difference) -> None:
        changed, cells, removed, added = difference
        if removed or added:
            self.layer._change_loose(removed, added)
        if part := changed.cropped():
            with self.layer._keeping_loose(), self.layer.edit(part.area) as draft:
                np.copyto(draft, cells[part.area.slices_in(changed.area)], where=part.mask)
            self._show_overrides(part.area)

    def overwrite(self, area: Rect, derived: Derived) -> None:
        """Replace the whole layer with what `derive` gave for an area that holds it."""
        with self.layer._keeping_loose(), self.layer.edit() as draft:
            draft[:] = derived.cells[self.layer.area.slices_in(area)]
        if len(derived.loose) or len(self.layer._loose):
            self.layer._set_placed(derived.loose)
        self._show_overrides(self.layer.area)

    @contextmanager
    def suspended(self) -> Iterator[None]:
        """While in this, edits to the sources set nothing off."""
        was, self._is_suspended = self._is_suspended, True
        try:
            yield
        finally:
            self._is_suspended = was

    def _on_edit(self, source: CellLayer, edited: Rect, old: Cells | int) -> None:
        def before(layer: CellLayer, area: Rect) -> Cells:
            cells = layer.read(area)
            if layer is source and (part := area.overlap(edited)):
                were = old if isinstance(old, int) else old[part.slices_in(edited)]
                cells[part.slices_in(area)] = were
            return cells

        if not self._is_suspended and TileRules.of(self.layer) is self and self.layer.in_map:
            self._follow(self.affected(edited), before)

    def _follow(self, affected: Rect, before: Reader) -> None:
        self.apply(self.difference(affected, before))

    def _show_overrides(self, area: Rect) -> None:
        """A value that replaces its cell's tile goes on doing so when that tile changes."""
        if not self._is_suspended and (overrides := DerivedTiles.of(self.layer)):
            overrides.refresh(area)
