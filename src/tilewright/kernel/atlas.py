"""The kernel's store of premultiplied pictures."""

from collections.abc import Sequence
from functools import cache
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
_SOFT: int = lib.TW_SOFT
_LINE_PIXELS = 16  # A cache line.
_SOURCE, _SOURCES = Struct("P 2n 2I 4B I 0P"), ffi.typeof("tw_source[]")


RawSource = tuple[int, int, int, int, int, bool, bool, bool, int, int]
"""The fields of a `tw_source`, whose pixels the caller keeps alive. A class is slower to make."""
NO_SOURCE: RawSource = 0, 1, 0, 0, 0, False, False, False, 0, 0


class PixelSource(NamedTuple):
    """Straight-alpha pixels, `[y, x]` with any strides, and how to read them."""

    pixels: PackedPixels
    red_first: bool = True
    has_alpha: bool = True
    key: int | None = None
    opacity: int = 255

    @property
    def raw(self) -> RawSource:
        pixels, red_first, has_alpha, key, opacity = self
        (height, width), (row_stride, column_stride) = pixels.shape, pixels.strides
        layout = pixels.ctypes.data, column_stride // 4, row_stride // 4, width, height
        return *layout, red_first, has_alpha, key is not None, opacity, key or 0


@cache
def blend_code(blend: str) -> int:
    code: int = getattr(lib, f"TW_{blend.upper().replace('-', '_')}")
    return code


def glow_of(radius: int, red: float, green: float, blue: float) -> PackedPixels:
    """The square round a lamp, as 0xAARRGGBB."""
    pixels = np.empty((2 * radius, 2 * radius), np.uint32)
    lib.tw_draw_glow(address(pixels), radius, red, green, blue)
    return pixels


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
        self.blends: Sequence[str] = ()
        """By picture: how a sprite that shows it is blended. Empty if all are normal."""
        self.pixels_used = 0
        self.pictures_used = 0
        self.clearings = 0
        """Until this changes, `pixels` is only added to, so a copy need take only what is new."""
        self._shaded: PackedPixels = self.pixels
        self._shaded_for = 0, 0, 0  # The colour, `clearings` and `pixels_used`.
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
        self._put(index, source.raw, x, y, gain, soft_top)

    def add_blank_tiles(self, count: int, stored: tuple[int, int], size: tuple[int, int]) -> None:
        """Add pictures for the caller to fill, each the one variant of the tile with its index.

        Each has `stored` pixels, and stands on its anchor in a box of `size` world pixels.
        """
        first, length = self.reserve(count), stored[0] * stored[1]
        start, stride = (
            each - each % _LINE_PIXELS + _LINE_PIXELS for each in (self.pixels_used, length)
        )
        self.pixels_used = start + count * stride
        self._make_room(self.pixels_used)
        self.show(first + count - 1, 0)
        self.shown[first : first + count] = range(first, first + count)
        offsets = range(start, self.pixels_used, stride)
        self.pictures[first : first + count] = [
            (_SOFT, at, *stored, 0, -size[1], *size) for at in offsets
        ]

    def shade(self, color: int) -> None:
        """Keep a copy of the pixels under a premultiplied colour, for fog to be drawn from."""
        if self._shaded_for == (color, self.clearings, self.pixels_used):
            return
        old_color, clearings, done = self._shaded_for
        if (old_color, clearings) != (color, self.clearings):
            done = 0
        if len(self._shaded) != len(self.pixels):
            self._shaded = _with_room(self._shaded[:done], len(self.pixels))[: len(self.pixels)]
        struct = self.struct
        struct.shaded, struct.shade = address(self._shaded), color
        lib.tw_shade(struct.pixels + done, struct.shaded + done, self.pixels_used - done, color)
        self._shaded_for = color, self.clearings, self.pixels_used

    def alpha_of(self, index: int) -> PackedPixels:
        """Of a picture as it is stored, `[y, x]`."""
        _, offset, columns, rows = self.pictures[index].item()[:4]
        pixels = self.pixels[offset : offset + rows * columns].reshape(rows, columns)
        return pixels >> np.uint32(24)

    def show_from_sheet(
        self, tile_ids: NDArray[np.int64], sheet: PackedPixels, corners: NDArray[np.int64], box: Box
    ) -> range:
        """`reserve`, `put` and `show` for many unshrunk tiles. Returns their first pictures.

        `corners` are their places in the sheet, as rows of y and x. Each is drawn in `box`.
        """
        count, (_, _, width, height) = len(tile_ids), box
        source = _SOURCE.pack(*PixelSource(sheet[:height, :width]).raw)
        sources = np.tile(np.frombuffer(source, np.uintp), (count, 1))
        sources[:, 0] += (corners @ sheet.strides).astype(np.uintp)
        start = self.pixels_used // _LINE_PIXELS * _LINE_PIXELS
        room = count * (width * height + _LINE_PIXELS) + _LINE_PIXELS
        pictures = np.zeros(count, PICTURE)
        self._make_room(start + room)
        self.pixels_used = start + lib.tw_import_all(
            address(sources), count, address(pictures), self.struct.pixels + start, room
        )
        pictures["offset"] += start
        pictures["x"], pictures["y"], pictures["width"], pictures["height"] = box
        first = self.reserve(count * VARIANTS)
        self.pictures[first : self.pictures_used : VARIANTS] = pictures
        self.show(int(tile_ids.max()), first)
        self.shown[tile_ids] = firsts = range(first, self.pictures_used, VARIANTS)
        return firsts

    def replace_all(self, sources: Sequence[RawSource], blends: Sequence[str] = ()) -> None:
        """Hold just these pictures, numbered from 0."""
        if blends or self.blends:
            self.blends, self._blends = blends, ffi.new("uint8_t[]", [*map(blend_code, blends)])
            self.struct.blends, self.struct.blend_count = self._blends, len(blends)
        self.clear()
        self.reserve(len(sources))
        if self.mip_level:
            for index, source in enumerate(sources):
                self._put(index, source)
            return
        self._make_room(sum([each[3] * each[4] + _LINE_PIXELS for each in sources]))
        packed = ffi.from_buffer(_SOURCES, b"".join([_SOURCE.pack(*each) for each in sources]))
        struct = self.struct
        self.pixels_used = lib.tw_import_all(
            packed, len(sources), struct.pictures, struct.pixels, struct.pixel_count
        )

    def _put(
        self,
        index: int,
        source: RawSource,
        x: int = 0,
        y: int = 0,
        gain: int = 1,
        soft_top: bool = False,
    ) -> None:
        struct, (width, height) = ffi.from_buffer(_SOURCES, _SOURCE.pack(*source)), source[3:5]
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
        self._make_room(self.pixels_used)
        return offset, rows, columns

    def _make_room(self, pixel_count: int) -> None:
        self.struct.shaded = ffi.NULL  # Until `shade` has caught up with the new pixels.
        if pixel_count > len(self.pixels):
            self.pixels = _with_room(self.pixels, pixel_count)
            self._publish()

    def _publish(self) -> None:
        struct = self.struct
        struct.pixels, struct.pixel_count = address(self.pixels), len(self.pixels)
        struct.pictures, struct.picture_count = address(self.pictures), len(self.pictures)
        struct.shown, struct.id_count = address(self.shown), len(self.shown)
