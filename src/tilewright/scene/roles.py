"""Which objects become actors, and what their words make of them."""

from collections.abc import Container
from functools import lru_cache
from typing import Any

import numpy as np

from tilewright.draw.sprites import pixels_of
from tilewright.kernel.space import Flag
from tilewright.model import words
from tilewright.model.images import Image
from tilewright.model.objects import MapObject
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tile
from tilewright.model.values import Cell, Rect
from tilewright.model.world import Room
from tilewright.motion.bodies import MAX_SIDE
from tilewright.motion.marks import has_handlers, marks_of, marks_of_layer
from tilewright.motion.movement import start_of
from tilewright.scene.actor import Actor
from tilewright.scene.poses import Poses

_FACINGS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
_ACTOR_CLASSES = ("actor", "npc")


def patrol_of(thing: MapObject) -> Any:
    """Its `patrol`, unless that is a number or a switch, as another game's may be."""
    value = words.value_of("patrol", thing.properties)
    return None if type(value) in (bool, int, float, dict) else value


def acting_objects(tilemap: TileMap, classes: Container[str] = ()) -> list[MapObject]:
    """`classes` are the game's own, as `plain` words."""

    def acts(thing: MapObject) -> bool:
        if (said := words.marked("actor", thing.properties, thing.class_name)) is not None:
            return said
        kind = words.plain(thing.class_name)
        return bool(kind in classes or kind in _ACTOR_CLASSES or patrol_of(thing) or thing.icon)

    start = start_of(tilemap)
    return [thing for thing in tilemap.objects if thing is not start and acts(thing)]


def cast_as(actor: Actor, thing: MapObject, room: Room, side_view: bool) -> None:
    layer, properties = thing.layer, thing.properties
    assert layer is not None
    actor.name, actor.class_name, actor.source = thing.name, thing.class_name, thing
    actor.properties, actor.visible = dict(properties), thing.visible and layer.shown
    if thing.tile:
        (x, y), (to_x, to_y) = box_of(thing, room).midbottom, thing.rect.midbottom
        actor.image_offset = to_x - x, to_y - y

    marks = marks_of_layer(layer) | marks_of(properties, thing.class_name)
    shapes_block = bool(thing.tile and thing.tile.shapes and not marks.get("on_enter"))
    actor.solid = "one_way" if marks.get("one_way") else marks.get("solid", shapes_block)
    actor.plane = marks.get("upper", 0)
    actor.swims = bool(words.marked("swims", properties))
    is_platform = words.marked("platform", properties, thing.class_name)
    actor.ghost = bool(is_platform or words.marked("ghost", properties))
    if is_platform and "solid" not in marks and not actor.solid:
        actor.solid = "one_way"
    actor.facing = _FACINGS.get(words.plain(str(words.value_of("facing", properties))), (0, 1))
    if has_handlers(marks):
        actor.mark_as_trigger()
    if side_view and not actor.is_platform:
        actor.state.stops &= ~Flag.ONE_WAY  # A route is followed as drawn.


def image_of(thing: MapObject) -> Any:
    tile = thing.tile or thing.icon
    if tile is None:
        return None
    width, height = (min(max(round(side), 1), MAX_SIDE) for side in thing.size)
    if thing.tile is None or (width, height) == tile.size:
        return Poses.of_tile(tile) or tile
    return _stretched(tile, (width, height))


@lru_cache(maxsize=16)
def _stretched(tile: Tile, size: Cell) -> Image | None:
    pixels = pixels_of(tile)
    return Image(resized(pixels, size)) if pixels.size else None


def resized(pixels: Any, size: Cell) -> Any:
    """By the nearest pixel."""
    rows = (np.arange(size[1]) + 0.5) * pixels.shape[0] // size[1]
    columns = (np.arange(size[0]) + 0.5) * pixels.shape[1] // size[0]
    return pixels[np.ix_(rows.astype(int), columns.astype(int))]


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
