"""The kernel's store of premultiplied pictures."""

from struct import Struct
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from tilewright.kernel.library import address, ffi, lib

PackedPixels = NDArray[np.uint32]  # One 32-bit word for each.
Box = tuple[int, int, int, int]
_Item = TypeVar("_Item", bound=np.generic)

BARE: int = lib.TW_BARE
VARIANTS: int = lib.TW_VARIANTS
PICTURE = np.dtype(
    [(name, "u4") for name in ("kind", "offset", "columns", "rows")]
    + [(name, "i4") for name in ("x", "y", "width", "height")]
)
_LINE_PIXELS = 16  # A cache line.
_SOURCE, _SOURCES = Struct("P 2n 2I 4B I 0P"), ffi.typeof("tw_source[1]")


class Memory(NamedTuple):
    """Pixels that the caller keeps alive. For a small picture, an array would cost too much."""

    start: int
    column_stride: int  # In pixels.
    row_stride: int
    width: int
    height: int

    @classmethod
    def of(cls, pixels: PackedPixels) -> "Memory":
        (height, width), (row_stride, column_stride) = pixels.shape, pixels.strides
        return cls(pixels.ctypes.data, column_stride // 4, row_stride // 4, width, height)

    def mirrored(self) -> "Memory":
        start, across, down, width, height = self
        return Memory(start + 4 * across * (width - 1), -across, down, width, height)


class PixelSource(NamedTuple):
    """Straight-alpha pixels, `[y, x]` with any strides, and how to read them."""

    pixels: PackedPixels | Memory
    red_first: bool = True
    has_alpha: bool = True
    key: int | None = None
    opacity: int = 255


def _with_room(items: NDArray[_Item], needed: int) -> NDArray[_Item]:
    """`items`, or a longer copy of it that starts on a cache line and ends in zeros."""
    if needed <= len(items):
        return items
    size = max(needed, 2 * len(items)) * items.itemsize
    raw = np.zeros(size + 64, np.uint8)
    start = -raw.ctypes.data % 64
    longer = raw[start : start + size].view(items.dtype)
    longer[: len(items)] = items
    return longer


class Atlas:
    """Pictures by index, stored with one pixel for each `2**mip_level` world pixels on a side."""

    def __init__(self, mip_level: int = 0) -> None:
        self.mip_level = mip_level
        self.pixels: PackedPixels = np.zeros(0, np.uint32)
        self.pictures = np.zeros(0, PICTURE)
        self.shown: PackedPixels = np.zeros(0, np.uint32)
        self.pixels_used = 0
        self.pictures_used = 0
        self.clearings = 0
        """Until this changes, `pixels` is only added to, so a copy need take only what is new."""
        self.struct = ffi.new("tw_atlas *")
        self.address = int(ffi.cast("uintptr_t", self.struct))

    def clear(self) -> None:
        """Forget every picture but keep the memory."""
        self.pixels_used = self.pictures_used = 0
        self.clearings += 1

    def reserve(self, count: int) -> int:
        """Add empty pictures and return the index of the first."""
        first = self.pictures_used
        self.pictures_used += count
        if self.pictures_used > len(self.pictures):
            self.pictures = _with_room(self.pictures, self.pictures_used)
            self._publish()
        return first

    def show(self, tile_id: int, first_picture: int) -> None:
        """Draw a tile id with the `VARIANTS` pictures that start at `first_picture`."""
        if tile_id >= len(self.shown):
            self.shown = _with_room(self.shown, tile_id + 1)
            self._publish()
        self.shown[tile_id] = first_picture

    def put(
        self,
        index: int,
        source: PixelSource,
        x: int = 0,
        y: int = 0,
        gain: int = 1,
        soft_top: bool = False,
    ) -> None:
        """Store a picture whose corner lies `(x, y)` from the point where it is placed.

        `gain` multiplies the coverage of shrunk edges, for pictures that must interlock.
        `soft_top` exempts the upper edge.
        """
        pixels, red_first, has_alpha, key, opacity = source
        memory = pixels if isinstance(pixels, Memory) else Memory.of(pixels)
        packed = _SOURCE.pack(*memory, red_first, has_alpha, key is not None, opacity, key or 0)
        struct, width, height = ffi.from_buffer(_SOURCES, packed), memory.width, memory.height
        offset, rows, columns = self._allot(width, height)
        out = self.struct.pixels + offset
        if self.mip_level:
            full = np.empty(width * height, np.uint32)
            lib.tw_import(struct, address(full))
            kind = lib.tw_shrink(address(full), width, height, out, columns, rows, gain, soft_top)
        else:
            kind = lib.tw_import(struct, out)
        self.pictures[index] = (kind, offset, columns, rows, x, y, width, height)

    def _allot(self, width: int, height: int) -> tuple[int, int, int]:
        rows, columns = -(-height >> self.mip_level), -(-width >> self.mip_level)
        # A spare line between pictures spreads their rows over the cache's sets.
        offset = (self.pixels_used // _LINE_PIXELS + 1) * _LINE_PIXELS
        self.pixels_used = offset + rows * columns
        if self.pixels_used > len(self.pixels):
            self.pixels = _with_room(self.pixels, self.pixels_used)
            self._publish()
        return offset, rows, columns

    def _publish(self) -> None:
        struct = self.struct
        struct.pixels, struct.pixel_count = address(self.pixels), len(self.pixels)
        struct.pictures, struct.picture_count = address(self.pictures), len(self.pictures)
        struct.shown, struct.id_count = address(self.shown), len(self.shown)
