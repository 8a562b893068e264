import itertools
import subprocess
import sys

import numpy as np
import pytest

import tilewright as tw
from tests.draw.maps import BLUE, GREY, block, filled, noise, noisy_map, plain_map, sheet
from tests.places import DATA


def lone_tile(tile, grid=None):
    filled(tilemap := tw.TileMap(1, 1, grid or tw.SquareGrid(9, 9)), "", tile)
    return tw.render(tilemap)


@pytest.mark.parametrize("flips", list(itertools.product([False, True], repeat=3)), ids=str)
def test_the_diagonal_flip_comes_first_and_keeps_the_bottom_left(flips):
    flip_x, flip_y, diagonal = flips
    pixels = noise(5, 8)
    turned = pixels.transpose(1, 0, 2) if diagonal else pixels
    turned = turned[:: -1 if flip_y else 1, :: -1 if flip_x else 1]
    expected = np.pad(turned, ((9 - len(turned), 0), (0, 9 - turned.shape[1]), (0, 0)))
    assert np.array_equal(lone_tile(tw.Tile(sheet(pixels), 0, *flips)), expected)


@pytest.mark.parametrize("quarters", range(-1, 5))
def test_turned_is_clockwise(quarters):
    tile = sheet(pixels := noise(9, 9))[0].flipped(x=True).turned(quarters)
    assert np.array_equal(lone_tile(tile), np.rot90(pixels[:, ::-1], -quarters))


def test_both_hexagonal_turns_make_half_a_turn():
    tile = tw.Tile(sheet(pixels := noise(8, 8)), 0, flip_diagonal=True, rotate_120=True)
    assert np.array_equal(lone_tile(tile, tw.StaggeredGrid(8, 8, side=4)), pixels[::-1, ::-1])


def test_a_rect_is_a_crop_and_is_clear_outside_the_picture():
    tilemap = noisy_map(3)
    tilemap.layers["ground"].offset = (-5, 2)
    whole = np.pad(tw.render(tilemap), ((10, 30), (10, 30), (0, 0)))
    for x, y, w, h in [(7, 9, 21, 13), (-10, -10, 80, 80), (52, 49, 1, 1), (3, 3, 0, 0)]:
        assert np.array_equal(tw.render(tilemap, (x, y, w, h)), whole[y + 10 :, x + 10 :][:h, :w])


def test_the_background_is_drawn_only_on_request():
    tilemap = plain_map(size=(2, 1))
    tilemap.background, tilemap.layers["ground"][1, 0] = tw.Color(*BLUE), None
    assert tw.render(tilemap)[0, ::16].tolist() == [[*GREY, 255], [0, 0, 0, 0]]
    assert tw.render(tilemap, background=True)[0, 16].tolist() == [*BLUE, 255]


@pytest.mark.parametrize("rect", [(0, 0, 20_000, 20_000), (0, 0, 2**24 + 1, 1)])
def test_too_large_a_picture_is_refused(rect):
    with pytest.raises(tw.LimitError, match="picture"):
        tw.render(plain_map(), rect)


@pytest.mark.parametrize("size", [(1e8, 1e8), (1e-9, 16), (-16, 16), (2e8, 0.4)])
def test_an_object_of_a_wild_size_draws_only_its_own_colour(size):
    tilemap = tw.TileMap(2, 2, tw.SquareGrid(16, 16))
    things = tilemap.layers.add(tw.ObjectLayer())
    for degrees in (0, 33):
        things.add(tw.MapObject("", 8, 20, *size, tile=sheet(block(BLUE))[0], rotation=degrees))
    colors = set(map(tuple, tw.render(tilemap).reshape(-1, 4).tolist()))
    assert colors <= {(0, 0, 0, 0), (*BLUE, 255)}


def test_loading_and_rendering_import_no_pygame():
    code = "import sys, tilewright as t; t.render(t.load(sys.argv[1])); print(*sys.modules)"
    path = DATA / "reports" / "nested-layer-offsets" / "map.tmx"
    modules = subprocess.check_output([sys.executable, "-c", code, path], text=True).split()
    assert "PIL" in modules
    assert "pygame" not in modules
