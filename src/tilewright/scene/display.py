"""What a view needs of a scene for one frame."""

import math
from collections.abc import Iterable
from operator import itemgetter

from tilewright.draw.lighting import Lighting
from tilewright.draw.sprites import Sprite
from tilewright.draw.stack import Plane, Slot, Under
from tilewright.kernel.space import Flag
from tilewright.model.values import Color, Point, Rect
from tilewright.model.world import Room
from tilewright.motion.layer_colliders import Collider
from tilewright.scene.actor import Actor, Entity, Spot, spot_of
from tilewright.scene.game_state import GameState
from tilewright.scene.lights import light_color
from tilewright.scene.rooms import Rooms
from tilewright.scene.zone import Zone

_WHITE = Color(255, 255, 255)


class Display:
    """A scene as a view sees it: sprites, lights, and what is under the pointer."""

    def __init__(self, state: GameState, rooms: Rooms) -> None:
        self._state, self._rooms = state, rooms

    @property
    def teleport_count(self) -> int:
        return self._state.teleport_count

    @property
    def _zone(self) -> Zone:
        return self._rooms.zone_of(self._state.room)

    def reveal(self, rooms: Iterable[Room]) -> None:
        """Rooms that come into sight get their actors, and lose their scaffolding."""
        for room in rooms:
            self._rooms.populate(room)

    def is_own(self, sprite: object) -> bool:
        return isinstance(sprite, Actor) and sprite._entity.host in self._rooms.zones

    def sprites(self, area: Rect) -> list[Sprite]:
        """The actors that reach into an area, from the top of the map down."""
        collision, shown = self._zone.collision, []
        has_decks = bool(collision.space.flags & Flag.DECK)
        for entity in list(collision.bodies.values()):
            if not isinstance(entity, Entity) or not (actor := entity.actor).visible:
                continue
            picture = actor.picture
            if picture is not None and (rect := entity.rect_for(picture)).overlap(area):
                layer = actor.map_layer or _slot_of(entity, rect, has_decks)
                shown.append(((rect.bottom, entity.key), Sprite(picture, rect, layer)))
        return [sprite for _, sprite in sorted(shown, key=itemgetter(0))]

    def lighting(self, area: Rect) -> Lighting | None:
        state, tilemap, collision = self._state, self._state.room.tilemap, self._zone.collision
        asked = state.ambient or tilemap.traits.ambient
        ambient = Color(*light_color(asked)[:3]) if asked else _WHITE
        if ambient == _WHITE:
            return None
        glows, (left, top, right, bottom) = [], area.edges
        wall_depth = tilemap.grid.tile_height / 2
        for light in list(state.lights):
            at, reach = light._position(collision), light._reach
            if at is None:
                continue
            # Not `area.grown(...).holds(...)`, whose new Rect for every lamp shows in a profile.
            if left - reach <= at[0] < right + reach and top - reach <= at[1] < bottom + reach:
                glows.append(light._glow(at, collision, wall_depth))
        return Lighting(ambient, glows)

    def spots_at(self, point: Point) -> list[Spot]:
        """What has a behaviour at a world position, the uppermost first."""
        zone, pixel = self._zone, Rect(math.floor(point[0]), math.floor(point[1]), 1, 1)
        actors = [each for each in zone.actors if each.source and each.image_rect.overlap(pixel)]
        found = zone.collision.find(pixel, Flag.TRIGGER)
        return [*(actor.spot for actor in actors), *map(spot_of, reversed(found))]


def _slot_of(entity: Entity, picture: Rect, has_decks: bool) -> Slot:
    """A deck covers a body on the ground that is beneath it, or behind it."""
    if entity.plane or not has_decks:
        return Plane.UPPER if entity.plane else None
    box = entity.rect
    behind = Rect.from_edges(picture.left, box.top, picture.right, box.bottom)
    found = entity.host.collision.find(Rect.around([box, behind]), Flag.DECK | Flag.STAIRS)
    if any(flags & Flag.STAIRS for flags in found.values()):
        return Plane.UPPER
    layers = (each.layer for each in found if isinstance(each, Collider) and each.layer)
    return next(map(Under, layers), None)
