"""The reader of text maps."""

from pathlib import Path
from typing import NamedTuple

from tilewright.errors import MapError, Place, quoted
from tilewright.formats.diagnostics import Diagnostics
from tilewright.formats.files import Files
from tilewright.formats.sheets import SHEET_KEYS, SheetSpec, blank_map
from tilewright.formats.tables import TomlTable, choose_from
from tilewright.formats.text.glyph_table import PICTURE_KEYS, GlyphTable
from tilewright.formats.text.layout import STEPS, lay_out
from tilewright.formats.text.rows import read_picture
from tilewright.limits import MAX_COORDINATE
from tilewright.model.keywords import MOVEMENTS, normalize
from tilewright.model.objects import MapObject, ObjectLayer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tileset
from tilewright.model.world import Link, Room, World

VERSION = 1
FILE_KEYS = ("format", "player", "glyphs", "rooms", "animations", *SHEET_KEYS)
ROOM_KEYS = ("map", "objects", *STEPS)
OBJECT_KEYS = ("cell", "size", "class", *PICTURE_KEYS)


class _Thing(NamedTuple):
    name: str
    table: TomlTable
    tile_id: int | None


def read_text_map(path: Path, sheet: SheetSpec, files: Files, diagnostics: Diagnostics) -> World:
    root = TomlTable.read(path, files, "text map", VERSION)
    return _Reader(root, sheet.over(SheetSpec.read(root, files)), files, diagnostics).world()


