"""Stacked and off-grid tiles, in batches that Tiled draws in the same order."""

import itertools
from typing import NamedTuple

import numpy as np

from tilewright.model.loose_tiles import LooseTiles
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tile
from tilewright.model.tilesets import Tilesets
from tilewright.model.values import Cell, Rect

# Up to this many opacities each get layers of their own, which every version of Tiled can fade.
_MOST_OPACITIES = 16


class TileBatch(NamedTuple):
    """The tiles of one tile layer or, if not `in_cells`, one object layer."""

    in_cells: bool
    opacity: float
    tiles: LooseTiles


def batch_tiles(
    tiles: LooseTiles, tilemap: TileMap, tilesets: Tilesets, snap: bool
) -> list[TileBatch]:
    """The tiles as layers, bottom to top.

    Each joins the lowest that leaves it over every earlier tile that it touches.
    Without `snap`, even those that lie on the map's grid become objects.
    """
    width, height = tilemap.grid.tile_width, tilemap.grid.tile_height
    kinds = {cell: tilesets.tile(cell) for cell in np.unique(tiles["cell"]).tolist()}
    reaches = {cell: _reach(tile, (width, height)) for cell, tile in kinds.items() if tile}
    fades_layers = len(np.unique(tiles["opacity"])) <= _MOST_OPACITIES
    inside = Rect(0, 0, tilemap.width, tilemap.height)
    batches: list[tuple[tuple[bool, float], list[int]]] = []
    topmost: dict[Cell, int] = {}
    for index, (x, y, cell, opacity) in enumerate(tiles.tolist()):
        if (tile := kinds[cell]) is None:
            continue
        own = x // width, y // height - 1
        in_cells = snap and not (x % width or y % height) and inside.holds(*own)
        in_cells = (
            in_cells and tile.tileset.render_size == "tile" and (fades_layers or opacity == 1)
        )
        left, top, right, bottom = reaches[cell].moved(x, y).edges
        columns, rows = (
            range(left // width, -(-right // width)),
            range(top // height, -(-bottom // height)),
        )
        touched = [own, *itertools.product(columns, rows)]
        # An object layer keeps its own order, so a tile may share one with those under it.
        lowest = max(max(topmost.get(each, -1) for each in touched) + in_cells, 0)
        key = in_cells, opacity if fades_layers else 1
        at = next((at for at in range(lowest, len(batches)) if batches[at][0] == key), len(batches))
        if at == len(batches):
            batches.append((key, []))
        batches[at][1].append(index)
        topmost |= dict.fromkeys(touched, at)
    return [TileBatch(*key, tiles[members]) for key, members in batches]


def _reach(tile: Tile, cell_size: Cell) -> Rect:
    """A box round what it draws, from its bottom left corner."""
    width, height = cell_size if tile.tileset.render_size == "grid" else tile.size
    if tile.flip_diagonal:
        width = height = max(width, height)
    return Rect(0, -height, width, height).moved(*tile.tileset.offset)
