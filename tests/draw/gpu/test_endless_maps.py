"""The GPU follows the window that a view keeps on an endless map."""

import numpy as np
import pytest

import tilewright as tw
from tests.autotile.making import SIDE, sheet
from tests.draw.gpu.pictures import assert_view_matches


@pytest.mark.parametrize("zoom", [1, 0.25])
def test_an_endless_map_is_drawn_as_on_the_cpu(gpu, zoom):
    tilemap = tw.TileMap(0, 0, tw.SquareGrid(SIDE, SIDE), infinite=True)
    tilemap.tilesets.add(tiles := sheet())
    layer = tilemap.add_tile_layer("ground")

    def fill(area):
        y, x = np.mgrid[area.top : area.bottom, area.left : area.right]
        with layer.edit(area) as cells:
            cells[:] = (x * 7 ^ y * 3) % 9

    tilemap.generate(fill)
    view = tw.View(tilemap, zoom=zoom)
    for x in (0, 30, 90, -100_000):
        view.topleft = x * SIDE, -x * SIDE
        assert_view_matches(gpu, view)
        layer[x + 4, 4 - x] = tiles[11]
        assert_view_matches(gpu, view)
