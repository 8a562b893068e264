"""What a game's variables hold after a restore, what is refused, and what a save may replace."""

import gc
import json
import random
import shutil
import sys
import weakref
import zlib

import numpy as np
import pygame
import pytest

import tilewright as tw
from tests.places import DATA
from tests.scene.making import play
from tests.scene.runs import GAMES, begin
from tests.scene.save.changes import Knight
from tests.scene.tiled import thing, write_tmj


@pytest.fixture
def new_scene(tmp_path):
    path = write_tmj(tmp_path / "m.tmj", ".... ....", thing(1, "start", 0, 0))
    return lambda **options: tw.Scene(tw.load(path), **options)


@pytest.fixture
def slot(tmp_path):
    return tmp_path / "slot.json"


def crops():
    return tw.Tileset("crops", 16, 16, tw.Image(np.full((16, 32, 3), 201, np.uint8)))


@pytest.mark.parametrize("game_keeps_it", [True, False])
def test_a_crop_from_the_games_own_tileset_comes_back(new_scene, slot, game_keeps_it):
    scene, own = new_scene(), crops()
    scene.tilemap.layers[0][1, 1] = own[1]
    scene.save(slot)
    del scene, own
    gc.collect()
    own = crops() if game_keeps_it else None
    (scene := new_scene()).restore(slot)
    tile = scene.tilemap.layers[0][1, 1]
    assert (tile.tileset.name, tile.id, tile.pixels[0, 0, 0]) == ("crops", 1, 201)
    assert not game_keeps_it or tile == own[1]


def test_what_the_game_adds_at_the_start_is_not_doubled(new_scene, slot):
    def set_up(scene):
        drops = scene.tilemap.layers.add(tw.ObjectLayer("drops"))
        scene.lights.append(lamp := tw.Light((1, 1)))
        return (
            drops,
            drops.add(tw.MapObject("coin", 8, 8)),
            lamp,
            scene.tilemap.add_tile_layer("mud"),
        )

    drops, coin, lamp, mud = set_up(scene := new_scene())
    coin.x, lamp.radius, mud[2, 0] = 30, 5, scene.tilemap.tilesets[0][3]
    scene.save(slot)
    drops, coin, lamp, mud = set_up(scene := new_scene())
    scene.restore(slot)
    assert (list(scene.tilemap.layers)[2:], drops.objects, scene.lights) == (
        [drops, mud],
        [coin],
        [lamp],
    )
    assert (coin.x, lamp.radius, mud[2, 0].id) == (30, 5, 3)


def test_attributes_that_are_not_data_or_are_new_to_the_game_are_left(new_scene, slot):
    hero = (scene := new_scene()).spawn()
    hero.health, hero.sound = 2, print
    scene.save(slot)
    hero = (scene := new_scene()).spawn()
    hero.health, hero.sound, hero.mana = 9, len, 4
    scene.update(16)
    hero.poisoned = True
    scene.restore(slot)
    assert vars(hero) == {"health": 2, "sound": len, "mana": 4}


def test_an_actor_of_the_games_class_is_made_again(new_scene, slot):
    (scene := new_scene()).spawn(name="hero")
    scene.update(16)
    squire = scene.spawn(pygame.Surface((2, 2)), cls=Knight)
    squire.class_name, squire.armour, squire.lord = "squire", 7, scene.hero
    scene.save(slot)
    picture = pygame.Surface((2, 2))
    scene = new_scene(actors={"squire": lambda actor: setattr(actor, "image", picture)})
    hero = scene.spawn(name="hero")
    scene.restore(slot)
    squire = scene.actors[1]
    assert (type(squire), squire.armour, squire.lord, squire.image) == (Knight, 7, hero, picture)


@pytest.mark.parametrize("restores_first", [False, True])
def test_an_actor_of_another_run_is_not_taken_for_a_saved_one(
    new_scene, slot, tmp_path, restores_first
):
    def run(ms, picture):
        hero = (scene := new_scene()).spawn()
        scene.save(tmp_path / "early.json")
        if restores_first:
            scene.restore(tmp_path / "early.json")
        scene.update(ms)
        return scene, hero, scene.spawn(picture, (9, 9), (2, 2))

    run(16, pygame.Surface((4, 4)))[0].save(slot)
    scene, hero, arrow = run(32, pygame.Surface((4, 4)))
    scene.restore(slot)
    assert (scene.hero, arrow.alive, [each.image for each in scene.actors]) == (
        hero,
        False,
        [None, None],
    )


@pytest.mark.parametrize(
    ("spoil", "name"),
    [
        (
            lambda scene: scene.hero.properties.update(bag=[object()]),
            r"actor 'hero'.properties.*'bag'\]\[0\]",
        ),
        (lambda scene: scene.data.update(loop=scene.data), r"scene.data\['loop'\].* holds itself"),
        (lambda scene: setattr(scene.tilemap.object(1), "x", float("nan")), r"object 'start'.x"),
        (lambda scene: setattr(scene.tilemap.layers[0], "opacity", "1"), r"layer 'ground'.opacity"),
        (lambda scene: setattr(scene.tilemap, "width", 9), "the width of map 'm'"),
        (lambda scene: setattr(scene.room, "_position", (1, 1)), "room 'm'"),  # Between scenes.
        (lambda scene: setattr(scene, "ambient", color := [1, 2, 3]) or color.pop(), "ambient"),
        (lambda scene: scene.lights.append(tw.Light("here")), "light"),
        (lambda scene: setattr(scene.hero.controller, "speed", -1), "speed = -1"),
    ],
)
def test_what_cannot_come_back_is_named_and_the_old_save_stays(new_scene, slot, spoil, name):
    (scene := new_scene()).spawn(name="hero")
    scene.save(slot)
    before = slot.read_bytes()
    spoil(scene)
    with pytest.raises(TypeError, match=f"cannot be saved: .*{name}"):
        scene.save(slot)
    assert slot.read_bytes() == before


