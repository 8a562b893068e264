"""The hash table in which the kernel finds a layer's chunks. See c/motion/api.h."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from tilewright.kernel.library import address, ffi
from tilewright.kernel.lock import locked

Key = tuple[int, int]  # A chunk's column and row.
_Cells = NDArray[np.uint32] | NDArray[np.uint8]

_FEWEST_SLOTS = 64


class ChunkTable:
    """Chunks by their place. With `supply`, one that is missing is asked for; else it is empty."""

    def __init__(self, side: int, supply: Callable[[Key], None] | None = None) -> None:
        self.struct = ffi.new("tw_chunks *", {"side": side, "is_endless": supply is not None})
        self.supply = supply
        self.clear()

    @locked
    def clear(self) -> None:
        self._arrays: dict[Key, _Cells] = {}  # Alive while the kernel points at them.
        self._allocate(_FEWEST_SLOTS)

    def __contains__(self, key: Key) -> bool:
        return key in self._arrays

    @locked
    def put(self, key: Key, cells: _Cells) -> None:
        if self._arrays.get(key) is cells:
            return
        self._arrays[key] = cells
        if 2 * len(self._arrays) > len(self._slots):
            self._allocate(4 * len(self._slots))
        else:
            self._insert(key, cells)

    def _allocate(self, count: int) -> None:
        self._slots = ffi.new("tw_chunk[]", count)
        self.struct.slots, self.struct.slot_count = self._slots, count
        for key, cells in self._arrays.items():
            self._insert(key, cells)

    def _insert(self, key: Key, cells: _Cells) -> None:
        index = (key[0] * 0x9E3779B1 + key[1] * 0x85EBCA6B & 0xFFFF_FFFF) >> 8  # As in the kernel.
        while (slot := self._slots[index % len(self._slots)]).cells:
            if (slot.column, slot.row) == key:
                break
            index += 1
        slot.cells, (slot.column, slot.row) = address(cells), key
