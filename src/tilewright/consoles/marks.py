"""A block's collision word and behaviour byte, from the words on its tiles and layers.

The word has a hex digit each for NW, NE, SW and SE, most significant first. A digit's low three
bits are a shape, and its top bit is the upper plane.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.consoles.machines import TILE
from tilewright.consoles.planes import Numbers, in_blocks
from tilewright.consoles.report import Report
from tilewright.errors import MapError, Place, quoted
from tilewright.model import words
from tilewright.model.cell_layer import CellLayer
from tilewright.model.data_layer import DataLayer
from tilewright.model.layers import Layer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tile, TileInfo

EVENTS = "on_enter", "on_exit", "on_use", "on_touch"
Behaviour = tuple[str, ...]  # A text for each event.
NO_BEHAVIOUR: Behaviour = ("",) * len(EVENTS)

OPEN, SOLID, BRIDGE_EAST_WEST, BRIDGE_NORTH_SOUTH, DIAGONAL, UPPER = 0, 1, 2, 3, 4, 8

_SOLID_WORDS = [w + s for w in ("solid", "collide", "collision", "wall") for s in ("", "s")]
_BRIDGES = {"horizontal": BRIDGE_EAST_WEST, "vertical": BRIDGE_NORTH_SOUTH}
_PASSABLE_WORDS = "one_way", "ladder", "water", "stairs"


class Marks(NamedTuple):
    """`[y, x]` of blocks."""

    collision: Numbers
    behaviour: Numbers


class Marker:
    """Reads maps' marks. They share one table of `behaviours`, in which number 0 is none."""

    def __init__(self, report: Report) -> None:
        self.behaviours = {NO_BEHAVIOUR: 0}
        self._texts, self._report = {"": 0}, report

    def marks(self, tilemap: TileMap, rows: int, columns: int) -> Marks:
        """For a map that is `rows` by `columns` of 8x8 cells."""
        # For each 8x8 cell: its digit, then the number of its text for each event.
        grid = np.zeros((rows, columns, 1 + len(EVENTS)), np.intp)
        for layer in tilemap.cell_layers:
            for patch, x, y in self._patches(layer):
                _paint(grid, patch, x, y)
        for thing in tilemap.objects:
            info = TileInfo(thing.class_name, thing.properties)
            if _says(_SOLID_WORDS, info, thing.layer) or any(_events(info)):
                self._report.note("Blocks leave out the collision and behaviours of objects.")
        digits, *events = (in_blocks(grid[..., field]) for field in range(grid.shape[2]))
        return Marks((digits << np.array([12, 8, 4, 0])).sum(-1), self._numbered(np.stack(events)))

    def _numbered(self, events: Numbers) -> Numbers:
        """From texts `[event, y, x, corner]` to behaviours `[y, x]`."""
        firsts = np.take_along_axis(events, (events > 0).argmax(axis=-1, keepdims=True), axis=-1)
        if (mixed := (events != firsts).any(axis=(0, 3))).any():
            y, x = np.argwhere(mixed)[0].tolist()
            self._report.note(
                f"Behaviours differ within {mixed.sum()} blocks, first block ({x}, {y}). "
                "Each takes the first for the whole block."
            )
        texts, chosen = list(self._texts), np.moveaxis(firsts[..., 0], 0, -1)
        numbers = np.zeros(chosen.shape[:2], np.intp)
        for y, x in np.argwhere(chosen.any(axis=-1)).tolist():
            behaviour = tuple(texts[text] for text in chosen[y, x].tolist())
            numbers[y, x] = self.behaviours.setdefault(behaviour, len(self.behaviours))
        return numbers

    def _patches(self, layer: CellLayer) -> Iterator[tuple[Numbers, int, int]]:
        """The layer's cells, then each loose tile, with the 8x8 cell of its top left."""
        grid = layer.grid
        loose = layer.loose[["x", "y", "cell"]].tolist() if isinstance(layer, TileLayer) else []
        values = sorted({0, *layer.values, *(value for _, _, value in loose)})
        across, down = max(grid.tile_width // TILE, 1), max(grid.tile_height // TILE, 1)
        table = np.zeros((len(values), down, across, 1 + len(EVENTS)), np.intp)
        for patch, value in zip(table, values, strict=True):
            tile, info = _meaning(layer, value)
            if info is not None:
                patch[..., 0] = _scaled(_turned(self._digits(layer, info), tile), across, down)
                patch[..., 1:] = [
                    self._texts.setdefault(t, len(self._texts)) for t in _events(info)
                ]
        if not table.any():
            return
        if grid.orientation != "orthogonal" or grid.tile_width % TILE or grid.tile_height % TILE:
            self._report.note(
                f"Blocks leave out the collision and behaviours of layer {quoted(layer.name)}, "
                "whose cells do not line up with 8x8 ones."
            )
            return
        (dx, dy), (left, top) = layer.total_offset, layer.tilemap.rect.topleft
        cells = table[np.searchsorted(values, layer.cells)].swapaxes(1, 2)
        whole = cells.reshape(len(cells) * down, layer.area.w * across, table.shape[-1])
        singles = ((table[values.index(value)], (x, y)) for x, y, value in loose)
        for patch, (x, y) in [(whole, grid.anchor(*layer.origin)), *singles]:
            yield patch, round((x + dx - left) / TILE), round((y + dy - top) / TILE) - down

    def _digits(self, layer: CellLayer, info: TileInfo) -> list[int]:
        # Auto-tiles only dress the numbers, which are what the layer's own words are about.
        around = None if isinstance(layer, TileLayer) and layer.data is not None else layer
        if (quarters := words.value_of("quarters", info.properties)) not in (None, ""):
            return _parse_quarters(quarters, layer.place.within(f"layer {quoted(layer.name)}"))
        if bridge := _BRIDGES.get(words.plain(str(_value("bridge", info, around)))):
            return [UPPER | bridge] * 4
        if other := next((word for word in _PASSABLE_WORDS if _says([word], info, None)), None):
            self._report.note(f"Collision words cannot say `{other}`.")
        solid = _says(_SOLID_WORDS, info, None if other else around)
        if info.shapes and not solid:
            self._report.note("Collision words leave out shapes. Give those tiles `quarters`.")
        upper = words.plain(str(_value("plane", info, around))) in ("upper", "1")
        return [UPPER * upper | SOLID * solid] * 4


def _meaning(layer: CellLayer, value: int) -> tuple[Tile | None, TileInfo | None]:
    if isinstance(layer, DataLayer):
        return None, layer.meanings.get(value, TileInfo()) if value else None
    tile = layer.tilemap.tilesets.tile(value)
    return tile, None if tile is None else tile.tileset.tiles.get(tile.id, TileInfo())


def _events(info: TileInfo) -> list[str]:
    texts = (words.value_of(event, info.properties) for event in EVENTS)
    return [text.strip() if isinstance(text, str) else "" for text in texts]


def _says(synonyms: list[str] | tuple[str, ...], info: TileInfo, layer: Layer | None) -> bool:
    """What the tile says, else the nearest layer that says anything, by word or by name."""
    speakers = [(info.properties, info.class_name)]
    for each in layer.lineage() if layer is not None else ():
        speakers += [(each.properties, each.class_name), ({}, each.name)]
    answers = (words.marked(word, *speaker) for speaker in speakers for word in synonyms)
    return next((answer for answer in answers if answer is not None), False)


def _value(word: str, info: TileInfo, layer: Layer | None) -> object:
    speakers: list[TileInfo | Layer] = [info, *(layer.lineage() if layer is not None else ())]
    values = (words.value_of(word, each.properties) for each in speakers)
    return next((value for value in values if value not in (None, "")), None)


def _parse_quarters(quarters: object, place: Place) -> list[int]:
    # As a number, "0145" has lost its zero.
    text = f"{quarters:04}" if type(quarters) is int else str(quarters).strip()
    if not re.fullmatch(r"[0-9a-fA-F]{4}", text):
        cause = f"a tile has quarters = {quoted(quarters)}"
        raise MapError(place, cause, 'Give four hex digits, such as "0145".')
    return [int(digit, 16) for digit in text]


def _turned(digits: list[int], tile: Tile | None) -> NDArray[np.intp]:
    """`[y, x]`. In a diagonal's digit, bit 0 is east and bit 1 is south."""
    quarters = np.array(digits, np.intp).reshape(2, 2)
    if tile is None:
        return quarters
    if tile.flip_diagonal:
        quarters = (np.array([0, 1, 3, 2, 4, 6, 5, 7])[quarters & 7] | quarters & UPPER).T
    if tile.flip_x:
        quarters = np.where(quarters & DIAGONAL, quarters ^ 1, quarters)[:, ::-1]
    if tile.flip_y:
        quarters = np.where(quarters & DIAGONAL, quarters ^ 2, quarters)[::-1]
    return quarters


def _scaled(quarters: Numbers, across: int, down: int) -> Numbers:
    """A tile's quarters as digits for the 8x8 cells that it covers."""
    if across == down == 1:
        digit = int(quarters.max())
        one_slope = _scaled(np.full((2, 2), digit), 4, 4)[:2, :2]
        if not ((quarters == digit).all() or (quarters == one_slope).all()):
            digit = digit & UPPER | SOLID * bool((quarters & 7).any())
        return np.array([[digit]])
    # Each cell's middle, in quarters from the tile's top left.
    y, x = (np.mgrid[:down, :across] * 2 + 1) / np.array([down, across])[:, None, None]
    digits: Numbers = quarters[y.astype(int), x.astype(int)]
    from_corner = np.where(digits & 1, 1 - x % 1, x % 1) + np.where(digits & 2, 1 - y % 1, y % 1)
    off_the_line = (digits & DIAGONAL > 0) & ~np.isclose(from_corner, 1)
    np.copyto(digits, digits & UPPER | (from_corner < 1), where=off_the_line)
    return digits


def _paint(grid: Numbers, patch: Numbers, x: int, y: int) -> None:
    """Marks replace those of lower layers, except that walls of one plane add up."""
    patch = patch[max(-y, 0) :, max(-x, 0) :]
    under = grid[max(y, 0) :, max(x, 0) :][: patch.shape[0], : patch.shape[1]]
    patch = patch[: under.shape[0], : under.shape[1]]
    old, new = under[..., 0].copy(), patch[..., 0]
    np.copyto(under, patch, where=patch > 0)
    same_plane = (old ^ new) & UPPER == 0
    old_wall, new_wall = ((digit & 7 == SOLID) | (digit & DIAGONAL > 0) for digit in (old, new))
    np.copyto(under[..., 0], old, where=same_plane & (new & 7 == OPEN))
    np.copyto(
        under[..., 0], old & UPPER | SOLID, where=same_plane & old_wall & new_wall & (old != new)
    )
