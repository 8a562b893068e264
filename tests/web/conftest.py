import json
import os
import socket

import pytest

from tests.web.sites import sha256, zipped
from tilewright.cli import main
from tilewright.web import engine, runtime

BUILT = {"pygame-ce": "pygame", "numpy": "numpy", "pillow": "PIL", "lxml": "lxml", "cffi": "cffi"}
BUILT |= {"msgspec": "msgspec", "regex": "regex", "physics": "physics"}


@pytest.fixture(autouse=True)
def no_network(monkeypatch, tmp_path_factory):
    """Every download goes to a port of our own on which nothing listens, and to an empty cache."""
    cache = tmp_path_factory.mktemp("cache")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/"
        for name in [each for each in os.environ if each.startswith("PIP_")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        monkeypatch.setenv("PIP_INDEX_URL", url)
        monkeypatch.setenv("PIP_NO_CACHE_DIR", "1")
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setattr(runtime, "RELEASE_URL", url)
        monkeypatch.setattr(runtime.platformdirs, "user_cache_path", lambda *_, **__: cache)
        yield


@pytest.fixture
def mock_runtime(tmp_path_factory, monkeypatch):
    """A folder shaped like Pyodide's release, which would not run."""
    folder, packages = tmp_path_factory.mktemp("runtime"), {}

    def add(name, file_name, files, **more):
        (folder / file_name).write_bytes(data := zipped(files))
        packages[name] = {"version": "9.0", "file_name": file_name, "sha256": sha256(data), **more}

    for name, module in BUILT.items():
        files = {f"{module}/{each}": "" for each in ("__init__.py", "random/x.py", "tests/x.py")}
        files[f"{module}-9.0.dist-info/licenses/LICENSE"] = f"The licence of {name}."
        needs = ["libsolver"] * (name == "physics")
        add(name, f"{name}-9.0-py3-none-any.whl", files, imports=[module], depends=needs)
    add("libsolver", "libsolver.zip", {"libsolver.so": ""}, install_dir="dynlib")
    lock = {"info": {"abi_version": runtime.ABI, "python": "3.14.2"}, "packages": packages}
    for name in runtime.CORE:
        (folder / name).write_text(json.dumps(lock) if name == runtime.LOCK else name)
    (folder / "python_stdlib.zip").write_bytes(zipped({"os.py": ""}))
    for name in runtime.CORE:
        monkeypatch.setitem(runtime.CORE, name, sha256((folder / name).read_bytes()))
    if not engine.KERNEL.exists():
        pytest.skip("needs the wasm kernel: python hatch_build.py wasm")
    return folder


@pytest.fixture
def web(mock_runtime, tmp_path, monkeypatch, capsys):
    """Runs the command in `tmp_path`, on the mock runtime. Gives all that it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / ".gitconfig"))

    def web(*arguments, status=0):
        assert main(["web", *map(str, arguments), "--runtime", str(mock_runtime)]) == status, (
            capsys.readouterr().err
        )
        return "".join(capsys.readouterr())

    return web
