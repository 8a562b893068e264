"""Terrains from plain sheets."""

import random

import numpy as np
import pytest

import tilewright as tw
from tests.autotile.making import COLUMNS, GRIDS, SIDE, blank, sheet, write_sheet
from tests.autotile.oracles import points_of
from tests.places import SHARED
from tests.sheets import write
from tilewright.autotile.layouts import LAYOUTS


def terrain(layout, *size, grid=None, infinite=False, **options):
    ground = blank(*size, grid=grid, infinite=infinite).add_tile_layer("ground")
    return ground, tw.add_terrain(ground, "rock", sheet(), layout, **options)


def masks(layer, layout, first=0):
    table = LAYOUTS[layout].table
    places = {cell: divmod(tile.id - first, COLUMNS) for cell, tile in layer}
    return {cell: table[row][column] for cell, (row, column) in places.items()}


def scatter(seed, width=9, height=9):
    return np.random.default_rng(seed).random((height, width)) < 0.6


@pytest.mark.parametrize("layout", ["blob47", "blob7x7", "edges16", "edges_by_mask", "corners16"])
@pytest.mark.parametrize("grid", GRIDS)
def test_each_tile_fits_the_cells_that_share_its_points(layout, grid):
    ground, tiles = terrain(layout, 9, 9, grid=GRIDS[grid], first=17, runs_off_map=False)
    ground.paint(mask := scatter(0), "rock")
    counts = {}
    for y, x in np.argwhere(mask).tolist():
        for place in points_of(ground.grid, x, y):
            counts[place] = counts.get(place, 0) + 1
    expected = {}
    for y, x in np.ndindex(9, 9):
        near = [counts.get(place, 0) for place in points_of(ground.grid, x, y)]
        if layout == "corners16" and any(near[1::2]):
            expected[x, y] = sum(1 << bit for bit, at in enumerate((7, 1, 5, 3)) if near[at])
        elif layout.startswith("edges") and mask[y, x]:
            expected[x, y] = sum(1 << bit for bit in range(4) if near[2 * bit] == 2)
        elif layout.startswith("blob") and mask[y, x]:
            expected[x, y] = sum(1 << at for at in range(8) if near[at] == (2, 4)[at % 2])
    assert masks(tiles, layout, 17) == expected


def test_a_dual_grid_is_drawn_half_a_tile_up_and_left():
    ground, tiles = terrain("dual_grid", 3, 2, runs_off_map=False)
    ground.paint([(0, 0), (1, 1)], "rock")
    found = masks(tiles, "dual_grid")
    rows = [[found[x, y] for x in range(4)] for y in range(3)]
    assert rows == [[8, 4, 0, 0], [2, 9, 4, 0], [0, 2, 1, 0]]
    picture = tw.render(ground.tilemap)
    assert picture.shape == (2 * SIDE, 3 * SIDE, 4)
    assert np.array_equal(picture[2:6, 2:6, 3], tiles[1, 1].pixels[..., 3])


def test_a2_is_put_together_from_quarters():
    quarters = np.zeros((6, 8, 4), np.uint8)
    quarters[..., 1], quarters[..., 0] = np.indices((6, 8))
    quarters[..., 3] = 255
    tileset = tw.Tileset("a2", 4, 4, tw.Image(quarters.repeat(2, 0).repeat(2, 1)))
    layer = blank(9, 9).add_tile_layer("ground")
    tw.add_terrain(layer, "rock", tileset, "a2", first=2, runs_off_map=False)
    layer.paint(mask := scatter(1), "rock")
    shown, padded = tw.render(layer.tilemap)[::2, ::2], np.pad(mask, 1)
    for y, x in np.argwhere(mask):
        for j, i in np.ndindex(2, 2):
            h, v, d = (
                padded[y + 1, x + 2 * i],
                padded[y + 2 * j, x + 1],
                padded[y + 2 * j, x + 2 * i],
            )
            column, row = (2 - i if h else 3 * i), (4 - j if v else 2 + 3 * j)
            column, row = (2 + i, j) if h and v and not d else (column, row)
            assert shown[2 * y + j, 2 * x + i, :2].tolist() == [4 + column, row]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("where", ["square", "staggered x even", "infinite"])
