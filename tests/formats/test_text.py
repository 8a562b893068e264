import itertools
import tomllib

import numpy as np
import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

import tilewright as tw
from tests.sheets import KEEP, drawn, write, write_sheet
from tilewright.formats import spectrum
from tilewright.formats.files import Files
from tilewright.formats.tables import TomlTable
from tilewright.formats.text.layout import STEPS, lay_out
from tilewright.model import origins
from tilewright.model.world import Link

ON_SHEET = 'format = 1\nsheet = "sheet.png"\ntile_size = 4\n'


@pytest.fixture
def load(tmp_path):
    write_sheet(tmp_path)
    return lambda text, **options: tw.load_world(write(tmp_path / "keep.toml", text), **options)


def test_rooms_exits_and_the_player(load):
    world = load(KEEP)
    hall = world.start.tilemap
    assert (hall.name, world.adjoining, hall.properties) == ("hall", False, {"movement": "cell"})
    assert [link[:2] for link in world["hall"].links] == [("east", "gallery")]
    assert (world["hall"].rect, world["gallery"].rect) == ((0, 0, 40, 24), (40, 0, 48, 24))
    start = hall.object("start")
    assert (start.class_name, start.rect, start.tile) == ("player", (16, 8, 8, 8), None)
    assert start.icon.properties["attribute"] == 0x4A
    wall, floor = hall.layers["map"][0, 0], hall.layers["map"][1, 1]
    assert (wall.properties["solid"], wall.properties["glyph"]) == (True, "#")
    assert "solid" not in floor.properties
    assert origins.place_of(floor.tileset.info(floor.id), "on_use").line == 13


@pytest.mark.parametrize(
    "resaved",
    [
        "\ufeff" + KEEP,
        KEEP.replace("\n", "\r\n"),
        KEEP.replace("\n", "  \n"),
        KEEP.replace("\n", "\n\t"),
        KEEP.replace("[17, 0, 68, 0, 17, 0, 68, 0]", str(["...#...#", 0, ".#...#..", 0] * 2)),
        KEEP.replace("'''\n#####\n#....\n#####\n'''", '["#####", "#....", "#####"]'),
    ],
)
def test_other_spellings_give_the_same_picture(load, resaved):
    assert np.array_equal(tw.render(load(resaved)), tw.render(load(KEEP)))


def test_ink_paper_bright_and_flash(load):
    glyph = "glyphs.x = { bitmap = [128, 0, 0, 0, 0, 0, 0, 0], attribute = 0xCA, Solid = false }"
    room = load(f'format = 1\n{glyph}\nrooms.a.map = "x"').start.tilemap
    red, blue = [255, 0, 0], [0, 0, 255]
    for ms, expected in ((319, [red, blue]), (320, [blue, red]), (640, [red, blue])):
        assert tw.render(room, time_ms=ms)[0, :2, :3].tolist() == expected
    assert "solid" not in room.layers["map"][0, 0].properties


def test_any_character_is_a_glyph(load):
    glyphs = ["é", "🌲", "❤️", "👩‍🚀", " ", "\\", "壁"]
    entries = "".join(f"glyphs.'{glyph}'.tile = {n}\n" for n, glyph in enumerate(glyphs))
    row = "".join(glyphs).replace("é", "e\u0301")
    world = load(f"{ON_SHEET}{entries}rooms.a.map = '''\n{row}\n  '''")
    assert drawn(world) == [[0, 1, 2, 3, 4, 5, 6]]


def test_glyphs_share_a_tile_but_not_their_words_and_animate(load):
    text = """animations.spark = { frames = ["s", 7], ms = [10, 20] }
glyphs.w = { tile = 5, solid = true }
glyphs.s = { tile = 5, class = "secret" }
glyphs.f = { tile = 1, animation = "spark" }
glyphs._ = {}
[rooms.a]
map = "wsf_w"
objects.chest = { cell = [4, 0], tile = 3, class = "chest", gold = 5 }
objects.trap = { cell = [0, 0], size = [2, 1], on_enter = "say ouch" }"""
    room = load(ON_SHEET + text).start.tilemap
    assert (drawn(room), drawn(room, 10)) == ([[5, 5, 5, -1, 3]], [[5, 5, 7, -1, 3]])
    wall, secret = room.layers["map"][0, 0], room.layers["map"][1, 0]
    assert (wall.id, wall.class_name, secret.class_name) == (5, "", "secret")
    assert secret.properties == {"glyph": "s"}
    assert room.properties["animations"] == {"spark": {"frames": [secret.id, 7], "ms": [10, 20]}}
    chest = room.object("chest")
    assert (chest.rect, chest.properties) == ((16, 0, 4, 4), {"gold": 5})
    assert room.object("trap").rect == (0, 0, 8, 4)


