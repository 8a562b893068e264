"""The one door through which readers reach files."""

import os
import re
from pathlib import Path

from tilewright.errors import NOWHERE, MapError, MissingFileError, Place, quoted, shortest_name
from tilewright.limits import Limits

StrPath = str | os.PathLike[str]

# A URL, a Qt resource, or a network share, which Windows would log in to.
_NOT_LOCAL = re.compile(r"//|:/|[A-Za-z][A-Za-z0-9+.-]+:/")


def absolute(path: StrPath) -> Path:
    """As editors do, this drops `..` without following links."""
    return Path(os.path.normpath(Path(path).absolute()))


class Files:
    """Regular files on disk, all of them inside `root` if there is one."""

    def __init__(self, limits: Limits, root: StrPath | None = None) -> None:
        self.limits = limits
        self._root = None if root is None else Path(root).resolve()

    def locate(self, reference: str, place: Place) -> Path:
        """The file that the file at `place` means by a reference. It need not exist."""
        reference = reference.replace("\\", "/")
        if _NOT_LOCAL.match(reference) or "\0" in reference:
            cause = f"{quoted(reference)} is not the path of a local file"
            raise MapError(place, cause, "Put the file beside the map and refer to it there.")
        assert place.file is not None
        return self._as_spelt_on_disk(absolute(place.file.parent / reference), place)

    def read(self, path: Path, what: str, wanted_at: Place = NOWHERE) -> bytes:
        name = f"{what} {shortest_name(path)}"
        try:
            if not self._allows(path):
                cause = f"{name} is outside the root folder"
                raise MapError(wanted_at, cause, "Move it inside, or load with a wider root.")
            size = path.stat().st_size
            if not path.is_file():
                raise MapError(wanted_at, f"{name} is not a regular file", "Name a file.")
            self.limits.check("file_bytes", size, Place(path), "the file's size in bytes")
            with path.open("rb") as stream:
                return stream.read(size)
        except (FileNotFoundError, NotADirectoryError):
            remedy = "Put the file there, or correct the path."
            raise MissingFileError(wanted_at, f"{name} does not exist", remedy) from None
        except (OSError, ValueError) as error:
            cause = f"{name} cannot be read: {getattr(error, 'strerror', None) or error}"
            raise MapError(wanted_at, cause, "Check its path and its permissions.") from None

    def names_in(self, folder: Path) -> list[str]:
        """Sorted; none if the folder cannot be listed."""
        try:
            return sorted(each.name for each in folder.iterdir()) if self._allows(folder) else []
        except (OSError, ValueError):
            return []

    def _allows(self, path: Path) -> bool:
        return self._root is None or Path(os.path.realpath(path)).is_relative_to(self._root)

    def _exists(self, path: Path) -> bool:
        return os.path.exists(path)  # noqa: PTH110 (Path.exists raises on overlong names)

    def _as_spelt_on_disk(self, path: Path, place: Place) -> Path:
        """Maps made on Windows and macOS may spell a path in any letter case."""
        if self._exists(path):
            return path
        found = Path(path.anchor)
        for part in path.parts[1:]:
            if not self._exists(found / part):
                alike = [n for n in self.names_in(found) if n.casefold() == part.casefold()]
                if not alike:
                    return path
                if len(alike) > 1:
                    cause = f"{quoted(part)} could mean any of {', '.join(alike)}"
                    raise MapError(place, cause, "Spell the path in the file's own letter case.")
                part = alike[0]
            found /= part
        return found
