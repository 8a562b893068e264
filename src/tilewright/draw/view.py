"""A camera on a map, drawing to pygame surfaces."""

import time
from collections.abc import Iterable
from typing import Any

import pygame
from pygame.typing import ColorLike

from tilewright.draw.camera import Camera
from tilewright.draw.painters import premultiplied
from tilewright.draw.stage import Stage, parallax_shift
from tilewright.draw.surfaces import Presenter, gather
from tilewright.kernel.atlas import Atlas
from tilewright.model.layers import Layer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.values import Cell, Color, Point, Rect
from tilewright.model.world import Room, World

_OPAQUE = 0xFF00_0000
_STARTED = time.monotonic()  # One clock, so that views side by side animate in step.


class View(Camera):
    """Draws a map or world. It takes its size from the surface, so resizing needs no call."""

    def __init__(
        self,
        source: TileMap | World,
        zoom: float = 1,
        follow: Any = None,
        *,
        dead_zone: Point = (0, 0),
        smoothing_ms: float = 0,
        clamp: bool | tuple[int, int, int, int] = True,
        background: ColorLike | None = None,
        clear: bool = True,
    ) -> None:
        super().__init__(zoom, follow, dead_zone=dead_zone, smoothing_ms=smoothing_ms, clamp=clamp)
        self.source, self.world = source, World.of(source)
        self.background = background
        """The colour under the layers. By default the map's own, over black."""
        self.clear = clear
        """If false there is no background, and the map is drawn over what the surface holds."""
        self.topleft = self.world.start.rect.topleft
        self._stage = Stage(self.world, live=True)
        self._sprite_atlas = Atlas()
        self._presenter = Presenter()

    def draw(
        self, surface: pygame.Surface, sprites: Iterable[Any] = (), time_ms: float | None = None
    ) -> None:
        """Draw the layers, and sprites: anything with an `image` and a `rect` in world pixels.

        A sprite's `map_layer`, if it has one, names the layer that it goes over or is sorted with.
        """
        if time_ms is None:
            time_ms = (time.monotonic() - _STARTED) * 1000
        self.size = surface.get_size()
        self._track(time_ms)
        if not all(self.size):
            return
        shot, stacks = self._stage.prepare(self._shot(), time_ms)
        self._sprite_atlas.level = shot.level
        batch = gather(sprites, shot.canvas, self._sprite_atlas)
        own_background = self.clear and self.background is None
        frame = self._stage.frame(shot, stacks, batch, background=own_background)
        frame.sprite_atlas = self._sprite_atlas
        frame.background = self._background() if self.clear else 0
        self._presenter.present(frame, surface, over=not self.clear)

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
        room = self.world.room_at(self.to_world(middle)) or self.world.start
        if layer is None:
            return room.cell_at(self.to_world(middle))
        tiles: TileLayer = room.tilemap.layers[layer] if isinstance(layer, str) else layer
        (x, y), (left, top) = self.to_world(middle, tiles), self._room_of(tiles).position
        return tiles.cell_at((x - left, y - top))

    def _room_of(self, layer: Layer) -> Room:
        rooms = self.world.rooms_near(self.rect)
        return next((room for room in rooms if room.tilemap is layer.tilemap), self.world.start)

    def _corner_for(self, layer: Layer | None) -> Point:
        shot = self._stage.settled(self._shot())
        if layer is None:
            return shot.left, shot.top
        dx, dy = parallax_shift(layer.fixed, layer.total_parallax, self._room_of(layer), shot)
        return shot.left - dx, shot.top - dy

    def _bounds(self) -> Rect | None:
        return self.world.listed_rect if self.clamp is True else super()._bounds()

    def _background(self) -> int:
        if self.background is not None:
            return premultiplied(Color(*pygame.Color(self.background)))
        color = self.world.start.tilemap.background if len(self.world) == 1 else None
        return _OPAQUE | (premultiplied(color) if color else 0)
