"""Writes the roguelike's one sheet, in the order in which examples/rogue.py names its tiles."""

from pathlib import Path

import numpy as np

from ..demo_art.paint import TILE, Canvas, dice, shift
from ..demo_art.palette import Pixels, ramp
from ..demo_art.tiled import save_png

SHEET = Path(__file__).parents[2] / "examples" / "rogue" / "tiles.png"
BRICK = ramp("1f1b2e 343049 46415f 575374 6f6c8f")
FLAGS = ramp("6b5a55 7f6d62 8f7d6d 9d8b78 b09e87")
MOSS = ramp("55683f 6b8248")
INKS = dict(
    zip(
        "#sSrRfwbBgGytTp",
        ramp(
            "1b1424 8d97ad d5dceb a8323e e0594f f0bf94 ffffff 2f4f8f 4f7fc9"
            " b9791f efb93a fff0a0 4d4550 7d7380 e79aa5"
        ),
        strict=True,
    )
)
HERO = """
    ......#RR#...... .....##Rr##..... ....#SSSSSs#..#. ....#SSSSss#.#w# ....#f#ff#f#.#S#
    ....#ffffff#.#S# ..####ffff##.#S# .#GGG#BBBBb##GGG .#GrG#BBBBbff#g# .#GrG#gGGgg####.
    .#gGg#BBbbb#.... ..#g##b##bb#.... ...#.#s##ss#.... .....###.###....
"""
RAT = """
    ................ ................ ................ ................ ...##..##.......
    ..#pp##pp#...... ..#pTTTTp####... ..#TTTTTTTTTT#.. .#TRTTRTTTTTTt#p .#TTTTTtTTTTtt#p
    #pTTTttTTTTttt#p .##w#tttttttt#p. ...#p##p##pp##.. ....#..#..##....
"""
GOLD = """
    ................ ................ ................ ................ .........w......
    ......###....... .....#yGG#...... ....##gGg###.... ...#yGG#yGGg#... ..##gGg#gGgg##..
    .#yGG#yGG#yGGg#. .#gGg#gGg#gGgg#. ..###.###.####..
"""


def figure(rows: str) -> Pixels:
    pixels = np.zeros((TILE, TILE, 4), np.uint8)
    for y, row in enumerate(rows.split(), TILE - len(rows.split())):
        for x, ink in enumerate(row):
            pixels[y, x] = INKS.get(ink, 0)
    return pixels


def wall() -> Pixels:
    c, luck = Canvas(TILE, TILE), dice(TILE, TILE, 1)
    along = (c.x + c.y // 4 % 2 * 4) % 8
    shades = np.array([4, 3, 2, 0])[c.y % 4] - (luck < 0.12) * (c.y % 4 < 3)
    c.fill(c.x >= 0, BRICK, np.where(along == 7, 0, shades))
    return c.pixels


def floor(seed: int = 0) -> Canvas:
    c, luck = Canvas(TILE, TILE), dice(TILE, TILE, seed)
    shades = 2 + (luck > 0.9) - (luck < 0.06) + ((c.x == 0) | (c.y == 0))
    c.fill(c.x >= 0, FLAGS, np.where((c.x == TILE - 1) | (c.y == TILE - 1), 0, shades))
    return c


def stairs() -> Pixels:
    c = floor()
    c.fill(c.box(1, 1, 14, 14), BRICK, 0)
    steps = c.box(2, 2, 12, 12) & (c.y >= c.x // 3 * 2) & (c.x % 3 != 1)
    c.fill(steps, BRICK, np.clip(4 - (c.x - 2) // 3, 1, 4))
    return c.pixels


def cracked() -> Pixels:
    c = floor(2)
    crack = (c.x - 3 == c.y * 2 // 3 + c.y // 3 % 2) & (c.y > 2) & (c.y < 13)
    c.fill(shift(crack, 1, 0), FLAGS, 4)
    c.fill(crack, FLAGS, 0)
    return c.pixels


def mossy() -> Pixels:
    c, luck = floor(3), dice(TILE, TILE, 4)
    c.fill(c.oval(5, 10, 4, 3) + luck < 1.4, MOSS, (luck < 0.4).astype(int))
    return c.pixels


def main() -> None:
    figures = map(figure, (GOLD, HERO, RAT))
    save_png(np.hstack([wall(), floor().pixels, stairs(), *figures, cracked(), mossy()]), SHEET)


main()
