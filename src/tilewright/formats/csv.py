"""One layer as CSV: tile ids from 0, and -1 or nothing for an empty cell."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tilewright.errors import MapError, Place, quoted
from tilewright.formats.diagnostics import Diagnostics
from tilewright.formats.files import Files
from tilewright.formats.sheets import SheetSpec, one_layer_map
from tilewright.formats.tables import decode
from tilewright.formats.text.rows import first_uses, ragged, usual_length
from tilewright.model.cells import ID_MASK, Cells
from tilewright.model.tilemap import TileMap

_NUMBER = re.compile(r"([+-]?\d{1,10})(?:[.,]0*)?")
_SCIENTIFIC = re.compile(r"[+-]?\d(?:\.\d{1,20})?[eE]\+?0*\d")  # As `numpy.savetxt` writes.
_DELIMITERS = ";\t,"  # Where a comma marks decimals, fields are parted by one of the others.


def read_csv(path: Path, sheet: SheetSpec, files: Files, diagnostics: Diagnostics) -> TileMap:
    text = decode(files.read(path, "map"), path)
    fields = text.count("\n") + max(map(text.count, _DELIMITERS))
    files.limits.check(
        "cells", fields - text.endswith("\n") + 1, Place(path), "the number of cells"
    )
    rows, line_numbers = _rows(text, path)

    def place_of_row(y: int) -> Place:
        return Place(path, line_numbers[y])

    width = usual_length(filter(None, rows))
    files.limits.check("cells", width * len(rows), Place(path), "the number of cells")
    cells, values = np.zeros((len(rows), width), np.uint32), {"": 0}
    for y, row in enumerate(rows):
        if len(row) != width and (row or width > 1):
            diagnostics.add(ragged(y, len(row), width, place_of_row(y)))
        for x, field in first_uses(row, values):
            if (value := _cell(field)) is None:
                place = place_of_row(y).within(f"cell ({x}, {y})")
                remedy = "Write a tile's number, or -1 for none, and no headings."
                diagnostics.add(MapError(place, f"{quoted(field)} is not a tile id", remedy))
            values[field] = value or 0
        cells[y, : min(len(row), width)] = [values[field] for field in row[:width]]
    return one_layer_map(cells, sheet, files, place_of_row, diagnostics)


def _rows(text: str, path: Path) -> tuple[list[list[str]], Sequence[int]]:
    """The fields, and the line of each row."""
    hint = re.match(r"sep=([;,\t|]) *\n", text)  # Excel's own.
    lines = [line.strip(" ") for line in text[hint.end() if hint else 0 :].split("\n")]
    used = [index for index, line in enumerate(lines) if line]
    if not used:
        raise MapError(Place(path), "the file is empty", "Write rows of tile numbers in it.")
    first = lines[used[0]]
    delimiter = hint[1] if hint else next((each for each in _DELIMITERS if each in first), ",")
    # Only in a map of one column is a blank line a row.
    kept = used if delimiter in first else range(used[0], used[-1] + 1)
    try:
        rows = list(
            csv.reader((lines[at] for at in kept), delimiter=delimiter, skipinitialspace=True)
        )
    except csv.Error as error:
        raise MapError(Place(path), f"invalid CSV: {error}", "Save it again.") from None
    # A delimiter that ends every line, or all but the last as in a TMX file, adds no column.
    if all(len(row) > 1 and not row[-1] for row in rows[:-1] or rows):
        ended = len(rows[0])
        if not rows[-1][-1] or len(rows[-1]) < ended:
            rows = [row[:-1] if len(row) == ended or row is not rows[-1] else row for row in rows]
    return rows, [at + 1 + bool(hint) for at in kept]


def _cell(field: str) -> int | None:
    """Tiled puts the flips in the top bits of a signed 32-bit id."""
    if _SCIENTIFIC.fullmatch(field.strip()):
        field = f"{float(field):f}"
    if not (found := _NUMBER.fullmatch(field.strip())):
        return None if field.strip() else 0
    if (number := int(found[1])) == -1:
        return 0
    fits = -(2**31) <= number < 2**32 and number & ID_MASK < ID_MASK >> 1
    return number % 2**32 + 1 if fits else None


def csv_bytes(cells: Cells) -> bytes:
    """The file for raw cells whose tiles count from 1."""
    ids = np.where(cells & ID_MASK, (cells - np.uint32(1)).view(np.int32), -1)
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(ids.tolist())
    return text.getvalue().encode()
