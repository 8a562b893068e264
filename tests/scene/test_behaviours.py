from typing import Literal

import pytest

import tilewright as tw
from tests.scene.making import named, play, row, start, walk, with_objects, write_map
from tests.scene.tiled import thing, write_tmj
from tilewright.script.opcodes import REGISTERED

ALL = {f"on_{word}": f"emit {word}" for word in ("enter", "exit", "use", "touch")}


def run(folder, text, **flags):
    """Step onto a cell that has a behaviour."""
    scene, hero = play(folder, "@x.", {"x": {"on_enter": text}})
    scene.flags.update(flags)
    return scene, walk(hero, "right")


def test_each_trigger_fires_once(tmp_path):
    _, hero = play(tmp_path, "@x.", {"x": ALL})
    steps = [named(walk(hero, keys), "emit") for keys in ("right", "- -", "use", "right", "-")]
    assert steps == [["enter", "touch"], [], ["use"], ["exit"], []]


def test_a_wall_is_touched_and_used_from_the_front(tmp_path):
    _, hero = play(tmp_path, ".@x", {"x": ALL | {"solid": True}})
    assert named(walk(hero, "right right right"), "emit") == ["touch"]
    assert named(walk(hero, "use use -"), "emit") == ["use"]
    assert named(walk(hero, "left use - right right"), "emit") == ["touch"]


def test_a_click_uses_what_is_there(tmp_path):
    scene, hero = play(tmp_path, "@..x", {"x": {"on_use": "say Hello there"}})
    assert not scene.click((12, 4))
    assert scene.click((28, 4))
    said = scene.update(0)[-1]
    assert (said.name, said.actor, said.spot.cell) == ("Hello there", hero, (3, 0))


@pytest.mark.parametrize("pixels", [1, 7, 50, 10_000])
def test_a_body_misses_no_trigger_at_any_speed(tmp_path, pixels):
    glyphs = {"o": {"on_enter": "add gems; set_tile ."}, "x": ALL}
    scene, hero = start(write_map(tmp_path / "m.toml", "@" + "o.x." * 40 + "..", glyphs), (2, 2))
    events = []
    while hero.rect.right < scene.room.rect.right:
        hero.move(pixels, 0)
        events += scene.update(16)
    assert scene.flags["gems"] == 40
    assert named(events, "emit") == ["enter", "touch", "exit"] * 40


def test_a_warp_cuts_a_fast_move_short_and_leaves_what_it_was_in(tmp_path):
    glyphs = {"o": {"on_enter": "add gems"}, "w": {"on_enter": "warp 0,1", "on_exit": "add left"}}
    scene, hero = play(tmp_path, "@owo.o ......", glyphs)
    hero.move(100, 0)
    scene.update(16)
    assert (hero.cell, scene.flags) == ((0, 1), {"gems": 1, "left": 1})
    walk(hero, "up right right -")
    assert (hero.cell, scene.flags) == ((0, 1), {"gems": 2, "left": 2})


def test_a_warp_by_the_game_loses_nothing_met_before_it(tmp_path):
    scene, hero = play(tmp_path, "@o..", {"o": {"on_enter": "add gems"}})
    hero.move(24, 0)
    scene.warp(hero, (0, 0))
    scene.update(16)
    assert scene.flags["gems"] == 1


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("set open", {"n": 2, "open": True}),
        ("set n 5; set name Ada; set half 0.5", {"n": 5, "name": "Ada", "half": 0.5}),
        ("add n; add n -5; add new 2", {"n": -2, "new": 2}),
        ("clear n; clear never", {}),
        ("toggle n; toggle lamp", {"n": False, "lamp": True}),
        ("SET open\nAdd n", {"n": 3, "open": True}),
    ],
)
def test_flags(tmp_path, text, flags):
    assert run(tmp_path, text, n=2)[0].flags == flags


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("if n; say a; else; say b", "a"),
        ("if key; say a; say c; else; say b", "b"),
        ("unless key; say a", "a"),
        ("if n >= 3; say a; else; if n == 2; say b; else; say c", "b"),
        ("if n < 3; if n != 2; say a; else; say b", "b"),
        ("if n > text; say a; else; say b", "b"),
        ('say "a; b" it\'s “so”', "a; b it's so"),
        ("say __import__('os').getcwd()", "__import__('os').getcwd()"),
    ],
)
def test_conditions_and_quoting(tmp_path, text, said):
    assert named(run(tmp_path, text, n=2)[1], "say") == [said]


def test_once_counts_for_each_cell(tmp_path):
    _, hero = play(tmp_path, "@xx", {"x": {"on_enter": "once; say new; else; say old"}})
    assert named(walk(hero, "right right left"), "say") == ["new", "new", "old"]


def test_emit_carries_a_value(tmp_path):
    assert run(tmp_path, "emit hurt 3")[1][-1][::4] == ("emit", 3)


