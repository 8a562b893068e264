"""What each format keeps of a map's meaning, and what it lists."""

import inspect
import json
import os
import shutil
import typing
from pathlib import Path

import numpy as np
import pytest

import tilewright as tw
from tests.formats.ldtk import building as ldtk
from tests.sheets import KEEP, SIDE, drawn, sheet_pixels, tmx, tmx_layer, write, write_sheet
from tilewright.formats.arrays import from_array
from tilewright.formats.conversion.references import PARAMETERS
from tilewright.model.cell_layer import CellLayer
from tilewright.script.names import Clip, Fill, LocationRef
from tilewright.script.opcodes import builtin_opcodes

GROUND = tmx_layer("ground", "1,2,3")
HOLDING_BEHAVIOURS = ["out/new.tmx", "out/new.tmj", "out/new.world", "out/new.toml"]


@pytest.fixture(autouse=True)
def in_a_folder_with_a_sheet(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_sheet(tmp_path)
    (tmp_path / "out").mkdir()


def said(**values):
    """A value is text, or Tiled's type with its text."""
    typed = {k: v if isinstance(v, tuple) else ("string", v) for k, v in values.items()}
    each = (f'<property name="{k}" type="{t}" value="{v}"/>' for k, (t, v) in typed.items())
    return f"<properties>{''.join(each)}</properties>"


def thing(number, name="", x=0, inside="", more='y="0"'):
    box = f'x="{x * SIDE}" width="{SIDE}" height="{SIDE}"'
    return f'<object id="{number}" name="{name}" {box} {more}>{inside}</object>'


def things(*objects, more=""):
    return f'<objectgroup name="things" {more}>{"".join(objects)}</objectgroup>'


def town(layers=GROUND, tiles="", name="town.tmx"):
    return tw.load(write(Path(name), tmx(layers, tiles)))


def walls(path):
    scene = tw.Scene(tw.load_world(path))
    return [scene.is_solid((x * SIDE + 1, 1)) for x in range(3)]


def use_first_cell(path, **options):
    scene = tw.Scene(tw.load_world(path), **options)
    hero = scene.spawn(at=(2, 3), size=(2, 2))
    hero.use()
    scene.update(16)
    return scene, hero


def test_a_text_map_states_a_layers_keywords_on_its_glyphs():
    tiles = f'<tile id="1">{said(solid="false")}</tile>'
    assert tw.save(town(tmx_layer("Walls", "1,2,0"), tiles), "new.toml") == []
    assert walls("new.toml") == [True, False, False]
    assert tw.check("new.toml") == []


@pytest.mark.parametrize("name", ["new.csv", "new.map"])
def test_a_format_of_numbers_lists_a_layers_keywords(name):
    lost = tw.save(town(tmx_layer("walls", "1,2,0")), name, drop=True)
    assert lost == ["the keywords ['solid'] of layer 'walls'"]


def test_a_layer_named_platforms_still_makes_a_platformer():
    assert tw.save(town(tmx_layer("platforms", "1,0,0")), "new.toml") == []
    assert tw.Scene(tw.load("new.toml")).movement == "platform"


def test_a_hidden_collision_layer_becomes_solid_glyphs():
    assert (
        tw.save(town(tmx_layer("ground", "1,1,0") + tmx_layer("collision", "0,8,8")), "a.toml")
        == []
    )
    assert (walls("a.toml"), drawn(tw.load("a.toml"))) == ([False, True, True], [[0, 0, -1]])


def test_a_hidden_layer_is_not_merged_where_a_behaviour_would_remove_its_walls():
    source = town(
        GROUND + tmx_layer("collision", "8,0,0"), f'<tile id="0">{said(on_use="remove")}</tile>'
    )
    assert tw.save(source, "new.toml", drop=True) == ["layer 'collision'"]


def test_what_is_hidden_never_comes_into_view_unlisted():
    secret = things(thing(1, "key", 1, more='y="4" gid="8"'), more='visible="0"')
    lost = tw.save(town(GROUND + secret), "new.toml", drop=True)
    assert lost == ["`tile` of object 'key'", "`visible` of object 'key'"]
    assert drawn(tw.load("new.toml")) == [[0, 1, 2]]
    lost = tw.save(town(tmx_layer("collision", "1,0,0")), "new.toml", drop=True)
    assert lost == ["`editor_only` of layer 'collision'"]


def test_a_shape_that_fills_its_tile_is_solid_and_any_other_is_listed():
    shape = '<tile id="1"><objectgroup><object width="4" height="{}"/></objectgroup></tile>'
    assert tw.save(town(tiles=shape.format(4)), "new.toml") == []
    assert walls("new.toml") == [False, True, False]
    with pytest.raises(tw.MapError, match="the collision shapes of tileset 'sheet'"):
        tw.save(town(tiles=shape.format(2)), "new.toml")


@pytest.mark.parametrize("layer", ["ground", "walls"])
@pytest.mark.parametrize("name", ["open", "5", "sheet:5", "a", "$next"])
def test_a_tile_that_only_a_behaviour_places_is_kept(layer, name):
    tiles = f'<tile id="0">{said(on_use=f"set_tile {name}", next="sheet:5")}</tile>'
    tiles += f'<tile id="5" type="open">{said(name="a")}</tile>'
    assert tw.save(town(tmx_layer(layer, "1,2,3"), tiles), "new.toml") == []
    tilemap = tw.load("new.toml")
    scene = tw.Scene(tilemap)
    scene.click((1, 1), scene.spawn(at=(10, 3), size=(2, 2)))
    scene.update(16)
    assert (drawn(tilemap), scene.is_solid((1, 1))) == ([[5, 1, 2]], layer == "walls")


def test_an_animation_keeps_its_empty_frame():
    tilemap = town(tiles=f'<tile id="0">{said(on_use="animate blink")}</tile>')
    tilemap.properties["animations"] = {"blink": {"frames": ["none", 4], "ms": 50}}
    assert tw.save(tilemap, "new.toml") == []
    assert drawn(use_first_cell("new.toml")[0].tilemap) == [[-1, 1, 2]]


def test_a_games_own_opcode_still_gets_its_tile():
    given = []

    def grow(action, tile: tw.Tile):
        given.append(tile.pixels[1, 1, 0])

    tw.save(town(tiles=f'<tile id="0">{said(on_use="grow sheet:6")}</tile>'), "new.toml")
    Path("sheet.png").rename("art.png")  # A text map's tileset is named after its file.
    write(Path("new.toml"), Path("new.toml").read_text().replace("sheet.png", "art.png"))
    use_first_cell("new.toml", opcodes={"grow": grow})
    assert given == [6]


def test_a_reference_to_an_object_becomes_its_name():
    lever = thing(7, "lever", 0, said(on_use="warp $to", to=("object", 9)))
    assert tw.save(town(GROUND + things(lever, thing(9, x=2))), "new.toml") == []
    assert use_first_cell("new.toml")[1].cell == (2, 0)


def test_a_behaviour_goes_with_the_object_that_it_needs():
    lever = thing(7, "lever", 0, said(on_use="warp pad"))
    source = town(GROUND + things(lever, thing(9, "pad", 2, "<ellipse/>")))
    lost = tw.save(source, "new.toml", drop=True)
    assert lost == ["the behaviour 'on_use' of object 'lever'", "object 'pad'"]
    assert tw.check("new.toml") == []


@pytest.mark.parametrize("name", HOLDING_BEHAVIOURS)
@pytest.mark.parametrize(
    "door",
    [
        {"on_use": "warp 1,0 map='the inn.tmx'"},
        {"on_use": "warp 1,0 map=$to", "to": "the inn.tmx"},
        {"on_use": "warp 1,0 map=$to", "to": ("file", "the inn.tmx")},
    ],
)
@pytest.mark.parametrize("owner", ["object", "tile", "layer"])
def test_a_door_leads_to_the_same_file_from_another_folder(name, door, owner):
    town(name="the inn.tmx")
    to = {key: value for key, value in door.items() if key == "to"}
    layers, tiles = {
        "object": (GROUND + things(thing(1, inside=said(**door))), ""),
        "tile": (GROUND, f'<tile id="0">{said(**door)}</tile>'),
        "layer": (GROUND + things(said(on_use=door["on_use"]), thing(1, inside=said(**to))), ""),
    }[owner]
    assert tw.save(town(layers, tiles), name) == []
    assert use_first_cell(name)[0].tilemap.path == Path("the inn.tmx").absolute()


@pytest.mark.parametrize("name", ["out/new.world", "out/new.toml"])
def test_a_door_between_rooms_leads_to_the_converted_room(name):
    town(tiles=f'<tile id="0">{said(on_use="warp 1,0 map=inn.tmx")}</tile>')
    town(name="inn.tmx")
    maps = [{"fileName": "town.tmx"}, {"fileName": "inn.tmx", "x": 40}]
    write(Path("all.world"), json.dumps({"type": "world", "maps": maps}))
    lost = tw.save(tw.load_world("all.world"), name, drop=True)
    assert lost == ["the positions of the rooms"] * name.endswith("toml")
    scene, _ = use_first_cell(name)
    assert (scene.room.name, scene.tilemap.path.parent.name) == ("inn", "out")


@pytest.mark.parametrize("name", HOLDING_BEHAVIOURS)
@pytest.mark.parametrize("room", ["hall", "gallery", "east"])
def test_a_level_saved_alone_keeps_its_doors(name, room):
    text = KEEP.replace('west = "hall"', 'west = "hall"\neast = "hall"')
    write(Path("keep.toml"), text.replace("set_tile #", f"warp 1,1 room={room}"))
    assert tw.save(tw.load("keep.toml", "hall"), name) == []
    scene = tw.Scene(tw.load_world(name))
    scene.spawn().use()
    scene.update(16)
    assert scene.room.name == room.replace("east", "gallery")


def test_an_ldtk_layer_named_collisions_stays_in_view():
    level = ldtk.level("A", ldtk.layer("Collisions", gridTiles=[ldtk.tile(0, 0, 1)]))
    assert tw.save(tw.load(ldtk.save(Path(), level)), "new.tmx") == []
    assert not tw.load("new.tmx").layers["Collisions"].is_scaffolding


def test_a_sheet_with_no_file_of_its_own_is_written_beside_a_text_map():
    assert tw.save(from_array([[3, 1]], sheet_pixels(), SIDE), "new.toml") == []
    assert drawn(tw.load("new.toml")) == [[3, 1]]


def test_an_ldtk_sheet_that_ends_inside_a_tile_keeps_its_numbering():
    level = ldtk.level("A", ldtk.layer("Ground", gridTiles=[ldtk.tile(0, 0, 4)]))
    path = ldtk.save(Path(), level, tilesets=[ldtk.tileset(pxWid=14)], pixels=ldtk.art(14))
    source = tw.load(path)
    source.background = None
    assert tw.save(source, "new.toml") == []
    assert np.array_equal(tw.render(tw.load("new.toml")), tw.render(source))
    assert tw.save(source, "new.csv", drop=True) == ["the pictures of tileset 'Set'"]


def test_a_file_property_is_relative_so_that_the_folder_can_move(tmp_path):
    tw.save(town(said(song=("file", "music/song.ogg")) + GROUND), "out/new.toml")
    assert tw.load("out/new.toml").properties["song"] == "../music/song.ogg"
    assert tmp_path.name not in Path("out/new.toml").read_text()


@pytest.mark.parametrize("name", HOLDING_BEHAVIOURS)
def test_a_file_on_another_drive_is_named_in_full(name, monkeypatch):
    relpath = os.path.relpath

    def on_two_drives(path, start=os.curdir):
        if (Path(start).name == "out") != (Path(path).parent.name == "out"):
            raise ValueError("the paths are on different drives")
        return relpath(path, start)

    town(name="inn.tmx")
    tiles = f'<tile id="0">{said(on_use="warp map=inn.tmx")}</tile>'
    source = town(said(song=("file", "song.ogg")) + GROUND, tiles)
    monkeypatch.setattr(os.path, "relpath", on_two_drives)
    assert tw.save(source, name) == []
    monkeypatch.setattr(os.path, "relpath", relpath)
    assert Path(tw.load(name).properties["song"]) == Path("song.ogg").absolute()
    assert (drawn(tw.load(name)), tw.check(name)) == ([[0, 1, 2]], [])


def patterned_world():
    town(name="m_0_0.tmx")
    pattern = {"regexp": r"m_(\d+)_(\d+)\.tmx", "multiplierX": 12, "multiplierY": 4}
    world = {"type": "world", "patterns": [pattern], "onlyShowAdjacentMaps": True, "notes": "x"}
    return tw.load_world(write(Path("all.world"), json.dumps(world)))


@pytest.mark.parametrize("name", ["all.world", "out/new.world"])
def test_a_world_keeps_its_patterns_and_unknown_keys(name):
    path = Path(name)
    assert tw.save(patterned_world(), path) == []
    shutil.copy(path.with_name("m_0_0.tmx"), path.with_name("m_1_0.tmx"))
    assert [room.position for room in tw.load_world(path)] == [(0, 0), (12, 0)]
    assert (
        json.loads(path.read_text()).items() >= {"notes": "x", "onlyShowAdjacentMaps": True}.items()
    )


def test_patterns_that_would_take_in_other_maps_are_listed():
    assert tw.save(patterned_world(), "copy.world", drop=True) == ["the world's patterns"]
    assert len(tw.load_world("copy.world")) == 1


@pytest.mark.parametrize(
    ("name", "old", "new", "lost"),
    [
        ("town.tmx", "<layer", "<!-- keep out --><layer", "the comments"),
        ("town.tmx", "<map", "<!-- licence --><map", "the comments"),
        ("town.tmx", 'duration="9"', 'duration="9" sound="x"', "attribute 'sound' of <frame>"),
        ("town.tmj", '"layers": [', '"layers": [{"type": "mesh"},', "layers of type 'mesh'"),
        ("town.tmj", '"duration": 9', '"duration": 9, "sound": 1', "JSON key 'sound'"),
        ("town.toml", "format = 1", "format = 1 # mine", "the comments"),
    ],
)
def test_saving_over_its_own_file_never_drops_what_was_not_read(name, old, new, lost):
    animation = '<tile id="0"><animation><frame tileid="1" duration="9"/></animation></tile>'
    tw.save(town(tiles=animation), path := Path(name))
    assert tw.save(tw.load(path), path) == []
    write(path, text := path.read_text().replace(old, new))
    with pytest.raises(tw.MapError, match=f"replacing this file would lose.*{lost}"):
        tw.save(tw.load(path), path)
    assert path.read_text() == text
    assert lost in "".join(tw.save(tw.load(path), path, drop=True))


def test_what_was_deleted_in_code_is_no_loss():
    tilemap = town(GROUND + things(thing(1, "pad", inside="<ellipse/>")))
    tilemap.layers.remove(tilemap.layers["things"])
    assert tw.save(tilemap, "town.tmx") == []


def test_an_inherited_property_that_would_come_back_is_listed():
    chest = things(thing(1, "chest", more='y="4" gid="1"'))
    tilemap = town(GROUND + chest, f'<tile id="0">{said(loot="gem")}</tile>')
    del tilemap.object("chest").properties["loot"]
    assert tw.save(tilemap, "new.tmx", drop=True) == ["the properties ['loot'] of object 'chest'"]


def test_every_reference_in_the_grammar_is_known():
    kinds = {Fill: "tile", Clip: "animation", LocationRef: "place", CellLayer: "layer"}
    for name, opcode in builtin_opcodes(None).items():
        hints = typing.get_type_hints(opcode.function)
        names = list(inspect.signature(opcode.function).parameters)
        found = [
            (key, kinds[kind])
            for key in names
            for kind in typing.get_args(hints.get(key)) or [hints.get(key)]
            if kind in kinds
        ]
        listed = PARAMETERS.get(name, {}).items()
        assert [each for each in listed if each[1] not in ("room", "file")] == found
