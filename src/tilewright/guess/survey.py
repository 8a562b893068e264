"""A map reduced to what the guesses look at: its named parts, each as a coarse mask."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from tilewright.errors import MapError, quoted
from tilewright.formats.rules.writer import Rule
from tilewright.guess.masks import Mask, union
from tilewright.guess.words import Sense, sense_of
from tilewright.model.cell_layer import CellLayer
from tilewright.model.cell_sampling import values_at
from tilewright.model.cells import ID_MASK, Cells
from tilewright.model.data_layer import DataLayer
from tilewright.model.keywords import Traits, is_keyword, normalize, truth
from tilewright.model.layers import ImageLayer, Layer
from tilewright.model.objects import MapObject, ObjectLayer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import TileInfo
from tilewright.model.values import Cell, Point, Rect

_LONGEST_SIDE, _MOST_SQUARES = 2048, 2**18  # A larger map is sampled.
_SMALLEST_TILE, _USUAL_TILE = 4, 16  # Smaller tiles are a painting's pixels, and no unit of play.
_MOST_OBJECTS, _MOST_KINDS = 5000, 200
_LARGEST_MARKER = 4  # Squares on a side.


@dataclass(eq=False)
class Part:
    """Something that one rule can choose: a layer, a data value, or a kind of tile or object."""

    kind: Literal["layer", "value", "tiles", "objects"]
    title: str
    """What a reason calls it."""
    sense: Sense
    mask: Mask
    traits: Traits
    """What the map itself says of it."""
    rule: Callable[[Mapping[str, object], str], Rule]
    layer: Layer | None = None
    objects: list[MapObject] = field(default_factory=list)

    @property
    def fill(self) -> float:
        return float(self.mask.mean())

    @property
    def is_overhead(self) -> bool:
        """Whether it is drawn over whoever walks there."""
        layer = self.layer
        return layer is not None and layer.shown and (layer.above or bool(self.sense & Sense.ROOF))


class Survey:
    """One map's parts. Masks have a square for each cell, or for several on a very fine map."""

    def __init__(self, tilemap: TileMap) -> None:
        self.tilemap, grid, area = tilemap, tilemap.grid, tilemap.area
        self.is_upright = grid.orientation == "orthogonal"
        side = max(min(grid.tile_width, grid.tile_height), 1)
        self._step = max(
            _USUAL_TILE // side if side < _SMALLEST_TILE else 1,
            math.ceil(max(area.size) / _LONGEST_SIDE),
            math.ceil(math.sqrt(area.w * area.h / _MOST_SQUARES)),
        )
        self._columns = self._samples(area.left, area.right)
        self._rows = self._samples(area.top, area.bottom)
        self.nothing: Mask = np.zeros((len(self._rows), len(self._columns)), bool)
        self.cells = {layer: self._sample(layer) for layer in tilemap.cell_layers}
        self.objects = list(tilemap.objects)[:_MOST_OBJECTS]
        self.parts = [*self._layers(), *self._values(), *self._tile_kinds(), *self._object_kinds()]

    def of_kind(self, *kinds: str) -> list[Part]:
        return [part for part in self.parts if part.kind in kinds]

    def cell_of(self, column: int, row: int) -> Cell:
        """The map's cell in the middle of a square."""
        return int(self._columns[column]), int(self._rows[row])

    def cell_inside(self, thing: MapObject) -> Cell:
        """The map's cell that is nearest to an object's middle."""
        x, y = self._square_at((_rect(thing) or Rect(0, 0, 0, 0)).center)
        height, width = self.nothing.shape
        return self.cell_of(min(max(int(x), 0), width - 1), min(max(int(y), 0), height - 1))

    @cached_property
    def tile_layers(self) -> list[Part]:
        """The layers of tiles that move with the map, bottom to top."""
        return [
            part
            for part in self.of_kind("layer")
            if isinstance(part.layer, TileLayer) and not is_scenery(part.layer)
        ]

    def drawn(self, *left_out: Part) -> Mask:
        """Where a visible layer has a tile, not counting those that only mark collision."""
        shown = (part for part in self.tile_layers if part.layer and part.layer.shown)
        art = (part for part in shown if part.layer and not part.layer.is_scaffolding)
        return union((part.mask for part in art if part not in left_out), self.nothing)

    @cached_property
    def has_picture(self) -> bool:
        """Whether an image, and not tiles, may be the map's art."""
        groups = self.tilemap.layers, self.tilemap.backdrop
        return any(layer.shown and layer.image for each in groups for layer in each.of(ImageLayer))

    @cached_property
    def marked(self) -> Mask:
        """Where tiles, values and objects block by their own keywords or shapes."""
        masks = [self.cover(thing) for thing in self.objects if _blocks(thing.traits)]
        for layer in self.cells:
            values = [
                value
                for value, info in self._meanings(layer)
                if _blocks(info.traits) or (info.shapes and info.traits.solid is not False)
            ]
            if values and layer.content_traits.solid is not False:
                masks.append(np.isin(self.cells[layer], values))
        return union(masks, self.nothing)

    @cached_property
    def has_keywords(self) -> bool:
        """Whether any tile or value in use is called solid, as against only having shapes."""
        return any(info.traits.solid for layer in self.cells for _, info in self._meanings(layer))

    def markers(self, besides: set[MapObject]) -> list[tuple[MapObject, Cell]]:
        """The objects that are small enough to be creatures or things, each with its feet."""
        found = []
        height, width = self.nothing.shape
        for thing in self.objects:
            if thing not in besides and thing.shape not in ("polygon", "polyline", "text"):
                if (box := _rect(thing)) is None:
                    continue
                left, top = self._square_at(box.topleft)
                right, bottom = self._square_at(box.bottomright)
                # Feet that are a little way into the ground are still on it.
                x, y = math.floor((left + right) / 2), math.floor(bottom - 0.3)
                is_small = max(right - left, bottom - top) <= _LARGEST_MARKER
                if is_small and 0 <= x < width and 0 <= y < height:
                    found.append((thing, (x, y)))
        return found

    def cover(self, thing: MapObject) -> Mask:
        """The squares that an object covers. However thin it is, it has a square's thickness."""
        mask, (height, width) = self.nothing.copy(), self.nothing.shape
        if thing.shape in ("point", "text") or _rect(thing) is None:
            return mask
        points = np.array([self._square_at(point) for point in thing.outline])
        if thing.shape in ("rectangle", "tile") and self.is_upright and not thing.rotation:
            (left, top), (right, bottom) = np.rint([points.min(0), points.max(0)]).astype(int)
            rows = slice(max(top, 0), max(bottom, top + 1, 0))
            mask[rows, max(left, 0) : max(right, left + 1, 0)] = True
            return mask
        from PIL import Image, ImageDraw

        picture = Image.new("1", (width, height))
        # Pillow's whole numbers are the middles of pixels.
        corners = np.rint(np.clip(points - (0.5, 0), -_LONGEST_SIDE, 2 * _LONGEST_SIDE))
        if len(corners) > 1:
            draw = ImageDraw.Draw(picture)
            (draw.line if thing.shape == "polyline" else draw.polygon)(corners.ravel().tolist(), 1)
        return np.array(picture, bool)

    def _samples(self, first: int, end: int) -> NDArray[np.int64]:
        last = max(end - 1, first)
        return np.minimum(np.arange(first, last + 1, self._step) + self._step // 2, last)

    def _square_at(self, point: Point) -> Point:
        grid, area = self.tilemap.grid, self.tilemap.area
        x, y = point[0] / grid.tile_width, point[1] / grid.tile_height
        if not self.is_upright:
            x, y = (each + 0.5 for each in grid.cell_at(*point))
        return (x - area.x) / self._step, (y - area.y) / self._step

    def _sample(self, layer: CellLayer) -> Cells:
        grid, own, (dx, dy) = self.tilemap.grid, layer.grid, layer.total_offset
        columns, rows = self._columns, self._rows
        if self.is_upright:
            columns = (((columns + 0.5) * grid.tile_width - dx) // own.tile_width).astype(int)
            rows = (((rows + 0.5) * grid.tile_height - dy) // own.tile_height).astype(int)
        if layer._chunks is not None and not layer._is_endless:
            sample = values_at(layer._chunks, columns[None, :], rows[:, None])
            return sample & np.uint32(ID_MASK) if isinstance(layer, TileLayer) else sample
        columns, rows, cells = columns - layer.origin[0], rows - layer.origin[1], layer.cells
        if not cells.size:
            return np.zeros(self.nothing.shape, np.uint32)
        height, width = cells.shape
        inside = np.outer((rows >= 0) & (rows < height), (columns >= 0) & (columns < width))
        found: Cells = cells[np.ix_(rows.clip(0, height - 1), columns.clip(0, width - 1))] * inside
        return found & np.uint32(ID_MASK) if isinstance(layer, TileLayer) else found

    def _meanings(self, layer: CellLayer) -> Iterator[tuple[int, TileInfo]]:
        """The values in use of which the map says anything."""
        used = set(np.unique(self.cells[layer]).tolist()) - {0}
        if isinstance(layer, DataLayer):
            yield from ((value, info) for value, info in layer.meanings.items() if value in used)
            return
        for first, tileset in self.tilemap.tilesets.numbered():
            for tile_id, info in list(tileset.tiles.items()):
                if first + tile_id in used:
                    yield first + tile_id, info

    def _layers(self) -> Iterator[Part]:
        for layer in self.tilemap.layers:
            things = [thing for thing in self.objects if thing.layer is layer]
            if isinstance(layer, TileLayer) and layer.data is None:
                mask = self.cells[layer] != 0
            elif isinstance(layer, TileLayer):  # Its values are the parts that may block.
                yield self._layer_part(layer, self.cells[layer] != 0, Sense.BACKDROP, [])
                continue
            elif isinstance(layer, ObjectLayer):
                mask = union(map(self.cover, things), self.nothing)
            else:
                continue
            if mask.any() or things:
                yield self._layer_part(layer, mask, sense_of_layer(layer), things)

    def _layer_part(self, layer: Layer, mask: Mask, sense: Sense, things: list[MapObject]) -> Part:
        title, rule = f"the layer {quoted(layer.name)}", partial(Rule.for_layer, layer)
        return Part("layer", title, sense, mask, layer.content_traits, rule, layer, things)

    def _values(self) -> Iterator[Part]:
        for layer, cells in self.cells.items():
            if isinstance(layer, DataLayer):
                for value in np.unique(cells[cells != 0])[:_MOST_KINDS].tolist():
                    info = layer.meanings.get(value) or TileInfo()
                    title = f"the value {quoted(info.class_name or value)} of {quoted(layer.name)}"
                    sense = sense_of(info.class_name) or sense_of_layer(layer)
                    traits = info.traits.over(layer.content_traits)
                    rule = partial(Rule.for_tiles, layer, [value])
                    yield Part("value", title, sense, cells == value, traits, rule, layer)

    def _tile_kinds(self) -> Iterator[Part]:
        """Tiles by their class, and by properties that another game reads."""
        masks: dict[tuple[str, ...], Mask] = defaultdict(self.nothing.copy)
        for layer in self.tilemap.layers.of(TileLayer):
            values = defaultdict(list)
            for value, info in self._meanings(layer):
                for selector in labels_of(info) if not info.traits.is_marked else ():
                    values[selector].append(value)
            for selector in [each for each in values if sense_of_label(each)][:_MOST_KINDS]:
                masks[selector] |= np.isin(self.cells[layer], values[selector])
        for selector, mask in masks.items():
            title, sense = f"tiles with {_label_text(selector)}", sense_of_label(selector)
            yield Part("tiles", title, sense, mask, Traits(), partial(Rule, selector))

    def _object_kinds(self) -> Iterator[Part]:
        kinds = defaultdict(list)
        for thing in self.objects:
            named = [("objects", _numbered_alike(thing.name))] if thing.name else []
            for selector in (*named, *labels_of(thing)):
                kinds[selector].append(thing)
        for selector in [each for each in kinds if sense_of_label(each)][:_MOST_KINDS]:
            things, title = kinds[selector], f"objects with {_label_text(selector)}"
            mask, sense = union(map(self.cover, things), self.nothing), sense_of_label(selector)
            rule = partial(Rule, selector)
            yield Part("objects", title, sense, mask, things[0].traits, rule, objects=things)


def is_scenery(layer: Layer) -> bool:
    return layer.fixed or layer.total_parallax != (1, 1)


def sense_of_layer(layer: Layer) -> Sense:
    """By its name, class and properties that are switched on; failing those, by its group's."""
    switched = [name for name, value in layer.properties.items() if _is_on(value)]
    own = sense_of(layer.name, layer.class_name, *switched)
    return own or (sense_of_layer(layer.parent) if layer.parent else own)


def labels_of(owner: TileInfo | MapObject) -> Iterator[tuple[str, ...]]:
    """The selectors that choose it by its class, or by a property that is not a keyword."""
    if owner.class_name:
        yield "classes", owner.class_name.replace("*", "?")
    for name, value in owner.properties.items():
        if not is_keyword(name) and (_is_on(value) or normalize(name) in ("type", "kind", "name")):
            yield "properties", name, str(value).lower().replace("*", "?")


def sense_of_label(selector: tuple[str, ...]) -> Sense:
    return sense_of(selector[1] if truth(selector[-1]) else selector[-1])


def _label_text(selector: tuple[str, ...]) -> str:
    if selector[0] == "properties":
        return f"the property {quoted(selector[1])} = {selector[2]}"
    return f"the {'class' if selector[0] == 'classes' else 'name'} {quoted(selector[1])}"


def _numbered_alike(name: str) -> str:
    """One pattern for "wall1" and "wall2"."""
    stem = name.rstrip("0123456789")
    return stem.replace("*", "?") + "?" * (len(name) - len(stem)) if stem else name


def _is_on(value: object) -> bool:
    return isinstance(value, bool | int | str) and bool(truth(value))


def _blocks(traits: Traits) -> bool:
    return bool(traits.solid or traits.one_way or traits.floor or traits.quarters)


def _rect(thing: MapObject) -> Rect | None:
    try:
        return thing.rect
    except MapError:  # Its size is that of an image that is missing.
        return None
