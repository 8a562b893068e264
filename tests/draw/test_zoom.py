import numpy as np
import pytest

import tilewright as tw
from tests.draw.maps import (
    BLUE,
    GREY,
    GRIDS,
    RED,
    at,
    block,
    noisy_map,
    plain_map,
    sheet,
    shown,
    sprite,
)

each_grid = pytest.mark.parametrize("grid", GRIDS.values(), ids=GRIDS)


@pytest.mark.parametrize("zoom", [1, 2, 3, 7, 1.5, 2.37, 0.8, 0.51])
@pytest.mark.parametrize("corner", [(0, 0), (13, 21), (5.25, 9.75)])
def test_each_pixel_shows_the_world_pixel_under_its_centre(zoom, corner):
    view = tw.View(tilemap := noisy_map(), zoom)
    view.topleft = corner
    picture = shown(view, (61, 47))
    xs = [int(view.to_world((x + 0.5, 0))[0] + 1e-6) for x in range(61)]
    ys = [int(view.to_world((0, y + 0.5))[1] + 1e-6) for y in range(47)]
    assert np.array_equal(picture, tw.render(tilemap)[np.ix_(ys, xs)][..., :3])


@each_grid
@pytest.mark.parametrize("zoom", [3, 2.37, 1, 0.7, 0.5, 0.3, 1 / 8, 0.07, 1 / 32, 1 / 70])
def test_no_seam_shows_between_tiles(grid, zoom):
    tilemap = plain_map(size=(600, 600), grid=grid)
    view = tw.View(tilemap, zoom, background=RED)
    x, y = tilemap.layers["ground"].center_of((300, 300))
    for step in range(4):
        view.center = x + step * 7.3, y + step * 3.1
        assert np.abs(shown(view, (40, 30)) - GREY).max() <= 1


def test_a_thin_fringe_over_an_isometric_tile_does_not_thicken():
    pixels = block(GREY, 32, 16)
    pixels[:4] = 0
    pixels[:4, ::4] = (*RED, 255)
    tilemap = tw.TileMap(1, 1, tw.IsometricGrid(32, 16, 1))
    tilemap.add_tile_layer("grass")[0, 0] = sheet(pixels)[0]
    assert at(shown(tw.View(tilemap, 0.25)), 3, 0) == (64, 0, 0)


def test_half_size_averages_blocks_of_pixels():
    expected = tw.render(tilemap := noisy_map())[:96, :128, :3].reshape(48, 2, 64, 2, 3)
    assert np.abs(shown(tw.View(tilemap, 0.5)) - expected.mean(axis=(1, 3))).max() <= 0.5


@pytest.mark.parametrize("zoom", [0.5, 0.25, 1 / 16, 1 / 64])
def test_far_views_keep_things_in_their_places(zoom):
    tilemap = plain_map(size=(256, 256))
    tilemap.layers.add(tw.ImageLayer("", tw.Image(block(BLUE, 256, 256)), offset=(512, 0)))
    view = tw.View(tilemap, zoom)
    view.center = (512, 256)
    picture = shown(view, (8, 8), [sprite(RED, 256, 256, 256, 256)])
    assert [at(picture, x, y) for y in (3, 4) for x in (3, 4)] == [GREY, BLUE, RED, GREY]


@each_grid
def test_the_work_of_a_far_view_follows_the_target_not_the_map(grid):
    """A map of 2**40 cells, all one in memory: visiting those in sight would take minutes."""
    tilemap = plain_map(size=(1, 1), grid=grid)
    tilemap.layers["ground"]._cells = np.broadcast_to(np.uint32(1), (2**20, 2**20))
    view = tw.View(tilemap, 1 / 4096)
    view.center = grid.center(2**19, 2**19)
    assert np.abs(shown(view, (400, 400)) - GREY).max() <= 1


@each_grid
def test_wild_cameras_show_only_background(grid):
    view = tw.View(plain_map(grid=grid), background=RED)
    for view.zoom in (1 / 4096, 0.3, 1, 256):
        for view.topleft in [(1e9, 0), (-1e9, 2**31), (2**32, 2**32), (-1e18, 1e18), (0, 1e300)]:
            assert (shown(view, (9, 5), [sprite(GREY, 0, 0)]) == RED).all()
