"""The palette search. A set of colours is an integer with a bit for each."""

from collections.abc import Sequence
from typing import Any

from tilewright.kernel.library import ffi, lib

MOST_COLORS = 256
MOST_PALETTES = 64
_BYTES = MOST_COLORS // 8


def cover_sets(
    sets: Sequence[int], palettes: Sequence[int], capacity: int, steps: int, seed: int
) -> list[int] | None:
    """`palettes`, changed so that each set lies within one; `None` if `steps` are too few."""
    wanted, found = _structs(sets), _structs(palettes)
    states = ffi.new("tw_set_state[]", len(sets))
    if (
        lib.tw_cover_sets(wanted, states, len(sets), found, len(palettes), capacity, steps, seed)
        < 0
    ):
        return None
    return [int.from_bytes(ffi.buffer(found + at, _BYTES), "little") for at in range(len(palettes))]


def _structs(sets: Sequence[int]) -> Any:
    data = bytearray(b"".join(each.to_bytes(_BYTES, "little") for each in sets))
    return ffi.from_buffer("tw_colors[]", data)
