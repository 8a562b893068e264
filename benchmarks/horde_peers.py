"""One horde, written for tilewright, for pygame's sprite groups and for arcade.

The peers are spared what they can be. Their map is one picture, since the camera stands still, and
they test for no walls, since every patrol is clear of them.
"""

from collections.abc import Callable
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pygame

import tilewright as tw
from benchmarks.game import FRAME_MS
from benchmarks.scenes import DETAIL, TILE, tile_art

POSE_MS = 140
WAYS = "left", "right", "up", "down"
ART = {way: [tile_art(gid) for gid in DETAIL[-16:][n::4]] for n, way in enumerate(WAYS)}


class Patrol(NamedTuple):
    """Between two centres, in pixels a second."""

    start: tuple[int, int]
    end: tuple[int, int]
    speed: float


class Horde(NamedTuple):
    """A contender: its frame, and where its actors' centres are."""

    update: Callable[[], object]
    draw: Callable[[], object]
    centers: Callable[[], list]

    def play(self, number: int = 0) -> None:
        self.update()
        self.draw()


def walled(static: Path) -> tw.TileMap:
    tilemap = tw.load(static)
    tilemap.layers["overhead"].properties["solid"] = True
    return tilemap


def patrols_in(tilemap: tw.TileMap, size: tuple[int, int], count: int) -> list[Patrol]:
    """Level, upright and slanting, up to four cells each way, and often along a wall."""
    walls, random = tilemap.tile_layer("overhead").cells, np.random.default_rng(0)
    cells, patrols = (size[0] // TILE, size[1] // TILE), []
    while len(patrols) < count:
        start = random.integers(cells)
        end = (start + random.integers(-4, 5, 2)).clip(0, np.subtract(cells, 1))
        (left, top), (right, bottom) = np.minimum(start, end), np.maximum(start, end) + 1
        if (start != end).any() and not walls[top:bottom, left:right].any():
            ends = (tuple((each * TILE + TILE // 2).tolist()) for each in (start, end))
            patrols.append(Patrol(*ends, random.uniform(30, 90)))
    return patrols


def surfaces() -> dict[str, list[pygame.Surface]]:
    def surface(pixels: np.ndarray) -> pygame.Surface:
        return pygame.image.frombytes(pixels.tobytes(), (TILE, TILE), "RGBA").convert_alpha()

    return {way: [*map(surface, frames)] for way, frames in ART.items()}


def way_of(dx: float, dy: float) -> str:
    return WAYS[dx > 0] if abs(dx) >= abs(dy) else WAYS[2 + (dy > 0)]


def populated(tilemap: tw.TileMap, patrols: list[Patrol]) -> tw.Scene:
    scene = tw.Scene(tilemap)
    poses = tw.Poses({f"walk_{way}": frames for way, frames in surfaces().items()}, POSE_MS)
    for (x, y), end, speed in patrols:
        scene.spawn(poses, (x, y + TILE // 2)).patrol([(x, y), end], speed)
    return scene


def with_tilewright(scene: tw.Scene, draw: Callable[[tw.View], object]) -> Horde:
    view = tw.View(scene)
    return Horde(
        lambda: scene.update(FRAME_MS),
        lambda: draw(view),
        lambda: [actor.center for actor in scene.actors],
    )


def with_groups(ground: pygame.Surface, patrols: list[Patrol], screen: pygame.Surface) -> Horde:
    frames, now = surfaces(), 0.0

    class Guard(pygame.sprite.Sprite):
        def __init__(self, patrol: Patrol) -> None:
            super().__init__(group)
            self.position, self.speed = pygame.Vector2(patrol.start), patrol.speed
            self.goal, self.origin = pygame.Vector2(patrol.end), pygame.Vector2(patrol.start)
            self.frames = frames[way_of(*self.goal - self.origin)]
            self.rect = self.frames[0].get_rect(center=patrol.start)

        def update(self, seconds: float, frame: int) -> None:
            self.position.move_towards_ip(self.goal, self.speed * seconds)
            if self.position == self.goal:
                self.goal, self.origin = self.origin, self.goal
                self.frames = frames[way_of(*self.goal - self.origin)]
            self.rect.center, self.image = self.position, self.frames[frame]

    def update() -> None:
        nonlocal now
        now += FRAME_MS
        group.update(FRAME_MS / 1000, int(now // POSE_MS) % 4)

    def draw() -> None:  # Several times quicker than changing layers in a `LayeredUpdates`.
        screen.blit(ground)
        order = sorted(group, key=attrgetter("rect.bottom"))
        screen.fblits([(each.image, each.rect) for each in order])

    group: pygame.sprite.Group = pygame.sprite.Group()
    guards = [*map(Guard, patrols)]
    return Horde(update, draw, lambda: [each.rect.center for each in guards])


def with_arcade(ground: pygame.Surface, patrols: list[Patrol]) -> Horde:
    """In the window that is open. Its `update` sorts too, so all of its `draw` is the driver's."""
    import arcade
    from PIL import Image

    def texture(pixels: np.ndarray) -> arcade.Texture:
        return arcade.Texture(
            Image.fromarray(pixels), hit_box_algorithm=arcade.hitbox.algo_bounding_box
        )

    frames = {way: [*map(texture, each)] for way, each in ART.items()}
    (width, height), now = ground.get_size(), 0.0

    class Guard(arcade.Sprite):
        def __init__(self, patrol: Patrol) -> None:
            self.origin, self.goal = ((x, height - y) for x, y in patrol[:2])
            super().__init__(frames["down"][0], 1, *self.origin)
            self.speed = patrol.speed
            self.set_off()

        def set_off(self) -> None:
            dx, dy = self.goal[0] - self.origin[0], self.goal[1] - self.origin[1]
            self.left_s = (dx * dx + dy * dy) ** 0.5 / self.speed
            self.velocity, self.frames = (
                (dx / self.left_s, dy / self.left_s),
                frames[way_of(dx, -dy)],
            )

        def update(self, seconds: float, frame: int) -> None:
            self.left_s -= seconds
            if self.left_s > 0:
                (x, y), (dx, dy) = self.position, self.velocity
                self.position = x + dx * seconds, y + dy * seconds
            else:
                self.position, self.origin, self.goal = self.goal, self.goal, self.origin
                self.set_off()
            self.texture = self.frames[frame]

    def update() -> None:
        nonlocal now
        now += FRAME_MS
        sprites.update(FRAME_MS / 1000, int(now // POSE_MS) % 4)
        sprites.sort(key=attrgetter("center_y"), reverse=True)

    def draw() -> None:
        backdrop.draw(pixelated=True)
        sprites.draw(pixelated=True)
        arcade.get_window().ctx.finish()

    guards, sprites, backdrop = [*map(Guard, patrols)], arcade.SpriteList(), arcade.SpriteList()
    sprites.extend(guards)
    rgb = pygame.surfarray.array3d(ground).swapaxes(0, 1)
    whole = texture(np.dstack([rgb, np.full((height, width), 255, np.uint8)]))
    backdrop.append(arcade.Sprite(whole, 1, width / 2, height / 2))
    return Horde(update, draw, lambda: [(each.center_x, height - each.center_y) for each in guards])
