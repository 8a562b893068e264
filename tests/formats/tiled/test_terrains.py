"""Terrains and Wang sets from before Tiled 1.5, and the tileset that is built into Tiled."""

import shutil
import subprocess

import pytest
from PIL import Image

import tilewright as tw
from tests.formats.tiled.saving import both_formats, saved_again
from tests.formats.tiled_files import SHEET, layer, tileset, tmj, tmx

TERRAINS = """<terraintypes><terrain name="sand" tile="0"/><terrain name="sea" tile="1">
<properties><property name="deep" type="bool" value="true"/></properties></terrain></terraintypes>
<tile id="0" terrain="0,1,,0"/><tile id="1" terrain=",,,"/>"""
OLD_COLORS = """<wangsets><wangset name="roads" tile="2">
<wangedgecolor name="lane" color="#111111" tile="3" probability="0.5"/>
<wangcornercolor name="sand" color="#222222" tile="-1" probability="1"/>
<wangcornercolor name="sea" color="#333333" tile="-1" probability="1"/>
<wangtile tileid="4" wangid="0x20100011"/></wangset></wangsets>"""


def summary(sheet):
    return [(e.name, e.kind, [c.name for c in e.colors], e.tiles) for e in sheet.wang_sets]


def load(folder, body):
    Image.new("RGB", (24, 16)).save(folder / "sheet.png")
    return tmx(folder, tilesets=tileset(body), orientation="orthogonal")


EXPECTED = [
    ("Terrains", "corner", ["sand", "sea"], {0: (0, 2, 0, 1, 0, 0, 0, 1)}),
    ("roads", "mixed", ["lane", "sand", "sea"], {4: (1, 2, 0, 0, 0, 2, 0, 3)}),
]


def test_both_old_forms_become_wang_sets(tmp_path):
    sheet = load(tmp_path, TERRAINS + OLD_COLORS).tilesets[0]
    assert summary(sheet) == EXPECTED
    assert sheet.wang_sets[0].colors[1].properties == {"deep": True}
    assert sheet.wang_sets[1].colors[0].probability == 0.5


def test_the_same_in_json(tmp_path):
    roads = {
        "name": "roads",
        "cornercolors": [{"name": "sand"}, {"name": "sea"}],
        "edgecolors": [{"name": "lane"}],
        "wangtiles": [{"tileid": 4, "wangid": [1, 1, 0, 0, 0, 1, 0, 2], "hflip": False}],
    }
    old = {"terrains": [{"name": "sand"}, {"name": "sea"}], "wangsets": [roads]}
    old["tiles"] = {"0": {"terrain": [0, 1, -1, 0]}}
    tilemap = tmj(tmp_path, tilesets=[{"firstgid": 1, "image": "sheet.png"} | SHEET | old])
    assert summary(tilemap.tilesets[0]) == EXPECTED
    for name in ("out.tmj", "out.tmx"):
        assert summary(saved_again(tilemap, tmp_path / name, draw=False).tilesets[0]) == EXPECTED


@pytest.mark.skipif(not shutil.which("tiled"), reason="Tiled is not installed")
def test_as_tiled_upgrades_them(tmp_path):
    path, upgraded = load(tmp_path, TERRAINS + OLD_COLORS).path, tmp_path / "new.tmx"
    command = ["tiled", "-platform", "offscreen", "--export-map", "tmx", path, upgraded]
    subprocess.run(command, check=True, capture_output=True, timeout=60)
    assert "<wangcolor" in upgraded.read_text()
    assert summary(tw.load(upgraded).tilesets[0]) == EXPECTED


@pytest.mark.parametrize(
    ("dropped", "kind"), [("wangedgecolor", "corner"), ("wangcornercolor", "edge")]
)
def test_an_old_set_is_of_the_kind_of_its_colours(tmp_path, dropped, kind):
    body = "\n".join(line for line in OLD_COLORS.splitlines() if dropped not in line)
    assert load(tmp_path, body).tilesets[0].wang_sets[0].kind == kind


@pytest.mark.parametrize("wangid", ["0x90", "nonsense", "1,2", "", "1,1,1,1,1,1,1,-1"])
def test_a_tile_with_impossible_colours_is_in_no_set(tmp_path, wangid):
    body = TERRAINS.replace("0,1,,0", "0,7,,0") + OLD_COLORS.replace("0x20100011", wangid)
    assert [each.tiles for each in load(tmp_path, body).tilesets[0].wang_sets] == [{}, {}]


def test_old_sets_keep_their_form_until_they_change(tmp_path):
    tilemap = load(tmp_path, TERRAINS + OLD_COLORS)
    saved_again(tilemap, path := tmp_path / "same.tmx")
    assert 'terrain="0,1,,0"' in path.read_text()
    assert 'wangid="0x20100011"' in path.read_text()
    for each in tilemap.tilesets[0].wang_sets:
        each.tiles[5] = (0, 2) * 4
    for name in ("new.tmx", "new.tmj"):
        again = saved_again(tilemap, path := tmp_path / name)
        assert again.tilesets[0].wang_sets == tilemap.tilesets[0].wang_sets
        assert "terrain" not in path.read_text()


@both_formats
@pytest.mark.parametrize("name", [":/automap-tiles.tsx", "qrc:/automap-tiles.tsx"])
def test_the_automapping_tiles_need_no_file(tmp_path, name, suffix):
    tilemap = tmx(tmp_path, layer("1,2,3,4,5,0"), f'<tileset firstgid="1" source="{name}"/>')
    tiles = list(tilemap.tilesets["AutoMap Rules"])
    kinds = ["Negate", "Ignore", "NonEmpty", "Empty", "Other"]
    assert [tile.properties["MatchType"] for tile in tiles] == kinds
    assert len({tile.pixels.tobytes() for tile in tiles}) == 5
    assert tw.render(tilemap)[4, 4, 3] == 255  # Fitted to the map's smaller cells.

    saved_again(tilemap, path := tmp_path / f"same{suffix}")
    assert '":/automap-tiles.tsx"' in path.read_text()
    tiles[0].properties["mine"] = 1
    saved_again(tilemap, path := tmp_path / f"changed{suffix}")
    assert '":/automap-tiles.svg"' in path.read_text()
    assert not list(tmp_path.glob("*.png"))
