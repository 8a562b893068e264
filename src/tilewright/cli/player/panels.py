"""Boxes of text over a picture."""

from collections.abc import Collection, Sequence
from functools import lru_cache

import pygame

from tilewright import Pixel, Size

_PADDING = 8
_LONGEST_LINE = 150
_PAPER, _INK, _DIM_INK = (16, 14, 28, 205), (240, 236, 224), (130, 126, 140)
_MENU_PAPER = (44, 40, 70, 255)  # Opaque, as it may lie over other text.


class Panels:
    """A font and its rendered lines, for drawing boxes of text."""

    def __init__(self) -> None:
        pygame.font.init()
        self._font = pygame.font.Font(None, 20)
        self._line = lru_cache(maxsize=512)(self._render)

    def draw(
        self,
        surface: pygame.Surface,
        lines: Sequence[str],
        corner: str,
        dim: Collection[int] = (),
        above: Sequence[pygame.Rect] = (),
        at: Pixel | None = None,
    ) -> list[pygame.Rect]:
        """`corner` is a `pygame.Rect` name, such as "topright". Returns each line's place.

        The box moves up if it would cover the places `above`. A menu's corner goes `at` a place.
        """
        height = self._font.get_linesize() + 2
        fitting = max((surface.get_height() - 4 * _PADDING) // height, 1)
        images = [self._line(text, i in dim) for i, text in enumerate(lines[:fitting])]
        if not images:
            return []
        width = max(image.get_width() for image in images)
        size: Size = width + 2 * _PADDING, height * len(images) + 2 * _PADDING - 2
        inside = surface.get_rect().inflate(-2 * _PADDING, -2 * _PADDING)
        box = pygame.Rect((0, 0), size).move_to(**{corner: getattr(inside, corner)})
        if at is not None:
            box = box.move_to(**{corner: at}).clamp(inside)
        if box.inflate(2 * _PADDING, 0).collidelist(above) >= 0:
            box.bottom = above[0].top - 2 * _PADDING
        paper = pygame.Surface(size, pygame.SRCALPHA)
        pygame.draw.rect(
            paper, _PAPER if at is None else _MENU_PAPER, paper.get_rect(), border_radius=5
        )
        surface.blit(paper, box)
        left, top = box.x + _PADDING, box.y + _PADDING
        places = [pygame.Rect(left, top + i * height, width, height) for i in range(len(images))]
        surface.fblits(list(zip(images, places, strict=True)))
        return places

    def _render(self, text: str, dim: bool) -> pygame.Surface:
        # SDL refuses a NUL, and would start a new line at a line break.
        shown = "".join(c if c.isprintable() else " " for c in text[:_LONGEST_LINE]) or " "
        return self._font.render(shown, True, _DIM_INK if dim else _INK)