@pytest.mark.parametrize(
    ("text", "after"),
    [
        ("set_tile #", ".#..."),
        ("set_tile # at=4,0", ".x..#"),
        ("set_tile # at=gate layer=map", ".x##."),
        ("remove", ". ..."),
        ("remove 0,0", " x..."),
        ("remove gate layer=map", ".x  ."),
        ("animate pop", ".1..."),
        ("animate pop at=gate", ".x11."),
    ],
)
def test_changing_tiles(tmp_path, text, after):
    rooms = with_objects("@x...", gate={"cell": [2, 0], "size": [2, 1]})
    scene, hero = play(tmp_path, rooms, {"x": {"on_enter": text}})
    walk(hero, "right")
    assert row(scene) == after


def test_two_levers_remove_one_gate(tmp_path):
    glyphs = {"a": {"on_enter": "remove gate"}, "b": {"on_enter": "remove gate; say done"}}
    rooms = with_objects("@ab..", gate={"cell": [3, 0], "glyph": "#"})
    _, hero = play(tmp_path, rooms, glyphs)
    assert not hero.can_move(24, 0)
    assert named(walk(hero, "right right right right"), "say") == ["done"]
    assert hero.cell == (4, 0)


def test_one_place_uses_another_with_its_own_properties(tmp_path):
    bell = {"cell": [2, 0], "on_use": "say $Sound", "sound": "ding dong"}
    _, hero = play(tmp_path, with_objects("@x.", bell=bell), {"x": {"on_enter": "use bell"}})
    assert named(walk(hero, "right"), "say") == ["ding dong"]


def test_a_conveyor_carries_at_one_speed_and_lets_go(tmp_path):
    _, hero = play(tmp_path, "@>>>>......", {">": {"on_enter": "push 100 0"}}, movement="walk")
    hero.move(1, 0)
    walk(hero, "- " * 11)
    assert hero.rect.x == 21
    walk(hero, "- " * 50)
    assert 40 <= hero.rect.x <= 42


def test_a_conveyor_steps_by_cells(tmp_path):
    _, hero = play(tmp_path, "@>>..", {">": {"on_enter": "push 1 0"}})
    walk(hero, "right - - - -")
    assert hero.rect.topleft == (24, 0)


def test_a_spring_throws_a_platformer_again_and_again(tmp_path):
    glyphs = {"s": {"solid": True, "on_touch": "launch 0 -200; add jumps"}}
    scene, hero = play(tmp_path, "... " * 8 + ".@. ... #s#", glyphs, movement="platform")
    tops = []
    for _ in range(120):
        walk(hero, "-")
        tops.append(hero.rect.top)
    assert scene.flags["jumps"] == 3
    assert min(tops) == pytest.approx(72 - 200**2 / 2 / 450, abs=1)


def test_a_throw_from_above_dies_away(tmp_path):
    _, hero = play(tmp_path, "@s" + "." * 20, {"s": {"on_enter": "launch 400 0"}}, movement="walk")
    hero.move(1, 0)
    walk(hero, "- " * 100)
    assert hero.rect.x == pytest.approx(1 + 400 * 0.173, abs=2)


def test_a_games_opcodes_are_typed(tmp_path):
    calls = []

    def hurt(action, n: int, how: Literal["fire", "ice"], *, by: tw.Tile, fatal: bool = False):
        calls.append((action.actor, action.spot.cell, n, how, by.properties["glyph"], fatal))
        return False

    glyphs = {"x": {"on_enter": "hurt 3 ICE by=# fatal=yes; say skipped"}}
    _, hero = start(write_map(tmp_path / "m.toml", "@x", glyphs), opcodes={"hurt": hurt})
    assert named(walk(hero, "right"), "say") == []
    assert calls == [(hero, (1, 0), 3, "ice", "#", True)]


def test_an_opcode_can_be_registered_for_every_scene(tmp_path):
    @tw.opcode
    def heal(action: tw.Action, amount: "float" = 1):
        action.scene.data["health"] = amount

    try:
        assert run(tmp_path, "heal 2.5")[0].data == {"health": 2.5}
    finally:
        del REGISTERED["heal"]


def test_a_parameter_that_text_cannot_fill_is_refused_at_once():
    def odd(action, things: list): ...

    with pytest.raises(TypeError, match="things"):
        tw.opcode(odd)


def test_a_map_declares_opcodes_for_tools_without_the_game(tmp_path):
    _, hero = play(tmp_path, "@x", {"x": {"on_enter": "hurt 3 by=ice"}}, opcodes=["hurt"])
    event = walk(hero, "right")[-1]
    assert (event.kind, event.name, event.value) == ("emit", "hurt", ["3", {"by": "ice"}])


