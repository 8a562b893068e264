"""A block's collision word and behaviour byte, from the tiles and numbers under it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tilewright.consoles.colliders import Colliders, words_of
from tilewright.consoles.planes import Numbers, in_blocks
from tilewright.consoles.report import Report
from tilewright.errors import MapError, quoted
from tilewright.formats.console.machines import TILE
from tilewright.model.cell_layer import CellLayer
from tilewright.model.keywords import HANDLERS, find_property
from tilewright.model.objects import ObjectLayer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import TileInfo
from tilewright.motion.colliders import ColliderBuilder
from tilewright.motion.quarters import DIAGONAL, OPEN, SOLID, UPPER

Behaviour = tuple[str, ...]  # A text for each of `HANDLERS`.
NO_BEHAVIOUR: Behaviour = ("",) * len(HANDLERS)


class BlockAttributes(NamedTuple):
    """The collision word and behaviour number of each block, as `[y, x]` arrays."""

    collision: Numbers
    behaviour: Numbers


class AttributeReader:
    """A reader of maps' block attributes. In its shared `behaviours`, number 0 is none."""

    def __init__(self, report: Report, given: Sequence[Behaviour] = ()) -> None:
        self.behaviours = {each: number for number, each in enumerate([NO_BEHAVIOUR, *given])}
        self._texts, self._report = {"": 0}, report

    def read(self, tilemap: TileMap, rows: int, columns: int) -> BlockAttributes:
        """The attributes of a map that is `rows` by `columns` of 8x8 cells."""
        # For each 8x8 cell: its digit, then the number of its text for each event.
        grid = np.zeros((rows, columns, 1 + len(HANDLERS)), np.intp)
        for layer in tilemap.cell_layers:
            for patch, x, y in self._patches(layer):
                _paint(grid, patch, x, y)
        for things in tilemap.layers.of(ObjectLayer):
            builder = ColliderBuilder(
                things.grid, things.content_traits, tilemap.limits, things.place
            )
            if any(len(builder.of_object(thing, (0, 0))) for thing in things):
                self._report._note("Blocks leave out the collision and behaviours of objects.")
        digits, *events = (in_blocks(grid[..., field]) for field in range(grid.shape[2]))
        return BlockAttributes(words_of(digits), self._numbered(np.stack(events)))

    def _numbered(self, events: Numbers) -> Numbers:
        """From texts `[event, y, x, corner]` to behaviours `[y, x]`."""
        firsts = np.take_along_axis(events, (events > 0).argmax(axis=-1, keepdims=True), axis=-1)
        if (mixed := (events != firsts).any(axis=(0, 3))).any():
            y, x = np.argwhere(mixed)[0].tolist()
            self._report._note(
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
        meanings, colliders = [layer.meaning_of(value) for value in values], Colliders(layer)
        if grid.orientation != "orthogonal" or grid.tile_width % TILE or grid.tile_height % TILE:
            if any(
                info and (info.shapes or colliders.traits(info).is_marked) for info, _ in meanings
            ):
                self._report._note(
                    f"Blocks leave out the collision and behaviours of layer {quoted(layer.name)}, "
                    "whose cells do not line up with 8x8 ones."
                )
            return
        across, down = grid.tile_width // TILE, grid.tile_height // TILE
        table = np.zeros((len(values), down, across, 1 + len(HANDLERS)), np.intp)
        for patch, value, (info, tile) in zip(table, values, meanings, strict=True):
            if tile or (value and not isinstance(layer, TileLayer)):
                _check_quarters(info := info or TileInfo(), layer)
                patch[..., 0], lacks = colliders.of_eights(info, tile)
                for lack in lacks:
                    self._report._note(f"Collision words cannot say {lack}.")
                texts = (
                    colliders.traits(info).handlers.get(event, "").strip() for event in HANDLERS
                )
                patch[..., 1:] = [self._texts.setdefault(t, len(self._texts)) for t in texts]
        if not table.any():
            return
        (dx, dy), (left, top) = layer.total_offset, layer.tilemap.rect.topleft
        cells = table[np.searchsorted(values, layer.cells)].swapaxes(1, 2)
        whole = cells.reshape(len(cells) * down, layer.area.w * across, table.shape[-1])
        singles = ((table[values.index(value)], (x, y)) for x, y, value in loose)
        for patch, (x, y) in [(whole, grid.anchor(*layer.origin)), *singles]:
            yield patch, round((x + dx - left) / TILE), round((y + dy - top) / TILE) - down


def _check_quarters(info: TileInfo, layer: CellLayer) -> None:
    """The engine ignores a mistyped value, but here it would silently leave a hole in a wall."""
    quarters = find_property("quarters", info.properties)
    if quarters not in (None, "") and info.traits.quarters is None:
        place = layer.place.within(f"layer {quoted(layer.name)}")
        cause = f"a tile has quarters = {quoted(quarters)}"
        raise MapError(place, cause, 'Give four hex digits, such as "0145".')


def _paint(grid: Numbers, patch: Numbers, x: int, y: int) -> None:
    """Attributes replace those of lower layers, except that walls of one plane add up."""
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
