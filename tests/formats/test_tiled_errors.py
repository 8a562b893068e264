"""Bad input names its place and its cause, and each limit holds exactly."""

import base64
import re
import zlib

import pytest
from PIL import Image

import tilewright as tw
from tests.formats.tiled_files import layer, objects, tileset, tmj, tmx, write_tmx


def zipped(data):
    return layer(base64.b64encode(data).decode(), "base64", compression="zlib")


BAD_XML = [
    ({"width": "wide"}, 1, "width is 'wide'"),
    ({"tilewidth": 0}, 1, "tilewidth is '0'"),
    ({"orientation": "round"}, 1, "one of orthogonal, isometric"),
    ({"tilesets": '<tileset firstgid="1" source="gone.tsx"/>'}, 2, "gone.tsx does not exist"),
    ({"tilesets": '<tileset firstgid="1" source="map.tmx"/>'}, 1, "expected a Tiled tileset"),
    ({"body": layer("1,2,3")}, 3, "needs 6 cells, but its data holds only 3"),
    ({"body": layer("1,2,3,\n4,x,6")}, 4, "'x' in the CSV data"),
    ({"body": layer("1,2,3,\n4,,6")}, 4, "'' in the CSV data"),
    ({"body": layer("1,2,3,4,5,4294967296")}, 3, "'4294967296'"),
    ({"body": layer("0,0,0,0,9,0"), "tilesets": ""}, 3, "cell (1, 1): no tileset has tile id 9"),
    ({"body": layer("", "base64", compression="lzma")}, 3, "compression is 'lzma'"),
    ({"body": zipped(zlib.compress(bytes(24))[:-5])}, 3, "truncated"),
    ({"body": zipped(zlib.compress(bytes(10**7)))}, 3, "holds more"),
    ({"body": objects('\n<object x="nan"/>')}, 4, "x is 'nan'"),
    ({"body": objects('<object><polygon points="1;2"/></object>')}, 3, "'1;2' in points"),
    ({"body": objects('<object template="gone.tx"/>')}, 3, "gone.tx does not exist"),
    ({"body": "<<<<<<< HEAD"}, 3, "merge conflict"),
    ({"body": "<group>" * 101 + "</group>" * 101}, 3, "nested more than 100"),
]


@pytest.mark.parametrize(("fields", "line", "cause"), BAD_XML, ids=[row[2] for row in BAD_XML])
def test_bad_xml(tmp_path, fields, line, cause):
    with pytest.raises(tw.MapError, match=re.escape(cause)) as caught:
        tmx(tmp_path, **fields)
    assert caught.value.place[:2] == (tmp_path / "map.tmx", line)
    assert caught.value.remedy


@pytest.mark.parametrize(
    ("bad", "path", "cause"),
    [
        (7, "$.layers[0]", "expected an object"),
        ({"type": "tilelayer", "data": [1, 2, -3]}, "$.layers[0]", "data[2] is -3"),
        ({"type": "group", "layers": [{}]}, "$.layers[0].layers[0]", "type is missing"),
        ({"type": "objectgroup", "objects": [{}, {"y": []}]}, "$.layers[0].objects[1]", "y is []"),
    ],
)
def test_bad_json(tmp_path, bad, path, cause):
    with pytest.raises(tw.MapError, match=re.escape(f"map.tmj: {path}: {cause}")):
        tmj(tmp_path, bad)


@pytest.mark.parametrize(
    ("name", "needed"),
    [
        ("cells", 12),
        ("layers", 3),
        ("objects", 2),
        ("properties", 1),
        ("tile_id", 6),
        ("tile_side", 8),
        ("image_pixels", 24 * 16),
        ("picture_pixels", 24 * 16),
        ("file_bytes", 2000),
    ],
)
def test_a_limit_allows_its_number_and_no_more(tmp_path, name, needed):
    Image.new("RGB", (24, 16), "red").save(tmp_path / "sheet.png")
    things = '<object/><object><properties><property name="a"/></properties></object>'
    path = write_tmx(tmp_path / "map.tmx", layer("1,2,3,4,5,6") * 2 + objects(things))
    path.write_bytes(path.read_bytes().ljust(2000))
    assert tw.render(tw.load(path, limits=tw.Limits(**{name: needed}))).shape == (16, 24, 4)
    with pytest.raises(tw.LimitError, match=rf"Limits\({name}={needed}\)"):
        tw.render(tw.load(path, limits=tw.Limits(**{name: needed - 1})))


def test_root_confines_what_a_map_refers_to(tmp_path):
    (tmp_path / "outside.tsx").write_text(tileset())
    (inside := tmp_path / "inside").mkdir()
    path = write_tmx(inside / "map.tmx", "", '<tileset firstgid="1" source="../outside.tsx"/>')
    assert len(tw.load(path, root=tmp_path).tilesets) == 1
    with pytest.raises(tw.MapError, match="outside the root"):
        tw.load(path, root=inside)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["map.tmx", "map.tmj"])
def test_files_as_windows_saves_them(tmp_path, encoding, name):
    tmx(tmp_path, layer("1,2,3,\n4,5,6"), **{"class": "é"})
    tmj(tmp_path, {"type": "tilelayer", "data": [1, 2, 3, 4, 5, 6]}, **{"class": "é"})
    clean = tw.describe(tw.load(path := tmp_path / name))
    path.write_text(path.read_text("utf-8"), encoding, newline="\r\n")
    assert tw.describe(tw.load(path)) == clean


def test_every_truncation_is_a_map_error(tmp_path):
    whole = write_tmx(path := tmp_path / "map.tmx", layer("1,2,3,4,5,6")).read_bytes()
    for length in range(0, len(whole), 7):
        path.write_bytes(whole[:length])
        with pytest.raises(tw.MapError, match=r"map\.tmx"):
            tw.load(path)
