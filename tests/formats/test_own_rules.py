"""The rules file beside a map, and writing rules."""

import tomllib
import zipfile

import pytest

import tilewright as tw
from tests.guess.maps import FIELD, LEDGES, box, layer, objects, write_map
from tilewright.cli import main

MINE = "format = 1\n[map]\nmine = 1  # Keep this.\n"


@pytest.fixture
def path(tmp_path):
    return write_map(tmp_path, layer("Terrain", LEDGES), objects("things", box("Start", 1, 5)))


def test_load_finds_the_maps_own_rules_unless_told_otherwise(path, tmp_path):
    (tmp_path / "map.tmx.rules.toml").write_text(MINE)
    (other := tmp_path / "other.toml").write_text("format = 1\n[map]\nother = 1")
    assert tw.load(path).properties == {"mine": 1}
    assert tw.load(path, rules=False).properties == {}
    assert tw.load(path, rules=other).properties == {"other": 1}


def test_commands_find_them(path, capsys):
    tw.rules_path(path).write_text("format = 1\nnonsense = 1")
    assert main(["check", str(path)]) == 1
    assert "map.tmx.rules.toml:2" in capsys.readouterr().out
    assert main(["check", str(path), "--no-rules"]) == 0


def test_the_map_behind_a_door_has_its_own(path, tmp_path):
    tw.rules_path(path).write_text(MINE)
    cave = write_map(tmp_path, layer("floor", FIELD), name="cave.tmx")
    tw.save_rules(tw.rules_path(cave), [tw.Rule(("map",), {"deep": True})])
    scene = tw.Scene(tw.load(path))
    scene.warp(hero := scene.spawn(None, size=(2, 2)), (1, 1), map="cave.tmx")
    assert hero.room.tilemap.properties == {"deep": True}


def test_they_are_found_in_an_archive(path, tmp_path):
    with zipfile.ZipFile(archive := tmp_path / "pack.zip", "w") as packed:
        packed.write(path, "map.tmx")
        packed.writestr("map.tmx.rules.toml", MINE)
    assert tw.load(archive).properties == tw.load(archive / "map.tmx").properties == {"mine": 1}
    tw.save_rules(tw.rules_path(archive), [tw.Rule(("map",), {"outer": 1})])
    assert tw.load(archive).properties == {"outer": 1}


def test_they_stay_inside_the_root(tmp_path):
    (inner := tmp_path / "maps").mkdir()
    path = write_map(inner, layer("floor", FIELD))
    (tmp_path / "elsewhere.toml").write_text(MINE)
    try:
        tw.rules_path(path).symlink_to(tmp_path / "elsewhere.toml")
    except OSError:
        pytest.skip("needs symbolic links")
    with pytest.raises(tw.MapError, match="outside the root"):
        tw.load(path, root=inner)


@pytest.mark.parametrize("command", [["play", "--trace"], ["convert"]])
def test_no_command_writes_over_them(path, command, capsys):
    (rules := tw.rules_path(path)).write_text(MINE)
    assert main([command[0], str(path), *command[1:], str(rules)]) == 1
    assert "is an input" in capsys.readouterr().err
    assert rules.read_text() == MINE


def test_guess_replaces_only_its_own_untouched_work(path):
    rules = tw.rules_path(path)
    assert main(["guess", str(path)]) == 0
    assert tw.Scene(tw.load(path)).movement == "platform"
    assert main(["guess", str(path), "--movement", "walk"]) == 0
    assert tw.Scene(tw.load(path)).movement == "walk"
    rules.write_text(edited := rules.read_text() + "# Mine.\n")
    assert main(["guess", str(path)]) == 1
    assert rules.read_text() == edited
    assert main(["guess", str(path), "--force"]) == 0
    assert "Mine" not in rules.read_text()


@pytest.mark.parametrize("name", ["map.tmx", "sheet.png"])
def test_guess_never_replaces_an_input(path, name):
    before = path.with_name(name).read_bytes()
    assert main(["guess", str(path), "-o", str(path.with_name(name)), "--force"]) == 1
    assert path.with_name(name).read_bytes() == before


def test_a_start_by_rule_beats_the_maps_own_and_survives_saving(path):
    tw.save_rules(tw.rules_path(path), [tw.Rule(("start",), {"cell": [8, 2]})])
    tw.save(tw.load(path), path)
    tilemap = tw.load(path)
    assert tw.start_of(tilemap).rect.topleft == (128, 32)
    assert [each.name for each in tilemap.layers] == ["Terrain", "things", "start"]


def test_no_wildcard_matches_an_id(path):
    tw.rules_path(path).write_text('format = 1\n[objects]\n"*1".a = 1\n"#1".b = 1')
    assert tw.load(path).object("Start").properties == {"b": 1}


