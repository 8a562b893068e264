"""Fog of war, as one more layer of tiles over the whole picture.

Whatever the map's grid, the fog's own tiles are upright rectangles. Each has a level of light at
nine points, and fades between them. A picture is made for each set of nine that occurs. So unseen
land is opaque tiles, under which nothing is drawn, and visible land is no tiles at all.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.draw import walks
from tilewright.kernel.atlas import VARIANTS, Atlas, PackedPixels, PixelSource
from tilewright.kernel.compose import Pass
from tilewright.model.cell_sampling import Positions, cells_at, values_at
from tilewright.model.chunks import Chunks
from tilewright.model.grids import SquareGrid
from tilewright.model.values import Color, Pixel, Rect, Size
from tilewright.model.world import Room

Levels = NDArray[np.uint8]

UNSEEN, REMEMBERED, VISIBLE, NO_ROOM = range(4)

_SHADES = 16  # From one level to the next.
_SHADE_BITS = 6
# The key of a tile that is one level all over, by that level.
_FLAT_KEYS = np.arange(3) * sum(_SHADES << _SHADE_BITS * point for point in range(9))
_SMALLEST_TILE = 8  # Canvas pixels.
_SPARE = 4  # Tiles round the view, so that the window lasts for some frames.
_MOST_PIXELS, _MOST_PICTURES = 1 << 23, 1 << 14  # Then the atlas starts afresh.


class FogCover(NamedTuple):
    """A scene's fog in one frame."""

    levels: Mapping[Room, Chunks[np.uint8]]
    clear_rooms: Collection[str]
    colors: tuple[Color, Color]
    """Over what is unseen, and over what is remembered."""
    version: int
    changes: Sequence[Rect]
    """The world pixels that each of the last few versions changed."""

    def hides_all_of(self, room: Room) -> bool:
        """Whether nothing of a room shows, which is known without loading it."""
        is_known = room in self.levels or room.name in self.clear_rooms
        return not is_known and self.colors[0].a == 255

    def levels_at(self, rooms: Collection[Room], x: Positions, y: Positions) -> Levels:
        """The level at each crossing of some columns and rows of the world, `[y, x]`."""
        levels = np.full((len(y), len(x)), NO_ROOM, np.uint8)
        for room in rooms:
            tilemap, (left, top) = room.tilemap, room.position
            columns, rows = cells_at(tilemap.grid, x[None, :] - left, y[:, None] - top)
            inside = np.ones((1, 1), np.bool_)
            if not tilemap.infinite or len(rooms) > 1:
                left, top, right, bottom = tilemap.area.edges
                inside = ((columns >= left) & (columns < right)) & ((rows >= top) & (rows < bottom))
            if room.name in self.clear_rooms or room not in self.levels:
                level = VISIBLE if room.name in self.clear_rooms else UNSEEN
                np.copyto(levels, np.uint8(level), where=inside)
            elif inside.any():
                np.copyto(levels, values_at(self.levels[room], columns, rows), where=inside)
        return levels


