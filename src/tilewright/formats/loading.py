"""`load`, `load_world` and `load_tileset`: from a path to the model, whatever the format."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeAlias, TypedDict, Unpack, cast

from numpy.typing import ArrayLike

from tilewright.errors import NOWHERE, MapError, Place, quoted
from tilewright.formats.diagnostics import Diagnostics
from tilewright.formats.files import Files, Opener, StrPath, absolute, archive_holding
from tilewright.formats.images import is_picture
from tilewright.formats.load_context import LoadContext
from tilewright.formats.nodes import JsonNode
from tilewright.formats.registry import MapFile, format_of
from tilewright.formats.rules import rules_path
from tilewright.formats.tiled.context import ReaderContext
from tilewright.formats.tiled.maps import read_map
from tilewright.formats.tiled.tilesets import tileset_at
from tilewright.limits import Limits
from tilewright.model.source import SourceInfo
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tileset
from tilewright.model.values import ColorLike, Integer, SizeLike, as_optional_color
from tilewright.model.world import World

if TYPE_CHECKING:
    from importlib.resources.abc import Traversable

MapPath: TypeAlias = "StrPath | Traversable"
"""A path, or a file that `importlib.resources` gives."""


class FileOptions(TypedDict, total=False):
    """The keywords that say how files are read."""

    project: StrPath | Literal[False] | None
    """A `.tiled-project` for class defaults. By default the map's own is found; `False` is none."""
    root: StrPath | None
    """A folder that the map and every file that it refers to must be inside."""
    limits: Limits | None
    """The bounds on the size of the input, in place of the usual ones."""
    opener: Opener | None
    """A function from a path to that file's bytes, in place of the disk."""


class LoadOptions(FileOptions, total=False):
    """The keywords of `load` and `load_world`."""

    rules: MapPath | Literal[False] | None
    """A rules file, which adds keywords. By default the map's own is found; `False` is none."""
    sheet: MapPath | None
    """The tile sheet of a CSV, MAGE or text map. It comes before any that a file names."""
    tile_size: Integer | SizeLike | None
    """The size of that sheet's tiles."""
    gradients: ArrayLike | None
    """The 256 pairs for the noise in LDtk's rules. With our own, patches lie elsewhere."""
    on_missing: Callable[[MapError], object] | None
    """Is given each missing image or tile, which is then drawn as a placeholder, not refused."""


def load(path: MapPath, level: str | None = None, **options: Unpack[LoadOptions]) -> TileMap:
    """Read a map. Of a file with several, `level` names one; the default is the first.

    Raises `MapError` for any bad input. Images are not opened until they are drawn.
    """
    world = load_world(path, **options)
    return world.start.tilemap if level is None else level_of(world, level)


def load_world(path: MapPath, **options: Unpack[LoadOptions]) -> World:
    """Read a world, whose rooms load when first needed. A lone map is a world of one room."""
    return World.of(read(path, **options))


def load_tileset(
    path: MapPath,
    tile_size: Integer | SizeLike | None = None,
    *,
    margin: int = 0,
    spacing: int = 0,
    color_key: ColorLike | None = None,
    **options: Unpack[FileOptions],
) -> Tileset:
    """Read a Tiled tileset (TSX or TSJ), or cut a picture into tiles of `tile_size`.

    `margin`, `spacing` and `color_key` are for a picture. Its tiles may go on any map.
    """
    file, chosen = settled(path, cast(LoadOptions, options))
    sources = sources_for(chosen)
    if is_picture(file):
        from tilewright.formats.sheets import SheetSpec, as_tile_size

        if min(margin, spacing) < 0:
            raise ValueError("margin and spacing cannot be negative")
        size = None if tile_size is None else as_tile_size(tile_size)
        sheet = SheetSpec(file, size, margin, spacing, as_optional_color(color_key))
        tileset = sheet.tileset(sources.files, Place(file), assumed_count=1)
        assert tileset.image is not None
        if not tileset._count_in(tileset.image.size):  # Opens it, so a bad file is refused here.
            raise MapError(Place(file), "the picture holds no whole tile", "Check the tile size.")
    elif tile_size is not None or margin or spacing or color_key is not None:
        raise ValueError("tile_size, margin, spacing and color_key are only for a picture")
    else:
        tileset = tileset_at(file, NOWHERE, ReaderContext(file, sources))
    tileset.source.path, tileset.source.files = file, sources.files.used
    return tileset


def level_of(world: World, level: str) -> TileMap:
    if level not in world.rooms:
        remedy = f"Choose one of {quoted(list(world.rooms), 400)}."
        raise MapError(Place(world.path), f"there is no level {quoted(level)}", remedy)
    return world[level].tilemap


