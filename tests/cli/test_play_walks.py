"""Scripts of keys, played with no window."""

import json

import numpy as np
import PIL.Image
import pytest
import tomli_w

import tilewright as tw
from tests.places import SHARED, needs_shared
from tests.scene.making import write_map
from tilewright.cli import main
from tilewright.formats import spectrum

SPECTRUM = SHARED / "classics" / "spectrum"
KEYS = {"O": "left", "P": "right", "Q": "up", "A": "down", "_": "use"}


def play(path, lines, screenshot="end.scr"):
    keys, trace, screen = (path.parent / name for name in ("keys.txt", "trace.json", screenshot))
    keys.write_text("".join(f"{line}\n" for line in lines))
    call = ["play", path, "--keys", keys, "--trace", trace, "--screenshot", screen]
    assert main(list(map(str, call))) == 0
    return [(*step["cell"], step["room"]) for step in json.loads(trace.read_text())], screen


def shadowkeep(part, folder):
    """The text map, its facts, and each walk with its keys and trace."""
    facts = json.loads(next((SPECTRUM / part).glob("room*.json")).read_text())
    rooms = facts.get("rooms") or [{"name": "hall", "exits": {}, "map": facts["map"]}]
    glyphs = {each.pop("glyph"): each for each in facts["palette"]}
    for glyph in glyphs.values() if "+" in glyphs else ():
        glyph["on_use"] = "set_tile +" if not glyph["attribute"] & spectrum.BRIGHT else False
    player = facts["thief"] | {"cell": [facts["start"]["col"], facts["start"]["row"]]}
    text = {"format": 1, "movement": "cell", "player": player, "glyphs": glyphs, "rooms": {}}
    for room in rooms:
        exits = {side: rooms[to]["name"] for side, to in room["exits"].items() if to is not None}
        own = {"map": "\n".join(room["map"]), "falloff": room.get("falloff", 0)}
        text["rooms"][room["name"]] = own | exits
    (path := folder / "keep.toml").write_text(tomli_w.dumps(text, multiline_strings=True))
    walks = json.loads((SPECTRUM / part / "walks.json").read_text())
    for walk in walks:
        walk["keys"] = [[KEYS[key] for key in held] for held in walk["frames"]]
        walk["trace"] = [(x, y, rooms[sum(room)]["name"]) for x, y, *room in walk["trace"]]
    return path, facts, walks


@needs_shared
@pytest.mark.parametrize("part", ["", "keep"])
def test_the_real_walks(part, tmp_path):
    path, _, walks = shadowkeep(part, tmp_path)
    for walk in walks:
        lines, expected = (
            [" ".join(held) for held in walk["keys"]],
            SPECTRUM / part / walk["screen"],
        )
        trace, screen = play(path, lines)
        assert trace == walk["trace"]
        assert screen.read_bytes() == expected.read_bytes()
        with (
            PIL.Image.open(play(path, lines, "end.png")[1]) as ours,
            PIL.Image.open(expected.with_suffix(".png")) as theirs,
        ):
            assert np.array_equal(ours.convert("RGB"), theirs.convert("RGB"))


def shade(tilemap, shades):
    layer = tilemap.layers["map"]
    tiles = [spectrum.add_glyph(tilemap, bitmap, 0x08, on_use="set_tile +") for bitmap in shades]
    torches = [cell for cell, tile in layer if tile.properties["glyph"] == "T"][:4]
    for (x, y), tile in list(layer):
        if tile.properties["glyph"] == ".":
            distance = min((max(abs(x - tx), abs(y - ty)) for tx, ty in torches), default=99)
            layer[x, y] = tiles[min(distance >> tilemap.properties["falloff"], 4)]


