"""A colour and an opacity for each cell of a tile layer."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from numpy.typing import NDArray

from tilewright.model.cell_layer import CellLayer
from tilewright.model.changes import Change
from tilewright.model.chunks import Chunks
from tilewright.model.values import (
    CellLike,
    Color,
    ColorLike,
    Rect,
    RectLike,
    as_cell,
    as_color,
    as_rect,
)

if TYPE_CHECKING:
    from tilewright.model.cell_masks import CellsLike

_ALL_BITS = 0xFFFF_FFFF


def _inverse_of(color: ColorLike | None) -> int:
    return 0 if color is None else int.from_bytes(as_color(color), "little") ^ _ALL_BITS


@dataclass
class ColorsChanged(Change):
    """The colours of a layer's cells were set."""

    layer: CellLayer
    """The layer."""
    area: Rect
    """A range that holds those cells."""
    field: ClassVar[str] = "colors"
    """Always `"colors"`."""


class CellColors:
    """The colours that multiply a layer's tiles: `layer.colors[x, y]`. Alpha is opacity.

    Every cell starts opaque white, which changes nothing and takes no memory. A colour belongs to
    the cell, so it stays when the tile is replaced.
    """

    def __init__(self, layer: CellLayer) -> None:
        self._layer = layer
        # RGBA bytes with every bit inverted, as the kernel takes them, so that white is 0.
        self._inverse = Chunks(np.uint32)

    def __bool__(self) -> bool:
        """Whether any cell has a colour."""
        return bool(self._inverse.arrays)

    def __getitem__(self, cell: CellLike) -> Color:
        """The colour of a cell."""
        return Color(*(self._inverse.get(*as_cell(cell)) ^ _ALL_BITS).to_bytes(4, "little"))

    def __setitem__(self, cell: CellLike, color: ColorLike | None) -> None:
        """Colour a cell, or make it white again with `None`."""
        (x, y), inverse = as_cell(cell), _inverse_of(color)
        self._check(area := Rect(x, y, 1, 1))
        if self._inverse.set(x, y, inverse) != inverse:
            self._announce(area, may_be_white=not inverse)

    def fill(
        self, cells: CellsLike, color: ColorLike | None, *, origin: CellLike | None = None
    ) -> None:
        """Give one colour to many cells. Those outside the map are passed over.

        `origin` is the cell of a boolean array's `[0, 0]`.
        """
        self._refuse_while_generating()
        inverse = _inverse_of(color)
        for area, mask in self._layer._masks_of(cells, origin):
            values = self._inverse.read(area)
            if (values[mask] != inverse).any():
                values[mask] = inverse
                self._inverse.write(area.x, area.y, values)
                self._announce(area, may_be_white=not inverse)

    def read(self, area: RectLike | None = None) -> NDArray[np.uint8]:
        """A copy of the colours of the layer, or of `(x, y, w, h)` cells: RGBA, `[y, x, 4]`."""
        part = self._layer.area if area is None else as_rect(area)
        cells = max(part.w, 0) * max(part.h, 0)
        if self._layer.in_map:
            limits = self._layer.tilemap.limits
            limits.check("cells", cells, self._layer.place, "the number of colours at once")
        inverse = self._inverse.read(Rect(part.x, part.y, max(part.w, 0), max(part.h, 0)))
        return (~inverse)[..., None].view(np.uint8)

    @contextmanager
    def edit(self, area: RectLike | None = None) -> Iterator[NDArray[np.uint8]]:
        """Write colours in bulk, into an array such as `read` gives.

        They change when the block ends: wholly or, after an error, not at all.
        """
        part = self._layer.area if area is None else as_rect(area)
        if part.w > 0 and part.h > 0:
            self._check(part)
        draft = self.read(part)
        yield draft
        if draft.size:
            self._inverse.write(part.x, part.y, ~draft.view(np.uint32)[..., 0])
            self._announce(part, may_be_white=True)

    def clear(self) -> None:
        """Make every cell white again."""
        self._replace(Chunks(np.uint32))

    def _copy(self) -> Chunks[np.uint32]:
        return copy.deepcopy(self._inverse)

    def _replace(self, inverse: Chunks[np.uint32]) -> None:
        areas = [each.area_of(key) for each in (self._inverse, inverse) for key in each.arrays]
        self._inverse = inverse
        if areas:
            self._announce(Rect.around(areas), may_be_white=False)

    def _check(self, area: Rect) -> None:
        self._refuse_while_generating()
        layer = self._layer
        if layer.in_map and not layer.tilemap.infinite:
            limit = layer.area if layer.own_grid else layer.area.union(layer.tilemap.area)
            if limit.overlap(area) != area:
                where = area.topleft if area.size == (1, 1) else tuple(area)
                raise IndexError(f"{where} is outside the {limit.w}x{limit.h} map")

    def _refuse_while_generating(self) -> None:
        """A chunk is filled again and again, which would undo the game's own colours."""
        if self._layer._is_draft:
            raise ValueError("an endless map's fill cannot set colours: set them outside it")

    def _announce(self, area: Rect, may_be_white: bool) -> None:
        arrays = self._inverse.arrays
        for key in self._inverse.keys_in(area) if may_be_white else ():
            if not arrays[key].any():
                del arrays[key]
        self._layer._send(ColorsChanged(self._layer, area))
