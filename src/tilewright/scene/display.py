"""What a view needs of a scene for one frame."""

from __future__ import annotations

import math
from collections.abc import Iterable
from operator import itemgetter
from typing import TYPE_CHECKING

from tilewright.draw.lighting import Lighting
from tilewright.draw.sprites import Sprite
from tilewright.draw.stack import Plane, Slot, Under
from tilewright.kernel.space import Flag
from tilewright.model import words
from tilewright.model.values import Color, Point, Rect
from tilewright.model.world import Room
from tilewright.motion.spots import Spot
from tilewright.scene import looks
from tilewright.scene.actor import Actor
from tilewright.scene.lights import as_color, shining

if TYPE_CHECKING:
    from tilewright.scene.scene import Scene

_WHITE = Color(255, 255, 255)


class Display:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self.cuts = 0
        """Rises whenever the hero jumps to somewhere else."""

    def reveal(self, rooms: Iterable[Room]) -> None:
        """Rooms that come into sight get their actors, and lose their scaffolding."""
        for room in rooms:
            self._scene.rooms.furnish(room)

    def is_own(self, sprite: object) -> bool:
        return isinstance(sprite, Actor) and sprite.scene is self._scene

    def sprites(self, area: Rect) -> list[Sprite]:
        """The actors that reach into an area, from the top of the map down."""
        collision, shown = self._scene.collision, []
        has_decks = bool(collision.space.flags & Flag.DECK)
        for actor in list(collision.bodies.values()):
            if not isinstance(actor, Actor) or not actor.visible:
                continue
            picture = looks.picture_of(actor)
            if picture is not None and (rect := looks.rect_for(actor, picture)).overlap(area):
                layer = actor.map_layer or _slot_of(actor, rect, has_decks)
                shown.append(((rect.bottom, actor.key), Sprite(picture, rect, layer)))
        return [sprite for _, sprite in sorted(shown, key=itemgetter(0))]

    def lighting(self, area: Rect) -> Lighting | None:
        scene = self._scene
        tilemap, collision = scene.tilemap, scene.collision
        asked = scene.ambient or as_color(words.value_of("ambient", tilemap.properties))
        ambient = Color(*shining(asked)[:3]) if asked else _WHITE
        if ambient == _WHITE:
            return None
        glows, (left, top, right, bottom) = [], area.edges
        wall_depth = tilemap.grid.tile_height / 2
        for light in list(scene.lights):
            at, reach = light.position(collision), light.reach
            if at is None:
                continue
            # Not `area.grown(...).holds(...)`, whose new Rect for every lamp shows in a profile.
            if left - reach <= at[0] < right + reach and top - reach <= at[1] < bottom + reach:
                glows.append(light.glow(at, collision, wall_depth))
        return Lighting(ambient, glows)

    def spots_at(self, point: Point) -> list[Spot]:
        """What has a behaviour at a world position, the uppermost first."""
        scene, pixel = self._scene, Rect(math.floor(point[0]), math.floor(point[1]), 1, 1)
        actors = [each for each in scene.actors if each.source and each.image_rect.overlap(pixel)]
        found = scene.collision.find(pixel, Flag.TRIGGER)
        return [*(actor.spot for actor in actors), *reversed(found)]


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
