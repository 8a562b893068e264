import struct
import zlib

import numpy as np
import pytest

import tilewright as tw
from tests.formats.ldtk import building
from tests.formats.tiled.saving import both_formats, saved_again
from tests.formats.tiled_files import layer as tiled_layer
from tests.formats.tiled_files import tmx
from tilewright.errors import Place
from tilewright.formats.files import Files
from tilewright.formats.load_context import LoadContext

RED, GREEN, BLUE, CLEAR = [255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0, 0, 0, 0]


def chunk(kind, body):
    return struct.pack("<IH", len(body) + 6, kind) + body


def layer(flags=1, kind=0, depth=0, opacity=255, blend=0):
    tileset = struct.pack("<I", 0) * (kind == 2)
    return chunk(
        0x2004, struct.pack("<HHH4xHB3xH", flags, kind, depth, blend, opacity, 1) + b"L" + tileset
    )


def cel(index, pixels, x=0, y=0, z=0, opacity=255, packed=True):
    pixels = np.array(pixels, np.uint8)
    head = struct.pack("<HhhBHh5xHH", index, x, y, opacity, 2 * packed, z, *pixels.shape[1::-1])
    return chunk(0x2005, head + (zlib.compress if packed else bytes)(pixels.tobytes()))


def sprite(*frames, size=(2, 1), depth=32, flags=1):
    head = struct.pack("<IHHHHHI", 0, 0xA5E0, len(frames), *size, depth, flags).ljust(128, b"\0")
    for chunks in frames:
        body = b"".join(chunks)
        head += struct.pack("<IHH4xI", len(body) + 16, 0xF1FA, len(chunks), 0) + body
    return head


@pytest.fixture
def read(tmp_path):
    def pixels(data, **limits):
        (path := tmp_path / "art.aseprite").write_bytes(data)
        sources = LoadContext(Files(tw.Limits(**limits)))
        return sources.image(path.name, Place(path)).pixels.tolist()

    return pixels


def in_tiled(folder):
    """The file declares no size for the image."""
    sheet = '<tileset firstgid="1" tilewidth="1" tileheight="1"><image source="art.aseprite"/>'
    return tmx(folder, tiled_layer("1,0,0,0,0,0"), sheet + "</tileset>", tilewidth=1, tileheight=1)


def test_visible_layers_are_flattened_and_cut_to_the_canvas(read):
    layers = [layer(), layer(opacity=128), layer(0, kind=1), layer(depth=1), layer(65)]
    cels = [cel(0, [[GREEN, RED, RED, GREEN]], x=-1, packed=False), cel(1, [[BLUE], [GREEN]], x=1)]
    hidden = [cel(3, [[GREEN]]), cel(4, [[GREEN]])]
    assert read(sprite(layers + cels + hidden)) == [[RED, [127, 0, 128, 255]]]


def test_a_z_index_moves_a_cel_among_the_layers(read):
    frame = [layer(), layer(), cel(0, [[RED]], z=1), cel(1, [[BLUE, BLUE]])]
    assert read(sprite(frame)) == [[RED, BLUE]]


def test_grey_and_indexed_colour(read):
    assert read(sprite([layer(), cel(0, [[[9, 200]]])], depth=16)) == [[[9, 9, 9, 200], CLEAR]]
    named = struct.pack("<H4BH", 1, *GREEN, 2) + b"ab"
    new = chunk(0x2019, struct.pack("<III8x", 2, 0, 1) + named + struct.pack("<H4B", 0, *BLUE))
    old = chunk(0x0004, struct.pack("<HBB", 1, 0, 2) + bytes(GREEN[:3] + RED[:3]))
    indices = cel(0, [[0, 1]])
    assert read(sprite([new, old, layer(), indices], depth=8)) == [[CLEAR, BLUE]]
    assert read(sprite([old, layer(1 | 8), indices], depth=8)) == [[GREEN, RED]]


def test_frames_fill_a_square_sheet_except_under_tiled(read, tmp_path):
    link = chunk(0x2005, struct.pack("<HhhBHh5xH", 0, 0, 0, 255, 1, 0, 0))
    data = sprite([layer(), cel(0, [[RED]])], [cel(0, [[BLUE]])], [link], size=(1, 1))
    assert read(data) == [[RED, BLUE], [RED, CLEAR]]
    assert in_tiled(tmp_path).tilesets[0].image.pixels.tolist() == [[RED]]


def test_a_tilemap_layer_with_flips(read):
    tiles = zlib.compress(bytes(CLEAR * 4 + RED + GREEN + BLUE + CLEAR))
    tileset = chunk(0x2023, struct.pack("<IIIHH16xHI", 0, 6, 2, 2, 2, 0, len(tiles)) + tiles)
    masks = 0x1FFF_FFFF, 0x8000_0000, 0x4000_0000, 0x2000_0000
    head = struct.pack("<HhhBHh5xHHH4I10x", 0, 0, 0, 255, 3, 0, 2, 1, 32, *masks)
    cells = chunk(0x2005, head + zlib.compress(struct.pack("<2I", 1 | masks[1], 1 | masks[3])))
    assert read(sprite([tileset, layer(kind=2), cells], size=(4, 2))) == [
        [GREEN, RED, RED, BLUE],
        [CLEAR, BLUE, GREEN, CLEAR],
    ]


