"""Several maps, each at its place."""

from __future__ import annotations

import gc
import weakref
from collections.abc import (
    Callable,
    ItemsView,
    Iterable,
    Iterator,
    KeysView,
    Mapping,
    MutableMapping,
    ValuesView,
)
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, cast

from tilewright.errors import NOWHERE, MapError, Place
from tilewright.limits import MAX_COORDINATE, Budget
from tilewright.model.changes import EditFlag, Signal
from tilewright.model.keywords import MapTraits
from tilewright.model.periods import Period
from tilewright.model.source import SourceInfo
from tilewright.model.tilemap import TileMap
from tilewright.model.values import (
    Cell,
    CellLike,
    Pixel,
    Point,
    PointLike,
    Properties,
    Rect,
    RectLike,
    SizeLike,
    as_cell,
    as_point,
    as_rect,
)

if TYPE_CHECKING:
    from tilewright.model.rect_index import RectIndex

Side = Literal["north", "south", "east", "west", "above", "below", "corner", "overlap"]
"""The way that a link leads out of a room."""


_Read = Callable[[], TileMap]


class Link(NamedTuple):
    """A way out of a room, as its file states it. The way back is the other room's own link."""

    side: Side
    """The way that it leads."""
    room: str
    """The name of the room that it leads to."""
    place: Place = NOWHERE
    """Where it is in its file, for error messages."""


class _Recipe:
    """How a reader makes a room's map, which comes out the same each time."""

    def __init__(
        self,
        read: Callable[[], TileMap],
        preparations: list[Callable[[TileMap], object]],
        budget: Budget,
    ) -> None:
        self.read, self.preparations, self.budget = read, preparations, budget

    def __call__(self) -> TileMap:
        with self.budget.apart():
            tilemap = self.read()
            for prepare in self.preparations:
                prepare(tilemap)
        return tilemap


