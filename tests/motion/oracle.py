"""The kernel's rules, slowly, on an array with a word of flags for every pixel."""

import heapq
import itertools
import math

import numpy as np

import tilewright as tw
from tilewright.kernel.space import Flag
from tilewright.model.objects import ObjectLayer
from tilewright.model.placement import nearest
from tilewright.motion.colliders import ColliderBuilder

MARGIN = 100
SOLID, SOLID_UPPER, WATER = map(int, (Flag.SOLID, Flag.SOLID_UPPER, Flag.WATER))
ONE_WAY, SLANTED, PASSABLE = map(int, (Flag.ONE_WAY, Flag.SLANTED, Flag.PASSABLE))
UPPER, STAIRS, EDGE = map(int, (Flag.UPPER_GROUND, Flag.STAIRS, Flag.EDGE_SIDE))
DECK, DECK_X, DECK_Y = map(int, (Flag.DECK, Flag.DECK_X, Flag.DECK_Y))


class Pixels:
    """A map as it is now, for a body that is seen from above and does not swim."""

    def __init__(self, tilemap):
        self.tilemap, self.rect = tilemap, tilemap.rect.grown(MARGIN, MARGIN)
        self.flags = np.full(self.rect.size[::-1], EDGE, np.uint32)
        self.flags[MARGIN:-MARGIN, MARGIN:-MARGIN] = 0
        self.costs = np.ones(self.flags.shape)
        for layer in tilemap.cell_layers:
            builder, (dx, dy) = (
                self._builder(layer.content_traits),
                map(nearest, layer.total_offset),
            )
            for row, column in np.argwhere(layer.cells).tolist():
                cell = layer.origin[0] + column, layer.origin[1] + row
                x, y = layer.grid.anchor(*cell)
                self._paint(builder.of_cell(*layer.meaning_of(layer.raw(*cell))), x + dx, y + dy)
        for layer in tilemap.layers.of(ObjectLayer):
            for thing in layer:
                x, y = map(math.floor, thing.position)
                self._paint(self._builder(layer.content_traits).of_object(thing, (x, y)), x, y)
        if tilemap.grid.orientation != "orthogonal":
            rim = self._builder(tw.Traits()).whole_cell(Flag.EDGE_SIDE)
            for cell in set(cells_of(tilemap.area.grown(2, 2))) - set(cells_of(tilemap.area)):
                self._paint(rim, *tilemap.grid.anchor(*cell))

        def has(flags):
            return self.flags & flags != 0

        wall = has(SOLID | WATER) & ~has(PASSABLE)
        lower = wall | (has(UPPER) & ~has(STAIRS | DECK))
        upper = has(SOLID_UPPER) | (~has(DECK) & (wall | ~has(UPPER | STAIRS)))
        self.blocked = [lower | has(EDGE), upper | has(EDGE)]
        opaque = has(SOLID) & ~has(PASSABLE)
        self.opaque = [opaque, has(SOLID_UPPER) | (opaque & ~has(DECK))]

    def _builder(self, marks):
        return ColliderBuilder(self.tilemap.grid, marks, self.tilemap.limits, self.tilemap.place)

    def _paint(self, spans, x, y):
        for (left, top, right, bottom), flags, cost in spans.tolist():
            part = self.window(x + left, y + top, right - left, bottom - top)
            self.flags[part] |= flags
            if cost:
                self.costs[part] = cost

    def window(self, x, y, width=1, height=1):
        x, y = x - self.rect.x, y - self.rect.y
        return slice(max(y, 0), max(y + height, 0)), slice(max(x, 0), max(x + width, 0))

    def fits(self, box, plane):
        return not self.blocked[plane][self.window(*box)].any()

    def _ahead(self, box, dx, dy):
        x, y, width, height = box
        if dx:
            return x + width if dx > 0 else x - 1, y, 1, height
        return x, y + height if dy > 0 else y - 1, width, 1

    def _stopped(self, box, plane, dx, dy):
        x, y, width, height = ahead = self._ahead(box, dx, dy)
        if not self.fits(ahead, plane):
            return True
        entered = self.flags[self.window(*ahead)].ravel().tolist()
        left = self.flags[self.window(x - dx, y - dy, width, height)].ravel().tolist()
        along = DECK_X if dx else DECK_Y
        for new, old in zip(entered, left, strict=True):
            if dy > 0 and new & ONE_WAY:
                return True
            if bool(new & DECK) != bool(old & DECK):
                deck, beside = (new & DECK, old) if new & DECK else (old & DECK, new)
                if not deck & along if plane else deck == along or beside & STAIRS:
                    return True
        return False

    def step(self, box, plane, dx, dy):
        """The box and plane after one pixel, or `None`."""
        moved = box[0] + dx, box[1] + dy, *box[2:]
        if not self._stopped(box, plane, dx, dy):
            return moved, plane
        under = np.bitwise_or.reduce(self.flags[self.window(*box)], axis=None)
        changes = under & (STAIRS | DECK) == STAIRS and self.fits(moved, 1 - plane)
        return (moved, 1 - plane) if changes and not self._stopped(box, 1 - plane, dx, dy) else None

    def line(self, box, plane, dx, dy):
        at = box, plane
        for step in steps_of(dx, dy):
            if not (at := self.step(*at, *step)):
                return None
        return at

    def move(self, box, plane, dx, dy, slide, ease):
        at = tuple(box), plane
        for step in steps_of(dx, dy):
            drift = dy if step[0] else dx
            at = self.step(*at, *step) or self._sidestep(at, step, drift, slide, ease) or at
        return at

    def _sidestep(self, at, step, drift, slide, ease):
        slanted = (self.flags[self.window(*self._ahead(at[0], *step))] & SLANTED).any()
        limit, ways = max(slide if slanted else 0, 0 if drift else ease), {}
        for sign in [sign for sign in (-1, 1) if sign * drift >= 0]:
            side, trial = (0, sign) if step[0] else (sign, 0), at
            for far in range(limit):
                trial = trial and self.step(*trial, *side)
                if trial and self.step(*trial, *step):
                    ways[far] = None if far in ways else side  # A tie has no better side.
                    break
        return ways and ways[min(ways)] and self.step(*at, *ways[min(ways)])

    def hit(self, start, end, plane):
        """The share of the way at which a ray first enters an opaque pixel; 1 if it does not."""
        shares = {0, 1}
        for a, b in zip(start, end, strict=True):
            lines = range(math.ceil(min(a, b)), math.ceil(max(a, b)))
            shares.update((line - a) / (b - a) for line in lines)
        for enter, leave in itertools.pairwise(sorted(shares)):
            x, y = (a + (b - a) * (enter + leave) / 2 for a, b in zip(start, end, strict=True))
            if self.opaque[plane][self.window(math.floor(x), math.floor(y))].any():
                return enter
        return 1


