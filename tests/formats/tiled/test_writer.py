"""Maps that did not come from Tiled."""

import json
import os
import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

import tilewright as tw
from tests.formats.ldtk import building
from tests.formats.ldtk.building import art, difference, entity, field, layer, level, tile
from tests.formats.tiled.saving import both_formats, drawn_by_tiled, needs_tiled, saved_again
from tilewright.formats.saving import save
from tilewright.model.values import ClassValue, ObjectRef
from tilewright.model.world import Link


def built(grid=None, **more):
    tilemap = tw.TileMap(4, 3, grid or tw.SquareGrid(4, 4), **more)
    tileset = tw.Tileset("Set", 4, 4, tw.Image(art()))
    ground = tilemap.add_tile_layer("ground")
    ground[0, 0], ground[2, 1] = tileset[1], tileset[6].turned()
    return tilemap, tileset


@both_formats
@pytest.mark.parametrize(
    "grid",
    [
        tw.SquareGrid(4, 4, "left-up"),
        tw.IsometricGrid(4, 2),
        tw.StaggeredGrid(4, 4, "x", "even", 2),
    ],
)
def test_a_map_built_in_code(tmp_path, suffix, grid):
    tilemap, tileset = built(grid, infinite=True, background=tw.Color(1, 2, 3))
    tilemap.layers["ground"][-20, 33] = tileset[2]
    tilemap.layers.opacity = 0.5
    group = tilemap.layers.add(tw.Group("sky", offset=(1, 2), tint=(9, 99, 199)))
    group.add(tw.ImageLayer("sun", tw.Image(art(5, 5))))
    things = tilemap.layers.add(tw.ObjectLayer("things"))
    things.add(tw.MapObject("a", np.float32(3), np.int64(8), tile=tileset[3]))
    things.add(tw.MapObject("b", id=1, shape="polyline", points=((0, 0), (1.5, 2))))
    things.add(tw.MapObject("c", id=1, shape="point"))
    again = saved_again(tilemap, tmp_path / f"out{suffix}")
    assert [thing.id for thing in again.objects] == [2, 1, 3]
    assert again.object("b").points == ((0, 0), (1.5, 2))


@both_formats
def test_every_kind_of_value_comes_back(tmp_path, suffix):
    tilemap, tileset = built()
    simple = [True, 3, 2.0, float("inf"), "", " <a>\r\n\t&é ", None, tw.Color(1, 2, 3, 4), (1.5, 2)]
    simple += [tmp_path / "a b.txt", ObjectRef(4), [], [(0, 1), (2, 3)], [None, [1, (0, 0)]]]
    members = {f"value {index}": value for index, value in enumerate(simple)}
    nested = ClassValue("Outer", members | {"inner": ClassValue("Inner", members)})
    tilemap.properties = members | {"nested": nested, "tile": tileset[2].flipped(x=True)}
    again = saved_again(tilemap, tmp_path / f"out{suffix}")
    assert again.properties.pop("tile") == again.tilesets[0][2].flipped(x=True)
    assert again.properties == members | {"nested": nested}
    for values in (again.properties, again.properties["nested"]["inner"]):
        assert [type(values[name]) for name in members] == [type(value) for value in simple]
    assert again.properties["nested"]["inner"].class_name == "Inner"


def test_what_cannot_be_held_is_named_and_nothing_is_written(tmp_path):
    tilemap, _ = built()
    tilemap.properties = {"seen": {1, 2}, "bell": "a\ab", "kept": 1}
    with pytest.raises(
        tw.MapError, match=r"map's properties \['seen', 'bell'\].*control characters"
    ):
        save(tilemap, path := tmp_path / "out.tmx")
    assert not list(tmp_path.iterdir())
    assert len(save(tilemap, path, drop=True)) == 2
    assert tw.load(path).properties == {"bell": "ab", "kept": 1}


def test_pictures_replace_no_file_and_are_not_written_twice(tmp_path):
    tilemap, _ = built()
    (mine := tmp_path / "out-Set.png").write_bytes(b"mine")
    for _ in range(2):
        saved_again(tilemap, tmp_path / "out.tmx")
    assert mine.read_bytes() == b"mine"
    assert {path.name for path in tmp_path.iterdir()} == {"out.tmx", mine.name, "out-Set-2.png"}


def test_a_name_cannot_lead_a_picture_out_of_the_folder(tmp_path):
    tilemap, tileset = built()
    tileset.name = "../../up"
    saved_again(tilemap, tmp_path / "out.tmx")
    assert (tmp_path / "out-_up.png").is_file()


