"""Pixels as the Spectrum shows them: for each 8x8 cell, a bitmap and two colours."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.consoles.planes import Mask
from tilewright.consoles.report import Report
from tilewright.formats import spectrum
from tilewright.formats.spectrum import BRIGHT, COLORS, COLUMNS, ROWS
from tilewright.model.images import Pixels
from tilewright.model.tiles import Tile

# Emulators and paint programs differ on the levels. A channel is off, normal or bright.
_OFF_UP_TO, _NORMAL_FROM, _BRIGHT_FROM = 40, 160, 240
_WHITE = 7


class Glyph(NamedTuple):
    """One cell: eight lines of bitmap, and an attribute byte."""

    lines: tuple[int, ...] = (0,) * 8
    attribute: int = 0


class Cells(NamedTuple):
    """The bitmaps, attributes and faults of some cells, as arrays by cell."""

    lines: NDArray[np.uint8]
    attributes: NDArray[np.uint8]
    causes: dict[tuple[str, str], Mask]
    """By cause and remedy: the cells that cannot be shown."""


def cells_of(pixels: Pixels, report: Report) -> Cells:
    """The glyphs that show pixels `[cell, y, x, RGBA]`.

    Clear is black, and a cell's commoner colour is its PAPER.
    """
    alpha = pixels[..., 3].reshape(-1, 64)
    rgb = pixels[..., :3].reshape(-1, 64, 3) * (alpha[..., None] > 0)
    on, bright = rgb >= _NORMAL_FROM, rgb >= _BRIGHT_FROM
    foreign = ((rgb > _OFF_UP_TO) & ~on).any(axis=2) | (bright.any(axis=2) & (on != bright).any(2))
    numbers, is_bright = on @ np.array([2, 4, 1]), np.asarray(bright.any(axis=2))
    counts = (numbers[..., None] == np.arange(8)).sum(axis=1)
    paper, ink = np.argsort(-counts, axis=1, kind="stable")[:, :2].T
    ink = np.where(counts.max(axis=1) == 64, np.where(paper, 0, _WHITE), ink)
    causes = {
        (
            "it has half-transparent pixels, which the Spectrum cannot show",
            "Make each pixel opaque or clear.",
        ): ((alpha > 0) & (alpha < 255)).any(axis=1),
        (
            "it has a colour that is not one of the Spectrum's 15",
            "Paint with red, green and blue each 0 or 200, or each 0 or 255.",
        ): foreign.any(axis=1),
        (
            "it has more colours than the limit of 2 a cell",
            "Repaint it with one INK and one PAPER.",
        ): (counts > 0).sum(axis=1) > 2,
        (
            "it mixes a bright colour with a normal one, and BRIGHT is for a whole cell",
            "Make both bright, or neither. Black goes with both.",
        ): is_bright.any(axis=1) & (~is_bright & (numbers > 0)).any(axis=1),
    }
    sound = ~np.any(list(causes.values()), axis=0)
    if (COLORS[is_bright.astype(int), numbers] != rgb)[sound].any():
        report._note("Colours are taken as the Spectrum's nearest.")
    if (alpha == 0).any():
        report._note("Clear pixels become black.")
    lines = np.packbits((numbers != paper[:, None]).reshape(-1, 8, 8), axis=2)[..., 0]
    attributes = BRIGHT * is_bright.any(axis=1) | paper << 3 | ink
    return Cells(lines, attributes.astype(np.uint8), causes)


def written_glyph(tile: Tile) -> Glyph | None:
    """The glyph of a tile that was given as a bitmap and an attribute."""
    attribute = tile.properties.get("attribute")
    if type(attribute) is not int or not 0 <= attribute <= 255:
        return None
    try:
        return Glyph(tuple(map(int, spectrum.turned_lines(tile))), attribute)
    except (KeyError, ValueError):
        return None


def screen_of(lines: NDArray[np.uint8], attributes: NDArray[np.uint8]) -> bytes:
    """A `.scr` file of `[row, column]` cells. What they do not cover is black."""
    padding = (0, ROWS - len(attributes)), (0, COLUMNS - attributes.shape[1])
    return spectrum.screen_memory(np.pad(lines, (*padding, (0, 0))), np.pad(attributes, padding))
