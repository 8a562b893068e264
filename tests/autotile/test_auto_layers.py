"""LDtk's auto-layers."""

import copy
import pickle
import random

import numpy as np
import pygame
import pytest

import tilewright as tw
from tests.autotile import oracles
from tests.autotile.making import (
    SIDE,
    contents,
    group,
    project,
    random_project,
    rule,
    with_saved,
    write_project,
)
from tilewright.autotile.auto_rules import gradient_table

GRADIENTS = np.random.default_rng(3).uniform(-1, 1, (256, 2)).tolist()
ANY = 1_000_001
TOP = [0, -ANY, 0, 0, 1, 0, 0, 0, 0]


def load(folder, content, **options):
    return tw.load(write_project(folder, content), **{"gradients": GRADIENTS} | options)


def ids(tilemap):
    layer = tilemap.tile_layer("walls")
    return [[each.id for each in layer.stack((x, 0))] for x in range(tilemap.width)]


def test_the_oracle_draws_as_ldtk_does():
    assert oracles.ldtk_random(1234567, 10, 20, 100) == 53
    assert oracles.ldtk_random(9999999, 255, 1000, 7) == 6


@pytest.mark.parametrize("seed", range(40))
def test_retiling_gives_what_the_editor_would_save(tmp_path, seed):
    content = random_project(random.Random(seed))
    (tilemap := load(tmp_path, content)).retile()
    expected = load(tmp_path, with_saved(content, oracles.auto_tiles(content, GRADIENTS)))
    assert contents(tilemap.layers["walls"]) == contents(expected.layers["walls"])


def scribble(dice, tilemap):
    values, props = tilemap.data_layer("walls"), tilemap.tile_layer("props")
    for _ in range(10):
        x, y = dice.randrange(tilemap.width - 2), dice.randrange(tilemap.height - 1)
        if (kind := dice.random()) < 0.6:
            values[x, y] = dice.randrange(4)
        elif kind < 0.8:
            values.paint(tw.Rect(x, y, 3, 2), dice.choice(["rock", None]))
        else:
            props[x, y] = dice.choice([None, tilemap.tilesets[0][1], tilemap.tilesets[0][1]])


@pytest.mark.parametrize("retiled", [False, True])
@pytest.mark.parametrize("seed", range(20))
def test_edits_equal_a_full_run(tmp_path, seed, retiled):
    content = random_project(dice := random.Random(seed), 24, 18)
    tilemap = load(tmp_path, with_saved(content, oracles.auto_tiles(content, GRADIENTS)))
    if retiled:
        tilemap.retile()
    scribble(dice, tilemap)
    edited = contents(tilemap.layers["walls"])
    tilemap.retile()
    assert edited == contents(tilemap.layers["walls"])


@pytest.mark.parametrize("seed", range(4))
def test_a_layer_of_tiles_stops_rules_in_its_cells(tmp_path, seed):
    content = random_project(dice := random.Random(seed))
    content["defs"]["layers"][1]["autoTilesKilledByOtherLayerUid"] = 3
    (tilemap := load(tmp_path, content)).retile()
    scribble(dice, tilemap)
    vetoed = {cell for cell, _ in tilemap.layers["props"]}
    tiles = oracles.auto_tiles(content, GRADIENTS, tilemap.data_layer("walls").cells, vetoed)
    expected = load(tmp_path, with_saved(content, tiles))
    assert contents(tilemap.layers["walls"]) == contents(expected.layers["walls"])


@pytest.mark.parametrize("seed", range(6))
def test_undoing_edits_brings_the_saved_tiles_back_whatever_the_noise(tmp_path, seed):
    content = random_project(dice := random.Random(seed))
    for each in content["defs"]["layers"][1]["autoRuleGroups"][0]["rules"]:
        each["perlinActive"] = True
    content = with_saved(content, oracles.auto_tiles(content, GRADIENTS))
    tilemap = load(tmp_path, content, gradients=None)
    before, values = contents(tilemap.layers["walls"]), tilemap.data_layer("walls").cells.copy()
    scribble(dice, tilemap)
    assert contents(tilemap.layers["walls"]) != before
    tilemap.tile_layer("props").paint(tilemap.area, None)
    with tilemap.data_layer("walls").edit() as cells:
        cells[:] = values
    assert contents(tilemap.layers["walls"]) == before


def test_a_saved_tile_goes_with_its_ground_though_our_noise_never_placed_it(tmp_path):
    plant = rule([0] * 7 + [1, 0], 5, perlinActive=True, perlinScale=0.37)
    content = project([[0] * 40, [1] * 40], group(plant))
    content = with_saved(content, oracles.auto_tiles(content, GRADIENTS))
    tilemap = load(tmp_path, content, gradients=None)
    planted = [x for (x, _), _ in tilemap.layers["walls"]]
    tilemap.data_layer("walls").paint([(x, 1) for x in planted[::2]], None)
    assert [x for (x, _), _ in tilemap.layers["walls"]] == planted[1::2] != []


