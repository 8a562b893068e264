import base64
import io

import numpy as np
import pytest
from PIL import Image

import tilewright as tw
from tests.draw.maps import noise
from tests.formats.tiled_files import SHEET, layer, tileset, tmj, tmx, write_json


def first_pixels(folder, image):
    body = f'<tileset firstgid="1" tilewidth="2" tileheight="1">{image}</tileset>'
    return tmx(folder, tilesets=body).tilesets[0][0].pixels[0].tolist()


@pytest.mark.parametrize("columns", [1, 3, 7])
def test_a_sheet_of_any_width_with_margin_and_spacing(tmp_path, columns):
    Image.fromarray(pixels := noise(2 + 9 * columns + 4, 70)).save(tmp_path / "sheet.png")
    tiles = tmx(tmp_path, tilesets=tileset(margin=2, spacing=1)).tilesets[0]
    for tile_id in range(6):
        row, column = divmod(tile_id, columns)
        assert np.array_equal(
            tiles[tile_id].pixels, pixels[2 + 9 * row :, 2 + 9 * column :][:8, :8]
        )


def test_external_tilesets_find_images_beside_themselves(tmp_path):
    (art := tmp_path / "Art").mkdir()
    (art / "a.tsx").write_text(tileset('<tileoffset x="2" y="-3"/>'))
    write_json(art / "b.tsj", SHEET | {"image": "sheet.png", "tileoffset": {"x": 2, "y": -3}})
    listed = r'<tileset firstgid="1" source="art\A.tsx"/><tileset firstgid="7" source="Art/b.tsj"/>'
    found = [
        (each.image.path.name, each.offset) for each in tmx(tmp_path, tilesets=listed).tilesets
    ]
    assert found == [("sheet.png", (2, -3))] * 2
    assert tmx(tmp_path, tilesets=listed).tilesets[1].image.path == art / "sheet.png"


def test_a_collection_with_gaps_and_parts_of_images(tmp_path):
    Image.fromarray(pixels := noise(9, 7)).save(tmp_path / "a.png")
    tiles = [{"id": 2}, {"id": 40, "x": 1, "y": 2, "width": 3, "height": 4}]
    collection = {"firstgid": 1, "tiles": [tile | {"image": "a.png"} for tile in tiles]}
    whole, part = tmj(tmp_path, tilesets=[collection]).tilesets[0]
    assert (whole.id, whole.size, part.id) == (2, (9, 7), 40)
    assert np.array_equal(part.pixels, pixels[2:6, 1:4])


def test_what_a_tileset_says_of_its_tiles(tmp_path):
    body = (
        '<tile id="1" type="door" probability="0.5"><animation><frame tileid="2" duration="90"/>'
        '<frame tileid="0" duration="10"/></animation>'
        '<objectgroup><object x="1" y="2" width="3" height="4"/></objectgroup></tile>'
        '<wangsets><wangset name="paths" type="edge"><wangcolor name="sand" color="#ff0000"/>'
        '<wangtile tileid="4" wangid="1,0,1,0,0,0,0,0"/></wangset></wangsets>'
    )
    tiles = tmx(tmp_path, tilesets=tileset(body)).tilesets["sheet"]
    assert (tiles[1].class_name, tiles[1].animation) == ("door", tw.Animation((2, 0), (90, 10)))
    assert [shape.rect for shape in tiles[1].shapes] == [(1, 2, 3, 4)]
    assert tiles.wang_sets[0].tiles == {4: (1, 0, 1, 0, 0, 0, 0, 0)}


@pytest.mark.parametrize(
    ("mode", "values", "options", "expected"),
    [
        ("1", [0, 255], {}, [[0, 0, 0, 255], [255] * 4]),
        ("L", [9, 80], {"transparency": 9}, [[9, 9, 9, 0], [80, 80, 80, 255]]),
        ("LA", [(9, 0), (80, 7)], {}, [[9, 9, 9, 0], [80, 80, 80, 7]]),
        ("I;16", [257 * 9, 65535], {}, [[9, 9, 9, 255], [255] * 4]),
        (
            "RGB",
            [(1, 2, 3), (4, 5, 6)],
            {"transparency": (4, 5, 6)},
            [[1, 2, 3, 255], [4, 5, 6, 0]],
        ),
    ],
)
def test_image_modes(tmp_path, mode, values, options, expected):
    (image := Image.new(mode, (2, 1))).putdata(values)
    image.save(tmp_path / "a.png", **options)
    assert first_pixels(tmp_path, '<image source="a.png"/>') == expected


@pytest.mark.parametrize("key", ["ff00ff", "#FF00FF"])
def test_a_colour_key_on_an_embedded_image(tmp_path, key):
    Image.fromarray(np.uint8([[(255, 0, 255), (254, 0, 255)]])).save(data := io.BytesIO(), "BMP")
    image = (
        f'<image trans="{key}"><data>{base64.b64encode(data.getvalue()).decode()}</data></image>'
    )
    assert first_pixels(tmp_path, image) == [[0, 0, 0, 0], [254, 0, 255, 255]]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (None, "does not exist"),
        (lambda png: png[:200], "is damaged"),
        (lambda png: b"hello", "no known format"),
        (lambda png: b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ],
)
def test_a_bad_image_stops_drawing_but_not_loading(tmp_path, spoil, message):
    if spoil:
        Image.fromarray(noise(24, 16)).save(png := io.BytesIO(), "PNG")
        (tmp_path / "sheet.png").write_bytes(spoil(png.getvalue()))
    tilemap = tmx(tmp_path, layer("1,2,3,4,5,6"))
    with pytest.raises(tw.MapError, match=rf"map\.tmx:2: .*sheet\.png.*{message}"):
        tw.render(tilemap)
