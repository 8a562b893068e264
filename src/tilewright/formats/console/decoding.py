"""From a machine's bytes, whatever tool wrote them, to a picture or a tileset."""

import math

import numpy as np

from tilewright.errors import NOWHERE, MapError, Place, quoted
from tilewright.formats.console import encoding
from tilewright.formats.console.encoding import Layout, Words
from tilewright.formats.console.machines import BLOCK, MACHINES, TILE, Machine
from tilewright.limits import Limits
from tilewright.model.images import Image, Pixels
from tilewright.model.tiles import Tileset


def decode(
    target: str,
    tiles: bytes,
    palette: bytes,
    map: bytes,
    columns: int,
    *,
    rows: int | None = None,
    layout: Layout = "rows",
    backdrop: bool = True,
) -> Pixels:
    """The RGBA picture of a map that is `columns` entries wide.

    `rows` is by default all that there are. Without the `backdrop`, index 0 is clear on the
    machines where it is transparent.
    """
    machine = machine_called(target)
    if columns < 1 or (rows is not None and rows < 1):
        raise ValueError("a map has at least one column and one row")
    if rows is None:
        band = 1 if layout == "rows" else encoding.SCREEN_ROWS
        rows = band * count_in(map, encoding.map_bytes(machine, columns, band, layout), "the map")
    words = map_words(machine, map, columns, rows, layout)
    Limits().check("picture_pixels", words.size * TILE * TILE, NOWHERE, "the picture's area")
    return joined(Graphics(machine, tiles, palette).draw(words, backdrop))


def tileset_of(
    target: str, tiles: bytes, palette: bytes, blocks: bytes, *, backdrop: bool = True
) -> Tileset:
    """A tileset of 16x16 tiles: one for each block of four map entries, NW, NE, SW and SE."""
    machine = machine_called(target)
    words = block_words(machine, blocks)
    Limits().check("image_pixels", len(words) * BLOCK * BLOCK, NOWHERE, "the blocks' area")
    return sheet_of("blocks", joined(Graphics(machine, tiles, palette).draw(words, backdrop)))


class Graphics:
    """Tiles and palettes as loaded into a machine, from `first`: a tile and a palette number."""

    def __init__(
        self,
        machine: Machine,
        tiles: bytes,
        palette: bytes,
        first: tuple[int, int] = (0, 0),
        place: Place = NOWHERE,
    ) -> None:
        count_in(tiles, machine.tile_bytes, "the tile data", place)
        count_in(palette, 1 if machine.grey else 2 * machine.slots, "the palette data", place)
        self.machine, self._first, self._place = machine, first, place
        self._tiles = encoding.decode_tiles(machine, tiles)
        self.colors = encoding.colors_of(machine, encoding.decode_palettes(machine, palette))
        """`[palette, index, RGBA]`."""

    def draw(self, words: Words, backdrop: bool) -> Pixels:
        """Map entries `[...]` as pixels `[..., y, x, RGBA]`."""
        distinct, entry_of = np.unique(words, return_inverse=True)
        entries = encoding.decode_entries(self.machine, distinct)
        tile = self._checked(entries.tile, "tile", self._first[0], len(self._tiles))
        palette = self._checked(entries.palette, "palette", self._first[1], len(self.colors))
        colors = self.colors.copy()
        if self.machine.transparent:
            colors[:, 0] = colors[0, 0] if backdrop else 0
        flipped = np.stack([encoding.mirrored(self._tiles, flips) for flips in range(4)])
        cells: Pixels = colors[palette[:, None, None], flipped[entries.flips, tile]]
        return cells[entry_of.reshape(words.shape)]

    def _checked(self, numbers: Words, what: str, first: int, count: int) -> Words:
        if (missing := (numbers < first) | (numbers >= first + count)).any():
            raise MapError(
                self._place,
                f"an entry uses {what} {numbers[missing][0]}, but the data has only "
                f"{first} to {first + count - 1}",
                "Check that the files belong together, and the target.",
            )
        return numbers - first


def machine_called(target: str, place: Place = NOWHERE) -> Machine:
    if target not in MACHINES:
        cause = f"there is no target {quoted(target)}"
        raise MapError(place, cause, f"Choose one of {', '.join(MACHINES)}.")
    return MACHINES[target]


def count_in(data: bytes, size: int, what: str, place: Place = NOWHERE) -> int:
    """How many items of `size` bytes there are. There must be a whole number, and some."""
    if not data or len(data) % size:
        cause = f"{what} is {len(data):,} bytes, and not one or more whole items of {size:,}"
        raise MapError(place, cause, "Check the target, and that the file is complete.")
    return len(data) // size


def check_length(data: bytes, expected: int, what: str, place: Place = NOWHERE) -> None:
    if len(data) != expected:
        cause = f"{what} is {len(data):,} bytes instead of {expected:,}"
        raise MapError(place, cause, "Check that the files belong together, and are complete.")


def map_words(
    machine: Machine, data: bytes, columns: int, rows: int, layout: Layout, place: Place = NOWHERE
) -> Words:
    expected = encoding.map_bytes(machine, columns, rows, layout)
    check_length(data, expected, f"the {columns}x{rows} map", place)
    return encoding.decode_map(machine, data, columns, rows, layout)


def block_words(machine: Machine, data: bytes, place: Place = NOWHERE) -> Words:
    """The map entries of some blocks, `[block, y, x]`."""
    count_in(data, 4 * np.dtype(machine.entry_type).itemsize, "the block data", place)
    return np.frombuffer(data, machine.entry_type).astype(np.uint16).reshape(-1, 2, 2)


def joined(cells: Pixels) -> Pixels:
    """The picture of cells `[..., row, column, y, x, RGBA]`."""
    *more, rows, columns, height, width, _ = cells.shape
    return cells.swapaxes(-3, -4).reshape(*more, rows * height, columns * width, 4)


def sheet_of(name: str, pictures: Pixels) -> Tileset:
    """A tileset of square pictures `[tile, y, x, RGBA]`."""
    count, side = pictures.shape[:2]
    columns = math.isqrt(count - 1) + 1
    padded = np.pad(pictures, ((0, -count % columns), (0, 0), (0, 0), (0, 0)))
    sheet = joined(padded.reshape(-1, columns, side, side, 4))
    return Tileset(name, side, side, Image(sheet), declared_count=count)
