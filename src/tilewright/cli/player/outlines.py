"""The editor's scaffolding over the picture: object shapes and the cell under the mouse."""

import pygame

from tilewright import MapObject, ObjectLayer, Point, View

_OBJECT_COLOR = (255, 220, 90)
_FAR = 1 << 15  # pygame fills every row of a line, even those off the surface.


def draw_cell(surface: pygame.Surface, view: View, mouse: Point) -> None:
    room = view.world.room_at(view.to_world(mouse)) or view.room
    left, top = room.position
    corners = room.tilemap.grid.outline(*view.cell_at(mouse))
    pygame.draw.lines(
        surface, "white", True, [view.to_screen((x + left, y + top)) for x, y in corners]
    )


def draw_objects(surface: pygame.Surface, view: View) -> None:
    for room in view.world.rooms_near(view.rect):
        for layer in room.tilemap.layers.of(ObjectLayer):
            left, top = view.to_screen(room.position, layer)
            for thing in layer if layer.shown else ():
                if thing.visible:
                    points = [(left + x * view.zoom, top + y * view.zoom) for x, y in thing.outline]
                    if max(abs(number) for point in points for number in point) < _FAR:
                        _draw_object(surface, thing, points, layer)


def _draw_object(
    surface: pygame.Surface, thing: MapObject, points: list[Point], layer: ObjectLayer
) -> None:
    color = layer.color or _OBJECT_COLOR
    if len(set(points)) == 1:
        pygame.draw.circle(surface, color, points[0], 5, 2)
    else:
        pygame.draw.lines(surface, color, thing.shape != "polyline", points)
