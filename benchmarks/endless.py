"""A long run through an endless map, and its drawing against that of a finite one."""

import tempfile
import time
import tracemalloc
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pygame

import tilewright as tw
from benchmarks.measure import THE_TIME, Row, Timing, steadiness, time_steps

SIDE, SCREEN = 16, (1920, 1080)
CELLS, SPEED = 25_000, 40  # The length of the run, and its pixels a frame.
CELLS_WITH_OBJECTS = 6_000  # Shorter, since tracing their memory is slow.
FINITE = 2048, 128
TRACK = 60  # The row that the runner keeps to, above the highest hill.


def make_land(
    endless: bool, objects: bool = False, fill_ms: list[float] | None = None
) -> tw.TileMap:
    """Hills of solid earth with caves, in front of a wall that fills the screen.

    With `objects`, each chunk has a picture and a chest. `fill_ms` collects the time of each fill.
    """
    pixels = np.random.default_rng(0).integers(0, 256, (SIDE, 16 * SIDE, 4), np.uint8)
    pixels[..., 3] = 255
    sheet = tw.Tileset("sheet", SIDE, SIDE, tw.Image(pixels))
    for tile_id in range(8):
        sheet.info(tile_id).properties["solid"] = True
    tilemap = tw.TileMap(
        *(0, 0) if endless else FINITE, tw.SquareGrid(SIDE, SIDE), infinite=endless
    )
    tilemap.tilesets.add(sheet)
    wall, earth = map(tilemap.add_tile_layer, ["wall", "earth"])

    things = tilemap.layers.add(tw.ObjectLayer("things")) if objects else None

    def fill(area: tw.Rect) -> None:
        start = time.perf_counter()
        y, x = np.ogrid[area.top : area.bottom, area.left : area.right]
        solid = (y > TRACK + 10 + 6 * np.sin(x / 17)) & (np.sin(x / 5) * np.cos(y / 3) < 0.7)
        with wall.edit(area) as cells:
            cells[:] = 9 + (x * 7 ^ y * 13) % 8
        with earth.edit(area) as cells:
            cells[:] = solid * (1 + (x * 5 ^ y * 3) % 8)
        if things is not None:
            left, top = tilemap.grid.center(*area.center)
            things.add(tw.MapObject(x=left - 64, y=top, tile=sheet[14]))
            things.add(tw.MapObject(x=left, y=top, tile=sheet[15], class_name="chest"))
        if fill_ms is not None:
            fill_ms.append((time.perf_counter() - start) * 1000)

    if endless:
        tilemap.generate(fill)
    else:
        fill(tilemap.area)
    return tilemap


def runner(objects: bool) -> tuple[tw.Scene, Callable[[], None]]:
    scene = tw.Scene(make_land(True, objects), actors={"chest": lambda chest: None})
    screen = pygame.Surface(SCREEN)
    hero = scene.spawn(pygame.Surface((12, 24)), at=(0, TRACK * SIDE))
    view = tw.View(scene, follow=hero)

    def frame() -> None:
        hero.move(SPEED, 0)
        scene.update(16)
        view.draw(screen)

    return scene, frame


def long_run(cells: int, objects: bool) -> Iterator[Row]:
    (scene, frame), times = runner(objects), []
    for _ in range(cells * SIDE // SPEED):
        start = time.perf_counter()
        frame()
        times.append((time.perf_counter() - start) * 1000)
    assert scene.hero is not None
    assert scene.hero.cell[0] == cells
    timing = Timing(float(np.mean(times)), *map(float, np.percentile(times, [50, 99])))
    yield steadiness(f"A run of {cells:,} cells" + ", with objects" * objects, timing, most=5)
    scene.tilemap.tile_layer("earth")[cells, TRACK + 30] = scene.tilemap.tilesets[0][15]
    with tempfile.TemporaryDirectory() as folder:
        scene.save(slot := Path(folder) / "slot")
        yield Row("Its save, with one edit", "", slot.stat().st_size / 1000, "kB", most=10)


def growth(cells: int, objects: bool) -> Row:
    """In a run of its own, since tracing slows it. NumPy's arrays are traced too."""
    (_, frame), frames = runner(objects), cells * SIDE // SPEED
    tracemalloc.start()
    for number in range(frames):
        if number == frames // 10:
            early = tracemalloc.get_traced_memory()[0]
            tracemalloc.reset_peak()
        frame()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return Row("Its memory, after the first tenth", "", (peak - early) / 2**20, "MiB", most=20)


def against_finite(speed: int, most: float | None) -> Iterator[Row]:
    screen = pygame.Surface(SCREEN)

    def draw(view: tw.View, number: int) -> None:
        view.topleft = speed * number, (TRACK - 34) * SIDE
        view.draw(screen)
        frames[view] += 1

    fill_ms: list[float] = []
    views = {False: tw.View(make_land(False)), True: tw.View(make_land(True, fill_ms=fill_ms))}
    frames = Counter[tw.View]()
    times = time_steps({str(key): partial(draw, view) for key, view in views.items()}, turn=50)
    name = f"Drawing at {speed} pixels a frame, with filling, a finite map"
    detail = f"{times['True']} against {times['False']}"
    yield Row(name, detail, times["True"].mean / times["False"].mean, THE_TIME, most=most)
    own = times["True"].mean - sum(fill_ms) / frames[views[True]]
    yield Row("The same, less the time inside fill", "", own / times["False"].mean, THE_TIME)


def rows(scenes: Path) -> Iterator[Row]:
    for cells, objects in (CELLS, False), (CELLS_WITH_OBJECTS, True):
        yield from long_run(cells, objects)
        yield growth(cells, objects)
    yield from against_finite(4, 1.2)
    yield from against_finite(SPEED, None)
