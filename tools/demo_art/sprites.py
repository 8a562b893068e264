"""Small pictures drawn by hand, row by row, in the letters of the palette's key."""

import numpy as np

from .paint import Canvas, grid
from .palette import GLOW, WOOD, Pixels

FENCE = """
..##......##.... .#LK#....#LK#... .#KJ#....#KJ#... ##KJ######KJ#### KKKJIKKKKKKJIKKK
IIKJHIIIIIKJHIII ##KJ######KJ#### .#JI#....#JI#... ##JI######JI#### JJJIHJJJJJJIHJJJ
##JI######JI#### .#IH#....#IH#... .cdcd....dccd...
"""
BARREL = """
...######... .##455554##. #4523333254# #3455555543# #2233344432# #hiijjkkjji# #2323434432#
#2323434432# #2323434432# #hiijjkkjji# #1222333321# .##122221##. ...######...
"""
GULL = (
    "hk.......kh .kLL...LLk. ...LLKLL... ....KLK.... .....W.....",
    "........... ..LLL.LLL.. hkk.LKL.kkh ....KLK.... .....W.....",
    "........... ........... ..LLLKLLL.. .kk.KLK.kk. h....W....h",
)
TUFTS = ("e...e .e.e. .cdc.", "..f.. e.e.e .cec. ..b..", "c..c. .c.c. .cbc.", ".e.. .e.e c.c.")
FLOWERS = tuple(
    ".PP.. PPYP. .SSS. ..b.e .ebd.".replace("P", petal).replace("S", shade)
    for petal, shade in ("LJ", "qo", "FE", "XV")
)
PILE = ".###. #455# #344# #123# #JKL# #123# #123# #122# .###."
PEBBLE = ".kkl. ijjkk hiiji .bbb."
REEDS = "..3... ..2..3 3.e..2 2.e.e. e.d.e. .ddcd. .bcbb."
LILY = "..eeL.. .edqLq. ededpde .dd.dc."
CABBAGE = "..ddd.. .dfefd. cdeffdc bcdedcb .abbba."
PUMPKIN = "...d... .VWcWW. VWVWXWW UVUWWVV .UUUUU."
GLYPHS = {
    "G": ".LLL L... L... L.LL L..L L..L .LLL",
    "u": ".... .... L..L L..L L..L L..L .LLL",
    "l": "L. L. L. L. L. L. .L",
    " ": ". . . . . . .",
    "H": "L..L L..L L..L LLLL L..L L..L L..L",
    "a": ".... .... .LL. ...L .LLL L..L .LLL",
    "r": "... ... L.L LL. L.. L.. L..",
    "b": "L... L... LLL. L..L L..L L..L LLL.",
    "o": ".... .... .LL. L..L L..L L..L .LL.",
}


def in_cell(rows: str) -> Pixels:
    """The picture, standing in the middle of a cell."""
    c, picture = Canvas(16, 16), grid(rows)
    c.stamp(picture, (16 - picture.shape[1]) // 2, 15 - picture.shape[0])
    return c.pixels


def lantern(flicker: int) -> Pixels:
    c = Canvas(16, 32)
    c.stamp(grid("...j... ..hij.. hhiijjk"), 4, 1)
    c.fill(c.box(5, 4, 5, 6), GLOW, 6.3 - c.oval(7.5, 7.5 - flicker, 1, 1.3))
    c.stamp(grid("hiijj ..h.. .hij. " + "..i.. " * 15 + ".hij. hhiij"), 5, 10)
    return c.outline(WOOD)


def brazier(flicker: int) -> Pixels:
    c = Canvas(16, 32)
    c.stamp(grid("hijjjjkkkj .hiiiijjh. ..hhiiih.. " + "....ij.... " * 6 + "..hiijjk.."), 3, 20)
    c.outline(WOOD)
    sway = np.sin(c.y / 1.7 + flicker * np.pi / 2) * (20 - c.y) / 7
    flame = np.hypot((c.x - 7.5 - sway) / 4, (c.y - 19) / 10)
    c.fill((flame < 1) & (c.y < 20), GLOW, 6 - flame * 5)
    return c.pixels


def plaque() -> Pixels:
    c = Canvas(96, 32)
    text = np.hstack([np.pad(grid(GLYPHS[g]), ((0, 0), (0, 1), (0, 0))) for g in "Gull Harbour"])
    width = text.shape[1] + 27
    c.fill(c.box(6, 7, width, 15) | c.box(7, 6, width - 2, 17), WOOD, 5 - (c.y > 8) - (c.y > 20))
    c.fill(c.box(7, 7, width - 2, 15), WOOD, 1 + (c.y < 9))
    c.stamp(grid(GULL[0]), 11, 12)
    c.stamp(text, 27, 11)
    return c.outline(WOOD)
