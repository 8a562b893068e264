"""Seen from above, a one-way platform is ground that moves."""

import numpy as np
import pygame
import pytest

import tilewright as tw
from tests.motion.maps import box_at, drawn, scene_of
from tests.motion.test_platforms import RATES, platform, run
from tests.scene.tiled import line, thing, write_tmj

SIDES = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}


def lake(glyph="~", **options):
    """Water from 32 to 128 on each axis."""
    rows = ["." * 10] * 2 + [f"..{glyph * 6}.."] * 6 + ["." * 10] * 2
    return scene_of(" ".join(rows), **options)


def raft_on(scene, rect, moves, speed=64, **options):
    return platform(scene, rect, moves, speed, "one_way", **options)


def offset(body, raft):
    return body.rect.x - raft.rect.x, body.rect.y - raft.rect.y


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("how", ["steered", "moved", "moved over walls"])
def test_a_hero_boards_from_any_side_crosses_and_steps_ashore(side, how):
    scene, (dx, dy) = lake("#", movement="walk") if "walls" in how else lake(), SIDES[side]
    raft = raft_on(scene, (64 - 32 * dx, 64 - 32 * dy, 32, 32), [(64 * dx, 64 * dy)], repeat="once")
    raft.pause(1000)
    hero = box_at(scene, 76 - 60 * dx, 76 - 60 * dy)

    def go():
        for _ in range(60):
            hero.steer(tw.Controls.held(side), 1000 / 60) if how == "steered" else hero.move(dx, dy)
            scene.update(1000 / 60)

    go()
    assert offset(hero, raft) == (12 + 12 * dx, 12 + 12 * dy)  # The water stops it there.
    run(scene, 1.5)
    assert (offset(hero, raft), hero.in_water) == ((12 + 12 * dx, 12 + 12 * dy), False)
    go()
    assert hero.rect.topleft == (76 + 76 * dx, 76 + 76 * dy)


@pytest.mark.parametrize("rate", RATES)
def test_passengers_keep_their_places_and_cannot_walk_off(rate):
    scene = lake()
    raft = raft_on(scene, (40, 40, 32, 32), [(40, 13), (7, 45)], 170, repeat="loop")
    crew = [box_at(scene, 40 + x, 40 + y, solid=True) for x in (0, 8, 24) for y in (0, 24)]
    places = [offset(each, raft) for each in crew]
    for _ in range(20):
        crew[0].move(-5, -5), crew[-1].move(5, 5)
        assert run(scene, 1 / 6, rate) == []
        assert [offset(each, raft) for each in crew] == places


@pytest.mark.parametrize("glyph", "~#")
def test_one_with_a_foot_ashore_goes_with_its_centre(glyph):
    scene = lake(glyph, movement="walk")
    raft = raft_on(scene, (32, 64, 32, 32), [(40, 0)], repeat="once")
    aboard, ashore = box_at(scene, 29, 66), box_at(scene, 27, 86)
    run(scene, 1)
    assert (offset(aboard, raft), ashore.rect.x) == ((-3, 2), 27)
    aboard.move(-20, 0)
    assert offset(aboard, raft) == (-3, 2)
    aboard.move(50, 0)
    assert offset(aboard, raft) == (24, 2)


def test_ghosts_and_those_that_pass_it_are_left():
    scene = lake()
    raft = raft_on(scene, (32, 64, 32, 32), [(40, 0)], repeat="once")
    raft.groups, bird, ghost = "raft", box_at(scene, 40, 70, passes="raft"), box_at(scene, 40, 80)
    ghost.ghost = True
    run(scene, 1)
    assert (bird.rect.x, ghost.rect.x) == (40, 40)


def test_a_stepper_comes_ashore_on_a_cell():
    scene = lake(movement="cell")
    raft = raft_on(scene, (48, 32, 16, 16), [(21, 0)], repeat="once")
    hero = box_at(scene, 48, 16, 16, 16, controller=tw.Stepper(0))
    hero.steer(tw.Controls.held("down"), 16)
    run(scene, 1)
    hero.steer(tw.Controls.held("right"), 16)
    assert hero.rect == raft.rect == (69, 32, 16, 16)
    hero.steer(tw.Controls.held("up"), 16)
    assert hero.rect.topleft == (64, 16)


def test_a_game_with_its_own_gravity_still_lands_on_one():
    scene = scene_of(" ".join(["...."] * 4))
    lift, hero = raft_on(scene, (0, 48, 32, 8), [(0, -20)], repeat="once"), box_at(scene, 4, 0)
    assert [each.body for each in hero.move(0, 60)] == [lift]
    run(scene, 1)
    assert hero.rect.bottom == lift.rect.top == 28


def test_a_raft_of_the_map_carries_the_same_after_a_restore(tmp_path):
    things = (
        thing(1, "raft", 0, 0, 32, 32, platform=True, patrol="rail", speed=50),
        line(2, "rail", [(16, 16), (116, 16)]),
    )
    path, places = write_tmj(tmp_path / "m.tmj", " ".join(["." * 12] * 3), *things), []
    for restores in (False, True):
        hero = box_at(scene := tw.Scene(tw.load(path)), 10, 10, name="hero")
        run(scene, 0 if restores else 0.5)
        (scene.restore if restores else scene.save)(tmp_path / "game.save")
        run(scene, 1)
        places.append(hero.rect.topleft)
    assert places == [(85, 10)] * 2


def test_it_is_drawn_under_its_passengers():
    scene = tw.Scene(drawn(".... ...."))
    for color, size, solid in (("red", 4, False), ("blue", 32, "one_way")):
        (image := pygame.Surface((size, size))).fill(color)
        scene.spawn(image, (16, size), solid=solid)
    tw.View(scene).draw(screen := pygame.Surface((64, 32)))
    assert np.array_equal(screen.get_at((16, 2))[:3], (255, 0, 0))
