"""Lights that move, and the shadows that walls cast from them."""

import math
from dataclasses import dataclass, field
from functools import lru_cache

from tilewright.draw.lighting import MAX_RADIUS, Glow
from tilewright.kernel.atlas import PackedPixels
from tilewright.kernel.sight import cast_shadows, has_opaque_bodies, opaque_bodies_near
from tilewright.model.objects import MapObject
from tilewright.model.values import Color, ColorLike, Number, Point, PointLike, as_color, as_point
from tilewright.model.world import Room
from tilewright.motion.collision_world import CollisionWorld
from tilewright.scene.actor import Actor

WARM = Color(255, 214, 150)
_USUAL_RADIUS = 4  # Cells.


_known_color = lru_cache(maxsize=1024)(as_color)


def light_color(color: ColorLike) -> Color:
    return _known_color(color if isinstance(color, (tuple, str)) else tuple(color))


@dataclass(eq=False)
class Light:
    """A lamp, for a scene's `lights`."""

    at: PointLike | Actor
    """A world position in pixels, or an actor to go with."""
    radius: Number = 64
    """How far it shines, in pixels."""
    color: ColorLike = WARM
    """The colour of its light."""
    shadows: bool = False
    """Whether walls, and all else that is opaque, block it."""
    room: Room | None = None
    """A room. If given, the lamp shines only while that room's space is shown."""
    source: MapObject | None = None
    """An object of `room` that it goes with, in place of `at`."""
    _cast: tuple[object, PackedPixels | None] | None = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        light_color(self.color)  # A wrong one is refused here, and not in some later frame.

    @property
    def _reach(self) -> int:
        """`radius` as it is drawn."""
        radius = self.radius
        return 1 if radius < 1 else MAX_RADIUS if radius > MAX_RADIUS else round(radius)

    def _position(self, collision: CollisionWorld) -> Point | None:
        """`None` if it does not shine in that space."""
        if isinstance(self.at, Actor):
            here = self.at.alive and self.at._entity.host.collision is collision
            return self.at.focus if here else None
        if self.room is not None and collision.world.rooms.get(self.room.name) is not self.room:
            return None
        if self.source is None or self.room is None:
            return as_point(self.at)
        shines = self.source.layer is not None and self.source.visible
        return self.source.rect.moved(*self.room.position).center if shines else None

    def _glow(
        self, at: Point, radius: int, collision: CollisionWorld, wall_depth: float, mip_level: int
    ) -> Glow:
        """Light goes `wall_depth` pixels into a wall, so that the wall's face shows."""
        lamp = x, y = math.floor(at[0]), math.floor(at[1])
        if not self.shadows:
            return Glow(x, y, radius, light_color(self.color), None)
        holder, plane, space = at, 0, collision.space
        if isinstance(self.at, Actor):
            holder, plane = self.at.center, self.at.plane
        bodies = has_opaque_bodies(space) and opaque_bodies_near(space, lamp, (radius, radius))
        state = lamp, radius, plane, mip_level, collision, collision.version, bodies
        if self._cast is None or self._cast[0] != state:
            mask = cast_shadows(space, lamp, holder, radius, wall_depth, plane, mip_level)
            self._cast = state, mask
        return Glow(x, y, radius, light_color(self.color), self._cast[1])


def light_of(thing: MapObject, room: Room, actor: Actor | None) -> Light | None:
    """The light that an object's keywords ask for. It goes with the object's actor, if any."""
    traits = thing.traits
    if not traits.light:
        return None
    usual = _USUAL_RADIUS * room.tilemap.grid.tile_height
    radius = usual if traits.light is True else traits.light
    color, shadows = traits.light_color or WARM, bool(traits.shadows)
    if actor is not None:
        return Light(actor, radius, color, shadows)
    return Light(thing.rect.moved(*room.position).center, radius, color, shadows, room, thing)