class Room:
    """A map whose pixel (0, 0) is at `position` in the world. It loads when first needed."""

    def __init__(
        self,
        name: str,
        source: TileMap | Callable[[], TileMap],
        position: PointLike = (0, 0),
        size: SizeLike | None = None,
        links: Iterable[Link] = (),
    ) -> None:
        self.name: str = name
        """The name that its world knows it by."""
        self._position = as_cell(cast(CellLike, position))
        self._worlds: list[weakref.ref[World]] = []
        self.links: list[Link] = list(links)
        """The ways out that its file states."""
        self._source: Callable[[], TileMap] | None = None
        if isinstance(source, TileMap):
            self.tilemap = source
        else:
            self._source = source
        self._size = None if size is None else as_cell(size)
        self._preparations: list[Callable[[TileMap], object]] = []
        self._recipe: _Recipe | None = None  # Only if that gives all that its map began with.
        self._edited = EditFlag()
        self._first_attributes: frozenset[tuple[type, str]] = frozenset()
        self._freed_path: Path | None = None
        self._loads: Signal[Room] = Signal()
        self._belongings: dict[object, object] = {}  # What each scene lost when it was removed.

    def __getstate__(self) -> dict[str, object]:
        """A copy takes neither its reader nor any scene along."""
        return vars(self) | {"_recipe": None, "_belongings": {}, "_worlds": []}

    def __repr__(self) -> str:
        return f"<Room {self.name!r} at {self.position}>"

    @property
    def position(self) -> Pixel:
        """The world pixel that its map's (0, 0) is at. It cannot be set while a scene has it."""
        return self._position

    @position.setter
    def position(self, position: PointLike) -> None:
        if self._is_in_a_scene:
            gc.collect()  # A finished scene stays until it is collected.
        if self._is_in_a_scene:
            raise ValueError(
                f"{self!r} cannot move, as a scene has its walls and actors in place;"
                " remove it from its world, and add a new Room of its map"
            )
        self._position = as_cell(cast(CellLike, position))
        for world in self._holders():
            world._index(self)

    @property
    def _is_in_a_scene(self) -> bool:
        in_worlds = (world._removed.has_listeners for world in self._holders())
        return bool(self._belongings) or any(in_worlds)

    def _holders(self) -> list[World]:
        worlds = (reference() for reference in self._worlds)
        return [world for world in worlds if world is not None and self in world._serials]

    def _join(self, world: World) -> None:
        self._worlds = [*map(weakref.ref, {*self._holders(), world})]

    @cached_property
    def tilemap(self) -> TileMap:
        """Its map, which is loaded if need be."""
        assert self._source is not None
        tilemap = self._source()
        for prepare in self._preparations:
            prepare(tilemap)
        self.tilemap, self._source, self._preparations = tilemap, None, []
        if self._recipe is not None:
            tilemap.changes._attach(self._edited.note)
        self._loads.send(self)
        return tilemap

    @property
    def is_loaded(self) -> bool:
        """Whether its map is in memory."""
        return self._source is None

    def when_loaded(self, prepare: Callable[[TileMap], object]) -> None:
        """Call a function with the map: now if it is loaded, else before anyone else sees it."""
        self._recipe = None  # It is called only once, so the map must be kept.
        if self.is_loaded:
            prepare(self.tilemap)
        elif prepare not in self._preparations:
            self._preparations.append(prepare)

    def _at_every_load(self, listener: Callable[[Room], object]) -> None:
        """For a listener that must see the map as its file gives it."""
        self._loads._attach(listener)
        if self.is_loaded:
            self._recipe = None
            listener(self)

    def _allow_reading_again(self, budget: Budget, repeatable: Callable[[_Read], _Read]) -> None:
        """For a reader, once it has said how the map is prepared."""
        if self._source is not None:
            self._source = repeatable(self._source)
            self._recipe = _Recipe(self._source, list(self._preparations), budget)

    @property
    def _can_be_freed(self) -> bool:
        if not self.is_loaded or self._recipe is None or self._size is None:
            return False
        is_own = self._edited.note in self.tilemap.changes._parts  # The game may have set another.
        return is_own and not self._edited.is_set

    def _free(self) -> None:
        assert self._recipe is not None
        self._source, self._freed_path = self._recipe, self.tilemap.path
        del self.tilemap

    def _checked_period(self, has_neighbours: bool) -> Period | None:
        """The pixels after which it repeats. Raises `MapError` if it says so but cannot."""
        tilemap = self.tilemap
        if (period := tilemap._period) is None:
            return None
        tilemap._check_wrap(tilemap.wrap)
        seams = ("east", "west") * bool(period.x) + ("north", "south") * bool(period.y)
        if has_neighbours or any(link.side in seams for link in self.links):
            cause = "the map cannot wrap: its edges lead to other rooms"
            raise MapError(tilemap.place, cause, "Keep it apart, and lead to it through a door.")
        return period

    def center_of(self, cell: CellLike) -> Point:
        """The world position of a cell's centre."""
        x, y = self.tilemap.grid.center(*as_cell(cell))
        return x + self.position[0], y + self.position[1]

    @property
    def rect(self) -> Rect:
        """The world pixels that its cells take up."""
        return self.tilemap.rect.moved(*self.position)

    @property
    def listed_rect(self) -> Rect:
        """`rect` as the world's file gives it, which needs no loading but may be out of date."""
        return self.rect if self._size is None else Rect(*self.position, *self._size)

    def cell_at(self, point: PointLike) -> Cell:
        """This room's cell at a world position."""
        x, y = as_point(point)
        return self.tilemap.grid.cell_at(x - self.position[0], y - self.position[1])


class RoomCell(tuple[int, int]):
    """A cell that remembers its room, as a view picks one. In all else it is the pair."""

    room: Room | None = None

    @classmethod
    def of(cls, room: Room, cell: Cell) -> RoomCell:
        own = cls(cell)
        own.room = room
        return own


def cell_in(room: Room, cell: CellLike) -> Cell:
    """A cell as `room` counts it, which for one of another room is beyond its edge."""
    if isinstance(cell, RoomCell) and cell.room is not None and cell.room is not room:
        return room.cell_at(cell.room.center_of(cell))
    x, y = as_cell(cell)
    return x, y


