"""The guard that keeps every writer from replacing one of its own inputs."""

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

from tilewright.errors import MapError, Place, shortest_name
from tilewright.formats.dependencies import dependencies
from tilewright.formats.files import StrPath, absolute, archive_holding, folded
from tilewright.formats.writing import write_files
from tilewright.model.images import Image
from tilewright.model.tilemap import TileMap
from tilewright.model.world import World

Input = TileMap | World | Image | StrPath | None


class Guard:
    """The files that one command or call must leave alone: its inputs, and all that they need.

    A file is recognised by any of its names: through symbolic and hard links, and in any letter
    case. Finding what maps need may load other maps, so it is put off until a name is in use.
    """

    def __init__(self, *inputs: Input) -> None:
        self._inputs = inputs

    def input_at(self, path: StrPath) -> Path | None:
        """The input that a file written at `path` would replace, or be mistaken for."""
        return next(filter(None, map(self._input_with, _keys_in_use(Path(path)))), None)

    def check(self, *outputs: StrPath | None) -> None:
        """Raise `MapError` if an output is an input, or the same file as another output."""
        seen: set[str] = set()
        for path in (Path(output) for output in outputs if output is not None):
            if (found := self.input_at(path)) is not None:
                alias = "this file" if found == absolute(path) else shortest_name(found)
                cause = f"writing here would replace {alias}, which is an input or is needed by one"
                raise MapError(Place(path), cause, "Choose another name.")
            if (name := _name_of(path)) in seen:
                raise MapError(Place(path), "two outputs have this name", "Give each its own.")
            seen.add(name)

    def write(self, files: Mapping[Path, bytes], remove: Iterable[Path] = ()) -> None:
        """`check` the files, and write all or none. An input is never removed."""
        self.check(*files)
        write_files(files, [path for path in remove if self.input_at(path) is None])

    def _input_with(self, key: object) -> Path | None:
        return self._known.get(key)

    @cached_property
    def _known(self) -> dict[object, Path]:
        paths = dependencies(each for each in self._inputs if isinstance(each, TileMap | World))
        paths |= {absolute(each) for each in self._inputs if isinstance(each, str | os.PathLike)}
        paths |= {each.path for each in self._inputs if isinstance(each, Image) and each.path}
        files = sorted({archive_holding(path) or path for path in paths})
        return {key: file for file in files for key in _keys_in_use(file)}


def same_file(one: Path | None, other: Path | None) -> bool:
    """Whether two paths lead to one existing file."""
    return bool(one and other and (key := _identity(one)) and key == _identity(other))


def _keys_in_use(path: Path) -> list[object]:
    """What tells the file from others. Nothing if it does not exist, in any letter case."""
    if identity := _identity(path):
        return [identity, _name_of(path)]
    try:
        real = Path(os.path.realpath(path))
        twins = [each for each in real.parent.iterdir() if folded(each.name) == folded(real.name)]
    except (OSError, ValueError):
        return []
    return [_name_of(path), *filter(None, map(_identity, twins))] if twins else []


def _name_of(path: Path) -> str:
    return folded(os.path.realpath(path))


def _identity(path: Path) -> object:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    # Some network drives on Windows give every file the number 0.
    return (status.st_dev, status.st_ino) if status.st_ino else _name_of(path)
