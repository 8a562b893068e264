"""A camera on a map, drawing to pygame surfaces."""

import threading
import time
from collections.abc import Iterable
from typing import Any

import pygame
from pygame.typing import ColorLike

from tilewright.draw.camera import Camera
from tilewright.draw.lighting import Lamps
from tilewright.draw.painters import premultiplied
from tilewright.draw.running import Director, Running, Transition
from tilewright.draw.stage import Shot, Stage, parallax_shift
from tilewright.draw.surfaces import Presenter, gather
from tilewright.kernel.atlas import Atlas
from tilewright.kernel.compose import Frame
from tilewright.model.layers import Layer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.values import Cell, Color, Point, Rect
from tilewright.model.world import Room, World

_OPAQUE = 0xFF00_0000
_STARTED = time.monotonic()  # One clock, so that views side by side animate in step.


def _pixel_center(point: Point) -> Point:
    """A zoomed pixel belongs wholly to one cell, even where a slanting edge crosses it."""
    return (point[0] + 1e-6) // 1 + 0.5, (point[1] + 1e-6) // 1 + 0.5


class View(Camera):
    """Draws a map, world or scene. It takes its size from the surface, so it follows resizing."""

    def __init__(
        self,
        source: TileMap | World | Running,
        zoom: float = 1,
        follow: Any = None,
        *,
        dead_zone: Point = (0, 0),
        smoothing_ms: float = 0,
        clamp: bool | tuple[int, int, int, int] = True,
        background: ColorLike | None = None,
        clear: bool = True,
        transition: Transition | None = None,
    ) -> None:
        super().__init__(zoom, follow, dead_zone=dead_zone, smoothing_ms=smoothing_ms, clamp=clamp)
        self.source = source
        self._director: Director | None = None
        if isinstance(source, TileMap | World) or not hasattr(source, "display"):
            self._stage = Stage(World.of(source), live=True)  # type: ignore[arg-type]
        else:
            self._director = Director(source, transition)
            self._stage = Stage(source.world, True, source.hidden)
        self._stages = {self._stage.world: self._stage}
        self._lamps = Lamps()
        self._slid: Point | None = None
        self.background = background
        """The colour under the layers. By default the map's own, over black."""
        self.clear = clear
        """If false there is no background, and the map is drawn over what the surface holds."""
        self.topleft = self.room.rect.topleft
        self._sprite_atlas = Atlas()
        self._presenter = Presenter()
        self._drawing = threading.RLock()  # A second thread would move the atlas under the kernel.

    def draw(
        self, surface: pygame.Surface, sprites: Iterable[Any] = (), time_ms: float | None = None
    ) -> None:
        """Draw the layers, and sprites: anything with an `image` and a `rect` in world pixels.

        A sprite's `map_layer`, if it has one, names the layer that it goes over or is sorted with.
        """
        with self._drawing:
            frame = self.frame(surface.get_size(), sprites, time_ms)
            if all(self.size):
                self._presenter.present(frame, surface, over=not self.clear)

    def frame(self, size: Cell, sprites: Iterable[Any] = (), time_ms: float | None = None) -> Frame:
        """Move the camera on, and list the passes for a target of that size."""
        director = self._director
        if time_ms is None:
            time_ms = director.scene.time_ms if director else (time.monotonic() - _STARTED) * 1000
        self.size = size
        if director is None:
            self._track(time_ms)
        else:
            self._direct(director, time_ms)
            director.reveal(self._shot().canvas)
        rooms = director.rooms if director else None
        shot, stacks = self._stage.prepare(self._shot(), time_ms, rooms)
        canvas = shot.canvas
        if director is not None:
            sprites = director.sprites(canvas, sprites)
        self._sprite_atlas.level = shot.level
        batch = gather(sprites, canvas, self._sprite_atlas)
        lighting = director.scene.display.lighting(canvas) if director else None
        light = self._lamps.pass_for(lighting, canvas, shot.level) if lighting else None
        own_background = self.clear and self.background is None
        frame = self._stage.frame(shot, stacks, batch, background=own_background, light=light)
        frame.sprite_atlas = self._sprite_atlas
        frame.background = self._background() if self.clear else 0
        return frame

    @property
    def world(self) -> World:
        return self._stage.world

    @property
    def room(self) -> Room:
        """A scene's current room, or else a world's first."""
        return self._director.scene.room if self._director else self.world.start

    def to_world(self, screen: Point, layer: Layer | None = None) -> Point:
        """The world position at a point of the surface.

        With a `layer`, the position that this layer shows there, allowing for its parallax.
        """
        left, top = self._corner_for(layer)
        return left + screen[0] / self.zoom, top + screen[1] / self.zoom

    def to_screen(self, world: Point, layer: Layer | None = None) -> Point:
        left, top = self._corner_for(layer)
        return (world[0] - left) * self.zoom, (world[1] - top) * self.zoom

    def cell_at(self, screen: Point, layer: TileLayer | str | None = None) -> Cell:
        """The cell drawn at a pixel of the surface: in the map's grid, or in one layer."""
        middle = screen[0] // 1 + 0.5, screen[1] // 1 + 0.5
        room = self.world.room_at(self.to_world(middle)) or self.room
        if layer is None:
            return room.cell_at(_pixel_center(self.to_world(middle)))
        tiles: TileLayer = room.tilemap.layers[layer] if isinstance(layer, str) else layer
        (x, y), (left, top) = self.to_world(middle, tiles), self._room_of(tiles).position
        return tiles.cell_at(_pixel_center((x - left, y - top)))

    def _direct(self, director: Director, time_ms: float) -> None:
        scene = director.scene
        if scene.world not in self._stages:
            self._stages[scene.world] = Stage(scene.world, True, scene.hidden)
        self._stage = self._stages[scene.world]
        director.notice_changes(self, time_ms)
        self._track(time_ms)
        slid = director.slide(self.center, time_ms)
        self._slid = None if slid == self.center else slid

    def _shot(self) -> Shot:
        shot = super()._shot()
        if self._slid is None:
            return shot
        (x, y), (to_x, to_y) = shot.center, self._slid
        return Shot(shot.left + to_x - x, shot.top + to_y - y, shot.size, shot.zoom)

    def _room_of(self, layer: Layer) -> Room:
        rooms = self.world.rooms_near(self.rect)
        return next((room for room in rooms if room.tilemap is layer.tilemap), self.world.start)

    def _corner_for(self, layer: Layer | None) -> Point:
        shot = self._stage.settled(self._shot())
        if layer is None:
            return shot.left, shot.top
        dx, dy = parallax_shift(layer.fixed, layer.total_parallax, self._room_of(layer), shot)
        return shot.left - dx, shot.top - dy

    @property
    def bounds(self) -> Rect | None:
        if self.clamp is not True:
            return super().bounds
        return self._director.bounds if self._director else self.world.listed_rect

    def _background(self) -> int:
        if self.background is not None:
            return premultiplied(Color(*pygame.Color(self.background)))
        world = self._stage.world
        color = world.start.tilemap.background if len(world.rooms) == 1 else None
        return _OPAQUE | (premultiplied(color) if color else 0)
