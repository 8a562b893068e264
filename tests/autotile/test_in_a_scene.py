"""Autotiling in saves, in behaviours and under the brush of `play`."""

import itertools
import json
import random

import numpy as np
import pygame
import pytest

import tilewright as tw
from tests.autotile import making
from tests.autotile.making import SIDE, auto_layer_game, chain, contents, terrain_game
from tilewright.cli import main
from tilewright.cli.player.brush import Brush
from tilewright.draw import loose_stamps


def tiles(scene):
    return [contents(layer) for layer in scene.tilemap.layers.of(tw.TileLayer)]


def saved_layers(path):
    return [
        each
        for room in json.loads(path.read_text())["rooms"].values()
        for each in room["layers"].values()
    ]


@pytest.mark.parametrize("seed", range(12))
def test_a_save_holds_the_numbers_and_gives_the_same_tiles(tmp_path, seed):
    path, slot, dice = auto_layer_game(tmp_path, seed), tmp_path / "slot", random.Random(seed)
    scene, other = (tw.Scene(tw.load(path)) for _ in range(2))
    first = tiles(scene)

    def dig(*scenes):
        cells = [(dice.randrange(70), dice.randrange(6)) for _ in range(9)]
        for each in scenes:
            each.tilemap.data_layer("walls").paint(cells[:5], "rock")
            each.tilemap.data_layer("walls").paint(cells[5:], None)

    dig(scene)
    if seed % 2:
        scene.tilemap.layers["walls"].seed = seed
        scene.tilemap.retile()
    scene.save(slot)
    records = saved_layers(slot)
    assert [each["cells"].get("tiles") for each in records if "cells" in each] == [None]
    assert not any("loose" in each or "loose_removed" in each for each in records)
    for x in range(0, 70, 9):
        scene.tilemap.layers["walls"][x, 2] = scene.tilemap.tilesets[0][3]
    scene.save(slot)
    other.restore(slot)
    assert tiles(other) == tiles(scene)
    dig(scene, other)
    assert tiles(other) == tiles(scene)
    scene.reset()
    assert tiles(scene) == first
    dig(scene, fresh := tw.Scene(tw.load(path)))
    assert tiles(scene) == tiles(fresh)


def painted(path, slot):
    scene = tw.Scene(tw.load(path))
    ground, floor = (scene.tilemap.tile_layer(name) for name in ("ground", "floor"))
    ground.paint(tw.Rect(60, 1, 8, 2), "c")
    floor.paint([(9, 1), (9, 2)], "wall")
    floor.paint((63, 4), "pool")
    scene.save(slot)
    return scene


def terrains(scene):
    layer = scene.tilemap.tile_layer("ground")
    return [layer.terrain_at(cell) for cell, _ in layer]


def test_a_save_holds_terrain_and_no_tiles(tmp_path):
    scene = painted(path := terrain_game(tmp_path), slot := tmp_path / "slot")
    assert not json.loads(slot.read_text()).get("tiles")
    (other := tw.Scene(tw.load(path))).restore(slot)
    assert tiles(other) == tiles(scene)


def test_a_save_follows_a_terrain_set_that_has_been_rearranged(tmp_path):
    scene = painted(terrain_game(tmp_path), slot := tmp_path / "slot")
    swapped = [tuple({2: 3, 3: 2}.get(n, n) for n in each) for each in chain("corner", 1, 2, 3)]
    path = terrain_game(tmp_path, [swapped[0], *swapped[:0:-1]], "acb")
    (other := tw.Scene(tw.load(path))).restore(slot)
    assert terrains(other) == terrains(scene)
    assert tiles(other) != tiles(scene)
    other = tw.Scene(tw.load(terrain_game(tmp_path, chain("corner", 1, 2))))
    with pytest.raises(tw.MapError, match=r"terrain set 'set' has no tile with .*'c'"):
        other.restore(slot)
    assert set(terrains(other)) == {"a"}


