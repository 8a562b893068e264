"""Things placed freely on a map: shapes, text and tiles."""

from __future__ import annotations

import itertools
import math
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.errors import NOWHERE, Place
from tilewright.model.changes import Change
from tilewright.model.icon_fits import IconFit
from tilewright.model.keywords import ObjectTraits
from tilewright.model.layers import Layer
from tilewright.model.observable import Converted, Observable, PropertyDict, notify_owners
from tilewright.model.tiles import Tile
from tilewright.model.values import (
    Color,
    Number,
    Point,
    PointLike,
    Properties,
    Rect,
    as_point,
    plain_number,
)

Shape = Literal["rectangle", "ellipse", "capsule", "point", "polygon", "polyline", "text", "tile"]
"""The kind of a map object."""

Fonts = Mapping[str, str | os.PathLike[str]]
"""A font file for each family that the game ships. Other families are looked for on the system."""

_ARC_STEPS = 8  # Straight pieces in a quarter circle.


class Text(NamedTuple):
    """What a text object says, and in what style."""

    text: str
    """The words."""
    font: str = "sans-serif"
    """The font's family."""
    size: int = 16
    """The font's size, in pixels."""
    color: Color = Color(0, 0, 0)
    """The colour of the letters."""
    wrap: bool = False
    """Whether lines break at the object's width."""
    bold: bool = False
    """Whether it is bold."""
    italic: bool = False
    """Whether it is italic."""
    underline: bool = False
    """Whether it is underlined."""
    strikeout: bool = False
    """Whether it is struck through."""
    kerning: bool = True
    """Whether pairs of letters are kerned."""
    halign: str = "left"
    """Its alignment across: `left`, `center`, `right` or `justify`."""
    valign: str = "top"
    """Its alignment down: `top`, `center` or `bottom`."""


class EntityRef(NamedTuple):
    """An object in any level of an LDtk project: `world[ref.level].tilemap.object(ref)`."""

    level: str
    """The name of the level that holds it."""
    iid: str
    """LDtk's id for it."""


@dataclass(slots=True)
class ObjectChanged(Change):
    """A field of an object was set. `field` is `"layer"` when it was added to or taken off one."""

    object: MapObject
    """The object."""
    layer: ObjectLayer
    """The layer that it is on, or has just left."""
    field: str
    """The name of the field."""


