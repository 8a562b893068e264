"""A sheet that is laid out for painting by hand, with a terrain brush for paths and water."""

from itertools import product

import numpy as np

from ..demo_art import sprites
from ..demo_art.buildings import masonry
from ..demo_art.paint import TILE, Canvas, Field, below, distance, grid, points, shift, stones
from ..demo_art.palette import COBBLE, GRASS, ROCK, SAND, STONE, WATER, WOOD, Pixels
from ..demo_art.tiled import node
from ..demo_art.tilesets import Sheet

Corners = tuple[int, int, int, int]  # NW, NE, SW, SE: 1 where the path or the water is.

COLUMNS = 10
# Five by three, as in most tilesets: a patch, then an island beside it, then the two diagonals.
PATCH = """
0001 0011 0010 1110 1101
0101 1111 1010 1011 0111
0100 1100 1000 1001 0110
"""
BRUSHES = {"grass": "#589458", "path": "#dab07f", "water": "#2d66a3"}
GATE = """
.##..........##. #kl#........#kl# #jk##########jk# #ij#45#45#45#jk# #ij#34#34#34#ij#
#jk#iiiXYiii#jk# #ij#34#WX#34#ij# #ij#34#W#W34#ij# #jk#34#VW#34#jk# #ij#iiiiiiii#ij#
#ij#23#23#23#ij# #hi##########hi# .##..........##.
"""
KEY = ".####........ #YZZY#######. #X##YYZZYYYY# #W##XWWWXWXW# #VWWV###W#W#. .####...#.#.."


def specks(c: Canvas, places: str) -> Field:
    """The same pixels in every tile."""
    return np.isin(c.x % TILE + c.y % TILE * TILE, [x + y * TILE for x, y in points(places)])


def lawn(*litter: str, size: int = TILE) -> Canvas:
    c = Canvas(size, size)
    c.fill(c.x >= 0, GRASS, 4)
    c.fill(specks(c, "2,3 3,4 4,3 11,7 9,13 10,14 11,13 14,1 5,9"), GRASS, 3)
    for picture, place in zip(litter, ((1, 2), (9, 9)), strict=False):
        c.stamp(grid(picture), *place)
    return c


def patch(corners: Corners) -> tuple[Canvas, Field]:
    """A tile with half of each neighbour round it, so that the edges of any two meet."""
    c, (nw, ne, sw, se) = lawn(size=3 * TILE), corners
    u, v = (np.clip((axis - TILE + 0.5) / TILE, 0, 1) for axis in (c.x, c.y))
    u, v = u * u * (3 - 2 * u), v * v * (3 - 2 * v)
    return c, (nw * (1 - u) + ne * u) * (1 - v) + (sw * (1 - u) + se * u) * v


def middle(c: Canvas) -> Pixels:
    return c.pixels[TILE : 2 * TILE, TILE : 2 * TILE]


def path(corners: Corners) -> Pixels:
    c, level = patch(corners)
    dirt = level > 0.3 + c.repeat(stones(TILE, 5, 5, 8)[0]) * 0.25
    pebble = specks(c, "3,2 4,2 12,6 7,11 8,11")
    c.fill(distance(dirt, 2) == 1, GRASS, 2)
    c.fill(dirt, SAND, 3 + (distance(~dirt, 3) > 2) - (below(~dirt) == 1))
    c.fill(pebble & (level > 0.9), SAND, 5)
    c.fill(shift(pebble, 0, 1) & ~pebble & (level > 0.9), SAND, 3)
    return middle(c)


