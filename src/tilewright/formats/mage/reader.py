"""A MAGE file: the magic, a big-endian width and height, then whole layers of bytes."""

import struct
from pathlib import Path

import numpy as np

from tilewright.errors import MapError, Place
from tilewright.formats.diagnostics import Diagnostics
from tilewright.formats.files import Files
from tilewright.formats.mage import MAGIC
from tilewright.formats.mage.byte_layers import ByteLayers, cells_from
from tilewright.formats.sheets import SheetSpec, blank_map, without_stale
from tilewright.model.tilemap import TileMap

HEADER = struct.Struct(">4sHH")
_BLAZE = SheetSpec(tile_size=(32, 32))
TWO_BANKS = 511


def read_mage(
    data: bytes, path: Path, sheet: SheetSpec, files: Files, diagnostics: Diagnostics
) -> TileMap:
    place, body = Place(path), len(data) - HEADER.size
    if not data.startswith(MAGIC):
        cause = "the file does not begin with the magic word MAGE"
        raise MapError(place, cause, "Name a map in one of the known formats.")
    if body < 0:
        raise MapError(place, "the MAGE header is truncated", "Copy the file again.")
    _, width, height = HEADER.unpack_from(data)
    if not (area := width * height):
        raise MapError(place, f"the map's size is {width}x{height}", "Give it at least one cell.")
    if body not in (2 * area, 3 * area):
        cause = (
            f"the file's size does not match its {width}x{height} cells: it has {body:,} bytes "
            f"of layers, not {2 * area:,} for two or {3 * area:,} for three"
        )
        raise MapError(place, cause, "It is truncated or padded; copy it again.")
    files.limits.check("cells", body + 2 * area, place, "the number of cells")
    planes = np.frombuffer(data, np.uint8, offset=HEADER.size).reshape(-1, height, width)
    wide = planes.astype(np.uint32)
    tileset = sheet.over(_BLAZE).tileset(files, place, TWO_BANKS)
    cells = cells_from(wide[0], wide[2] if len(wide) > 2 else np.zeros_like(wide[0]))
    without_stale(cells, tileset, lambda row: place.within("layer 'visual'"), diagnostics)
    tilemap = blank_map((width, height), tileset, path.stem, place, files.limits)
    ByteLayers(tilemap, wide)
    return tilemap