def test_edits_equal_painting_all_at_once(layout, where):
    if layout == "dual_grid" and "staggered" in where:
        with pytest.raises(ValueError, match="use corners16"):
            terrain(layout, grid=GRIDS[where])
        return
    dice, options = random.Random(1), {"grid": GRIDS.get(where), "infinite": where == "infinite"}
    (ground, tiles), (twin, expected) = (terrain(layout, 7, 6, **options) for _ in range(2))
    for _ in range(70):
        ground.paint(
            (dice.randrange(-2, 7), dice.randrange(-2, 6)), dice.choice(["rock", "rock", None])
        )
    twin.paint(ground.terrain_data.cells != 0, "rock", origin=ground.terrain_data.origin)
    assert [(cell, each.id) for cell, each in tiles] == [(cell, each.id) for cell, each in expected]


def test_terrains_share_a_layer_join_one_another_and_run_off_the_map():
    ground, _ = terrain("edges_by_mask", 5, 1, joins="door", properties={"solid": True})
    tw.add_terrain(ground, "door", ground.tilemap.tilesets[0], "single", first=99)
    ground[4, 0] = ground.tilemap.tilesets[0][200]
    ground.paint([(0, 0), (2, 0)], "rock")
    ground.paint((1, 0), "door")
    assert [tile.id for _, tile in ground] == [3 * COLUMNS + 3, 99, 3 * COLUMNS + 1, 200]
    hero = tw.Scene(ground.tilemap).spawn(size=(2, 2))
    assert [hero.fits(x * SIDE, 0) for x in range(5)] == [False, True, False, True, True]
    assert (ground.terrains, ground.terrain_at((1, 0))) == (["rock", "door"], "door")


def test_a_table_gives_variants_and_is_checked():
    ground, _ = terrain("single", 30, 30, table=[[0, None, 0]])
    ground.paint(ground.area, "rock")
    assert {tile.id for _, tile in ground} == {0, 2}
    for options, words in [
        ({"table": [[0, 1, 2]]}, r"no tile for the masks \[3, 4"),
        ({"table": [[16]]}, "16 is not a mask"),
        ({"first": 14}, "no block of 4x4 tiles that starts at tile 14"),
    ]:
        with pytest.raises(ValueError, match=words):
            terrain("edges16", **options)


@pytest.mark.parametrize("layout", ["edges_by_mask", "dual_grid"])
def test_far_islands_cost_only_their_own_cells(layout):
    ground, tileset = blank(infinite=True).add_tile_layer("ground"), sheet()
    ground[0, 0] = ground[90_000, -90_000] = tileset[200]
    tiles = tw.add_terrain(ground, "rock", tileset, layout, replaces=[tileset[200]])
    ground.paint([(1, 0), (90_001, -90_000)], "rock")
    ground.tilemap.retile()
    near, far = (tiles.read((x - 1, -x - 1, 5, 4)) for x in (0, 90_000))
    assert np.array_equal(near, far)
    assert tiles.count == 2 * np.count_nonzero(near) == (12 if layout == "dual_grid" else 4)


def test_a_data_layer_gets_a_layer_of_tiles():
    data = (tilemap := blank(3, 1)).layers.add(tw.DataLayer("cave", np.array([[4, 5, 6]])))
    tiles = tw.add_terrain(
        data, "rock", sheet(), "edges_by_mask", values=[4, 5], runs_off_map=False
    )
    assert (tiles.name, [tile.id for _, tile in tiles]) == ("cave tiles", [2, 2 * COLUMNS])
    tiles.paint((2, 0), "rock")
    assert (data.cells.tolist(), list(tilemap.layers)) == ([[4, 5, 4]], [data, tiles])


RULES = """format = 1
sheet = "noise.png"
tile_size = 4

[terrains.rock]
layout = "edges_by_mask"
replaces = [200]
runs_off_map = false
solid = true
"""


