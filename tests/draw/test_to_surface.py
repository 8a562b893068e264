"""`to_surface` gives what the map shows."""

import itertools
import subprocess
import sys

import numpy as np
import pygame
import pytest

import tilewright as tw
from tests.draw.maps import BLUE, GRIDS, RED, block, noise, sheet


def rgba(source, *more, **options):
    return tw.Image(tw.to_surface(source, *more, **options)).pixels


def drawn_part(picture):
    rows, columns = np.nonzero(picture[..., 3])
    return picture[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


def map_with(tile, grid):
    tilemap = tw.TileMap(9, 9, grid)
    tilemap.add_tile_layer("ground")[4, 4] = tile
    return drawn_part(tw.render(tilemap))


@pytest.mark.parametrize("flips", list(itertools.product([False, True], repeat=3)))
def test_a_tile_keeps_its_flips(flips):
    tile = tw.Tile(sheet(noise(16, 24), noise(16, 24, 1)), 1, *flips)
    assert np.array_equal(rgba(tile), map_with(tile, GRIDS["orthogonal"]))


def test_a_grid_gives_hexagonal_turns_and_the_size_of_cells():
    fitted, grid = sheet(noise(8, 8), render_size="grid")[0], GRIDS["orthogonal"]
    assert np.array_equal(rgba(fitted, grid=grid), map_with(fitted, grid))
    turned, grid = tw.Tile(sheet(block(RED, 24, 4)), 0, flip_diagonal=True), GRIDS["hexagonal y"]
    assert rgba(turned, grid=grid).shape == pytest.approx(map_with(turned, grid).shape, abs=1)


@pytest.mark.parametrize("size", [(0, 0), (16, 24), (40, 12)])
@pytest.mark.parametrize("rotation", [0, 90, 180])
def test_an_object_is_blitted_where_the_map_draws_it(size, rotation):
    tile = sheet(noise(16, 24))[0].flipped(x=True)
    tilemap = tw.TileMap(8, 8, GRIDS["orthogonal"])
    thing = tw.MapObject("", 60, 70, *size, tile=tile, rotation=rotation, opacity=0.5)
    tilemap.layers.add(tw.ObjectLayer("things")).add(thing)
    expected = tw.render(tilemap, thing.rect).astype(int)
    assert np.abs(rgba(thing) - expected).max() <= 2


def test_surfaces_are_shared_until_the_picture_changes():
    tiles = sheet(block(RED), block(BLUE))
    assert tw.to_surface(tiles[0]) is tw.to_surface(tiles[0])
    assert tw.to_surface(tiles[0]) is not tw.to_surface(tiles[0].flipped(x=True))
    tiles.animate(0, tw.Animation.timed([0, 1], 100))
    assert tw.to_surface(tiles[0], 150) is tw.to_surface(tiles[1])
    assert tw.to_surface(tw.MapObject(tile=tiles[0]), 150).get_at((0, 0))[:3] == BLUE
    tiles.image = tw.Image(block(BLUE, 32))
    assert tw.to_surface(tiles[0]).get_at((0, 0))[:3] == BLUE


def test_an_image_layer_in_the_layout_that_blits_quickest():
    layer = tw.ImageLayer("sky", tw.Image(noise(5, 3)))
    assert np.array_equal(rgba(layer), layer.image.pixels)
    assert (
        tw.to_surface(layer).get_masks() == pygame.Surface((1, 1), pygame.SRCALPHA, 32).get_masks()
    )


def test_what_has_no_picture_or_too_large_a_one_is_named():
    with pytest.raises(ValueError, match="'wall' has no tile, text or icon"):
        tw.to_surface(tw.MapObject("wall"))
    with pytest.raises(TypeError, match="not None"):
        tw.to_surface(None)
    with pytest.raises(tw.LimitError):
        tw.to_surface(tw.MapObject("", 0, 0, 1e6, 1e6, tile=sheet(block(RED))[0]))


@pytest.mark.parametrize("name", ["View", "to_surface"])
def test_with_the_other_pygame_the_error_names_the_cure(tmp_path, name):
    (tmp_path / "pygame.py").write_text('__version__ = "2.6.1"')
    command = [sys.executable, "-c", f"import tilewright; tilewright.{name}"]
    error = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr
    assert "installed is 2.6.1" in error.splitlines()[-1]
    assert "pip install pygame-ce" in error.splitlines()[-1]
