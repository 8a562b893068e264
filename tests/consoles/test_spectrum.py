"""Tapes on a Z80, against the real programs' walks and against a scene."""

import json
import random
import shutil
import struct
import subprocess

import numpy as np
import pytest
import tomli_w

import tilewright as tw
from tests.consoles import art
from tests.consoles.spectrum import FRAME_TICKS, NAMES, Spectrum, blocks_of
from tests.formats.test_classics import keep, shade
from tests.places import DATA, SHARED, needs_shared
from tilewright import consoles
from tilewright.cli.loading import AS_USUAL
from tilewright.cli.player.game import Game, Options
from tilewright.consoles.spectrum.assembler import Assembly, forms
from tilewright.consoles.spectrum.compression import packed_room
from tilewright.formats.spectrum import COLORS, screen_bytes
from tilewright.motion.controls import Controls

CRYPT = DATA / "spectrum" / "crypt.toml"
CLASSICS = SHARED / "classics" / "spectrum"


class Player(Spectrum):
    def __init__(self, source, **options):
        self.files = consoles.export(source, "spectrum", name="game", **options).files
        self.symbols = Assembly(self.files["game.asm"].decode()).symbols
        super().__init__(self.files["game.tap"])

    @property
    def place(self):
        """Column, row and room."""
        room = self.word(self.symbols["room"]) & 0xFFFF
        name = next(n for n, at in self.symbols.items() if at == room and n.startswith("room_"))
        return [*divmod(self.word(self.symbols["hero"]), 256)[::-1], int(name[5:])]


def assert_plays_as_a_scene(path, script):
    player, game = Player(path), Game(Options(path, AS_USUAL, scripted=True))
    scene, hero = game.scene, game.hero
    assert player.screen == player.files["game.scr"]
    for step, keys in enumerate(script):
        player.frame(keys)
        game.step(Controls.held(*(NAMES[key] for key in keys)), 20)
        assert player.place == [*hero.cell, list(scene.world).index(hero.room)], step
        over = {hero.cell: hero.image}
        assert player.screen == screen_bytes(scene.tilemap, over, scene.hidden), step
    return scene


def wandering(seed, steps):
    chance, script = random.Random(seed), []
    while len(script) < steps:
        keys = "".join(chance.sample("OPQA", chance.choice([0, 1, 1, 1, 1, 2])))
        script += [keys + "_" * (chance.random() < 0.3)] * chance.randint(1, 4)
    return script


def text_map(folder, rooms, glyphs=(), **more):
    """Glyphs `.` and `#` are there already. Each has a picture of its own."""
    glyphs = {".": {}, "#": {"solid": True}} | dict(glyphs)
    data = {
        "format": 1,
        "movement": "cell",
        "player": {"cell": [1, 0], "bitmap": [255] * 8},
        "glyphs": {
            glyph: {"bitmap": [number % 256, number // 256, *range(6)]} | words
            for number, (glyph, words) in enumerate(glyphs.items())
        },
        "rooms": {n: {"map": room} if isinstance(room, str) else room for n, room in rooms.items()},
    }
    (folder / "game.toml").write_text(tomli_w.dumps(data | more), encoding="utf-8")
    return folder / "game.toml"


def picture_of(screen):
    offsets = np.arange(192)
    lines = np.frombuffer(screen, np.uint8, 6144).reshape(192, 32)
    inked = np.unpackbits(lines[offsets & 0xC0 | offsets >> 3 & 7 | (offsets & 7) << 3], axis=1)
    attributes = np.frombuffer(screen[6144:], np.uint8).reshape(24, 32).repeat(8, 0).repeat(8, 1)
    return COLORS[attributes >> 6 & 1, np.where(inked, attributes, attributes >> 3) & 7]


@needs_shared
@pytest.mark.parametrize("part", ["", "keep", "lit"])
def test_the_tape_gives_the_real_traces_and_screens(part, tmp_path):
    world, data = keep(CLASSICS / part, tmp_path)
    tiles = {tile.properties.get("glyph"): tile for tile in world.start.tilemap.tilesets[0]}
    if part == "keep":
        tiles["."].properties["on_use"] = "set_tile +"
    for room in world if part == "lit" else ():
        shade(room.tilemap, data["shades"])
    for walk in json.loads((CLASSICS / part / "walks.json").read_text()):
        player = Player(world)
        for keys, place in zip(walk["frames"], walk["trace"], strict=True):
            player.frame(keys)
            assert player.place[: len(place)] == place
        assert player.screen == (CLASSICS / part / walk["screen"]).read_bytes()
    assert len(player.files["game.map"]) < (200 if part == "lit" else 50) * len(world)


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2, 3))])
def test_random_walks_match_a_scene(seed):
    assert_plays_as_a_scene(CRYPT, wandering(seed, 600))


