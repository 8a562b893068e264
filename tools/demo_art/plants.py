"""Trees and bushes, built from clumps of leaves."""

from random import Random

import numpy as np

from .paint import Canvas, grid, points, shift, stones
from .palette import LEAF, PINE, WOOD, Pixels


def foliage(c: Canvas, leaves: Pixels, clumps: str, r: float, seed: int) -> None:
    luck, _, dx, dy = (c.repeat(f) for f in stones(64, 18, 20, seed))
    # Light is taken at each leaf's centre, which gives clusters instead of smooth bands.
    x, y = c.x - dx * 64 / 18, c.y - dy * 64 / 20
    rng, centres = Random(seed), points(clumps)
    middle = np.mean(centres, 0)
    for cx, cy in centres:
        size = r * (0.92 + rng.random() * 0.2)
        u, v = (x - cx) / size, (y - cy) / (size * 0.85)
        clump = np.hypot(u, v) < 1
        overall = (x - middle[0]) / 34 - (y - middle[1]) / 20
        tone = 4.5 - np.hypot(u - 0.25, v + 0.55) * 1.75 + overall + (luck - 0.5) * 0.5 - dy * 0.5
        c.fill(clump, leaves, np.maximum(tone, 1))
    c.fill(c.filled & ~shift(c.filled, 0, -1) & (c.y < len(c.y) - 8), leaves, 1)


def tree(leaves: Pixels, seed: int) -> Pixels:
    c = Canvas(48, 64)
    girth = 3 + np.maximum(c.y - 56, 0) ** 2 / 9
    trunk = (abs(c.x - 23.5) < girth) & (c.y > 36) & (c.y < 62)
    c.fill(trunk, WOOD, 2.6 + (c.x - 23.5) / girth - (c.y < 53) - ((c.x + c.y // 5) % 3 == 0) * 0.7)
    foliage(c, leaves, "24,41 12,38 35,38 11,28 36,28 23,33 15,19 32,19 24,15 24,24", 9, seed)
    return c.outline(leaves)


def bush(bloom: str = "") -> Pixels:
    c = Canvas(24, 20)
    foliage(c, LEAF, "7,13 16,13 12,13 12,9", 5.2, 4)
    for x, y in points("4,10 9,5 15,8 10,12 17,13") if bloom else ():
        c.stamp(grid(bloom), x, y)
    return c.outline(LEAF)


def pine() -> Pixels:
    c = Canvas(48, 64)
    c.fill(c.box(22, 50, 4, 12), WOOD, 1 + (c.x - 22) / 1.5)
    across = c.x - 23.5
    for top, height, spread in ((30, 25, 17), (21, 22, 14), (12, 19, 11), (3, 16, 7)):
        down = (c.y - top) / height
        hem = 1 - (across / spread) ** 2 * 0.14 - abs(abs(across) % 5 - 0.5) * 0.028
        tier = (abs(across) < down**2 * spread * 0.4 + down * spread * 0.75) & (down > 0)
        tier &= down < hem
        needles = np.sin(across / np.maximum(down, 0.2) * 1.3) * 0.55
        c.fill(shift(tier, -1, 3) & c.filled, PINE, 1)
        c.fill(tier, PINE, np.maximum(1.7 + down * 1.7 + across / spread * 1.7 + needles, 1))
    return c.outline(PINE)
