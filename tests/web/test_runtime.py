"""Getting Pyodide, from a local server that stands in for its release."""

import gzip
import http.server
import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.web.browsing import serving
from tests.web.sites import packages_of, sha256, write, zipped
from tilewright import MapError
from tilewright.cli import main
from tilewright.web import runtime
from tilewright.web.download import Pin

WHEEL = "pygame-ce-9.0-py3-none-any.whl"


@pytest.fixture
def release(mock_runtime, monkeypatch):
    """The mock runtime, served. `reply` may be replaced."""
    state = SimpleNamespace(asked=[], reply=lambda data: (data, {"Content-Length": len(data)}))

    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_GET(self):
            state.asked.append(self.path[1:])
            if not (file := mock_runtime / self.path[1:]).is_file():
                return super().do_GET()
            data, headers = state.reply(file.read_bytes())
            self.send_response(200)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            return self.wfile.write(data)

        def log_message(self, *arguments):
            pass

    with serving(mock_runtime, Handler) as state.url:
        monkeypatch.setattr(runtime, "RELEASE_URL", state.url)
        yield state


def cache():
    return sorted(path.name for path in runtime.cache_folder().glob("*"))


def test_only_what_is_needed_is_downloaded_and_only_once(release, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write("jam", {"game.py": "import pygame"})
    assert main(["web", "jam/game.py"]) == 0
    assert WHEEL in capsys.readouterr().err
    assert sorted(release.asked) == cache() == sorted([*runtime.CORE, WHEEL])
    release.asked.clear()
    assert main(["web", "jam/game.py"]) == 0
    assert (release.asked, capsys.readouterr().err) == ([], "")
    assert "pygame" in packages_of()


def test_progress_is_told(release, mock_runtime):
    told = []
    runtime.Runtime(progress=lambda *each: told.append(each))
    size = (mock_runtime / runtime.LOCK).stat().st_size
    assert told[-1] == (runtime.LOCK, size, size)


def test_a_server_may_compress(release):
    release.reply = lambda data: (gzip.compress(data), {"Content-Encoding": "gzip"})
    assert runtime.Runtime().core_file("pyodide.mjs") == b"pyodide.mjs"


def test_a_damaged_file_in_the_cache_is_downloaded_again(release):
    good = runtime.Runtime().package_file("pygame-ce")
    (runtime.cache_folder() / WHEEL).write_bytes(good[:-1])
    assert runtime.Runtime().package_file("pygame-ce") == good
    assert release.asked.count(WHEEL) == 2


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (lambda data: (b"Sign in", {}), "does not have its pinned hash"),
        (lambda data: (data[:5], {"Content-Length": len(data)}), "connection was cut"),
        (lambda data: (data, {"Content-Encoding": "gzip"}), "cannot download"),
    ],
)
def test_a_bad_download_is_refused_and_not_kept(release, reply, said):
    pyodide = runtime.Runtime()
    release.reply = reply
    with pytest.raises(MapError, match=said):
        pyodide.package_file("pygame-ce")
    assert cache() == [runtime.LOCK]


def test_a_missing_file_is_named(release, mock_runtime):
    (mock_runtime / WHEEL).unlink()
    with pytest.raises(MapError, match=f"cannot download {WHEEL}"):
        runtime.Runtime().package_file("pygame-ce")


def test_with_no_network_it_says_what_to_do(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write("jam", {"game.py": ""})
    assert main(["web", "jam/game.py"]) == 1
    said = capsys.readouterr().err
    assert "connect to the internet" in said
    assert "--runtime" in said
    assert not Path("site").exists()


def test_a_wheel_that_replaces_pyodides_comes_through_pip(release, mock_runtime, monkeypatch):
    name = "msgspec-10.0-cp314-cp314-pyemscripten_2026_0_wasm32.whl"
    about = {"METADATA": "Metadata-Version: 2.1\nName: msgspec\nVersion: 10.0"}
    about |= {"WHEEL": "Wheel-Version: 1.0"}
    wheel = zipped({f"msgspec-10.0.dist-info/{each}": text for each, text in about.items()})
    monkeypatch.setitem(runtime.REPLACEMENTS, ("msgspec", "9.0"), Pin(name, sha256(wheel)))
    monkeypatch.setenv("PIP_INDEX_URL", f"{release.url}index/")
    with pytest.raises(MapError, match=f"cannot download {name}.*--runtime"):
        runtime.Runtime(mock_runtime).package_file("msgspec")
    (mock_runtime / "index" / "msgspec").mkdir(parents=True)
    (mock_runtime / "index" / "msgspec" / name).write_bytes(wheel)
    assert runtime.Runtime(mock_runtime).package_file("msgspec") == wheel
    assert cache() == [name]


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        (runtime.LOCK, None, "cannot be read"),
        (runtime.LOCK, "[]", "not Pyodide's lock file"),
        (
            runtime.LOCK,
            json.dumps({"info": {"abi_version": "2025_0", "python": "3.13.2"}, "packages": {}}),
            "ABI 2025_0",
        ),
        ("pyodide.asm.wasm", None, "pyodide.asm.wasm cannot be read"),
        ("python_stdlib.zip", "cut short", "damaged"),
        (WHEEL, None, "Pyodide with its packages"),
        (WHEEL, "cut short", "damaged"),
    ],
)
def test_a_wrong_runtime_folder_is_one_message(web, mock_runtime, name, text, said):
    (mock_runtime / name).unlink() if text is None else (mock_runtime / name).write_text(text)
    write("jam", {"game.py": "import pygame"})
    assert said in web("jam/game.py", status=1)
