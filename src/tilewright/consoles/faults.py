"""Problems with a map's own cells and objects: each is named, and marked on a picture."""

from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from tilewright.consoles.report import Report, marked_picture
from tilewright.draw.render import render
from tilewright.errors import MapError, Place, quoted
from tilewright.formats.console.machines import TILE
from tilewright.model.cell_layer import CellLayer
from tilewright.model.objects import MapObject
from tilewright.model.tile_layer import TileLayer
from tilewright.model.values import Cell, Rect
from tilewright.model.world import Room

_PICTURED_SIDE = 4096  # Of a larger room, this much round the first fault is pictured.
_MOST_MARKED = 10_000


class Site(NamedTuple):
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


class Faults:
    def __init__(self, report: Report) -> None:
        self.report = report
        self._marked: defaultdict[Room, list[Rect]] = defaultdict(list)

    def refuse(self, sites: Collection[Site], cause: str, remedy: str) -> None:
        """One problem, at the first of the sites. A cause is only given once."""
        if not sites:
            return
        if all(problem.cause != cause for problem in self.report.problems):
            self.report.problems.append(MapError(next(iter(sites)).place, cause, remedy))
        for site in sites:
            if len(self._marked[site.room]) < _MOST_MARKED:
                self._marked[site.room] += site.rects()

    def add_picture(self) -> None:
        """Of the first room that has cells at fault."""
        room, rects = next((item for item in self._marked.items() if item[1]), (None, []))
        if room is None:
            return
        whole, half = room.tilemap.picture_rect, _PICTURED_SIDE // 2
        around = Rect(rects[0].x, rects[0].y, 0, 0).grown(half, half)
        area = whole if max(whole.size) <= _PICTURED_SIDE else whole.overlap(around) or around
        offenders = np.zeros((-(-area.h // TILE), -(-area.w // TILE)), bool)
        for rect in rects:
            left, top, right, bottom = np.maximum(rect.moved(-area.x, -area.y).edges, 0)
            offenders[top // TILE : -(-bottom // TILE), left // TILE : -(-right // TILE)] = True
        rows, columns = offenders.shape
        part = area.x - whole.x, area.y - whole.y, columns * TILE, rows * TILE
        with suppress(MapError):  # A map that cannot be drawn is still told what does not fit.
            if offenders.size:
                self.report.picture = marked_picture(render(room.tilemap, part), offenders)
