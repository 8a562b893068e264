"""Lights that move, and the shadows that walls cast from them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilewright.draw.lighting import MAX_RADIUS, Glow
from tilewright.formats.nodes import parse_color
from tilewright.model import words
from tilewright.model.objects import MapObject
from tilewright.model.values import Color, Point
from tilewright.model.world import Room
from tilewright.motion.bodies import Body
from tilewright.motion.collision import Collision
from tilewright.motion.sight import cast_many

WARM = Color(255, 214, 150)


def as_color(value: Any) -> Color | None:
    """A colour property, text such as `#304060`, or three numbers."""
    if isinstance(value, list | tuple) and len(value) in (3, 4):
        are_bytes = all(type(each) is int and 0 <= each <= 255 for each in value)
        return Color(*value) if are_bytes else None
    return parse_color(value)


def shining(color: Sequence[float] | str) -> Color:
    """A colour given in code. A flicker or a fade may take a channel out of range."""
    return _shining(color if isinstance(color, str) else tuple(color))


@lru_cache(maxsize=1024)
def _shining(color: tuple[float, ...] | str) -> Color:
    if not isinstance(color, str) and len(color) in (3, 4):
        return Color(*(round(min(max(channel, 0), 255)) for channel in color))
    if parsed := parse_color(color):
        return parsed
    raise ValueError(f'the colour of light is (red, green, blue) or "#RRGGBB", not {color!r}')


@dataclass(eq=False)
class Light:
    """`at` is a world position, or an actor to go with. With `shadows`, walls block it."""

    at: Point | Body
    radius: float = 64
    color: Sequence[float] | str = WARM
    shadows: bool = False
    room: Room | None = None
    """If given, it shines only while that room's space is shown."""
    source: MapObject | None = None
    """An object of `room` that it goes with, in place of `at`."""
    _cast: tuple[object, NDArray[np.float64]] | None = field(default=None, init=False, repr=False)

    @classmethod
    def of(cls, thing: MapObject, room: Room, actor: Body | None) -> Light | None:
        """From the words `light` (a radius, or true), `light_color` and `shadows`."""
        radius = words.value_of("light", thing.properties)
        if not words.marked("light", thing.properties, thing.class_name):
            return None
        if type(radius) not in (int, float) or not 0 < radius < math.inf:
            radius = 4 * room.tilemap.grid.tile_height
        color = as_color(words.value_of("light_color", thing.properties)) or WARM
        shadows = bool(words.marked("shadows", thing.properties))
        if actor is not None:
            return cls(actor, radius, color, shadows)
        return cls(thing.rect.moved(*room.position).center, radius, color, shadows, room, thing)

    @property
    def reach(self) -> int:
        """`radius` as it is drawn."""
        radius = self.radius
        return round(1 if radius < 1 else MAX_RADIUS if radius > MAX_RADIUS else radius)

    def position(self, collision: Collision) -> Point | None:
        """`None` if it does not shine in that space."""
        if isinstance(self.at, Body):
            here = self.at.alive and self.at.collision is collision
            return getattr(self.at, "focus", self.at.center) if here else None
        if self.room is not None and collision.world.rooms.get(self.room.name) is not self.room:
            return None
        if self.source is None or self.room is None:
            return self.at
        shines = self.source.layer is not None and self.source.visible
        return self.source.rect.moved(*self.room.position).center if shines else None

    def glow(self, at: Point, collision: Collision, wall_depth: float) -> Glow:
        """Light goes `wall_depth` pixels into a wall, so that the wall's face shows."""
        x, y, radius = math.floor(at[0]), math.floor(at[1]), self.reach
        if not self.shadows:
            return Glow(x, y, radius, shining(self.color), None)
        plane = self.at.plane if isinstance(self.at, Body) else 0
        collision.refresh()
        state = x, y, radius, plane, collision, collision.version
        if self._cast is None or self._cast[0] != state:
            angles = (np.arange(rays := min(6 * radius, 720)) + 0.5) * (math.tau / rays)
            ends = np.column_stack([x + radius * np.cos(angles), y + radius * np.sin(angles)])
            depths = cast_many(collision, (x + 0.01, y + 0.01), ends, plane) * radius + wall_depth
            self._cast = state, depths
        return Glow(x, y, radius, shining(self.color), self._cast[1])
