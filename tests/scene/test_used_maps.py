"""A map that is being played follows edits, can be copied, and outlives its scene."""

import copy
import gc
import pickle
import shutil
import weakref

import numpy as np
import pygame
import pytest

import tilewright as tw
from tests.places import ROOT
from tests.scene.tiled import thing, write_tmj

CLONES = [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))]


@pytest.fixture(params=["farm.toml", "paddock.ldtk", "shore.tsx"])
def tilemap(request, tmp_path):
    """One for each kind of autotiling."""
    for folder in (ROOT / "docs" / "files", ROOT / "examples" / "farm"):
        shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    if request.param != "shore.tsx":
        return tw.load(tmp_path / request.param)
    made = tw.TileMap(8, 8, tw.SquareGrid(16, 16))
    made.tilesets.add(tw.load_tileset(tmp_path / request.param))
    made.add_tile_layer("pond")
    return made


def picture(view):
    view.draw(surface := pygame.Surface((64, 32)))
    return pygame.surfarray.array3d(surface)


def paint(tilemap, cell):
    layer = next(each for each in tilemap.layers.of(tw.TileLayer) if each.terrains)
    layer.paint(cell, layer.terrains[0])
    layer.colors[cell] = 255, 0, 0


def played(tilemap):
    scene = tw.Scene(tilemap)
    hero = scene.spawn(size=(4, 4))
    scene.fog.add_eye(hero, radius=3)
    scene.ambient, view = (90, 90, 90), tw.View(scene, follow=hero)
    scene.lights.append(tw.Light(hero, 40, shadows=True))
    paint(tilemap, (2, 1))
    hero.move(8, 0)
    hero.walk_to((0, 0))
    scene.update(16)
    picture(view)
    return scene, view


@pytest.mark.parametrize("clone", CLONES, ids=["deepcopy", "pickle"])
def test_a_copy_autotiles_as_the_original_and_apart_from_it(tilemap, clone):
    _playing = played(tilemap)
    before, twin = tw.render(tilemap), clone(tilemap)
    assert np.array_equal(tw.render(twin), before)
    paint(twin, (1, 1))
    assert np.array_equal(tw.render(tilemap), before)
    paint(tilemap, (1, 1))
    assert not np.array_equal(tw.render(twin), before)
    assert np.array_equal(tw.render(twin), tw.render(tilemap))


def test_a_map_keeps_no_finished_scene_or_view(tilemap):
    finished = [*map(weakref.ref, played(tilemap))]
    gc.collect()
    assert [each() for each in finished] == [None, None]


def test_every_layer_can_be_removed_in_play_and_restored(tilemap, tmp_path):
    scene, view = played(tilemap)
    scene.save(tmp_path / "game.json")
    before = tw.render(tilemap)
    for layer in tilemap.layers.children:
        scene.hero.move(-3, 3)
        tilemap.layers.remove(layer)
        scene.update(16)
        picture(view)
    assert scene.colliders(tilemap.rect, "solid") == []
    scene.restore(tmp_path / "game.json")
    assert np.array_equal(tw.render(tilemap), before)


@pytest.mark.parametrize(
    "swap",
    [
        "hidden.discard(old); hidden.add(new)",
        "hidden.remove(old); hidden.add(new)",
        "hidden.pop(); hidden.add(new)",
        "hidden -= {old}; hidden |= {new}",
        "hidden ^= {old, new}",
        "hidden.add(new); hidden &= {new}",
        "scene.hidden = {new}",
    ],
)
def test_a_view_notices_one_hidden_thing_taking_anothers_place(tmp_path, swap):
    chests = [thing(n, f"chest{n}", 16 * n, 16, fields={"gid": 3}) for n in (1, 2)]
    scene = tw.Scene(tw.load(write_tmj(tmp_path / "m.tmj", ".... ....", *chests)))
    (old, new), view = scene.tilemap.objects, tw.View(scene)
    scene.hidden.add(old)
    before, small = picture(view), pygame.surfarray.array3d(tw.minimap(scene, (64, 32)))
    exec(swap, {"scene": scene, "hidden": scene.hidden, "old": old, "new": new})
    assert not np.array_equal(picture(view), before)
    assert np.array_equal(picture(view), picture(tw.View(scene)))
    assert not np.array_equal(pygame.surfarray.array3d(tw.minimap(scene, (64, 32))), small)


def test_a_scene_follows_an_edit_to_movement(tmp_path):
    scene = tw.Scene(tw.load(write_tmj(tmp_path / "m.tmj", ".... ....")))
    hero = scene.spawn(size=(4, 4))
    assert scene.movement == "walk"
    scene.tilemap.properties["movement"] = "platform"
    assert isinstance(scene.controller_for(hero), tw.Platformer)
    del scene.tilemap.properties["movement"]
    assert scene.movement == "walk"


@pytest.mark.parametrize("is_actor", [False, True])
@pytest.mark.parametrize(
    ("of_layer", "own", "blocks"), [("one_way", "solid", True), ("solid", "ladder", False)]
)
def test_an_objects_kind_replaces_its_layers_as_an_actor_too(
    tmp_path, is_actor, of_layer, own, blocks
):
    box = thing(1, "box", 32, 0, actor=is_actor, **{own: True})
    tilemap = tw.load(write_tmj(tmp_path / "m.tmj", ".... ....", box))
    tilemap.layers["things"].properties[of_layer] = True
    hero = tw.Scene(tilemap).spawn(at=(8, 12), size=(4, 4))
    assert hero.can_move(40, 0) != blocks
