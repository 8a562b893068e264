"""Small value types: rectangles, colours and the kinds of custom property."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

Cell = tuple[int, int]
Point = tuple[float, float]
Properties = dict[str, Any]


class Rect(NamedTuple):
    """An immutable `(x, y, w, h)` with pygame's names. Right and bottom are exclusive."""

    x: int
    y: int
    w: int
    h: int

    @classmethod
    def from_edges(cls, left: int, top: int, right: int, bottom: int) -> "Rect":
        return cls(left, top, right - left, bottom - top)

    @classmethod
    def around(cls, rects: Iterable["Rect"]) -> "Rect":
        lefts, tops, rights, bottoms = zip(*(rect.edges for rect in rects), strict=True)
        return cls.from_edges(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def left(self) -> int:
        return self.x

    @property
    def top(self) -> int:
        return self.y

    @property
    def right(self) -> int:
        return self.x + self.w

    @property
    def bottom(self) -> int:
        return self.y + self.h

    @property
    def width(self) -> int:
        return self.w

    @property
    def height(self) -> int:
        return self.h

    @property
    def centerx(self) -> int:
        return self.x + self.w // 2

    @property
    def centery(self) -> int:
        return self.y + self.h // 2

    @property
    def size(self) -> Cell:
        return self.w, self.h

    @property
    def topleft(self) -> Cell:
        return self.x, self.y

    @property
    def topright(self) -> Cell:
        return self.right, self.y

    @property
    def bottomleft(self) -> Cell:
        return self.x, self.bottom

    @property
    def bottomright(self) -> Cell:
        return self.right, self.bottom

    @property
    def midtop(self) -> Cell:
        return self.centerx, self.y

    @property
    def midleft(self) -> Cell:
        return self.x, self.centery

    @property
    def midright(self) -> Cell:
        return self.right, self.centery

    @property
    def center(self) -> Cell:
        return self.centerx, self.centery

    @property
    def midbottom(self) -> Cell:
        return self.centerx, self.bottom

    @property
    def edges(self) -> tuple[int, int, int, int]:
        return self.x, self.y, self.x + self.w, self.y + self.h

    def moved(self, dx: int, dy: int) -> "Rect":
        return Rect(self.x + dx, self.y + dy, self.w, self.h)

    def grown(self, dx: int, dy: int) -> "Rect":
        """Larger by `dx` at both the left and the right, and `dy` at top and bottom."""
        return Rect(self.x - dx, self.y - dy, self.w + 2 * dx, self.h + 2 * dy)

    def holds(self, x: float, y: float) -> bool:
        return self.x <= x < self.x + self.w and self.y <= y < self.y + self.h

    def overlap(self, other: "Rect") -> "Rect | None":
        left, top = max(self.x, other.x), max(self.y, other.y)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return Rect.from_edges(left, top, right, bottom) if left < right and top < bottom else None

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


class Color(NamedTuple):
    """Straight RGBA, each 0 to 255. pygame takes it wherever it takes a colour."""

    r: int
    g: int
    b: int
    a: int = 255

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
        self.class_name = class_name
