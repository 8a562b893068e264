"""Playing a list of key presses, with no window."""

from collections.abc import Sequence

import pygame

from tilewright import Controls, Size, Tile, View
from tilewright.cli.common import progress, say
from tilewright.cli.player.framing import view_of
from tilewright.cli.player.game import Game
from tilewright.cli.player.recording import FRAME_MS, Recording, pixels_of
from tilewright.formats.spectrum import screen_bytes
from tilewright.typing import Pixels

STEP_MS = 1000 / 60
CELL_STEP_MS = 100  # So that a recording of cell-by-cell steps can be followed.
_WHOLE_ROOM = 640, 480  # A room up to this size is pictured whole, pixel for pixel.
_USUAL_SIZE = 480, 270


class Playback:
    """A game played from a script, and what the player would have seen."""

    def __init__(self, game: Game, size: Size | None, zoom: float | None) -> None:
        self._game = game
        self._surface, self._view = _camera(game, size, zoom)
        self._by_cell = game.scene.movement == "cell"
        self.recording = Recording(CELL_STEP_MS if self._by_cell else FRAME_MS)
        self.trace: list[dict[str, object]] = []
        """Where the hero is after each step."""

    def play(self, steps: Sequence[Controls], record: bool) -> None:
        for controls in progress([None, *steps], "Playing"):
            if controls is not None:
                self._step(controls)
            if record and self.recording.wants(self._game.scene.time_ms):
                self._view.draw(self._surface)
                self.recording.add(self._surface)

    def picture(self) -> Pixels:
        self._view.snap()
        self._view.draw(self._surface)
        return pixels_of(self._surface)

    def spectrum_screen(self) -> bytes:
        scene, hero = self._game.scene, self._game.hero
        shown = (actor for actor in scene.actors if actor.visible and actor.room is scene.room)
        pictures = {each.cell: each.picture for each in sorted(shown, key=lambda e: e is hero)}
        over = {cell: tile for cell, tile in pictures.items() if isinstance(tile, Tile)}
        return screen_bytes(scene.tilemap, over, scene.hidden)

    def _step(self, controls: Controls) -> None:
        if (hero := self._game.hero) is None:
            return
        for event in self._game.step(controls, CELL_STEP_MS if self._by_cell else STEP_MS):
            if event.kind == "say":
                say(event.name)
        self.trace.append({"room": hero.room.name, "cell": [*hero.cell], "rect": [*hero.rect]})


def _camera(game: Game, size: Size | None, zoom: float | None) -> tuple[pygame.Surface, View]:
    room = game.scene.room.rect
    if size is None and 0 < room.w <= _WHOLE_ROOM[0] and 0 < room.h <= _WHOLE_ROOM[1]:
        zoom = zoom or 1
        size = min(max(round(room.w * zoom), 1), 8192), min(max(round(room.h * zoom), 1), 8192)
    size = size or _USUAL_SIZE
    return pygame.Surface(size, depth=32), view_of(game, size, zoom)
