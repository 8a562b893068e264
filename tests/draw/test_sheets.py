"""A sheet's tiles are prepared together, and must look as they do when prepared one by one."""

import numpy as np
import pytest

import tilewright as tw
from tests.draw.maps import shown


def painted(seed):
    random = np.random.default_rng(seed)
    side, margin, spacing = (int(random.integers(*span)) for span in ((1, 12), (0, 3), (0, 3)))
    pixels = random.integers(0, 256, (6 * (side + spacing) + 2 * margin,) * 2 + (4,), np.uint8)
    third = len(pixels) // 3
    pixels[:third, :, 3], pixels[-third:, :, 3] = 255, pixels[-third:, :, 3] // 128 * 255
    tilemap = tw.TileMap(12, 12, tw.SquareGrid(side + seed % 2, side + seed % 3))
    sheets = [
        tw.Tileset(name, side, side, tw.Image(art), margin=margin, spacing=spacing, offset=offset)
        for name, art, offset in (("plain", pixels, (0, 0)), ("moved", pixels[::-1], (-1, 2)))
    ]
    sheets[0].animate(3, tw.Animation.timed([4, 5], 100))
    layer = tilemap.add_tile_layer("ground")
    for x, y in np.ndindex(12, 12):
        tile = sheets[random.integers(2)][random.integers(36)]
        layer[x, y] = tile if random.random() < 0.8 else tile.flipped(x=True)
    return tilemap


@pytest.mark.parametrize("seed", range(12))
def test_tiles_prepared_together_are_the_same_as_one_by_one(seed, monkeypatch):
    together = tw.render(painted(seed), time_ms=150)
    monkeypatch.setattr("tilewright.draw.tile_atlas._MANY_TILES", 1000)
    assert np.array_equal(together, tw.render(painted(seed), time_ms=150))


def test_animating_a_tile_does_not_store_the_others_again():
    view = tw.View(tilemap := painted(0))
    sizes = []
    for _ in range(3):
        tilemap.tilesets["plain"].animate(3, tw.Animation.timed([4, 5], 100))
        shown(view, (32, 32))
        sizes.append(view.frame((32, 32)).passes[0].atlas.pixels_used)
    assert len(set(sizes)) == 1