@pytest.mark.parametrize("name", ["m.tmj", "sheet.png"])
def test_a_save_does_not_replace_a_file_of_the_map(new_scene, tmp_path, name):
    before = (tmp_path / name).read_bytes()
    with pytest.raises(tw.MapError, match=name):
        new_scene().save(tmp_path / name)
    assert (tmp_path / name).read_bytes() == before


def test_a_save_cannot_name_a_class_that_is_not_data(new_scene, slot):
    new_scene().save(slot)
    for tag in ("instance", "enum", "namedtuple"):
        value = {"$": tag, "v": [["subprocess", "Popen"], []]}
        slot.write_text(json.dumps(json.loads(slot.read_text()) | {"data": {"x": value}}))
        with pytest.raises(tw.MapError, match=r"no such \w+ as 'subprocess\.Popen'"):
            new_scene().restore(slot)


@pytest.mark.parametrize("infinite", [False, True])
def test_a_bulk_edit_takes_about_the_room_of_its_cells_compressed(slot, infinite):
    def field():
        tilemap = tw.from_array(np.zeros((300, 300), int), np.zeros((8, 64, 4), np.uint8), 8)
        tilemap.infinite = infinite
        return tw.Scene(tilemap)

    cells = np.random.default_rng(0).integers(0, 9, (300, 300), np.uint32)
    area = (-70, -70, 300, 300) if infinite else (0, 0, 300, 300)
    with (scene := field()).tilemap.layers[0].edit(area) as draft:
        draft[:] = cells
    scene.save(slot)
    (scene := field()).restore(slot)
    assert (scene.tilemap.layers[0].read(area) == cells).all()
    assert slot.stat().st_size < 1.5 * len(zlib.compress(cells.tobytes()))


def test_a_finished_scene_leaves_nothing_listening_to_its_world(tmp_path, slot):
    scene = begin(GAMES["tiled"](tmp_path))
    world, gone = scene.world, weakref.ref(scene)
    scene.update(16)
    scene.save(slot)
    tw.View(scene).draw(pygame.Surface((64, 64)))
    del scene
    gc.collect()
    assert (gone(), [room.tilemap.changes.has_listeners for room in world]) == (None, [False] * 3)


def test_reset_takes_the_hero_away_and_puts_the_gems_back(tmp_path):
    scene, hero = play(tmp_path, "@o.", {"o": {"on_enter": "remove; add gems"}})
    for _ in range(2):
        hero.move(8, 0)
        scene.update(16)
        assert scene.flags == {"gems": 1}
        scene.reset()
        assert (hero.alive, scene.hero, scene.flags, scene.time_ms) == (False, None, {}, 0)
        hero = scene.spawn(size=(8, 8))


RELEASED = json.loads((DATA / "saves" / "format-1" / "expected.json").read_text())


@pytest.mark.parametrize("name", RELEASED)
def test_saves_of_format_1_open_as_they_did(tmp_path, name):
    """Commit 7ba93dc wrote these saves, and what it saw on restoring each. Never rewrite them."""
    shutil.copytree(DATA / "saves" / "format-1", tmp_path, dirs_exist_ok=True)
    scene = begin(GAMES[name.partition("-")[0]](tmp_path))
    scene.restore(tmp_path / f"{name}.json")
    assert json.loads(json.dumps(summary(scene))) == RELEASED[name]
    scene.save(tmp_path / "again.json")
    (scene := begin(GAMES[name.partition("-")[0]](tmp_path))).restore(tmp_path / "again.json")
    assert json.loads(json.dumps(summary(scene))) == RELEASED[name]


def summary(scene):
    def name(tile):
        return tile and f"{tile.tileset.name} {tile.id}"

    tilemap, hero = scene.tilemap, scene.hero
    cells = [
        [(cell, name(tile)) for cell, tile in layer] for layer in tilemap.layers.of(tw.TileLayer)
    ]
    return {
        "game": [scene.room.name, scene.time_ms, scene.flags, scene.data, scene.ambient],
        "hero": [hero.rect, hero.facing, hero.properties, type(hero.steered_by).__name__],
        "actors": sorted(
            [each.name, each.rect, each.route and each.route.index]
            for each in scene.actors
            if each.room is scene.room
        ),
        "cells": zlib.crc32(json.dumps(cells).encode()),
        "layers": [[each.name, each.opacity, each.tint] for each in tilemap.layers],
        "objects": [
            [each.name, each.x, name(each.tile), each.properties.get("note")]
            for each in tilemap.objects
        ],
    }


def test_an_ambient_colour_that_is_an_array_comes_back(new_scene, slot):
    (scene := new_scene()).ambient = np.array([30, 30, 90])
    scene.save(slot)
    (scene := new_scene()).restore(slot)
    assert scene.ambient.tolist() == [30, 30, 90]


def test_numpys_random_numbers_are_needed_only_by_a_save_that_holds_them(
    new_scene, slot, monkeypatch
):
    (scene := new_scene()).data["dice"] = np.random.default_rng(1)
    scene.save(slot)
    monkeypatch.delattr(np, "random")  # As on a site whose game does not import NumPy.
    monkeypatch.setitem(sys.modules, "numpy.random", None)
    with pytest.raises(tw.MapError, match="NumPy generator"):
        new_scene().restore(slot)
    (scene := new_scene()).data["dice"] = random.Random(1)
    scene.save(slot)
    (again := new_scene()).restore(slot)
    assert again.data["dice"].random() == scene.data["dice"].random()
