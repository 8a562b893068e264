"""The objects that an endless map's `fill` makes. They come and go with their chunks."""

import zlib
from bisect import insort
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from tilewright.model.changes import Signal
from tilewright.model.contents import Contents, are_alike
from tilewright.model.holders import held_among, is_weak_key, mutable_among, private_parts
from tilewright.model.objects import MapObject, ObjectLayer
from tilewright.model.values import Cell, Rect

_BACKLOG = 128  # Chunks. With more waiting to leave, their objects go sooner.
_RETRIES = 8  # Chunks at each sweep, and one more for each that leaves, whose objects had to stay.


class Origin(NamedTuple):
    """Where a generated object comes from. Origins sort as their objects are stacked."""

    row: int
    column: int
    turn: int
    """How many objects `fill` had put on its layer before it."""
    token: int
    """What it is known by in its chunk: a checksum of its class and place."""
    layer: ObjectLayer

    @property
    def chunk(self) -> Cell:
        return self.column, self.row


Batch = dict[MapObject, Origin]
"""What one call of `fill` made, not yet on the layers."""


class _First(NamedTuple):
    """An object as it was made, and the ids of the values that were then its alone."""

    contents: Contents
    private: set[int]


@dataclass(eq=False)
class Departure:
    """An object that is about to go. Each listener takes out what it made of it, or says no."""

    thing: MapObject
    origin: Origin
    first: _First
    parts: list[object]
    """What the game could hold it by."""
    may_go: bool = True
    undo: list[Callable[[], None]] = field(default_factory=list)
    """Called if it stays after all."""


@contextmanager
def collecting(layers: Iterable[ObjectLayer], key: Cell) -> Iterator[Batch]:
    """What is added to some layers in this block is taken off again, with no notices."""
    batch: Batch = {}
    drafts: dict[ObjectLayer, dict[MapObject, None]] = {layer: {} for layer in layers}
    for layer, draft in drafts.items():
        layer._draft = draft
    try:
        yield batch
    finally:
        for layer in drafts:
            layer._end_draft()
    tokens = set()
    for layer, draft in drafts.items():
        for turn, thing in enumerate(draft):
            token = zlib.crc32(ascii((thing.class_name, float(thing.x), float(thing.y))).encode())
            while token in tokens:
                token = (token + 1) % 2**32
            tokens.add(token)
            batch[thing] = Origin(key[1], key[0], turn, token, layer)


def checksums_of(batch: Batch) -> dict[str, int]:
    """For each class, one of where its objects are."""
    sums = Counter[str]()
    for thing, origin in batch.items():
        sums[thing.class_name] += origin.token
    return {name: total % 2**32 for name, total in sums.items()}


