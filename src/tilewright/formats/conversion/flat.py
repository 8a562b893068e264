"""A map as the formats of one layer see it: one grid of cells, and one sheet of tiles."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.errors import MapError
from tilewright.formats.conversion.references import Owner
from tilewright.formats.mage.byte_layers import BANK, ROTATED, ByteLayers
from tilewright.model.cell_layer import CellLayer
from tilewright.model.cells import ID_MASK, Cells, distinct
from tilewright.model.conventions import is_actor, start_rank
from tilewright.model.derived_tiles import DerivedTiles
from tilewright.model.figures import Figure
from tilewright.model.images import Image
from tilewright.model.keywords import Traits
from tilewright.model.objects import MapObject
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tile
from tilewright.model.values import Cell, Properties, Rect

# A tile's shapes have no effect, or another one, under these keywords.
_SHAPE_MODIFIERS = {"quarters", "floor", "bridge", "plane"}
_OBSTACLES = ("solid", "one_way", "ladder", "water")


class SheetLayout(NamedTuple):
    """A sheet and how it is cut into tiles."""

    image: Image
    size: Cell
    margin: int
    spacing: int

    @property
    def key(self) -> tuple[object, ...]:
        """Equal for two that give the same tiles, as when two maps name one file."""
        return self.image.path or self.image, self.image.color_key, *self[1:]


def place_in_sheet(tile: Tile) -> tuple[SheetLayout, int] | None:
    """The sheet that a tile is cut from, with its number there."""
    tileset = tile.tileset
    size, margin, gap = (tileset.tile_width, tileset.tile_height), tileset.margin, tileset.spacing
    if tileset.image is not None:
        return SheetLayout(tileset.image, size, margin, gap), tile.id
    info = tileset.tiles.get(tile.id)
    if not (info and info.image and info.image_rect and info.image_rect.size == size):
        return None
    column, across = divmod(info.image_rect.x - margin, size[0] + gap)
    row, down = divmod(info.image_rect.y - margin, size[1] + gap)
    number = row * tileset._shape_in(info.image.declared_size or info.image.size)[0] + column
    return None if across or down else (SheetLayout(info.image, size, margin, gap), number)


def main_sheet(tiles: Iterable[Tile]) -> SheetLayout | None:
    """The sheet that most of the tiles come from."""
    sheets = [found[0] for tile in tiles if (found := place_in_sheet(tile))]
    counts = Counter(sheet.key for sheet in sheets)
    return max(sheets, key=lambda sheet: counts[sheet.key], default=None)


def number_in(sheet: SheetLayout | None, tile: Tile) -> int | None:
    """A tile's number in a sheet, if it is there."""
    found = place_in_sheet(tile)
    return found[1] if found and sheet and found[0].key == sheet.key else None


def cells_in(layer: CellLayer, area: Rect, cells: Cells | None = None) -> Cells:
    """A layer's raw values, or `cells` in their place, over any area. Outside it they are 0."""
    cells = layer.cells if cells is None else cells
    if area == layer.area:
        return cells
    window = np.zeros((area.h, area.w), np.uint32)
    if part := area.overlap(layer.area):
        left, top, right, bottom = part.moved(-layer.origin[0], -layer.origin[1]).edges
        x, y = part.x - area.x, part.y - area.y
        window[y : y + part.h, x : x + part.w] = cells[top:bottom, left:right]
    return window


def stacks_of(grids: Sequence[Cells]) -> tuple[list[list[int]], NDArray[np.intp]]:
    """Each combination of values that some cell has, and for every cell the index of its own."""
    index = np.zeros(grids[0].size, np.intp)
    for cells in grids:
        _, first, index = np.unique(
            index.astype(np.uint64) << np.uint64(32) | cells.ravel(), True, True
        )
    stacks = np.column_stack([cells.ravel()[first] for cells in grids])
    return stacks.tolist(), index.reshape(grids[0].shape)


