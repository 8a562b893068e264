"""What the names in a behaviour stand for: places, tiles, layers and animations."""

from __future__ import annotations

import difflib
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, NewType

from tilewright.errors import quoted
from tilewright.model.animation import MAX_DURATION
from tilewright.model.cell_layer import CellLayer
from tilewright.model.data_layer import DataLayer
from tilewright.model.derived_tiles import DerivedTiles
from tilewright.model.keywords import find_property, normalize
from tilewright.model.objects import EntityRef, MapObject
from tilewright.model.tiles import Tile, Tileset
from tilewright.model.values import Cell, ObjectRef
from tilewright.model.world import Room

_CELL = re.compile(r"(-?\d{1,7}),(-?\d{1,7})")
_NUMBER = re.compile(r"\d{1,9}")
_NOTHING = ("none", "clear", "empty")

FlagName = NewType("FlagName", str)


def flag_name(value: Any) -> str:
    """Catches `if gems>2`, which would otherwise test a flag of that name."""
    if not set(str(value)).isdisjoint("<=>!"):
        raise ValueError("but a comparison needs a space on each side")
    return str(value)


class LocationRef(NamedTuple):
    """An object or a cell, found only when needed, because its room may not be loaded."""

    what: str | int | EntityRef | Cell

    @classmethod
    def parse(cls, value: Any) -> LocationRef:
        if isinstance(value, EntityRef | ObjectRef):
            return cls(value)
        match = _CELL.fullmatch(str(value))
        return cls((int(match[1]), int(match[2])) if match else str(value))

    @property
    def room_name(self) -> str | None:
        return self.what.level if isinstance(self.what, EntityRef) else None

    def within(self, room: Room) -> MapObject | Cell:
        """Raises `ValueError` if the room has no such place."""
        what, tilemap = self.what, room.tilemap
        if isinstance(what, tuple) and not isinstance(what, EntityRef):
            if not tilemap.infinite and not tilemap.area.holds(*what):
                raise ValueError(f"which is outside room {quoted(room.name)}")
            return what
        try:
            return tilemap.object(what)
        except KeyError:
            hint = _hint(str(what), (thing.name for thing in tilemap.objects))
            raise ValueError(f"but room {quoted(room.name)} has no such object{hint}") from None


class Fill(NamedTuple):
    """What to put in a cell: a tile, or for a data layer a number."""

    tile: Tile | None
    number: int | None


class TerrainName(NamedTuple):
    """A terrain to paint; `None` erases."""

    name: str | None


class Clip(NamedTuple):
    """Frames to play once, and how many milliseconds each lasts."""

    name: str
    frames: tuple[Tile | None, ...]
    durations: tuple[float, ...]

    @classmethod
    def of_tile(cls, tile: Tile, name: str = "") -> Clip:
        """A tile's own animation, played once."""
        if (animation := tile.animation) is None:
            raise ValueError(f"but tile {tile.id} of {quoted(tile.tileset.name)} has no animation")
        frames = tuple(Tile(tile.tileset, frame) for frame in animation.frames)
        durations = tuple(ticks * 1000 / animation.hz for ticks in animation.durations)
        return cls(name or tile.class_name, frames, durations)


NAMED_TYPES = (FlagName, LocationRef, Tile, Fill, Clip, CellLayer, TerrainName)
"""What `Names.converters` makes from text."""


def _hint(name: str, known: Iterable[str]) -> str:
    near = difflib.get_close_matches(name, sorted(set(known) - {""}), 1)
    return f" (there is {quoted(near[0])})" if near else ""


