"""What a view needs of a scene for one frame."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tilewright.draw.lighting import Lighting
from tilewright.draw.sprites import Sprite
from tilewright.draw.stack import Plane, Slot, Under
from tilewright.kernel.space import Flag
from tilewright.model import words
from tilewright.model.values import Color, Rect
from tilewright.scene.actor import Actor
from tilewright.scene.lights import as_color

if TYPE_CHECKING:
    from tilewright.scene.scene import Scene

_WHITE = Color(255, 255, 255)


def sprites_of(scene: Scene) -> list[Sprite]:
    """The actors, from the top of the map down."""
    sprites = []
    has_decks = bool(scene.collision.space.flags & Flag.DECK)
    actors: Any = scene.collision.bodies.values()
    for actor in actors:
        if isinstance(actor, Actor) and actor.visible and (picture := actor.picture) is not None:
            rect = actor.rect_for(picture)
            layer = actor.map_layer or _slot_of(actor, rect, has_decks)
            sprites.append((rect.bottom, actor.key, Sprite(picture, rect, layer)))
    return [sprite for *_, sprite in sorted(sprites, key=lambda each: each[:2])]


def _slot_of(actor: Actor, picture: Rect, has_decks: bool) -> Slot:
    """A deck covers a body on the ground that is beneath it, or behind it."""
    if actor.plane or not has_decks:
        return Plane.UPPER if actor.plane else None
    box = actor.rect
    behind = Rect.from_edges(picture.left, box.top, picture.right, box.bottom)
    found = actor.collision.find(Rect.around([box, behind]), Flag.DECK | Flag.STAIRS)
    if any(flags & Flag.STAIRS for flags in found.values()):
        return Plane.UPPER
    return next((Under(spot.layer) for spot in found if spot.layer is not None), None)


def lighting_of(scene: Scene, area: Rect) -> Lighting | None:
    tilemap, collision = scene.room.tilemap, scene.collision
    ambient = scene.ambient or as_color(words.value_of("ambient", tilemap.properties))
    if ambient is None or Color(*ambient[:3]) == _WHITE:
        return None
    glows = []
    for light in scene.lights:
        at, far = light.position(collision), int(light.radius) + 1
        if at is not None and area.grown(far, far).holds(*at):
            glows.append(light.glow(at, collision, tilemap.grid.tile_height / 2))
    return Lighting(Color(*ambient[:3]), glows)
