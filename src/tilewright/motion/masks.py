"""Shapes as pixel masks, held as rectangles. A pixel is in a shape if its centre is."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from tilewright.kernel.space import SPAN, Flag, Spans
from tilewright.model.placement import nearest
from tilewright.model.values import Point

Rects = NDArray[np.int64]  # Rows of left, top, right, bottom.

NO_RECTS: Rects = np.zeros((0, 4), np.int64)
_ON_EDGE = 1e-6  # A centre this near a slanting edge is inside, so that mirror images match.


def spans(rects: Rects, flags: int, cost: float = 0) -> Spans:
    if flags & Flag.ONE_WAY:
        rects = top_surface(rects)
    made = np.zeros(len(rects), SPAN)
    made["edges"], made["cost"] = rects.clip(-(2**29), 2**29), cost
    made["flags"] = flags | (Flag.COSTLY if cost else 0)
    return made


def joined(parts: Iterable[Spans]) -> Spans:
    return np.concatenate([np.zeros(0, SPAN), *parts])


def _edges(points: Sequence[Point], closed: bool = True) -> Iterator[tuple[Point, Point]]:
    return itertools.pairwise([*points, points[0]] if closed else points)


def is_slanted(points: Sequence[Point], closed: bool = True) -> bool:
    if len(points) > 16:  # A curve, whose pieces may each be too short to tell by.
        return True
    slants = (min(abs(x1 - x0), abs(y1 - y0)) for (x0, y0), (x1, y1) in _edges(points, closed))
    return any(slant >= 0.5 for slant in slants)


def work_for(points: Sequence[Point], closed: bool) -> int:
    """About how many rectangles a shape takes, known before any is made."""
    if closed and _is_box(points):
        return 1
    return sum(math.ceil(abs(y1 - y0)) + 1 for (_, y0), (_, y1) in _edges(points, closed))


def _is_box(points: Sequence[Point]) -> bool:
    xs, ys = map(set, zip(*points, strict=True))
    return len(points) == 4 and len(xs) <= 2 and len(ys) <= 2 and not is_slanted(points)


def polygon(points: Sequence[Point]) -> Rects:
    """Filled by the even-odd rule. However thin a shape is, it keeps a pixel's thickness."""
    xs, ys = zip(*points, strict=True)
    if _is_box(points):
        if min(xs) == max(xs) and min(ys) == max(ys):
            return NO_RECTS
        left, top = nearest(min(xs)), nearest(min(ys))
        return np.array(
            [[left, top, max(nearest(max(xs)), left + 1), max(nearest(max(ys)), top + 1)]]
        )
    rows, crossings = [], []
    for (x0, y0), (x1, y1) in _edges(points):
        rows.append(np.arange(nearest(min(y0, y1)), nearest(max(y0, y1))))
        crossings.append(x0 + (rows[-1] + 0.5 - y0) * (x1 - x0) / (y1 - y0 or 1))
    y, x = np.concatenate(rows), np.concatenate(crossings)
    if not len(y):
        return polyline(points)
    order = np.lexsort((x, y))
    y, x = y[order][::2], x[order]
    lefts = np.ceil(x[::2] - 0.5 - _ON_EDGE).astype(np.int64)
    rights = np.maximum(np.floor(x[1::2] + 0.5 + _ON_EDGE).astype(np.int64), lefts + 1)
    return _merged(np.column_stack([lefts, y, rights, y + 1]))


def polyline(points: Sequence[Point]) -> Rects:
    """One pixel thick, with no gap to step through."""
    parts = [NO_RECTS]
    for start, end in itertools.pairwise(points):
        (x0, y0), (x1, y1) = sorted([start, end], key=lambda point: point[1])
        y = np.arange(math.floor(y0), max(math.ceil(y1), math.floor(y0) + 1))
        enter, leave = (np.interp(edge, (y0, y1), (x0, x1)) for edge in (y, y + 1))
        if y0 == y1:
            enter, leave = np.array([x0]), np.array([x1])
        left = np.floor(np.minimum(enter, leave) + _ON_EDGE).astype(np.int64)
        right = np.maximum(np.ceil(np.maximum(enter, leave) - _ON_EDGE).astype(np.int64), left + 1)
        parts.append(np.column_stack([left, y, right, y + 1]))
    return _merged(np.concatenate(parts))


def _merged(rows: Rects) -> Rects:
    """Join rows of the same extent that lie on one another."""
    if not len(rows):
        return rows
    rows = rows[np.lexsort((rows[:, 1], rows[:, 2], rows[:, 0]))]
    goes_on = (rows[1:, [0, 2, 1]] == rows[:-1, [0, 2, 3]]).all(axis=1)
    firsts = np.flatnonzero(np.r_[True, ~goes_on])
    merged = rows[firsts]
    merged[:, 3] = rows[np.r_[firsts[1:], len(rows)] - 1, 3]
    return merged


def top_surface(rects: Rects) -> Rects:
    """The pixels with none of the shape just above them."""
    resting_on: dict[int, list[tuple[int, int]]] = {}
    for left, _, right, bottom in sorted(rects.tolist()):
        resting_on.setdefault(bottom, []).append((left, right))
    surface = []
    for left, top, right, _ in rects.tolist():
        for start, end in [*resting_on.get(top, []), (right, right)]:
            if left < min(start, right):
                surface.append((left, top, min(start, right), top + 1))
            left = max(left, end)
    return np.array(surface, np.int64).reshape(-1, 4)


def floor_profile(heights: Sequence[int], width: int) -> Rects:
    """Heights count up from a cell's bottom row. The result is from the cell's bottom left."""
    edges = [index * width // len(heights) for index in range(len(heights) + 1)]
    rects = []
    for height, run in itertools.groupby(range(len(heights)), heights.__getitem__):
        columns = list(run)
        rects.append((edges[columns[0]], -1 - height, edges[columns[-1] + 1], -height))
    return np.array([rect for rect in rects if rect[0] < rect[2]], np.int64).reshape(-1, 4)
