"""Terrains from plain sheets: a layer of numbers says what is where, and the tiles follow it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.autotile.layouts import (
    LAYOUTS,
    SELF,
    Layout,
    LayoutName,
    MaskTable,
    from_quarters,
    masks_by_neighbourhood,
)
from tilewright.autotile.neighbours import neighbours_on
from tilewright.errors import quoted
from tilewright.kernel.autotile import Choices
from tilewright.limits import MAX_COORDINATE
from tilewright.model.cell_layer import CellLayer
from tilewright.model.cell_masks import CellMask
from tilewright.model.cells import ID_MASK, Cells
from tilewright.model.data_layer import DataLayer
from tilewright.model.grids import StaggeredGrid
from tilewright.model.keywords import normalize, set_properties
from tilewright.model.layers import Group, Layer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tile_rules import Derived, Difference, Reader, TileRules
from tilewright.model.tiles import Tile, Tileset
from tilewright.model.values import Properties, Rect
from tilewright.model.wrapping import period_in_cells

_STYLE = ("visible", "opacity", "tint", "blend", "offset", "parallax")


class _Terrain(NamedTuple):
    values: tuple[int, ...]
    joins: tuple[str | int, ...]
    runs_off_map: bool
    tileset: Tileset
    kinds: NDArray[np.int32]
    """By neighbourhood: which of `choices`, or -1."""
    choices: Choices
    """Of one more than a tile's id."""


class SheetRules(TileRules):
    """Gives each cell of a terrain the tile that fits its neighbours."""

    def __init__(self, layer: TileLayer, data: DataLayer, is_shared: bool) -> None:
        super().__init__(layer, [data])
        self.data, self.is_shared = data, is_shared
        self.terrains: list[_Terrain] = []
        self._neighbours, self._is_infinite = neighbours_on(data.grid), data.tilemap.infinite
        self._bounds, self._data_bounds = layer._bounds, data._bounds
        if pixels := data.tilemap._period:
            self.period = period_in_cells(data.grid, pixels)

    def affected(self, edited: Rect) -> Rect:
        area = self._neighbours.grown(edited, 1 if self._is_infinite else 2)
        if self.period and not self._data_bounds.contains(area):  # The far side changes too.
            across = self.period.x and (area.left < 0 or area.right > self.period.x)
            down = self.period.y and (area.top < 0 or area.bottom > self.period.y)
            area = area.grown(self.period.x * across, self.period.y * down)
        return area if self._is_infinite else area.clip(self._bounds)

    def retile(self) -> None:
        # A scene's reset takes away numbers that were added after it began.
        for piece, _ in self.data._pieces() if self.data.in_map else ():
            area = self.affected(piece)
            cells = self._cells(area, CellLayer.read)
            self.apply(Difference(CellMask(area, cells != 0), cells, [], []))

    def derive(self, area: Rect, *readers: Reader) -> list[Derived]:
        return [Derived(self._cells(area, read)) for read in readers]

    def _cells(self, area: Rect, read: Reader) -> Cells:
        cells = np.zeros((area.h, area.w), np.uint32)
        part = area.overlap(area if self._is_infinite else self._bounds)
        if part is not None:
            window = self._neighbours.grown(part)
            source = partial(read, self.data)
            values = self.period.read(source, window) if self.period else source(window)
            for terrain in self.terrains:
                ids = self._tile_ids(terrain, values, part, window)
                first = self.layer._tilesets.first_id(terrain.tileset)
                np.copyto(cells[part.slices_in(area)], ids + np.uint32(first - 1), where=ids != 0)
        return cells

    def _tile_ids(self, terrain: _Terrain, values: Cells, area: Rect, window: Rect) -> Cells:
        if terrain.runs_off_map and not self._is_infinite:
            bounds = self._data_bounds
            bounds = self.period.widened(bounds, MAX_COORDINATE) if self.period else bounds
            values = _extended(values, window, bounds)
        ids, own = np.zeros((area.h, area.w), np.uint32), _is_any(values, terrain.values)
        if own.any() or terrain.kinds[0] >= 0:
            joined = (self.data.value_of(each) for each in terrain.joins)
            alike = own | _is_any(values, [each for each in joined if each is not None])
            around = own[area.slices_in(window)] * np.uint16(SELF)
            around |= self._neighbours.around(alike, area)
            terrain.choices.choose(terrain.kinds.take(around), area, self.layer.seed, ids)
        return ids


