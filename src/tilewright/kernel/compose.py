"""Passes, and the call that composes them into pixels. c/draw/api.h defines each field."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from struct import Struct
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.kernel import threads  # noqa: F401 (it sets how many draw)
from tilewright.kernel.atlas import Atlas, Box, PackedPixels, blend_code
from tilewright.kernel.library import address, ffi, lib

Pair = tuple[int, int]
Stamps = NDArray[np.void]
Sprites = NDArray[np.int32]  # Rows of x and y in target pixels, picture and before.

MAX_MESH = 256
MAX_SIDE = 2**24  # Of a target.
# Tracking what tinier tiles hide costs more than it saves.
_NARROWEST_MESH, _COARSE_MESH = 4, (32, 8)
NO_TINT = 0xFFFF_FFFF
NO_PHASE = (0.0, 0.0)
NO_CLIP = (-(2**31), -(2**31), 2**31 - 1, 2**31 - 1)
STAMP = np.dtype(
    [(name, "i4") for name in ("x", "y", "width", "height")]
    + [("tile", "u4"), ("variant", "u1"), ("opacity", "u1"), ("source", "u2")]
    + [("u", "f8", 3), ("v", "f8", 3), ("inverse_color", "u4"), ("mask", "u4")]
)
pack_stamp = Struct("=4i I 56x I").pack
"""The bytes of a plain stamp, from its x, y, width, height, tile and mask."""


class Walk(NamedTuple):
    """An order of cells. Place `k` of line `2m + p` is at `start[p] + m * advance + k * step`."""

    start: tuple[Pair, Pair]
    step: Pair
    advance: Pair


class CellGrid(NamedTuple):
    """An array of cells, and where each is drawn."""

    cells: PackedPixels
    indices: Walk
    anchors: Walk
    bounds: Box  # Left, top, right, bottom.
    spread: Pair = (0, 0)
    layer: object = None  # Whose cells they are, for a back end that keeps a copy.
    origin: Pair = (0, 0)  # The layer's cell that `cells[0, 0]` is.
    # The rows and columns, where `cells` is one value that is broadcast further than a 32-bit
    # NumPy can count.
    repeats: Pair | None = None

    @property
    def shape(self) -> Pair:
        rows, columns = self.repeats or self.cells.shape
        return rows, columns


class GridColors(NamedTuple):
    """The inverted colours of some of a grid's cells. A new array stands for any change."""

    inverse: PackedPixels
    first: Pair  # The column and row of the grid's array at which they start.


class Paint(NamedTuple):
    """How a pass goes onto the canvas."""

    blend: str = "normal"
    opacity: int = 255
    tint: int = NO_TINT


PLAIN = Paint()
_PASS, _SPRITES = ffi.typeof("tw_pass *"), ffi.typeof("tw_sprite[]")
_STAMPS, _WORDS = ffi.typeof("tw_stamp[]"), ffi.typeof("uint32_t[]")
_UNCLIPPED = ffi.new(_PASS, {"clip": NO_CLIP, "sprite_clip": NO_CLIP})[0]


