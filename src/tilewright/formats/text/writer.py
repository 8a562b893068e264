"""The writer of text maps."""

import itertools
import re
import secrets
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from tilewright.formats.conversion.flat import (
    FlatMap,
    cells_in,
    is_drawn,
    keywords_of,
    shapes_of,
    stacks_of,
)
from tilewright.formats.conversion.output import Output, own_file
from tilewright.formats.conversion.references import (
    Argument,
    Call,
    Doors,
    Owner,
    edits_cells,
    relative_path,
    rewritten,
    scripts_in,
)
from tilewright.formats.images import ImageFile
from tilewright.formats.text.glyph_table import PICTURE_KEYS
from tilewright.formats.text.glyphs import Glyphs, stating
from tilewright.formats.text.layout import STEPS
from tilewright.formats.text.reader import FILE_KEYS, OBJECT_KEYS, ROOM_KEYS, VERSION
from tilewright.model.cell_layer import CellLayer
from tilewright.model.conventions import movement_of
from tilewright.model.keywords import HANDLERS, MapTraits, ObjectTraits, Traits, find_property
from tilewright.model.objects import EntityRef, MapObject
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tiles import Tile
from tilewright.model.values import Color, ObjectRef, Properties
from tilewright.model.world import Room, World
from tilewright.script.names import Clip

Table = dict[str, Any]

_NOT_LITERAL = re.compile(r"'''|[\0-\x08\x0b-\x1f\x7f]")
_SIDE_VIEW = {"one_way", "ladder", "floor"}


def write_text(world: World, output: Output) -> None:
    """Every room in one TOML file. What has no form there is left out."""
    writer = _Writer(world, output)
    output.files[output.path] = _as_toml(writer.file()).encode()
    output.written |= {room: flat.written for room, flat in writer.flats.items()}


def _as_toml(file: Table) -> str:
    """Rooms are written as literal strings, in which a backslash or a quote keeps its column."""
    rows = {}
    for room in file["rooms"].values():
        if not _NOT_LITERAL.search(room["map"]):
            mark = secrets.token_hex(32)  # tomli_w writes no literal strings.
            rows[f'"{mark}"'], room["map"] = f"'''\n{room['map']}'''", mark
    text = tomli_w.dumps(file, multiline_strings=True)
    return re.sub(r'"[0-9a-f]{64}"', lambda found: rows.get(found[0], found[0]), text)


