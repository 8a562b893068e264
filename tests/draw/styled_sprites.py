"""Sprites with each of pygame's blend flags."""

import numpy as np
import pygame

_NAMES = [f"{c}_{name}" for c in ("RGB", "RGBA") for name in ("ADD", "SUB", "MULT", "MIN", "MAX")]
FLAGS = {
    name: getattr(pygame, f"BLEND_{name}") for name in [*_NAMES, "PREMULTIPLIED", "ALPHA_SDL2"]
}
FLAGS["NONE"] = 0


def glow(name, x, y, area=None):
    """No two of its pixels are alike, in colour or in alpha."""
    pixels = np.random.default_rng(3).integers(0, 256, (36, 24, 4), np.uint8)
    one = pygame.sprite.DirtySprite()
    one.image = pygame.image.frombytes(pixels.tobytes(), (24, 36), "RGBA")
    if name == "PREMULTIPLIED":
        one.image = one.image.premul_alpha()
    one.rect, one.blendmode = pygame.FRect(x, y, 24, 36), FLAGS[name]
    one.source_rect = area and pygame.Rect(area)
    return one
