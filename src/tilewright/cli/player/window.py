"""The window: a free camera, layer switches, an inspector and a frame-time counter."""

import itertools
import time
from collections import deque
from statistics import median

import pygame

from tilewright.cli.player import outlines
from tilewright.cli.player.framing import frame
from tilewright.cli.player.inspector import inspect
from tilewright.cli.player.panels import Panels
from tilewright.draw.camera import MIN_ZOOM
from tilewright.draw.view import View
from tilewright.model.layers import Layer
from tilewright.model.tilemap import TileMap
from tilewright.model.values import Cell
from tilewright.model.world import World

PAN_SPEED = 0.7  # Screen pixels a millisecond; three times that with Shift.
ZOOMS = [*(MIN_ZOOM * 2**n for n in range(12)), 0.75, 1, 1.5, 2, 3, 4, 6, 8, 12, 16]
HELP = "Arrows or drag: move   Wheel: zoom   F: fit   1-9: layers   O: objects   Tab: panels"
_DIGITS = [*range(pygame.K_1, pygame.K_9 + 1), pygame.K_0]
_UNSEEN_DRIVERS = ("dummy", "offscreen", "evdev")


def has_display() -> bool:
    """With no screen, SDL falls back on a driver whose windows nobody can see."""
    try:
        pygame.display.init()
    except pygame.error:
        return False
    return pygame.display.get_driver() not in _UNSEEN_DRIVERS


class Window:
    def __init__(self, source: TileMap | World, title: str, size: Cell, zoom: float | None) -> None:
        self.view = View(source)
        frame(self.view, size, zoom)
        self.view.draw(pygame.Surface(size, depth=32))  # Any error comes before a window opens.
        self.screen = pygame.display.set_mode(size, pygame.RESIZABLE)
        pygame.display.set_caption(f"{title} - tilewright")
        self.running, self.show_panels, self.show_objects = True, True, False
        self._panels = Panels()
        self._draw_ms: deque[float] = deque(maxlen=60)
        self._switches: list[tuple[pygame.Rect, Layer]] = []
        self._clock = pygame.Clock()
        self._wheel = 0.0

    def run(self) -> None:
        try:
            while self.running:
                ms = self._clock.tick(60)
                for event in pygame.event.get():
                    self.handle(event)
                self._pan(ms)
                self.draw()
                pygame.display.flip()
        finally:
            pygame.display.quit()

    def handle(self, event: pygame.Event) -> None:
        if event.type == pygame.QUIT:
            self.running = False
        elif event.type == pygame.KEYDOWN:
            self._press(event.key)
        elif event.type == pygame.MOUSEMOTION and any(event.buttons):
            self.view.pan(-event.rel[0], -event.rel[1])
        elif event.type == pygame.MOUSEWHEEL:
            self._wheel += event.precise_y  # A touchpad sends many small steps.
            steps, self._wheel = int(self._wheel), self._wheel - int(self._wheel)
            self._zoom(steps, pygame.mouse.get_pos())
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            for place, layer in self._switches:
                if place.collidepoint(event.pos):
                    _toggle(layer)

    def draw(self) -> None:
        start = time.perf_counter()
        self.view.draw(self.screen)
        self._draw_ms.append((time.perf_counter() - start) * 1000)
        outlines.draw_objects(self.screen, self.view, self.show_objects)
        self._switches = []
        if self.show_panels:
            self._draw_panels()

    def _layers(self) -> list[Layer]:
        world = self.view.world
        return list((world.room_at(self.view.center) or world.start).tilemap.layers)

    def _press(self, key: int) -> None:
        middle = self.screen.get_rect().center
        if key in (pygame.K_ESCAPE, pygame.K_q):
            self.running = False
        elif key == pygame.K_TAB:
            self.show_panels = not self.show_panels
        elif key == pygame.K_o:
            self.show_objects = not self.show_objects
        elif key == pygame.K_f:
            whole = self.view.world.listed_rect
            fit = min(a / max(b, 1) for a, b in zip(self.view.size, whole.size, strict=True))
            self.view.zoom_at(min(max(fit, ZOOMS[0]), ZOOMS[-1]), middle)
        elif key in (pygame.K_PLUS, pygame.K_EQUALS, pygame.K_KP_PLUS):
            self._zoom(1, middle)
        elif key in (pygame.K_MINUS, pygame.K_KP_MINUS):
            self._zoom(-1, middle)
        elif key in _DIGITS and _DIGITS.index(key) < len(layers := self._layers()):
            _toggle(layers[_DIGITS.index(key)])

    def _zoom(self, steps: int, about: Cell) -> None:
        further = sorted((z for z in ZOOMS if (z - self.view.zoom) * steps > 0), reverse=steps < 0)
        if further:
            self.view.zoom_at(further[: abs(steps)][-1], about)

    def _pan(self, ms: int) -> None:
        keys = pygame.key.get_pressed()
        dx = (keys[pygame.K_RIGHT] or keys[pygame.K_d]) - (keys[pygame.K_LEFT] or keys[pygame.K_a])
        dy = (keys[pygame.K_DOWN] or keys[pygame.K_s]) - (keys[pygame.K_UP] or keys[pygame.K_w])
        step = PAN_SPEED * ms * (3 if pygame.key.get_mods() & pygame.KMOD_SHIFT else 1)
        self.view.pan(dx * step, dy * step)

    def _draw_panels(self) -> None:
        screen, panels = self.screen, self._panels
        if pygame.mouse.get_focused():
            mouse = pygame.mouse.get_pos()
            outlines.draw_cell(screen, self.view, mouse)
            panels.draw(screen, list(itertools.islice(inspect(self.view, mouse), 24)), "bottomleft")
        numbered = list(enumerate(self._layers(), 1))[::-1]
        lines = [f"{n % 10 if n <= 10 else '  '}  {layer.path[:30]}" for n, layer in numbered]
        hidden = [i for i, (_, layer) in enumerate(numbered) if not layer.shown]
        places = panels.draw(screen, lines, "topright", hidden)
        self._switches = [
            (place, layer) for place, (_, layer) in zip(places, numbered, strict=False)
        ]
        speed = f"draw {median(self._draw_ms):.2f} ms (worst {max(self._draw_ms):.2f})"
        status = f"{speed}   {self._clock.get_fps():.0f} fps   zoom {self.view.zoom:.3g}"
        panels.draw(screen, [status, HELP], "bottomright", dim=[1])


def _toggle(layer: Layer) -> None:
    if layer.shown:
        layer.visible = False
        return
    for each in layer.lineage():
        each.visible = True