class _Writer:
    """A world as the tables of a text map."""

    def __init__(self, world: World, output: Output) -> None:
        self._world, self._output, self._doors = world, output, Doors(world)
        self._path = path = output.path
        self._files = dict.fromkeys(world, path)
        self.flats = {room: FlatMap(room.tilemap) for room in world}
        self._keys: dict[MapObject, str] = {}
        for room, flat in self.flats.items():
            flat.written.layers |= dict.fromkeys(_hidden_layers_that_fit(room, flat), "map")
            flat.written.objects = _name_objects(flat)
            self._keys |= flat.written.objects
        self._glyphs = Glyphs(self.flats, path)
        self._animations: Table = {}

    def file(self) -> Table:
        world = self._world
        shared = self._properties(world.properties, Owner(world.start, None), FILE_KEYS)
        for room in world:
            self._add_animations(room)
        rooms = {room.name: self._room(room) for room in world}
        start = rooms[world.start.name]
        if len(world) == 1:
            shared |= {
                key: value for key, value in start.items() if key not in (*ROOM_KEYS, *FILE_KEYS)
            }
        self._glyphs.add_described(world.start)
        glyphs = self._glyphs.table(self._entry)
        data: Table = {"format": VERSION, **self._sheet_keys(), **shared}
        if self._animations:
            data["animations"] = self._animations
        if self._is_player(world.start, "start"):
            data["player"] = {"room": world.start.name} | start["objects"].pop("start")
        else:  # The first room is then where play starts.
            rooms = {world.start.name: start} | rooms
        for table in rooms.values():
            for key in [key for key in table if key in shared and shared[key] == table[key]]:
                del table[key]
            if not table["objects"]:
                del table["objects"]
        return data | {"glyphs": glyphs, "rooms": rooms}

    def _sheet_keys(self) -> Table:
        if self._glyphs.sheet is None:
            grid = self.flats[self._world.start].layer.grid
            size = grid.tile_width, grid.tile_height
            return {} if size == (8, 8) else {"tile_size": list(size)}
        image, size, margin, spacing = self._glyphs.sheet
        file = own_file(image) or (image if isinstance(image, ImageFile) else None)
        path = (file and file.path) or self._output.picture("sheet", image.pixels)
        keys = {
            "sheet": relative_path(path, self._path),
            "tile_size": size[0] if size[0] == size[1] else list(size),
            "margin": margin,
            "spacing": spacing,
            "color_key": image.color_key and str(image.color_key),
        }
        return {key: value for key, value in keys.items() if value}

    # Rooms and objects

    def _room(self, room: Room) -> Table:
        flat, tilemap = self.flats[room], room.tilemap
        table = self._properties(tilemap.properties, Owner(room, None), ROOM_KEYS)
        for link in room.links:
            if link.side in STEPS and link.room in self._world.rooms:
                table.setdefault(link.side, link.room)
        layers = [layer for layer, name in flat.written.layers.items() if name]
        stacks, index = stacks_of([flat.cells, *(cells_in(each, flat.area) for each in layers[1:])])
        cells = [
            [Owner.of_cell(room, *pair) for pair in zip(layers, each, strict=True)]
            for each in stacks
        ]
        grid = np.array([self._glyphs.of_cell(parts) for parts in cells], object)[index]
        self._glyphs.note_fence(grid)
        # Left unsaid, movement is worked out from names and keywords, which are not all as before.
        said = [keywords_of(part) for parts in cells for part in parts]
        said += [keywords_of(Owner.of_object(room, thing)) for thing in tilemap.objects]
        movement = movement_of(tilemap, self._world)
        if not tilemap.traits.movement and (
            movement != "walk" or any(_SIDE_VIEW & each.keys() for each in said)
        ):
            table["movement"] = movement
        # `check` takes a gap in a text map's outer wall for a mistake, which elsewhere it is not.
        if self._world.adjoining and tilemap.traits.unchecked is None:
            solid = np.array([any(keywords_of(p).get("solid") for p in parts) for parts in cells])
            has_walls = any(
                keywords_of(Owner.of_object(room, e)).get("solid") for e in tilemap.objects
            )
            walls = solid[index]
            edges = {
                "north": walls[0],
                "south": walls[-1],
                "west": walls[:, 0],
                "east": walls[:, -1],
            }
            if sides := [s for s, on in edges.items() if (has_walls or on.any()) and not on.all()]:
                table["unchecked"] = sides
        table["map"] = "".join(f"{''.join(row)}\n" for row in grid.tolist())
        table["objects"] = {key: self._object(e, room) for e, key in flat.written.objects.items()}
        return table

    def _is_player(self, room: Room, key: str) -> bool:
        """Whether an object is written as `[player]`, whose picture is not drawn with the map."""
        things = self.flats[room].written.objects
        is_start = key == "start" and room is self._world.start
        return is_start and any(name == key and not e.tile for e, name in things.items())

    def _object(self, thing: MapObject, room: Room) -> Table:
        x, y, *size = _box_in_cells(thing, self.flats[room]) or ()
        entry: Table = {"cell": [x, y]} | ({} if size == [1, 1] else {"size": size})
        is_player, owner = self._is_player(room, self._keys[thing]), Owner.of_object(room, thing)
        if thing.class_name != ("player" if is_player else ""):
            entry["class"] = thing.class_name
        shown = thing.visible and thing.layer is not None and thing.layer.shown
        if tile := thing.icon if is_player else thing.tile if shown else None:
            entry |= self._glyphs.picture_of_object(Owner.of_tile(room, None, tile))
        alone = owner._replace(layer=None, tile=None if is_player else tile)
        said = stating(thing.properties, keywords_of(owner), keywords_of(alone))
        said = self._properties(said, owner, (*OBJECT_KEYS, *["room"] * is_player))
        if thing.tile and tile:  # A behaviour that was left out must not come back from the tile.
            kept = Traits.read(said).said
            said |= {word: False for word in tile.traits.handlers if word not in kept}
        return entry | said

    def _entry(self, owner: Owner, tile: Tile | None, said: Properties) -> Table:
        """The keys of a glyph, other than its picture and class."""
        entry = self._properties(said, owner, (*PICTURE_KEYS, "class", "animation"))
        if tile and tile.animation and not self._glyphs.flashes(tile):
            entry["animation"] = self._clip(Clip.of_tile(tile), owner)
        return entry

    # Animations

    def _add_animations(self, room: Room) -> None:
        owner = Owner(room, self.flats[room].layer)
        for name, said in (room.tilemap.traits.animations or {}).items():
            with suppress(ValueError):
                if isinstance(said, dict) and name not in self._animations:
                    clip = self._clip(owner.names.clip(name), owner)
                    self._animations[name] = self._properties(said, owner, ("frames",)) | clip
                    self._animations[name]["ms"] = _whole(said.get("ms"), clip["ms"])

    def _clip(self, clip: Clip, owner: Owner) -> Table:
        ms = [round(each) for each in clip.durations]
        frames = [self._glyphs.frame(owner.room, owner.layer, tile) for tile in clip.frames]
        return {"frames": frames, "ms": ms if len(set(ms)) > 1 else ms[0]}

    # Properties and behaviours

    def _properties(
        self, said: Mapping[str, Any], owner: Owner, reserved: tuple[str, ...]
    ) -> Table:
        """Those that TOML can hold, under names that mean nothing else there."""
        kept: Table = {}
        doors: Properties = {}
        scripts = scripts_in(dict(said))
        for name, value in said.items():
            if name in reserved or (
                owner.thing is None and MapTraits.read({name: value}).animations
            ):
                continue
            with suppress(TypeError, ValueError, LookupError, RecursionError):
                if name in scripts and owner.thing is not None:
                    value = rewritten(
                        value, owner.properties, lambda c: self._call(c, owner, doors)
                    )
                elif isinstance(owner.thing, MapObject) and ObjectTraits.read({name: value}).patrol:
                    value = self._patrol(value, owner)
                else:
                    value = self._value(value, owner)
                tomli_w.dumps({name: value}).encode()
                kept[name] = value
        return kept | doors

    def _value(self, value: object, owner: Owner) -> object:
        """Raises `LookupError` for a reference to an object that is not written."""
        value = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
        match value:
            case EntityRef():
                return self._keys[self._world[value.level].tilemap.object(value)]
            case ObjectRef():
                return self._keys[owner.room.tilemap.object(value)]
            case Path():
                return relative_path(value.absolute(), self._path)
            case Color():
                return str(value)
            case Tile():
                return self._glyphs.of_cell([Owner.of_tile(owner.room, None, value)])
            case dict():
                return {k: self._value(v, owner) for k, v in value.items() if v is not None}
            case list() | tuple():
                return [self._value(each, owner) for each in value]
        return value

    def _patrol(self, value: object, owner: Owner) -> object:
        """An object's name, or a list of cells. LDtk's points are in pixels."""
        tilemap = owner.room.tilemap
        if isinstance(value, str):
            with_name = [each for each in tilemap.objects if each.name == value]
            return self._keys[with_name[0]] if with_name else value
        if isinstance(value, EntityRef) or not isinstance(value, list | tuple):
            return self._value(value, owner)
        points = value if isinstance(value, list) else [value]
        return [
            [*tilemap.grid.cell_at(*each)] if isinstance(each, tuple) else each for each in points
        ]

    def _call(self, call: Call, owner: Owner, doors: Properties) -> Call:
        """A statement that means the same in the text map. Raises `LookupError` if none does."""
        room, goal = owner.room, self._doors.destination(call, owner.room)
        layer = self.flats[room].layer if call.edits_cells(owner) else None
        if layer and isinstance(owner.layer, CellLayer) and owner.layer is not layer:
            raise LookupError("its layer is not written")
        arguments = tuple(self._argument(each, call, owner, layer) for each in call.arguments)
        written = self._doors.redirect(call, room, self._files, doors)
        place, side = call.argument("place"), call.argument("room")
        if place and isinstance(place.value, EntityRef) and goal is not room:
            if call.opcode != "warp" or not isinstance(goal, Room):
                raise LookupError("only a door can name an object of another room")
            written = written.with_option("room", goal.name)
        elif side and isinstance(goal, Room) and side.value not in STEPS and written is call:
            written = written.with_option("room", goal.name) if side.value != goal.name else call
        new = dict(zip(map(id, call.arguments), arguments, strict=True))
        return written._replace(
            arguments=tuple(new.get(id(each), each) for each in written.arguments)
        )

    def _argument(
        self, argument: Argument, call: Call, owner: Owner, layer: TileLayer | None
    ) -> Argument:
        """`layer` is the one whose cells the statement changes, if any."""
        value, room = argument.value, owner.room
        try:
            match argument.kind:
                case "tile" if str(value).casefold() != "restore":
                    if (tile := owner.names.fill(value).tile) is None:
                        return argument
                    text = self._glyphs.name(Owner.of_tile(room, layer, tile), value)
                case "animation":
                    text = self._animation(
                        owner.names.clip(value), value, owner._replace(layer=layer)
                    )
                case "layer":
                    if owner.names.layer(value) is not self.flats[room].layer:
                        raise LookupError("its layer is not written")
                    text = "map"
                case "place":
                    text = self._place(call, argument, room)
                case _:
                    if argument.variable:
                        tomli_w.dumps({"": self._value(value, owner)})
                    return argument
        except ValueError:
            return argument  # A mistake in the source, or a place in another file.
        return argument if str(self._value(value, owner)) == text else argument.replaced(text)

    def _animation(self, clip: Clip, value: object, owner: Owner) -> str:
        """What a behaviour calls it: a tile's name, or else one in the file's `[animations]`."""
        if not find_property(str(value), owner.room.tilemap.traits.animations or {}):
            with suppress(ValueError):
                tile = Owner.of_tile(owner.room, owner.layer, owner.names.tile(value))
                if self._glyphs.name(tile, value) == value:
                    return str(value)
        # Its frames state the keywords of the layer that it plays on, so it may need a twin.
        wanted, stem = self._clip(clip, owner), clip.name or "animation"
        for name in itertools.chain([stem], (f"{stem}_{n}" for n in itertools.count(2))):
            entry = find_property(name, self._animations) or self._animations.setdefault(
                name, wanted
            )
            if entry["frames"] == wanted["frames"]:
                break
        return name

    def _place(self, call: Call, argument: Argument, origin: Room) -> str:
        found = self._doors.place(call, argument, origin)
        if isinstance(found, MapObject):
            return self._keys[found]
        room = self._doors.destination(call, origin)
        assert isinstance(room, Room)
        left, top = self.flats[room].area.topleft
        return f"{found[0] - left},{found[1] - top}"


