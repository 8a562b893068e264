"""pygame surfaces, as the kernel's targets."""

import pygame

from tilewright.kernel.compose import Frame, compose_at

# The layouts that the kernel reads and writes, by their red, green and blue masks.
_RED_FIRST = {(0xFF0000, 0xFF00, 0xFF): False, (0xFF, 0xFF00, 0xFF0000): True}


def is_red_first(surface: pygame.Surface, masks: tuple[int, int, int, int]) -> bool | None:
    """`None` for a layout that the kernel cannot use."""
    in_words = surface.get_bytesize() == 4 and not surface.get_pitch() % 4
    return _RED_FIRST.get(masks[:3]) if in_words else None


def _compose_on(surface: pygame.Surface, frame: Frame, red_first: bool, straight: bool) -> None:
    surface.lock()
    try:
        start, pitch = surface._pixels_address, surface.get_pitch()
        compose_at(frame, start, pitch, surface.get_size(), red_first, straight)
    finally:
        surface.unlock()


class Presenter:
    """Composes into a surface's own pixels when it can, else into a spare one that it blits."""

    def __init__(self) -> None:
        self._spare: pygame.Surface | None = None

    def present(self, frame: Frame, surface: pygame.Surface, over: bool) -> None:
        """Draw a frame. `over` lets what is on the surface show through."""
        size, masks = surface.get_size(), surface.get_masks()
        red_first, has_alpha = is_red_first(surface, masks), masks[3] != 0
        if red_first is not None and not over and surface.get_clip().size == size:
            _compose_on(surface, frame, red_first, has_alpha)
            return
        if self._spare is None or self._spare.get_size() != size:
            self._spare = pygame.Surface(size, pygame.SRCALPHA, 32)
        spare = self._spare
        _compose_on(
            spare, frame, bool(is_red_first(spare, spare.get_masks())), straight=over or has_alpha
        )
        spare.set_alpha(255 if over else None)
        surface.blit(spare, (0, 0))
