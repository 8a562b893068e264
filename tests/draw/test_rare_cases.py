import numpy as np
import pytest

import tilewright as tw
from tests.draw import test_targets
from tests.draw.maps import GRIDS, at, cell_shaped, shown


@pytest.mark.parametrize("name", ["565", "555", "4444", "rgba"])
@pytest.mark.parametrize("alpha", [255, 100])
@pytest.mark.parametrize("keyed", [False, True])
def test_sprites_in_rare_formats(name, alpha, keyed):
    test_targets.test_a_sprite_looks_as_blit_draws_it(name, alpha, keyed)


@pytest.mark.parametrize("grid", GRIDS.values(), ids=GRIDS)
@pytest.mark.parametrize("zoom", [3, 1.7])
def test_picking_on_slanting_edges_when_zoomed(grid, zoom):
    tilemap = tw.TileMap(12, 12, grid)
    tiles = cell_shaped(grid, *[(x, y, 9) for y in range(12) for x in range(12)])
    layer = tilemap.add_tile_layer("ground", offset=(3, -5))
    with layer.edit() as cells:
        cells[:] = np.arange(144).reshape(12, 12) + tilemap.tilesets.add(tiles)
    view = tw.View(tilemap, zoom)
    view.center = np.add(layer.center_of((6, 6)), 0.3)
    picture = shown(view, (40, 30))
    for y, x in np.ndindex(30, 40):
        assert view.cell_at((x, y), layer) == at(picture, x, y)[:2]
