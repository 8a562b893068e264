"""A layer's list of tiles, and its IntGrid values."""

import array
import struct
from typing import Any, NamedTuple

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
# A tile's px, src and f; the rule and the cell that placed it; its opacity.
_ROW, _pack_row = np.dtype([("whole", "i4", 7), ("opacity", "f8")]), struct.Struct("=7id").pack
_BY_HAND = -1, NO_SOURCE
_FAULTS = KeyError, TypeError, ValueError, OverflowError, struct.error


class ListedTiles(NamedTuple):
    """A layer's tiles, bottom to top."""

    tiles: PlacedTiles
    rules: NDArray[np.int64]
    """For each, the uid of the rule that placed it, or -1."""
    sources: NDArray[np.int64]
    """For each, the number of the cell at which that rule matched, or `NO_SOURCE`."""


def read_tiles(
    layer: JsonNode,
    key: str,
    sheet: TilesetDefinition,
    first_id: int,
    spare: int,
    pivot: Point,
    diagnostics: Diagnostics,
) -> ListedTiles:
    """The array `key`. Tiles are `spare` pixels smaller than the layer's cells."""
    (whole, opacity), tileset = _table(layer, key), sheet.tileset
    x, y, _, _, flips, rules, sources = whole
    corners, step = whole[2:4] - tileset.margin, tileset.tile_width + tileset.spacing
    column, row = place = corners // step  # NumPy's `divmod` is several times as slow.
    off = corners - place * step
    outside = place.view(np.uint64) >= [[sheet.columns], [sheet.rows]]  # Negative ones too.
    stale = None
    if np.count_nonzero(off) or np.count_nonzero(outside):
        stale = (outside | (off != 0)).any(axis=0)
        _, firsts = np.unique(whole[2:4, stale], axis=1, return_index=True)
        for at in np.flatnonzero(stale)[np.sort(firsts)].tolist():
            diagnostics.add(_stale_tile(layer, key, at, sheet))
    if spare:  # The pivot places such a tile in its cell, and a flip mirrors the whole cell.
        x += np.rint(spare * np.where(flips & 1, 1 - pivot[0], pivot[0])).astype(np.int64)
        y += np.rint(spare * np.where(flips & 2, 1 - pivot[1], pivot[1])).astype(np.int64)
    tiles = np.empty(len(x), PLACED)
    tiles["order"], tiles["source"] = np.arange(len(x)), NO_SOURCE
    tiles["x"], tiles["y"] = x, y + tileset.tile_height
    tiles["cell"] = first_id + row * sheet.columns + column | _FLIPS[flips & 3]
    tiles["opacity"] = opacity
    if stale is None:
        return ListedTiles(tiles, rules, sources)
    return ListedTiles(tiles[~stale], rules[~stale], sources[~stale])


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


def _table(layer: JsonNode, key: str) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """A column of the whole numbers of `_ROW` for each tile, and the opacities."""
    rows: list[bytes] = []
    for tile in layer.array(key):
        try:
            (x, y), (u, v), made = tile["px"], tile["src"], tile.get("d", ())
            rule, source = made if len(made) == 2 else _BY_HAND
            rows.append(_pack_row(x, y, u, v, tile.get("f", 0), rule, source, tile.get("a", 1)))
        except _FAULTS:
            rows.append(_odd_row(layer, key, len(rows)))
    table = np.frombuffer(b"".join(rows), _ROW)
    whole, opacity = table["whole"].T.astype(np.int64, order="C"), table["opacity"]
    if np.abs(whole[:5]).max() > MAX_COORDINATE or np.count_nonzero(opacity != 1):
        sizes = np.maximum(np.abs(whole[:5]).max(axis=0), np.abs(opacity))
        if not (is_sound := sizes <= MAX_COORDINATE).all():
            raise _not_a_tile(layer, key, int(is_sound.argmin()))
        opacity = opacity.clip(0, 1)
    return whole, opacity


def _odd_row(layer: JsonNode, key: str, at: int) -> bytes:
    """Of a tile as another tool may write it, such as with `16.0`."""
    tile: Any = layer.array(key)[at]
    try:
        (x, y), (u, v) = tile["px"], tile["src"]
        whole = (int(float(each)) for each in (x, y, u, v, tile.get("f", 0)))
        return _pack_row(*whole, *_BY_HAND, float(tile.get("a", 1)))
    except _FAULTS:
        raise _not_a_tile(layer, key, at) from None


def _not_a_tile(layer: JsonNode, key: str, at: int) -> MapError:
    place = layer.place._replace(detail=f"{layer.path}.{key}[{at}]")
    cause = f"{quoted(layer.array(key)[at])} is not a tile, whose px and src are each [x, y]"
    return MapError(place, cause, "Correct it, or save the project again from LDtk.")


def _stale_tile(layer: JsonNode, key: str, at: int, sheet: TilesetDefinition) -> MapError:
    tile, side = layer.array(key)[at], layer.integer("__gridSize")
    x, y = (int(float(each)) // side for each in tile["px"])
    place = layer.place.within(f"layer {layer.text('__identifier')!r}, cell ({x}, {y})")
    cause = f"tileset {sheet.tileset.name!r} has no tile {quoted(tile.get('t'))} at {tile['src']}"
    return MapError(place, cause, "Erase or repaint the cell, or restore the tileset's image.")