def test_the_crypt_can_be_won():
    lever, door, idol = [*"PPQ", "Q_"], [*"AAPPPPPP", "P_"], [*"PPPA", "A_"]
    scene = assert_plays_as_a_scene(CRYPT, [*lever, *door, *idol, *"APPPAA"])
    assert (scene.room.name, scene.flags["keys"]) == ("tomb", 0)
    assert scene.world["hall"].tilemap.object("idol").tile.properties["glyph"] == "?"


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 9))]
)
def test_random_behaviours_run_as_in_a_scene(tmp_path, seed):
    chance = random.Random(seed)
    statements = ["set_tile a", "set_tile b", "set_tile c at=0,0", "set_tile d at=0,0", "add n"]
    statements += ["toggle f", "if f", "if n > 5", "else", "clear n", "warp 2,2", "warp 2,2 room=b"]

    def words():
        events = chance.sample(["on_enter", "on_exit", "on_use", "on_touch"], 2)
        return {event: "; ".join(chance.sample(statements, 3)) for event in events}

    glyphs = {glyph: words() for glyph in "abcd"} | {"W": words() | {"solid": True}}
    rooms = {}
    for name, other in ("ab", "ba"):
        rows = [chance.choices("..abcdW", k=5) for _ in range(5)]
        rows[1] = chance.choices(".abcd", k=5)  # Exits arrive in this row and column.
        for row in rows:
            row[1] = chance.choice(".abcd")
        rows[0][0], rows[2][2] = "#", "."
        rooms[name] = {"map": "\n".join(map("".join, rows)), "east": other, "south": name}
    player = {"cell": [2, 2], "bitmap": [255] * 8}
    assert_plays_as_a_scene(text_map(tmp_path, rooms, glyphs, player=player), wandering(seed, 300))


@pytest.mark.parametrize("test", ["", "== 2", "!= 2", "< -1", "<= 2", "> -2", ">= 2"])
@pytest.mark.parametrize("word", ["if", "unless"])
def test_counters_compare_as_in_a_scene(tmp_path, word, test):
    check = f"{word} n {test}; set_tile # at=0,1; else; set_tile . at=0,1"
    glyphs = {"+": {"on_use": f"add n 1; {check}"}, "-": {"on_use": f"add n -1; {check}"}}
    path = text_map(tmp_path, {"a": "-+\n.."}, glyphs)
    assert_plays_as_a_scene(path, ["_"] * 4 + ["O_"] * 9)


def test_counters_stop_at_the_ends_of_their_range(tmp_path):
    glyphs = {"+": {"on_use": "add n 20000"}, "-": {"on_use": "add n -30000"}}
    player, values = Player(text_map(tmp_path, {"a": "-+"}, glyphs)), []
    for keys in ["_", "_", "O_", "_", "_"]:
        player.frame(keys)
        values.append(player.word(player.symbols["counter_0"]))
    assert values == [20000, 32767, 2767, -27233, -32768]


@pytest.mark.slow
def test_open_edges_and_rooms_of_other_sizes(tmp_path):
    sides = dict.fromkeys(["north", "south", "east", "west"], "whole")
    whole = {"map": "\n".join(["." * 32] * 24), "east": "small", "south": "small"}
    path = text_map(tmp_path, {"small": {"map": "....\n....\n....", **sides}, "whole": whole})
    laps = "O" + "Q" * 30 + "O" * 40 + "A" * 26 + "P" * 40 + "Q" * 3 + "A" * 30
    assert_plays_as_a_scene(path, [*laps, *wandering(4, 40)])


def test_a_step_takes_far_less_than_a_frame_and_step_ms_slows_it(tmp_path):
    player, columns = Player(text_map(tmp_path, {"a": "." * 9}, step_ms=60)), []
    for _ in range(7):
        player.frame("P")
        columns.append(player.place[0])
        assert player.ticks < FRAME_TICKS / 4
    assert columns == [2, 2, 2, 3, 3, 3, 4]


