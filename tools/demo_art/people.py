"""The hero and the keeper: a head, a body and legs for each way that they face."""

import numpy as np

from .paint import Canvas, grid
from .palette import Pixels
from .tilesets import Sheet

SIZE = 16, 24
FEET = (3, 18, 10, 6)
STEP_MS = 130

HEADS = {
    "hero": {
        "down": """
.....######..... ....#344543#.... ...#33444443#... ..#2334334433#.. ..#2332523323#..
..#2255555522#.. ..#25A5555A52#.. ..#15A5555A51#.. ...#q555555q#... ....#455554#....""",
        "up": """
.....######..... ....#344543#.... ...#33444443#... ..#2334444433#.. ..#2333434333#..
..#2233333332#.. ..#2223323322#.. ..#1222222221#.. ...#11222211#... ....#144441#....""",
        "right": """
.....######..... ....#344543#.... ...#33444443#... ..#2334433443#.. ..#2333325232#..
..#222325555#... ..#2224255A5#... ..#1224555A55#.. ...#12255q55#... ....##45554#....""",
    },
    "keeper": {
        "down": """
.....######..... ...##CDDDDC##... ..#BCCDXXDDCC#.. ..#AAAAAAAAAA#.. ..#kABBBBBBAk#..
..#kLL5555LLk#.. ..#k5A5555A5k#.. ..#Kq55qq55qK#.. ..#KLLLLLLLLK#.. ...#KLL22LLK#...""",
        "up": """
.....######..... ...##CDDDDC##... ..#BCCDDDDDCC#.. ..#BBCCCCCCCB#.. ..#AAAAAAAAAA#..
..#kKLKLLKLKk#.. ..#kKLKLLKLKk#.. ..#jkKKLKKKkj#.. ...#jkkKkkkj#... ....#444444#....""",
        "right": """
.....######..... ...##CDDDDC#.... ..#BCCDDDDXX#... ..#AAAAAAAAAA##. ..#kKKK45ABBBBB#
..#kKLK55LLL###. ..#kKL4555A5#... ..#jkKK5q555q#.. ...#jkKLLLLLL#.. ....##kKLLL2#...""",
    },
}
BODIES = {
    "down": """
...#opqqqqpo#... ..#CCoppppoDD#.. .#CDCCDDopDDED#. .#CDBCDDopDCDD#. .#JKBCDDDoDCKK#.
.#45#22XX22#54#. ..##BCDDDDDC##.. ...#BCCDDDCC#... ...#BBBBBBBB#...""",
    "up": """
...#oppppppo#... ..#CCooqpooDD#.. .#CDCCCqpDDDED#. .#CDBCCpoDDCDD#. .#JKBCCoDDDCKK#.
.#45#222222#54#. ..##BCDDDDDC##.. ...#BCCDDDCC#... ...#BBBBBBBB#...""",
    "right": """
....#opqqqp#.... ...#poCoppo#.... ..#poCCDDDD#.... ..#o#CCDDDD#.... ...##CCDDDD#....
....#22222X#.... ....#BCDDDC#.... ....#BCDDDC#.... ....#BBBBBB#....""",
}
OILSKIN = str.maketrans("BCDEopq", "UVWXBCD")
ARMS = (".BEB. .BEB. .BKB. ..5..", "..BEB .BEB. BKB.. .5...", "BEB.. .BEB. ..BKB ...5.")
STANDING = "....#hi##hi#.... ....#hi##hi#.... ...#223##232#... ...#122##221#... ....###..###...."
STEPPING = "....#hi##232#... ....#hi##221#... ...#223#.###.... ...#122#........ ....###........."
SIDEWAYS = ".....#hii#...... .....#hii#...... .....#2233#..... .....#12223#.... ......#####....."
STRIDING = "....#hhhiii#.... ...#hh###ii##... ..#122#.#2333#.. ..#111#.#1222#.. ...###...####..."


def figure(who: str, way: str, step: int = 0) -> Pixels:
    """`step` is 0 for standing, or 1 or 2 for the foot that leads."""
    c, coat, dip = Canvas(*SIZE), OILSKIN if who == "keeper" else {}, int(step > 0)
    if way == "right":
        legs = grid(STRIDING if step else SIDEWAYS)
    else:
        legs = grid(STEPPING if step else STANDING)[:, :: -1 if step == 2 else 1]
    c.stamp(legs, 0, 19)
    c.stamp(grid(BODIES[way].translate(coat)), 0, 10 + dip)
    if way == "right":
        c.stamp(grid(ARMS[step].translate(coat)), 5 + (0, -1, 1)[step], 12 + dip)
    c.stamp(grid(HEADS[who][way]), 0, dip)
    return c.pixels


def add_poses(sheet: Sheet, who: str, ways: tuple[str, ...]) -> None:
    """Three tiles for each way. Left is right, mirrored by the engine."""
    feet = [] if who == "hero" else [FEET]
    for way in ways:
        still = sheet.add(
            f"{who} {way}", [figure(who, way)], who, feet, words={"pose": f"idle_{way}"}
        )
        sheet.pictures += [figure(who, way, 1), figure(who, way, 2)]
        cycle = still + np.array([1, 0, 2, 0])
        sheet.tell(still + 1, who, feet, cycle.tolist(), STEP_MS, {"pose": f"walk_{way}"})


def villagers() -> Sheet:
    sheet = Sheet("people", 9, SIZE)
    for who in HEADS:
        add_poses(sheet, who, ("down", "up", "right"))
    return sheet
