"""A camera on a map, drawing to pygame surfaces."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, cast

import numpy as np
import pygame

from tilewright.draw.camera import Camera
from tilewright.draw.draw_list import Stacks
from tilewright.draw.frame_builder import FrameBuilder
from tilewright.draw.painters import premultiplied
from tilewright.draw.pygame_ce import ColorLike
from tilewright.draw.surfaces import Presenter
from tilewright.draw.targets import CameraTarget, Followable, Followed
from tilewright.draw.viewport import Viewport, mip_level_for, parallax_shift
from tilewright.kernel.compose import Frame, Pass
from tilewright.limits import MAX_COORDINATE
from tilewright.model.cell_layer import CellLayer
from tilewright.model.keywords import Transition
from tilewright.model.layers import Layer
from tilewright.model.objects import Fonts
from tilewright.model.periods import Period
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.values import (
    Cell,
    Color,
    Number,
    Point,
    PointLike,
    Rect,
    RectLike,
    SizeLike,
    as_point,
    as_rect,
)
from tilewright.model.world import Room, RoomCell, World
from tilewright.model.wrapping import period_in_cells

if TYPE_CHECKING:  # A view of a plain map starts sooner without these.
    from tilewright.draw.camera_zones import CameraZone, CameraZones
    from tilewright.draw.room_camera import RoomCamera, SceneLike
    from tilewright.draw.sprite_reader import SpriteReader
    from tilewright.draw.sprites import ActorLike, SpriteLike, SpriteList
    from tilewright.draw.text_sprites import TextSprites

_NO_SPRITES = ()
_OPAQUE = 0xFF00_0000
_STARTED = time.monotonic()  # One clock, so that views side by side animate in step.


def _pixel_center(point: Point) -> Point:
    """A zoomed pixel belongs wholly to one cell, even where a slanting edge crosses it."""
    return (point[0] + 1e-6) // 1 + 0.5, (point[1] + 1e-6) // 1 + 0.5


class View(Camera):
    """A camera that draws a map, world or scene. It takes its size from the surface."""

    def __init__(
        self,
        source: TileMap | World | SceneLike,
        zoom: Number = 1,
        follow: Followed = None,
        *,
        dead_zone: SizeLike = (0, 0),
        smoothing_ms: float = 0,
        look_ahead: PointLike = (0, 0),
        clamp: bool | RectLike = True,
        ease_ms: float = 400,
        margin: float = 48,
        min_zoom: float = 1 / 4096,
        pixel_snap: bool = False,
        background: ColorLike | None = None,
        clear: bool = True,
        transition: Transition | None = None,
        text: bool = False,
        fonts: Fonts | None = None,
    ) -> None:
        super().__init__(
            zoom,
            follow,
            dead_zone=dead_zone,
            smoothing_ms=smoothing_ms,
            look_ahead=look_ahead,
            clamp=clamp,
            ease_ms=ease_ms,
            margin=margin,
            min_zoom=min_zoom,
            pixel_snap=pixel_snap,
        )
        self.source: TileMap | World | SceneLike = source
        """The map, world or scene that it shows."""
        self._rooms: RoomCamera | None = None
        if isinstance(source, TileMap | World) or not hasattr(source, "_display"):
            self._builder = FrameBuilder(World.of(source), live=True)  # type: ignore[arg-type]
        else:
            from tilewright.draw.overlays import Overlays
            from tilewright.draw.room_camera import RoomCamera

            self._rooms, self._overlays = RoomCamera(source, transition), Overlays()
            self._builder = FrameBuilder(source.world, True, source.hidden)
        self._builders = {self._builder.world: self._builder}
        self._laps = 0, 0  # From the followed thing to the copy of it that the camera is on.
        self._zones: dict[Room, CameraZones] = {}
        self._drawn: tuple[object, Viewport] | None = None  # The last frame's, and what it was for.
        self.background: ColorLike | None = background
        """The colour under the layers. By default the map's own, over black."""
        self.clear: bool = clear
        """Whether there is a background. If not, the map is drawn over what the surface holds."""
        self.text: bool = text
        """Whether the map's text objects are drawn."""
        self.fonts: Fonts | None = fonts
        """A font file for each of their families. Any other is looked for on the system."""
        self._texts: dict[Room, TextSprites] = {}
        self.topleft = self.room.rect.topleft
        self._presenter = Presenter()
        self._drawing = threading.RLock()  # A second thread would move the atlas under the kernel.

    def draw(
        self,
        surface: pygame.Surface,
        sprites: Iterable[SpriteLike | ActorLike] = (),
        time_ms: Number | None = None,
        *,
        alpha: Number = 1,
    ) -> None:
        """Draw the layers, and sprites: anything with an `image` and a `rect` in world pixels.

        A sprite's `map_layer`, if it has one, names the layer that it goes over or is sorted with.
        `alpha` draws a scene that share of the way from its last update but one to its last.
        """
        with self._drawing:
            frame = self.frame(surface.get_size(), sprites, time_ms, alpha=alpha)
            if all(self.size):
                self._presenter.present(frame, surface, over=not self.clear)

    def frame(
        self,
        size: SizeLike,
        sprites: Iterable[SpriteLike | ActorLike] = (),
        time_ms: Number | None = None,
        *,
        alpha: Number = 1,
    ) -> Frame:
        """Move the camera on, and list the passes for a target of that size."""
        if not 0 <= alpha <= 1:
            raise ValueError(f"alpha must be from 0 to 1, not {alpha!r}")
        now = None if time_ms is None else float(time_ms)
        if now is not None and not math.isfinite(now):
            raise ValueError(f"time_ms must be a finite number, not {time_ms!r}")
        width, height = size
        self.size, given = (int(width), int(height)), cast("Iterable[SpriteLike]", sprites)
        if self._rooms is not None:
            return self._frame_of_scene(self._rooms, given, now, float(alpha))
        if now is None:
            now = (time.monotonic() - _STARTED) * 1000
        self._update(now)
        left, top = self._corner_or_center(0)
        viewport = Viewport(left, top, self.size, self._zoom)
        stacks = self._builder.prepare(viewport, now)
        viewport = self._settled(viewport, following=True)
        if period := self._builder.period:
            from tilewright.draw.sprites import sprite_copies

            given = sprite_copies(given, period, viewport.canvas)
        return self._frame_of(viewport, stacks, None, given)

    def _frame_of_scene(
        self, rooms: RoomCamera, given: Iterable[SpriteLike], time_ms: float | None, alpha: float
    ) -> Frame:
        display = rooms.scene._display
        scene_ms = display.time_at(alpha)
        time_ms = scene_ms if time_ms is None else time_ms
        rooms.set_moment(alpha, smooth=self._zoom > 1 and not self.pixel_snap)
        self._follow_scene(rooms, time_ms)
        self._update(time_ms)
        (left, top), (dx, dy) = self._corner_or_center(0), rooms.slide(self, time_ms)
        viewport = Viewport(left + dx, top + dy, self.size, self._zoom)
        shown = rooms.reveal(viewport.canvas)
        stacks = self._builder.prepare(viewport, time_ms, shown)
        viewport = self._settled(viewport, following=not (dx or dy))
        cover = display.fog()  # Before the actors, some of which it hides.
        actors, given = rooms.sprites(viewport.canvas, given)
        lighting = display.lighting(viewport.canvas, rooms.moment, viewport.mip_level)
        overlays = self._overlays.passes(lighting, cover, stacks, self.room, viewport, actors)
        return self._frame_of(viewport, stacks, actors, given, overlays)

    def _settled(self, exact: Viewport, following: bool) -> Viewport:
        """Round a viewport. That depends on the layers in sight, so they are prepared first."""
        viewport = self._viewport(exact, self._step(), following)
        self._drawn = self._settings(), viewport
        return viewport

    def _frame_of(
        self,
        viewport: Viewport,
        stacks: Stacks,
        actors: SpriteList | None,
        given: Iterable[SpriteLike],
        overlays: Sequence[Pass] = (),
    ) -> Frame:
        texts, batch = self._text_sprites(stacks, viewport) if self.text else (), None
        if texts or actors or given is not _NO_SPRITES:
            batch = self._sprites.read(viewport, texts, actors, given)
        own_background = self.clear and self.background is None
        frame = self._builder.frame(viewport, stacks, batch, None, own_background, overlays)
        frame.sprite_atlas = self._sprites.atlas if batch else None
        frame.background = self._background() if self.clear else 0
        return frame

    @property
    def world(self) -> World:
        """The world that it shows. A lone map is a world of one room."""
        return self._builder.world

    @property
    def room(self) -> Room:
        """A scene's current room, or else a world's first."""
        return self._rooms.scene.room if self._rooms else self.world.start

    def to_world(self, screen: PointLike, layer: Layer | None = None) -> Point:
        """The world position at a point of the surface.

        With a `layer`, the position that this layer shows there, allowing for its parallax.
        """
        (left, top, zoom), (x, y) = self._corner_for(layer), as_point(screen)
        if self._period and not (layer and layer.fixed):
            left, top = left - self._laps[0], top - self._laps[1]
        return left + x / zoom, top + y / zoom

    def to_screen(self, world: PointLike, layer: Layer | None = None) -> Point:
        """The point of the surface at a world position: the reverse of `to_world`."""
        (left, top, zoom), (x, y) = self._corner_for(layer), as_point(world)
        if (period := self._period) and not (layer and layer.fixed):
            middle = left + self.size[0] / zoom / 2, top + self.size[1] / zoom / 2
            x, y = period.nearest((x, y), middle)
        return (x - left) * zoom, (y - top) * zoom

    def cell_at(self, screen: PointLike, layer: CellLayer | str | None = None) -> Cell:
        """The cell drawn at a pixel of the surface: in the map's grid, or in one layer.

        It counts from the corner of the room that is there. `walk_to`, `path` and the other calls
        of a scene that take a cell know which room that was.
        """
        x, y = as_point(screen)
        middle = x // 1 + 0.5, y // 1 + 0.5
        period = self._period
        room = self.room if period else self.world.room_at(self.to_world(middle)) or self.room
        if layer is None:
            cell = room.cell_at(_pixel_center(self.to_world(middle)))
            cell = room.tilemap.wrapped(cell) if period else cell
        else:
            tiles = room.tilemap._layer(layer, CellLayer) if isinstance(layer, str) else layer
            (x, y), room = self.to_world(middle, tiles), self._room_of(tiles)
            cell = tiles.cell_at(_pixel_center((x - room.position[0], y - room.position[1])))
            if period and not tiles.fixed:
                cell = period_in_cells(tiles.grid, period).wrapped(*cell)
        return RoomCell.of(room, cell) if len(self.world) > 1 else cell

    @cached_property
    def _sprites(self) -> SpriteReader:
        from tilewright.draw.sprite_reader import SpriteReader

        return SpriteReader()

    def _text_sprites(self, rooms: Iterable[Room], viewport: Viewport) -> list[SpriteLike]:
        from tilewright.draw.text_sprites import TextSprites

        hidden = self._rooms.scene.hidden if self._rooms else ()
        self._texts = {room: self._texts.get(room) or TextSprites(room, hidden) for room in rooms}
        texts, period = self._texts.values(), self._period
        return [sprite for each in texts for sprite in each.sprites(viewport, self.fonts, period)]

    @property
    def _period(self) -> Period | None:
        """In pixels, if it shows a map that wraps."""
        is_alone = self._rooms is not None or len(self.world) == 1
        return self.room.tilemap._period if is_alone else None

    def _together(self, targets: list[CameraTarget]) -> list[CameraTarget]:
        """The camera goes on over a seam, so it follows the nearest copy of each thing."""
        if (period := self._period) is None:
            return targets
        near = self._followed[1] if self._followed else targets[0].center
        if not isinstance(self.clamp, bool):
            near = as_rect(self.clamp).center
        self._laps = period.shift_towards(targets[0].center, near)
        near, copies = period.nearest(targets[0].center, near), []
        for (x, y), (left, top) in targets:
            dx, dy = period.shift_towards((x, y), near)
            copies.append(CameraTarget((x + dx, y + dy), (left + dx, top + dy)))
        return copies

    def _follow_scene(self, rooms: RoomCamera, time_ms: float) -> None:
        if (world := rooms.scene.world) is not self._builder.world:
            if world not in self._builders:
                self._builders[world] = FrameBuilder(world, True, rooms.scene.hidden)
            self._builder = self._builders[world]
        rooms.notice_changes(self, time_ms)

    def _target_of(self, thing: Followable) -> CameraTarget:
        rooms = self._rooms
        actor = rooms.scene._display.target_of(thing, rooms.moment) if rooms else None
        return actor or super()._target_of(thing)

    def _zone_at(self, point: Point) -> CameraZone | None:
        if self.clamp is not True:
            return None
        room, world = self.room, self.world
        if len(world) > 1 and not (self._rooms and self._rooms.rooms):
            room = world.room_at(point) or room
        if room not in self._zones:
            from tilewright.draw.camera_zones import CameraZones

            # The last room's are kept too, for a target that goes to and fro across a border.
            self._zones = dict([*self._zones.items()][-1:]) | {room: CameraZones(room)}
        if (period := self._period) is None:
            return self._zones[room].at(point)
        [[dx, dy]] = period.laps_to(np.subtract([point], room.position)).tolist()
        zone = self._zones[room].at((point[0] - dx, point[1] - dy))
        return zone and zone._replace(rect=zone.rect.moved(dx, dy))

    def _step(self) -> int:
        """The world pixels by which things move, or 0 for screen pixels.

        Zoomed out, layers lie on whole canvas pixels. Those that scroll apart from the map would
        wobble under a camera that is between them.
        """
        zoom = self._zoom
        if zoom >= 1:
            return 1 if zoom == 1 or self.pixel_snap else 0
        pixel = 1 << mip_level_for(zoom)
        return pixel if self.pixel_snap or zoom * pixel == 1 or self._builder.scrolls_apart else 0

    def _settings(self) -> object:
        return self._position, self._pivot, self._zoom, self.size, self.pixel_snap

    def _room_of(self, layer: Layer) -> Room:
        if self._period:
            return self.room
        rooms = self.world.rooms_near(self.rect)
        return next((room for room in rooms if room.tilemap is layer.tilemap), self.world.start)

    def _corner_for(self, layer: Layer | None) -> tuple[float, float, float]:
        """The position that a layer shows at the top left, and the zoom that it is drawn at."""
        if self._drawn is not None and self._drawn[0] == self._settings():
            viewport = self._drawn[1]
        else:
            viewport = self._viewport(Viewport(*self.topleft, self.size, self._zoom), self._step())
        if layer is None or not (layer.fixed or layer.total_parallax != (1, 1)):
            return viewport.left, viewport.top, self.zoom
        scaled = layer if isinstance(layer, TileLayer) and layer.parallax_scaling else None
        room, scale = self._room_of(layer), scaled.parallax_scale if scaled else 1
        offset = layer.total_offset[0] * scale, layer.total_offset[1] * scale
        dx, dy = parallax_shift(
            layer.fixed, layer.total_parallax, offset, room, viewport, scaled is not None
        )
        (x, y), left, top = room.position, viewport.left - dx, viewport.top - dy
        return x + (left - x) / scale, y + (top - y) / scale, self.zoom * scale

    @property
    def bounds(self) -> Rect | None:
        if self.clamp is not True:
            return super().bounds
        if self.room.tilemap.endless and (len(self.world) == 1 or not self.world.adjoining):
            return None
        if period := self._period:
            return period.widened(self.room.rect, MAX_COORDINATE)
        return self._rooms.bounds if self._rooms else self.world.listed_rect

    def _background(self) -> int:
        if self.background is not None:
            return premultiplied(Color(*pygame.Color(self.background)))
        world = self._builder.world
        color = world.start.tilemap.background if len(world) == 1 else None
        return _OPAQUE | (premultiplied(color) if color else 0)
