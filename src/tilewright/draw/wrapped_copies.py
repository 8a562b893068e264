"""The copies of stamps that a view of a wrapping map shows."""

import numpy as np
from numpy.typing import NDArray

from tilewright.kernel.compose import Stamps
from tilewright.model.periods import Period
from tilewright.model.values import Point, Rect

_SPARE = 256  # World pixels round the view, so that the copies last for some frames.
_SORTED_SPARE = 64  # A depth order lists this far round the view.


class StampCopies:
    """Repeats a painter's stamps over the pixels round a view."""

    def __init__(self, period: Period) -> None:
        self._period, self._area = period, Rect(0, 0, 0, 0)
        self.sources = np.zeros(0, np.intp)
        """For each stamp that `of` last gave, the index of its original."""
        self.shifts = np.zeros((0, 2), np.intp)
        """For each, the pixels from its original."""

    def move_to(self, seen: Rect) -> bool:
        """Returns whether the copies must be made again."""
        if self._area.contains(seen.grown(_SORTED_SPARE, _SORTED_SPARE)):
            return False
        self._area = seen.grown(_SPARE, _SPARE)
        return True

    def of(
        self, stamps: Stamps, depths: NDArray[np.float64] | None = None, slope: Point = (0, 1)
    ) -> Stamps:
        """In the originals' order or, given the depth of each, from the least.

        `slope` is how much deeper a pixel to the right is, and one further down.
        """
        x, y, area = stamps["x"].astype(np.intp), stamps["y"].astype(np.intp), self._area
        right, bottom = x + stamps["width"], y + stamps["height"]
        found, shifts = [np.zeros(0, np.intp)], [np.zeros((0, 2), np.intp)]
        if len(stamps):
            box = Rect.from_edges(int(x.min()), int(y.min()), int(right.max()), int(bottom.max()))
            for dx, dy in self._period.shifts(box, area):
                across = (x < area.right - dx) & (right > area.left - dx)
                near = np.flatnonzero(across & (y < area.bottom - dy) & (bottom > area.top - dy))
                found.append(near)
                shifts.append(np.full((len(near), 2), (dx, dy), np.intp))
        sources, moves = np.concatenate(found), np.concatenate(shifts)
        keys = [sources] if depths is None else [sources, depths[sources] + moves @ slope]
        order = np.lexsort(keys)
        self.sources, self.shifts = sources[order], moves[order]
        return self.moved(stamps)

    def moved(self, records: NDArray[np.void]) -> NDArray[np.void]:
        """The same copies of any records with an `x` and a `y`, one for each original."""
        copies = records.take(self.sources)
        copies["x"] += self.shifts[:, 0]
        copies["y"] += self.shifts[:, 1]
        return copies
