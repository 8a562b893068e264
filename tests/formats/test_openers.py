"""Loading from an opener and from `importlib.resources`, and loading a tileset by itself."""

import copy
import importlib
import io
import json
import pickle
import sys
import zipfile
from importlib import resources
from pathlib import Path

import numpy as np
import pytest

import tilewright as tw
from tests.places import DATA, ROOT
from tests.sheets import SIDE, drawn, tmx, tmx_layer, write, write_sheet
from tilewright.formats.guard import Guard
from tilewright.formats.loading import load_tileset

DOOR = '<property name="on_enter" value="warp 1,0 map=inn.tmx"/>'
TSX = """<tileset name="farm" tilewidth="4" tileheight="4" tilecount="8" columns="4">
<image source="sheet.png"/><tile id="5" type="Crop"/></tileset>"""
CLASSES = [
    {"type": "class", "name": "Crop", "useAs": ["tile"], "members": [{"name": "days", "value": 3}]}
]


@pytest.fixture
def game(tmp_path, monkeypatch):
    """The files of a small game, by name. None is on disk."""
    monkeypatch.chdir(tmp_path)
    sheet = write_sheet(tmp_path)["sheet"]
    door = f'<tile id="0" type="Crop"><properties>{DOOR}</properties></tile>'
    pattern = {"regexp": r"m_(\d)_(\d)\.tmx", "multiplierX": 12, "multiplierY": 4}
    texts = {
        "maps/town.tmx": tmx(tmx_layer("ground", "1,2,3"), door, "../art/sheet.png"),
        "maps/inn.tmx": tmx(tmx_layer("ground", "4,5,6"), image="../art/sheet.png"),
        "maps/m_0_0.tmx": tmx(tmx_layer("ground", "4,5,6"), image="../ART/Sheet.png"),
        "maps/all.world": json.dumps({"patterns": [pattern]}),
        "maps/game.tiled-project": json.dumps({"propertyTypes": CLASSES}),
        "maps/pond.csv": "2,1",
        "art/farm.tsx": TSX,
    }
    files = {name: text.encode() for name, text in texts.items()}
    files["art/sheet.png"] = sheet.read_bytes()
    sheet.unlink()
    return files


def zipped(files, target, prefix=""):
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(prefix + name, data)
    return target


def assert_whole(folder):
    town = tw.load(folder / "maps" / "town.tmx")
    assert drawn(town) == [[0, 1, 2]]
    assert town.tilesets[0][0].properties["days"] == 3
    assert tw.check(folder / "maps" / "town.tmx") == []  # The door is followed.
    assert drawn(tw.load_world(folder / "maps" / "all.world")) == [[3, 4, 5]]
    sheet = folder / "art" / "sheet.png"
    assert drawn(tw.load(folder / "maps" / "pond.csv", sheet=sheet, tile_size=SIDE)) == [[2, 1]]
    assert len(load_tileset(folder / "art" / "farm.tsx")) == 8
    with pytest.raises(tw.MapError, match=r"gone\.tmx does not exist"):
        tw.load(folder / "maps" / "gone.tmx")


@pytest.mark.parametrize("archive", ["game.zip", "game.pyz", "game.whl"])
def test_a_zipped_package(game, archive, tmp_path, monkeypatch):
    zipped(game | {"__init__.py": b""}, tmp_path / archive, "zipped_game/")
    monkeypatch.syspath_prepend(tmp_path / archive)
    folder = resources.files(importlib.import_module("zipped_game"))
    del sys.modules["zipped_game"]
    assert_whole(folder)
    assert Guard(tw.load(folder / "maps" / "town.tmx")).input_at(archive)
    folder.root.close()


def test_an_archive_of_another_name(game, tmp_path):
    with zipfile.ZipFile(zipped(game, tmp_path / "game.pak")) as archive:
        assert_whole(zipfile.Path(archive))


def test_an_archive_in_memory(game):
    assert_whole(zipfile.Path(zipfile.ZipFile(zipped(game, io.BytesIO()))))


@pytest.mark.parametrize("wrap", [bytes, io.BytesIO])
def test_an_opener_is_asked_for_paths_as_the_maps_was_given(game, wrap, tmp_path, monkeypatch):
    town = tw.load("maps/town.tmx", opener=lambda path: wrap(game[path.as_posix()]))
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    assert drawn(copy.deepcopy(town)) == [[0, 1, 2]]
    assert tw.check(town) == []
    del game["maps/inn.tmx"]
    assert ["inn.tmx does not exist" in each.cause for each in tw.check(town)] == [True]


