"""Colour and opacity for each cell."""

import contextlib
import copy

import numpy as np
import pytest

import tilewright as tw
from tests.draw.maps import GRIDS, RED, WHITE, at, block, noisy_map, plain_map, sheet, shown, sprite
from tilewright.consoles import export
from tilewright.model.cell_sampling import cells_at, centers_of, indices_in
from tilewright.model.tile_layer import LOOSE


def speckle(layer, seed=0):
    """Random colours on half of the cells."""
    random = np.random.default_rng(seed)
    with layer.colors.edit() as rgba:
        chosen = random.random(rgba.shape[:2]) < 0.5
        rgba[chosen] = random.integers(0, 256, (chosen.sum(), 4))
        rgba[random.random(chosen.shape) < 0.5, 3] = 255


@pytest.mark.parametrize("grid", GRIDS.values(), ids=GRIDS)
def test_geometry_in_arrays_is_that_of_single_cells(grid):
    x, y = np.random.default_rng(0).integers(-300, 300, (2, 500)) + 0.25
    assert [*zip(*cells_at(grid, x, y), strict=True)] == [*map(grid.cell_at, x, y)]
    x, y = (each.ravel() for each in indices_in(tw.Rect(-3, -3, 7, 7)))
    assert np.allclose(np.transpose(centers_of(grid, x, y)), [*map(grid.center, x, y)])