def read(path: MapPath, **options: Unpack[LoadOptions]) -> TileMap | World:
    """Read a file as whichever it is."""
    return read_with(path, options, diagnostics_for(options))


def diagnostics_for(options: LoadOptions) -> Diagnostics:
    if not (report := options.get("on_missing")):
        return Diagnostics()
    from tilewright.formats.placeholders import Placeholders

    return Placeholders(report)


def read_with(
    path: MapPath,
    options: LoadOptions,
    diagnostics: Diagnostics,
    added_level: Callable[[JsonNode], JsonNode] | None = None,
) -> TileMap | World:
    """`read`, giving `diagnostics` the errors that it can step over."""
    path, options = settled(path, options)
    sources = sources_for(options, diagnostics)
    files, sources.added_level = sources.files, added_level
    rules_file = _rules_file(path, options, files)
    if path == archive_holding(path):
        from tilewright.formats.main_map import main_map

        path = main_map(path, files)
        rules_file = rules_file or _rules_file(path, options, files)
    image, size = cast(Path | None, options.get("sheet")), options.get("tile_size")
    sheet = rules = None
    if image or size is not None:
        from tilewright.formats.sheets import SheetSpec, as_tile_size

        sheet = SheetSpec(image or None, None if size is None else as_tile_size(size))
    files.used.update([image] if image else [])
    if rules_file:
        from tilewright.formats.rules.apply import apply_rules
        from tilewright.formats.rules.reader import read_rules

        rules = read_rules(rules_file, path, files, diagnostics)
        sheet = sheet.over(rules.sheet) if sheet else rules.sheet
    form = format_of(file := MapFile(path, sheet, sources))
    source = form.read(file)
    if diagnostics.shows_what_is_missing:
        for room in World.of(source):
            room.when_loaded(diagnostics.fill_in)
    if rules is not None:
        apply_rules(rules, source, files, diagnostics)
    info = SourceInfo(path, form.name, options=dict(options), files=files.used)
    if isinstance(source, World):
        source.source, info.rooms = info, tuple(source.rooms)
    for room in World.of(source):
        room.when_loaded(partial(_record_source, info))
        room._allow_reading_again(files.budget, files.repeatable)
    return source


def options_of(tilemap: TileMap) -> LoadOptions:
    """How a map was loaded, for loading the maps behind its doors likewise."""
    return cast(LoadOptions, tilemap.source.options) or LoadOptions(limits=tilemap.limits)


def sources_for(options: LoadOptions, diagnostics: Diagnostics | None = None) -> LoadContext:
    if unknown := options.keys() - LoadOptions.__optional_keys__:
        raise TypeError(f"unknown option {min(unknown)!r}")
    files = Files(options.get("limits") or Limits(), options.get("root"), options.get("opener"))
    project = options.get("project")
    chosen: Path | Literal[False] | None = absolute(project) if project else None
    sources = LoadContext(files, False if project is False else chosen, diagnostics)
    sources.read_map, sources.gradients = read_map, options.get("gradients")
    return sources


def _rules_file(path: Path, options: LoadOptions, files: Files) -> Path | None:
    if (named := options.get("rules")) is not None:
        return cast(Path | None, named or None)
    return own if path.name and files.exists(own := rules_path(path)) else None


def settled(path: MapPath, options: LoadOptions) -> tuple[Path, LoadOptions]:
    """With absolute paths, since the working folder may change before a door is opened."""
    options, opener = options.copy(), options.get("opener")
    if opener and isinstance(path, str | os.PathLike) and not Path(path).is_absolute():
        from tilewright.formats.openers import RelativeOpener

        options["opener"] = RelativeOpener(opener, Path.cwd())

    def settle(given: MapPath) -> Path:
        if isinstance(given, str | os.PathLike):
            return absolute(given)
        if not hasattr(given, "joinpath"):
            raise TypeError(f"expected the path of a file, not {quoted(given)}")
        from tilewright.formats.openers import resource_path

        file, needed = resource_path(given)
        if needed and not options.get("opener"):
            options["opener"] = needed
        return absolute(file)

    file = settle(path)
    for key in "project", "root", "rules", "sheet":
        if given := options.get(key):
            options[key] = settle(cast(MapPath, given))
    return file, options


def _record_source(info: SourceInfo, tilemap: TileMap) -> None:
    own = tilemap.source
    tilemap.source = replace(info, lasting_ids=own.lasting_ids, _as_read=own._as_read)
    tilemap.source._edited = own._edited
    tilemap.changes._attach(own._edited.note)