class Names:
    """The names of one room. A bare tile number counts in `tileset`, the behaviour's own."""

    def __init__(self, room: Room, tileset: Tileset | None, layer: object = None) -> None:
        self._room, self._map, self._layer = room, room.tilemap, layer
        derived = DerivedTiles.of(layer) if isinstance(layer, CellLayer) else None
        usual = tileset if derived is None else derived.tileset
        self._tilesets = list(self._map.tilesets)
        if usual is not None:
            self._tilesets.insert(0, usual._original)

    @property
    def converters(self) -> dict[Any, Callable[[Any], Any]]:
        functions = flag_name, LocationRef.parse, self.tile, self.fill, self.clip, self.layer
        return dict(zip(NAMED_TYPES, (*functions, self.terrain), strict=True))

    def tile(self, value: Any) -> Tile:
        """By glyph, number, `tileset:number`, class or `name` property."""
        if isinstance(value, Tile):
            return value
        text = str(value)
        found = next(self._marked("glyph", text), None)
        name, _, number = text.rpartition(":")
        if found is None and _NUMBER.fullmatch(number):
            tilesets = [each for each in self._tilesets if not name or each.name == name][:1]
            found = next((each[int(number)] for each in tilesets if int(number) in each), None)
        if (found := found or next(self._named(text), None)) is None:
            classes = (info.class_name for each in self._tilesets for info in each.tiles.values())
            raise ValueError(f"but there is no such tile{_hint(text, classes)}")
        return found

    def fill(self, value: Any) -> Fill:
        text = str(value)
        if value is None or normalize(text) in _NOTHING:
            return Fill(None, 0)
        number = int(text) if _NUMBER.fullmatch(text) else self._data_value(text)
        try:
            return Fill(self.tile(value), number)
        except ValueError:
            if number is None or not self._data_layers():
                raise
            return Fill(None, number)

    def layer(self, value: Any) -> CellLayer:
        layers = self._map.cell_layers
        found = next((each for each in layers if str(value) in (each.name, each.path)), None)
        if found is None:
            hint = _hint(str(value), (each.name for each in layers))
            raise ValueError(f"but there is no such layer of cells{hint}")
        return found

    def terrain(self, value: Any) -> TerrainName:
        if self._map.layer_to_paint(str(value)) is not None:
            return TerrainName(str(value))
        if normalize(str(value)) in _NOTHING:
            return TerrainName(None)
        raise ValueError(f"but there is no such terrain{_hint(str(value), self._map.terrains)}")

    def clip(self, value: Any) -> Clip:
        """From the map's `animations`, or an animated tile."""
        if isinstance(value, Clip):
            return value
        name = "" if isinstance(value, Tile) else str(value)
        table = self._map.traits.animations or {}
        entry = find_property(name, table)
        if isinstance(entry, dict):
            return self._listed_clip(name, entry)
        animated = (tile for tile in self._named(name) if name and tile.animation)
        try:
            tile = next(animated, None) or self.tile(value)
        except ValueError:
            raise ValueError(f"but there is no such animation{_hint(name, table)}") from None
        return Clip.of_tile(tile, name)

    def _listed_clip(self, name: str, entry: dict[str, Any]) -> Clip:
        frames, ms = entry.get("frames"), entry.get("ms", 100)
        if not isinstance(frames, list) or not frames:
            raise ValueError("whose frames are not a list")
        durations = ms if isinstance(ms, list) else [ms] * len(frames)
        valid = all(
            isinstance(each, int | float) and 0 <= each <= MAX_DURATION for each in durations
        )
        if not valid or len(durations) != len(frames):
            raise ValueError("whose ms is not a number, or one for each frame")
        return Clip(name, tuple(map(self._frame, frames)), tuple(durations))

    def _frame(self, frame: Any) -> Tile | None:
        """A number is an id, even where a digit is a glyph."""
        if type(frame) is int and self._tilesets and frame in self._tilesets[0]:
            return self._tilesets[0][frame]
        return self.fill(frame).tile

    def _data_layers(self) -> list[DataLayer]:
        layers = self._layer, *self._map.cell_layers
        return [each for each in layers if isinstance(each, DataLayer)]

    def _data_value(self, name: str) -> int | None:
        for layer in self._data_layers():
            for number, info in layer.meanings.items():
                if normalize(info.class_name) == normalize(name):
                    return number
        return None

    def _marked(self, keyword: str, text: str) -> Iterator[Tile]:
        for tileset in self._tilesets:
            for tile_id, info in tileset.tiles.items():
                if getattr(info.traits, keyword) == text and tile_id in tileset:
                    yield tileset[tile_id]

    def _named(self, text: str) -> Iterator[Tile]:
        yield from self._marked("name", text)
        for tileset in self._tilesets:
            for tile_id, info in sorted(tileset.tiles.items()):
                is_named = info.class_name and normalize(info.class_name) == normalize(text)
                if is_named and tile_id in tileset:
                    yield tileset[tile_id]
