"""Autotiling, against one copy of a 1920x1080 screen. It needs the samples in ../shared."""

import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pygame
from numpy.typing import NDArray

import tilewright as tw
from benchmarks.measure import THE_TIME, Row, time_steps

SAMPLES = Path(__file__).parents[2] / "shared" / "autotile"
PLATFORMER = SAMPLES / "ldtk/ldtk/app/extraFiles/samples/Typical_2D_platformer_example.ldtk"
DESERT = SAMPLES / "wang/tiled/examples/desert.tsx"
SIDE, LARGE_SIDE = 256, 1024
WHOLE, ONE_EDIT, GROWTH = 40, 2, 1.5  # The most that each may cost.
# Processor time, of every thread: a long step loses its core to other programs more often than a
# copy does. Windows counts it too coarsely.
CLOCK = time.perf_counter if sys.platform == "win32" else time.process_time

Step = Callable[[int], object]


def blobs(side: int, seed: int) -> NDArray[np.bool_]:
    """Patches some eight cells across, which cover half of a square."""
    noise = np.random.default_rng(seed).random((side, side))
    for axis in (0, 1, 0, 1):
        noise = sum(np.roll(noise, shift, axis) for shift in range(5))
    return noise > np.median(noise)


def platformer(side: int) -> tw.TileMap:
    """The sample's first level, repeated."""
    tilemap = tw.new_level(
        PLATFORMER, (side, side), on_missing=lambda error: None
    )  # It has no sheet.
    level = tw.load(PLATFORMER).data_layer("Collisions").cells
    with tilemap.data_layer("Collisions").edit() as cells:
        cells[:] = np.tile(level, (side // 21 + 1, side // 53 + 1))[:side, :side]
    for info in tilemap.data_layer("Collisions").meanings.values():
        info.properties["solid"] = True
    return tilemap


def desert(side: int) -> tw.TileLayer:
    tilemap = tw.TileMap(side, side, tw.SquareGrid(32, 32))
    tilemap.tilesets.add(tileset := tw.load_tileset(DESERT))
    for tile_id in (9, 14):  # The middles of brick and dirt.
        tileset.info(tile_id).properties["solid"] = True
    layer = tilemap.add_tile_layer("ground")
    layer.paint(tilemap.area, "Desert")
    layer.paint(blobs(side, 0), "Dirt")
    return layer


def blob_sheet(side: int) -> tw.TileLayer:
    layer = tw.TileMap(side, side, tw.SquareGrid(16, 16)).add_tile_layer("walls")
    sheet = tw.Tileset("walls", 16, 16, tw.Image(np.zeros((64, 192, 4), np.uint8)))
    tw.add_terrain(layer, "rock", sheet, "blob47", properties={"solid": True})
    return layer


def editing(tilemap: tw.TileMap, edit: Callable[[tw.Cell, int], object]) -> Step:
    """One edit somewhere, and then a move, which has collision catch up."""
    hero = tw.Scene(tilemap).spawn(at=(40, 40), size=(4, 4))
    hero.move(1, 0)
    cells = np.random.default_rng(1).integers(8, SIDE - 8, (1000, 2)).tolist()

    def step(number: int) -> None:
        x, y = cells[number]
        edit((x, y), number)
        hero.move(number % 2 * 2 - 1, 0)

    return step


def digging(side: int) -> Step:
    values = (tilemap := platformer(side)).data_layer("Collisions")
    return editing(tilemap, lambda cell, _: values.__setitem__(cell, 0 if values[cell] else 1))


def drawing_each_edit(side: int) -> Step:
    """An edit in sight, and the frame after it."""
    values = (tilemap := platformer(side)).data_layer("Collisions")
    view, screen = tw.View(tilemap), pygame.Surface((640, 360), depth=32)
    view.center = tilemap.grid.center(SIDE // 2, SIDE // 2)
    cells = (SIDE // 2 + np.random.default_rng(1).integers(-10, 10, (1000, 2))).tolist()

    def step(number: int) -> None:
        values[cells[number]] = 0 if values[cells[number]] else 1
        view.draw(screen)

    return step


def first_edit_ms(side: int) -> float:
    """The least of a few levels, each of which has one first edit."""
    times = []
    for _ in range(3):
        step = digging(side)
        start = CLOCK()
        step(0)
        times.append((CLOCK() - start) * 1000)
    return min(times)


def brushing(side: int) -> Step:
    layer, names = desert(side), ("Brick", "Dirt", "Desert")
    return editing(layer.tilemap, lambda cell, number: layer.paint(cell, names[number % 3]))


def building(side: int) -> Step:
    (layer := blob_sheet(side)).paint(blobs(side, 0), "rock")
    return editing(
        layer.tilemap, lambda cell, _: layer.paint(cell, None if layer[cell] else "rock")
    )


def growth(name: str, small: float, large: float) -> Row:
    detail = f"{large:.2f} ms against {small:.2f} ms"
    return Row(f"{name} on 1024x1024, on 256x256", detail, large / small, THE_TIME, most=GROWTH)


def rows(scenes: Path) -> Iterator[Row]:
    if not SAMPLES.is_dir():
        return
    screen, picture = pygame.Surface((1920, 1080), depth=32), pygame.Surface((1920, 1080), depth=32)

    def copy(number: int) -> None:
        screen.blit(picture)

    level, ground, walls = platformer(SIDE), desert(SIDE), blob_sheet(SIDE)
    masks, first_ground = [blobs(SIDE, seed) for seed in range(1, 5)], ground.cells.copy()

    def reset(number: int) -> None:
        with ground.edit() as cells:
            cells[:] = first_ground
        walls.paint(walls.area, None)

    def fill(number: int) -> None:
        with level.data_layer("Collisions").edit() as cells:
            cells[:] = np.roll(cells, 7, axis=1)

    whole: dict[str, Step] = {
        "Retiling 256x256, LDtk's platformer rules": lambda _: level.retile(),
        "Setting all of its IntGrid": fill,
        "Painting all of 256x256, a terrain set": lambda _: ground.paint(ground.area, "Brick"),
        "Painting patches on 256x256, with repairs": lambda n: ground.paint(masks[n % 4], "Brick"),
        "Painting patches on 256x256, a blob sheet": lambda n: walls.paint(masks[n % 4], "rock"),
    }
    unit = time_steps({"copy": copy}, 300, clock=CLOCK)["copy"].median
    for name, timing in time_steps(whole, 60, 20, reset, clock=CLOCK).items():
        detail = f"{timing.median:.1f} ms against {unit:.2f} ms"
        yield Row(f"{name}, a screen copy", detail, timing.median / unit, THE_TIME, most=WHOLE)
    edits = {"an IntGrid": digging, "a terrain set": brushing, "a blob sheet": building}
    for name, make in edits.items():
        times = time_steps(
            {"copy": copy, "small": make(SIDE), "large": make(LARGE_SIDE)}, clock=CLOCK
        )
        unit, small, large = (each.median for each in times.values())
        detail = f"{small:.2f} ms against {unit:.2f} ms"
        yield Row(
            f"One edit of {name}, a screen copy", detail, small / unit, THE_TIME, most=ONE_EDIT
        )
        yield growth(f"One edit of {name}", small, large)
    yield growth("An IntGrid's first edit", first_edit_ms(SIDE), first_edit_ms(LARGE_SIDE))
    frames = {"small": drawing_each_edit(SIDE), "large": drawing_each_edit(LARGE_SIDE)}
    small, large = (each.median for each in time_steps(frames, clock=CLOCK).values())
    yield growth("An edit and the next frame", small, large)
