"""The panels round the picture."""

import itertools
import textwrap
from collections import deque
from statistics import median

import pygame

from tilewright import Event, Layer, MapError, MapObject, Pixel, Scene, View
from tilewright.cli.player import outlines
from tilewright.cli.player.inspector import inspect
from tilewright.cli.player.panels import Panels

HELP = [
    "Arrows: move   Space: jump   E: use   Click: walk there   R: restart   Drag, wheel, F: look",
    "1-9: layers   C: colliders   P: planes   O: objects   B: brush   G: free camera   Tab: panels",
    "Right click: solid or not   Shift+click: start   V: gravity   Ctrl+Z: undo   Ctrl+S: save",
]
_MOST_NOTES = 5
_CHARACTER_WIDTH = 8  # Generous, in pixels.


class Hud:
    """The panels round the picture: layers, speech, menus and help."""

    def __init__(self) -> None:
        self.shown = True
        self.draw_ms: deque[float] = deque(maxlen=60)
        self.switches: list[tuple[pygame.Rect, Layer]] = []
        self._panels = Panels()
        self._speech, self._speech_until = "", 0.0

    def say(self, event: Event, now_ms: float) -> None:
        self._speech, self._speech_until = event.name, now_ms + event.reading_ms

    def draw(
        self, screen: pygame.Surface, view: View, scene: Scene, fps: float, legend: list[str]
    ) -> None:
        self.switches = []
        if scene.time_ms < self._speech_until:
            corner = "midtop" if self.shown else "midbottom"
            self._panels.draw(screen, _wrapped([self._speech], screen), corner)
        if not self.shown:
            return
        mouse = pygame.mouse.get_pos() if pygame.mouse.get_focused() else None
        if mouse:
            outlines.draw_cell(screen, view, mouse)
        self._draw_layers(screen, layers_in(view), scene.hidden)
        flags = [f"{name}: {value}" for name, value in scene.flags.items()]
        self._panels.draw(screen, [*flags[-12:], *legend], "midleft")
        speed = f"draw {median(self.draw_ms):.2f} ms (worst {max(self.draw_ms):.2f})"
        status = f"{speed}   {fps:.0f} fps   zoom {view.zoom:.3g}   {scene.movement}"
        keys = self._panels.draw(screen, [status, *HELP], "bottomright", dim=[1, 2, 3])
        if mouse:
            details = list(itertools.islice(inspect(view, mouse), 24))
            self._panels.draw(screen, details, "bottomleft", above=keys)

    def draw_notes(self, screen: pygame.Surface, heading: str, notes: list[str]) -> None:
        """What has been assumed, corrected or saved."""
        width = min(max(screen.get_width() // _CHARACTER_WIDTH // 2, 20), 80)
        lines = textwrap.wrap(heading, width)
        for note in notes[:_MOST_NOTES]:
            lines += textwrap.wrap(f"- {note}", width, subsequent_indent="  ", max_lines=3)
        lines += [f"- and {len(notes) - _MOST_NOTES} more"] * (len(notes) > _MOST_NOTES)
        if self.shown:
            self._panels.draw(screen, lines, "topleft")

    def draw_menu(self, screen: pygame.Surface, lines: list[str], at: Pixel) -> list[pygame.Rect]:
        """Returns each line's place."""
        places = self._panels.draw(screen, lines, "topleft", at=at)
        for place in places:
            if place.collidepoint(pygame.mouse.get_pos()):
                pygame.draw.rect(screen, "white", place.inflate(8, 0).move(0, -1), 1, 3)
        return places

    def draw_errors(self, screen: pygame.Surface, errors: list[MapError]) -> None:
        if errors:
            self._panels.draw(screen, _wrapped([*map(str, errors[:4])], screen), "center")

    def _draw_layers(
        self, screen: pygame.Surface, layers: list[Layer], hidden: set[Layer | MapObject]
    ) -> None:
        numbered = list(enumerate(layers, 1))[::-1]
        lines = [f"{n % 10 if n <= 10 else '  '}  {_label(layer)}" for n, layer in numbered]
        dim = [i for i, (_, layer) in enumerate(numbered) if not layer.shown or layer in hidden]
        places = self._panels.draw(screen, lines, "topright", dim)
        self.switches = [
            (place, layer) for place, (_, layer) in zip(places, numbered, strict=False)
        ]


def layers_in(view: View) -> list[Layer]:
    return list((view.world.room_at(view.center) or view.room).tilemap.layers)


def _label(layer: Layer) -> str:
    return layer.path[:30] + " (solid)" * bool(layer.traits.solid)


def _wrapped(texts: list[str], screen: pygame.Surface) -> list[str]:
    width = min(max(screen.get_width() // _CHARACTER_WIDTH - 8, 20), 90)
    return [line for text in texts for line in textwrap.wrap(text[:1000], width)]
