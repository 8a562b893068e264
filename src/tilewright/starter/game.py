"""Arrows or WASD walk, and E reads and opens. Edit meadow.tmx in Tiled to change the game."""

import sys
from pathlib import Path

import pygame

import tilewright as tw

folder = Path(__file__).parent
if getattr(sys, "frozen", False) and not (folder / "meadow.tmx").exists():
    folder = Path(sys.executable).parent  # Not bundled by PyInstaller, so beside the program.

pygame.font.init()
screen, clock, font = pygame.display.set_mode((960, 540)), pygame.Clock(), pygame.Font(size=32)
scene = tw.Scene(tw.load(folder / "meadow.tmx"))
hero = scene.spawn(scene.tilemap.object("start").tile, at="start", size=(10, 6))
view = tw.View(scene, zoom=3, follow=hero, smoothing_ms=60)
message = "Walk up to the sign and press E."

while all(event.type != pygame.QUIT for event in pygame.event.get()):
    ms = clock.tick(60)
    hero.steer(tw.read_controls(), ms)
    for event in scene.update(ms):
        if event.kind == "say":
            message = event.name

    view.draw(screen)
    screen.fill("#2b1b38", (0, 496, 960, 44))
    screen.blit(font.render(f"Gems: {scene.flags['gems']}     {message}", True, "white"), (16, 507))
    pygame.display.flip()
