"""A game, its packages, Pyodide and the page, put together as the files of a site."""

import gzip
import hashlib
import html
import io
import json
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from string import Template

from tilewright.errors import MapError, Place
from tilewright.web.engine import add_engine
from tilewright.web.game import Game
from tilewright.web.imports import Import, Program
from tilewright.web.licences import take_licences
from tilewright.web.packages import Package, Packages
from tilewright.web.runtime import LOCK, Runtime
from tilewright.web.selection import published_name

_PAGE = Path(__file__).with_name("page")
_MOUNT = "/game"
_ARCHIVE_LEVEL = 6  # 9 takes four times as long, to save under 1%.


@dataclass(frozen=True)
class Site:
    """The files of a site, and what to tell its author."""

    files: dict[str, bytes]
    packages: list[Package]
    warnings: list[str]
    id: str
    """The name under which players' browsers keep the saves."""

    @property
    def download_size(self) -> int:
        """In bytes, from a server that compresses text."""
        loaded = (data for name, data in self.files.items() if not name.endswith(".txt"))
        return sum(len(each if each[:2] == b"\x1f\x8b" else zlib.compress(each)) for each in loaded)


def build_site(game: Game, program: Program, runtime: Runtime, title: str, id: str | None) -> Site:
    packages, warnings = _packages_for(game, program, runtime)
    files = {"licences.txt": take_licences(packages, runtime.python)}

    def add(stem: str, suffix: str, data: bytes) -> dict[str, object]:
        """A name changes with the content, so no cache can mix two uploads."""
        files[name := f"{stem}-{_digest(data)}{suffix}"] = data
        return {"url": name, "size": len(data)}

    site_packages = f"/lib/python{runtime.python.rpartition('.')[0]}/site-packages/"
    library = {
        name if name.startswith("/") else site_packages + name: data
        for package in packages
        for name, data in package.files.items()
    }
    scripts = {name: runtime.core_file(name) for name in ("pyodide.mjs", "pyodide.asm.mjs")}
    page = {path.name: path.read_bytes() for path in sorted(_PAGE.glob("*.*"))}
    template = Template(page.pop("index.html").decode())
    code = f"page-{_digest(b''.join((page | scripts).values()))}"
    # Some servers have no media type for .mjs, and browsers then refuse the module.
    files |= {
        f"{code}/{name.replace('.mjs', '.js')}": data for name, data in (page | scripts).items()
    }
    settings = {
        "id": id or game.id(),
        "idIsChosen": id is not None,
        "title": title,
        "script": _mounted(game, game.script),
        "folder": _mounted(game, game.selection.folder),
        "needsJspi": not program.awaits,
        "lockInfo": json.loads(runtime.core_file(LOCK))["info"],
        "downloads": {
            "wasm": add("python", ".wasm.gz", _packed(runtime.core_file("pyodide.asm.wasm"))),
            "stdlib": add("stdlib", ".zip.gz", _stdlib(runtime.core_file("python_stdlib.zip"))),
            "packages": add("packages", ".tar.gz", _archive(library)),
            "game": add("game", ".tar.gz", _game_archive(game)),
        },
    }
    data = json.dumps(settings, indent=2).replace("<", "\\u003c")  # Or `</script>` would end it.
    text = template.substitute(title=html.escape(title), code=code, settings=data)
    files["index.html"] = text.encode(errors="replace")
    return Site(files, packages, [*game.warnings, *warnings], str(settings["id"]))


def _packages_for(
    game: Game, program: Program, runtime: Runtime
) -> tuple[list[Package], list[str]]:
    selection = game.selection
    packages, warnings = Packages(runtime, selection.filters), []
    private = {path.stem: path for path in selection.left_out if path.parent == game.script.parent}
    first: dict[str, Import] = {}
    for each in sorted(program.imports, key=lambda each: not each.is_certain):
        first.setdefault(each.module if each.package == "tilewright" else each.package, each)
    for wanted in first.values():
        path = private.get(wanted.package)
        if path is not None and (path.suffix == ".py" or any(path.glob("*.py"))):
            cause = f"the game imports {path.name}, which is left out as it is"
            remedy = f"To publish it, add: --include {selection.name_of(path)}"
            error = MapError(wanted.place, f"{cause} {selection.left_out[path]}", remedy)
            if wanted.is_certain:
                raise error
            warnings.append(str(error))
        else:
            warning = packages.add_import(wanted)
            warnings += [warning] if warning and wanted.package not in program.own else []
    add_engine(packages, program, selection.files)
    return sorted(packages.chosen.values(), key=lambda each: each.name), warnings


def _mounted(game: Game, path: Path) -> str:
    return published_name("/".join([_MOUNT, *path.relative_to(game.root).parts]))


def _game_archive(game: Game) -> bytes:
    files = {_mounted(game, path): _read(path) for path in game.selection.files}
    if game.source is not None:
        files[_mounted(game, game.script)] = game.source
    # They tell the page whether a file that a player's game deleted has changed since.
    checksums = {name: _digest(data) for name, data in sorted(files.items())}
    files["/tmp/checksums.json"] = json.dumps(checksums).encode()
    return _archive(files, (_mounted(game, path) for path in game.selection.folders))


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        remedy = "Check its permissions, or leave it out with --exclude."
        raise MapError(Place(path), f"cannot be read: {error.strerror}", remedy) from None


def _archive(files: Mapping[str, bytes], folders: Iterable[str] = ()) -> bytes:
    """A tar file with no dates or owners, so that the same game gives the same bytes."""
    buffer = io.BytesIO()
    with tarfile.open(None, "w", buffer, format=tarfile.GNU_FORMAT, encoding="utf-8") as archive:
        for name in sorted(folders):
            entry = tarfile.TarInfo(name.lstrip("/"))
            entry.type, entry.mode = tarfile.DIRTYPE, 0o755
            archive.addfile(entry)
        for name, data in sorted(files.items()):
            entry = tarfile.TarInfo(name.lstrip("/"))
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return _packed(buffer.getvalue())


def _stdlib(data: bytes) -> bytes:
    """Compressed as a whole it is smaller, and Python need not inflate each module it imports."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(buffer, "w") as new:
        for entry in old.infolist():
            new.writestr(zipfile.ZipInfo(entry.filename), old.read(entry))
    return _packed(buffer.getvalue())


def _packed(data: bytes) -> bytes:
    return gzip.compress(data, _ARCHIVE_LEVEL, mtime=0)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:10]
