"""Small value types: positions, rectangles, colours and the kinds of custom property."""

import operator
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

Cell: TypeAlias = tuple[int, int]
"""A column and a row."""
Pixel: TypeAlias = tuple[int, int]
"""A position in whole pixels."""
Point: TypeAlias = tuple[float, float]
"""A position in pixels, with fractions."""
Size: TypeAlias = tuple[int, int]
"""A width and a height."""
Direction: TypeAlias = tuple[int, int]
"""An x and a y, each -1, 0 or 1. Y grows downwards."""
Properties: TypeAlias = dict[str, Any]
"""Custom properties, by name."""


class Vector(Protocol):
    """A `pygame.Vector2`, or anything like one."""

    @property
    def x(self) -> float:
        """The first number."""

    @property
    def y(self) -> float:
        """The second number."""

    def __iter__(self) -> Iterator[float]: ...
    def __getitem__(self, index: int, /) -> float: ...


class Box(Protocol):
    """A `pygame.Rect` or `pygame.FRect`, or anything like one."""

    @property
    def w(self) -> float:
        """The width."""

    @property
    def h(self) -> float:
        """The height."""

    def __iter__(self) -> Iterator[float]: ...


Integer: TypeAlias = int | np.integer[Any]
"""A whole number, of Python or NumPy."""
Number: TypeAlias = float | np.floating[Any] | np.integer[Any]
"""A number, of Python or NumPy."""
CellLike: TypeAlias = tuple[Integer, Integer] | list[int] | NDArray[np.integer[Any]] | Vector
"""A cell, as a pair of whole numbers or a vector."""
PointLike: TypeAlias = (
    tuple[Number, Number] | list[float] | list[int] | NDArray[np.number[Any]] | Vector
)
"""A position in pixels, as a pair of numbers or a vector."""
SizeLike: TypeAlias = tuple[Integer, Integer] | list[int] | NDArray[np.integer[Any]] | Vector
"""A width and a height, as a pair of whole numbers or a vector."""
RectLike: TypeAlias = tuple[Number, Number, Number, Number] | Box
"""An `(x, y, w, h)`, or a pygame rectangle."""
ColorLike: TypeAlias = Collection[float] | str
"""A colour: red, green, blue and perhaps alpha, from 0 to 255; `"#RRGGBB"`; or a pygame name."""

_HEX_COLOR = r"#(?:[0-9a-fA-F]{3}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8})"


def as_point(point: PointLike) -> Point:
    """A position as two of Python's own floats."""
    x, y = point
    return float(x), float(y)


def as_cell(cell: CellLike) -> Cell:
    """A cell as two of Python's own integers. Dividing a vector gives floats, which round down."""
    if isinstance(cell, str):
        raise TypeError(f"expected a cell (x, y), not {cell!r}")
    x, y = cell
    return (x, y) if type(x) is type(y) is int else (_whole(x), _whole(y))


def as_rect(rect: RectLike) -> "Rect":
    """A rectangle in whole pixels."""
    x, y, width, height = rect
    return Rect(int(x), int(y), int(width), int(height))


def as_color(color: ColorLike) -> "Color":
    """A colour given in code. A pulse or a fade may take a channel out of range."""
    if not isinstance(color, str) and len(color) in (3, 4):
        return Color(*(round(min(max(channel, 0), 255)) for channel in color))
    if parsed := Color.parse(color):
        return parsed
    if isinstance(color, str):
        from pygame.colordict import THECOLORS  # Only here, so that a server needs no pygame.

        if named := THECOLORS.get(color.lower().replace(" ", "")):
            return Color(*named)
    forms = '(red, green, blue), with alpha or not; "#RRGGBB"; or a name such as "navy"'
    raise ValueError(f"a colour is {forms}; not {color!r}")


def as_optional_color(color: ColorLike | None) -> "Color | None":
    return None if color is None else as_color(color)


def plain_number(number: Number) -> float:
    """A NumPy number as Python's own. Whole numbers stay whole."""
    return number.item() if isinstance(number, np.generic) else number


def plain_point(point: PointLike) -> Point:
    """A pair or vector as a tuple of Python's own numbers. Whole numbers stay whole."""
    x, y = point
    return plain_number(x), plain_number(y)


