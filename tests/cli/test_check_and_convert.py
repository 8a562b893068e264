import json

from tests.sheets import KEEP, mage, write, write_sheet
from tilewright.cli import main


def run(capsys, *arguments):
    return main(list(map(str, arguments))), *capsys.readouterr()


def test_check_reports_on_every_file(tmp_path, capsys):
    good, bad = write(tmp_path / "good.toml", KEEP), write(tmp_path / "bad.csv", "1,\x1b\n1,y")
    assert run(capsys, "check", good) == (0, "No problems in 1 file.\n", "")
    status, out, err = run(capsys, "check", good, bad, tmp_path / "gone.tmx")
    assert (status, out.count("\n"), err) == (1, 3, "tilewright: 3 problems in 3 files.\n")
    assert "\x1b" not in out
    status, out, _ = run(capsys, "check", bad, "--json")
    found = [(each["file"], each["line"], each["where"]) for each in json.loads(out)]
    assert (status, found) == (1, [(str(bad), 1, "cell (1, 0)"), (str(bad), 2, "cell (1, 1)")])


def test_convert_refuses_then_drops(tmp_path, capsys):
    level, out = write(tmp_path / "level.map", mage([[1, 0]], [[0, 7]])), tmp_path / "out.csv"
    status, _, err = run(capsys, "convert", level, out)
    assert (status, "layer 'special'" in err, out.exists()) == (1, True, False)
    status, said, _ = run(capsys, "convert", level, out, "--drop")
    assert (status, "Left out layer 'special'" in said, out.read_text()) == (0, True, "0,-1\n")
    assert run(capsys, "convert", level, tmp_path / "out.doc")[0] == 2
    assert run(capsys, "convert", level, out, "--tile-size", "0")[0] == 2


def test_convert_upgrades_and_info_lists_the_rules(tmp_path, capsys):
    level, out = write(tmp_path / "level.map", mage([[1, 0]], [[7, 0]])), tmp_path / "out.map"
    rules = write(tmp_path / "rules.toml", "format = 1\nvalues.special.7.lift = true")
    options = "--rules", rules, "--sheet", write_sheet(tmp_path)["sheet"], "--tile-size", "4x4"
    assert run(capsys, "convert", level, out, "--upgrade", *options)[0] == 0
    assert out.read_bytes() == mage([[1, 0]], [[7, 0]], [[2, 0]])
    assert "value 7 of layer 'special'  lift" in run(capsys, "info", out, *options)[1]
    summary = json.loads(run(capsys, "info", out, "--json", *options)[1])
    assert (summary["tile_size"], summary["inferred"][-1]["word"]) == ([4, 4], "lift")


def test_check_says_what_a_picture_needs(tmp_path, capsys):
    status, out, _ = run(capsys, "check", write_sheet(tmp_path)["sheet"])
    assert (status, "add --target" in out) == (1, True)
