"""The geometry that map objects and tiles' collision shapes share."""

from __future__ import annotations

import math
from dataclasses import KW_ONLY, dataclass, field
from typing import ClassVar, Literal

from tilewright.errors import NOWHERE, Place
from tilewright.model.keywords import ObjectTraits
from tilewright.model.observable import Converted, Observable, PropertyDict, notify_owners
from tilewright.model.values import Number, Point, Properties, Rect, plain_number

Shape = Literal["rectangle", "ellipse", "capsule", "point", "polygon", "polyline", "text", "tile"]
"""The kind of a map object."""


_ARC_STEPS = 8  # Straight pieces in a quarter circle.


@dataclass(eq=False)
class Figure(Observable):
    """A shape with a name and properties: the base of `MapObject`, and a tile's collision shape."""

    _CONTAINERS: ClassVar = {"properties": PropertyDict}

    name: str = ""
    """The name that the editor shows."""
    x: Converted[float, Number] = Converted(0, plain_number)
    """Its x in pixels, as the editor shows it."""
    y: Converted[float, Number] = Converted(0, plain_number)
    """Its y in pixels, as the editor shows it."""
    width: Converted[float, Number] = Converted(0, plain_number)
    """Its width in pixels, before any rotation."""
    height: Converted[float, Number] = Converted(0, plain_number)
    """Its height in pixels, before any rotation."""
    _: KW_ONLY
    id: int = 0
    """The editor's id for it, or 0."""
    class_name: str = ""
    """Its class in the editor."""
    shape: Shape = "rectangle"
    """The kind of object that it is."""
    rotation: float = 0
    """Its rotation about `(x, y)`, in degrees clockwise."""
    points: tuple[Point, ...] = ()
    """A polygon's or polyline's corners, from `(x, y)`."""
    properties: Properties = field(default_factory=dict)
    """Its custom properties."""
    place: Place = field(default=NOWHERE, repr=False)
    """Where it is in its file, for error messages."""

    def __post_init__(self) -> None:
        self._traits: ObjectTraits | None = None
        self._is_built = True

    def _changed(self, field: str) -> None:
        if field == "traits":
            self._traits = None
        notify_owners(self, field)

    @property
    def traits(self) -> ObjectTraits:
        """What its keywords say."""
        if self._traits is None:
            self._traits = ObjectTraits.read(self.properties, self.class_name)
        return self._traits

    @property
    def size(self) -> Point:
        """Its width and height."""
        return self.width, self.height

    @property
    def position(self) -> Point:
        """The pixel of its map that `(x, y)` is at."""
        return self._to_world(self.x, self.y)

    @property
    def outline(self) -> list[Point]:
        """Its corners, turned and projected. Curves are given as short straight pieces."""
        left, top = origin = self.position
        (cos, sin), corners = turn(self.rotation), self._corners_from(origin)
        return [(left + x * cos - y * sin, top + x * sin + y * cos) for x, y in corners]

    @property
    def rect(self) -> Rect:
        """The whole pixels that its outline touches."""
        xs, ys = zip(*self.outline, strict=True)
        left, top = math.floor(min(xs)), math.floor(min(ys))
        if self.shape == "point":
            return Rect(left, top, 0, 0)
        return Rect.from_edges(left, top, math.ceil(max(xs)), math.ceil(max(ys)))

    def _to_world(self, x: float, y: float) -> Point:
        return x, y

    def _corners_from(self, origin: Point) -> list[Point]:
        """Projected, but not yet turned."""
        placed = (self._to_world(self.x + x, self.y + y) for x, y in self._corners())
        return [(x - origin[0], y - origin[1]) for x, y in placed]

    def _corners(self) -> list[Point]:
        width, height = self.width, self.height
        if self.shape in ("point", "polygon", "polyline"):
            return list(self.points) or [(0, 0)]
        if self.shape == "ellipse":
            return _rounded_box(width, height, width / 2, height / 2)
        if self.shape == "capsule":
            return _rounded_box(width, height, radius := min(width, height) / 2, radius)
        return box(width, height)


def turn(degrees: float) -> Point:
    """The cosine and sine, exact at right angles."""
    quarters, rest = divmod(degrees, 90)
    if not rest:
        return ((1, 0), (0, 1), (-1, 0), (0, -1))[int(quarters) % 4]
    return math.cos(math.radians(degrees)), math.sin(math.radians(degrees))


def box(width: float, height: float) -> list[Point]:
    return [(0, 0), (width, 0), (width, height), (0, height)]


def _rounded_box(width: float, height: float, rx: float, ry: float) -> list[Point]:
    centres = [(width - rx, height - ry), (rx, height - ry), (rx, ry), (width - rx, ry)]
    return [
        (x + rx * cos, y + ry * sin)
        for quarter, (x, y) in enumerate(centres)
        for cos, sin in (turn(90 * (quarter + i / _ARC_STEPS)) for i in range(_ARC_STEPS + 1))
    ]
