"""A short flight over a map."""

import math

import pygame

from tilewright import Controls
from tilewright.cli.common import progress
from tilewright.cli.player import overlays
from tilewright.cli.player.framing import view_of
from tilewright.cli.player.game import Game
from tilewright.cli.player.recording import FRAME_MS, Recording

SIZE = 480, 270
FRAMES = 80


def record(game: Game, zoom: float | None) -> Recording:
    """A loop that starts and ends at the opening view."""
    surface, view = pygame.Surface(SIZE, depth=32), view_of(game, SIZE, zoom)
    recording, legend = Recording(), overlays.opening_legend(game.scene.tilemap)
    view.draw(surface)
    start, view.follow = view.center, None
    downwards = 1 if start[1] <= view.world.listed_rect.centery else -1
    for number in progress(range(FRAMES), "Recording"):
        angle = math.tau * number / FRAMES
        view.center = start
        view.pan(SIZE[0] / 3 * math.sin(angle), downwards * SIZE[1] / 2 * (1 - math.cos(angle)))
        view.draw(surface)
        if legend:
            overlays.draw_masks(surface, view, game.scene, legend)
        recording.add(surface)
        game.step(Controls(), FRAME_MS)
    return recording
