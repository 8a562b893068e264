"""Image files, decoded when their pixels are first needed."""

import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from tilewright.errors import NOWHERE, MapError, Place, shortest_name
from tilewright.formats.decoding import rgba
from tilewright.formats.files import Files, StrPath, absolute
from tilewright.limits import Limits
from tilewright.model.images import Image, Pixels
from tilewright.model.values import Cell, Color

if TYPE_CHECKING:
    import PIL.Image

# Those that editors export. Pillow's others include some that start outside programs.
_FORMATS = ("PNG", "BMP", "GIF", "JPEG", "WEBP", "TGA", "TIFF", "QOI", "PPM", "ICO")
_SUFFIXES = ".png .bmp .gif .jpg .jpeg .webp .tga .tif .tiff .qoi .ppm .ico .ase .aseprite"
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, IndexError, TypeError, struct.error)


def is_picture(path: StrPath) -> bool:
    """Whether a file is named as a picture, and not as a map."""
    return Path(path).suffix.lower() in _SUFFIXES.split()


class ImageFile(Image):
    """An image in a file of its own, or embedded in a map as bytes."""

    def __init__(
        self,
        source: Path | bytes,
        files: Files,
        place: Place,
        color_key: Color | None = None,
        declared_size: Cell | None = None,
    ) -> None:
        self.path = source if isinstance(source, Path) else None
        self.color_key, self.declared_size = color_key, declared_size
        self._source, self._files, self._place = source, files, place

    def __repr__(self) -> str:
        return f"<Image {self.path or 'embedded'}>"

    @cached_property
    def size(self) -> Cell:
        with self._opened() as picture:
            return picture.size

    @cached_property
    def pixels(self) -> Pixels:
        with self._opened() as picture:
            pixels = rgba(picture)
        if self.color_key is not None:
            pixels = np.where((pixels == self.color_key).all(axis=2, keepdims=True), 0, pixels)
        pixels.flags.writeable = False
        self.size = pixels.shape[1], pixels.shape[0]
        return pixels

    def _indexed(self) -> tuple[NDArray[np.uint8], Pixels] | None:
        with self._opened() as picture:
            if picture.mode != "P":
                return None
            indices = np.asarray(picture)
            picture.apply_transparency()
            palette = np.array(picture.getpalette("RGBA") or (), np.uint8).reshape(-1, 4)
        if indices.max() >= len(palette):
            return None
        if self.color_key is not None:
            palette[(palette == self.color_key).all(axis=1), 3] = 0
        return indices, palette

    @contextmanager
    def _opened(self) -> Iterator["PIL.Image.Image"]:
        import PIL.Image  # Not at the top: a map loaded for its logic never needs it.

        data, place, name = self._source, self._place, "the embedded image"
        if isinstance(data, Path):
            name, data = f"image {shortest_name(data)}", self._files.read(data, "image", place)
        if data.startswith(b"version ") and b"git-lfs" in data[:64]:
            raise MapError(place, f"{name} is a Git LFS pointer", "Run `git lfs pull`.")
        try:
            with warnings.catch_warnings(action="ignore"):
                picture = PIL.Image.open(io.BytesIO(data), formats=_FORMATS)
                pixels = picture.width * picture.height
                self._files.limits.check("image_pixels", pixels, place, f"the area of {name}")
                yield picture
        except PIL.Image.DecompressionBombError:
            raise MapError(place, f"{name} is too large", "Split it into several.") from None
        except PIL.UnidentifiedImageError:
            raise MapError(place, f"{name} is in no known format", "Save it as a PNG.") from None
        except _DAMAGE as error:
            raise MapError(place, f"{name} is damaged: {error}", "Save it again.") from None


class _Snapshot(Image):
    """What an image file held when it was read."""

    def __init__(self, file: ImageFile) -> None:
        super().__init__(file.pixels)
        self._indices_and_palette = file._indexed()

    def _indexed(self) -> tuple[NDArray[np.uint8], Pixels] | None:
        return self._indices_and_palette


def load_image(path: StrPath, limits: Limits | None = None) -> Image:
    """Read a picture, with no need of pygame. Raises `MapError` for any bad file."""
    return _Snapshot(ImageFile(absolute(path), Files(limits or Limits()), NOWHERE))
