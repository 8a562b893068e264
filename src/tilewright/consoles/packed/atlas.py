"""Laying tiles out in the atlas."""

from collections.abc import Sequence

import numpy as np

from tilewright.formats.packed.layout import ATLAS_SIDE
from tilewright.model.images import Pixels
from tilewright.model.values import Rect


def arrange(pictures: Sequence[Pixels]) -> list[Rect]:
    """The place of each picture in the atlas.

    Row by row, tallest first. Some are below the atlas if there are too many.

    Tiles of one size are thus in order of index, unless they fit only by sharing equal pictures.
    """
    rects = _in_rows(pictures)
    if all(map(fits, rects)):
        return rects
    keys = [(picture.shape, picture.tobytes()) for picture in pictures]
    distinct = dict(zip(keys, pictures, strict=True))
    shared = dict(zip(distinct, _in_rows(list(distinct.values())), strict=True))
    return [shared[key] for key in keys]


def fits(rect: Rect) -> bool:
    return max(rect.right, rect.bottom) <= ATLAS_SIDE


def painted(pictures: Sequence[Pixels], rects: Sequence[Rect]) -> Pixels:
    atlas = np.zeros((ATLAS_SIDE, ATLAS_SIDE, 4), np.uint8)
    for picture, rect in zip(pictures, rects, strict=True):
        atlas[rect.top : rect.bottom, rect.left : rect.right] = picture
    return atlas


def _in_rows(pictures: Sequence[Pixels]) -> list[Rect]:
    placed, x, top, bottom = {}, 0, 0, 0
    for index, picture in sorted(enumerate(pictures), key=lambda each: -len(each[1])):
        height, width = picture.shape[:2]
        if x + width > ATLAS_SIDE:
            x, top = 0, bottom
        placed[index] = Rect(x, top, width, height)
        x, bottom = x + width, max(bottom, top + height)
    return [placed[index] for index in range(len(pictures))]