def add_terrain(
    layer: TileLayer | DataLayer,
    name: str,
    tileset: Tileset,
    layout: LayoutName,
    *,
    first: int = 0,
    table: MaskTable | None = None,
    values: Iterable[int] = (),
    replaces: Iterable[Tile] = (),
    over: Tile | bool = False,
    joins: Iterable[str | int] = (),
    runs_off_map: bool = True,
    properties: Properties | None = None,
) -> TileLayer:
    """Make part of a sheet a terrain that `layer.paint` can paint. Returns the layer of its tiles.

    `first` is the id of the top left tile of its `layout`, and `table` gives the layout's masks
    in another arrangement. The terrain is already wherever a data layer has one of `values`, or a
    tile layer has a tile of the terrain or of `replaces`. With `over` it is drawn on a new layer
    over the ground, and a tile given there is left under what it replaces. It has no edge towards
    the terrains that it `joins`, nor, if it `runs_off_map`, towards the map's edge. `properties`
    go to its cells.
    """
    if layer.tilemap.endless:
        raise ValueError("the map is endless already; add its terrains before calling generate")
    if layout not in LAYOUTS:
        raise ValueError(f"the layout is one of {', '.join(LAYOUTS)}; not {quoted(layout)}")
    chosen, is_dual = LAYOUTS[layout], layout == "dual_grid"
    joins = (joins,) if isinstance(joins, str | int) else tuple(joins)
    if is_dual and isinstance(layer.grid, StaggeredGrid):
        raise ValueError("a dual grid needs square or isometric cells; use corners16")
    if joins and chosen.spreads:
        raise ValueError(f"a {layout} terrain joins no other; give it the other's values too")
    if layout == "a2":
        if table is not None or tileset.tile_width % 2 or tileset.tile_height % 2:
            raise ValueError("an a2 sheet has tiles of an even size, and takes no table")
        block = _block(tileset, first, [[0, 0]] * 3)
        tileset, first = from_quarters(f"{tileset.name} {name}", tileset, block), 0
    tiles = _tiles_by_mask(tileset, first, chosen, chosen.table if table is None else table)
    if is_dual and layer.tilemap.infinite:
        tiles.pop(0, None)  # It would be everywhere.
    numbers = _numbers(layer, name, tuple(values))

    data = layer if isinstance(layer, DataLayer) else _data_of(layer)
    for number in numbers:
        info = data.info(number)
        info.class_name = info.class_name or name
        set_properties(info.properties, dict(properties or {}))
    layer.tilemap.tilesets.first_id(tileset)
    is_over = chosen.spreads or over is not False
    rules = _own_rules(layer, data, name, is_dual) if is_over else _shared_rules(layer, data)
    if isinstance(layer, TileLayer):
        own = () if chosen.spreads else (tileset[id] for ids in tiles.values() for id, _ in ids)
        adopted = _adopt(layer, data, numbers[0], [*replaces, *own])
        for area, mask in adopted if is_over else ():
            with layer.edit(area) as cells:
                cells[mask] = layer._tilesets.cell(over if isinstance(over, Tile) else None)
    masks = sorted(tiles)
    kinds = {mask: kind for kind, mask in enumerate(masks)}
    by_neighbourhood = masks_by_neighbourhood(chosen.mask_of)
    rules.terrains.append(
        _Terrain(
            numbers,
            joins,
            runs_off_map,
            tileset,
            np.array([-1 if m is None else kinds.get(m, -1) for m in by_neighbourhood], np.int32),
            Choices([(id + 1, weight) for id, weight in tiles[mask]] for mask in masks),
        )
    )
    rules.retile()
    return rules.layer


