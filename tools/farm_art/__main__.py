"""Writes the farm's one sheet: three terrains in standard layouts, grass and crops."""

from pathlib import Path

import numpy as np

from tilewright.autotile.layouts import LAYOUTS

from ..demo_art.paint import TILE, Canvas, Field, dice, distance, grid, shift
from ..demo_art.palette import GRASS, SAND, SHADE, WATER, WOOD, Pixels, ramp
from ..demo_art.tiled import save_png

SHEET = Path(__file__).parents[2] / "examples" / "farm" / "farm.png"
SOIL = ramp("3f2a3c 5a3d48 74504f 8d655a ad7a6a")
AROUND = (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)

CROPS = [
    "................ ................ ................ ................ ................"
    " ................ .....5.......... .....3....5..... ..........3..... ......5........."
    " ......3.........",
    "................ ................ ................ ................ ................"
    " ................ .....ff..ff..... .....eef.ee..... .......ee....... .......dc......."
    " ......#dc#......",
    "................ ................ .......f........ ...ff..fe..ff... ...eef.ee.fee..."
    " ....eeededee.... ..ff.ddeedd.ff.. ...eeddddddee... .....ccddcc..... .....#cXWc#....."
    " ......####......",
    "................ .......fe....... ...ff..ed..ff... ...ee###d###e... ...##WXXcXXW##.."
    " ..#WXYXWXYXWWV#. ..#WXYXWXXXWWV#. ..#WXXXWXXXWWV#. ..#VWXWWXXWWVU#. ..#UVWWVWWWVVU#."
    " ...#UVVUVVVUU#.. ....#########...",
]
POST = ".####. #5554# #4443# #4432# #4432# #4432# #4432# #4432# #3322# #3221# .####."


def blurred(mask: Field, radius: int) -> Field:
    steps = range(-radius, radius + 1)
    rows = np.mean([shift(mask.astype(float), dx, 0) for dx in steps], axis=0)
    return np.asarray(np.mean([shift(rows, 0, dy) for dy in steps], axis=0))


def grass(seed: int) -> Pixels:
    c, luck = Canvas(TILE, TILE), dice(TILE, TILE, seed)
    tufts = (luck < 0.012 * (1 + seed)) & (c.y > 1) & (c.x > 0) & (c.x < TILE - 1)
    c.fill(c.x >= 0, GRASS, 4 - (tufts | shift(tufts, 1, -1) | shift(tufts, -1, -1)))
    if seed == 2:
        c.stamp(grid(".L. LXL .L. .c."), 3, 3)
        c.stamp(grid(".r. rXr .r. .c."), 10, 9)
    return c.pixels


def soil(mask: int) -> Pixels:
    """The middle of three cells each way, so that its edges meet those of its neighbours."""
    cells = np.zeros((3, 3), bool)
    cells[1, 1] = True
    for bit, (dx, dy) in enumerate(AROUND):
        cells[1 + dy, 1 + dx] = mask >> bit & 1
    c = Canvas(3 * TILE, 3 * TILE)
    luck = c.repeat(dice(TILE, TILE, 5))
    inside = blurred(np.kron(cells, np.ones((TILE, TILE))), 3) > 0.66 + 0.08 * luck
    furrows = np.array([2, 3, 2, 1])[c.y % 4] + (luck > 0.93) - (luck < 0.05)
    c.fill(shift(inside, 0, 1) & ~inside, GRASS, 5)
    c.fill(inside, SOIL, np.where(distance(~inside, 2) == 1, 1, furrows))
    c.fill(inside & ~shift(inside, 0, 1), SOIL, 0)
    return c.pixels[TILE:-TILE, TILE:-TILE]


def water(mask: int) -> Pixels:
    """Where four cells meet."""
    cells = np.array([[mask & 1, mask & 2], [mask & 4, mask & 8]]) > 0
    c = Canvas(2 * TILE, 2 * TILE)
    luck = c.repeat(dice(TILE, TILE, 6))
    depth = blurred(blurred(np.kron(cells, np.ones((TILE, TILE))), 3), 1)
    bank, wet = depth > 0.3 + 0.08 * luck, depth > 0.6
    c.fill(bank, SAND, np.where(distance(~bank, 2) == 1, 2, 4))
    c.fill(bank & ~wet & shift(wet, 0, -1), SAND, 1)
    ripples = (luck < 0.012) | shift(luck < 0.012, 1, 0) | shift(luck < 0.012, 2, 0)
    c.fill(wet, WATER, np.where(distance(~wet, 2) == 1, 4, 3 + ripples))
    c.fill(wet & ~shift(wet, 0, 2), WATER, 2)
    return c.pixels[TILE // 2 : -TILE // 2, TILE // 2 : -TILE // 2]


def fence(mask: int) -> Pixels:
    c = Canvas(TILE, TILE)
    north, east, south, west = (mask >> bit & 1 for bit in range(4))
    across = (c.x >= 8) * east + (c.x < 8) * west > 0
    c.pixels[(c.oval(8, 13.5, 5, 2) < 1) | (across & (c.y // 2 == 6))] = (*SHADE[:3], 70)
    for top in (4, 8):
        c.fill(across & c.box(0, top, TILE, 3), WOOD, np.array([4, 3, 0])[(c.y - top) % 3])
    along = ((c.y < 8) * north + (c.y >= 8) * south > 0) & c.box(6, 0, 4, TILE)
    c.fill(along, WOOD, np.array([0, 4, 3, 0])[(c.x - 6) % 4])
    c.stamp(grid(POST), 5, 2)
    return c.pixels


def main() -> None:
    sheet = Canvas(12 * TILE, 8 * TILE)
    terrains = (soil, "blob47", 0, 0), (water, "dual_grid", 0, 4), (fence, "edges16", 4, 4)
    for draw, layout, left, top in terrains:
        for y, masks in enumerate(LAYOUTS[layout].table, top):
            for x, mask in enumerate(masks, left):
                if mask is not None:
                    sheet.stamp(draw(mask), x * TILE, y * TILE)
    for at in range(3):
        sheet.stamp(grass(at), (8 + at) * TILE, 4 * TILE)
    for at, rows in enumerate(CROPS):
        sheet.stamp(grid(rows), (8 + at) * TILE, 5 * TILE + 1)
    save_png(sheet.pixels, SHEET)


main()
