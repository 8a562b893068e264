"""Saving maps and worlds in Tiled's formats."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from tilewright.errors import MapError
from tilewright.formats.files import StrPath, absolute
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


def write_map(tilemap: TileMap, path: StrPath, *, drop: bool = False) -> list[str]:
    """Save a map as TMJ if `path` ends in `.tmj` or `.json`, else as TMX.

    Images that Tiled has no file for are written beside it as PNGs. What the format cannot hold
    raises `MapError` before anything is written; with `drop` it is left out, and returned.
    """
    output = Output(absolute(path), tilemap.limits)
    _add_map(tilemap, output.path, output)
    return output.commit(drop)


def write_world(world: World, path: StrPath, *, drop: bool = False) -> list[str]:
    """Save a `.world`, and each room as a map beside it. Otherwise like `write_map`.

    Of the maps that exist, only those that the world at `path` already lists are replaced.
    """
    output = Output(absolute(path), world.start.tilemap.limits)
    target = Target(output.path, output)
    replaceable: set[Path] = set()
    with suppress(MapError):
        sources = target.reading.sources
        replaceable = listed_maps(sources.json(output.path, "world"), sources)
    files = _choose_files(world, output, replaceable)
    entries = []
    for room, file in files.items():
        _add_map(room.tilemap, file, output)
        (x, y), (width, height) = room.position, room.rect.size
        place = {"x": int(x), "y": int(y), "width": width, "height": height}
        entries.append({"fileName": target.relative(file)} | place)
    root = Part("world", None, {"type": "world", "onlyShowAdjacentMaps": False, "maps": entries})
    add_properties(root, world.properties, target, mark=_world_mark(world, files, target))
    output.add(output.path, to_tmj(root, output))
    return output.commit(drop)


def _add_map(tilemap: TileMap, path: Path, output: Output) -> None:
    target = Target(path, output)
    output.add(path, (to_tmj if target.is_json else to_tmx)(map_part(tilemap, target), output))


def _choose_files(world: World, output: Output, replaceable: set[Path]) -> dict[Room, Path]:
    """A room that came from the very world that is being replaced goes back to its own file."""
    owners = {room.tilemap.path: room for room in reversed(list(world))}
    own = {room: path for path, room in owners.items() if path and path in replaceable}
    for path in own.values():
        output.reserve(path)
    return {
        room: own.get(room) or output.free_path(room.name, _suffix(room), replaceable.__contains__)
        for room in world
    }


def _suffix(room: Room) -> str:
    path = room.tilemap.path
    from_json = room.tilemap.as_read and path and path.suffix.lower() in JSON_SUFFIXES
    return ".tmj" if from_json else ".tmx"


def _world_mark(world: World, files: dict[Room, Path], target: Target) -> dict[str, Any]:
    rooms = {}
    for room, file in files.items():
        if room.links or room.name != file.stem:
            links = [{"side": link.side, "room": link.room} for link in room.links]
            rooms[target.relative(file)] = {"name": room.name, "links": links}
    start = None if world.start is next(iter(world)) else world.start.name
    return {"rooms": rooms, "start": start, "adjoining": None if world.adjoining else False}
