"""Blaze's level plays through its rules file alone."""

import numpy as np
import pytest

import tilewright as tw
from tests.places import ROOT, SHARED, needs_shared

pytestmark = needs_shared

LEVEL = SHARED / "classics" / "mage" / "Level_1.Map"
RULES = ROOT / "examples" / "blaze" / "rules.toml"
SIDE, TICK_MS = 32, 20
PLAIN_WALL = 176


@pytest.fixture
def scene():
    return tw.Scene(tw.load(LEVEL, rules=RULES))


def cells_of(scene, *values):
    cells = scene.tilemap.layers["special"].cells
    return [(x, y) for y, x in np.argwhere(np.isin(cells, values)).tolist()]


def run(scene, hero, ticks, *keys):
    for _ in range(ticks):
        hero.steer(tw.Controls.held(*keys), TICK_MS)
        scene.update(TICK_MS)


def test_a_wall_coin_sparkles_and_leaves_the_plain_wall(scene):
    level, hero = scene.tilemap, scene.spawn(at=(109 * SIDE + 16, 45 * SIDE), size=(20, 28))
    shown = []
    for _ in range(24):
        run(scene, hero, 1, *["right"] * (hero.cell[0] < 110))
        shown.append(level.layers["map"][110, 44].id)
    assert list(dict.fromkeys(shown))[-3:] == [258, 259, PLAIN_WALL]
    assert (shown.count(258), shown.count(259)) == (4, 4)
    assert (level.layers["special"][110, 44], level.layers["visual"][110, 44]) == (0, 177)
    assert scene.flags["coins"] == 1


def test_every_coin_and_gem_is_collected_once(scene):
    coins, gems, drawn = (
        cells_of(scene, 163),
        cells_of(scene, 162, 164),
        scene.tilemap.layers["map"],
    )
    hero = scene.spawn(size=(2, 2))
    hero.ghost = True
    for _ in range(2):
        for x, y in coins + gems:
            scene.warp(hero, (x, y - 1) if y else (x, y + 1))
            hero.move(0, SIDE if y else -SIDE)
            scene.update(TICK_MS)
        scene.update(1000)
        assert (scene.flags["coins"], scene.flags["gems"]) == (7, 489)
    assert {drawn[cell].id for cell in coins} == {PLAIN_WALL}
    assert {drawn[cell] for cell in gems} == {None}


def test_running_from_the_start_collects_gems(scene):
    hero = scene.spawn(size=(20, 28))
    run(scene, hero, 250, "right")
    assert scene.flags["gems"] > 5


def test_a_spring_throws_the_hero_and_then_rests(scene):
    hero = scene.spawn(at=(70 * SIDE + 16, 33 * SIDE - 4), size=(20, 28))
    run(scene, hero, 8)
    assert scene.tilemap.layers["map"][70, 33].id == 124
    run(scene, hero, 20)
    assert hero.cell[1] < 27
    assert scene.tilemap.layers["map"][70, 33].id == 123


def test_a_side_spring_throws_the_hero_back(scene):
    hero = scene.spawn(at=(112 * SIDE + 24, 32 * SIDE), size=(20, 28))
    run(scene, hero, 25, "left")
    assert hero.cell[0] > 113


def test_a_flat_floor_cannot_be_dropped_through(scene):
    hero = scene.spawn(size=(20, 28))
    run(scene, hero, 30)
    standing = hero.rect
    assert scene.tilemap.layers["special"][hero.cell[0], standing.bottom // SIDE] == 1
    run(scene, hero, 30, "down")
    assert hero.rect == standing
