import json
import re

import pytest

import tilewright as tw
from tests.sheets import KEEP, tmx, tmx_layer, write, write_sheet
from tilewright.checks import check

MISTAKES = [
    ("######\n.....#", "######\n...?.#", r":23: .*cell \(3, 1\): unknown glyph"),
    ("#....\n#####", "#....\n######", ":32: .*row 2 .*long"),
    ("[2, 1]", "[0, 0]", r":6: .*cell \(0, 0\), is inside a wall"),
    ("'''\n#####\n", "'''\n#.###\n", r":30: .*cell \(1, 0\): the doorway on the north side"),
    ('west = "hall"', 'unchecked = ["west"]', ":28: .*does not lead back west"),
]
ALONE = [
    ("0x48", "0x08", ":15: .*'#' looks like a wall.*0x48"),
    ('west = "hall"', 'west = "hall"\nnorth = "attic"', ":21: .*no room 'attic'"),
    (".....#", ".#...#", r":31: .*arrives at cell \(1, 1\), inside a wall of 'gallery'"),
    ('west = "hall"', 'west = "hall"\nnorth = "gallery"\nsouth = "gallery"', "no doorway"),
]


def problems(path, **options):
    return [str(error) for error in check(path, **options)]


def assert_found(found, patterns):
    assert len(found) == len(patterns), found
    assert all(any(re.search(pattern, each) for each in found) for pattern in patterns), found


def test_sound_maps_have_no_problems(tmp_path):
    assert check(path := write(tmp_path / "keep.toml", KEEP)) == []
    assert check(tw.load_world(path)) == []
    assert check(write(tmp_path / "bare.csv", "1,2")) == []


@pytest.mark.parametrize(("old", "new", "message"), MISTAKES + ALONE)
def test_each_mistake(tmp_path, old, new, message):
    found = problems(write(tmp_path / "keep.toml", KEEP.replace(old, new)))
    assert found
    assert all(re.search(message, each) for each in found), found


def test_all_mistakes_in_one_run(tmp_path):
    text = KEEP
    for old, new, _ in MISTAKES:
        text = text.replace(old, new)
    assert_found(problems(write(tmp_path / "keep.toml", text)), [each[2] for each in MISTAKES])


def test_a_dim_wall_is_known_by_its_place_or_its_bitmap(tmp_path):
    fence = KEEP.replace("#", "W").replace("0x48", "0x08")
    assert_found(problems(write(tmp_path / "a.toml", fence)), ["'W' looks like a wall"])
    pillar = KEEP.replace(".....#", "...P.#") + "[glyphs.P]\nbitmap = [17, 0, 68, 0, 17, 0, 68, 0]"
    assert_found(problems(write(tmp_path / "b.toml", pillar)), ["'P' looks like a wall"])
    assert check(write(tmp_path / "c.toml", pillar + "\nsolid = false")) == []


def test_every_stale_id_and_missing_file_of_a_tiled_map(tmp_path):
    write_sheet(tmp_path)
    layers = (
        '<tileset firstgid="100" source="gone.tsx"/>\n'
        + tmx_layer("low", "20,20,21")
        + tmx_layer("high", "100,22,12")
        + '<imagelayer name="sky"><image source="sky.png"/></imagelayer>\n'
        + '<group><objectgroup><object id="7" gid="23"/></objectgroup></group>'
    )
    expected = [
        ":4: .*gone.tsx",
        r":5: layer 'low', cell \(0, 0\), and 1 more: .* 20",
        r":5: layer 'low', cell \(2, 0\): .* 21",
        r":6: layer 'high', cell \(1, 0\): .* 22",
        r":6: layer 'high', cell \(2, 0\): tile 11 lies outside",
        ":7: .*sky.png does not exist",
        ":8: .*object 7: .* 23",
    ]
    assert_found(problems(write(tmp_path / "map.tmx", tmx(layers, count=12))), expected)


def test_a_broken_room_does_not_hide_the_others(tmp_path):
    write(tmp_path / "b.tmx", tmx(tmx_layer("low", "1,2,3"), image="gone.png"))
    listed = [{"fileName": name, "x": 0, "y": 0} for name in ("a.tmx", "b.tmx")]
    world = write(tmp_path / "all.world", json.dumps({"maps": listed}))
    assert_found(problems(world), ["a.tmx does not exist", "gone.png does not exist"])
    assert_found(problems(world, level="b"), ["gone.png"])


def test_a_start_in_a_wall_by_any_word(tmp_path):
    write_sheet(tmp_path)
    start = '<objectgroup><object name="start" x="4" y="0" width="4" height="4"/></objectgroup>'
    path = write(tmp_path / "map.tmx", tmx(tmx_layer("Walls", "0,1,0") + start))
    assert_found(problems(path), [r"cell \(1, 0\), is inside a wall"])
    rules = write(tmp_path / "rules.toml", "format = 1\ntiles.sheet.0.solid = false")
    assert check(path, rules=rules) == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("#....\n", "#...?\n", "unknown glyph"), ("#....\n", "#...\n", "too short")]
    + [(".....#", row, "unknown glyph") for row in ("?....#", ".?...#")],
)
def test_a_mistake_at_a_doorway_is_reported_once(tmp_path, old, new, message):
    assert_found(problems(write(tmp_path / "keep.toml", KEEP.replace(old, new))), [message])


def test_a_fault_of_a_shared_glyph_is_reported_once(tmp_path):
    text = KEEP.replace("0x48", '0x48\non_touch = "set_tile Q"')
    assert_found(problems(write(tmp_path / "keep.toml", text)), ["no such tile"])


def test_a_missing_image_does_not_hide_stale_ids(tmp_path):
    text = tmx(tmx_layer("low", "99,12,77"), count=12, image="gone.png")
    expected = ["gone.png does not exist", r"cell \(0, 0\): .* 99", r"cell \(2, 0\): .* 77"]
    assert_found(problems(write(tmp_path / "map.tmx", text)), expected)
