"""The cliffs, the water and the distance, seen from the side."""

from itertools import pairwise

import numpy as np

from ..demo_art.ground import coverage
from ..demo_art.paint import (
    FRAMES,
    TILE,
    Canvas,
    Field,
    below,
    dice,
    distance,
    points,
    shift,
    stones,
)
from ..demo_art.palette import BLUE, GRASS, PINE, ROCK, SEA, SKY, WATER, Pixels
from ..demo_art.tiled import Outline
from . import layout as at


def canvas() -> Canvas:
    return Canvas(at.COLUMNS * TILE, at.ROWS * TILE)


def cells(c: Canvas, box: tuple[int, int, int, int]) -> Field:
    return c.box(*(side * TILE for side in box))


class Cliffs:
    def __init__(self) -> None:
        c = canvas()
        self.turf = np.zeros(c.x.shape, bool)
        self.slopes: dict[tuple[int, int], Outline] = {}
        for cliff in at.CLIFFS:
            for (left, high), (right, low) in pairwise(np.array(points(cliff)) * TILE):
                surface = np.interp(c.x + 0.5, (left, right), (high, low))
                self.turf |= (c.x >= left) & (c.x < right) & (c.y + 0.5 >= surface)
                for x in range(left, right, TILE) if high != low else ():
                    a, b = np.interp((x, x + TILE), (left, right), (high, low)).astype(int)
                    row, top = min(a, b) // TILE, min(a, b) // TILE * TILE
                    corners = (0, a - top), (TILE, b - top), (TILE, TILE), (0, TILE)
                    self.slopes[x // TILE, row] = list(dict.fromkeys(corners))
        self.rock = self.turf.copy()
        for (left, _), (right, depth) in pairwise(points(at.OVERHANG)[::-1]):
            self.rock |= cells(c, (left, 0, right - left, depth))

    def kinds(self) -> Field:
        share = coverage(self.rock)
        return np.select([share == 1, share > 0], ["solid", "slope"], "")

    def painted(self) -> Pixels:
        c, rock = canvas(), self.rock
        depth = below(~self.turf)
        luck, gap, dx, dy = (c.repeat(f) for f in stones(64, 5, 5, 11))
        facet = 2.8 + luck * 0.9 + (dx > 0.12) * 0.6 - (dx < -0.25) * 0.6 + (dy < -0.26) * 1.1
        shade = np.where(self.turf, np.clip(depth - dy * 13 - 24, 0, 48) // 24 * 0.6, 0.6)
        c.fill(rock, ROCK, np.where(gap < 0.1, 1.7, facet) - shade)
        c.fill(rock & (distance(~rock, 2) == 1), ROCK, 0)
        blades = c.repeat(np.array([[0, 1, 3, 1, 0, 2, 1, 0, 0, 2, 3, 2, 0, 1, 2, 0]]))
        hang = 5 + blades + c.repeat(dice(8, 1, 9).repeat(2, 1)) ** 4 * 6
        c.fill(self.turf & (depth <= hang + 2), ROCK, 1)
        c.fill(self.turf & (depth <= hang), GRASS, 5.9 - 4.4 * depth / hang + (depth < 3))
        return c.pixels


def gorge() -> Pixels:
    """Whole stones, so that its edges are ragged."""
    c, (left, _, width, _) = canvas(), at.GORGE
    luck, gap, dx, dy = (c.repeat(f) for f in stones(64, 4, 4, 5))
    inside = abs(c.x - dx * 16 - (left + width / 2) * TILE) < (width / 2 - 0.5 + luck / 2) * TILE
    c.fill(inside, ROCK, np.where(gap < 0.12, 0, 1 + ((dy < -0.25) & (luck > 0.4))))
    return c.pixels


def water(frame: int) -> Pixels:
    """It is drawn over the hero, who shows through the fall."""
    c, turn = canvas(), frame / FRAMES
    fall, lanes = cells(c, at.WATERFALL), c.repeat(dice(8, 1, 12).repeat(2, 1))
    streak = (c.y / 32 - turn + lanes * 2 + c.x // 2 * 0.375) % 1
    c.fill(fall, WATER, 2.3 + lanes * 1.2 + streak**2 * 2.2)
    c.pixels[fall, 3] = np.where(streak > 0.8, 230, 165)[fall]
    c.fill(fall & (distance(~fall, 2) == 1), WATER, 4 + (streak > 0.5))
    depth = c.y - at.SEA_ROW * TILE - np.round(3 + 1.5 * np.sin((c.x / 32 - turn) * 2 * np.pi))
    c.fill(
        depth >= 0, WATER, np.select([depth < 1, depth < 3, depth < 8], [5, 4, 3], 3.3 - depth / 12)
    )
    c.pixels[(depth > 2) & (depth < 8), 3] = 215
    _, _, dx, dy = (c.repeat(f) for f in stones(32, 6, 6, 13, turn))
    foam = distance(fall & (c.y == at.SEA_ROW * TILE + 2), 20) + np.hypot(dx, dy) * 11
    c.fill(foam < 14, WATER, 5 - (foam > 11.5) - (dy > 0.38))
    return c.pixels


def skyline(c: Canvas, base: float, waves: dict[int, float]) -> Field:
    """A height for each column that repeats with the picture. `waves` are by their count."""
    angle = c.x * 2 * np.pi / c.x.shape[1]
    return base - sum(size * np.sin(angle * count + count**2) for count, size in waves.items())


def islands() -> Pixels:
    c = Canvas(768, 96)
    ridge = skyline(c, 78, {2: 34, 3: 17, 7: 8, 17: 3, 41: 1.2})
    land = (c.y > ridge) & (c.y < 84 + 3 * np.sin(c.x * np.pi / 48))
    c.fill(land, SEA, 3.2 + (c.y - ridge > 16 + 6 * np.sin(c.x * np.pi / 12) ** 3) + c.y % 2 * 0.2)
    c.fill(land & ~shift(land, -3, 2), SEA, 2)
    c.fill(land & ~shift(land, 0, 1), SKY, 5)
    c.fill(land & ~shift(land, 0, -1), SEA, 2)
    return c.pixels


def woods() -> Pixels:
    c = Canvas(512, 208)
    for row, (base, colour) in enumerate(((62, BLUE[1]), (86, PINE[1]))):
        ridge = skyline(c, base, {1 + row: 16, 3: 9, 5 + row: 4})
        mass = c.y > ridge
        for n, luck in enumerate(dice(48, 1, row)[0]):
            x = int(n * 512 / 48 + luck * 7) % 512
            down = c.y - ridge[0, x] + 14 + luck * 20
            mass |= (down > 0) & (abs((c.x - x + 256) % 512 - 256) < down * 0.2 + down % 5 * 0.5)
        c.pixels[mass] = colour
    return c.pixels
