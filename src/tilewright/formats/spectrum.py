"""ZX Spectrum cells: an 8x8 bitmap and an attribute byte, as tiles and as screen memory."""

from collections.abc import Container, Mapping, Sequence
from numbers import Integral

import numpy as np
from numpy.typing import NDArray

from tilewright.errors import MapError, quoted
from tilewright.model.animation import Animation
from tilewright.model.images import Image
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tile, TileInfo, Tileset
from tilewright.model.values import Cell

__all__ = ["Bitmap", "add_glyph", "screen_bytes"]

BRIGHT, FLASH = 0x40, 0x80
COLUMNS, ROWS = 32, 24
GLYPHS = "glyphs"
"""The name of the tileset that holds them."""

_FLASH_MS = 320  # Sixteen frames at 50 Hz.
# The machine defines no RGB values. These are SkoolKit's, normal and then BRIGHT.
COLORS = np.frombuffer(
    bytes.fromhex(
        "000000 0000c5 c50000 c500c5 00c600 00c6c5 c5c600 cdc6cd"
        "000000 0000ff ff0000 ff00ff 00ff00 00ffff ffff00 ffffff"
    ),
    np.uint8,
).reshape(2, 8, 3)

Bitmap = Sequence[int | str]
"""A glyph's eight lines, top first: each a byte, or eight of `#` and `.`."""


def bitmap_bytes(bitmap: Bitmap | str) -> list[int]:
    """Eight bytes, top first, from bytes or from lines of eight `#` and `.`."""
    lines = bitmap.split() if isinstance(bitmap, str) else bitmap
    if not isinstance(lines, Sequence | np.ndarray) or len(lines) != 8:
        raise ValueError("a bitmap has eight lines")
    return [_line_byte(line) for line in lines]


def _line_byte(line: object) -> int:
    if isinstance(line, str) and len(line) == 8 and not line.strip("#."):
        return int(line.replace("#", "1").replace(".", "0"), 2)
    if isinstance(line, Integral) and not isinstance(line, bool) and 0 <= int(line) <= 255:
        return int(line)
    raise ValueError(f"a bitmap's line is 0 to 255, or eight of # and .; not {quoted(line)}")


def add_cell(tileset: Tileset, tile_id: int, bitmap: Bitmap | str, attribute: int) -> Tile:
    """Put a tile in a collection. With FLASH, its other phase takes the next id too."""
    if not 0 <= attribute <= 255:
        raise ValueError(f"an attribute is 0 to 255, not {attribute}")
    lines = bitmap_bytes(bitmap)
    inked = np.unpackbits(np.array(lines, np.uint8)).reshape(8, 8)
    paper_and_ink = COLORS[attribute >> 6 & 1, [attribute >> 3 & 7, attribute & 7]]
    for phase in range(2 if attribute & FLASH else 1):
        tileset.tiles[tile_id + phase] = TileInfo(
            properties={"attribute": attribute, "bitmap": list(lines)},
            image=Image(paper_and_ink[inked ^ phase]),
        )
    if attribute & FLASH:
        tileset.animate(tile_id, Animation.timed([tile_id, tile_id + 1], _FLASH_MS))
    return tileset[tile_id]


def add_glyph(
    tilemap: TileMap, bitmap: Bitmap | str, attribute: int, glyph: str = "", **properties: object
) -> Tile:
    """A new tile, ready to be put in a cell of any room of the map's file. BRIGHT is solid."""
    held = (each for each in tilemap.tilesets if each.name == GLYPHS and each.image is None)
    if (tileset := next(held, None)) is None:
        tileset = Tileset(GLYPHS, 8, 8, render_size="grid")
    tile = add_cell(tileset, tileset._id_span, bitmap, attribute)
    tile.properties.update({"solid": True} if attribute & BRIGHT else {}, **properties)
    if glyph:
        tile.properties["glyph"] = glyph
    tilemap.tilesets.first_id(tileset)
    return tile


def screen_bytes(
    tilemap: TileMap, over: Mapping[Cell, Tile] | None = None, hidden: Container[object] = ()
) -> bytes:
    """The 6912 bytes of a `.scr` file. Tiles `over` cells replace them; an empty cell is black."""
    if tilemap.width > COLUMNS or tilemap.height > ROWS:
        cause = f"a Spectrum screen is {COLUMNS}x{ROWS} cells, not {tilemap.width}x{tilemap.height}"
        raise MapError(tilemap.place, cause, "Use a smaller room, or save a .png.")
    shown: dict[Cell, Tile] = {}
    for layer in tilemap.layers.of(TileLayer):
        shown.update(iter(layer) if layer.shown else ())
    for thing in tilemap.objects:
        if (
            thing.tile
            and thing.visible
            and thing.layer
            and thing.layer.shown
            and thing not in hidden
        ):
            shown[tilemap.grid.cell_at(*thing.rect.center)] = thing.tile
    lines, attributes = np.zeros((ROWS, COLUMNS, 8), np.uint8), np.zeros((ROWS, COLUMNS), np.uint8)
    for (x, y), tile in {**shown, **(over or {})}.items():
        if 0 <= x < COLUMNS and 0 <= y < ROWS:
            try:
                lines[y, x], attributes[y, x] = turned_lines(tile), tile.properties["attribute"]
            except (KeyError, ValueError, TypeError, OverflowError):
                place = tilemap.place.within(f"cell ({x}, {y})")
                remedy = "Give it a bitmap and an attribute, or save a .png."
                raise MapError(place, "the tile is no Spectrum glyph", remedy) from None
    return screen_memory(lines, attributes)


def screen_memory(lines: NDArray[np.uint8], attributes: NDArray[np.uint8]) -> bytes:
    """A screen's bytes, from bitmaps and attributes `[row, column]`.

    Memory runs by third of the screen, pixel line, row and column.
    """
    return lines.reshape(3, 8, COLUMNS, 8).transpose(0, 3, 1, 2).tobytes() + attributes.tobytes()


def turned_lines(tile: Tile) -> list[int]:
    lines = bitmap_bytes(tile.properties["bitmap"])
    if not (tile.flip_x or tile.flip_y or tile.flip_diagonal):
        return lines
    bits = np.unpackbits(np.array(lines, np.uint8)).reshape(8, 8)
    bits = bits.T if tile.flip_diagonal else bits
    return list(np.packbits(bits[:: -1 if tile.flip_y else 1, :: -1 if tile.flip_x else 1]))
