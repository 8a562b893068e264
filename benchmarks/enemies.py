"""1,000 animated platform enemies that chase a running hero, against a copy of the screen."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pygame

import tilewright as tw
from benchmarks.games import COPY, FULL_HD, OURS
from benchmarks.measure import THE_TIME, Row, time_steps

COUNT, MOST_COPIES = 1000, 12
SIDE, COLUMNS, ROWS = 16, 120, 68  # The level fills the screen.
FRAME_MS, FRAMES = 1000 / 60, 600
HERO_LEGS = 150  # The frames after which the hero makes for somewhere else.
SKY, WALL, PLATFORM, LADDER = range(4)


def layout(rng: np.random.Generator) -> np.ndarray:
    """Ledges and platforms on every third row, with gaps, blocks and ladders between them."""
    kinds = np.full((ROWS, COLUMNS), SKY)
    kinds[-1] = WALL
    for y in range(ROWS - 4, 3, -3):
        x = int(rng.integers(4))
        while x < COLUMNS:
            length = int(rng.integers(3, 12))
            kinds[y, x : x + length] = WALL if rng.random() < 0.6 else PLATFORM
            if (middle := x + length // 2) < COLUMNS and (chance := rng.random()) < 0.3:
                rows = slice(y, y + 3) if chance < 0.15 else slice(y - 1, y)
                kinds[rows, middle] = LADDER if chance < 0.15 else WALL
            x += length + int(rng.integers(2, 6))
    return kinds


def level(kinds: np.ndarray) -> tw.TileMap:
    """A backdrop, and over it what collides."""
    tilemap = tw.TileMap(COLUMNS, ROWS, tw.SquareGrid(SIDE, SIDE))
    pixels = np.random.default_rng(0).integers(0, 24, (SIDE, 4, SIDE, 4), np.uint8)
    pixels += np.array(
        [(20, 30, 70, 0), (120, 90, 60, 0), (60, 150, 70, 0), (200, 170, 60, 0)], np.uint8
    )[:, None]
    pixels[..., 3] = 255
    pixels[4:, PLATFORM, :, 3] = pixels[1::3, LADDER, 3:-3, 3] = 0
    tiles = tw.Tileset("level", SIDE, SIDE, tw.Image(pixels.reshape(SIDE, 4 * SIDE, 4)))
    tilemap.tilesets.add(tiles)
    for kind, keyword in ((WALL, "solid"), (PLATFORM, "one_way"), (LADDER, "ladder")):
        tiles[kind].properties[keyword] = True
    values = np.array([tilemap.tilesets.cell(tile) for tile in tiles])
    for name, cells in (("sky", values[SKY]), ("main", values[kinds] * (kinds != SKY))):
        with tilemap.add_tile_layer(name).edit(tilemap.area) as every:
            every[:] = cells
    return tilemap


def poses(color: str) -> tw.Poses:
    frames = [pygame.Surface((SIDE, SIDE), pygame.SRCALPHA) for _ in range(4)]
    for number, frame in enumerate(frames):
        pygame.draw.ellipse(frame, color, (1, number, SIDE - 2, SIDE - number))
    return tw.Poses({"idle": frames[:1], "walk": frames, "jump": frames[3:], "climb": frames[1:3]})


class Game:
    """Enemies all over a level, and a hero who keeps running from one end of it to another."""

    def __init__(self, screen: pygame.Surface) -> None:
        self.rng = rng = np.random.default_rng(1)
        self.kinds = kinds = layout(rng)
        self.scene, self.screen = tw.Scene(level(kinds)), screen
        self.floors = np.argwhere((kinds[:-1] == SKY) & np.isin(kinds[1:], (WALL, PLATFORM)))[
            :, ::-1
        ]
        self.hero, look = self.spawn(poses("white"), tw.Platformer(speed=150)), poses("red")
        self.enemies = [self.spawn(look, tw.Platformer()) for _ in range(COUNT)]
        self.view = tw.View(self.scene)
        self.view.topleft = 0, 0

    def spawn(self, look: tw.Poses, controller: tw.Platformer) -> tw.Actor:
        x, y = self.rng.choice(self.floors).tolist()
        feet = x * SIDE + SIDE // 2, (y + 1) * SIDE
        return self.scene.spawn(look, feet, (10, 14), controller=controller)

    def play(self, number: int) -> None:
        while number % HERO_LEGS == 0 or self.hero.route is None:
            if self.hero.walk_to(self.rng.choice(self.floors).tolist()):
                break
        self.scene.update(FRAME_MS)
        self.view.draw(self.screen)


def chasing(screen: pygame.Surface) -> Game:
    game = Game(screen)
    for enemy in game.enemies:
        enemy.chase(game.hero)
    return game


def against_copy(play: Callable[[int], object], screen: pygame.Surface, name: str) -> Row:
    """By the mean, since some frames hold more searching than others."""
    other = screen.copy()
    ms = time_steps({OURS: play, COPY: lambda number: screen.blit(other)}, FRAMES)
    detail = f"{ms[OURS]} against {ms[COPY].mean:.3f} ms"
    return Row(f"{name}, {COPY}", detail, ms[OURS].mean / ms[COPY].mean, THE_TIME, most=MOST_COPIES)


def rows(scenes: Path) -> Iterator[Row]:
    screen = pygame.display.set_mode(FULL_HD)
    game = chasing(screen)
    start = time.perf_counter()
    game.scene.update(FRAME_MS)
    yield Row(
        "The first update, which finds the level's jumps",
        "",
        (time.perf_counter() - start) * 1000,
        "ms",
    )

    before = game.scene.crowd(game.enemies).rects
    yield against_copy(game.play, screen, f"{COUNT:,} platform enemies chasing")
    moved = np.abs(game.scene.crowd(game.enemies).rects - before).sum(axis=1) > 4 * SIDE
    if moved.mean() < 0.95 or not all(enemy.route for enemy in game.enemies):
        raise SystemExit(f"only {moved.sum()} of the enemies gave chase")

    main, wall = game.scene.tilemap.tile_layer("main"), game.scene.tilemap.tilesets[0][WALL]
    x, y = game.floors[len(game.floors) // 2].tolist()

    def edit(number: int) -> None:
        main[x, y] = None if number % 2 else wall
        game.scene.update(FRAME_MS)

    yield Row(
        "An update of that chase after a wall is put up or taken down",
        "",
        time_steps({OURS: edit}, 40, 40)[OURS].mean,
        "ms",
    )

    game = Game(screen)
    crowd, keys = game.scene.crowd(game.enemies), np.zeros((COUNT, 6))
    keys[::2, 0] = keys[1::2, 1] = 1

    def steer(number: int) -> None:
        keys[:, 4] = (np.arange(COUNT) + number) % 90 < 20
        at_wall = crowd.steer(keys, FRAME_MS)[:, 0] != 0
        keys[at_wall, :2] = keys[at_wall, 1::-1]
        game.play(number)

    yield against_copy(steer, screen, f"{COUNT:,} platformers under `crowd.steer`")
