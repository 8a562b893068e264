import gc

import numpy as np
import PIL.Image
import pygame
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import tilewright as tw
from tests.sheets import drawn, mage, write, write_sheet
from tilewright.formats.mage.writer import upgrade
from tilewright.formats.saving import save

RULES = """format = 1
masks = "masks.png"
map.movement = "platform"
start.cell = [0, 0]
values.visual.2.show = { frames = [4, 5], ms = 10 }
[values.special]
1.show = { frames = [256, 257, "none"], ms = 20 }
2.show = { frames = ["own", "own+1"], ms = 20 }
3.lift = true
4.lift = "masked"
5 = { show = 9, solid = true }
"""


@pytest.fixture
def load(tmp_path):
    sheet = write_sheet(tmp_path, 260)
    left_halves = np.tile([255, 255, 0, 0], (260, 4)).astype(np.uint8)
    PIL.Image.fromarray(left_halves).save(tmp_path / "masks.png")

    def load(data, rules=None):
        rules = rules and write(tmp_path / "rules.toml", rules)
        return tw.load(write(tmp_path / "Level.Map", data), rules=rules, **sheet)

    return load


def saved(tilemap, drop=False):
    save(tilemap, tilemap.path, drop)
    return tilemap.path.read_bytes()


def covered(tilemap):
    """For each pixel of one row, whether the map is over a sprite that fills it."""
    sprite, screen = pygame.sprite.Sprite(), pygame.Surface(tilemap.rect.size)
    sprite.image, sprite.rect = screen.copy(), screen.get_rect()
    sprite.image.fill("white")
    view = tw.View(tilemap)
    view.topleft = 0, 0
    view.draw(screen, [sprite], 0)
    return "".join(".#"[screen.get_at((x, 1)).b == 0] for x in range(screen.width))


def test_two_layers_show_the_visual_bytes_until_rules_say_more(load):
    data = mage([[0, 1, 255, 2, 2]], [[0, 0, 1, 2, 5]])
    assert drawn(load(data)) == [[-1, 0, 254, 1, 1]]
    level = load(data, RULES.replace("values.visual", "#"))
    assert [drawn(level, ms)[0][2:] for ms in (0, 20, 40)] == [[256, 1, 9], [257, 2, 9], [-1, 1, 9]]
    assert level.layers["special"].meanings[5].properties["solid"] is True
    assert saved(level) == data


def test_lifted_tiles_cover_sprites_whole_or_masked(load):
    assert covered(load(mage([[1, 1, 1]], [[0, 3, 4]]), RULES)) == "....######.."


def test_edits_go_both_ways(load):
    level = load(mage([[7, 7]], [[1, 0]]), RULES)
    gc.collect()
    visual, special, tiles = (level.layers[name] for name in ("visual", "special", "map"))
    special[0, 0], special[1, 0] = 0, 5
    assert drawn(level) == [[6, 9]]
    visual[0, 0] = 4
    tiles[1, 0] = level.tilesets[0][20]
    assert (drawn(level), visual[1, 0]) == ([[3, 20]], 21)
    with special.edit() as cells:
        cells[:] = 3
    assert (drawn(level), covered(level)) == ([[3, 20]], "########")
    tiles[0, 0] = None
    assert (covered(level), saved(level)) == ("....####", mage([[0, 21]], [[3, 3]]))
    tiles[0, 0] = level.tilesets[0][258]
    assert saved(level) == mage([[3, 21]], [[3, 3]], [[1, 0]])


def test_putting_a_shown_tile_back_restores_the_byte_under_it(load):
    level = load(mage([[7]], [[1]]), RULES)
    tiles = level.layers["map"]
    coin, tiles[0, 0] = tiles[0, 0], level.tilesets[0][30]
    tiles[0, 0] = coin
    assert (drawn(level), level.layers["visual"][0, 0]) == ([[256]], 7)


