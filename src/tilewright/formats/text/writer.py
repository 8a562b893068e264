"""Writing a world as a text map."""

import itertools
import os
import string
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import tomli_w

from tilewright.errors import MapError, Place, quoted
from tilewright.formats import spectrum
from tilewright.formats.fitting import Fit, is_blank, main_sheet, own_words, place_in_sheet
from tilewright.formats.text.layout import STEPS
from tilewright.formats.text.palette import PICTURE_KEYS
from tilewright.formats.text.pictures import glyphs_in
from tilewright.formats.text.reader import FILE_KEYS, OBJECT_KEYS, ROOM_KEYS, VERSION
from tilewright.model import words
from tilewright.model.describe import plain_data
from tilewright.model.objects import MapObject, ObjectLayer
from tilewright.model.tiles import Tile
from tilewright.model.values import Properties
from tilewright.model.world import Room, World

Data = dict[str, Any]

# Single-width characters that need no escape, and then as many as any sheet could want.
_SPARE = (string.ascii_letters + string.digits + "+*=-~:;!?$%&@^_|/<>()[]{}").encode()
_MORE = (range(0xC0, 0x250), range(0x4E00, 0xA000), range(0x20000, 0x2A6E0))


def text_bytes(world: World, path: Path, lost: list[str]) -> bytes:
    return tomli_w.dumps(_Writer(world, path, lost).data(), multiline_strings=True).encode()