FAULTS = {
    "ad gems": "unknown opcode 'ad'. Did you mean add?",
    "add gems lots": "amount is 'lots', not a number",
    "add": "missing a required argument",
    "push 1 nan": "not a number",
    "say a b=c": "unexpected keyword",
    'say "open': "not closed",
    "say $nothing": "no property 'nothing'",
    "if gems>2": "needs a space",
    "if gems ~ 2": "not one of",
    "set_tile Z": "no such tile",
    "set_tile # layer=mop": "there is 'map'",
    "animate pup": "there is 'pop'",
    "warp nowhere": "no such object",
    "warp 9,9": "outside room",
    "warp 0,0 room=attic": "no room 'attic'",
    "warp map=gone.toml": "does not exist",
    "say " + "a" * 10_000: "longer than",
}


@pytest.mark.parametrize(("text", "cause"), FAULTS.items(), ids=[text[:24] for text in FAULTS])
def test_a_fault_is_reported_with_its_place_at_the_start_and_by_check(tmp_path, text, cause):
    path = write_map(tmp_path / "m.toml", "@.x", {"x": {"on_exit": text}})
    with pytest.raises(tw.MapError) as caught:
        start(path)
    error = caught.value
    assert cause in str(error)
    assert "on_exit" in path.read_text("utf-8").splitlines()[error.place.line - 1]
    assert "cell (2, 0)" in error.place.detail
    assert [str(each) for each in tw.check(path)] == [str(error)]


def test_a_tile_that_only_a_behaviour_puts_down_is_checked(tmp_path):
    glyphs = {"x": {"on_use": "set_tile y"}, "y": {"on_use": "bogus"}}
    with pytest.raises(tw.MapError, match="bogus"):
        play(tmp_path, "@x", glyphs)


def test_a_lenient_scene_lists_faults_and_runs_the_rest(tmp_path):
    glyphs = {"x": {"on_enter": "bogus"}, "o": {"on_enter": "add gems"}}
    scene, hero = start(write_map(tmp_path / "m.toml", "@xo", glyphs), strict=False)
    walk(hero, "right right")
    assert (len(scene.problems), scene.flags["gems"]) == (1, 1)


def test_a_loop_of_behaviours_is_stopped(tmp_path):
    ping, pong = {"cell": [0, 0], "on_use": "use pong; use pong"}, {"cell": [1, 0]}
    scene, hero = play(tmp_path, with_objects("@.", ping=ping, pong=pong | {"on_use": "use ping"}))
    with pytest.raises(tw.MapError, match=r"object 'p.ng'.*set one another off"):
        walk(hero, "use")
    walk(hero, "- right")
    assert hero.cell == (1, 0)
    assert scene.update(16) == []


def test_two_doors_that_lead_to_each_other_do_not_loop(tmp_path):
    _, hero = play(tmp_path, "@a.b", {"a": {"on_enter": "warp 3,0"}, "b": {"on_enter": "warp 1,0"}})
    walk(hero, "right - -")
    assert hero.cell == (3, 0)


def test_behaviours_follow_edits_to_properties(tmp_path):
    scene, hero = play(tmp_path, "@x.", {"x": {"on_enter": "say old"}})
    walk(hero, "right right")
    scene.tilemap.layers["map"][1, 0].properties["on_enter"] = "say new"
    assert named(walk(hero, "left"), "say") == ["new"]


def test_check_follows_doors_and_patrols(tmp_path):
    write_tmj(tmp_path / "inn.tmj", "..")
    door = thing(1, "door", 0, 0, on_enter="warp cellar map=inn.tmj")
    path = write_tmj(tmp_path / "town.tmj", "..", door, thing(2, "guard", 0, 0, patrol="beat"))
    found = sorted(map(str, tw.check(path)))
    assert len(found) == 2
    assert "object 'door': on_enter: the place is 'cellar'" in found[0]
    assert "object 'guard': patrol: there is no object 'beat'" in found[1]


def test_check_of_one_room_knows_the_others(tmp_path):
    rooms = {"hall": {"map": "@x"}, "attic": {"map": ".."}}
    path = write_map(tmp_path / "m.toml", rooms, {"x": {"on_enter": "warp 1,0 room=attic"}})
    assert tw.check(path, "hall") == []


@pytest.mark.parametrize("way", [(1, 0), (-1, 0), (0, 1), (0, -1)])
def test_triggers_come_in_the_order_met_whichever_way_it_goes(tmp_path, way):
    scene, hero = play(tmp_path, "xxxxxxx " * 7, {"x": {"on_enter": "add n", "on_exit": "add n"}})
    scene.warp(hero, (3, 3))
    hero.move(24 * way[0], 24 * way[1])
    met = [(event.kind, abs(sum(event.spot.cell) - 6)) for event in scene.update(0)]
    assert met == [(kind, n + (kind == "enter")) for n in range(3) for kind in ("exit", "enter")]
