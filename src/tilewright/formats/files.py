"""File access for readers: the disk, zip archives or an opener, within a root and limits."""

from __future__ import annotations

import os
import re
import stat
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, TypeVar

from tilewright.errors import NOWHERE, MapError, MissingFileError, Place, quoted, shortest_name
from tilewright.limits import Budget, Limits

if TYPE_CHECKING:
    from tilewright.formats.archives import Archive

StrPath = str | os.PathLike[str]
"""The path of a file: a string or a `Path`."""
Opener = Callable[[Path], bytes | IO[bytes] | list[str] | None]
"""A function that reads files in place of the disk.

It gives a file as bytes or as a binary stream, which is closed after reading; a folder as a list
of names; or `None`, to let the disk answer. For a missing file it raises `FileNotFoundError` or
`KeyError`.
"""

_Result = TypeVar("_Result")

# A URL, a Qt resource, or a network share, which Windows would log in to.
_NOT_LOCAL = re.compile(r"//|:/|/\?\?/|[A-Za-z][A-Za-z0-9+.-]+:/")
_ARCHIVES = (".zip", ".pyz", ".pyzw", ".whl", ".egg", ".pex", ".apk")
_LONGEST_REFERENCE = 4096  # Linux's PATH_MAX.


def absolute(path: StrPath) -> Path:
    """An absolute path. As editors do, this drops `..` without following links."""
    return Path(os.path.normpath(Path(path).absolute()))


def archive_holding(path: Path) -> Path | None:
    """The zip archive that a path names or leads through, as `pack.zip/maps/town.tmx` does."""
    for depth, part in enumerate(path.parts, 1):
        # Path.is_file raises on overlong names.
        if part.lower().endswith(_ARCHIVES) and os.path.isfile(file := Path(*path.parts[:depth])):  # noqa: PTH113
            return file
    return None


