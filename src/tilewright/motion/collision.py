"""One collision model for a set of rooms, whatever they were made from."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Container, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from tilewright.kernel.library import lib
from tilewright.kernel.space import AGAIN, FROM_BODY, CellSource, Flag, Lattice, Space
from tilewright.kernel.turns import TURN, in_turn
from tilewright.model.edits import counts
from tilewright.model.layers import Layer
from tilewright.model.objects import ObjectLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.values import Point, Rect
from tilewright.model.world import Room, World
from tilewright.motion.shapes import Shaper
from tilewright.motion.sources import CellsSource, ObjectsSource, Placed, Source, signature
from tilewright.motion.spots import Contact, Spot

if TYPE_CHECKING:
    from tilewright.motion.bodies import Body

_EDGE = Spot()


class Collision:
    """Follows every edit to its maps. A room joins when something first comes near it.

    `on_load` hears of a room just before it joins, and may add its objects to `skipped`.
    """

    def __init__(
        self,
        source: TileMap | World,
        on_load: Callable[[Room], None] | None = None,
        skipped: Container[object] = (),
    ) -> None:
        self.world = World.of(source)
        self.version = 0
        """Rises whenever something that collides has changed; bodies do not count."""
        self.bodies: dict[int, Body] = {}
        self.watchers: list[Callable[[Rect | None], None]] = []
        """Called with the area that changed, or `None` for everywhere."""
        self.space = Space(self._bodies_moved)
        self.seen = -1
        self._on_load, self._skipped = on_load, skipped
        self._placed = Placed(self.space, self._changed)
        self._sources: dict[Room, dict[Layer, Source]] = {}
        self._revisions: dict[Room, int] = {}
        self._in_kernel: list[CellsSource] = []
        self._published: object = None
        self._words_seen = -1
        self._outline: list[Rect] | None = None
        self._filler: list[int] = []
        self._draw_edges()

    @property
    def rooms(self) -> list[Room]:
        """Those that have joined."""
        return list(self._sources)

    @in_turn
    def load(self, room: Room) -> None:
        if room in self._sources:
            return
        room.tilemap  # noqa: B018 (a broken file must leave everything as it was)
        self._sources[room], self._revisions[room], self.seen = {}, -1, -1
        if self._on_load:
            self._on_load(room)
        self.refresh()

    def room_at(self, point: Point) -> Room:
        """The room at a position, else the nearest of those that have joined."""
        if len(self.world) == 1:
            return self.world.start
        return self.world.room_at(point) or min(
            self._sources or self.world, key=lambda room: _distance(room.rect, point)
        )

    def refresh(self) -> None:
        """Catch up with edits. Every question does this first."""
        if self.seen != counts.all:
            self._catch_up()

    def ask(self, question: Callable[..., int], *arguments: Any) -> int:
        """Call the kernel, loading the rooms that it turns out to need."""
        self.refresh()
        with TURN:
            while (answer := question(self.space.struct, *arguments)) == AGAIN:
                self.load_wanted()
        return answer

    def load_wanted(self) -> None:
        struct = self.space.struct
        index, struct.wanted = struct.wanted - 1, 0
        if index < 0:
            raise MemoryError("out of memory while finding collisions")
        self.load(self._placed.owners[index])

    def spot(self, report: Any) -> Spot:
        """What one of the kernel's reports is about."""
        source = report.source
        if source >= 0:
            return self._in_kernel[int(source)].spot(report.x, report.y)
        if source != FROM_BODY:
            return _EDGE
        body = self.bodies.get(report.x)
        spot: Spot = self._placed.owners[report.x] if body is None else body.spot
        return spot

    def contact(self, report: Any) -> Contact:
        return Contact((report.normal_x, report.normal_y), *self.spot(report))

    def deliver_reports(self) -> None:
        """After moving many bodies, give each its own reports."""
        struct = self.space.struct
        reports = (struct.reports[index] for index in range(struct.report_count))
        for index, own in itertools.groupby(reports, lambda report: report.body):
            self.bodies[index].hear(list(own))

    @in_turn
    def find(self, area: tuple[int, int, int, int], flags: int) -> dict[Spot, Flag]:
        """What has any of `flags` in an area, each with those of its flags that are there."""
        found: dict[Spot, Flag] = {}
        for report in self._reports(lib.tw_find, *area, flags):
            spot = self.spot(report)
            found[spot] = found.get(spot, Flag.NONE) | report.flags
        return found

    def is_solid(self, point: Point) -> bool:
        """Whether a wall of the map is at a world position."""
        pixel = math.floor(point[0]), math.floor(point[1]), 1, 1
        found = self.find(pixel, Flag.SOLID | Flag.PASSABLE)
        flags = [flags for spot, flags in found.items() if spot.body is None]
        return bool(flags) and not any(each & Flag.PASSABLE for each in flags)

    @in_turn
    def bodies_in(self, area: tuple[int, int, int, int]) -> list[Body]:
        found = (self.bodies[report.x] for report in self._reports(lib.tw_find, *area, 0))
        return sorted(found, key=lambda body: body.serial)

    @in_turn
    def spans_in(self, area: Rect) -> list[tuple[Rect, Flag]]:
        """The rectangles that make up every mask in an area, for drawing them."""
        return [
            (Rect.from_edges(span.x, span.y, span.normal_x, span.normal_y), Flag(span.flags))
            for span in self._reports(lib.tw_list_spans, *area)
        ]

    @in_turn
    def _catch_up(self) -> None:
        for room in list(self._sources):
            self._refresh_room(room, words_changed=self._words_seen != counts.words)
        self._draw_edges()
        self._publish()
        self.seen, self._words_seen = counts.all, counts.words

    def _reports(self, question: Callable[..., int], *arguments: Any) -> Iterator[Any]:
        """Valid until the next question."""
        count = self.ask(question, *arguments)
        return map(self.space.struct.reports.__getitem__, range(count))

    def _changed(self, area: Rect | None) -> None:
        self.version += 1
        for watcher in self.watchers:
            watcher(area)

    def _bodies_moved(self) -> None:
        for body in self.bodies.values():
            body.rebind()

    def _refresh_room(self, room: Room, words_changed: bool) -> None:
        tilemap, old = room.tilemap, self._sources[room]
        restyled = words_changed or self._revisions[room] != tilemap.layers.revision
        layers = [*tilemap.cell_layers, *tilemap.layers.of(ObjectLayer)] if restyled else list(old)
        sources = {}
        for layer in layers:
            source = old.get(layer)
            if source and restyled and source.made_for != signature(room, layer):
                source = None
            kept = source and source.refresh(words_changed)
            sources[layer] = source if source and kept else self._source_for(room, layer)
        self._sources[room], self._revisions[room] = sources, tilemap.layers.revision
        for layer, source in old.items():
            if sources.get(layer) is not source:
                source.close()

    def _source_for(self, room: Room, layer: Any) -> Source:
        if isinstance(layer, ObjectLayer):
            return ObjectsSource(room, layer, self._placed, self._skipped)
        return CellsSource(room, layer, self._placed)

    def _publish(self) -> None:
        """Give the kernel the layers of cells, if they or their masks have changed."""
        everything = (source for sources in self._sources.values() for source in sources.values())
        layers = [each for each in everything if isinstance(each, CellsSource) and each.masks]
        state = layers, [len(layer.masks) for layer in layers], self._outline
        if state == self._published:
            return
        self.space.set_layers([*(layer.for_kernel() for layer in layers), *self._rim()])
        if layers != self._in_kernel:
            self._changed(None)
        self._in_kernel, self._published = layers, state

    def _rim(self) -> list[CellSource]:
        """On a slanted grid, the cells round the map are its edge."""
        room = self.world.start
        if len(self.world) > 1 or (grid := room.tilemap.grid).orientation == "orthogonal":
            return []
        area, tilemap = room.tilemap.area, room.tilemap
        outside = Shaper(grid, {}, tilemap.limits, tilemap.place).whole_cell(Flag.EDGE_SIDE)
        anchors = Lattice.of(grid.anchor, area.topleft, room.position)
        return [CellSource(None, area.size, anchors, {}, self.space.mask(outside))]

    def _draw_edges(self) -> None:
        """Wall off the gaps between rooms, and mark the rooms that have not joined."""
        joined = [room.rect for room in self._sources]
        if joined == self._outline:
            return
        waiting = [room for room in self.world if room not in self._sources]
        rects = [*joined, *(room.listed_rect for room in waiting)]
        self._outline, self.bounds = None, Rect.around(rects)  # Until it is all done.
        self.space.struct.bounds = self.bounds.edges
        gaps = _gaps_between(self.bounds, rects)
        while self._filler:
            self._placed.remove(self._filler.pop())
        fillers: list[tuple[Rect, Flag, object]] = [(gap, Flag.EDGE_SIDE, _EDGE) for gap in gaps]
        fillers += [(room.listed_rect, Flag.UNLOADED, room) for room in waiting]
        self._filler.extend(self._placed.add_box(*filler) for filler in fillers)
        self._outline = joined
        self._changed(None)


def _gaps_between(bounds: Rect, rects: Iterable[Rect]) -> list[Rect]:
    """From the top down, so that only the gaps level with a room are cut by it."""
    passed, gaps = [], [bounds]
    for rect in sorted(rects, key=lambda rect: (rect.y, rect.x)):
        passed += [gap for gap in gaps if gap.bottom <= rect.y]
        gaps = [part for gap in gaps if gap.bottom > rect.y for part in gap.without(rect)]
    return passed + gaps


def _distance(rect: Rect, point: Point) -> float:
    x, y = point
    return max(rect.left - x, x - rect.right, 0) + max(rect.top - y, y - rect.bottom, 0)
