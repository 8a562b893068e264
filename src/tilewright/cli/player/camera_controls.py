"""The window's camera, when it is not following the hero."""

import pygame

from tilewright import Controls, Pixel, View

PAN_SPEED = 0.7  # Screen pixels a millisecond; three times that with Shift.
ZOOMS = [*(2.0**n for n in range(-12, 0)), 0.75, 1, 1.5, 2, 3, 4, 6, 8, 12, 16]


def zoom_by(view: View, steps: int, about: Pixel) -> None:
    further = sorted((zoom for zoom in ZOOMS if (zoom - view.zoom) * steps > 0), reverse=steps < 0)
    if further:
        view.zoom_at(further[: abs(steps)][-1], about)


def fit(view: View) -> None:
    whole = view.bounds or view.world.listed_rect
    zoom = min(screen / max(side, 1) for screen, side in zip(view.size, whole.size, strict=True))
    view.zoom, view.center = min(max(zoom, ZOOMS[0]), ZOOMS[-1]), whole.center


def pan(view: View, controls: Controls, ms: float) -> None:
    step = PAN_SPEED * ms * (3 if pygame.key.get_mods() & pygame.KMOD_SHIFT else 1)
    view.pan(controls.x * step, controls.y * step)
