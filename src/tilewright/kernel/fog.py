"""The levels of the fog of war, and the tiles that draw it. c/sight/api.h defines each field."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.kernel.atlas import Atlas, PackedPixels, PixelSource
from tilewright.kernel.chunk_table import ChunkTable
from tilewright.kernel.library import address, ffi, lib
from tilewright.kernel.lock import locked
from tilewright.kernel.space import Box, Edges, Pair

Vector = tuple[float, float]

_NINE_SHADES = sum(lib.TW_SHADES << lib.TW_SHADE_BITS * point for point in range(9))
FLAT_TILES = 1, 2, 0
"""The ids of the tiles that are one level all over, by that level."""
_NO_KEY = 1 << 63  # Added to the id of a tile that was not made from shades.
_BYTES = ffi.typeof("uint8_t[]")


class FogRoom(NamedTuple):
    """A `tw_fog_room`."""

    levels: ChunkTable | None
    usual: int
    origin: Vector
    column: Vector
    row: Vector
    stagger: tuple[int, int, int, bool, bool]
    period: Pair
    edges: Edges


def _structs_of(rooms: Sequence[FogRoom]) -> object:
    rows = [
        (ffi.NULL if levels is None else levels.struct, usual, *origin, *rest, *edges)
        for levels, usual, origin, *rest, edges in rooms
    ]
    return ffi.new("tw_fog_room[]", rows)


@locked
def mark(levels: ChunkTable, area: Box, mask: NDArray[np.bool_], level: int, lowers: bool) -> None:
    """Raise, or lower, the cells of a mask to a level."""
    assert mask.shape == (area[3], area[2])
    cells = ffi.from_buffer(_BYTES, np.ascontiguousarray(mask))
    lib.tw_mark_fog(levels.struct, *area, cells, level, lowers)


@locked
def sample(rooms: Sequence[FogRoom], corner: Vector, step: Vector, size: Pair) -> NDArray[np.uint8]:
    """The level in the middle of each box of a lattice, `[y, x]`."""
    levels = np.empty(size[::-1], np.uint8)
    samples = ffi.new("tw_samples *", (*corner, *step))
    area = ffi.new("tw_area *", (0, 0, *size))
    lib.tw_sample_fog(_structs_of(rooms), len(rooms), samples, area, address(levels))
    return levels


class TallLayer:
    """Tall tiles that stand in the room of one index."""

    def __init__(self, room: int) -> None:
        self.struct = ffi.new("tw_tall_layer *", {"room": room})

    def set(self, tiles: NDArray[np.int32], rows: NDArray[np.int32], reach: Edges) -> None:
        """`tiles` and `rows` have the fields of `tw_tall_tile` and `tw_outline_row` as columns."""
        struct = self.struct
        self._arrays = np.ascontiguousarray(tiles, np.int32), np.ascontiguousarray(rows, np.int32)
        struct.tiles, struct.rows = map(address, self._arrays)
        struct.tile_count, struct.row_count = len(tiles), len(rows)
        struct.left, struct.top, struct.right, struct.bottom = reach


class FogTiles:
    """Works out which of the fog's tiles goes where, and makes each one's picture when it is new.

    Pictures are `stored` pixels, and cover `size` of the world. `gradient` is 256 straight RGBA
    colours, from unseen to visible.
    """

    def __init__(self, size: Pair, stored: Pair, gradient: PackedPixels) -> None:
        self.atlas, self._size, self._stored = Atlas(), size, stored
        self._struct = ffi.new("tw_fog *")
        self._gradient = Atlas()
        self._gradient.put(self._gradient.reserve(1), PixelSource(gradient[None]))
        self._keys = np.array([FLAT_TILES.index(id) * _NINE_SHADES for id in range(3)], np.uint64)
        self._struct.key_count = len(self._keys)
        self._grow(256)
        self._draw_new()
        self.remembered = int(self.pixels_of(FLAT_TILES[1])[0, 0])
        """The premultiplied colour over what is remembered."""

    def set_samples(self, corner: Vector, step: Vector, is_fine: bool, is_coarse: bool) -> None:
        struct = self._struct
        struct.samples, struct.is_fine, struct.is_coarse = (*corner, *step), is_fine, is_coarse

    def set_rooms(self, rooms: Sequence[FogRoom]) -> None:
        self._rooms = rooms, _structs_of(rooms)
        self._struct.rooms, self._struct.room_count = self._rooms[1], len(rooms)

    def set_tall(self, layers: Sequence[TallLayer]) -> None:
        self._tall = layers, ffi.new("tw_tall_layer *[]", [each.struct for each in layers])
        self._struct.tall, self._struct.tall_count = self._tall[1], len(layers)

    def set_window(self, cells: PackedPixels, first: Pair) -> None:
        """`update` writes to `cells`, whose `[0, 0]` is the tile `first`."""
        self._cells = cells
        self._struct.cells, self._struct.window = address(cells), (*first, *cells.shape[::-1])

    @locked
    def update(self, tiles: Box) -> None:
        while answer := lib.tw_update_fog(self._struct, *tiles):
            if answer < 0:
                raise MemoryError("out of memory while drawing fog")
            self._grow(2 * len(self._keys))
        if self._struct.key_count > self.atlas.pictures_used:
            self._draw_new()

    def pixels_of(self, tile: int) -> PackedPixels:
        """Premultiplied, `[y, x]`."""
        (width, height), offset = self._stored, int(self.atlas.pictures["offset"][tile])
        return self.atlas.pixels[offset : offset + width * height].reshape(height, width)

    def add(self, pixels: PackedPixels) -> int:
        """Make a tile of premultiplied pixels, and return its id."""
        if (tile := self.atlas.pictures_used) == len(self._keys):
            self._grow(2 * tile)
        self._keys[tile], self._struct.key_count = _NO_KEY + tile, tile + 1
        self.atlas.add_blank_tiles(1, self._stored, self._size)
        self.pixels_of(tile)[:] = pixels
        return tile

    def _draw_new(self) -> None:
        struct, atlas, first = self._struct, self.atlas.struct, self.atlas.pictures_used
        self.atlas.add_blank_tiles(count := struct.key_count - first, self._stored, self._size)
        gradient = self._gradient.struct.pixels + self._gradient.struct.pictures.offset
        keys, pictures = struct.keys + first, atlas.pictures + first
        lib.tw_draw_fog_tiles(keys, pictures, count, gradient, atlas.pixels, atlas.pixel_count)

    def _grow(self, room: int) -> None:
        self._keys, self._slots = np.resize(self._keys, room), np.zeros(2 * room, np.uint32)
        struct = self._struct
        struct.keys, struct.slots = address(self._keys), address(self._slots)
        struct.key_room, struct.hashed_count = room, 0
