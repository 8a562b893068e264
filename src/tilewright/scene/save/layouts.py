"""Which rooms a world has: those that the game added or removed, and the links between them."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tilewright.errors import MapError, quoted
from tilewright.formats.loading import options_of
from tilewright.limits import MAX_COORDINATE
from tilewright.model.baseline import MapBaseline, baseline_of
from tilewright.model.grids import Grid
from tilewright.model.snapshots import same_value
from tilewright.model.tilemap import TileMap
from tilewright.model.world import Link, Room, World
from tilewright.model.world_baseline import (
    EmptyBaseline,
    EndlessBaseline,
    FileBaseline,
    has_rules,
    keep_world_baseline,
)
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
            if uses[room.tilemap] > 1 or not isinstance(
                baseline_of(room.tilemap), EmptyBaseline | FileBaseline | EndlessBaseline
            ):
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
            record.added[room.name] = _added_room(room, parts)
            parts.added_rooms[world, room.name] = room
        if record.on_top or room not in remaining:  # This uses up `remaining` as far as the room.
            record.on_top.append(room.name)
    return record


def _added_room(room: Room, parts: SceneParts) -> AddedRoom:
    tilemap, encode = room.tilemap, Encoder(folder=parts.folder).encode
    record = AddedRoom(
        room.position,
        (tilemap.width, tilemap.height),
        encode(tilemap.grid, "a grid"),
        tilemap.infinite,
        tilemap.pixel_size,
        encode(tilemap.path, "a map's path"),
    )
    record.made_from, first = _made_from(tilemap, parts), baseline_of(tilemap)
    if tilemap.endless:
        if not isinstance(first, EndlessBaseline):
            raise Unsavable(f"room {quoted(room.name)} must be made endless before it is added")
        record.endless = True
        return record
    if record.made_from and isinstance(first, FileBaseline) and not first.is_checked:
        first.is_checked = _file_gives(tilemap, record.made_from, parts)
    if has_rules(tilemap) and not (isinstance(first, FileBaseline) and first.is_checked):
        raise Unsavable(
            f"room {quoted(room.name)} has autotiling or other rules, which only its file can give."
            " Load it with the world's own options, and add it before editing it"
        )
    return record


def _made_from(tilemap: TileMap, parts: SceneParts) -> tuple[str, str] | None:
    first, file = baseline_of(tilemap), tilemap.source.path
    if not (isinstance(first, FileBaseline) and file and parts.folder):
        return None
    level = first.fields["name"] if tilemap.source.rooms else ""
    return Path(os.path.relpath(file, parts.folder)).as_posix(), level


def _file_gives(tilemap: TileMap, made_from: tuple[str, str], parts: SceneParts) -> bool:
    """Whether a restore could load it as it began. A change to a list sends no notice."""

    def properties_in(first: MapBaseline) -> str:
        fields = first.fields, *first.layers.values(), *first.objects.values()
        return repr([each["properties"] for each in fields])

    try:
        fresh = parts.rooms.loader.load_afresh(*made_from)
    except MapError:
        return False
    alike = same_value(options_of(fresh), options_of(tilemap))
    return alike and properties_in(baseline_of(fresh)) == properties_in(baseline_of(tilemap))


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
    first = keep_world_baseline(world)
    last_saved = parts.added_rooms.get((world, name))
    for room in (last_saved, world.rooms.get(name), first.endless.get(name)):
        if room is None or room in first.places or room.tilemap.endless != record.endless:
            continue
        if _shape_of(room) == shape and _made_from(room.tilemap, parts) == record.made_from:
            return room
    if record.endless:
        raise NoLongerFits(f"the endless room {quoted(name)} must first be added, as it was then")
    if record.made_from:
        try:
            tilemap = parts.rooms.loader.load_afresh(*record.made_from)
        except MapError as error:
            raise NoLongerFits(error.cause) from None
        vars(tilemap)["_baseline"] = FileBaseline(tilemap)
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
