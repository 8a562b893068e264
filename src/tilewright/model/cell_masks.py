"""Sets of cells, as boolean arrays over an area."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from tilewright.errors import NOWHERE
from tilewright.limits import MAX_COORDINATE, Limits
from tilewright.model.values import Box, Cell, CellLike, Rect, as_cell, as_rect


class VisibleCells(NamedTuple):
    """A field of view, as `Scene.visible_cells` gives it. `cell in seen` tests one cell.

    It unpacks as its mask and its origin. To loop over the cells, use `Scene.field_of_view`.
    """

    mask: NDArray[np.bool_]
    """Whether each cell is in sight, as `[y, x]`."""
    origin: Cell
    """The cell that `mask[0, 0]` stands for."""

    def __contains__(self, cell: object) -> bool:
        (x, y), (height, width) = as_cell(cast(CellLike, cell)), self.mask.shape
        x, y = x - self.origin[0], y - self.origin[1]
        return 0 <= x < width and 0 <= y < height and bool(self.mask[y, x])


CellsLike: TypeAlias = CellLike | Iterable[CellLike] | NDArray[np.bool_] | Box | VisibleCells
"""One cell, several, a rectangle of them, a boolean `[y, x]` array, or a field of view."""

_GAP = 64  # Cells further apart than this get masks of their own.


class CellMask(NamedTuple):
    """The cells of `area` where `mask`, a `[y, x]` array, is true."""

    area: Rect
    mask: NDArray[np.bool_]

    def over(self, area: Rect) -> NDArray[np.bool_]:
        """The mask of another area."""
        mask = np.zeros((area.h, area.w), np.bool_)
        if part := area.overlap(self.area):
            mask[part.slices_in(area)] = self.mask[part.slices_in(self.area)]
        return mask

    def cropped(self) -> "CellMask | None":
        """With no empty row or column at its edges; `None` if it has no cell."""
        [rows] = np.logical_or.reduce(self.mask, axis=1).nonzero()
        if not len(rows):
            return None
        [columns] = np.logical_or.reduce(self.mask, axis=0).nonzero()
        left, top, right, bottom = int(columns[0]), int(rows[0]), int(columns[-1]), int(rows[-1])
        area = Rect(self.area.x + left, self.area.y + top, right + 1 - left, bottom + 1 - top)
        return CellMask(area, self.mask[top : bottom + 1, left : right + 1])


def masks_of(cells: CellsLike, origin: Cell, bounds: Rect | None, limits: Limits) -> list[CellMask]:
    """Those of some cells that are within `bounds`. An array's `[0, 0]` is the cell `origin`."""
    if isinstance(cells, VisibleCells):
        cells, origin = cells
    if hasattr(cells, "w"):
        area = as_rect(cast(Box, cells))
        if (part := area.overlap(bounds or area)) is None:
            return []
        limits.check("cells", part.w * part.h, NOWHERE, "the number of cells")
        return [CellMask(part, np.ones((part.h, part.w), np.bool_))]
    array = np.asarray(cells if isinstance(cells, np.ndarray) else list(cast(Iterable[Any], cells)))
    if array.dtype == np.bool_ and array.ndim == 2:
        given = CellMask(Rect(*origin, *array.shape[::-1]), array)
        part = given.area.clip(bounds or given.area)
        return [*filter(None, [CellMask(part, given.over(part)).cropped()])]
    if not array.size:
        return []
    if array.dtype.kind not in "iuf" or array.shape[-1] != 2 or array.ndim > 2:
        found = f"{array.dtype}{list(array.shape)}"
        raise TypeError(f"expected cells (x, y), a Rect or a boolean array [y, x]; not {found}")
    if not (np.abs(array) <= MAX_COORDINATE).all():
        raise IndexError(f"a cell is more than {MAX_COORDINATE:,} cells out")
    pairs = (array // 1).astype(np.int64).reshape(-1, 2)
    if bounds is not None:
        pairs = pairs[((pairs >= bounds.topleft) & (pairs < bounds.bottomright)).all(axis=1)]
    masks = []
    for cluster, area in _clusters(pairs):
        limits.check("cells", area.w * area.h, NOWHERE, "the area that the cells span")
        masks.append(CellMask(area, np.zeros((area.h, area.w), np.bool_)))
        masks[-1].mask[cluster[:, 1] - area.y, cluster[:, 0] - area.x] = True
    return masks


def _clusters(pairs: NDArray[np.int64]) -> Iterator[tuple[NDArray[np.int64], Rect]]:
    """Cells in groups that wide empty rows or columns part, each with its bounds."""
    waiting = [pairs] if len(pairs) else []
    while waiting:
        pairs = waiting.pop()
        area = Rect.from_edges(*pairs.min(axis=0).tolist(), *(pairs.max(axis=0) + 1).tolist())
        for axis in (0, 1) if max(area.size) > _GAP else ():
            pairs = pairs[pairs[:, axis].argsort()]
            if len(cuts := np.flatnonzero(np.diff(pairs[:, axis]) > _GAP)):
                waiting += np.split(pairs, cuts + 1)
                break
        else:
            yield pairs, area
