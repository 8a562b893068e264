"""Loading every level of an LDtk project, against parsing its JSON and decoding its images."""

import json
import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import PIL.Image

import tilewright as tw
from benchmarks.measure import Row, best_ms

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT.parent / "shared" / "conformance" / "maps"
SHEET = ROOT / "src" / "tilewright" / "demo" / "terrain.png"
SIDE, COLUMNS, ROWS, LEVELS = 16, 48, 32, 24


def projects(folder: Path) -> Iterator[Path]:
    if samples := list(SAMPLES.rglob("*.ldtk")):
        yield max(samples, key=lambda path: path.stat().st_size)
    yield write_project(folder / "large.ldtk")


def rows(scenes: Path) -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        yield from map(compare, projects(Path(folder)))


def compare(path: Path) -> Row:
    pairs = [
        (best_ms(partial(load, path), 3), best_ms(partial(parse_and_decode, path), 3))
        for _ in range(5)
    ]
    ours, theirs = map(min, zip(*pairs, strict=True))
    name = f"load {path.name} ({path.stat().st_size / 1e6:.1f} MB), json.load and Pillow"
    return Row(name, f"{ours:.1f} ms against {theirs:.1f} ms", ours / theirs, "x the time", most=3)


def load(path: Path) -> list[object]:
    tilesets = {tileset for room in tw.load_world(path) for tileset in room.tilemap.tilesets}
    return [tileset.image.pixels for tileset in tilesets if tileset.image]


def parse_and_decode(path: Path) -> list[object]:
    with path.open("rb") as stream:
        names = [tileset["relPath"] for tileset in json.load(stream)["defs"]["tilesets"]]
    return [PIL.Image.open(path.parent / name).convert("RGBA") for name in names if name]


def write_project(path: Path) -> Path:
    """Auto-tiled levels, in which a third of the tiles are stacked and some are off the grid."""
    dice = random.Random(1)
    with PIL.Image.open(SHEET) as sheet:
        width, height = sheet.size

    def tile(cell: int, nudge: int) -> dict[str, object]:
        number = dice.randrange(width // SIDE)
        at = [cell % COLUMNS * SIDE + nudge, cell // COLUMNS * SIDE]
        return {
            "px": at,
            "src": [number * SIDE, 0],
            "f": cell % 4,
            "t": number,
            "d": [1, cell],
            "a": 1,
        }

    def level(number: int) -> dict[str, object]:
        cells = range(COLUMNS * ROWS)
        tiles = [tile(cell, 0) for cell in cells]
        tiles += [tile(cell, dice.choice((0, 0, 0, 3))) for cell in cells[::2]]
        layer = {"__identifier": "Walls", "__type": "IntGrid", "__gridSize": SIDE}
        layer |= {"__tilesetDefUid": 1, "autoLayerTiles": tiles}
        layer |= {"intGridCsv": [dice.randrange(3) for _ in cells]}
        size = {"pxWid": COLUMNS * SIDE, "pxHei": ROWS * SIDE}
        return {"identifier": f"Level_{number}", "layerInstances": [layer]} | size

    path.with_name(SHEET.name).write_bytes(SHEET.read_bytes())
    tileset = {
        "uid": 1,
        "relPath": SHEET.name,
        "tileGridSize": SIDE,
        "pxWid": width,
        "pxHei": height,
    }
    root = {
        "jsonVersion": "1.5.3",
        "worldLayout": "LinearHorizontal",
        "defs": {"tilesets": [tileset]},
    }
    path.write_text(json.dumps(root | {"levels": [level(number) for number in range(LEVELS)]}))
    return path
