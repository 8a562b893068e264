"""One frame's sprites, as arrays."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.draw.painters import FAR, Painter
from tilewright.draw.stack import Slot, Stack
from tilewright.kernel.compose import Sprites
from tilewright.model.images import Image, Mirrored, Pixels
from tilewright.model.tiles import Tile
from tilewright.model.values import Cell, Rect


class Sprite(NamedTuple):
    """`image` is a surface, a `Tile`, an `Image`, or one of those `Mirrored`."""

    image: Any
    rect: Rect
    map_layer: Slot = None


def size_of(image: Any) -> Cell:
    if isinstance(image, Mirrored):
        return size_of(image.image)
    if isinstance(image, Tile):
        return (image.size[1], image.size[0]) if image.flip_diagonal else image.size
    size: Cell = image.size if isinstance(image, Image) else image.get_size()
    return size


def pixels_of(image: Tile | Image) -> Pixels:
    """With a tile's flips."""
    if isinstance(image, Image):
        return image.pixels
    pixels = image.pixels.swapaxes(0, 1) if image.flip_diagonal else image.pixels
    return pixels[:: -1 if image.flip_y else 1, :: -1 if image.flip_x else 1]


class SpriteBatch(NamedTuple):
    """Boxes are rows of x, y, width, height, in world pixels from the canvas's corner."""

    boxes: NDArray[np.float64]
    pictures: NDArray[np.intp]
    layer_names: Sequence[Slot]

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
            if slot is None and strict and isinstance(name, str):
                known = [layer.name for layer in stack.tilemap.layers]
                raise KeyError(f"a sprite's map_layer is {name!r}, but the layers are {known}")
            slots[name] = (stack.slot_for(None) or 0) if slot is None else slot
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