@pytest.mark.parametrize("count", [1, 2, 3, 4, 15, 16, 127, 128, 254])
def test_the_player_unpacks_any_room(tmp_path, count):
    chance, letters = random.Random(count), [chr(0x4E00 + n) for n in range(count)]
    cells = letters + [chance.choice(letters) for _ in range(768 - count)]
    for at in range(300, 768):
        cells[at] = chance.choice([cells[at], cells[at - 1], cells[at - 32], cells[at - 32]])
    rows = "\n".join("".join(cells[at : at + 32]) for at in range(0, 768, 32))
    assert_plays_as_a_scene(text_map(tmp_path, {"a": rows}, {each: {} for each in letters}), [""])


def test_even_noise_packs_far_under_768_bytes():
    chance = random.Random(0)
    assert len(packed_room([chance.randrange(2) for _ in range(768)])) < 768 / 3
    assert len(packed_room([chance.randrange(4) for _ in range(768)])) < 768 / 2


def row_of_rooms(folder, count, glyphs=()):
    rooms = {f"r{n}": {"map": "....", "east": f"r{(n + 1) % count}"} for n in range(count)}
    return text_map(folder, rooms, glyphs)


def test_rooms_that_cannot_change_share_their_memory(tmp_path):
    assert_plays_as_a_scene(row_of_rooms(tmp_path, 80), ["P"] * 20)


@pytest.mark.slow
def test_changes_are_kept_in_as_many_rooms_as_memory_holds(tmp_path):
    chalk = {".": {"on_use": "set_tile +"}, "+": {}}
    assert_plays_as_a_scene(row_of_rooms(tmp_path, 48, chalk), ["P_", "P"] * 100)
    report = consoles.budget(row_of_rooms(tmp_path, 52, chalk), "spectrum")
    assert report["memory"].over
    assert "768 bytes more" in str(report.problems[0])


def test_the_tape_has_a_loader_that_runs_by_itself():
    tape = consoles.export(CRYPT, "spectrum", name="crypté of doom").files["crypté of doom.tap"]
    flags, (basic_header, basic, code_header, code) = zip(*blocks_of(tape), strict=True)
    assert flags == (0, 255, 0, 255)
    assert struct.unpack("<B10s3H", basic_header) == (0, b"crypt_ of ", len(basic), 10, len(basic))
    assert struct.unpack("<B10s2H2x", code_header) == (3, b"crypt_ of ", len(code), 32768)
    clear, run = b"\xfd32767\x0e\0\0\xff\x7f\0", b"\xf9\xc032768\x0e\0\0\0\x80\0"
    assert basic == b"\0\x0a" + bytes([len(basic) - 4, 0]) + clear + b':\xef""\xaf:' + run + b"\r"


@pytest.mark.skipif(not shutil.which("pasmo"), reason="pasmo is not installed")
def test_pasmo_assembles_the_same_bytes(tmp_path):
    files = consoles.export(CRYPT, "spectrum").files
    numbers = {"djnz n": "djnz @", "jr n": "jr @"} | {
        f: f[:-1] + "@" for f in forms() if "jr " in f
    }
    lines = (numbers.get(form, form).replace("(n)", "(18)") for form in forms())
    every = "\n".join(
        f"at{n}: {line[:-1] + '18' if line.endswith('n') else line.replace('@', f'at{n}')}"
        for n, line in enumerate(lines)
    )
    for source in files["crypt.asm"].decode(), files["crypt.inc"].decode(), every:
        (tmp_path / "in.asm").write_text(source + "\n")
        subprocess.run(["pasmo", "in.asm", "out.bin"], cwd=tmp_path, check=True)
        assert (tmp_path / "out.bin").read_bytes() == Assembly(source).code()