@pytest.mark.parametrize(
    "old",
    [
        "[layers]\nTerrain.solid = false\nTerrain.mine = 1",
        "[layers]\nTerrain = { solid = false, mine = 1 }",
        "[layers.Terrain]\nsolid = false\nmine = 1",
        "[layers.Terrain]\nmine = 1\n[map]\n[layers.other]",
        "layers.Terrain.mine = 1",
        "layers = { Terrain = { mine = 1 } }",
        "layers.other.a = 1\nlayers.Terrain.mine = 1\nmap.movement = 'walk'\nstart.cell = [0, 0]",
        "map = { movement = 'walk' }\nstart = { cell = [0, 0] }\n[layers]\nTerrain.mine = 1",
        "[layers]\nTerrain.mine = 1\n[start]\nobject = 'x'\nroom = 'y'\n[tiles.sheet]\n7.a = 1",
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_saving_adds_to_a_file_however_it_is_laid_out(tmp_path, old, newline):
    text = f"format = 1\n# Keep this.\n{old}"
    (file := tmp_path / "r.toml").write_text(text, "utf-8-sig", newline=newline)
    rules = [
        tw.Rule(("layers", "Terrain"), {"solid": True}, "a\nreason"),
        tw.Rule(("layers", "New one"), {"solid": True}, "a reason"),
        tw.Rule(("tiles", "sheet", "1-2"), {"solid": False}, "a reason"),
        tw.Rule(("map",), {"movement": "platform"}, "a reason"),
        tw.Rule(("start",), {"cell": [1, 2]}, "a reason"),
    ]
    tw.save_rules(file, rules)
    wanted = tomllib.loads(text) | {"map": {"movement": "platform"}, "start": {"cell": [1, 2]}}
    wanted["layers"] |= {"Terrain": {"solid": True, "mine": 1}, "New one": {"solid": True}}
    wanted.setdefault("tiles", {}).setdefault("sheet", {})["1-2"] = {"solid": False}
    assert tomllib.loads(file.read_text("utf-8")) == wanted
    assert "# Keep this." in file.read_text("utf-8")


def test_saving_leaves_a_file_that_holds_no_rules(path):
    before = path.read_bytes()
    with pytest.raises(tw.MapError):
        tw.save_rules(path, [tw.Rule(("map",), {"a": 1})])
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("rules", "changed"),
    [("[layers]\nTerrain = {solid = true}", "'solid'"), ("[start]\ncell = [3, 1]", "the start")],
)
def test_rules_beside_a_new_map_do_not_change_it_in_silence(path, tmp_path, rules, changed):
    tw.rules_path(out := tmp_path / "out.tmx").write_text(f"format = 1\n{rules}")
    with pytest.raises(tw.MapError, match=f"out.tmx.rules.toml: .* would change .*{changed}"):
        tw.save(tw.load(path), out)
    assert not out.exists()
    assert changed in "".join(tw.save(tw.load(path), out, drop=True))


def test_an_edit_that_the_maps_own_rules_would_undo_is_refused(path):
    tw.rules_path(path).write_text(f"{MINE}[start]\ncell = [3, 1]")
    for _ in range(2):
        tilemap = tw.load(path)
        assert tw.save(tilemap, path) == []
    tilemap.properties["mine"] = 2
    with pytest.raises(tw.MapError, match=r"would change the map's properties \['mine'\]"):
        tw.save(tilemap, path)


def test_rules_beside_a_csv_keep_what_it_cannot_hold(tmp_path):
    path, out = write_map(tmp_path, layer("Terrain", LEDGES)), tmp_path / "out.csv"
    tw.rules_path(path).write_text(MINE)
    with pytest.raises(tw.MapError, match="CSV cannot hold the map's properties"):
        tw.save(tw.load(path), out)
    tw.rules_path(out).write_text(MINE)
    assert tw.save(tw.load(path), out) == []


def test_saving_over_a_map_keeps_the_names_that_its_rules_change(path):
    tilemap = tw.load(path)
    tilemap.properties["ambient"] = "birds.ogg"
    tw.save(tilemap, path)
    tw.rules_path(path).write_text('format = 1\n[rename]\nambient = "sound"')
    with pytest.raises(tw.MapError, match=r"would lose the properties \['ambient'\] of the map"):
        tw.save(tw.load(path), path)
    assert tw.save(tw.load(path, rules=False), path) == []
    assert tw.load(path, rules=False).properties == {"ambient": "birds.ogg"}


def test_no_map_is_saved_under_the_name_of_a_rules_file(path):
    tw.rules_path(path).write_text(MINE)
    assert main(["convert", str(path), str(tw.rules_path(path)), "--no-rules", "--drop"]) == 1
    assert tw.rules_path(path).read_text() == MINE
