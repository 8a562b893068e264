"""`to_surface`: a tile, an object or an image as a pygame surface, for a game's own blits."""

from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pygame

from tilewright.draw import pygame_ce  # noqa: F401 (it checks which pygame this is)
from tilewright.draw.text import font_file, set_text
from tilewright.draw.tile_atlas import as_packed
from tilewright.errors import Place, quoted
from tilewright.limits import Limits
from tilewright.model.grids import Grid
from tilewright.model.icon_fits import IconFit
from tilewright.model.images import Image, Pixels
from tilewright.model.layers import ImageLayer
from tilewright.model.objects import Fonts, MapObject, Text
from tilewright.model.placement import Placement
from tilewright.model.tiles import Tile
from tilewright.model.values import Color, Point, Rect, Size

_WHITE = Color(255, 255, 255)


class _Part(NamedTuple):
    """Part of an image. Images never change, so this is a key to pixels."""

    image: Image
    area: Rect

    @classmethod
    def of(cls, tile: Tile) -> "_Part":
        return cls(*tile.tileset._source(tile.id))

    @property
    def pixels(self) -> Pixels:
        x, y, width, height = self.area
        return self.image.pixels[y : y + height, x : x + width]


# Tiles at their own size last as long as their image. Any other form may be one of endlessly many.
_plain: WeakKeyDictionary[Image, dict[object, pygame.Surface]] = WeakKeyDictionary()


def to_surface(
    source: Tile | MapObject | ImageLayer | Image,
    time_ms: float | None = None,
    *,
    grid: Grid | None = None,
    fonts: Fonts | None = None,
) -> pygame.Surface:
    """The picture of a tile, an object or an image layer, as the map shows it.

    A tile has its flips. An object also has its size, rotation and opacity, and its picture is
    centred on `thing.rect`. With `time_ms`, an animated tile shows its frame at that time. `grid`
    is for a tile that is turned on a hexagonal map, or that is drawn at the size of the cells.

    The surface is cached and shared, so `copy` it before drawing on it.
    """
    if isinstance(source, MapObject):
        return object_surface(source, time_ms, fonts)
    if isinstance(source, Tile):
        size: Point = source.size
        if grid is not None and source.tileset.render_size == "grid":
            size = grid.tile_width, grid.tile_height
        return _tile_surface(source, time_ms, size, grid, 0, _WHITE, Limits(), source.tileset.place)
    image = source.image if isinstance(source, ImageLayer) else source
    if not isinstance(image, Image):
        raise TypeError(f"expected a tile, an object or an image, not {quoted(image)}")
    if None not in (made := _plain.setdefault(image, {})):
        made[None] = _surface(image.pixels, _WHITE)
    return made[None]


def object_surface(
    thing: MapObject, time_ms: float | None, fonts: Fonts | None, tint: Color = _WHITE
) -> pygame.Surface:
    """An object's tile, text or icon, multiplied by a tint."""
    *_, top = thing.layer.lineage() if thing.layer else [None]
    tilemap = getattr(top, "owner", None)
    limits, grid = (tilemap.limits, tilemap.grid) if tilemap else (Limits(), None)
    tint = tint._replace(a=round(tint.a * min(max(thing.opacity, 0), 1)))
    box, turn = (max(round(thing.width), 1), max(round(thing.height), 1)), thing.rotation
    if thing.tile is not None:
        return _tile_surface(thing.tile, time_ms, thing.size, grid, turn, tint, limits, thing.place)
    if thing.text is not None:
        return _text(thing.text, box, font_file(thing.text, fonts), turn, tint, limits, thing.place)
    if (icon := thing.icon) is None:
        raise ValueError(f"object {quoted(thing.name or thing.id)} has no tile, text or icon")
    if thing.icon_fit is None or not all(icon.size):
        return _tile_surface(icon, time_ms, icon.size, None, 0, tint, limits, thing.place)
    limits.check("image_pixels", box[0] * box[1], thing.place, "the object's area")
    return _icon(_Part.of(icon if time_ms is None else icon.at(time_ms)), thing.icon_fit, box, tint)


def _tile_surface(
    tile: Tile,
    time_ms: float | None,
    size: Point,
    grid: Grid | None,
    degrees: float,
    tint: Color,
    limits: Limits,
    place: Place,
) -> pygame.Surface:
    part = _Part.of(tile if time_ms is None else tile.at(time_ms))
    hexagonal = grid is not None and grid.orientation == "hexagonal"
    if tint == _WHITE and not (degrees or hexagonal) and size == part.area.size:
        made = _plain.setdefault(part.image, {})
        if (key := (part.area, tile.flip_x, tile.flip_y, tile.flip_diagonal)) not in made:
            pixels = part.pixels.swapaxes(0, 1) if tile.flip_diagonal else part.pixels
            made[key] = _surface(pixels[:: 1 - 2 * tile.flip_y, :: 1 - 2 * tile.flip_x], tint)
        return made[key]
    placement = _from_corner(Placement.in_box(tile, size, hexagonal).turned(degrees))
    limits.check("image_pixels", placement.box.w * placement.box.h, place, "the picture's area")
    return _placed(part, placement, tint)


def _from_corner(placement: Placement) -> Placement:
    """With its top left on a whole pixel, so that its size does not depend on its position."""
    (ax, ay), (dx, dy) = placement.across, placement.down
    return placement._replace(center=((abs(ax) + abs(dx)) / 2, (abs(ay) + abs(dy)) / 2))


@lru_cache(maxsize=512)
def _placed(part: _Part, placement: Placement, tint: Color) -> pygame.Surface:
    return _surface(_sampled(part.pixels, placement), tint)


@lru_cache(maxsize=128)
def _icon(part: _Part, fit: IconFit, box: Size, tint: Color) -> pygame.Surface:
    return _surface(fit.apply(part.pixels, box), tint)


@lru_cache(maxsize=256)
def _text(
    text: Text, box: Size, file: str | None, degrees: float, tint: Color, limits: Limits, at: Place
) -> pygame.Surface:
    placement = _from_corner(Placement((0, 0), (box[0], 0), (0, box[1])).turned(degrees))
    limits.check("image_pixels", placement.box.w * placement.box.h, at, "the area of the text")
    return _surface(_sampled(set_text(text, box, file, limits, at), placement), tint)


def _sampled(pixels: Pixels, placement: Placement) -> Pixels:
    if not pixels.size:
        return pixels
    packed = np.ascontiguousarray(placement.apply(as_packed(pixels)))
    return packed.view(np.uint8).reshape(*packed.shape, 4)


def _surface(pixels: Pixels, tint: Color) -> pygame.Surface:
    """In the layout that `convert_alpha` gives, which needs no display this way."""
    if not pixels.size:
        return pygame.Surface((0, 0), pygame.SRCALPHA, 32)
    if tint != _WHITE:
        pixels = ((pixels * np.array(tint, np.uint16) + 127) // 255).astype(np.uint8)
    return pygame.image.frombytes(pixels[..., [2, 1, 0, 3]].tobytes(), pixels.shape[1::-1], "BGRA")
