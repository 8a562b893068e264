"""Noticing that a room's contents have shifted since a save, as resizing to the left does."""

import math
import zlib
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from tilewright.errors import quoted
from tilewright.model.baseline import (
    FirstCells,
    MapBaseline,
    baseline_of,
    block_area,
    tileset_baseline,
)
from tilewright.model.cell_layer import CellLayer
from tilewright.model.cells import ID_BITS, Cells, distinct
from tilewright.model.grids import Grid, StaggeredGrid
from tilewright.model.layers import Layer
from tilewright.model.objects import MapObject
from tilewright.model.tilemap import TileMap
from tilewright.model.values import Cell, Pixel, Point, Rect
from tilewright.scene.save.errors import NoLongerFits
from tilewright.scene.save.format import Landmarks
from tilewright.scene.save.tiles import columns_of

_Item = TypeVar("_Item")

_CELLS, _OBJECTS, _EDITS = 40, 12, 64  # Samples of each.
_ROWS = 48  # Of each layer, that samples are taken from.
_MOST_TRIED = 512  # Shifts.
_ENOUGH = 6  # Samples, to believe in a shift that the change of size does not explain.
_PLENTY = 12  # The same, when the size has not changed at all.
_SURE, _LIKELY = 0.75, 0.5  # Shares of the samples that match.
_OUTSIDE = 1  # The token of a cell beyond the layer, which matches any. That of an empty one is 0.


class Shift(NamedTuple):
    """How far a room's contents have moved: in cells, in pixels, and as objects are measured."""

    cells: Cell = (0, 0)
    pixels: Pixel = (0, 0)
    objects: Point = (0, 0)


def take_landmarks(tilemap: TileMap, key_of: Callable[[Layer], str]) -> Landmarks:
    """Sample the cells that differ from a neighbour, since a plain floor matches anywhere."""
    baseline, grid = baseline_of(tilemap), tilemap.grid
    if (samples := vars(baseline).get("_landmarks")) is None:
        found = [
            (layer, *each)
            for layer, first in baseline.cells.items()
            if layer.own_grid in (None, grid)
            for each in _spread(_edges_in(first), _CELLS)
        ]
        samples = vars(baseline)["_landmarks"] = _spread(found, _CELLS)
    objects = [
        (_object_token(tilemap, baseline, each), *_position(baseline, each))
        for each in _spread(
            [each for each in baseline.objects if each not in baseline.generated], _OBJECTS
        )
    ]
    return Landmarks(
        (tilemap.width, tilemap.height),
        (grid.orientation, grid.tile_width, grid.tile_height),
        grid.anchor(0, 0),
        [(key_of(layer), *rest) for layer, *rest in samples],  # type: ignore[misc]
        objects,
        [
            (key_of(layer), *each)
            for layer, first in baseline.cells.items()
            if layer.own_grid in (None, grid)
            for each in _replaced_in(first)
        ],
    )


def find_shift(
    tilemap: TileMap, saved: Landmarks | None, layers: Mapping[str, Layer | None], room: str
) -> Shift:
    """Raises `NoLongerFits` if the contents have moved, but it cannot be told how far."""
    if saved is None:
        return Shift()
    grid = tilemap.grid
    if saved.grid != (grid.orientation, grid.tile_width, grid.tile_height):
        raise NoLongerFits(f"room {quoted(room)} has another grid or size of tile")
    growth = tilemap.width - saved.size[0], tilemap.height - saved.size[1]
    evidence = _Evidence(tilemap, saved, layers, resized=any(growth) and not tilemap.infinite)
    cells = evidence.likeliest(growth)
    if cells is None or (isinstance(grid, StaggeredGrid) and cells[grid.axis == "y"] % 2):
        raise NoLongerFits(f"the contents of room {quoted(room)} have shifted, and been changed")
    if (any(growth) and not tilemap.infinite) or any(cells):
        # In a room of the same shape, another tile under an edit is just a repaint.
        for key, x, y, token in saved.replaced:
            layer, at = layers.get(key), Rect(x + cells[0], y + cells[1], 1, 1)
            first = baseline_of(tilemap).cells.get(layer) if isinstance(layer, CellLayer) else None
            if first and _tokens(first, at).item() not in (token, _OUTSIDE):
                cause = f"has been resized, and cell {at.topleft} is not what the game changed"
                raise NoLongerFits(f"room {quoted(room)} {cause}")
    x, y = grid.anchor(*cells)
    return Shift(cells, (x - saved.origin[0], y - saved.origin[1]), _as_objects(grid, cells))


