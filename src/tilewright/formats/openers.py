"""Openers: functions that supply files from somewhere other than the disk."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING

from tilewright.formats.files import Opener, absolute, archive_holding

if TYPE_CHECKING:
    from importlib.resources.abc import Traversable

_DEEPEST = 64


@dataclass(frozen=True)
class RelativeOpener:
    """An opener that is asked for relative paths, as the map's own was given."""

    opener: Opener
    folder: Path

    def __call__(self, path: Path) -> bytes | IO[bytes] | list[str] | None:
        same_drive = path.drive == self.folder.drive
        return self.opener(Path(os.path.relpath(path, self.folder)) if same_drive else path)


@dataclass(frozen=True)
class ResourceOpener:
    """An opener for an `importlib.resources` path that is not on disk, and those around it."""

    resource: Traversable
    path: Path
    """The name that it goes by."""

    def __call__(self, path: Path) -> IO[bytes] | list[str] | None:
        if path.parts[:2] != self.path.parts[:2]:  # A sheet or rules that the caller named.
            return None
        found = self.resource
        for part in Path(os.path.relpath(path, self.path)).parts:
            if part != "..":
                found = found / part
            elif (parent := getattr(found, "parent", None)) is not None:
                found = parent
            else:
                raise FileNotFoundError
        if found.is_dir():
            return [each.name for each in found.iterdir()]
        return found.open("rb")


def resource_path(resource: Traversable) -> tuple[Path, Opener | None]:
    """A path for a resource, and the opener that it needs unless it is in an archive on disk."""
    import zipfile  # Slow to import, but `importlib.resources` has done so for a zipped package.

    names = [resource.name]
    if isinstance(resource, zipfile.Path):
        archive = absolute(resource.root.filename or "")
        if archive_holding(archive) == archive:
            return archive / resource.at, None
        names = resource.at.split("/")
    else:
        folder: object = resource
        while (folder := getattr(folder, "parent", None)) and len(names) < _DEEPEST:
            if not (name := getattr(folder, "name", "")):
                break
            names.insert(0, name)
    path = Path(Path.cwd().anchor, "<resources>", *names)
    return path, ResourceOpener(resource, path)
