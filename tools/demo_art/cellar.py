"""The dark room under the lighthouse."""

import numpy as np

from .kit import Kit
from .paint import FRAMES, TILE, Canvas, Field, below, distance, points, shift, stones
from .palette import COBBLE, GRASS, RED, STONE, THATCH, WATER, Pixels
from .tiled import Map
from .tilesets import Sheet

PLAN = """
############################
############################
############################
###......###====###......###
##..........====..........##
##..........====..........##
##...........==...........##
##...........==.....~~~~..##
##...........==....~~~~~..##
##...........==....~~~~~..##
##...........==.....~~~...##
##...........==...........##
##...........==...........##
###..........==..........###
#############..#############
#############..#############
#############..#############
"""
PROPS = {
    "pillar": "6,6 6,10 10,6 10,10 17,6 17,10",
    "barrel": "3,3 4,3 2,4 2,12 3,13 23,13 24,13 25,12",
    "brazier": "12,3 15,3",
    "gem": "23,4",
}
WISPS = {
    "#ff78d8ff": "72,76 136,76 136,204 72,204",
    "#ffff9ce0": "392,200 250,200 250,132 296,84 392,92",
    "#ffc8ffa0": "196,196 196,132 136,132 196,132 196,84",
}
CHEST = """\
if lens; say "Empty. The wisps look a little ashamed."
else; animate opening then=open_chest; set lens; say "The lens! Take it to the keeper.\""""


def painted(plan: Field, frame: int) -> Pixels:
    wall, pool, rug = ((plan == mark).repeat(TILE, 0).repeat(TILE, 1) for mark in "#~=")
    c = Canvas(*wall.shape[::-1])
    luck, gap, _, dy = (c.repeat(f) for f in stones(32, 3, 4, 21))
    c.fill(~wall, COBBLE, np.where(gap < 0.1, 0, 1.2 + luck * 1.2 + (dy < -0.25) * 0.8))
    c.fill(~wall & (gap < 0.1) & (luck > 0.55) & (distance(pool, 20) < 20), GRASS, 3)
    hem = distance(~rug, 8)
    c.fill(hem > 2, RED, 2 + (abs(c.x % 16 - 7.5) + abs(c.y % 16 - 7.5) == 5) * (hem > 7))
    c.fill(hem == 5, THATCH, 4)
    c.fill((c.y >= 14 * TILE) & ~wall, STONE, np.array([5, 4, 4, 4, 3, 2, 2, 1])[c.y % 8])

    c.fill(pool, STONE, 5 - (distance(~pool, 3) == 1) * 3 - ((c.x + c.y) % 8 == 0))
    wet = distance(~pool, 5) > 4
    ripple = c.repeat(stones(16, 2, 3, 5, frame / FRAMES)[1])
    c.fill(wet, WATER, 2 + (ripple < 0.1))
    c.fill(wet & (below(~wet) < 4), STONE, 1)

    rise = below(~wall[::-1])[::-1]
    face, along = wall & (rise <= 2 * TILE), c.x + c.y // 8 % 2 * 8
    brick = 3 + (c.y % 8 == 0) - ((along // 16 + c.y // 8) % 2) * 0.6 + (along % 16 == 14) * 0.7
    c.fill(wall, STONE, 0)
    c.fill(face, STONE, np.where((c.y % 8 == 7) | (along % 16 == 15), 1, brick))
    coping = distance(~wall | face, 7)
    c.fill((coping > 0) & (coping < 7), STONE, np.array([0, 2, 5, 4, 4, 3, 1, 0])[coping])
    c.fill(~wall & shift(wall, 0, 3), COBBLE, 0)
    return c.pixels


def build(kit: Kit) -> None:
    plan, sheet = np.array([list(row) for row in PLAN.split()]), Sheet("cellar", 16)
    frames = [painted(plan, frame) for frame in range(FRAMES)]
    kinds = np.select([plan == "#", plan == "~"], ["solid", "water"], "")
    cells = sheet.cut(frames, kinds)
    words = {"ambient": "#ff4a4478"}
    level = Map(kit.folder / "cellar.tmx", *plan.shape[::-1], words, backgroundcolor="#2b2143")
    level.use(*sheet.save(kit.folder))
    gids, standing = kit.lend(level), level.blank()
    for name, places in PROPS.items():
        for column, row in points(places):
            standing[row, column] = gids[name]
    level.tiles("ground", cells)
    level.tiles("props", standing, {"y_sort": True})

    level.objects("places")
    level.point("entrance", (224, 232))
    level.area("way out", (208, 244, 32, 12), on_enter="warp doorstep map=harbour.tmx")
    level.point("daylight", (224, 250), "light", light=56, light_color="#ffffb890")
    level.figure("old chest", gids["chest"], (16, 16), (224, 68), on_use=CHEST)
    for column, row in points(PROPS["brazier"]):
        level.point("", (column * TILE + 8, row * TILE), "light", light=60)
    for colour, corners in WISPS.items():
        glow = {"light": 88, "light_color": colour, "shadows": True}
        path = {"patrol": level.area("", points(corners)), "speed": 26, "ghost": True}
        x, y = points(corners)[0]
        level.figure("", gids["wisp"], (16, 16), (x, y + 8), **glow, **path)
    level.save()
