import pytest

from tests.examples import plans
from tests.examples.playing import play
from tilewright.cli import main


def test_the_new_game_is_sound_and_can_be_won(tmp_path, capsys):
    folder = tmp_path / "games" / "my game"
    assert main(["new", str(folder)]) == 0
    assert "python game.py" in capsys.readouterr().out
    assert (folder / "game.tiled-project").is_file()
    assert main(["check", str(folder / "meadow.tmx")]) == 0
    play(folder / "game.py", plans.starter)


def test_a_fresh_repository_counts_as_empty(tmp_path):
    (tmp_path / ".git").mkdir()
    assert main(["new", str(tmp_path)]) == 0
    assert (tmp_path / "game.py").is_file()


@pytest.mark.parametrize("name", ["game.py", "notes.txt"])
def test_a_folder_in_use_is_left_alone(name, tmp_path, capsys):
    (tmp_path / name).write_text("mine")
    assert main(["new", str(tmp_path)]) == 1
    assert name in capsys.readouterr().err
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [(name, "mine")]


@pytest.mark.parametrize("name", ["file", "file/game"])
def test_a_file_in_the_way_is_one_message(name, tmp_path, capsys):
    (tmp_path / "file").write_text("mine")
    assert main(["new", str(tmp_path / name)]) == 1
    assert "cannot make the folder" in capsys.readouterr().err
    assert (tmp_path / "file").read_text() == "mine"
