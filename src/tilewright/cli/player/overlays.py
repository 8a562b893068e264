"""Colliders, planes and paths, drawn over the picture."""

import pygame

from tilewright import Actor, ColliderKind, DataLayer, Rect, Scene, TileMap, View

COLLIDERS: "Legend" = {
    ("trigger",): ("behaviour", (255, 230, 60, 70)),
    ("water",): ("water", (60, 140, 255, 130)),
    ("ladder",): ("ladder", (90, 255, 140, 130)),
    ("solid", "solid_upper"): ("solid", (255, 50, 70, 140)),
    ("see_through",): ("see-through", (170, 230, 255, 150)),
    ("obscures",): ("opaque", (110, 110, 130, 150)),
    ("one_way",): ("one way", (255, 255, 255, 255)),
}
PLANES: "Legend" = {
    ("upper_ground",): ("upper ground", (190, 110, 255, 130)),
    ("deck",): ("bridge", (255, 160, 40, 150)),
    ("stairs",): ("stairs", (80, 255, 230, 150)),
    ("solid_upper",): ("upper solid", (255, 50, 70, 170)),
}
Legend = dict[tuple[ColliderKind, ...], tuple[str, tuple[int, int, int, int]]]

_SMALLEST_CELL = 8 * 8  # Pixels. A map of smaller ones is a painting, with few colliders.
_MOST_CELLS = 20_000  # Further out, there is nothing to make out.


def opening_legend(tilemap: TileMap) -> Legend | None:
    """A level sketched in numbers, with no tiles yet, would be all invisible walls."""
    layers = [layer for layer in tilemap.cell_layers if set(layer.values) - {0}]
    sketch = layers and all(isinstance(layer, DataLayer) for layer in layers)
    return COLLIDERS if sketch else None


def _on_screen(view: View, rect: Rect) -> pygame.Rect:
    left, top = map(round, view.to_screen(rect.topleft))
    right, bottom = map(round, view.to_screen((rect.right, rect.bottom)))
    return pygame.Rect(left, top, max(right - left, 1), max(bottom - top, 1))


def draw_masks(surface: pygame.Surface, view: View, scene: Scene, legend: Legend) -> list[str]:
    """Returns the names of the kinds in sight."""
    area, grid = (
        view.rect.overlap(scene.world.listed_rect.union(scene.room.rect)),
        scene.tilemap.grid,
    )
    cell = max(grid.tile_width * grid.tile_height, _SMALLEST_CELL)
    if area is None or area.w * area.h > _MOST_CELLS * cell:
        return []
    sheet = pygame.Surface(surface.get_size(), pygame.SRCALPHA)
    seen = []
    for kinds, (name, color) in legend.items():
        rects = [rect for kind in kinds for rect in scene.colliders(area, kind)]
        seen += [name] * bool(rects)
        for rect in rects:
            sheet.fill(color, _on_screen(view, rect).clip(sheet.get_rect()))
    surface.blit(sheet, (0, 0))
    for actor in scene.actors_in(area):
        pygame.draw.rect(
            surface, "violet" if actor.plane else "white", _on_screen(view, actor.rect), 1
        )
    return seen


def draw_route(surface: pygame.Surface, view: View, actor: Actor) -> None:
    if (route := actor.route) is None:
        return
    width, height = actor.rect.size
    centres = [(x + width / 2, y + height / 2) for x, y in route.corners[route.index :]]
    points = [view.to_screen(point) for point in (actor.center, *centres)]
    pygame.draw.lines(surface, "white", False, points, 2)
    pygame.draw.circle(surface, "white", points[-1], 5)
