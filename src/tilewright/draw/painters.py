"""One painter for each layer. It keeps the layer's pass in step with the layer."""

import math
from collections.abc import Container
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilewright.draw import walks
from tilewright.draw.tile_atlas import TileAtlas, as_words
from tilewright.kernel.atlas import BARE, VARIANTS, Atlas, Box, Source
from tilewright.kernel.compose import STAMP, Paint, Pass, Stamps
from tilewright.model.cells import ID_BITS, ID_MASK
from tilewright.model.grids import SquareGrid
from tilewright.model.layers import ImageLayer, Layer
from tilewright.model.objects import MapObject, ObjectLayer
from tilewright.model.placement import Placement, nearest
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tiles import Tile
from tilewright.model.values import Color, Rect

Floats = NDArray[np.float64]

FAR = 2**30  # Further than any layer reaches, and within the kernel's 32 bits.
_MIN_REPEAT = 64  # A smaller repeating image is doubled up to this many pixels.


@lru_cache(maxsize=64)
def premultiplied(color: Color) -> int:
    """As the kernel's 0xAARRGGBB."""
    red, green, blue = (nearest(channel * color.a / 255) for channel in color[:3])
    return color.a << 24 | red << 16 | green << 8 | blue


def _coverage(opacity: float) -> int:
    """From 0 to 1 into 0 to 255, truncating as Tiled does."""
    return int(min(max(opacity, 0), 1) * 256) * 255 >> 8


class Painter:
    """`live` is for a view: the editor's export has no parallax, pinning or sorting."""

    endless = False
    """Whether it may reach any distance past its room."""

    def __init__(
        self, layer: Layer, tiles: TileAtlas, live: bool, hidden: Container[object]
    ) -> None:
        self.layer, self._tiles, self._live, self._hidden = layer, tiles, live, hidden
        self.drawn = Pass()
        self._revision: int | None = None

    def restyle(self) -> None:
        """Catch up with the layer's fields and those of its groups."""
        layer = self.layer
        self.offset = layer.total_offset
        self.fixed = self._live and layer.fixed
        self.y_sort = self._live and layer.y_sort
        self.parallax = layer.total_parallax if self._live else (1, 1)
        self.scrolls_apart = self.fixed or self.parallax != (1, 1)
        self._opacity = layer.total_opacity
        self.paint = Paint(layer.blend, _coverage(self._opacity), premultiplied(layer.total_tint))
        self._revision = None

    def refresh(self) -> None:
        if self._revision != self.layer.revision:
            self._rebuild()
            self._revision = self.layer.revision

    def place(self, x: float, y: float, clip: Box) -> None:
        """Put the map's origin at a point, in world pixels from the canvas's corner."""
        x, y = x + self.offset[0], y + self.offset[1]
        if not (-FAR < x < FAR and -FAR < y < FAR):
            x, y = min(max(x, -FAR), FAR), min(max(y, -FAR), FAR)
        self.drawn.place(math.floor(x + 0.5), math.floor(y + 0.5), clip)

    def slots(self, x: Floats, y: Floats) -> NDArray[Any]:
        """The line or stamp that a sprite goes before, given where it stands on the canvas."""
        return np.full(len(x), FAR)

    def _rebuild(self) -> None:
        """Make `drawn` show the layer's contents."""

    def _stamp_of(self, tile: Tile, placement: Placement, opacity: float, plain: bool) -> Stamps:
        """A `plain` tile, neither resized nor turned, can share a cell's picture."""
        cell = self.layer.tilemap.tilesets.cell(tile)
        plain = plain and opacity == 1 and tile.tileset.render_size == "tile"
        plain = plain and placement.keeps_pixels(tile.size)
        self._tiles.prepare(cell, bare=not plain)
        look = (
            cell & ID_MASK,
            cell >> ID_BITS if plain else BARE,
            _coverage(self._opacity * opacity),
        )
        (x, y, width, height), cut = placement.box, self._tiles.rows_cut(cell) if plain else 0
        return np.array((x, y + cut, width, height - cut, *look, *placement.sampler()), STAMP)


class TilePainter(Painter):
    layer: TileLayer
    _value_count = 0

    def refresh(self) -> None:
        # The pass reads the layer's own array, so only a value that is new needs work.
        if self._revision is None or self._value_count != len(self.layer.values):
            self._rebuild()
            self._revision, self._value_count = 0, len(self.layer.values)

    def _rebuild(self) -> None:
        layer, grid, atlas = self.layer, self.layer.grid, self._tiles.atlas
        reach = self._tiles.reach_of(layer)
        order = grid.drawing_order(downwards=self.y_sort)
        size = grid.tile_width, grid.tile_height
        content = walks.cell_grid(
            layer.cells, layer.origin, order, grid.anchor, size, reach, atlas.level
        )
        self.drawn = Pass(atlas, self.paint, content._replace(layer=layer), self._loose_stamps())

    def _loose_stamps(self) -> Stamps | None:
        loose = self.layer.loose
        if not len(loose):
            return None
        kinds, kind_of = np.unique(loose[["cell", "opacity"]], return_inverse=True)
        at_origin = np.zeros(len(kinds), STAMP)
        for index, (cell, opacity) in enumerate(kinds.tolist()):
            if tile := self.layer.tilemap.tilesets.tile(cell):
                placement = Placement.in_box(tile, tile.size, False).moved(0, -tile.size[1])
                at_origin[index] = self._stamp_of(tile, placement, opacity, plain=True)
        stamps = at_origin[kind_of]
        stamps["x"] += loose["x"]
        stamps["y"] += loose["y"]
        return stamps

    def slots(self, x: Floats, y: Floats) -> NDArray[Any]:
        origin, content = self.drawn.struct, self.drawn.grid
        assert content is not None
        standing = y + (self.layer.grid.standing_height - origin.y)
        lines = walks.first_line_below(content.anchors, x - origin.x, standing)
        return np.minimum(np.maximum(lines, -FAR), FAR)