def _whole(number: Any) -> int:
    return int(number // 1) if isinstance(number, float | np.floating) else operator.index(number)


class Rect(NamedTuple):
    """An immutable `(x, y, w, h)` with pygame's names. Right and bottom are exclusive."""

    x: int
    """The left edge."""
    y: int
    """The top edge."""
    w: int
    """The width."""
    h: int
    """The height."""

    @classmethod
    def from_edges(cls, left: int, top: int, right: int, bottom: int) -> "Rect":
        """The rectangle between four edges."""
        return cls(left, top, right - left, bottom - top)

    @classmethod
    def around(cls, rects: Iterable["Rect"]) -> "Rect":
        """The smallest rectangle that holds some others."""
        lefts, tops, rights, bottoms = zip(*(rect.edges for rect in rects), strict=True)
        return cls.from_edges(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def left(self) -> int:
        """The left edge."""
        return self.x

    @property
    def top(self) -> int:
        """The top edge."""
        return self.y

    @property
    def right(self) -> int:
        """The first x that is past it."""
        return self.x + self.w

    @property
    def bottom(self) -> int:
        """The first y that is below it."""
        return self.y + self.h

    @property
    def width(self) -> int:
        """The same as `w`."""
        return self.w

    @property
    def height(self) -> int:
        """The same as `h`."""
        return self.h

    @property
    def centerx(self) -> int:
        """The x of the middle, rounded down."""
        return self.x + self.w // 2

    @property
    def centery(self) -> int:
        """The y of the middle, rounded down."""
        return self.y + self.h // 2

    @property
    def size(self) -> Size:
        """The width and the height."""
        return self.w, self.h

    @property
    def topleft(self) -> Pixel:
        """The top left corner."""
        return self.x, self.y

    @property
    def topright(self) -> Pixel:
        """The top right corner."""
        return self.right, self.y

    @property
    def bottomleft(self) -> Pixel:
        """The bottom left corner."""
        return self.x, self.bottom

    @property
    def bottomright(self) -> Pixel:
        """The bottom right corner."""
        return self.right, self.bottom

    @property
    def midtop(self) -> Pixel:
        """The middle of the top edge."""
        return self.centerx, self.y

    @property
    def midleft(self) -> Pixel:
        """The middle of the left edge."""
        return self.x, self.centery

    @property
    def midright(self) -> Pixel:
        """The middle of the right edge."""
        return self.right, self.centery

    @property
    def center(self) -> Pixel:
        """The middle, rounded down."""
        return self.centerx, self.centery

    @property
    def midbottom(self) -> Pixel:
        """The middle of the bottom edge."""
        return self.centerx, self.bottom

    @property
    def edges(self) -> tuple[int, int, int, int]:
        """The left, top, right and bottom edges."""
        return self.x, self.y, self.x + self.w, self.y + self.h

    def moved(self, dx: int, dy: int) -> "Rect":
        """A copy that is moved by whole numbers."""
        return Rect(self.x + dx, self.y + dy, self.w, self.h)

    def grown(self, dx: int, dy: int) -> "Rect":
        """A copy that is larger by `dx` at the left and the right, and `dy` at top and bottom."""
        return Rect(self.x - dx, self.y - dy, self.w + 2 * dx, self.h + 2 * dy)

    def holds(self, x: float, y: float) -> bool:
        """Whether a position is inside."""
        return self.x <= x < self.x + self.w and self.y <= y < self.y + self.h

    def overlap(self, other: "Rect") -> "Rect | None":
        """The part that it shares with another, or `None`."""
        (x, y, w, h), (left, top, width, height) = self, other
        right, bottom = min(x + w, left + width), min(y + h, top + height)
        left, top = max(x, left), max(y, top)
        return (
            Rect(left, top, right - left, bottom - top) if left < right and top < bottom else None
        )

    def move(self, x: Number | PointLike, y: Number | None = None, /) -> "Rect":
        """A copy that is moved by an offset, as in pygame."""
        dx, dy = _pair(x, y)
        return self.moved(int(dx), int(dy))

    def inflate(self, x: Number | PointLike, y: Number | None = None, /) -> "Rect":
        """A copy that is wider and taller in all by these amounts, as in pygame."""
        dx, dy = map(int, _pair(x, y))
        return Rect(self.x - int(dx / 2), self.y - int(dy / 2), self.w + dx, self.h + dy)

    def collidepoint(self, x: Number | PointLike, y: Number | None = None, /) -> bool:
        """Whether a position is inside."""
        return self.holds(*_pair(x, y))

    def colliderect(self, other: RectLike, /) -> bool:
        """Whether it shares a pixel with another."""
        return self.overlap(as_rect(other)) is not None

    def collidelist(self, others: Iterable[RectLike], /) -> int:
        """The index of the first of some rectangles that it overlaps, or -1."""
        return next((index for index, other in enumerate(others) if self.colliderect(other)), -1)

    def collidelistall(self, others: Iterable[RectLike], /) -> list[int]:
        """The indices of those of some rectangles that it overlaps."""
        return [index for index, other in enumerate(others) if self.colliderect(other)]

    def contains(self, other: RectLike, /) -> bool:
        """Whether another is wholly inside."""
        inner = as_rect(other)
        fits = inner.right <= self.right and inner.bottom <= self.bottom
        return fits and self.holds(inner.x, inner.y)

    def clip(self, other: RectLike, /) -> "Rect":
        """The part that is inside another; of no size if there is none."""
        return self.overlap(as_rect(other)) or Rect(self.x, self.y, 0, 0)

    def union(self, other: RectLike, /) -> "Rect":
        """The box round it and another."""
        return Rect.around([self, as_rect(other)])

    def clamp(self, other: RectLike, /) -> "Rect":
        """A copy that is moved to lie inside another, or centred on it if it is too large."""
        outer = as_rect(other)
        x = _clamped(self.x, self.w, outer.x, outer.w)
        y = _clamped(self.y, self.h, outer.y, outer.h)
        return Rect(x, y, self.w, self.h)

    def slices_in(self, outer: "Rect") -> tuple[slice, slice]:
        """Its rows and columns, in a `[y, x]` array that covers another rectangle."""
        left, top = self.x - outer.x, self.y - outer.y
        return slice(top, top + self.h), slice(left, left + self.w)

    def without(self, hole: "Rect") -> list["Rect"]:
        """Up to four rectangles that cover what `hole` does not."""
        cut = self.overlap(hole)
        if cut is None:
            return [self]
        parts = [
            Rect.from_edges(self.left, self.top, self.right, cut.top),
            Rect.from_edges(self.left, cut.top, cut.left, cut.bottom),
            Rect.from_edges(cut.right, cut.top, self.right, cut.bottom),
            Rect.from_edges(self.left, cut.bottom, self.right, self.bottom),
        ]
        return [part for part in parts if part.w and part.h]


def _clamped(at: int, side: int, start: int, room: int) -> int:
    if side >= room:
        return start + room // 2 - side // 2
    return min(max(at, start), start + room - side)


def _pair(x: Any, y: Any) -> Point:
    return as_point(x if y is None else (x, y))


class Color(NamedTuple):
    """Straight RGBA, each 0 to 255. pygame takes it wherever it takes a colour."""

    r: int
    """Red."""
    g: int
    """Green."""
    b: int
    """Blue."""
    a: int = 255
    """Alpha: 0 is clear, and 255 opaque."""

    @classmethod
    def parse(cls, text: object) -> "Color | None":
        """The colour that `#RGB`, `#RRGGBB` or `#AARRGGBB` means; `None` for anything else."""
        if not isinstance(text, str) or not re.fullmatch(_HEX_COLOR, text):
            return None
        digits = "".join(digit * 2 for digit in text[1:]) if len(text) == 4 else text[1:]
        alpha, red, green, blue = bytes.fromhex(digits.rjust(8, "f"))
        return cls(red, green, blue, alpha)

    def __str__(self) -> str:
        """As the editors write it: `#rrggbb`, or `#aarrggbb` when translucent."""
        alpha = "" if self.a == 255 else f"{self.a:02x}"
        return f"#{alpha}{self.r:02x}{self.g:02x}{self.b:02x}"


class ObjectRef(int):
    """The id of an object, for `TileMap.object`. 0 refers to nothing."""

    def __repr__(self) -> str:
        return f"ObjectRef({int(self)})"

    def __str__(self) -> str:
        return str(int(self))


class ClassValue(dict[str, Any]):
    """The members of a class-typed property: a dictionary that knows its `class_name`."""

    def __init__(self, class_name: str, members: Mapping[str, Any]) -> None:
        super().__init__(members)
        self.class_name: str = class_name
        """The name of the class."""
