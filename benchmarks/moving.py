"""Paths, moves and scene updates, on a map whose walls are patches."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyastar2d
import pygame
import pymunk

import tilewright as tw
from benchmarks.drawing import along_path
from benchmarks.measure import Row, best_ms, time_steps
from benchmarks.peers import with_tilewright
from benchmarks.scenes import TILE, Mask, region

BOX = 10, 6

Ends = list[tuple[tuple[int, int], tuple[int, int]]]
Steps = dict[str, Callable[[int], object]]


def walled(size: int) -> tuple[Mask, tw.TileMap]:
    walls = region(size, 20, 0.3, 3)
    tilemap = tw.TileMap(size, size, tw.SquareGrid(TILE, TILE))
    tileset = tw.Tileset("tiles", TILE, TILE, tw.Image(np.full((TILE, 4 * TILE, 4), 255, np.uint8)))
    tilemap.tilesets.add(tileset)
    tilemap.add_tile_layer("ground")
    with tilemap.add_tile_layer("walls").edit() as cells:
        cells[:] = walls
    return walls, tilemap


def random_cells(among: Mask, count: int, seed: int) -> list[tuple[int, int]]:
    chosen = np.random.default_rng(seed).permutation(np.argwhere(among))[:count]
    return [(x, y) for y, x in chosen.tolist()]


def spawn_on(scene: tw.Scene, cells: list[tuple[int, int]]) -> list[tw.Actor]:
    return [scene.spawn(None, (x * TILE + 8, y * TILE + 11), BOX) for x, y in cells]


def joined_cells(tilemap: tw.TileMap, walls: Mask) -> Mask:
    fields = (tw.Scene(tilemap).distance_field(cell) for cell in random_cells(~walls, 5, 1))
    return max((np.isfinite(field.distances[0]) for field in fields), key=np.sum)


def path_cases() -> tuple[Mask, tw.TileMap, dict[str, Ends]]:
    walls, tilemap = walled(1024)
    joined = joined_cells(tilemap, walls)
    ends = random_cells(joined, 60, 2)
    cases = {
        "paths": list(zip(ends[::2], ends[1::2], strict=True)),
        "unreachable goal": list(zip(ends[:5], random_cells(~joined & ~walls, 5, 3), strict=True)),
    }
    return walls, tilemap, cases


def path_lengths(tilemap: tw.TileMap, pairs: Ends) -> list[int]:
    scene = tw.Scene(tilemap)  # A new one, so that nothing is remembered.
    return [len(scene.path(a, b) or ()) for a, b in pairs]


def paths() -> Iterator[Row]:
    walls, tilemap, cases = path_cases()
    weights = np.where(walls, np.inf, 1).astype(np.float32)
    for (name, pairs), least in zip(cases.items(), (2, 1), strict=True):
        ours = partial(path_lengths, tilemap, pairs)

        def theirs(pairs=pairs) -> list[int]:
            found = (pyastar2d.astar_path(weights, a[::-1], b[::-1]) for a, b in pairs)
            return [0 if path is None else len(path) for path in found]

        if ours() != theirs():
            raise SystemExit("the paths differ in length")
        a, b = best_ms(ours, 3) / len(pairs), best_ms(theirs, 3) / len(pairs)
        yield Row(
            f"{name}, pyastar2d", f"{a:.1f} ms against {b:.1f} ms", b / a, "x as fast", least=least
        )


def pymunk_step(
    walls: Mask, cells: list[tuple[int, int]], velocities: np.ndarray
) -> Callable[[int], None]:
    """Walls are merged into runs, and bodies pass through one another as ours do."""
    space = pymunk.Space()
    for y, row in enumerate(walls):
        for left, right in np.flatnonzero(np.diff(np.r_[0, row, 0])).reshape(-1, 2).tolist():
            box = pymunk.BB(left * TILE, y * TILE, right * TILE, (y + 1) * TILE)
            space.add(pymunk.Poly.create_box_bb(space.static_body, box))
    for (x, y), velocity in zip(cells, velocities.tolist(), strict=True):
        body = pymunk.Body(1, float("inf"))
        body.position, body.velocity = (x * TILE + 8, y * TILE + 8), velocity
        shape = pymunk.Poly.create_box(body, BOX)
        shape.filter = pymunk.ShapeFilter(group=1)
        space.add(body, shape)
    return lambda _: space.step(1 / 60)


def by_hand(walls: list[list[bool]], rect: pygame.Rect, dx: int, dy: int) -> None:
    for step in ((dx, 0), (0, dy)):
        moved = rect.move(step)
        rows = range(moved.top // TILE, (moved.bottom - 1) // TILE + 1)
        columns = range(moved.left // TILE, (moved.right - 1) // TILE + 1)
        if not any(walls[y][x] for y in rows for x in columns):
            rect.topleft = moved.topleft


def inland_cells(walls: Mask) -> list[tuple[int, int]]:
    inland = ~walls
    inland[:40] = inland[-40:] = inland[:, :40] = inland[:, -40:] = False
    return random_cells(inland, 1000, 4)


def crowd_steps() -> Steps:
    walls, tilemap = walled(256)
    scene, cells = tw.Scene(tilemap), inland_cells(walls)
    velocities = np.random.default_rng(5).uniform(-120, 120, (1000, 2))
    crowd, deltas = scene.crowd(spawn_on(scene, cells)), velocities / 60
    return {"ours": lambda _: crowd.move(deltas), "theirs": pymunk_step(walls, cells, velocities)}


def actor_steps() -> Steps:
    walls, tilemap = walled(256)
    actors, nested = spawn_on(tw.Scene(tilemap), inland_cells(walls)), walls.tolist()
    rects = [pygame.Rect(actor.rect) for actor in actors]
    ways = np.random.default_rng(6).integers(-2, 3, (10, 1000, 2)).tolist()

    def at(number: int) -> list[list[int]]:
        return ways[number // 30 % len(ways)]

    return {
        "ours": lambda n: [a.move(x, y) for a, (x, y) in zip(actors, at(n), strict=True)],
        "theirs": lambda n: [
            by_hand(nested, r, x, y) for r, (x, y) in zip(rects, at(n), strict=True)
        ],
    }


def moves() -> Iterator[Row]:
    ours, theirs = time_steps(crowd_steps(), 300).values()
    ratio = theirs.mean / ours.mean
    yield Row("1,000 bodies, pymunk", f"{ours} against {theirs}", ratio, "x as fast", least=3)
    ours, theirs = (timing.mean for timing in time_steps(actor_steps(), 300).values())
    yield Row(
        "actor.move, by hand",
        f"{ours:.2f} µs against {theirs:.2f} µs",
        ours / theirs,
        "x the time",
        most=3,
    )


def busy_scene(size: int) -> Callable[[int], object]:
    """200 patrolling actors, and 256 event animations that start again as they end."""
    walls, tilemap = walled(size)
    tileset, ground = tilemap.tilesets[0], tilemap.layers["ground"]
    tileset.animate(3, tw.Animation.timed([0, 1, 2] * 3, 100))
    scene, cells = tw.Scene(tilemap), random_cells(~walls, 256, 7)
    for actor in spawn_on(scene, cells[:200]):
        x, y = actor.center
        actor.patrol([(x, y), (x + 40, y), (x + 40, y + 40)], speed=60)
    for cell in cells:
        scene.animate(ground, cell, tileset[3])
        scene.update(900 / 256)

    def step(_: int) -> None:
        for event in scene.update(1000 / 60):
            if event.kind == "animation":
                scene.animate(ground, event.spot.cell, tileset[3])

    return step


def updates(scenes: Path) -> Iterator[Row]:
    draw = along_path(with_tilewright(scenes / "rpg8.tmx", pygame.display.set_mode((1920, 1080))))
    times = time_steps({"small": busy_scene(256), "large": busy_scene(4096), "draw": draw})
    small, large, drawing = times.values()
    yield Row(
        "update, drawing rpg8",
        f"{small} against {drawing}",
        small.mean / drawing.mean,
        "x the time",
        most=1,
    )
    yield Row(
        "update at 4096, at 256",
        f"{large} against {small}",
        large.mean / small.mean,
        "x the time",
        most=1.2,
    )


def far_edits() -> Iterator[Row]:
    """A wall comes and goes in a corner that none of the walkers' paths is near."""
    walls, tilemap = walled(256)
    scene, layer = tw.Scene(tilemap), tilemap.tile_layer("walls")
    inland = joined_cells(tilemap, walls)
    inland[:64] = inland[:, :64] = False
    [far] = random_cells(~walls[:16, :16], 1, 8)
    starts = random_cells(inland, 5000, 9)
    for number, (walker, (x, y)) in enumerate(zip(spawn_on(scene, starts), starts, strict=True)):
        near = inland[y - 24 : y + 24, x - 24 : x + 24]
        [(dx, dy)] = random_cells(near, 1, number)
        walker.walk_to((x - 24 + dx, y - 24 + dy), speed=30)

    def with_edit(number: int) -> None:
        layer[far] = None if number % 2 else tilemap.tilesets[0][0]
        scene.update(1000 / 60)

    times = time_steps({"edit": with_edit, "plain": lambda _: scene.update(1000 / 60)}, 60)
    yield Row(
        "5,000 walkers, update after a far edit",
        f"{times['edit']} against {times['plain']}",
        times["edit"].mean / times["plain"].mean,
        "x the time",
        most=4,
    )


def rows(scenes: Path) -> Iterator[Row]:
    yield from paths()
    yield from far_edits()
    yield from moves()
    yield from updates(scenes)