@needs_shared
def test_the_real_walks_by_torchlight(tmp_path):
    path, facts, walks = shadowkeep("lit", tmp_path)
    for walk in walks:
        scene = tw.Scene(tw.load_world(path))
        for room in scene.world:
            shade(room.tilemap, facts["shades"])
        thief = scene.spawn(scene.tilemap.object("start").icon, at="start")
        thief.controller = tw.Stepper(step_ms=0)
        for held, expected in zip(walk["keys"], walk["trace"], strict=True):
            thief.steer(tw.Controls.held(*held), 20)
            scene.update(20)
            assert (*thief.cell, scene.room.name) == expected
        screen = spectrum.screen_bytes(scene.tilemap, {thief.cell: thief.image})
        assert screen == (SPECTRUM / "lit" / walk["screen"]).read_bytes()


@pytest.fixture
def keep(tmp_path):
    rooms = {
        "hall": {"map": "##.## #.@.. #...# #####", "east": "gallery"},
        "gallery": {"map": "#### ...# #..# ####", "west": "hall"},
    }
    glyphs = {".": {"on_use": "set_tile +", "attribute": 1}, "+": {"attribute": 2}}
    return write_map(tmp_path / "keep.toml", rooms, glyphs)


def test_only_the_first_key_counts_even_when_it_is_blocked(keep):
    trace, _ = play(keep, ["down right left", "left down", "down up", "", "down"])
    assert [step[:2] for step in trace] == [(1, 1), (1, 1), (1, 1), (1, 1), (1, 2)]


def test_an_edge_with_no_exit_holds(keep):
    assert play(keep, ["up", "up"])[0] == [(2, 0, "hall")] * 2


def test_a_step_is_move_then_room_then_use_and_marks_stay(keep):
    trace, screen = play(keep, ["use", "right", "right use", "left", "down"])
    assert trace[2:4] == [(1, 1, "gallery"), (3, 1, "hall")]
    assert list(screen.read_bytes()[6144 + 32 :][:5]) == [7, 1, 2, 1, 1]
    _, screen = play(keep, ["right", "right use", "down"])
    assert list(screen.read_bytes()[6144 + 32 :][:4]) == [1, 2, 1, 7]


def test_a_script_may_be_saved_any_way(keep):
    (keys := keep.parent / "keys.txt").write_bytes(b"\xef\xbb\xbf# Go\r\nLEFT, use # x\r\n\r\n")
    trace = keep.parent / "trace.json"
    assert main(["play", str(keep), "--keys", str(keys), "--trace", str(trace)]) == 0
    assert (
        json.loads(trace.read_text())
        == [{"room": "hall", "cell": [1, 1], "rect": [8, 8, 8, 8]}] * 2
    )


def test_a_wrong_key_is_named_with_its_line(keep, capsys):
    (keys := keep.parent / "keys.txt").write_text("left\nfire\n")
    assert main(["play", str(keep), "--keys", str(keys)]) == 1
    assert "keys.txt:2: the key 'fire'" in capsys.readouterr().err


def test_a_script_stops_at_a_faulty_behaviour(tmp_path, capsys):
    path = write_map(tmp_path / "m.toml", "@x", {"x": {"on_enter": "bogus"}})
    (keys := tmp_path / "keys.txt").write_text("right\n")
    assert main(["play", str(path), "--keys", str(keys)]) == 1
    assert "unknown opcode 'bogus'" in capsys.readouterr().err


def test_a_script_is_recorded_and_speaks(tmp_path, capsys):
    glyphs = {"x": {"on_enter": "say Hi"}, ".": {"attribute": 1}}
    path, gif = write_map(tmp_path / "m.toml", "@.x.", glyphs), tmp_path / "walk.gif"
    (keys := tmp_path / "keys.txt").write_text("right\n" * 3)
    assert main(["play", str(path), "--keys", str(keys), "--record", str(gif)]) == 0
    assert capsys.readouterr().out == "Hi\n"
    with PIL.Image.open(gif) as image:
        assert (image.size, image.n_frames) == ((32, 8), 4)


def test_the_files_of_a_script_are_written_together_or_not_at_all(tmp_path):
    path, trace = write_map(tmp_path / "m.toml", "@..", {".": {"attribute": 1}}), tmp_path / "t"
    trace.write_text("old")
    call = ["play", path, "--trace", trace, "--screenshot", tmp_path / "nowhere" / "end.png"]
    assert main(list(map(str, call))) == 1
    assert trace.read_text() == "old"
