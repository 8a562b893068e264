"""What all layers share, and the two kinds with no contents of their own to edit."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, ClassVar, Literal, TypedDict, TypeVar, get_args

from tilewright.errors import NOWHERE, Place
from tilewright.model.changes import Change
from tilewright.model.grids import Grid
from tilewright.model.images import Image
from tilewright.model.keywords import LayerTraits, Traits, set_properties
from tilewright.model.observable import Converted, Observable, PropertyDict
from tilewright.model.values import (
    Color,
    ColorLike,
    Point,
    PointLike,
    Properties,
    as_optional_color,
    plain_point,
)

if TYPE_CHECKING:
    from tilewright.model.tilemap import TileMap

Blend = Literal[
    "normal",
    "add",
    "subtract",
    "multiply",
    "screen",
    "overlay",
    "darken",
    "lighten",
    "color-dodge",
    "color-burn",
    "hard-light",
    "soft-light",
    "difference",
    "exclusion",
]
"""How a layer's pixels combine with those below."""
BLENDS: tuple[Blend, ...] = get_args(Blend)

_AnyLayer = TypeVar("_AnyLayer", bound="Layer")


@dataclass
class LayerChanged(Change):
    """A field of a layer or group was set.

    `field` is `"parent"` when it was added, moved or removed, and `"area"` when its cells grew.
    """

    layer: Layer
    """The layer or group."""
    field: str
    """The name of the field."""


class LayerStyle(TypedDict, total=False):
    """The fields that any layer can be given."""

    id: int
    class_name: str
    visible: bool
    opacity: float
    tint: ColorLike | None
    blend: Blend
    offset: PointLike
    parallax: PointLike
    properties: Properties
    editor_only: bool | None
    place: Place
    y_sort: bool
    above: bool
    fixed: bool