def test_terrains_on_an_infinite_map_are_saved_and_reset(tmp_path):
    def start():
        layer = making.blank(infinite=True).add_tile_layer("ground")
        tw.add_terrain(layer, "rock", making.sheet(), "blob47")
        return tw.Scene(layer.tilemap), layer

    (scene, layer), (other, twin) = start(), start()
    layer.paint([(-65, -64), (-64, -64), (300, 5)], "rock")
    scene.save(tmp_path / "slot")
    other.restore(tmp_path / "slot")
    assert [(cell, t.id) for cell, t in twin] == [(cell, t.id) for cell, t in layer] != []
    scene.reset()
    assert layer.count == 0


def test_a_terrain_that_is_added_after_the_scene_began_is_saved_too(tmp_path):
    layer = making.blank().add_tile_layer("ground")
    scene, tileset = tw.Scene(layer.tilemap), making.sheet()
    tw.add_terrain(layer, "rock", tileset, "blob47")
    layer.paint([(1, 1), (2, 1)], "rock")
    scene.save(tmp_path / "slot")
    before = list(layer)
    scene.reset()
    layer.tilemap.retile()
    assert (layer.count, layer.terrains) == (0, [])
    scene.restore(tmp_path / "slot")
    assert list(layer) == before
    layer.paint((2, 1), None)
    assert list(layer) == [((1, 1), tileset[3 * making.COLUMNS])]


def use_at(scene, cell):
    scene.click(scene.room.center_of(cell))
    scene.update(16)


def test_a_pickaxe_needs_no_code(tmp_path):
    content = making.project([[1, 1, 2]], making.group(making.rule([1], 5), making.rule([3], 6)))
    (tilemap := tw.load(making.write_project(tmp_path, content))).retile()
    values = tilemap.data_layer("walls")
    values.info(1).properties |= {"solid": True, "on_use": "paint none; add stones"}
    values.info(2).properties["on_use"] = "paint 3; paint earth at=0,0"
    use_at(scene := tw.Scene(tilemap), (1, 0))
    use_at(scene, (2, 0))
    assert (values.cells.tolist(), scene.flags["stones"]) == ([[2, 0, 3]], 1)
    assert [(cell, tile.id) for cell, tile in tilemap.layers["walls"]] == [((2, 0), 6)]


def test_paint_finds_its_layer_and_covers_an_object(tmp_path):
    tilemap = tw.load(terrain_game(tmp_path))
    ground, floor = tilemap.tile_layer("ground"), tilemap.tile_layer("floor")
    things = tilemap.layers.add(tw.ObjectLayer("things"))
    things.add(tw.MapObject("moat", 20 * SIDE, 0, 2 * SIDE, SIDE))
    ground.properties["on_use"] = "paint b; paint pool at=moat; paint none at=3,0 layer=floor"
    use_at(tw.Scene(tilemap), (9, 3))
    assert ground.terrain_at((9, 3)) == "b"
    assert [floor.terrain_at((x, 0)) for x in (3, 19, 20, 21)] == [None, None, "pool", "pool"]
    ground.properties["on_use"] = "paint wal"
    with pytest.raises(tw.MapError, match=r"no such terrain \(there is 'wall'\)"):
        tw.Scene(tilemap)


def test_convert_can_retile_and_says_when_behaviours_need_the_rules(tmp_path):
    content = making.project([[1] * 30], making.group(making.rule([1], 5, 6, 7)))
    path, found = making.write_project(tmp_path, content), []
    for options in [], ["--retile"], ["--retile", "--seed", "4"]:
        out = tmp_path / "out.tmx"
        assert main(["convert", str(path), str(out), *options]) == 0
        found.append(tuple(tile.id for _, tile in tw.load(out).layers["walls"]))
    assert ([*map(len, found)], len(set(found))) == ([0, 30, 30], 3)
    (tilemap := tw.load(path)).data_layer("walls").info(1).properties["on_use"] = "paint none"
    with pytest.raises(tw.MapError, match="the tiles that follow changes"):
        tw.save(tilemap, tmp_path / "dug.tmx")