def test_our_gradients_make_patches_of_half_the_cells(tmp_path):
    table = gradient_table(None)
    assert len(np.unique(table, axis=0)) == 256
    assert np.abs(table.mean(axis=0)).max() < 0.02
    content = project(np.ones((90, 90), int), group(rule([1], 5, perlinActive=True)))
    (tilemap := load(tmp_path, content, gradients=None)).retile()
    patches = tilemap.layers["walls"].cells != 0
    assert 0.45 < patches.mean() < 0.6
    assert 0.65 < (patches[1:] == patches[:-1]).mean() < 0.85
    with pytest.raises(ValueError, match="256 pairs"):
        load(tmp_path, content, gradients=[[1, 2]])


def test_a_tile_that_the_game_sets_stays_until_its_rules_give_another(tmp_path):
    (tilemap := load(tmp_path, project([[1, 1, 1]], group(rule([1], 5), rule([2], 6))))).retile()
    layer = tilemap.tile_layer("walls")
    layer[1, 0] = tilemap.tilesets[0][9]
    layer.paint((0, 0), "earth")
    assert ids(tilemap) == [[6], [9], [5]]
    layer.paint((1, 0), "Earth")
    assert (ids(tilemap), layer.terrain_at((1, 0))) == ([[6], [6], [5]], "earth")


@pytest.mark.parametrize("is_touched", [False, True])
def test_a_large_edit_equals_small_ones(tmp_path, is_touched):
    content = random_project(random.Random(4), 50, 40)
    content = with_saved(content, oracles.auto_tiles(content, GRADIENTS))
    large, small = (load(tmp_path, content, gradients=None) for _ in range(2))
    for tilemap in (large, small) if is_touched else ():
        tilemap.layers["walls"][49, 39] = tilemap.tilesets[0][255]
    with large.data_layer("walls").edit() as cells:
        cells[:25:3] = 1
    for y in range(0, 25, 3):
        small.data_layer("walls").paint(tw.Rect(0, y, 50, 1), 1)
    assert contents(large.layers["walls"]) == contents(small.layers["walls"])


def test_groups_apply_by_their_options_and_biomes(tmp_path):
    def tile(number, **fields):
        return group(rule([1], number, breakOnMatch=False), **fields)

    groups = [
        tile(1),
        tile(2, active=False),
        tile(3, isOptional=True, name="Snow"),
        tile(4, requiredBiomeValues=["Cold", "Wet"]),
        tile(5, requiredBiomeValues=["Cold", "Wet"], biomeRequirementMode=1),
    ]
    content = project([[1]], *groups, biomeFieldUid=9)
    tilemap = load(tmp_path, content)
    for biome, expected in [([], [1]), (["Wet"], [4, 1]), (["Wet", "Cold"], [5, 4, 1])]:
        tilemap.properties["biome"] = biome
        tilemap.retile()
        assert ids(tilemap) == [expected]
    content["levels"][0]["layerInstances"][1]["optionalRules"] = [groups[2]["uid"]]
    content["levels"][0]["fieldInstances"] = []
    (tilemap := load(tmp_path, content)).retile()
    assert ids(tilemap) == [[5, 4, 3, 1]]
    made = tw.new_level(
        tmp_path / "a.ldtk", (2, 1), fields={"biome": "Cold"}, optional_rules="Snow"
    )
    made.data_layer("walls")[1, 0] = 1
    assert ids(made) == [[], [4, 3, 1]]
    with pytest.raises(tw.UnknownNameError, match="Did you mean 'Snow'"):
        tw.new_level(tmp_path / "a.ldtk", (2, 1), optional_rules=["Snwo"])


def test_old_projects_list_tile_ids(tmp_path):
    single, stamp = (
        rule([1]) | {"tileIds": [7]},
        rule([2]) | {"tileIds": [1, 2], "tileMode": "Stamp"},
    )
    (
        tilemap := load(tmp_path, project([[1, 2, 0]], group(single, stamp), version="0.9.3"))
    ).retile()
    assert ids(tilemap) == [[7], [1], [2]]


@pytest.mark.parametrize("size", [(30, 20), (700, 400)], ids=["small", "of several bands"])
def test_a_new_level_depends_on_the_place_and_the_seed(tmp_path, size):
    content = random_project(random.Random(2))
    path, values = (
        write_project(tmp_path, content),
        np.random.default_rng(0).integers(0, 4, size[::-1]),
    )

    def made(seed, parts):
        tilemap = tw.new_level(path, size, seed=seed, gradients=GRADIENTS)
        for area in parts:
            with tilemap.data_layer("walls").edit(area) as cells:
                cells[:] = values[area.slices_in(tilemap.area)]
        return tilemap

    whole = made(1234567, [tw.Rect(0, 0, 30, 20)]).layers["walls"]
    halves = made(1234567, [tw.Rect(11, 0, 19, 20), tw.Rect(0, 0, 11, 20)])
    for _ in range(2):
        for part in "cells", "loose":
            assert np.array_equal(getattr(whole, part), getattr(halves.layers["walls"], part))
        halves.retile()
    assert not np.array_equal(made(5, [tw.Rect(0, 0, 30, 20)]).layers["walls"].cells, whole.cells)


