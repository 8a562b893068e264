import numpy as np
import pytest
import tomli_w

import tilewright as tw
from tests.scene.making import properties
from tests.scene.tiled import write_tmj
from tests.sheets import KEEP, drawn, mage, tmx, tmx_layer, write, write_sheet
from tilewright.checks import check
from tilewright.formats.arrays import from_array
from tilewright.formats.saving import save

ROWS = [[0, 5, -1], [7, 1, 2]]


@pytest.mark.parametrize("name", ["out.csv", "out.toml", "out.Map", "out.tmx", "out.tmj"])
def test_a_map_made_in_code_comes_back(tmp_path, name):
    sheet = write_sheet(tmp_path)
    assert save(from_array(ROWS, **sheet), tmp_path / name) == []
    again = tw.load(tmp_path / name, **({} if name == "out.toml" else sheet))
    assert drawn(again) == ROWS
    save(again, tmp_path / "again.csv")
    assert (tmp_path / "again.csv").read_text() == "0,5,-1\n7,1,2\n"


def test_csv_keeps_flips_and_mage_a_half_turn(tmp_path):
    path = write(tmp_path / "map.csv", text := "-1073741824,300,-2147483647\n")
    save(tilemap := tw.load(path), path)
    assert path.read_text() == text
    assert save(tilemap, tmp_path / "out.map", drop=True) == ["the flips of tiles in layer 'map'"]
    assert (tmp_path / "out.map").read_bytes() == mage([[1, 45, 2]], [[0, 0, 0]], [[8, 1, 0]])


def test_a_text_map_keeps_all_that_it_says(tmp_path):
    write_sheet(tmp_path)
    more = """mood = { light = 2 }
objects.box = { cell = [1, 1], size = [2, 1], glyph = "s", class = "box", gold = 3 }
[glyphs]
'"' = { tile = 5, solid = true, animation = { frames = ["#", 2], ms = [5, 9] } }
s = { tile = 5, class = "secret" }
f = { attribute = 0xC7, solid = false }
[animations]
spark = { frames = [1, "s"], ms = 30 }"""
    text = 'sheet = "sheet.png"\ntile_size = 4\n' + KEEP.replace("#....", '#"sf.') + more
    first = tw.load_world(write(tmp_path / "keep.toml", text))
    (tmp_path / "out").mkdir()
    assert save(first, tmp_path / "out" / "keep.toml") == []
    again = tw.load_world(tmp_path / "out" / "keep.toml")

    def facts(world):
        hall = world.start.tilemap
        return (
            [(tile.class_name, tile.properties) for _, tile in hall.layers["map"]],
            [(each.name, each.class_name, each.rect, each.properties) for each in hall.objects],
            [(room.name, [link[:2] for link in room.links]) for room in world],
            hall.properties,
            hall.object("start").icon.properties,
            [tw.render(world, time_ms=ms).tobytes() for ms in (0, 6, 320)],
        )

    assert facts(again) == facts(first)


@pytest.mark.parametrize("name", ["out.csv", "out.toml", "out.map"])
def test_what_does_not_fit_is_named_and_nothing_is_written(tmp_path, name):
    sheet = write_sheet(tmp_path)
    source = write(tmp_path / "in.tmx", tmx(tmx_layer("low", "1,2,3") + tmx_layer("high", "0,5,0")))
    tilemap, target = tw.load(source), write(tmp_path / name, "precious")
    tilemap.layers["low"].opacity = 0.5
    with pytest.raises(tw.MapError, match=r"layer 'high'; `opacity` of layer 'low'.*--drop"):
        save(tilemap, target)
    assert target.read_text() == "precious"
    assert len(save(tilemap, target, drop=True)) == 2
    assert drawn(tw.load(target, **sheet)) == [[0, 1, 2]]


def test_other_refusals(tmp_path):
    keep = tw.load_world(write(tmp_path / "keep.toml", KEEP))
    for source, name, message in (
        (keep, "out.csv", "room 'gallery'.*--level"),
        (keep, "out.doc", "no format"),
        (from_array(ROWS, solid=[5]), "out.csv", "tile properties"),
        (from_array(np.array([[511]])), "out.map", "pictures of tileset"),
        (from_array(ROWS), "out.toml", "does not name its tile sheet"),
    ):
        with pytest.raises(tw.MapError, match=message):
            save(source, tmp_path / name)


def test_classic_maps_draw_the_same_in_tileds_formats(tmp_path):
    sheet = write_sheet(tmp_path)
    keep = tw.load_world(write(tmp_path / "keep.toml", KEEP))
    rules = 'format = 1\nvalues.special.1 = { show = { frames = [4, "none"] }, lift = true }'
    data = write(tmp_path / "level.map", mage([[1, 2, 3]], [[0, 1, 0]], [[8, 0, 2]]))
    level = tw.load(data, rules=write(tmp_path / "rules.toml", rules), **sheet)
    for source, name in ((keep, "keep.world"), (level, "level.tmx"), (level, "level.tmj")):
        assert save(source, tmp_path / name) == []
        again = tw.load_world(tmp_path / name)
        for ms in (0, 100):
            assert np.array_equal(tw.render(again, time_ms=ms), tw.render(source, time_ms=ms))


def test_only_a_solid_tile_is_written_as_a_wall(tmp_path):
    save(from_array(ROWS, **write_sheet(tmp_path), solid=[7]), path := tmp_path / "out.toml")
    assert tw.load(path).layers["map"][0, 1].properties["glyph"] == "#"
    assert not any("looks like a wall" in error.cause for error in check(path))


@pytest.mark.parametrize("row", ["\\\"#'", "'''#"])
def test_the_rows_of_a_text_map_are_written_as_they_look(tmp_path, row):
    glyphs = {glyph: {"attribute": ord(glyph)} for glyph in "\\\"#'"}
    data = {"format": 1, "glyphs": glyphs, "rooms": {"a": {"map": f"{row}\n####"}}}
    first = tw.load(write(tmp_path / "a.toml", tomli_w.dumps(data)))
    assert save(first, tmp_path / "b.toml") == []
    assert f"\n{row}\n####\n" in (tmp_path / "b.toml").read_text()


def test_one_flip_among_many_plain_tiles_is_listed(tmp_path):
    sheet = write_sheet(tmp_path)
    tilemap = from_array([[0, 1, 2, 3]], **sheet)
    tilemap.layers["map"][3, 0] = tilemap.tilesets[0][3].flipped(x=True)
    assert save(tilemap, tmp_path / "out.toml", drop=True) == ["the flips of tiles in layer 'map'"]


@pytest.mark.parametrize("name", ["out.toml", "out.csv", "out.map"])
def test_an_empty_layer_is_a_loss_only_if_a_behaviour_needs_it(tmp_path, name):
    empty = {"type": "tilelayer", "id": 5, "name": "spare", "width": 2, "height": 1, "data": [0, 0]}
    path = write_tmj(tmp_path / "m.tmj", "..", layers=[empty])
    assert not any("spare" in each for each in save(tw.load(path), tmp_path / name, drop=True))
    lever = {"id": 0, "properties": properties(on_use="set_tile 1 layer=spare")}
    path = write_tmj(path, "..", layers=[empty], tiles=[lever])
    assert any("on_use" in each for each in save(tw.load(path), tmp_path / name, drop=True))
