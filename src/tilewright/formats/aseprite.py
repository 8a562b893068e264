"""Aseprite sprites as images. The layout is that of Aseprite's `docs/ase-file-specs.md`."""

import math
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from tilewright.errors import MapError, shortest_name
from tilewright.formats.images import ImageFile

if TYPE_CHECKING:
    import PIL.Image

SUFFIXES = (".aseprite", ".ase")


class AsepriteFile(ImageFile):
    """An Aseprite sprite as one image: its visible layers, flattened as Aseprite shows them.

    As in LDtk, the frames fill a square sheet row by row.
    """

    _ALL_FRAMES = _BLENDS = True

    @contextmanager
    def _opened(self) -> Iterator["PIL.Image.Image"]:
        yield self._sheet

    @cached_property
    def _sheet(self) -> "PIL.Image.Image":
        import PIL.Image  # Not at the top: a map loaded for its logic never needs it.

        from tilewright.formats.aseprite_sprite import Sprite

        assert self.path is not None
        data, name = self._files.read(self.path, "image", self._place), shortest_name(self.path)
        try:
            sprite = Sprite(memoryview(data), self._files.limits, self._place)
            width, height = sprite.size
            count = sprite.frame_count if self._ALL_FRAMES else 1
            side = math.isqrt(count - 1) + 1
            area = width * height * side**2
            self._files.limits.check("image_pixels", area, self._place, f"the area of {name}")
            sheet = PIL.Image.new("RGBA", (width * side, height * side))
            for number in range(count):
                frame = PIL.Image.fromarray(sprite.next_frame(self._BLENDS))
                sheet.paste(frame, (number % side * width, number // side * height))
        except (struct.error, zlib.error, ValueError, LookupError) as error:
            reason = error if type(error) is ValueError else "it is cut short or corrupt"
            cause = f"the Aseprite image {name} cannot be read: {reason}"
            raise MapError(self._place, cause, "Save it again, or export it as a PNG.") from None
        return sheet


class TiledAsepriteFile(AsepriteFile):
    """Tiled sees only the first frame."""

    _ALL_FRAMES = False


class LdtkAsepriteFile(AsepriteFile):
    """LDtk ignores blend modes."""

    _BLENDS = False
