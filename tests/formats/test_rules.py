import json

import numpy as np
import pytest

import tilewright as tw
from tests.sheets import KEEP, drawn, mage, tmx, tmx_layer, write, write_sheet
from tilewright.checks.inferred import inferences
from tilewright.model.derived_tiles import DerivedTiles, TileOverride

LEVEL = '<properties><property name="Level" type="int" value="1"/></properties>'
MAP = tmx(
    tmx_layer("Over 1", "1,2,3")
    + tmx_layer("bridge", "0,4,0", LEVEL)
    + '<objectgroup name="things"><object id="1" name="gate" gid="4" x="0" y="4"/></objectgroup>',
    '<tile id="3" type="Deck"/>',
)


@pytest.fixture
def load(tmp_path):
    write_sheet(tmp_path)

    def load(rules, name="map.tmx", content=MAP):
        rules = write(tmp_path / "rules.toml", f"format = 1\n{rules}")
        return tw.load_world(write(tmp_path / name, content), rules=rules)

    return load


def test_each_way_of_choosing(load):
    tilemap = load("""map.movement = "walk"
animations.glint = { frames = [6, 7], ms = 10 }
tiles.SHEET."0, 2-3" = { cost = 2, anything = [1, 2] }
tiles."*".1.animation = "glint"
classes.deck = { bridge = "horizontal", cost = 9 }
properties.level.1.plane = "upper"
properties.level.-1.plane = "cellar"
layers."over*" = { above = false, blend = "add" }
objects.gate = { class = "door", cost = 5 }""").start.tilemap
    sheet, gate = tilemap.tilesets[0], tilemap.object("gate")
    assert [tile.id for tile in sheet if "cost" in tile.properties] == [0, 2, 3]
    assert sheet[3].properties == {"bridge": "horizontal", "cost": 2, "anything": [1, 2]}
    assert sheet[1].animation.frames == (6, 7)
    assert tilemap.layers["bridge"].properties == {"Level": 1, "plane": "upper"}
    assert (tilemap.layers[0].above, tilemap.layers[0].blend) == (False, "add")
    assert (gate.class_name, gate.properties["cost"]) == ("door", 5)
    assert gate.properties["anything"] == [1, 2]
    glint = {"frames": [6, 7], "ms": 10}
    assert tilemap.properties == {"movement": "walk", "animations": {"glint": glint}}


def test_the_start_is_placed_or_moved(load):
    assert load("start.cell = [2, 0]").start.tilemap.object("start").rect == (8, 0, 4, 4)
    hall = load("start.cell = [1, 1]", "keep.toml", KEEP).start.tilemap
    assert [(thing.rect, bool(thing.icon)) for thing in hall.objects] == [((8, 8, 8, 8), True)]


@pytest.mark.parametrize("grid", ["isometric", 'staggered" staggeraxis="y" staggerindex="odd'])
def test_the_start_is_in_its_cell_on_other_grids(load, grid):
    tilemap = load("start.cell = [2, 0]", content=MAP.replace("orthogonal", grid)).start.tilemap
    assert tilemap.grid.cell_at(*tilemap.object("start").rect.center) == (2, 0)


def test_rooms_stay_lazy_and_get_the_rules(load, tmp_path):
    listed = [
        {"fileName": f"{n}.tmx", "x": 12 * n, "y": 0, "width": 12, "height": 4} for n in (0, 1)
    ]
    rules = 'layers.bridge.solid = true\nstart = { room = "1", cell = [0, 0] }'
    world = load(rules, "all.world", json.dumps({"maps": listed}))
    write(tmp_path / "1.tmx", MAP)
    assert world.start.tilemap.layers["bridge"].properties["solid"] is True
    assert world.start.tilemap.object("start").class_name == "player"


def test_the_sheet_is_beside_the_rules_or_else_the_map(tmp_path):
    for name in ("maps", "rules"):
        (tmp_path / name).mkdir()
    level = write(tmp_path / "maps" / "level.csv", "3")
    rules = write(tmp_path / "rules" / "r.toml", 'format = 1\nsheet = "sheet.png"\ntile_size = 4')
    for folder in (level.parent, rules.parent):
        sheet = write_sheet(folder)["sheet"]
        assert tw.load(level, rules=rules).tilesets[0].image.path == sheet


def test_any_data_layer_can_replace_and_lift(load):
    tilemap = load("", content=tmx(tmx_layer("ground", "1,2,3"))).start.tilemap
    tilemap.tilesets[0][2].properties["solid"] = True
    data = tilemap.layers.add(tw.DataLayer("marks", np.array([[1, 0, 2]])))
    showing = DerivedTiles(tilemap.layers["ground"], tilemap.tilesets[0])
    showing.follow(data, {1: TileOverride((7,), (0,)), 2: TileOverride(lift="whole")})
    lifted = tilemap.layers["above ground"]
    assert (drawn(tilemap), lifted.above) == ([[7, 1, 2]], True)
    assert [(cell, tile.properties) for cell, tile in lifted] == [((2, 0), {})]
    data[0, 0] = data[2, 0] = 0
    assert (drawn(tilemap), lifted.count) == ([[0, 1, 2]], 0)


def test_inferences_name_their_source(load):
    found = inferences(load('tiles.sheet."0-2, 5".solid = true').start.tilemap)
    assert [(each.subject, each.word, each.because[-12:]) for each in found] == [
        ("layer 'Over 1'", "above", "its name"),
        ("tiles 0-2, 5 of 'sheet'", "solid", "rules.toml:2"),
    ]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("tile.sheet = {}", "Did you mean 'tiles'"),
        ('tiles.sheet."3-1".solid = true', "numbers and ranges"),
        ("tiles.3.solid = true", r"\[tiles.TILESET\]"),
        ("tiles.sheet.600.solid = true", "no tile 600"),
        ("tiles.sheet.1.animation.frames = [600]", "no tile 600"),
        ("layers.map = true", "table"),
        ('layers.map.blend = "mix"', "unknown blend"),
        ('values.special.1.show = "gem"', "no animation 'gem'"),
        ("values.special.1.show = 600", "no tile 600"),
        ("values.special.1.show = { frames = [1], ms = [1, 2] }", "list of 1"),
        ('values.special.1.lift = "masked"', "no masks"),
        ("values.special.1.lift = []", "true, false"),
        ("start.cell = [1, 0]", "outside"),
        ('start = { cell = [0, 0], room = "x" }', "no room 'x'"),
    ],
)
def test_a_bad_rule_is_named_at_its_line(load, rules, message):
    with pytest.raises(tw.MapError, match=f"rules.toml:2: .*{message}"):
        load(f'{rules}\nsheet = "sheet.png"\ntile_size = 4', "level.map", mage([[1]], [[1]]))
