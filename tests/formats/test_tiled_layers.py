import base64
import gzip
import tracemalloc
import zlib

import numpy as np
import pytest

import tilewright as tw
from tests.formats.tiled_files import layer, tileset, tmj, tmx, write_tmx
from tilewright.formats.tiled.zstandard import zstd

CELLS = np.array([[1, 0, 0x8000_0002], [6, 0xF000_0003, 4]], "<u4")
PACKERS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstd.compress}


def packed(cells, compression):
    return base64.b64encode(PACKERS[compression](cells.tobytes())).decode()


def csv(cells):
    return ",\n".join(",".join(map(str, row)) for row in cells.tolist())


@pytest.mark.parametrize("compression", PACKERS)
def test_base64(tmp_path, compression):
    data = packed(CELLS, compression)
    fields = {"type": "tilelayer", "encoding": "base64", "compression": compression, "data": data}
    xml = layer(f"\n   {data}\n  ", "base64", compression=compression)
    for tilemap in (tmx(tmp_path, xml), tmj(tmp_path, fields)):
        assert np.array_equal(tilemap.layers[0].cells, CELLS)


def test_csv_elements_and_arrays(tmp_path):
    elements = "".join(f'<tile gid="{cell}"/>' if cell else "<tile/>" for cell in CELLS.flat)
    for tilemap in (
        tmx(tmp_path, layer(csv(CELLS))),
        tmx(tmp_path, layer(csv(CELLS).replace(",", " , ").replace("\n", "\r\n\t") + ",\n")),
        tmx(tmp_path, layer(elements, "")),
        tmj(tmp_path, {"type": "tilelayer", "data": CELLS.ravel().tolist()}),
    ):
        assert np.array_equal(tilemap.layers[0].cells, CELLS)
        assert tilemap.layers[0][2, 0] == tilemap.tilesets[0][1].flipped(x=True)


@pytest.mark.parametrize("form", ["csv", "zlib", "zstd"])
def test_a_large_layer_is_decoded_in_pieces_with_little_spare_memory(tmp_path, form):
    cells = np.random.default_rng(0).integers(0, 7, (1000, 1000)).astype("<u4")
    data = f'"csv">{csv(cells)}' if form == "csv" else f'"base64" compression="{form}">'
    data += "" if form == "csv" else packed(cells, form)
    body = f"<layer><data encoding={data}</data></layer>"
    path = write_tmx(tmp_path / "map.tmx", body, width=1000, height=1000)
    tracemalloc.start()
    tilemap, peak = tw.load(path), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(tilemap.layers[0].cells, cells)
    assert peak < (12 if form == "csv" else 7) * cells.size


def test_chunks_of_an_infinite_map(tmp_path):
    chunks = [{"x": -4, "y": -2, "data": [1, 2]}, {"x": 30, "y": 5, "data": [0, 3]}]
    xml = "".join(
        '<chunk x="{x}" y="{y}" width="2" height="1">{data[0]},{data[1]}</chunk>'.format(**chunk)
        for chunk in chunks
    )
    fields = {"type": "tilelayer", "chunks": [each | {"width": 2, "height": 1} for each in chunks]}
    for tilemap in (tmx(tmp_path, layer(xml), infinite=1), tmj(tmp_path, fields, infinite=True)):
        ids = {cell: tile.id for cell, tile in tilemap.layers[0]}
        assert ids == {(-4, -2): 0, (-3, -2): 1, (31, 5): 2}
        assert (tilemap.layers[0].origin, tilemap.area) == ((-4, -2), (-16, -16, 48, 32))


def test_groups_combine_their_styles(tmp_path):
    tilemap = tmx(
        tmp_path,
        '<group name="town" offsetx="3" opacity="0.5" tintcolor="#ff8000" parallaxx="2"'
        ' visible="0">'
        '<imagelayer name="sky" offsetx="1.5" offsety="-2" opacity="0.5" tintcolor="#80ffff00"'
        ' parallaxx="0.25" repeaty="1" mode="color-dodge"><image source="sky.png"/></imagelayer>'
        "</group>",
    )
    sky = tilemap.layers["town/sky"]
    assert (sky.total_offset, sky.total_opacity, sky.total_parallax) == ((4.5, -2), 0.25, (0.5, 1))
    assert (sky.total_tint, sky.blend) == ((255, 128, 0, 128), "color-dodge")
    assert (sky.visible, sky.shown, sky.repeat_x, sky.repeat_y) == (True, False, False, True)
    assert sky.image.path == tmp_path / "sky.png"


def test_the_blend_property_beats_the_mode(tmp_path):
    fields = {"type": "tilelayer", "mode": "add"}
    fields["properties"] = [{"name": "Blend", "value": "Subtract"}]
    assert tmj(tmp_path, fields).layers[0].blend == "subtract"


@pytest.mark.parametrize(
    ("fields", "grid"),
    [
        ({"renderorder": "left-up"}, tw.SquareGrid(8, 8, "left-up")),
        ({"orientation": "oblique", "skewx": -3}, tw.SquareGrid(8, 8, skew=(-3, 0))),
        ({"orientation": "isometric"}, tw.IsometricGrid(8, 8, 2)),
        ({"orientation": "staggered", "staggerindex": "even"}, tw.StaggeredGrid(8, 8, "y", "even")),
        (
            {"orientation": "hexagonal", "staggeraxis": "x", "hexsidelength": 4},
            tw.StaggeredGrid(8, 8, "x", "odd", 4),
        ),
    ],
)
def test_orientations(tmp_path, fields, grid):
    assert tmx(tmp_path, **fields).grid == tmj(tmp_path, **fields).grid == grid


def test_ids_stay_the_editors_across_gaps(tmp_path):
    tilesets = tileset(name="b", firstgid=100) + tileset(name="a", firstgid=3)
    ground = tmx(tmp_path, layer("3,8,100,105,0,0"), tilesets).layers[0]
    found = [(tile.tileset.name, tile.id) for _, tile in ground]
    assert found == [("a", 0), ("a", 5), ("b", 0), ("b", 5)]
    assert ground.cells.ravel().tolist() == [3, 8, 100, 105, 0, 0]
