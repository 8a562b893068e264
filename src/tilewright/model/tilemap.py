"""One map: a grid, its tilesets and its layers."""

from __future__ import annotations

import builtins
import math
import operator
from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, TypeVar, Unpack

import numpy as np

from tilewright.errors import MapError, Place
from tilewright.limits import Limits
from tilewright.model import wrapping
from tilewright.model.cell_layer import CellLayer
from tilewright.model.changes import Change, Changes, Signal
from tilewright.model.data_layer import DataLayer
from tilewright.model.grids import Grid
from tilewright.model.keywords import WRAPS, MapTraits, Wrap, normalize
from tilewright.model.layers import Group, ImageLayer, Layer, LayerStyle
from tilewright.model.objects import EntityRef, MapObject, ObjectLayer
from tilewright.model.observable import Converted, Observable, PropertyDict
from tilewright.model.periods import Period
from tilewright.model.source import SourceInfo
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tiles import Tile
from tilewright.model.tilesets import Tilesets
from tilewright.model.values import (
    Cell,
    CellLike,
    Color,
    ColorLike,
    Point,
    PointLike,
    Properties,
    Rect,
    Size,
    as_cell,
    as_optional_color,
    as_point,
)

if TYPE_CHECKING:
    from tilewright.model.endless import Generator

_AnyLayer = TypeVar("_AnyLayer", bound=Layer)


@dataclass
class MapChanged(Change):
    """A field of the map itself was set."""

    field: str
    """The name of the field."""


