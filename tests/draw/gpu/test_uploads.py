"""Edits show at once, and nothing else is sent again."""

import gc

import numpy as np
import pytest

import tilewright as tw
from tests.draw.gpu.pictures import assert_view_matches
from tests.draw.maps import GRIDS, RED, block, noise, noisy_map, sheet, sprite
from tests.places import DATA

STAMP_BYTES = 64


def sent(gpu, view, levels=0, **how):
    """The bytes that one more frame uploads."""
    before = gpu.uploaded
    assert_view_matches(gpu, view, levels=levels, **how)
    return gpu.uploaded - before


def test_scrolling_and_jumping_send_nothing(gpu):
    view = tw.View(noisy_map(100))
    assert sent(gpu, view) > 4 * 100 * 100
    for view.topleft in [(3, 1), (1200, 900), (0, 0)]:
        assert sent(gpu, view) == 0


@pytest.mark.parametrize("device", ["gpu", "small_gpu"])
def test_an_edit_sends_only_its_cells(request, device):
    gpu, tilemap = request.getfixturevalue(device), tw.TileMap(1500, 30, GRIDS["orthogonal"])
    tiles = sheet(noise(16, 16), block(RED))
    layer, view = tilemap.add_tile_layer("ground"), tw.View(tilemap)
    layer[0, 0], layer[1, 0] = tiles[0], tiles[1]
    sent(gpu, view)
    layer[2, 3], layer[0, 0] = tiles[1], None
    assert sent(gpu, view) == 8
    with layer.edit((3, 1, 2, 5)) as cells:
        cells[:] = tilemap.tilesets.cell(tiles[0])
    assert sent(gpu, view) == 40
    with layer.edit((0, 2, 1500, 2)) as cells:
        cells[:] = tilemap.tilesets.cell(tiles[1])
    assert sent(gpu, view) == 4 * 3000


def test_new_tiles_join_the_atlas(gpu):
    view = tw.View(tilemap := noisy_map())
    sent(gpu, view)
    costs = []
    for number in range(20):
        tile = sheet(noise(16, 16, number + 9))[0].flipped(x=bool(number % 2))
        tilemap.layers["ground"][number % 9, number // 9] = tile
        costs.append(sent(gpu, view))
    assert np.median(costs) < 2 * 4 * 16 * 16


def test_many_edits_out_of_sight_and_a_layer_that_grows(gpu):
    tilemap = tw.TileMap(4, 4, GRIDS["orthogonal"], infinite=True)
    tiles, layer = sheet(noise(16, 16), block(RED)), tilemap.add_tile_layer("ground")
    view = tw.View(tilemap, clamp=False)
    view.topleft = -40, -40
    for cell in [(1, 1), (-1, -2), (-40, 1), (2, 2)]:
        layer[cell] = tiles[0]
        sent(gpu, view)
    layer.visible = False
    for number in range(500):
        layer[number % 5, number % 3] = tiles[number % 2]
    sent(gpu, view)
    layer.visible = True
    sent(gpu, view)


def test_animation_sends_only_the_table(gpu):
    view = tw.View(tw.load(DATA / "reports" / "flipped-animated-tile" / "map.tmx"))
    sent(gpu, view)
    assert 0 < max(sent(gpu, view, time_ms=ms) for ms in range(0, 1000, 90)) <= 16


def test_a_sprite_that_is_painted_on_shows_it(gpu):
    view, hero = tw.View(noisy_map()), sprite(RED, 9, 9)
    for color in ("blue", "white"):
        hero.image.fill(color)
        sent(gpu, view, sprites=[hero])


@pytest.mark.parametrize("count", [5, 100])
def test_moving_lamps_send_only_their_places(gpu, count):
    scene = tw.Scene(noisy_map())
    scene.ambient, view = (60, 70, 110), tw.View(scene)
    scene.lights.extend(tw.Light((n, 40), 9 + n % 7, (n, 9, 9)) for n in range(count))
    sent(gpu, view, levels=1)
    scene.lights[0].at = 9, 9
    assert sent(gpu, view, levels=1) == count * STAMP_BYTES


def test_shadows_are_sent_as_a_bit_a_pixel_and_only_when_they_move(gpu):
    scene = tw.Scene(tilemap := noisy_map())
    tilemap.layers.add(tw.ObjectLayer("walls")).add(tw.MapObject("", 60, 40, 9, 9))
    scene.ambient, view = (60, 70, 110), tw.View(scene)
    scene.lights.append(torch := tw.Light((50, 50), 64, shadows=True))
    sent(gpu, view, levels=1)
    assert sent(gpu, view, levels=1) == STAMP_BYTES
    torch.at = 51, 50
    assert sent(gpu, view, levels=1) == STAMP_BYTES + 128 * 128 // 8


def test_the_drivers_work_does_not_grow_with_the_cells_in_sight(gpu, monkeypatch):
    import moderngl

    calls, render = [], moderngl.VertexArray.render
    monkeypatch.setattr(moderngl.VertexArray, "render", lambda *how: calls.append(render(*how)))
    sent(gpu, tw.View(noisy_map(600), 1 / 16), size=(600, 600))
    assert len(calls) <= 2


def test_textures_go_with_their_maps(gpu, monkeypatch):
    made, make = [], gpu.context.texture_array
    monkeypatch.setattr(
        gpu.context, "texture_array", lambda *a, **k: made.append(make(*a, **k)) or made[-1]
    )
    for _ in range(3):
        sent(gpu, tw.View(noisy_map()), sprites=[sprite(RED, 9, 9)])
    gc.collect()
    empty = tw.View(tw.TileMap(1, 1, GRIDS["orthogonal"]))
    sent(gpu, empty), sent(gpu, empty)
    assert {type(texture.mglo).__name__ for texture in made} == {"InvalidObject"}


def test_more_than_the_textures_can_hold_is_an_error(current):
    from tilewright.draw.gpu import GpuRenderer

    side = int((16 * 16 * current.info["GL_MAX_ARRAY_TEXTURE_LAYERS"]) ** 0.5) + 1
    with GpuRenderer(current, max_texture_side=16) as gpu, pytest.raises(tw.MapError, match="CPU"):
        gpu.render(noisy_map(side), (0, 0, 8, 8))
