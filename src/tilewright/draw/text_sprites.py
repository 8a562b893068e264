"""The text objects of a room, as sprites for a view to draw."""

from collections.abc import Collection, Iterator

from tilewright.draw.pictures import object_surface
from tilewright.draw.places import Over
from tilewright.draw.sprites import Sprite
from tilewright.draw.viewport import Viewport, parallax_shift
from tilewright.model.changes import Change, listens_to
from tilewright.model.layers import LayerChanged
from tilewright.model.objects import Fonts, MapObject, ObjectChanged, ObjectLayer
from tilewright.model.periods import Period
from tilewright.model.placement import nearest
from tilewright.model.values import Point, Rect
from tilewright.model.world import Room


class TextSprites:
    """Keeps a list of a room's text objects, so that a frame looks at no others."""

    def __init__(self, room: Room, hidden: Collection[object]) -> None:
        self._room, self._hidden = room, hidden
        self._listed: dict[ObjectLayer, dict[MapObject, tuple[Rect, Point]]] | None = None
        room.tilemap.changes.subscribe(self._on_change)

    def sprites(
        self, viewport: Viewport, fonts: Fonts | None, period: Period | None
    ) -> Iterator[Sprite]:
        """Those in sight. `period` is for a map that wraps."""
        if self._listed is None:
            layers = self._room.tilemap.layers.of(ObjectLayer)
            self._listed = {
                each: texts for each in layers if each.shown and (texts := _texts(each))
            }
        for layer, texts in self._listed.items():
            if layer in self._hidden:
                continue
            x, y = self._origin_of(layer, viewport)
            seen = viewport.canvas.moved(-nearest(x), -nearest(y)).grown(1, 1)
            tint = layer.total_tint
            tint = tint._replace(a=round(tint.a * layer.total_opacity))
            for thing, (rect, (center_x, center_y)) in texts.items():
                if period and not layer.fixed:
                    shifts = period.shifts(rect, seen)
                else:
                    shifts = [(0, 0)] if rect.overlap(seen) else []
                for dx, dy in () if thing in self._hidden else shifts:
                    width, height = (image := object_surface(thing, None, fonts, tint)).get_size()
                    left, top = nearest(center_x - width / 2), nearest(center_y - height / 2)
                    yield Sprite(image, (x + left + dx, y + top + dy, width, height), Over(layer))

    def _origin_of(self, layer: ObjectLayer, viewport: Viewport) -> Point:
        (x, y), dx, dy = self._room.position, 0.0, 0.0
        if layer.fixed or layer.total_parallax != (1, 1):
            dx, dy = parallax_shift(
                layer.fixed, layer.total_parallax, layer.total_offset, self._room, viewport
            )
        return x + dx, y + dy

    @listens_to(ObjectChanged, LayerChanged)
    def _on_change(self, change: Change) -> None:
        if not isinstance(change, ObjectChanged) or change.object.text or change.field == "text":
            self._listed = None


def _texts(layer: ObjectLayer) -> dict[MapObject, tuple[Rect, Point]]:
    """Each text object that shows, in order of drawing, with its box and its exact centre."""
    things = [each for each in layer if each.text and each.visible and each.tile is None]
    if layer.draw_order == "topdown":
        things.sort(key=lambda thing: thing.y)
    corners = (thing.outline[::2] for thing in things)
    return {
        thing: (thing.rect, ((x0 + x1) / 2, (y0 + y1) / 2))
        for thing, ((x0, y0), (x1, y1)) in zip(things, corners, strict=True)
    }
