"""Autotiled cells in a save: what was painted is kept, and the tiles are worked out again."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from tilewright.autotile.wang_table import WangTable, colors_of
from tilewright.errors import quoted
from tilewright.limits import Limits
from tilewright.model.baseline import BLOCK, MapBaseline, block_area, blocks_in
from tilewright.model.cell_layer import CellLayer
from tilewright.model.cells import FLIP_DIAGONAL, FLIP_X, FLIP_Y, ID_BITS, ID_MASK, Cells
from tilewright.model.loose_tiles import LooseStore, PlacedTiles
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tile_rules import Difference, TileRules
from tilewright.model.tiles import Tile, Tileset
from tilewright.model.values import Cell, Rect
from tilewright.scene.save.cells import CellEdits, write_patch
from tilewright.scene.save.errors import Damaged, NoLongerFits
from tilewright.scene.save.format import TerrainPatch, TileRef, pack, unpack
from tilewright.scene.save.tiles import TileReader, TileWriter, first_of

Block = tuple[Cell, Cells, Cells]
"""A block, with the cells that restoring gives by itself and those that it must end with."""

# A cell shares these points with the one above or to its left. Stored as differences they are
# mostly zero, so the colour of each corner and edge is in effect stored once.
_SHARED_ABOVE, _SHARED_LEFT = {0: 4, 1: 3}, {5: 3, 6: 2, 7: 1}


def _replay(rules: TileRules, baseline: MapBaseline) -> Iterator[tuple[Cell, Difference]]:
    """Block by block, what the edits to the sources do to the tiles."""

    def first(layer: CellLayer, area: Rect) -> Cells:
        return baseline.cells[layer].read(area)

    edited = {block for source in rules.sources for block in baseline.cells[source].blocks}
    areas = (rules.affected(block_area(block)) for block in edited)
    for block in sorted({block for area in areas if area.w for block in blocks_in(area)}):
        yield block, rules.difference(block_area(block), first)


def expected_tiles(
    rules: TileRules, baseline: MapBaseline
) -> tuple[dict[Cell, Cells], PlacedTiles]:
    """The blocks of cells that `follow_sources` writes, and the loose tiles that it leaves."""
    first, loose = baseline.cells[rules.layer], LooseStore(baseline.loose[rules.layer])
    if rules.state != baseline.rules[rules]:
        [whole] = rules.derive(area := rules.affected(rules.layer.area), CellLayer.read)
        cells = CellLayer("", whole.cells, area.topleft)
        blocks = {block: cells.read(block_area(block)) for block in blocks_in(rules.layer.area)}
        return blocks, LooseStore(whole.loose).placed
    blocks = {}
    for block, (changed, new, removed, added) in _replay(rules, baseline):
        blocks[block] = np.where(changed.mask, new, first.read(changed.area))
        if removed or added:
            loose.change(removed, added)
    return blocks, loose.placed


def follow_sources(rules: TileRules, baseline: MapBaseline) -> None:
    """Once the sources and the state are restored, and while the tiles are as they began."""
    if rules.state != baseline.rules[rules]:
        area = rules.affected(rules.layer.area)
        rules.overwrite(area, *rules.derive(area, CellLayer.read))
    else:
        for _, difference in list(_replay(rules, baseline)):
            rules.apply(difference)


def take_terrains(
    layer: TileLayer, blocks: list[Block], tiles: TileWriter
) -> tuple[list[TerrainPatch], list[Block]]:
    """Store as terrain each changed cell that holds the tile that painting gives. Returns the rest.

    The sets are taken as they first were, which is how a save is read before it changes them.
    """
    patches = []
    blocks = [each for each in blocks if (each[1] != each[2]).any()]
    for first_id, tileset in layer._tilesets.numbered() if blocks else ():
        first = tiles.first(tileset)
        if first is None or not first.wang_sets or not _has_same_ids(first, tileset):
            continue
        for number, wang_set in enumerate(first.wang_sets):
            table = WangTable(first, wang_set, partial(_cell_of, first_id))
            places, masks, found, rest = [], [], [], []
            for block, old, new in blocks:
                ids = table.ids_of(new)  # Of every cell, since gaps would compress badly.
                mask = (old != new) & (ids != 0)
                mask &= table.tiles_for(ids, block_area(block), layer.seed) == new
                rest.append((block, np.where(mask, new, old), new))
                if mask.any():
                    places.append(block)
                    masks.append(mask)
                    found.append(ids)
            if places:
                namesake = sum(each.name == wang_set.name for each in first.wang_sets[:number])
                colors = pack(_as_differences(np.moveaxis(colors_of(np.array(found)), -1, 0)))
                index, blocks = tiles.tileset(tileset), rest
                patches.append(
                    TerrainPatch(
                        index,
                        wang_set.name,
                        namesake,
                        table.names,
                        places,
                        pack(np.packbits(masks)),
                        colors,
                    )
                )
    return patches, blocks


def terrain_edits(
    patch: TerrainPatch, seed: int, shift: Cell, tiles: TileReader, limits: Limits
) -> CellEdits:
    """The tiles that a terrain has in the tileset as it now is."""
    tileset = tiles.tileset(patch.tileset)
    first, label = first_of(tileset), f"terrain set {quoted(patch.name)}"
    sets = [each for each in first.wang_sets if each.name == patch.name][patch.namesake :]
    if not sets:
        raise NoLongerFits(f"tileset {quoted(first.name)} has no {label}")
    if not 0 < (count := len(patch.blocks) * BLOCK * BLOCK) <= 2 * limits.cells + 2**20:
        raise Damaged("a layer has more painted cells than it can hold")
    table = WangTable(first, sets[0], partial(_cell_of, 1))
    colors = _from_differences(unpack(patch.colors, np.uint8, 8 * count))
    colors *= np.unpackbits(unpack(patch.mask, np.uint8, count // 8)).reshape(colors.shape[1:])
    numbers = np.zeros(256, np.uint8)
    for color in np.flatnonzero(np.bincount(colors.ravel())[1:]).tolist():
        if color >= len(patch.terrains):
            raise Damaged("a cell has a terrain that is not listed")
        numbers[color + 1] = _number_now(color, patch.terrains, table.names, label)
    points = np.ascontiguousarray(np.moveaxis(numbers[colors], 0, -1))
    blocks = []
    for block, ids in zip(patch.blocks, points.view(np.uint64)[..., 0], strict=True):
        cells = table.tiles_for(ids, block_area(block).moved(*shift), seed)
        if len(lacking := ids[(ids != 0) & (cells == 0)]):
            raise NoLongerFits(f"{label} has no tile with {table.describe(int(lacking[0]))}")
        blocks.append((block, 0 * cells, cells))
    if (found := write_patch(blocks, lambda value: (value & ID_MASK, value >> ID_BITS))) is None:
        raise Damaged("a painted block has no painted cell")
    return CellEdits(found, shift, partial(_tile_of, tileset), limits)


def _has_same_ids(first: Tileset, now: Tileset) -> bool:
    marked = (tile_id for each in first.wang_sets for tile_id in each.tiles)
    return all(tile_id in now for tile_id in marked if tile_id in first)


def _cell_of(first_id: int, tile: Tile) -> int:
    return first_id + tile.id


def _tile_of(tileset: Tileset, ref: TileRef | None) -> Tile:
    assert ref is not None
    flips = (bool(ref[1] << ID_BITS & flag) for flag in (FLIP_X, FLIP_Y, FLIP_DIAGONAL))
    return Tile(tileset, ref[0] - 1, *flips)


def _number_now(color: int, saved: Sequence[str], names: Sequence[str], label: str) -> int:
    """By its name; or by its place, if it has only been renamed."""
    name = saved[color]
    alike = [at for at, each in enumerate(names) if each == name][saved[:color].count(name) :]
    if alike or (len(names) == len(saved) and names[color] not in saved):
        return (alike[0] if alike else color) + 1
    raise NoLongerFits(f"{label} has no terrain {quoted(name)}")


def _as_differences(colors: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """From `[point, block, y, x]`."""
    stored = colors.copy()
    for point, other in _SHARED_ABOVE.items():
        stored[point, :, 1:] ^= colors[other, :, :-1]
    for point, other in _SHARED_LEFT.items():
        stored[point, :, :, 1:] ^= colors[other, :, :, :-1]
    return stored


def _from_differences(stored: NDArray[np.uint8]) -> NDArray[np.uint8]:
    colors = stored.reshape(8, -1, BLOCK, BLOCK).copy()
    for point, other in _SHARED_ABOVE.items():
        colors[point, :, 1:] ^= colors[other, :, :-1]
    for point, other in _SHARED_LEFT.items():
        colors[point, :, :, 1:] ^= colors[other, :, :, :-1]
    return colors
