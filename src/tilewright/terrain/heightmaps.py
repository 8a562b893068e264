"""Greyscale pictures as altitudes."""

import numpy as np

from tilewright.errors import NOWHERE, Place
from tilewright.formats.files import Files, StrPath, absolute
from tilewright.formats.images import ImageFile
from tilewright.kernel.terrain import Floats
from tilewright.limits import Limits


class Heightmap(ImageFile):
    """A greyscale picture. Unlike a tileset's image, it keeps all 16 bits of a deep one."""

    def __init__(self, path: StrPath, limits: Limits) -> None:
        super().__init__(absolute(path), Files(limits), NOWHERE)

    def levels(self, tiles: int | None) -> Floats:
        """From 0 for black to 1 for white, shrunk to at most `tiles` + 1 on a side."""
        import PIL.Image

        with self._opened() as picture:
            shrink = 1 if tiles is None else min((tiles + 1) / max(picture.size), 1)
            width, depth = (max(round(side * shrink), min(side, 2)) for side in picture.size)
            area = (width - 1) * (depth - 1)
            self._files.limits.check("height_field_tiles", area, Place(self.path), "the tile count")
            white = 65535 if picture.mode.startswith("I") else 1 if picture.mode == "F" else 255
            grey = (picture.convert("L") if white == 255 else picture).convert("F")
            levels: Floats = np.array(grey.resize((width, depth), PIL.Image.Resampling.BOX), float)
        levels /= white
        return levels
