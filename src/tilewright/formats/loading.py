"""`load` and `load_world`: from a path to the model, whatever the format."""

import os
from copy import copy
from pathlib import Path
from typing import Literal, TypedDict, Unpack, cast

from tilewright.errors import MapError, Place, quoted
from tilewright.formats import packed
from tilewright.formats.files import Files, StrPath, absolute, archive_holding
from tilewright.formats.ldtk import projects
from tilewright.formats.nodes import JsonNode
from tilewright.formats.packs import main_map
from tilewright.formats.problems import Problems
from tilewright.formats.sheets import Sheet, as_tile_size
from tilewright.formats.sources import Sources
from tilewright.formats.tiled import maps, worlds
from tilewright.limits import Limits
from tilewright.model.source import SourceInfo
from tilewright.model.tilemap import TileMap
from tilewright.model.values import Cell
from tilewright.model.world import World

_EDITORS_SUFFIXES = (".tmx", ".tmj", ".json", ".world", ".ldtk")
MAP_SUFFIXES = (
    *_EDITORS_SUFFIXES,
    ".ldtkl",
    ".toml",
    ".csv",
    ".tsv",
    ".map",
    ".mage",
    ".console",
    ".packed",
    ".zip",
)


class LoadOptions(TypedDict, total=False):
    project: StrPath | Literal[False] | None
    """A `.tiled-project` for class defaults. By default the map's own is found; `False` is none."""
    root: StrPath | None
    """A folder that the map and every file that it refers to must be inside."""
    limits: Limits | None
    rules: StrPath | None
    """A rules file, which adds words to the map."""
    sheet: StrPath | None
    """The tile sheet of a CSV, MAGE or text map. It comes before any that a file names."""
    tile_size: int | Cell | None
    """The size of that sheet's tiles."""


def load(path: StrPath, level: str | None = None, **options: Unpack[LoadOptions]) -> TileMap:
    """Read a map. Of a file with several, `level` names one; the default is the first.

    Raises `MapError` for any bad input. Images are not opened until they are drawn.
    """
    world = load_world(path, **options)
    return world.start.tilemap if level is None else level_of(world, level)


def level_of(world: World, level: str) -> TileMap:
    if level not in world.rooms:
        remedy = f"Choose one of {quoted(list(world.rooms), 400)}."
        raise MapError(Place(world.path), f"there is no level {quoted(level)}", remedy)
    return world[level].tilemap


def load_world(path: StrPath, **options: Unpack[LoadOptions]) -> World:
    """Read a world, whose rooms load when first needed. A lone map is a world of one room."""
    return World.of(read(path, **options))


def read(path: StrPath, **options: Unpack[LoadOptions]) -> TileMap | World:
    """Read a file as whichever it is."""
    return read_with(absolute(path), options, Problems())


def options_of(tilemap: TileMap) -> LoadOptions:
    """How a map was loaded, for loading the maps behind its doors likewise."""
    return cast(LoadOptions, tilemap.source.options) or LoadOptions(limits=tilemap.limits)


def sources_for(options: LoadOptions) -> Sources:
    if unknown := options.keys() - LoadOptions.__annotations__.keys():
        raise TypeError(f"unknown option {min(unknown)!r}")
    files = Files(options.get("limits") or Limits(), options.get("root"))
    project = options.get("project")
    return Sources(files, absolute(project) if project else False if project is False else None)


def read_with(path: Path, options: LoadOptions, problems: Problems) -> TileMap | World:
    """`read`, giving `problems` the mistakes that it can step over."""
    sources = sources_for(options)
    if path == archive_holding(path):
        path = main_map(path, sources.files)
    image, size, rules_path = options.get("sheet"), options.get("tile_size"), options.get("rules")
    sheet = Sheet(absolute(image) if image else None, None if size is None else as_tile_size(size))
    if rules_path:
        from tilewright.formats.rules.applying import apply_rules
        from tilewright.formats.rules.reader import read_rules

        rules = read_rules(absolute(rules_path), path, sources.files, problems)
        form, source = _read_any(path, sheet.over(rules.sheet), sources, problems)
        apply_rules(rules, source, sources.files, problems)
    else:
        form, source = _read_any(path, sheet, sources, problems)
    # Absolute, since the working folder may have changed by the time that a door is opened.
    kept = {k: absolute(v) if isinstance(v, str | os.PathLike) else v for k, v in options.items()}
    if isinstance(sheet.source, Path):
        sources.files.used.add(sheet.source)
    rooms = tuple(source.rooms) if isinstance(source, World) else ()
    info = SourceInfo(path, form, rooms, kept, sources.files.used)
    source.source = info
    for room in World.of(source):
        room.when_loaded(lambda tilemap: setattr(tilemap, "source", copy(info)))
    return source


def _read_any(
    path: Path, sheet: Sheet, sources: Sources, problems: Problems
) -> tuple[str, TileMap | World]:
    """Each reader is imported on first use, which keeps `import tilewright` quick."""
    suffix, files = path.suffix.lower(), sources.files
    if suffix == ".toml":
        from tilewright.formats.text.reader import read_text_map

        return "a text map", read_text_map(path, sheet, files, problems)
    if suffix in (".csv", ".tsv"):
        from tilewright.formats.csv import read_csv

        return "CSV", read_csv(path, sheet, files, problems)
    if suffix == ".console":
        from tilewright.formats.console.reader import load_export

        return "a console export", load_export(path, files)
    if suffix not in _EDITORS_SUFFIXES:
        from tilewright.formats.mage.reader import MAGIC, read_mage

        if (data := files.read(path, "map")).startswith(MAGIC):
            return "MAGE", read_mage(data, path, sheet, files, problems)
        if data.startswith(packed.MAGIC) or suffix == packed.SUFFIX:
            from tilewright.formats.packed.reader import read_packed

            return "a packed map", read_packed(data, path, files)
        if suffix in (".map", ".mage"):
            cause = "the file does not begin with the magic word MAGE"
            raise MapError(Place(path), cause, "Name a map in one of the known formats.")
    root = sources.document(path, "map")
    if projects.is_ldtk(root):
        return "LDtk", projects.read_project(root, sources, problems)
    if worlds.is_world(root):
        return "a Tiled world", worlds.read_world(root, sources)
    return "TMJ" if isinstance(root, JsonNode) else "TMX", maps.read_map(root, sources)
