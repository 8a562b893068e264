"""What a view needs of a scene for one frame."""

import math
from collections.abc import Iterable, Iterator
from operator import itemgetter

from tilewright.draw.fog_pass import FogCover
from tilewright.draw.lighting import Lighting
from tilewright.draw.places import Plane, Slot, Under
from tilewright.draw.room_camera import Moment
from tilewright.draw.sprites import ImageLike, Sprite, size_of
from tilewright.draw.targets import CameraTarget
from tilewright.kernel.space import Flag
from tilewright.model.values import Color, Point, Rect
from tilewright.model.world import Room
from tilewright.motion.layer_colliders import Collider
from tilewright.scene.actor import Actor, Entity, Spot, spot_of
from tilewright.scene.fog import Fog
from tilewright.scene.game_state import GameState
from tilewright.scene.interpolation import Interpolation
from tilewright.scene.lights import light_color
from tilewright.scene.rooms import Rooms
from tilewright.scene.zone import Zone

_WHITE = Color(255, 255, 255)
_IN_PLACE = [(0, 0)]


class Display:
    """A scene as a view sees it: sprites, lights, and what is under the pointer."""

    def __init__(self, state: GameState, rooms: Rooms, fog: Fog) -> None:
        self._state, self._rooms, self._fog = state, rooms, fog
        self._interpolation = Interpolation()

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

    @property
    def hero(self) -> Actor | None:
        return self._state.hero

    def fog(self) -> FogCover | None:
        return self._fog._cover()

    def hides(self, thing: object) -> bool:
        """Whether a thing is an actor that is elsewhere, or that the last `fog` hides."""
        if not isinstance(thing, Actor):
            return False
        return not thing.alive or thing._entity.host is not self._zone or self._fog._hides(thing)

    def note_update(self, ms: float) -> None:
        self._interpolation.record(ms, self._entities())

    def time_at(self, alpha: float) -> float:
        """The clock, that share of the way through the last update."""
        self._interpolation.is_wanted |= alpha != 1
        return self._state.time_ms - (1 - alpha) * self._interpolation.step_ms

    def target_of(self, thing: object, moment: Moment) -> CameraTarget | None:
        """Where a camera finds one of its actors; `None` for anything else."""
        if not isinstance(thing, Actor) or not self.is_own(thing):
            return None
        (x, y), offset = thing.center, self._interpolation.offset_of(thing._entity, moment)
        corner = _picture_box(thing._entity, thing.picture, offset)[:2]
        return CameraTarget((x + offset[0], y + offset[1]), corner)

    def sprites(self, area: Rect, moment: Moment) -> list[Sprite]:
        """The actors that reach into an area, from the top of the map down."""
        self._zone.unpark(area)
        has_decks, shown = bool(self._zone.collision.space.flags & Flag.DECK), []
        (left, top, right, bottom), fog = area.edges, self._fog
        period = self._state.room.tilemap._period
        for entity in self._entities():
            if not (actor := entity.actor).visible or (picture := actor.picture) is None:
                continue
            offset = self._interpolation.offset_of(entity, moment)
            x, y, width, height = _picture_box(entity, picture, offset)
            if period:
                shifts = period.shifts((x, y, width, height), area)
            elif x < right and y < bottom and x + width > left and y + height > top:
                shifts = _IN_PLACE
            else:
                continue
            if shifts:
                if fog.enabled and fog._hides(actor):
                    continue
                level = None
                if fog.enabled and height > self._state.room.tilemap.grid.tile_height:
                    level = fog._level(actor.room, *actor.cell)
                layer = actor.map_layer or _slot_of(entity, picture, has_decks)
                if entity.source is not None:  # A sprite stands on the bottom of its rect.
                    height += entity.source.traits.sort_offset or 0
                for dx, dy in shifts:
                    sprite = Sprite(picture, (x + dx, y + dy, width, height), layer, level)
                    shown.append(((y + dy + height, entity.key), sprite))
        return [sprite for _, sprite in sorted(shown, key=itemgetter(0))]

    def lighting(self, area: Rect, moment: Moment) -> Lighting | None:
        state, tilemap, collision = self._state, self._state.room.tilemap, self._zone.collision
        asked = state.ambient or tilemap.traits.ambient
        ambient = Color(*light_color(asked)[:3]) if asked else _WHITE
        if ambient == _WHITE:
            return None
        glows, (left, top, right, bottom) = [], area.edges
        wall_depth, period = tilemap.grid.tile_height / 2, tilemap._period
        for light in list(state.lights):
            at, reach = light._position(collision), light._reach
            if at is None or (isinstance(light.at, Actor) and self._fog._hides(light.at)):
                continue
            if moment.alpha != 1 and (target := self.target_of(light.at, moment)):
                at = target.center
            if period:
                for dx, dy in period.shifts((*at, 1, 1), area.grown(reach, reach)):
                    glow = light._glow(at, collision, wall_depth)
                    glows.append(glow._replace(x=glow.x + dx, y=glow.y + dy))
            # Not `area.grown(...).holds(...)`, whose new Rect for every lamp shows in a profile.
            elif left - reach <= at[0] < right + reach and top - reach <= at[1] < bottom + reach:
                glows.append(light._glow(at, collision, wall_depth))
        return Lighting(ambient, glows)

    def spots_at(self, point: Point) -> list[Spot]:
        """What has a behaviour at a world position, the uppermost first."""
        zone, pixel = self._zone, Rect(math.floor(point[0]), math.floor(point[1]), 1, 1)
        overlaps = zone.collision.overlaps
        actors = [each for each in zone.actors if each.source and overlaps(each.image_rect, pixel)]
        self._fog._refresh()
        actors = [each for each in actors if not self._fog._hides(each)]
        found = zone.collision.find(pixel, Flag.TRIGGER)
        return [*(actor.spot for actor in actors), *map(spot_of, reversed(found))]

    def _entities(self) -> Iterator[Entity]:
        yield from list(self._zone.shown)


def _picture_box(
    entity: Entity, picture: ImageLike | None, offset: Point
) -> tuple[float, float, float, float]:
    """`image_rect`, with an offset from the box in place of its whole pixels of lag."""
    width, height = (0, 0) if picture is None else size_of(picture)
    state, (dx, dy) = entity.state, entity.actor._image_offset
    x = round(state.x + state.width // 2 + dx) - width // 2
    y = round(state.y + state.height + dy) - height
    return x + offset[0], y + offset[1], width, height


def _slot_of(entity: Entity, image: ImageLike, has_decks: bool) -> Slot:
    """A deck covers a body on the ground that is beneath it, or behind it."""
    if entity.plane or not has_decks:
        return Plane.UPPER if entity.plane else None
    box, picture = entity.rect, entity.rect_for(image)
    behind = Rect.from_edges(picture.left, box.top, picture.right, box.bottom)
    found = entity.host.collision.find(Rect.around([box, behind]), Flag.DECK | Flag.STAIRS)
    if any(flags & Flag.STAIRS for flags in found.values()):
        return Plane.UPPER
    layers = (each.layer for each in found if isinstance(each, Collider) and each.layer)
    return next(map(Under, layers), None)
