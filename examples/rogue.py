"""A roguelike. Arrows walk and fight, F5 saves and F9 loads. Find the stairs."""

import random
from pathlib import Path

import numpy as np
import pygame

import tilewright as tw

WALL, FLOOR, STAIRS, GOLD, HERO, RAT, CRACKED, MOSSY = range(8)  # The tiles of the sheet.

pygame.font.init()
screen, clock, font = pygame.display.set_mode((960, 540)), pygame.Clock(), pygame.Font(size=28)
art, save = Path(__file__).parent / "rogue" / "tiles.png", Path("rogue.save")
scene = tw.Scene(tw.from_array(np.full((30, 48), WALL), art, 16, solid=[WALL]), movement="cell")
ground, tiles, flags = scene.tilemap.tile_layer("map"), scene.tilemap.tilesets[0], scene.flags
hero = scene.spawn(tiles[HERO], at=(8, 13), size=(10, 10), name="hero", solid=True)
scene.fog.add_eye(hero, radius=7)
view = tw.View(scene, zoom=3, follow=hero, smoothing_ms=50)


def descend() -> None:
    """Dig the next level: rooms, each joined to the last by a corridor with one bend."""
    flags["depth"] += 1
    dice, spots = random.Random(flags["depth"]), list[tw.Cell]()
    for actor in set(scene.actors) - {hero}:
        actor.remove()
    plan = np.full((30, 48), WALL)
    for column, row in (0, 0), (1, 0), (2, 0), (2, 1), (1, 1), (0, 1):
        x, y = column * 16 + dice.randint(6, 10), row * 15 + dice.randint(5, 9)
        (w, h), (x0, y0) = (dice.randint(2, 4), dice.randint(2, 3)), spots[-1] if spots else (x, y)
        plan[y - h : y + h + 1, x - w : x + w + 1] = FLOOR
        plan[y0, min(x, x0) : max(x, x0) + 1] = plan[min(y, y0) : max(y, y0) + 1, x] = FLOOR
        spots.append((x, y))
    for x, y in spots[1:]:
        scene.fog.landmarks.add(scene.spawn(tiles[GOLD], (16 * x - 24, 16 * y - 19), (10, 10)))
        scene.spawn(tiles[RAT], (16 * x + 24, 16 * y + 29), (10, 10), solid=True)
    plan[y, x] = STAIRS
    for (y, x), kind in np.ndenumerate(plan):
        ground[x, y] = tiles[dice.choice([FLOOR] * 9 + [CRACKED, MOSSY]) if kind == FLOOR else kind]
    scene.warp(hero, spots[0])
    scene.fog.forget()


def take_turn() -> None:
    """Rats in sight close in and bite. The cells that they threaten turn red."""
    ground.colors.clear()
    for actor in scene.actors:
        if actor in scene.fog.landmarks and actor.cell == hero.cell:
            flags["gold"] += 1
            actor.remove()
        elif actor.image == tiles[RAT] and scene.fog[actor] == tw.Visibility.VISIBLE:
            path = scene.path(actor.cell, hero.cell) or []
            if len(path) > 2:
                tw.Stepper().go(actor, (path[1][0] - path[0][0], path[1][1] - path[0][1]))
            flags["bites"] += len(path) == 2
            ground.colors.fill(scene.field_of_view(actor, 1), (255, 120, 110))


descend()
while all(event.type != pygame.QUIT for event in pygame.event.get()):
    ms, pressed, was = clock.tick(60), pygame.key.get_just_pressed(), hero.cell
    struck = [each.body for each in hero.steer(tw.read_controls(), ms) if each.body]
    for rat in struck:
        rat.remove()
    if ground[hero.cell] == tiles[STAIRS]:
        descend()
    if struck or hero.cell != was:
        take_turn()
    scene.update(ms)
    if pressed[pygame.K_F5] or (pressed[pygame.K_F9] and save.exists()):
        (scene.save if pressed[pygame.K_F5] else scene.restore)(save)
    view.draw(screen)
    screen.blit(tw.minimap(scene, (192, 120)), (756, 12))
    status = "Depth {depth}    Gold {gold}    Bites {bites}".format_map(flags)
    screen.blit(font.render(status, True, "#fff0d6"), (16, 14))
    pygame.display.flip()
