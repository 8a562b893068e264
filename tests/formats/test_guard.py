"""No writer replaces a file that it read, or that the map refers to."""

import copy
import json
import os
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest

import tilewright as tw
from tests.sheets import KEEP, tmx, tmx_layer, write, write_sheet
from tilewright.cli import main
from tilewright.formats.guard import Guard
from tilewright.formats.writing import write_files

GROUND = tmx_layer("ground", "1,2,3")


def said(**values):
    listed = (f'<property name="{name}" {value}/>' for name, value in values.items())
    return f"<properties>{''.join(listed)}</properties>"


def thing(body="", more=""):
    return f'<objectgroup name="o"><object id="1" x="0" y="0" {more}>{body}</object></objectgroup>'


def write_world(path, *maps):
    listed = [{"fileName": name, "x": 12 * at, "y": 0} for at, name in enumerate(maps)]
    return write(Path(path), json.dumps({"type": "world", "maps": listed}))


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_sheet(tmp_path)
    write(Path("inn.png"), Path("sheet.png").read_bytes())
    write(Path("town.tmx"), tmx(GROUND))
    write(Path("inn.tmx"), tmx(GROUND, image="inn.png"))
    write_world("all.world", "town.tmx", "inn.tmx")


def assert_refused(line, capsys, cause="is an input"):
    before = snapshot()
    assert main(line.split()) == 1
    assert cause in capsys.readouterr().err
    assert snapshot() == before


@pytest.mark.parametrize(
    "line",
    [
        "render town.tmx -o sheet.png",
        "render town.tmx -o ./nowhere/../SHEET.png",
        "render all.world --level town -o inn.png",
        "render pond.csv --sheet sheet.png --tile-size 4 -o sheet.png",
        "play town.tmx --screenshot sheet.png",
        "play town.tmx --trace town.tmx",
        "play town.tmx --keys walk.txt --trace walk.txt",
        "play town.tmx --hero inn.png --screenshot inn.png",
        "play pack.zip --trace pack.zip",
        "convert pond.csv pond.toml --rules pond.toml",
        "convert all.world town.tmx --level inn",
        "convert all.world town.tmx --level inn --drop",
        "terrain sheet.png -o sheet.png",
    ],
)
def test_a_command_spares_its_inputs(line, capsys):
    write(Path("walk.txt"), "right\n")
    write(Path("pond.csv"), "0,1\n")
    write(Path("pond.toml"), 'format = 1\nsheet = "sheet.png"\ntile_size = 4\n')
    with zipfile.ZipFile("pack.zip", "w") as pack:
        pack.write("town.tmx")
        pack.write("sheet.png")
    assert_refused(line, capsys)


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_links_count(link, capsys):
    try:
        link("sheet.png", "alias.png")
    except OSError:
        pytest.skip("this file system has no such links")
    assert_refused("render town.tmx -o alias.png", capsys)
    write(Path("town.tmx"), tmx(GROUND, image="alias.png"))
    assert_refused("render town.tmx -o sheet.png", capsys)


def test_two_outputs_of_one_name(capsys):
    assert_refused("play town.tmx --trace a.png --screenshot A.png", capsys, "two outputs")


@pytest.mark.parametrize(
    "body",
    [
        '<imagelayer name="sky" visible="0"><image source="inn.png"/></imagelayer>',
        said(portrait='type="file" value="INN.png"'),
        thing(said(on_enter='value="say hi; warp map=inn.tmx at=1,0"')),
        thing(said(on_enter='value="warp map=$to"', to='value="inn.tmx"')),
        thing(said(on_enter='value="warp map=$to"', to='type="file" value="hall.tmx"')),
        thing(said(on_use="value=\"warp map='hall.tmx'\"")),
    ],
)
def test_what_a_map_only_refers_to(body, capsys):
    doors = said(on_enter='value="warp map=town.tmx"', on_use='value="warp map=inn.tmx"')
    write(Path("hall.tmx"), tmx(GROUND + thing(doors)))
    write(Path("town.tmx"), tmx(GROUND + body))
    assert_refused("render town.tmx -o inn.png", capsys)


def test_a_faulty_map_behind_a_door_still_needs_its_sheet(capsys):
    write(Path("inn.tmx"), tmx(tmx_layer("ground", "1,99,3"), image="inn.png"))
    write(Path("town.tmx"), tmx(GROUND + thing(said(on_enter='value="warp map=inn.tmx"'))))
    assert_refused("render town.tmx -o inn.png", capsys)