class _Reader:
    def __init__(
        self, root: TomlTable, sheet: SheetSpec, files: Files, diagnostics: Diagnostics
    ) -> None:
        self._root, self._rooms, self._diagnostics = root, root.table("rooms"), diagnostics
        if not self._rooms.data:
            remedy = "Add [rooms.NAME] with a map. A rules file goes after --rules."
            raise root.error("the file has no rooms", remedy)
        self._budget = files.budget
        self._budget.spend("rooms", len(self._rooms.data), self._rooms.place())
        self._glyphs = glyphs = GlyphTable(root, sheet, files, diagnostics)
        self._values = dict.fromkeys(glyphs.faulty, 0)
        self._values |= {glyph: tile_id + 1 for glyph, tile_id in glyphs.ids.items()}
        self._properties = root.properties(FILE_KEYS)
        if glyphs.animations:
            self._properties["animations"] = glyphs.animations

    def world(self) -> World:
        self._check_movement(self._root)
        tables, things = {}, {}
        for name in self._rooms.data:
            with self._diagnostics.skipping():
                things[name] = self._things(self._rooms.table(name).table("objects"))
                tables[name] = self._rooms.table(name)
        start, player = next(iter(self._rooms.data)), None
        with self._diagnostics.skipping():
            if "player" in self._root:
                table = self._root.table("player")
                start = self._room_name(table, "room") if "room" in table else start
                player = _Thing("start", table, self._glyphs.picture_of(table))

        tileset, maps = self._glyphs.finish(), {}
        for name, table in tables.items():
            with self._diagnostics.skipping():
                maps[name] = self._tilemap(name, table, tileset)
                for thing in [player] * (name == start) + things[name]:
                    with self._diagnostics.skipping():
                        if thing is not None:
                            self._place(thing, maps[name], is_player=thing is player)
        if not maps:
            raise self._diagnostics.found.pop()
        exits = {name: self._exits(tables[name]) for name in maps}
        links = {name: [link for link in own if link.room in maps] for name, own in exits.items()}
        positions = lay_out({name: each.rect.size for name, each in maps.items()}, links)
        if max(map(max, positions.values())) > MAX_COORDINATE:
            cause = f"the rooms are more than {MAX_COORDINATE:,} pixels across"
            raise self._rooms.error(cause, "Split them into several files.")
        rooms = [Room(name, maps[name], positions[name], links=exits[name]) for name in maps]
        world = World(rooms, self._root.file, self._properties)
        world.adjoining, world.start = False, world.rooms.get(start, world.start)
        return world

    def _check_movement(self, table: TomlTable) -> None:
        movement = str(table.data.get("movement", MOVEMENTS[0]))
        if normalize(movement) not in MOVEMENTS:
            cause, remedy = f"unknown movement {quoted(movement)}", choose_from(movement, MOVEMENTS)
            self._diagnostics.add(table.error(cause, remedy, "movement"))

    def _room_name(self, table: TomlTable, key: str) -> str:
        if (name := table.text(key)) not in self._rooms:
            cause = f"there is no room {quoted(name)}"
            raise table.error(cause, choose_from(name, self._rooms.data), key)
        return name

    def _exits(self, room: TomlTable) -> list[Link]:
        links = []
        for side in STEPS:
            if side in room:
                try:
                    self._room_name(room, side)
                except MapError as error:
                    self._diagnostics.add(error)
                links.append(Link(side, str(room.data[side]), room.place(side)))
        return links

    def _things(self, objects: TomlTable) -> list[_Thing]:
        self._budget.spend("objects", len(objects.data), objects.place())
        things = []
        for name in objects.data:
            with self._diagnostics.skipping():
                table = objects.table(name)
                things.append(_Thing(name, table, self._glyphs.picture_of(table)))
        return things

    def _tilemap(self, name: str, room: TomlTable, tileset: Tileset) -> TileMap:
        self._check_movement(room)
        picture, place = room.data.get("map"), room.place("map")
        lines = picture.split("\n") if isinstance(picture, str) else picture
        if not isinstance(lines, list) or not all(isinstance(line, str) for line in lines):
            raise room.wrong("map", "rows of glyphs between lines of '''")
        first = room.lines.get((*room.path, "map", 0))

        def place_of_line(index: int) -> Place:
            return place._replace(line=first + index) if first else place

        cells = read_picture(lines, self._values, place_of_line, self._budget, self._diagnostics)
        size = cells.shape[1], cells.shape[0]
        tilemap = blank_map(size, tileset, name, room.place(), self._budget.limits)
        self._budget.spend("properties", len(self._properties), place)
        tilemap.properties = self._properties | room.properties(ROOM_KEYS)
        tilemap.layers.add(TileLayer("map", cells, tilemap.tilesets, place=place_of_line(0)))
        return tilemap

    def _place(self, thing: _Thing, tilemap: TileMap, is_player: bool) -> None:
        table, tileset = thing.table, tilemap.tilesets[0]
        x, y = table.pair("cell", -MAX_COORDINATE, MAX_COORDINATE)
        if not tilemap.area.holds(x, y):
            cause = f"cell ({x}, {y}) is outside room {quoted(tilemap.name)}"
            remedy = f"Choose from (0, 0) to ({tilemap.width - 1}, {tilemap.height - 1})."
            raise table.error(cause, remedy, "cell")
        longest = max(tilemap.area.size)
        across, down = table.pair("size", 1, longest, square=True) if "size" in table else (1, 1)
        width, height = tileset.tile_width, tileset.tile_height
        placed = MapObject(thing.name, x * width, y * height, across * width, down * height)
        placed.class_name = table.text("class", "player" if is_player else "")
        placed.properties = table.properties((*OBJECT_KEYS, *["room"] * is_player))
        placed.place = table.place("cell")
        tile = None if thing.tile_id is None else tileset[thing.tile_id]
        if is_player:
            placed.icon = tile
        elif tile is not None:  # As in Tiled, it stands on `y` and inherits from its tile.
            placed.tile, placed.shape, placed.y = tile, "tile", placed.y + placed.height
            placed.class_name = placed.class_name or tile.class_name
            self._budget.spend("properties", len(tile.properties), placed.place)
            own = set(map(normalize, placed.properties))
            for keyword, value in tile.properties.items():
                if keyword not in PICTURE_KEYS and normalize(keyword) not in own:
                    placed.properties[keyword] = value
        layers = tilemap.layers.of(ObjectLayer) or [tilemap.layers.add(ObjectLayer("objects"))]
        placed.id = layers[0].count + 1
        layers[0].add(placed)
