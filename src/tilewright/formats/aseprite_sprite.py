"""The layers, cels and frames inside an Aseprite file."""

import math
import struct
import zlib
from collections import Counter
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.errors import Place
from tilewright.formats.aseprite_blending import NORMAL, paint
from tilewright.limits import Limits, check_nesting
from tilewright.model.images import Pixels

_FILE_MAGIC, _FRAME_MAGIC = 0xA5E0, 0xF1FA
_OLD_PALETTE, _SIX_BIT_PALETTE, _LAYER, _CEL, _PALETTE, _TILESET = (
    0x0004,
    0x0011,
    0x2004,
    0x2005,
    0x2019,
    0x2023,
)
_VISIBLE, _BACKGROUND, _REFERENCE = 1, 8, 64  # A layer's flags.
_LAYERS_FADE, _GROUPS_APART = 1, 2  # The file's flags.
_GROUP, _TILEMAP = 1, 2  # Kinds of layer.
_RAW, _LINKED, _PACKED = 0, 1, 2  # Kinds of cel. The fourth is a tilemap.
_HOLDS_TILES, _NAMES_A_FILE = 2, 1  # A tileset's flags.
_WORK = 4  # All cels together may hold this many times the pixels that one image may.


class _Layer(NamedTuple):
    number: int
    shown: bool
    opacity: float = 1
    blend: int = NORMAL
    groups: tuple[int, ...] = ()
    """Those that it is in, outermost first, if the file has groups flattened apart."""
    background: bool = False
    tileset: int = 0


class _Cel(NamedTuple):
    x: int
    y: int
    opacity: int
    kind: int
    z: int
    body: memoryview