def _block(tileset: Tileset, first: int, table: MaskTable) -> list[list[int]]:
    """The id of the tile at each place in a table."""
    image, width = tileset.image, max(map(len, table), default=0)
    columns = width if image is None else tileset._shape_in(image.declared_size or image.size)[0]
    ids = [[first + y * columns + x for x in range(len(row))] for y, row in enumerate(table)]
    places = (
        (x, y) for y, row in enumerate(table) for x, mask in enumerate(row) if mask is not None
    )
    too_wide = image is not None and (not columns or first % columns + width > columns)
    if too_wide or any(ids[y][x] not in tileset for x, y in places):
        raise ValueError(
            f"tileset {quoted(tileset.name)}, of {len(tileset)} tiles in {columns} columns, has no"
            f" block of {width}x{len(table)} tiles that starts at tile {first}"
        )
    return ids


def _tiles_by_mask(
    tileset: Tileset, first: int, layout: Layout, table: MaskTable
) -> dict[int, list[tuple[int, float]]]:
    """Each tile's id and weight."""
    needed = {mask for mask in masks_by_neighbourhood(layout.mask_of) if mask is not None}
    tiles = defaultdict(list)
    for ids, masks in zip(_block(tileset, first, table), table, strict=True):
        for tile_id, mask in zip(ids, masks, strict=True):
            if mask is not None and mask not in needed | {0}:
                raise ValueError(f"{quoted(mask)} is not a mask of this layout")
            info = tileset.tiles.get(tile_id)
            if mask is not None and (weight := info.probability if info else 1) > 0:
                tiles[mask].append((tile_id, weight))
    if missing := sorted(needed - tiles.keys() - ({0} if layout.spreads else set())):
        raise ValueError(f"the table has no tile for the masks {quoted(missing, 300)}")
    return tiles


def _numbers(layer: TileLayer | DataLayer, name: str, given: tuple[int, ...]) -> tuple[int, ...]:
    """The values that stand for a terrain. Painting writes the first."""
    data = layer if isinstance(layer, DataLayer) else _find_data(layer)
    if not all(0 < each < 2**32 for each in given):
        raise ValueError(f"a terrain's values are from 1 to {2**32 - 1}, not {quoted(given)}")
    if isinstance(layer, TileLayer) and not isinstance(TileRules.of(layer), SheetRules | None):
        raise ValueError(f"layer {quoted(layer.name)} has rules already; give its data layer")
    if data is None:
        return given or (1,)
    known = data.meanings[given[0]].class_name if given and given[0] in data.meanings else ""
    if known and normalize(known) != normalize(name):
        raise ValueError(f"value {given[0]} is named {quoted(known)}; give the terrain that name")
    return given or (data.value_of(name) or max([0, *data.values, *data.meanings]) + 1,)


def _find_data(layer: TileLayer) -> DataLayer | None:
    """A converted map has the layer of numbers, but not the rules."""
    found = layer.terrain_data or layer.tilemap.layers.get(f"{layer.name} terrain")
    return found if isinstance(found, DataLayer) else None


def _data_of(layer: TileLayer) -> DataLayer:
    if (data := _find_data(layer)) is None:
        name, area = f"{layer.name} terrain", _first_area(layer)
        cells = np.zeros((area.h, area.w), np.uint32)
        data = DataLayer(name, cells, origin=area.topleft, own_grid=layer.own_grid)
        data.offset, data.parallax, data.editor_only = layer.offset, layer.parallax, False
        _add_over(layer, data)
    layer._terrain_data = data
    return data


def _first_area(like: CellLayer) -> Rect:
    """For a new layer. On an infinite map it grows as it is painted."""
    return Rect(0, 0, 0, 0) if like.tilemap.infinite else like._bounds


def _rules_on(data: DataLayer) -> list[SheetRules]:
    found = map(TileRules.of, data.tilemap.layers.of(TileLayer))
    return [each for each in found if isinstance(each, SheetRules) and each.data is data]