def test_the_metadata_bits(load):
    data = mage([[0, 2, 2, 2, 2]], [[0] * 5], [[1, 2, 4, 8, 0xF0]])
    assert (drawn(load(data)), covered(load(data))) == ([[255, 1, 1, 1, 1]], "....####" + "." * 12)
    level = load(data, RULES)
    assert (drawn(level, 10), covered(level)) == ([[255, 1, 5, 1, 1]], "....##" + "." * 14)
    assert np.argwhere(tw.render(level)[:, 12:16, 2]).tolist() == [[3, 3]]


def test_upgrading_moves_banks_and_foreground_into_metadata(load):
    data = mage([[7, 7, 7, 7]], [[1, 3, 4, 5]])
    with pytest.raises(tw.MapError, match="--rules"):
        upgrade(load(data))
    upgrade(level := load(data, RULES))
    assert saved(level) == mage([[1, 7, 7, 7]], [[1, 3, 4, 5]], [[5, 2, 2, 0]])
    assert drawn(level, 20) == drawn(load(data, RULES), 20)
    assert drawn(load(saved(level))) == [[256, 6, 6, 6]]


@settings(max_examples=25)
@given(arrays(np.uint8, st.tuples(st.integers(2, 3), st.integers(1, 5), st.integers(1, 5))))
def test_any_bytes_are_written_back_the_same(tmp_path, layers):
    assert saved(tw.load(write(tmp_path / "any.map", mage(*layers)))) == mage(*layers)


def test_what_a_byte_cannot_hold_is_refused(load):
    level = load(mage([[1, 1]], [[0, 0]]))
    level.layers["map"][0, 0] = level.tilesets[0][3].flipped(x=True)
    level.layers["special"][1, 0] = 256
    with pytest.raises(tw.MapError, match=r"values \[256\] of layer 'special'; the pictures"):
        saved(level)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"MAGE\0", "truncated"),
        (b"MAGE\0\0\0\1", "0x1"),
        (b"MAGE\xff\xff\xff\xff\0", "does not match"),
        (mage([[1, 1]], [[0, 0]]) + b"\0", "5 bytes"),
        (b"EGAM\0\1\0\1\0\0", "magic"),
        (mage([[0, 9]], [[0, 0]], [[0, 1]]), r"cell \(1, 0\): there is no tile 264"),
    ],
)
def test_bad_files(load, data, message):
    with pytest.raises(tw.MapError, match=message):
        load(data)


@pytest.mark.parametrize("metadata", [[], [[[0, 0, 0, 0]]], [[[0xF3, 0x0A, 0x4A, 4]]]])
@pytest.mark.parametrize("name", ["out.tmx", "out.tmj"])
def test_a_map_comes_back_from_tiled(load, tmp_path, name, metadata):
    save(load(data := mage([[1, 2, 0, 9]], [[0, 5, 200, 0]], *metadata)), tmp_path / name)
    assert save(tw.load(tmp_path / name), tmp_path / "back.map") == []
    assert (tmp_path / "back.map").read_bytes() == data


def test_tiles_painted_in_tiled_replace_the_visual_bytes(load, tmp_path):
    save(load(mage([[1, 2]], [[0, 5]])), tmp_path / "out.tmx")
    edited = tw.load(tmp_path / "out.tmx")
    edited.layers["map"][0, 0] = edited.tilesets[0][6]
    [lost] = save(edited, tmp_path / "back.map", drop=True)
    assert lost == "the values [1] of layer 'visual'"
    assert (tmp_path / "back.map").read_bytes() == mage([[7, 2]], [[0, 5]])


def test_the_same_tiles_show_where_numpy_has_32_bit_indices(load, monkeypatch):
    def unique(*arguments, whole=np.unique, **options):
        found = whole(*arguments, **options)
        return (*found[:-1], found[-1].astype(np.int32)) if options.get("return_inverse") else found

    data = mage([[1, 7, 9, 7]], [[0, 0, 3, 3]])
    expected = drawn(load(data, RULES))
    monkeypatch.setattr(np, "unique", unique)
    assert drawn(load(data, RULES)) == expected == [[0, 6, 8, 6]]
