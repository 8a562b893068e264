"""What a view needs of a scene for one frame."""

import math
from collections.abc import Iterable

from tilewright.draw.fog_pass import FogCover
from tilewright.draw.lighting import Lighting
from tilewright.draw.room_camera import Moment
from tilewright.draw.sprites import SpriteList, size_of
from tilewright.draw.targets import CameraTarget
from tilewright.kernel.lock import locked
from tilewright.kernel.space import Flag
from tilewright.model.values import Color, Point, Rect
from tilewright.model.world import Room
from tilewright.scene.actor import Actor, Spot, spot_of
from tilewright.scene.actor_sprites import sprites_in
from tilewright.scene.fog import Fog
from tilewright.scene.game_state import GameState
from tilewright.scene.interpolation import Interpolation
from tilewright.scene.lights import light_color
from tilewright.scene.rooms import Rooms
from tilewright.scene.zone import Zone

_WHITE = Color(255, 255, 255)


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
        self._interpolation.step_ms = ms
        if self._interpolation.is_wanted:
            self._interpolation.record(self._zone)

    def time_at(self, alpha: float) -> float:
        """The clock, that share of the way through the last update."""
        self._interpolation.is_wanted |= alpha != 1
        return self._state.time_ms - (1 - alpha) * self._interpolation.step_ms

    def target_of(self, thing: object, moment: Moment) -> CameraTarget | None:
        """Where a camera finds one of its actors; `None` for anything else."""
        if not isinstance(thing, Actor) or not self.is_own(thing):
            return None
        (x, y), offset = thing.center, self._interpolation.offset_of(thing._entity, moment)
        corner = _picture_corner(thing, offset)
        return CameraTarget((x + offset[0], y + offset[1]), corner)

    @locked
    def sprites(self, area: Rect, moment: Moment) -> SpriteList | None:
        """The actors that reach into an area, from the top of the map down."""
        zone, grid = self._zone, self._state.room.tilemap.grid
        (positions := self._interpolation.positions_in(zone)).set_moment(*moment)
        return sprites_in(zone, area, positions, self._fog, grid.tile_height)

    def lighting(self, area: Rect, moment: Moment, mip_level: int) -> Lighting | None:
        state, tilemap = self._state, self._state.room.tilemap
        asked = tilemap.traits.ambient if state.ambient is None else state.ambient
        ambient = _WHITE if asked is None else Color(*light_color(asked)[:3])
        if ambient == _WHITE:
            return None
        glows, (left, top, right, bottom) = [], area.edges
        wall_depth, period = tilemap.grid.tile_height / 2, tilemap._period
        (collision := self._zone.collision).refresh()
        for light in list(state.lights):
            if (at := light._position(collision)) is None:
                continue
            if isinstance(light.at, Actor):
                if self._fog._hides(light.at):
                    continue
                if moment.alpha != 1 and (target := self.target_of(light.at, moment)):
                    at = target.center
            reach = light._reach
            if period:
                for dx, dy in period.shifts((*at, 1, 1), area.grown(reach, reach)):
                    glow = light._glow(at, reach, collision, wall_depth, mip_level)
                    glows.append(glow._replace(x=glow.x + dx, y=glow.y + dy))
            # Not `area.grown(...).holds(...)`, whose new Rect for every lamp shows in a profile.
            elif left - reach <= at[0] < right + reach and top - reach <= at[1] < bottom + reach:
                glows.append(light._glow(at, reach, collision, wall_depth, mip_level))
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


def _picture_corner(actor: Actor, offset: Point) -> Point:
    """That of `image_rect`, with an offset from the box in place of its whole pixels of lag."""
    width, height = (0, 0) if (picture := actor.picture) is None else size_of(picture)
    state, (dx, dy) = actor._entity.state, actor.image_offset
    x = round(state.x + state.width // 2 + dx) - width // 2
    y = round(state.y + state.height + dy) - height
    return x + offset[0], y + offset[1]
