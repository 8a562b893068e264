"""What behaviours refer to (tiles, places, layers, rooms and files), and rewriting them."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from tilewright.errors import MapError
from tilewright.formats.files import absolute
from tilewright.formats.loading import load_world, options_of
from tilewright.model.cell_layer import CellLayer
from tilewright.model.data_layer import DataLayer
from tilewright.model.keywords import Traits, normalize
from tilewright.model.layers import Layer
from tilewright.model.objects import EntityRef, MapObject
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tiles import Tile, TileInfo
from tilewright.model.values import Properties
from tilewright.model.world import Room, Side, World
from tilewright.script.names import LocationRef, Names
from tilewright.script.opcodes import builtin_opcodes
from tilewright.script.parser import ScriptError, split

Kind = Literal["tile", "animation", "place", "layer", "room", "file"]

# For each built-in opcode, the parameters that refer to something. The first may go unnamed.
PARAMETERS: dict[str, dict[str, Kind]] = {
    "warp": {"to": "place", "room": "room", "map": "file"},
    "animate": {"name": "animation", "then": "tile", "at": "place", "layer": "layer"},
    "settile": {"tile": "tile", "at": "place", "layer": "layer"},
    "remove": {"at": "place", "layer": "layer"},
    "paint": {"at": "place", "layer": "layer"},  # Its unnamed one is a terrain.
    "use": {"at": "place"},
}
_BUILT_IN = builtin_opcodes(None).keys()
_NUMBERED_TILE = re.compile(r".+:\d+")
_MAY_REFER = re.compile("|".join([*PARAMETERS, r"\$", r":\d"]))


class Owner(NamedTuple):
    """A tile, data value or object, where it stands. Names in its behaviours start from here."""

    room: Room
    layer: Layer | None
    thing: TileInfo | MapObject | None = None
    tile: Tile | None = None

    @classmethod
    def of_tile(cls, room: Room, layer: Layer | None, tile: Tile) -> "Owner":
        return cls(room, layer, tile.tileset.tiles.get(tile.id) or TileInfo(), tile)

    @classmethod
    def of_cell(cls, room: Room, layer: CellLayer, value: int) -> "Owner":
        """With no `thing` if the raw value is that of an empty cell."""
        if isinstance(layer, DataLayer):
            return cls(room, layer, layer.meanings.get(value, TileInfo()) if value else None)
        tile = room.tilemap.tilesets.tile(value)
        return cls.of_tile(room, layer, tile) if tile else cls(room, layer)

    @classmethod
    def of_object(cls, room: Room, thing: MapObject) -> "Owner":
        return cls(room, thing.layer, thing, thing.tile)

    @property
    def properties(self) -> Properties:
        return self.thing.properties if self.thing else {}

    @property
    def names(self) -> Names:
        return Names(self.room, self.tile.tileset if self.tile else None, self.layer)


class Argument(NamedTuple):
    """One value in a statement. `variable` is the property that a `$name` stands for."""

    key: str | None
    kind: Kind | None
    value: object
    spelling: str
    variable: str | None = None

    def replaced(self, text: str) -> "Argument":
        """The same argument with another value, quoted if it has to be."""
        bare = text and not any(each.isspace() or each in ";\"'“=$" for each in text)
        return Argument(self.key, self.kind, text, text if bare else _in_quotes(text))


class Call(NamedTuple):
    """One statement of a behaviour."""

    name: str
    arguments: tuple[Argument, ...]

    @property
    def opcode(self) -> str:
        return normalize(self.name)

    @property
    def room_name(self) -> str | None:
        """The room that it names, itself or through a reference to an entity."""
        place, room = self.argument("place"), self.argument("room")
        if place and isinstance(place.value, EntityRef):
            return place.value.level
        return str(room.value) if room else None

    def argument(self, kind: Kind) -> Argument | None:
        return next((each for each in self.arguments if each.kind == kind), None)

    def with_option(self, key: str, text: str | None) -> "Call":
        """With a named argument set, or with `None` removed."""
        kind = PARAMETERS[self.opcode][key]
        if (old := self.argument(kind)) and text == str(old.value) and not old.variable:
            return self
        new = [] if text is None else [Argument(key, kind, None, "").replaced(text)]
        others = [each for each in self.arguments if each.kind != kind]
        return Call(self.name, (*others, *new))

    def edits_cells(self, owner: Owner) -> bool:
        """Whether it may change a cell, rather than only the object that it is written on."""
        aimed = self.argument("place") or self.argument("layer")
        on_object = isinstance(owner.thing, MapObject) and (owner.tile or self.opcode == "remove")
        if self.opcode == "paint":
            return True
        return self.opcode in ("animate", "settile", "remove") and bool(aimed or not on_object)


def _in_quotes(text: str) -> str:
    return f"“{text}”" if '"' in text else f'"{text}"'


def calls_in(script: str, variables: Properties) -> list[Call]:
    """The statements of a behaviour; none if its syntax is broken."""
    try:
        statements = list(split(script))
    except ScriptError:
        return []
    spelt = {normalize(name): name for name in reversed(variables) if isinstance(name, str)}
    calls = []
    for first, *words in statements:
        kinds, arguments = PARAMETERS.get(normalize(first.text), {}), []
        unnamed = "" if normalize(first.text) == "paint" else next(iter(kinds), "")
        for index, (key, text, is_quoted) in enumerate(words):
            kind = kinds.get(key or ("" if index else unnamed))
            if normalize(first.text) not in _BUILT_IN and _NUMBERED_TILE.fullmatch(text):
                kind = "tile"  # Of what a game's own opcode may take, only this needs rewriting.
            is_variable = text[:1] == "$" and text[1:].isidentifier() and not is_quoted
            name = spelt.get(normalize(text[1:])) if is_variable else None
            value = variables[name] if name else None if is_variable else text
            spelling = _in_quotes(text) if is_quoted else text
            arguments.append(Argument(key, None if value is None else kind, value, spelling, name))
        calls.append(Call(f"{first.key}=" * bool(first.key) + first.text, tuple(arguments)))
    return calls


def may_refer(script: str) -> bool:
    """Whether a behaviour may name a tile, place, layer, room or file. Quicker than parsing it."""
    return _MAY_REFER.search(normalize(script)) is not None


def rewritten(script: str, variables: Properties, edit: Callable[[Call], Call]) -> str:
    """A behaviour with each statement edited. If none changes, it keeps its layout."""
    before = calls_in(script, variables)
    if (after := list(map(edit, before))) == before:
        return script
    return "; ".join(
        " ".join([name, *(f"{each.key}=" * bool(each.key) + each.spelling for each in arguments)])
        for name, arguments in after
    )


def scripts_in(properties: Properties) -> dict[str, str]:
    """The properties that hold a behaviour."""
    return {
        name: value
        for name, value in properties.items()
        if isinstance(value, str) and Traits.read({name: value}).handlers
    }


def owners_in(room: Room) -> Iterator[Owner]:
    """Every object, described tile and data value, and each layer by itself."""
    tilemap = room.tilemap
    for tileset in tilemap.tilesets:
        yield from (Owner(room, None, info, Tile(tileset, n)) for n, info in tileset.tiles.items())
    for layer in dict.fromkeys([*tilemap.layers.walk(), *tilemap.cell_layers]):
        yield Owner(room, layer)
        if isinstance(layer, DataLayer):
            yield from (Owner(room, layer, info) for info in layer.meanings.values())
        elif isinstance(layer, TileLayer) and layer.content_traits.handlers:
            yield from (Owner.of_cell(room, layer, value) for value in layer.values)
    yield from (Owner.of_object(room, thing) for thing in tilemap.objects)


def calls_of(owner: Owner) -> Iterator[Call]:
    """The statements of its behaviours and its layer's, but for those that refer to nothing."""
    inherited = owner.layer.content_traits.handlers if owner.layer else {}
    for script in (inherited | (owner.thing.traits.handlers if owner.thing else {})).values():
        if may_refer(script):
            yield from calls_in(script, owner.properties)