def keywords_of(owner: Owner) -> Properties:
    """The traits of collision and behaviour that hold for a thing, its own or inherited, by name.

    A collision shape that is the whole tile counts as `solid`, which is all that it says.
    """
    thing, tile = owner.thing, owner.tile
    if thing is None:
        return {}
    traits: Traits = thing.traits
    if isinstance(thing, MapObject):
        traits = traits.over(tile.traits) if tile else traits
        if start_rank(thing) and not traits.is_marked:
            return {}  # A start is no wall, whatever layer it is on.
    inherited = owner.layer.content_traits if owner.layer else Traits()
    said = traits.over(inherited).said
    if isinstance(thing, MapObject) and is_actor(thing) and not start_rank(thing):
        said = inherited.said | said  # An actor's own kind does not replace its layer's.
    if _is_whole_box(tile) and not _SHAPE_MODIFIERS & said.keys():
        passable = said.get("solid") is False or said.get("on_enter")
        said |= {} if passable or any(map(said.get, _OBSTACLES)) else {"solid": True}
    is_wall = said.get("solid") or said.get("quarters") or (tile and tile.shapes)
    glass = {"opaque": False} if is_wall and said.get("opaque") is False else {}
    return {word: value for word, value in said.items() if value} | glass


def shapes_of(owner: Owner) -> list[Figure]:
    """The collision shapes of its tile or value that `keywords_of` does not stand for."""
    if _is_whole_box(owner.tile) and not _SHAPE_MODIFIERS & keywords_of(owner).keys():
        return []
    return owner.tile.shapes if owner.tile else getattr(owner.thing, "shapes", [])


def _is_whole_box(tile: Tile | None) -> bool:
    if tile is None or len(tile.shapes) != 1 or tile.tileset.isometric_grid:
        return False
    box = tile.shapes[0]
    whole = (box.x, box.y, *box.size) == (0, 0, *tile.tileset.nominal_size(tile.id))
    plain = box.shape == "rectangle" and not (box.rotation or box.class_name or box.properties)
    return whole and plain


def is_drawn(layer: CellLayer) -> bool:
    """Whether a player sees a layer's cells."""
    return isinstance(layer, TileLayer) and layer.shown and not layer.is_scaffolding


@dataclass
class Correspondence:
    """Where a writer has put a map's parts, by their names in the file that it wrote."""

    area: Rect
    """The cells that were written."""
    layers: dict[CellLayer, str | None]
    """Of several that share a name, the first gives the picture. `None`: it repeats another."""
    objects: dict[MapObject, str] = field(default_factory=dict)


class FlatMap:
    """A map's lowest drawn layer of tiles, cut to the map's area."""

    def __init__(self, tilemap: TileMap) -> None:
        layers = tilemap.layers.of(TileLayer)
        if not layers:
            raise MapError(tilemap.place, "the map has no layer of tiles", "Save it as TMX.")
        self.layer = layer = max(layers, key=lambda each: (each.count > 0, is_drawn(each)))
        self.area = tilemap.area if layer.own_grid is None else layer.area
        showing = DerivedTiles.of(layer)
        self.cells = cells_in(layer, self.area, showing.own if showing else None)
        values = sorted(distinct(self.cells))
        self.tiles = {n: tile for n in values if (tile := tilemap.tilesets.tile(n))}
        self.sheet = main_sheet(self.tiles.values())
        self.written = Correspondence(self.area, {layer: "map"})
        if planes := ByteLayers.in_map(tilemap):  # These bytes only say which tile shows.
            self.written.layers[planes.visual] = None
            if planes.metadata and not (planes.metadata.cells & ~np.uint32(BANK | ROTATED)).any():
                self.written.layers[planes.metadata] = None

    def numbers(self, highest: int = ID_MASK) -> Cells:
        """The cells as numbers in the sheet, from 1, with their flips. Other tiles become 0."""
        first = next(iter(self.tiles.values()), None)
        table = {}
        for value, tile in self.tiles.items():
            number = number_in(self.sheet, tile)
            if self.sheet is None and first and tile.tileset is first.tileset:
                number = None if is_blank(tile) else tile.id
            if number is not None and number < highest:
                table[value] = (number + 1) | value & ~ID_MASK
        values = np.array(sorted(distinct(self.cells)), np.uint32)
        numbers = np.array([table.get(n, 0) for n in values.tolist()], np.uint32)
        return numbers[values.searchsorted(self.cells)]


def is_blank(tile: Tile) -> bool:
    """Whether a tile is a glyph with no picture."""
    info = tile.tileset.tiles.get(tile.id)
    try:
        return bool(info and info.image and not info.image_rect and not info.image.pixels.any())
    except MapError:
        return False
