"""Going from room to room in a world of 10,000, against the same in a world of 100."""

import gc
import json
import statistics
import time
import tracemalloc
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pygame

import tilewright as tw
from benchmarks.measure import THE_TIME, Row

SHEET = Path(__file__).parents[1] / "src" / "tilewright" / "demo" / "terrain.png"
TILE, CELLS = 16, 32
SIDE = TILE * CELLS
STEP = 64  # Pixels in a frame.


class Walk:
    """A hero who goes to and fro along rows of `width` rooms, with a view that follows.

    It keeps two rooms from the edges, so that every world has the same rooms in sight.
    """

    def __init__(self, folder: Path, across: int, width: int) -> None:
        self.scene = tw.Scene(tw.load_world(write_world(folder, across)))
        self.hero = self.scene.spawn(at=(SIDE * 5 // 2, SIDE * 5 // 2), size=(8, 8))
        self._view = tw.View(self.scene, follow=self.hero)
        self._surface = pygame.Surface((640, 360))
        self._width, self._entered = width, 0

    def enter_next(self) -> float:
        """The milliseconds of processor time for the frames from one room's middle to the next."""
        row, column = divmod(self._entered, self._width)
        way = (0, STEP) if column == self._width - 1 else (-STEP if row % 2 else STEP, 0)
        self._entered += 1
        start, left = time.process_time(), self.scene.room
        for _ in range(SIDE // STEP):
            self.hero.move(*way)
            self.scene.update(16)
            self._view.draw(self._surface)
        assert self.scene.room is not left
        return (time.process_time() - start) * 1000


def rows(scenes: Path) -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        pairs = []
        for _ in range(3):
            small, large = (Walk(Path(folder), across, width=6) for across in (10, 100))
            pairs += [(large.enter_next(), small.enter_next()) for _ in range(35)]
        ours, theirs = map(statistics.median, zip(*pairs, strict=True))
        detail = f"{ours:.1f} ms against {theirs:.1f} ms, for {SIDE // STEP} frames"
        yield Row("enter a room among 10,000, among 100", detail, ours / theirs, THE_TIME, most=1.2)

        large = Walk(Path(folder), 100, width=96)
        tracemalloc.start()
        sizes = []
        for _ in range(2):
            for _ in range(150):
                large.enter_next()
            gc.collect()
            sizes.append(tracemalloc.get_traced_memory()[0])
        tracemalloc.stop()
        loaded = sum(room.is_loaded for room in large.scene.world)
        detail = f"{loaded} maps in memory after 300 rooms"
        yield Row("memory for each further room", detail, (sizes[1] - sizes[0]) / 150e3, "kB")


def write_world(folder: Path, across: int) -> Path:
    """Every room is read from one file, in which a few cells are walls."""
    width, height = pygame.image.load(SHEET).get_size()
    (folder / SHEET.name).write_bytes(SHEET.read_bytes())
    cell = {"tilewidth": TILE, "tileheight": TILE}
    tileset = {"name": "terrain", "image": SHEET.name, "tiles": [{"id": 1, "type": "solid"}]}
    tileset |= cell | {"imagewidth": width, "imageheight": height, "columns": width // TILE}
    (folder / "terrain.tsj").write_text(json.dumps(tileset))
    size = {"width": CELLS, "height": CELLS}
    cells = [1 + (x % 7 == y % 7 == 0) for y in range(CELLS) for x in range(CELLS)]
    layers = [{"type": "tilelayer", "name": "ground", "data": cells} | size]
    tilesets = [{"firstgid": 1, "source": "terrain.tsj"}]
    room = size | cell | {"layers": layers, "tilesets": tilesets}
    (folder / "room.tmj").write_text(json.dumps(room))
    maps = [
        {"fileName": "room.tmj", "x": x * SIDE, "y": y * SIDE, "width": SIDE, "height": SIDE}
        for y in range(across)
        for x in range(across)
    ]
    (path := folder / f"{across}.world").write_text(json.dumps({"type": "world", "maps": maps}))
    return path
