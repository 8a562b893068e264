"""The kinds of file that are not published, known by their names or by what they hold."""

import os
import re
import stat
import zipfile
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from tilewright.scene.save.slots import is_save

SAVE_FOLDERS = "save", "saves", "savegame", "savegames", "savedata"
_SAVE_SUFFIXES = ".save", ".sav"
_SAVE_NAME = re.compile(
    r"(auto|quick|game|.*[ _-])?save[ds]?[ _-]?(game|data|file|slot|state)?[ _-]?\d*"
)
_DATA_SUFFIXES = ["", ".json", ".dat", ".bin", ".txt", ".pkl", ".pickle", ".db", ".ini", ".xml"]
_DATA_SUFFIXES += [".sqlite", ".sqlite3", ".yaml", ".yml", ".cfg", ".csv"]

_SECRET_NAMES = ["*.env", "*.pem", "*.key", "*.p12", "*.pfx", "*.jks", "*.keystore", "*.ppk"]
_SECRET_NAMES += ["*.kdbx", "*.gpg", "credentials", "credentials.json", "client_secret*.json"]
_SECRET_NAMES += ["butler_creds"]  # The key of itch.io's uploader.
# Each holds a character that base64 lacks, so no map's data can match.
_SECRET_TEXT = re.compile(
    rb"PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn])+[\w+/]"  # PEM and PGP, also within JSON.
    rb"|gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{40}|pypi-AgE[\w-]{40}"
    rb"|sk-(?:ant|proj)-[\w-]{40}|xox[bp]-\d{9}|/api/webhooks/\d{17,}/[\w-]{60}"
)
_SEARCHED_BYTES = 2**18

_CLUTTER = ["__pycache__", "node_modules", "*.pyc", "*~", "*.bak", "thumbs.db", "desktop.ini"]
# These tell paths on the author's computer.
_CLUTTER += ["*.tiled-session", "*.log", "*.spec", "*.egg-info", "*.exe", "*.app"]
_PYINSTALLER_MARKS = "Analysis-00.toc", "_internal/base_library.zip"

_ENVIRONMENT_MARKS = "pyvenv.cfg", "conda-meta"
_ENVIRONMENT_PARTS = *_ENVIRONMENT_MARKS, "bin", "scripts", "lib", "lib64", "include", "share"


def why_private(path: Path, home: Path) -> str | None:
    """The kind of a file or folder that should stay private. `home` is the game's folder."""
    name = path.name.lower()
    if _is_hidden(path):
        return "hidden"
    # `python -m venv .` puts its parts among the game's own files.
    is_part = name in _ENVIRONMENT_PARTS and _holds(path.parent, _ENVIRONMENT_MARKS)
    if is_part or _holds(path, _ENVIRONMENT_MARKS):
        return "a virtual environment"
    if _is_named(name, _CLUTTER) or _holds(path, _PYINSTALLER_MARKS):
        return "a cache, a build or a backup"
    if _is_save(path, home):
        return "a save"
    if _is_named(name, _SECRET_NAMES) or holds_secret(path):
        return "a key or a secret"
    return None


def holds_secret(path: Path) -> bool:
    """A private key or a well-known kind of token. Or it is a zip with a repository or keys."""
    if not path.is_file():
        return False
    with suppress(OSError, zipfile.BadZipFile), path.open("rb") as stream:
        if path.suffix.lower() != ".zip":
            return bool(_SECRET_TEXT.search(stream.read(_SEARCHED_BYTES)))
        with zipfile.ZipFile(stream) as archive:
            parts = {part for name in archive.namelist() for part in name.lower().split("/")}
        return any(_is_named(part, [".git", ".ssh", ".env.*", *_SECRET_NAMES]) for part in parts)
    return False


def _is_named(name: str, patterns: list[str]) -> bool:
    return any(fnmatch(name, pattern) for pattern in patterns)


def _holds(folder: Path, names: tuple[str, ...]) -> bool:
    return any(os.path.lexists(folder / name) for name in names)


def _is_hidden(path: Path) -> bool:
    status = path.lstat()
    on_windows = getattr(status, "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN
    on_macos = getattr(status, "st_flags", 0) & stat.UF_HIDDEN
    return bool(path.name.startswith(".") or on_windows or on_macos)


def _is_save(path: Path, home: Path) -> bool:
    in_saves = home in path.parent.parents and path.parent.name.lower() in SAVE_FOLDERS
    suffix = path.suffix.lower()
    if (in_saves or _SAVE_NAME.fullmatch(path.stem.lower())) and suffix in _DATA_SUFFIXES:
        return path.is_file()
    return suffix in _SAVE_SUFFIXES or is_save(path)