def test_a_damaged_or_oversize_file_is_a_map_error(read):
    data = sprite([layer(), cel(0, [[RED, BLUE]])])
    for length in range(0, len(data), 7):
        with pytest.raises(tw.MapError, match=r"art\.aseprite cannot be read"):
            read(data[:length])
    assert read(data, image_pixels=2) == [[RED, BLUE]]
    with pytest.raises(tw.LimitError):
        read(data, image_pixels=1)


def test_as_the_tileset_of_a_project(tmp_path):
    (tmp_path / "set.ase").write_bytes(sprite([layer(), cel(0, building.art())], size=(16, 8)))
    tiles = [building.tile(4, 4, 6, f=1)]
    level = building.level("A", building.layer("ground", gridTiles=tiles))
    path = building.save(tmp_path, level, tilesets=[building.tileset(relPath="set.ase")])
    assert building.difference(tw.render(tw.load(path)), building.painted(tiles)) == 0


UNDER, OVER = [200, 100, 50, 255], [64, 128, 192, 255]
BLENDED = {
    "normal": (64, 128, 192),
    "multiply": (50, 50, 38),
    "screen": (214, 178, 204),
    "overlay": (173, 100, 75),
    "darken": (64, 100, 50),
    "lighten": (200, 128, 192),
    "dodge": (255, 201, 202),
    "burn": (36, 0, 0),
    "hard light": (100, 101, 154),
    "soft light": (179, 100, 82),
    "difference": (136, 28, 142),
    "exclusion": (164, 128, 167),
    "hue": (64, 139, 214),
    "saturation": (189, 104, 61),
    "colour": (73, 137, 201),
    "luminosity": (191, 91, 41),
    "addition": (255, 228, 242),
    "subtract": (136, 0, 0),
    "divide": (255, 199, 66),
    "from a later version": (64, 128, 192),
}


@pytest.mark.parametrize(("mode", "color"), list(enumerate(BLENDED.values())), ids=BLENDED)
def test_a_blend_mode_acts_only_on_what_is_under_it(read, mode, color):
    frame = [layer(), layer(blend=mode), cel(0, [[UNDER]]), cel(1, [[OVER, OVER]])]
    [[blended, alone]] = read(sprite(frame))
    assert blended == pytest.approx([*color, 255], abs=1)
    assert alone == OVER


@both_formats
def test_tiled_blends_and_ldtk_does_not(tmp_path, suffix):
    frame = [layer(), layer(blend=1), cel(0, [[UNDER]]), cel(1, [[OVER]])]
    (tmp_path / "art.aseprite").write_bytes(sprite(frame, size=(16, 8)))
    again = saved_again(in_tiled(tmp_path), tmp_path / f"out{suffix}")
    assert tw.render(again)[0, 0].tolist() == [*BLENDED["multiply"], 255]
    assert again.tilesets[0].image.path.name == "art.aseprite"

    sheets = [building.tileset(relPath="art.aseprite")]
    level = building.level("A", building.layer("ground", gridTiles=[building.tile(0, 0, 0)]))
    again = saved_again(
        tw.load(building.save(tmp_path, level, tilesets=sheets)), tmp_path / f"b{suffix}"
    )
    assert tw.render(again)[0, 0].tolist() == OVER


def test_a_group_is_flattened_before_it_fades_or_blends(read):
    inside = [layer(depth=1), layer(depth=1), cel(1, [[RED, RED]]), cel(2, [[BLUE]])]
    faded = [layer(kind=1, opacity=128), *inside]
    assert read(sprite(faded, flags=3)) == [[[0, 0, 255, 128], [255, 0, 0, 128]]]
    assert read(sprite(faded, flags=1)) == [[BLUE, RED]]  # Without the flag, groups have no style.

    layers = [layer(), layer(kind=1, blend=16), layer(kind=1, depth=1), layer(depth=2, blend=1)]
    nested = [*layers, layer(), cel(0, [[RED, RED]]), cel(3, [[BLUE, BLUE]]), cel(4, [[GREEN]])]
    assert read(sprite(nested, flags=3)) == [[GREEN, [255, 0, 255, 255]]]
    assert read(sprite(nested, flags=1)) == [[GREEN, [0, 0, 0, 255]]]


def test_a_z_index_steps_over_a_flattened_group_as_one_layer(read):
    layers = [layer(), layer(kind=1), layer(depth=1), layer(depth=1)]
    frame = [*layers, cel(0, [[RED]], z=1), cel(3, [[BLUE, BLUE]])]
    assert read(sprite(frame, flags=3)) == [[RED, BLUE]]
    assert read(sprite(frame, flags=1)) == [[BLUE, BLUE]]


def test_groups_count_towards_the_limits(read):
    def nested(count):
        groups = [layer(kind=1, depth=depth) for depth in range(count)]
        return sprite([*groups, layer(depth=count), cel(count, [[RED]])], flags=3)

    assert read(nested(99)) == [[RED, CLEAR]]
    with pytest.raises(tw.LimitError, match="nested"):
        read(nested(100))
    with pytest.raises(tw.LimitError, match="area of the sprite's cels"):
        read(nested(20), image_pixels=4)
