"""Fog of war, as one more layer of tiles over the whole picture.

Whatever the map's grid, the fog's own tiles are upright rectangles. Each has a level of light at
nine points, and fades between them. A picture is made for each set of nine that occurs. So unseen
land is opaque tiles, under which nothing is drawn, and visible land is no tiles at all.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.draw import walks
from tilewright.draw.fog_layout import FogLayout
from tilewright.draw.sprites import ImageLike, SpriteList, size_of
from tilewright.draw.stack import LayerStack
from tilewright.draw.tall_tiles import SOLID, TallTiles
from tilewright.draw.tile_painter import TilePainter
from tilewright.kernel.atlas import VARIANTS, Atlas, PackedPixels, PixelSource
from tilewright.kernel.compose import Pass
from tilewright.model.cell_sampling import Indices, Positions, cells_at, values_at
from tilewright.model.chunks import Chunks
from tilewright.model.grids import SquareGrid
from tilewright.model.periods import Period
from tilewright.model.values import Color, Rect, Size
from tilewright.model.world import Room

Levels = NDArray[np.uint8]

UNSEEN, REMEMBERED, VISIBLE, NO_ROOM = range(4)

_SHADES = 16  # From one level to the next.
_SHADE_BITS = 6
# The key of a tile that is one level all over, by that level.
_FLAT_KEYS = np.arange(3) * sum(_SHADES << _SHADE_BITS * point for point in range(9))
_FEW_SPRITES = 16
_SPARE = 4  # Tiles round the view, so that the window lasts for some frames.
_NO_TILES = Rect(0, 0, 0, 0)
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
    period: Period | None = None
    """In pixels, if the room that is shown wraps."""

    def hides_all_of(self, room: Room) -> bool:
        """Whether nothing of a room shows, which is known without loading it."""
        is_known = room in self.levels or room.name in self.clear_rooms
        return not is_known and self.colors[0].a == 255

    def levels_of(self, room: Room, columns: Indices, rows: Indices) -> Levels:
        """The level of each of some cells of a room."""
        if room.name in self.clear_rooms or room not in self.levels:
            level = VISIBLE if room.name in self.clear_rooms else UNSEEN
            return np.full(np.broadcast(columns, rows).shape, level, np.uint8)
        if self.period and (cells := room.tilemap._cell_period):
            columns, rows = cells.wrapped(columns, rows)
        return values_at(self.levels[room], columns, rows)

    def levels_at(self, rooms: Collection[Room], x: Positions, y: Positions) -> Levels:
        """The level at each crossing of some columns and rows of the world, `[y, x]`."""
        levels = np.full((len(y), len(x)), NO_ROOM, np.uint8)
        for room in rooms:
            tilemap, (left, top) = room.tilemap, room.position
            columns, rows = cells_at(tilemap.grid, x[None, :] - left, y[:, None] - top)
            if self.period and (cells := tilemap._cell_period):
                columns, rows = cells.wrapped(columns, rows)
            inside = np.ones((1, 1), np.bool_)
            if not tilemap.infinite or len(rooms) > 1:
                left, top, right, bottom = tilemap.area.edges
                inside = ((columns >= left) & (columns < right)) & ((rows >= top) & (rows < bottom))
            if inside.any():
                np.copyto(levels, self.levels_of(room, columns, rows), where=inside)
        return levels


class FogPass:
    """Makes the pass for a view's fog. Only tiles that change or come into sight are worked out."""

    def __init__(self) -> None:
        self._setting: object = None
        self._look: object = None
        self._places: object = None
        self._version = 0
        self._atlas = Atlas()
        self._tile_ids: dict[object, int] = {}  # By key, or by what was cut out of which tile.
        self._window = self._samples = _NO_TILES
        self._cells: PackedPixels = np.zeros((0, 0), np.uint32)
        self._drawn = Pass()
        self._layout = FogLayout((0, 0), (1, 1), 0, True)
        self._tall: list[TallTiles] = []
        self._pictures: list[PackedPixels] = []  # Straight RGBA, by tile id.
        self._uncut: list[tuple[tuple[slice, slice], PackedPixels]] = []  # To undo `cut_out`.

    def pass_for(
        self,
        cover: FogCover,
        rooms: Mapping[Room, LayerStack],
        lead: Room,
        canvas: Rect,
        mip_level: int,
    ) -> Pass | None:
        """The fog over `rooms`, in tiles that line up with the cells of `lead`."""
        if rooms and all(room.name in cover.clear_rooms for room in rooms):
            return None
        while self._uncut:
            place, ids = self._uncut.pop()
            self._cells[place] = ids
        missed, self._version = cover.version - self._version, cover.version
        is_full = self._atlas.pixels_used > _MOST_PIXELS or len(self._pictures) > _MOST_PICTURES
        # A stack has a new `order` after any change to its map's grid or to the style of a layer.
        given = [(room, room.position, stack.order) for room, stack in rooms.items()]
        setting = cover.colors, cover.period, mip_level, lead, lead.position, given
        if is_full or setting != self._setting:
            self._setting = setting
            self._set_up(cover, rooms, FogLayout.of(lead, mip_level), is_full)
        if not (self._window.w and 0 <= missed <= len(cover.changes)):
            self._window, missed = _NO_TILES, 0

        layout, stale = self._layout, []
        if not self._window.contains(seen := layout.tiles_under(canvas)):
            stale += self._move_window(seen.grown(_SPARE, _SPARE), layout)
            self._samples = layout.samples_of(self._window)
        changes = [edited for tall in self._tall if (edited := tall.catch_up(self._samples))]
        if missed:
            for change in {cover.changes[-1 - back] for back in range(missed)}:
                box = Rect.around([change, *(each.overhang_of(change) for each in self._tall)])
                changes += self._copies_of(box, cover.period) if cover.period else [box]
        stale += [layout.tiles_under(each).grown(1, 1) for each in changes]
        for each in _joined(stale) if stale else ():
            if tiles := each.overlap(self._window):
                keys = _keys_of(_shades(cover, rooms, self._tall, layout, tiles))
                self._cells[tiles.slices_in(self._window)] = self._ids_of(keys, layout, cover)
        (left, top), (width, height) = layout.corner, layout.size
        x, y = left + self._window.x * width, top + self._window.y * height
        self._drawn.place(x - canvas.x, y - canvas.y)
        return self._drawn

    def _copies_of(self, box: Rect, period: Period) -> list[Rect]:
        """Those in the window."""
        layout = self._layout
        held = SquareGrid(*layout.size).bounds(self._window.grown(2, 2)).moved(*layout.corner)
        return [box.moved(*shift) for shift in period.shifts(box, held)]

    def _set_up(
        self, cover: FogCover, rooms: Mapping[Room, LayerStack], layout: FogLayout, is_full: bool
    ) -> None:
        """Drop the pictures if they would now look different, and the tiles if they would move."""
        look, painters = (
            (layout.size, layout.mip_level, cover.colors),
            _standing_layers(rooms, layout),
        )
        grids = [(room, room.position, room.tilemap.grid) for room in rooms]
        places = layout, cover.period, grids, painters
        if is_full or look != self._look:
            clear = int(_FLAT_KEYS[VISIBLE])
            self._atlas, self._tile_ids, self._places = Atlas(), {clear: 0}, None
            self._look, self._pictures = look, [*_pictures([clear], layout.stored, cover.colors)]
            self._ids_of(_FLAT_KEYS, layout, cover)  # So that these are tiles 1 and 2.
        if places != self._places:
            self._places, self._layout, self._window = places, layout, _NO_TILES
            self._tall = [TallTiles(room, each, layout.lattice) for room, each in painters]

    def cut_out(
        self,
        sprites: SpriteList,
        cover: FogCover,
        alpha_of: Callable[[ImageLike], PackedPixels],
    ) -> None:
        """After `pass_for`, give each tall sprite the fog of its own cell, pixel by pixel."""
        layout, window = self._layout, self._window
        for image, level, box in self._to_cut_out(sprites):
            if (tiles := layout.tiles_under(box).overlap(window)) is None:
                continue
            ids = self._cells[place := tiles.slices_in(window)]
            own = self._tile_ids[int(_FLAT_KEYS[level])]
            if (ids == own).all():
                continue
            self._uncut.append((place, ids.copy()))
            solid = layout.split(alpha_of(image) >= SOLID, box, tiles)
            for row, column in np.argwhere(solid.any(axis=(2, 3)) & (ids != own)).tolist():
                under, mask = ids.item(row, column), solid[row, column]
                if (key := (under, own, mask.tobytes())) not in self._tile_ids:
                    picture = np.where(mask, self._pictures[own], self._pictures[under])
                    self._tile_ids[key] = self._add(picture, layout)
                ids[row, column] = self._tile_ids[key]

    def _to_cut_out(self, sprites: SpriteList) -> Iterator[tuple[ImageLike, int, Rect]]:
        """The tall sprites. Of a crowd, those that are wholly in the clear are left out."""
        if (levels := sprites.fog_levels) is None or not len(tall := np.flatnonzero(levels)):
            return
        sizes = np.array([size_of(each) for each in sprites.images])[sprites.pictures[tall]]
        corners, levels = np.rint(sprites.rects[tall, :2]).astype(np.int64), levels[tall]
        wanted = np.arange(len(tall))
        if len(tall) > _FEW_SPRITES:
            (_, _, width, height), tile = self._window, np.array(self._layout.size)
            within = corners - self._layout.corner - tile * self._window.topleft
            left, top = (within // tile).clip(0, (width, height)).T
            right, bottom = (-(-(within + sizes) // tile)).clip(0, (width, height)).T
            foggy = self._cells != 0
            for at in np.flatnonzero(levels != VISIBLE).tolist():  # These bring fog of their own.
                foggy[top[at] : bottom[at], left[at] : right[at]] = True
            sums = np.pad(foggy.cumsum(axis=0).cumsum(axis=1), (1, 0))
            under = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
            wanted = np.flatnonzero(under)
        boxes = np.hstack([corners, sizes])[wanted].tolist()
        pictures = sprites.pictures[tall[wanted]].tolist()
        for picture, level, box in zip(pictures, levels[wanted].tolist(), boxes, strict=True):
            yield sprites.images[picture], level, Rect(*box)

    def _move_window(self, window: Rect, layout: FogLayout) -> list[Rect]:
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

    def _ids_of(self, keys: NDArray[np.int64], layout: FogLayout, cover: FogCover) -> PackedPixels:
        distinct = np.unique(keys)
        if new := [key for key in distinct.tolist() if key not in self._tile_ids]:
            for key, pixels in zip(new, _pictures(new, layout.stored, cover.colors), strict=True):
                self._tile_ids[key] = self._add(pixels, layout)
        ids = np.array([self._tile_ids[key] for key in distinct.tolist()], np.uint32)
        return ids[distinct.searchsorted(keys)]

    def _add(self, pixels: PackedPixels, layout: FogLayout) -> int:
        """Make a tile, and return its id."""
        atlas, tile_id, (width, height) = self._atlas, len(self._pictures), layout.size
        self._pictures.append(pixels)
        atlas.show(tile_id, first := atlas.reserve(VARIANTS))
        atlas.put(first, PixelSource(pixels), 0, -height)
        # It was made at the canvas's resolution, so there was nothing to shrink.
        atlas.pictures["width"][first], atlas.pictures["height"][first] = width, height
        return tile_id


def _standing_layers(
    rooms: Mapping[Room, LayerStack], layout: FogLayout
) -> list[tuple[Room, TilePainter]]:
    """The layers whose tiles stand in the cells of their room, unless the fog is too coarse."""
    return [
        (room, painter)
        for room, stack in rooms.items()
        if not layout.is_coarse
        for painter in stack.shown.values()
        if type(painter) is TilePainter and not (painter.scrolls_apart or painter.layer.own_grid)
    ]


def _joined(areas: list[Rect]) -> list[Rect]:
    """Areas that mostly overlap, such as an eye's last two sights, become one."""
    joined: list[Rect] = []
    for area in (each for each in areas if each.w > 0 and each.h > 0):
        for at, other in enumerate(joined):
            if (both := area.union(other)).w * both.h <= area.w * area.h + other.w * other.h:
                joined[at] = both
                break
        else:
            joined.append(area)
    return joined


def _shades(
    cover: FogCover, rooms: Collection[Room], tall: list[TallTiles], layout: FogLayout, tiles: Rect
) -> Levels:
    """The light at every half tile. It fades inside the lighter cell, so no secret shows."""
    levels = cover.levels_at(rooms, *layout.points(samples := layout.samples_of(tiles)))
    if layout.is_coarse:
        return _blurred(levels)
    for layer in tall:
        levels = layer.paint(levels, samples, cover.levels_of)
    # A point's light reaches half a tile each way, so it takes the least level in that square.
    for _ in range(2):
        if not layout.fits_cells:
            levels = np.minimum(levels[::2], levels[1::2])
        levels = np.minimum(levels[:-1], levels[1:]).T
    return np.asarray(levels % NO_ROOM * _SHADES)


def _blurred(levels: Levels) -> Levels:
    """A point is dark if half of the square round it is, so that narrow passages still show."""
    in_rooms = _sums_of_squares(levels != NO_ROOM).astype(np.int16)
    shades = np.zeros(in_rooms.shape, np.int16)
    for level in (REMEMBERED, VISIBLE):
        darker = _sums_of_squares(levels < level)
        shades += np.maximum(in_rooms - 2 * darker, 0) * _SHADES // np.maximum(in_rooms, 1)
    return shades.astype(np.uint8)


def _sums_of_squares(mask: NDArray[np.bool_]) -> Levels:
    """How many are true in each square of four by four, at every second row and column."""
    counts = mask.view(np.uint8)
    for _ in range(2):
        pairs = counts[::2] + counts[1::2]
        counts = (pairs[:-1] + pairs[1:]).T
    return counts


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
