"""Writing a site as a folder or a zip. Only what an earlier run made is ever replaced."""

import hashlib
import io
import os
import zipfile
import zlib
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

import msgspec

from tilewright.errors import MapError, Place
from tilewright.formats.guard import Guard
from tilewright.formats.writing import making_folder

RECORD = "tilewright-site.json"


class _Record(msgspec.Struct):
    """The files that were written, each with its SHA-256."""

    format: int
    files: dict[str, str]


def is_site(path: Path) -> bool:
    """Whether a folder or a zip was made by `write_site`."""
    if path.suffix.lower() == ".zip" and path.is_file():
        with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            return RECORD in archive.namelist()
    return os.path.lexists(path / RECORD)


def write_site(files: Mapping[str, bytes], output: Path, guard: Guard) -> None:
    record = _Record(1, {name: _checksum(data) for name, data in files.items()})
    files = {**files, RECORD: msgspec.json.encode(record)}
    if output.suffix.lower() == ".zip":
        _write_zip(files, output, guard)
    else:
        _write_folder(files, output, guard)


def _write_zip(files: Mapping[str, bytes], path: Path, guard: Guard) -> None:
    if os.path.lexists(path) and not _is_zip_as_written(path):
        raise _not_ours(path)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    with making_folder(path.parent):
        guard.write({path: buffer.getvalue()})


def _is_zip_as_written(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            record = msgspec.json.decode(archive.read(RECORD), type=_Record)
            names = (name for name in archive.namelist() if name != RECORD)
            return all(record.files.get(name) == _checksum(archive.read(name)) for name in names)
    except (OSError, KeyError, UnicodeError, zipfile.BadZipFile, zlib.error, msgspec.DecodeError):
        return False


def _write_folder(files: Mapping[str, bytes], folder: Path, guard: Guard) -> None:
    ours = _made_earlier(folder)
    new = {folder / name: data for name, data in files.items()}
    for path in new:
        if os.path.lexists(path) and path not in ours:
            raise _not_ours(path)
    with ExitStack() as stack:
        for parent in sorted({path.parent for path in new}):
            stack.enter_context(making_folder(parent))
        guard.write(new, remove=(outdated := ours - new.keys()))
    for parent in {path.parent for path in outdated}:
        with suppress(OSError):
            parent.rmdir()


def _made_earlier(folder: Path) -> set[Path]:
    """The files that the record lists, if they are still as they were written."""
    try:
        record = msgspec.json.decode((folder / RECORD).read_bytes(), type=_Record)
    except (OSError, msgspec.DecodeError, UnicodeError):
        return set()
    ours = {folder / RECORD}
    for name, checksum in record.files.items():
        with suppress(OSError, ValueError):
            path = folder / name
            is_inside = path.resolve().is_relative_to(folder.resolve()) and path.is_file()
            if is_inside and _checksum(path.read_bytes()) == checksum:
                ours.add(path)
    return ours


def _checksum(data: bytes) -> str:
    # git on Windows changes the line ends of a site that is kept in a repository.
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()


def _not_ours(path: Path) -> MapError:
    cause = "this file was not made by `tilewright web`, or has been edited since"
    return MapError(Place(path), cause, "Move it away, or choose another output.")