class ImagePainter(Painter):
    """An image is a grid of one tile: a single cell, or the same cell without end."""

    layer: ImageLayer
    endless = True
    _made_from: object = None
    _period = (0, 0)

    def _rebuild(self) -> None:
        layer, level = self.layer, self._tiles.atlas.level
        if layer.image is None or not layer.image.pixels.size:
            self.drawn = Pass()
            return
        repeats = layer.repeat_y, layer.repeat_x
        if self._made_from != (layer.image, repeats):
            pixels = as_words(layer.image.pixels)
            copies = [
                math.ceil(_MIN_REPEAT / side) if repeat else 1
                for side, repeat in zip(pixels.shape, repeats, strict=True)
            ]
            pixels = np.tile(pixels, copies) if max(copies) > 1 else pixels
            self._period = pixels.shape[1], pixels.shape[0]
            self._atlas = Atlas(level)
            self._atlas.show(1, self._atlas.reserve(VARIANTS))
            self._atlas.put(0, Source(pixels), 0, -len(pixels))
            self._made_from = layer.image, repeats
        width, height = self._period
        cells = np.broadcast_to(np.uint32(1), [FAR if repeat else 1 for repeat in repeats])
        grid, reach = SquareGrid(width, height), Rect(0, -height, width, height)
        order = grid.drawing_order()
        content = walks.cell_grid(cells, (0, 0), order, grid.anchor, self._period, reach, level)
        self.drawn = Pass(self._atlas, self.paint, content)

    def place(self, x: float, y: float, clip: Box) -> None:
        # Start the repeats just outside the canvas, in steps that keep any shrunk picture steady.
        width, height = (min(side << self._tiles.atlas.level, FAR) for side in self._period)
        if width and self.layer.repeat_x:
            x -= math.ceil((x + self.offset[0]) / width) * width
        if height and self.layer.repeat_y:
            y -= math.ceil((y + self.offset[1]) / height) * height
        super().place(x, y, clip)


class ObjectPainter(Painter):
    layer: ObjectLayer
    _made_for: object = None

    def restyle(self) -> None:
        super().restyle()
        # Objects lie at fractions of a pixel too, so the two must be added before rounding.
        self._fraction = self.offset[0] % 1, self.offset[1] % 1
        self.offset = self.offset[0] // 1, self.offset[1] // 1
        inputs = self._fraction, self._opacity, self._tiles.generation
        if self._made_for != inputs:
            self._made_for = inputs
            self._stamps: dict[MapObject, tuple[int, bytes | None]] = {}

    def _rebuild(self) -> None:
        known, self._stamps = self._stamps, {}
        for thing, revision in self.layer.revisions():
            entry = known.get(thing)
            current = entry if entry and entry[0] == revision else (revision, self._stamp(thing))
            self._stamps[thing] = current
        shown = [
            (thing.y, made)
            for thing, (_, made) in self._stamps.items()
            if made is not None and thing not in self._hidden
        ]
        stamps = np.frombuffer(b"".join(stamp for _, stamp in shown), STAMP)
        if self.y_sort:
            stamps = stamps[np.argsort(stamps["y"] + stamps["height"], kind="stable")]
        elif self.layer.draw_order == "topdown":
            stamps = stamps[np.argsort([y for y, _ in shown], kind="stable")]
        self._feet: NDArray[np.int32] = stamps["y"] + stamps["height"]
        self.drawn = Pass(self._tiles.atlas, self.paint, stamps=stamps)

    def slots(self, x: Floats, y: Floats) -> NDArray[Any]:
        return np.asarray(self._feet.searchsorted(y - self.drawn.struct.y, "right"))

    def _stamp(self, thing: MapObject) -> bytes | None:
        tile, grid = thing.tile, self.layer.grid
        if tile is None or not thing.visible:
            return None
        (width, height), (across, down) = thing.size, thing.alignment
        x, y = grid.project(thing.x, thing.y)
        placement = Placement.in_box(tile, (width, height), grid.orientation == "hexagonal")
        placement = placement.moved(-across * width, -down * height).turned(thing.rotation)
        placement = placement.moved(x + self._fraction[0], y + self._fraction[1])
        plain = (width, height) == tile.size and not thing.rotation
        return self._stamp_of(tile, placement, thing.opacity, plain).tobytes()


_PAINTERS = {TileLayer: TilePainter, ImageLayer: ImagePainter, ObjectLayer: ObjectPainter}


def painter_for(layer: Layer, tiles: TileAtlas, live: bool, hidden: Container[object]) -> Painter:
    kinds = (painter for kind, painter in _PAINTERS.items() if isinstance(layer, kind))
    return next(kinds, Painter)(layer, tiles, live, hidden)