def _shared_rules(layer: TileLayer | DataLayer, data: DataLayer) -> SheetRules:
    """Terrains that keep to their own cells share one layer."""
    for rules in _rules_on(data):
        if rules.is_shared and layer in (data, rules.layer):
            return rules
    if isinstance(layer, DataLayer):
        layer = _new_layer(layer, data, f"{data.name} tiles", is_dual=False)
    return SheetRules(layer, data, is_shared=True)


def _own_rules(layer: CellLayer, data: DataLayer, name: str, is_dual: bool) -> SheetRules:
    return SheetRules(_new_layer(layer, data, f"{layer.name} {name}", is_dual), data, False)


def _new_layer(like: CellLayer, data: DataLayer, name: str, is_dual: bool) -> TileLayer:
    """Over the terrains that there are. One of that name, as a converted map has, is used again."""
    tilemap, grid, area = like.tilemap, like.grid, _first_area(like)
    area = Rect(area.x, area.y, area.w + is_dual, area.h + is_dual)
    layer = tilemap.layers.get(name)
    if not isinstance(layer, TileLayer) or TileRules.of(layer) is not None:
        tilemap.limits.check("layers", len(tilemap.layers) + 1, like.place, "the number of layers")
        cells = np.zeros((area.h, area.w), np.uint32)
        own_grid = grid if is_dual and not tilemap.infinite else like.own_grid
        layer = TileLayer(name, cells, tilemap.tilesets, area.topleft, own_grid=own_grid)
        for field in _STYLE if isinstance(like, TileLayer) else ("offset", "parallax"):
            setattr(layer, field, getattr(like, field))
        layer.editor_only, layer.seed = False, getattr(like, "seed", 0)
        if like.own_traits.above and isinstance(like, TileLayer):
            layer.above = True
        if is_dual:
            (x, y), (next_x, next_y) = grid.center(0, 0), grid.center(1, 1)
            layer.offset = like.offset[0] - (next_x - x) / 2, like.offset[1] - (next_y - y) / 2
        _add_over([like, *(each.layer for each in _rules_on(data))][-1], layer)
    elif is_dual and not tilemap.infinite and layer.area == area:
        layer.own_grid = grid  # Tiled keeps the last row and column, but not that they are in use.
    layer._terrain_data = data
    return layer


def _add_over(lower: Layer, layer: Layer) -> None:
    while not isinstance(lower.parent, Group):  # The numbers behind a tile layer.
        assert lower.parent is not None
        lower = lower.parent
    lower.parent.add(layer, lower.parent.children.index(lower) + 1)


def _adopt(layer: TileLayer, data: DataLayer, value: int, tiles: list[Tile]) -> list[CellMask]:
    """Give a value to the cells that hold any of some tiles, and no terrain yet."""
    ids = [layer._tilesets.cell(tile) & ID_MASK for tile in tiles]
    masks = (
        CellMask(area, np.isin(cells & np.uint32(ID_MASK), ids) & (data.read(area) == 0))
        for area, cells in layer._pieces()
    )
    found = [*filter(None, map(CellMask.cropped, masks))]
    for area, mask in found:
        with data.edit(area) as numbers:
            numbers[mask] = value
    return found


def _is_any(values: Cells, wanted: Sequence[int]) -> NDArray[np.bool_]:
    if len(wanted) > 8:
        return np.isin(values, wanted)
    found = np.zeros(values.shape, np.bool_)
    for each in wanted:
        found |= values == each
    return found


def _extended(values: Cells, window: Rect, bounds: Rect) -> Cells:
    """Cells beyond the bounds take the value of the nearest within."""
    if bounds.contains(window) or window.overlap(bounds) is None:
        return values
    rows = np.arange(window.top, window.bottom).clip(bounds.top, bounds.bottom - 1) - window.y
    columns = np.arange(window.left, window.right).clip(bounds.left, bounds.right - 1) - window.x
    extended: Cells = values.take(rows, axis=0).take(columns, axis=1)
    return extended
