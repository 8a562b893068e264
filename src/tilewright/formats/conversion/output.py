"""The files of one save, held back until it is known that nothing would be lost."""

import io
import itertools
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from tilewright.errors import MapError, Place
from tilewright.formats.conversion.flat import Correspondence
from tilewright.formats.derived_images import PaddedImage
from tilewright.formats.files import Files
from tilewright.formats.guard import Guard
from tilewright.formats.images import ImageFile
from tilewright.limits import Limits
from tilewright.model.images import Image, Pixels
from tilewright.model.world import Room

_NOT_IN_NAMES = re.compile(r"[^\w-]+")


class Output:
    """The files that a writer has made. `path` is the one asked for; all others go beside it."""

    def __init__(self, path: Path, limits: Limits, guard: Guard) -> None:
        self.path, self.limits, self.guard = path, limits, guard
        self.files: dict[Path, bytes] = {}
        self.written: dict[Room, Correspondence] = {}
        """In a format of one layer, where the parts of each room went."""
        self._taken = {path.name.casefold()}
        self._pictures: dict[bytes, Path] = {}
        self.losses: dict[str, Place] = {}
        """What the writer left out that the model does not hold, so no comparison would find it."""

    def lose(self, what: str, place: Place) -> None:
        self.losses.setdefault(what, place)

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
            self.files |= {} if os.path.lexists(path) else {path: data}
        return self._pictures[data]

    def existing(self, path: Path) -> bytes | None:
        """What a file holds now."""
        try:
            return Files(self.limits).read(path, "file")
        except MapError:
            return None


def own_file(image: Image) -> ImageFile | None:
    """The file that holds just this image, if any. One that is missing counts, as it may return."""
    if isinstance(image, PaddedImage):
        size = image.original.declared_size
        with suppress(MapError):
            size = image.original.size
        return own_file(image.original) if size == image.declared_size else None
    if type(image) is not ImageFile or image.path is None:
        return None
    if not os.path.exists(image.path):  # noqa: PTH110 (Path.exists raises on overlong names)
        with suppress(MapError):
            return None if image.size else image  # It can be read, but not from a folder.
    return image


def png(pixels: Pixels) -> bytes:
    import PIL.Image  # Not at the top: most maps refer to their images' own files.

    stream = io.BytesIO()
    PIL.Image.fromarray(pixels).save(stream, "PNG")
    return stream.getvalue()
