"""What one call of an endless map's `fill` writes, kept apart from the map until it returns."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from tilewright.model import terrain_sets
from tilewright.model.cell_layer import CellLayer
from tilewright.model.cell_masks import CellMask
from tilewright.model.cells import Cells
from tilewright.model.chunks import Chunks
from tilewright.model.values import Rect


class Writing(NamedTuple):
    """Cells that were set directly, after `turn` strokes."""

    turn: int
    changed: CellMask
    cells: Cells


class Stroke(NamedTuple):
    """Cells that were painted with a terrain of a Tiled set, after `turn` other strokes."""

    turn: int
    painted: CellMask
    terrain: str | None
    between: bool


Steps = list[Writing | Stroke]


class Draft(Chunks[np.uint32]):
    """A layer's cells during a `fill` of `area`. They begin empty, and only `area` is kept.

    A stroke also changes the cells round it, so the steps are noted, to be taken again together
    with those of the neighbouring chunks.
    """

    def __init__(self, side: int, area: Rect) -> None:
        super().__init__(np.uint32, side)
        self.area, self._turn = area, 0
        self._steps: Steps = []
        self._painted: Cells | int = 0  # The cells as the last stroke left them.

    def read(self, area: Rect) -> Cells:
        if not area.w == area.h == self.side or area.x % self.side or area.y % self.side:
            return super().read(area)
        cells = self.arrays.get((area.x // self.side, area.y // self.side))
        return np.zeros(area.size, np.uint32) if cells is None else cells.copy()

    def write(self, x: int, y: int, values: Cells) -> None:
        side = self.side
        if values.shape == (side, side) and not (x % side or y % side):
            self.arrays[x // side, y // side] = values.copy()
        else:
            super().write(x, y, values)

    @contextmanager
    def painting(self, masks: list[CellMask], terrain: str | None, between: bool) -> Iterator[None]:
        writing = self._writing()
        yield
        parts = (CellMask(self.area, mask.over(self.area)).cropped() for mask in masks)
        self._steps += [*writing, *(Stroke(self._turn, at, terrain, between) for at in parts if at)]
        self._turn, self._painted = self._turn + 1, self.read(self.area)

    @property
    def steps(self) -> Steps:
        return [*self._steps, *self._writing()]

    def _writing(self) -> list[Writing]:
        cells = self.read(self.area)
        changed = CellMask(self.area, cells != self._painted)
        return [Writing(self._turn, changed, cells)] if changed.mask.any() else []


@contextmanager
def drafting(drafts: Mapping[CellLayer, Draft]) -> Iterator[None]:
    """While in this, layers read and write their drafts, and send no notices."""
    kept = {layer: layer._chunks for layer in drafts}
    for layer, draft in drafts.items():
        layer._chunks, layer._is_draft = draft, True
    try:
        yield
    finally:
        for layer, chunks in kept.items():
            layer._chunks, layer._is_draft = chunks, False


def replay(layer: CellLayer, steps: Iterable[Writing | Stroke], draft: Draft) -> None:
    """Take the steps of several chunks in a draft's area. Like strokes of one turn become one."""
    area, writings = draft.area, defaultdict(list)
    strokes: dict[int, dict[tuple[str | None, bool], CellMask]] = defaultdict(dict)
    for step in steps:
        if isinstance(step, Writing):
            writings[step.turn].append(step)
        elif step.painted.area.overlap(area):
            mask, brush = step.painted.over(area), (step.terrain, step.between)
            so_far = strokes[step.turn].get(brush)
            strokes[step.turn][brush] = CellMask(area, mask | so_far.mask if so_far else mask)
    with drafting({layer: draft}):
        for turn in sorted({*writings, *strokes}):
            for _, changed, cells in writings[turn]:
                merged = np.where(changed.mask, cells, draft.read(changed.area))
                draft.write(changed.area.x, changed.area.y, merged)
            # By name, since the order in which they were met depends on where the area is.
            for terrain, between in sorted(strokes[turn], key=repr):
                if painted := strokes[turn][terrain, between].cropped():
                    terrain_sets.for_layer(layer).paint([painted], terrain, between)