class _RoomTable(MutableMapping[str, Room]):
    """A world's rooms by name. To change it is to call the world's `add` and `remove`."""

    def __init__(self, world: World) -> None:
        self._world, self._rooms = world, world._rooms

    def __repr__(self) -> str:
        return repr(self._rooms)

    def __len__(self) -> int:
        return len(self._rooms)

    def __iter__(self) -> Iterator[str]:
        return iter(self._rooms)

    def __reversed__(self) -> Iterator[str]:
        return reversed(self._rooms)

    def __or__(self, other: Mapping[str, Room]) -> dict[str, Room]:
        return {**self._rooms, **other}

    def __ror__(self, other: Mapping[str, Room]) -> dict[str, Room]:
        return {**other, **self._rooms}

    def copy(self) -> dict[str, Room]:
        return self._rooms.copy()

    def keys(self) -> KeysView[str]:
        return self._rooms.keys()

    def values(self) -> ValuesView[Room]:
        return self._rooms.values()

    def items(self) -> ItemsView[str, Room]:
        return self._rooms.items()

    def __getitem__(self, name: str) -> Room:
        return self._rooms[name]

    def __setitem__(self, name: str, room: Room) -> None:
        if name != room.name:
            raise ValueError(f"{room!r} must go under its own name, not {name!r}")
        if (old := self._rooms.get(name)) is not room:
            _check_place(room)
            if old is not None:
                self._world._removing.send(self._world, old)
                self._world._delete(old)
            self._world._insert(room)

    def __delitem__(self, name: str) -> None:
        self._world.remove(name)


