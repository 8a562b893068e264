"""The files of one conversion, held back until it is known that nothing would be lost."""

import io
import itertools
import os
import re
from collections.abc import Callable
from pathlib import Path

from tilewright.errors import MapError, Place
from tilewright.formats.files import Files
from tilewright.formats.guard import Guard
from tilewright.formats.writing import write_files
from tilewright.limits import Limits
from tilewright.model.images import Pixels

_MOST_NAMED = 8  # Losses in one message.
_NOT_IN_NAMES = re.compile(r"[^\w-]+")


class Output:
    """`path` is the file asked for, which the caller has checked. All others go beside it."""

    def __init__(self, path: Path, limits: Limits, guard: Guard) -> None:
        self.path, self.limits, self.guard = path, limits, guard
        self._files: dict[Path, bytes | None] = {}  # None for one that is there already.
        self._taken = {path.name.casefold()}
        self._pictures: dict[bytes, Path] = {}
        self._losses: dict[str, tuple[Place, str]] = {}

    def lose(self, what: str, place: Place, remedy: str = "Change that.") -> None:
        self._losses.setdefault(what, (place, remedy))

    def relative(self, path: Path, start: Path) -> str:
        """How the file `start` refers to another."""
        try:
            return Path(os.path.relpath(path, start.parent)).as_posix()
        except ValueError:  # On another drive.
            return path.as_posix()

    def add(self, path: Path, data: bytes) -> None:
        self._files[path] = data

    def free_path(self, name: str, suffix: str, may_replace: Callable[[Path], bool]) -> Path:
        """A path that is unused, or whose file `may_replace` allows."""
        stem = _NOT_IN_NAMES.sub("_", name).strip("_")[:50] or "unnamed"
        numbered = (f"{stem}-{number}{suffix}" for number in itertools.count(2))
        paths = (self.path.with_name(each) for each in itertools.chain([stem + suffix], numbered))
        free = (path for path in paths if path.name.casefold() not in self._taken)
        path = next(path for path in free if self._is_unused(path) or may_replace(path))
        self.reserve(path)
        return path

    def _is_unused(self, path: Path) -> bool:
        return not os.path.lexists(path) and self.guard.input_at(path) is None

    def reserve(self, path: Path) -> None:
        self._taken.add(path.name.casefold())

    def picture(self, name: str, pixels: Pixels) -> Path:
        """A PNG. One from an earlier run is used again, and no other is ever replaced."""
        if (data := png(pixels)) not in self._pictures:
            path = self.free_path(
                f"{self.path.stem}-{name}", ".png", lambda path: self.existing(path) == data
            )
            self._pictures[data] = path
            self._files[path] = None if os.path.lexists(path) else data
        return self._pictures[data]

    def existing(self, path: Path) -> bytes | None:
        """What a file holds now."""
        try:
            return Files(self.limits).read(path, "file")
        except MapError:
            return None

    def commit(self, drop: bool) -> list[str]:
        """Write every file or none. Returns what was left out."""
        lost = list(self._losses)
        if lost and not drop:
            more = f"; and {len(lost) - _MOST_NAMED} more" if len(lost) > _MOST_NAMED else ""
            cause = f"Tiled's format cannot hold {'; '.join(lost[:_MOST_NAMED])}{more}"
            place, remedy = self._losses[lost[0]]
            remedy += " Or leave it out with --drop (drop=True in code)."
            raise MapError(place if place.file else Place(self.path), cause, remedy)
        write_files({path: data for path, data in self._files.items() if data is not None})
        return lost


def png(pixels: Pixels) -> bytes:
    import PIL.Image  # Not at the top: most maps refer to their images' own files.

    stream = io.BytesIO()
    PIL.Image.fromarray(pixels).save(stream, "PNG")
    return stream.getvalue()