class _Switch:
    """A yes-or-no keyword, as an attribute that reads the traits and sets the property."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._keyword = name

    def __get__(self, layer: Layer, owner: type) -> bool:
        return bool(getattr(layer.traits, self._keyword))

    def __set__(self, layer: Layer, value: bool) -> None:
        set_properties(layer.properties, {self._keyword: bool(value)})


def _as_blend(blend: Blend) -> Blend:
    if blend not in BLENDS:
        raise ValueError(f"blend must be one of {', '.join(BLENDS)}; not {blend!r}")
    return blend


@dataclass(eq=False, repr=False)
class Layer(Observable):
    """One layer of a map. Any field may be set while the game runs, and shows on the next frame."""

    _CONTAINERS: ClassVar = {"properties": PropertyDict}
    kind: ClassVar[str]
    """The name that `describe` gives this class of layer."""

    name: str = ""
    """The name that the editor shows."""
    _: KW_ONLY
    id: int = 0
    """The editor's id for it, or 0."""
    class_name: str = ""
    """Its class in the editor."""
    visible: bool = True
    """Whether it is drawn. A hidden layer still collides."""
    opacity: float = 1
    """How opaque it is, from 0 to 1."""
    tint: Converted[Color | None, ColorLike | None] = Converted(None, as_optional_color)
    """A colour that its pixels are multiplied by."""
    blend: Converted[Blend, Blend] = Converted("normal", _as_blend)
    """How its pixels combine with those below."""
    offset: Converted[Point, PointLike] = Converted((0, 0), plain_point)
    """The pixels by which it is moved."""
    parallax: Converted[Point, PointLike] = Converted((1, 1), plain_point)
    """How fast it scrolls on each axis: 1 moves with the map, and 0 stands still."""
    properties: Properties = field(default_factory=dict)
    """Its custom properties."""
    editor_only: bool | None = None
    """Whether it only shows the author where walls are. `None` leaves that to its name."""
    place: Place = NOWHERE
    """Where it is in its file, for error messages."""
    _as_read: object = None
    """What its file said, from which saving keeps whatever these fields do not hold."""
    parent: Layer | None = field(default=None, init=False)
    """The group that it is in."""
    revision: int = field(default_factory=int, init=False)
    """A number that rises whenever the cells or objects change."""

    y_sort = _Switch()
    """Whether sprites are sorted with its tiles by where they stand."""
    above = _Switch()
    """Whether it is drawn over sprites."""
    fixed = _Switch()
    """Whether it is pinned to the top left of the screen."""

    def __post_init__(self) -> None:
        self._last_map: TileMap | None = None
        self._traits: LayerTraits | None = None
        self._is_built = True

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}>"

    @property
    def own_traits(self) -> LayerTraits:
        """What its own properties and class say."""
        return LayerTraits.read(self.properties, self.class_name)

    @property
    def traits(self) -> LayerTraits:
        """What its keywords say, with those of its name and its groups."""
        if self._traits is None:
            traits = self.own_traits._inheriting(LayerTraits._of_name(self.name))
            self._traits = traits._inheriting(self.parent.traits) if self.parent else traits
        return self._traits

    @property
    def content_traits(self) -> Traits:
        """The traits that it gives to its tiles, numbers or objects."""
        is_scenery = self.fixed or self.total_parallax != (1, 1)  # Not drawn where it would block.
        traits = self.traits.over(Traits())
        return Traits._of({"solid": False} | traits.said) if is_scenery else traits

    @property
    def is_scaffolding(self) -> bool:
        """Whether a scene hides it, as it does a Tiled layer called "collision"."""
        return bool(self.traits.scaffolding) if self.editor_only is None else self.editor_only

    def _changed(self, field: str) -> None:
        if field in ("traits", "name", "parent"):
            self._forget_traits()
        self._send(LayerChanged(self, field))

    def _forget_traits(self) -> None:
        self._traits = None

    def _send(self, change: Change) -> None:
        if (tilemap := self._owning_map()) is not None:
            tilemap.changes.send(change)

    def _count_edit(self) -> int:
        vars(self)["revision"] = self.revision + 1
        return self.revision

    def lineage(self) -> Iterator[Layer]:
        """This layer, then each group that it is in."""
        layer: Layer | None = self
        while layer is not None:
            yield layer
            layer = layer.parent

    @property
    def in_map(self) -> bool:
        """Whether it is among a map's layers, as it is not after being removed."""
        return self._owning_map() is not None

    def _owning_map(self) -> TileMap | None:
        top = self
        while top.parent is not None:
            top = top.parent
        return top.owner if isinstance(top, Group) else None

    @property
    def tilemap(self) -> TileMap:
        """The map that it is in. Raises `ValueError` if there is none."""
        if (tilemap := self._owning_map()) is None:
            raise ValueError(f"layer {self.name!r} is in no map; use tilemap.layers.add(layer)")
        return tilemap

    @property
    def grid(self) -> Grid:
        """The grid that its cells or objects are placed on."""
        return self._home.grid

    @property
    def _home(self) -> TileMap:
        """Its map or, once it has been removed, the one that it was in."""
        maps = () if self.in_map else (each._last_map for each in self.lineage())
        return next(filter(None, maps), None) or self.tilemap

    @property
    def path(self) -> str:
        """Its name after those of its groups: `"town/roofs"`."""
        names = [layer.name for layer in self.lineage() if layer.parent is not None]
        return "/".join(reversed(names))

    @property
    def count(self) -> int:
        """How many tiles or objects it holds."""
        return 0

    @property
    def shown(self) -> bool:
        """Whether it and all its groups are visible."""
        return all(layer.visible for layer in self.lineage())

    @property
    def total_offset(self) -> Point:
        """Its offset plus those of its groups, in pixels."""
        xs, ys = zip(*(layer.offset for layer in self.lineage()), strict=True)
        return sum(xs), sum(ys)

    @property
    def total_parallax(self) -> Point:
        """Its parallax times those of its groups."""
        x = y = 1.0
        for layer in self.lineage():
            x, y = x * layer.parallax[0], y * layer.parallax[1]
        return x, y

    @property
    def total_opacity(self) -> float:
        """Its opacity times those of its groups."""
        opacity = 1.0
        for layer in self.lineage():
            opacity *= min(max(layer.opacity, 0), 1)
        return opacity

    @property
    def total_tint(self) -> Color:
        """Its tint times those of its groups. White changes nothing."""
        channels = [255.0] * 4
        for layer in self.lineage():
            if layer.tint is not None:
                channels = [a * b / 255 for a, b in zip(channels, layer.tint, strict=True)]
        return Color(*map(round, channels))


