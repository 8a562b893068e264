"""Objects, templates, properties, projects and worlds."""

import pytest

import tilewright as tw
from tests.formats.tiled_files import objects, tileset, tmj, tmx, write_json, write_tmx

POINTS = [{"x": 0, "y": 0}, {"x": 4, "y": -2.5}]
SHAPES = {
    "rectangle": ("", {}),
    "ellipse": ("<ellipse/>", {"ellipse": True}),
    "capsule": ("<capsule/>", {"capsule": True}),
    "point": ("<point/>", {"point": True}),
    "polygon": ('<polygon points="0,0 4,-2.5"/>', {"polygon": POINTS}),
    "polyline": ('<polyline points="0,0 4,-2.5"/>', {"polyline": POINTS}),
    "text": ('<text bold="1">a &lt; é</text>', {"text": {"text": "a < é", "bold": True}}),
}


def properties(body):
    return f"<properties>{body}</properties>"


def numbers(**values):
    return properties(
        "".join(f'<property name="{k}" type="int" value="{v}"/>' for k, v in values.items())
    )


def write_project(path, folders=(".",), **classes):
    uses = ["property", "object", "tile", "layer", "map"]
    types = [{"type": "class", "name": k, "useAs": uses, "members": v} for k, v in classes.items()]
    return write_json(path, {"folders": folders, "propertyTypes": types})


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape(tmp_path, shape):
    xml, fields = SHAPES[shape]
    box = {"id": 5, "x": 1.5, "y": 2, "width": 6, "height": 4, "rotation": 90}
    body = objects(
        f'<object id="5" x="1.5" y="2" width="6" height="4" rotation="90">{xml}</object>'
    )
    listed = {"type": "objectgroup", "objects": [box | fields]}
    for thing in (tmx(tmp_path, body).object(5), tmj(tmp_path, listed).object(5)):
        assert {name: getattr(thing, name) for name in box} == box
        assert thing.shape == shape
        assert thing.points == (((0, 0), (4, -2.5)) if "poly" in shape else ())
        assert thing.text is None or (thing.text.text, thing.text.bold) == ("a < é", True)
        assert (thing.text is not None) == (shape == "text")


def test_an_object_beats_its_template_then_its_tile_then_its_class(tmp_path):
    members = [{"name": name, "type": "int", "value": 0} for name in "abcd"]
    write_project(tmp_path / "game.tiled-project", chest=members)
    (tmp_path / "own.tsx").write_text(
        tileset(f'<tile id="2" type="chest">{numbers(b=1, c=1, d=1)}</tile>', name="own")
    )
    (tmp_path / "chest.tx").write_text(
        '<template><tileset firstgid="1" source="own.tsx"/>'
        f'<object name="box" gid="3" width="16" height="8">{numbers(c=2, d=2)}</object></template>'
    )
    body = f'<object id="1" template="chest.tx" x="4" y="20">{numbers(d=3)}</object>'
    first, second = tmx(tmp_path, objects(body + '<object template="chest.tx" name="b"/>')).objects
    assert first.properties == {"a": 0, "b": 1, "c": 2, "d": 3}
    assert (first.name, first.class_name, first.rect) == ("box", "chest", (4, 12, 16, 8))
    assert (first.tile.tileset.name, first.tile.id) == ("own", 2)
    assert (second.name, second.properties["d"]) == ("b", 2)


@pytest.mark.parametrize(
    ("kind", "text", "value"),
    [
        ("string", "007", "007"),
        ("int", "-3", -3),
        ("float", "2", 2.0),
        ("bool", "false", False),
        ("color", "#80ff0000", tw.Color(255, 0, 0, 128)),
        ("color", "", None),
        ("int", "many", "many"),
        ("unheard-of", "5", "5"),
    ],
)
def test_typed_properties(tmp_path, kind, text, value):
    xml = tmx(tmp_path, properties(f'<property name="p" type="{kind}" value="{text}"/>'))
    listed = tmj(tmp_path, properties=[{"name": "p", "type": kind, "value": text}])
    for found in (xml.properties["p"], listed.properties["p"]):
        assert (found, type(found)) == (value, type(value))


def test_files_references_long_text_and_lists(tmp_path):
    body = properties(
        '<property name="file" type="file" value="sub/../a.ogg"/>'
        '<property name="to" type="object" value="7"/><property name="text">a\nb</property>'
        '<property name="list" type="list"><item type="int" value="1"/>'
        '<item type="list"><item value="x"/></item></property>'
    )
    tilemap = tmx(tmp_path, body + objects('<object id="7" name="door"/>'))
    expected = {"file": tmp_path / "a.ogg", "to": 7, "text": "a\nb", "list": [1, ["x"]]}
    assert tilemap.properties == expected
    assert tilemap.object(tilemap.properties["to"]).name == "door"
    items = [{"type": "int", "value": 1}, {"type": "list", "value": [{"value": "x"}]}]
    listed = tmj(tmp_path, properties=[{"name": "list", "type": "list", "value": items}])
    assert listed.properties == {"list": [1, ["x"]]}


def test_nested_classes_take_types_and_defaults_from_a_project_above_the_map(tmp_path):
    write_project(
        tmp_path / "game.tiled-project",
        ["maps"],
        look=[
            {"name": "tint", "type": "color", "value": ""},
            {"name": "size", "type": "float", "value": 1},
        ],
        monster=[{"name": "look", "type": "class", "propertyType": "look", "value": {"size": 2}}],
    )
    (maps := tmp_path / "maps").mkdir()
    value = {"look": {"tint": "#ff0000"}}
    boss = {"name": "boss", "type": "class", "propertytype": "monster", "value": value}
    found = tmj(maps, properties=[boss]).properties["boss"]
    assert found.class_name == "monster"
    assert found["look"]["tint"] == tw.Color(255, 0, 0)
    assert tmj(maps, **{"class": "monster"}).properties == {"look": {"tint": None, "size": 2.0}}


def test_a_world_lists_rooms_and_matches_patterns_without_loading_them(tmp_path):
    for name in ("start", "room_0_0", "room_-1_2"):
        write_tmx(tmp_path / f"{name}.tmx")
    pattern = {"regexp": r"room_(-?\d+)_(-?\d+)\.tmx", "multiplierX": 24, "multiplierY": 16}
    maps = [{"fileName": "start.tmx", "x": 100, "y": -5}, {"fileName": "absent.tmx", "y": 900}]
    data = {"maps": maps, "patterns": [pattern | {"offsetX": 1}]}
    world = tw.load_world(path := write_json(tmp_path / "all.world", data))
    places = {"start": (100, -5), "absent": (0, 900), "room_-1_2": (-23, 32), "room_0_0": (1, 0)}
    assert [(room.name, room.position) for room in world] == list(places.items())
    assert (tw.load(path).name, tw.load(path, "room_0_0").name) == ("start", "room_0_0")
    with pytest.raises(tw.MissingFileError, match=r"all\.world: \$\.maps\[1\]: .*absent\.tmx"):
        tw.load(path, "absent")
