"""A site holds the packages that its game imports, and no others."""

import importlib
import re
from pathlib import Path

import pytest

from tests.web.sites import archive_of, library_of, packages_of, settings_of, write
from tilewright.web import engine
from tilewright.web.licences import take_licences
from tilewright.web.packages import Package

ENGINES = {"tilewright", "pygame", "numpy", "PIL", "lxml", "msgspec", "tomlkit", "tomli_w"}


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs a package as pip would."""
    monkeypatch.syspath_prepend(home := tmp_path / "installed")

    def install(name, files, requires=()):
        about = f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.5\n"
        about += "".join(f"Requires-Dist: {each}\n" for each in requires)
        info = f"{name}-1.5.dist-info"
        files = files | {f"{info}/METADATA": about, f"{info}/direct_url.json": str(tmp_path)}
        write(home, files | {f"{info}/RECORD": "".join(f"{each},,\n" for each in files)})
        importlib.invalidate_caches()

    return install


def test_a_plain_pygame_game_gets_none_of_the_engines_packages(web):
    write("jam", {"game.py": "import json, pygame.locals\nfrom js import window"})
    web("jam/game.py")
    assert packages_of() == {"pygame", "tilewright"}


@pytest.mark.parametrize(
    ("files", "more"),
    [
        ({}, set()),
        ({"keep.toml": ""}, {"regex"}),
        ({"all.world": ""}, {"regex"}),
        ({"game.py": "import tilewright as tw\ntw.from_array"}, {"regex"}),
    ],
)
def test_the_engine_brings_what_the_games_maps_need(web, files, more):
    write("jam", {"game.py": "import tilewright"} | files)
    web("jam/game.py")
    assert packages_of() == ENGINES | more
    assert [name for name in library_of() if "libkernel" in name] == [
        "tilewright/kernel/libkernel.wasm"
    ]
    assert not any(re.search("/tests/|tilewright/cli/|numpy/random", name) for name in library_of())


def test_a_part_of_python_that_browsers_lack_is_named_with_its_line(web):
    write("jam", {"game.py": "import os\nfrom tkinter import messagebox"})
    assert "game.py:2: the game imports tkinter" in web("jam/game.py", status=1)
    write("jam", {"turtle.py": "", "game.py": "import turtle\nif 0: import winsound"})
    assert "That import will fail" in web("jam/game.py")


def test_a_package_that_the_game_imports_is_whole(web):
    write("jam", {"game.py": "import tilewright\nimport numpy as np"})
    web("jam/game.py")
    assert "numpy/random/x.py" in library_of()


def test_the_engine_uses_nothing_that_is_trimmed():
    trimmed = r"\b(np|numpy)\.(random|fft|polynomial|testing)|ImageFont"
    trimmed += r"|lxml\.\w|from lxml import (?!etree)"
    # A save uses `numpy.random` only for a game's own generator, and so only if the game has it.
    for path in set(engine.HOME.rglob("*.py")) - {engine.HOME / "scene/save/values.py"}:
        assert not re.search(trimmed, path.read_text(encoding="utf-8")), path


def test_imports_are_followed_through_the_game_but_not_its_tools(web):
    files = {"game.py": "from src import world", "src/world.py": "def f():\n from .a.b import c"}
    files |= {"src/a/__init__.py": "import regex", "src/a/b.py": "import physics"}
    write("jam", files | {"tools/freeze.py": "import not_installed", "old.py": "print 'hello'"})
    web("jam/game.py")
    assert packages_of() == {"tilewright", "regex", "physics", "usr"}
    assert "usr/lib/libsolver.so" in library_of()


@pytest.mark.parametrize(
    "files",
    [
        {"game.py": "import importlib\nimportlib.import_module('regex')"},
        {"game.py": "import importlib\nimportlib.import_module(name)", "l/one.py": "import regex"},
        {"game.py": "import sys\nsys.path.append('lib')\nimport one", "lib/one.py": "import regex"},
        {"game.py": "import regex", "stuff/regex.py": ""},
    ],
)
def test_less_usual_imports_are_found(web, files):
    write("jam", files)
    assert "warning" not in web("jam/game.py")
    assert packages_of() == {"tilewright", "regex"}


def test_pure_python_comes_from_the_environment_with_what_it_needs(web, install, tmp_path):
    needs = "Easing_Curves>=1", "pygame", "winapi; sys_platform == 'nt'", "lxml; extra == 'xml'"
    install(
        "menus", {"menus/__init__.py": "", "menus/font.ttf": "", "menus/LICENSE": "Be kind"}, needs
    )
    install("easing_curves", {"easing.py": ""})
    write("jam", {"game.py": "import menus"})
    assert "menus 1.5" in web("jam/game.py")
    assert packages_of() == {"tilewright", "menus", "easing.py", "pygame"}
    assert "menus/font.ttf" in library_of()
    assert not any(str(tmp_path).encode() in data for data in archive_of("packages").values())
    licences = Path("site/licences.txt").read_text(encoding="utf-8")
    for text in "Be kind", "The licence of pygame-ce", "mozilla.org/MPL", "MIT License", "Python":
        assert text in licences


def test_a_licence_that_a_wheel_lacks_comes_from_the_installed_copy():
    texts = take_licences([Package("pygame-ce", "9.0", {})], "3.14.2")
    assert b"GNU LESSER GENERAL PUBLIC LICENSE" in texts


def test_the_users_own_library_keeps_its_secrets(web, monkeypatch):
    write(
        "code", {"mylib/__init__.py": "import tilewright", "mylib/data.txt": "", "mylib/.env": ""}
    )
    monkeypatch.syspath_prepend(Path("code").absolute())
    write("jam", {"game.py": "import mylib"})
    web("jam/game.py")
    assert packages_of() == ENGINES | {"mylib"}
    assert {name for name in library_of() if "mylib" in name} == {
        "mylib/__init__.py",
        "mylib/data.txt",
    }


@pytest.mark.parametrize(
    ("module", "reason"),
    [
        ("absent", "it is not installed"),
        ("fast", "fast has compiled code and Pyodide has no build"),
        ("wrapper", "wrapper needs fast, and fast has compiled code"),
        ("keys", "--include keys.py"),
    ],
)
def test_what_cannot_be_bundled_is_named_with_its_line(web, install, module, reason):
    install("fast", {"fast/__init__.py": "", "fast/core.so": ""})
    install("wrapper", {"wrapper.py": ""}, ["fast"])
    write("jam", {"game.py": f"import os\nimport {module}", "keys.py": ""})
    said = web("jam/game.py", "--exclude", "keys.py", status=1)
    assert "game.py:2" in said
    assert reason in said
    write("jam", {"game.py": f"try:\n import {module}\nexcept ImportError:\n pass"})
    assert "warning" in web("jam/game.py", "--exclude", "keys.py")
    assert packages_of() == {"tilewright"}


def test_imports_for_types_are_not_needed(web):
    write("jam", {"game.py": "import typing\nif typing.TYPE_CHECKING:\n import absent, numpy"})
    assert "warning" not in web("jam/game.py")
    assert packages_of() == {"tilewright"}


def test_a_syntax_error_is_named_with_its_line(web):
    write("jam", {"game.py": "import level", "level.py": "\nwhile True print()"})
    assert "level.py:2" in web("jam/game.py", status=1)


@pytest.mark.parametrize("awaits", [False, True])
def test_the_page_knows_whether_the_game_could_run_without_jspi(web, awaits):
    write("jam", {"game.py": "import loop", "loop.py": f"async def main(): {'await ' * awaits}x"})
    web("jam/game.py")
    assert settings_of()["needsJspi"] is not awaits
