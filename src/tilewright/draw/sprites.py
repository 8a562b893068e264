"""One frame's sprites, as arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.draw.painters import FAR, Painter
from tilewright.draw.stack import Stack
from tilewright.kernel.compose import Sprites


class SpriteBatch(NamedTuple):
    """Boxes are rows of x, y, width, height, in world pixels from the canvas's corner."""

    boxes: NDArray[np.float64]
    pictures: NDArray[np.intp]
    layer_names: Sequence[str | None]

    @property
    def everyone(self) -> NDArray[np.intp]:
        return np.arange(len(self.pictures))

    def by_slot(self, stack: Stack, strict: bool) -> dict[int, NDArray[np.intp]]:
        """The indices of the sprites in each slot, in the order given.

        Unless `strict`, a sprite whose layer this map lacks takes the usual slot.
        """
        slots = {}
        for name in set(self.layer_names):
            slot = stack.slot_for(name)
            if slot is None and strict:
                known = [layer.name for layer in stack.tilemap.layers]
                raise KeyError(f"a sprite's map_layer is {name!r}, but the layers are {known}")
            slots[name] = slot or stack.slot_for(None) or 0
        if len(used := set(slots.values())) == 1:
            return {used.pop(): self.everyone}
        each = np.array([slots[name] for name in self.layer_names])
        return {slot: np.flatnonzero(each == slot) for slot in used}

    def rows(self, chosen: NDArray[np.intp], by_feet: bool, among: Painter | None) -> Sprites:
        """For the kernel. `among` is the layer that they are sorted with."""
        x, y, width, height = self.boxes[chosen].T
        rows = np.empty((len(chosen), 4), np.int32)
        rows[:, 0], rows[:, 1], rows[:, 2] = x, y, self.pictures[chosen]
        rows[:, 3] = among.slots(x + width / 2, y + height) if among else FAR
        return rows[np.lexsort((y + height, rows[:, 3]))] if by_feet else rows
