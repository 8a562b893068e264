"""One collision model for a set of rooms, whatever they were made from."""

import itertools
import math
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager

import numpy as np

from tilewright.kernel.lock import LOCK, locked
from tilewright.kernel.space import FROM_BODY, REMOVED, CellSource, Flag, Lattice, Report, Space
from tilewright.limits import MAX_COORDINATE
from tilewright.model.changes import Change
from tilewright.model.endless import Generator
from tilewright.model.keywords import Traits
from tilewright.model.objects import MapObject
from tilewright.model.periods import Period, SlantedPeriod
from tilewright.model.tilemap import TileMap
from tilewright.model.values import Point, Rect
from tilewright.model.world import Room, World
from tilewright.motion.bodies import Body
from tilewright.motion.colliders import ColliderBuilder
from tilewright.motion.groups import GroupBits
from tilewright.motion.layer_colliders import (
    CellColliders,
    Collider,
    EndlessColliders,
    RoomColliders,
    StaticShapes,
)
from tilewright.motion.room_layout import RoomLayout

EDGE = Collider()
_WATER = int(Flag.WATER)
_EVERYWHERE = Rect(0, 0, 0, 0).grown(MAX_COORDINATE, MAX_COORDINATE)


class CollisionWorld:
    """The walls, triggers and bodies of a map or world. It follows every edit to its maps.

    A room joins when something first comes near it. `on_load` hears of a room just before it
    joins, and may add its objects to `skipped`.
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
        self.groups = GroupBits(self.bodies)
        self.watchers: list[Callable[[Rect | None], None]] = []
        """Called with the area that changed, or `None` for everywhere."""
        self.edit_watchers: list[Callable[[Rect | None, int, int], None]] = []
        """The same, with the flags that have gone and come, but only when `version` rises."""
        self._is_unchanged = False
        self.joining: Room | None = None
        """A room that is being loaded, while that is all that watchers are being told of."""
        self._cell_layers: set[CellColliders] = set()
        self.space = Space(self._catch_up, self._load_wanted, self._rebind_bodies)
        self._on_load, self._skipped = on_load, skipped
        self._shapes = StaticShapes(self.space, self._changed)
        self._rooms: dict[Room, RoomColliders] = {}
        self._edited: dict[RoomColliders, None] = {}
        self._in_kernel: list[CellColliders] = []
        self._last_sent: object = None
        self._endless: list[EndlessColliders] = []
        self.is_endless = False
        """Whether it has no edge. Among rooms that adjoin it, an endless map keeps to its box."""
        self.period: Period | None = None
        """The pixels after which it repeats, if its map wraps."""
        self.generators: list[Generator] = []
        """Those of its endless maps."""
        self._layout = RoomLayout(self.world, self._shapes)
        self._ever_joined: dict[Room, None] = {}
        self._draw_edges()
        self.world._added.subscribe(self._add_room)
        self.world._removed.subscribe(self._remove_room)

    def load(self, room: Room) -> None:
        """Have a room join, if it has not."""
        with LOCK:
            if room not in self._rooms:
                self._join(room)

    def _join(self, room: Room) -> None:
        # A broken file raises here, and leaves everything as it was.
        colliders = RoomColliders(room, self._shapes, self._skipped, self._note_edit)
        self._rooms[room] = colliders
        self.watch_unloaded(room, False)
        self._note_edit(colliders)
        is_back, self._ever_joined[room] = room in self._ever_joined, None
        if self._on_load:
            self._on_load(room)
        if is_back and list(self._edited) == [colliders]:
            with self._keeping_version():
                self.refresh()
        self.joining = room if list(self._edited) == [colliders] else None
        try:
            self.refresh()
        finally:
            self.joining = None

    @locked
    def unload(self, room: Room) -> None:
        """Drop a room's colliders until something next comes near it."""
        if room in self._rooms:
            self.refresh()
            self._layout.place(room, room.rect, joined=False)
            with self._keeping_version():
                self._follow_rooms(leaving=room)
            self.watch_unloaded(room, True)

    def watch_unloaded(self, room: Room, watching: bool) -> None:
        """An edit to an unloaded room puts the paths that were found through it in doubt."""
        changes = room.tilemap.changes
        (changes.subscribe if watching else changes.unsubscribe)(self._on_unloaded_edit)

    def refresh(self) -> None:
        """Catch up with edits. Every question does this first."""
        if self.space.is_stale:
            self._catch_up()

    @locked
    def prepare(self, cells: Rect) -> None:
        """If it is endless, fill some cells now rather than as the kernel meets each chunk."""
        for layer in self._endless if self.is_endless else ():
            layer.prepare(cells)
        self.refresh()

    def recheck(self, room: Room, thing: MapObject) -> None:
        """After an object has joined or left `skipped`."""
        if room in self._rooms:
            self._rooms[room].note_object(thing, thing.layer)

    @locked
    def add(self, body: Body) -> None:
        self.groups.write(body)
        body.space, body.index = self.space, self.space.add_body(body.state)
        body.state = self.space.record(body.index)
        self.bodies[body.index] = body

    @locked
    def remove(self, body: Body) -> None:
        """The body keeps its box and settings, and moves no more."""
        if body.alive:
            body.state = self.space.remove_body(body.index)
            del self.bodies[body.index]
            body.index = REMOVED

    @locked
    def wrap_bodies(self) -> None:
        """Bring back into the map each body whose centre has crossed a seam."""
        if self.period is None or not self.bodies:
            return
        boxes = self.space.boxes()
        shifts = -self.period.laps_to(boxes[:, :2] + boxes[:, 2:] / 2 - self.world.start.position)
        for index in np.flatnonzero(shifts.any(axis=1)).tolist():
            if index in self.bodies:
                self.bodies[index].translate(*shifts[index].tolist())

    def nearest(self, point: Point, other: Point) -> Point:
        """A position or, if the map wraps, its copy that is nearest to another."""
        return self.period.nearest(point, other) if self.period else point

    def overlaps(self, box: Rect, area: Rect) -> bool:
        """Whether two boxes overlap, even across a seam."""
        return bool(self.period.shifts(box, area) if self.period else box.overlap(area))

    def room_at(self, point: Point) -> Room:
        """The room at a position, else the nearest of those that have joined."""
        if len(self.world) == 1:
            return self.world.start
        return self.world.room_at(point) or min(
            self._ever_joined or self.world,
            key=lambda room: _distance(self._layout.rect_of(room), point),
        )

    def subject_of(self, report: Report) -> Collider | Body:
        """What one of the kernel's reports is about."""
        if report.source >= 0:
            return self._in_kernel[report.source].collider(report.x, report.y)
        if report.source != FROM_BODY:
            return EDGE
        return self.bodies.get(report.x) or self._shapes.owners[report.x]

    def deliver(self, reports: list[Report]) -> None:
        """After moving many bodies, give each its own reports."""
        for index, own in itertools.groupby(reports, lambda report: report.body):
            self.bodies[index].on_reports(list(own))

    @locked
    def find(self, area: Rect, flags: int) -> dict[Collider | Body, Flag]:
        """What has any of `flags` in an area, each with those of its flags that are there."""
        found: dict[Collider | Body, Flag] = {}
        for report in self.space.find(area, flags):
            subject = self.subject_of(report)
            found[subject] = found.get(subject, Flag.NONE) | report.flags
        return found

    def is_solid(self, point: Point) -> bool:
        """Whether a wall of the map is at a world position."""
        pixel = Rect(math.floor(point[0]), math.floor(point[1]), 1, 1)
        found = self.find(pixel, Flag.SOLID | Flag.PASSABLE)
        flags = [flags for subject, flags in found.items() if isinstance(subject, Collider)]
        return bool(flags) and not any(each & Flag.PASSABLE for each in flags)

    @locked
    def bodies_in(self, area: Rect) -> list[Body]:
        found = (self.bodies[report.x] for report in self.space.find(area, 0))
        return sorted(found, key=lambda body: body.serial)

    def spans_in(self, area: Rect) -> list[tuple[Rect, Flag]]:
        """The rectangles that make up every mask in an area, for drawing them."""
        return [(Rect.from_edges(*edges), flags) for edges, flags in self.space.list_spans(area)]

    def _note_edit(self, colliders: RoomColliders) -> None:
        self._edited[colliders] = None
        self.space.is_stale = True

    @locked
    def _catch_up(self) -> None:
        for colliders in self._edited:
            colliders.refresh()
        if any(colliders.layers_changed for colliders in self._edited):
            self._draw_edges()
            self._send_to_kernel()
        for colliders in self._edited:
            colliders.layers_changed = False
        self._edited.clear()
        if self.space.flags & _WATER:  # Here a raft is surely a raft.
            self.space.set_top_down()
        self.space.is_stale = False

    def _load_wanted(self, index: int) -> None:
        if not self._layout.split(index):
            room = self._shapes.owners[index].room
            assert room is not None
            self.load(room)

    @locked
    def _add_room(self, world: World, room: Room) -> None:
        self._layout.place(room, room.listed_rect, joined=False)
        self._follow_rooms()
        self._changed(None)

    @locked
    def _remove_room(self, world: World, room: Room) -> None:
        self._ever_joined.pop(room, None)
        self._layout.remove(room)
        self._follow_rooms(leaving=room)
        self._changed(None)

    def _follow_rooms(self, leaving: Room | None = None) -> None:
        if leaving is not None and (colliders := self._rooms.pop(leaving, None)):
            self._edited.pop(colliders, None)
            colliders.close()
        self.refresh()
        self._draw_edges()
        self._send_to_kernel()

    def _on_unloaded_edit(self, change: Change) -> None:
        self._changed(None)

    @contextmanager
    def _keeping_version(self) -> Iterator[None]:
        """A room that goes and comes back is no change, so no walker looks for a new way."""
        was_unchanged, self._is_unchanged = self._is_unchanged, True
        try:
            yield
        finally:
            self._is_unchanged = was_unchanged

    def _changed(
        self, area: Rect | None, gone: int = -1, come: int = -1, near: Rect | None = None
    ) -> None:
        """`near` is all that walkers need hear of a change that might reach anywhere."""
        if not self._is_unchanged:
            self.version += 1
            for edit_watcher in self.edit_watchers:
                edit_watcher(area or near, gone, come)
        for watcher in self.watchers:
            watcher(area)

    def _rebind_bodies(self) -> None:
        for index, body in self.bodies.items():
            body.state = self.space.record(index)

    def _send_to_kernel(self) -> None:
        """Give the kernel the layers of cells, if they or their masks have changed."""
        every = [each for room in self._rooms.values() for each in room.cell_layers]
        layers = [each for each in every if each.collides]
        known, self._cell_layers = self._cell_layers, set(every)
        state = layers, [len(layer.masks) for layer in layers], self.bounds, len(self.world)
        if state == self._last_sent:
            return
        self.space.set_layers([*(layer.for_kernel() for layer in layers), *self._rim()])
        # A layer that an edit has given its first wall has told where that is.
        told = known.difference(self._in_kernel)
        if [each for each in layers if each not in told] != self._in_kernel:
            joined = {each.room for each in every} - {each.room for each in known}
            others = [each for each in layers if each not in told and each.room not in joined]
            is_local = len(self.world) > 1 and others == self._in_kernel
            self._changed(
                None, near=Rect.around(room.rect for room in joined) if is_local else None
            )
        self._in_kernel, self._last_sent = layers, state
        self._endless = [each for each in layers if isinstance(each, EndlessColliders)]
        self.generators = list(dict.fromkeys(each.generator for each in self._endless))

    def _rim(self) -> list[CellSource]:
        """On a slanted grid, the cells round the map are its edge."""
        room = self.world.start
        if len(self.world) != 1 or (grid := room.tilemap.grid).orientation == "orthogonal":
            return []
        if self.is_endless:
            return []
        area, tilemap = room.tilemap.area, room.tilemap
        builder = ColliderBuilder(grid, Traits(), tilemap.limits, tilemap.place)
        outside = self.space.mask(builder.whole_cell(Flag.EDGE_SIDE))
        anchors = Lattice.of(grid.anchor, area.topleft, room.position)
        return [CellSource(None, area.size, anchors, {}, outside)]

    def _draw_edges(self) -> None:
        """Wall off the gaps between rooms, and mark the rooms that have not joined."""
        moved = [self._layout.place(room, room.rect, joined=True) for room in self._rooms]
        self._layout.refresh()
        self.is_endless = len(self.world) == 1 and any(room.tilemap.endless for room in self._rooms)
        self.bounds = _EVERYWHERE if self.is_endless else self._layout.bounds
        periods = [room._checked_period(len(self.world) > 1) for room in self._rooms]
        if (period := next(filter(None, periods), None)) != self.period:
            self.period = period
            sides = (period.across, period.down) if isinstance(period, SlantedPeriod) else None
            self.space.set_period(period or (0, 0), sides)
            self._changed(None)
        if period:
            self.bounds = period.widened(self.bounds, MAX_COORDINATE)
        self.space.set_bounds(self.bounds.edges)
        if any(moved):
            self._changed(None)


def _distance(rect: Rect, point: Point) -> float:
    x, y = point
    return max(rect.left - x, x - rect.right, 0) + max(rect.top - y, y - rect.bottom, 0)
