"""The worlds that doors lead to, and the rooms that a `warp` can name."""

import os
from collections.abc import Callable
from pathlib import Path
from weakref import WeakKeyDictionary

from tilewright.errors import MapError, Place, UnknownNameError, quoted
from tilewright.formats.files import Files
from tilewright.formats.loading import LoadOptions, load_world, options_of, sources_for
from tilewright.model.tilemap import TileMap
from tilewright.model.world import Room, World


class WorldLoader:
    """A first world, and those opened from it, each loaded as the first was."""

    def __init__(
        self,
        first: World,
        options: LoadOptions | None = None,
        on_open: Callable[[World], object] = lambda world: None,
    ) -> None:
        self.first, self._on_open = first, on_open
        self._options = options_of(first.start.tilemap) if options is None else options
        self.worlds: dict[str, World] = {}
        """Those opened so far, by their paths from the first, whose own is empty."""
        self._keys: dict[World, str] = {}
        self._homes: WeakKeyDictionary[Room, World] = WeakKeyDictionary()  # Removed rooms too.
        self._adopt("", first)

    def world_of(self, room: Room) -> World:
        return self._homes[room]

    def has(self, room: Room) -> bool:
        """Whether a room is in one of the worlds now."""
        return room in self._homes and room in self._homes[room]._serials

    def world_at(self, key: str) -> World:
        """By its key in `worlds`. It is opened if need be."""
        return self.worlds.get(key) or self.world_of(self._open(key, Place(self.first.path)))

    def load_afresh(self, file: str, level: str) -> TileMap:
        """A new copy of a map, or of a level if one is named, that is in none of the worlds."""
        place = Place(self.first.path)
        world = load_world(self._locate(file, place), **self._options)
        return (_named(world, level, place) if level else world.start).tilemap

    def key_of(self, room: Room) -> str:
        """A name for a room that is the same in the next run, wherever the game's folder is."""
        file = self._keys[self._homes[room]]
        return f"{file}|{room.name}" if file else room.name

    def by_key(self, key: str, place: Place) -> Room:
        file, _, name = key.partition("|")
        if key in self.first.rooms or not name:
            return _named(self.first, key, place)
        return _named(self.world_at(file), name, place)

    def destination(self, origin: Room, name: str | None, file: str | None) -> Room:
        """`name` is a room's, or a side of `origin` such as "above". `file` is from its folder."""
        place = self.place_of(origin)
        room = self._open(file, place) if file else origin
        if name is None:
            return room
        world = self.world_of(room)
        if name not in world.rooms:
            name = next((link.room for link in room.links if link.side == name), name)
        return _named(world, name, place)

    def place_of(self, room: Room) -> Place:
        return Place(room.tilemap.path or self.world_of(room).path)

    def check_file(self, reference: str, origin: Room) -> None:
        """That it can be read, without the cost of loading it."""
        place = self.place_of(origin)
        self._files().read(self._locate(reference, place), "map", place)

    def _files(self) -> Files:
        return sources_for(self._options).files

    def _locate(self, reference: str, place: Place) -> Path:
        if place.file is None:
            raise MapError(place, "a map made in code has no folder to find others in", "Save it.")
        return self._files().locate(reference, place)

    def _open(self, reference: str, place: Place) -> Room:
        """The room that a file holds, or starts in. No file is ever loaded twice."""
        path = self._locate(reference, place)
        stem = path.stem
        for world in self.worlds.values():
            if world.path == path:
                return world.start
            for room in world:
                may_be_it = room.is_loaded or (stem in room.name and Path(room.name).stem == stem)
                if room._freed_path == path or (may_be_it and room.tilemap.path == path):
                    return room
        world = load_world(path, **self._options)
        key = Path(os.path.relpath(path, (self.first.path or path).parent)).as_posix()
        self._adopt(key, world)
        self._on_open(world)
        return world.start

    def _adopt(self, key: str, world: World) -> None:
        self.worlds[key], self._keys[world] = world, key
        self._homes.update(dict.fromkeys(world, world))
        world._added.subscribe(self._on_added)

    def _on_added(self, world: World, room: Room) -> None:
        self._homes[room] = world


def _named(world: World, name: str, place: Place) -> Room:
    if name not in world.rooms:
        remedy = f"Choose one of {quoted(list(world.rooms), 200)}."
        if len(world) == 1:
            remedy += " `load` gives one room, and `load_world` gives them all."
        raise UnknownNameError(place, f"there is no room {quoted(name)}", remedy)
    return world[name]
