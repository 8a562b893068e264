"""Tiles and tilesets. What a tile is lives in its tileset's table, never in a cell."""

from __future__ import annotations

import itertools
import operator
import weakref
from collections.abc import Iterator, Mapping, MutableMapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

from tilewright.errors import NOWHERE, MapError, Place
from tilewright.model.animation import Animation
from tilewright.model.changes import Change, Changes
from tilewright.model.figures import Figure
from tilewright.model.grids import IsometricGrid
from tilewright.model.images import Image, Pixels
from tilewright.model.keywords import TileTraits
from tilewright.model.observable import Observable, PropertyDict, ShapeList
from tilewright.model.source import SourceInfo
from tilewright.model.values import Color, Integer, Pixel, Point, Properties, Rect, Size

Alignment = Literal[
    "unspecified",
    "topleft",
    "top",
    "topright",
    "left",
    "center",
    "right",
    "bottomleft",
    "bottom",
    "bottomright",
]
"""Which point of a tile object's picture its position is."""


@dataclass
class TileChanged(Change):
    """What a tile, or a number of a data layer, means has changed: `table[id]`."""

    table: TileTable
    """The table that holds its entry."""
    id: int
    """The tile's id, or the number."""
    field: str
    """The name of the field."""


@dataclass
class TilesetChanged(Change):
    """A field of a tileset was set, such as its `image`.

    `field` is `"animations"` after `animate`, and `"map"` when it joins or leaves the map.
    """

    tileset: Tileset
    """The tileset."""
    field: str
    """The name of the field."""


@dataclass(eq=False)
class TileInfo(Observable):
    """What a tileset says of one tile, or a data layer of one number."""

    _CONTAINERS: ClassVar = {"properties": PropertyDict, "shapes": ShapeList}

    class_name: str = ""
    """Its class in the editor."""
    properties: Properties = field(default_factory=dict)
    """Its custom properties."""
    shapes: list[Figure] = field(default_factory=list)
    """Its collision shapes."""
    image: Image | None = None
    """The tile's own image, in a collection."""
    image_rect: Rect | None = None
    """The part of that image which it shows, in pixels."""
    probability: float = 1.0
    """How likely the editor is to choose it, relative to other tiles."""

    def __post_init__(self) -> None:
        self._traits: TileTraits | None = None
        self._is_built = True

    @property
    def traits(self) -> TileTraits:
        """What its keywords say."""
        if self._traits is None:
            self._traits = TileTraits.read(self.properties, self.class_name)
        return self._traits

    def _changed(self, field: str) -> None:
        if field == "traits":
            self._traits = None
        for reference, tile_id in vars(self).get("_owners", ()):
            if (table := reference()) is not None and table.get(tile_id) is self:
                table._changed(tile_id, field)


class TileTable(dict[int, TileInfo]):
    """A `TileInfo` for each id that has one. Several tilesets or layers may share a table."""

    _revision = 0

    def __init__(self, infos: Mapping[int, TileInfo] | None = None) -> None:
        self.changes: Changes = Changes()
        """A signal that tells of every edit to its entries."""
        self._baseline: dict[int, dict[str, Any]] | None = None
        for tile_id, info in (infos or {}).items():
            self._store(tile_id, info)

    def __reduce__(self) -> tuple[Any, ...]:
        return TileTable, (), {"_baseline": self._baseline}, None, iter(self.items())

    def __setitem__(self, tile_id: int, info: TileInfo) -> None:
        self._store(operator.index(tile_id), info)
        self._changed(tile_id, "entry")

    def __delitem__(self, tile_id: int) -> None:
        super().__delitem__(tile_id)
        self._changed(tile_id, "entry")

    if not TYPE_CHECKING:  # Unlike those of `dict`, these go through the two methods above.
        update, setdefault = MutableMapping.update, MutableMapping.setdefault
        popitem, clear = MutableMapping.popitem, MutableMapping.clear

        def pop(self, tile_id, *default):
            """Remove an entry, and return it."""
            info = self.get(tile_id, *default) if default else self[tile_id]
            if tile_id in self:
                del self[tile_id]
            return info

    def info(self, tile_id: int) -> TileInfo:
        """An entry, made blank if there was none. That changes no meaning, so no notice is sent."""
        if tile_id not in self:
            self._store(tile_id, TileInfo())
        return self[tile_id]

    def _store(self, tile_id: int, info: TileInfo) -> None:
        super().__setitem__(tile_id, info)
        vars(info).setdefault("_owners", []).append((weakref.ref(self), tile_id))

    def _changed(self, tile_id: int, field: str) -> None:
        self._revision += 1
        self.changes.send(TileChanged(self, tile_id, field))


