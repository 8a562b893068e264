"""Rooms that are added and removed while a scene runs, and cells that are picked in them."""

import json
import pickle

import numpy as np
import pygame
import pytest

import tilewright as tw
from tests.autotile.making import auto_layer_game
from tests.scene.making import play, start, walk
from tests.scene.tiled import COLORS, line, thing, write_tmj, write_world

GUARD = thing(1, "guard", 16, 32, fields={"gid": 3}, patrol="beat", light=40)
BEAT = line(2, "beat", [(24, 24), (50, 24)])
COIN = thing(3, "coin", 32, 48, on_enter="remove; add coins")
FLOOR = ".... " * 4


@pytest.fixture
def path(tmp_path):
    write_tmj(tmp_path / "west.tmj", FLOOR)
    write_tmj(tmp_path / "east.tmj", FLOOR, GUARD, BEAT, COIN)
    write_tmj(tmp_path / "cave.tmj", "3333 3333 3333 333#", GUARD, BEAT, COIN, movement="walk")
    return write_world(tmp_path / "all.world", 64, 64, "west.tmj", "east.tmj")


def begin(path):
    scene = tw.Scene(tw.load_world(path))
    return scene, scene.spawn(at=(8, 60), size=(8, 8), name="hero")


def cave(path, position=(-64, 0)):
    return tw.Room("cave", tw.load(path.parent / "cave.tmj"), position)


def picture(scene, view=None):
    surface = pygame.Surface((256, 64))
    view = view or tw.View(scene, clamp=False)
    view.topleft = -64, 0
    view.draw(surface)
    return pygame.surfarray.array3d(surface)


@pytest.mark.parametrize("first", ["all.world", "west.tmj"])
def test_an_added_room_is_drawn_collided_with_and_entered(path, first):
    scene, hero = begin(path.parent / first)
    view = tw.View(scene, clamp=False)
    assert hero.move(-20, 0)[0].is_edge
    assert scene.path(hero, (-2, 0)) is None
    assert not picture(scene, view)[5, 5].any()
    scene.world.add(cave(path))
    assert tuple(picture(scene, view)[5, 5]) == COLORS[3]
    assert hero.move(-20, 0)[0].cell == (3, 3)
    assert hero.walk_to((-2, 3), speed=500)
    assert ("room", "cave") in [each[:2] for _ in range(30) for each in scene.update(16)]
    assert scene.flags["coins"] == 1


def test_the_table_of_rooms_adds_replaces_and_removes(path):
    scene, hero = begin(path)
    scene.world.rooms["cave"] = cave(path)
    scene.world.rooms["cave"] = below = cave(path, (0, 64))
    del scene.world.rooms["east"]
    assert list(scene.world) == [scene.room, below]
    assert [hero.fits(*at) for at in ((-60, 0), (70, 0), (0, 70))] == [False, False, True]


def test_a_removed_room_takes_its_actors_and_brings_them_back(path):
    scene, hero = begin(path)
    scene.update(300)
    guard, pet = scene.actor("guard"), scene.spawn(at=(100, 10), size=(4, 4))
    before = picture(scene)
    east = scene.world.remove("east")
    assert (scene.actors, scene.lights, pet.alive) == ([hero], [], False)
    assert not picture(scene)[128:].any()
    assert hero.move(200, 0)[0].is_edge
    with pytest.raises(ValueError, match="in none of this scene's worlds"):
        scene.teleport(hero, (70, 10), east)
    scene.world.add(east)
    assert (picture(scene) == before).all()
    at = guard.rect
    scene.update(100)
    assert (scene.actor("guard"), pet.alive, guard.rect != at) == (guard, True, True)


def test_what_cannot_be_added_or_removed(path):
    scene, _ = begin(path)
    world = scene.world
    for refused, cause in [
        (lambda: world.remove("west"), "while a scene or its hero is in it"),
        (lambda: world.remove(cave(path)), "not in this world"),
        (lambda: world.add(world["east"]), "already a room named"),
        (lambda: world.add(cave(path, (2**40, 0))), "from the origin"),
        (lambda: world.rooms.update(other=cave(path)), "its own name"),
        (lambda: tw.World([cave(path)]).remove("cave"), "at least one"),
    ]:
        with pytest.raises(ValueError, match=cause):
            refused()
    assert list(world.rooms) == ["west", "east"]


@pytest.mark.parametrize("into", ["the same", "a new one", "one that added it too"])
def test_a_save_holds_added_and_removed_rooms(path, into):
    scene, hero = begin(path)
    room, slot = scene.world.add(cave(path)), path.parent / "slot.json"
    scene.warp(hero, (0, 3), room="cave")
    hero.move(30, 0)
    scene.update(300)
    for name in ("west", "east"):
        scene.world.remove(name)
    scene.data["home"] = room
    scene.save(slot)
    scene.update(200)
    expected = picture(scene), scene.actor("guard").rect

    if into == "the same":
        scene.reset()
        assert (list(scene.world.rooms), scene.room.name) == (["west", "east"], "west")
    else:
        scene = begin(path)[0]
        room = scene.world.add(cave(path)) if "too" in into else None
    scene.restore(slot)
    assert list(scene.world) == [room or scene.room] == [scene.data["home"]]
    scene.update(200)
    assert (picture(scene) == expected[0]).all()
    assert (scene.actor("guard").rect, len(scene.lights)) == (expected[1], 1)
    assert [each.name for each in scene.tilemap.objects] == ["guard", "beat"]
    assert scene.hero.move(50, 0)[0].cell == (3, 3)