@pytest.mark.parametrize("sorting", ["plain", "by lines", "merged"])
@pytest.mark.parametrize("grid", GRIDS.values(), ids=GRIDS)
def test_every_pixel_takes_the_colour_of_its_cell(grid, sorting):
    tilemap = plain_map(WHITE, grid=grid)
    ground = tilemap.layers["ground"]
    ground.y_sort = sorting != "plain"
    if sorting == "merged":
        tilemap.add_tile_layer("props", y_sort=True)
    view = tw.View(tilemap, clamp=False)
    view.topleft = left, top = tilemap.rect.topleft
    white = shown(view, tilemap.rect.size)[..., 0] == 255
    speckle(ground)
    rows, columns = np.nonzero(white)
    x, y = cells_at(grid, columns + left + 0.5, rows + top + 0.5)
    rgba = ground.colors.read()[y, x].astype(int)
    picture = shown(view, tilemap.rect.size)
    assert (picture[white] == (rgba[:, :3] * rgba[:, 3:] + 127) // 255).all()


@pytest.mark.parametrize("zoom", [1, 2.5, 0.5, 1 / 8])
@pytest.mark.parametrize("style", [{}, {"opacity": 0.5}, {"blend": "add"}, {"parallax": (0.7, 1)}])
def test_a_colour_draws_as_a_tile_painted_in_it_would(zoom, style):
    colored, painted = noisy_map(), noisy_map()
    for tilemap in (colored, painted):
        tiles = sheet(block((200, 100, 255)), block((200, 0, 128, 102)), name="more")
        layer = tilemap.add_tile_layer("top", **style)
        for x in range(12):
            layer[x, 2] = tiles[int(tilemap is painted and x % 3 == 1)]
    colored.layers["top"].colors.fill([(x, 2) for x in range(1, 12, 3)], (255, 0, 128, 102))
    a, b = (shown(tw.View(each, zoom), (150, 150)) for each in (colored, painted))
    assert np.abs(a - b).max() <= 2


def test_changes_show_at_once_wherever_the_camera_goes():
    tilemap = plain_map(WHITE, (200, 4))
    view, colors = tw.View(tilemap), tilemap.layers["ground"].colors
    shown(view)
    colors[1, 1] = colors[150, 1] = RED
    assert at(shown(view), 20, 20) == RED
    view.topleft = 149 * 16, 0
    assert at(shown(view), 20, 20) == RED
    colors[150, 1] = "#0000ff"
    assert at(shown(view), 20, 20) == (0, 0, 255)
    colors.clear()
    assert (shown(view) == 255).all()


def test_a_clear_cell_shows_what_is_under_it_and_sprites_keep_their_colours():
    tilemap = plain_map(RED)
    roof = tilemap.add_tile_layer("roof", y_sort=True)
    roof[0, 0] = roof[1, 0] = sheet(block(WHITE), name="roof")[0]
    roof.colors[0, 0], roof.colors[1, 0] = (255, 255, 255, 0), (0, 0, 0)
    picture = shown(tw.View(tilemap), sprites=[sprite(WHITE, 20, 12)])
    assert [at(picture, *each) for each in [(4, 4), (20, 4), (22, 14)]] == [RED, (0, 0, 0), WHITE]


@pytest.mark.parametrize("opacity", [1, 0.999])  # A faded one is sampled.
def test_loose_tiles_take_the_colour_of_the_cell_that_they_stand_in(opacity):
    tilemap = plain_map(WHITE)
    top = tilemap.add_tile_layer("top")
    top.loose = np.array([(18, 32, 1, opacity)], LOOSE)
    view = tw.View(tilemap)
    shown(view)
    top.colors[1, 1] = RED
    assert at(shown(view), 33, 20) == pytest.approx(RED, abs=1)


def test_a_layer_with_parallax_scaling_has_colours():
    tilemap = plain_map(WHITE)
    ground = tilemap.layers["ground"]
    ground.parallax, ground.parallax_scaling = (0.5, 0.5), True
    view = tw.View(tilemap)
    shown(view)
    ground.colors[1, 1] = RED
    assert (shown(view) == RED).all(axis=2).sum() == 64


def test_far_cells_of_an_infinite_map_cost_only_their_chunks():
    tilemap = tw.TileMap(4, 4, GRIDS["orthogonal"], infinite=True)
    layer = tilemap.add_tile_layer("ground")
    layer[-3, -2] = layer[10**6, 10**6] = sheet(block(WHITE))[0]
    layer.colors.fill([(-3, -2), (10**6, 10**6)], RED)
    view = tw.View(tilemap, clamp=False)
    view.topleft = -48, -32
    assert at(shown(view), 4, 4) == RED
    view.topleft = 16 * 10**6, 16 * 10**6
    assert at(shown(view), 4, 4) == RED
    view.zoom, view.center = 1 / 4096, (8 * 10**6, 8 * 10**6)
    view.frame((4000, 4000))
    assert len(layer.colors._inverse.arrays) == 2


def test_render_and_copies_have_the_colours():
    tilemap = plain_map(WHITE)
    tilemap.layers["ground"].colors[0, 0] = 255, 0, 0, 51
    twin = copy.deepcopy(tilemap)
    tilemap.layers["ground"].colors[0, 0] = None
    assert tw.render(twin)[0, 0].tolist() == [255, 0, 0, 51]
    assert not tilemap.layers["ground"].colors


def test_edits_are_whole_and_announced():
    tilemap, heard = plain_map(), []
    layer = tilemap.layers["ground"]
    tilemap.changes.subscribe(lambda change: heard.append(change))
    with contextlib.suppress(KeyError), layer.colors.edit() as rgba:
        rgba[:] = 0
        raise KeyError
    with pytest.raises(IndexError, match="outside the 12x12 map"):
        layer.colors[12, 0] = RED
    with pytest.raises(ValueError, match="a colour is"):
        layer.colors[0, 0] = "reddish"
    assert not layer.colors
    assert not heard
    layer.colors[2, 3] = layer.colors[2, 3] = 300, -5, 10.4
    assert layer.colors[2, 3] == (255, 0, 10, 255)
    assert heard == [tw.ColorsChanged(layer, tw.Rect(2, 3, 1, 1))]


def with_a_red_cell(size=(32, 24)):
    tilemap = plain_map(WHITE, size, tw.SquareGrid(8, 8))
    tilemap.layers["ground"].colors[1, 1] = RED
    return tilemap


@pytest.mark.parametrize("suffix", ["tmx", "tmj", "world", "csv", "toml"])
def test_a_map_file_lists_them_as_lost(suffix, tmp_path):
    tilemap, path = with_a_red_cell(), tmp_path / f"map.{suffix}"
    with pytest.raises(tw.MapError, match=r"the cell colours of layer .ground."):
        tw.save(tilemap, path)
    assert not path.exists()
    assert any("cell colours" in each for each in tw.save(tilemap, path, drop=True))


@pytest.mark.parametrize("target", ["snes", "gba", "gbc", "md", "spectrum", "packed"])
def test_an_export_shows_them_or_says_that_it_does_not(target):
    colored = export(tilemap := with_a_red_cell(), target)
    tilemap.layers["ground"].colors.clear()
    plain = export(tilemap, target)
    said = " ".join(each for each in colored.report.notes if each not in plain.report.notes)
    assert (colored.files == plain.files) == (target == "packed")
    assert ("colours" in said) == (target in ("spectrum", "packed"))
