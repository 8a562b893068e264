"""Saving maps and worlds in Tiled's formats."""

import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from tilewright.errors import MapError
from tilewright.formats.files import StrPath, absolute
from tilewright.formats.guard import Guard, same_file
from tilewright.formats.tiled.worlds import listed_maps
from tilewright.formats.tiled.writing.maps import map_part
from tilewright.formats.tiled.writing.output import Output
from tilewright.formats.tiled.writing.parts import Part
from tilewright.formats.tiled.writing.properties import add_properties
from tilewright.formats.tiled.writing.target import JSON_SUFFIXES, Target
from tilewright.formats.tiled.writing.tmj import to_tmj
from tilewright.formats.tiled.writing.tmx import to_tmx
from tilewright.model.tilemap import TileMap
from tilewright.model.world import Room, World

_WRITTEN = (
    "tilewright:written"  # A world's checksums of the maps written with it. Tiled ignores it.
)


def write_map(tilemap: TileMap, path: StrPath, *, drop: bool = False) -> list[str]:
    """Save a map as TMJ if `path` ends in `.tmj` or `.json`, else as TMX.

    Images that Tiled has no file for are written beside it as PNGs. What the format cannot hold
    raises `MapError` before anything is written; with `drop` it is left out, and returned.
    """
    output = Output(absolute(path), tilemap.limits, Guard(tilemap))
    _add_map(tilemap, output.path, output)
    return output.commit(drop)


def write_world(world: World, path: StrPath, *, drop: bool = False) -> list[str]:
    """Save a `.world`, and each room as a map beside it. Otherwise like `write_map`.

    A map that exists is replaced only by the room that was read from it, when a world is saved
    over itself, or if an earlier save of that world wrote it and it is unchanged.
    """
    output = Output(absolute(path), world.start.tilemap.limits, Guard(world))
    target = Target(output.path, output)
    files = _choose_files(world, target)
    entries, checksums = [], {}
    for room, file in files.items():
        data = _add_map(room.tilemap, file, output)
        (x, y), (width, height) = room.position, room.rect.size
        place = {"x": int(x), "y": int(y), "width": width, "height": height}
        entries.append({"fileName": target.relative(file)} | place)
        if file != room.tilemap.path:
            checksums[target.relative(file)] = _checksum(data)
    fields = {"type": "world", "onlyShowAdjacentMaps": False, "maps": entries}
    root = Part("world", None, fields | ({_WRITTEN: checksums} if checksums else {}))
    add_properties(root, world.properties, target, mark=_world_mark(world, files, target))
    output.add(output.path, to_tmj(root, output))
    return output.commit(drop)


def _add_map(tilemap: TileMap, path: Path, output: Output) -> bytes:
    target = Target(path, output)
    data = (to_tmj if target.is_json else to_tmx)(map_part(tilemap, target), output)
    output.add(path, data)
    return data


def _choose_files(world: World, target: Target) -> dict[Room, Path]:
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
    from_json = room.tilemap.source.as_read and path and path.suffix.lower() in JSON_SUFFIXES
    return ".tmj" if from_json else ".tmx"


def _world_mark(world: World, files: dict[Room, Path], target: Target) -> dict[str, Any]:
    rooms = {}
    for room, file in files.items():
        if room.links or room.name != file.stem:
            links = [{"side": link.side, "room": link.room} for link in room.links]
            rooms[target.relative(file)] = {"name": room.name, "links": links}
    start = None if world.start is next(iter(world)) else world.start.name
    return {"rooms": rooms, "start": start, "adjoining": None if world.adjoining else False}