@pytest.mark.parametrize(
    "source", ["ld hl,de", "jp nowhere", "a1: nop\na1: nop", "ld a,256", "jr 200", "db 2*3"]
)
def test_the_assembler_refuses_mistakes(source):
    with pytest.raises(ValueError, match=source[-4:].replace("*", r"\*")):
        Assembly(source).code()


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ({"on_use": "say hello"}, "on_use: the Spectrum player cannot do `say`"),
        ({"on_enter": "animate"}, "`animate`"),
        ({"on_enter": "push 1 0"}, "`push`"),
        ({"on_enter": "once; add n"}, "`once` on a glyph"),
        ({"on_enter": "set name Ann"}, "`set` with 'Ann'"),
        ({"on_enter": "add n 0.5"}, "`add` with 0.5"),
        ({"on_enter": "warp start map=b.toml"}, "another file"),
        ({"on_enter": "warp 0,0"}, "in a wall"),
        ({"on_enter": "dance"}, "unknown opcode 'dance'"),
        ({"animation": {"frames": [".", "#"]}}, "`animation`"),
        ({"quarters": "1100"}, "wholly solid"),
        ({"one_way": True}, "wholly solid"),
    ],
)
def test_what_the_player_cannot_do_is_refused_by_name(tmp_path, words, named):
    with pytest.raises(
        consoles.DoesNotFit, match=r"room 'a', layer 'map', cell \(3, 0\)"
    ) as caught:
        consoles.export(text_map(tmp_path, {"a": "#..x"}, {"x": words}), "spectrum")
    assert named in caught.value.cause
    marked = (caught.value.report.picture[0, ::32, :3] == (255, 0, 64)).all(axis=1)
    assert marked.tolist() == [False, False, False, True]


@pytest.mark.parametrize(
    ("room", "named"),
    [
        ("." * 33, r"cell \(32, 0\).*32x24"),
        (".#.", "begin in a wall"),
        ({"map": "...", "objects": {"b": {"cell": [0, 0], "size": [2, 1], "solid": True}}}, "one"),
        ({"map": "..", "objects": {"b": {"cell": [0, 0], "glyph": "#", "patrol": "b"}}}, "patrol"),
    ],
)
def test_rooms_that_the_player_cannot_hold(tmp_path, room, named):
    with pytest.raises(consoles.DoesNotFit, match=named):
        consoles.export(text_map(tmp_path, {"a": room}), "spectrum")


def test_flash_is_the_hardware_s_and_still_drops_other_animations(tmp_path):
    glyphs = {"f": {"attribute": 0x87}, "x": {"animation": {"frames": ["#", "."]}}}
    screen = Player(text_map(tmp_path, {"a": "f.x#"}, glyphs), still=True).screen
    assert screen[6144] == 0x87
    assert screen[2] == screen[3]


def spectrum_cells(count):
    chance = random.Random(count)
    pairs = (chance.sample(COLORS[n % 2].tolist(), 2) for n in range(count))
    return [art.cell(pair[: 1 + (n % 5 > 0)], n) for n, pair in enumerate(pairs)]


def test_a_picture_is_a_screen():
    picture = art.picture(spectrum_cells(768), 32)
    result = consoles.export(tw.Image(picture), "spectrum")
    assert (list(result.files), result.report.notes) == (["art.scr"], [])
    np.testing.assert_array_equal(picture_of(result.files["art.scr"]), picture[..., :3])


def test_another_emulator_s_levels_are_taken_with_a_note():
    result = consoles.export(tw.Image(art.cell([(215, 0, 0), (0, 215, 215)])), "spectrum")
    assert result.files["art.scr"][6144] == 2 << 3 | 5
    assert "nearest" in result.report.notes[0]


@pytest.mark.parametrize(
    ("colors", "named"),
    [
        ([(0, 0, 0), (255, 0, 0), (0, 255, 0)], "limit of 2"),
        ([(255, 0, 0), (0, 200, 0)], "BRIGHT"),
        ([(255, 128, 0)], "not one of"),
        ([(255, 200, 0)], "not one of"),
    ],
)
def test_a_clash_is_refused_with_its_cell(colors, named):
    picture = art.picture([*spectrum_cells(3), art.cell(colors)], 2)
    with pytest.raises(consoles.DoesNotFit, match=rf"cell \(1, 1\).*{named}"):
        consoles.export(tw.Image(picture), "spectrum")


def test_an_editor_s_map_is_walked_if_it_is_one_layer_of_8x8_tiles():
    tiles = art.tileset(spectrum_cells(3), t2={"solid": True})
    tilemap = art.tilemap(tiles, ground=[[0, 0, 1, tiles[1].turned(), 2]])
    player = Player(tilemap)
    for keys in "PPPOOOO":
        player.frame(keys)
    np.testing.assert_array_equal(
        picture_of(player.screen)[:8, 8:40], tw.render(tilemap)[:, 8:, :3]
    )
    tilemap.add_tile_layer("above")[0, 0] = tiles[2]
    result = consoles.export(tilemap, "spectrum")
    assert "no tape" in result.report.notes[0]
    shown = picture_of(result.files["art.scr"])[:8, :40]
    np.testing.assert_array_equal(shown, tw.render(tilemap)[..., :3])
