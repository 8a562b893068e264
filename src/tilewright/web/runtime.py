"""Pyodide, the Python that runs in the browser, and the packages that are built for it."""

import re
from pathlib import Path

import msgspec
import platformdirs

from tilewright.errors import NOWHERE, MapError, Place
from tilewright.web.download import DownloadError, Pin, Progress, cached, from_index, from_url

VERSION, ABI = "314.0.8", "2026_0"
RELEASE_URL = f"https://cdn.jsdelivr.net/pyodide/v{VERSION}/full/"
"""Where Pyodide's makers publish each file of a release."""

LOCK = "pyodide-lock.json"
# The hashes of the files in npm's `pyodide` package. The lock file has those of the packages.
CORE = {
    "pyodide.mjs": "1bb8cc14f9405aaa7cd4e00c12edd0a8539de9cc026618d6ee5a9663f367dc70",
    "pyodide.asm.mjs": "22514b8be6980e28a02c8b1d6387ce8dfe666fc4edf8d547cff5dce29ff4d972",
    "pyodide.asm.wasm": "e14d49ceca9b4a0e274ea918f3a898de2d3880b6e5573a6cfe1a2267ecc70329",
    "python_stdlib.zip": "2bd3394a145bfbbe5bbc9d9d6ab9136abbb986c6fef6c142b3a2962227aa5c28",
    LOCK: "5dc2fc119108bc148c7457dc86e7675b5c87e1cafd420b9c34c1eaef7b36c010",
}
# Wheels from PyPI that stand in for Pyodide's. msgspec 0.20 hashes tuples wrongly on Python 3.14.
REPLACEMENTS = {
    ("msgspec", "0.20.0"): Pin(
        "msgspec-0.23.0-cp314-cp314-pyemscripten_2026_0_wasm32.whl",
        "1836f50ad87e7c56600b648a1b75c3bbcce62835cb1f489435fc5fee8d068831",
    )
}
_GET_RELEASE = f"unpack pyodide-{VERSION}.tar.bz2, from Pyodide's releases on GitHub"


class LockEntry(msgspec.Struct, frozen=True):
    """One of Pyodide's packages."""

    version: str
    file_name: str
    sha256: str
    imports: tuple[str, ...] = ()
    depends: tuple[str, ...] = ()
    install_dir: str = "site"


class _Info(msgspec.Struct):
    abi_version: str
    python: str


class _Lock(msgspec.Struct):
    info: _Info
    packages: dict[str, LockEntry]


def canonical(name: str) -> str:
    """A package's name, however it is spelt (PEP 503)."""
    return re.sub(r"[-_.]+", "-", name).lower()


def cache_folder() -> Path:
    return platformdirs.user_cache_path("tilewright", appauthor=False) / f"pyodide-{VERSION}"


class Runtime:
    """The pinned release, downloaded as its files are needed, or a copy of it in a folder."""

    def __init__(self, folder: Path | None = None, progress: Progress = lambda *_: None) -> None:
        self._folder, self._progress = folder, progress
        place = Place(folder / LOCK) if folder else NOWHERE
        try:
            lock = msgspec.json.decode(self.core_file(LOCK), type=_Lock)
        except (msgspec.DecodeError, UnicodeError) as error:
            cause = f"this is not Pyodide's lock file: {error}"
            raise MapError(place, cause, f"For a good one, {_GET_RELEASE}.") from None
        if lock.info.abi_version != ABI:
            cause = f"this Pyodide has ABI {lock.info.abi_version}, and tilewright needs {ABI}"
            raise MapError(place, cause, f"For the right one, {_GET_RELEASE}.")
        self.python = lock.info.python
        self.packages = {canonical(name): entry for name, entry in lock.packages.items()}

    def core_file(self, name: str) -> bytes:
        """In a folder, the lock file may list other packages than the release's own does."""
        pin = Pin(name, CORE[name])
        if self._folder is None:
            return self._download(pin)
        return self._read(name) if name == LOCK else self._checked(pin)

    def package_file(self, name: str) -> bytes:
        """A package's wheel or zip."""
        entry = self.packages[name]
        replacement = REPLACEMENTS.get((name, entry.version))
        pin = replacement or Pin(entry.file_name, entry.sha256)
        if self._folder is None or (replacement and not (self._folder / pin.name).exists()):
            return self._download(pin)
        return self._checked(pin)

    def _checked(self, pin: Pin) -> bytes:
        assert self._folder is not None
        if not pin.matches(data := self._read(pin.name)):
            cause = f"the file is damaged, or is not from Pyodide {VERSION}"
            raise MapError(
                Place(self._folder / pin.name), cause, f"For a good one, {_GET_RELEASE}."
            )
        return data

    def _read(self, name: str) -> bytes:
        assert self._folder is not None
        try:
            return (self._folder / name).read_bytes()
        except OSError as error:
            cause = f"the runtime's {name} cannot be read: {error.strerror}"
            remedy = f"--runtime needs Pyodide with its packages: {_GET_RELEASE}."
            raise MapError(Place(self._folder), cause, remedy) from None

    def _download(self, pin: Pin) -> bytes:
        try:
            if pin in REPLACEMENTS.values():
                otherwise = "put that wheel, from PyPI, in the folder that --runtime names"
                return cached(pin, cache_folder(), lambda: from_index(pin.name, self._progress))
            otherwise = f"{_GET_RELEASE}, and name its folder with --runtime"
            url = RELEASE_URL + pin.name
            return cached(pin, cache_folder(), lambda: from_url(url, self._progress))
        except DownloadError as error:
            remedy = (
                "It is needed only once: connect to the internet and run this again. "
                f"Or {otherwise}."
            )
            raise MapError(NOWHERE, f"cannot download {pin.name}: {error}", remedy) from None
