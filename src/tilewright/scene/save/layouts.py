"""Which rooms a world has: those that the game added or removed, and the links between them."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tilewright.errors import MapError, quoted
from tilewright.limits import MAX_COORDINATE
from tilewright.model.baseline import all_layers, baseline_of
from tilewright.model.derived_tiles import DerivedTiles
from tilewright.model.grids import Grid
from tilewright.model.tile_rules import TileRules
from tilewright.model.tilemap import TileMap
from tilewright.model.world import Link, Room, World
from tilewright.model.world_baseline import EmptyBaseline, keep_world_baseline
from tilewright.scene.save.context import SceneParts
from tilewright.scene.save.errors import Damaged, NoLongerFits, Unsavable
from tilewright.scene.save.format import AddedRoom, LayoutRecord, Save
from tilewright.scene.save.values import Decoder, Encoder


def write_layouts(parts: SceneParts) -> dict[str, LayoutRecord]:
    """This loads the added rooms, since a save holds the whole of each."""
    records = {key: _layout_of(each, parts) for key, each in parts.rooms.loader.worlds.items()}
    uses = Counter(room.tilemap for room in parts.rooms.loaded)
    for key, record in records.items():
        for room in map(parts.rooms.loader.worlds[key].__getitem__, record.added):
            if uses[room.tilemap] > 1 or not isinstance(baseline_of(room.tilemap), EmptyBaseline):
                raise Unsavable(f"room {quoted(room.name)} was added with another room's map")
    return {key: record for key, record in records.items() if record != LayoutRecord()}


def _layout_of(world: World, parts: SceneParts) -> LayoutRecord:
    first, record = keep_world_baseline(world), LayoutRecord()
    if world.adjoining != first.adjoining:
        raise Unsavable("the world's adjoining has changed, and only its file can give that")
    record.removed = [name for name, room in first.rooms.items() if room not in world._serials]
    remaining = (room for room in first.rooms.values() if room in world._serials)
    for room in world:
        position, links = first.places.get(room, (room.position, []))
        if room.position != position:
            raise Unsavable(
                f"the world's room {room.name!r} has changed its place,"
                " and only its file can give that"
            )
        if room.links != links:
            record.links[room.name] = [(link.side, link.room) for link in room.links]
        if room not in first.places:
            record.added[room.name] = _added_room(room, parts.folder)
            parts.added_rooms[world, room.name] = room
        if record.on_top or room not in remaining:  # This uses up `remaining` as far as the room.
            record.on_top.append(room.name)
    return record


def _added_room(room: Room, folder: Path | None) -> AddedRoom:
    tilemap, encode = room.tilemap, Encoder(lambda value, name: None, folder).encode
    record = AddedRoom(
        room.position,
        (tilemap.width, tilemap.height),
        encode(tilemap.grid, "a grid"),
        tilemap.infinite,
        tilemap.pixel_size,
        encode(tilemap.path, "a map's path"),
    )
    file, has_rules = tilemap.source.path, any(map(TileRules.of, all_layers(tilemap)))
    if any(map(DerivedTiles.of, tilemap.cell_layers)) or (has_rules and not (file and folder)):
        cause = "has tiles that follow rules which a save cannot hold"
        raise Unsavable(f"room {quoted(room.name)} was added in code, and {cause}")
    if has_rules and file:
        level = tilemap.name if tilemap.source.rooms else ""
        record.rules_from = Path(os.path.relpath(file, folder)).as_posix(), level
    return record


@contextmanager
def layouts_of(save: Save, parts: SceneParts) -> Iterator[None]:
    """Give each world the rooms that a save has. If the block raises, all is as it was."""
    loader, current = parts.rooms.loader, parts.state.room
    try:
        records = {loader.world_at(key): each for key, each in save.layouts.items()}
    except MapError as error:
        raise NoLongerFits(error.cause) from None
    worlds = [] if save.from_format_1 else loader.worlds.values()
    plans = {each: _plan(each, records.get(each, LayoutRecord()), parts) for each in worlds}
    before = {world: (list(world), world.start) for world in plans}
    try:
        for world, rooms in plans.items():
            start = keep_world_baseline(world).start
            world._set_rooms(rooms, world.start if start in world._serials else start)
        yield
    except BaseException:
        for world, (rooms, start) in before.items():
            world._set_rooms(rooms, start)
        parts.state.room = current
        raise
    for world in plans:
        links, places = records.get(world, LayoutRecord()).links, keep_world_baseline(world).places
        for room in world:
            if room.name in links:
                room.links = [Link(*link) for link in links[room.name]]
            elif room.links != (first := places[room][1] if room in places else []):
                room.links = list(first)


def _plan(world: World, record: LayoutRecord, parts: SceneParts) -> list[Room]:
    removed = set(record.removed)
    first = keep_world_baseline(world).rooms
    rooms = {name: room for name, room in first.items() if name not in removed}
    for name, added in record.added.items():
        if name in rooms:
            raise NoLongerFits(f"the world now has its own room {quoted(name)}")
        rooms[name] = _revive(world, name, added, parts)
    for name in record.on_top:
        if name in rooms:
            rooms[name] = rooms.pop(name)
    if not rooms:
        raise NoLongerFits("it leaves a world with no rooms")
    return list(rooms.values())


def _revive(world: World, name: str, record: AddedRoom, parts: SceneParts) -> Room:
    """The game's own room if it still has one like it, else one for the save to fill."""
    decode = Decoder({}, parts.folder).decode
    grid, path, (width, height) = decode(record.grid), decode(record.path), record.size
    if not isinstance(grid, Grid) or not isinstance(path, Path | None):
        raise Damaged(f"room {quoted(name)} has no grid, or a path that is none")
    if min(grid.tile_width, grid.tile_height) < 1 or width * height > parts.limits.cells:
        raise Damaged(f"room {quoted(name)} is out of range")
    shape = record.position, record.size, grid, record.infinite, record.pixel_size
    for room in (parts.added_rooms.get((world, name)), world.rooms.get(name)):
        if room and room not in keep_world_baseline(world).places and _shape_of(room) == shape:
            return room
    if record.rules_from:
        try:
            tilemap = parts.rooms.loader.load_afresh(*record.rules_from)
        except MapError as error:
            raise NoLongerFits(error.cause) from None
    else:
        tilemap = TileMap(width, height, grid, infinite=record.infinite, path=path)
        tilemap.pixel_size, tilemap.limits = record.pixel_size, parts.limits
    if _shape_of(room := Room(name, tilemap, record.position)) != shape:
        raise NoLongerFits(f"the level that room {quoted(name)} was made from has another size")
    if max(map(abs, room.rect.edges)) > MAX_COORDINATE:
        raise Damaged(f"room {quoted(name)} is out of range")
    return room


def _shape_of(room: Room) -> tuple[object, ...]:
    own = room.tilemap
    return room.position, (own.width, own.height), own.grid, own.infinite, own.pixel_size
