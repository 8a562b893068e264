"""The words of a text object, set in its box."""

import itertools
import os
import re
import warnings
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache, partial
from importlib import resources

import numpy as np
import pygame

from tilewright.errors import Place
from tilewright.limits import Limits
from tilewright.model.images import Image, Pixels
from tilewright.model.objects import Fonts, Text
from tilewright.model.values import Size

_SHARES = {"center": 0.5, "right": 1, "bottom": 1}
_GENERIC = {"sans-serif": "sans,dejavusans,arial", "sans serif": "sans,dejavusans,arial"}


def font_file(text: Text, fonts: Fonts | None) -> str | None:
    """The game's own file for a text's family, if it has one."""
    return os.fspath(fonts[text.font]) if fonts and text.font in fonts else None


def set_text(text: Text, box: Size, file: str | None, limits: Limits, place: Place) -> Pixels:
    """The picture of a box of that size. As in Tiled, what does not fit is cut off."""
    words, size = text.text.replace("\0", "").expandtabs(4), max(text.size, 1)
    limits.check("tile_side", size, place, "the size of the text")
    most = max(len(words) * size * size, box[0] * box[1])
    limits.check("image_pixels", most, place, "the area of the text")
    font = _font(text, size, file)
    font.underline, font.strikethrough = text.underline, text.strikeout
    lines = [
        (line, is_last)
        for paragraph in words.splitlines()
        for line, is_last in (
            _wrapped(paragraph, font, box[0]) if text.wrap else [(paragraph, True)]
        )
    ]
    canvas, step = pygame.Surface(box, pygame.SRCALPHA, 32), font.get_linesize()
    top = round((box[1] - step * len(lines)) * _SHARES.get(text.valign, 0))
    for y, (line, is_last) in zip(itertools.count(top, step), lines):
        if -2 * step < y < box[1]:
            for x, piece in _pieces(
                line, font, text, box[0], text.halign == "justify" and not is_last
            ):
                if font.size(piece)[0]:
                    canvas.blit(font.render(piece, True, "white"), (round(x), y))
    pixels = np.empty((box[1], box[0], 4), np.uint8)
    pixels[:] = text.color
    pixels[..., 3] = np.rint(Image(canvas).pixels[..., 3] * (text.color.a / 255))
    return pixels


def _wrapped(paragraph: str, font: pygame.Font, width: int) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it is the last. A word that is too long for a line is broken."""

    def width_of(start: int, end: int) -> int:
        return font.size(paragraph[start:end])[0]

    start, is_last = 0, False
    while not is_last:
        ends = range(start + 1, min(start + max(width, 1), len(paragraph)) + 1)
        fitting = bisect_right(ends, width, key=partial(width_of, start))
        end = start + max(fitting, 1)
        if end < len(paragraph) and (space := paragraph.rfind(" ", start + 1, end + 1)) > 0:
            end = space
        line, start = paragraph[start:end].rstrip(" "), end
        while paragraph.startswith(" ", start):
            start += 1
        yield line, (is_last := start >= len(paragraph))


def _pieces(
    line: str, font: pygame.Font, text: Text, width: int, justified: bool
) -> Iterator[tuple[float, str]]:
    """The parts of a line that are set apart, each with its x. Letters apart are not kerned."""
    pieces = [*line] if not text.kerning else re.split("( )", line) if justified else [line]
    widths = [font.size(piece)[0] for piece in pieces]
    spare = width - sum(widths)
    x, gap = spare * _SHARES.get(text.halign, 0), justified * spare / max(pieces.count(" "), 1)
    for piece, own in zip(pieces, widths, strict=True):
        yield x, piece
        x += own + gap * (piece == " ")


def _font(text: Text, size: int, file: str | None) -> pygame.Font:
    """A new one each time, since a font dies with `pygame.quit`."""
    pygame.font.init()
    bold, italic = text.bold, text.italic
    if file is None and (file := _system_file(text.font, bold, italic)):
        # A style that has no file of its own is made by thickening or slanting.
        bold = bold and file == _system_file(text.font, False, italic)
        italic = italic and file == _system_file(text.font, text.bold, False)
    # By its path, since pygame shrinks its own font when that is asked for by default.
    font = pygame.Font(
        file or str(resources.files("pygame") / pygame.font.get_default_font()), size
    )
    font.bold, font.italic = bold, italic
    return font


@lru_cache(maxsize=64)
def _system_file(family: str, bold: bool, italic: bool) -> str | None:
    with warnings.catch_warnings(action="ignore"):  # A system may have no list of fonts.
        named = pygame.font.match_font(_GENERIC.get(family.lower(), family), bold, italic)
        return named or pygame.font.match_font(_GENERIC["sans-serif"], bold, italic)
