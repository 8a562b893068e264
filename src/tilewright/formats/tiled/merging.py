"""Making one layer again of the several that were written so that Tiled could draw it."""

from typing import Any, NamedTuple

import numpy as np

from tilewright.formats.tiled.metadata import Metadata
from tilewright.limits import MAX_COORDINATE, Budget
from tilewright.model.cells import ID_MASK, Cells
from tilewright.model.data_layer import DataLayer
from tilewright.model.grids import SquareGrid
from tilewright.model.layers import Layer
from tilewright.model.loose_tiles import LOOSE, LooseTiles
from tilewright.model.objects import MapObject, ObjectLayer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tile, Tileset
from tilewright.model.tilesets import Tilesets
from tilewright.model.values import Cell, Rect


class Sublayer(NamedTuple):
    """A layer inside a marked group."""

    layer: Layer
    holds_cells: bool


class ValueSets:
    """Tilesets whose tiles stand for the numbers of data layers. A map does not list them."""

    def __init__(self) -> None:
        self.tilesets = Tilesets()
        self._values: dict[Tileset, list[int]] = {}

    def add(self, tileset: Tileset, first_id: int, mark: Metadata) -> None:
        values = mark.array("values")
        if not all(type(value) is int and 0 <= value < 2**32 for value in values):
            raise mark.error("values must be whole numbers")
        self.tilesets.add(tileset, first_id)
        self._values[tileset] = values

    def lend(self, cells: set[int], tilesets: Tilesets) -> None:
        """Give a map those that somebody has since painted an ordinary layer with."""
        for first_id, tileset in self.tilesets.numbered():
            ids = range(first_id, first_id + len(tileset))
            if tileset not in list(tilesets) and any(cell & ID_MASK in ids for cell in cells):
                tilesets.add(tileset, first_id)

    def data_layer(self, painted: TileLayer, mark: Metadata, style: dict[str, Any]) -> DataLayer:
        cells, meanings = np.array(sorted(painted.values), np.uint32), {}
        numbers = np.zeros_like(cells)
        for index, cell in enumerate(cells.tolist()):
            if tile := self.tilesets.tile(cell):
                if tile.id >= len(self._values[tile.tileset]):
                    cause = f"tile {tile.id} of {tile.tileset.name!r} stands for no value"
                    raise mark.error(cause, f"Erase it from layer {painted.name!r}.")
                numbers[index] = self._values[tile.tileset][tile.id]
        for tileset, values in self._values.items():
            if tileset.name == mark.text("tileset"):
                meanings = {values[i]: info for i, info in tileset.tiles.items() if i < len(values)}
        data = numbers[cells.searchsorted(painted.cells)]
        more: dict[str, Any] = {**style, "own_grid": painted.own_grid}
        more["visible"] = mark.flag("visible", True)  # It is always hidden from Tiled.
        return DataLayer(cells=data, meanings=meanings, origin=painted.origin, **more)


def can_fold(pieces: list[Sublayer], mark: Metadata) -> bool:
    """Whether some sublayers still hold only what one layer can."""
    layers = [piece.layer for piece in pieces if not isinstance(piece.layer, DataLayer)]
    bases = [layer for layer, holds_cells in pieces if holds_cells]
    if not mark.has("grid") and not (len(bases) == 1 and isinstance(bases[0], TileLayer)):
        return False
    first_bases = layers[: len(bases)] == bases and all(base.opacity == 1 for base in bases)
    return first_bases and len(pieces) - len(layers) <= 1 and all(map(_is_plain, layers))


def _is_plain(layer: Layer) -> bool:
    style = layer.visible, layer.tint, layer.offset, layer.parallax, layer.properties
    if style != (True, None, (0, 0), (1, 1), {}):
        return False
    if isinstance(layer, ObjectLayer):
        return layer.draw_order == "index" and all(map(_is_loose_tile, layer))
    return isinstance(layer, TileLayer) and not (len(layer.loose) or layer.own_grid or layer.data)


def _is_loose_tile(thing: MapObject) -> bool:
    tile = thing.tile
    if tile is None or thing.name or thing.rotation or not thing.visible:
        return False
    own = thing.properties.keys() - tile.properties.keys()
    return not own and thing.size == tile.size and not any(at % 1 for at in _bottom_left(thing))


