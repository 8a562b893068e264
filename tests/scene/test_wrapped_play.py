"""A game on a map that wraps goes the same wherever its seams are."""

import random

import numpy as np
import pygame
import pytest

import tilewright as tw
from tests.autotile.making import noise
from tests.motion.maps import box_on, drawn

SIZE, SIDE = np.array([16, 12]), 16
KINDS = [
    {"solid": True},
    {"one_way": True},
    {"ladder": True},
    {"on_enter": "emit coin; remove"},
    {"solid": True, "on_use": "emit door; remove", "on_touch": "emit knock"},
]


class Game:
    """Everything is `roll` cells further on than in the first."""

    def __init__(self, movement, seed, roll):
        rng, self.roll = np.random.default_rng(seed), np.array(roll)
        tiles = tw.Tileset("tiles", SIDE, SIDE, tw.Image(noise(5 * SIDE, SIDE)))
        for tile_id, words in enumerate(KINDS):
            tiles.info(tile_id).properties.update(words)
        self.map = tw.TileMap(*SIZE.tolist(), tw.SquareGrid(SIDE, SIDE), properties={"wrap": True})
        self.map.tilesets.add(tiles)
        cells = rng.choice(6, SIZE[::-1], p=[0.68, 0.1, 0.05, 0.05, 0.06, 0.06])
        cells[:3, :3] = 0
        with self.map.add_tile_layer("ground").edit() as own:
            own[:] = np.roll(cells, roll, (1, 0))
        things = self.map.layers.add(tw.ObjectLayer("things"))
        words = {"on_enter": "emit in", "on_exit": "emit out", "on_use": "emit sign", "light": 30}
        things.add(tw.MapObject("sign", *self.at(-10, -10), 40, 40, properties=words))
        self.scene = scene = tw.Scene(self.map, movement=movement)
        self.hero = scene.spawn(tw.Image(noise(10, 14)), self.at(24, 32), name="hero")
        self.lift = scene.spawn(tw.Image(noise(30, 6)), self.at(24, 46), solid=True, name="lift")
        self.lift.ghost, self.lift.triggers = True, False
        self.lift.patrol([self.lift.center, np.add(self.lift.center, (-70, -60))], 40)
        scene.ambient = (90, 90, 90)
        scene.lights.append(tw.Light(self.hero, 40, shadows=True))
        scene.fog.add_eye(self.hero, 4)
        self.view = tw.View(scene, 2, follow=self.hero, smoothing_ms=50)

    def at(self, x, y):
        return ((self.roll * SIDE + (x, y)) % (SIZE * SIDE)).tolist()

    def unrolled(self, point):
        return ((point - self.roll * SIDE) % (SIZE * SIDE)).tolist()

    def step(self, controls, pointer):
        scene, surface = self.scene, pygame.Surface((200, 160))
        self.hero.steer(controls, 20)
        events = [(each.kind, each.name) for each in scene.update(20)]
        self.view.draw(surface, alpha=0.5)
        point = self.view.to_world(pointer)
        hit = scene.raycast(self.hero, np.add(self.hero.center, (-50, -35)))
        return (
            self.unrolled(self.hero.rect.topleft),
            sorted(events),
            ((self.view.cell_at(pointer) - self.roll) % SIZE).tolist(),
            [each.name for each in scene.actors_in((*np.floor(point).astype(int) - 20, 40, 40))],
            scene.is_solid(point),
            controls.use and scene.click(point),
            hit and round(hit.distance, 3),
            pygame.surfarray.array3d(surface).astype(int),
        )


@pytest.mark.parametrize(("movement", "seed"), [("walk", 1), ("platform", 0), ("cell", 3)])
def test_a_game_does_not_notice_the_seams(movement, seed, tmp_path):
    dice = random.Random(seed)
    games = [Game(movement, seed, roll) for roll in ((8, 6), (0, 0))]
    for frame in range(200):
        if frame % 12 == 0:
            keys = dice.sample(["left", "left", "right", "up", "up", "down", "jump", "use"], 2)
        pointer = dice.randrange(200), dice.randrange(160)
        if frame == 120:
            for game in games:
                game.scene.save(tmp_path / "slot")
                game.scene.restore(tmp_path / "slot")
        first, second = (game.step(tw.Controls.held(*keys), pointer) for game in games)
        assert first[:-1] == second[:-1], frame
        assert (np.abs(first[-1] - second[-1]) > 2).sum() == 0, frame


ISLANDS = "...##... ...##... ...##... ######## ...##... ...##..."  # Joined only over the seams.
GRIDS = {
    "square": tw.SquareGrid(16, 16),
    "oblique": tw.SquareGrid(16, 16, skew=(6, 0)),
    "isometric": tw.IsometricGrid(32, 16),
}


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("name", GRIDS)
def test_chasers_follow_a_distance_field_over_the_seams(name, diagonal):
    scene = tw.Scene(drawn(ISLANDS, grid=GRIDS[name], properties={"wrap": "both"}))
    hero = box_on(scene, (1, 1), (4, 4))
    horde = [box_on(scene, cell, (4, 4)) for cell in [(6, 1), (1, 4), (6, 4), (7, 5), (0, 0)]]
    crowd, field = scene.crowd(horde), scene.distance_field(hero, diagonal, like=horde[0])
    assert (field.distance((6, 1)), field.distance((1, 4))) == (3, 3)
    assert (field.next_cell((7, 1)), field.next_cell((1, 5))) == ((0, 1), (1, 0))
    for goal in (1, 1), (5, 4):
        hero.walk_to(goal, 100)
        for _ in range(150):
            crowd.move(field.moves(crowd, 1.5))
            scene.update(16)
        assert hero.cell == goal
        assert set(hero.overlapping()) == set(horde)


LEVELS = {
    "a pit on the seam": ("....#.... ....#.... ....#.... ....#.... .#######.", "across"),
    "a wall on the seam": ("....#.... ....#.... ....#.... #...#...# #########", "across"),
    "a fall over the seam": ("......... ....##### ....#...# ....#...# ##.####.#", "down"),
}


@pytest.mark.parametrize("chases", [False, True])
@pytest.mark.parametrize("skew", [0, 4])
@pytest.mark.parametrize("level", LEVELS)
def test_a_jumper_finds_its_way_over_a_seam(level, skew, chases):
    rows, wrap = LEVELS[level]
    grid = tw.SquareGrid(16, 16, skew=(skew, 0))
    scene = tw.Scene(drawn(rows, grid=grid, properties={"wrap": wrap}), movement="platform")
    start = (6, 3) if wrap == "across" else (5, 3)
    goal = (2, 3) if wrap == "across" else (6, 0)
    hero, enemy = box_on(scene, goal), box_on(scene, start, controller=tw.Platformer())
    for each in hero, enemy:
        each.move(0, 8)
    assert scene.path(enemy, goal)[-1] == goal
    enemy.chase(hero) if chases else enemy.walk_to(goal)
    kinds = [each.kind for _ in range(250) for each in scene.update(16) if each.actor is enemy]
    assert kinds == ([] if chases else ["arrived"])
    assert hero.overlapping() == [enemy]
