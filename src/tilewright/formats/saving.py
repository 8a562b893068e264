"""`save`: from the model to a file, in the format that its name asks for."""

from pathlib import Path

from tilewright.errors import MapError, Place, quoted
from tilewright.formats.files import Files, StrPath, absolute
from tilewright.formats.guard import Guard, same_file
from tilewright.formats.loading import load_world
from tilewright.formats.tables import has_comments
from tilewright.formats.writing import write_file
from tilewright.model.tilemap import TileMap
from tilewright.model.world import World

FORMATS = {
    ".tmx": "TMX",
    ".tmj": "TMJ",
    ".json": "TMJ",
    ".world": "a Tiled world",
    ".toml": "a text map",
    ".csv": "CSV",
    ".map": "MAGE",
    ".mage": "MAGE",
}
_MOST_NAMED = 12


def save(source: TileMap | World, path: StrPath, drop: bool = False) -> list[str]:
    """Write a map or world, and return what was left out.

    What the format cannot hold raises `MapError` and nothing is written, unless `drop` is true.
    Of the files that `source` was read from or refers to, only its own is ever replaced.
    """
    # Imported here, as a game that only loads never needs the writers.
    from tilewright.formats import csv, fitting
    from tilewright.formats.mage.writer import mage_bytes
    from tilewright.formats.text.writer import text_bytes
    from tilewright.formats.tiled.writer import write_map, write_world

    target, world = absolute(path), World.of(source)
    if (suffix := target.suffix.lower()) not in FORMATS:
        remedy = f"End the name in one of {', '.join(FORMATS)}."
        raise MapError(Place(target), f"no format is called {quoted(suffix)}", remedy)
    lost = _lost_by_replacing(source, target)
    if lost and not drop:
        remedy = "Choose another name, or agree to that with --drop (drop=True in code)."
        raise MapError(Place(target), f"replacing this file would lose {_listed(lost)}", remedy)
    if suffix == ".world":
        return lost + write_world(world, target, drop=drop)
    if suffix in (".tmx", ".tmj", ".json"):
        tilemap = _one_room(world, lost)
        return _agreed(lost, target, drop, world) + write_map(tilemap, target, drop=drop)
    if suffix == ".toml":
        data = text_bytes(world, target, lost)
    else:
        tilemap = _one_room(world, lost)
        if suffix == ".csv":
            data = csv.csv_bytes(fitting.Fit(tilemap, lost).numbers())
        else:
            data = mage_bytes(tilemap, lost)
    lost = _agreed(lost, target, drop, world)
    write_file(target, data)
    return lost


def _lost_by_replacing(source: TileMap | World, target: Path) -> list[str]:
    """What the old file has and `source` lacks. Of its inputs, it may replace only its own file."""
    guard, form, world = Guard(source), FORMATS[target.suffix.lower()], World.of(source)
    first = world.start.tilemap
    info = next((e.source for e in (source, first) if same_file(e.source.path, target)), None)
    if info is None:
        # A room of a Tiled world has a file of its own, and a map made in code may name one.
        own = first.source.format in ("", FORMATS[".world"]) and form != FORMATS[".world"]
        if not (own and same_file(first.path, target)):
            guard.check(target)
        return []
    if info.format != form:
        guard.check(target)
    lost = []
    if info.rooms and info is not world.source:
        old = load_world(target, **info.options)
        lost += [f"room {quoted(name)}" for name in old.rooms if name not in world.rooms]
        if any(old[room.name].links and not room.links for room in world if room.name in old.rooms):
            lost.append("the exits of rooms")
        if form == FORMATS[".world"]:
            lost.append("the world's layout and properties")
    if form == FORMATS[".toml"] and has_comments(Files(first.limits).read(target, "text map")):
        lost.append("the comments")
    return lost


def _listed(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return "; ".join(names[:_MOST_NAMED] + [f"and {more} more"] * (more > 0))


def _one_room(world: World, lost: list[str]) -> TileMap:
    lost += [f"room {quoted(room.name)}" for room in world if room is not world.start]
    if len(world) == 1 and not world.adjoining and world.start.links:
        lost.append("the room's exits")
    return world.start.tilemap


def _agreed(lost: list[str], target: Path, drop: bool, world: World) -> list[str]:
    names = list(dict.fromkeys(lost))
    if names and not drop:
        remedy = "Choose another format, or leave that out with --drop (drop=True in code)."
        if len(world) > 1 and target.suffix.lower() != ".toml":
            remedy += " --level picks one room, and a .world holds all."
        cause = f"{FORMATS[target.suffix.lower()]} cannot hold {_listed(names)}"
        raise MapError(Place(target), cause, remedy)
    return names
