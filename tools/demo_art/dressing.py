"""Puts props on the ground, and paints what follows from them: shade, light and litter."""

from random import Random
from typing import NamedTuple

import numpy as np

from . import layout as at
from . import sprites
from .ground import Ground, coverage
from .paint import FRAMES, TILE, Canvas, below, dice, distance, grid, points, shift
from .palette import BLOSSOM, BLUE, GLOW, LAMPLIGHT, PLASTER, RED, SHADE, THATCH, WOOD, Pixels
from .props import Prop


class Placed(NamedTuple):
    name: str
    column: int
    row: int
    mirrored: bool


def place(ground: Ground, props: dict[str, Prop]) -> list[Placed]:
    """The props of the layout, then woods that thicken away from the village."""
    placed = [
        Placed(name.lstrip("-"), column, row, name.startswith("-"))
        for name, cells in at.PROPS.items()
        for column, row in points(cells)
    ]
    free, rng = coverage(ground.lawn & ~ground.summit) == 1, Random(3)
    for column, row in points(at.GEMS):
        free[row - 1 : row + 4, column - 2 : column + 3] = False
    for name, column, row, _ in placed:
        right = column + props[name].frames[0].shape[1] // TILE
        free[max(row - 2, 0) : row + 3, max(column - 1, 0) : right + 1] = False
    for row, column in np.argwhere(free[:, 1:]).tolist():
        wildness = np.hypot((column - 32) / 30, (row - 19) / 22) - 0.5
        if free[max(row - 1, 0) : row + 1, column + 1].all() and rng.random() < wildness:
            names = ["pine"] * 4 + ["oak"] * 4 + ["maple", "bush"]
            placed.append(Placed(names[int(rng.random() * 10)], column, row, rng.random() < 0.25))
            free[row, column : column + 3] = free[row + 1 : row + 2, column + 1] = False
    return placed


def shadows(ground: Ground, props: dict[str, Prop], placed: list[Placed]) -> Pixels:
    c = Canvas(at.WIDTH, at.HEIGHT)
    shade = (below(ground.cliff & ~ground.fall) < 10) & ~ground.cliff & ~ground.built
    shade |= shift(ground.built, -3, 9) & ground.water & ~ground.built
    shade |= shift(c.box(*at.ROPE_BRIDGE), -9, 30) & (ground.beach | ground.water)
    for name, column, row, mirrored in placed:
        picture = props[name].frames[0][:, :: -1 if mirrored else 1]
        ys, xs = np.nonzero(picture[..., 3] == 255)
        # The low sun is behind the village, so silhouettes fall towards the viewer.
        rise = ys.max() - ys
        foot = (row + 1) * TILE - len(picture) + ys.max() - 2
        x, y = column * TILE + xs - rise // 4, foot + rise // 4
        shade[y.clip(0, at.HEIGHT - 1), x.clip(0, at.WIDTH - 1)] = True
    c.pixels[shade & (ground.canvas.filled | ground.water)] = (*SHADE[:3], 105)
    return c.pixels


def lights(props: dict[str, Prop], placed: list[Placed]) -> list[Pixels]:
    c, frames = Canvas(at.WIDTH, at.HEIGHT), []
    for flicker in (1, 1.07):
        bands = np.zeros(c.x.shape)
        for name, column, row, mirrored in placed:
            height, width, _ = props[name].frames[0].shape
            grow = 1 if props[name].kind == "house" else flicker
            for x, y, rx, ry in props[name].glows:
                x, y = column * TILE + (width - x if mirrored else x), (row + 1) * TILE - height + y
                bands = np.maximum(bands, np.ceil(4 - c.oval(x, y, rx * grow, ry * grow) * 4))
        glow = np.array([(*LAMPLIGHT[:3], alpha) for alpha in (0, 20, 42, 68, 92)], np.uint8)
        frames += [glow[bands.astype(int)]] * 2
    return frames


