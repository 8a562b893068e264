"""A layer's list of tiles, sorted into cells and the loose tiles that no cell can hold."""

import array
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilewright.errors import MapError, quoted
from tilewright.formats.diagnostics import Diagnostics
from tilewright.formats.ldtk.definitions import TilesetDefinition
from tilewright.formats.nodes import JsonNode
from tilewright.limits import MAX_COORDINATE
from tilewright.model.cells import FLIP_X, FLIP_Y, Cells
from tilewright.model.loose_tiles import NO_SOURCE, PLACED, PlacedTiles
from tilewright.model.values import Point

_FLIPS = np.array([0, FLIP_X, FLIP_Y, FLIP_X | FLIP_Y])


def read_tiles(
    layer: JsonNode,
    key: str,
    sheet: TilesetDefinition,
    first_id: int,
    spare: int,
    pivot: Point,
    diagnostics: Diagnostics,
) -> PlacedTiles:
    """The array `key`, bottom to top. Tiles are `spare` pixels smaller than the layer's cells."""
    table = _table(layer, key)
    x, y, source_x, source_y, flips = table[:5].astype(np.int64)
    tileset = sheet.tileset
    step = tileset.tile_width + tileset.spacing
    (column, off_x), (row, off_y) = (
        divmod(at - tileset.margin, step) for at in (source_x, source_y)
    )
    stale = (column >= sheet.columns) | (row >= sheet.rows) | ((column | row) < 0)
    if (stale := stale | ((off_x | off_y) != 0)).any():
        _, firsts = np.unique(table[2:4, stale], axis=1, return_index=True)
        for at in np.flatnonzero(stale)[np.sort(firsts)].tolist():
            diagnostics.add(_stale_tile(layer, key, at, sheet))
    if spare:  # The pivot places such a tile in its cell, and a flip mirrors the whole cell.
        x += np.rint(spare * np.where(flips & 1, 1 - pivot[0], pivot[0])).astype(np.int64)
        y += np.rint(spare * np.where(flips & 2, 1 - pivot[1], pivot[1])).astype(np.int64)
    tiles = np.empty(len(x), PLACED)
    tiles["order"], tiles["source"] = np.arange(len(x)), NO_SOURCE
    tiles["x"], tiles["y"] = x, y + tileset.tile_height
    tiles["cell"] = first_id + row * sheet.columns + column | _FLIPS[flips & 3]
    tiles["opacity"] = table[5].clip(0, 1)
    return tiles[~stale] if stale.any() else tiles


def settle(tiles: PlacedTiles, cells: Cells, side: int) -> PlacedTiles:
    """Move tiles of a cell's size into `cells`, and return the rest.

    Loose tiles are drawn after the cells, so a cell takes only the first tile to touch it.
    """
    height, width = cells.shape
    (left, off_x), (top, off_y) = divmod(tiles["x"], side), divmod(tiles["y"] - side, side)
    order = np.arange(len(tiles), dtype=np.int32)
    # The last column and row collect whatever is outside.
    first = np.full((height + 1) * (width + 1), len(tiles), np.int32)

    def index(columns: NDArray[Any], rows: NDArray[Any]) -> Any:
        row = np.maximum(np.minimum(rows, height), -1)  # On short arrays, `clip` is far slower.
        return row * np.int64(width + 1) + np.maximum(np.minimum(columns, width), -1)

    fits = (off_x | off_y) == 0
    own = index(left, top)
    np.minimum.at(first, own, order)
    if not fits.all():
        right, bottom = left + (off_x > 0), top + (off_y > 0)
        for corner in ((right, top), (left, bottom), (right, bottom)):
            np.minimum.at(first, index(*corner), order)
    fits &= (left >= 0) & (left < width) & (top >= 0) & (top < height)
    fits &= (tiles["opacity"] == 1) & (first[own] == order)
    cells[top[fits], left[fits]] = tiles["cell"][fits]
    return np.compress(~fits, tiles)


def read_values(layer: JsonNode, cells: Cells) -> None:
    """Fill `cells` from an IntGrid."""
    values, name = layer.array("intGridCsv"), layer.text("__identifier")
    if layer.has("intGrid") and not layer.has("intGridCsv"):
        cause = f"layer {name!r} was saved by an LDtk older than 0.8, so it has no intGridCsv"
        raise layer.error(cause, "Open the project in a newer LDtk, and save it again.")
    if len(values) != cells.size:
        raise layer.error(
            f"layer {name!r} is {cells.shape[1]}x{cells.shape[0]}, so it needs {cells.size:,} "
            f"cells, but its intGridCsv holds {len(values):,}"
        )
    try:
        cells[:] = np.frombuffer(array.array("I", values), np.uint32).reshape(cells.shape)
    except (TypeError, OverflowError):
        at = next(i for i, v in enumerate(values) if type(v) is not int or not 0 <= v < 2**32)
        cause = f"intGridCsv[{at}] of layer {name!r} is {quoted(values[at])}, which is not a value"
        raise layer.error(cause) from None


def _table(layer: JsonNode, key: str) -> NDArray[np.float64]:
    """A column of six numbers for each tile."""
    tiles = layer.array(key)
    if (table := _numbers(tiles)) is not None:
        return table
    at = next(at for at, tile in enumerate(tiles) if _numbers([tile]) is None)
    place = layer.place._replace(detail=f"{layer.path}.{key}[{at}]")
    cause = f"{quoted(tiles[at])} is not a tile, whose px and src are each [x, y]"
    raise MapError(place, cause, "Correct it, or save the project again from LDtk.")


def _numbers(tiles: list[Any]) -> NDArray[np.float64] | None:
    flat: list[Any] = []
    try:
        for tile in tiles:
            (x, y), (source_x, source_y) = tile["px"], tile["src"]
            flat += x, y, source_x, source_y, tile.get("f", 0), tile.get("a", 1)
        table = np.fromiter(flat, np.float64, len(flat)).reshape(-1, 6).T
    except (KeyError, TypeError, ValueError, OverflowError):
        return None
    return table if (np.abs(table) <= MAX_COORDINATE).all() else None


def _stale_tile(layer: JsonNode, key: str, at: int, sheet: TilesetDefinition) -> MapError:
    tile, side = layer.array(key)[at], layer.integer("__gridSize")
    x, y = (int(float(each)) // side for each in tile["px"])
    place = layer.place.within(f"layer {layer.text('__identifier')!r}, cell ({x}, {y})")
    cause = f"tileset {sheet.tileset.name!r} has no tile {quoted(tile.get('t'))} at {tile['src']}"
    return MapError(place, cause, "Erase or repaint the cell, or restore the tileset's image.")