@both_formats
def test_an_animation_keeps_its_own_clock(tmp_path, suffix):
    tilemap, tileset = built()
    tileset.animate(1, animation := tw.Animation((1, 2, 3), (1, 1, 4), hz=60))
    again = saved_again(tilemap, path := tmp_path / f"out{suffix}", time_ms=100_016)
    assert again.tilesets[0][1].animation == animation
    path.write_text(path.read_text().replace("66", "80"))  # As if changed in Tiled.
    assert tw.load(path).tilesets[0][1].animation == tw.Animation((1, 2, 3), (17, 17, 80))


@both_formats
@pytest.mark.parametrize("word", [None, "subtract", "add"])
def test_the_subtract_blend(tmp_path, suffix, word):
    tilemap, tileset = built()
    shade = tilemap.add_tile_layer(
        "shade", blend="subtract", properties={"blend": word} if word else {}
    )
    shade[0, 0] = tileset[7]
    assert saved_again(tilemap, tmp_path / f"out{suffix}").layers["shade"].blend == "subtract"


@both_formats
@pytest.mark.parametrize("grid", [None, tw.SquareGrid(2, 2), tw.SquareGrid(8, 8)])
def test_a_data_layer(tmp_path, suffix, grid):
    tilemap, _ = built()
    data = tilemap.layers.add(tw.DataLayer("zones", [[0, 7], [2**32 - 1, 7]], own_grid=grid))
    data.info(7).class_name, data.info(9).properties = "water", {"cost": 3}
    data.info(7).shapes.append(tw.MapObject("", 0, 0, 2, 1))
    again = saved_again(tilemap, tmp_path / f"out{suffix}").layers["zones"]
    assert (again.cells.tolist(), again.own_grid) == (data.cells.tolist(), grid)
    assert (again.meanings[7].class_name, again.meanings[9].properties) == ("water", {"cost": 3})
    assert again.meanings[7].shapes[0].rect == (0, 0, 2, 1)


PLACES = st.sampled_from([-4, 0, 0, 4, 4, 6, 8, 8, 13])
TILES = st.builds(
    tile, PLACES, PLACES, st.integers(0, 7), st.integers(0, 3), st.sampled_from([1, 1, 0.5])
)


@settings(max_examples=40)
@given(st.lists(TILES, max_size=25), st.sampled_from([2, 4, 8]))
def test_tiles_anywhere_on_any_grid(tmp_path_factory, tiles, map_side):
    folder = tmp_path_factory.mktemp("any")
    layers = layer("empty", side=map_side), layer("ground", gridTiles=tiles)
    tilemap = tw.load(building.save(folder, level("A", *layers)))
    before, after = tilemap.layers[1], saved_again(tilemap, folder / "out.tmx").layers[1]
    assert np.array_equal(after.cells, before.cells)
    assert sorted(after.loose.tolist()) == sorted(before.loose.tolist())


@pytest.fixture
def project(tmp_path):
    tiles = [tile(0, 0, 1), tile(0, 0, 2, f=3), tile(2, 1, 3), tile(4, 0, 4), tile(0, 0, 5, a=0.5)]
    walls = layer("walls", "IntGrid", intGridCsv=[1, 0] * 6, autoLayerTiles=tiles, __opacity=0.8)
    references = [
        {"entityIid": "key", "levelIid": "iid-A"},
        {"entityIid": "z", "levelIid": "iid-B"},
    ]
    icon = {"tilesetUid": 1, "x": 4, "y": 0, "w": 4, "h": 8}
    key = entity("Key", "key", field("to", "Array<EntityRef>", references), __tile=icon)
    placing = {"topLeftPx": [2, 0], "scale": [2, 3], "cropRect": [2, 2, 2, 4]}
    things = layer("things", "Entities", entityInstances=[key], visible=False)
    a = level("A", walls, things, bgRelPath="art.png", __bgPos=placing)
    return building.save(tmp_path, a, level("B", pxWid=13), worldLayout="LinearHorizontal")


@both_formats
def test_an_ldtk_level_keeps_its_values_references_and_icons(project, suffix):
    tilemap = tw.load(project)
    again = saved_again(saved_again(tilemap, project.with_suffix(suffix)), project.parent / "b.tmx")
    assert np.array_equal(again.layers["walls"].data.cells, tilemap.layers["walls"].data.cells)
    key = again.object("Key")
    assert key.properties == {"to": [("A", "key"), ("B", "z")]}
    assert again.object(key.properties["to"][0]) is key
    assert np.array_equal(key.icon.pixels, art()[:, 4:8])


@needs_tiled
@both_formats
def test_tiled_draws_stacked_translucent_and_off_grid_tiles(project, suffix):
    save(tilemap := tw.load(project), path := project.with_suffix(suffix))
    assert difference(drawn_by_tiled(path, project.parent), tw.render(tilemap)) <= 2


