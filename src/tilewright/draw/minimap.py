"""`minimap`: a small picture of a scene or a map, in daylight."""

from collections.abc import Iterable, Mapping
from weakref import WeakKeyDictionary

import numpy as np
import pygame

from tilewright.draw import pygame_ce  # noqa: F401 (it checks which pygame this is)
from tilewright.draw.camera import MAX_ZOOM, MIN_ZOOM
from tilewright.draw.fog_pass import FogCover
from tilewright.draw.frame_builder import FrameBuilder
from tilewright.draw.painters import premultiplied
from tilewright.draw.room_camera import SceneLike
from tilewright.draw.surfaces import Presenter
from tilewright.draw.targets import Followable, Marks, target_of
from tilewright.draw.viewport import Viewport
from tilewright.kernel import fog
from tilewright.model.tilemap import TileMap
from tilewright.model.values import (
    ColorLike,
    Number,
    RectLike,
    Size,
    SizeLike,
    as_cell,
    as_color,
    as_rect,
)
from tilewright.model.world import Room, World

_ENDLESS_CELL = 2  # Pixels across a cell, where there is no whole to fit.
_LEAST_MARK = 3  # Pixels.


class _Hidden(set[object]):
    """What a minimap leaves out. A `LayerStack` looks again when its length or `drops` changes."""

    drops = 0


class _Drawer:
    """Keeps a world's shrunk tiles from one call to the next."""

    def __init__(self, world: World) -> None:
        self.world = world
        self._hidden = _Hidden()
        self._builder = FrameBuilder(world, live=False, hidden=self._hidden)

    def draw(
        self, viewport: Viewport, rooms: list[Room], hidden: Iterable[object]
    ) -> pygame.Surface:
        surface = pygame.Surface(viewport.size, pygame.SRCALPHA, 32)
        if not rooms:
            return surface
        self._hidden.clear()
        self._hidden.update(hidden)
        for room in rooms:  # Skies, clouds and interfaces have no place on the ground.
            layers = room.tilemap.layers
            self._hidden.update(e for e in layers if e.fixed or e.total_parallax != (1, 1))
        self._hidden.drops = hash(frozenset(self._hidden))
        frame = self._builder.frame(viewport, self._builder.prepare(viewport, 0, rooms))
        self._hidden.clear()  # Or an endless map could not drop its far objects.
        if len(self.world) == 1 and (color := self.world.start.tilemap.background):
            frame.background = premultiplied(color)
        Presenter().present(frame, surface, over=False)
        return surface


_drawers: WeakKeyDictionary[SceneLike, _Drawer] = WeakKeyDictionary()


def minimap(
    source: SceneLike | TileMap | World,
    size: SizeLike,
    *,
    area: RectLike | None = None,
    zoom: Number | None = None,
    marks: Mapping[Followable, ColorLike] | Marks | None = None,
) -> pygame.Surface:
    """A small picture of a scene, with its fog but not its darkness; or of a map or a world.

    Args:
        source: What to show. Of a scene, the current room is fitted to the picture.
        size: The picture's, in pixels. It is clear where there is no map.
        area: World pixels to fit instead, such as `scene.world.listed_rect`.
        zoom: Pixels for each world pixel. The picture is then centred on the hero, or on `area`.
        marks: A colour for each actor, sprite or world position to mark with a dot. By default
            the hero is marked in white. Actors that the fog hides are left out.
    """
    width, height = as_cell(size)
    if min(width, height) <= 0:
        raise ValueError(f"size must be at least (1, 1), not {size!r}")
    if zoom is not None and not MIN_ZOOM <= zoom <= MAX_ZOOM:
        raise ValueError(f"zoom must be from 1/{1 / MIN_ZOOM:.0f} to {MAX_ZOOM}, not {zoom!r}")
    if isinstance(source, TileMap | World) or not hasattr(source, "_display"):
        world = World.of(source)  # type: ignore[arg-type]
        viewport = _viewport(world, (width, height), area, zoom, None)
        surface = _Drawer(world).draw(viewport, world.rooms_near(viewport.canvas), ())
        _draw_marks(surface, viewport, world.start, marks or {})
        return surface

    world, display = source.world, source._display
    if source not in _drawers or _drawers[source].world is not world:
        _drawers[source] = _Drawer(world)
    hero = display.hero
    viewport = _viewport(source.room, (width, height), area, zoom, hero)
    cover, rooms = display.fog(), [source.room]
    if world.adjoining and len(world) > 1:
        near = world.rooms_near(viewport.canvas)
        rooms = [room for room in near if not (cover and cover.hides_all_of(room))]
    display.reveal(rooms)
    surface = _drawers[source].draw(viewport, rooms, source.hidden)
    if cover is not None:
        _draw_fog(surface, viewport, cover._replace(period=None), rooms)
    usual: dict[Followable, ColorLike] = {} if hero is None else {hero: "white"}
    chosen = usual.items() if marks is None else marks.items()
    shown = {thing: color for thing, color in chosen if not display.hides(thing)}
    _draw_marks(surface, viewport, source.room, shown)
    return surface


def _viewport(
    whole: Room | World,
    size: Size,
    area: RectLike | None,
    zoom: Number | None,
    hero: Followable | None,
) -> Viewport:
    room = whole if isinstance(whole, Room) else whole.start
    if area is not None:
        rect, hero = as_rect(area), None
    else:
        rect = room.rect if whole is room else whole.listed_rect
        if zoom is None and room.tilemap.endless:
            zoom = _ENDLESS_CELL / room.tilemap.grid.tile_width
    x, y = rect.center if zoom is None or hero is None else target_of(hero).center
    if zoom is None:
        zoom = min(size[0] / max(rect.w, 1), size[1] / max(rect.h, 1))
    scale = min(max(float(zoom), MIN_ZOOM), MAX_ZOOM)
    # On whole pixels of the picture, so that it does not shimmer as the hero moves.
    left, top = round(x * scale - size[0] / 2) / scale, round(y * scale - size[1] / 2) / scale
    return Viewport(left, top, size, scale)


def _draw_fog(
    surface: pygame.Surface, viewport: Viewport, cover: FogCover, rooms: list[Room]
) -> None:
    """With hard edges, since a cell is only a pixel or two."""
    corner, step = (viewport.left, viewport.top), 1 / viewport.zoom
    levels = fog.sample(cover.for_kernel(rooms), corner, (step, step), viewport.size)
    unseen, remembered = cover.colors
    by_level = np.array([unseen, remembered, (0, 0, 0, 0), unseen], np.uint8).view(np.uint32)
    pixels = by_level.take(levels)
    surface.blit(pygame.image.frombuffer(pixels.data, viewport.size, "RGBA"), (0, 0))


def _draw_marks(surface: pygame.Surface, viewport: Viewport, room: Room, marks: Marks) -> None:
    grid, zoom = room.tilemap.grid, viewport.zoom
    side = max(round(min(grid.tile_width, grid.tile_height) * zoom), _LEAST_MARK)
    for thing, color in marks.items():
        x, y = getattr(thing, "center", None) or target_of(thing).center
        left, top = (x - viewport.left) * zoom - side / 2, (y - viewport.top) * zoom - side / 2
        if -side < left < surface.width and -side < top < surface.height:
            dot = pygame.Rect(round(left), round(top), side, side)
            surface.fill(as_color(color), dot.clip(surface.get_rect()))
