"""What objects inherit from classes, and from the object types that came before them."""

import pytest

import tilewright as tw
from tests.formats.tiled.saving import both_formats, saved_again
from tests.formats.tiled_files import objects, tileset, tmx, write_json
from tilewright.formats.guard import Guard

TYPES = """<objecttypes><objecttype name="wall" color="#ff0000">
<property name="solid" type="bool" default="true"/><property name="hits" type="int"/>
<property name="sound" type="file" default="thud.ogg"/><property name="note" default="a"/>
</objecttype></objecttypes>"""
JSON_TYPES = [
    {
        "name": "wall",
        "properties": [
            {"name": "solid", "type": "bool", "value": True},
            {"name": "hits", "type": "int", "value": 0},
            {"name": "sound", "type": "file", "value": "thud.ogg"},
            {"name": "note", "type": "string", "value": "a"},
        ],
    }
]


def kind(name, uses=("object", "tile"), **members):
    listed = [{"name": key, "type": "int", "value": value} for key, value in members.items()]
    return {"type": "class", "name": name, "useAs": uses, "members": listed}


def project(folder, *classes, **fields):
    write_json(folder / "game.tiled-project", {"propertyTypes": classes} | fields)


@both_formats
def test_an_objects_own_class_replaces_that_of_its_tile(tmp_path, suffix):
    project(tmp_path, kind("slime", health=1, goo=2, speed=3), kind("boss", health=50, speed=9))
    own = '<properties><property name="speed" type="int" value="3"/></properties>'
    things = objects('<object id="1" type="boss" gid="1"/><object id="2" gid="1"/>')
    tilemap = tmx(tmp_path, things, tileset(f'<tile id="0" type="slime">{own}</tile>'))
    assert tilemap.object(1).properties == {"health": 50, "speed": 3}
    assert tilemap.object(2).properties == {"health": 1, "goo": 2, "speed": 3}

    tilemap.object(1).properties |= {"health": 1, "goo": 2}
    again = saved_again(tilemap, tmp_path / f"out{suffix}", draw=False)
    assert again.object(1).properties == {"health": 1, "goo": 2, "speed": 3}


@both_formats
@pytest.mark.parametrize("own", ["", "actor"])
def test_a_class_that_the_project_lacks_replaces_nothing(tmp_path, own, suffix):
    project(tmp_path, kind("chest", ["tile"], coins=4))
    things = objects(f'<object id="1" type="{own}" gid="1"/>')
    tilemap = tmx(tmp_path, things, tileset('<tile id="0" type="chest"/>'))
    again = saved_again(tilemap, tmp_path / f"out{suffix}", draw=False)
    assert tilemap.object(1).properties == again.object(1).properties == {"coins": 4}


def test_classes_of_one_name_may_have_different_uses(tmp_path):
    project(tmp_path, kind("door", ["tile"], cost=1), kind("door", ["object"], keys=2))
    tilemap = tmx(
        tmp_path, objects('<object id="1" gid="1"/>'), tileset('<tile id="0" type="door"/>')
    )
    assert tilemap.object(1).tile.properties == {"cost": 1}
    assert tilemap.object(1).properties == {"keys": 2}


def walls(folder):
    return tmx(
        folder, objects('<object id="1" type="wall"/>'), tileset('<tile id="0" type="wall"/>')
    )


@pytest.mark.parametrize("name", ["types.xml", "types.json"])
def test_object_types_replace_classes_for_objects_and_tiles(tmp_path, name):
    (path := tmp_path / "data" / name).parent.mkdir()
    write_json(path, JSON_TYPES) if name.endswith("json") else path.write_text(TYPES)
    project(tmp_path, kind("wall", old=1), objectTypesFile=f"data/{name}")
    expected = {"solid": True, "hits": 0, "sound": path.with_name("thud.ogg"), "note": "a"}
    tilemap = walls(tmp_path)
    assert tilemap.object(1).properties == tilemap.tilesets[0][0].properties == expected

    saved_again(tilemap, out := tmp_path / "out.tmx", draw=False)
    assert "solid" not in out.read_text()
    with pytest.raises(tw.MapError, match=name):
        Guard(tilemap).check(path)


@pytest.mark.parametrize("name", ["", "gone.xml", "C:/Users/someone/types.xml", "//host/types.xml"])
def test_as_in_tiled_the_file_may_be_missing(tmp_path, name):
    project(tmp_path, kind("wall", old=1), objectTypesFile=name)
    assert walls(tmp_path).object(1).properties == {"old": 1}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.xml", "<objecttypes"),
        ("t.xml", "<map/>"),
        ("t.json", "[{"),
        ("t.json", "[1]"),
        ("t.json", "{}"),
    ],
)
def test_a_damaged_file_is_named(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    project(tmp_path, objectTypesFile=name)
    with pytest.raises(tw.MapError, match=rf"(?s){name}.*project=False"):
        walls(tmp_path)
