"""Platform levels at random, and a crowd of clumsy players to find what can be reached in them."""

import dataclasses

import numpy as np

import tilewright as tw
from tests.motion.maps import FRAME_MS, drawn, pick

WIDTH, HEIGHT = 24, 14


def random_rows(rng):
    """Ground with pits, steps and pools, under ledges, platforms, ladders and slopes."""
    cells, x, ground = np.full((HEIGHT, WIDTH), "."), 0, HEIGHT - 2
    while x < WIDTH:
        kind, length = pick(rng, "####_~/") if x else "#", int(rng.integers(2, 5))
        if kind == "#":
            ground = int(np.clip(ground + rng.integers(-2, 3), HEIGHT - 5, HEIGHT - 1))
            cells[ground:, x : x + length] = "#"
        elif kind == "~":
            cells[ground:, x : x + length], cells[-1, x : x + length] = "~", "#"
        elif kind == "/":
            cells[ground - 1, x : x + length] = list("/" + "#" * (length - 2) + "L")[: WIDTH - x]
            cells[ground:, x : x + length] = "#"
        x += length
    for _ in range(rng.integers(6, 16)):
        x, y, length = rng.integers(1, WIDTH), rng.integers(1, HEIGHT - 4), rng.integers(1, 6)
        kind = pick(rng, "###--H|")
        if kind in "H|":
            cells[y : y + length + 1, x] = kind.replace("|", "#")
        else:
            cells[y, x : x + length] = kind
    return ["".join(row) for row in cells]


def random_platformer(rng):
    return tw.Platformer(
        speed=rng.uniform(50, 220),
        acceleration=pick(rng, [250, 500, 900, 2000, 1e5]),
        gravity=rng.uniform(400, 1800),
        jump_height=rng.uniform(20, 80),
        fall_speed=rng.uniform(200, 600),
        climb_speed=rng.uniform(30, 150),
        corner_correction=pick(rng, [0, 2, 4]),
    )


class Level:
    def __init__(self, seed):
        self.rng = rng = np.random.default_rng(seed)
        self.rows = random_rows(rng)
        self.size = pick(rng, [(10, 14), (10, 14), (6, 6), (16, 16), (13, 28), (22, 12)])
        self.controller = random_platformer(rng)
        self.scene = tw.Scene(drawn(" ".join(self.rows)), movement="platform")
        self.actor = self.spawn(self.controller)
        self.actor.move(0, 16 * HEIGHT)
        self.start = self.actor.rect.topleft

    def spawn(self, controller):
        return self.scene.spawn(at=(12, 0), size=self.size, controller=controller)

    def goals(self):
        """The cells that it has a path to."""
        cells = ((x, y) for y in range(HEIGHT) for x in range(WIDTH))
        return [cell for cell in cells if self.scene.path(self.actor, cell)]

    def stood_in_by_weaker_players(self, count=60, frames=1500):
        """The cells that random keys get to, with a slower run, a lower jump and no forgiveness."""
        usual, rng = self.controller, self.rng
        weaker = {"speed": usual.speed * 0.85, "jump_height": usual.jump_height * 0.9}
        weaker |= {"coyote_ms": 0, "corner_correction": 0}
        players = [self.spawn(dataclasses.replace(usual, **weaker)) for _ in range(count)]
        crowd, keys = self.scene.crowd(players), np.zeros((count, 6))
        places, cells = {self.start: None}, set()
        for frame in range(frames):
            if frame % 150 == 0:  # They start again from where any has stood, favouring the latest.
                known = list(places)
                for each in players:
                    each.place(*known[int(len(known) * rng.random() ** 0.4)])
                    each.controller.vx = each.controller.vy = 0
            changes = rng.random(keys.shape) < 0.06
            keys[changes] = (rng.random(keys.shape) < (0.4, 0.5, 0.3, 0.1, 0.6, 0))[changes]
            landed, rects = crowd.steer(keys, FRAME_MS)[:, 1] == 1, crowd.rects
            for x, y, width, height in rects[landed & (rects[:, 0] + rects[:, 2] // 2 & 14 == 8)]:
                cell = int(x + width // 2) // 16, int(y + height) // 16
                if 0 < cell[1] < HEIGHT and self.rows[cell[1]][cell[0]] in "#-":
                    cells.add((cell[0], cell[1] - 1))
                    places[int(x), int(y)] = None
        for each in players:
            each.remove()
        return cells


def outcome(scene, actor, ms=FRAME_MS, seconds=90):
    """Run until an actor's walk ends, and return the kind of the event."""
    for _ in range(int(seconds * 1000 / ms)):
        for event in scene.update(ms):
            if event.actor is actor and event.kind in ("arrived", "blocked", "fell"):
                return event.kind
    return None
