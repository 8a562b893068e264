"""An export takes in no picture from outside the map's folder that the map does not show."""

import dataclasses
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

import tilewright as tw
from tests.sheets import write
from tilewright import consoles
from tilewright.cli import main

SECRET = '<image source="../private/passport.png" width="8" height="8"/>'
MAP = """<map orientation="orthogonal" width="2" height="1" tilewidth="8" tileheight="8">
<tileset firstgid="1" name="own" tilewidth="8" tileheight="8"><image source="own.png"/></tileset>
<tileset firstgid="9" name="far" tilewidth="8" tileheight="8">{secret}<tile id="0" type="face"/>
</tileset>{under}<layer name="ground" width="2" height="1"><data encoding="csv">1,1</data></layer>
{over}</map>"""
CELLS = '<data encoding="csv">9,0</data>'
PLACING = """<objectgroup><object id="1" x="0" y="0" width="8" height="8"><properties>
<property name="on_use" value="{}"/></properties></object></objectgroup>"""


def sky(attributes=""):
    return f'<imagelayer name="sky" {attributes}>{SECRET}</imagelayer>'


def tiles(attributes=""):
    return f'<layer name="sky" width="2" height="1" {attributes}>{CELLS}</layer>'


def prop(attributes='x="0" y="8"'):
    return f'<objectgroup><object id="1" gid="9" width="8" height="8" {attributes}/></objectgroup>'


def town(over="", under="", name="town"):
    return write(Path(f"maps/{name}.tmx"), MAP.format(secret=SECRET, over=over, under=under))


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for file, shade in (("private/passport.png", 255), ("maps/own.png", 0)):
        Path(file).parent.mkdir()
        PIL.Image.fromarray(np.full((8, 8, 3), shade, np.uint8)).save(file)


def assert_needs_a_root(options, capsys):
    line = ["export", "maps/town.tmx", "-o", "out", *options.split()]
    assert main(line) == 1
    assert "passport.png, which is outside" in (message := capsys.readouterr().err)
    assert "--root ." in message
    assert not Path("out").exists()
    assert main([*line, "--root", "."]) == 0


@pytest.mark.parametrize(
    "layers",
    [
        *({"over": kind(how)} for kind in (sky, tiles) for how in ('visible="0"', 'opacity="0"')),
        {"over": sky('opacity="0.0001"')},
        {"over": sky('tintcolor="#00ffffff"')},
        {"over": f'<group visible="0">{sky()}</group>'},
        {"under": sky()},
        {"under": tiles()},
        {"over": prop('x="0" y="8" visible="0"')},
        {"over": prop('x="900" y="8"')},
        {"over": PLACING.format("set_tile face")},
    ],
)
def test_a_packed_file(layers, capsys):
    town(**layers)
    assert_needs_a_root("-t packed", capsys)


@pytest.mark.parametrize(
    ("layers", "options"),
    [
        ({"over": sky('visible="0"')}, "-t snes --layer sky"),
        ({"over": tiles('opacity="0"')}, "-t md --per-layer"),
        ({"under": tiles()}, "-t gba --per-layer"),
        ({"over": PLACING.format("set_tile face")}, "-t spectrum"),
    ],
)
def test_a_machines_files(layers, options, capsys):
    town(**layers)
    assert_needs_a_root(options, capsys)


def test_a_map_behind_a_door(capsys):
    town(PLACING.format("warp 0,0 map=inn.tmx"))
    town(sky('visible="0"'), name="inn")
    assert_needs_a_root("-t packed", capsys)


def test_a_link_does_not_bring_it_inside(capsys):
    try:
        Path("maps/alias.png").symlink_to(Path("private/passport.png").absolute())
    except OSError:
        pytest.skip("this file system has no links")
    town(sky('visible="0"').replace("../private/passport", "alias"))
    assert_needs_a_root("-t packed", capsys)


@pytest.mark.parametrize("over", ["", sky(), tiles(), prop(), tiles() + sky('visible="0"')])
@pytest.mark.parametrize("target", ["packed", "snes"])
def test_a_picture_that_shows_or_is_not_taken_needs_no_root(over, target):
    tilemap = tw.load(town(over))
    visible = [layer.visible for layer in tilemap.layers]
    assert consoles.budget(tilemap, target, per_layer=True).problems == []
    assert [layer.visible for layer in tilemap.layers] == visible


def test_a_hidden_picture_in_the_maps_folder_is_kept():
    town(sky('visible="0"').replace("../private/passport", "own"))
    consoles.export("maps/town.tmx", "packed").write("out")
    assert tw.load("out/town.packed").layers["sky"].image.size == (8, 8)


def test_a_hidden_collision_layer_keeps_its_walls_without_its_picture():
    town(tiles('visible="0"').replace("sky", "Collision"))
    export = consoles.export("maps/town.tmx", "packed")
    assert ["passport.png" in note for note in export.report.notes] == [True]
    again = tw.load(export.write("out")[0])
    assert not again.layers["Collision"][0, 0].pixels.any()
    scene = tw.Scene(again)
    assert (scene.is_solid((4, 4)), scene.is_solid((12, 4))) == (True, False)


def test_the_keywords_of_an_export_are_its_options():
    fields = {each.name: each.type for each in dataclasses.fields(consoles.ExportOptions)}
    assert consoles.ExportKeywords.__annotations__ == fields