class GeneratedObjects:
    """A map's generated objects. They lie under its others, in an order that no visit affects.

    An object leaves some time after its chunk was last used, unless it has changed or the game
    holds it. When `fill` makes it again, the one that stayed is kept and the new one forgotten.
    """

    def __init__(self, arrived: Callable[[list[MapObject]], None]) -> None:
        self.origins: dict[MapObject, Origin] = {}
        """Of those in the map, and those that the game has taken out of it."""
        self.by_chunk: dict[Cell, dict[int, MapObject]] = {}
        """The same objects, by token."""
        self.raised: set[MapObject] = set()
        """Those that the game has brought to the top. They lie over all that come later."""
        self.barren: set[Cell] = set()
        """Chunks that give none, as an old save holds theirs as the game's own."""
        self.unannounced: set[Cell] = set()
        self.is_arranging = False
        """Whether the notices of objects are its own doing."""
        self.leaving: Signal[list[Departure]] = Signal()
        self.taken_off: Signal[()] = Signal()
        """The leaving objects are off their layers, so caches must let go of them."""
        self._arrived = arrived
        self._firsts: dict[MapObject, _First] = {}
        self._far: dict[Cell, None] = {}  # Chunks whose objects are to leave.
        self._lingering: dict[Cell, None] = {}  # Far too, but some of theirs could not.
        self._new: list[MapObject] = []

    @property
    def is_busy(self) -> bool:
        """Whether `announce` or `tick` has anything to do."""
        return bool(self._new or self._far)

    def bring(self, key: Cell, batch: Batch) -> None:
        """Put a chunk's objects in the map, but for those that it has."""
        self._far.pop(key, None)
        self._lingering.pop(key, None)
        known = self.by_chunk.get(key, {})
        new = {
            thing: origin
            for thing, origin in batch.items()
            if origin.token not in known and thing not in self.origins
        }
        if new and key not in self.barren:
            self.by_chunk[key] = known | {each.token: thing for thing, each in new.items()}
            self.origins |= new
            private = {thing: private_parts(vars(thing), thing.properties) for thing in new}
            self._put_on_layers(list(new))
            self._firsts |= {each: _First(Contents(_state_of(each)), private[each]) for each in new}
            self.unannounced.add(key)

    def claim(self, key: Cell) -> None:
        """Have the next `announce` tell scenes of a chunk's objects, so that they get actors."""
        if key in self.unannounced:
            self.unannounced.remove(key)
            self._new += self.by_chunk.get(key, {}).values()

    def announce(self) -> None:
        if self._new:
            things, self._new = self._new, []
            self._arrived(things)

    def let_go(self, keys: Iterable[Cell]) -> None:
        """Have the objects of some chunks leave over the next frames."""
        far = [key for key in keys if key in self.by_chunk]
        for key in [*far, *islice(self._lingering, len(far) + _RETRIES)]:
            self._lingering.pop(key, None)
            self._far[key] = None

    def tick(self, is_idle: bool) -> bool:
        """Have one chunk's objects leave if there is time, and more if many wait. True if any."""
        count = min(len(self._far) // _BACKLOG + is_idle, len(self._far))
        self.see_off(count)
        return count > 0

    def see_off(self, chunks: int | None = None) -> None:
        """Have the objects of some far chunks leave, or of all."""
        for key in list(islice(self._far, chunks)):
            del self._far[key]
            self._try_to_drop(key)
            if key in self.by_chunk:
                self._lingering[key] = None
            else:
                self.unannounced.discard(key)

    def discard(self, things: Iterable[MapObject]) -> None:
        """Take objects out for good, whatever has become of them."""
        for thing in things:
            origin, _ = self.origins.pop(thing), self._firsts.pop(thing)
            self.unlist(thing, origin)
            self.raised.discard(thing)
            if thing.layer is not None:
                thing.layer.remove(thing)
            origin.layer._object_changed(thing, "layer")

    def note_order(self, layer: ObjectLayer) -> None:
        """After the game has restacked a layer: those above the first out of order are raised."""
        stack = layer.objects
        self.raised |= self.origins.keys() & stack[self._count_in_place(stack) :]

    def enlist(self, thing: MapObject, origin: Origin) -> None:
        """Have it stand for what `fill` makes in its place."""
        self.by_chunk.setdefault(origin.chunk, {})[origin.token] = thing

    def unlist(self, thing: MapObject, origin: Origin) -> None:
        """Let `fill` make another in its place."""
        known = self.by_chunk.get(origin.chunk, {})
        if known.get(origin.token) is thing:
            del known[origin.token]
            if not known:
                del self.by_chunk[origin.chunk]

    def _try_to_drop(self, key: Cell) -> None:
        """No variable here may hold an object while holders are looked for."""
        departures = [
            Departure(thing, self.origins[thing], self._firsts[thing], self._parts_of(thing))
            for thing in self.by_chunk.get(key, {}).values()
            if self._is_unchanged(thing) and not is_weak_key(thing)
        ]
        self.leaving.send(departures)
        self.discard([each.thing for each in departures if each.may_go])
        self.taken_off.send()
        held = held_among(departures, {id(part) for each in departures for part in each.parts})
        staying = [d for d in departures if not d.may_go or held.intersection(map(id, d.parts))]
        for each in (back := [each for each in staying if each.may_go]):
            self.origins[each.thing], self._firsts[each.thing] = each.origin, each.first
            self.enlist(each.thing, each.origin)
        self._put_on_layers([each.thing for each in back])
        for each in staying:
            for undo in each.undo:
                undo()

    def _parts_of(self, thing: MapObject) -> list[object]:
        values = mutable_among(self._firsts[thing].private, vars(thing), thing.properties)
        return [thing, thing.properties, *values]

    def _is_unchanged(self, thing: MapObject) -> bool:
        first = self._firsts[thing].contents
        is_home = thing.layer is self.origins[thing].layer and thing not in self.raised
        return is_home and are_alike(_state_of(thing), first.root) and not first.has_changed()

    def _put_on_layers(self, things: list[MapObject]) -> None:
        for layer in dict.fromkeys(self.origins[thing].layer for thing in things):
            own = [thing for thing in things if self.origins[thing].layer is layer]
            stack = layer.objects
            count = self._count_in_place(stack)
            self.is_arranging = True
            try:
                for thing in own:
                    layer.add(thing)
                    insort(stack, thing, hi=count, key=self.origins.__getitem__)
                    count += 1
                layer._restack(stack, any(thing.tile or thing.text for thing in own))
            finally:
                self.is_arranging = False

    def _count_in_place(self, stack: list[MapObject]) -> int:
        """How many at the bottom are generated ones that the game has not brought to the top."""
        last: tuple[object, ...] = ()
        for count, origin in enumerate(map(self.origins.get, stack)):
            if origin is None or stack[count] in self.raised or origin < last:
                return count
            last = origin
        return len(stack)


def _state_of(thing: MapObject) -> dict[str, object]:
    engines = "_layer", "_traits", "_first_contents"
    return {name: each for name, each in vars(thing).items() if name not in engines}


def cells_of(batch: Batch) -> Rect:
    """The range of cells that some objects reach into."""
    corners = []
    for layer in {origin.layer for origin in batch.values()}:
        own = [thing for thing, origin in batch.items() if origin.layer is layer]
        box = Rect.around(layer._rect_of(thing) for thing in own)
        xs, ys = (box.left, box.right - 1), (box.top, box.bottom - 1)
        corners += [Rect(*layer.grid.cell_at(x, y), 1, 1) for x in xs for y in ys]
    return Rect.around(corners)
