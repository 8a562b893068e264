"""Faults that only a 32-bit NumPy shows, provoked on any system."""

import numpy as np

import tilewright as tw
from tests.draw.maps import GRIDS, noise, shown
from tilewright.autotile.islands import all_of, united

MOST_BYTES = 2**31 - 1


def test_a_repeating_image_needs_no_array_that_32_bits_cannot_count():
    tilemap = tw.TileMap(4, 4, GRIDS["orthogonal"], infinite=True)
    layer = tilemap.layers.add(tw.ImageLayer("sky", tw.Image(pixels := noise(7, 5))))
    layer.repeat_x = layer.repeat_y = True
    view = tw.View(tilemap)
    view.topleft = 7 * 3_000_000, -5 * 3_000_000
    assert np.array_equal(shown(view, (70, 50)), np.tile(pixels[..., :3], (10, 10, 1)))
    [grid] = [each.grid for each in view.frame((70, 50)).passes if each.grid]
    assert grid.cells.nbytes <= MOST_BYTES


def test_nor_does_automapping_all_of_a_vast_map():
    assert all_of(tw.Rect(0, 0, 10**6, 10**6)).mask.nbytes <= MOST_BYTES
    assert united(tw.Rect(0, 0, 9, 9), [all_of(tw.Rect(1, 2, 3, 4))]).mask.sum() == 12
