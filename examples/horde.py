"""5,000 skeletons chase you at night. Arrows run; Space sends those nearby back where they rose."""

from pathlib import Path

import numpy as np
import pygame

import tilewright as tw

TURF, TUFTS, WALL, GRAVE, BRAZIER = range(5)  # The tiles of the sheet.
COUNT, ART, DEMO = 5000, Path(__file__).with_name("horde"), Path(tw.__file__).with_name("demo")

screen, clock = pygame.display.set_mode((1280, 720)), pygame.Clock()
dice, (y, x) = np.random.default_rng(1), np.mgrid[:61, :91]
plan = dice.choice([TURF, TUFTS, GRAVE], x.shape, p=[0.6, 0.37, 0.03])
plan[(x % 10 == 0) & (y % 10 > 3) & (y % 20 < 18) | (y % 10 == 0) & (x % 20 < 13)] = WALL
plan[(x % 20 == 15) & (y % 10 == 5)] = BRAZIER
plan[(x % 90 == 0) | (y % 60 == 0)] = WALL
scene = tw.Scene(tw.from_array(plan, ART / "tiles.png", 16, solid=[WALL, GRAVE, BRAZIER]))
hero = scene.spawn(tw.load_tileset(DEMO / "people.tsx")[0], at=(728, 568), size=(10, 6))
scene.ambient, lantern = (100, 110, 175), tw.Light(hero, shadows=True)
fires = np.argwhere(plan == BRAZIER)[:, ::-1] * 16 + 8
scene.lights += [lantern, *(tw.Light((x, y), 70, (255, 150, 70)) for x, y in fires.tolist())]
view = tw.View(scene, zoom=2, follow=hero, smoothing_ms=80)

sheet = pygame.image.load(ART / "skeleton.png")
bones = tw.Poses.from_sheet(sheet, (10, 13), walk_down=[0, 1], walk_up=[2, 3], walk_right=[4, 5])
is_far = np.hypot(x - hero.cell[0], y - hero.cell[1]) > 9
starts = dice.choice(np.column_stack([x[is_far & (plan < WALL)], y[is_far & (plan < WALL)]]), COUNT)
starts = starts * 16 + dice.integers(4, 13, (COUNT, 2))
horde = scene.crowd(scene.spawn(bones, at, size=(6, 4)) for at in starts)
field = scene.distance_field(hero, diagonal=True, like=horde.bodies[0])  # One search for them all.
paces, drifts = dice.uniform(24, 50, (COUNT, 1)), dice.uniform(-8, 8, (COUNT, 2))
speeds, flare = np.zeros((COUNT, 2)), 0.0

while all(event.type != pygame.QUIT for event in pygame.event.get()):
    ms, controls = min(clock.tick(60), 50), tw.read_controls()
    hero.steer(controls, ms)
    places = horde.rects[:, :2]
    column, row = places.T // 8  # They jostle: each is pushed away from the fuller squares.
    crush = np.bincount(column * 122 + row, minlength=182 * 122).reshape(182, 122)
    push = np.dstack(np.gradient(crush))[column, row].clip(-9, 9) * -14
    speeds += (field.moves(horde, 1) * paces + drifts + push - speeds) * ms / 250
    horde.move(speeds * ms / 1000)

    flare = 1 if controls.jump and not flare else max(flare - ms / 700, 0)
    distances = np.hypot(*(places - hero.rect.topleft).T)
    scene.flags["bites"] += int((distances < 8).sum())
    for index in np.flatnonzero(distances < (80 if flare == 1 else 8)):
        horde.bodies[index].place(*starts[index] - (3, 4))
    lantern.radius = 120 + 120 * flare
    scene.update(ms)
    view.draw(screen)
    pygame.display.set_caption(f"Bitten {scene.flags['bites']} times")
    pygame.display.flip()
