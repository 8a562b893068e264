"""Data values that replace the tile shown in their cell, or lift it above the sprites."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from tilewright.errors import NOWHERE, MapError, Place
from tilewright.model import copies
from tilewright.model.cell_layer import CellLayer
from tilewright.model.cells import ID_MASK, Cells
from tilewright.model.changes import listens_to
from tilewright.model.data_layer import DataLayer
from tilewright.model.images import Image
from tilewright.model.layers import Group
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tiles import Tile, Tileset, TilesetChanged
from tilewright.model.values import Rect

Lift = Literal["whole", "masked"]


class Own(NamedTuple):
    """A frame that shows the cell's own tile, or the one `plus` ids after it."""

    plus: int = 0


Frame = int | Own | None


class TileOverride(NamedTuple):
    """What a value does to its cell. With no `frames`, the cell keeps its tile."""

    frames: tuple[Frame, ...] = ()
    ms: tuple[int, ...] = ()
    lift: Lift | None = None
    name: str = ""
    place: Place = NOWHERE

    def under(self, other: TileOverride) -> TileOverride:
        return (other if other.frames else self)._replace(lift=other.lift or self.lift)


class DerivedTiles:
    """Keeps a tile layer, and a layer of lifted tiles, in step with data layers.

    A tile set directly in the layer shows at once and becomes its cell's own tile.
    """

    def __init__(self, layer: TileLayer, tileset: Tileset) -> None:
        self.layer, self.tileset = layer, tileset
        """`tileset` holds the tiles that frames number."""
        self.lifted: TileLayer | None = None
        self.masks: Image | None = None
        """Laid out as `tileset` is, and white where a masked tile covers sprites."""
        self.looks: dict[DataLayer, dict[int, TileOverride]] = {}
        self._tilesets, self._area = layer.tilemap.tilesets, layer.area
        self._own = layer.cells.copy()
        self._covered = self._own.copy()  # The own tiles when a look last replaced them.
        self._strips: dict[object, Tileset] = {}
        self._recipes: dict[Tileset, tuple[Tileset, tuple[int | None, ...], TileOverride]] = {}
        self._copies: dict[tuple[Tileset, bool], Tileset] = {}
        self.is_writing = False
        vars(layer)["_derived"] = self
        layer._watchers._attach(self._tiles_edited)
        layer.tilemap.changes._attach(self._on_change)

    @staticmethod
    def of(layer: CellLayer) -> DerivedTiles | None:
        """What drives a tile layer, or what a data layer drives."""
        derived: DerivedTiles | None = vars(layer).get("_derived")
        return derived

    @property
    def own(self) -> Cells:
        """The layer's raw cells before any value replaces them."""
        return self._own

    @property
    def area(self) -> Rect:
        return self._area

    @property
    def outputs(self) -> list[TileLayer]:
        """The layers that it writes, in the order in which they follow from one another."""
        return [self.layer, *filter(None, [self.lifted])]

    @property
    def layers(self) -> list[CellLayer]:
        return [*self.looks, *self.outputs]

    def snapshot(self) -> tuple[Cells, Cells]:
        """Its state: each cell's own tile, and the one that its values last replaced."""
        return self._own.copy(), self._covered.copy()

    def restore(self, own: Cells, covered: Cells) -> None:
        self._own[:], self._covered[:] = own, covered

    def expected(self, output: CellLayer) -> Cells:
        """The cells of one of its outputs, but for those that have been set directly."""
        if output is self.layer:
            return self._derive(self._covered, self._area, keep_tiles=False)[0]
        return self._derive(self._read(self.layer, self._area), self._area, keep_tiles=True)[1]

    def follow(self, data: DataLayer, looks: dict[int, TileOverride]) -> None:
        """Give values their looks, and show them."""
        self._attach(data)
        self.looks[data].update(looks)
        for (source, _), made in self._copies.items():
            for tile_id, animation in source.animations.items():
                made.animate(tile_id, animation)
        for look in looks.values():
            if not any(isinstance(frame, Own) for frame in look.frames):
                self._shown(None, look)  # So that ids do not depend on the order of edits.
            if look.lift:
                self.add_lifted_layer(f"above {self.layer.name}")
        self.refresh()

    def add_lifted_layer(self, name: str) -> None:
        if self.lifted is None:
            layer = self.layer
            cells = np.zeros_like(self._own)
            self.lifted = TileLayer(
                name, cells, self._tilesets, self._area.topleft, own_grid=layer.own_grid
            )
            for field in ("visible", "offset", "parallax", "tint", "opacity"):
                setattr(self.lifted, field, getattr(layer, field))
            self.lifted.above = True
            assert isinstance(layer.parent, Group)
            layer.parent.add(self.lifted)

    def refresh(self, area: Rect | None = None, keep_tiles: bool = False) -> None:
        """Work out the cells again. With `keep_tiles`, only the lifted ones."""
        part = self._area.overlap(area or self._area)
        if part is None:
            return
        own = self._read(self.layer, part) if keep_tiles else self._own[self._index(part)]
        shown, lifted = self._derive(own, part, keep_tiles)
        with self.suspended():
            if not keep_tiles:
                self._covered[self._index(part)] = own
                _write(self.layer, part, shown)
            if self.lifted is not None:
                _write(self.lifted, part, lifted)

    def _derive(self, own: Cells, part: Rect, keep_tiles: bool) -> tuple[Cells, Cells]:
        """The cells to show, and those to lift."""
        columns = [own, *(self._read(data, part) for data in self.looks)]
        # One number for each combination, so that each is worked out once.
        kinds = np.zeros(own.size, np.int64)
        for column in columns:
            pairs = kinds.astype(np.int64) << 32 | column.ravel()  # Indices may have 32 bits.
            _, first, kinds = np.unique(pairs, return_index=True, return_inverse=True)
        results = []
        for cell, *values in zip(*(each.ravel()[first].tolist() for each in columns), strict=True):
            look = self._look(dict(zip(self.looks, values, strict=True)))
            tile = self._tilesets.tile(cell)
            tile = tile if keep_tiles else self._shown(tile, look)
            results.append([*map(self._tilesets.cell, (tile, self._lifted(tile, look.lift)))])
        shown, lifted = np.array(results, np.uint32)[kinds].T.reshape(2, part.h, part.w)
        return shown, lifted

    @listens_to(TilesetChanged)
    def _on_change(self, change: TilesetChanged) -> None:
        """The tilesets that it has made follow a swapped sheet."""
        if change.field != "image":
            return
        for made, (source, ids, look) in self._recipes.items():
            if source is change.tileset:
                made.image = copies.strip("", source, ids, look.ms).image
        for (source, masked), made in list(self._copies.items()):
            if change.tileset in (source, self._recipes.get(source, [None])[0]):
                made.image = self._new_copy(source, masked).image

    def _attach(self, data: DataLayer) -> None:
        if data not in self.looks:
            self.looks[data] = {}
            vars(data)["_derived"] = self
            data._watchers._attach(self._data_edited)

    def _look(self, values: dict[DataLayer, int]) -> TileOverride:
        look = TileOverride()
        for data, value in values.items():
            look = look.under(self.looks[data].get(value, TileOverride()))
        return look

    def _set_own_cells(self, part: Rect, cells: Cells) -> None:
        self._own[self._index(part)] = cells

    def _data_edited(self, layer: CellLayer, area: Rect, old: Cells | int) -> None:
        if not self.is_writing:
            self.refresh(area)

    def _tiles_edited(self, layer: CellLayer, area: Rect, old: Cells | int) -> None:
        if self.is_writing or (part := self._area.overlap(area)) is None:
            return
        cells = self._read(layer, part)
        strips = [self._tilesets.first_id(each) for each in self._recipes]
        own = np.where(np.isin(cells & ID_MASK, strips), self._covered[self._index(part)], cells)
        if part == area and not isinstance(old, int):  # A bulk edit sets only what it changes.
            own = np.where(cells == old, self._own[self._index(part)], own)
        with self.suspended():
            self._set_own_cells(part, own)
        self.refresh(part, keep_tiles=True)

    @contextmanager
    def suspended(self) -> Iterator[None]:
        """While in this, edits to its layers set nothing off."""
        was, self.is_writing = self.is_writing, True
        try:
            yield
        finally:
            self.is_writing = was

    def _index(self, part: Rect) -> tuple[slice, slice]:
        left, top, right, bottom = part.moved(-self._area.x, -self._area.y).edges
        return slice(top, bottom), slice(left, right)

    @staticmethod
    def _read(layer: CellLayer, part: Rect) -> Cells:
        return layer.read(part)

    def _shown(self, own: Tile | None, look: TileOverride) -> Tile | None:
        if not look.frames:
            return own
        relative = any(isinstance(frame, Own) for frame in look.frames)
        if relative and own is None:
            return None
        source = own.tileset if own and relative else self.tileset
        base = own.id if own else 0
        ids = tuple(base + each.plus if isinstance(each, Own) else each for each in look.frames)
        for tile_id in ids:
            if tile_id is not None and tile_id not in source:
                cause = f"tileset {source.name!r} has no tile {tile_id}"
                raise MapError(look.place, cause, "Correct the frames, or check the sheet.")
        if len(set(ids)) > 1:
            named = look._replace(name=f"{look.name} from {base}") if relative else look
            source, tile_id = self._strip(source, ids, named), 0
        elif (tile_id := ids[0]) is None:
            return None
        return replace(own, tileset=source, id=tile_id) if own else Tile(source, tile_id)

    def _strip(self, source: Tileset, ids: tuple[int | None, ...], look: TileOverride) -> Tileset:
        if (key := (source, ids, look.ms)) not in self._strips:
            made = self._strips[key] = copies.strip(look.name, source, ids, look.ms)
            if ids[0] is not None:
                made.tiles[0] = replace(source.info(ids[0]), image=None, image_rect=None)
            self._recipes[made] = source, ids, look
            self._tilesets.first_id(made)
        return self._strips[key]

    def _lifted(self, tile: Tile | None, lift: Lift | None) -> Tile | None:
        """A copy with no keywords, so that nothing blocks or fires twice."""
        if tile is None or lift is None:
            return None
        return replace(tile, tileset=self._copy(tile.tileset, lift == "masked"))

    def _copy(self, source: Tileset, masked: bool) -> Tileset:
        if (source, masked) not in self._copies:
            self._copies[source, masked] = self._new_copy(source, masked)
        return self._copies[source, masked]

    def _new_copy(self, source: Tileset, masked: bool) -> Tileset:
        if source in self._recipes:
            sheet, ids, look = self._recipes[source]
            name = f"{look.name} {'masked' if masked else 'lifted'}"
            return copies.strip(name, self._copy(sheet, masked), ids, look.ms)
        has_masks = masked and source is self.tileset
        return copies.pictures_only(source, self.masks if has_masks else None)


def _write(layer: TileLayer, part: Rect, cells: Cells) -> None:
    if part.size == (1, 1):
        if layer.raw(*part.topleft) != cells.item():
            layer.set_raw(*part.topleft, cells.item())
    else:
        with layer.edit(part) as draft:
            draft[:] = cells
