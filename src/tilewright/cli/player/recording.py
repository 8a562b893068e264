"""Keeping frames for a GIF or WebP."""

from pathlib import Path

import pygame

from tilewright.formats.pictures import save_animation
from tilewright.model.images import Pixels

FRAME_MS = 50
_MOST_BYTES = 1 << 29


def pixels_of(surface: pygame.Surface) -> Pixels:
    return pygame.surfarray.array3d(surface).swapaxes(0, 1)


class Recording:
    """When it grows too large it drops every other frame, so it always covers the whole run."""

    def __init__(self, frame_ms: int = FRAME_MS) -> None:
        self._frames: list[Pixels] = []
        self._frame_ms = frame_ms

    def wants(self, time_ms: float) -> bool:
        return time_ms + 0.01 >= len(self._frames) * self._frame_ms

    def add(self, surface: pygame.Surface) -> None:
        frames = self._frames
        if frames and surface.get_size() != (size := frames[0].shape[1::-1]):
            surface = pygame.transform.scale(surface, size)
        frames.append(pixels_of(surface))
        if len(frames) > 2 and len(frames) * frames[0].nbytes > _MOST_BYTES:
            self._frames, self._frame_ms = frames[::2], 2 * self._frame_ms

    def save(self, path: Path) -> None:
        save_animation(path, self._frames, [self._frame_ms] * len(self._frames))