def test_a_world_keeps_its_names_links_and_start(project):
    world = tw.load_world(project)
    world.rooms["a/b?"] = tw.Room("a/b?", built()[0], (-16, 0), links=[Link("above", "A")])
    world.start, world.adjoining, world.properties = world["B"], False, {"lives": 3}
    (mine := project.parent / "A.tmx").write_text("mine")
    for _ in range(2):
        again = saved_again(world, project.with_suffix(".world"))
    assert {path.name for path in project.parent.glob("*.tmx")} == {
        "A.tmx",
        "A-2.tmx",
        "B.tmx",
        "a_b.tmx",
    }
    assert (mine.read_text(), again.start.name, again.adjoining) == ("mine", "B", False)
    for room in world:
        assert [link[:2] for link in again[room.name].links] == [link[:2] for link in room.links]


def edited(project, change):
    """The level after `change` is made to its group "walls", as it could be in Tiled."""
    save(tw.load(project), path := project.with_suffix(".tmj"))
    root = json.loads(path.read_text())
    change(root, root["layers"][1]["layers"])
    path.write_text(json.dumps(root))
    return tw.load(path)


def test_painting_in_tiled_changes_the_folded_layer(project):
    def paint(root, pieces):
        pieces[0]["data"][11], pieces[-1]["data"][1] = 8, pieces[-1]["data"][0]

    walls = edited(project, paint).layers["walls"]
    assert (walls[3, 2].id, walls.data[1, 0]) == (7, 1)


def test_a_group_given_more_than_a_layer_can_hold_stays_a_group(project):
    def add(root, pieces):
        pieces.append({"type": "objectgroup", "name": "new", "objects": [{"name": "chest"}]})
        root["layers"].append(pieces[-2] | {"name": "painted", "properties": []})

    tilemap = edited(project, add)
    assert tilemap.object("chest").layer.path == "walls/new"
    assert tilemap.layers["painted"][0, 0].tileset.name == "walls values"


@pytest.mark.parametrize(("mark", "message"), [('{"format":2}', "Upgrade"), ("[", "damaged")])
def test_a_newer_or_damaged_mark_is_an_error(project, mark, message):
    with pytest.raises(tw.MapError, match=rf"tilewright\.mark.*{message}"):
        edited(project, lambda root, _: root["properties"][0].update(value=mark))


def test_an_image_that_cannot_be_had_is_refused_or_left_clear(project):
    tilemap = tw.load(project)
    (project.parent / "art.png").unlink()
    with pytest.raises(tw.MapError, match=r"image of imagelayer 'Background'.*art\.png"):
        save(tilemap, path := project.with_suffix(".tmx"))
    assert len(save(tilemap, path, drop=True)) == 1
    assert 'source="art.png"' in path.read_text()


@pytest.mark.skipif(not shutil.which("tiled"), reason="Tiled is not installed")
def test_a_map_that_tiled_has_saved_again_still_folds(project):
    save(tilemap := tw.load(project), path := project.with_suffix(".tmx"))
    command = ["tiled", "-platform", "offscreen", "--export-map", "tmx", path, path]
    settings_apart = os.environ | {"XDG_CONFIG_HOME": str(project.parent)}
    subprocess.run(command, check=True, capture_output=True, timeout=60, env=settings_apart)
    again = tw.load(path)
    assert "tiledversion" in path.read_text()
    assert tw.describe(again)["layers"] == tw.describe(tilemap)["layers"]
    assert np.array_equal(tw.render(again, background=True), tw.render(tilemap, background=True))


@pytest.mark.slow
def test_any_one_wrong_value_in_a_mark_loads_or_is_a_map_error(project):
    tilemap = tw.load(project)
    tilemap.layers.add(tw.DataLayer("fine", [[1, 2]], own_grid=tw.SquareGrid(2, 2)))
    tilemap.tilesets[0].animate(1, tw.Animation((1, 2), (1, 1), hz=60))
    save(tilemap, path := project.with_suffix(".tmx"))
    tree, refused = etree.parse(path), 0
    for mark in tree.iterfind(".//property[@name='tilewright.mark']"):
        text = mark.get("value")
        for key in [*json.loads(text), "as", "blend", "rows"]:
            for wrong in (None, -1, 2**28, "values", "all", [0, 0], [2**28] * 4, [[]], {"a": 1}):
                mark.set("value", json.dumps(json.loads(text) | {key: wrong}))
                tree.write(path)
                try:
                    json.dumps(tw.describe(tw.load(path)))
                except tw.MapError:
                    refused += 1
        mark.set("value", text)
    assert refused > 100