def test_a_map_loads_without_its_sheet_and_drawing_names_it(load):
    world = load(
        ON_SHEET.replace("sheet.png", "gone.png") + 'glyphs.x.tile = 90\nrooms.a.map = "x"'
    )
    assert world.start.tilemap.layers["map"][0, 0].id == 90
    with pytest.raises(tw.MissingFileError, match=r"keep.toml:2.*gone.png"):
        tw.render(world)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("#....\n", "#.?..\n", r":31: .*cell \(2, 1\): unknown glyph '\?'"),
        ("#....\n", "#...\n", r":31: .*row 1 .*short"),
        ("'''\n#####\n", "'''\n#######\n", r":30: .*row 0 .*long"),
        ('east = "gallery"', 'east = "galery"', r":28: .*Did you mean 'gallery'"),
        ("[2, 1]", "[5, 1]", r":6: .*outside room 'hall'"),
        ("[2, 1]", "[2.5, 1]", r":6: .*whole numbers"),
        ("0x48", "256", r":17: .*0 to 255"),
        ("[17, 0, 68, 0, 17, 0, 68, 0]", "[17]", r":16: .*eight lines"),
        ("bitmap = [17, 0, 68, 0, 17, 0, 68, 0]", "tile = 1", r":16: .*needs a sheet"),
        ('glyphs."#"', 'glyphs."##"', "not one new character"),
        ('"cell"', '"fly"', ":2: .*unknown movement"),
        ("format = 1", "format = 2", ":1: .*upgrade"),
        ("format = 1", "", "no format"),
        ("0x08", "0x08 0", ":12: invalid TOML"),
        ("[player]", "<<<<<<< HEAD", ":4: .*merge conflict"),
        ('"cell"', '"cell"\nx = ' + "[" * 5000, "nested too deeply"),
    ],
)
def test_a_mistake_is_named_at_its_line(load, old, new, message):
    with pytest.raises(tw.MapError, match=message):
        load(KEEP.replace(old, new))


def test_limits(load):
    assert len(load(KEEP, limits=tw.Limits(cells=33, rooms=2))) == 2
    for limits in (tw.Limits(cells=32), tw.Limits(rooms=1)):
        with pytest.raises(tw.LimitError):
            load(KEEP, limits=limits)


def key_paths(table):
    for key, value in table.items():
        yield (key,)
        if isinstance(value, dict):
            yield from ((key, *rest) for rest in key_paths(value))


def test_a_wrong_type_anywhere_raises_nothing_but_map_errors(load):
    more = """objects.box = { cell = [1, 1], size = 1, glyph = "#", class = "box" }
[glyphs.f]\ntile = 1\nanimation = "a"\n[animations]\na = { frames = [1, "#"], ms = 5 }"""
    text, refused = ON_SHEET + KEEP.removeprefix("format = 1") + more, 0
    for (*parents, key), wrong in itertools.product(
        key_paths(tomllib.loads(text)), ("", -1, 1.5, True, [], [[]], {}, 2**40)
    ):
        table = data = tomllib.loads(text)
        for parent in parents:
            table = table[parent]
        table[key] = wrong
        try:
            tw.render(load(tomli_w.dumps(data)))
        except tw.MapError:
            refused += 1
    assert refused > 200


def test_lines_are_found_past_strings_and_comments(tmp_path):
    text = "format = 1\na = '''\n[b]\nc = 1'''\nd = [ # ]\n \"]\",\n]\n[ 'b' . \"=\" ]\n\nc = 2\n"
    (path := tmp_path / "file.toml").write_text(text)
    root = TomlTable.read(path, Files(tw.Limits()), "file", 1)
    places = root.place("d"), root.place("b"), root.place("b", "=", "c")
    assert [place.line for place in places] == [5, 8, 10]


@given(st.data())
def test_rooms_never_overlap(data):
    sizes = data.draw(st.lists(st.tuples(*[st.integers(1, 9)] * 2), min_size=1, max_size=9))
    sizes = {str(number): size for number, size in enumerate(sizes)}
    link = st.builds(Link, st.sampled_from(list(STEPS)), st.sampled_from(list(sizes)), st.none())
    places = lay_out(sizes, {name: data.draw(st.lists(link, max_size=4)) for name in sizes})
    rects = [tw.Rect(*places[name], *size) for name, size in sizes.items()]
    assert not any(a.overlap(b) for a, b in itertools.combinations(rects, 2))


def test_screen_bytes_follow_the_cells(load):
    room = load(
        f"format = 1\nglyphs.x.attribute = 7\nrooms.a.map = {['x' * 32] * 24}"
    ).start.tilemap
    tile = spectrum.add_glyph(room, range(1, 9), 0x45)
    room.layers["map"][3, 10] = tile
    screen = spectrum.screen_bytes(room, {(31, 23): tile.flipped(y=True)})
    assert (len(screen), tile.properties["solid"]) == (6912, True)
    assert list(screen[2048 + 32 * 2 + 3 : 4096 : 256]) == [1, 2, 3, 4, 5, 6, 7, 8]
    assert (screen[6143], screen[6144], screen[6144 + 323], screen[-1]) == (1, 7, 0x45, 0x45)
    with pytest.raises(tw.MapError, match="no Spectrum glyph"):
        spectrum.screen_bytes(load(f'{ON_SHEET}glyphs.x.tile = 1\nrooms.a.map = "x"').start.tilemap)


@pytest.mark.parametrize(
    "pair", ["🇦🇧", "e\u0301", "👍🏽", "\u1100\u1161", "\u0e01\u0e33", "#\u200d"]
)
def test_glyphs_that_unicode_joins_are_a_cell_each(tmp_path, pair):
    glyphs = "".join(f'glyphs."{glyph}" = {{}}\n' for glyph in pair)
    rows = pair * 2, pair[1] * 4, pair[0] * 4
    text = f"format = 1\n{glyphs}rooms.a.map = {list(rows)}".replace("'", '"')
    layer = tw.load(write(tmp_path / "map.toml", text)).layers["map"]
    assert layer.cells.tolist() == [[1, 2, 1, 2], [2] * 4, [1] * 4]