class Pass:
    """One layer's cells, then its stamps, and the sprites drawn among them.

    With an `ambient` colour it is a light: its stamps are painted on a field of that colour, which
    then multiplies the canvas. `masks` hold their shadows.
    """

    def __init__(
        self,
        atlas: Atlas | None = None,
        paint: Paint = PLAIN,
        grid: CellGrid | None = None,
        stamps: Stamps | None = None,
        ambient: int = 0,
        has_flat_tiles: bool = False,
        masks: PackedPixels | None = None,
    ) -> None:
        self.atlas, self.paint, self.grid, self.stamps = atlas, paint, grid, stamps
        self.ambient, self.masks = ambient, masks
        self.sprites: Sprites | None = None
        self.colors: GridColors | None = None
        self.x = self.y = 0
        self.phase = NO_PHASE
        self.clip: Box = NO_CLIP
        self.sprite_clip: Box = NO_CLIP
        self.struct = struct = ffi.new(_PASS, _UNCLIPPED)
        struct.blend = blend_code(paint.blend)
        struct.opacity, struct.tint, struct.ambient = paint.opacity, paint.tint, ambient
        struct.has_flat_tiles = has_flat_tiles
        if atlas is None:
            return
        struct.atlas = atlas.struct
        if grid is not None:
            cells = grid.cells
            (height, width), (row_stride, column_stride) = grid.shape, cells.strides
            layout = (address(cells), column_stride // 4, row_stride // 4, width, height)
            geometry = (grid.indices, grid.anchors, *grid.bounds, grid.spread)
            struct.grid = self._grid = ffi.new("tw_grid *", (*layout, *geometry))
        if masks is not None:
            struct.masks, struct.mask_words = ffi.from_buffer(_WORDS, masks), len(masks)
        if stamps is not None:
            struct.stamps, struct.stamp_count = ffi.from_buffer(_STAMPS, stamps), len(stamps)

    def place(
        self, x: int, y: int, clip: Box = NO_CLIP, phase: tuple[float, float] = NO_PHASE
    ) -> None:
        """Put the pass's origin and its clip, in world pixels from the canvas's corner.

        `phase` is the share of a canvas pixel by which it is then moved left and up.
        """
        struct = self.struct
        struct.x, struct.y = self.x, self.y = x, y
        if clip is not self.clip:
            struct.clip = self.clip = clip
        if phase is not self.phase:
            struct.phase = self.phase = phase

    def set_colors(self, colors: GridColors | None) -> None:
        self.colors = colors
        if colors is None:
            self.struct.colors.inverse = ffi.NULL
        else:
            self.struct.colors = address(colors.inverse), *colors.first, *colors.inverse.shape[::-1]

    def mix_in(self, sprites: Sprites | None, clip: Box = NO_CLIP) -> None:
        if sprites is not None:
            sprites = np.ascontiguousarray(sprites, np.int32)
            self.struct.sprites = ffi.from_buffer(_SPRITES, sprites)
            if clip is not self.sprite_clip:
                self.struct.sprite_clip = self.sprite_clip = clip
        self.sprites = sprites
        self.struct.sprite_count = 0 if sprites is None else sprites.size // 4


class RenderTarget(NamedTuple):
    """Writable pixels, `[y, x]` with each row contiguous, and their form."""

    pixels: PackedPixels
    red_first: bool = False
    straight: bool = False


@dataclass(eq=False, repr=False)
class Frame:
    """Everything that a back end needs to draw one picture."""

    passes: Sequence[Pass]
    background: int = 0
    mip_level: int = 0
    x: float = 0.0
    y: float = 0.0
    scale: float = 1.0
    mesh_size: Pair = (16, 16)
    mesh_origin: Pair = (0, 0)
    sprite_atlas: Atlas | None = None


_NO_SPRITES, _STRUCT = Atlas(), attrgetter("struct")
_FRAME, _FRAMES = Struct("3d 2P n 6i I 3B 0d"), ffi.typeof("tw_frame[1]")


def compose(frame: Frame, target: RenderTarget) -> int:
    """Draw a frame, and return how many threads took part."""
    pixels, red_first, straight = target
    if not pixels.size:
        return 0
    size = pixels.shape[1], pixels.shape[0]
    return compose_at(frame, pixels.ctypes.data, pixels.strides[0], size, red_first, straight)


def compose_at(
    frame: Frame, start: int, pitch: int, size: Pair, red_first: bool, straight: bool
) -> int:
    """`compose`, into rows of pixels that are `pitch` bytes apart, from the address `start`."""
    mesh_size = frame.mesh_size if frame.mesh_size[0] >= _NARROWEST_MESH else _COARSE_MESH
    # One packed write is several times quicker than setting the fields through cffi.
    packed = _FRAME.pack(
        frame.x,
        frame.y,
        frame.scale,
        start,
        (frame.sprite_atlas or _NO_SPRITES).address,
        pitch // 4,
        *size,
        *mesh_size,
        *frame.mesh_origin,
        frame.background,
        red_first,
        straight,
        frame.mip_level,
    )
    passes = [*map(_STRUCT, frame.passes)]
    took_part: int = lib.tw_compose(ffi.from_buffer(_FRAMES, packed), passes, len(passes))
    if took_part < 0:
        raise MemoryError(f"cannot compose a picture of {size[0]}x{size[1]} pixels")
    return took_part
