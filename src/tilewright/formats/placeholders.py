"""Placeholders for missing images and tiles, so that a map opens as it does in its editor."""

import colorsys
from collections import defaultdict
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from tilewright.errors import LimitError, MapError, MissingFileError
from tilewright.formats.diagnostics import Diagnostics
from tilewright.formats.sheets import NoSheet
from tilewright.model.cells import ID_MASK
from tilewright.model.images import Image, Pixels
from tilewright.model.layers import ImageLayer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tile, Tileset
from tilewright.model.tilesets import Tilesets
from tilewright.model.values import Size

_NAME = "missing tile"
_CROSS = (255, 0, 255, 255)
_FILL_ALPHA = 110
_GOLDEN = 0.618  # Steps of this much round the colour wheel keep near ids apart.
_LARGEST_SIDE = 4096


class Placeholders(Diagnostics):
    """Steps over what is missing, telling `report` of each once. Any other error is raised."""

    shows_what_is_missing = True

    def __init__(self, report: Callable[[MapError], object]) -> None:
        super().__init__(collect=True)
        self._report = report

    def add(self, error: MapError) -> None:
        if not isinstance(error, MissingFileError):
            raise error
        self._note(error)

    def stale_tile(self, error: MapError, tilesets: Tilesets) -> Tile:
        self._note(error)
        if _NAME not in tilesets:
            for each in tilesets:  # The next free id depends on their sizes.
                if each.image and not each.image.declared_size and _fault(each.image):
                    each.declared_count = each.declared_count or 1
            tilesets.add(Tileset(_NAME, 1, 1, _Marked(error), declared_count=1))
        return tilesets[_NAME][0]

    def stale_frame(self, error: MapError) -> None:
        self._note(error)

    def fill_in(self, tilemap: TileMap) -> None:
        cell = tilemap.grid.tile_width, tilemap.grid.tile_height
        for tileset, ids in _ids_in_use(tilemap).items():
            if tileset.image is None:
                for tile_id in ids:
                    info = tileset.info(tile_id)
                    if not self._can_draw(tileset, tile_id):
                        size = info.image and info.image.declared_size
                        info.image = Image(_crossed_box(size or cell, tile_id))
            elif not isinstance(tileset.image, NoSheet) and not self._can_draw(tileset, max(ids)):
                _complete(tileset, tileset.image, max(ids) + 1, cell, tilemap)
        for layer in (*tilemap.backdrop.of(ImageLayer), *tilemap.layers.of(ImageLayer)):
            if layer.image and (error := _fault(layer.image)):
                self._note(error)
                layer.image = Image(_crossed_box(layer.image.declared_size or cell, None))

    def _can_draw(self, tileset: Tileset, tile_id: int) -> bool:
        image = tileset.image or tileset.info(tile_id).image
        error = image and _fault(image)
        try:
            if not error:
                tileset.pixels_of(tile_id)
        except MapError as outside:
            error = outside
        if error:
            self._note(error)
        return not error

    def _note(self, error: MapError) -> None:
        known = len(self.found)
        super().add(error)
        if len(self.found) > known:
            self._report(error)


class _Marked(Image):
    """A sheet whose picture is made once the size of the map's cells is known."""

    def __init__(self, error: MapError) -> None:
        self._error = error

    @property
    def pixels(self) -> Pixels:
        raise self._error


def _ids_in_use(tilemap: TileMap) -> dict[Tileset, set[int]]:
    """With frames and what painting may add. This makes no `Tile`, as there may be a million."""
    layers = tilemap.layers.of(TileLayer)
    values = [np.fromiter(layer.values, np.uint32) for layer in layers]
    values += [layer.loose["cell"] for layer in layers]
    map_ids = np.unique(np.concatenate([np.zeros(1, np.uint32), *values]) & ID_MASK)[1:]
    numbered, used = tilemap.tilesets.numbered(), defaultdict(set)
    owners = np.searchsorted([first for first, _ in numbered], map_ids, "right") - 1
    for index in np.unique(owners).tolist():
        first, tileset = numbered[index]
        used[tileset] = set((map_ids[owners == index] - first).tolist())
    for thing in tilemap.objects:
        for tile in filter(None, (thing.tile, thing.icon)):
            used[tile.tileset].add(tile.id)
    from tilewright.autotile.auto_layer import AutoLayer  # Every load imports this module.

    for layer in layers:
        if isinstance(rules := layer._rules, AutoLayer) and len(rules.tileset):
            used[rules.tileset].add(len(rules.tileset) - 1)  # Its rules may place any.
    for tileset, ids in used.items():
        ids.update(n for each in tileset.wang_sets for n in each.tiles if n in tileset)
        ids.update(*(each.frames for key, each in tileset.animations.items() if key in ids))
    return used


def _fault(image: Image) -> MapError | None:
    try:
        image.pixels  # noqa: B018 (decodes it)
    except LimitError:
        raise
    except MapError as error:
        return error
    return None


def _complete(tileset: Tileset, image: Image, count: int, cell: Size, tilemap: TileMap) -> None:
    """Give a sheet `count` tiles: those that it has, and placeholders in rows below them."""
    is_readable = not _fault(image)
    if not is_readable and (tileset.tile_width, tileset.tile_height) == (1, 1):
        tileset.tile_width, tileset.tile_height = cell  # Not even its tileset's file was found.
    width, height = tileset.tile_width, tileset.tile_height
    own = tileset._count_in(image.size) if is_readable else 0
    count = max(count, own)
    columns = min(count, max(_LARGEST_SIDE // width, 1))
    rows = -(-count // columns)
    area = rows * columns * width * height
    tilemap.limits.check("image_pixels", area, tileset.place, "the area of the placeholders")
    tiles = np.zeros((rows * columns, height, width, 4), np.uint8)
    tiles[own:] = _crossed_boxes((width, height), np.arange(own, len(tiles)))
    for tile_id in range(own):
        tiles[tile_id] = tileset.pixels_of(tile_id)
    sheet = tiles.reshape(rows, columns, height, width, 4).swapaxes(1, 2)
    tileset.margin = tileset.spacing = 0
    tileset.image = Image(sheet.reshape(rows * height, columns * width, 4))
    tileset.declared_count = max(tileset.declared_count, count)


def _crossed_box(size: Size, tile_id: int | None) -> Pixels:
    """With no id it is not filled, so that a large one does not tint the whole map."""
    width, height = (min(max(side, 1), _LARGEST_SIDE) for side in size)
    box: Pixels = _crossed_boxes((width, height), np.array([tile_id or 0]))[0]
    if tile_id is None:
        box[box[..., 3] == _FILL_ALPHA] = 0
    return box


def _crossed_boxes(size: Size, ids: NDArray[np.int64]) -> Pixels:
    """Each id has its own colour, so the map's layout still shows."""
    width, height = size
    hues = [colorsys.hsv_to_rgb(n * _GOLDEN % 1, 0.6, 0.8) for n in range(64)]
    fills = np.array([[*(round(255 * part) for part in hue), _FILL_ALPHA] for hue in hues])
    boxes = np.empty((len(ids), height, width, 4), np.uint8)
    boxes[:] = fills[ids % len(fills), None, None]
    along = np.linspace(0, 1, max(size))
    xs, ys = np.rint(along * (width - 1)).astype(int), np.rint(along * (height - 1)).astype(int)
    boxes[:, ys, xs] = boxes[:, ys[::-1], xs] = _CROSS
    boxes[:, 0] = boxes[:, :, 0] = _CROSS
    return boxes
