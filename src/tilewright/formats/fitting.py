"""Fitting a map into a format that holds one plain layer, and naming what does not fit."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tilewright.errors import MapError, quoted
from tilewright.formats.mage.planes import Planes
from tilewright.model import origins
from tilewright.model.cells import ID_MASK, Cells
from tilewright.model.data_layer import DataLayer
from tilewright.model.derived_tiles import DerivedTiles
from tilewright.model.images import Image
from tilewright.model.layers import Group, Layer
from tilewright.model.objects import MapObject, ObjectLayer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tile, TileInfo
from tilewright.model.values import Cell


class Cut(NamedTuple):
    """A sheet and how it is cut up."""

    image: Image
    size: Cell
    margin: int
    spacing: int

    def same_as(self, other: "Cut") -> bool:
        return (self.image.path or self.image, *self[1:]) == (
            other.image.path or other.image,
            *other[1:],
        )


def place_in_sheet(tile: Tile) -> tuple[Cut, int] | None:
    """The sheet that a tile is cut from, with its number there."""
    tileset = tile.tileset
    size, gap = (tileset.tile_width, tileset.tile_height), tileset.spacing
    if tileset.image is not None:
        return Cut(tileset.image, size, tileset.margin, gap), tile.id
    info = tileset.info(tile.id)
    if info.image is None or info.image_rect is None or info.image_rect.size != size:
        return None
    column, across = divmod(info.image_rect.x - tileset.margin, size[0] + gap)
    row, down = divmod(info.image_rect.y - tileset.margin, size[1] + gap)
    number = row * tileset.shape_in(info.image.size)[0] + column
    return None if across or down else (Cut(info.image, size, tileset.margin, gap), number)


def main_sheet(tiles: Iterable[Tile]) -> Cut | None:
    """The one that most of the tiles come from."""
    cuts = Counter(found[0] for tile in tiles if (found := place_in_sheet(tile)))
    return max(cuts, key=cuts.__getitem__, default=None)


def is_blank(tile: Tile) -> bool:
    """A text map's glyph with no picture."""
    image = tile.tileset.info(tile.id).image
    return image is not None and image.path is None and not image.pixels.any()


def own_words(owner: TileInfo | Layer | MapObject | TileMap) -> list[str]:
    """Its class and properties, but for those that a rules file will give again."""
    given = {origin.word for origin in origins.from_rules(owner)}
    said = [*["class"] * bool(owner.class_name), *owner.properties]
    return [word for word in said if word not in given]


class Fit:
    """A map's lowest layer of tiles as `cells`. What else it has is named in `lost`."""

    def __init__(self, tilemap: TileMap, lost: list[str], keep: Iterable[Layer] = ()) -> None:
        self.tilemap, self.lost = tilemap, lost
        layers = tilemap.layers.of(TileLayer)
        if not layers:
            raise MapError(tilemap.place, "the map has no layer of tiles", "Save it as TMX.")
        self.layer = layer = max(layers, key=lambda each: (each.count > 0, each.shown))
        showing, planes = DerivedTiles.of(layer), Planes.in_map(tilemap)
        self.area = area = tilemap.area if layer.own_grid is None else layer.area
        self.cells: Cells = np.zeros((area.h, area.w), np.uint32)
        if part := area.overlap(layer.area):
            source = showing.own if showing else layer.cells
            left, top, right, bottom = part.moved(-layer.origin[0], -layer.origin[1]).edges
            x, y = part.x - area.x, part.y - area.y
            self.cells[y : y + part.h, x : x + part.w] = source[top:bottom, left:right]
        values = np.unique(self.cells).tolist()
        self.tiles = {n: tile for n in values if (tile := tilemap.tilesets.tile(n))}

        kept = {layer, *keep, showing and showing.lifted, planes and planes.visual}
        for other in dict.fromkeys([*tilemap.layers, *tilemap.cell_layers, *tilemap.backdrop]):
            if other not in kept and _holds_something(other):
                lost.append(f"layer {quoted(other.name)}")
        self._note_geometry()
        for each in layer.lineage():
            if each.parent is not None:
                self._note_style(each)

    def numbers(self, highest: int = ID_MASK) -> Cells:
        """The cells as numbers in one sheet, from 1, with their flips."""
        tilemap, lost = self.tilemap, self.lost
        if words := own_words(tilemap):
            lost.append(f"the map's properties {quoted(words)}")
        sheet = main_sheet(self.tiles.values())
        first = next(iter(self.tiles.values()), None)
        table = {}
        for value, tile in self.tiles.items():
            found, name = place_in_sheet(tile), quoted(tile.tileset.name)
            if found and sheet and found[0].same_as(sheet):
                number = found[1]
            elif is_blank(tile):
                number = -1
            else:
                lost.append(f"the pictures of tileset {name}")
                number = tile.id if not sheet and first and tile.tileset is first.tileset else -1
            if number >= highest:
                lost.append(f"tiles from number {highest} on")
            table[value] = (number + 1) | value & ~ID_MASK if 0 <= number < highest else 0
            info = tile.tileset.info(tile.id)
            if set(own_words(info)) - {"glyph", "bitmap", "attribute"}:
                lost.append(f"the tile properties of tileset {name}")
            by_rule = any(origin.word == "animation" for origin in origins.from_rules(info))
            if tile.animation and not by_rule:
                lost.append(f"the animations of tileset {name}")
        values, where = np.unique(self.cells, return_inverse=True)
        return np.array([table.get(n, 0) for n in values.tolist()], np.uint32)[where]

    def _note_geometry(self) -> None:
        grid, lost = self.layer.grid, self.lost
        if grid.orientation != "orthogonal":
            lost.append(f"the {grid.orientation} grid")
        if self.area.topleft != (0, 0):
            lost.append(f"the position of the cells, from {self.area.topleft}")
        if self.tilemap.background is not None:
            lost.append("the background colour")
        if len(self.layer.loose):
            lost.append(f"the stacked or off-grid tiles of layer {quoted(self.layer.name)}")
        for tile in self.tiles.values():
            tileset, name = tile.tileset, quoted(tile.tileset.name)
            # A text map stretches its bitmaps to the grid again.
            misfit = tile.size != (grid.tile_width, grid.tile_height) and (
                "glyph" not in tile.properties or tileset.render_size != "grid"
            )
            if misfit or tileset.offset != (0, 0):
                lost.append(f"the size or offset of the tiles of tileset {name}")
            if tile.shapes:
                lost.append(f"the collision shapes of tileset {name}")

    def _note_style(self, layer: Layer) -> None:
        plain = Group()
        for field in ("visible", "opacity", "tint", "blend", "offset", "parallax"):
            if getattr(layer, field) != getattr(plain, field):
                self.lost.append(f"`{field}` of layer {quoted(layer.name)}")
        if words := own_words(layer):
            self.lost.append(f"the properties {quoted(words)} of layer {quoted(layer.name)}")


def _holds_something(layer: Layer) -> bool:
    if isinstance(layer, ObjectLayer):
        return any(not is_from_rules(thing) for thing in layer) or bool(own_words(layer))
    if isinstance(layer, TileLayer | DataLayer):
        return layer.count > 0 or bool(own_words(layer))
    return True


def is_from_rules(thing: MapObject) -> bool:
    return any(origin.word == "start" for origin in origins.from_rules(thing))
