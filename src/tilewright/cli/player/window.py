"""The window of `tilewright play`."""

import contextlib
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import pygame

from tilewright import Controls, Layer, MapError, Pixel, Platformer, Size, Walker, read_controls
from tilewright.cli.common import say, warn
from tilewright.cli.player import camera_controls, outlines, overlays
from tilewright.cli.player.brush import Brush
from tilewright.cli.player.corrector import COMMAND_KEYS, Corrector
from tilewright.cli.player.framing import view_of
from tilewright.cli.player.game import Game
from tilewright.cli.player.hud import Hud, layers_in
from tilewright.cli.player.recording import Recording
from tilewright.cli.player.reloading import FileWatcher

_DIGITS = [*range(pygame.K_1, pygame.K_9 + 1), pygame.K_0]
_UNSEEN_DRIVERS = ("dummy", "offscreen", "evdev")
_CLICK_SLACK = 5  # Screen pixels that the mouse may move without it being a drag.
_PROBLEMS_MS = 10_000


def has_display() -> bool:
    """With no screen, SDL falls back on a driver whose windows nobody can see."""
    if sys.platform == "linux":  # Wayland's library would complain that this is not set.
        os.environ.setdefault("XDG_RUNTIME_DIR", os.devnull)
    try:
        pygame.display.init()
    except pygame.error:
        return False
    return pygame.display.get_driver() not in _UNSEEN_DRIVERS


