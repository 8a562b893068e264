"""Polygons round the parts of a mask, as an author would trace them."""

import numpy as np

from .paint import Field
from .tiled import Outline

TOLERANCE = 1.3  # Pixels by which a polygon may stray from the mask.
SHORTEST = 40  # Pixels round the smallest part that is kept.


def outlines(mask: Field) -> list[Outline]:
    """Holes are filled in."""
    padded, onward = np.pad(mask, 1), {}
    # Each pixel's open sides, as steps that go clockwise round it.
    for (dx, dy), start, end in (
        ((0, -1), (0, 0), (1, 0)),
        ((1, 0), (1, 0), (1, 1)),
        ((0, 1), (1, 1), (0, 1)),
        ((-1, 0), (0, 1), (0, 0)),
    ):
        for y, x in np.argwhere(mask & ~np.roll(padded, (-dy, -dx), (0, 1))[1:-1, 1:-1]).tolist():
            onward.setdefault((x + start[0], y + start[1]), []).append((x + end[0], y + end[1]))
    found = []
    for corner in sorted(onward):
        ring = [corner]
        while onward[ring[-1]]:
            ring.append(onward[ring[-1]].pop())
        xs, ys = np.array(ring).T
        if len(ring) > SHORTEST and xs[:-1] @ ys[1:] > xs[1:] @ ys[:-1]:
            half = len(ring) // 2
            found.append(simplified(ring[: half + 1]) + simplified(ring[half:]))
    return found


def simplified(line: Outline) -> Outline:
    """Ramer-Douglas-Peucker, without the last point."""
    offsets = np.array(line) - line[0]
    dx, dy = offsets[-1]
    away = abs(offsets[:, 0] * dy - offsets[:, 1] * dx) / max(np.hypot(dx, dy), 1)
    if away.max() <= TOLERANCE:
        return line[:1]
    farthest = int(away.argmax())
    return simplified(line[: farthest + 1]) + simplified(line[farthest:])
