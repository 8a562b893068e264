"""The check that `pygame` is pygame-ce. The two packages install under the same name."""

import pygame

if not getattr(pygame, "IS_CE", False):
    _found = getattr(pygame, "__version__", "incomplete")
    raise ImportError(
        f"tilewright needs pygame-ce, but the pygame installed is {_found}."
        " Run `pip uninstall -y pygame pygame-ce`, then `pip install pygame-ce`."
    )

from pygame.typing import ColorLike

__all__ = ["ColorLike"]