class _Layout(NamedTuple):
    """Where the fog's tiles are, in world pixels."""

    corner: Pixel
    size: Size
    mip_level: int
    fits_cells: bool
    """Whether each tile is one cell."""

    @classmethod
    def of(cls, room: Room, mip_level: int) -> "_Layout":
        grid, pixel = room.tilemap.grid, 1 << mip_level
        cell, upright = (grid.tile_width, grid.tile_height), grid.orientation == "orthogonal"
        if upright and (not mip_level or min(cell) >= pixel * _SMALLEST_TILE // 2):
            return cls(room.position, cell, mip_level, True)
        width, height = (max(side // 2 // pixel, _SMALLEST_TILE) * pixel for side in cell)
        return cls(room.position, (width, height), mip_level, False)

    def tiles_under(self, pixels: Rect) -> Rect:
        left, top, right, bottom = pixels.moved(-self.corner[0], -self.corner[1]).edges
        width, height = self.size
        return Rect.from_edges(
            left // width, top // height, -(-right // width), -(-bottom // height)
        )

    def points(self, tiles: Rect, per_tile: int) -> tuple[Positions, Positions]:
        """Evenly spaced columns and rows, which reach half a tile past the tiles."""
        x, y = (
            start + side * (first + (np.arange((count + 1) * per_tile) + 0.5) / per_tile - 0.5)
            for start, side, first, count in zip(
                self.corner, self.size, tiles.topleft, tiles.size, strict=True
            )
        )
        return x, y


class FogPass:
    """Makes the pass for a view's fog. Only tiles that change or come into sight are worked out."""

    def __init__(self) -> None:
        self._made_for: object = None
        self._version = 0
        self._atlas = Atlas()
        self._tile_ids: dict[int, int] = {}
        self._window = Rect(0, 0, 0, 0)
        self._cells: PackedPixels = np.zeros((0, 0), np.uint32)
        self._drawn = Pass()

    def pass_for(
        self, cover: FogCover, rooms: Collection[Room], lead: Room, canvas: Rect, mip_level: int
    ) -> Pass | None:
        """The fog over `rooms`, in tiles that line up with the cells of `lead`."""
        if rooms and all(room.name in cover.clear_rooms for room in rooms):
            return None
        layout = _Layout.of(lead, mip_level)
        look = layout.size, mip_level, cover.colors
        places = layout, [(room, room.position, room.tilemap.grid) for room in rooms]
        missed, self._version = cover.version - self._version, cover.version
        is_full = self._atlas.pixels_used > _MOST_PIXELS or len(self._tile_ids) > _MOST_PICTURES
        if self._made_for != (look, places) or not 0 <= missed <= len(cover.changes) or is_full:
            if is_full or not isinstance(self._made_for, tuple) or self._made_for[0] != look:
                self._atlas, self._tile_ids = Atlas(), {int(_FLAT_KEYS[VISIBLE]): 0}
                self._ids_of(_FLAT_KEYS, layout, cover)  # So that these are tiles 1 and 2.
            self._made_for, self._window, missed = (look, places), Rect(0, 0, 0, 0), 0

        changes = (cover.changes[-1 - back] for back in range(missed))
        stale = [layout.tiles_under(each).grown(1, 1) for each in changes]
        if not self._window.contains(seen := layout.tiles_under(canvas)):
            stale += self._move_window(seen.grown(_SPARE, _SPARE), layout)
        for each in stale:
            if tiles := each.overlap(self._window):
                keys = _keys_of(_shades(cover, rooms, layout, tiles))
                self._cells[tiles.slices_in(self._window)] = self._ids_of(keys, layout, cover)
        (left, top), (width, height) = layout.corner, layout.size
        x, y = left + self._window.x * width, top + self._window.y * height
        self._drawn.place(x - canvas.x, y - canvas.y)
        return self._drawn

    def _move_window(self, window: Rect, layout: _Layout) -> list[Rect]:
        """Returns the parts of it that are new."""
        old, old_cells, size = self._window, self._cells, layout.size
        self._window, self._cells = window, np.zeros((window.h, window.w), np.uint32)
        grid, bounds = SquareGrid(*size), Rect(0, -size[1], *size)
        content = walks.cell_grid(
            self._cells, (0, 0), grid._drawing_order(), grid.anchor, size, bounds, layout.mip_level
        )
        self._drawn = Pass(self._atlas, grid=content, has_flat_tiles=True)
        if (kept := old.overlap(window)) is None:
            return [window]
        self._cells[kept.slices_in(window)] = old_cells[kept.slices_in(old)]
        return [
            Rect.from_edges(window.left, window.top, window.right, kept.top),
            Rect.from_edges(window.left, kept.bottom, window.right, window.bottom),
            Rect.from_edges(window.left, kept.top, kept.left, kept.bottom),
            Rect.from_edges(kept.right, kept.top, window.right, kept.bottom),
        ]

    def _ids_of(self, keys: NDArray[np.int64], layout: _Layout, cover: FogCover) -> PackedPixels:
        distinct, atlas = np.unique(keys), self._atlas
        if new := [key for key in distinct.tolist() if key not in self._tile_ids]:
            width, height = layout.size
            stored = -(-width >> layout.mip_level), -(-height >> layout.mip_level)
            for key, pixels in zip(new, _pictures(new, stored, cover.colors), strict=True):
                self._tile_ids[key] = tile_id = len(self._tile_ids)
                atlas.show(tile_id, first := atlas.reserve(VARIANTS))
                atlas.put(first, PixelSource(pixels), 0, -height)
                # It was made at the canvas's resolution, so there was nothing to shrink.
                atlas.pictures["width"][first], atlas.pictures["height"][first] = width, height
        ids = np.array([self._tile_ids[key] for key in distinct.tolist()], np.uint32)
        return ids[distinct.searchsorted(keys)]


def _shades(cover: FogCover, rooms: Collection[Room], layout: _Layout, tiles: Rect) -> Levels:
    """The light at every half tile. It fades inside the lighter cell, so no secret shows."""
    # A point's light reaches half a tile each way, so it takes the least level in that square.
    per_tile = 2 if layout.fits_cells else 4  # Slanting edges need finer steps.
    levels = cover.levels_at(rooms, *layout.points(tiles, per_tile))
    for _ in range(2):
        if per_tile == 4:
            levels = np.minimum(levels[::2], levels[1::2])
        levels = np.minimum(levels[:-1], levels[1:]).T
    return np.asarray(levels % NO_ROOM * _SHADES)


def _keys_of(shades: Levels) -> NDArray[np.int64]:
    """Each tile's nine shades, as one number."""
    wide = shades.astype(np.int64)
    rows = wide[:, :-1:2] | wide[:, 1::2] << _SHADE_BITS | wide[:, 2::2] << 2 * _SHADE_BITS
    return rows[:-1:2] | rows[1::2] << 3 * _SHADE_BITS | rows[2::2] << 6 * _SHADE_BITS


def _pictures(keys: list[int], size: Size, colors: tuple[Color, Color]) -> PackedPixels:
    """Straight RGBA, `[key, y, x]`."""
    shades = np.array(keys)[:, None] >> _SHADE_BITS * np.arange(9) & (1 << _SHADE_BITS) - 1
    across, down = map(_weights, size)
    light = down @ shades.reshape(-1, 3, 3) @ across.T * (255 / (VISIBLE * _SHADES))
    return np.asarray(_gradient(colors).take((light + 0.5).astype(np.intp)))


@lru_cache(maxsize=16)
def _weights(side: int) -> NDArray[np.float64]:
    """For each pixel along a tile, how much the points at its start, middle and end count."""
    halves = (np.arange(side)[:, None] + 0.5) * 2 / side
    return np.asarray(np.maximum(1 - np.abs(halves - np.arange(3)), 0))


@lru_cache(maxsize=4)
def _gradient(colors: tuple[Color, Color]) -> PackedPixels:
    """256 colours from unseen, through remembered, to clear."""
    stops = np.array([colors[0], colors[1], colors[1], (*colors[1][:3], 0)])
    channels = [np.interp(range(256), (0, 127, 128, 255), stop) for stop in stops.T]
    return np.frombuffer(np.column_stack(channels).round().astype(np.uint8).tobytes(), np.uint32)
