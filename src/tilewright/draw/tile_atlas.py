"""The pictures of one map's tiles, made once for each way that the map uses them."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Set
from weakref import WeakKeyDictionary

import numpy as np

from tilewright.errors import MapError
from tilewright.kernel.atlas import BARE, VARIANTS, Atlas, PackedPixels, PixelSource
from tilewright.model.animation import Animation, AnimationTable
from tilewright.model.cells import ID_BITS, ID_MASK
from tilewright.model.grids import SquareGrid
from tilewright.model.images import Pixels
from tilewright.model.placement import Placement
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tile, Tileset
from tilewright.model.values import Rect, Size

# A shrunk diamond or hexagon lands up to half a pixel off, so even its thin edges must be solid.
_INTERLOCKING_GAIN = 64
_WORTH_CUTTING = 16  # Rows. Smaller pictures are drawn quickest when all have one size.
_MANY_TILES = 8  # With fewer, NumPy takes longer to start than making them one by one does.
_NOTHING = Rect(0, 0, 0, 0)


def as_packed(pixels: Pixels) -> PackedPixels:
    """RGBA bytes as one word a pixel, with red first."""
    return pixels.view(np.uint32)[..., 0]


class TileAtlas:
    """An atlas of a map's tiles. Animation rewrites `atlas.shown`, from tile id to pictures."""

    def __init__(self, tilemap: TileMap, mip_level: int) -> None:
        self.atlas = Atlas(mip_level)
        self._map = tilemap
        self._hexagonal = tilemap.grid.orientation == "hexagonal"
        self._gain = 1 if tilemap.grid.orientation == "orthogonal" else _INTERLOCKING_GAIN
        steps = np.subtract(
            [tilemap.grid.anchor(1, 0), tilemap.grid.anchor(0, 1)], tilemap.grid.anchor(0, 0)
        )
        self._aligned = (
            not isinstance(tilemap.grid, SquareGrid) and not (steps % (1 << mip_level)).any()
        )
        self._first_pictures: dict[tuple[Tileset, int, Size, bool], int] = {}
        self._boxes: dict[int, Rect] = {}  # By picture.
        self._rows_cut: dict[int, int] = {}  # By picture.
        self._prepared: dict[tuple[int, int], Rect] = {}  # By tile id and variant.
        self._animated: dict[int, tuple[Animation, list[int]]] = {}
        self._timetable: AnimationTable | None = None
        self._layer_bounds: WeakKeyDictionary[TileLayer, tuple[set[int], Rect]] = (
            WeakKeyDictionary()
        )
        self._frames_of: dict[int, tuple[Tileset, set[int]]] = {}  # By tile id, its own included.
        self._wasted_pixels = 0

    @property
    def is_mostly_waste(self) -> bool:
        """Whether most of its memory holds pictures that were forgotten."""
        return 2 * self._wasted_pixels > self.atlas.pixels_used

    def forget(self, changed: Callable[[Tileset, int], bool], pictures: bool) -> set[int]:
        """Forget how some tiles are drawn, and perhaps their pictures. Returns the ids affected."""
        ids = {
            map_id
            for map_id, (tileset, frames) in self._frames_of.items()
            if any(changed(tileset, frame) for frame in frames)
        }
        self._prepared = {key: box for key, box in self._prepared.items() if key[0] not in ids}
        for map_id in ids:
            del self._frames_of[map_id]
            if self._animated.pop(map_id, None):
                self._timetable = None
        self._layer_bounds.clear()
        for key in [key for key in self._first_pictures if pictures and changed(*key[:2])]:
            first = self._first_pictures.pop(key)
            stored = self.atlas.pictures[first : first + VARIANTS]
            self._wasted_pixels += int((stored["columns"] * stored["rows"]).sum())
        return ids

    def bounds_of(self, layer: TileLayer) -> Rect:
        """Prepare a layer's tiles. Returns the box round them all, from a cell's anchor."""
        done, bounds = self._layer_bounds.get(layer) or ({0}, _NOTHING)
        if new := layer.values - done:
            in_bulk = self._prepare_in_bulk(new) if len(new) > _MANY_TILES else {}
            rest = sorted(new - in_bulk.keys())
            boxes = {bounds, *in_bulk.values(), *(self._prepare_in(layer, each) for each in rest)}
            bounds = Rect.around(boxes - {_NOTHING} or [_NOTHING])
            self._layer_bounds[layer] = done | new, bounds
        return bounds

    def _prepare_in_bulk(self, cells: Set[int]) -> dict[int, Rect]:
        """Those that are still and unflipped, and are drawn just as a sheet has them."""
        values, done = sorted(cells), dict[int, Rect]()
        end = bisect_right(values, min(self._map.limits.tile_id, ID_MASK))
        for first, tileset in reversed(self._map.tilesets.numbered()):
            start = bisect_left(values, first, hi=end)
            if end - start > _MANY_TILES and self._is_drawn_as_it_is(tileset):
                ids = [value - first for value in values[start:end]]
                done |= self._prepare_from_sheet(tileset, first, ids)
            end = start
        return done

    def _is_drawn_as_it_is(self, tileset: Tileset) -> bool:
        """Whether its tiles are not shrunk, fitted to the grid, or tall enough to be cut."""
        overhangs = tileset.tile_height - tileset.offset[1] > self._map.grid.tile_height
        return not (self.atlas.mip_level or tileset.render_size == "grid" or overhangs)

    def _prepare_from_sheet(self, tileset: Tileset, first: int, ids: list[int]) -> dict[int, Rect]:
        if tileset.image is None:
            return {}
        sheet, made = as_packed(tileset.image.pixels), self._first_pictures
        size = width, height = tileset.tile_width, tileset.tile_height
        columns, rows = tileset._shape_in((sheet.shape[1], sheet.shape[0]))
        ids = [each for each in ids if each < columns * rows and each not in tileset._animations]
        ids = [each for each in ids if (tileset, each, size, True) not in made]
        total = self.atlas.pixels_used + len(ids) * width * height
        if not ids or total > self._map.limits.atlas_pixels:
            return {}
        box = Rect(0, -height, *size).moved(*tileset.offset)
        pitch = height + tileset.spacing, width + tileset.spacing
        corners = np.column_stack(np.divmod(ids, columns)) * pitch + tileset.margin
        pictures = self.atlas.show_from_sheet(np.add(ids, first), sheet, corners, box)
        for tile_id, picture in zip(ids, pictures, strict=True):
            made[tileset, tile_id, size, True], self._boxes[picture] = picture, box
            self._frames_of[first + tile_id] = tileset, {tile_id}
            self._prepared[first + tile_id, 0] = box
        return {first + tile_id: box for tile_id in ids}

    def _prepare_in(self, layer: TileLayer, cell: int) -> Rect:
        try:
            return self.prepare(cell)
        except (LookupError, MapError):
            if any(cell in cells for _, cells in layer._pieces()):
                raise
            return _NOTHING  # It was erased, and has since left its tileset.

    def prepare(self, cell: int, bare: bool = False) -> Rect:
        """Make what a cell value needs. Returns the box round all its frames, from its anchor."""
        key = cell & ID_MASK, BARE if bare else cell >> ID_BITS
        if key not in self._prepared:
            tile = self._map.tilesets.tile(cell)
            self._prepared[key] = _NOTHING if tile is None else self._add(tile, *key)
        return self._prepared[key]

    def prepared_tile(self, cell: int) -> Tile | None:
        """The tile of a cell value, if it has a picture."""
        return self._map.tilesets.tile(cell) if cell & ID_MASK in self._frames_of else None

    def placement_of(self, tile: Tile) -> Placement:
        """Where a cell draws a tile, from its anchor."""
        size = self._size_of(tile)
        return Placement.in_box(tile, size, self._hexagonal).moved(0, -size[1])

    def rows_cut(self, cell: int) -> int:
        """How many clear rows a prepared cell's picture has lost from its top."""
        return self._rows_cut.get(self.atlas.shown.item(cell & ID_MASK) + (cell >> ID_BITS), 0)

    def show_time(self, ms: float) -> None:
        if not self._animated:
            return
        if self._timetable is None:
            animations, firsts = zip(*self._animated.values(), strict=True)
            self._timetable = AnimationTable(animations)
            self._animated_ids = np.array(list(self._animated))
            self._frames = np.concatenate(firsts).astype(np.uint32)
        self.atlas.shown[self._animated_ids] = self._frames[self._timetable.frames_at(ms)]

    def _size_of(self, tile: Tile) -> Size:
        grid, fitted = self._map.grid, tile.tileset.render_size == "grid"
        return (grid.tile_width, grid.tile_height) if fitted else tile.size

    def _add(self, tile: Tile, map_id: int, variant: int) -> Rect:
        animation = tile.animation
        self._map.limits.check("tile_id", map_id, tile.tileset.place, "a tile id")
        # As in Tiled, every frame is drawn at the size of the animated tile itself.
        size = self._size_of(tile)
        firsts, boxes = [], []
        for frame in animation.frames if animation else (tile.id,):
            key = tile.tileset, frame, size, not animation
            if key not in self._first_pictures:
                self._first_pictures[key] = self.atlas.reserve(VARIANTS)
            firsts.append(first := self._first_pictures[key])
            if first + variant not in self._boxes:
                flips = tile.flip_x, tile.flip_y, tile.flip_diagonal, tile.rotate_120
                still = Tile(tile.tileset, frame, *flips) if animation else tile
                self._make(first + variant, still, size, variant, cut=not animation)
            boxes.append(self._boxes[first + variant])
        self.atlas.show(map_id, firsts[0])
        self._frames_of[map_id] = tile.tileset, {tile.id, *(animation.frames if animation else ())}
        if animation and map_id not in self._animated:
            self._animated[map_id], self._timetable = (animation, firsts), None
        return Rect.around(boxes) if animation else boxes[0]

    def _overlaps_exactly(self, box: Rect) -> bool:
        """Whether a shrunk tile's upper edge lies just on the solid lower edges of earlier ones.

        It can then stay soft, so that a fringe such as grass does not thicken into a grid.
        """
        return self._aligned and not (box.w | box.h) % (1 << self.atlas.mip_level)

    def _make(self, index: int, tile: Tile, size: Size, variant: int, cut: bool) -> None:
        """Make one picture. Animated ones are not `cut`: a stamp places them by one corner."""
        pixels = as_packed(tile.pixels)
        placement = None
        if variant == BARE:
            box = Rect(0, 0, *tile.size)
        elif not variant and size == tile.size:
            dx, dy = tile.tileset.offset
            box = Rect(dx, dy - size[1], *size)
        else:
            placement = Placement.in_box(tile, size, self._hexagonal).moved(0, -size[1])
            box = placement.box
        total = self.atlas.pixels_used + box.w * box.h
        self._map.limits.check(
            "atlas_pixels", total, self._map.place, "the area of all tiles drawn"
        )
        if pixels.size:
            pixels = placement.apply(pixels) if placement else pixels
            if cut and variant != BARE and (clear := self._clear_overhang(pixels, box)):
                self._rows_cut[index] = clear
                pixels, box = pixels[clear:], Rect(box.x, box.y + clear, box.w, box.h - clear)
            soft_top = self._overlaps_exactly(box)
            self.atlas.put(index, PixelSource(pixels), box.x, box.y, self._gain, soft_top)
        self._boxes[index] = box

    def _clear_overhang(self, pixels: PackedPixels, box: Rect) -> int:
        """How many clear rows above the cell can go. On a sheet of tall tiles, most are short."""
        over, pixel = min(-self._map.grid.tile_height - box.y, box.h - 1), 1 << self.atlas.mip_level
        # A height that does not divide evenly would shrink differently once cut.
        if over <= 0 or box.h % pixel or box.h < _WORTH_CUTTING * pixel:
            return 0
        filled = pixels[:over].max(axis=1) >> 24 != 0
        return (int(filled.argmax()) if filled.any() else over) // pixel * pixel
