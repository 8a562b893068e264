"""Which picture an actor shows, and where."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tilewright.draw.sprites import size_of
from tilewright.model.tiles import Tile
from tilewright.model.values import Point, Rect
from tilewright.motion.controllers import Platformer, Stepper
from tilewright.scene.poses import Poses

if TYPE_CHECKING:
    from tilewright.scene.actor import Actor

_STILL_WALKING_MS = 120  # A slow walker does not gain a pixel in every frame.


def picture_of(actor: Actor) -> Any:
    if actor.playing is not None:
        return actor.playing.frame
    image, ms = actor.image, actor.scene.time_ms
    if isinstance(image, Poses):
        image = image.frame(actor.pose or _doing(actor), actor.facing, ms)
    if isinstance(image, Tile) and image.animation:
        image = image.at(ms)
    return image


def rect_for(actor: Actor, picture: Any) -> Rect:
    width, height = (0, 0) if picture is None else size_of(picture)
    (x, y), (dx, dy), (lag_x, lag_y) = actor.rect.midbottom, actor.image_offset, lag_of(actor)
    return Rect(round(x + dx + lag_x) - width // 2, round(y + dy + lag_y) - height, width, height)


def lag_of(actor: Actor) -> Point:
    """From the box to the picture, while that glides between cells."""
    controller = actor.steered_by
    return controller.lag if isinstance(controller, Stepper) else (0, 0)


def is_moving(actor: Actor) -> bool:
    since_ms: float = actor.scene.time_ms - actor.state.moved_at
    return since_ms < _STILL_WALKING_MS or any(lag_of(actor))


def _doing(actor: Actor) -> str:
    if isinstance(controller := actor.steered_by, Platformer):
        if controller.climbing:
            return "climb"
        if not actor.on_ground:
            return "swim" if actor.in_water else "jump"
    return "walk" if is_moving(actor) else "idle"