_SHARED_WITH_STILLS = frozenset(
    "image tile_width tile_height margin spacing offset render_size fill_mode tiles".split()  # noqa: SIM905
)


class WangColor(NamedTuple):
    """One terrain of a `WangSet`."""

    name: str
    """The name that the editor shows."""
    color: Color | None
    """The colour that the editor marks it with."""
    class_name: str
    """Its class in the editor."""
    properties: Properties
    """Its custom properties."""
    probability: float = 1
    """How likely its tiles are to be chosen, relative to those of other terrains."""


class WangSet(NamedTuple):
    """A terrain set of Tiled: which terrains meet at the edges and corners of each tile."""

    name: str
    """The name that the editor shows."""
    kind: str
    """What its tiles are matched by: `corner`, `edge` or `mixed`."""
    colors: list[WangColor]
    """Its terrains."""
    tiles: dict[int, tuple[int, ...]]
    """Each tile's eight terrains, clockwise from the top edge. They count from 1; 0 is none."""
    class_name: str
    """Its class in the editor."""
    properties: Properties
    """Its custom properties."""


@dataclass(eq=False, repr=False)
class Tileset(Observable):
    """A sheet cut into equal tiles or, with no `image`, a collection of separate images."""

    _CONTAINERS: ClassVar = {"properties": PropertyDict}
    _is_copy = False  # The engine made it from another: stills, or tiles that follow data layers.
    _revision = 0  # For caches that must not subscribe, since a listener keeps a map in memory.

    name: str
    """The name that the editor shows."""
    tile_width: int
    """The width of a tile of the sheet, in pixels."""
    tile_height: int
    """The height of a tile of the sheet, in pixels."""
    image: Image | None = None
    """The sheet. A collection has none."""
    _: KW_ONLY
    margin: int = 0
    """The pixels round the edge of the sheet."""
    spacing: int = 0
    """The pixels between the sheet's tiles."""
    offset: Pixel = (0, 0)
    """The pixels by which its tiles are moved when drawn."""
    object_alignment: Alignment = "unspecified"
    """Which point of a tile object's picture its position is."""
    render_size: Literal["tile", "grid"] = "tile"
    """Whether a tile in a cell is drawn at its own size or at the grid's."""
    fill_mode: Literal["stretch", "preserve-aspect-fit"] = "stretch"
    """How a tile is fitted to a size that is not its own."""
    isometric_grid: Size | None = None
    """The size of the diamond, at each tile's bottom left, that its shapes are measured along."""
    class_name: str = ""
    """Its class in the editor."""
    properties: Properties = field(default_factory=dict)
    """Its custom properties."""
    tiles: dict[int, TileInfo] = field(default_factory=dict)
    """What it says of its tiles, by id. `info` also gives those with no entry yet."""
    transformations: tuple[str, ...] = ()
    """Which of Tiled's `hflip`, `vflip`, `rotate` and `preferuntransformed` terrains may use."""
    wang_sets: list[WangSet] = field(default_factory=list)
    """Its terrain sets."""
    declared_count: int = 0
    """How many tiles the file says the sheet has, which saves opening it."""
    path: Path | None = None
    """Its own file, unless it is part of a map's."""
    place: Place = NOWHERE
    """Where it is in its file, for error messages."""
    source: SourceInfo = field(default_factory=SourceInfo)
    """How it was loaded."""
    _animations: dict[int, Animation] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self._changes: Changes = Changes()
        self._is_built = True
        self._adopt_table()
        _LIVE[next(_serials)] = self

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._adopt_table()

    def _adopt_table(self) -> None:
        table = self.tiles if isinstance(self.tiles, TileTable) else TileTable(self.tiles)
        vars(self)["tiles"] = self._table = table
        table.changes.subscribe(self._changes.send)

    def _changed(self, field: str) -> None:
        if field == "tiles":
            self._adopt_table()
        self._revision += 1
        self._changes.send(TilesetChanged(self, field))
        if "_stills" in vars(self) and field in _SHARED_WITH_STILLS:
            setattr(self._stills, field, getattr(self, field))

    def __repr__(self) -> str:
        return f"<Tileset {self.name!r}>"

    def __getitem__(self, tile_id: Integer) -> Tile:
        """The tile with the id that the editor shows."""
        if operator.index(tile_id) not in self:
            raise IndexError(f"tileset {self.name!r} has no tile {tile_id}")
        return Tile(self, int(tile_id))

    def __contains__(self, tile_id: int) -> bool:
        if self.image is None:
            return tile_id in self.tiles
        return tile_id >= 0 and (tile_id < len(self) or tile_id < self._count_in(self.image.size))

    def __len__(self) -> int:
        if self.image is None:
            return len(self.tiles)
        return self.declared_count or self._count_in(self.image.declared_size or self.image.size)

    def __iter__(self) -> Iterator[Tile]:
        """Its tiles, in order of id."""
        ids = sorted(self.tiles) if self.image is None else range(len(self))
        return (Tile(self, tile_id) for tile_id in ids)

    @property
    def image_name(self) -> str | None:
        """The name of the file that the sheet was drawn in."""
        if self.image is None:
            return None
        return self.source._made_from.get(
            self.image, self.image.path.name if self.image.path else None
        )

    @property
    def _id_span(self) -> int:
        """One more than the highest id."""
        return max(self.tiles, default=-1) + 1 if self.image is None else len(self)

    def _shape_in(self, size: Size) -> Size:
        """The columns and rows of tiles that fit in a sheet of that size."""
        spare = self.spacing - self.margin
        columns = (size[0] + spare) // (self.tile_width + self.spacing)
        rows = (size[1] + spare) // (self.tile_height + self.spacing)
        return max(columns, 0), max(rows, 0)

    def _count_in(self, size: Size) -> int:
        """The number of tiles that fit in a sheet of that size."""
        columns, rows = self._shape_in(size)
        return columns * rows

    def info(self, tile_id: Integer) -> TileInfo:
        """What it says of one tile."""
        return self._table.info(operator.index(tile_id))

    @property
    def animations(self) -> dict[int, Animation]:
        """A copy of the animations, by tile id. `animate` changes them."""
        return dict(self._animations)

    def animate(self, tile_id: int, animation: Animation | None) -> None:
        """Play an animation wherever a tile is drawn; `None` stops it."""
        if animation is None:
            self._animations.pop(tile_id, None)
        else:
            for used in (tile_id, *animation.frames):
                self[used]
            self._animations[tile_id] = animation
        self._changed("animations")

    @cached_property
    def _stills(self) -> Tileset:
        """The same tiles with no animations, for showing one frame of an animated tile."""
        twin = replace(
            self, name=f"{self.name} (still)", path=None, source=replace(self.source, _as_read=None)
        )
        twin._original, twin._is_copy = self, True
        return twin

    @cached_property
    def _original(self) -> Tileset:
        """Itself, unless it is another's `_stills`."""
        return self

    def size_of(self, tile_id: int) -> Size:
        """The width and height of a tile, in pixels."""
        if self.image is not None:
            return self.tile_width, self.tile_height
        return self._source(tile_id)[1].size

    def nominal_size(self, tile_id: int) -> Size:
        """`size_of` as the file states it, which needs no image."""
        info = self.tiles.get(tile_id) if self.image is None else None
        stated = info and (
            (info.image_rect and info.image_rect.size) or (info.image and info.image.declared_size)
        )
        return stated or self.size_of(tile_id)

    def pixels_of(self, tile_id: int) -> Pixels:
        """The picture of a tile: read-only RGBA."""
        image, (x, y, width, height) = self._source(tile_id)
        return image.pixels[y : y + height, x : x + width]

    def _source(self, tile_id: int) -> tuple[Image, Rect]:
        if self.image is None:
            info = self.tiles[tile_id]
            if info.image is None:
                cause = f"tile {tile_id} of tileset {self.name!r} has no image"
                raise MapError(self.place, cause, "Give it one, or erase the tile from the map.")
            whole = Rect(0, 0, *info.image.size)
            return info.image, (info.image_rect or whole).overlap(whole) or Rect(0, 0, 0, 0)
        # The real size counts, as it does in Tiled, not the size that the file declares.
        columns, rows = self._shape_in(size := self.image.size)
        if tile_id >= columns * rows:
            raise MapError(
                self.place,
                f"tile {tile_id} lies outside the {size[0]}x{size[1]} image of tileset "
                f"{self.name!r}, which holds {columns * rows} tiles",
                "Restore the full image, or erase the tile from the map.",
            )
        row, column = divmod(tile_id, columns)
        x = self.margin + column * (self.tile_width + self.spacing)
        y = self.margin + row * (self.tile_height + self.spacing)
        return self.image, Rect(x, y, self.tile_width, self.tile_height)