@dataclass(eq=False)
class MapObject(Observable):
    """A shape, text or tile that is placed freely on a map.

    Fields are as the editor shows them; `position`, `outline` and `rect` are world pixels.
    `properties` include those inherited from its class, tile and template.
    """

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
    iid: str = field(default="", repr=False)
    """LDtk's id for it, unique in the project."""
    class_name: str = ""
    """Its class in the editor."""
    shape: Shape = "rectangle"
    """The kind of object that it is."""
    rotation: float = 0
    """Its rotation about `(x, y)`, in degrees clockwise."""
    opacity: float = 1
    """How opaque its tile is drawn, from 0 to 1."""
    visible: bool = True
    """Whether its tile is drawn."""
    points: tuple[Point, ...] = ()
    """A polygon's or polyline's corners, from `(x, y)`."""
    tile: Tile | None = None
    """The tile that it shows, if it is a tile object."""
    icon: Tile | None = None
    """What the editor marks it with. Unlike `tile`, it is no part of the map's picture."""
    icon_fit: IconFit | None = field(default=None, repr=False)
    """How its icon fills a box of another size. With none, the icon keeps its own size."""
    text: Text | None = None
    """What it says, if it is a text object."""
    properties: Properties = field(default_factory=dict)
    """Its custom properties."""
    template: Path | None = field(default=None, repr=False)
    """The file of the Tiled template that it was made from."""
    place: Place = field(default=NOWHERE, repr=False)
    """Where it is in its file, for error messages."""
    _as_read: object = field(default=None, repr=False)
    """What its file said, from which saving keeps whatever these fields do not hold."""

    def __post_init__(self) -> None:
        if self.tile is not None:
            self.shape = "tile"
        self._layer: ObjectLayer | None = None
        self._traits: ObjectTraits | None = None
        self._is_built = True

    def _changed(self, field: str) -> None:
        if field == "traits":
            self._traits = None
        if self._layer is not None:
            self._layer._object_changed(self, field)
        notify_owners(self, field)  # It may be one of a tile's collision shapes.

    @property
    def layer(self) -> ObjectLayer | None:
        """The layer that it is on. Setting this moves it, or with `None` removes it."""
        return self._layer

    @layer.setter
    def layer(self, layer: ObjectLayer | None) -> None:
        if layer is not None:
            layer.add(self)
        elif self._layer is not None:
            self._layer.remove(self)

    @property
    def traits(self) -> ObjectTraits:
        """What its keywords say."""
        if self._traits is None:
            self._traits = ObjectTraits.read(self.properties, self.class_name)
        return self._traits

    @property
    def alignment(self) -> Point:
        """Where `(x, y)` is in its box, as shares of the width and height."""
        if self.tile is None:
            return 0, 0
        name: str = self.tile.tileset.object_alignment
        if name == "unspecified":
            isometric = self.layer is not None and self.layer.grid.orientation == "isometric"
            name = "bottom" if isometric else "bottomleft"
        across = 0 if "left" in name else 1 if "right" in name else 0.5
        return across, 0 if "top" in name else 1 if "bottom" in name else 0.5

    @property
    def size(self) -> Point:
        """Its width and height; a tile object with none has its tile's."""
        if self.tile is None or (self.width and self.height):
            return self.width, self.height
        return self.width or self.tile.size[0], self.height or self.tile.size[1]

    @property
    def position(self) -> Point:
        """The pixel of its map that `(x, y)` is at."""
        return self._to_world(self.x, self.y)

    @property
    def outline(self) -> list[Point]:
        """Its corners, turned and projected. Curves are given as short straight pieces."""
        origin_x, origin_y = self.position
        if self.tile or self.text:  # These stay upright on a slanted grid.
            (width, height), (across, down) = self.size, self.alignment
            corners = [(x - across * width, y - down * height) for x, y in _box(width, height)]
        else:
            placed = (self._to_world(self.x + x, self.y + y) for x, y in self._corners())
            corners = [(x - origin_x, y - origin_y) for x, y in placed]
        cos, sin = turn(self.rotation)
        return [(origin_x + x * cos - y * sin, origin_y + x * sin + y * cos) for x, y in corners]

    @property
    def rect(self) -> Rect:
        """The whole pixels that its outline touches."""
        xs, ys = zip(*self.outline, strict=True)
        left, top = math.floor(min(xs)), math.floor(min(ys))
        if self.shape == "point":
            return Rect(left, top, 0, 0)
        return Rect.from_edges(left, top, math.ceil(max(xs)), math.ceil(max(ys)))

    def _to_world(self, x: float, y: float) -> Point:
        if self.layer is None:
            return x, y
        (x, y), (dx, dy) = self.layer.grid.project(x, y), self.layer.total_offset
        return x + dx, y + dy

    def _corners(self) -> list[Point]:
        width, height = self.width, self.height
        if self.shape in ("point", "polygon", "polyline"):
            return list(self.points) or [(0, 0)]
        if self.shape == "ellipse":
            return _rounded_box(width, height, width / 2, height / 2)
        if self.shape == "capsule":
            return _rounded_box(width, height, radius := min(width, height) / 2, radius)
        return _box(width, height)


def turn(degrees: float) -> Point:
    """The cosine and sine, exact at right angles."""
    quarters, rest = divmod(degrees, 90)
    if not rest:
        return ((1, 0), (0, 1), (-1, 0), (0, -1))[int(quarters) % 4]
    return math.cos(math.radians(degrees)), math.sin(math.radians(degrees))