def edits_cells(room: Room) -> bool:
    """Whether any behaviour in a room may change a cell."""
    return any(call.edits_cells(owner) for owner in owners_in(room) for call in calls_of(owner))


def relative_path(path: Path, start: Path) -> str:
    """How the file `start` refers to another: in full if that is on another drive."""
    try:
        return Path(os.path.relpath(path, start.parent)).as_posix()
    except ValueError:
        return path.as_posix()


class OtherFile(NamedTuple):
    """A destination outside the rooms that are being saved."""

    path: Path
    room: str | None


class Doors:
    """The destinations of the `warp` statements in the rooms that are being saved."""

    def __init__(self, world: World) -> None:
        self.world = world
        self._files = {room.tilemap.path: room for room in reversed(list(world))}
        self._files[world.path] = world.start

    def destination(self, call: Call, origin: Room) -> Room | OtherFile | None:
        """The room that a statement's place is in, or `None` if it names no room."""
        file = call.argument("file")
        return self.find(origin, str(file.value) if file else "", call.room_name)

    def find(self, origin: Room, file: str, name: str | None = None) -> Room | OtherFile | None:
        room = origin
        if file:
            if (home := origin.tilemap.path or self.world.path) is None:
                return None
            if (path := absolute(home.parent / file.replace("\\", "/"))) not in self._files:
                return OtherFile(path, name)
            room = self._files[path]
        if name is None:
            return room
        if name not in self.world.rooms:
            name = self._beyond(room, name)
        source = room.tilemap.source
        if name not in self.world.rooms and name in source.rooms and source.path:
            return OtherFile(source.path, name)
        return self.world.rooms.get(name)

    def _beyond(self, room: Room, side: str) -> str:
        """The room on a side. A level loaded alone has left its links in its file."""
        links, source = room.links, room.tilemap.source
        if side in get_args(Side) and not links and room.name in source.rooms and source.path:
            with suppress(MapError, KeyError):
                links = load_world(source.path, **options_of(room.tilemap))[room.name].links
        return next((link.room for link in links if link.side == side), side)

    def place(self, call: Call, argument: Argument, origin: Room) -> MapObject | tuple[int, int]:
        """The object or cell that an argument names. Raises `ValueError` if it is not here."""
        if not isinstance(room := self.destination(call, origin), Room):
            raise ValueError("it is in another file")
        return LocationRef.parse(argument.value).within(room)

    def redirect(
        self, call: Call, origin: Room, files: Mapping[Room, Path], variables: Properties
    ) -> Call:
        """A statement that leads to the same room once the rooms are in `files`.

        If it takes its file from a property of text, that is changed instead, in `variables`.
        """
        if call.opcode != "warp" or (goal := self.destination(call, origin)) is None:
            return call
        file, home = call.argument("file"), files[origin]
        if isinstance(goal, OtherFile):
            path, name = goal
        elif file is None:
            return call
        elif files[goal] == home and goal is origin:
            return call.with_option("map", None).with_option("room", None)
        elif files[goal] == home or files[goal].stem != goal.name:
            return call.with_option("map", None).with_option("room", goal.name)
        else:  # A door to a room's own file also works when that room is played alone.
            path, name = files[goal], None
        call = call.with_option("room", name)
        if file and absolute(home.parent / str(file.value).replace("\\", "/")) == path:
            return call
        if file and file.variable and isinstance(file.value, str):
            variables[file.variable] = relative_path(path, home)
            return call
        return call.with_option("map", relative_path(path, home))

    def changes(self, room: Room, files: Mapping[Room, Path]) -> dict[object, Properties]:
        """The new values of properties, by tile, value, object or layer, that keep the doors."""
        changes: dict[object, Properties] = {}

        def redirected(script: str, variables: Properties, new: Properties) -> str:
            if not may_refer(script):
                return script
            return rewritten(script, variables, lambda call: self.redirect(call, room, files, new))

        for owner in owners_in(room):
            new: Properties = {}
            holder = owner.thing or owner.layer
            assert holder is not None
            own = scripts_in(holder.properties)
            for name, script in own.items():
                if (text := redirected(script, owner.properties, new)) != script:
                    new[name] = text
            if owner.thing and owner.layer:  # A layer's behaviour reads each thing's properties.
                for name, script in owner.layer.content_traits.handlers.items():
                    if name not in owner.thing.traits.said:
                        text = redirected(script, owner.properties, new)
                        new |= {name: text} if text != redirected(script, {}, {}) else {}
            if new:
                changes.setdefault(holder, {}).update(new)
        return changes
