"""A map from nested lists, an array or strings, in one call."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tilewright.errors import MapError, Place, quoted
from tilewright.formats.diagnostics import Diagnostics
from tilewright.formats.files import Files, StrPath, absolute
from tilewright.formats.sheets import SheetSpec, as_tile_size, beyond, one_layer_map
from tilewright.formats.text.rows import glyphs_in, ragged, read_picture, usual_length
from tilewright.limits import Budget, Limits
from tilewright.model.cells import Cells
from tilewright.model.images import Image, Pixels, Surface
from tilewright.model.tilemap import TileMap
from tilewright.model.values import Number, Size

Rows = str | Iterable[str] | Iterable[Iterable[Number | None]]
"""The cells for `from_array`: rows of tile ids, or lines of text."""

_HERE = Place(detail="the array")
_DIGITS: dict[str, int | None] = {str(digit): digit for digit in range(10)} | {".": None}


def from_array(
    rows: Rows,
    sheet: StrPath | Surface | Image | Pixels | None = None,
    tile_size: int | Size | None = None,
    *,
    legend: Mapping[str, int | None] | None = None,
    solid: Iterable[int] = (),
    margin: int = 0,
    spacing: int = 0,
    limits: Limits | None = None,
) -> TileMap:
    """A map with one layer, "map", of the sheet's tiles counted from 0. -1 and `None` are empty.

    `rows` are numbers `[y][x]`, or strings that `legend` turns into numbers. `sheet` is a path,
    a pygame surface or an array of pixels. The tiles listed in `solid` block.
    """
    limits = limits or Limits()
    listed: Any = rows.splitlines() if isinstance(rows, str) else rows
    listed = listed if isinstance(listed, np.ndarray) and listed.ndim else list(listed)
    if len(listed) and all(isinstance(row, str) for row in listed):
        cells = _from_strings(list(map(str, listed)), _DIGITS if legend is None else legend, limits)
    else:
        cells = _from_numbers(listed, limits)
    size = None if tile_size is None else as_tile_size(tile_size)
    blocking = list(solid)
    tilemap = one_layer_map(
        cells,
        SheetSpec(_source(sheet), size, margin, spacing),
        Files(limits),
        lambda row: _HERE,
        Diagnostics(),
        max(blocking, default=0) + 1,
    )
    for tile_id in blocking:
        if tile_id not in (tileset := tilemap.tilesets[0]):
            raise beyond(tileset, tile_id, Place(detail="solid"))
        tileset[tile_id].properties["solid"] = True
    return tilemap


def _source(sheet: StrPath | Surface | Image | Pixels | None) -> Path | Image | None:
    if sheet is None or isinstance(sheet, Image):
        return sheet
    if isinstance(sheet, str | os.PathLike):
        return absolute(sheet)
    return Image(sheet)


def _from_strings(lines: list[str], legend: Mapping[str, int | None], limits: Limits) -> Cells:
    numbers = _from_numbers([list(legend.values()) or [None]], limits)[0].tolist()
    values = {"".join(glyphs_in(key)): n for key, n in zip(legend, numbers, strict=False)}
    return read_picture(lines, values, lambda line: _HERE, Budget(limits), Diagnostics())


def _from_numbers(rows: Sequence[Any] | np.ndarray, limits: Limits) -> Cells:
    if not all(isinstance(row, Sequence | np.ndarray) for row in rows):
        raise MapError(_HERE, "it is not a list of rows", "Nest it, as in [[0, 1], [2, 3]].")
    if not len(rows) or not (width := usual_length(rows)):
        raise MapError(_HERE, "it has no cells", "Give it at least one.")
    limits.check("cells", width * len(rows), _HERE, "the number of cells")
    cells = np.zeros((len(rows), width), np.uint32)
    for y, row in enumerate(rows):
        if len(row) != width:
            raise ragged(y, len(row), width, _HERE)
        if not (isinstance(row, np.ndarray) and row.ndim == 1 and row.dtype.kind in "biuf"):
            numbers = np.array([_number(value, limits.tile_id) for value in row])
        else:
            numbers = row.astype(np.float64)
        good = (numbers >= -1) & (numbers < limits.tile_id) & (numbers == np.floor(numbers))
        if not good.all():
            x = int(np.argmin(good))
            value = row[x].item() if isinstance(row[x], np.generic) else row[x]
            place, remedy = _HERE.within(f"cell ({x}, {y})"), "Use 0 or more, or -1 for none."
            raise MapError(place, f"{quoted(value)} is not a tile id", remedy)
        cells[y] = numbers + 1
    return cells


def _number(value: Any, highest: int) -> float:
    if value is None:
        return -1
    is_number = isinstance(value, int | float | np.integer | np.floating | np.bool_)
    return float(value) if is_number and -2 < value < highest else np.nan
