"""Several maps, each at its place."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from tilewright.errors import NOWHERE, Place
from tilewright.model.keywords import MapTraits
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
    Size,
    as_cell,
    as_point,
    as_rect,
)

Side = Literal["north", "south", "east", "west", "above", "below", "corner", "overlap"]
"""The way that a link leads out of a room."""


class Link(NamedTuple):
    """A way out of a room, as its file states it. The way back is the other room's own link."""

    side: Side
    """The way that it leads."""
    room: str
    """The name of the room that it leads to."""
    place: Place = NOWHERE
    """Where it is in its file, for error messages."""


class Room:
    """A map whose pixel (0, 0) is at `position` in the world. It loads when first needed."""

    def __init__(
        self,
        name: str,
        source: TileMap | Callable[[], TileMap],
        position: Pixel = (0, 0),
        size: Size | None = None,
        links: Iterable[Link] = (),
    ) -> None:
        self.name: str = name
        """The name that its world knows it by."""
        self.position: Pixel = position
        """The world pixel that its map's (0, 0) is at."""
        self.links: list[Link] = list(links)
        """The ways out that its file states."""
        self._source, self._size = source, size
        self._preparations: list[Callable[[TileMap], object]] = []

    def __repr__(self) -> str:
        return f"<Room {self.name!r} at {self.position}>"

    @cached_property
    def tilemap(self) -> TileMap:
        """Its map, which is loaded if need be."""
        tilemap = self._source if isinstance(self._source, TileMap) else self._source()
        for prepare in self._preparations:
            prepare(tilemap)
        self._source, self._preparations = tilemap, []
        return tilemap

    @property
    def is_loaded(self) -> bool:
        """Whether its map has been read yet."""
        return isinstance(self._source, TileMap)

    def when_loaded(self, prepare: Callable[[TileMap], object]) -> None:
        """Call a function with the map: now if it is loaded, else before anyone else sees it."""
        if self.is_loaded:
            prepare(self.tilemap)
        elif prepare not in self._preparations:
            self._preparations.append(prepare)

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


class World:
    """Several maps, each at its place."""

    def __init__(
        self, rooms: Iterable[Room], path: Path | None = None, properties: Properties | None = None
    ) -> None:
        self.rooms: dict[str, Room] = {room.name: room for room in rooms}
        """Its rooms by name, in drawing order."""
        if not self.rooms:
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

    @classmethod
    def of(cls, source: "TileMap | World") -> "World":
        """A world as it is, or a lone map as a world of one room."""
        if isinstance(source, World):
            return source
        if not isinstance(source, TileMap):
            raise TypeError(f"expected a map or a world, such as load(path) gives; not {source!r}")
        return cls([Room(source.name, source)], source.path)

    def __repr__(self) -> str:
        return f"<World of {len(self)} rooms>"

    def __len__(self) -> int:
        return len(self.rooms)

    def __iter__(self) -> Iterator[Room]:
        """Its rooms, in drawing order."""
        return iter(self.rooms.values())

    def __getitem__(self, name: str) -> Room:
        """The room of a name."""
        if name not in self.rooms:
            raise KeyError(f"no room is named {name!r}; there are {list(self.rooms)}")
        return self.rooms[name]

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
        return self.start.rect if len(self) == 1 else self._listed_rect

    @cached_property
    def _listed_rect(self) -> Rect:
        return Rect.around(room.listed_rect for room in self)

    def rooms_near(self, area: RectLike) -> list[Room]:
        """The rooms that may reach into an area of pixels, found without loading the others."""
        rooms = list(self)
        if len(rooms) == 1:
            return rooms
        area, (left, top, right, bottom) = as_rect(area), self._surroundings
        near = (left < area.right) & (right > area.x) & (top < area.bottom) & (bottom > area.y)
        return [rooms[index] for index in np.flatnonzero(near)]

    def room_at(self, point: PointLike) -> Room | None:
        """The topmost room at a world position."""
        point = as_point(point)
        near = self.rooms_near(Rect(int(point[0]), int(point[1]), 1, 1))
        return next((room for room in reversed(near) if room.rect.holds(*point)), None)

    @cached_property
    def _surroundings(self) -> np.ndarray[tuple[int, int], np.dtype[np.int64]]:
        # A room's own size on each side allows for tall tiles and for a stale listed size.
        rects = (room.listed_rect for room in self)
        return np.array([rect.grown(*rect.size).edges for rect in rects], np.int64).T
