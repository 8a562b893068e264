"""Problems with cells: each is reported at its first place, and all are marked on a picture."""

from collections.abc import Callable, Sequence

import numpy as np

from tilewright.consoles.planes import Mask, Numbers, Plane
from tilewright.consoles.report import Report, marked_picture
from tilewright.errors import MapError
from tilewright.formats.console.decoding import joined
from tilewright.model.images import Pixels


class Refusals:
    def __init__(self, planes: Sequence[Plane], cells: Pixels, report: Report) -> None:
        self.report, self._planes, self._cells = report, planes, cells
        self._marked: dict[Plane, Mask] = {}

    def uses(self) -> Numbers:
        """How often each cell of the bank is in the planes, at rest."""
        every = np.concatenate([plane.cells.ravel() for plane in self._planes])
        return np.bincount(every, minlength=len(self._cells))

    def refuse_cells(self, offenders: Mask, cause: str | Callable[[int], str], remedy: str) -> None:
        """Refuse some cells of the bank, if any. A function is given the one that is named."""
        if not offenders.any():
            return
        where = {plane: plane.showing(offenders) for plane in self._planes}
        plane, x, y = _first(where)
        corner = 2 * (y % 2) + x % 2
        frames = plane.animations.get((x // 2, y // 2), ())
        shown = [int(plane.cells[y, x]), *(frame.cells[corner] for frame in frames)]
        named = next(cell for cell in shown if offenders[cell])
        self.refuse_places(where, cause if isinstance(cause, str) else cause(named), remedy)

    def refuse_places(self, where: dict[Plane, Mask], cause: str, remedy: str) -> None:
        plane, x, y = _first(where)
        count = sum(int(mask.sum()) for mask in where.values())
        cause += f" ({count:,} cells are at fault)" * (count > 1)
        self.report.problems.append(MapError(plane.place_of(x, y), cause, remedy))
        for each, mask in where.items():
            if mask.any():
                self._marked[each] = self._marked.get(each, mask) | mask

    def picture(self) -> Pixels | None:
        """The planes that have offenders, one under another."""
        if not self._marked:
            return None
        width = max(mask.shape[1] for mask in self._marked.values())
        cells, masks = [], []
        for plane, mask in self._marked.items():
            padding = (0, 0), (0, width - mask.shape[1])
            cells.append(np.pad(self._cells[plane.cells], (*padding, (0, 0), (0, 0), (0, 0))))
            masks.append(np.pad(mask, padding))
        return marked_picture(joined(np.concatenate(cells)), np.concatenate(masks))


def _first(where: dict[Plane, Mask]) -> tuple[Plane, int, int]:
    plane, mask = next((plane, mask) for plane, mask in where.items() if mask.any())
    y, x = divmod(int(mask.argmax()), mask.shape[1])
    return plane, x, y