def detail(ground: Ground) -> Pixels:
    c, rng = Canvas(at.WIDTH, at.HEIGHT), Random(8)

    def scatter(*kinds: str) -> Pixels:
        cell = Canvas(TILE, TILE)
        for kind, (x, y) in zip(kinds, points("1,1 8,8 9,0 1,9"), strict=False):
            cell.stamp(grid(kind), x + int(rng.random() * 3), y + int(rng.random() * 2))
        return cell.pixels

    tufts = [scatter(a, b) for a in sprites.TUFTS for b in sprites.TUFTS[::2]]
    tufts += [scatter(sprites.TUFTS[1], sprites.PEBBLE)]
    beds = [[scatter(*[flower] * n) for n in (1, 2, 3)] for flower in sprites.FLOWERS]
    crops = [scatter(crop, crop) for crop in (sprites.CABBAGE, sprites.PUMPKIN)]
    lawn, gardens = coverage(ground.lawn), coverage(ground.gardens)
    pond = coverage(ground.water & ground.grass & (distance(ground.fall | ground.built, 14) > 13))
    meadow = dice(22, 22, 6)
    for row, column in np.ndindex(lawn.shape):
        patch, luck = meadow[row // 2, (column + row % 2) // 3], rng.random()
        if gardens[row, column]:
            choices = [crops[row % 2]]
        elif lawn[row, column] > 0.93 and luck < 0.65:
            choices = beds[int(patch * 97) % 4] if patch > 0.6 else tufts
        elif pond[row, column] > 0.9 and luck < 0.14:
            choices = [sprites.in_cell(sprites.LILY)]
        elif pond[row, column] > 0.1 and lawn[row, column] > 0.4:
            choices = [sprites.in_cell(sprites.REEDS)]
        else:
            continue
        picture = choices[int(rng.random() * len(choices))]
        c.stamp(picture[:, :: 1 if rng.random() < 0.8 else -1], column * TILE, row * TILE)
    return c.pixels


def rope_bridge() -> Pixels:
    """Gaps between the planks show whoever is underneath."""
    c, (x, y, w, h) = Canvas(at.WIDTH, at.HEIGHT), at.ROPE_BRIDGE
    plank, row = np.divmod(c.y - y, 8)
    inset = 3 + plank % 2 + (c.x > x + w // 2) * (plank % 4 == 0)
    deck = c.box(x, y, w, h) & (abs(c.x - x - (w - 1) / 2) < w / 2 - inset) & (row < 7)
    c.fill(deck, WOOD, np.array([5, 4, 4, 4, 4, 3, 1, 0])[row] - (plank % 4 == 2) * (row < 6))
    for side in (x + 1, x + w - 5):
        c.fill(c.box(side, y, 4, h), WOOD, 0)
        c.fill(c.box(side + 1, y, 2, h), THATCH, 3 + (c.x + c.y) % 4 // 2 * 2)
        for top in (y, y + h - 9):
            c.stamp(grid(sprites.PILE), max(side - 1, x), top)
    return c.pixels


def overhead(frame: int) -> Pixels:
    c = Canvas(at.WIDTH, at.HEIGHT)
    left, right, y = at.BUNTING
    sag = np.round(y + 12 - 48 * ((c.x - left) / (right - left) - 0.5) ** 2).astype(int)
    c.fill((c.y == sag) & (c.x >= left) & (c.x < right), WOOD, 1)
    for n, x in enumerate(range(left + 7, right - 4, 8)):
        down = c.y - sag[0, x]
        lean = (0, 1, 0, -1)[(frame + n) % FRAMES] * down / 6
        flag = (down > 0) & (abs(c.x - x - lean) < 3.2 - down / 2.2)
        c.fill(flag, (RED, GLOW, BLUE, PLASTER, BLOSSOM)[n % 5], 3 + (n % 5 == 3) * 2)
    for n, (column, row) in enumerate(points(at.GULLS)):
        wings = sprites.GULL[(0, 1, 2, 1)[(frame + n) % FRAMES]]
        c.stamp(sprites.in_cell(wings), column * TILE, row * TILE)
    return c.pixels
