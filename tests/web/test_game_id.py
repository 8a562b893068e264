"""The id that leads players to their saves."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.web.sites import published, settings_of, write


@pytest.fixture
def id_of(web):
    write("jam", {"game.py": ""})

    def id_of(script, *options):
        web(script, *options)
        return settings_of()["id"]

    return id_of


def test_the_id_follows_a_game_that_is_moved_and_renamed(id_of):
    first = id_of("jam/game.py")
    Path("jam").rename("moved")
    assert id_of("moved/game.py", "--title", "Moved") == first
    Path("moved/game.py").rename("moved/main.py")
    assert id_of("moved/main.py") == first
    assert published() == {"main.py"}


def test_other_games_have_other_ids_in_the_same_folder_or_at_the_same_path(id_of):
    write("jam", {"other.py": ""})
    ids = [id_of("jam/game.py"), id_of("jam/other.py")]
    assert id_of("jam/game.py") == ids[0]
    Path("jam").rename("last year")
    write("jam", {"game.py": ""})
    assert len({*ids, id_of("jam/game.py")}) == 3


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_clones_agree_even_if_the_file_was_never_committed(id_of):
    def clone(folder, url):
        write(folder, {"game.py": ""})
        for arguments in ["init"], ["remote", "add", "origin", url]:
            subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)
        return id_of(f"{folder}/game.py")

    mine = clone("a", "git@example.invalid:Ada/jam.git")
    assert clone("b", "https://example.invalid/ada/jam") == mine
    assert clone("c", "https://example.invalid/bob/jam") != mine


def test_a_given_id_needs_no_file(id_of):
    assert id_of("jam/game.py", "--id", "mine") == "mine"
    assert not Path("jam/tilewright.id").exists()


def test_a_file_saved_on_windows_is_read(id_of):
    first, path = id_of("jam/game.py"), Path("jam/tilewright.id")
    path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert id_of("jam/game.py") == first


@pytest.mark.parametrize("text", ["", "<<<<<<< HEAD", "format = 2\n[scripts]"])
def test_a_file_that_cannot_be_read_is_never_replaced(web, text):
    write("jam", {"game.py": "", "tilewright.id": text})
    assert "tilewright.id" in web("jam/game.py", status=1)
    assert Path("jam/tilewright.id").read_text() == text
