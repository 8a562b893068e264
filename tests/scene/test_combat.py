"""Casts against walls and actors, and the groups that say who blocks or senses whom."""

import math
import random

import numpy as np
import pytest

import tilewright as tw
from tests.motion.maps import drawn
from tests.scene.making import named, play, start, with_objects, write_map

OPEN = "..........\n" * 6
PLANK = {"p": {"passable": True}}


def arena(text=OPEN, **options):
    return tw.Scene(drawn(text, PLANK, **options), movement="walk")


def box(scene, x, y, size=(8, 8), **options):
    actor = scene.spawn(at=(8, 8), size=size, **options)
    actor.place(x, y)
    return actor


def test_a_ray_meets_the_nearer_of_a_wall_and_an_actor():
    scene = arena("......#...\n" * 3)
    hero, near, far = (box(scene, x, 20) for x in (4, 50, 130))
    assert scene.raycast(hero, far).contact.cell == (6, 1)
    hit = scene.raycast(hero, far, actors=True)
    assert (hit.contact.body, hit.contact.normal) == (near, (-1, 0))
    assert (hit.point, hit.distance) == (pytest.approx((50, 24)), pytest.approx(42))
    assert scene.raycast(hero, far, actors=True, ignore=[near]).contact.cell == (6, 1)
    near.remove()
    assert scene.raycast(hero, far, actors=True, ignore=[near]).contact.cell == (6, 1)


def test_a_cast_can_ask_for_groups_however_they_are_spelt():
    scene = arena()
    friend, foe = box(scene, 30, 20, groups="friend"), box(scene, 60, 20, groups=["Big_Foe", "x"])
    ends = (4, 24), (150, 24)
    assert scene.raycast(*ends, actors="big foe").contact.body is foe
    assert scene.raycast(*ends, actors={"friend", "x"}).contact.body is friend
    assert scene.raycast(*ends, actors="nobody") is scene.raycast(*ends, actors=()) is None
    friend.groups = "nobody"
    assert scene.raycast(*ends, actors="nobody").contact.body is friend


def test_casts_may_name_any_number_of_groups_in_turn_but_masks_only_64():
    scene = arena()
    crate = box(scene, 30, 20, solid=True, groups=[f"g{n}" for n in range(100)])
    ghost = box(scene, 10, 20, passes="g99")
    for n in range(100):
        assert scene.raycast((0, 24), (150, 24), actors=f"g{n}").contact.body is crate
    with pytest.raises(ValueError, match="at most 64 groups"):
        ghost.passes = crate.groups
    assert ghost.passes == {"g99"}
    assert ghost.move(60, 0) == []


def test_a_box_slides_along_what_it_touches_and_is_stopped_by_what_it_overlaps():
    scene = arena("..........\n.......#..\n##########")
    hit = scene.boxcast((10, 24, 8, 8), (500, 0))
    assert (hit.contact.cell, hit.contact.normal) == ((7, 1), (-1, 0))
    assert hit.point == pytest.approx((108, 28))
    assert scene.boxcast((10, 24, 8, 8), (94, 0)) is None
    assert scene.boxcast((104, 24, 8, 8), (-5, -5)) is None
    assert scene.boxcast((104, 24, 8, 8), (1, 0)).distance == 0
    inside = scene.boxcast((108, 20, 8, 8), (0, 0))
    assert (inside.distance, inside.contact.normal) == (0, (0, 0))


def test_casts_keep_to_a_plane_and_ties_go_to_the_older_actor():
    scene = arena()
    first, second = box(scene, 60, 20), box(scene, 60, 22)
    assert scene.boxcast((0, 20, 8, 8), (99, 0)).contact.body is first
    first.plane = 1
    assert scene.boxcast((0, 20, 8, 8), (99, 0)).contact.body is second
    assert scene.boxcast((0, 20, 8, 8), (99, 0), 1).contact.body is first


def test_a_cast_crosses_the_seam_of_a_map_that_wraps():
    scene = arena("...#......\n" * 4)
    scene.tilemap.wrap = "across"
    hero, foe = box(scene, 140, 20), box(scene, 10, 20)
    assert scene.raycast(hero, foe, actors=True).distance == pytest.approx(26)
    assert scene.boxcast(hero, (1e9, 0)).distance == pytest.approx(22)
    assert scene.boxcast(hero, (1e9, 0), actors=False).distance == pytest.approx(60)


@pytest.mark.parametrize("size", [(0, 4), (4, -1), (5000, 4)])
def test_a_box_needs_a_size(size):
    with pytest.raises(ValueError, match="size must be"):
        arena().boxcast((0, 0, *size), (1, 1))


def test_a_cast_must_be_finite_and_groups_are_names():
    with pytest.raises(ValueError, match="finite"):
        arena().boxcast((0, 0, 4, 4), (math.nan, 1))
    scene = arena()
    for wrong in 3, [3], True:
        with pytest.raises(TypeError, match="name"):
            scene.spawn(groups=wrong)
    assert scene.actors == []