def _box(width: float, height: float) -> list[Point]:
    return [(0, 0), (width, 0), (width, height), (0, height)]


def _rounded_box(width: float, height: float, rx: float, ry: float) -> list[Point]:
    centres = [(width - rx, height - ry), (rx, height - ry), (rx, ry), (width - rx, ry)]
    return [
        (x + rx * cos, y + ry * sin)
        for quarter, (x, y) in enumerate(centres)
        for cos, sin in (turn(90 * (quarter + i / _ARC_STEPS)) for i in range(_ARC_STEPS + 1))
    ]


@dataclass(eq=False, repr=False)
class ObjectLayer(Layer):
    """A layer of objects, indexed by name or position. Only those with a tile are drawn."""

    kind = "objects"
    _: KW_ONLY
    draw_order: Literal["topdown", "index"] = "topdown"
    """How its objects are ordered for drawing: by their y, or as they are listed."""
    color: Color | None = None
    """The colour that the editor outlines its objects in."""
    _boxes: tuple[object, NDArray[np.int64]] | None = field(default=None, init=False)
    _by_key: dict[object, MapObject] = field(default_factory=dict, init=False)
    _objects: dict[MapObject, None] = field(default_factory=dict, init=False)

    def __iter__(self) -> Iterator[MapObject]:
        """Its objects, bottom to top."""
        return iter(self.objects)

    def __getitem__(self, key: int | str) -> MapObject:
        """An object by name or position."""
        if not isinstance(key, str):
            return self.objects[key]
        for thing in self._objects:
            if thing.name == key:
                return thing
        raise KeyError(f"layer {self.name!r} has no object named {key!r}")

    def find(self, key: str | int) -> MapObject | None:
        """The first object with a name, id or LDtk iid."""
        if not self._by_key:
            for thing in reversed(self._objects):
                self._by_key.update(dict.fromkeys((thing.name, thing.id, thing.iid or None), thing))
        return self._by_key.get(key)

    @property
    def objects(self) -> list[MapObject]:
        """A copy of the list, so objects can be removed while going through it."""
        return list(self._objects)

    @property
    def count(self) -> int:
        return len(self._objects)

    def objects_at(self, point: PointLike, margin: int = 0) -> list[MapObject]:
        """The objects whose `rect`, grown by `margin`, holds a world position."""
        state = self.revision, self.total_offset
        if self._boxes is None or self._boxes[0] != state:
            self._boxes = state, np.array([thing.rect.edges for thing in self]).reshape(-1, 4)
        boxes, point = self._boxes[1], as_point(point)
        inside = ((boxes[:, :2] - margin <= point) & (boxes[:, 2:] + margin > point)).all(axis=1)
        return list(itertools.compress(self._objects, np.ravel(inside)))

    def add(self, thing: MapObject) -> MapObject:
        """Put an object on top, taking it from any layer that it is on."""
        if thing.layer is not None:
            thing.layer.remove(thing)
        thing._layer, self._objects[thing] = self, None
        self._object_changed(thing, "layer")
        return thing

    def remove(self, thing: MapObject) -> None:
        """Take an object off the layer."""
        if thing.layer is not self:
            raise ValueError(f"{thing} is not on layer {self.name!r}")
        del self._objects[thing]
        thing._layer = None
        self._object_changed(thing, "layer")

    def set_objects(self, things: Iterable[MapObject]) -> None:
        """Make these its objects, in this order. Those that stay count as unchanged."""
        wanted = dict.fromkeys(things)
        for thing in self._objects.keys() - wanted.keys():
            self.remove(thing)
        for thing in wanted:
            if thing.layer is not self:
                self.add(thing)
        if list(wanted) != self.objects:
            self._objects = wanted
            self._by_key.clear()
            self._count_edit()
            self._changed("objects")

    def _object_changed(self, thing: MapObject, field: str) -> None:
        if field in ("name", "id", "iid", "layer"):
            self._by_key.clear()
        self._count_edit()
        self._send(ObjectChanged(thing, self, field))
