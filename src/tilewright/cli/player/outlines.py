"""The editor's scaffolding over the picture: object shapes, text and the cell under the mouse."""

import pygame

from tilewright import MapObject, ObjectLayer, Point, Text, View
from tilewright.errors import printable

_OBJECT_COLOR = (255, 220, 90)
_ALIGNMENTS = {"center": pygame.FONT_CENTER, "right": pygame.FONT_RIGHT}
_SHARES = {"center": 0.5, "right": 1, "bottom": 1}
_LARGEST_TEXT = 256  # Pixels high, and times that across.
_FAR = 1 << 15  # pygame fills every row of a line, even those off the surface.


def draw_cell(surface: pygame.Surface, view: View, mouse: Point) -> None:
    room = view.world.room_at(view.to_world(mouse)) or view.room
    left, top = room.position
    corners = room.tilemap.grid.outline(*view.cell_at(mouse))
    pygame.draw.lines(
        surface, "white", True, [view.to_screen((x + left, y + top)) for x, y in corners]
    )


def draw_objects(surface: pygame.Surface, view: View, shapes: bool) -> None:
    """Text objects always; the outlines of the others if `shapes`."""
    for room in view.world.rooms_near(view.rect):
        for layer in room.tilemap.layers.of(ObjectLayer):
            left, top = view.to_screen(room.position, layer)
            for thing in layer if layer.shown else ():
                if thing.visible and (shapes or thing.text):
                    points = [(left + x * view.zoom, top + y * view.zoom) for x, y in thing.outline]
                    if max(abs(number) for point in points for number in point) < _FAR:
                        _draw_object(surface, thing, points, view.zoom, layer)


def _draw_object(
    surface: pygame.Surface, thing: MapObject, points: list[Point], zoom: float, layer: ObjectLayer
) -> None:
    color = layer.color or _OBJECT_COLOR
    if thing.text:
        _draw_text(surface, thing, thing.text, points, zoom)
    elif len(set(points)) == 1:
        pygame.draw.circle(surface, color, points[0], 5, 2)
    else:
        pygame.draw.lines(surface, color, thing.shape != "polyline", points)


def _draw_text(
    surface: pygame.Surface, thing: MapObject, text: Text, corners: list[Point], zoom: float
) -> None:
    """In pygame's own font, since the author's may not be installed."""
    xs, ys = zip(*corners, strict=True)
    box = pygame.FRect(min(xs), min(ys), max(xs) - min(xs) + 1, max(ys) - min(ys) + 1)
    if not (box.colliderect(surface.get_rect()) and 3 <= text.size * zoom <= _LARGEST_TEXT):
        return
    font = pygame.font.Font(None, round(text.size * zoom * 1.4))  # It is small for its size.
    font.bold, font.italic = text.bold, text.italic
    font.underline, font.strikethrough = text.underline, text.strikeout
    font.align = _ALIGNMENTS.get(text.halign, pygame.FONT_LEFT)
    lines = "\n".join(map(printable, text.text[:_LARGEST_TEXT].splitlines())) or " "
    width, height = thing.width * zoom, thing.height * zoom
    image = font.render(lines, True, text.color, wraplength=max(round(width), 0) * text.wrap)
    shift = pygame.Vector2(
        (_SHARES.get(text.halign, 0) - 0.5) * (width - image.get_width()),
        (_SHARES.get(text.valign, 0) - 0.5) * (height - image.get_height()),
    )
    image = pygame.transform.rotate(image, -thing.rotation)
    surface.blit(image, image.get_rect(center=box.center + shift.rotate(thing.rotation)))