def steps_of(dx, dy):
    total = abs(dx) + abs(dy)
    along_x = [(2 * done * abs(dx) + total) // (2 * total or 1) for done in range(total + 1)]
    across, down = (1 if dx > 0 else -1, 0), (0, 1 if dy > 0 else -1)
    return [across if after > before else down for before, after in itertools.pairwise(along_x)]


def cells_of(area):
    return list(itertools.product(range(area.left, area.right), range(area.top, area.bottom)))


class Ways:
    """Every step between (cell, plane) for a box. Neighbours are found from the cells' corners."""

    def __init__(self, pixels, size, diagonal):
        self.pixels, self.size, self.grid = pixels, size, pixels.tilemap.grid
        self.cells = cells_of(pixels.tilemap.area)
        self.nodes = [(c, p) for c in self.cells for p in (0, 1) if pixels.fits(self.box(c), p)]
        self._corners = {cell: set(self.grid.outline(*cell)) for cell in self.cells}
        self._standing = set(self.nodes)
        straights = {node: self._reached(node, self._sharing(node[0], 2)) for node in self.nodes}
        self.steps = {
            node: {to: self._cost(to) for to in reached} for node, reached in straights.items()
        }
        for node in self.nodes if diagonal else ():
            round_about = [far[0] for near in straights[node] for far in straights[near]]
            both_ways = [c for c in self._sharing(node[0], 1) if round_about.count(c) == 2]
            for to in self._reached(node, both_ways):
                self.steps[node][to] = self._cost(to) * math.sqrt(2)

    def box(self, cell):
        (x, y), (width, height) = self.grid.center(*cell), self.size
        return math.floor(x - width / 2), math.floor(y - height / 2), width, height

    def _sharing(self, cell, corners):
        return [c for c in self.cells if len(self._corners[c] & self._corners[cell]) == corners]

    def _reached(self, node, cells):
        box, found = self.box(node[0]), []
        for cell in cells:
            x, y, *_ = self.box(cell)
            end = self.pixels.line(box, node[1], x - box[0], y - box[1])
            found += [(cell, end[1])] if end and (cell, end[1]) in self._standing else []
        return found

    def _cost(self, node):
        x, y, width, height = self.box(node[0])
        return self.pixels.costs[self.pixels.window(x + width // 2, y + height // 2)].item()

    def distances_from(self, start):
        """By cell, on whichever plane is nearer."""
        settled, waiting, by_cell = set(), [(0, start)], {}
        while waiting:
            distance, node = heapq.heappop(waiting)
            if node not in settled:
                settled.add(node)
                by_cell.setdefault(node[0], distance)
                for to, length in self.steps[node].items():
                    heapq.heappush(waiting, (distance + length, to))
        return by_cell
