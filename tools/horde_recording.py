"""Plays examples/horde.py, and records it for the README. Run `python -m tools.horde_recording`."""

import os
import runpy
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import pygame
from PIL import Image

import tilewright as tw

ROOT = Path(__file__).parents[1]
FRAME_MS, KEPT_EVERY, COLORS, SIZE = 20, 3, 64, (480, 270)
SHOWN = 160, 90, 1120, 630  # The middle of the window.
WAITING = [""] * 190  # While the horde gathers, unrecorded.
KEYS = [""] * 24 + ["jump"] + [""] * 12 + ["left up"] * 42 + ["left"] * 41 + ["jump"] + [""] * 11


def record() -> list[Image.Image]:
    script, frames = [*WAITING, *KEYS], []

    def controls() -> tw.Controls:
        return tw.Controls.held(*script.pop(0).split())

    def flip() -> None:
        if len(script) < len(KEYS) and not len(script) % KEPT_EVERY:
            screen = pygame.display.get_surface()
            whole = Image.frombytes("RGB", screen.get_size(), pygame.image.tobytes(screen, "RGB"))
            frames.append(whole.resize(SIZE, Image.Resampling.NEAREST, SHOWN))
        if not script:
            pygame.event.post(pygame.Event(pygame.QUIT))

    with (
        patch.object(tw, "read_controls", controls),
        patch.object(pygame.display, "flip", flip),
        patch.object(pygame, "Clock", lambda: SimpleNamespace(tick=lambda rate: FRAME_MS)),
    ):
        runpy.run_path(str(ROOT / "examples" / "horde.py"))
    return frames


def main() -> None:
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    frames = record()
    palette = frames[0].quantize(COLORS, Image.Quantize.MAXCOVERAGE, kmeans=3)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in frames)
    path, ms = ROOT / "docs" / "images" / "horde.webp", FRAME_MS * KEPT_EVERY
    first.save(path, save_all=True, append_images=rest, duration=ms, lossless=True, quality=100)


main()
