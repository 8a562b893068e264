"""A conveyor carries an actor however that came to be on it."""

import pytest

from tests.motion.maps import box_at, scene_of
from tests.motion.test_platforms import run

WAYS = ["spawn", "place", "teleport", "warp", "respawn"]


def put(scene, how):
    """With its top left at (36, 8) or, by a warp, in the middle of that cell."""
    hero = box_at(scene, 36 if how in ("spawn", "respawn") else 0, 8, name="hero")
    if how == "respawn":
        hero.place(0, 8)
    if how != "spawn":
        scene.update(0)
    match how:
        case "place":
            hero.place(36, 8)
        case "teleport":
            scene.teleport(hero, (40, 16))
        case "warp":
            scene.warp(hero, (2, 0))
        case "respawn":
            scene.respawn(hero)
    return hero


def belt(text, trigger="on_enter"):
    return scene_of("..>>>>>>.", {">": {trigger: text}}, movement="walk")


@pytest.mark.parametrize("how", WAYS)
@pytest.mark.parametrize("trigger", ["on_enter", "on_touch"])
def test_seen_from_above(how, trigger):
    hero = put(scene := belt("push 60 0", trigger), how)
    run(scene, 1)
    assert hero.rect.x == (95 if how == "place" else 96)  # Placing enters it, at the next update.


@pytest.mark.parametrize("how", [each for each in WAYS if each != "warp"])
@pytest.mark.parametrize("floor", ["solid", "one_way"])
def test_in_a_side_view(how, floor):
    legend = {">": {"on_touch": "push 60 0", floor: True}}
    hero = put(scene := scene_of("..... ##>##", legend, movement="platform"), how)
    run(scene, 0.1)
    assert hero.rect.x == 42
    run(scene, 1)
    assert 48 <= hero.rect.x <= 49


@pytest.mark.parametrize(
    ("text", "gone"),
    [
        ("add rides; say Whee; push 60 0", 3),
        ("if power; push 60 0; else; push -60 0", 3),
        ("unless power; push 60 0; else; push -60 0", -3),
        ("once; push 60 0", 0),
        ("launch 60 0", 0),
    ],
)
def test_its_conditions_count_and_nothing_else_runs(text, gone):
    hero = put(scene := belt(text), "spawn")
    scene.flags["power"] = True
    assert (run(scene, 0.05), hero.rect.x - 36, scene.flags["rides"]) == ([], gone, 0)


@pytest.mark.parametrize("change", ["triggers", "senses", "place"])
def test_one_that_no_longer_meets_it_stays(change):
    scene = belt("push 600 0")
    hero = box_at(scene, 36, 8, senses=() if change == "senses" else None)
    hero.triggers = change != "triggers"
    if change == "place":
        scene.update(1)
        hero.place(0, 8)
    before = hero.rect
    run(scene, 0.1)
    assert hero.rect == before


@pytest.mark.parametrize("is_on", [False, True])
def test_a_restore_changes_nothing(tmp_path, is_on):
    hero = put(scene := belt("if power; push 60 0"), "spawn")
    if not is_on:
        scene.update(0)
    scene.flags["power"] = True
    scene.save(tmp_path / "game.save")
    for _ in range(2):
        run(scene, 0.05)
        assert hero.rect.x == 36 + 3 * is_on
        scene.restore(tmp_path / "game.save")