def test_an_opener_hides_the_disk_unless_it_gives_none(game, tmp_path):
    write_sheet(tmp_path)
    write(tmp_path / "broken.tiled-project", "<")
    files = {tmp_path / "new.tmx": tmx(tmx_layer("ground", "3,2,1")).encode()}
    with pytest.raises(tw.MapError, match=r"sheet\.png does not exist"):
        drawn(tw.load(tmp_path / "new.tmx", opener=files.__getitem__))
    assert drawn(tw.load(tmp_path / "new.tmx", opener=files.get, project=False)) == [[2, 1, 0]]


def test_an_opener_is_held_to_the_limits_and_the_root(game):
    class Endless(io.RawIOBase):
        def read(self, count):
            return bytes(count)

    with pytest.raises(tw.LimitError):
        tw.load("a.tmx", opener=lambda path: Endless(), limits=tw.Limits(file_bytes=1000))
    town = tw.load("maps/town.tmx", opener=lambda path: game[path.as_posix()], root="maps")
    with pytest.raises(tw.MapError, match="outside the root"):
        drawn(town)


def test_a_tiled_tileset(tmp_path):
    write_sheet(tmp_path)
    write(tmp_path / "game.tiled-project", json.dumps({"propertyTypes": CLASSES}))
    fields = {"type": "tileset", "name": "farm", "tilewidth": 4, "tileheight": 4}
    fields |= {"image": "sheet.png", "tiles": [{"id": 5, "type": "Crop"}]}
    for path in write(tmp_path / "a.tsx", TSX), write(tmp_path / "a.tsj", json.dumps(fields)):
        farm = load_tileset(path)
        assert (farm.name, len(farm), farm[5].properties) == ("farm", 8, {"days": 3})
        tilemap = tw.TileMap(1, 1, tw.SquareGrid(SIDE, SIDE))
        tilemap.add_tile_layer("crops")[0, 0] = farm[5]
        assert drawn(tilemap) == [[5]]
        assert Guard(tilemap).input_at(tmp_path / "game.tiled-project")
        tw.save(tilemap, tmp_path / "field.tmx")
        assert path.name in (tmp_path / "field.tmx").read_text()


def test_a_plain_sheet(tmp_path):
    sheet = write_sheet(tmp_path)["sheet"]
    assert len(load_tileset(sheet, SIDE)) == 8
    assert len(load_tileset(sheet, (3, 4), margin=1, spacing=1)) == 4
    keyed = load_tileset(sheet, SIDE, color_key=(0, 0, 255))
    assert keyed[0].pixels[0, :2, 3].tolist() == [0, 255]


@pytest.mark.parametrize(
    ("name", "size", "message"),
    [
        ("sheet.png", None, "size of the sheet's tiles is not known"),
        ("sheet.png", 64, "no whole tile"),
        ("gone.png", 4, "does not exist"),
        ("gone.tsx", None, "does not exist"),
        ("town.tmx", None, "expected a Tiled tileset, but this is a map"),
    ],
)
def test_what_is_no_tileset(name, size, message, tmp_path):
    write_sheet(tmp_path)
    write(tmp_path / "town.tmx", tmx(""))
    with pytest.raises(tw.MapError, match=message):
        load_tileset(Path(tmp_path, name), size)


COPIED = [
    ROOT / "src" / "tilewright" / "demo" / "harbour.tmx",
    ROOT / "examples" / "keep.toml",
    DATA / "packed" / "format-1.packed",
    DATA / "exports" / "gbc" / "keep.console",
    *sorted(DATA.glob("conformance/maps/**/*.world")),
    *sorted(DATA.glob("reports/*/*.ldtk")),
]


@pytest.mark.parametrize("path", COPIED, ids=lambda path: path.name)
@pytest.mark.parametrize("again", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_world_is_copied_before_and_after_its_rooms_load(path, again, tmp_path):
    rules = write(tmp_path / "rules.toml", 'format = 1\nlayers."*".cost = 2')
    world = tw.load_world(path, rules=rules)
    early = again(world)
    assert np.array_equal(tw.render(early), picture := tw.render(world))
    assert np.array_equal(tw.render(again(world)), picture)
    assert early.start.tilemap.layers[0].traits.cost == 2