def test_collision_paths_and_the_view_follow(tmp_path):
    spike = rule(TOP, 6, breakOnMatch=False, tileYOffset=-SIDE + 1)
    content = project([[0] * 5, [0] * 5, [0] * 5, [1] * 5], group(spike, rule([1], 5)))
    (tilemap := load(tmp_path, content)).retile()
    values = tilemap.data_layer("walls")
    values.info(1).properties["solid"] = tilemap.tilesets[0][6].properties["solid"] = True
    hero = (scene := tw.Scene(tilemap)).spawn(size=(2, 2))
    view, screen = tw.View(tilemap), pygame.Surface(tilemap.rect.size)

    def lands_at():
        hero.place(2 * SIDE + 1, 0)
        hero.move(0, 99)
        view.draw(screen)
        tw.View(tilemap).draw(fresh := screen.copy())
        assert pygame.image.tobytes(screen, "RGB") == pygame.image.tobytes(fresh, "RGB")
        return hero.rect.bottom

    assert lands_at() == 2 * SIDE + 1
    assert scene.path(hero, (2, 3)) is None
    values[2, 3] = 0
    assert lands_at() == 4 * SIDE
    assert scene.path(hero, (2, 0))
    values[2, 2] = 1
    assert lands_at() == SIDE + 1


@pytest.mark.parametrize("seed", range(6))
def test_a_view_keeps_up_with_stacked_tiles(tmp_path, seed):
    content = random_project(dice := random.Random(seed), 24, 18)
    tilemap = load(tmp_path, with_saved(content, oracles.auto_tiles(content, GRADIENTS)))
    view, layer = tw.View(tilemap), tilemap.tile_layer("walls")
    for turn in range(8):
        screens = [pygame.Surface(tilemap.rect.size) for _ in range(2)]
        for each, screen in zip([view, tw.View(tilemap)], screens, strict=True):
            each.draw(screen)
        assert pygame.image.tobytes(screens[0], "RGB") == pygame.image.tobytes(screens[1], "RGB")
        for _ in range(dice.choice([1, 2, 40])):
            tilemap.data_layer("walls")[dice.randrange(24), dice.randrange(18)] = dice.randrange(4)
        layer[dice.randrange(24), 3] = None
        if turn == 4:
            layer.loose, layer.opacity = layer.loose[::-1], 0.5


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_copy_has_its_own_rules(tmp_path, duplicate):
    (tilemap := load(tmp_path, project([[1, 0]], group(rule([1], 5))))).retile()
    (twin := duplicate(tilemap)).data_layer("walls")[1, 0] = 1
    assert (ids(twin), ids(tilemap)) == ([[5], [5]], [[5], []])


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"size": 2, "pattern": [1] * 4}, "size is odd"),
        ({"pattern": [1, 1]}, "must be 1 numbers"),
        ({"xModulo": 0}, "xModulo is 0"),
        ({"tileRectsIds": [["a"]]}, "not a list of tile ids"),
        ({"perlinActive": True, "perlinOctaves": 10**6}, "perlinOctaves"),
        ({"tileXOffset": 10**6}, "rule_reach"),
    ],
)
def test_a_bad_rule_stops_no_load_and_is_reported_at_its_place(tmp_path, fields, words):
    path = write_project(tmp_path, project([[1]], group(rule([2], 4), rule([1], 5) | fields)))
    [problem] = tw.check(path)
    assert words in str(problem)
    assert problem.place.detail == "$.defs.layers[1].autoRuleGroups[0].rules[1]"
    tilemap = tw.load(path)
    with pytest.raises(tw.MapError, match=words):
        tilemap.retile()


def test_a_tile_that_was_cropped_off_is_reported_and_left_out(tmp_path):
    path = write_project(tmp_path, project([[1]], group(rule([1], 999), rule([1], 5))))
    (tilemap := tw.load(path)).retile()
    assert ids(tilemap) == [[]]
    assert "has no tile 999" in str(*tw.check(path))


def test_a_small_file_cannot_ask_for_many_tiles(tmp_path):
    rules = [rule([0], [5] * 1000, breakOnMatch=False) for _ in range(20)]
    tilemap = load(tmp_path, project(np.ones((40, 40), int), group(*rules)))
    with pytest.raises(tw.LimitError, match="rule_tiles"):
        tilemap.retile()
    assert tilemap.layers["walls"].count == 0
