"""Fog of war, as one more layer of tiles over the whole picture.

Whatever the map's grid, the fog's own tiles are upright rectangles. Each has a level of light at
nine points, and fades between them. A picture is made for each set of nine that occurs. So unseen
land is opaque tiles, under which nothing is drawn, and visible land is no tiles at all.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tilewright.draw import walks
from tilewright.draw.fog_layout import FogLayout
from tilewright.draw.fog_levels import FogLevels, fog_room
from tilewright.draw.object_painter import ObjectPainter
from tilewright.draw.painters import Painter
from tilewright.draw.sprites import ImageLike, SpriteList, size_of
from tilewright.draw.stack import LayerStack
from tilewright.draw.tall_tiles import SOLID, TallCells, TallStamps, TallTiles
from tilewright.draw.tile_painter import TilePainter
from tilewright.kernel.atlas import Atlas, PackedPixels
from tilewright.kernel.compose import Pass
from tilewright.kernel.fog import FLAT_TILES, FogRoom, FogTiles
from tilewright.model.grids import SquareGrid
from tilewright.model.periods import Period
from tilewright.model.values import Color, Rect
from tilewright.model.world import Room

UNSEEN, REMEMBERED, VISIBLE = range(3)

_FEW_SPRITES = 16
_SPARE = 4  # Tiles round the view, so that the window lasts for some frames.
# Pixels of a cell. Dimmed copies of larger tiles cost more in the cache than they save.
_MOST_DIMMED = 32 * 32
_NO_TILES = Rect(0, 0, 0, 0)
_MOST_PIXELS, _MOST_PICTURES = 1 << 23, 1 << 14  # Then the atlas starts afresh.


class FogCover(NamedTuple):
    """A scene's fog in one frame."""

    levels: Mapping[Room, FogLevels]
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

    def for_kernel(self, rooms: Collection[Room]) -> list[FogRoom]:
        wraps, is_alone = self.period is not None, len(rooms) == 1
        return [
            fog_room(room, None, VISIBLE, wraps, is_alone)
            if room.name in self.clear_rooms
            else fog_room(room, self.levels.get(room), UNSEEN, wraps, is_alone)
            for room in rooms
        ]


