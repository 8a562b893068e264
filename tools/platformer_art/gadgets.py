"""The tiles that do something."""

import numpy as np

from ..demo_art.paint import TILE, Canvas, grid, stones
from ..demo_art.palette import GLOW, RED, SAND, STONE, WATER, WOOD, Pixels
from ..demo_art.tilesets import Sheet
from ..demo_art.treasures import add_gem

PLANK = """
################ 5555555455555554 4444444244434442 3334333233333332 2222222122222221
################ ......#23#...... .......##.......
"""
CRUMBLE_MS = 220, 220, 70, 70, 2000  # Two frames that bear weight, two of falling, and the gap.


def block(age: int) -> Pixels:
    whole, c = Canvas(TILE, TILE), Canvas(TILE, TILE)
    luck, gap, _, dy = stones(TILE, 3, 3, 2)
    body = whole.oval(8, 3, 9.5, 11) < 1
    whole.fill(body, SAND, 3.2 + luck + (dy < -0.2) - whole.y / 9)
    whole.fill(body & (whole.y < 2), SAND, 5)
    whole.fill(body & (gap < (0.1, 0.2, 0.3, 0.4, 9)[age]) & (whole.y > 1 - age), SAND, 1 - age)
    if age < 2:
        return whole.outline(WOOD)
    c.stamp(
        whole.pixels * (gap > (0.3, 0.55, 9)[age - 2])[..., None].astype(np.uint8), 0, age * 3 - 4
    )
    return c.pixels


def spring(height: int) -> Pixels:
    c, top = Canvas(TILE, TILE), TILE - height
    c.fill(c.box(4, top, 8, height) & ((c.y - top + c.x // 4) % 3 > 0), STONE, 2 + c.x / 4)
    c.fill(c.box(1, top, 14, 4), RED, 5.4 - (c.y - top))
    c.fill(c.box(6, top, 4, 4), GLOW, 5 - (c.y - top))
    c.fill(c.box(2, 14, 12, 2), STONE, 3)
    return c.outline(WOOD)


def ladder() -> Pixels:
    c = Canvas(TILE, TILE)
    c.fill(c.box(2, 0, 12, TILE) & (c.y % 8 > 0) & (c.y % 8 < 3), WOOD, 6 - c.y % 8 * 1.4)
    for x in (2, 12):
        c.fill(c.box(x, 0, 2, TILE), WOOD, 3 + c.x % 2)
    return c.outline(WOOD)


def ferry() -> Sheet:
    c, sheet = Canvas(32, 8), Sheet("ferry", 1, (32, 8))
    c.fill(c.box(1, 1, 30, 6), WOOD, 5.8 - c.y * 0.6 - (c.x % 8 == 0))
    c.fill(c.box(3, 1, 3, 6) | c.box(26, 1, 3, 6), GLOW, 4.5 - c.y / 2)
    sheet.add("ferry", [c.outline(WOOD)])
    return sheet


def gadgets() -> Sheet:
    sheet = Sheet("gadgets", 8)
    add_gem(sheet, WATER)
    crumble = {"one_way": True, "on_touch": "animate crumble"}
    sheet.add("crumbling", [block(0)], "crumbling", words=crumble)
    cracked, split = block(1), np.roll(block(1), 1, 1)
    frames = [cracked, split, *map(block, (2, 3, 4))]
    first = sheet.add("crumble", frames, "crumble", ms=CRUMBLE_MS, words={"one_way": True})
    sheet.tell(first + 1, "one_way")
    sheet.add("plank", [np.pad(grid(PLANK), ((0, 8), (0, 0), (0, 0)))], "one_way")
    sheet.add("ladder", [ladder()], "ladder")
    sheet.add("spring", [spring(9)], "spring", words={"on_enter": "launch 0 -520; animate bounce"})
    sheet.add("bounce", map(spring, (15, 12, 7)), "bounce", ms=70)
    return sheet
