"""The tile sheet of a map whose own file does not describe one fully."""

from __future__ import annotations

import contextlib
import operator
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tilewright.errors import MapError, Place, quoted
from tilewright.formats import aseprite
from tilewright.formats.diagnostics import Diagnostics
from tilewright.formats.files import Files
from tilewright.formats.images import ImageFile
from tilewright.limits import MAX_COORDINATE, Limits
from tilewright.model.cells import ID_MASK, Cells
from tilewright.model.grids import SquareGrid
from tilewright.model.images import Image, Pixels
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tileset
from tilewright.model.values import Cell, Color, Integer, Size, SizeLike, as_cell

if TYPE_CHECKING:
    from tilewright.formats.tables import TomlTable

SHEET_KEYS = ("sheet", "tile_size", "margin", "spacing", "color_key")
_SIZE_WITHOUT_SHEET = 16, 16


class NoSheet(Image):
    """A placeholder until a sheet is named, so that the map loads for its logic."""

    def __init__(self, place: Place) -> None:
        self._place = place

    @property
    def pixels(self) -> Pixels:
        remedy = "Name one with --sheet (sheet= in code), or in a rules file."
        raise MapError(self._place, "this kind of map does not name its tile sheet", remedy)


class SheetSpec(NamedTuple):
    """A tile sheet and how to cut it, as far as is known. `None` is not said."""

    source: Path | Image | None = None
    tile_size: Cell | None = None
    margin: int | None = None
    spacing: int | None = None
    color_key: Color | None = None
    named_at: Place | None = None

    @classmethod
    def read(cls, table: TomlTable, files: Files) -> SheetSpec:
        side, place = files.limits.tile_side, table.place("sheet")
        key = Color.parse(table.data.get("color_key"))
        if "color_key" in table and key is None:
            raise table.wrong("color_key", 'a colour such as "#ff00ff"')
        return cls(
            files.locate(table.text("sheet"), place) if "sheet" in table else None,
            table.pair("tile_size", 1, side, square=True) if "tile_size" in table else None,
            table.integer("margin", 0, side) if "margin" in table else None,
            table.integer("spacing", 0, side) if "spacing" in table else None,
            key,
            place if "sheet" in table else None,
        )

    def over(self, other: SheetSpec) -> SheetSpec:
        """This, with its gaps filled from another."""
        said = {name: value for name, value in self._asdict().items() if value is not None}
        return other._replace(**said)

    def tileset(self, files: Files, place: Place, assumed_count: int) -> Tileset:
        """The sheet as a tileset, of `assumed_count` tiles if its image cannot be opened."""
        if self.source is not None and self.tile_size is None:
            remedy = "Give it with --tile-size, or as tile_size."
            raise MapError(place, "the size of the sheet's tiles is not known", remedy)
        size = self.tile_size or _SIZE_WITHOUT_SHEET
        files.limits.check("tile_side", max(size), place, "the tile size")
        image, name = self.source or NoSheet(place), "tiles"
        if isinstance(image, Path):
            name = image.stem
            kind = aseprite.AsepriteFile if image.suffix.lower() in aseprite.SUFFIXES else ImageFile
            image = kind(image, files, self.named_at or place, self.color_key)
        tileset = Tileset(
            name, *size, image, margin=self.margin or 0, spacing=self.spacing or 0, place=place
        )
        tileset.declared_count = max(assumed_count, 1)
        with contextlib.suppress(MapError):  # Drawing and `check` say what is wrong with it.
            image.declared_size = image.size
            tileset.declared_count = tileset._count_in(image.size)
        files.limits.check("tile_id", len(tileset), place, "the number of tiles")
        return tileset


def as_tile_size(size: Integer | SizeLike) -> Size:
    width, height = as_cell(size) if isinstance(size, Iterable) else [operator.index(size)] * 2
    if min(width, height) < 1:
        raise ValueError(f"tile_size must be at least 1, not {quoted(size)}")
    return width, height


def beyond(tileset: Tileset, tile_id: int, place: Place) -> MapError:
    cause = f"there is no tile {tile_id}: {tileset.name!r} has {len(tileset)} tiles, from 0"
    return MapError(place, cause, "Correct the number, or check the sheet and its tile size.")


def blank_map(size: Cell, tileset: Tileset, name: str, place: Place, limits: Limits) -> TileMap:
    """A square-gridded map with one tileset and no layers."""
    grid = SquareGrid(tileset.tile_width, tileset.tile_height)
    tilemap = TileMap(*size, grid, name=name, path=place.file, limits=limits)
    if max(tilemap.rect.size) > MAX_COORDINATE:
        cause = f"the map is too large: more than {MAX_COORDINATE:,} pixels across"
        raise MapError(place, cause, "Split it into rooms.")
    tilemap.tilesets.add(tileset)
    return tilemap


def without_stale(
    cells: Cells, tileset: Tileset, place_of_row: Callable[[int], Place], diagnostics: Diagnostics
) -> Cells:
    """Report the first cell of each tile that the sheet lacks, and empty them all."""
    stale = cells & ID_MASK > len(tileset)
    rows, columns = np.nonzero(stale)
    ids, firsts = np.unique(cells[stale] & ID_MASK, return_index=True)
    for first, map_id in sorted(zip(firsts.tolist(), ids.tolist(), strict=True)):
        x, y = columns[first], int(rows[first])
        diagnostics.add(beyond(tileset, map_id - 1, place_of_row(y).within(f"cell ({x}, {y})")))
    return cells * ~stale


def one_layer_map(
    cells: Cells,
    sheet: SheetSpec,
    files: Files,
    place_of_row: Callable[[int], Place],
    diagnostics: Diagnostics,
    assumed_count: int = 0,
) -> TileMap:
    place = place_of_row(0)._replace(line=None)
    tileset = sheet.tileset(files, place, max(int((cells & ID_MASK).max()), assumed_count))
    name = place.file.stem if place.file else "map"
    tilemap = blank_map((cells.shape[1], cells.shape[0]), tileset, name, place, files.limits)
    cells = without_stale(cells, tileset, place_of_row, diagnostics)
    tilemap.layers.add(TileLayer("map", cells, tilemap.tilesets, place=place))
    return tilemap
