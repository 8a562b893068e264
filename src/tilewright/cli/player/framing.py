"""How the camera first looks at a map."""

import math

from tilewright.draw.view import View
from tilewright.model import words
from tilewright.model.values import Cell, Point
from tilewright.model.world import World

_CELLS_HIGH = 15  # About what a console game shows.
_START_WORDS = ("start", "player", "playerstart", "spawn", "hero")


def start_of(world: World) -> Point:
    """Where an object marks the start, else the middle of the first room."""
    room = world.start
    for thing in room.tilemap.objects:
        if {words.plain(thing.name), words.plain(thing.class_name)} & set(_START_WORDS):
            return thing.rect.moved(*room.position).center
    return room.rect.center


def frame(view: View, size: Cell, zoom: float | None) -> None:
    tile_height = view.world.start.tilemap.grid.tile_height
    fit = size[1] / _CELLS_HIGH / tile_height
    if view.world.start.tilemap.grid.orientation != "orthogonal":
        fit /= 2
    view.size = size
    view.zoom = zoom or (
        min(round(fit), 4) if fit >= 0.7 else 2 ** round(math.log2(max(fit, 0.01)))
    )
    view.center = start_of(view.world)
    view.pan(0, 0)