def _bottom_left(thing: MapObject) -> tuple[float, float]:
    assert thing.tile is not None
    (width, height), (across, down) = thing.size, anchor_in_box(thing.tile.tileset)
    return thing.x - across * width, thing.y + (1 - down) * height


def anchor_in_box(tileset: Tileset) -> tuple[float, float]:
    """Where a tile object's position is in its box, on an orthogonal map."""
    return MapObject(tile=Tile(tileset, 0)).alignment


def tiles_of(cells: Cells, origin: Cell, size: Cell, opacity: float = 1) -> LooseTiles:
    """The tiles in orthogonal cells of that size, row by row."""
    rows, columns = np.nonzero(cells & ID_MASK)
    tiles = np.empty(len(rows), LOOSE)
    tiles["x"], tiles["y"] = (columns + origin[0]) * size[0], (rows + origin[1] + 1) * size[1]
    tiles["cell"], tiles["opacity"] = cells[rows, columns], opacity
    return tiles


class LayerMerger:
    """A merger of a marked group's layers into the one tile layer that they came from."""

    def __init__(self, tilemap: TileMap, tilesets: Tilesets, budget: Budget) -> None:
        self._map, self._tilesets, self._budget = tilemap, tilesets, budget

    def fold(self, pieces: list[Sublayer], mark: Metadata, style: dict[str, Any]) -> TileLayer:
        bases = [layer for layer, holds_cells in pieces if holds_cells]
        rest = [layer for layer, holds_cells in pieces if not holds_cells]
        data = next((layer for layer in rest if isinstance(layer, DataLayer)), None)
        loose = self._gather([layer for layer in rest if layer is not data])
        if mark.has("grid"):
            grid, area = self._own_grid(mark)
            cells = np.zeros((area.h, area.w), np.uint32)
            loose = np.concatenate([_fill(cells, area, grid, self._gather(bases)), loose])
            layer = TileLayer(
                cells=cells, tilesets=self._tilesets, origin=area.topleft, own_grid=grid, **style
            )
        else:
            base = bases[0]
            assert isinstance(base, TileLayer)
            cells = base.cells.copy()
            layer = TileLayer(cells=cells, tilesets=self._tilesets, origin=base.origin, **style)
        layer.loose, layer.data = loose, data
        return layer

    def _own_grid(self, mark: Metadata) -> tuple[SquareGrid, Rect]:
        width, height = sides = tuple(map(int, mark.numbers("grid", 2)))
        grid, area = SquareGrid(width, height), Rect(*map(int, mark.numbers("area", 4)))
        self._map.limits.check("tile_side", max(sides), mark.place, "the grid size")
        too_far = max(map(abs, grid.bounds(area).edges)) > MAX_COORDINATE
        if min(sides) < 1 or min(area.size) < 0 or too_far:
            raise mark.error("the grid or the area is out of range")
        self._budget.spend("cells", area.w * area.h, mark.place)
        return grid, area

    def _gather(self, layers: list[Layer]) -> LooseTiles:
        found, grid = [np.zeros(0, LOOSE)], self._map.grid
        for layer in layers:
            if isinstance(layer, TileLayer):
                size = grid.tile_width, grid.tile_height
                found.append(tiles_of(layer.cells, layer.origin, size, layer.opacity))
            elif isinstance(layer, ObjectLayer):
                rows = [
                    (
                        *_bottom_left(each),
                        self._tilesets.cell(each.tile),
                        each.opacity * layer.opacity,
                    )
                    for each in layer
                ]
                found.append(np.array(rows, LOOSE))
        return np.concatenate(found)


def _fill(cells: Cells, area: Rect, grid: SquareGrid, tiles: LooseTiles) -> LooseTiles:
    """Put tiles in their cells. Returns any that have since been moved off them or stacked."""
    x, off_x = divmod(tiles["x"] - area.x * grid.tile_width, grid.tile_width)
    y, off_y = divmod(tiles["y"] - (area.y + 1) * grid.tile_height, grid.tile_height)
    inside = (x >= 0) & (x < area.w) & (y >= 0) & (y < area.h)
    fitting = np.flatnonzero(inside & ((off_x | off_y) == 0) & (tiles["opacity"] == 1))
    firsts = fitting[np.unique(y[fitting] * area.w + x[fitting], return_index=True)[1]]
    cells[y[firsts], x[firsts]] = tiles["cell"][firsts]
    return np.delete(tiles, firsts)
