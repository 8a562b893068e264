"""Keeping frames for a GIF or WebP."""

import pygame

from tilewright.typing import Pixels

FRAME_MS = 50
_MOST_BYTES = 1 << 29


def pixels_of(surface: pygame.Surface) -> Pixels:
    return pygame.surfarray.array3d(surface).swapaxes(0, 1)


class Recording:
    """The frames of a run. When it grows too large it drops every other one."""

    def __init__(self, frame_ms: int = FRAME_MS) -> None:
        self.frames: list[Pixels] = []
        self.frame_ms = frame_ms

    def wants(self, time_ms: float) -> bool:
        return time_ms + 0.01 >= len(self.frames) * self.frame_ms

    def add(self, surface: pygame.Surface) -> None:
        frames = self.frames
        if frames and surface.get_size() != (size := frames[0].shape[1::-1]):
            surface = pygame.transform.scale(surface, size)
        frames.append(pixels_of(surface))
        if len(frames) > 2 and len(frames) * frames[0].nbytes > _MOST_BYTES:
            self.frames, self.frame_ms = frames[::2], 2 * self.frame_ms
