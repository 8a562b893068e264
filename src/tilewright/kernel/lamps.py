"""The pictures of lamps. c/draw/api.h defines each field."""

from struct import Struct

import numpy as np
from numpy.typing import NDArray

from tilewright.kernel.atlas import Atlas, Box, PackedPixels, PixelSource
from tilewright.kernel.library import address, ffi, lib

Outline = NDArray[np.float32]  # Rows of x and y, from the lamp.

_LAMP, _LAMPS = Struct("6i"), ffi.typeof("tw_lamp[1]")
_PIXELS, _FLOATS = ffi.typeof("uint32_t[]"), ffi.typeof("float[]")


def glow_of(radius: int, red: float, green: float, blue: float) -> PackedPixels:
    """The square round a lamp that casts no shadow, as 0xAARRGGBB."""
    pixels = np.empty((2 * radius, 2 * radius), np.uint32)
    lib.tw_draw_glow(address(pixels), radius, red, green, blue)
    return pixels


def add_lamp(atlas: Atlas, glow: PackedPixels, outline: Outline | None, part: Box) -> int:
    """Store a part of a glow, dark outside an outline. Returns the index of its picture."""
    index = atlas.reserve(1)
    if outline is not None and not atlas.mip_level:
        _draw_shadows(glow, outline, part, atlas.put_blank(index, part[2], part[3]))
        return index
    if outline is not None:
        _draw_shadows(glow, outline, part, glow := np.empty((part[3], part[2]), np.uint32))
    atlas.put(index, PixelSource(glow, red_first=False, has_alpha=False))
    return index


def _draw_shadows(glow: PackedPixels, outline: Outline, part: Box, out: PackedPixels) -> None:
    lamp = ffi.from_buffer(_LAMPS, _LAMP.pack(len(glow) // 2, len(outline), *part))
    arrays = ffi.from_buffer(_PIXELS, glow), ffi.from_buffer(_FLOATS, outline)
    if lib.tw_draw_shadows(lamp, *arrays, ffi.from_buffer(_PIXELS, out)):
        raise MemoryError("out of memory while drawing shadows")
