"""Lines of sight, fields of view and the shadows of lamps. c/sight/api.h defines each field."""

from collections.abc import Sequence
from struct import Struct

import numpy as np
from numpy.typing import NDArray

from tilewright.kernel.library import address, ffi, lib
from tilewright.kernel.space import Box, Pair, Space

Position = tuple[float, float]

RING: int = lib.TW_RING
_EYE, _EYES = Struct("4d f 4i 2B 0d"), ffi.typeof("tw_eye[1]")
_LIGHT, _LIGHTS = Struct("4d 2f i B 0d"), ffi.typeof("tw_light[1]")
_OBSCURES: int = lib.TW_OBSCURES
_BYTES, _WORDS = ffi.typeof("uint8_t[]"), ffi.typeof("uint32_t[]")


class Surroundings:
    """The cells round an eye's, as `[y, x]` arrays whose outer `RING` is out of reach.

    `steps` lead to a cell's neighbours, by `column % 2 + 2 * (row % 2)`.
    """

    def __init__(
        self,
        x: NDArray[np.float64],
        y: NDArray[np.float64],
        away: NDArray[np.float64],
        reach: Pair,
        steps: Sequence[Sequence[Pair]],
    ) -> None:
        self._arrays = np.array([x, y, away], np.float32)
        self.away: NDArray[np.float32] = self._arrays[2]
        height, width = away.shape
        offsets = [[dx + dy * width for dx, dy in each] for each in steps]
        fields = *map(address, self._arrays), width, height, reach, offsets, len(steps[0])
        self.struct = ffi.new("tw_surroundings *", fields)


def can_see(space: Space, start: Position, end: Position, plane: int) -> bool:
    return bool(space.ask(lib.tw_can_see, *start, *end, bool(plane)))


def field_of_view(
    space: Space,
    cells: Surroundings,
    part: Box,
    eye: Position,
    center: Position,
    radius: float,
    plane: int,
    past_corners: bool,
) -> NDArray[np.bool_]:
    """Which cells of `part` an eye sees. `center` is that of its cell."""
    seen = np.zeros((part[3], part[2]), np.bool_)
    packed = ffi.from_buffer(_EYES, _EYE.pack(*eye, *center, radius, *part, plane, past_corners))
    space.ask(lib.tw_field_of_view, cells.struct, packed, ffi.from_buffer(_BYTES, seen))
    return seen


def cast_shadows(
    space: Space,
    lamp: Position,
    holder: Position,
    radius: int,
    depth: float,
    plane: int,
    mip_level: int,
) -> NDArray[np.uint32] | None:
    """A stamp's mask of what a lamp lights. `None` if nothing casts a shadow."""
    side = -(-2 * radius >> mip_level)
    mask = np.empty((side + 31) // 32 * side, np.uint32)
    light = ffi.from_buffer(_LIGHTS, _LIGHT.pack(*lamp, *holder, radius, depth, side, plane))
    return mask if space.ask(lib.tw_cast_shadows, light, ffi.from_buffer(_WORDS, mask)) else None


def has_opaque_bodies(space: Space) -> bool:
    """Whether it ever has had."""
    return bool(space.body_flags & _OBSCURES)


def opaque_bodies_near(space: Space, point: Position, reach: Pair) -> int:
    """A number that changes whenever the opaque bodies within some pixels of a point do."""
    return space.ask(lib.tw_hash_opaque_bodies, *point, *reach)
