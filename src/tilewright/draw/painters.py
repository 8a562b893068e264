"""What the painters of all layers share, and that of an image layer."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilewright.draw import walks
from tilewright.draw.tile_atlas import TileAtlas, as_packed
from tilewright.draw.viewport import FAR, Viewport, parallax_shift
from tilewright.kernel.atlas import BARE, VARIANTS, Atlas, Box, PixelSource
from tilewright.kernel.compose import NO_PHASE, STAMP, Paint, Pass, Stamps
from tilewright.model.cells import ID_BITS, ID_MASK
from tilewright.model.grids import SquareGrid
from tilewright.model.layers import ImageLayer, Layer
from tilewright.model.objects import MapObject
from tilewright.model.periods import MOST_COPIES, Period, SlantedPeriod
from tilewright.model.placement import Placement, nearest
from tilewright.model.tiles import Tile
from tilewright.model.values import Color, Point, Rect
from tilewright.model.world import Room

if TYPE_CHECKING:
    from tilewright.draw.color_window import ColorWindow

Floats = NDArray[np.float64]

_NO_PHASE_UNDER = 1e-7
_MIN_REPEAT = 64  # A smaller repeating image is doubled up to this many pixels.


@lru_cache(maxsize=64)
def premultiplied(color: Color) -> int:
    """As the kernel's 0xAARRGGBB."""
    red, green, blue = (nearest(channel * color.a / 255) for channel in color[:3])
    return color.a << 24 | red << 16 | green << 8 | blue


def coverage(opacity: ArrayLike) -> NDArray[np.int32]:
    """Opacity from 0 to 255, given from 0 to 1. It truncates as Tiled does."""
    levels: NDArray[np.int32] = (np.clip(opacity, 0, 1) * 256).astype(np.int32) * 255 >> 8
    return levels


def touching(stamps: Stamps, area: Rect) -> NDArray[np.bool_]:
    """Whether each stamp reaches into an area."""
    x, y = stamps["x"].astype(float), stamps["y"].astype(float)
    across = (x < area.right) & (x + stamps["width"] > area.left)
    return np.asarray(across & (y < area.bottom) & (y + stamps["height"] > area.top))


class SortedItems(NamedTuple):
    """What a sorted layer draws: stamps, with the `SortLine` and the cell that each stands on."""

    stamps: Stamps
    lines: Floats
    cells: NDArray[np.intp]


NO_ITEMS = SortedItems(np.zeros(0, STAMP), np.zeros((0, 4)), np.zeros((0, 2), np.intp))


