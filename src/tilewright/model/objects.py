"""Things placed freely on a map: shapes, text and tiles."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.model.changes import Change
from tilewright.model.figures import Figure, box
from tilewright.model.layers import Layer
from tilewright.model.tiles import Tile
from tilewright.model.values import (
    Color,
    Point,
    PointLike,
    Rect,
    as_point,
)

if TYPE_CHECKING:
    from tilewright.model.icon_fits import IconFit

Fonts = Mapping[str, str | os.PathLike[str]]
"""A font file for each family that the game ships. Other families are looked for on the system."""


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


@dataclass
class ObjectChanged(Change):
    """A field of an object was set. `field` is `"layer"` when it was added to or taken off one."""

    object: MapObject
    """The object."""
    layer: ObjectLayer
    """The layer that it is on, or has just left."""
    field: str
    """The name of the field."""


@dataclass(eq=False)
class MapObject(Figure):
    """A shape, text or tile that is placed freely on a map.

    Fields are as the editor shows them; `position`, `outline` and `rect` are world pixels.
    `properties` include those inherited from its class, tile and template.
    """

    _: KW_ONLY
    iid: str = field(default="", repr=False)
    """LDtk's id for it, unique in the project."""
    opacity: float = 1
    """How opaque its tile is drawn, from 0 to 1."""
    visible: bool = True
    """Whether its tile is drawn."""
    tile: Tile | None = None
    """The tile that it shows, if it is a tile object."""
    icon: Tile | None = None
    """What the editor marks it with. Unlike `tile`, it is no part of the map's picture."""
    icon_fit: IconFit | None = field(default=None, repr=False)
    """How its icon fills a box of another size. With none, the icon keeps its own size."""
    text: Text | None = None
    """What it says, if it is a text object."""
    template: Path | None = field(default=None, repr=False)
    """The file of the Tiled template that it was made from."""
    _as_read: object = field(default=None, repr=False)
    """What its file said, from which saving keeps whatever these fields do not hold."""

    def __post_init__(self) -> None:
        if self.tile is not None:
            self.shape = "tile"
        self._layer: ObjectLayer | None = None
        super().__post_init__()

    def _changed(self, field: str) -> None:
        super()._changed(field)
        if self._layer is not None:
            self._layer._object_changed(self, field)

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

    def _to_world(self, x: float, y: float) -> Point:
        if self.layer is None:
            return x, y
        (x, y), (dx, dy) = self.layer.grid.project(x, y), self.layer.total_offset
        return x + dx, y + dy

    def _corners_from(self, origin: Point) -> list[Point]:
        if not (self.tile or self.text):
            return super()._corners_from(origin)
        (width, height), (across, down) = self.size, self.alignment  # Upright on a slanted grid.
        return [(x - across * width, y - down * height) for x, y in box(width, height)]


def as_object(figure: Figure) -> MapObject:
    """A tile's collision shape as the object that a file holds."""
    if isinstance(figure, MapObject):
        return figure
    return MapObject(**{each.name: getattr(figure, each.name) for each in fields(figure)})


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
    _draft: dict[MapObject, None] | None = field(default=None, init=False)
    """While an endless map's `fill` runs, what it has added."""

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
        """The objects whose `rect`, grown by `margin` pixels, holds a world position."""
        state = self.revision, self.total_offset
        if self._boxes is None or self._boxes[0] != state:
            self._boxes = state, np.array([thing.rect.edges for thing in self]).reshape(-1, 4)
        boxes, point = self._boxes[1], as_point(point)
        inside = ((boxes[:, :2] - margin <= point) & (boxes[:, 2:] + margin > point)).all(axis=1)
        return list(itertools.compress(self._objects, np.ravel(inside)))

    def add(self, thing: MapObject) -> MapObject:
        """Put an object on top, taking it from any layer that it is on."""
        if self._draft is not None and thing.layer is self and thing not in self._draft:
            return thing  # An earlier call of `fill` added this very one.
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
        self._restack(list(wanted))

    def _restack(self, things: list[MapObject], is_visible: bool = True) -> None:
        if things != self.objects:
            self._objects = dict.fromkeys(things)
            self._by_key.clear()
            self._count_edit()
            if is_visible:
                self._changed("objects")

    def _end_draft(self) -> None:
        draft, self._draft = self._draft or {}, None
        for thing in list(draft):
            if thing.layer is self:
                del self._objects[thing]
                thing._layer = None
            else:
                del draft[thing]
        if draft:
            self._by_key.clear()
            self._count_edit()

    def _rect_of(self, thing: MapObject) -> Rect:
        """The `rect` that an object would have on this layer."""
        was, thing._layer = thing._layer, self
        rect, thing._layer = thing.rect, was
        return rect

    def _object_changed(self, thing: MapObject, field: str) -> None:
        if field in ("name", "id", "iid", "layer"):
            self._by_key.clear()
        self._count_edit()
        if (draft := self._draft) is not None and (
            thing in draft or (field == "layer" and thing.layer is self)
        ):
            draft[thing] = None
        else:
            self._send(ObjectChanged(thing, self, field))