class FogPass:
    """Makes the pass for a view's fog. Only tiles that change or come into sight are worked out."""

    _tiles: FogTiles

    def __init__(self) -> None:
        self._setting: object = None
        self._look: object = None
        self._places: object = None
        self._sources: object = None
        self._version = 0
        self._window = self._samples = self._pixels = _NO_TILES  # One area, in three measures.
        self._cells: PackedPixels = np.zeros((0, 0), np.uint32)
        self._drawn = Pass()
        self._layout = FogLayout((0, 0), (1, 1), 0, True)
        self._tall: list[TallTiles] = []
        self._painters: list[Painter] = []
        self._painter_versions: list[int] = []
        self._atlases: set[Atlas] = set()  # Remembered land is drawn from dimmed copies of these.
        self._is_full = False
        self._cut_tiles: dict[object, int] = {}  # By what was cut out of which tile.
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
        if cover.clear_rooms and rooms and all(room.name in cover.clear_rooms for room in rooms):
            return None
        while self._uncut:
            place, ids = self._uncut.pop()
            self._cells[place] = ids
        # A stack has a new `order` after any change to its map's grid or to the style of a layer.
        given = [(room, room.position, stack.order) for room, stack in rooms.items()]
        setting = cover.colors, cover.period, mip_level, lead, lead.position, given
        if self._is_full or setting != self._setting:
            self._setting = setting
            self._set_up(cover, rooms, FogLayout.of(lead, mip_level))
        else:  # Not at once, since a colour that fades is new in every frame.
            for atlas in self._atlases:
                atlas.shade(self._tiles.remembered)
        versions = [painter.version for painter in self._painters]
        is_edited, self._painter_versions = versions != self._painter_versions, versions
        if is_edited or cover.version != self._version or not self._pixels.contains(canvas):
            self._catch_up(cover, rooms, canvas, is_edited)
        self._drawn.place(self._pixels.x - canvas.x, self._pixels.y - canvas.y)
        return self._drawn

    def _catch_up(
        self, cover: FogCover, rooms: Collection[Room], canvas: Rect, is_edited: bool
    ) -> None:
        missed, self._version = cover.version - self._version, cover.version
        if not (self._window.w and 0 <= missed <= len(cover.changes)):
            self._window = self._pixels = _NO_TILES
            self._sources, missed = None, 0
        layout, stale, changes = self._layout, [], []
        if not self._pixels.contains(canvas):
            stale += self._move_window(layout.tiles_under(canvas).grown(_SPARE, _SPARE), layout)
        if stale or is_edited:
            changes += [edited for tall in self._tall if (edited := tall.catch_up(self._samples))]
        for back in range(missed):
            box = self._with_overhang(cover.changes[-1 - back])
            changes += self._copies_of(box, cover.period) if cover.period else [box]
        stale += [layout.tiles_under(each).grown(1, 1) for each in changes]
        sources = [(cover.levels.get(room), room.tilemap.area) for room in rooms]
        if sources != self._sources:
            self._sources = sources
            self._tiles.set_rooms(cover.for_kernel(rooms))
        for each in _joined(stale):
            if tiles := each.overlap(self._window):
                self._tiles.update(tiles)
        self._note_size()

    def _with_overhang(self, cells: Rect) -> Rect:
        """The pixels that what stands in a box of them may cover."""
        box = cells
        for left, top, width, height in (each.overhang for each in self._tall):
            if width:
                box = box.union(
                    Rect(cells.x + left, cells.y + top, cells.w + width, cells.h + height)
                )
        return box

    def _copies_of(self, box: Rect, period: Period) -> list[Rect]:
        """Those in the window."""
        width, height = self._layout.size
        held = self._pixels.grown(2 * width, 2 * height)
        return [box.moved(*shift) for shift in period.shifts(box, held)]

    def _set_up(self, cover: FogCover, rooms: Mapping[Room, LayerStack], layout: FogLayout) -> None:
        """Drop the pictures if they would now look different, and the tiles if they would move."""
        look, standing = (
            (layout.size, layout.mip_level, cover.colors),
            _standing_layers(rooms, layout),
        )
        grids = [(room, room.position, room.tilemap.grid) for room in rooms]
        places = layout, cover.period, grids, standing
        if places != self._places:
            self._layout, self._tall = layout, []
            self._painters = [painter for _, _, painter in standing]
            for room, index, painter in standing:
                if isinstance(painter, TilePainter):
                    self._tall.append(TallCells(room, index, painter, layout.lattice))
                self._tall.append(TallStamps(room, index, painter, layout.lattice))
        if is_new := self._is_full or look != self._look:
            self._tiles = FogTiles(layout.size, layout.stored, _gradient(cover.colors))
            self._cut_tiles, self._is_full = {}, False
        if is_new or places != self._places:
            self._tiles.set_samples(*layout.lattice, not layout.fits_cells, layout.is_coarse)
            self._tiles.set_tall([each.layer for each in self._tall])
            self._window = self._pixels = _NO_TILES
        self._look, self._places = look, places
        is_small = layout.fits_cells and layout.stored[0] * layout.stored[1] <= _MOST_DIMMED
        self._atlases = {
            atlas for each in self._painters if is_small and (atlas := each.drawn.atlas)
        }

    def _note_size(self) -> None:
        atlas = self._tiles.atlas
        self._is_full = atlas.pixels_used > _MOST_PIXELS or atlas.pictures_used > _MOST_PICTURES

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
            own = FLAT_TILES[level]
            if (ids == own).all():
                continue
            self._uncut.append((place, ids.copy()))
            solid = layout.split(alpha_of(image) >= SOLID, box, tiles)
            for row, column in np.argwhere(solid.any(axis=(2, 3)) & (ids != own)).tolist():
                under, mask = ids.item(row, column), solid[row, column]
                if (key := (under, own, mask.tobytes())) not in self._cut_tiles:
                    pictures = map(self._tiles.pixels_of, (own, under))
                    self._cut_tiles[key] = self._tiles.add(np.where(mask, *pictures))
                    self._note_size()
                ids[row, column] = self._cut_tiles[key]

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
        self._drawn = Pass(self._tiles.atlas, grid=content, has_flat_tiles=True)
        self._tiles.set_window(self._cells, window.topleft)
        self._samples = layout.samples_of(window)
        self._pixels = grid.bounds(window).moved(*layout.corner)
        if (kept := old.overlap(window)) is None:
            return [window]
        self._cells[kept.slices_in(window)] = old_cells[kept.slices_in(old)]
        return [
            Rect.from_edges(window.left, window.top, window.right, kept.top),
            Rect.from_edges(window.left, kept.bottom, window.right, window.bottom),
            Rect.from_edges(window.left, kept.top, kept.left, kept.bottom),
            Rect.from_edges(kept.right, kept.top, window.right, kept.bottom),
        ]


def _standing_layers(
    rooms: Mapping[Room, LayerStack], layout: FogLayout
) -> list[tuple[Room, int, Painter]]:
    """The layers whose tiles stand in the cells of a room, with that room and its index."""
    return [
        (room, index, painter)
        for index, (room, stack) in enumerate(rooms.items())
        if not layout.is_coarse
        for painter in stack.shown.values()
        if not painter.scrolls_apart
        if type(painter) is ObjectPainter
        or (type(painter) is TilePainter and not painter.layer.own_grid)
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


@lru_cache(maxsize=4)
def _gradient(colors: tuple[Color, Color]) -> PackedPixels:
    """256 colours from unseen, through remembered, to clear."""
    stops = np.array([colors[0], colors[1], colors[1], (*colors[1][:3], 0)])
    channels = [np.interp(range(256), (0, 127, 128, 255), stop) for stop in stops.T]
    return np.frombuffer(np.column_stack(channels).round().astype(np.uint8).tobytes(), np.uint32)
