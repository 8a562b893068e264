import json
import os
import subprocess
import sys

import PIL.Image
import pytest

from tests.consoles import art, hardware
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
    assert set(files) == {f"art.{k}" for k in ("tiles", "palette", "map", "h", "inc", "console")}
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
        ("town.inc -o .", "overwrite its own source"),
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
