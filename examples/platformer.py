"""Run to the lighthouse. Arrows run and climb, and Space jumps. The gadgets are in the map."""

from pathlib import Path

import pygame

import tilewright as tw

pygame.font.init()
screen, clock, font = pygame.display.set_mode((960, 540)), pygame.Clock(), pygame.Font(size=36)
scene = tw.Scene(tw.load(Path(__file__).parent / "cliffs" / "cliffs.tmx"))
hero = scene.spawn(scene.tilemap.object("start").tile, at="start", size=(10, 14))
view = tw.View(scene, zoom=3, follow=hero, dead_zone=(24, 40), smoothing_ms=70)
gems = sum(tile.class_name == "gem" for _, tile in scene.tilemap.tile_layer("gadgets"))
seconds = 0.0

while all(event.type != pygame.QUIT for event in pygame.event.get()):
    ms = clock.tick(60)
    hero.steer(tw.read_controls(), ms)
    for event in scene.update(ms):
        if event.kind == "fell":
            scene.warp(hero, scene.flags["checkpoint"] or "start")
    if not scene.flags["won"]:
        seconds += ms / 1000

    view.draw(screen)
    score = f"Gems {scene.flags['gems']} of {gems}     {seconds:.1f} s"
    score += "     You made it!" if scene.flags["won"] else ""
    screen.blit(font.render(score, True, "#2b1b38"), (26, 22))
    screen.blit(font.render(score, True, "#fff0d6"), (24, 20))
    pygame.display.flip()
