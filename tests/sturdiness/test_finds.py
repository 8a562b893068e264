"""Each fault that the fuzzers or the stress set have found, made small."""

import json

import pytest

import tilewright as tw
from tests.scene.tiled import write_tmj, write_world
from tilewright.errors import quoted
from tools.samples import write_samples
from tools.stress import editors, large


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    write_samples(folder := tmp_path_factory.mktemp("samples"))
    return folder


def loaded(folder, files, **options):
    editors.write(folder, files)
    return tw.load_world(folder / next(iter(files)), **options)


def test_half_a_surrogate_pair_is_refused_and_a_whole_one_is_not(tmp_path):
    assert loaded(tmp_path, {"a.tmj": editors.tmj({"name": "🌱"})}).start.tilemap.layers["🌱"]
    with pytest.raises(tw.MapError, match="surrogate"):
        loaded(tmp_path, {"a.tmj": editors.tmj({"name": "\ud800"})})


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [("(?:(?:a{999}){999}){999}(1)(2)", "repeats too much"), ("(?x)a{ 9 }(1)(2)", "flag x")],
)
def test_a_pattern_that_would_fill_memory_is_not_compiled(tmp_path, pattern, cause):
    with pytest.raises(tw.MapError, match=cause):
        loaded(tmp_path, {"a.world": json.dumps({"patterns": [{"regexp": pattern}]})})


def test_a_rule_for_millions_of_values_is_refused_before_it_is_applied(samples, tmp_path):
    ranges = ",".join(["1-4000"] * 300)
    (rules := tmp_path / "rules.toml").write_text(f'format = 1\nvalues.special."{ranges}".a = 1')
    with pytest.raises(tw.LimitError, match="objects="):
        tw.load(samples / "level.map", rules=rules)


def test_a_number_too_long_to_print_is_still_named(tmp_path):
    assert len(quoted(16**9000)) < 60
    with pytest.raises(tw.MapError, match="tile_size"):
        loaded(tmp_path, {"a.toml": f"tile_size = 0x{'f' * 9000}\n{large.TEXT}{large.ROOM}"})


@pytest.mark.parametrize("text", ["0,1\r\r\n2,3\r\r\n", "0.0e+00,1.000e+00\n2.0E0,3e00\n"])
def test_csv_as_scripts_write_it(tmp_path, text):
    world = loaded(tmp_path, {"a.csv": text})
    assert world.start.tilemap.layers[0].cells.tolist() == [[1, 2], [3, 4]]


def test_a_fault_after_blank_lines_keeps_its_line(tmp_path):
    with pytest.raises(tw.MapError, match=r"a\.csv:4: cell \(1, 1\)"):
        loaded(tmp_path, {"a.csv": "0,1\n\n\n2,1.5e0\n"})


def test_objects_are_found_by_their_latest_names():
    things = (tilemap := tw.from_array([[0]])).layers.add(tw.ObjectLayer())
    first, second = things.add(tw.MapObject("a")), things.add(tw.MapObject("a", id=7))
    assert (tilemap.object("a"), tilemap.object(7)) == (first, second)
    first.name = "b"
    assert (tilemap.object("a"), tilemap.object("b")) == (second, first)
    things.remove(first)
    with pytest.raises(KeyError):
        tilemap.object("b")


def test_a_room_that_failed_to_join_can_join_later(tmp_path):
    *_, last = paths = [write_tmj(tmp_path / f"{name}.tmj", "." * 80) for name in "abc"]
    world = write_world(tmp_path / "all.world", 1280, 16, *(each.name for each in paths))
    actor = tw.Scene(tw.load_world(world)).spawn(at=(20, 10), size=(4, 4))
    whole = last.read_bytes()
    last.write_bytes(whole[:99])
    with pytest.raises(tw.MapError, match=r"c\.tmj"):
        actor.move(2600, 0)
    last.write_bytes(whole)
    actor.move(2600, 0)
    assert actor.room.name == "c"


@pytest.mark.parametrize("value", [float("nan"), "\ud800"])
def test_a_save_that_could_not_be_saved_again_is_refused(samples, tmp_path, value):
    fields = json.loads((samples / "game.save").read_bytes()) | {"data": {"a": value}}
    (path := tmp_path / "game.save").write_text(json.dumps(fields))
    with pytest.raises(tw.MapError, match=r"damaged|surrogate"):
        tw.Scene(tw.load_world(samples / "text.toml")).restore(path)


@pytest.mark.parametrize("opcode", ["push", "launch"])
def test_a_wild_push_is_held_to_a_speed_that_can_be_saved(tmp_path, opcode):
    tilemap = tw.from_array([[0, 1, 1]])
    tilemap.tilesets[0][1].properties["on_enter"] = f"{opcode} 9e15 0"
    scene = tw.Scene(tilemap)
    (hero := scene.spawn(at=(8, 12), size=(4, 4))).move(16, 0)
    scene.update(0)
    scene.save(tmp_path / "game.save")
    scene.update(16)
    assert hero.rect.right == 48


def test_an_image_with_an_overlong_name_is_still_referred_to(tmp_path):
    world = loaded(tmp_path, editors.tmx({"tiles.png": (name := "a" * 300)}))
    tw.save(world, tmp_path / "out.tmj")
    assert tw.load(tmp_path / "out.tmj").tilesets[0].image_name == name
