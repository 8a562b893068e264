"""Things made of stone and timber, lit from the upper right."""

import numpy as np

from .paint import FRAMES, Canvas, grid
from .palette import BLUE, GLOW, PLASTER, RED, STONE, WOOD, Pixels

WINDOW = """
.#########. #2XXY2XYY2# #2XYZ2YZY2# #2WXY2XYX2# #222222222# #2WXX2XXW2# #2VWW2WWV2#
.dpedLdqed. cqcdpcdLcpc .133333331. .#1111111#.
"""
DOOR = """
...kkllkk... .kkj####jkk. .j##3333##j. k#23#XY#32#k j#23#WX#32#j k#233##332#k j#23233232#j
j#11111111#j k#23233232#k j#232332X2#j j#23233232#j k#23233232#k j#11111111#j j#23233232#j
k#12122121#k illllllllkki hiiiiiiiiiih
"""
ATTIC = "..222.. .2XYY2. 2XY2ZY2 2222222 2WX2XX2 .2WWW2. ..222.."


def masonry(c: Canvas, length: int = 7) -> Pixels:
    column = c.x + c.y // 4 % 2 * 4
    joint = (c.y % 4 == 3) | (column % length == 0)
    return np.where(joint, 1, 2 + ((column // length + c.y // 4) % 3 > 0)).astype(np.uint8)


def cottage(width: int, tiles: Pixels, door: int, windows: tuple[int, ...]) -> list[Pixels]:
    """`door` and `windows` are the x of their centres."""
    c = Canvas(width, 96)
    wall = c.box(5, 68, width - 10, 27)
    c.fill(wall, PLASTER, 4 - (c.y < 75) - (c.y < 73))
    c.fill(wall & ((abs(c.x - (width - 1) / 2) > width / 2 - 7) | (c.y == 87)), WOOD, 2)
    c.fill(wall & (c.y > 87), STONE, masonry(c) + 1)
    inset = width / 2 - 1 - (70 - c.y) * 0.2 - abs(c.x - (width - 1) / 2)
    row, v = np.divmod(c.y - 41, 5)
    shingle, u = np.divmod(c.x + row % 2 * 3, 6)
    roof = (c.y > 40) & (c.y < 71) & (inset > 0)
    worn = (shingle * 7 + row * 5) % 9
    tone = 3.9 - row * 0.3 + c.x / width * 0.9 + (worn == 0) * 0.8 - (worn == 4) * 0.6
    seam = (v == 4) | ((v == 3) & ((u == 0) | (u == 5))) | ((u == 0) & (v > 0))
    c.fill(roof, tiles, tone - seam * 1.1)
    c.fill(roof & (inset < 2), tiles, 2 + (c.x > width / 2) * 2)
    c.fill(roof & (c.y < 44), tiles, np.where(c.y == 43, 2, 5 - (c.x % 6 == 0) - (c.y == 42)))
    c.fill(roof & (c.y == 70), tiles, 1)
    away = abs(c.x - door + 0.5)
    peak = c.y - 52 - away * 1.1
    c.fill((away < 17) & (peak > -7) & (c.y > 47) & roof & (c.x < door), tiles, 1 + (c.y % 3 > 0))
    c.fill((away < 17) & (peak > -7) & (c.y > 47) & roof & (c.x >= door), tiles, 3 + (c.y % 3 > 0))
    gable = (away < 13) & (peak > 0) & (c.y < 78)
    c.fill(gable, PLASTER, 2 + (peak > 5) + (peak > 7))
    c.fill(gable & (c.y > 72) & (c.y < 75), WOOD, 76 - c.y)
    c.fill((away < 17) & (peak > -1) & (peak < 3), WOOD, np.where(peak < 1.5, 4 + (c.x > door), 1))
    c.stamp(grid(ATTIC), door - 4, 63)
    c.stamp(grid(DOOR), door - 6, 78)
    for x in windows:
        c.fill(c.box(x - 7, 76, 15, 7), tiles, 2 + c.y % 2)
        c.stamp(grid(WINDOW), x - 5, 75)
    flue = width - 19
    c.fill(c.box(flue - 2, 44, 9, 7), tiles, 1)
    c.fill(c.box(flue, 35, 8, 14), STONE, masonry(c) + (c.x > flue + 4))
    c.fill(c.box(flue - 1, 33, 10, 3), STONE, 5 - (c.y - 33) * 1.5)
    c.outline(WOOD)
    return [smoking(c.pixels, flue + 4, 31, frame / 8) for frame in range(8)]


def smoking(house: Pixels, x: int, y: int, turn: float) -> Pixels:
    c = Canvas(house.shape[1], house.shape[0])
    for puff in (3, 2, 1, 0):
        age = (puff + turn) / 4
        r = 1.6 + age * 3.6
        ball = c.oval(x + np.sin(age * 6) * 2 + age * 7, y - age * 25, r, r * 0.85) < 1
        c.fill(ball, PLASTER, 5 - (c.y > y - age * 25))
        c.pixels[ball, 3] = 240 - int(age * 6) * 36
    c.stamp(house, 0, 0)
    return c.pixels


def lighthouse() -> list[Pixels]:
    frames = []
    for frame in range(FRAMES):
        c = Canvas(48, 112)
        side = (c.x - 23.5) / (8 + (c.y - 44) * 0.09)
        curve = c.y + side**2 * 2.5
        light = 3.9 - abs(side - 0.45) * 1.7 + (side > 0.8)
        tower = (abs(side) < 1) & (c.y > 42) & (curve < 110.5)
        c.fill(tower, PLASTER, light + 1.2 - (curve < 50))
        c.fill(tower & ((curve - 42) // 12 % 2 == 1), RED, light + 0.4)
        c.fill(tower & (curve > 100), STONE, masonry(c) + (side > 0))
        c.fill(c.oval(24, 42, 13, 4) < 1, STONE, 4 - (c.y > 42) * 2)
        c.fill(c.box(17, 27, 14, 14), GLOW, 6.6 + frame % 2 * 0.5 - c.oval(24, 33, 2.6, 3))
        c.fill(c.box(17, 27, 14, 14) & np.isin(c.x, (20, 27)), GLOW, 1)
        c.fill(c.box(12, 37, 24, 5) & ((c.y == 37) | (abs(c.x - 23.5) % 4 > 3)), BLUE, 1)
        c.fill((c.y < 27) & (abs(c.x - 23.5) < (c.y - 16) * 1.05), RED, 3 + side * 0.9)
        c.stamp(grid(DOOR), 18, 94)
        for y in (56, 77):
            c.stamp(grid(".##. #XY# #XY# #WX# #WW# lkkl"), 22, y)
        c.outline(WOOD)
        c.fill(c.box(23, 6, 1, 11), WOOD, 1)
        wave = np.sin(c.x * 0.7 - frame * np.pi / 2) * (c.x - 23) / 8
        c.fill((c.x > 23) & (abs(c.y - 8 - wave) < (36 - c.x) / 4.5), GLOW, 2.5 + wave)
        frames.append(c.pixels)
    return frames


def well() -> Pixels:
    c = Canvas(32, 32)
    c.fill((c.oval(16, 26, 11, 5) < 1) | c.box(5, 21, 22, 5), STONE, masonry(c) + (c.x > 17))
    c.fill(c.oval(16, 21, 11, 4.5) < 1, STONE, 5 - (c.x % 5 == 0))
    c.fill(c.oval(16, 21, 7.5, 2.6) < 1, BLUE, (c.y - 19) * 0.9)
    for x in (6, 24):
        c.fill(c.box(x, 9, 2, 13), WOOD, 2 + c.x % 2)
    roof = (c.y > 1) & (c.y < 11) & (abs(c.x - 15.5) < 9 + c.y / 2)
    c.fill(roof, RED, 4.9 - c.y / 4 - (c.y % 3 == 1) - ((c.x + c.y // 3 * 2) % 4 == 0))
    c.stamp(grid(".5.. .5.. 3443 2332"), 14, 11)
    return c.outline(WOOD)


def pillar() -> Pixels:
    c = Canvas(16, 48)
    light = 4.6 - abs(c.x - 9.5) * 0.42
    c.fill(c.box(3, 8, 10, 34), STONE, light - (c.y % 9 == 6) - (c.y < 14))
    c.fill(c.box(1, 3, 14, 8) | c.box(1, 41, 14, 6), STONE, light + (c.y == 41) - (c.y == 46))
    c.fill(c.box(1, 3, 14, 4), STONE, 5)
    return c.outline(STONE)


def rail() -> Pixels:
    c = Canvas(64, 32)
    arch = c.y - np.round(12 + ((c.x - 31.5) / 15) ** 2)
    c.fill((arch >= 0) & (arch < 3) & (abs(c.x - 31.5) < 30), WOOD, 5 - arch * 1.4)
    for x in (1, 16, 30, 45, 60):
        c.fill(c.box(x, 0, 3, 21) & (arch > -3), WOOD, 2 + c.x - x + (arch < -1))
    return np.roll(c.outline(WOOD), 10, 0)


def boat(bob: int) -> Pixels:
    c = Canvas(48, 48)
    c.fill((c.oval(24, 35, 21, 10) < 1) & (c.y > 34), BLUE, np.where(c.y % 3, 3, 2) + (c.x > 30))
    c.fill(c.oval(24, 35, 21, 5) < 1, WOOD, 5)
    c.fill(c.oval(24, 35, 18, 3.4) < 1, WOOD, 2 + (c.x % 12 < 3) * 2)
    c.fill(c.box(26, 3, 2, 33), WOOD, 2 + c.x % 2)
    sail = (c.y < 29) & (c.x < 26) & (c.oval(32, 31, 24, 28) < 1)
    c.fill(sail, PLASTER, 2.4 + c.x / 9)
    c.fill(sail & (c.y // 4 == 5), RED, 2 + c.x / 11)
    c.fill((c.y < 30) & (c.x > 28) & (c.x - 28 < (c.y - 7) * 0.6), PLASTER, 4)
    return np.roll(c.outline(WOOD), bob, 0)
