import json
import os
import subprocess
import sys

import PIL.Image
import pytest

import tilewright as tw
from tests.consoles import art, hardware
from tests.places import DATA
from tilewright.cli import main

MAP = """<map width="2" height="1" tilewidth="16" tileheight="16" orientation="orthogonal">
<tileset firstgid="1" name="t" tilewidth="16" tileheight="16"><image source="art.png"/></tileset>
<layer name="ground" width="2" height="1"><data encoding="csv">1,2</data></layer>
<layer name="roof top" width="2" height="1"><data encoding="csv">0,3</data></layer></map>"""


@pytest.fixture(autouse=True)
def source(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pixels = art.recolored(0, shapes=4, size=8, columns=6, rows=4)
    PIL.Image.fromarray(pixels).save("art.png")
    (tmp_path / "town.tmx").write_text(MAP)
    return pixels


def export(line):
    return main(["export", *line.split()])


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_picture_gives_binaries_sources_and_a_budget(tmp_path, source, capsys):
    assert export("art.png --target snes -o build/snes") == 0
    files = files_in(tmp_path / "build/snes")
    assert set(files) == {
        f"art.{k}" for k in ("tiles", "palette", "map", "h", "c", "inc", "console")
    }
    hardware.assert_shows("snes", files, source)
    assert "32 of 128" in capsys.readouterr().out


def test_options_reach_the_export(tmp_path, capsys):
    line = "town.tmx -t md -o out --per-layer --no-blocks --layout screens --name x --json"
    assert export(f"{line} --backdrop #ff0000 --max-tiles 99") == 0
    files, report = files_in(tmp_path / "out"), json.loads(capsys.readouterr().out)
    assert len(files["x.ground.map"]) == len(files["x.roof_top.map"]) == 2048
    assert files["x.palette"][:2] == b"\x00\x0e"
    assert "x.blocks" not in files
    assert (report["usage"][0]["allowed"], len(report["files"])) == (99, len(files))


def test_a_refusal_writes_only_the_marked_picture(tmp_path, capsys):
    assert export("town.tmx --target gbc -o out") == 1
    (message,) = capsys.readouterr().err.splitlines()
    for part in "town.tmx", "cell (0, 0)", "8 colours", "is 4", "town.problems.png":
        assert part in message
    assert set(files_in(tmp_path / "out")) == {"town.problems.png"}
    assert export("town.tmx --target gba -o out") == 0
    assert "town.problems.png" not in files_in(tmp_path / "out")


@pytest.mark.parametrize(
    "options",
    [
        "-t nes",
        "-t gb --first-palette 1",
        "-t snes --max-tiles 0",
        "-t snes --backdrop red",
        "-t snes --layout tall",
        "-t snes --per-layer --layer ground",
        "-t snes --name a/b",
    ],
)
def test_wrong_calls(tmp_path, options):
    assert export(f"town.tmx -o out {options}") == 2
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("none.png -o out", "none.png does not exist"),
        ("bad.png -o out", "no known format"),
        ("art.png -o town.tmx", "cannot make the folder"),
        ("art.png -o out --layer ground", "has no layers"),
        ("town.tmx -o out --level attic", "no level 'attic'"),
        ("town.inc -o .", "which is an input"),
    ],
)
def test_bad_input(tmp_path, capsys, line, cause):
    (tmp_path / "bad.png").write_text("not a picture")
    (tmp_path / "town.inc").write_text(MAP)
    assert export(f"{line} -t snes") == 1
    assert cause in capsys.readouterr().err
    assert (tmp_path / "town.inc").read_text() == MAP


@pytest.mark.slow
def test_every_run_writes_the_same_bytes_without_pygame(tmp_path):
    PIL.Image.fromarray(art.planted(0)).save("art.png")
    code = "import sys; from tilewright.cli import main; main(); assert 'pygame' not in sys.modules"
    for seed in "12":
        command = [sys.executable, "-c", code, "export", "art.png", "-t", "snes", "-o", seed]
        subprocess.run(command, check=True, env=os.environ | {"PYTHONHASHSEED": seed})
    assert files_in(tmp_path / "1") == files_in(tmp_path / "2")


@pytest.mark.parametrize(("target", "file"), [("packed", "town.packed"), ("snes", "town.console")])
def test_other_commands_open_an_export(tmp_path, target, file):
    assert export(f"town.tmx -t {target} -o out") == 0
    assert main(["render", f"out/{file}", "-o", "again.png"]) == 0
    assert main(["check", f"out/{file}"]) == 0
    assert tw.render(tw.load(f"out/{file}")).shape == tw.render(tw.load("town.tmx")).shape


def test_a_text_map_gives_a_tape(tmp_path, capsys):
    assert main(["export", str(DATA / "spectrum" / "crypt.toml"), "-t", "spectrum", "-o", "."]) == 0
    assert {"crypt.tap", "crypt.scr", "crypt.tomb.scr", "crypt.map"} <= set(files_in(tmp_path))
    assert "packed room bytes" in capsys.readouterr().out


def test_check_gives_the_budget_and_writes_nothing(tmp_path, capsys):
    before = files_in(tmp_path)
    assert main(["check", "town.tmx", "art.png", "--target", "snes"]) == 0
    assert "art.png fits snes.\n  tiles " in capsys.readouterr().out
    assert main(["check", "art.png", "-t", "snes", "--max-palettes", "1", "--json"]) == 1
    printed = json.loads(capsys.readouterr().out)
    assert "cell" in printed["problems"][0]["where"]
    assert [(each["file"], each["fits"]) for each in printed["budgets"]] == [("art.png", False)]
    assert files_in(tmp_path) == before


def test_check_with_a_target_names_a_missing_file_once(capsys):
    assert main(["check", "gone.tmx", "-t", "packed"]) == 1
    assert capsys.readouterr().out.count("does not exist") == 1


@pytest.mark.parametrize("call", ["-t nes", "--still", "-t gb --first-tile 999"])
def test_wrong_calls_of_check(call):
    assert main(["check", "town.tmx", *call.split()]) == 2
