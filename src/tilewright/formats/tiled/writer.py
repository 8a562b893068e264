"""The writers of Tiled's maps and worlds."""

import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from tilewright.errors import MapError, Place
from tilewright.formats.conversion.output import Output
from tilewright.formats.conversion.references import Doors, calls_of, owners_in
from tilewright.formats.files import absolute
from tilewright.formats.guard import same_file
from tilewright.formats.nodes import JsonNode
from tilewright.formats.tiled.worlds import TiledWorld, listed_maps, matching_maps
from tilewright.formats.tiled.writing.maps import map_part
from tilewright.formats.tiled.writing.parts import Part
from tilewright.formats.tiled.writing.properties import add_properties
from tilewright.formats.tiled.writing.tiled_file import JSON_SUFFIXES, TiledFile
from tilewright.formats.tiled.writing.tmj import to_tmj
from tilewright.formats.tiled.writing.tmx import to_tmx
from tilewright.model.world import Room, World

# A world's checksums of the maps written with it. Tiled ignores the key.
_WRITTEN = "tilewright:written"


def write_map(world: World, output: Output) -> None:
    """A world's one room, as TMJ if the path ends in `.tmj` or `.json`, else as TMX."""
    room, doors = world.start, Doors(world)
    calls = (call for owner in owners_in(room) for call in calls_of(owner))
    names_itself = any(call.room_name == room.name for call in calls)
    _add_map(room, {room: output.path}, doors, output, room.name if names_itself else None)


def write_world(world: World, output: Output) -> None:
    """A `.world`, and each room as a map beside it.

    A map that exists is replaced only by the room that was read from it, when a world is saved
    over itself, or if an earlier save of that world wrote it and it is unchanged.
    """
    target, doors = TiledFile(output.path, output), Doors(world)
    origin = world.document if isinstance(world, TiledWorld) else None
    files = _choose_files(world, target)
    matched = _still_matched(origin, files, target) if origin else set()
    old = {} if origin is None else {_file_of(each): each.fields for each in origin.each("maps")}
    entries, checksums = [], {}
    for room, file in files.items():
        _add_map(room, files, doors, output)
        if file != room.tilemap.path:
            checksums[target.relative(file)] = _checksum(output.files[file])
        if not matched or room not in matched:
            (x, y), (width, height) = room.position, room.rect.size
            place = {"x": int(x), "y": int(y), "width": width, "height": height}
            entry = old.get(room.tilemap.path, {})
            entries.append(entry | {"fileName": target.relative(file)} | place)
    fields = {"type": "world", "maps": entries, _WRITTEN: checksums or None}
    root = Part("world", origin, fields | ({} if origin else {"onlyShowAdjacentMaps": False}))
    if matched is None:
        root.fields["patterns"] = None
        output.lose("the world's patterns", Place(world.path))
    add_properties(
        root, world.properties, target, extra=_world_metadata(world, files, matched, target)
    )
    output.files[output.path] = to_tmj(root, output)


def _add_map(
    room: Room, files: dict[Room, Path], doors: Doors, output: Output, name: str | None = None
) -> None:
    target = TiledFile(files[room], output)
    target.doors = doors.changes(room, files)
    root = map_part(room.tilemap, target, name)
    output.files[target.path] = (to_tmj if target.is_json else to_tmx)(root, output)


def _file_of(entry: JsonNode) -> Path | None:
    return absolute(entry.file.parent / entry.text("fileName").replace("\\", "/"))


def _still_matched(
    origin: JsonNode, files: dict[Room, Path], target: TiledFile
) -> set[Room] | None:
    """The rooms that the patterns place as they are. `None` if they would take in anything else."""
    folder = target.path.parent
    names = {*target.reading.sources.files.names_in(folder)}
    names.update(file.name for file in files.values() if file.parent == folder)
    rooms = {(file, room.position): room for room, file in files.items()}
    found = [(folder / name, rect.topleft) for name, rect, _ in matching_maps(origin, [*names])]
    if not all(each in rooms for each in found):
        return None
    listed = set(map(_file_of, origin.each("maps")))
    return {rooms[each] for each in found if rooms[each].tilemap.path not in listed}


def _choose_files(world: World, target: TiledFile) -> dict[Room, Path]:
    output, sources = target.output, target.reading.sources
    listed: set[Path] = set()
    written: object = None
    with suppress(MapError):
        old = sources.json(output.path, "world")
        listed, written = listed_maps(old, sources), old.raw(_WRITTEN)

    def is_ours(path: Path) -> bool:
        checksum = written.get(path.name) if isinstance(written, dict) else None
        unchanged = checksum is not None and checksum == _checksum(output.existing(path) or b"")
        return unchanged and output.guard.input_at(path) is None

    owners = {
        room.tilemap.path: room
        for room in reversed(list(world))
        if same_file(room.tilemap.source.path, output.path)
    }
    own = {room: path for path, room in owners.items() if path and path in listed}
    for path in own.values():
        output.reserve(path)
    return {
        room: own.get(room) or output.free_path(room.name, _suffix(room), is_ours) for room in world
    }


def _checksum(data: bytes) -> int:
    return zlib.crc32(data.replace(b"\r\n", b"\n"))  # Git may have changed the line ends.


def _suffix(room: Room) -> str:
    path = room.tilemap.path
    from_json = room.tilemap.source._as_read and path and path.suffix.lower() in JSON_SUFFIXES
    return ".tmj" if from_json else ".tmx"


def _world_metadata(
    world: World, files: dict[Room, Path], matched: set[Room] | None, target: TiledFile
) -> dict[str, Any]:
    rooms = {}
    for room, file in files.items():
        if room.links or room.name != file.stem:
            links = [{"side": link.side, "room": link.room} for link in room.links]
            rooms[target.relative(file)] = {"name": room.name, "links": links}
    first = min(world, key=lambda room: room in (matched or ()))  # Listed maps are read first.
    start = None if world.start is first else world.start.name
    return {"rooms": rooms, "start": start, "adjoining": None if world.adjoining else False}
