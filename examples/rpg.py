"""Gull Harbour. Arrows walk, E talks and opens, F5 saves and F9 loads. The story is in the map."""

from pathlib import Path

import pygame

import tilewright as tw

pygame.font.init()
screen, clock, font = pygame.display.set_mode((960, 540)), pygame.Clock(), pygame.Font(size=32)
scene = tw.Scene(tw.load(Path(tw.__file__).parent / "demo" / "harbour.tmx"))
hero = scene.spawn(scene.tilemap.object("start").tile, at="start", size=(10, 6))
scene.lights.append(tw.Light(hero, radius=72, shadows=True))  # It shows where it is dark.
view = tw.View(scene, zoom=3, follow=hero, smoothing_ms=60)
save, box = Path("harbour.save"), pygame.Rect(60, 410, 840, 100)
speech, heard_at = "Arrows walk. E talks, reads and opens. F5 saves.", hero.rect

while all(event.type != pygame.QUIT for event in pygame.event.get()):
    ms, pressed = clock.tick(60), pygame.key.get_just_pressed()
    if pressed[pygame.K_F5]:
        scene.save(save)
        speech, heard_at = "Saved. F9 brings you back here.", hero.rect
    if pressed[pygame.K_F9] and save.exists():
        scene.restore(save)
    hero.steer(tw.read_controls(), ms)
    for event in scene.update(ms):
        if event.kind == "say":
            speech, heard_at = event.name, hero.rect

    view.draw(screen)
    gems = font.render(f" Gems: {scene.flags['gems']} of 5 ", True, "#fff0d6", "#4a2a3e")
    screen.blit(gems, (18, 80))
    if heard_at.inflate(32, 32).colliderect(hero.rect):  # Until the hero walks away.
        pygame.draw.rect(screen, "#2b1b38", box, border_radius=9)
        pygame.draw.rect(screen, "#e8b878", box, width=3, border_radius=9)
        screen.blit(font.render(speech, True, "#fff0d6", wraplength=790), box.move(24, 24))
    pygame.display.flip()
