"""The README's example. Arrows or WASD walk."""

from pathlib import Path

import pygame

import tilewright as tw

demo = Path(tw.__file__).parent / "demo"
screen, clock = pygame.display.set_mode((960, 540)), pygame.Clock()
scene = tw.Scene(tw.load(demo / "harbour.tmx"))
hero = scene.spawn(pygame.image.load(demo / "hero.png"), at="start", size=(10, 6))
view = tw.View(scene, zoom=3, follow=hero)

while all(event.type != pygame.QUIT for event in pygame.event.get()):
    ms = clock.tick(60)
    hero.steer(tw.read_controls(), ms)
    scene.update(ms)  # Animations, doors, pick-ups; returns what happened.
    view.draw(screen)
    pygame.display.flip()