class Painter:
    """Keeps the pass that draws one layer. This base draws nothing, as for a layer of numbers.

    `live` is for a view: the editor's export has no parallax, pinning or sorting.
    """

    endless = False
    """Whether it may reach any distance past its room."""
    scales = False
    """Whether it has LDtk's parallax scaling, and so its parallax is from the map's corner."""
    sorts_by_lines = False
    """Whether `drawn` is in order of depth as it is, so that `slots` can place sprites in it."""
    is_windowed = False
    """Whether it holds only the cells round the view, and so must be told where that is."""
    is_too_small_to_merge = False
    color_window: ColorWindow | None = None
    """For a layer whose cells have colours."""
    map_period: Period | None = None
    """Set before `restyle`, if its map is drawn wrapping."""
    can_sort = False
    """Whether it has things that can be sorted with sprites."""
    has_few_items = False
    """Whether sorting all that it draws is quicker than keeping up with what is in sight."""

    def __init__(
        self, layer: Layer, tiles: TileAtlas, live: bool, hidden: Collection[object]
    ) -> None:
        self.layer, self._tiles, self._live, self._hidden = layer, tiles, live, hidden
        self.drawn = Pass()
        self.version = 0
        """Rises whenever what it draws changes."""
        self.is_stale = True
        """Whether `refresh` must be called before it is drawn."""

    def restyle(self) -> None:
        """Catch up with the layer's fields and those of its groups."""
        layer = self.layer
        self.offset = layer.total_offset
        self.fixed = self._live and layer.fixed
        self.period = None if self.fixed else self.map_period
        self.y_sort = self._live and layer.y_sort
        self.parallax = layer.total_parallax if self._live else (1, 1)
        self.scrolls_apart = self.fixed or self.parallax != (1, 1)
        self._opacity = layer.total_opacity
        opacity, tint = int(coverage(self._opacity)), premultiplied(layer.total_tint)
        self.paint = Paint(layer.blend, opacity, tint)
        self.is_stale = True

    @property
    def lies_on_the_map(self) -> bool:
        """Whether its origin is always the map's, and it ends where its contents do."""
        return self.offset == (0, 0) and not (self.scrolls_apart or self.endless)

    def shift_in(self, room: Room, viewport: Viewport) -> Point:
        """If it scrolls apart: how far it is drawn from its place in the map."""
        return parallax_shift(self.fixed, self.parallax, self.offset, room, viewport, self.scales)

    def seen_in(self, room: Room, viewport: Viewport) -> Rect:
        """The layer's pixels that are on the canvas, give or take the camera's rounding."""
        (x, y), (dx, dy) = room.position, self.offset
        if self.scrolls_apart:
            shift = self.shift_in(room, viewport)
            dx, dy = dx + shift[0], dy + shift[1]
        (left, top, width, height), slack = viewport.canvas, 4 << viewport.mip_level
        left, top = left - x - int(dx) - slack, top - y - int(dy) - slack
        return Rect(left, top, width + 2 * slack, height + 2 * slack)

    def cells_changed(self) -> None:
        """Note that cells of its layer were set."""

    def colors_changed(self, area: Rect) -> None:
        """Note that cells of its layer were coloured."""

    def object_changed(self, thing: MapObject) -> None:
        """Note that a field of one of its layer's objects was set."""

    def object_added_or_removed(self, thing: MapObject) -> None:
        """Note that an object joined or left its layer."""

    def reorder(self) -> None:
        """Note that its layer's objects are in a new order."""

    def tiles_changed(self, tile_ids: Iterable[int]) -> None:
        """Note that the tiles of some map-wide ids must be prepared again."""

    def look_at(self, seen: Rect) -> None:
        """Before `refresh`, if it is windowed: note which of the layer's pixels are in sight."""

    def refresh(self) -> None:
        """Make `drawn` again, now that it is stale."""
        self._rebuild()
        self.is_stale = False
        self.version += 1

    def place(self, x: float, y: float, clip: Box, exactly: bool = False) -> None:
        """Put the map's origin at a point, in world pixels from the canvas's corner."""
        x, y = x + self.offset[0], y + self.offset[1]
        if not (-FAR < x < FAR and -FAR < y < FAR):
            x, y = min(max(x, -FAR), FAR), min(max(y, -FAR), FAR)
        if not exactly:
            self.drawn.place(math.floor(x + 0.5), math.floor(y + 0.5), clip)
            return
        left, top = math.ceil(x - _NO_PHASE_UNDER), math.ceil(y - _NO_PHASE_UNDER)
        phase = max(left - x, 0), max(top - y, 0)
        self.drawn.place(left, top, clip, phase if max(phase) > _NO_PHASE_UNDER else NO_PHASE)

    def slots(self, x: Floats, y: Floats) -> NDArray[Any]:
        """The line that each sprite goes before, given where it stands on the canvas."""
        return np.full(len(x), FAR)

    def sorted_items(self, area: Rect) -> SortedItems:
        """A new list of what it draws in an area, measured from its origin."""
        return NO_ITEMS

    def _rebuild(self) -> None:
        """Make `drawn` show the layer's contents."""

    def _stamp_of(self, tile: Tile, placement: Placement, plain: bool) -> Stamps:
        """A stamp. A `plain` tile, not faded, resized or turned, can share a cell's picture."""
        cell = self.layer.tilemap.tilesets.cell(tile)
        plain = plain and tile.tileset.render_size == "tile"
        plain = plain and placement.keeps_pixels(tile.size)
        self._tiles.prepare(cell, bare=not plain)
        look = cell & ID_MASK, cell >> ID_BITS if plain else BARE, 255, 0
        (x, y, width, height), cut = placement.box, self._tiles.rows_cut(cell) if plain else 0
        return np.array((x, y + cut, width, height - cut, *look, *placement.sampler(), 0, 0), STAMP)