class World:
    """Several maps, each at its place."""

    def __init__(
        self, rooms: Iterable[Room], path: Path | None = None, properties: Properties | None = None
    ) -> None:
        self._rooms = {room.name: room for room in rooms}
        self._serials = {room: serial for serial, room in enumerate(self)}  # The drawing order.
        self._added: Signal[World, Room] = Signal()
        self._removing: Signal[World, Room] = Signal()  # A listener may raise, to forbid it.
        self._removed: Signal[World, Room] = Signal()
        if not self._rooms:
            raise ValueError("a world needs at least one room")
        self.path: Path | None = path
        """The file that it was read from, if any."""
        self.properties: Properties = properties or {}
        """Its custom properties."""
        self.source: SourceInfo = SourceInfo()
        """How it was loaded."""
        self.start: Room = next(iter(self))
        """The room that a scene begins in. By default, the first."""
        self.adjoining: bool = True
        """Whether rooms that touch are one space. If not, only their links join them."""
        for room in self:
            room._join(self)

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        for room in self:
            room._join(self)

    @classmethod
    def of(cls, source: TileMap | World) -> World:
        """A world as it is, or a lone map as a world of one room."""
        if isinstance(source, World):
            return source
        if not isinstance(source, TileMap):
            raise TypeError(f"expected a map or a world, such as load(path) gives; not {source!r}")
        return cls([Room(source.name, source)], source.path)

    def __repr__(self) -> str:
        return f"<World of {len(self)} rooms>"

    def __len__(self) -> int:
        return len(self._rooms)

    def __iter__(self) -> Iterator[Room]:
        """Its rooms, in drawing order."""
        return iter(self._rooms.values())

    def __getitem__(self, name: str) -> Room:
        """The room of a name."""
        if name not in self._rooms:
            raise KeyError(f"no room is named {name!r}; there are {list(self._rooms)}")
        return self._rooms[name]

    @property
    def rooms(self) -> MutableMapping[str, Room]:
        """Its rooms by name, in drawing order."""
        return _RoomTable(self)

    def add(self, room: Room) -> Room:
        """Add a room on top, and return it. Scenes and views of the world take it in at once."""
        if room.name in self._rooms:
            raise ValueError(f"there is already a room named {room.name!r}")
        _check_place(room)
        self._insert(room)
        return room

    def remove(self, room: Room | str) -> Room:
        """Take a room out, and return it. Its actors and lights leave a scene with it.

        Raises `ValueError` for the only room, or one that a scene or its hero is in.
        """
        room = self[room] if isinstance(room, str) else room
        if room not in self._serials:
            raise ValueError(f"{room!r} is not in this world")
        if len(self) == 1:
            raise ValueError("a world needs at least one room")
        self._removing.send(self, room)
        self._delete(room)
        return room

    def _set_rooms(self, rooms: list[Room], start: Room) -> None:
        """Have just these rooms, in this order, whoever is in the others."""
        if rooms != list(self):
            wanted = set(rooms)
            for room in [each for each in rooms if each not in self._serials]:
                if room.name in self._rooms:
                    self._delete(self[room.name])
                self._insert(room)
            for room in [each for each in self if each not in wanted]:
                self._delete(room)
            self._rooms.clear()
            self._rooms.update((room.name, room) for room in rooms)
            self._serials = {room: serial for serial, room in enumerate(rooms)}
        if start in self._serials:
            self.start = start

    def _insert(self, room: Room) -> None:
        self._serials[room] = next(reversed(self._serials.values()), 0) + 1
        self._rooms[room.name] = room
        if self.start not in self._serials:
            self.start = room
        room._join(self)
        self._index(room)
        self._added.send(self, room)

    def _index(self, room: Room) -> None:
        if "_listed" in vars(self):
            self._listed.put(room, room.listed_rect)
        if "_surroundings" in vars(self):
            self._surroundings.put(room, _surroundings_of(room))

    def _delete(self, room: Room) -> None:
        del self._rooms[room.name], self._serials[room]
        for index in filter(None, map(vars(self).get, ("_listed", "_surroundings"))):
            index.discard(room)
        if self.start is room:
            self.start = next(iter(self), room)  # It is empty while its only room is replaced.
        self._removed.send(self, room)

    @property
    def traits(self) -> MapTraits:
        """What its keywords say."""
        return MapTraits.read(self.properties)

    @property
    def rect(self) -> Rect:
        """The box round every room. This loads them all."""
        return Rect.around(room.rect for room in self)

    @property
    def picture_rect(self) -> Rect:
        """The world pixels in the editor's export."""
        return self.rect

    @property
    def listed_rect(self) -> Rect:
        """`rect` as the world's file gives it, found without loading the rooms."""
        return self.start.rect if len(self) == 1 else self._listed.bounds

    def rooms_near(self, area: RectLike) -> list[Room]:
        """The rooms that may reach into an area of pixels, found without loading the others."""
        if len(self._rooms) == 1:
            return [*self._rooms.values()]
        return sorted(self._surroundings.meeting(as_rect(area)), key=self._serials.__getitem__)

    def room_at(self, point: PointLike) -> Room | None:
        """The topmost room at a world position."""
        point = as_point(point)
        near = self.rooms_near(Rect(int(point[0]), int(point[1]), 1, 1))
        return next((room for room in reversed(near) if room.rect.holds(*point)), None)

    @cached_property
    def _listed(self) -> RectIndex[Room]:
        return _index_of((room, room.listed_rect) for room in self)

    @cached_property
    def _surroundings(self) -> RectIndex[Room]:
        return _index_of((room, _surroundings_of(room)) for room in self)


def _index_of(rects: Iterable[tuple[Room, Rect]]) -> RectIndex[Room]:
    from tilewright.model.rect_index import RectIndex  # A lone map needs none.

    return RectIndex(rects)


def _check_place(room: Room) -> None:
    if max(map(abs, room.listed_rect.edges)) > MAX_COORDINATE:
        raise ValueError(f"{room!r} is more than {MAX_COORDINATE:,} pixels from the origin")


def _surroundings_of(room: Room) -> Rect:
    """A room's own size on each side allows for tall tiles and for a stale listed size."""
    rect = room.listed_rect
    return rect.grown(*rect.size)
