"""One collision model for a set of rooms, whatever they were made from."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Container, Iterator
from typing import TYPE_CHECKING, Any

from tilewright.kernel.library import lib
from tilewright.kernel.space import AGAIN, FROM_BODY, FROM_EDGE, CellSource, Flag, Lattice, Space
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
        self._words_seen = -1
        self._outline: list[Rect] = []
        self._filler: list[int] = []
        self._draw_edges()

    @property
    def rooms(self) -> list[Room]:
        """Those that have joined."""
        return list(self._sources)

    def load(self, room: Room) -> None:
        if room in self._sources:
            return
        room.tilemap  # noqa: B018 (a broken file must leave everything as it was)
        self._sources[room], self._revisions[room], self.seen = {}, -1, -1
        if self._on_load:
            self._on_load(room)
        self._draw_edges()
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
        if self.seen == counts.all:
            return
        words_changed, rebuilt = self._words_seen != counts.words, False
        for room in list(self._sources):
            rebuilt |= self._refresh_room(room, words_changed)
        if rebuilt:
            self._publish()
        self.seen, self._words_seen = counts.all, counts.words

    def ask(self, question: Callable[..., int], *arguments: Any) -> int:
        """Call the kernel, loading the rooms that it turns out to need."""
        self.refresh()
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
        if source == FROM_EDGE:
            return _EDGE
        if source != FROM_BODY:
            return self._in_kernel[int(source)].spot(report.x, report.y)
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

    def find(self, area: tuple[int, int, int, int], flags: int) -> dict[Spot, Flag]:
        """What has any of `flags` in an area, each with those of its flags that are there."""
        found: dict[Spot, Flag] = {}
        count, reports = self.ask(lib.tw_find, *area, flags), self.space.struct.reports
        for index in range(count):
            spot = self.spot(reports[index])
            found[spot] = found.get(spot, Flag.NONE) | reports[index].flags
        return found

    def bodies_in(self, area: tuple[int, int, int, int]) -> list[Body]:
        count, reports = self.ask(lib.tw_find, *area, 0), self.space.struct.reports
        return sorted(
            (self.bodies[reports[i].x] for i in range(count)), key=lambda body: body.serial
        )

    def spans_in(self, area: Rect) -> Iterator[tuple[Rect, Flag]]:
        """The rectangles that make up every mask in an area, for drawing them."""
        count, reports = self.ask(lib.tw_list_spans, *area), self.space.struct.reports
        found = (
            [(r.x, r.y, r.normal_x, r.normal_y, r.flags) for r in reports[0:count]] if count else []
        )
        return ((Rect.from_edges(*edges), Flag(flags & ~(1 << 31))) for *edges, flags in found)

    def _changed(self, area: Rect | None) -> None:
        self.version += 1
        for watcher in self.watchers:
            watcher(area)

    def _bodies_moved(self) -> None:
        for body in self.bodies.values():
            body.rebind()

    def _refresh_room(self, room: Room, words_changed: bool) -> bool:
        """Returns whether a layer of cells came, went or was made again."""
        tilemap, old = room.tilemap, self._sources[room]
        restyled = words_changed or self._revisions[room] != tilemap.layers.revision
        layers = [*tilemap.cell_layers, *tilemap.layers.of(ObjectLayer)] if restyled else list(old)
        self._revisions[room], sources = tilemap.layers.revision, {}
        for layer in layers:
            source = old.get(layer)
            same = source is not None and (
                not restyled or source.made_for == signature(room, layer)
            )
            if source is None or not (same and source.refresh(words_changed)):
                source = self._source_for(room, layer)
            sources[layer] = source
        self._sources[room] = sources
        replaced = set(old.values()) ^ set(sources.values())
        for source in replaced & set(old.values()):
            source.close()
        if any(isinstance(source, CellsSource) and source.masks for source in replaced):
            self._changed(None)
            return True
        return not old

    def _source_for(self, room: Room, layer: Any) -> Source:
        if isinstance(layer, ObjectLayer):
            return ObjectsSource(room, layer, self._placed, self._skipped)
        return CellsSource(room, layer, self._placed, self._layer_grew)

    def _layer_grew(self, new_masks: bool) -> None:
        if new_masks:
            self._publish()
        self._draw_edges()

    def _publish(self) -> None:
        everything = (source for sources in self._sources.values() for source in sources.values())
        self._in_kernel = [s for s in everything if isinstance(s, CellsSource) and s.masks]
        self.space.set_layers([*(source.for_kernel() for source in self._in_kernel), *self._rim()])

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
        rects = {
            room: room.rect if room in self._sources else room.listed_rect for room in self.world
        }
        waiting = {room: rect for room, rect in rects.items() if room not in self._sources}
        if self._outline == (outline := [*rects.values(), *waiting.values()]):
            return
        self._outline, bounds = outline, Rect.around(rects.values())
        gaps = [bounds]
        for rect in rects.values():
            gaps = [part for gap in gaps for part in gap.without(rect)]
        for index in self._filler:
            self._placed.remove(index)
        self._filler = [self._placed.add_box(gap, Flag.EDGE_SIDE, _EDGE) for gap in gaps]
        self._filler += [
            self._placed.add_box(r, Flag.UNLOADED, room) for room, r in waiting.items()
        ]
        self.space.struct.bounds, self.bounds = bounds.edges, bounds
        if self._sources:
            self._publish()
        self._changed(None)


def _distance(rect: Rect, point: Point) -> float:
    x, y = point
    return max(rect.left - x, x - rect.right, 0) + max(rect.top - y, y - rect.bottom, 0)
