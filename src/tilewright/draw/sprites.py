"""One frame's sprites, as arrays."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tilewright.draw.painters import FAR, Floats, Painter
from tilewright.draw.stack import LayerStack, Slot
from tilewright.kernel.compose import Sprites
from tilewright.model.images import Image, Mirrored, Pixels, Surface
from tilewright.model.tiles import Tile
from tilewright.model.values import RectLike, Size

ImageLike: TypeAlias = Surface | Tile | Image | Mirrored
"""A picture for a sprite: a pygame surface, a `Tile` or an `Image`."""


class SpriteLike(Protocol):
    """Anything with an `image` and a `rect` in world pixels, such as a pygame sprite.

    It may also have `visible`, and a `map_layer`: the name of the layer that it goes over.
    """

    @property
    def image(self) -> ImageLike | None: ...
    @property
    def rect(self) -> RectLike | None: ...


class Sprite(NamedTuple):
    """A picture at a place, for one frame."""

    image: ImageLike
    rect: RectLike
    map_layer: Slot = None


def size_of(image: ImageLike) -> Size:
    """The size of a picture as it is drawn."""
    if isinstance(image, Mirrored):
        return size_of(image.image)
    if isinstance(image, Tile):
        return (image.size[1], image.size[0]) if image.flip_diagonal else image.size
    return image.size if isinstance(image, Image) else image.get_size()


def pixels_of(image: Tile | Image) -> Pixels:
    """The pixels of a picture, with a tile's flips."""
    if isinstance(image, Image):
        return image.pixels
    pixels = image.pixels.swapaxes(0, 1) if image.flip_diagonal else image.pixels
    return pixels[:: -1 if image.flip_y else 1, :: -1 if image.flip_x else 1]


class SpriteBatch(NamedTuple):
    """The sprites in sight. Their boxes are in world pixels from the canvas's corner."""

    x: Floats
    y: Floats
    width: Floats
    height: Floats
    pictures: NDArray[np.intp]
    layer_names: Sequence[Slot]

    def only(self, chosen: NDArray[np.bool_]) -> "SpriteBatch":
        x, y, width, height, pictures, names = self
        names = list(compress(names, chosen.tolist()))
        return SpriteBatch(
            x[chosen], y[chosen], width[chosen], height[chosen], pictures[chosen], names
        )

    def by_slot(self, stack: LayerStack, strict: bool) -> dict[int, "SpriteBatch"]:
        """The sprites in each slot, in the order given.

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
            return {used.pop(): self}
        each = np.array([slots[name] for name in self.layer_names])
        return {slot: self.only(each == slot) for slot in used}

    def rows(self, by_feet: bool, among: Painter | None) -> Sprites:
        """The kernel's rows. `among` is the layer that they are sorted with."""
        rows, feet = np.empty((len(self.x), 4), np.int32), self.y + self.height
        rows[:, 0], rows[:, 1], rows[:, 2] = self.x, self.y, self.pictures
        rows[:, 3] = among.slots(self.x + self.width / 2, feet) if among else FAR
        return rows.take(np.lexsort((feet, rows[:, 3])), axis=0) if by_feet else rows
