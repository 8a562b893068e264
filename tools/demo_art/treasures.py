"""Things to find, open and read, each one cell in size."""

import numpy as np

from .paint import TILE, Canvas
from .palette import BLOSSOM, GLOW, WATER, Pixels
from .sprites import in_cell
from .tilesets import Sheet

SIGN = """
.############. #455555555554# #422324223244# #444444444443# #432242322443# #333333333332#
.#####12#####. .....#23#..... .....#23#..... .....#34#..... ....c#23#d.... ...cdcbbcdc...
"""
LIDS = (
    ".############. #WX45555554XY# #WX34444443XX# #VW33333333WX# #UV222XY222VW# ######WX######",
    ".############. #WX45555554XY# #VW33333333WX# #UV222XY222VW# #YZZYZZZZYZZY# #XYYXYYYYXYYX#"
    " ##############",
    ".############. #VW22222222WX# #V1111111111W# #V1122222211W# #U1111111111V# ##############"
    " #X##########Y# #XXXXXXXXXXYY#",
)
TRUNK = "#VW333#X333WX# #VW344#W443WX# #UV33333333VW# #UV22222222VW# #UUVVVVVVVVVW# .############."
SIGN_FOOT, CHEST_FOOT = (2, 10, 12, 5), (1, 7, 14, 8)


def gem(turn: int, ramp: Pixels = BLOSSOM) -> Pixels:
    c = Canvas(TILE, TILE)
    across, down = (c.x - 7.5) / (5.5, 4.5, 2.5, 4.5)[turn], c.y - 2
    cut = (down >= 0) & (abs(across) < np.where(down < 3, 0.6 + down * 0.2, (11.5 - down) / 8))
    facet = np.floor(across * 1.5 + turn / 4 + 0.5) % 3
    c.fill(cut, ramp, np.where(down < 3, 3.6, 2.5) + facet * 0.8)
    c.fill(cut & (down == 3), ramp, 5)
    return c.outline(ramp)


def sparkle(age: int) -> Pixels:
    c = Canvas(TILE, TILE)
    dx, dy = abs(c.x - 8), abs(c.y - 7)
    far = dx + dy
    rays = ((dx == 0) | (dy == 0)) & (far >= age * 2 - 1) & (far < age + 5)
    c.fill(rays | ((dx == dy) & (dx == age + 1)), GLOW, 5.5 - far / 3)
    return c.pixels


def wisp(turn: int) -> Pixels:
    c = Canvas(TILE, TILE)
    sway = np.sin(c.y / 2 + turn * np.pi / 2) * np.maximum(8 - c.y, 0) / 4
    flame = np.hypot((c.x - 7.5 - sway) / 4, (c.y - 9) / np.where(c.y < 9, 8, 4)) + (c.y < 6) * 0.1
    c.fill(flame < 1, WATER, 6.6 - flame * 2.6)
    c.fill(c.box(6, 8, 1, 2) | c.box(9, 8, 1, 2), WATER, 1)
    return c.pixels


def add_gem(sheet: Sheet, ramp: Pixels = BLOSSOM) -> None:
    collect = {"on_enter": "animate sparkle then=clear; add gems 1"}
    sheet.add("gem", [gem(turn, ramp) for turn in range(4)], "gem", ms=140, words=collect)
    sheet.add("sparkle", map(sparkle, range(4)), "sparkle", ms=60)


def things(columns: int = 8) -> Sheet:
    """A sign or a chest is an actor, so that it is sorted with the people who walk round it."""
    sheet = Sheet("things", columns)
    add_gem(sheet)
    read = {"actor": True, "text": "Nothing is written here.", "on_use": "say $text"}
    sheet.add("sign", [in_cell(SIGN)], "sign", [SIGN_FOOT], words=read)
    shut, *opening = (in_cell(f"{lid} {TRUNK}") for lid in LIDS)
    sheet.add("chest", [shut], "chest", [CHEST_FOOT], words={"actor": True})
    first = sheet.add("opening", opening, "opening", [CHEST_FOOT], ms=(250, 50))
    sheet.tell(first + 1, "open_chest", [CHEST_FOOT])
    sheet.add("wisp", map(wisp, range(4)), "wisp", ms=120)
    return sheet
