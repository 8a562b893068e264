"""From cells' colour indices to the tiles, palettes and map entries that show them."""

from typing import NamedTuple

import numpy as np

from tilewright.consoles.given import Given
from tilewright.consoles.options import ExportOptions
from tilewright.consoles.planes import Coloring, Mask, Numbers
from tilewright.formats.console.encoding import Codes, Entries, Tiles, mirrored


class TileFit(NamedTuple):
    """Tiles, palettes and map entries for a machine."""

    tiles: Tiles
    palettes: Codes
    spare: Mask
    """The slots of the palettes that hold no colour."""
    entries: Entries
    """One for each cell."""


def assemble(
    options: ExportOptions,
    given: Given,
    codes: Codes,
    coloring: Coloring,
    priority: Mask,
    backdrop: int | None,
) -> TileFit:
    """What is `given`, followed by what else the cells need."""
    # New palettes close up, since a search may leave some unused.
    kept = np.array(sorted({*range(len(given.palettes)), *coloring.palette.tolist()}), np.intp)
    palette_of, whole = kept.searchsorted(coloring.palette), given.with_palettes(len(kept))
    palettes, spare = whole.palettes, whole.spare
    if given.machine.transparent:
        palettes[spare[:, 0], 0], spare[:, 0] = backdrop or 0, False
    slots = palette_of[:, None, None] * given.machine.slots + coloring.indices
    filled = spare.take(slots)
    whole.fill(slots[filled], codes[filled])

    if options.share:
        can_flip = options.flips and bool(given.machine.flip_bits)
        tiles, tile_of, flips_of = _shared(given.tiles, coloring.indices, can_flip)
    else:
        tiles, count = given.tiles, len(codes)
        if given.entries is None or not np.array_equal(tiles[-count:], coloring.indices):
            tiles = np.concatenate([tiles, coloring.indices])
        tile_of, flips_of = np.arange(len(tiles) - count, len(tiles)), np.zeros(count, np.intp)
    return TileFit(tiles, palettes, spare, Entries(tile_of, palette_of, flips_of, priority))


def _shared(given: Tiles, cells: Tiles, can_flip: bool) -> tuple[Tiles, Numbers, Numbers]:
    """The tiles, and each cell's tile and flips. A new tile is as its first cell shows it."""
    tiles, found = list(given), dict[bytes, tuple[int, int]]()
    if not tiles and not cells.any(axis=(1, 2)).all():
        tiles.append(np.zeros_like(cells[0]))  # Blank is first: zeroed video memory then shows it.
    every_flip = range(4 if can_flip else 1)
    for flips in every_flip:
        for number, tile in enumerate(tiles):
            found.setdefault(mirrored(tile, flips).tobytes(), (number, flips))
    chosen = []
    for cell in cells:
        if (key := cell.tobytes()) not in found:
            for flips in every_flip:
                found.setdefault(mirrored(cell, flips).tobytes(), (len(tiles), flips))
            tiles.append(cell)
        chosen.append(found[key])
    tile_of, flips_of = np.array(chosen).T
    return np.array(tiles), tile_of, flips_of