@dataclass(eq=False, repr=False)
class TileMap(Observable):
    """A map: a grid, tilesets and layers."""

    _CONTAINERS: ClassVar = {"properties": PropertyDict}
    _CONVERTERS: ClassVar = {"width": operator.index, "height": operator.index}

    width: int
    """Its width, in cells."""
    height: int
    """Its height, in cells."""
    grid: Grid
    """The shape and size of its cells."""
    _: KW_ONLY
    name: str = ""
    """The name of its file or level."""
    infinite: bool = False
    """Whether it has cells beyond `width` and `height`, so that layers grow when edited."""
    background: Converted[Color | None, ColorLike | None] = Converted(None, as_optional_color)
    """The colour behind its layers."""
    parallax_origin: Point = (0, 0)
    """The pixel at which layers with parallax line up, when the view is centred on it."""
    class_name: str = ""
    """Its class in the editor."""
    properties: Properties = field(default_factory=dict)
    """Its custom properties."""
    path: Path | None = None
    """The file that it was read from, if any."""
    limits: Limits = field(default_factory=Limits)
    """The bounds on its size."""
    source: SourceInfo = field(default_factory=SourceInfo)
    """How it was loaded."""
    pixel_size: Size | None = None
    """The exact size of an LDtk level, which may end inside a cell and is never padded."""
    clip_to_bounds: bool = False
    """Whether nothing is drawn outside `rect`."""
    changes: Changes = field(default_factory=Changes, init=False)
    """A signal that tells of every edit to the map, its layers, objects and tilesets."""
    tilesets: Tilesets = field(init=False)
    """Its tilesets, by name or position."""
    layers: Group = field(default_factory=Group, init=False)
    """Its layers, bottom to top."""
    backdrop: Group = field(default_factory=Group, init=False)
    """Layers that are part of the background, as an LDtk level's image is. Cut off at `rect`."""
    _measured: tuple[object, Rect] | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        self.tilesets = Tilesets(self.changes)
        self.layers.owner = self.backdrop.owner = self
        self._traits: MapTraits | None = None
        self._generator: Generator | None = None
        self._objects_generated: Signal[TileMap, list[MapObject]] = Signal()
        self._is_built = True

    def _changed(self, field: str) -> None:
        if field == "traits":
            self._traits = None
        self.changes.send(MapChanged(field))

    def __repr__(self) -> str:
        return f"<TileMap {self.name!r}, {self.width}x{self.height} {self.grid.orientation}>"

    @property
    def place(self) -> Place:
        """Its file, for error messages."""
        return Place(self.path)

    @property
    def traits(self) -> MapTraits:
        """What its keywords say."""
        if self._traits is None:
            self._traits = MapTraits.read(self.properties)
        return self._traits

    def tile_layer(self, name: str) -> TileLayer:
        """The tile layer of a name or `"group/name"`. Raises `TypeError` for another kind."""
        return self._layer(name, TileLayer)

    def object_layer(self, name: str) -> ObjectLayer:
        """The object layer of a name or `"group/name"`. Raises `TypeError` for another kind."""
        return self._layer(name, ObjectLayer)

    def data_layer(self, name: str) -> DataLayer:
        """The layer of numbers of a name, or the numbers behind the tile layer of that name."""
        found = self.layers.get(name)
        behind = found.data if isinstance(found, TileLayer) else None
        return behind or self._layer(name, DataLayer)

    def image_layer(self, name: str) -> ImageLayer:
        """The image layer of a name or `"group/name"`. Raises `TypeError` for another kind."""
        return self._layer(name, ImageLayer)

    def _layer(self, name: str, kind: type[_AnyLayer]) -> _AnyLayer:
        layers = self.layers.of(kind)
        if found := [each for each in layers if each.name == name] or [
            each for each in layers if each.path == name
        ]:
            return found[0]
        other = type(self.layers[name]).__name__
        raise TypeError(f"layer {name!r} is of the kind {other}, not {kind.__name__}")

    def add_tile_layer(self, name: str, **style: Unpack[LayerStyle]) -> TileLayer:
        """Add an empty layer on top. `style` sets any of a `Layer`'s fields."""
        cells = np.zeros((self.height, self.width), np.uint32)
        return self.layers.add(TileLayer(name, cells, self.tilesets, **style))

    @property
    def terrains(self) -> list[str]:
        """Every terrain that some layer can be painted with."""
        from tilewright.model.painting import terrains_of

        return terrains_of(self.cell_layers)

    def layer_to_paint(
        self, terrain: str | None, point: PointLike = (0, 0), prefer: Layer | None = None
    ) -> TileLayer | DataLayer | None:
        """The layer that has a terrain or, for `None`, that has any at a position in the map.

        A terrain set goes on the topmost layer that has its tiles there, or else has them anywhere.
        """
        from tilewright.model.painting import layer_to_paint

        return layer_to_paint(self.cell_layers, terrain, as_point(point), prefer)

    def _generator_of(self, layer: CellLayer) -> Generator | None:
        """What fills one of its layers, if that is endless."""
        if self._generator is None:
            return None
        from tilewright.model.endless import generator_of

        return generator_of(layer)

    def generate(self, fill: Callable[[Rect], builtins.object], chunk: int = 32) -> None:
        """Make an infinite map endless. `fill` is called with each square of cells that is needed.

        It fills them through the usual editing calls, and must do the same whenever it is given the
        same square: those far away are dropped. What it writes is the map, not an edit. `chunk` is
        a square's side, in cells.
        """
        if not self.infinite:
            raise ValueError("only an infinite map can be endless; make it with infinite=True")
        if self.endless:
            raise ValueError("the map is endless already; for other land, make a new map")
        if not callable(fill):
            raise TypeError(f"fill must be a function that takes a Rect of cells, not {fill!r}")
        from tilewright.model.endless import MAX_CHUNK, Generator

        if not 1 <= (side := operator.index(chunk)) <= MAX_CHUNK:
            raise ValueError(f"chunk must be from 1 to {MAX_CHUNK} cells, not {chunk}")
        used = filter(None, (layer.used_blocks() for layer in self.cell_layers))
        home = Rect.around([Rect(0, 0, self.width or side, self.height or side), *used])
        self._generator = Generator(
            fill,
            side,
            home,
            partial(getattr, self, "cell_layers"),
            partial(self.layers.of, ObjectLayer),
            self.tilesets,
            self.changes,
            partial(self._objects_generated.send, self),
        )
        self._generator.takes_layers = "_baseline" not in vars(self)
        self._generator.start()
        self._changed("endless")

    @property
    def endless(self) -> bool:
        """Whether `generate` has been called. `area` and `rect` are then only where it starts."""
        return self._generator is not None

    @property
    def wrap(self) -> Wrap | None:
        """Which edges join the opposite ones. Setting it sets the `wrap` property."""
        return self.traits.wrap

    @wrap.setter
    def wrap(self, wrap: Wrap | None) -> None:
        if wrap is not None and wrap not in WRAPS:
            raise ValueError(f"wrap must be one of {WRAPS} or None, not {wrap!r}")
        self._check_wrap(wrap)
        for name in [name for name in self.properties if normalize(name) == "wrap"]:
            del self.properties[name]
        if wrap is not None:
            self.properties["wrap"] = wrap

    def wrapped(self, cell: CellLike) -> Cell:
        """The cell of the map that one beyond a seam stands for. Any other is itself."""
        period = self._cell_period
        return period.wrapped(*as_cell(cell)) if period else as_cell(cell)

    def displacement(self, start: PointLike, end: PointLike) -> Point:
        """The pixels from one position to another: the short way round, if the map wraps."""
        origin, goal = as_point(start), as_point(end)
        if period := self._period:
            goal = period.nearest(goal, origin)
        return goal[0] - origin[0], goal[1] - origin[1]

    @property
    def _cell_period(self) -> Period | None:
        wrap = self.traits.wrap
        return None if wrap is None else wrapping.cell_period(wrap, (self.width, self.height))

    @property
    def _period(self) -> Period | None:
        """In pixels."""
        cells = self._cell_period if self.traits.wrap else None
        return None if cells is None else wrapping.pixel_period(self.grid, cells)

    def _check_wrap(self, wrap: Wrap | None) -> None:
        if wrap is None:
            return
        cells = wrapping.cell_period(wrap, (self.width, self.height))
        if self.infinite or not (self.width and self.height):
            cause: str | None = "it has no fixed size"
        elif not (cause := wrapping.grid_obstacle(self.grid, cells, self.pixel_size)):
            pixels = wrapping.pixel_period(self.grid, cells)
            causes = (wrapping.layer_obstacle(layer, pixels) for layer in self.cell_layers)
            cause = next(filter(None, causes), None)
        if cause:
            remedy = "Change that, or take away its wrap property."
            raise MapError(self.place, f"the map cannot wrap: {cause}", remedy)

    def retile(self) -> None:
        """Run the autotiling rules of every layer over all of it, in place of the saved tiles.

        Setting a number retiles the cells near it by itself. This is for a new seed or biome.
        """
        if self.endless:
            raise ValueError("an endless map cannot be retiled; set each seed before generate")
        for layer in self.layers.of(TileLayer):
            if layer._rules is not None:
                layer._rules.retile()

    @property
    def cell_layers(self) -> list[CellLayer]:
        """Every layer of tiles or numbers, bottom to top, with those that a tile layer holds."""
        layers = self.layers.of(CellLayer)
        both = ((layer, layer.data if isinstance(layer, TileLayer) else None) for layer in layers)
        return [layer for pair in both for layer in pair if layer is not None]

    @property
    def objects(self) -> Iterator[MapObject]:
        """The objects of every layer, bottom to top."""
        return (thing for layer in self.layers.of(ObjectLayer) for thing in layer)

    def object(self, key: str | int | EntityRef) -> MapObject:
        """The first object with a name, id or LDtk iid, or the one that a reference means."""
        key = key.iid if isinstance(key, EntityRef) else key
        for layer in self.layers.of(ObjectLayer):
            if thing := layer.find(key):
                return thing
        names = sorted({thing.name for thing in self.objects if thing.name})
        raise KeyError(f"no object is {key!r}; the named ones are {names}")

    def tiles_in_use(self) -> set[Tile]:
        """The tiles of objects, and those that cells hold or have held."""
        values = {value for layer in self.layers.of(TileLayer) for value in layer.values}
        values.update(*(layer.loose["cell"].tolist() for layer in self.layers.of(TileLayer)))
        tiles = {*map(self.tilesets.tile, values), *(thing.tile for thing in self.objects)}
        return {tile for tile in tiles if tile is not None}

    @property
    def area(self) -> Rect:
        """The range of cells. On an infinite map, that of the 16x16 blocks that hold a tile."""
        if not self.infinite:
            return Rect(0, 0, self.width, self.height)
        if self._generator is not None:
            return self._generator.home
        layers = self.layers.of(TileLayer)
        state = [(layer, layer.revision) for layer in layers]
        if self._measured is None or self._measured[0] != state:
            used = [blocks for layer in layers if (blocks := layer.used_blocks())]
            self._measured = state, Rect.around(used or [Rect(0, 0, 1, 1)])
        return self._measured[1]

    @property
    def rect(self) -> Rect:
        """The world pixels that the cells take up."""
        return Rect(0, 0, *self.pixel_size) if self.pixel_size else self.grid.bounds(self.area)

    @property
    def picture_rect(self) -> Rect:
        """The world pixels in the editor's export: `rect`, image layers and layer offsets."""
        if self.pixel_size:
            return self.rect
        left, top, right, bottom = self.rect.edges
        for layer in self.layers.of(ImageLayer):
            x, y = layer.total_offset
            width, height = layer.image.size if layer.image else (0, 0)
            if not layer.repeat_x:
                left, right = min(left, math.floor(x)), max(right, math.ceil(x + width))
            if not layer.repeat_y:
                top, bottom = min(top, math.floor(y)), max(bottom, math.ceil(y + height))
        # A dual grid's offset is no reason for a margin: its layer is larger than the map.
        layers = self.layers.of(TileLayer)
        offsets = [each.total_offset for each in layers if not (each._rules or each.own_grid)]
        xs, ys = zip((0, 0), *offsets, strict=True)
        left, top = left + math.floor(min(xs)), top + math.floor(min(ys))
        return Rect.from_edges(left, top, right + math.ceil(max(xs)), bottom + math.ceil(max(ys)))
