import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import tilewright as tw
from tests.formats.ldtk.building import (
    art,
    difference,
    entity,
    field,
    layer,
    level,
    painted,
    save,
    tile,
    tileset,
)
from tests.places import DATA
from tilewright.checks import check


def test_every_tile_stacked_in_a_cell_is_drawn():
    folder = DATA / "reports" / "ldtk-stacked-tiles"
    tilemap = tw.load(folder / "map.ldtk")
    stack = tilemap.layers["Decor"].stack((1, 0))
    assert [(each.id, each.flip_x, each.flip_y) for each in stack] == [
        (0, False, False),
        (1, False, False),
        (2, True, True),
    ]
    expected = np.asarray(Image.open(folder / "expected.png").convert("RGBA"))
    assert difference(tw.render(tilemap), expected) <= 1


PLACES = st.sampled_from([-8, -4, -1, 0, 4, 4, 6, 8, 8, 12, 13, 16, 20])
TILES = st.builds(
    tile, PLACES, PLACES, st.integers(0, 7), st.integers(0, 3), st.sampled_from([1, 1, 0.5])
)


@settings(max_examples=60)
@given(st.lists(TILES, max_size=25))
def test_tiles_anywhere_are_drawn_in_their_order(tmp_path_factory, tiles):
    ground = layer("ground", "AutoLayer", autoLayerTiles=tiles)
    tilemap = tw.load(save(tmp_path_factory.mktemp("any"), level("A", ground)))
    assert tilemap.layers[0].count == len(tiles)
    assert difference(tw.render(tilemap), painted(tiles)) <= 3


def test_offset_and_opacity_apply_and_the_picture_keeps_the_level_size(tmp_path):
    tiles = [tile(0, 0, 1), tile(12, 8, 2)]
    style = {"__pxTotalOffsetX": 2, "__pxTotalOffsetY": -1, "__opacity": 0.5}
    path = save(tmp_path, level("A", layer("ground", gridTiles=tiles, **style), pxWid=15))
    assert difference(tw.render(tw.load(path)), painted(tiles, (15, 12), (2, -1), 0.5)) <= 2


def test_parallax_is_about_the_middle_of_the_level(tmp_path):
    definition = {"parallaxFactorX": 0.25, "parallaxFactorY": -0.5}
    tilemap = tw.load(save(tmp_path, level("A", layer("far")), definition=definition))
    assert tilemap.layers["far"].parallax == (0.75, 1.5)
    assert tilemap.parallax_origin == (8, 6)


def test_an_int_grid_holds_named_numbers(tmp_path):
    definition = {
        "intGridValues": [{"value": 2, "identifier": "ice", "color": "#0000FF", "groupUid": 7}],
        "intGridValuesGroups": [{"uid": 7, "identifier": "walls"}],
    }
    fine = layer("fine", "IntGrid", 2, intGridCsv=[0] * 47 + [2], __tilesetDefUid=None)
    ruled = layer("ruled", "IntGrid", intGridCsv=[2] + [0] * 11, autoLayerTiles=[tile(4, 0, 3)])
    tilemap = tw.load(save(tmp_path, level("A", ruled, fine), definition=definition))
    ruled, fine = tilemap.layers
    assert (ruled[1, 0].id, ruled.data[0, 0], ruled.data[1, 0]) == (3, 2, 0)
    assert (fine[7, 5], fine.cell_at((15, 11)), tilemap.grid.tile_width) == (2, (7, 5), 4)
    assert fine.meanings[2].class_name == "ice"
    assert fine.meanings[2].properties == {"color": tw.Color(0, 0, 255), "walls": True}


def test_an_int_grid_from_before_0_8_is_refused_as_that(tmp_path):
    old = layer("walls", "IntGrid", intGrid=[{"coordId": 3, "v": 0}])
    old.pop("intGridCsv", None)
    with pytest.raises(tw.MapError, match=r"(?s)older than 0\.8.*save it again"):
        tw.load(save(tmp_path, level("A", old)))


def test_a_tile_smaller_than_its_cell_is_placed_by_the_pivot(tmp_path):
    ground = layer("ground", side=8, gridTiles=[tile(8, 0, 1)])
    path = save(tmp_path, level("A", ground), definition={"tilePivotX": 0.5, "tilePivotY": 0})
    assert difference(tw.render(tw.load(path)), painted([tile(10, 0, 1)])) == 0


def test_ids_count_a_column_that_the_image_holds_only_part_of(tmp_path):
    sheet = tileset(pxWid=14, pxHei=12, padding=1, spacing=1)  # LDtk sees 3x2 tiles; Tiled, 2x2.
    tiles = [tile(0, 0, 0) | {"src": [11, 1], "t": 2}, tile(4, 0, 0) | {"src": [1, 6], "t": 3}]
    ground = layer("ground", gridTiles=tiles)
    tilemap = tw.load(save(tmp_path, level("A", ground), tilesets=[sheet], pixels=art(14, 12)))
    assert [each.id for _, each in tilemap.layers[0]] == [2, 3]
    assert difference(tw.render(tilemap), painted(tiles, sheet=art(14, 12))) == 0