def water(corners: Corners, frame: int = 0) -> Pixels:
    c, level = patch(corners)
    hollow = level > 0.3
    wet = hollow & (below(~hollow) > 3)
    depth = distance(~wet, 5)
    c.fill(distance(hollow, 3) < 3, GRASS, 2 - (distance(hollow, 2) < 2))
    c.fill(hollow, ROCK, 3 - below(~hollow) // 2 + (c.x % 4 == 0))
    c.fill(wet, WATER, np.select([depth == 1, depth < 4], [4, 3], 2))
    crests = np.roll(specks(c, "2,4 3,3 4,3 5,3 6,4 10,12 11,11 12,11"), (0, 1, 2, 1)[frame], 1)
    c.fill((depth > 4) & crests, WATER, 3)
    return middle(c)


def wall(top: bool) -> Pixels:
    c = Canvas(TILE, TILE)
    c.fill(c.x >= 0, STONE, masonry(c, 8) + (c.y < 12))
    cap = c.y < (TILE if top else 6)
    c.fill(cap, STONE, np.select([c.y % 8 == 7, (c.y % 8 == 0) | (c.x == 14)], [2, 5], 4))
    c.fill(~cap & ((c.y == 6) | (c.y == 15)), STONE, 0)
    c.fill(cap & ((c.x == 0) | (c.x == 15)), STONE, 1)
    return c.pixels


def planks() -> Pixels:
    c = Canvas(TILE, TILE)
    c.fill(c.x >= 0, WOOD, np.array([4, 4, 4, 2, 4, 3, 3, 2] * 2)[c.x] - (c.y == c.x // 4 * 5))
    return c.pixels


def cobbles() -> Pixels:
    c, (luck, gap, _, dy) = Canvas(TILE, TILE), stones(TILE, 2, 3, 6)
    c.fill(c.x >= 0, COBBLE, np.where(gap < 0.15, 0, 1.4 + luck + (dy < -0.2) * 0.9))
    return c.pixels


def ground() -> Sheet:
    sheet, tufts = Sheet("ground", COLUMNS), sprites.TUFTS
    litter = [(), tufts[:2], tufts[2:], *((flower, tufts[1]) for flower in sprites.FLOWERS)]
    for number, pictures in enumerate([*litter, (sprites.PEBBLE,)]):
        sheet.add(f"grass {number}", [lawn(*pictures).pixels])
    sheet.add("planks", [planks()])
    sheet.add("cobbles", [cobbles()])
    for row, brush, column in product(range(3), ("path", "water"), range(5)):
        corners = tuple(map(int, PATCH.split()[row * 5 + column]))
        name = f"{brush} {''.join(map(str, corners))}"
        if brush == "path":
            sheet.add(name, [path(corners)])
        else:
            quarters = [(n % 2 * 8, n // 2 * 8, 8, 8) for n in range(4) if corners[n]]
            sheet.add(name, [water(corners)], "water", [] if all(corners) else quarters)
    still, ripple = sheet.ids["water 1111"], len(sheet.pictures)
    sheet.pictures += [water((1, 1, 1, 1), frame) for frame in (1, 2)]
    sheet.animate(still, [still, ripple, ripple + 1, ripple], 300)
    sheet.add("wall", [wall(top=False)], "solid")
    sheet.add("wall top", [wall(top=True)], "solid")
    add_brushes(sheet)
    return sheet


def add_brushes(sheet: Sheet) -> None:
    brushes = node(node(sheet.root, "wangsets"), "wangset", name="Land", type="corner", tile=0)
    for name, colour in BRUSHES.items():
        node(brushes, "wangcolor", name=name, color=colour, tile=-1, probability=1)
    for label, tile_id in sheet.ids.items():
        name, _, corners = label.partition(" ")
        if name in BRUSHES:
            colour = 1 + list(BRUSHES).index(name)
            nw, ne, sw, se = (colour if each == "1" else 1 for each in corners.zfill(4))
            node(brushes, "wangtile", tileid=tile_id, wangid=f"0,{ne},0,{se},0,{sw},0,{nw}")


def add_furniture(sheet: Sheet) -> None:
    take = {"on_enter": 'animate sparkle then=clear; set key; say "A key!"'}
    sheet.add("key", [sprites.in_cell(KEY)], "key", words=take)
    unlock = {"solid": True, "on_touch": 'if key; remove; else; say "The gate is locked."'}
    sheet.add("gate", [sprites.in_cell(GATE)], "gate", words=unlock)
    sheet.add("fence", [sprites.in_cell(sprites.FENCE)], "fence", [(0, 10, 16, 5)])
    sheet.add("barrel", [sprites.in_cell(sprites.BARREL)], "barrel", [(2, 8, 12, 7)])
    for name in ("REEDS", "LILY", "CABBAGE", "PUMPKIN"):
        sheet.add(name.lower(), [sprites.in_cell(getattr(sprites, name))])
