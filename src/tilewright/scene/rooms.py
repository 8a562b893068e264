"""The rooms of a scene: those of its world, and of the maps that doors lead to."""

from __future__ import annotations

import os
from collections.abc import Callable, Container
from pathlib import Path

from tilewright.errors import MapError, Place, quoted
from tilewright.formats.loading import load_world, options_of, sources_for
from tilewright.model.world import Room, World
from tilewright.scene.zones import Zone


class Rooms:
    """Each loads when it is first needed, and is then kept, with its changes."""

    def __init__(
        self, world: World, on_load: Callable[[Room], None], skipped: Container[object]
    ) -> None:
        self.first = world
        self._on_load, self._skipped = on_load, skipped
        self._worlds: dict[str, World] = {}
        self._homes: dict[Room, tuple[str, World]] = {}
        self._zones: dict[Room | World, Zone] = {}
        self._add("", world)

    @property
    def zones(self) -> list[Zone]:
        return list(self._zones.values())

    def world_of(self, room: Room) -> World:
        return self._homes[room][1]

    def key_of(self, room: Room) -> str:
        """A name for a room that is the same in the next run, wherever the game's folder is."""
        file = self._homes[room][0]
        return f"{file}|{room.name}" if file else room.name

    def by_key(self, key: str, place: Place) -> Room:
        if key in self.first.rooms:
            return self.first[key]
        file, _, name = key.partition("|")
        here = place._replace(file=self.first.path)
        world = self.open(file, here) if name and self.first.path else self.first
        if (name or key) not in world.rooms:
            remedy = f"Its rooms are {quoted(list(world.rooms), 200)}."
            raise MapError(place, f"the game has no room {quoted(name or key)}", remedy)
        return world[name]

    def zone_of(self, room: Room) -> Zone:
        world = self.world_of(room)
        key = world if world.adjoining else room
        if key not in self._zones:
            self._zones[key] = Zone(world, room, self._on_load, self._skipped)
        self._zones[key].collision.load(room)
        return self._zones[key]

    def open(self, reference: str, place: Place) -> World:
        """The map or world that the file at `place` refers to, loaded as the first one was."""
        options = options_of(self.first.start.tilemap)
        if place.file is None:
            raise MapError(place, "a map made in code has no folder to find others in", "Save it.")
        path = sources_for(options).files.locate(reference, place)
        for world in self._worlds.values():
            if world.path == path:
                return world
        key = Path(os.path.relpath(path, (self.first.path or path).parent)).as_posix()
        self._add(key, world := load_world(path, **options))
        return world

    def _add(self, key: str, world: World) -> None:
        self._worlds[key] = world
        self._homes |= dict.fromkeys(world, (key, world))
