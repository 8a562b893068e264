"""Painting with Tiled's terrain sets."""

import itertools
import json
import random
from collections import Counter

import numpy as np
import pygame
import pytest

import tilewright as tw
from tests.autotile.making import (
    GRIDS,
    POINTS,
    chain,
    every_id,
    layer_with,
    sheet,
    terrain_set,
    write_sheet,
)
from tests.autotile.oracles import can_be_tiled, colors_at_points, points_of, wang_id
from tests.places import SHARED

WANG = SHARED / "autotile" / "wang"
needs_samples = pytest.mark.skipif(not WANG.is_dir(), reason="Tiled's samples are not in ../shared")


def blob(dice, width, height, count=5):
    x, y = dice.randrange(width - 2), dice.randrange(height - 2)
    return list({(x + dice.randrange(3), y + dice.randrange(3)) for _ in range(count)})


def assert_painted(layer, wang_set, cells, color):
    found = colors_at_points(layer, wang_set)
    assert [place for place, colors in found.items() if len(colors) > 1] == []
    places = {points_of(layer.grid, *cell)[at] for cell in cells for at in POINTS[wang_set.kind]}
    assert all(found[place] == {color} for place in places)


@pytest.mark.parametrize("kind", POINTS)
@pytest.mark.parametrize("grid", GRIDS)
def test_painted_colours_hold_and_neighbours_agree(grid, kind):
    """a, b and c border only on the next in that order, and a on nothing."""
    dice, tileset = random.Random(grid + kind), terrain_set(kind, chain(kind, 0, 1, 2, 3))
    layer = layer_with(tileset, 13, 14, grid=GRIDS[grid])
    for _ in range(6):
        cells, color = blob(dice, 13, 14), dice.randrange(4)
        layer.paint(cells, [None, *"abc"][color])
        assert_painted(layer, tileset.wang_sets[0], cells, color)
        assert {layer.terrain_at(cell) for cell in cells} == {[None, *"abc"][color]}


def test_a_transition_passes_through_other_terrains_and_no_further():
    layer = layer_with(
        tileset := terrain_set("corner", chain("corner", 1, 2, 3, 4)), 15, 15, fill="a"
    )
    before = layer.cells.copy()
    layer.paint((7, 7), "d")
    assert [wang_id(layer[x, 7], tileset.wang_sets[0])[1] for x in range(7, 12)] == [4, 3, 2, 1, 1]
    assert np.argwhere(layer.cells != before)[[0, -1]].tolist() == [[4, 4], [10, 10]]


@pytest.mark.parametrize("seed", range(150))
def test_it_finds_a_repair_whenever_there_is_one(seed):
    dice = random.Random(seed)
    kind, grid = dice.choice(["corner", "edge"]), GRIDS[dice.choice(list(GRIDS))]
    plain = [next(every_id(kind, [color])) for color in (1, 2, 3)]
    ids = plain + dice.sample(list(every_id(kind, (1, 2, 3))), dice.randint(8, 30))
    layer = layer_with(tileset := terrain_set(kind, ids), 3, 4, grid=grid, fill="a")
    every_cell = [(x, y) for y in range(4) for x in range(3)]
    for _ in range(3):
        cells, color, before = dice.sample(every_cell, 2), dice.randint(1, 3), layer.cells.copy()
        bound = {points_of(grid, *cell)[at]: color for cell in cells for at in POINTS[kind]}
        try:
            layer.paint(cells, "abc"[color - 1])
        except tw.MissingTileError:
            assert np.array_equal(layer.cells, before)
            assert not can_be_tiled(grid, every_cell, ids, kind, bound)
        else:
            assert_painted(layer, tileset.wang_sets[0], cells, color)


def nine_slice():
    """A pond has sides and outer corners but no inner ones, so it must be a rectangle."""
    ids = without_diagonals(chain("corner", 1, 2))
    return terrain_set("corner", [each for each in ids if each.count(2) != 3])


