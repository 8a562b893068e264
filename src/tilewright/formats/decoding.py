"""From Pillow's many modes to RGBA."""

from typing import TYPE_CHECKING

import numpy as np

from tilewright.model.images import Pixels

if TYPE_CHECKING:
    import PIL.Image

# By Pillow's name for how a PNG stores them: what a grey is multiplied by to fill a byte.
_GREY_STEPS = {"1": 255, "L;2": 85, "L;4": 17}


def rgba(picture: "PIL.Image.Image") -> Pixels:
    """The pixels of an image that has not been decoded yet."""
    if picture.format == "PNG" and "transparency" in picture.info:
        _rescale_clear_color(picture)
    if not picture.mode.startswith("I"):
        return np.asarray(picture if picture.mode == "RGBA" else picture.convert("RGBA"))
    # Pillow clips 16-bit grey to 255 instead of scaling it.
    deep = np.asarray(picture).astype(np.int32)
    grey = ((deep + 128) // 257).astype(np.uint8)
    alpha = np.where(deep == picture.info.get("transparency", -1), 0, 255).astype(np.uint8)
    return np.dstack([grey, grey, grey, alpha])


def _rescale_clear_color(picture: "PIL.Image.Image") -> None:
    """Pillow brings a PNG's samples to eight bits, but not the colour that is marked clear."""
    stored = next((tile[3] for tile in getattr(picture, "tile", ())), None)
    clear = picture.info["transparency"]
    if stored in _GREY_STEPS and clear * _GREY_STEPS[stored] <= 255:
        picture.info["transparency"] = clear * _GREY_STEPS[stored]
    elif stored == "RGB;16B":
        picture.info["transparency"] = tuple(sample >> 8 for sample in clear)