def test_an_older_save_undoes_changes_to_the_rooms(path):
    scene, hero = begin(path)
    scene.update(300)
    guard, before = scene.actor("guard"), picture(scene)
    scene.save(slot := path.parent / "slot.json")
    scene.update(300)
    scene.world.add(cave(path))
    scene.world.remove("east")
    scene.warp(hero, (0, 0), room="cave")
    scene.restore(slot)
    assert (list(scene.world.rooms), scene.actors) == (["west", "east"], [hero, guard])
    assert (picture(scene) == before).all()


def test_a_restore_that_is_refused_leaves_the_rooms_alone(path):
    scene, hero = begin(path)
    scene.world.remove("east")
    scene.save(slot := path.parent / "slot.json")
    slot.write_text(json.dumps(json.loads(slot.read_text()) | {"data": 3}))
    scene, hero = begin(path)
    scene.world.add(cave(path))
    scene.warp(hero, (0, 0), room="east")
    scene.update(100)
    actors, before = scene.actors, picture(scene)
    with pytest.raises(tw.MapError, match="damaged"):
        scene.restore(slot)
    assert (list(scene.world.rooms), scene.room.name) == (["west", "east", "cave"], "east")
    assert scene.actors == actors
    assert (picture(scene) == before).all()


def test_a_save_refuses_what_it_could_not_bring_back(path):
    scene, _ = begin(path)
    scene.update(16)
    scene.data["foe"] = scene.actor("guard")
    east = scene.world.remove("east")
    with pytest.raises(TypeError, match="actor of a removed room"):
        scene.save(path.parent / "slot.json")
    scene.data.clear()
    scene.world.add(tw.Room("copy", east.tilemap, (0, 64)))
    with pytest.raises(TypeError, match="another room's map"):
        scene.save(path.parent / "slot.json")


def test_a_room_that_is_linked_to_a_text_map_is_saved_with_its_links(tmp_path):
    scene, hero = play(tmp_path, "..... ..@.. .....")
    extra = tw.Room(
        "annex", tw.load(tmp_path / "game.toml"), (400, 0), links=[tw.Link("west", "hall")]
    )
    scene.room.links.append(tw.Link("east", scene.world.add(extra).name))
    walk(hero, "right right")
    scene.save(tmp_path / "slot.json")
    scene, hero = start(tmp_path / "game.toml")
    scene.restore(tmp_path / "slot.json")
    assert (scene.room.name, hero.cell, scene.movement) == ("annex", (1, 1), "cell")
    walk(hero, "left")
    scene.world.remove("annex")
    walk(hero, "right")
    assert (scene.room.name, hero.cell) == ("hall", (4, 1))


def test_an_added_level_comes_back_with_its_autotiling(path):
    scene, level = begin(path)[0], auto_layer_game(path.parent)
    tilemap = scene.world.add(tw.Room("mine", tw.load(level), (0, 64))).tilemap
    tilemap.data_layer("walls").paint([(1, 1), (2, 1)], "rock")
    scene.save(slot := path.parent / "slot.json")
    scene = begin(path)[0]
    scene.restore(slot)
    for each in (tilemap, again := scene.world["mine"].tilemap):
        each.data_layer("walls").paint([(x, 3) for x in range(20)], None)
    assert (tw.render(again) == tw.render(tilemap)).all()


@pytest.mark.parametrize("edit", ["cell", "list", "options"])
def test_a_level_that_its_file_would_not_give_again_is_refused(path, edit):
    options = {"limits": tw.Limits(rooms=5)} if edit == "options" else {}
    scene, tilemap = begin(path)[0], tw.load(auto_layer_game(path.parent), **options)
    if edit == "cell":
        tilemap.data_layer("walls").paint([(x, 1) for x in range(9)], "rock")
    elif edit == "list":
        tilemap.properties["biome"].append("Cave")
    scene.world.add(tw.Room("mine", tilemap, (0, 64)))
    with pytest.raises(TypeError, match="add it before editing it"):
        scene.save(path.parent / "slot.json")


def test_a_picked_cell_is_its_own_rooms(path):
    scene, hero = begin(path)
    view = tw.View(scene, clamp=False)
    picture(scene, view)
    for cell in (view.cell_at((150, 5)), view.cell_at((150, 5), "ground")):
        assert cell == (1, 0)
        assert scene.path(hero, cell)[-1] == (5, 0)
        assert scene.distance_field(cell).distance(hero) == 8
    scene.data["goal"] = cell
    scene.save(slot := path.parent / "slot.json")
    scene, hero = begin(path)
    scene.restore(slot)
    assert hero.walk_to(scene.data["goal"], speed=1000)
    scene.update(1000)
    assert hero.center == (88, 8)
    scene.warp(hero, (0, 0), room="west")
    scene.warp(hero, scene.data["goal"])
    assert hero.center == (88, 8)


def test_a_room_can_be_moved_until_a_scene_has_it_and_after(path):
    world = tw.load_world(path)
    for each in (
        world,
        pickle.loads(
            pickle.dumps(
                tw.World([cave(path), tw.Room("east", tw.load(path.parent / "east.tmj"), (64, 0))])
            )
        ),
    ):
        assert each.room_at((70, 5)) is each["east"]
        each["east"].position = pygame.Vector2(0, 640)
        assert (each.room_at((70, 5)), each.room_at((5, 650))) == (None, each["east"])
    scene = tw.Scene(world)
    with pytest.raises(ValueError, match="cannot move"):
        world["east"].position = 64, 0
    assert scene.world["east"].position == (0, 640)
    del scene
    world["east"].position = np.array([64, 0])
    assert repr(world["east"].position) == "(64, 0)"
