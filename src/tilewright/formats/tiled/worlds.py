"""A `.world` file: maps listed by name, or matched by a pattern."""

import math
import re
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import get_args

from tilewright.errors import Place, quoted
from tilewright.formats.load_context import LoadContext
from tilewright.formats.nodes import JsonNode, XmlNode
from tilewright.formats.tiled.context import ReaderContext
from tilewright.formats.tiled.maps import read_map
from tilewright.limits import MAX_COORDINATE
from tilewright.model.tilemap import TileMap
from tilewright.model.values import Rect
from tilewright.model.world import Link, Room, Side, World

_PATTERN_SECONDS = 1  # For all names together; an ordinary pattern takes a microsecond for each.
_PATTERN_SIZE = 100_000  # Compiling spells out counted repeats, as in `(\d{4}){2}`.
_MOST_PATTERNS = 256


class TiledWorld(World):
    """A world that remembers its file, so that saving keeps its patterns and unknown keys."""

    document: JsonNode


def read_world(root: XmlNode | JsonNode, sources: LoadContext) -> World:
    rooms: dict[str, Room] = {}
    placed = set()
    properties, metadata = ReaderContext(root.file, sources).properties.own_and_metadata(root)
    by_file = metadata.child("rooms")
    for reference, rect, node in _entries(root, sources):
        path = sources.files.locate(reference, node.place)
        if (path, rect.topleft) in placed:  # Listed, and matched by a pattern too.
            continue
        placed.add((path, rect.topleft))
        sources.limits.check("rooms", len(placed), node.place, "the number of rooms")
        if sources.diagnostics.shows_what_is_missing and not sources.files.exists(path):
            with sources.diagnostics.skipping():  # Tiled shows the rest of the world.
                sources.files.read(path, "map", node.place)
            continue
        if max(map(abs, rect.edges)) > MAX_COORDINATE:
            raise node.error(f"{reference} is more than {MAX_COORDINATE:,} pixels from the origin")
        more = (by_file and by_file.child(reference)) or JsonNode({}, root.file)
        names = more.text("name", path.stem), str(PurePosixPath(reference))
        name = next((name for name in names if name not in rooms), f"{path.stem}#{len(placed)}")
        size = rect.size if min(rect.size) > 0 else None
        links = [
            Link(link.choice("side", get_args(Side)), link.text("room"), metadata.place)
            for link in more.each("links")
        ]
        source = partial(_read_room, path, more.text("name"), node.place, sources)
        rooms[name] = Room(name, source, rect.topleft, size, links)
    if not rooms:
        raise root.error("the world has no maps", "List some, or correct its patterns.")
    for room in rooms.values():  # A map may since have been taken out of the world.
        room.links = [link for link in room.links if link.room in rooms]
    assert isinstance(root, JsonNode)
    world = TiledWorld(rooms.values(), root.file, properties)
    world.document = root
    world.start = rooms.get(metadata.text("start"), world.start)
    world.adjoining = metadata.flag("adjoining", True)
    return world


def listed_maps(root: JsonNode, sources: LoadContext) -> set[Path]:
    return {sources.files.locate(name, node.place) for name, _, node in _entries(root, sources)}


def _read_room(path: Path, name: str, listed_at: Place, sources: LoadContext) -> TileMap:
    tilemap = read_map(sources.document(path, "map", listed_at), sources)
    tilemap.name = name or tilemap.name
    return tilemap


def _entries(
    root: XmlNode | JsonNode, sources: LoadContext
) -> Iterator[tuple[str, Rect, JsonNode]]:
    assert isinstance(root, JsonNode)
    for node in root.each("maps"):
        rect = Rect(*(node.integer(field) for field in ("x", "y", "width", "height")))
        yield node.text("fileName", None), rect, node
    if len(root.array("patterns")) > _MOST_PATTERNS:
        raise root.error(f"the world has more than {_MOST_PATTERNS} patterns", "List its maps.")
    names = sources.files.names_in(root.file.parent) if root.has("patterns") else []
    yield from matching_maps(root, names)


def matching_maps(root: JsonNode, names: list[str]) -> Iterator[tuple[str, Rect, JsonNode]]:
    """The file names that a world's patterns take in, each with its place and its pattern."""
    # It is set at the first search, since in a browser importing `regex` can take as long.
    deadline = cache(lambda: time.process_time() + _PATTERN_SECONDS)
    found = [(node, list(_matches(node, names, deadline))) for node in root.each("patterns")]
    for node, matches in found:
        across, down = node.integer("multiplierX", 1), node.integer("multiplierY", 1)
        left, top = node.integer("offsetX"), node.integer("offsetY")
        size = node.integer("mapWidth", abs(across)), node.integer("mapHeight", abs(down))
        for name, x, y in matches:
            yield name, Rect(left + x * across, top + y * down, *size), node


def _matches(
    node: JsonNode, names: list[str], deadline: Callable[[], float]
) -> Iterator[tuple[str, int, int]]:
    import regex  # Unlike `re`, it can give up on a pattern that would run for ever.

    text = node.text("regexp", None)
    try:
        counts = (int(count) or 1 for count in re.findall(r"\{(\d+)", text[:_PATTERN_SIZE]))
        if len(text) * math.prod(counts) > _PATTERN_SIZE:
            raise ValueError("it is too long, or repeats too much")
        if re.search(r"\(\?[a-zA-Z01]*x", text):  # That would let spaces and comments hide a count.
            raise ValueError("the flag x is not allowed")
        pattern = regex.compile(text)
        if pattern.groups != 2:
            raise ValueError(f"it has {pattern.groups} groups")
        for name in sorted(names, key=str.casefold):
            if match := pattern.search(name, timeout=max(deadline() - time.process_time(), 0)):
                yield name, int(match[1]), int(match[2])
    except (regex.error, ValueError, TypeError, TimeoutError, RecursionError) as error:
        remedy = r"Give it two groups that match whole numbers, as in map_(-?\d+)_(-?\d+)\.tmx."
        raise node.error(f"the pattern {quoted(text)} fails: {error}", remedy) from None
