"""Collision words and behaviour bytes."""

import numpy as np
import pytest

import tilewright as tw
from tests.consoles import art
from tilewright import consoles


def tiles_with(*properties, side=16):
    cells = [art.cell(art.GREYS, 0, side)] * len(properties)
    return art.tileset(cells, **{f"t{n}": each for n, each in enumerate(properties)})


def words(tilemap):
    files = consoles.export(tilemap, "md").files
    table = files["art.collision"].hex(" ", 2).upper().split()
    return [table[block] for block in files["art.blockmap"]]


@pytest.mark.parametrize(
    ("properties", "word"),
    [
        ({}, "0000"),
        ({"solid": True}, "1111"),
        ({"Collides": "yes"}, "1111"),
        ({"walls": False}, "0000"),
        ({"quarters": "0145"}, "0145"),
        ({"quarters": 145}, "0145"),
        ({"quarters": "a9F0", "solid": True}, "A9F0"),
        ({"plane": "Upper"}, "8888"),
        ({"plane": 1, "solid": True}, "9999"),
        ({"bridge": "horizontal"}, "AAAA"),
        ({"bridge": "vertical"}, "BBBB"),
    ],
)
def test_words_on_a_tile(properties, word):
    assert words(art.tilemap(tiles_with(properties), ground=[[0]])) == [word]


def test_quarters_turn_with_their_tile():
    tile = tiles_with({"quarters": "41A0"})[0]
    row = [tile.flipped(x=True), tile.flipped(y=True), tile.turned(), tile.turned(2)]
    assert words(art.tilemap(tile.tileset, ground=[row])) == ["150A", "A061", "B501", "0A17"]


def test_a_tile_beats_its_layer_and_hidden_layers_collide():
    tilemap = art.tilemap(
        tiles_with({}, {"solid": False}), ground=[[0, 0, 0]], walls=[[0, 1, None]]
    )
    tilemap.layers["walls"].visible = False
    assert words(tilemap) == ["1111", "0000", "0000"]


def test_walls_add_up_and_a_bridge_spans_them():
    tiles = tiles_with({"quarters": "1440"}, {"quarters": "4471"}, {"bridge": "vertical"})
    assert words(art.tilemap(tiles, low=[[0, 0]], high=[[1, 2]])) == ["1411", "BBBB"]


def test_numbers_and_loose_tiles_collide():
    tilemap = art.tilemap(tiles_with({}, {"quarters": "0011"}), ground=[[0, 0, 0]])
    numbers = tilemap.layers.add(tw.DataLayer("kinds", np.array([[1, 2, 0]], np.uint32)))
    numbers.info(1).class_name = "Wall"
    tilemap.layers["ground"].loose = [(32, 16, 2, 1.0)]
    assert words(tilemap) == ["1111", "0000", "0011"]


def test_small_and_large_cells():
    small = tiles_with({}, {"solid": True}, {"quarters": "1440"}, {"quarters": "0010"}, side=8)
    assert words(art.tilemap(small, ground=[[0, 1], [2, 3]])) == ["0146"]
    large = tiles_with({"quarters": "4107"}, side=32)
    assert words(art.tilemap(large, ground=[[0]])) == ["1440", "1111", "0000", "0771"]


def test_bad_quarters_are_named():
    with pytest.raises(tw.MapError, match="quarters = '01G'"):
        words(art.tilemap(tiles_with({"quarters": "01G"}), ground=[[0]]))


def test_what_a_word_cannot_hold_is_reported():
    tiles = tiles_with({"ladder": True}, {"on_use": "a"}, {}, side=8)
    tiles[2].shapes.append(tw.MapObject("", 0, 0, 4, 4))
    notes = " ".join(consoles.budget(art.tilemap(tiles, ground=[[0, 1, 2]]), "gb").notes)
    assert all(word in notes for word in ("`ladder`", "shapes", "Behaviours differ"))


def test_distinct_behaviours_are_numbered_from_one():
    tiles = tiles_with({}, {"on_use": "a"}, {"On Enter": "a"}, {"on_use": " a "})
    tilemap = art.tilemap(tiles, low=[[0, 1, 2, 3, 1]], high=[[None, None, None, None, 2]])
    files = consoles.export(tilemap, "snes").files
    assert [files["art.behaviour"][block] for block in files["art.blockmap"]] == [0, 1, 2, 1, 3]
    assert b'art_on_use[4] = {\n    "",\n    "a",\n    "",\n    "a",\n};' in files["art.c"]


@pytest.mark.parametrize("count", [255, 256])
def test_a_byte_holds_255_behaviours(count):
    tiles = tiles_with(*({"on_use": f"add gems {n}"} for n in range(count)))
    report = consoles.budget(art.tilemap(tiles, ground=[list(range(count))]), "gb")
    assert [problem.place.detail[-17:] for problem in report.problems] == ["map cell (255, 0)"] * (
        count - 255
    )
