"""The brush that paints terrain with the mouse, to try a map's autotiling."""

import math

import pygame

from tilewright import MapError, Point, Scene, TileLayer, View
from tilewright.cli.player.panels import Panels

_LISTED = 9  # Terrains shown at a time.
_HELP = ["Drag: paint   Right: erase", "Shift: a road   B: next   Esc: done"]


class Brush:
    """The terrain brush. B steps through the room's terrains. What it paints is not kept."""

    def __init__(self) -> None:
        self.terrain: str | None = None
        self._note = ""
        self._last: Point | None = None
        self._panels = Panels()

    def handle(self, event: pygame.Event, scene: Scene, view: View) -> bool:
        """Returns whether the event was the brush's."""
        if event.type == pygame.KEYDOWN:
            return self._press(event, scene)
        if self.terrain is None:
            return False
        if event.type == pygame.MOUSEMOTION and (event.buttons[0] or event.buttons[2]):
            self._paint(scene, view.to_world(event.pos), erases=not event.buttons[0])
        elif getattr(event, "button", 0) not in (pygame.BUTTON_LEFT, pygame.BUTTON_RIGHT):
            return False
        elif event.type == pygame.MOUSEBUTTONDOWN:
            self._last, self._note = None, ""
            self._paint(scene, view.to_world(event.pos), event.button == pygame.BUTTON_RIGHT)
        elif event.type == pygame.MOUSEBUTTONUP:
            self._last = None
        else:
            return False
        return True

    def draw(self, screen: pygame.Surface, scene: Scene) -> None:
        names = scene.tilemap.terrains if self.terrain is not None else []
        if self.terrain not in names:  # As after a reload, or a change of room.
            self.terrain = None
        lines, dim = [], []
        if self.terrain is not None:
            first = max(min(names.index(self.terrain) - _LISTED // 2, len(names) - _LISTED), 0)
            lines = [*names[first : first + _LISTED], *_HELP]
            dim = [at for at, line in enumerate(lines) if line != self.terrain]
        words = self._note.split()
        lines += [" ".join(words[at : at + 6]) for at in range(0, len(words), 6)]
        self._panels.draw(screen, lines, "midright", dim)

    def _press(self, event: pygame.Event, scene: Scene) -> bool:
        self._note = ""
        if event.key == pygame.K_b:
            choices = [None, *scene.tilemap.terrains]
            step = -1 if getattr(event, "mod", 0) & pygame.KMOD_SHIFT else 1
            at = choices.index(self.terrain) if self.terrain in choices else 0
            self.terrain = choices[(at + step) % len(choices)]
            self._note = "" if choices[1:] else "This map has no terrains."
        elif event.key == pygame.K_ESCAPE and self.terrain is not None:
            self.terrain = None
        else:
            return False
        return True

    def _paint(self, scene: Scene, point: Point, erases: bool) -> None:
        """Along the line from the last point, since the mouse may skip cells."""
        room = scene.world.room_at(point) or scene.room
        (from_x, from_y), (x, y), self._last = self._last or point, point, point
        left, top = room.position
        layer = room.tilemap.layer_to_paint(self.terrain, (x - left, y - top))
        if layer is None:
            return
        step = min(layer.grid.tile_width, layer.grid.tile_height) / 8
        count = min(math.ceil(math.dist((from_x, from_y), point) / step), 4096) or 1
        shares = (at / count for at in range(count + 1))
        line = ((from_x + (x - from_x) * t - left, from_y + (y - from_y) * t - top) for t in shares)
        cells = list(dict.fromkeys(map(layer.cell_at, line)))
        terrain = None if erases else self.terrain
        try:
            if isinstance(layer, TileLayer) and pygame.key.get_mods() & pygame.KMOD_SHIFT:
                layer.paint(cells, terrain, between=True)
            else:
                layer.paint(cells, terrain)
        except MapError as error:
            self._note = f"Not painted: {error.cause}."
