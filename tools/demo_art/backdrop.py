"""The two parallax pictures."""

import numpy as np

from .layout import HORIZON, SUN_X, WIDTH
from .paint import Canvas, Field, dice, grid, points, shift
from .palette import GLOW, HAZE, SEA, SKY, Pixels

SHIP = "....H.... ...HH.H.. ..HHH.HH. .HHHH.HHH ....G.... GGGGGGGGG .GGGGGGG."


def puffs(c: Canvas, x: int, y: int, length: int, size: float) -> Field:
    """A cloud with a flat base that tapers to both ends."""
    mask = c.oval(x, y, length * 0.7, 1.6) < 1
    for along, luck in zip(np.linspace(-0.5, 0.5, 9), dice(9, 1, x)[0], strict=True):
        r = size * (1 - abs(along) * 1.4) * (0.55 + luck * 0.6)
        mask |= (c.oval(x + along * length, y - r * 0.3, r * 1.7, r) < 1) & (c.y <= y)
    return mask


def sky() -> Pixels:
    c = Canvas(WIDTH, 320)
    air, depth = c.y < HORIZON, c.y - HORIZON
    halo = np.maximum(0, 1 - c.oval(SUN_X, HORIZON, 190, 60))
    # Bands meet in alternating rows, as raster gradients did.
    tone = 6.9 * (c.y / HORIZON) ** 2 + halo * 2.4 + c.y % 2 * 0.22
    c.fill(air, SKY, tone)
    c.fill((dice(WIDTH, 320, 1) < 0.0012) & (tone < 2), SKY, 7)
    sun = c.oval(SUN_X, HORIZON - 8, 17, 17)
    c.fill(sun < 1, GLOW, 5.9 - (sun > 0.88) - (depth > -8) - (depth > -4) * (c.y % 2))
    banks = "452,118 612,112 716,132 560,96 668,84 820,104 930,126 470,70 760,56 900,62 120,110"
    for x, y in points(banks):
        cloud = puffs(c, x, y, 50 + x % 37, 6 + x % 5)
        base = tone[y, x]
        c.fill(cloud, SKY, base + 1)
        c.fill(cloud & ~shift(cloud, -3, -3), SKY, base + 2)
        c.fill(cloud & ~shift(cloud, 0, -1), SKY, base + 3)
    for x, rise, tint in ((440, 15, 3), (470, 7, 2), (640, 11, 3), (612, 6, 2), (850, 14, 3)):
        ridge = rise - abs(c.x - x) * 0.36 + np.sin(c.x / 3.1) * 0.8
        c.fill(air & (-depth < ridge), SKY, tint + (abs(c.x - SUN_X) < abs(x - SUN_X) + depth / 2))
    # Each row is cut into dashes of its own phase, so that no columns show.
    phase = (dice(1, 320, 2) * 64).astype(int)
    dashes = dice(WIDTH // 6, 320, 3)[c.y, (c.x + phase) // 6 % (WIDTH // 6)]
    swell = np.sqrt(np.maximum(depth, 0)) * 0.72 + np.minimum(abs(c.x - SUN_X), 120) / 130 - 0.4
    c.fill(~air, SEA, swell + c.y % 2 * 0.3 - (dashes > 0.93) * 1.2)
    glitter = dashes * (1.1 - abs(c.x - SUN_X) / (20 + np.maximum(depth, 0) * 0.6)) - c.y % 2 * 0.35
    c.fill(~air & (glitter > 0.14), SKY, 5.6 + glitter * 5)
    c.fill(~air & (glitter > 0.62), GLOW, 5)
    c.stamp(grid(SHIP), 578, HORIZON + 4)
    return c.pixels


def clouds() -> Pixels:
    c = Canvas(640, 448)
    for x, y in points("130,60 470,420 230,380"):
        for size, alpha in ((26, 10), (19, 19)):
            mask = puffs(c, x, y - 26 + size, size * 6, size)
            c.pixels[mask] = (*HAZE[:3], alpha)
    return c.pixels
