"""A map from Tiled keeps all that it had, and stays tied to its tilesets, templates and project."""

import json
import pickle

import pytest
from lxml import etree
from PIL import Image

import tilewright as tw
from tests.formats.ldtk.building import art
from tests.formats.tiled.saving import both_formats, saved_again
from tilewright.formats.saving import save

RICH = """\
<map version="1.10" tiledversion="1.11.0" orientation="isometric" renderorder="left-up" width="2"
  height="1" tilewidth="4" tileheight="4" infinite="0" compressionlevel="3" nextlayerid="9"
  nextobjectid="30" studio="north">
 <editorsettings><chunksize width="8" height="8"/><export target="x/y.lua" format="lua"/>
 </editorsettings>
 <properties>
  <property name="mood" propertytype="Mood" value="calm"/>
  <property name="flags" type="int" propertytype="Flags" value="5"/>
  <property name="count" type="int" value="many"/>
  <property name="ink" type="color" value=""/>
  <property name="poem">one
two</property>
 </properties>
 <tileset firstgid="3" name="set" tilewidth="4" tileheight="4" tilecount="8" columns="4"
   backgroundcolor="#112233">
  <grid orientation="isometric" width="4" height="2"/>
  <transformations hflip="1" vflip="0" rotate="1" preferuntransformed="0"/>
  <image source="art.png" width="16" height="8" trans="ff00ff"/>
  <terraintypes><terrain name="mud" tile="1"/></terraintypes>
  <tile id="1" type="rock" probability="0.5" terrain="0,,,0">
   <objectgroup draworder="index" id="2"><object id="1" x="0" y="0" width="2" height="2"/>
   </objectgroup>
   <animation><frame tileid="1" duration="10"/><frame tileid="2" duration="20"/></animation>
  </tile>
  <wangsets><wangset name="w" type="corner" tile="2">
   <wangcolor name="c" color="#ff0000" tile="1" probability="0.25"/>
   <wangtile tileid="1" wangid="0,1,0,1,0,1,0,1"/>
  </wangset></wangsets>
 </tileset>
 <layer id="4" name="ground" width="2" height="1" locked="1"><data><tile gid="4"/><tile/></data>
 </layer>
 <objectgroup id="5" name="notes" color="#00ff00">
  <object id="7" name="sign" x="1.5" y="2" width="9" height="9" hint="left">
   <text wrap="1" halign="center"> a &lt; b </text>
  </object>
 </objectgroup>
</map>"""
FOREIGN = RICH.replace("<layer", '<lighting xmlns="urn:x"><sun at="3">high</sun></lighting><layer')

PROJECT = {
    "propertyTypes": [
        {
            "type": "class",
            "name": "Crate",
            "useAs": ["object", "tile", "layer"],
            "members": [{"name": "weight", "type": "int", "value": 7}],
        }
    ]
}
FILES = {
    "game.tiled-project": json.dumps(PROJECT),
    "set.tsx": """<tileset name="set" tilewidth="4" tileheight="4" tilecount="8" columns="4">
        <image source="art.png" width="16" height="8"/><tile id="1" type="Crate"/></tileset>""",
    "crate.tx": """<template><tileset firstgid="1" source="set.tsx"/>
        <object name="crate" gid="2" width="4" height="4" rotation="90">
        <properties><property name="loot" value="gem"/></properties></object></template>""",
    "map.tmx": """<map width="2" height="2" tilewidth="4" tileheight="4">
        <tileset firstgid="1" source="set.tsx"/><objectgroup name="things" class="Crate">
        <object id="1" template="crate.tx" x="2" y="4"/></objectgroup></map>""",
}


@pytest.fixture
def folder(tmp_path):
    (home := tmp_path / "home").mkdir()
    Image.fromarray(art()).save(home / "art.png")
    for name, text in (FILES | {"rich.tmx": RICH, "foreign.tmx": FOREIGN}).items():
        (home / name).write_text(text)
    return home


def content(element):
    text = element.text if (element.text or "").strip() else ""
    return element.tag, dict(element.attrib), text, [content(child) for child in element]


def xml(path):
    return etree.parse(path).getroot()


def test_tmx_to_tmx_keeps_everything(folder):
    saved_again(tw.load(folder / "foreign.tmx"), folder / "out.tmx")
    assert content(xml(folder / "out.tmx")) == content(xml(folder / "foreign.tmx"))


