"""Writes the horde's two sheets, in the order in which examples/horde.py names their pictures."""

from pathlib import Path

import numpy as np

from ..demo_art.paint import TILE, Canvas, dice, grid, shift
from ..demo_art.palette import STONE, Pixels, ramp
from ..demo_art.tiled import save_png

FOLDER = Path(__file__).parents[2] / "examples" / "horde"
TURF = ramp("35524f 3f5f54 486a58 557a5e")
BONES = dict(zip("#sSe", ramp("1b1424 a9a6b8 f2eedd e8452c"), strict=True))
SKULLS = {
    "down": "...####... ..#SSSS#.. .#SSSSSs#. .#SeSSes#. .#sSSSss#. ..#S#s##..",
    "up": "...####... ..#SSSS#.. .#SSSSSs#. .#SSSSss#. .#sSSsss#. ..##ss##..",
    "right": "...####... ..#SSSS#.. .#SSSSSS#. .#sSSSeS#. .#ssSSSS#. ..##sS#S#.",
}
RIBS = {
    "down": ".#S#SS#s#. #S#sSSs#s# .#.#Ss#.#.",
    "up": ".#S#SS#s#. #S#sSss#s# .#.#Ss#.#.",
    "right": "..#sS####. ..#SsSSSS# ..#sS####.",
}
STEPPING = "..#S##s#.. ..#S#.#... ...#......"
SIDEWAYS = "..#S#s#... .#S#.#s#.. ..#...#...", "...#S#.... ...#Ss#... ....##...."
GRAVE = """
    ................ ................ .....gggggg..... ....gkkllkjg.... ...gkkkhkkkjg...
    ...gkkhhhkkjg... ...gkkkhkkjjg... ...gkkkhkkjjg... ...gjkkkkkjig... ...gjkkjkjjig...
    ...gjjjjjjiig... ..giiiiiiiihhg.. ..gggggggggggg.. ................ ................
"""
BRAZIER = """
    ................ .......W........ ......WXW..V.... .....WXYXW...... .....WYZYWV.....
    ....VXYZYXW..... ....WXZZZXV..... ...gggggggggg... ...gjkkjjiihg... ....gijiihhg....
    .....gghhgg..... ......gihg...... ......gihg...... ....ggjiihgg.... ....gggggggg....
"""


def skeleton(way: str, step: int) -> Pixels:
    """10 by 13 pixels. It dips on every other step."""
    stepping = " ".join(row[:: -1 if step else 1] for row in STEPPING.split())
    legs = SIDEWAYS[step] if way == "right" else stepping
    c = Canvas(10, 13)
    for rows, y in ((legs, 10), (RIBS[way], 7), (SKULLS[way], 1 + step)):
        clear = np.zeros(4, np.uint8)
        c.stamp(np.array([[BONES.get(ink, clear) for ink in row] for row in rows.split()]), 0, y)
    return c.pixels


def turf(seed: int, tufts: float) -> Canvas:
    c, luck = Canvas(TILE, TILE), dice(TILE, TILE, seed)
    blades = (luck < tufts) & (c.y > 1)
    c.fill(c.x >= 0, TURF, 1)
    c.fill(blades, TURF, 0)
    c.fill(shift(blades, 0, -1) & (c.y < TILE - 1), TURF, 3)
    return c


def on_turf(rows: str) -> Pixels:
    c = turf(3, 0.01)
    c.stamp(grid(rows), 0, 0)
    return c.pixels


def wall() -> Pixels:
    c, luck = Canvas(TILE, TILE), dice(TILE, TILE, 5)
    along = (c.x + c.y // 8 * 4) % 8
    shades = np.array([4, 3, 3, 3, 3, 2, 2, 0])[c.y % 8] - (luck < 0.06) * (c.y % 8 < 6)
    c.fill(c.x >= 0, STONE, np.where(along == 7, 0, shades))
    return c.pixels


def main() -> None:
    tiles = turf(1, 0.01).pixels, turf(2, 0.05).pixels, wall(), on_turf(GRAVE), on_turf(BRAZIER)
    save_png(np.hstack(tiles), FOLDER / "tiles.png")
    frames = [skeleton(way, step) for way in SKULLS for step in (0, 1)]
    save_png(np.hstack(frames), FOLDER / "skeleton.png")


main()
