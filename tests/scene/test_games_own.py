"""A game's own attributes, classes and controllers, and pygame's types, work with a scene."""

import random

import numpy as np
import pygame
import pytest

import tilewright as tw
from tests.scene.making import named, play, walk, with_objects

ROOM = "@... .... ...#"


@pytest.mark.parametrize("name", ["state", "index", "key", "host", "space", "serial", "speed"])
def test_a_games_attribute_disturbs_no_actor(tmp_path, name):
    scene, hero = play(tmp_path, ROOM)
    other = scene.spawn(at=(12, 16), size=(8, 8))
    setattr(other, name, 0)
    other.move(8, 0)
    scene.update(16)
    assert (hero.cell, other.cell, vars(other)) == ((0, 0), (2, 1), {name: 0})


@pytest.mark.parametrize("name", ["face", "pause", "remove", "stop", "patrol"])
def test_an_attribute_may_hide_a_method_that_the_engine_also_needs(tmp_path, name):
    sage = {"cell": [1, 0], "actor": True, "solid": True, "on_use": "say Farewell; remove"}
    scene, hero = play(tmp_path, with_objects(ROOM, sage=sage))
    for actor in scene.actors:
        setattr(actor, name, True)
    assert named(walk(hero, "right use"), "say") == ["Farewell"]
    scene.warp(hero, (2, 1))
    assert (scene.actors, hero.cell) == ([hero], (2, 1))


@pytest.mark.parametrize("movement", ["cell", "walk"])
def test_a_restored_chase_needs_nothing_of_an_actors_scene(tmp_path, movement):
    scene, hero = play(tmp_path, ROOM, movement=movement)
    wolf = scene.spawn(at=(20, 24), size=(8, 8), name="wolf")
    wolf.controller = scene.controller_for(wolf)
    wolf.chase(hero)
    scene.save(tmp_path / "game.json")
    scene.restore(tmp_path / "game.json")
    wolf.scene = "forest"
    for _ in range(100):
        scene.update(20)
    assert wolf.overlapping() == [hero]


def test_a_subclass_is_set_up_in_its_place_and_a_controller_needs_only_a_step(tmp_path):
    class Ship(tw.Actor):
        def __init__(self):
            self.home = self.cell

    class Thrusters:
        def step(self, ship, controls, ms):
            ship.move(controls.x * ms, 0)

    scene, _ = play(tmp_path, ROOM)
    ship = scene.spawn(at=pygame.Vector2(12, 16), size=(8, 8), cls=Ship, controller=Thrusters())
    assert ship.steer(tw.Controls.held("right"), np.int64(8)) == []
    assert (type(ship), ship.home, ship.cell) == (Ship, (1, 1), (2, 1))


def test_a_constructor_that_raises_leaves_no_actor(tmp_path):
    class Broken(tw.Actor):
        def __init__(self):
            raise KeyError

    scene, hero = play(tmp_path, ROOM)
    with pytest.raises(KeyError):
        scene.spawn(cls=Broken)
    assert scene.actors == [hero]


def test_respawning_goes_to_the_last_checkpoint_even_after_removal(tmp_path):
    scene, hero = play(tmp_path, ROOM)
    scene.teleport(hero, (20, 16))
    scene.respawn(hero)
    assert hero.cell == (0, 0)
    scene.teleport(hero, (20, 16))
    scene.set_checkpoint(hero)
    hero.move(-16, 0)
    hero.remove()
    scene.respawn(hero)
    assert (hero.alive, hero.cell) == (True, (2, 1))


def test_an_image_takes_a_surface():
    surface = pygame.Surface((2, 1), pygame.SRCALPHA)
    surface.set_at((1, 0), (1, 2, 3, 4))
    assert tw.Image(surface).pixels.tolist() == [[[0, 0, 0, 0], [1, 2, 3, 4]]]


def test_a_rect_answers_as_pygames_does():
    dice = random.Random(0)
    for _ in range(300):
        one, *others = (
            (*dice.choices(range(-4, 5), k=2), *dice.choices(range(1, 7), k=2)) for _ in range(4)
        )
        pair = others[0][:2]
        for verb, argument in {
            **dict.fromkeys(["move", "collidepoint"], pair),
            "inflate": others[0][2:],
            **dict.fromkeys(["colliderect", "contains", "union", "clamp"], others[0]),
            **dict.fromkeys(["collidelist", "collidelistall"], others),
        }.items():
            theirs = getattr(pygame.Rect(one), verb)(argument)
            assert theirs == getattr(tw.Rect(*one), verb)(argument), (one, verb, argument)
