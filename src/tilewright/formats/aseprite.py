"""Aseprite sprites as images. The layout is that of Aseprite's `docs/ase-file-specs.md`."""

import math
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from tilewright.errors import MapError, shortest_name
from tilewright.formats.images import ImageFile
from tilewright.model.images import Pixels

if TYPE_CHECKING:
    import PIL.Image

    from tilewright.formats.aseprite_sprite import Sprite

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
        return self._flattened()[0]

    def _indexed(self) -> tuple[NDArray[np.uint8], Pixels] | None:
        sheet, sprite = self._flattened(as_indices=True)
        if sprite.palette is None:
            return None
        drawn, palette = np.asarray(sheet), sprite.palette.copy()
        is_clear = drawn[..., 3] == 0
        indices = np.where(is_clear, np.uint8(sprite.clear_index), drawn[..., 0])
        if not (indices[~is_clear] == sprite.clear_index).any():
            palette[sprite.clear_index : sprite.clear_index + 1, 3] = 0
        elif is_clear.any():  # A background layer shows that index, so the sheet's gaps need one.
            indices[is_clear], palette = len(palette) % 256, np.pad(palette, ((0, 1), (0, 0)))
        if indices.max() >= len(palette):
            return None
        if self.color_key is not None:
            palette[(palette == self.color_key).all(axis=1), 3] = 0
        # Translucent or blended layers, or a palette that changes, give other colours.
        shown, pixels = palette[indices], self.pixels
        is_same = (shown == pixels).all(axis=2) | ((shown[..., 3] | pixels[..., 3]) == 0)
        return (indices, palette) if is_same.all() else None

    def _flattened(self, as_indices: bool = False) -> tuple["PIL.Image.Image", "Sprite"]:
        import PIL.Image  # Not at the top: a map loaded for its logic never needs it.

        from tilewright.formats.aseprite_sprite import Sprite

        assert self.path is not None
        data, name = self._files.read(self.path, "image", self._place), shortest_name(self.path)
        try:
            sprite = Sprite(memoryview(data), self._files.limits, self._place, as_indices)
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
        return sheet, sprite


class TiledAsepriteFile(AsepriteFile):
    """A sprite as Tiled sees it: only the first frame."""

    _ALL_FRAMES = False


class LdtkAsepriteFile(AsepriteFile):
    """A sprite as LDtk sees it: with no blend modes."""

    _BLENDS = False
