"""Views look as they do on a surface."""

import numpy as np
import pytest

import tilewright as tw
from tests.draw.gpu.pictures import assert_view_matches
from tests.draw.maps import (
    BLUE,
    GREEN,
    GRIDS,
    RED,
    cell_shaped,
    filled,
    noise,
    noisy_map,
    sheet,
    sprite,
)
from tests.places import DATA
from tests.scene.crowds import Busy
from tilewright.cli.play import DEMO
from tilewright.scene.lights import Light

REPORTS = sorted(
    path for path in (DATA / "reports").glob("*/*") if path.suffix in (".tmx", ".ldtk", ".world")
)


def forest(grid, side=12, **style):
    """Patchy ground, and trees that overhang their cells."""
    tilemap, random = tw.TileMap(side, side, grid), np.random.default_rng(1)
    ground, tree = cell_shaped(grid, RED, GREEN, BLUE), noise(grid.tile_width + 9, 40)
    tree[::3, ::2, 3] = 0
    with filled(tilemap, "ground", ground[0]).edit() as cells:
        cells += random.integers(0, 3, cells.shape, np.uint32)
    with filled(tilemap, "trees", sheet(tree)[0], **style).edit() as cells:
        cells *= random.random(cells.shape) < 0.3
    return tilemap


def crowd(count, center, **more):
    places = np.random.default_rng(2).integers(-80, 80, (count, 2)) + np.array(center, int)
    return [
        sprite((n * 7 % 256, 255, n), *at, 9, 21, **more) for n, at in enumerate(places.tolist())
    ]


@pytest.mark.usefixtures("method")
@pytest.mark.parametrize("grid", GRIDS.values(), ids=GRIDS)
def test_sorted_sprites_at_every_zoom(gpu, grid):
    tilemap = forest(grid, 60, properties={"y_sort": True})
    for zoom in (1, 3, 2.5, 0.7, 0.5, 0.2, 1 / 16, 1 / 100):
        view = tw.View(tilemap, zoom, clamp=False)
        view.center = np.add(tilemap.grid.center(30, 30), (0.3, 0.6))
        assert_view_matches(gpu, view, sprites=crowd(40, view.center), levels=3)


@pytest.mark.parametrize("blend", ["add", "multiply", "difference"])
def test_sprites_keep_their_own_look_among_blended_tiles(gpu, blend):
    tilemap = forest(GRIDS["isometric"], properties={"y_sort": True}, blend=blend, opacity=0.8)
    view = tw.View(tilemap)
    view.center = tilemap.grid.center(6, 6)
    assert_view_matches(gpu, view, sprites=crowd(20, view.center))


def test_planes_parallax_and_pinned_layers(gpu):
    tilemap = forest(GRIDS["orthogonal"], properties={"plane": "upper"})
    clouds = tw.Image(noise(30, 20) // 2)
    tilemap.layers.add(tw.ImageLayer("clouds", clouds, repeat_x=True, parallax=(1.5, 0.5)))
    tilemap.layers.add(tw.ImageLayer("score", clouds, properties={"fixed": True}))
    sprites = crowd(9, (90, 60)) + crowd(5, (70, 70), map_layer="trees")
    for zoom in (1, 2, 0.3):
        view = tw.View(tilemap, zoom)
        view.topleft = 13.4, 7.7
        assert_view_matches(gpu, view, sprites=sprites)


@pytest.mark.parametrize("path", REPORTS, ids=lambda path: path.parent.name)
def test_maps_and_worlds_from_bug_reports(gpu, path):
    world = tw.load_world(path)
    for zoom, time_ms in [(1, 0), (2.5, 330), (0.25, 720)]:
        view = tw.View(world, zoom)
        assert_view_matches(gpu, view, (300, 200), crowd(6, view.topleft), time_ms)


@pytest.mark.parametrize("zoom", [1, 3, 0.4])
def test_a_lit_scene_as_it_runs(gpu, zoom):
    tilemap = tw.load(DEMO)
    tilemap.properties["ambient"] = "#303050"
    scene = tw.Scene(tilemap)
    hero = scene.spawn(sprite(RED, 0, 0).image, at="start")
    scene.lights.append(Light(hero, 60, shadows=True))
    view = tw.View(scene, zoom, follow=hero)
    for _ in range(3):
        hero.move(5, 2)
        scene.update(170)
        frame = assert_view_matches(gpu, view, (320, 200), time_ms=None)
    assert any(each.ambient for each in frame.passes)


@pytest.mark.usefixtures("method")
@pytest.mark.parametrize("zoom", [1, 2.5, 0.6, 1 / 16])
def test_a_map_a_picture_and_a_target_past_the_texture_limit(small_gpu, zoom):
    tilemap = noisy_map(200)
    tilemap.layers.add(tw.ImageLayer("", tw.Image(noise(333, 90)), offset=(1520, 1590)))
    view = tw.View(tilemap, zoom)
    view.center = 1600, 1600
    assert_view_matches(small_gpu, view, sprites=[sprite(RED, 1500, 1570, 130, 9)], levels=0)


@pytest.mark.parametrize("zoom", [1, 4, 2.5])
@pytest.mark.parametrize("blend", ["normal", "add", "difference"])
def test_merged_layers_of_two_rooms_with_sprites_between_pixels(gpu, zoom, blend):
    rooms = []
    for number in range(2):
        tilemap = forest(GRIDS["orthogonal"], 5, y_sort=True)
        things = tilemap.layers.add(tw.ObjectLayer(blend=blend, properties={"y_sort": True}))
        for n in range(9):
            tile = sheet(noise(12, 30, n))[0]
            things.add(tw.MapObject("", 9 * n, 20 + 7 * n, tile=tile, opacity=1 - n % 2 / 2))
        tilemap.layers.add(tw.ImageLayer("", tw.Image(noise(30, 20) // 2), parallax=(0.7, 0.7)))
        rooms.append(tw.Room(f"{number}", tilemap, (80 * number, 0)))
    view, sprites = tw.View(tw.World(rooms), zoom), crowd(40, (80, 40))
    view.center = 80.3, 40.6
    for n, each in enumerate(sprites):
        each.rect = (each.rect.x + n / 7, each.rect.y + n / 5, 9, 21)
    assert_view_matches(gpu, view, sprites=sprites, levels=3)


def test_a_layer_that_was_edited_off_the_map(gpu):
    view = tw.View(tilemap := noisy_map())
    assert_view_matches(gpu, view)
    tilemap.layers.remove(ground := tilemap.layers["ground"])
    ground[1, 1] = None
    tilemap.layers.add(ground)
    assert_view_matches(gpu, view)


def test_a_swapped_sheet(gpu):
    view = tw.View(tilemap := noisy_map())
    for seed in range(4):
        tilemap.tilesets[0].image = tw.Image(noise(80, 16, seed))
        assert_view_matches(gpu, view)


@pytest.mark.parametrize("seed", range(4))
def test_a_crowd_of_actors(gpu, seed):
    game = Busy(seed)
    view = game.view()
    for _ in range(3):
        game.step()
        game.change()
        assert_view_matches(gpu, view, levels=4)  # Translucent actors lie several deep.