@dataclass(eq=False, repr=False)
class ImageLayer(Layer):
    """One picture, which may repeat."""

    kind = "image"
    image: Image | None = None
    """The picture."""
    _: KW_ONLY
    repeat_x: bool = False
    """Whether it repeats to the left and right without end."""
    repeat_y: bool = False
    """Whether it repeats up and down without end."""


@dataclass(eq=False, repr=False)
class Group(Layer):
    """Layers that share an offset, opacity, tint and parallax. A map's `layers` is one too.

    Iterating gives every layer inside, bottom to top, leaving out the groups themselves.
    """

    kind = "group"
    owner: TileMap | None = field(default=None, init=False)
    """The map, if this is its `layers` or its `backdrop`."""
    _children: list[Layer] = field(default_factory=list, init=False)

    @property
    def children(self) -> tuple[Layer, ...]:
        """The layers and groups directly inside."""
        return tuple(self._children)

    def walk(self) -> Iterator[Layer]:
        """Every layer and group inside, each group before its contents."""
        for child in self._children:
            yield child
            if isinstance(child, Group):
                yield from child.walk()

    def __iter__(self) -> Iterator[Layer]:
        """Every layer inside, bottom to top, without the groups."""
        return iter([layer for layer in self.walk() if not isinstance(layer, Group)])

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        return True

    def __contains__(self, key: object) -> bool:
        return self.get(key) is not None if isinstance(key, str) else key in list(self.walk())

    def __getitem__(self, key: int | str) -> Layer:
        """A layer by position, name or `"group/name"`. Of several with one name, the lowest."""
        if not isinstance(key, str):
            return list(self)[key]
        if (layer := self.get(key)) is None:
            raise KeyError(f"no layer is named {key!r}; there are {[each.name for each in self]}")
        return layer

    def get(self, name: str) -> Layer | None:
        """The layer of a name or `"group/name"`, or `None`."""
        named = [layer for layer in self.walk() if layer.name == name]
        named = named or [layer for layer in self.walk() if layer.path == name]
        return min(named, key=lambda layer: isinstance(layer, Group), default=None)

    def of(self, kind: type[_AnyLayer]) -> list[_AnyLayer]:
        """The layers of one class, bottom to top."""
        return [layer for layer in self.walk() if isinstance(layer, kind)]

    def add(self, layer: _AnyLayer, index: int | None = None) -> _AnyLayer:
        """Put a layer on top, or at an index among the children. It leaves its old place."""
        if layer in self.lineage():
            raise ValueError(f"group {layer.name!r} cannot go inside itself")
        if isinstance(layer.parent, Group):
            layer.parent.remove(layer)
        self._children.insert(len(self._children) if index is None else index, layer)
        layer.parent = self
        return layer

    def remove(self, layer: Layer) -> None:
        """Take a layer or group out, however deep inside it is."""
        if not isinstance(layer.parent, Group) or self not in layer.lineage():
            raise ValueError(f"{layer} is not among these layers")
        layer.parent._children.remove(layer)
        if self.in_map or any(each._last_map for each in self.lineage()):
            layer._last_map = self._home
        layer.parent = None
        self._send(LayerChanged(layer, "parent"))
        self._changed("children")

    def _forget_traits(self) -> None:
        self._traits = None
        for child in self._children:
            child._forget_traits()
