"""Writes the sheet of dig.py: earth and stone that join up, a back wall, planks and a gem."""

from pathlib import Path

import numpy as np

from tilewright.autotile.layouts import LAYOUTS

from ..demo_art.paint import TILE, Canvas, dice, distance, grid, shift, stones
from ..demo_art.palette import GRASS, ROCK, SAND, STONE, WOOD, Pixels, ramp
from ..demo_art.tiled import save_png

SHEET = Path(__file__).parents[2] / "examples" / "dig" / "dig.png"
BACK = ramp("2b2143 372a4a 453457")
GEM = "..####.. .#ZYYX#. #ZYYYXW# #YYXXWV# .#XXWV#. ..#WV#.. ...##..."


def block(mask: int, is_earth: bool) -> Pixels:
    """A bit of `mask` is set for each neighbour: north, east, south, west."""
    north, east, south, west = (mask >> bit & 1 for bit in range(4))
    cells = np.array([[1, north, 1], [west, 1, east], [1, south, 1]], bool)
    c = Canvas(3 * TILE, 3 * TILE)
    luck = c.repeat(dice(TILE, TILE, 2))
    depth = distance(~np.kron(cells, np.ones((TILE, TILE), bool)), 4)
    if is_earth:
        c.fill(depth > 0, SAND, np.where(depth == 1, 0, 1 + (luck > 0.86) - (luck < 0.05)))
        turf = c.y - TILE < 3 + 3 * luck[:1]
        c.fill(turf & (not north), GRASS, np.where(depth == 1, 5, 4 - (c.y > TILE + 2)))
    else:
        which = c.repeat(stones(TILE, 2, 2, 4)[0])
        crack = (which != shift(which, -1, 0)) | (which != shift(which, 0, -1))
        tone = np.where(crack, 1, 2 + ((which != shift(which, 0, 1)) | (luck > 0.95)))
        c.fill(depth > 0, STONE, np.where(depth == 1, 4 * (c.y == TILE), tone))
    return c.pixels[TILE:-TILE, TILE:-TILE]


def back_wall() -> Pixels:
    c, luck = Canvas(TILE, TILE), dice(TILE, TILE, 7)
    c.fill(c.x >= 0, BACK, 1 + (luck > 0.9) - (luck < 0.12))
    return c.pixels


def planks() -> Pixels:
    c = Canvas(TILE, TILE)
    joint = (c.x + 5 * (c.y // 4)) % TILE == 3
    c.fill(c.x >= 0, WOOD, np.where(joint, 2, np.array([5, 4, 4, 2])[c.y % 4]))
    c.fill(joint & (c.y % 4 == 1), ROCK, 1)
    return c.pixels


def main() -> None:
    sheet = Canvas(8 * TILE, 5 * TILE)
    for y, masks in enumerate(LAYOUTS["edges16"].table):
        for x, mask in enumerate(masks):
            assert mask is not None
            sheet.stamp(block(mask, is_earth=True), x * TILE, y * TILE)
            sheet.stamp(block(mask, is_earth=False), (4 + x) * TILE, y * TILE)
    sheet.stamp(back_wall(), 0, 4 * TILE)
    sheet.stamp(planks(), TILE, 4 * TILE)
    sheet.stamp(grid(GEM), 2 * TILE + 4, 4 * TILE + 4)
    save_png(sheet.pixels, SHEET)


main()
