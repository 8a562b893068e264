"""The rule for saving a map over its own file: the file must lose nothing, read or unread."""

import json
import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from lxml import etree

from tilewright.errors import MapError, quoted
from tilewright.formats.conversion.output import Output
from tilewright.formats.guard import same_file
from tilewright.formats.loading import LoadOptions, load_world, options_of, read
from tilewright.formats.registry import TILED_WORLD, Format
from tilewright.formats.rules import rules_path
from tilewright.formats.tables import has_comments
from tilewright.model.describe import plain_data
from tilewright.model.layers import Layer
from tilewright.model.objects import MapObject
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import TileInfo
from tilewright.model.world import World

_Part = TileMap | Layer | MapObject | TileInfo

# What these keys hold is read whole, and Tiled has laid it out in several ways.
_PROPERTY_KEYS = ("properties", "propertytypes", "tileproperties", "tilepropertytypes")
# These say how a file is spelt, which is the writer's choice.
_SPELLING = {"version", "tiledversion", "encoding", "compression", "tilewright:written"}
_ONE_BY_DEFAULT = {"opacity", "visible", "parallaxx", "parallaxy", "probability", "kerning"}


def lost_by_replacing(
    source: TileMap | World,
    form: Format,
    output: Output,
    write: Callable[[TileMap | World], Output],
) -> list[str]:
    """What the files being replaced have, and `source` never had.

    Raises `MapError` if the target is one of its inputs, other than its own file.
    """
    target, world = output.path, World.of(source)
    first = world.start.tilemap
    info = next((e.source for e in (source, first) if same_file(e.source.path, target)), None)
    if info is None:
        # A room of a Tiled world has a file of its own, and a map made in code may name one.
        own = first.source.format in ("", TILED_WORLD.name) and form is not TILED_WORLD
        if not (own and same_file(first.path, target)):
            output.guard.check(target)
            return []
    elif info.format != form.name:
        output.guard.check(target)
    lost, options = [], options_of(first)
    if info and info.rooms and info is not world.source:
        old = load_world(target, **options)
        lost += [f"room {quoted(name)}" for name in old.rooms if name not in world.rooms]
        if any(old[room.name].links and not room.links for room in world if room.name in old.rooms):
            lost.append("the exits of rooms")
        if form is TILED_WORLD:
            return [*lost, "the world's layout and properties"]
    if options.get("rules") is None and rules_path(target) in first.source.files:
        lost += _overruled(target, options)
    if gone := _gone(output):  # Either deleted on purpose, or never read: an unedited copy tells.
        with suppress(MapError):
            gone = [each for each in _gone(write(read(target, **options))) if each in gone]
    return lost + gone


def _overruled(path: Path, options: LoadOptions) -> list[str]:
    """What a file says that the rules beside it rename or replace. Another game may read that."""
    lost = []
    with suppress(MapError):
        ruled = dict(_parts(load_world(path, **options)))
        for key, part in _parts(load_world(path, **options | {"rules": False})):
            kept = ruled.get(key)
            if kept is None or (isinstance(part, MapObject) and _box(part) != _box(kept)):
                lost.append(key[-1])
            elif names := [k for k, v in part.properties.items() if _differs(v, kept, k)]:
                lost.append(f"the properties {quoted(names)} of {key[-1]}")
    return [f"{each}, which {rules_path(path).name} overrules" for each in dict.fromkeys(lost)]


def _box(thing: _Part) -> object:
    return isinstance(thing, MapObject) and (thing.x, thing.y, thing.visible)


def _differs(value: object, part: _Part, name: str) -> bool:
    return name not in part.properties or plain_data(value) != plain_data(part.properties[name])


def _parts(world: World) -> Iterator[tuple[tuple[str, int, str], _Part]]:
    """All that has properties, by room, number and title."""
    for room in world:
        tilemap = room.tilemap
        yield (room.name, 0, "the map"), tilemap
        for layer in tilemap.layers.walk():
            yield (room.name, layer.id, f"layer {quoted(layer.name)}"), layer
        for thing in tilemap.objects:
            yield (room.name, thing.id, f"object {quoted(thing.name or thing.id)}"), thing
        for tileset in (each for each in tilemap.tilesets if each.path in (None, tilemap.path)):
            for number, info in tileset.tiles.items():
                yield (room.name, number, f"tiles of {quoted(tileset.name)}"), info


def _gone(output: Output) -> list[str]:
    gone: list[str] = []
    for path, data in output.files.items():
        if (old := output.existing(path)) and old != data:
            kept = {what for what, _ in _contents(data, path)}
            where = "" if path == output.path else f" in {path.name}"
            gone += [
                what + where for what, said in _contents(old, path) if said and what not in kept
            ]
    return list(dict.fromkeys(gone))


def _contents(data: bytes, path: Path) -> Iterator[tuple[str, bool]]:
    """Each kind of thing in a file, and whether it says anything there."""
    suffix = path.suffix.lower()
    with suppress(ValueError, RecursionError, etree.XMLSyntaxError):
        if suffix == ".toml":
            yield from [("the comments", True)] * has_comments(data)
            table = tomllib.loads(data.decode("utf-8-sig"))
            yield from [("the unused sheet", True)] * ("sheet" in table)
        elif suffix in (".tmx", ".tmj", ".json", ".world"):
            try:
                document = json.loads(data, strict=False)
            except ValueError:
                yield from _xml_contents(data)
            else:
                yield from _json_contents(document)


def _says_something(name: str, value: object) -> bool:
    return value not in (1, "1") if name in _ONE_BY_DEFAULT else bool(value) and value != "0"


def _xml_contents(data: bytes) -> Iterator[tuple[str, bool]]:
    parser = etree.XMLParser(resolve_entities=False, huge_tree=True, recover=True)
    root = etree.fromstring(data.lstrip(), parser)
    if root is None:
        return
    for node in (*root.itersiblings(preceding=True), *root.iter(), *root.itersiblings()):
        if not isinstance(node.tag, str):
            yield "the comments", True
            continue
        yield (
            f"the XML element <{node.tag}>",
            bool(len(node) or node.attrib or (node.text or "").strip()),
        )
        for name, value in node.attrib.items():
            if name not in _SPELLING:
                yield f"the attribute {quoted(name)} of <{node.tag}>", _says_something(name, value)


def _json_contents(document: object) -> Iterator[tuple[str, bool]]:
    waiting = [("", document)]
    while waiting:
        parent, value = waiting.pop()
        if isinstance(value, list) and parent != "data":
            waiting += [(parent, item) for item in value]
        elif isinstance(value, dict):
            if parent == "layers":
                yield f"the layers of type {quoted(value.get('type'))}", True
            for key, member in value.items():
                if key in _SPELLING or (key in _PROPERTY_KEYS and isinstance(member, dict)):
                    continue
                if not key.isdecimal():  # Before Tiled 1.2, tiles were keyed by id.
                    where = f" in {quoted(parent)}" * bool(parent)
                    yield f"the JSON key {quoted(key)}{where}", _says_something(key, member)
                waiting.append((parent if key.isdecimal() else key, member))