class ImagePainter(Painter):
    """Draws an image layer as a grid of one tile: a single cell, or the same cell without end."""

    layer: ImageLayer
    endless = True
    _made_from: object = None
    _size = _spacing = (0, 0)
    _repeats = (False, False)
    _slant: Period | None = None  # If it repeats with an isometric or oblique map.

    def _rebuild(self) -> None:
        layer, mip_level = self.layer, self._tiles.atlas.mip_level
        if layer.image is None or not layer.image.pixels.size:
            self.drawn = Pass()
            return
        repeats = layer.repeat_y, layer.repeat_x
        if self._made_from != (layer.image, repeats):
            pixels = as_packed(layer.image.pixels)
            copies = [
                math.ceil(_MIN_REPEAT / side) if repeat else 1
                for side, repeat in zip(pixels.shape, repeats, strict=True)
            ]
            pixels = np.tile(pixels, copies) if max(copies) > 1 else pixels
            self._size = pixels.shape[1], pixels.shape[0]
            self._atlas = Atlas(mip_level)
            self._atlas.show(1, self._atlas.reserve(VARIANTS))
            self._atlas.put(0, PixelSource(pixels), 0, -len(pixels))
            self._made_from = layer.image, repeats
        is_slanted = isinstance(self.period, SlantedPeriod)
        self._slant = self.period if is_slanted and not any(repeats) else None
        (width, height), (across, down) = self._size, (not is_slanted and self.period) or (0, 0)
        self._repeats = layer.repeat_x or across > 0, layer.repeat_y or down > 0
        self._spacing = (
            width if layer.repeat_x else across or width,
            height if layer.repeat_y else down or height,
        )
        cells = np.broadcast_to(np.uint32(1), (1, 1))
        columns, rows = (FAR if each else 1 for each in self._repeats)
        grid, bounds = SquareGrid(*self._spacing), Rect(0, -height, width, height)
        order = grid._drawing_order()

        def anchor(column: int, row: int) -> tuple[int, int]:
            if isinstance(self._slant, SlantedPeriod):
                (x, y), (down_x, down_y) = self._slant.across, self._slant.down
                return column * x + row * down_x, column * y + row * down_y + height
            return column * grid.tile_width, row * grid.tile_height + height

        origin = 0, 0
        if self._slant is not None:  # The copies round the one that `place` brings into sight.
            origin = -MOST_COPIES * (self._slant.x > 0), -MOST_COPIES * (self._slant.y > 0)
            columns, rows = (1 - 2 * each for each in origin)
        content = walks.cell_grid(cells, origin, order, anchor, self._spacing, bounds, mip_level)
        self.drawn = Pass(self._atlas, self.paint, content._replace(repeats=(rows, columns)))

    def place(self, x: float, y: float, clip: Box, exactly: bool = False) -> None:
        # Start the repeats just outside the canvas, in steps that keep any shrunk picture steady.
        width, height = (min(side << self._tiles.atlas.mip_level, FAR) for side in self._spacing)
        over_x, over_y = (
            (max(a - b, 0) for a, b in zip(self._size, self._spacing, strict=True))
            if self.period
            else (0, 0)
        )
        if self._slant is not None:
            steady = 1 << self._tiles.atlas.mip_level
            dx, dy = self._slant.shift_towards(
                ((x + self.offset[0]) / steady, (y + self.offset[1]) / steady), (0, 0)
            )
            x, y = x + dx * steady, y + dy * steady
        if width and self._repeats[0]:
            x -= math.ceil((x + self.offset[0] + over_x) / width) * width
        if height and self._repeats[1]:
            y -= math.ceil((y + self.offset[1] + over_y) / height) * height
        super().place(x, y, clip, exactly)
