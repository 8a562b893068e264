import numpy as np
import pygame
import pytest

import tilewright as tw
from tests.sheets import drawn, sheet_pixels, write, write_sheet
from tilewright.formats.arrays import from_array

ROWS = [[0, 5, -1], [7, 1, 2]]


@pytest.mark.parametrize(
    "rows",
    [
        ROWS,
        np.array(ROWS),
        np.array(ROWS, np.int8),
        np.array(ROWS, float),
        ((0, 5, None), (7, 1, 2)),
        iter(ROWS),
        ["05.", "712"],
        "\n    05.\n    712\n",
    ],
)
def test_each_kind_of_rows(rows):
    assert drawn(from_array(rows, sheet_pixels(), 4)) == ROWS


def test_the_highest_byte_is_a_tile():
    assert drawn(from_array(np.array([[255]], np.uint8), sheet_pixels(256), 4)) == [[255]]


def test_a_legend_a_file_and_solid_tiles(tmp_path):
    legend = {"#": 5, "🌲": 0, " ": None}
    tilemap = from_array(["#🌲 "], **write_sheet(tmp_path), legend=legend, solid=[5])
    assert drawn(tilemap) == [[5, 0, -1]]
    assert tilemap.layers["map"][0, 0].properties == {"solid": True}


def test_a_surface_keeps_its_colour_key():
    surface = pygame.image.frombytes(sheet_pixels()[..., :3].tobytes(), (16, 8), "RGB")
    surface.set_colorkey((1, 0, 0))
    assert drawn(from_array([[1, 2]], surface, (4, 4))) == [[-1, 2]]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([[0, 1], [0], [0, 1]], "row 1 .*short"),
        (["000", "00", "00"], "row 0 .*long"),
        ([[0, 1.5]], r"cell \(1, 0\): 1.5"),
        ([[0, -2]], "-2 is not"),
        ([[0, "1"]], "'1' is not"),
        ([[10**400]], "not a tile id"),
        (np.array([[np.nan]]), "nan"),
        (np.zeros((1, 1, 2)), "not a tile id"),
        ([[0], [8]], r"cell \(0, 1\): there is no tile 8"),
        (["0x"], "unknown glyph 'x'"),
        ([0, 1], "list of rows"),
        ([], "no cells"),
    ],
)
def test_bad_rows(rows, message):
    with pytest.raises(tw.MapError, match=message):
        from_array(rows, sheet_pixels(), 4)


@pytest.fixture
def load(tmp_path):
    sheet = write_sheet(tmp_path)
    return lambda text, **options: tw.load(write(tmp_path / "map.CSV", text), **sheet | options)


@pytest.mark.parametrize(
    "text",
    [
        "0,5,-1\n7,1,2\n",
        "\ufeff0;5;\r\n7;1;2\r\n\r\n",
        "0,5,\n7,1,2",
        "0\t5\t\n7\t1\t2",
        "0,5,-1,\n7,1,2",
        "0,5,-1,\n7,1,2,\n",
        '"0", "5", ""  \r7, 1 ,2',
        "sep=;\n0,0;5,0;-1\n7;1;2",
        "0.0,5.0,-1.0\n7,1,2",
    ],
)
def test_csv_as_it_is_saved(load, text):
    assert drawn(load(text)) == ROWS


def test_csv_flips_as_tiled_exports_them(load):
    layer = load("-2147483648,1073741825,536870914,3221225472").layers["map"]
    flips = [(tile.id, tile.flip_x, tile.flip_y, tile.flip_diagonal) for _, tile in layer]
    assert flips == [(0, 1, 0, 0), (1, 0, 1, 0), (2, 0, 0, 1), (0, 1, 1, 0)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0,1\n0\n0,1", ":2: row 1 .*short"),
        ("\n0,1\n0,1\n0,1,2", ":4: row 2 .*long"),
        ("a,b\n0,1", r":1: cell \(0, 0\): 'a' is not a tile id"),
        ("0,-2", "'-2' is not"),
        ("0,1\n0,8", r":2: cell \(1, 1\): there is no tile 8"),
        (" \n", "empty"),
        ("0,1".encode("utf-16"), "not UTF-8"),
    ],
)
def test_bad_csv(load, text, message):
    with pytest.raises(tw.MapError, match=message):
        load(text)


def test_csv_limits_and_missing_options(load):
    assert load("0,1\n2,3\n", limits=tw.Limits(cells=4)).width == 2
    with pytest.raises(tw.LimitError):
        load("0,1\n2,3\n", limits=tw.Limits(cells=3))
    with pytest.raises(tw.MapError, match="--tile-size"):
        load("0", tile_size=None)
    for_logic = load("0,99", sheet=None, tile_size=None)
    assert for_logic.layers["map"][1, 0].id == 99
    with pytest.raises(tw.MapError, match="--sheet"):
        tw.render(for_logic)