def test_an_image_widened_since_the_save_keeps_its_tiles_in_place(tmp_path):
    tiles = [tile(0, 0, 5)]
    path = save(tmp_path, level("A", layer("ground", gridTiles=tiles)), pixels=art(24, 8))
    assert difference(tw.render(tw.load(path)), painted(tiles)) == 0


def test_tags_and_custom_data_are_properties_of_tiles(tmp_path):
    sheet = tileset(
        enumTags=[{"enumValueId": "Solid", "tileIds": [1, 999]}],
        customData=[{"tileId": 1, "data": '{"cost": 3}'}, {"tileId": 2, "data": "a\nb"}],
    )
    tiles = tw.load(save(tmp_path, level("A"), tilesets=[sheet])).tilesets["Set"]
    assert tiles[1].properties == {"Solid": True, "cost": 3, "custom_data": '{"cost": 3}'}
    assert tiles[2].properties == {"custom_data": "a\nb"}


def test_entities_are_objects_with_typed_properties(tmp_path):
    door = {"entityIid": "door", "levelIid": "iid-B"}
    guard = entity(
        "Guard",
        "guard",
        field("Name", "String", "Ada"),
        field("speed", "Float", 2),
        field("tint", "Color", "#FF0000"),
        field("mood", "LocalEnum.Mood", None),
        field("script", "FilePath", "a/b.txt"),
        field("patrol", "Array<Point>", [{"cx": 0, "cy": 1}, {"cx": 3, "cy": 1}]),
        field("opens", "EntityRef", door),
        field("lost", "EntityRef", {"entityIid": "x", "levelIid": "?"}),
        field("drops", "Tile", {"tilesetUid": 1, "x": 4, "y": 4, "w": 4, "h": 4}),
        __tile={"tilesetUid": 1, "x": 4, "y": 0, "w": 4, "h": 8},
        __tags=["enemy"],
    )
    old_door = entity("Door", "door", __tile={"tilesetUid": 1, "srcRect": [8, 0, 4, 4]})
    a = level("A", layer("things", "Entities", entityInstances=[guard], __pxTotalOffsetX=1))
    b = level("B", layer("things", "Entities", entityInstances=[old_door]))
    world = tw.load_world(save(tmp_path, a, b))
    tilemap = world["A"].tilemap
    thing = tilemap.object("Ada")
    assert (thing.class_name, thing.rect) == ("Guard", (7, 6, 4, 6))
    assert thing.properties == {
        "enemy": True,
        "Name": "Ada",
        "speed": 2,
        "tint": tw.Color(255, 0, 0),
        "mood": None,
        "script": tmp_path / "a" / "b.txt",
        "patrol": [(3, 6), (15, 6)],
        "opens": ("B", "door"),
        "lost": None,
        "drops": tilemap.tilesets["Set"][5],
    }
    assert type(thing.properties["speed"]) is float
    assert np.array_equal(thing.icon.pixels, art()[:, 4:8])
    assert not tw.render(tilemap).any()
    reference = thing.properties["opens"]
    door = world[reference.level].tilemap.object(reference)
    assert (door.name, door.icon.id) == ("Door", 2)


def test_a_background_is_cropped_scaled_and_drawn_only_when_asked_for(tmp_path):
    placing = {"topLeftPx": [2, 0], "scale": [2, 3], "cropRect": [2, 2, 2, 4]}
    tilemap = tw.load(save(tmp_path, level("A", bgRelPath="art.png", __bgPos=placing)))
    expected = np.full((12, 16, 4), (16, 32, 48, 255), np.uint8)
    expected[:, 2:6] = art()[2:6, 2:4].repeat(3, 0).repeat(2, 1)
    assert np.array_equal(tw.render(tilemap, background=True), expected)
    assert not tw.render(tilemap).any()


def test_a_background_repeats_from_its_pivot(tmp_path):
    placing = {"topLeftPx": [0, 4], "scale": [1, 1], "cropRect": [0, 0, 16, 8]}
    one = level("A", bgRelPath="art.png", bgPos="Repeat", __bgPos=placing)
    picture = tw.render(tw.load(save(tmp_path, one)), background=True)
    assert np.array_equal(picture[:, 3], np.roll(np.tile(art()[:, 3], (2, 1)), 4, 0)[:12])


