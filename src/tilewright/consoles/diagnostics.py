"""What does not fit a machine: each problem at its first place, and marked on a picture."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from tilewright.consoles.planes import Mask, Numbers, TilePlane
from tilewright.consoles.previous_export import MARK_COLOR
from tilewright.consoles.report import Report
from tilewright.draw.render import render
from tilewright.errors import MapError, Place, quoted
from tilewright.formats.console.decoding import joined
from tilewright.formats.console.machines import TILE
from tilewright.formats.diagnostics import Diagnostics
from tilewright.model.cell_layer import CellLayer
from tilewright.model.images import Pixels
from tilewright.model.objects import MapObject
from tilewright.model.tile_layer import TileLayer
from tilewright.model.values import Cell, Rect
from tilewright.model.world import Room

_PICTURED_SIDE = 4096  # Of a larger room, this much round the first fault is pictured.
_MOST_MARKED = 10_000
_MARKED_SIDE = 1024  # A smaller picture is enlarged towards this many pixels, up to four times.
_NO_CELLS = np.zeros((0, TILE, TILE, 4), np.uint8)


class UseSite(NamedTuple):
    """Where something is used: the cells of a layer that hold a value, an object, or a room."""

    room: Room
    layer: CellLayer | None = None
    value: int = 0
    thing: MapObject | None = None

    def cells(self) -> list[Cell]:
        if (layer := self.layer) is None:
            return []
        found = np.argwhere(layer.cells == self.value)[:_MOST_MARKED, ::-1] + layer.origin
        cells = [(x, y) for x, y in found.tolist()]
        if isinstance(layer, TileLayer):
            loose = layer.loose[layer.loose["cell"] == self.value][["x", "y"]].tolist()
            cells += [layer.grid.cell_at(x, y - 1) for x, y in loose]
        return cells

    @property
    def place(self) -> Place:
        tilemap, thing = self.room.tilemap, self.thing
        room = f"room {quoted(self.room.name)}"
        place = tilemap.place.within(room) if self.room.name else tilemap.place
        if thing is not None:
            cell = tilemap.grid.cell_at(*thing.rect.center)
            return place.within(f"object {quoted(thing.name or thing.id)} at cell {cell}")
        if self.layer is not None:
            place = place.within(f"layer {quoted(self.layer.name)}")
        return place.within(f"cell {cells[0]}") if (cells := self.cells()) else place

    def rects(self) -> list[Rect]:
        if self.layer is None:
            return [] if self.thing is None else [self.thing.rect]
        dx, dy = map(round, self.layer.total_offset)
        return [self.layer.grid.bounds(Rect(*cell, 1, 1)).moved(dx, dy) for cell in self.cells()]


class ExportDiagnostics(Diagnostics):
    """The problems of a `report`, and the cells at fault, which `add_picture` marks.

    They are cells and objects of a map or, once art is cut up, the 8x8 cells of `planes`.
    `cells` has the pixels of those, by their number in the bank.
    """

    def __init__(
        self, report: Report, planes: Sequence[TilePlane] = (), cells: Pixels = _NO_CELLS
    ) -> None:
        super().__init__(collect=True)
        self.report, self.found = report, report.problems
        self.planes, self._cells = planes, cells
        self._marked: defaultdict[Room, list[Rect]] = defaultdict(list)
        self._marked_cells: dict[TilePlane, Mask] = {}

    def refuse(self, sites: Collection[UseSite], cause: str, remedy: str) -> None:
        """One problem, at the first of the sites. A cause is only given once."""
        if not sites:
            return
        if all(problem.cause != cause for problem in self.found):
            self.add(MapError(next(iter(sites)).place, cause, remedy))
        for site in sites:
            if len(self._marked[site.room]) < _MOST_MARKED:
                self._marked[site.room] += site.rects()

    def trial(self) -> "ExportDiagnostics":
        """For the same cells, with a report of its own."""
        return ExportDiagnostics(Report(self.report.target), self.planes, self._cells)

    def uses(self) -> Numbers:
        """How often each cell of the bank is in the planes, at rest."""
        every = np.concatenate([plane.cells.ravel() for plane in self.planes])
        return np.bincount(every, minlength=len(self._cells))

    def refuse_cells(self, offenders: Mask, cause: str | Callable[[int], str], remedy: str) -> None:
        """Refuse some cells of the bank, if any. A function is given the one that is named."""
        if not offenders.any():
            return
        where = {plane: plane.showing(offenders) for plane in self.planes}
        plane, x, y = _first(where)
        corner = 2 * (y % 2) + x % 2
        frames = plane.animations.get((x // 2, y // 2), ())
        shown = [int(plane.cells[y, x]), *(frame.cells[corner] for frame in frames)]
        named = next(cell for cell in shown if offenders[cell])
        self.refuse_places(where, cause if isinstance(cause, str) else cause(named), remedy)

    def refuse_places(self, where: dict[TilePlane, Mask], cause: str, remedy: str) -> None:
        plane, x, y = _first(where)
        count = sum(int(mask.sum()) for mask in where.values())
        cause += f" ({count:,} cells are at fault)" * (count > 1)
        self.add(MapError(plane.place_of(x, y), cause, remedy))
        for each, mask in where.items():
            if mask.any():
                self._marked_cells[each] = self._marked_cells.get(each, mask) | mask

    def add_picture(self) -> None:
        """Give the report a picture of the planes at fault, or else of the first such room."""
        if self._marked_cells:
            self.report.picture = self._picture_of_planes()
        elif room := next((room for room, rects in self._marked.items() if rects), None):
            with suppress(MapError):  # A map that cannot be drawn is still told what does not fit.
                self.report.picture = self._picture_of(room, self._marked[room])

    def _picture_of_planes(self) -> Pixels:
        width = max(mask.shape[1] for mask in self._marked_cells.values())
        cells, masks = [], []
        for plane, mask in self._marked_cells.items():
            padding = (0, 0), (0, width - mask.shape[1])
            cells.append(np.pad(self._cells[plane.cells], (*padding, (0, 0), (0, 0), (0, 0))))
            masks.append(np.pad(mask, padding))
        return _marked_picture(joined(np.concatenate(cells)), np.concatenate(masks))

    @staticmethod
    def _picture_of(room: Room, rects: list[Rect]) -> Pixels | None:
        whole, half = room.tilemap.picture_rect, _PICTURED_SIDE // 2
        around = Rect(rects[0].x, rects[0].y, 0, 0).grown(half, half)
        area = whole if max(whole.size) <= _PICTURED_SIDE else whole.overlap(around) or around
        offenders = np.zeros((-(-area.h // TILE), -(-area.w // TILE)), bool)
        for rect in rects:
            left, top, right, bottom = np.maximum(rect.moved(-area.x, -area.y).edges, 0)
            offenders[top // TILE : -(-bottom // TILE), left // TILE : -(-right // TILE)] = True
        rows, columns = offenders.shape
        part = area.x - whole.x, area.y - whole.y, columns * TILE, rows * TILE
        return _marked_picture(render(room.tilemap, part), offenders) if offenders.size else None


def _first(where: dict[TilePlane, Mask]) -> tuple[TilePlane, int, int]:
    plane, mask = next((plane, mask) for plane, mask in where.items() if mask.any())
    y, x = divmod(int(mask.argmax()), mask.shape[1])
    return plane, x, y


def _marked_picture(pixels: Pixels, offenders: Mask) -> Pixels:
    """The picture dimmed, but for a frame round each offender, `[y, x]` of equal square cells."""
    zoom = min(max(_MARKED_SIDE // max(pixels.shape[:2]), 1), 4)
    side = zoom * len(pixels) // len(offenders)
    picture = pixels.repeat(zoom, axis=0).repeat(zoom, axis=1)
    picture[picture[..., 3] == 0] = 96
    picture[..., 3] = 255
    rows, columns = offenders.shape
    cells = picture.reshape(rows, side, columns, side, 4).swapaxes(1, 2)
    cells[~offenders, :, :, :3] //= 3
    for edge in {0, -1, (zoom - 1) // 2, ~((zoom - 1) // 2)}:
        cells[offenders, edge] = cells[offenders, :, edge] = MARK_COLOR
    return picture
