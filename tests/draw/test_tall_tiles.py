"""The clear rows at the top of a tall tile are not stored, which must not move it."""

import numpy as np
import pytest

import tilewright as tw
from tests.draw.maps import GRIDS, noise, sheet, shown
from tilewright.draw import tile_atlas


def posts():
    """Tiles 80 high, filled from these rows down. The last is animated."""
    pictures = [noise(16, 80, seed) for seed in range(6)]
    for picture, top in zip(pictures, (0, 7, 40, 70, 80, 33), strict=True):
        picture[:top] = 0
    tiles = sheet(*pictures)
    tiles.animate(5, tw.Animation.timed([5, 1, 3], 100))
    return tiles


def pictures_of(grid):
    tilemap, tiles = tw.TileMap(12, 12, grid), posts()
    cells, things = tilemap.add_tile_layer("cells"), tilemap.layers.add(tw.ObjectLayer("things"))
    for number in range(18):
        tile = tw.Tile(tiles, number % 6, flip_x=number > 5, flip_y=number > 11)
        cells[number * 5 % 12, 4 + number % 7] = tile
        things.add(tw.MapObject(x=9 * number, y=90 + 3 * number, width=16, height=80, tile=tile))
    views = [tw.View(tilemap, zoom) for zoom in (1, 0.5, 0.25)]
    return np.array([shown(view, (300, 200), (), ms) for view in views for ms in (0, 100, 200)])


@pytest.mark.parametrize("grid", ["orthogonal", "isometric", "hexagonal y"])
def test_cells_and_objects_look_as_they_would_uncut(grid, monkeypatch):
    cut = pictures_of(GRIDS[grid])
    monkeypatch.setattr(tile_atlas, "_WORTH_CUTTING", 1000)
    assert np.array_equal(cut, pictures_of(GRIDS[grid]))
    assert cut.any()


def test_only_rows_above_the_cell_are_cut():
    tilemap = tw.TileMap(1, 1, GRIDS["orthogonal"])
    first = tilemap.tilesets.add(posts())
    atlas = tile_atlas.TileAtlas(tilemap, 0)
    assert [atlas.prepare(first + tile).h for tile in range(6)] == [80, 73, 40, 16, 16, 80]
