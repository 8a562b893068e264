"""The walls in the gaps between rooms, and the markers of the rooms that have not joined."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

from tilewright.kernel.space import NO_MASK, Flag
from tilewright.model.rect_index import RectIndex
from tilewright.model.values import Rect
from tilewright.model.world import Room
from tilewright.motion.layer_colliders import Collider, StaticShapes

_ROOMS_IN_A_LEAF = 8
_SMALLEST_SIDE = 64  # Pixels. Rooms may lie on one another, and no split then parts them.


@dataclass(eq=False)
class _Region:
    rect: Rect
    halves: list["_Region"] = field(default_factory=list)
    shapes: list[int] = field(default_factory=list)


class RoomLayout:
    """A k-d tree over a world, split only where something has asked, so far rooms cost nothing.

    A region with few rooms gives the kernel their markers and gaps. Any other is one `UNLOADED`
    box, which is halved when the kernel runs into it.
    """

    def __init__(self, rooms: Iterable[Room], shapes: StaticShapes) -> None:
        self._shapes = shapes
        self._index = RectIndex((room, room.listed_rect) for room in rooms)
        self._joined: set[Room] = set()
        self._unsplit: dict[int, _Region] = {}
        self._outdated: list[Rect] = []
        self._root = _Region(self._index.bounds)
        self._fill(self._root)

    @property
    def bounds(self) -> Rect:
        """The box round every room, as of the last `refresh`."""
        return self._root.rect

    def rect_of(self, room: Room) -> Rect:
        """Its true box if it has ever joined, else the listed one."""
        return self._index.rects[room]

    def place(self, room: Room, rect: Rect, joined: bool) -> bool:
        """Say where a room is, and whether it has joined. Returns whether it is somewhere new."""
        old = self._index.rects.get(room)
        if old != rect or joined != (room in self._joined):
            self._index.put(room, rect)
            (self._joined.add if joined else self._joined.discard)(room)
            self._outdated += {rect, old or rect}
        return old != rect

    def remove(self, room: Room) -> None:
        self._outdated.append(self._index.rects[room])
        self._index.discard(room)
        self._joined.discard(room)

    def refresh(self) -> None:
        """Bring the kernel's shapes up to date with `place` and `remove`."""
        if self._index.rects and self._index.bounds != self._root.rect:
            self._clear(self._root)
            self._root = _Region(self._index.bounds)
            self._fill(self._root)
        else:
            for leaf in self._leaves_in(self._outdated):
                self._clear(leaf)
                self._fill(leaf)
        self._outdated.clear()

    def split(self, index: int) -> bool:
        """Halve the region that a shape stands for. False if it stands for none."""
        if (region := self._unsplit.get(index)) is None:
            return False
        self._clear(region)
        x, y, width, height = region.rect
        first = Rect(x, y, width // 2, height) if width > height else Rect(x, y, width, height // 2)
        region.halves = [_Region(rect) for rect in (first, *region.rect.without(first))]
        for half in region.halves:
            self._fill(half)
        return True

    def _leaves_in(self, areas: list[Rect]) -> list[_Region]:
        regions = [self._root] if areas else []
        for region in regions:
            regions += [half for half in region.halves if any(map(half.rect.overlap, areas))]
        return [region for region in regions if not region.halves]

    def _fill(self, region: _Region) -> None:
        area, rects = region.rect, self._index.rects
        most = _ROOMS_IN_A_LEAF + 1 if max(area.size) > _SMALLEST_SIDE else None
        rooms = list(islice(self._index.meeting(area), most))
        if len(rooms) == most:
            self._unsplit[self._add(region, area, Flag.UNLOADED)] = region
            return
        for gap in _gaps_between(area, (rects[room] for room in rooms)):
            self._add(region, gap, Flag.EDGE_SIDE)
        for room in rooms:
            if room not in self._joined and (part := rects[room].overlap(area)):
                self._add(region, part, Flag.UNLOADED, room)

    def _add(self, region: _Region, box: Rect, flag: Flag, room: Room | None = None) -> int:
        """Not by `add_box`, which reports a change: the world is as it was, only better known."""
        index = self._shapes.space.add_shape(box, flag, NO_MASK)
        self._shapes.owners[index] = Collider(room)
        region.shapes.append(index)
        return index

    def _clear(self, region: _Region) -> None:
        for half in region.halves:
            self._clear(half)
        while region.shapes:
            index = region.shapes.pop()
            self._shapes.space.remove_body(index)
            self._unsplit.pop(index, None)
            del self._shapes.owners[index]


def _gaps_between(bounds: Rect, rects: Iterable[Rect]) -> list[Rect]:
    gaps = [bounds] if all(bounds.size) else []
    for rect in sorted(rects, key=lambda rect: (rect.y, rect.x)):
        gaps = [part for gap in gaps for part in gap.without(rect)]
    return gaps