@pytest.mark.parametrize("seed", range(12))
def test_a_box_stops_just_where_it_would_first_cover_a_pixel_of_something(seed):
    dice = random.Random(seed)
    rows = ["".join(dice.choices(".#/L~-", [40, 3, 1, 1, 1, 1], k=20)) for _ in range(14)]
    scene = arena("\n".join(rows))
    scene.tilemap.layers.add(holes := tw.ObjectLayer("holes"))
    blocked = np.zeros((14 * 16, 20 * 16), bool)
    for x, y, width, height in scene.colliders(scene.room.rect, "solid"):
        blocked[y : y + height, x : x + width] = True
    for _ in range(25):
        x, y, width, height = (dice.randrange(1, most) for most in (280, 190, 40, 30))
        fields = {"width": width, "height": height, "properties": {"passable": True}}
        holes.add(tw.MapObject(x=x, y=y, **fields))
        blocked[y : y + height, x : x + width] = False
    for _ in range(5):
        x, y, width, height = box(scene, dice.randrange(300), dice.randrange(200)).rect
        blocked[y : y + height, x : x + width] = True

    def covers(left, top, size):
        rows = slice(math.floor(top + 1e-9), math.ceil(top + size[1] - 1e-9))
        return blocked[rows, math.floor(left + 1e-9) : math.ceil(left + size[0] - 1e-9)].any()

    for _ in range(60):
        size = dice.randint(1, 20), dice.randint(1, 20)
        x, y, to_x, to_y = (dice.randrange(most) for most in (300, 200, 300, 200))
        dx, dy = dice.choice([(to_x - x, to_y - y), (to_x - x, 0), (0, to_y - y)])
        hit = scene.boxcast((x, y, *size), (dx, dy))
        share = hit.distance / (math.hypot(dx, dy) or 1) if hit else 1
        if share:
            assert not any(covers(x + dx * t, y + dy * t, size) for t in np.linspace(0, share, 200))
        assert not hit or covers(x + dx * (share + 1e-6), y + dy * (share + 1e-6), size)


def test_solid_actors_go_through_each_other_if_either_passes_the_other():
    scene = arena()
    orcs = [box(scene, x, 20, solid=True, groups="orc", passes="orc") for x in (10, 40)]
    hero = box(scene, 100, 20, solid=True, groups="hero")
    [stop] = orcs[0].move(200, 0)
    assert (stop.body, orcs[0].rect.right) == (hero, 100)
    orcs[0].passes = "hero"
    assert hero.move(-45, 0) == []
    assert hero.move(-45, 0)[0].body is orcs[1]
    assert (scene.crowd(orcs[:1]).move([(-80, 0)]) == 0).all()


def test_a_platform_neither_carries_nor_crushes_what_passes_it():
    scene = tw.Scene(drawn("......\n......\n######"), movement="platform")
    lift = box(scene, 8, 16, (32, 16), solid=True, groups="lift")
    rider, spirit = box(scene, 10, 8), box(scene, 25, 8, passes="lift")
    ahead = box(scene, 42, 24, passes="lift")
    assert lift.carry(50, 0) == []
    assert (rider.rect.x, spirit.rect.x, ahead.rect.x) == (60, 25, 42)


GLYPHS = {
    "$": {"class": "coin", "on_enter": "emit coin", "on_exit": "emit left"},
    "T": {"class": "target", "solid": True, "on_touch": "emit struck"},
}


def test_a_projectile_sets_off_only_what_it_senses(tmp_path):
    scene, hero = play(tmp_path, "@.$.$.T", GLYPHS)
    arrow = scene.spawn(at=(20, 6), size=(2, 2), senses="target")
    arrow.move(100, 0)
    assert named(scene.update(16), "emit") == ["struck"]
    spark = scene.spawn(at=(20, 6), size=(2, 2), senses=())
    assert spark.move(100, 0)[0].cell == (6, 0)
    assert scene.update(16) == []
    hero.move(100, 0)
    assert named(scene.update(16), "emit") == ["coin", "left", "coin", "left", "struck"]


def test_an_actor_of_an_object_is_in_the_group_of_its_class(tmp_path):
    things = {
        "bat": {"cell": [2, 0], "class": "Foe", "actor": True, "on_touch": "emit bat"},
        "gem": {"cell": [1, 0], "class": "loot", "actor": True, "on_touch": "emit gem"},
    }
    scene, hero = play(tmp_path, with_objects("@...", **things))
    arrow = scene.spawn(at=(4, 8), size=(8, 2), senses="foe")
    assert scene.boxcast(arrow, (99, 0)).contact.body is scene.actor("bat")
    arrow.move(12, 0)
    assert named(scene.update(16), "emit") == ["bat"]
    assert arrow.overlapping() == [scene.actor("bat")]
    assert scene.boxcast(hero, (99, 0)).contact.body is scene.actor("gem")


def test_a_projectile_takes_no_exit(tmp_path):
    rooms = {"hall": {"map": "@..", "east": "yard"}, "yard": {"map": "..."}}
    scene, hero = play(tmp_path, rooms, movement="walk")
    arrow = scene.spawn(at=(4, 8), size=(2, 2), senses=())
    for actor in arrow, hero:
        actor.move(99, 0)
    scene.update(16)
    assert (arrow.room.name, hero.room.name) == ("hall", "yard")


def test_groups_and_masks_are_saved(tmp_path):
    path = write_map(tmp_path / "game.toml", "@......")
    scene, hero = start(path)
    hero.groups, hero.passes, hero.senses = "hero", "crate", ["coin", "foe"]
    scene.spawn(at=(20, 8), size=(8, 8), solid=True, groups="crate")
    scene.save(tmp_path / "save")
    scene, hero = start(path)
    scene.restore(tmp_path / "save")
    assert (hero.groups, hero.passes, hero.senses) == ({"hero"}, {"crate"}, {"coin", "foe"})
    assert hero.move(40, 0) == []
    assert scene.raycast(hero, (0, 4), actors="crate").distance == pytest.approx(20)
