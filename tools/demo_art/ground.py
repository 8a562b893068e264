"""The land and water as one picture per frame. Textures repeat on the grid, so tiles recur."""

from itertools import product

import numpy as np
from PIL import Image

from . import layout as at
from .paint import FRAMES, TILE, Canvas, Field, below, dice, distance, grid, shift, stones
from .palette import COBBLE, GRASS, ROCK, SAND, SHALLOWS, STONE, WATER, WOOD, Pixels
from .sprites import PILE


class Ground:
    def __init__(self) -> None:
        c = self.canvas = Canvas(at.WIDTH, at.HEIGHT)
        self.blades = c.repeat(np.array([[0, 1, 3, 1, 0, 2, 1, 0, 0, 2, 3, 2, 0, 1, 2, 0]]))
        terrace, plateau = c.shape(at.TERRACE), c.shape(at.PLATEAU)
        land, south = terrace | plateau, c.y > at.HEIGHT // 2
        rubble = c.repeat(stones(32, 3, 3, 2)[0])
        height = at.CLIFF + (rubble * 6).astype(int)
        upper = ~terrace & (
            (below(terrace) < height) | (~plateau & ~south & (c.x < 419 + rubble * 7))
        )
        upper &= below(terrace) < 120
        self.drop = np.where(south, below(plateau), below(terrace))
        self.cliff = upper | (~land & south & (self.drop < height))
        self.rim = ~land & ~self.cliff & (distance(land, 8) < 2 + rubble * 5)
        self.rim |= ~terrace & ~self.cliff & (distance(terrace, 4) < 3)
        self.grass = land & ~self.cliff & ~self.rim
        self._raise_rock(rubble)
        shore = ~land & south & ~(self.cliff | self.rim | self.summit)
        self.beach = shore & c.shape(at.BEACH)
        river = c.shape(at.RIVER, 32)
        self.fall = river & self.cliff
        self.water = (shore & ~self.beach) | (self.grass & (river | c.shape(at.POOL) & ~terrace))
        self.path = np.any([c.shape(path, 20) for path in at.PATHS], 0) & self.grass
        works = at.BRIDGE, at.PIER, at.BRIDGE_STEPS, *at.STAIRS
        self.built = np.any([c.box(*box) for box in works], 0)
        self.gardens = np.any([c.box(*box) for box in at.GARDENS], 0)
        self.square = c.oval(*at.SQUARE) < 1
        self._paint_grass()
        self._paint_paths()
        self._paint_cliffs()
        self.lawn = self.grass & ~(self.water | self.path | self.square | self.gardens | self.built)

    def obstacles(self) -> dict[str, Field]:
        """Where feet cannot go, by class."""
        rock = ~(self.grass | self.beach | self.water)
        # Growing and then shrinking closes the nicks that would catch a foot.
        rock = distance(distance(rock, 5) > 4, 5) > 3
        wet = distance(self.water, 3) < 3
        return {"solid": rock & ~self.built & ~self.summit, "water": wet & ~self.built}

    def frame(self, frame: int) -> Pixels:
        c = Canvas(at.WIDTH, at.HEIGHT)
        c.pixels[:] = self.canvas.pixels
        self._paint_shallows(c, frame)
        self._paint_works(c)
        return c.pixels

    def open_water(self, frame: int) -> Pixels:
        """Whole cells of waves. Shores lie over them, so they need no frames of their own."""
        c = Canvas(at.WIDTH, at.HEIGHT)
        luck, _, dx, dy = (c.repeat(f) for f in stones(64, 3, 6, 7))
        life = (luck * 5 + frame / FRAMES) % 1
        crest = (abs(dy + dx * dx * 1.6) < 0.05) & (abs(dx) < 0.33 - abs(life - 0.5) * 0.6)
        wet = (coverage(self.water) > 0).repeat(TILE, 0).repeat(TILE, 1)
        c.fill(wet, WATER, 1 - shift(crest, 1, 1) * (luck < 0.3))
        c.fill(wet & crest, WATER, 2 + (luck > 0.5))
        return c.pixels

    def _raise_rock(self, rubble: Field) -> None:
        c = self.canvas
        self.summit = c.shape(at.GULL_ROCK)
        drop = below(self.summit)
        face = ~self.summit & (drop < at.ROCK_HEIGHT + rubble * 6)
        self.drop = np.where(face, drop, self.drop)
        self.cliff |= face
        self.rim |= ~self.summit & ~face & (distance(self.summit, 4) < 3)
        self.grass |= self.summit

    def _paint_grass(self) -> None:
        c = self.canvas
        # Patches are decided at cell corners, so a few dozen tiles draw them all.
        coarse = Image.fromarray(dice(22, 18, 5).astype(np.float32)).resize((65, 45))
        corners = np.digitize(np.array(coarse), (0.3, 0.66))
        (row, v), (column, u) = np.divmod(c.y, TILE), np.divmod(c.x, TILE)
        north, south = (
            corners[r, column] * (TILE - u) + corners[r, column + 1] * u for r in (row, row + 1)
        )
        level = (north * (TILE - v) + south * v) / TILE**2
        luck, _, dx, dy = (c.repeat(f) for f in stones(16, 4, 4, 3))
        c.fill(self.grass, GRASS, 2.5 + level + (luck - 0.5) * 0.6 + (abs(dx) - dy - 0.25) * 0.25)
        c.fill(self.grass & (distance(~self.grass, 4) <= 1 + self.blades // 2), GRASS, 5)
        c.fill(self.grass & (below(self.cliff) <= 2 + self.blades), GRASS, 1)

    def _paint_paths(self) -> None:
        c = self.canvas
        fringe = c.repeat(stones(16, 5, 5, 8)[0]) * 3
        dirt = distance(~(self.path | self.square | self.gardens), 5) > fringe
        luck, _, dx, dy = (c.repeat(f) for f in stones(32, 5, 6, 4))
        pebble = (np.hypot(dx, dy) < 0.25) & (luck > 0.74)
        grit = 1.0 * pebble - (shift(pebble, 0, 1) & ~pebble)
        c.fill(self.grass & (distance(dirt, 2) == 1), GRASS, 2)
        c.fill(dirt, SAND, 3 + (distance(~dirt, 6) > 2 + fringe) + grit - (below(~dirt) == 1))
        c.fill(dirt & self.gardens, SAND, c.repeat(np.array([[2, 2, 1, 1, 1, 1, 0, 1]]).T))
        wet = distance(self.water, 8)
        c.fill(self.beach, SAND, np.minimum(4 + grit, 2 + wet // 3))
        luck, gap, dx, dy = (c.repeat(f) for f in stones(32, 4, 6, 6))
        x, y, rx, ry = at.SQUARE
        # Testing each stone's centre keeps the stones at the edge whole.
        paved = np.hypot((c.x - dx * 8 - x) / rx, (c.y - dy * 16 / 3 - y) / ry) < 0.72 + luck / 4
        c.fill(paved, COBBLE, np.where(gap < 0.15, 0, 1.4 + luck + (dy < -0.2) * 0.9))
        bank = self.grass & ~self.water & (wet < 2 + fringe)
        c.fill(bank, GRASS, 2)
        c.fill(bank & (wet < 2), GRASS, 0)
        ledge = below(self.grass & ~self.water)
        earth = self.water & self.grass & (ledge < 5)
        c.fill(earth, ROCK, 3 - ledge // 2 + (self.blades > 1))
        self.water &= ~earth

    def _paint_cliffs(self) -> None:
        c = self.canvas
        luck, gap, dx, dy = (c.repeat(f) for f in stones(64, 5, 4, 11))
        facet = 2.7 + luck * 0.9 + (dx > 0.12) * 0.7 - (dx < -0.25) * 0.6 + (dy < -0.26) * 1.1
        facet -= (c.y + (luck * 40).astype(int) + c.x // 5 % 2) % 8 == 0
        dusk = np.minimum(self.drop - dy * 16, at.CLIFF) // 12 * 0.4
        c.fill(self.cliff, ROCK, np.where(gap < 0.1, 1.7, facet + 0.3) - dusk)
        c.fill(self.rim, ROCK, np.where(gap < 0.1, 2, facet + 0.6))
        rock = self.cliff | self.rim
        c.fill(rock & (distance(~rock & ~shift(self.grass, 0, 1), 2) == 1), ROCK, 1)
        moss = c.repeat(stones(32, 7, 2, 9)[0]) ** 4 * 9
        hang = 2 + self.blades + moss
        c.fill(self.cliff & (self.drop <= hang + 2), ROCK, 1)
        c.fill(self.cliff & (self.drop <= hang), GRASS, 3.6 - 2.4 * self.drop / hang)

    def _paint_shallows(self, c: Canvas, frame: int) -> None:
        turn, wet = frame / FRAMES, self.water | self.fall
        depth = distance(~wet, 22)
        luck, gap, _, _ = (c.repeat(f) for f in stones(32, 2, 6, 7))
        c.fill(self.water, SHALLOWS, np.digitize(depth + luck * 3, (7, 13, 21)))
        c.fill(self.water & (depth == 3) & (gap > 0.35), WATER, 4)
        c.fill(self.water & (depth == 1), WATER, 4 + (luck > 0.7))
        c.fill(self.water & (distance(self.beach, 5) <= (1, 2, 4, 3)[frame]), WATER, 5)
        lanes = c.repeat(dice(16, 1, 12).repeat(2, 1))
        streak = (c.y / 32 - turn + lanes * 2 + c.x // 2 * 0.375) % 1
        sheet = 2.3 + lanes * 1.2 + streak**2 * 2.2 + (self.drop < 4 + lanes * 4) - (depth < 3)
        c.fill(self.fall, WATER, sheet + (self.drop < 3))
        foot = self.fall & shift(self.water, 0, -1)
        churn = distance(foot, 20)
        c.fill(self.water & ((churn - frame * 2) % 8 == 0) & (churn < 19) & (gap > 0.14), WATER, 4)
        _, _, dx, dy = (c.repeat(f) for f in stones(32, 6, 6, 13, turn))
        foam = churn + np.hypot(dx, dy) * 9
        c.fill((wet | (churn < 4)) & (foam < 11), WATER, 5 - (foam > 8.5) - (dy > 0.38))

    def _paint_works(self, c: Canvas) -> None:
        for x, y, w, h in (*at.STAIRS, at.BRIDGE_STEPS):
            c.fill(c.box(x, y, w, h), STONE, np.array([5, 4, 4, 2, 2, 1])[(c.y - y) % 6])
            for side in (x - 2, x + w - 2):
                c.fill(c.box(side, y - 1, 4, h + 2), STONE, 1)
                c.fill(c.box(side + 1, y, 2, h), STONE, 4 - (c.y % 8 == 0) * 2)
        arch = np.round(4 - ((c.x - at.BRIDGE[0] - 31.5) / 15) ** 2)
        for (x, y, w, h), along, rise in ((at.BRIDGE, c.x, arch), (at.PIER, c.y, 0)):
            planks = np.array([4, 4, 4, 2, 4, 3, 3, 2, 4, 4, 4, 3, 3, 4, 4, 2])[along % 16]
            span, down = (c.x >= x) & (c.x < x + w), c.y + rise - y
            c.fill(span & (down >= 0) & (down < h + 4), WOOD, h + 3.5 - down)
            c.fill(span & (down >= 0) & (down < h), WOOD, planks)
        x, y, w, h = at.PIER
        for left, top in product((x - 2, x + w - 3), range(y + 8, y + h, 32)):
            c.stamp(grid(PILE), left, top)


def coverage(mask: Field) -> Field:
    return np.asarray(mask.reshape(-1, TILE, mask.shape[1] // TILE, TILE).mean((1, 3)))
