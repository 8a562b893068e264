"""Cell colours and fog look as they do on a surface."""

import pytest

import tilewright as tw
from tests.draw.gpu.pictures import assert_view_matches
from tests.draw.gpu.test_views import crowd, forest
from tests.draw.maps import GRIDS, RED, block
from tests.draw.test_cell_colors import speckle
from tests.scene.test_fog import watched


def speckled(grid, **style):
    tilemap = forest(grid, **style)
    for seed, layer in enumerate(tilemap.layers):
        speckle(layer, seed)
    return tilemap


@pytest.mark.usefixtures("method")
@pytest.mark.parametrize("grid", GRIDS.values(), ids=GRIDS)
def test_colours_on_every_grid(gpu, grid):
    tilemap = speckled(grid, y_sort=True)
    view = tw.View(tilemap, follow=tilemap.rect.center)
    for view.zoom in (1, 2.5, 0.25):
        assert_view_matches(gpu, view, sprites=crowd(5, tilemap.rect.center), levels=3)


@pytest.mark.parametrize(
    "style", [{"blend": "add"}, {"blend": "overlay"}, {"tint": RED, "opacity": 0.6}]
)
@pytest.mark.parametrize("merged", [False, True])
def test_colours_under_a_layers_own_paint(gpu, style, merged):
    tilemap = speckled(GRIDS["orthogonal"], y_sort=merged, **style)
    tilemap.layers["ground"].y_sort = merged
    assert_view_matches(gpu, tw.View(tilemap), levels=3)


def test_colours_are_sent_only_when_they_change(gpu):
    view = tw.View(tilemap := speckled(GRIDS["orthogonal"]))
    assert_view_matches(gpu, view, levels=3)
    sent = gpu.uploaded
    assert_view_matches(gpu, view, levels=3)
    assert gpu.uploaded == sent
    tilemap.layers["ground"].colors.fill(tw.Rect(0, 0, 4, 4), RED)
    assert_view_matches(gpu, view, levels=3)


@pytest.mark.usefixtures("method")
@pytest.mark.parametrize("name", ["orthogonal", "isometric"])
def test_fog(gpu, name):
    scene, hero = watched(forest(GRIDS[name], 24), (10, 10))
    hero.image = tw.Image(block(RED, 10, 90))
    view = tw.View(scene, follow=hero)
    for step, view.zoom in enumerate((1, 1, 2.5, 0.3, 0.1)):
        scene.warp(hero, (10 + step, 10))
        assert_view_matches(gpu, view)
