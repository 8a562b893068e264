"""A world as the player holds it: glyphs, rooms of glyph numbers, and things."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.consoles.colliders import Colliders
from tilewright.consoles.diagnostics import ExportDiagnostics, UseSite
from tilewright.consoles.hidden_pictures import pictures_of
from tilewright.consoles.options import ExportOptions
from tilewright.consoles.spectrum.glyphs import Glyph, cells_of, written_glyph
from tilewright.draw.sprites import pixels_of
from tilewright.errors import quoted
from tilewright.formats.console.machines import TILE
from tilewright.formats.spectrum import COLUMNS, FLASH, ROWS
from tilewright.kernel.space import Flag
from tilewright.model.cells import distinct
from tilewright.model.conventions import start_of
from tilewright.model.images import Image
from tilewright.model.objects import MapObject
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tile
from tilewright.model.values import Cell, Rect
from tilewright.model.world import Room, World

MOST_GLYPHS = 255
_BLOCKING = Flag.SOLID | Flag.WATER
_STAND_IN = Glyph((0x18, 0x18, 0x7E, 0x99, 0x18, 0x24, 0x24, 0x66), 0x47)


class GlyphEntry(NamedTuple):
    """What one glyph number stands for. Its `tile` has the behaviours."""

    glyph: Glyph = Glyph()
    solid: bool = False
    tile: Tile | None = None


@dataclass(eq=False)
class RoomObject:
    """An object in one cell of a room."""

    source: MapObject
    cell: Cell
    glyph: int | None
    solid: bool


@dataclass(eq=False)
class RoomData:
    """A room, padded to a whole screen."""

    number: int
    room: Room
    layer: TileLayer
    cells: NDArray[np.intp]
    things: dict[Cell, RoomObject] = field(default_factory=dict)
    sites: dict[int, UseSite] = field(default_factory=dict)
    """By glyph number: each that is here, or that a behaviour can put here."""
    changes: bool = False


def why_unwalkable(tilemap: TileMap) -> str | None:
    """Why the player cannot run a room, which must be filled by one layer of 8x8 tiles."""
    grid, layers = tilemap.grid, [each for each in tilemap.layers if each.kind != "objects"]
    if (grid.orientation, grid.tile_width, grid.tile_height) != ("orthogonal", TILE, TILE):
        return "its cells are not 8x8 squares"
    layer = layers[0] if len(layers) == len(tilemap.cell_layers) == 1 else None
    if not isinstance(layer, TileLayer) or len(layer.loose):
        return "it is not one layer of tiles"
    placing = layer.area, layer.grid, layer.total_offset, layer.total_parallax
    plain = layer.shown and layer.total_opacity == 1 and min(layer.total_tint) == 255
    if not plain or placing != (Rect(0, 0, *tilemap.area.size), grid, (0, 0), (1, 1)):
        return "its layer is hidden, tinted or moved"
    if layer.colors:
        return "its cells have colours"
    return None


class SpectrumGame:
    """A world as the player's tables: numbered glyphs, rooms, and the hero's start."""

    def __init__(
        self, world: World, options: ExportOptions, diagnostics: ExportDiagnostics
    ) -> None:
        self.world, self.diagnostics, self._still = world, diagnostics, options.still
        self.numbers: dict[GlyphEntry, int] = {}
        self.sites: list[UseSite] = []
        """By glyph number: where it is first needed."""
        self.pictures: set[Image] = set()
        """Those that glyphs were cut from."""
        self._grounds: dict[tuple[TileLayer, Tile], GlyphEntry] = {}
        self._markers = {room: start_of(room.tilemap) for room in world}
        self.rooms_data = {room: self._read_room(number, room) for number, room in enumerate(world)}
        first = next((room for room in (world.start, *world) if self._markers[room]), world.start)
        self.first = self.rooms_data[first]
        self.start, self.hero = self._hero()

    def number_in(self, room_data: RoomData, tile: Tile | None, site: UseSite) -> int:
        """The glyph number of a tile as a room's ground."""
        if tile is not None and (room_data.layer, tile) not in self._grounds:
            solid = self._is_solid(room_data.layer, tile, site)
            self._grounds[room_data.layer, tile] = GlyphEntry(self._glyph(tile, site), solid, tile)
        number = self._number(
            GlyphEntry() if tile is None else self._grounds[room_data.layer, tile], site
        )
        room_data.sites.setdefault(number, site)
        return number

    def picture_number(self, tile: Tile, site: UseSite) -> int:
        """Any glyph that looks like a tile."""
        glyph = self._glyph(tile, site)
        alike = next(
            (ground for ground in self.numbers if ground.glyph == glyph), GlyphEntry(glyph)
        )
        return self._number(alike, site)

    def is_open(self, room_data: RoomData, cell: Cell) -> bool:
        thing = room_data.things.get(cell)
        ground = list(self.numbers)[room_data.cells[cell[1], cell[0]]]
        return not ground.solid and not (thing and thing.solid)

    def _number(self, ground: GlyphEntry, site: UseSite) -> int:
        if ground not in self.numbers:
            self.numbers[ground] = len(self.numbers)
            self.sites.append(site)
        return self.numbers[ground]

    def _read_room(self, number: int, room: Room) -> RoomData:
        layer = room.tilemap.layers.of(TileLayer)[0]
        room_data = RoomData(number, room, layer, np.zeros((ROWS, COLUMNS), np.intp))
        if layer.cells.shape != room_data.cells.shape:
            room_data.cells[:] = self._number(GlyphEntry(solid=True), UseSite(room))
        inside = room_data.cells[: layer.area.h, : layer.area.w]
        for value in sorted(distinct(layer.cells)):
            tile, site = room.tilemap.tilesets.tile(value), UseSite(room, layer, value)
            inside[layer.cells == value] = self.number_in(room_data, tile, site)
        for source in room.tilemap.objects:
            if source is not self._markers[room]:
                self._add_thing(room_data, source)
        return room_data

    def _add_thing(self, room_data: RoomData, source: MapObject) -> None:
        """An object that is not seen and does nothing is only a name for a place."""
        assert source.layer is not None
        traits = source.traits.over(source.layer.content_traits)
        tile = (source.tile or source.icon) if source.visible and source.layer.shown else None
        solid, site = bool(traits.solid or traits.water), UseSite(room_data.room, thing=source)
        if not (tile or solid or traits.handlers):
            return
        cell = source.rect.x // TILE, source.rect.y // TILE
        if source.rect != (cell[0] * TILE, cell[1] * TILE, TILE, TILE) or source.rotation:
            cause = "the Spectrum player's objects are each exactly one cell"
            self.diagnostics.refuse([site], cause, "Use one for each cell, or use glyphs.")
        elif source.traits.patrol:
            self.diagnostics.refuse([site], "the Spectrum player cannot do `patrol`", "Remove it.")
        elif cell in room_data.things:
            cause = "the Spectrum player holds one object in a cell"
            self.diagnostics.refuse([site], cause, "Move one of them.")
        elif room_data.layer.area.holds(*cell):
            glyph = None if tile is None else self.picture_number(tile, site)
            room_data.things[cell] = RoomObject(source, cell, glyph, solid)

    def _is_solid(self, layer: TileLayer, tile: Tile, site: UseSite) -> bool:
        flags = Colliders(layer).flags(tile.tileset.info(tile.id), tile) & ~np.uint32(Flag.TRIGGER)
        blocks = flags & int(_BLOCKING) > 0
        if not blocks.all() and flags.any():
            cause = "the Spectrum player's cells are wholly solid or wholly open, on one plane"
            self.diagnostics.refuse([site], cause, "Use `solid` as its only keyword for collision.")
        return bool(blocks.any())

    def _glyph(self, tile: Tile, site: UseSite) -> Glyph:
        self.pictures.update(pictures_of(tile))
        glyph, animation = written_glyph(tile), tile.animation
        flashes = glyph and glyph.attribute & FLASH and animation and len(animation.frames) == 2
        if animation and not (flashes and animation.frames == (tile.id, tile.id + 1)):
            if not self._still:
                cause = "the Spectrum player cannot do `animation`"
                self.diagnostics.refuse([site], cause, "Use the FLASH attribute, or --still.")
            glyph = written_glyph(tile := tile.at(0))
        if glyph is not None:
            return glyph
        if tile.size != (TILE, TILE):
            self.diagnostics.refuse([site], "its picture is not 8x8 pixels", "Use a smaller one.")
            return Glyph()
        pixels = np.ascontiguousarray(pixels_of(tile)).view(np.uint8).reshape(1, TILE, TILE, 4)
        lines, attributes, causes = cells_of(pixels, self.diagnostics.report)
        for (cause, remedy), at_fault in causes.items():
            self.diagnostics.refuse([site] * int(at_fault.sum()), cause, remedy)
        return Glyph(tuple(lines[0].tolist()), int(attributes[0]))

    def _hero(self) -> tuple[Cell, int]:
        """Its cell and glyph number."""
        room_data, marker = self.first, self._markers[self.first.room]
        site, area = UseSite(room_data.room, thing=marker), room_data.layer.area
        if marker is None:
            cells = ((x, y) for y in range(area.h) for x in range(area.w))
            free = (cell for cell in cells if self.is_open(room_data, cell))
            start = min(free, key=lambda cell: math.dist(cell, area.center), default=(0, 0))
            self.diagnostics.report._note(f"With no start, the hero begins at cell {start}.")
        else:
            start = marker.rect.centerx // TILE, (marker.rect.bottom - TILE // 2) // TILE
        if not area.holds(*start) or not self.is_open(room_data, start):
            cause = (
                f"the hero would begin in a wall of room {quoted(room_data.room.name)}, or outside"
            )
            self.diagnostics.refuse([site], cause, "Move the start to an open cell.")
        if marker is not None and (tile := marker.tile or marker.icon):
            return start, self.picture_number(tile, site)
        return start, self._number(GlyphEntry(_STAND_IN), site)
