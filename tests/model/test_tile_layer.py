import numpy as np
import pytest

import tilewright as tw
from tests.draw.maps import BLUE, RED, block, noisy_map, sheet
from tilewright.model.cells import distinct


def test_a_tile_reads_back_with_its_tileset_id_and_flips():
    tilemap, extra = noisy_map(3), sheet(block(RED), block(BLUE), name="extra")
    layer = tilemap.layers["ground"]
    assert "extra" not in tilemap.tilesets
    layer[2, 1] = tile = extra[1].turned()
    assert layer[2, 1] == tile
    assert layer.cells[1, 2] == 0xA000_0007
    assert "extra" in tilemap.tilesets
    assert extra in tilemap.tilesets


def test_a_finite_layer_is_empty_outside_and_cannot_be_set_there():
    layer = noisy_map(3).layers["ground"]
    assert layer[-1, 0] is layer[0, 3] is None
    with pytest.raises(IndexError, match=r"\(-1, 0\) is outside the 3x3 map"):
        layer[-1, 0] = layer[0, 0]
    with pytest.raises(TypeError, match="holds a Tile"):
        layer[0, 0] = 3
    with pytest.raises(ValueError, match="read-only"):
        layer.cells[0, 0] = 1


def test_an_infinite_layer_grows_by_blocks_up_to_the_limit():
    tilemap = noisy_map(3)
    tilemap.infinite, tilemap.limits = True, tw.Limits(cells=2000)
    layer = tilemap.layers["ground"]
    before = dict(layer)
    layer[-1, 20] = tile = layer[0, 0]
    assert dict(layer) == before | {(-1, 20): tile}
    assert (layer.origin, tilemap.area) == ((-16, 0), (-16, 0, 32, 32))
    with pytest.raises(tw.LimitError), layer.edit((500, 0, 64, 32)):
        pass
    layer[500, 0] = tile  # The empty cells between do not count.
    with pytest.raises(tw.LimitError):
        layer[900, 0] = tile


def test_a_bulk_edit_happens_wholly_or_not_at_all():
    layer = noisy_map(3).layers["ground"]
    before = layer.cells.copy()
    with (
        pytest.raises(tw.MapError, match=r"'ground', cell \(2, 1\).*id 99"),
        layer.edit((1, 1, 2, 1)) as cells,
    ):
        cells[0] = 0, 99
    assert np.array_equal(layer.cells, before)


def test_watchers_hear_what_changed_until_they_are_gone():
    heard = []

    class Watcher:
        def hear(self, layer, area, old):
            heard.append((area, np.asarray(old).tolist()))

    layer, watcher = noisy_map(3).layers["ground"], Watcher()
    first = layer.raw(1, 2)
    layer.watch(watcher.hear)
    layer[1, 2] = None
    with layer.edit((1, 2, 1, 1)) as cells:
        cells[:] = 1
    del watcher
    layer[0, 0] = None
    assert heard == [((1, 2, 1, 1), first), ((1, 2, 1, 1), [[0]])]


def test_distinct_finds_values_in_every_piece():
    cells = np.zeros((300, 500), np.uint32)
    cells[0, 0], cells[131, 36], cells[-1, -1] = 5, 2**32 - 1, 9
    assert distinct(cells) == {0, 5, 9, 2**32 - 1}