class _Evidence:
    """A save's samples, and the room as its file now has it."""

    def __init__(
        self, tilemap: TileMap, saved: Landmarks, layers: Mapping[str, Layer | None], resized: bool
    ) -> None:
        self._grid, self._resized = tilemap.grid, resized
        baseline = baseline_of(tilemap)
        self._cells = [
            (baseline.cells[layer], (x, y), tuple(tokens))
            for key, x, y, *tokens in saved.cells
            if isinstance(layer := layers.get(key), CellLayer) and layer in baseline.cells
        ]
        self._places: dict[int, set[Point]] = {}
        for thing in baseline.objects:
            token = _object_token(tilemap, baseline, thing)
            self._places.setdefault(token, set()).add(_position(baseline, thing))
        self._objects = [each for each in saved.objects if each[0] in self._places]
        self._count = len(self._cells) + len(self._objects)

    def likeliest(self, growth: Cell) -> Cell | None:
        if not self._count or (still := self._score((0, 0))) == 1:
            return 0, 0
        if not self._resized and (still >= _SURE or len(self._cells) < _PLENTY):
            return 0, 0  # Repainted, or its objects were moved.

        def is_credible(shift: Cell) -> bool:
            explained = all(
                min(0, by) <= n <= max(0, by) for n, by in zip(shift, growth, strict=True)
            )
            return explained or self._count >= _ENOUGH

        scores = {each: self._score(each) for each in self._candidates() if is_credible(each)}
        best = max(scores.values(), default=0)
        winners = [shift for shift, score in scores.items() if score == best]
        if best > still and best >= _SURE and len(winners) == 1:
            # With no change of size, tiles that have moved without the objects may be a repaint.
            return winners[0] if self._resized or best == 1 or not self._objects else None
        if best > still and best >= (_LIKELY if self._resized else _SURE):
            return None
        lost = self._resized and still < _LIKELY and self._count >= _ENOUGH
        return None if lost else (0, 0)

    def _score(self, shift: Cell) -> float:
        cells = sum(
            _matches(_tokens(first, Rect(x + shift[0] - 1, y + shift[1] - 1, 2, 2)), tokens).item()
            for first, (x, y), tokens in self._cells
        )
        dx, dy = _as_objects(self._grid, shift)
        objects = sum(_rounded(x + dx, y + dy) in self._places[n] for n, x, y in self._objects)
        return float(cells + objects) / self._count

    def _candidates(self) -> list[Cell]:
        """The shifts that most samples would agree with."""
        votes: Counter[Cell] = Counter()
        whole = cache(lambda first: _tokens(first, first.area.grown(1, 1)))
        for first, (x, y), sample in self._cells:
            same = _matches(whole(first), sample)
            shifts = np.argwhere(same)[:, ::-1] + first.area.topleft - (x, y)
            nearest = shifts[
                np.argsort(np.abs(shifts).sum(axis=1), kind="stable")[: 8 * _MOST_TRIED]
            ]
            votes.update(map(tuple, nearest.tolist()))
        across, down = _as_objects(self._grid, (2, 2))
        for token, from_x, from_y in self._objects:
            moves = ((to_x - from_x, to_y - from_y) for to_x, to_y in self._places[token])
            votes.update({(round(2 * dx / across), round(2 * dy / down)) for dx, dy in moves})
        return [shift for shift, _ in votes.most_common(_MOST_TRIED // 16)]


def _edges_in(first: FirstCells) -> list[tuple[int, int, int, int, int]]:
    area, found = first.area, []
    rows = _spread(list(range(area.top, area.bottom)), _ROWS) if area.w and area.h else []
    if area.h > _ROWS:  # Features may be sparse, so each band gives its first row that has any.
        rows = [_first_edge(first, y, min(y + area.h // _ROWS + 1, area.bottom)) for y in rows]
    for y in dict.fromkeys(rows):
        tokens = _tokens(first, Rect(area.x - 1, y - 1, area.w + 2, 2))
        own, left, above = tokens[1, 1:], tokens[1, :-1], tokens[0, 1:]
        differs = ((own != left) & (left != _OUTSIDE)) | ((own != above) & (above != _OUTSIDE))
        columns = _spread(np.flatnonzero(differs & (own != _OUTSIDE)).tolist(), _CELLS)
        found += [(area.x + n, y, int(own[n]), int(left[n]), int(above[n])) for n in columns]
    return found


def _replaced_in(first: FirstCells) -> list[tuple[int, int, int]]:
    """Some of the cells that the game has changed, each with a token for what it first held."""
    blocks, found = _spread(sorted(first.blocks), _EDITS // 4), []
    for block in blocks:
        area = block_area(block)
        changed = np.argwhere(first.blocks[block] != first.layer.read(area))
        tokens, step = _tokens(first, area), math.ceil(len(changed) * len(blocks) / _EDITS) or 1
        found += [(area.x + x, area.y + y, int(tokens[y, x])) for y, x in changed[::step].tolist()]
    return found


def _first_edge(first: FirstCells, top: int, bottom: int) -> int:
    cells = first.read(Rect(first.area.x, top, first.area.w, max(bottom - top, 1)))
    return top + int((cells[:, 1:] != cells[:, :-1]).any(axis=1).argmax())


def _matches(tokens: Cells, sample: tuple[int, ...]) -> NDArray[np.bool_]:
    """Which cells are as a sample was, leaving out the first row and column."""
    own, left, above = sample
    same: NDArray[np.bool_] = tokens[1:, 1:] == own
    for neighbours, token in ((tokens[1:, :-1], left), (tokens[:-1, 1:], above)):
        if token != _OUTSIDE:
            same &= neighbours == token
    return same


def _tokens(first: FirstCells, area: Rect) -> Cells:
    """For each cell a number that stays the same when tilesets are added, reordered or widened."""
    cells, layer = first.read(area), first.layer
    values = np.array(sorted(distinct(cells)), np.uint32)
    known = vars(first).setdefault("_tokens", {0: 0})
    for value in set(values.tolist()) - known.keys():
        known[value] = token_of(layer, value)
    tokens = np.array([known[value] for value in values.tolist()], np.uint32)[
        values.searchsorted(cells)
    ]
    if not first.is_infinite:
        for part in area.without(first.area):
            tokens[part.slices_in(area)] = _OUTSIDE
    return tokens


def token_of(layer: CellLayer, value: int) -> int:
    name: object = value
    if (tile := layer.meaning_of(value)[1]) is not None:
        baseline = tileset_baseline(tile.tileset._original)
        tileset = baseline.tileset if baseline else tile.tileset
        place = tileset.info(tile.id).traits.glyph or divmod(tile.id, columns_of(tileset) or 2**32)
        name = place, value >> ID_BITS
    return zlib.crc32(repr(name).encode()) % 9973 + 2


def _object_token(tilemap: TileMap, baseline: MapBaseline, thing: MapObject) -> int:
    fields = baseline.objects[thing]
    lasting = fields["iid"] or (tilemap.source.lasting_ids and fields["id"])
    return zlib.crc32(ascii(lasting or (fields["name"], fields["class_name"])).encode())


def _position(baseline: MapBaseline, thing: MapObject) -> Point:
    return _rounded(baseline.objects[thing]["x"], baseline.objects[thing]["y"])


def _rounded(x: float, y: float) -> Point:
    return round(float(x), 2), round(float(y), 2)


def _as_objects(grid: Grid, cells: Cell) -> Point:
    """A shift of whole cells, in the units of an object's `x` and `y`."""
    if grid.orientation == "isometric":
        return cells[0] * grid.tile_height, cells[1] * grid.tile_height
    if isinstance(grid, StaggeredGrid):
        (x, y), (from_x, from_y) = grid.anchor(*cells), grid.anchor(0, 0)
        return x - from_x, y - from_y
    return cells[0] * grid.tile_width, cells[1] * grid.tile_height


def _spread(items: list[_Item], count: int) -> list[_Item]:
    """Up to so many, evenly spaced."""
    return items if len(items) <= count else [items[n * len(items) // count] for n in range(count)]
