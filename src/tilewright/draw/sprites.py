"""One frame's sprites, as arrays."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from tilewright.draw.painters import Floats
from tilewright.draw.places import Slot
from tilewright.kernel.compose import Sprites
from tilewright.model.images import Image, Mirrored, Pixels, Surface
from tilewright.model.periods import Period
from tilewright.model.tiles import Tile
from tilewright.model.values import Pixel, Rect, RectLike, Size

ImageLike: TypeAlias = Surface | Tile | Image | Mirrored
"""A picture for a sprite: a pygame surface, a `Tile` or an `Image`."""


class SpriteLike(Protocol):
    """Anything with an `image` and a `rect` in world pixels, such as a pygame sprite.

    It may also have a `map_layer`, the name of the layer that it goes over, and pygame's `visible`,
    `source_rect` and `blendmode`.
    """

    @property
    def image(self) -> ImageLike | None:
        """Its picture."""

    @property
    def rect(self) -> RectLike | None:
        """Where it is, in world pixels."""


class ActorLike(Protocol):
    """An actor. A view draws those of its scene anyway, and skips them among the sprites given."""

    @property
    def image_rect(self) -> RectLike:
        """Where its picture is drawn, in world pixels."""


class Sprite(NamedTuple):
    """A picture at a place, for one frame."""

    image: ImageLike
    rect: RectLike
    map_layer: Slot = None


class SpriteList(NamedTuple):
    """Sprites in the world, in the order of drawing."""

    images: Sequence[Any]
    """The distinct pictures: each an `ImageLike`, or one with a style."""
    pictures: NDArray[np.uint32]
    """For each sprite, an index in `images`."""
    rects: Floats
    slots: Sequence[Slot]
    """The distinct places in the order of layers. The first is `None`."""
    slot_numbers: NDArray[np.uint32] | None
    """For each sprite, an index in `slots`; `None` if all are 0."""
    fog_levels: NDArray[np.uint8] | None = None
    """For each that is taller than a cell, the fog of the cell that it stands in; otherwise 0."""

    def followed_by(self, other: "SpriteList") -> "SpriteList":
        """These sprites and then the other's, with no fog."""
        images, rects = [*self.images, *other.images], np.concatenate((self.rects, other.rects))
        pictures = np.concatenate((self.pictures, other.pictures + len(self.images)))
        if self.slot_numbers is None and other.slot_numbers is None:
            return SpriteList(images, pictures, rects, [None], None)
        slots: dict[Slot, int] = {None: 0}
        numbers = []
        for part in (self, other):
            new = np.array([slots.setdefault(each, len(slots)) for each in part.slots], np.uint32)
            own = part.slot_numbers
            numbers.append(np.zeros_like(part.pictures) if own is None else new[own])
        return SpriteList(images, pictures, rects, [*slots], np.concatenate(numbers))


def size_of(image: ImageLike) -> Size:
    """The size of a picture as it is drawn."""
    if isinstance(image, Mirrored):
        return size_of(image.image)
    if isinstance(image, Tile):
        return (image.size[1], image.size[0]) if image.flip_diagonal else image.size
    if isinstance(image, Image):
        return image.size
    if not hasattr(image, "get_size"):
        raise TypeError(f"a sprite's image must be a surface, Tile or Image, not {image!r}")
    return image.get_size()


def pixels_of(image: Tile | Image) -> Pixels:
    """The pixels of a picture, with a tile's flips."""
    if isinstance(image, Image):
        return image.pixels
    pixels = image.pixels.swapaxes(0, 1) if image.flip_diagonal else image.pixels
    return pixels[:: -1 if image.flip_y else 1, :: -1 if image.flip_x else 1]


class SpriteBatch(NamedTuple):
    """The sprites in sight. `places` has their feet and corners, from the canvas's corner."""

    rows: Sprites
    places: Floats
    slots: Sequence[Slot]
    slot_numbers: NDArray[np.uint32] | None
    """As in `SpriteList`."""
    sizes: Sequence[Size]
    """The size of each picture, by the number that `rows` has for it."""

    def only(self, chosen: NDArray[np.bool_]) -> "SpriteBatch":
        """Some of them, for one depth, so with no slots."""
        return SpriteBatch(self.rows[chosen], self.places[chosen], [None], None, self.sizes)

    @property
    def feet(self) -> tuple[Floats, Floats]:
        """The middle of the bottom of each rect."""
        return self.places[:, 0], self.places[:, 1]

    def sorted_rows(self, before: NDArray[Any]) -> Sprites:
        """The rows from back to front, each going before a line or stamp."""
        rows = self.rows.copy()
        rows[:, 3] = before
        return rows.take(np.lexsort((self.places[:, 1], before)), axis=0)

    def rows_among(self, depths: Floats, origin_y: int) -> Sprites:
        """`sorted_rows`, for stamps at some depths. Those ascend, and count from an origin."""
        feet = self.places[:, 1] - origin_y
        order = feet.argsort(kind="stable")
        rows = self.rows.take(order, axis=0)
        if len(depths):
            rows[:, 3] = depths.searchsorted(feet.take(order), "right")
        return rows

    def standing(self) -> Floats:
        """For `sort_by_depth`: their feet, and the boxes of their pictures."""
        feet, corners = self.places[:, :2], self.places[:, 2:]
        return np.hstack([feet, feet, corners, corners + np.array(self.sizes)[self.rows[:, 2]]])


class MovedSprite:
    """A sprite, but for its `rect`."""

    def __init__(self, sprite: SpriteLike, shift: Pixel) -> None:
        x, y, width, height = cast("Iterable[float]", sprite.rect)
        self._sprite, self.image = sprite, sprite.image
        self.rect = x + shift[0], y + shift[1], width, height

    def __getattr__(self, name: str) -> Any:
        return getattr(self._sprite, name)


def sprite_copies(
    sprites: Iterable[SpriteLike], period: Period, area: Rect
) -> Iterator[SpriteLike]:
    """On a map that wraps: each copy of some sprites that reaches into an area."""
    for sprite in sprites:
        if sprite.image is not None:
            x, y, _, _ = cast("Iterable[float]", sprite.rect)
            for shift in period.shifts((x, y, *size_of(sprite.image)), area):
                yield MovedSprite(sprite, shift)