def test_the_built_in_icons_stop_only_the_drawing_of_a_layer_made_of_them(tmp_path):
    icons = tileset(relPath=None, embedAtlas="LdtkIcons")
    marked = entity("Key", "key", __tile={"tilesetUid": 1, "x": 0, "y": 0, "w": 4, "h": 4})
    layers = (
        layer("marks", gridTiles=[tile(0, 0, 1)]),
        layer("e", "Entities", entityInstances=[marked]),
    )
    tilemap = tw.load(save(tmp_path, level("A", *layers), tilesets=[icons]))
    assert tilemap.object("Key").icon is None
    with pytest.raises(tw.MapError, match="'Set' uses the icons built into LDtk"):
        tw.render(tilemap)
    tilemap.layers["marks"].visible = False
    assert not tw.render(tilemap).any()


@pytest.mark.parametrize(
    ("faulty", "message"),
    [
        (layer("g", __tilesetDefUid=777), "tileset uid 777"),
        (layer("g", gridTiles=[tile(4, 8, 8)]), r"layer 'g', cell \(1, 2\): .* no tile 8"),
        (layer("g", gridTiles=[tile(0, 0, 0), {"px": [0]}]), r"gridTiles\[1\]"),
        (layer("g", gridTiles=[tile(0, 0, 0), tile(2**29, 0, 0)]), r"gridTiles\[1\]"),
        (layer("g", gridTiles=[tile(0, 0, 0), tile(0, 0, 0, a=float("nan"))]), r"gridTiles\[1\]"),
        (layer("g", gridTiles=[tile(0, 0, 0)], __tilesetDefUid=None), "no tileset"),
        (layer("g", "IntGrid", intGridCsv=[1, 2]), "needs 12 cells"),
        (layer("g", "IntGrid", intGridCsv=[0] * 11 + [-1]), r"intGridCsv\[11\]"),
        (layer("g", __cWid=2**16, __cHei=2**16), "number of cells"),
        (layer("g", side=0), "__gridSize"),
        (layer("g", "Entities", entityInstances=[entity("A", "a", px=None)]), "px is missing"),
    ],
)
def test_a_fault_is_named(tmp_path, faulty, message):
    with pytest.raises(tw.MapError, match=message):
        tw.load(save(tmp_path, level("A", faulty)))


def test_check_finds_every_fault_of_a_level(tmp_path):
    stale = layer("g", gridTiles=[tile(0, 0, 9), tile(4, 0, 1), tile(8, 0, 8), tile(0, 4, 9)])
    short = layer("h", "IntGrid", intGridCsv=[1, 2])
    path = save(tmp_path, level("A", stale, short, layer("i", gridTiles=[tile(0, 0, 12)])))
    (tmp_path / "art.png").unlink()
    found = [error.cause for error in check(path)]
    expected = ["no tile 9", "no tile 8", "needs 12 cells", "no tile 12", "does not exist"]
    assert len(found) == len(expected)
    assert all(any(part in cause for cause in found) for part in expected), found


def paths_in(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from paths_in(member, (*path, key))


@pytest.mark.slow
def test_any_one_wrong_value_loads_or_is_a_map_error(tmp_path):
    box = {"tilesetUid": 1, "x": 4, "y": 0, "w": 4, "h": 8}
    thing = entity("A", "a", field("p", "Array<Point>", [{"cx": 1, "cy": 1}]), __tile=box)
    one = level(
        "A",
        layer("g", "IntGrid", intGridCsv=[1] * 12, autoLayerTiles=[tile(1, 0, 1)], __cWid=4),
        layer("e", "Entities", entityInstances=[thing]),
        bgRelPath="art.png",
        __bgPos={"topLeftPx": [2, 0], "scale": [2, 3], "cropRect": [2, 2, 2, 4]},
        __neighbours=[{"levelIid": "iid-A", "dir": "n"}],
    )
    sheet = tileset(enumTags=[{"enumValueId": "S", "tileIds": [1]}], customData=[{"tileId": 1}])
    path = save(tmp_path, one, tilesets=[sheet], definition={"intGridValues": [{"value": 1}]})
    text, refused = path.read_text(), 0
    for *parents, key in list(paths_in(json.loads(text)))[1:]:
        for wrong in (None, -1, 0, 1e-300, 2**28, 1e99, "x", [], [[]], {"a": 1}):
            holder = root = json.loads(text)
            for parent in parents:
                holder = holder[parent]
            holder[key] = wrong
            path.write_text(json.dumps(root))
            try:
                tilemap = tw.load(path)
                json.dumps(tw.describe(tilemap))
                tw.render(tilemap, (0, 0, 16, 12), background=True)
            except tw.MapError:
                refused += 1
    assert refused > 300


def test_tiles_whose_numbers_another_tool_wrote_as_fractions_are_the_same(tmp_path):
    odd = tile(8.0, 4.0, 5, f=1.0) | {"d": None}
    tilemap = tw.load(save(tmp_path, level("one", layer("g", gridTiles=[tile(0, 0, 1), odd]))))
    assert [(cell, each.id, each.flip_x) for cell, each in tilemap.layers["g"]] == [
        ((0, 0), 1, False),
        ((2, 1), 5, True),
    ]