class Sprite:
    """A reader of a file's frames, one after another."""

    def __init__(
        self, data: memoryview, limits: Limits, place: Place, as_indices: bool = False
    ) -> None:
        """With `as_indices`, an indexed sprite is drawn with each pixel's index as its red."""
        self._as_indices = as_indices
        header = struct.unpack_from("<4xHHHHHI10xB", data)
        magic, self.frame_count, width, height, depth, self._flags, self.clear_index = header
        if magic != _FILE_MAGIC or depth not in (8, 16, 32) or 0 in header[1:4]:
            raise ValueError("it does not start as Aseprite's files do")
        self.size, self._pixel_bytes = (width, height), depth // 8
        self._rest, self._limits, self._place = data[128:], limits, place
        self._palette = np.zeros((256, 4), np.uint8)
        self._has_new_palette, self._palette_length = False, 0
        self._layers: list[_Layer] = []
        self._groups = [_Layer(-1, True)]  # Those open, outermost first.
        self._ranks: list[int] = []  # By layer: its place among those that it is flattened with.
        self._counts: Counter[tuple[int, ...]] = Counter()
        self._tilesets: dict[int, NDArray[np.uint8]] = {}
        self._frames: list[dict[int, _Cel]] = []
        self._decoded = 0

    @property
    def palette(self) -> Pixels | None:
        """An indexed sprite's RGBA colours as of the last frame read."""
        return self._palette[: self._palette_length] if self._pixel_bytes == 1 else None

    def next_frame(self, blends: bool) -> Pixels:
        cels = self._read_chunks()
        shown = {number: cel for number, cel in cels.items() if self._layers[number].shown}
        return self._flattened(shown, 0, blends)

    def _flattened(self, cels: dict[int, _Cel], depth: int, blends: bool) -> Pixels:
        """The picture of some layers' cels, which share their first `depth` groups."""
        width, height = self.size
        if depth:
            self._spend(width * height)
        members: dict[int, dict[int, _Cel]] = {}
        for number, cel in cels.items():
            members.setdefault((*self._layers[number].groups, number)[depth], {})[number] = cel
        canvas = np.zeros((height, width, 4), np.uint8)
        for number in self._in_order(members, cels):
            layer = self._layers[number]
            mode = layer.blend if blends else NORMAL
            if len(self._layers[next(iter(members[number]))].groups) > depth:
                paint(
                    canvas, self._flattened(members[number], depth + 1, blends), mode, layer.opacity
                )
            else:
                self._paint_cel(canvas, cels[number], layer, mode)
        return canvas

    def _in_order(self, layers: Collection[int], cels: dict[int, _Cel]) -> list[int]:
        """Bottom to top. A z-index counts the layers beside a cel's own, whether shown or not."""
        lifts = {number: cels[number].z if number in cels else 0 for number in layers}
        return sorted(
            layers, key=lambda number: (self._ranks[number] + lifts[number], lifts[number])
        )

    def _paint_cel(self, canvas: Pixels, cel: _Cel, layer: _Layer, mode: int) -> None:
        left, top = max(cel.x, 0), max(cel.y, 0)
        right, bottom = max(self.size[0] - cel.x, 0), max(self.size[1] - cel.y, 0)
        values = self._values(cel, layer)[top - cel.y : bottom, left - cel.x : right]
        if values.size:
            under = canvas[top : top + values.shape[0], left : left + values.shape[1]]
            paint(under, self._colors(values, layer), mode, layer.opacity * cel.opacity / 255)

    def _read_chunks(self) -> dict[int, _Cel]:
        length, magic, old_count, count = struct.unpack_from("<IHH4xI", self._rest)
        if magic != _FRAME_MAGIC or not 16 <= length <= len(self._rest):
            raise ValueError(f"frame {len(self._frames) + 1} is cut short or corrupt")
        rest, self._rest = self._rest[16:length], self._rest[length:]
        cels: dict[int, _Cel] = {}
        for _ in range(count or old_count):
            length, kind = struct.unpack_from("<IH", rest)
            body, rest = rest[6:length], rest[max(length, 6) :]
            if kind == _LAYER:
                self._read_layer(body)
            elif kind == _CEL:
                index, x, y, opacity, form, z = struct.unpack_from("<HhhBHh", body)
                cels[index] = _Cel(x, y, opacity, form, z, body[16:])
                if form == _LINKED:
                    linked = self._frames[struct.unpack_from("<H", body, 16)[0]][index]
                    cels[index] = linked._replace(z=z)
            elif kind == _TILESET:
                self._read_tileset(body)
            elif kind == _PALETTE:
                self._read_palette(body)
            elif kind in (_OLD_PALETTE, _SIX_BIT_PALETTE) and not self._has_new_palette:
                self._read_old_palette(body, 255 if kind == _OLD_PALETTE else 63)
        self._frames.append(cels)
        return cels

    def _read_layer(self, body: memoryview) -> None:
        flags, kind, depth, blend, opacity, name_length = struct.unpack_from("<HHH4xHB3xH", body)
        del self._groups[depth + 1 :]
        check_nesting(len(self._groups), self._place, "the sprite's groups")
        parent = self._groups[-1]
        is_apart = self._flags & _GROUPS_APART and parent.number >= 0
        is_styled = not flags & _BACKGROUND
        layer = _Layer(
            len(self._layers),
            parent.shown and flags & (_VISIBLE | _REFERENCE) == _VISIBLE,
            opacity / 255 if is_styled and self._flags & _LAYERS_FADE else 1,
            blend if is_styled else NORMAL,
            (*parent.groups, parent.number) if is_apart else (),
            bool(flags & _BACKGROUND),
            struct.unpack_from("<I", body, 18 + name_length)[0] if kind == _TILEMAP else 0,
        )
        self._layers.append(layer)
        self._ranks.append(self._counts[layer.groups])
        self._counts[layer.groups] += 1
        if kind == _GROUP:
            self._groups.append(layer)

    def _read_palette(self, body: memoryview) -> None:
        self._has_new_palette = True
        first, last = struct.unpack_from("<4xII", body)
        at, self._palette_length = 20, max(self._palette_length, last + 1)
        for index in range(first, min(last, 255) + 1):
            named, *self._palette[index] = struct.unpack_from("<H4B", body, at)
            at += 8 + struct.unpack_from("<H", body, at + 6)[0] if named & 1 else 6

    def _read_old_palette(self, body: memoryview, brightest: int) -> None:
        index, at = 0, 2
        for _ in range(struct.unpack_from("<H", body)[0]):
            index, count = index + body[at], body[at + 1] or 256
            colors = np.frombuffer(body, np.uint8, 3 * count, at + 2).reshape(-1, 3)
            self._palette[index : index + count, :3] = colors.astype(int) * 255 // brightest
            self._palette[index : index + count, 3] = 255
            index, at = index + count, at + 2 + 3 * count
            self._palette_length = max(self._palette_length, index)

    def _read_tileset(self, body: memoryview) -> None:
        number, flags, count, width, height, name_length = struct.unpack_from("<IIIHH16xH", body)
        if flags & _HOLDS_TILES:
            start = 34 + name_length + (8 if flags & _NAMES_A_FILE else 0) + 4
            shape = count, height, width, self._pixel_bytes
            self._tilesets[number] = self._inflate(body[start:], shape)

    def _values(self, cel: _Cel, layer: _Layer) -> NDArray[np.uint8]:
        """The bytes of each pixel, `[y, x]`."""
        width, height = struct.unpack_from("<HH", cel.body)
        shape = height, width, self._pixel_bytes
        if cel.kind == _RAW:
            self._spend(width * height)
            return np.frombuffer(cel.body, np.uint8, math.prod(shape), 4).reshape(shape)
        if cel.kind == _PACKED:
            return self._inflate(cel.body[4:], shape)
        if layer.tileset not in self._tilesets:
            raise ValueError("a tilemap layer's tiles are not in this file")
        tiles = self._tilesets[layer.tileset]
        count, tile_height, tile_width, _ = tiles.shape
        self._spend(width * height * tile_width * tile_height)
        id_mask, flip_x, flip_y, diagonal = struct.unpack_from("<6x4I", cel.body)
        cells = self._inflate(cel.body[32:], (height, width, 4)).view("<u4")[..., 0]
        ids = cells & id_mask
        laid: NDArray[Any] = tiles[np.where(ids < count, ids, 0)]
        if tile_width == tile_height:
            laid[cells & diagonal != 0] = laid[cells & diagonal != 0].swapaxes(1, 2)
        for mask, axis in ((flip_x, 2), (flip_y, 1)):
            laid[cells & mask != 0] = np.flip(laid[cells & mask != 0], axis)
        return laid.swapaxes(1, 2).reshape(height * tile_height, width * tile_width, shape[2])

    def _colors(self, values: NDArray[np.uint8], layer: _Layer) -> Pixels:
        if self._pixel_bytes > 1:
            return values.take([0, 0, 0, 1] if self._pixel_bytes == 2 else [0, 1, 2, 3], axis=2)
        palette = self._palette.copy()
        if self._as_indices:
            palette[:, 0] = np.arange(len(palette))
        if not layer.background:
            palette[self.clear_index] = 0
        return palette.take(values[..., 0], axis=0)

    def _inflate(self, packed: memoryview, shape: tuple[int, ...]) -> NDArray[np.uint8]:
        self._spend(math.prod(shape[:-1]))
        size = math.prod(shape)
        data = zlib.decompressobj().decompress(packed, size + 1)
        if len(data) != size:
            raise ValueError("a cel's pixels do not match its size")
        return np.frombuffer(data, np.uint8).reshape(shape)

    def _spend(self, pixels: int) -> None:
        self._decoded += pixels
        most = max(pixels, self._decoded // _WORK)
        self._limits.check("image_pixels", most, self._place, "the area of the sprite's cels")
