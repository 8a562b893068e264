"""`load` and `load_world`: from a path to the model, whatever the format."""

from typing import Literal, TypedDict, Unpack

from tilewright.errors import MapError, Place, quoted
from tilewright.formats.files import Files, StrPath, absolute
from tilewright.formats.sources import Sources
from tilewright.formats.tiled import maps, worlds
from tilewright.limits import Limits
from tilewright.model.tilemap import TileMap
from tilewright.model.world import World


class LoadOptions(TypedDict, total=False):
    project: StrPath | Literal[False] | None
    """A `.tiled-project` for class defaults. By default the map's own is found; `False` is none."""
    root: StrPath | None
    """A folder that the map and every file that it refers to must be inside."""
    limits: Limits | None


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
    if unknown := options.keys() - LoadOptions.__annotations__.keys():
        raise TypeError(f"unknown option {min(unknown)!r}")
    files = Files(options.get("limits") or Limits(), options.get("root"))
    project = options.get("project")
    sources = Sources(files, absolute(project) if project else False if project is False else None)
    root = sources.document(absolute(path), "map")
    if worlds.is_world(root):
        return worlds.read_world(root, sources)
    return maps.read_map(root, sources)
