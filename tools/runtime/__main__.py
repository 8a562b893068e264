"""Build a Pyodide for tests, where its own distribution is out of reach.

    python -m tools.runtime [FOLDER] [--cache FOLDER]

The folder is laid out as that distribution is, for `tilewright web --runtime` and for tests, which
look in `build/runtime` or `TILEWRIGHT_TEST_RUNTIME`. Python is npm's `pyodide`, and wheels are
PyPI's where it has them. The rest are stand-ins, compiled here from the same versions as Pyodide's.
Do not publish a game with them. It needs Debian, npm, and the `release` extra.
"""

import argparse
import hashlib
import inspect
import json
import shutil
import tempfile
import time
import zipfile
from pathlib import Path

import hatch_build
from tilewright.web.runtime import VERSION as PYODIDE
from tools.runtime import toolchain
from tools.runtime.sources import Sources, making
from tools.runtime.stand_ins import RECIPES

BUILD = Path(__file__).parents[2] / "build"
# None is the version in Pyodide's lock file. PyPI's wasm wheels begin with later ones.
FROM_PYPI = {"numpy": "2.6.0", "msgspec": "0.23.0", "pycparser": None, "tomli-w": None}
FROM_PYPI |= {"micropip": None}


def pack_wheel(site: Path, name: str, version: str, tag: str, folder: Path) -> None:
    stem = f"{name.replace('-', '_')}-{version}"
    about = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\nSummary: For tests only.\n"
    toolchain.write(site / f"{stem}.dist-info/METADATA", about)
    toolchain.write(site / f"{stem}.dist-info/WHEEL", f"Wheel-Version: 1.0\nTag: {tag}\n")
    toolchain.write(site / f"{stem}.dist-info/RECORD", "")
    with zipfile.ZipFile(folder / f"{stem}-{tag}.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        for file in sorted(site.rglob("*")):
            if file.is_file():
                wheel.write(file, file.relative_to(site))


def stand_in(name: str, version: str, python: str, platform: str, cache: Path) -> Path:
    """The wheel, which is built again only when the way to build it changes."""
    modules = (inspect.getmodule(RECIPES[name]), toolchain)
    method = "".join(map(inspect.getsource, modules)) + str(hatch_build.WASM_LINK[1:])
    folder = cache / f"{name}-{version}-{hashlib.sha256(method.encode()).hexdigest()[:12]}"
    if not folder.exists():
        start, sources = time.monotonic(), Sources(cache)
        with making(folder) as made, tempfile.TemporaryDirectory() as scratch:
            site, abi = Path(scratch, "site"), "cp" + python.replace(".", "")
            tools = toolchain.Toolchain(sources, python, Path(scratch))
            RECIPES[name](sources.sdist(name, version), version, site, sources, tools)
            pack_wheel(site, name, version, f"{abi}-{abi}-{platform}", made)
        print(f"Built {name} {version} in {time.monotonic() - start:.0f} s", flush=True)
    return next(folder.glob("*.whl"))


def build_runtime(folder: Path, cache: Path) -> None:
    sources = Sources(cache)
    pyodide = sources.npm("pyodide", PYODIDE)
    lock = json.loads((pyodide / "pyodide-lock.json").read_bytes())
    python = lock["info"]["python"].rpartition(".")[0]
    platform = f"pyemscripten_{lock['info']['abi_version']}_wasm32"

    shutil.copytree(pyodide, folder, dirs_exist_ok=True)
    lock["packages"] = {name: lock["packages"][name] for name in [*FROM_PYPI, *RECIPES]}
    for name, entry in lock["packages"].items():
        version = FROM_PYPI.get(name) or entry["version"]
        if name in RECIPES:
            wheel = stand_in(name, version, python, platform, cache)
        else:
            wheel = sources.wheel(name, version, python, platform)
        shutil.copy(wheel, folder)
        digest = hashlib.sha256(wheel.read_bytes()).hexdigest()
        entry |= {"version": version, "file_name": wheel.name, "sha256": digest}
    toolchain.write(folder / "pyodide-lock.json", json.dumps(lock, indent=1))


def main() -> None:
    parser = argparse.ArgumentParser("python -m tools.runtime", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=BUILD / "runtime")
    parser.add_argument("--cache", type=Path, default=BUILD / "runtime-cache")
    arguments = parser.parse_args()
    build_runtime(arguments.folder, arguments.cache.resolve())
    print(f"Pyodide {PYODIDE} for tests is in {arguments.folder}")


if __name__ == "__main__":
    main()