_LIVE: weakref.WeakValueDictionary[int, Tileset] = weakref.WeakValueDictionary()
_serials = itertools.count()


def live_tilesets() -> list[Tileset]:
    """Every tileset that exists, the newest first, so that a save can find a game's own again."""
    return [each for _, each in sorted(_LIVE.items(), reverse=True) if not each._is_copy]


@dataclass(frozen=True, slots=True)
class Tile:
    """A tile as the editor shows it: its tileset, its id there, and how it is turned.

    The diagonal flip swaps x and y, and comes before the other two. On a hexagonal grid it
    instead turns the tile by 60 degrees, and `rotate_120` applies.
    """

    tileset: Tileset
    """The tileset that it is from."""
    id: int
    """Its id in that tileset, as the editor shows it."""
    flip_x: bool = False
    """Whether it is mirrored left to right."""
    flip_y: bool = False
    """Whether it is mirrored top to bottom."""
    flip_diagonal: bool = False
    """Whether x and y are swapped."""
    rotate_120: bool = False
    """Whether it is turned by 120 degrees, on a hexagonal grid."""

    def __hash__(self) -> int:
        return hash(self.tileset) ^ self.id  # Each edit looks a tile up, and few differ by flips.

    @property
    def is_turned(self) -> bool:
        """Whether it is flipped or rotated in any way."""
        return self.flip_x or self.flip_y or self.flip_diagonal or self.rotate_120

    def still(self) -> Tile:
        """A tile that shows this one's own picture, even if this one is animated."""
        return replace(self, tileset=self.tileset._stills) if self.animation else self

    def at(self, ms: float) -> Tile:
        """The frame that shows at a time."""
        return replace(self, id=self.animation.frame_at(ms)) if self.animation else self

    def flipped(self, x: bool = False, y: bool = False) -> Tile:
        """This tile mirrored left to right (`x`) or top to bottom (`y`)."""
        return replace(self, flip_x=self.flip_x != x, flip_y=self.flip_y != y)

    def turned(self, quarters: int = 1) -> Tile:
        """This tile turned clockwise by quarter turns; not for hexagonal grids."""
        x, y, diagonal = self.flip_x, self.flip_y, self.flip_diagonal
        for _ in range(quarters % 4):
            x, y, diagonal = not y, x, not diagonal
        return replace(self, flip_x=x, flip_y=y, flip_diagonal=diagonal)

    @property
    def properties(self) -> Properties:
        """Its custom properties, which every cell that holds this tile shares."""
        return self.tileset.info(self.id).properties

    @property
    def class_name(self) -> str:
        """Its class in the editor."""
        return self.tileset.info(self.id).class_name

    @property
    def traits(self) -> TileTraits:
        """What its keywords say."""
        return self.tileset.info(self.id).traits

    @property
    def shapes(self) -> list[Figure]:
        """Its collision shapes, as Tiled's collision editor shows them. See `outline_of`."""
        return self.tileset.info(self.id).shapes

    def outline_of(self, shape: Figure) -> list[Point]:
        """The corners of one of its shapes, in the tile's own pixels before any flip."""
        if (diamond := self.tileset.isometric_grid) is None:
            return shape.outline
        grid, drop = IsometricGrid(*diamond, 1), self.tileset.nominal_size(self.id)[1] - diamond[1]
        # Tiled projects a shape first, and then turns it about its position.
        left, top = grid.project(shape.x, shape.y)
        flat = (grid.project(*corner) for corner in replace(shape, rotation=0).outline)
        points = tuple((x - left, y - top) for x, y in flat)
        return replace(shape, x=left, y=top + drop, shape="polygon", points=points).outline

    @property
    def animation(self) -> Animation | None:
        """The animation that plays wherever it is drawn."""
        return self.tileset._animations.get(self.id)

    @property
    def size(self) -> Size:
        """Its width and height in pixels, before any flip."""
        return self.tileset.size_of(self.id)

    @property
    def pixels(self) -> Pixels:
        """Its picture: read-only RGBA, before any flip."""
        return self.tileset.pixels_of(self.id)