def test_going_through_tmj_changes_only_the_encoding(folder):
    saved_again(saved_again(tw.load(folder / "rich.tmx"), folder / "out.tmj"), folder / "out.tmx")
    before, after = xml(folder / "rich.tmx"), xml(folder / "out.tmx")
    for root in (before, after):
        etree.strip_elements(root, "data")
    assert content(after) == content(before)
    written = json.loads((folder / "out.tmj").read_text())
    assert (written["layers"][0]["locked"], written["compressionlevel"]) == (True, 3)
    assert written["tilesets"][0]["tiles"][0]["terrain"] == [0, -1, -1, 0]


def test_what_only_the_other_format_holds_is_refused_by_name(folder):
    tilemap = tw.load(folder / "foreign.tmx")
    with pytest.raises(tw.MapError, match=r"lighting> of the map.*--drop"):
        save(tilemap, path := folder / "out.tmj")
    assert not path.exists()
    assert "lighting" in save(tilemap, path, drop=True)[0]

    path.write_text(json.dumps(json.loads(path.read_text()) | {"lights": [1, 2]}))
    with pytest.raises(tw.MapError, match="JSON key 'lights'"):
        save(tw.load(path), folder / "out.tmx")
    save(tw.load(path), path)
    assert json.loads(path.read_text())["lights"] == [1, 2]


def test_paths_start_from_the_new_file(folder):
    saved_again(tw.load(folder / "rich.tmx"), path := folder.parent / "out.tmx")
    assert xml(path).find(".//image").get("source") == "home/art.png"
    assert xml(path).find(".//export").get("target") == "home/x/y.lua"


def test_inherited_values_are_not_copied_in(folder):
    saved_again(tw.load(folder / "map.tmx"), path := folder / "out.tmx")
    assert xml(path).find("tileset").get("source") == "set.tsx"
    assert xml(path).find(".//property") is None
    assert xml(path).find(".//object").attrib == {
        "id": "1",
        "template": "crate.tx",
        "x": "2",
        "y": "4",
    }


@both_formats
def test_class_defaults_are_written_where_the_project_is_out_of_reach(folder, suffix):
    again = saved_again(tw.load(folder / "map.tmx"), folder.parent / f"out{suffix}")
    assert again.object("crate").properties == {"weight": 7, "loot": "gem"}
    assert again.tilesets[0][1].properties == again.layers[0].properties == {"weight": 7}


@both_formats
def test_an_edited_object_overrides_its_template_or_leaves_it(folder, suffix):
    tilemap = tw.load(folder / "map.tmx")
    crate = tilemap.object("crate")
    crate.rotation, crate.width, crate.properties["weight"] = 0, 8, 1
    again = saved_again(tilemap, folder / f"out{suffix}").object("crate")
    assert (again.rotation, again.size, again.template) == (0, (8, 4), crate.template)
    assert again.properties == {"weight": 1, "loot": "gem"}

    del crate.properties["loot"]
    again = saved_again(tilemap, folder / f"out{suffix}").object("crate")
    assert (again.template, again.properties, again.tile.id) == (None, {"weight": 1}, 1)


def test_an_edited_tileset_goes_into_the_map_and_its_file_is_left_alone(folder):
    tilemap = tw.load(folder / "map.tmx")
    tilemap.tilesets[0][3].properties["solid"] = True
    again = saved_again(tilemap, folder / "out.tmx")
    assert again.tilesets[0][3].properties == {"solid": True}
    assert (folder / "set.tsx").read_text() == FILES["set.tsx"]


def test_a_world_saved_in_place_goes_back_to_its_own_maps(folder):
    (path := folder / "all.world").write_text(json.dumps({"maps": [{"fileName": "map.tmx"}]}))
    world = tw.load_world(path)
    world["map"].tilemap.properties["visited"] = True
    save(world, folder / "copy.world")
    assert (folder / "map.tmx").read_text() == FILES["map.tmx"]
    assert tw.load_world(folder / "copy.world")["map"].tilemap.properties == {"visited": True}
    save(world, path)
    assert tw.load(folder / "map.tmx").properties == {"visited": True}


def test_a_loaded_map_can_go_to_another_process(folder):
    tilemap = tw.load(folder / "rich.tmx")
    assert pickle.loads(pickle.dumps(tilemap.source._as_read)) == tilemap.source._as_read