class Files:
    """The regular files that one load reads, on disk, in zip archives or from an opener.

    All are inside `root` if there is one, and a file in an archive refers only to others in it.
    """

    def __init__(
        self, limits: Limits, root: StrPath | None = None, opener: Opener | None = None
    ) -> None:
        self.limits, self._opener = limits, opener
        self.budget = Budget(limits)
        """What the load has used, over all its rooms."""
        self.used: set[Path] = set()
        """Every file that has been read or referred to."""
        self._root = None if root is None else Path(os.path.realpath(root))
        self._archives: dict[Path, Archive] = {}
        self._spellings: dict[Path, dict[str, list[str]]] = {}
        self._kept: dict[Path, bytes] | None = None  # Compressed, while a `repeatable` runs.

    def locate(self, reference: str, place: Place) -> Path:
        """The file that the file at `place` means by a reference. It need not exist."""
        reference = reference.replace("\\", "/")
        if _NOT_LOCAL.match(reference) or "\0" in reference or len(reference) > _LONGEST_REFERENCE:
            cause = f"{quoted(reference)} is not the path of a local file"
            remedy = "Put the file beside the map and refer to it there."
            raise MissingFileError(place, cause, remedy)
        assert place.file is not None
        path, home = absolute(place.file.parent / reference), archive_holding(place.file)
        if home is not None and not path.is_relative_to(home):
            cause = f"{quoted(reference)} is outside the archive"
            raise MapError(place, cause, "Put the file in the archive and refer to it there.")
        self.used.add(path := self._as_spelt_on_disk(path, place))
        return path

    def repeatable(self, load: Callable[[], _Result]) -> Callable[[], _Result]:
        """`load`, which once it has succeeded sees the same files, whatever becomes of them."""
        return partial(self._keeping, {}, load)

    def _keeping(self, kept: dict[Path, bytes], load: Callable[[], _Result]) -> _Result:
        outer, self._kept = self._kept, dict(kept)
        try:
            result = load()
            kept |= self._kept
            return result
        finally:
            self._kept = outer

    def read(self, path: Path, what: str, wanted_at: Place = NOWHERE) -> bytes:
        if self._kept is not None and path in self._kept:
            return zlib.decompress(self._kept[path])
        data = self._read(path, what, wanted_at)
        if self._kept is not None:
            self._kept[path] = zlib.compress(data, 1)
        return data

    def _read(self, path: Path, what: str, wanted_at: Place) -> bytes:
        name = f"{what} {shortest_name(path)}"
        self.used.add(path)
        try:
            if not self._allows(path):
                cause = f"{name} is outside the root folder"
                raise MapError(wanted_at, cause, "Move it inside, or load with a wider root.")
            archive, given = None, self._ask(path, self.limits.file_bytes + 1)
            if given is None:
                archive = self._archive(path)
                size = _size_on_disk(path) if archive is None else archive.size_of(path)
            else:
                size = len(given) if isinstance(given, bytes) else None
            if size is None:
                raise MapError(wanted_at, f"{name} is not a regular file", "Name a file.")
            self.limits.check("file_bytes", size, Place(path), "the file's size in bytes")
            self.budget.spend("total_bytes", size, Place(path), "the size of all the files read")
            if isinstance(given, bytes):
                return given
            if archive is not None:
                return archive.read(path)
            with path.open("rb") as stream:
                return stream.read(size)
        except (FileNotFoundError, NotADirectoryError):
            remedy = "Put the file there, or correct the path."
            raise MissingFileError(wanted_at, f"{name} does not exist", remedy) from None
        except (OSError, ValueError) as error:
            cause = f"{name} cannot be read: {getattr(error, 'strerror', None) or error}"
            remedy = "Check its path and its permissions, or copy it again."
            raise MapError(wanted_at, cause, remedy) from None

    def exists(self, path: Path) -> bool:
        try:
            if self._allows(path) and self._ask(path) is not None:
                return True
        except IsADirectoryError:
            return True
        except (OSError, ValueError):
            return False
        if os.path.exists(path):  # noqa: PTH110 (Path.exists raises on overlong names)
            return True
        archive = self._listed(path)
        return archive is not None and path in archive

    def names_in(self, folder: Path) -> list[str]:
        """The sorted names in a folder; none if it cannot be listed."""
        with suppress(OSError, ValueError):  # An opener need not list folders.
            if self._allows(folder) and isinstance(names := self._ask(folder), list):
                return sorted(names)
        try:
            if (archive := self._listed(folder)) is not None:
                return sorted(archive.names_in(folder))
            return sorted(os.listdir(folder)) if self._allows(folder) else []  # noqa: PTH208
        except (OSError, ValueError):
            return []

    def contents_of(self, path: Path) -> list[Path]:
        """Every file in an archive."""
        if (archive := self._listed(path)) is None:
            self.read(path, "archive")  # Raises, with the reason.
        return list(archive or ())

    def _ask(self, path: Path, most_bytes: int = 0) -> bytes | list[str] | None:
        """What the opener has at a path, if there is an opener."""
        try:
            found = self._opener(path) if self._opener else None
        except KeyError:  # As a dictionary and a `ZipFile` say it.
            raise FileNotFoundError from None
        if found is None or isinstance(found, bytes | list):
            return found
        if not hasattr(found, "read"):
            raise TypeError(f"an opener gives bytes or a binary stream, not {quoted(found)}")
        with found:
            # In pieces, as `read(n)` may set aside n bytes, or give fewer than there are.
            data = bytearray()
            while len(data) < most_bytes and (piece := found.read(2**20)):
                data += piece
            return bytes(data)

    def _archive(self, path: Path) -> Archive | None:
        if (file := archive_holding(path)) is not None and file not in self._archives:
            from tilewright.formats.archives import Archive  # `zipfile` is slow to import.

            self.limits.check("file_bytes", file.stat().st_size, Place(file), "the archive's size")
            self._archives[file] = Archive(file)
        return None if file is None else self._archives[file]

    def _listed(self, path: Path) -> Archive | None:
        """`_archive`, if it may be opened and can be."""
        try:
            return self._archive(path) if archive_holding(path) and self._allows(path) else None
        except (OSError, ValueError):
            return None

    def _allows(self, path: Path) -> bool:
        if self._root is None:
            return True
        file = archive_holding(path) or path
        # Unless strict, `realpath` stops following links at an overlong name; the system does not.
        real = os.path.realpath(file, strict=os.path.exists(file))  # noqa: PTH110
        return (real / path.relative_to(file)).is_relative_to(self._root)

    def _as_spelt_on_disk(self, path: Path, place: Place) -> Path:
        """Maps made on Windows and macOS may spell a path in any letter case."""
        if self.exists(path):
            return path
        found = Path(path.anchor)
        for part in path.parts[1:]:
            if not self.exists(found / part):
                alike = self._spellings_in(found).get(folded(part))
                if not alike:
                    return path
                if len(alike) > 1:
                    cause = f"{quoted(part)} could mean any of {', '.join(alike[:8])}"
                    raise MapError(place, cause, "Spell the path in the file's own letter case.")
                part = alike[0]
            found /= part
        return found

    def _spellings_in(self, folder: Path) -> dict[str, list[str]]:
        if folder not in self._spellings:
            spellings = self._spellings[folder] = {}
            for name in self.names_in(folder):
                spellings.setdefault(folded(name), []).append(name)
        return self._spellings[folder]


def folded(name: str) -> str:
    """A name without its letter case. macOS may also keep an accent apart from its letter."""
    import unicodedata  # Only a name that is not found as it is spelt needs it.

    return unicodedata.normalize("NFC", name).casefold()


def _size_on_disk(path: Path) -> int | None:
    status = path.stat()
    return status.st_size if stat.S_ISREG(status.st_mode) else None
