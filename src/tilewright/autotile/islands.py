"""Areas of cells in groups that wide empty bands part, so that each can be worked on alone."""

from collections.abc import Iterable

import numpy as np

from tilewright.model.cell_masks import CellMask
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.values import Rect


def islands_of(tilemap: TileMap) -> list[Rect]:
    """Parts of a map's `area` that hold all its tiles."""
    layers, whole = tilemap.layers.of(TileLayer), tilemap.area
    if tilemap.endless or not tilemap.infinite:
        return [whole] if whole.w and whole.h else []
    used = (area for layer in layers for area, cells in layer._pieces() if cells.any())
    return list(filter(None, map(whole.overlap, dict.fromkeys(used))))


def grouped(masks: Iterable[CellMask], gap: int) -> list[tuple[Rect, list[CellMask]]]:
    """Each group with its bounds. Over `gap` rows or columns lie between any two."""
    waiting, groups = [list(masks)], []
    while waiting:
        if not (group := waiting.pop()):
            continue
        for axis in 0, 1:
            group.sort(key=lambda each: each.area.edges[axis])
            starts, ends = np.array([each.area.edges[axis::2] for each in group]).T
            cuts = np.flatnonzero(starts[1:] - np.maximum.accumulate(ends)[:-1] > gap) + 1
            if len(cuts):
                bounds = zip([0, *cuts], [*cuts, len(group)], strict=True)
                waiting += [group[start:end] for start, end in bounds][::-1]
                break
        else:
            groups.append((Rect.around(each.area for each in group), group))
    return groups


def united(area: Rect, masks: Iterable[CellMask]) -> CellMask:
    region = CellMask(area, np.zeros((area.h, area.w), np.bool_))
    for each in masks:
        region.mask[each.area.slices_in(area)] |= each.mask
    return region


def all_of(area: Rect) -> CellMask:
    """For `united`, which broadcasts the one value. So the area's size can be checked later."""
    return CellMask(area, np.ones((1, 1), np.bool_))