def _whole(said: object, otherwise: object) -> object:
    """Milliseconds as the author wrote them, if a text map can."""
    each = said if isinstance(said, list) else [said]
    return said if all(type(ms) is int for ms in each) else otherwise


def _hidden_layers_that_fit(room: Room, flat: FlatMap) -> list[CellLayer]:
    """The undrawn layers whose keywords can go to the glyphs, as a collision layer's do.

    A glyph has one set of keywords, and a behaviour that replaced it would take a wall along.
    """
    main, fitting = flat.layer, list[CellLayer]()
    others = [
        each
        for each in room.tilemap.cell_layers
        if each not in flat.written.layers and each.count and not is_drawn(each)
        if (each.grid, each.total_offset) == (main.grid, main.total_offset)
    ]
    for layer in others if others and not edits_cells(room) else ():
        layers = [main, *fitting, layer]
        stacks = stacks_of([cells_in(each, flat.area) for each in layers])[0]
        cells = [
            [Owner.of_cell(room, *pair) for pair in zip(layers, each, strict=True)]
            for each in stacks
        ]
        says_something = any(keywords_of(parts[-1]) for parts in cells)
        if says_something and all(map(_can_share_a_glyph, cells)):
            fitting.append(layer)
    return fitting


def _can_share_a_glyph(parts: list[Owner]) -> bool:
    said = [keywords for part in parts if (keywords := keywords_of(part))]
    agree = all(each == said[0] and each.keys().isdisjoint(HANDLERS) for each in said[1:])
    turned = any(
        part.tile and part.tile.is_turned and part.tile.traits.is_marked for part in parts[1:]
    )
    return agree and not turned and not any(map(shapes_of, parts[1:]))


