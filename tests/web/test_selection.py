"""What is published of a game's folder, and what never is."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

import tilewright as tw
from tests.places import ROOT
from tests.web.sites import archive_of, published, settings_of, write, zipped

STARTER = ROOT / "src" / "tilewright" / "starter"
GAME = {"game.py": "", "art/hero.png": ""}
KEY = "-----BEGIN OPENSSH PRIVATE" + " KEY-----\nabcd"
TOKEN = "ghp_" + "a" * 36
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def git(*arguments):
    subprocess.run(["git", *arguments], check=True, capture_output=True)


def link(name, target):
    try:
        Path(name).symlink_to(target)
    except OSError:
        pytest.skip("needs symbolic links")


def starter(folder):
    shutil.copytree(STARTER, folder, ignore=shutil.ignore_patterns("__pycache__"))
    Path(folder, "game.py").write_text("")


def move_ground_image(to):
    Path(to).parent.mkdir(exist_ok=True)
    Path("jam/ground.png").rename(to)
    tileset = Path("jam/ground.tsx")
    tileset.write_text(tileset.read_text().replace("ground.png", f"../{to}"))


def test_private_files_are_left_out_and_both_kinds_are_listed(web):
    private = {".env": "", ".ssh/id": "", "art/.token": "", "env/pyvenv.cfg": "", "env/x.py": ""}
    private |= {"conda/conda-meta/x": "", "__pycache__/a.pyc": "", "game.py~": "", "prod.env": ""}
    private |= {"id_rsa": KEY, "a.SAV": "", "saves/1.json": ""}
    private |= {"art/SaveGame_2.dat": ""}
    write("jam", GAME | private)
    tw.Scene(tw.load(STARTER / "meadow.tmx")).save("jam/slot.json")
    said = web("jam/game.py")
    assert published() == set(GAME)
    assert "game/saves" in archive_of("game")  # The game may write there.
    for line in "art/hero.png", "a virtual environment: conda/, env/", "saves/1.json, slot.json":
        assert line in said


def test_secrets_are_known_by_what_they_hold(web):
    private = {"chain.crt": "x" * 4000 + KEY, "pgp.asc": KEY.replace("KEY-", "KEY BLOCK-")}
    private |= {"cloud.json": json.dumps({"key": KEY}), "config.py": f"TOKEN = {TOKEN!r}"}
    write("jam", GAME | private | {"butler_creds": "", "pem.py": f"START = {KEY[:-5]!r}"})
    Path("jam/backup.zip").write_bytes(zipped({"jam/.env": ""}))
    Path("jam/art.zip").write_bytes(zipped({"a.png": "", ".DS_Store": ""}))
    web("jam/game.py")
    assert published() == {*GAME, "pem.py", "art.zip"}


@pytest.mark.parametrize("file", ["game.py", "config.py"])
def test_code_that_holds_a_token_stops_the_command(web, file):
    write("jam", {"game.py": "import config", "config.py": ""} | {file: f"TOKEN = {TOKEN!r}"})
    assert f"--include {file}" in web("jam/game.py", status=1)
    web("jam/game.py", "--include", file)
    assert file in published()


def test_what_tools_leave_among_the_games_files_is_left_out(web):
    names = ["pyvenv.cfg", "bin/activate", "lib/python3.14/site-packages/x.py", "Scripts/pip"]
    names += ["game.tiled-session", "crash.log", "build/game/Analysis-00.toc", "build/game/x.txt"]
    names += ["dist/game/_internal/base_library.zip", "player_save.json", "savegame.sqlite"]
    write("jam", GAME | dict.fromkeys(names, ""))
    web("jam/game.py")
    assert published() == set(GAME)


@needs_git
def test_rules_above_the_game_count_before_there_is_a_repository(web):
    write("jam", {".gitignore": "token.txt", "src/game.py": "", "src/token.txt": ""})
    web("jam/src/game.py")
    assert published() == {"game.py"}


def test_code_and_art_about_saving_are_not_saves(web):
    write("jam", files := {"game.py": "import saves.slots", "saves/slots.py": ""})
    write("jam", more := {"save.png": "", "ui/save/icon.png": "", "save_room.json": ""})
    web("jam/game.py")
    assert published() == {*files, *more}


@needs_git
@pytest.mark.parametrize("repository", [None, "jam", "."])
def test_what_git_ignores_is_left_out_with_or_without_a_repository(web, repository):
    write("jam", GAME | {"notes.txt": "", "art/a.psd": "", "art/keep.psd": "", "raw/é b.wav": ""})
    write("jam", {".gitignore": "*.psd\nraw/\n", "art/.gitignore": "!keep.psd"})
    write(".", {".gitconfig": f"[core]\nexcludesFile={Path('mine').absolute().as_posix()}"})
    write(".", {"mine": "notes.txt"})
    if repository:
        git("init", repository)
    assert "ignored by git: art/a.psd, notes.txt, raw/" in web("jam/game.py")
    assert published() == {*GAME, "art/keep.psd"}


@needs_git
def test_a_file_that_was_added_by_force_is_not_ignored(web):
    write("jam", GAME | {".gitignore": "*.png"})
    git("init", "jam")
    git("-C", "jam", "add", "-f", "art/hero.png")
    web("jam/game.py")
    assert published() == set(GAME)


@needs_git
@pytest.mark.parametrize(("rules", "more"), [("jam/\ntoken.txt", ()), ("*", ["token.txt"])])
def test_a_game_in_an_ignored_folder_is_still_published(web, rules, more):
    git("init")
    write(".", {".gitignore": rules})
    write("jam", GAME | {".gitignore": "own.txt", "own.txt": "", "token.txt": ""})
    web("jam/game.py")
    assert published() == {*GAME, *more}


@needs_git
def test_a_repository_within_the_game_has_its_own_rules(web):
    write("jam", GAME | {"art/.gitignore": "*.psd", "art/a.psd": ""})
    git("init", "jam")
    git("init", "jam/art")
    web("jam/game.py")
    assert published() == set(GAME)


def test_rules_that_cannot_be_applied_stop_the_command(web, monkeypatch):
    write("jam", GAME | {".gitignore": "token.txt", "token.txt": ""})
    monkeypatch.setenv("PATH", "")
    assert "Install git" in web("jam/game.py", status=1)
    assert not Path("site").exists()
    web("jam/game.py", "--no-git", "--exclude", "token.*")
    assert published() == set(GAME)


def test_a_link_is_followed_only_to_what_would_be_published(web):
    write(".", {"private/diary.txt": ""})
    write("jam", GAME | {".env": "", ".hidden/x.txt": ""})
    links = {"out": "../private", "out.txt": "../private/diary.txt", "env.txt": ".env"}
    links |= {"x.txt": ".hidden/x.txt", "art/up": "..", "gone": "nothing", "self": "self"}
    for name, target in (links | {"sprites": "art", "hero.png": "art/hero.png"}).items():
        link(f"jam/{name}", target)
    assert "a link that leads outside: out/, out.txt" in web("jam/game.py")
    assert published() == {*GAME, "hero.png", "sprites/hero.png"}


@needs_git
def test_a_game_reached_through_a_link_keeps_its_rules(web):
    write("jam", GAME | {".gitignore": "token.txt", "token.txt": ""})
    link("jam/alias.txt", "token.txt")
    link("shortcut", "jam")
    web("shortcut/game.py")
    assert published() == set(GAME)


def test_earlier_sites_are_not_bundled_again(web):
    write(".", GAME | {"site/CNAME": ""})
    for output in "old", "old.zip", "site", "site":
        web("game.py", "-o", output, "--exclude", "CNAME" if output != "site" else "nothing")
    assert published() == set(GAME)


@needs_git
def test_the_user_may_include_and_exclude(web):
    more = {"build/levels/1.bin": "", "build/log": "", "music/a.ogg": "", "music/.token": ""}
    write("jam", GAME | more | {".gitignore": "build\nmusic", "demo.save": "", "todo.txt": ""})
    including = "--include", "build/levels", "--include", "music/", "--include", "*.save"
    web("jam/game.py", *including, "--exclude", "todo.txt")
    assert published() == {*GAME, "build/levels/1.bin", "music/a.ogg", "demo.save"}


@pytest.mark.parametrize("game", ["game.py", "meadow.tmx"])
def test_what_a_map_needs_from_outside_comes_along_and_nothing_beside_it(web, game):
    starter("jam")
    move_ground_image("art/ground.png")
    write(".", {"art/unused.png": "", "jam/notes.txt": ""})
    assert "../art/ground.png" in web(f"jam/{game}")
    assert {"art/ground.png", "jam/meadow.tmx", "jam/game.tiled-project"} <= published()
    assert "art/unused.png" not in published()
    assert ("jam/notes.txt" in published()) == (game == "game.py")
    assert settings_of()["folder"] == "/game/jam"


def test_a_map_cannot_publish_a_private_file(web):
    starter("jam")
    move_ground_image(".private/ground.png")
    assert "--include ../.private/ground.png" in web("jam/game.py")
    assert not any("ground.png" in name for name in published())
    assert "hidden" in web("jam/meadow.tmx", status=1)
    web("jam/meadow.tmx", "--include", "../.private/ground.png")
    assert ".private/ground.png" in published()


def test_a_hidden_folder_above_the_game_hides_nothing(web):
    starter(".games/jam")
    web(".games/jam/meadow.tmx")
    assert "ground.png" in published()


def test_the_games_folder_may_be_above_its_script(web):
    write("jam", {"src/main.py": "", "art/hero.png": ""})
    web("jam/src/main.py", "--folder", "jam")
    assert published() == {"src/main.py", "art/hero.png"}
    assert (settings_of()["script"], settings_of()["title"]) == ("/game/src/main.py", "jam")


def test_an_absolute_path_is_warned_of(web):
    write("jam", GAME | {"game.py": f"open({str(Path('jam/art/hero.png').absolute())!r})"})
    assert "absolute path" in web("jam/game.py")


def test_a_path_in_the_authors_home_is_warned_of(web, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: Path("/home/ada"))
    write("jam", GAME | {"recent.json": '["/home/ada/taxes.txt"]'})
    assert "/home/ada/ is an absolute path" in web("jam/game.py")
