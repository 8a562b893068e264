"""What an object's keywords, tile and shapes make of its actor."""

from collections.abc import Callable, Hashable
from typing import TypeVarTuple
from weakref import WeakValueDictionary

import numpy as np

from tilewright.draw.sprites import pixels_of
from tilewright.kernel.space import Flag
from tilewright.model.icon_fits import FittedIcon, IconFit
from tilewright.model.images import Image
from tilewright.model.objects import MapObject
from tilewright.model.snapshots import copy_value
from tilewright.model.tiles import Tile
from tilewright.model.values import Rect, Size
from tilewright.model.world import Room
from tilewright.motion.bodies import MAX_SIDE, check_position
from tilewright.scene.actor import Entity, Host
from tilewright.scene.poses import ActorImage, Poses, revision_of

_Rest = TypeVarTuple("_Rest")

# Actors that look alike must have the same image, to be drawn in bulk.
_in_use: WeakValueDictionary[Hashable, Image] = WeakValueDictionary()


def build(entity: Entity, thing: MapObject, room: Room, zone: Host, side_view: bool) -> None:
    """Put an object's actor in its place, with all that the object says of it."""
    actor, state, layer, own = entity.actor, entity.state, thing.layer, thing.traits
    box = box_of(thing, room)
    placed = box.moved(*room.position)
    check_position(placed.x, placed.y)
    state.x, state.y, state.width, state.height = placed
    entity.enter(zone)
    entity.set_image(image_of(thing))
    entity.checkpoint = room, placed.midbottom
    actor.name, actor.class_name = thing.name, thing.class_name
    actor.groups = thing.class_name or ()
    actor.properties = copy_value(dict(thing.properties))
    actor.visible = thing.visible and (layer is None or layer.shown)
    if thing.tile:
        (x, y), (to_x, to_y) = box.midbottom, thing.rect.midbottom
        actor.image_offset = to_x - x, to_y - y
    elif thing.icon and (fit := _fit_of(thing)):
        area = fit.area(thing.icon.tileset.nominal_size(thing.icon.id), _size_of(thing))
        (x, y), (to_x, to_y) = box.midbottom, area.moved(*thing.rect.topleft).midbottom
        actor.image_offset = to_x - x, to_y - y

    traits = own.over(layer.content_traits) if layer else own
    shapes_block = bool(thing.tile and thing.tile.shapes and not traits.on_enter)
    if traits.one_way or (own.platform and traits.solid is None and not shapes_block):
        actor.solid = "one_way"
    else:
        actor.solid = shapes_block if traits.solid is None else traits.solid
    actor.plane, actor.facing = traits.plane or 0, own.facing or (0, 1)
    actor.swims, actor.ghost = bool(own.swims), bool(own.platform or own.ghost)
    if traits.opaque:
        actor.opaque = True
    if traits.handlers:
        entity.set_flags(entity.state.flags | Flag.TRIGGER)
    if side_view and not actor.is_platform:
        entity.set_passes(Flag.ONE_WAY, True)  # A route is followed as drawn.


def image_of(thing: MapObject) -> ActorImage | None:
    """An object's tile or icon, at the size that the map shows it."""
    tile = thing.tile or thing.icon
    if tile is None:
        return None
    width, height = _size_of(thing)
    if fit := _fit_of(thing):
        return _fitted(tile, fit, (width, height))
    if thing.tile is None or (width, height) == tile.size:
        return Poses.of_tile(tile) or tile
    if not all(tile.size):
        return None
    return _shared(_stretched, tile, (width, height))


def _size_of(thing: MapObject) -> Size:
    width, height = (min(max(round(side), 1), MAX_SIDE) for side in thing.size)
    return width, height


def _fit_of(thing: MapObject) -> IconFit | None:
    """An icon that moves keeps its own size, since a fitted picture is still."""
    icon = None if thing.tile else thing.icon
    if thing.icon_fit is None or icon is None or icon.animation or icon.traits.pose:
        return None
    return thing.icon_fit


def _shared(make: Callable[[Tile, *_Rest], Image], tile: Tile, *rest: *_Rest) -> Image:
    if (image := _in_use.get(key := (tile, revision_of(tile.tileset), *rest))) is None:
        _in_use[key] = image = make(tile, *rest)
    return image


def _fitted(icon: Tile, fit: IconFit, size: Size) -> Tile | Image:
    own = icon.tileset.nominal_size(icon.id)
    is_whole = fit.mode in ("FitInside", "FullSizeCropped", "FullSizeUncropped")
    if is_whole and fit.area(own, size).size == own:
        return icon
    return _shared(FittedIcon, icon, fit, size)


def _stretched(tile: Tile, size: Size) -> Image:
    """By the nearest pixel."""
    pixels = pixels_of(tile)
    rows = (np.arange(size[1]) + 0.5) * pixels.shape[0] // size[1]
    columns = (np.arange(size[0]) + 0.5) * pixels.shape[1] // size[0]
    return Image(pixels[np.ix_(rows.astype(int), columns.astype(int))])


def box_of(thing: MapObject, room: Room) -> Rect:
    """Round its tile's shapes if it has any, else its own box; a point has half a cell."""
    rect, tile = thing.rect, thing.tile
    if tile and tile.shapes and all(tile.size):
        rect = _around_shapes(tile, rect).overlap(rect) or rect
    if not (rect.w and rect.h):
        grid = room.tilemap.grid
        width, height = max(grid.tile_width // 2, 1), max(grid.tile_height // 2, 1)
        rect = Rect(rect.centerx - width // 2, rect.bottom - height, width, height)
    return Rect(rect.x, rect.y, min(rect.w, MAX_SIDE), min(rect.h, MAX_SIDE))


def _around_shapes(tile: Tile, drawn: Rect) -> Rect:
    xs, ys = zip(*(point for shape in tile.shapes for point in tile.outline_of(shape)), strict=True)
    left, top, right, bottom = min(xs), min(ys), max(xs), max(ys)
    width, height = tile.size
    if tile.flip_x:
        left, right = width - right, width - left
    if tile.flip_y:
        top, bottom = height - bottom, height - top
    across, down = drawn.w / width, drawn.h / height
    edges = left * across, top * down, right * across, bottom * down
    return Rect.from_edges(*map(round, edges)).moved(*drawn.topleft)