def _name_objects(flat: FlatMap) -> dict[MapObject, str]:
    """A key for each object that is a box of whole cells: its name, unless that is taken."""
    things = [each for each in flat.layer.tilemap.objects if _box_in_cells(each, flat)]
    names, keys = {each.name for each in flat.layer.tilemap.objects}, dict[str, MapObject]()
    counts: Counter[str] = Counter()
    for thing in things:
        key, stem = thing.name, thing.name or "object"
        while not key or key in keys or (key != thing.name and key in names):
            counts[stem] += 1
            key = f"{stem}{counts[stem] + bool(thing.name)}"
        keys[key] = thing
    return {thing: key for key, thing in keys.items()}


def _box_in_cells(thing: MapObject, flat: FlatMap) -> tuple[int, ...] | None:
    """An object's column, row, width and height, if a text map can hold it."""
    grid, area = flat.layer.grid, flat.area
    if thing.shape not in ("rectangle", "tile") or thing.rotation:
        return None
    (x, y, *size), rests = zip(
        *map(divmod, thing.rect, (grid.tile_width, grid.tile_height) * 2), strict=True
    )
    fits = area.holds(x, y) and min(size) > 0 and max(size) <= max(area.size)
    return (x - area.x, y - area.y, *size) if fits and not any(rests) else None