def test_a_rules_file_names_a_terrain_and_a_conversion_bakes_it(tmp_path):
    write_sheet(tmp_path)
    rules = write(tmp_path / "rules.toml", RULES)
    tilemap = tw.load(write(tmp_path / "a.csv", "200,200,100"), rules=rules)
    tw.save(tilemap, tmp_path / "out.tmx")
    for each in tilemap, tw.load(tmp_path / "out.tmx"), tw.load(tmp_path / "out.tmx", rules=rules):
        assert [tile.id for _, tile in each.layers["map"]] == [2, 2 * COLUMNS, 100]
        assert not tw.Scene(each).spawn(size=(2, 2)).fits(0, 0)
    each.layers["map"].paint((1, 0), None)
    assert ([tile.id for _, tile in each.layers["map"]], len(each.layers)) == ([0, 100], 2)


@pytest.mark.parametrize("layout", ["dual_grid", "a2", "corners16"])
def test_a_converted_map_looks_the_same(tmp_path, layout):
    ground, _ = terrain(layout, 9, 9)
    ground.paint(scatter(2), "rock")
    tw.save(ground.tilemap, tmp_path / "out.tmx")
    converted = tw.load(tmp_path / "out.tmx")
    margin = converted.rect.x - converted.picture_rect.x
    assert np.array_equal(tw.render(converted)[margin:, margin:], tw.render(ground.tilemap))


@pytest.mark.parametrize("suffix", [".tmx", ".tmj"])
@pytest.mark.parametrize("grid", [tw.SquareGrid(SIDE, SIDE), tw.IsometricGrid(8, 4, 5)])
def test_a_converted_dual_grid_keeps_its_last_row_and_column(tmp_path, grid, suffix):
    ground, tiles = terrain("dual_grid", 6, 5, grid=grid)
    ground.paint([(0, 0), (5, 4), (5, 1), (2, 4)], "rock")
    tw.save(ground.tilemap, path := tmp_path / f"out{suffix}")
    again = (converted := tw.load(path)).tile_layer(tiles.name)
    assert (masks(again, "dual_grid"), again.offset) == (masks(tiles, "dual_grid"), tiles.offset)
    assert (6, 5) in masks(again, "dual_grid")
    layer = converted.tile_layer("ground")
    assert tw.add_terrain(layer, "rock", again[0, 0].tileset, "dual_grid") is again
    for each in ground, layer:
        each.paint((5, 4), None)
    assert masks(again, "dual_grid") == masks(tiles, "dual_grid")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"edges_by_mask"', '"blob48"', r":6: terrains.rock.layout.*Did you mean 'blob47'"),
        ("[200]", '["wall"]', r":7: terrains.rock.replaces.*no such tile"),
        ("solid = true", "first = 250", r":5: terrains.rock: .*no block of 4x4"),
        ("solid = true", 'sheet = "gone.png"', r":9: .*does not exist"),
        ("solid = true", 'table = [["a"]]', r":9: .*not rows of masks"),
        ("solid = true", 'on_use = "pain"', r":9: .*Did you mean paint"),
    ],
)
def test_a_mistake_in_a_rules_file_has_its_line(tmp_path, old, new, words):
    write_sheet(tmp_path)
    rules = write(tmp_path / "rules.toml", RULES.replace(old, new))
    [problem] = tw.check(write(tmp_path / "a.csv", "200,100"), rules=rules)
    with pytest.raises(tw.MapError, match=words):
        raise problem


@pytest.mark.skipif(not (SHARED / "autotile").is_dir(), reason="the sample is not in ../shared")
def test_the_7x7_layout_has_no_seam_on_its_own_sheet():
    path = SHARED / "autotile/wang/tiled/tests/wangtiles/wangblob.png"
    side = tw.load_image(path).size[0] // 7
    layer = blank(9, 9, tw.SquareGrid(side, side)).add_tile_layer("ground")
    tw.add_terrain(layer, "rock", tw.load_tileset(path, side), "blob7x7", runs_off_map=False)
    layer.paint(scatter(3), "rock")
    picture = tw.render(layer.tilemap).astype(int)
    for lines in picture, picture.swapaxes(0, 1):
        one, other = lines[side - 1 : -1 : side], lines[side::side]
        both = (one[..., 3] > 0) & (other[..., 3] > 0)
        assert (np.abs(one - other)[both].max(axis=-1) > 100).mean() < 0.02
