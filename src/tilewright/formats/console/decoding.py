"""From a machine's bytes, whatever tool wrote them, to a picture or a tileset."""

import math

import numpy as np

from tilewright.errors import NOWHERE, MapError, Place, quoted
from tilewright.formats.console import encoding
from tilewright.formats.console.encoding import Entries, Layout, Words
from tilewright.formats.console.machines import BLOCK, MACHINES, TILE, Machine, depths_of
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
    attributes: bytes | None = None,
    depth: int | None = None,
    first_tile: int = 0,
    first_palette: int = 0,
) -> Pixels:
    """The RGBA picture of a map that is `columns` entries wide.

    `rows` is by default all that there are. Without the `backdrop`, index 0 is clear on the
    machines where it is transparent. With `attributes`, a Game Boy Color's `map` is only its tile
    bytes. `depth`, `first_tile` and `first_palette` are as in `ExportOptions`.
    """
    machine = machine_called(target, depth)
    if attributes is not None:
        check_length(attributes, len(map), "the attribute map")
        map, layout = map + attributes, "split"
    elif layout == "split":
        raise ValueError("a split map needs its attributes")
    if columns < 1 or (rows is not None and rows < 1):
        raise ValueError("a map has at least one column and one row")
    if rows is None:
        band = encoding.SCREEN_ROWS if layout == "screens" else 1
        rows = band * count_in(map, encoding.map_bytes(machine, columns, band, layout), "the map")
    words = map_words(machine, map, columns, rows, layout)
    Limits().check("picture_pixels", words.size * TILE * TILE, NOWHERE, "the picture's area")
    graphics = Graphics(machine, tiles, palette, (first_tile, first_palette))
    return joined(graphics.draw(words, backdrop))


def tileset_of(
    target: str,
    tiles: bytes,
    palette: bytes,
    blocks: bytes,
    *,
    backdrop: bool = True,
    depth: int | None = None,
    first_tile: int = 0,
    first_palette: int = 0,
) -> Tileset:
    """A tileset of 16x16 tiles: one for each block of four map entries, NW, NE, SW and SE."""
    machine = machine_called(target, depth)
    words = block_words(machine, blocks)
    Limits().check("image_pixels", len(words) * BLOCK * BLOCK, NOWHERE, "the blocks' area")
    graphics = Graphics(machine, tiles, palette, (first_tile, first_palette))
    return sheet_of("blocks", joined(graphics.draw(words, backdrop)))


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
        self.machine, self._place = machine, place
        self._first = first[0], first[1] % machine.palettes
        self.tiles = encoding.decode_tiles(machine, tiles)
        self.palettes = encoding.decode_palettes(machine, palette)
        self.colors = encoding.colors_of(machine, self.palettes)
        """`[palette, index, RGBA]`."""

    def entries(self, words: Words) -> Entries:
        """Map entries, with their tiles and palettes counted from the first that are loaded."""
        entries = encoding.decode_entries(self.machine, words)
        return entries._replace(
            tile=self._checked(entries.tile, "tile", self._first[0], len(self.tiles)),
            palette=self._checked(entries.palette, "palette", self._first[1], len(self.colors)),
        )

    def draw(self, words: Words, backdrop: bool) -> Pixels:
        """Map entries `[...]` as pixels `[..., y, x, RGBA]`."""
        distinct, entry_of = np.unique(words, return_inverse=True)
        tile, palette, flips, _ = self.entries(distinct)
        colors = self.colors.copy()
        if self.machine.transparent:
            colors[:, 0] = colors[0, 0] if backdrop else 0
        flipped = np.stack([encoding.mirrored(self.tiles, each) for each in range(4)])
        cells: Pixels = colors[palette[:, None, None], flipped[flips, tile]]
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


def machine_called(target: str, depth: int | None, place: Place = NOWHERE) -> Machine:
    if target not in MACHINES:
        cause = f"there is no target {quoted(target)}"
        raise MapError(place, cause, f"Choose one of {', '.join(MACHINES)}.")
    if depth is None:
        return MACHINES[target]
    if depth not in (depths := depths_of(target)):
        cause = f"the {MACHINES[target].title} has no tiles of depth {quoted(depth)}"
        raise MapError(place, cause, f"Choose from {', '.join(map(str, depths))}.")
    return depths[depth]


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
    if layout == "split" and machine.bank_bit is None:
        cause = f"maps of the {machine.title} have no attribute bytes to keep apart"
        raise MapError(place, cause, "Check the target.")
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
