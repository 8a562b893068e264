"""Rows of glyphs."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import islice

import numpy as np

from tilewright.errors import MapError, Place, quoted
from tilewright.formats.diagnostics import Diagnostics
from tilewright.limits import Budget
from tilewright.model.cells import Cells


def glyphs_in(text: str) -> Sequence[str]:
    """Characters as a reader sees them: an accent or an emoji's modifier joins its base."""
    if text.isascii():
        return text
    import regex  # `re` knows no grapheme clusters.

    return list(regex.findall(r"\X", unicodedata.normalize("NFC", text)))


def _rows_of(lines: Sequence[str], known: Collection[str]) -> list[Sequence[str]]:
    """Neighbours that Unicode joins, such as the two letters of a flag, are parted if known."""
    rows = [glyphs_in(line) for line in lines]
    odd = {each for row in rows if not isinstance(row, str) for each in row if each not in known}
    if not (joined := [each for each in odd if len(unicodedata.normalize("NFD", each)) > 1]):
        return rows
    spelt = {unicodedata.normalize("NFD", glyph): glyph for glyph in known}
    pattern = re.compile("|".join(map(re.escape, sorted(spelt, key=len, reverse=True))))
    parted = {}
    for cluster in joined:
        parts = pattern.findall(letters := unicodedata.normalize("NFD", cluster))
        if "".join(parts) == letters:
            parted[cluster] = [spelt[part] for part in parts if part]
    return [[glyph for each in row for glyph in parted.get(each, [each])] for row in rows]


def usual_length(rows: Iterable[Sequence[object]]) -> int:
    """That of most rows, so that the odd one is blamed even if it is the first."""
    return Counter(map(len, rows)).most_common(1)[0][0]


def first_uses(row: Sequence[str], known: Mapping[str, int]) -> list[tuple[int, str]]:
    """The position at which each item that is not known first comes, in order."""
    if not (new := [item for item in set(row) if item not in known]):
        return []
    firsts = dict(zip(reversed(row), reversed(range(len(row))), strict=True))
    return sorted((firsts[item], item) for item in new)


def ragged(y: int, length: int, width: int, place: Place) -> MapError:
    fault, fix = ("short", "Add") if length < width else ("long", "Remove")
    cause = f"row {y} (counting from 0) is too {fault}: it has {length} cells, not {width}"
    return MapError(place, cause, f"{fix} {abs(length - width)}, so that all rows are alike.")


def read_picture(
    lines: Sequence[str],
    values: Mapping[str, int],
    place_of_line: Callable[[int], Place],
    budget: Budget,
    diagnostics: Diagnostics,
) -> Cells:
    """The value of each glyph. Space round the picture is ignored unless it is a glyph."""
    spaces = "".join(space for space in " \t" if space not in values)
    lines = [line.strip(spaces) for line in lines]
    used = [index for index, line in enumerate(lines) if line]
    if not used:
        raise MapError(place_of_line(0), "the map has no rows", "Draw it with glyphs.")
    rows = _rows_of(lines[used[0] : used[-1] + 1], values)
    width = usual_length(filter(None, rows))
    if len(rows[-1]) != width and not "".join(rows[-1]).strip():  # Before the closing quotes.
        rows.pop()
    budget.spend("cells", width * len(rows), place_of_line(0))
    cells = np.zeros((len(rows), width), np.uint32)
    by_code = np.array([values.get(chr(code), 0) for code in range(128)], np.uint32)
    unknown: set[str] = set()
    for y, row in enumerate(rows):
        if len(row) < width or "".join(row[width:]).strip():
            diagnostics.add(ragged(y, len(row), width, place_of_line(used[0] + y)))
        for x, glyph in first_uses(row, values):
            if glyph in unknown:
                continue
            unknown.add(glyph)
            place = place_of_line(used[0] + y).within(f"cell ({x}, {y})")
            remedy = f"Define it, or use one of {quoted(''.join(islice(values, 60)))}."
            diagnostics.add(MapError(place, f"unknown glyph {quoted(glyph)}", remedy))
        row = row[:width]
        if isinstance(row, str):  # It is ASCII.
            cells[y, : len(row)] = by_code[np.frombuffer(row.encode(), np.uint8)]
        else:
            cells[y, : len(row)] = [values.get(glyph, 0) for glyph in row]
    return cells