def test_templates_and_projects_are_inputs():
    write(Path("bat.tx"), '<template><object name="bat"/></template>')
    write(Path("game.tiled-project"), "{}")
    write(Path("town.tmx"), tmx(GROUND + thing(more='template="bat.tx"')))
    guard = Guard(tw.load("town.tmx"))
    assert [name for name in map(str, snapshot()) if not guard.input_at(name)] == [
        name for name in map(str, snapshot()) if name in ("inn.png", "inn.tmx", "all.world")
    ]


def test_the_guard_loads_no_room_of_the_callers_world():
    world = tw.load_world("all.world")
    assert Guard(world).input_at("inn.png") == Path("inn.png").absolute()
    assert not any(room.is_loaded for room in world)


@pytest.mark.parametrize("again", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_copy_knows_its_files(again):
    assert Guard(again(tw.load("all.world"))).input_at("inn.png")


def test_a_map_made_in_code_knows_its_sheet():
    assert Guard(tw.from_array([[0]], "sheet.png", 4)).input_at("sheet.png")


def test_a_named_output_is_replaced_and_a_missing_reference_is_made():
    write(Path("town.tmx"), tmx(GROUND + said(preview='type="file" value="new.png"')))
    assert main(["render", "town.tmx", "-o", "inn.png"]) == 0
    assert main(["render", "town.tmx", "-o", "new.png"]) == 0
    assert Path("inn.png").read_bytes() == Path("new.png").read_bytes()


@pytest.mark.parametrize("file", ["town.tmx", "all.world", "keep.toml"])
def test_a_map_is_saved_over_its_own_file(file):
    write(Path("keep.toml"), KEEP)
    world, names = tw.load_world(file), snapshot().keys()
    layer = world.start.tilemap.layers[0]
    layer[0, 0] = layer[2, 1 if file == "keep.toml" else 0]
    assert tw.save(world, file) == []
    assert np.array_equal(tw.render(tw.load_world(file)), tw.render(world))
    assert snapshot().keys() == names


def test_a_room_is_saved_over_its_own_file():
    assert tw.save(tw.load("all.world", "inn"), "inn.tmx") == []


@pytest.mark.parametrize(("file", "level"), [("keep.toml", "hall"), ("all.world", "inn")])
def test_one_level_does_not_replace_all(file, level, capsys):
    write(Path("keep.toml"), KEEP)
    assert_refused(f"convert {file} {file} --level {level}", capsys, "would lose room")
    assert main(["convert", file, file, "--level", level, "--drop"]) == 0
    assert list(tw.load_world(file).rooms) == [level]


def test_comments_are_not_lost_unasked(capsys):
    write(Path("keep.toml"), f"# Mine.\n{KEEP}")
    assert_refused("convert keep.toml keep.toml", capsys, "would lose the comments")


def test_a_file_does_not_change_its_format(capsys):
    write_world("all.json", "town.tmx")
    assert_refused("convert all.json all.json --drop", capsys)


def test_a_world_replaces_only_the_rooms_that_it_wrote():
    keep = tw.load_world(write(Path("keep.toml"), KEEP))
    mine = write(Path("hall.tmx"), tmx(GROUND)).read_bytes()
    write_world("keep.world", "hall.tmx")
    tw.save(keep, "keep.world")
    first = snapshot()
    assert first[Path("hall.tmx")] == mine
    tw.save(keep, "keep.world")
    assert snapshot() == first
    edited = write(Path("gallery.tmx"), first[Path("gallery.tmx")] + b"<!-- Mine. -->").read_bytes()
    tw.save(keep, "keep.world")
    assert Path("gallery.tmx").read_bytes() == edited


def test_another_world_does_not_rewrite_the_rooms_that_were_read():
    write_world("other.world", "town.tmx", "inn.tmx")
    before = Path("town.tmx").read_bytes()
    tw.save(tw.load_world("all.world"), "other.world")
    assert Path("town.tmx").read_bytes() == before


@pytest.mark.parametrize(("owner", "step"), [(os, "fsync"), (Path, "replace")])
def test_a_failure_leaves_the_old_set(owner, step, monkeypatch):
    real, calls, before = getattr(owner, step), [], snapshot()

    def third_fails(*arguments):
        calls.append(arguments)
        if len(calls) == 3:
            raise OSError(28, "No space left on device")
        return real(*arguments)

    monkeypatch.setattr(owner, step, third_fails)
    files = dict.fromkeys(map(Path, ["town.tmx", "new.tmx", "inn.tmx"]), b"new")
    with pytest.raises(tw.MapError, match="No space left"):
        write_files(files, remove=[Path("all.world")])
    assert snapshot() == before


def test_a_failed_new_leaves_nothing(monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert main(["new", "games/first"]) == 1
    assert not Path("games").exists()
