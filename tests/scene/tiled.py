"""Small Tiled maps with 16-pixel cells. Tile 1 is a wall, and tile 4 plays tiles 5 and 6."""

import json

import numpy as np
import PIL.Image

from tests.scene.making import properties

COLORS = [(200, 200, 200), (90, 60, 30), (255, 0, 0), (0, 255, 0)]
COLORS += [(0, 0, 255), (255, 255, 0), (0, 255, 255), (255, 0, 255)]
FRAMES = [{"tileid": tile, "duration": 100} for tile in (5, 6)]


def thing(number, name, x, y, width=16, height=16, /, fields=None, **words):
    box = {"id": number, "name": name, "x": x, "y": y, "width": width, "height": height}
    return box | {"properties": properties(**words)} | (fields or {})


def line(number, name, points, shape="polyline"):
    return thing(number, name, 0, 0, 0, 0, {shape: [{"x": x, "y": y} for x, y in points]})


def write_tmj(path, rows, /, *objects, tiles=(), layers=(), **words):
    """In `rows`, `.` is tile 0, `#` tile 1, and a digit that tile."""
    sheet = np.repeat(np.repeat(np.array([COLORS], np.uint8), 16, 0), 16, 1)
    PIL.Image.fromarray(sheet).save(path.parent / "sheet.png")
    rows = rows.replace(".", "0").replace("#", "1").split()
    size = {"width": len(rows[0]), "height": len(rows)}
    ground = {"type": "tilelayer", "id": 1, "name": "ground", **size}
    ground["data"] = [int(digit) + 1 for digit in "".join(rows)]
    things = {"type": "objectgroup", "id": 2, "name": "things", "objects": objects}
    usual = [{"id": 1, "type": "solid"}, {"id": 4, "type": "spark", "animation": FRAMES}]
    cell = {"tilewidth": 16, "tileheight": 16}
    tileset = {"firstgid": 1, "name": "sheet", "image": "sheet.png", "tilecount": 8, "columns": 8}
    tileset |= cell | {"imagewidth": 128, "imageheight": 16, "tiles": [*usual, *tiles]}
    data = size | cell | {"tilesets": [tileset], "layers": [ground, *layers, things]}
    path.write_text(json.dumps(data | {"properties": properties(**words)}))
    return path


def write_world(path, width, height, *names):
    """Rooms of one size in pixels, from west to east."""
    maps = [
        {"fileName": name, "x": n * width, "y": 0, "width": width, "height": height}
        for n, name in enumerate(names)
    ]
    path.write_text(json.dumps({"type": "world", "maps": maps}))
    return path
