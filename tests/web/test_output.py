"""Writing the site, and previewing it."""

import http.client
import json
import socket
import threading
import zipfile
from pathlib import Path

import pytest

from tests.web.sites import settings_of, write
from tilewright import MapError
from tilewright.web.server import Preview


@pytest.fixture(autouse=True)
def game(tmp_path):
    write(tmp_path, {"jam/game.py": ""})


def files_in(folder):
    paths = filter(Path.is_file, Path(folder).rglob("*"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def test_a_zip_holds_the_same_site_with_its_page_at_the_top(web):
    for output in "site", "out/game.zip", "out/game.zip":
        web("jam/game.py", "-o", output)
    with zipfile.ZipFile("out/game.zip") as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == files_in("site")
    assert "index.html" in files_in("site")
    assert not any(name[0] in "._" for name in files_in("site"))  # GitHub Pages would drop them.


def test_a_new_site_replaces_the_old_one_and_nothing_else(web):
    write("site", {"CNAME": "mine"})
    web("jam/game.py")
    before, id = files_in("site"), settings_of()["id"]
    write("jam", {"game.py": "pass"})
    web("jam/game.py")
    after = files_in("site")
    assert [name[:5] for name in before.keys() ^ after.keys()] == ["game-", "game-"]
    assert (after["CNAME"], settings_of()["id"]) == (b"mine", id)


@pytest.mark.parametrize("was_ours", [False, True])
@pytest.mark.parametrize(("output", "file"), [("site", "site/index.html"), ("a.zip", "a.zip")])
def test_a_file_of_the_users_is_never_replaced(web, output, file, was_ours):
    web("jam/game.py", "-o", output if was_ours else "elsewhere")
    write(".", {file: "mine"})
    before = files_in(".")
    assert "was not made by" in web("jam/game.py", "-o", output, status=1)
    assert files_in(".") == before


def test_a_zip_that_the_user_added_to_is_not_replaced(web):
    web("jam/game.py", "-o", "a.zip")
    with zipfile.ZipFile("a.zip", "a") as archive:
        archive.writestr("credits.txt", "mine")
    assert "edited since" in web("jam/game.py", "-o", "a.zip", status=1)


def test_a_record_that_names_files_elsewhere_removes_none(web):
    web("jam/game.py")
    record = json.loads((path := Path("site/tilewright-site.json")).read_text())
    Path("copy.html").write_bytes(Path("site/index.html").read_bytes())
    record["files"]["../copy.html"] = record["files"]["index.html"]
    path.write_text(json.dumps(record))
    web("jam/game.py")
    assert Path("copy.html").exists()


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["jam/game.py", "-o", "jam"], 1, "holds the game itself"),
        (["jam/game.py", "-o", "."], 1, "holds the game itself"),
        (["jam/town.tmx", "-o", "."], 1, "holds the game itself"),
        (["jam/game.py", "-o", "jam/game.py"], 1, "cannot make the folder"),
        (["jam/none.py"], 1, "does not exist"),
        (["jam/none.tmx"], 1, "does not exist"),
        (["jam"], 2, "is a folder"),
        (["jam/game.py", "--zoom", "2"], 2, "do not apply to a script"),
        (["jam/game.py", "--port", "80"], 2, "goes with --serve"),
        (["jam/game.py", "--folder", "other"], 2, "must hold"),
    ],
)
def test_a_wrong_call_is_one_message_and_writes_no_site(web, arguments, status, said):
    assert said in web(*arguments, status=status)
    assert files_in(".").keys() - {"jam/tilewright.id"} == {"jam/game.py"}


@pytest.mark.parametrize("folder", ["home", "home/Desktop", "."])
def test_a_folder_of_personal_files_is_not_taken_for_a_games(web, monkeypatch, folder):
    monkeypatch.setattr(Path, "home", lambda: Path("home").absolute())
    write(folder, {"game.py": ""})
    assert "a folder of its own" in web(f"{folder}/game.py", status=1)
    web(f"{folder}/game.py", "--folder", folder)


def test_the_users_text_stays_text(web):
    title = '</title></script><img src=x> $code & "é"'
    web("jam/game.py", "--title", title)
    assert "<img" not in Path("site/index.html").read_text(encoding="utf-8")
    assert settings_of()["title"] == title


def test_serving_alone_writes_nothing_and_listens_on_loopback(web, monkeypatch):
    def stop(server):
        assert server.socket.getsockname()[0] == "127.0.0.1"
        raise KeyboardInterrupt

    monkeypatch.setattr(Preview, "serve_forever", stop)
    assert "Play it at http://127.0.0.1:" in web("jam/game.py", "--serve", "--port", "0")
    assert list(files_in(".")) == ["jam/game.py"]


def test_the_preview_serves_the_site_and_nothing_else():
    def get(path, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", server.port)
        connection.request("GET", path, headers=headers)
        with connection.getresponse() as response:
            response.read()
            connection.close()
            return response.status, response.headers["Location"] or response.headers["Content-Type"]

    with Preview.open({"index.html": b"", "page/main.js": b""}, "my game", 0) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            assert get("/") == (302, "/my%20game/")
            assert get("/my%20game/?x") == (200, "text/html; charset=utf-8")
            assert get("/my%20game/page/main.js") == (200, "text/javascript; charset=utf-8")
            assert get("/my%20game/../jam/game.py")[0] == 404
            assert get("/my%20game/", Host="other.example")[0] == 403
        finally:
            server.shutdown()


def test_a_port_in_use_is_avoided_unless_it_was_asked_for(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        monkeypatch.setattr("tilewright.web.server.USUAL_PORT", port := taken.getsockname()[1])
        with Preview.open({}, "a", None) as server:
            assert server.port != port
        with pytest.raises(MapError, match="--port"):
            Preview.open({}, "a", port)
