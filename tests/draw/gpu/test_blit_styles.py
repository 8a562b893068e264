"""Sprites blend as they do on a surface."""

import pytest

import tilewright as tw
from tests.draw.gpu.pictures import assert_view_matches
from tests.draw.maps import noisy_map
from tests.draw.styled_sprites import FLAGS, glow


def crowd():
    return [glow(name, 9.3 * n - 5, 6.6 * n, (2, 1, 20, 30)) for n, name in enumerate(FLAGS)]


@pytest.mark.parametrize("zoom", [1, 2, 2.7, 0.7, 0.5])
@pytest.mark.parametrize("y_sort", [False, True])
def test_every_flag_at_any_zoom(gpu, zoom, y_sort):
    tilemap = noisy_map()
    tilemap.layers["ground"].y_sort = y_sort
    assert_view_matches(gpu, tw.View(tilemap, zoom=zoom), (300, 200), crowd(), levels=3)


@pytest.mark.parametrize("zoom", [1, 2.7])
def test_in_parts_and_with_no_background(small_gpu, zoom):
    assert_view_matches(
        small_gpu, tw.View(noisy_map(4), zoom, clear=False), sprites=crowd(), levels=3
    )