@pytest.mark.parametrize("infinite", [False, True])
@pytest.mark.parametrize("length", [12, 40, 150])
def test_a_repair_goes_as_far_as_it_must(length, infinite):
    layer = layer_with(tileset := nine_slice(), 170, 30, infinite=infinite)
    layer.paint(tw.Rect(0, 0, 170, 30), "a")
    layer.paint(tw.Rect(5, 10, length, 12), "b")
    before = layer.read(tw.Rect(0, 0, 170, 30))
    layer.paint(cell := (5 + length // 2, 9), "b")
    assert_painted(layer, tileset.wang_sets[0], [cell], 2)
    changed = np.argwhere(layer.read(tw.Rect(0, 0, 170, 30)) != before)
    assert (changed >= (7, 2)).all()
    assert (changed < (25, 8 + length)).all()


@pytest.mark.parametrize("infinite", [False, True])
def test_a_missing_corner_is_named_rather_than_avoided_by_a_canal(infinite):
    ids = [each for each in chain("corner", 1, 2) if each[1::2] != (1, 2, 1, 1)]
    ids = without_diagonals(ids)
    layer = layer_with(terrain_set("corner", ids), 60, 60, infinite=infinite)
    layer.paint(tw.Rect(0, 0, 60, 60), "a")
    layer.paint(tw.Rect(0, 0, 60, 5), "b")
    with pytest.raises(tw.MissingTileError, match=r"cell \(29, 29\).*no change to the cells"):
        layer.paint((30, 30), "b")


def test_a_search_that_is_given_up_says_so():
    layer = layer_with(nine_slice(), 1200, 600, fill="a")
    layer.paint(tw.Rect(5, 10, 1190, 580), "b")
    with pytest.raises(tw.MissingTileError, match="gave up"):
        layer.paint((600, 9), "b")


def without_diagonals(ids):
    return [each for each in ids if not each[1] == each[5] != each[3] == each[7]]


@pytest.mark.parametrize("share", [0.02, 0.1, 0.3])
def test_thousands_of_repairs_do_not_block_one_another(share):
    tileset = terrain_set("corner", without_diagonals(chain("corner", 2, 1, 3)))
    layer, dice = layer_with(tileset, 90, 90, fill="a"), np.random.default_rng(1)
    for name in "bcab":
        layer.paint(mask := dice.random((90, 90)) < share, name)
    assert_painted(layer, tileset.wang_sets[0], np.argwhere(mask)[:, ::-1].tolist(), 2)


@pytest.mark.parametrize("kind", POINTS)
@pytest.mark.parametrize("infinite", [False, True])
def test_with_a_complete_set_the_order_does_not_matter(kind, infinite):
    tileset = terrain_set(kind, chain(kind, 0, 1) * 3)
    cells = [
        (x - 3 * infinite, y) for x, y in np.argwhere(np.eye(12, k=2) + np.eye(12)[::-1]).tolist()
    ]

    def painted(strokes, seed=0):
        (layer := layer_with(tileset, infinite=infinite)).seed = seed
        for stroke in strokes:
            layer.paint(stroke, "a")
        return dict(layer.__iter__())

    assert painted([cells]) == painted(cells) == painted(cells[::-1]) != painted([cells], seed=1)


def test_tiles_come_as_often_as_their_weights():
    tileset = terrain_set("corner", [*every_id("corner", [1])] * 4)
    layer = layer_with(tileset, 100, 100, fill="a")
    for tile_id, probability in enumerate([1, 3, 0, 0.5]):  # After its table has been made.
        tileset.info(tile_id).probability = probability
    layer.paint(layer.area, "a")
    counts = Counter(tile.id for _, tile in layer)
    assert [counts[n] / 10_000 for n in range(4)] == pytest.approx(
        [2 / 9, 6 / 9, 0, 1 / 9], abs=0.015
    )
    assert counts[2] == 0


def test_a_colour_of_no_probability_is_never_painted():
    tileset = terrain_set("corner", chain("corner", 1, 2))
    colors = tileset.wang_sets[0].colors
    colors[1] = colors[1]._replace(probability=0)
    with pytest.raises(tw.MissingTileError):
        layer_with(tileset, fill="a").paint((3, 3), "b")


@pytest.mark.parametrize(
    ("allowed", "flips"),
    [
        ((), {""}),
        (("hflip",), {"", "x"}),
        (("hflip", "vflip"), {"", "x", "y", "xy"}),
        (("rotate",), {"", "xd", "xy", "yd"}),
        (("rotate", "vflip"), {"", "x", "y", "xy", "d", "xd", "yd", "xyd"}),
        (("rotate", "hflip", "preferuntransformed"), {""}),
    ],
)
def test_only_allowed_flips_appear(allowed, flips):
    tileset = terrain_set("corner", [*every_id("corner", [1])], transformations=allowed)
    tiles = (tile for _, tile in layer_with(tileset, fill="a"))
    assert {"x" * t.flip_x + "y" * t.flip_y + "d" * t.flip_diagonal for t in tiles} == flips


def test_turned_tiles_complete_a_set_that_is_read_from_a_file(tmp_path):
    corners = ["1111", "2111", "2211", "2121", "2221", "2222"]
    tiles = [
        {"tileid": n, "wangid": [int(x) for color in each for x in ("0", color)]}
        for n, each in enumerate(corners)
    ]
    colors = [{"name": name} for name in "ab"]
    wang = {"name": "set", "type": "corner", "colors": colors, "wangtiles": tiles}
    content = {"type": "tileset", "image": "noise.png", "tilewidth": 4, "tileheight": 4}
    content |= {"tilecount": 256, "wangsets": [wang], "transformations": {"rotate": True}}
    write_sheet(tmp_path)
    (tmp_path / "a.tsj").write_text(json.dumps(content))
    layer = layer_with(tileset := tw.load_tileset(tmp_path / "a.tsj"), fill="a")
    layer.paint(cells := [(3, 3), (5, 5), (5, 6), (6, 6)], "b")
    assert_painted(layer, tileset.wang_sets[0], cells, 2)
    # The picture of a turned tile turns as its corners do.
    assert wang_id(tileset[1].turned(1), tileset.wang_sets[0]) == (0, 1, 0, 2, 0, 1, 0, 1)


def test_a_missing_tile_is_named_and_nothing_changes():
    ids = [each for each in chain("corner", 1, 2) if each[1::2].count(2) in (0, 4)]
    layer = layer_with(terrain_set("corner", ids), 200, 60, fill="a")
    layer.paint(tw.Rect(0, 0, 1, 1), "a")
    before = layer.cells.copy()
    with pytest.raises(
        tw.MissingTileError, match=r"cell \(\d+, 29\).*'set' has no tile with"
    ) as error:
        layer.paint([(30, 30), (170, 30)], "b")
    assert "top right 'a', bottom right 'b', bottom left 'a', top left 'a'" in str(error.value)
    assert np.array_equal(layer.cells, before)


def test_a_set_with_no_edge_to_nothing_leaves_blank_and_foreign_cells():
    layer = layer_with(terrain_set("corner", chain("corner", 1, 2)))
    layer[4, 3] = foreign = sheet("other")[0]
    layer.paint([(2, 3), (3, 3)], "a")
    layer.paint((1, 3), "b")
    assert [layer.terrain_at((x, 3)) for x in range(5)] == [None, "b", None, "a", None]
    layer.paint((1, 3), None)
    assert ([cell for cell, _ in layer], layer[4, 3]) == ([(2, 3), (3, 3), (4, 3)], foreign)


def test_between_joins_only_the_given_cells():
    layer = layer_with(tileset := terrain_set("edge", chain("edge", 1, 2)), fill="a")
    layer.paint([(2, 2), (3, 2), (3, 3)], "b", between=True)
    found = {cell: wang_id(tile, tileset.wang_sets[0])[::2] for cell, tile in layer}
    roads = {cell: edges for cell, edges in found.items() if 2 in edges}
    assert roads == {(2, 2): (1, 2, 1, 1), (3, 2): (1, 1, 2, 2), (3, 3): (2, 1, 1, 1)}


def test_cells_may_be_given_in_many_ways():
    tileset, mask = terrain_set("corner", chain("corner", 0, 1)), np.zeros((6, 8), bool)
    mask[4:, 6:] = True
    pairs = [(6, 4), (7, 4), (6, 5), (7, 5)]
    ways = [
        mask,
        mask.tolist(),
        pairs,
        set(pairs),
        iter(pairs),
        np.array(pairs),
        [*pairs, (99, -1)],
    ]
    ways += [tw.Rect(6, 4, 9, 9), pygame.Rect(6, 4, 2, 2), [pygame.Vector2(each) for each in pairs]]
    layers = [layer_with(tileset, 8, 6) for _ in range(len(ways) + 1)]
    for layer, cells in zip(layers, ways, strict=False):
        layer.paint(cells, "a")
    layers[-1].paint(np.ones((3, 3), bool), "A", origin=(6, 4))
    layers[-1].paint([], None)
    assert {each.cells.tobytes() for each in layers} == {layers[0].cells.tobytes()}
    assert layers[0].count == 9
    with pytest.raises(ValueError, match=r"\[8, 6\] but the layer is \[6, 8\]"):
        layers[0].paint(mask.T, "a")
    with pytest.raises(TypeError, match="expected cells"):
        layers[0].paint(mask.astype(int), "a")
    with pytest.raises(tw.UnknownNameError, match=r"no terrain 'lava'.*\['a', 'b'"):
        layers[0].paint(pairs, "lava")


def test_a_terrain_with_no_name_goes_by_its_number():
    layer = layer_with(terrain_set("corner", chain("corner", 1, 2), names=["a", ""]), fill="a")
    layer.paint((3, 3), 2)
    assert layer.terrain_at((3, 3)) == "2"
    with pytest.raises(tw.UnknownNameError, match=r"no terrain \(3, 3\)"):
        layer.paint("a", (3, 3))


def test_a_name_in_two_sets_means_the_one_in_use_there():
    one, other = (terrain_set("corner", chain("corner", 1, 2), name=n) for n in ("one", "other"))
    layer = layer_with(one)
    layer.tilemap.tilesets.add(other)
    layer.paint(layer.area, "other/a")
    layer.paint((3, 3), "b")
    assert {tile.tileset for _, tile in layer} == {other}
    assert layer.terrains[:5] == ["one/a", "one/b", "one/c", "one/d", "other/a"]


@needs_samples
@pytest.mark.parametrize(
    "name", ["desert", "isometric_grass_and_water", "isometric_staggered_grass_and_water"]
)
def test_repainting_a_map_with_its_own_terrain_keeps_it(name):
    tilemap = tw.load(WANG / "tiled" / "examples" / f"{name}.tmx")
    layer, wang_set = tilemap.layers.of(tw.TileLayer)[0], tilemap.tilesets[0].wang_sets[0]
    agreed = {k for k, v in colors_at_points(layer, wang_set).items() if len(v) == 1}
    before = {
        cell: wang_id(tile, wang_set)
        for cell, tile in layer
        if agreed.issuperset(points_of(layer.grid, *cell)[1::2])
    }
    for terrain in layer.terrains:
        layer.paint([cell for cell in before if layer.terrain_at(cell) == terrain], terrain)
    assert {cell: wang_id(layer[cell], wang_set) for cell in before} == before
    assert len(before) > 500


@needs_samples
@pytest.mark.parametrize("name", ["walkways", "wangblob", "grassAndWater"])
def test_the_sets_of_tileds_own_tests_can_be_painted(name):
    tileset = tw.load_tileset(WANG / "tiled" / "tests" / "wangtiles" / f"{name}.tsx")
    for wang_set, dice in zip(tileset.wang_sets, itertools.repeat(random.Random(1))):
        names = [f"{wang_set.name}/{each.name or n}" for n, each in enumerate(wang_set.colors, 1)]
        layer = layer_with(tileset, 14, 14, fill=names[0] if names[1:] else None)
        for _ in range(8):
            cells, color = blob(dice, 14, 14), dice.randrange(len(names))
            layer.paint(cells, names[color])
            assert_painted(layer, wang_set, cells, color + 1)


@needs_samples
def test_a_sparse_set_is_repaired_where_a_greedy_search_gets_lost():
    layer = layer_with(tw.load_tileset(WANG / "rs-tiled/assets/tilesheet_wangsets.tsx"), 20, 20)
    wall, dice = layer.tilemap.tilesets[0].wang_sets[1], random.Random(2)
    layer.paint(layer.area, f"Wall/{wall.colors[0].name}")
    for _ in range(600):
        cells, color = blob(dice, 20, 20, dice.choice([1, 5])), dice.randrange(2)
        layer.paint(cells, f"Wall/{wall.colors[color].name}")
    assert_painted(layer, wall, cells, color + 1)