class Window:
    """The window of `tilewright play`, and its event loop."""

    def __init__(
        self, game: Game, size: Size, zoom: float | None, recording: Recording | None = None
    ) -> None:
        self.game, self.view = game, view_of(game, size, zoom)
        self.view.draw(pygame.Surface(size, depth=32))  # Any error comes before a window opens.
        self.screen = self._open(size)
        pygame.display.set_caption(f"{game.options.path.name} - tilewright")
        self.running, self.show_objects, self.free_camera = True, False, game.hero is None
        self.legend = overlays.opening_legend(game.scene.tilemap)
        self.error: MapError | None = None
        self._hud, self._watcher, self._clock = Hud(), FileWatcher(game), pygame.Clock()
        self._corrector = Corrector(self._hud, self._reload)
        self._brush, self._recording = Brush(), recording
        self._wheel = self._dragged = self._open_ms = self._problems_until_ms = 0.0
        self._problems: list[MapError] = []

    def run(self) -> None:
        try:
            while self.running:
                ms = self._clock.tick(60)
                for event in pygame.event.get():
                    self.handle(event)
                is_command = pygame.key.get_mods() & COMMAND_KEYS  # Ctrl+S is not a step down.
                self.advance(Controls() if is_command else read_controls(), ms)
                self._flip()
        finally:
            pygame.display.quit()
        if self.game.drafts.history:
            say("The corrections were not saved. Ctrl+S in the window saves them.")

    def advance(self, controls: Controls, ms: float) -> None:
        """One frame. A broken file shows as a message until it is saved again."""
        self._open_ms += ms
        with self._showing_errors():
            if self._watcher.changed(self.game, ms):
                self._reload()
        with self._showing_errors():
            self._play(controls, ms)
        with self._showing_errors():
            self._draw()
        problems = self.game.problems
        if [each.args for each in problems] != [each.args for each in self._problems]:
            self._problems, self._problems_until_ms = problems, self._open_ms + _PROBLEMS_MS
            warn(problems)
        if self.error is not None:
            self._hud.draw_errors(self.screen, [self.error])
        elif self._open_ms < self._problems_until_ms:
            self._hud.draw_errors(self.screen, problems)

    def handle(self, event: pygame.Event) -> None:
        if self._brush.handle(event, self.game.scene, self.view) or self._corrects(event):
            self._dragged = 0
        elif event.type == pygame.QUIT:
            self.running = False
        elif event.type == pygame.KEYDOWN:
            self._press(event.key)
        elif event.type == pygame.MOUSEMOTION and any(event.buttons):
            self._dragged += abs(event.rel[0]) + abs(event.rel[1])
            if self._dragged > _CLICK_SLACK:
                self.view.follow = None
                self.view.pan(-event.rel[0], -event.rel[1])
        elif event.type == pygame.MOUSEWHEEL:
            self._wheel += event.precise_y  # A touchpad sends many small steps.
            steps, self._wheel = int(self._wheel), self._wheel - int(self._wheel)
            camera_controls.zoom_by(self.view, steps, pygame.mouse.get_pos())
        elif event.type == pygame.MOUSEBUTTONUP:
            self._dragged, clicked = 0, self._dragged <= _CLICK_SLACK
            if clicked and event.button == pygame.BUTTON_LEFT:
                with self._showing_errors():
                    self._click(event.pos)

    def _corrects(self, event: pygame.Event) -> bool:
        corrector, made = self._corrector, len(self.game.drafts.history)
        with self._showing_errors():
            if not corrector.handle(event, self.game, self.view, self._dragged > _CLICK_SLACK):
                return False
        if corrector.menu or len(self.game.drafts.history) > made:
            self.legend = self.legend or overlays.COLLIDERS  # To see what changes.
        return True

    @contextmanager
    def _showing_errors(self) -> Iterator[None]:
        try:
            yield
        except MapError as error:
            if str(error) != str(self.error):
                warn([error])
            self.error = error
            self._watcher.suspect(error)

    def _play(self, controls: Controls, ms: float) -> None:
        if self.free_camera:
            camera_controls.pan(self.view, controls, ms)
        elif any(controls):
            self.view.follow = self.game.hero
        for event in self.game.step(Controls() if self.free_camera else controls, ms):
            if event.kind == "say":
                self._hud.say(event, self.game.scene.time_ms)

    def _draw(self) -> None:
        screen, view, scene = self.screen, self.view, self.game.scene
        start = time.perf_counter()
        self._draw_map()
        self._hud.draw_ms.append((time.perf_counter() - start) * 1000)
        if self.show_objects:
            outlines.draw_objects(screen, view)
        kinds = overlays.draw_masks(screen, view, scene, self.legend) if self.legend else []
        if self.game.hero:
            overlays.draw_route(screen, view, self.game.hero)
        if self._recording and self._recording.wants(self._open_ms):
            shrink = 1 / max(int(view.zoom), 1)
            self._recording.add(pygame.transform.scale_by(self._picture(), shrink))
        self._hud.draw(screen, view, scene, self._clock.get_fps(), kinds)
        self._brush.draw(screen, scene)
        self._corrector.draw(screen, self.game, self._open_ms)

    def _open(self, size: Size) -> pygame.Surface:
        return pygame.display.set_mode(size, pygame.RESIZABLE)

    def _draw_map(self) -> None:
        self.view.draw(self.screen)

    def _picture(self) -> pygame.Surface:
        return self.screen

    def _flip(self) -> None:
        pygame.display.flip()

    def _reload(self) -> Game:
        game, old = Game(self.game.options, self.game.drafts), self.view
        game.carry_on_from(self.game)
        view = view_of(game, self.screen.get_size(), old.zoom)
        view.center, view.follow = old.center, None if old.follow is None else game.hero
        view.draw(self.screen)
        self.game, self.view, self.error = game, view, None
        self._watcher.clear_suspects()
        self._watcher.follow(game)
        return game

    def _click(self, position: Pixel) -> None:
        for place, layer in self._hud.switches:
            if place.collidepoint(position):
                self._toggle(layer)
                return
        hero, point = self.game.hero, self.view.to_world(position)
        if self.game.scene.click(point) or hero is None:
            return
        x, y = hero.room.cell_at(point)
        if isinstance(walker := hero.controller, Walker):
            hero.walk_to((x, y), walker.speed, diagonal=True)
            return
        # A platformer needs a floor: that which was clicked, or one a little below.
        with contextlib.suppress(ValueError):  # It finds no way on a slanted grid.
            for down in (0, -1, 1, 2, 3) if isinstance(hero.controller, Platformer) else (0,):
                if hero.walk_to((x, y + down)):
                    return

    def _press(self, key: int) -> None:
        middle = self.screen.get_rect().center
        legends = {pygame.K_c: overlays.COLLIDERS, pygame.K_p: overlays.PLANES}
        if key in (pygame.K_ESCAPE, pygame.K_q):
            self.running = False
        elif key == pygame.K_TAB:
            self._hud.shown = not self._hud.shown
        elif key == pygame.K_o:
            self.show_objects = not self.show_objects
        elif key in legends:
            self.legend = None if self.legend is legends[key] else legends[key]
        elif key == pygame.K_g and self.game.hero:
            self.free_camera = not self.free_camera
            self.view.follow = None if self.free_camera else self.game.hero
        elif key == pygame.K_r:
            self.game.respawn()
        elif key == pygame.K_f:
            self.view.follow = None
            camera_controls.fit(self.view)
        elif key in (pygame.K_PLUS, pygame.K_EQUALS, pygame.K_KP_PLUS):
            camera_controls.zoom_by(self.view, 1, middle)
        elif key in (pygame.K_MINUS, pygame.K_KP_MINUS):
            camera_controls.zoom_by(self.view, -1, middle)
        elif key in _DIGITS and _DIGITS.index(key) < len(layers := layers_in(self.view)):
            self._toggle(layers[_DIGITS.index(key)])

    def _toggle(self, layer: Layer) -> None:
        hidden = self.game.scene.hidden
        if layer.shown and layer not in hidden:
            layer.visible = False
            return
        hidden.discard(layer)
        for each in layer.lineage():
            each.visible = True