class _Writer:
    def __init__(self, world: World, path: Path, lost: list[str]) -> None:
        self._world, self._path, self._lost = world, path, lost
        self._fits = {
            room: Fit(room.tilemap, lost, room.tilemap.layers.of(ObjectLayer)) for room in world
        }
        tilesets = dict.fromkeys(each for room in world for each in room.tilemap.tilesets)
        named = [
            Tile(tileset, tile_id)
            for tileset in tilesets
            for tile_id, info in tileset.tiles.items()
            if "glyph" in info.properties
        ]
        used = [tile for fit in self._fits.values() for tile in fit.tiles.values()]
        self._sheet, self._grid = main_sheet(used + named), self._fits[world.start].layer.grid
        self._glyphs: dict[Tile | None, str] = {}
        self._entries: Data = {}
        for tile in named:
            glyph = str(tile.properties["glyph"])
            if len(glyphs_in(glyph)) == 1 and glyph not in self._entries and glyph != "\n":
                self._glyphs[tile], self._entries[glyph] = glyph, {}
        self._spare = self._spare_glyphs()
        for defined in list(self._glyphs):
            self._define(defined)

    def data(self) -> Data:
        world = self._world
        if world.adjoining and len(world) > 1:
            self._lost.append("the positions of the rooms")
        shared = world.start.tilemap.properties if len(world) == 1 else world.properties
        shared = {key: value for key, value in shared.items() if key != "animations"}
        data: Data = {"format": VERSION, **self._sheet_keys()}
        data |= self._words(shared, FILE_KEYS, "the map")
        if animations := self._animations():
            data["animations"] = animations
        rooms = {room.name: self._room(room, shared) for room in world}
        things = rooms[world.start.name].get("objects", {})
        if "start" in things:
            data["player"] = {"room": world.start.name} | things.pop("start")
            if data["player"].get("class") == "player":
                del data["player"]["class"]
        for room in rooms.values():
            if not room["objects"]:
                del room["objects"]
        return data | {"glyphs": self._entries, "rooms": rooms}

    def _sheet_keys(self) -> Data:
        size = self._grid.tile_width, self._grid.tile_height
        if self._sheet is None:
            return {} if size == (8, 8) else {"tile_size": list(size)}
        image, size, margin, spacing = self._sheet
        if image.path is None:
            remedy = "Save the sheet as a picture, and name it with --sheet (sheet= in code)."
            raise MapError(Place(self._path), "a text map needs its sheet in a file", remedy)
        keys = {
            "sheet": Path(os.path.relpath(image.path, self._path.parent)).as_posix(),
            "tile_size": size[0] if size[0] == size[1] else list(size),
            "margin": margin,
            "spacing": spacing,
            "color_key": plain_data(image.color_key),
        }
        return {key: value for key, value in keys.items() if value}

    def _room(self, room: Room, shared: Properties) -> Data:
        fit, tilemap, name = self._fits[room], room.tilemap, f"room {quoted(room.name)}"
        own = {
            key: value
            for key, value in tilemap.properties.items()
            if key != "animations" and (key not in shared or shared[key] != value)
        }
        data = self._words(own, ROOM_KEYS, name)
        if tilemap.class_name:
            self._lost.append(f"the class of {name}")
        for link in room.links:
            if link.side in STEPS and link.side not in data:
                data[link.side] = link.room
            else:
                self._lost.append(f"the link from {name} to {quoted(link.room)}")
        glyphs = {value: self._glyph(tile) for value, tile in fit.tiles.items()}
        rows = ([glyphs.get(n) or self._glyph(None) for n in row] for row in fit.cells.tolist())
        data["map"] = "".join(f"{''.join(row)}\n" for row in rows)
        data["objects"] = {}
        for layer in tilemap.layers.of(ObjectLayer):
            if own_words(layer):
                self._lost.append(f"the properties of layer {quoted(layer.name)}")
        for number, thing in enumerate(tilemap.objects, 1):
            key = thing.name or f"object{number}"
            if key not in data["objects"] and (entry := self._object(thing, fit)):
                data["objects"][key] = entry
            else:
                self._lost.append(f"object {quoted(thing.name or thing.id)}")
        return data

    def _object(self, thing: MapObject, fit: Fit) -> Data | None:
        """Nothing unless it is a box of whole cells."""
        sides = (self._grid.tile_width, self._grid.tile_height) * 2
        (x, y, *size), rests = zip(*map(divmod, thing.rect, sides), strict=True)
        x, y = x - fit.area.x, y - fit.area.y
        inside = 0 <= x < fit.area.w and 0 <= y < fit.area.h and min(size) > 0
        plain = thing.shape in ("rectangle", "tile") and not thing.rotation and thing.visible
        if any(rests) or not inside or not plain or max(size) > max(fit.area.size):
            return None
        entry: Data = {"cell": [x, y]} | ({} if size == [1, 1] else {"size": size})
        if thing.class_name:
            entry["class"] = thing.class_name
        if tile := thing.tile or (thing.icon if thing.name == "start" else None):
            tile = self._upright(tile)
            as_glyph = tile in self._glyphs or (tile.animation and "bitmap" not in tile.properties)
            entry |= {"glyph": self._glyph(tile)} if as_glyph else self._picture(tile)
        reserved = (*OBJECT_KEYS, *["room"] * (thing.name == "start"))
        return entry | self._words(thing.properties, reserved, f"object {quoted(thing.name)}")

    def _animations(self) -> Data:
        tilemap, clips = self._world.start.tilemap, {}
        if not isinstance(named := tilemap.properties.get("animations", {}), dict):
            self._lost.append("property 'animations' of the map")
            return {}
        for name, clip in named.items():
            try:
                frames = [self._frame(tilemap.tilesets[0][n]) for n in clip["frames"]]
                clips[name] = plain_data(clip) | {"frames": frames}
            except (LookupError, TypeError):
                self._lost.append(f"animation {quoted(name)}")
        return clips

    def _frame(self, tile: Tile) -> int | str:
        number = None if tile in self._glyphs else self._number(tile)
        return self._glyph(tile) if number is None else number

    def _glyph(self, tile: Tile | None) -> str:
        tile = tile and self._upright(tile)
        if tile not in self._glyphs:
            # `check` takes a `#` for a wall, so only a solid tile is given it.
            is_wall = tile is not None and words.marked("solid", tile.properties, tile.class_name)
            glyph = "." if tile is None else "#" if is_wall else ""
            if not glyph or glyph in self._entries:
                glyph = next(self._spare)
            self._glyphs[tile], self._entries[glyph] = glyph, {}
            self._define(tile)
        return self._glyphs[tile]

    def _spare_glyphs(self) -> Iterator[str]:
        characters = map(chr, itertools.chain(_SPARE, *_MORE))
        yield from (each for each in characters if each not in self._entries)
        raise MapError(Place(self._path), "the map has too many kinds of tile", "Save it as TMX.")

    def _define(self, tile: Tile | None) -> None:
        if tile is None:
            return
        entry, said = self._entries[self._glyphs[tile]], dict(tile.properties)
        entry |= self._picture(tile)
        if "bitmap" in entry:
            del said["bitmap"], said["attribute"]
            if entry["attribute"] & spectrum.BRIGHT and said.get("solid") is True:
                del said["solid"]
        said = {key: value for key, value in said.items() if key not in ("glyph", "animation")}
        if tile.class_name:
            entry["class"] = tile.class_name
        entry |= self._words(said, (*PICTURE_KEYS, "class"), f"tile {tile.id}")
        if (clip := tile.animation) and not entry.get("attribute", 0) & spectrum.FLASH:
            ms = [round(ticks * 1000 / clip.hz) for ticks in clip.durations]
            frames = [self._frame(tile.tileset[n]) for n in clip.frames]
            entry["animation"] = {"frames": frames, "ms": ms if len(set(ms)) > 1 else ms[0]}

    def _upright(self, tile: Tile) -> Tile:
        if tile != (upright := Tile(tile.tileset, tile.id)):
            self._lost.append("the flips of tiles")
        return upright

    def _number(self, tile: Tile) -> int | None:
        found = place_in_sheet(tile)
        return found[1] if found and self._sheet and found[0].same_as(self._sheet) else None

    def _picture(self, tile: Tile) -> Data:
        if (number := self._number(tile)) is not None:
            return {"tile": number}
        if tile.tileset.name == spectrum.GLYPHS and {"bitmap", "attribute"} <= set(tile.properties):
            lines = spectrum.bitmap_bytes(tile.properties["bitmap"])
            drawn = [f"{line:08b}".replace("1", "#").replace("0", ".") for line in lines]
            return {"bitmap": drawn, "attribute": tile.properties["attribute"]}
        if not is_blank(tile):
            self._lost.append(f"the pictures of tileset {quoted(tile.tileset.name)}")
        return {}

    def _words(self, properties: Properties, reserved: Collection[str], owner: str) -> Data:
        kept = {}
        for key, value in plain_data(properties).items():
            try:
                tomli_w.dumps({key: value}).encode()
            except (TypeError, ValueError):
                reserved = (*reserved, key)
            if key in reserved:
                self._lost.append(f"property {quoted(key)} of {owner}")
            else:
                kept[key] = value
        return kept