def test_the_brush_paints_along_a_drag_and_erases(tmp_path):
    pygame.display.init()
    scene, brush = tw.Scene(tw.load(terrain_game(tmp_path))), Brush()
    (view := tw.View(scene, zoom=2)).draw(screen := pygame.Surface((800, 400)))
    floor = scene.tilemap.tile_layer("floor")

    def send(kind, cell=None, **fields):
        at = {"pos": view.to_screen(scene.room.center_of(cell))} if cell else {}
        return brush.handle(pygame.event.Event(kind, **fields, **at), scene, view)

    assert not send(pygame.MOUSEBUTTONDOWN, (10, 3), button=1)
    for _ in range(2):
        send(pygame.KEYDOWN, key=pygame.K_b)
    send(pygame.MOUSEBUTTONDOWN, (10, 3), button=1)
    send(pygame.MOUSEMOTION, (14, 3), buttons=(1, 0, 0))
    send(pygame.MOUSEBUTTONUP, (14, 3), button=1)
    send(pygame.MOUSEBUTTONDOWN, (12, 3), button=3)
    assert [floor.terrain_at((x, 3)) == "wall" for x in range(9, 16)] == [0, 1, 1, 0, 1, 1, 0]
    before = pygame.surfarray.array3d(screen)
    brush.draw(screen, scene)
    assert not np.array_equal(before, pygame.surfarray.array3d(screen))
    assert send(pygame.KEYDOWN, key=pygame.K_ESCAPE)
    assert not send(pygame.KEYDOWN, key=pygame.K_ESCAPE)


@pytest.mark.parametrize(
    "style", [{}, {"y_sort": True}, {"parallax": (0.5, 0.5)}, {"opacity": 0.5}]
)
def test_a_view_draws_only_the_loose_tiles_near_it_and_misses_none(tmp_path, monkeypatch, style):
    rules = (
        making.rule([1], [1, 2, 17, 18], tileMode="Stamp", tileXOffset=-3, breakOnMatch=False),
        making.rule([1], 5, alpha=0.5),
    )
    values = np.random.default_rng(0).random((90, 120)) < 0.2
    content = making.project(values.astype(int), making.group(*rules))
    (tilemap := tw.load(making.write_project(tmp_path, content))).retile()
    layer, values, dice = tilemap.tile_layer("walls"), tilemap.data_layer("walls"), random.Random(0)
    large = tilemap.tilesets.cell(making.sheet("large", 1, 1, 90)[0])
    layer.loose = [*layer.loose.tolist(), (20, 200, large, 1)]
    for cell in itertools.product(range(20, 60, 2), repeat=2):
        layer.colors[cell] = "#ff8080"
    for field, value in style.items():
        setattr(layer, field, value)

    def picture(view, center, few):
        monkeypatch.setattr(loose_stamps, "_FEW", few)
        view.center, surface = center, pygame.Surface((64, 48), depth=32)
        view.draw(surface)
        held = sum(
            len(each.stamps) for each in view.frame((64, 48)).passes if each.stamps is not None
        )
        return pygame.image.tobytes(surface, "RGB"), held

    monkeypatch.setattr(loose_stamps, "_SPARE", 16)
    view = tw.View(tilemap)
    for step in range(25):
        center = 60 + 7 * step, 100 + 3 * step
        for x, y in (center[0] // SIDE, center[1] // SIDE), (110, 80):
            values[x + dice.randint(-9, 9), y + dice.randint(-9, 9)] = dice.randrange(2)
        (near, held), (whole, all_held) = (
            picture(view, center, 0),
            picture(tw.View(tilemap), center, 10**9),
        )
        assert near == whole
        assert held < all_held / (1 if layer.y_sort else 3)  # Sorting picks out the near ones too.


@pytest.mark.parametrize("kind", ["loaded", "new", "terrain set"])
def test_what_is_painted_from_a_missing_sheet_has_a_placeholder(tmp_path, kind):
    if kind == "terrain set":
        path, terrain = terrain_game(tmp_path), "c"
        tw.rules_path(path).unlink()
    else:
        content = making.project([[0] * 4] * 4, making.group(making.rule([1], 200)))
        path, terrain = making.write_project(tmp_path, content), "rock"
    (tmp_path / "noise.png").unlink()
    missing = []
    if kind == "new":
        tilemap = tw.new_level(path, (4, 4), on_missing=missing.append)
    else:
        tilemap = tw.load(path, on_missing=missing.append)
    before = tw.render(tilemap)
    tilemap.layer_to_paint(terrain, (9, 9)).paint((2, 2), terrain)
    assert not np.array_equal(tw.render(tilemap), before)
    assert ["noise.png" in str(each) for each in missing] == [True]
