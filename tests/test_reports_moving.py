"""Faults reported against other engines, in moving and paths. Each folder has an expect.md."""

import numpy as np
import pygame
import pytest

import tilewright as tw
from tests.draw.maps import BLUE, RED, at, shown
from tests.motion.maps import box_at, box_on
from tests.test_reports_drawing import REPORTS, expected, load

DECK = (90, 50, 20)


def test_fast_fall_thin_floor():
    box = box_at(tw.Scene(load("fast-fall-thin-floor")), 20, 0, 4, 4)
    [contact] = box.move(0, 170)
    assert (box.rect.bottom, contact.cell, contact.normal) == (128, (1, 8), (0, -1))
    assert contact.tile.class_name == "wall"


def test_flipped_collision_shape():
    scene = tw.Scene(load("flipped-collision-shape"))
    solid = [[scene.is_solid((x, y)) for x in range(128)] for y in range(16)]
    assert np.array_equal(solid, expected("flipped-collision-shape")[..., 3] > 0)


@pytest.mark.parametrize(("rise", "bottoms"), [(28, [36, 64]), (40, [24, 32])])
def test_one_way_partial_jump(rise, bottoms):
    box = box_at(tw.Scene(load("one-way-partial-jump")), 20, 50, 8, 14)
    for dy, bottom in zip((-rise, 40), bottoms, strict=True):
        box.move(0, dy)
        assert box.rect.bottom == bottom


@pytest.mark.parametrize("gravity", [0, 1, 4, 20])
@pytest.mark.parametrize("in_one_call", [False, True])
def test_slope_into_wall(gravity, in_one_call):
    box = box_at(tw.Scene(load("slope-into-wall")), 8, 34, 8, 14)

    def walk(dx):
        for move in [(dx, gravity)] if in_one_call else [(dx, 0), (0, gravity)]:
            box.move(*move)
        assert box.rect.right <= 48
        assert box.on_ground

    for _ in range(40):
        walk(2)
    assert box.rect.bottomright == (48, 32)
    for _ in range(16):
        walk(-2)
    assert box.rect.bottomleft == (8, 48)


def test_path_cuts_corner():
    scene = tw.Scene(load("path-cuts-corner"))
    assert scene.path((0, 0), (4, 3), diagonal=True) is None
    assert scene.path((2, 2), (3, 1), diagonal=True) == [(2, 2), (2, 1), (3, 1)]


def test_a_body_and_a_path_cross_adjacent_rooms():
    scene = tw.Scene(tw.load_world(REPORTS / "adjacent-rooms" / "map.world"))
    box = box_at(scene, 50, 20)
    assert scene.path(box, (4, 1)) == [(3, 1), (4, 1)]
    assert box.move(16, 0) == []
    assert (box.room.name, box.cell) == ("east", (0, 0))
    assert box.move(0, -20)[0].is_edge
    assert box.rect.top == 16


@pytest.mark.parametrize("deck", ['bridge = "horizontal"', "bridge = true"])
def test_bridge_over_and_under(tmp_path, deck):
    rules = tmp_path / "rules.toml"
    rules.write_text(f'format = 1\nproperties.level.1.plane = "upper"\nclasses.deck.{deck}\n')
    scene = tw.Scene(load("bridge-over-and-under", rules=rules))
    under, over = box_on(scene, (3, 0)), box_on(scene, (0, 2))
    assert scene.path(under, (3, 4)) == [(3, y) for y in range(5)]
    assert scene.path(over, (6, 2)) == [(x, 2) for x in range(7)]
    for walker, color in ((under, RED), (over, BLUE)):
        walker.image, walker.solid = pygame.Surface((8, 8)), True
        walker.image.fill(color)

    def middle():
        return at(shown(tw.View(scene), (112, 80)), 56, 40)

    assert under.move(0, 32) == []
    assert middle() == DECK
    assert over.move(48, 0) == []
    assert middle() == BLUE
    assert [(each.cell, each.plane) for each in (under, over)] == [((3, 2), 0), ((3, 2), 1)]
    assert over.move(0, 16)
    assert over.cell == (3, 2)
    assert over.move(48, 0) == []
    assert (over.cell, over.plane) == ((6, 2), 0)
    assert under.move(0, 32) == []
    assert (under.cell, under.plane) == ((3, 4), 0)
