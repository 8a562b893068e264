"""Maps to move in: drawn as text, or at random."""

import numpy as np

import tilewright as tw
from tests.draw.maps import GRIDS
from tilewright.model.objects import MapObject, ObjectLayer

FRAME_MS = 1000 / 60


def polygon(*points, **fields):
    return MapObject(shape="polygon", points=points, **fields)


LEGEND = {
    "#": {"solid": True},
    "-": {"one_way": True},
    "H": {"ladder": True},
    "~": {"water": True},
    "^": {"plane": "upper"},
    "S": {"stairs": True},
    "=": {"bridge": "horizontal"},
    "|": {"bridge": "vertical"},
    "5": {"cost": 5},
    "/": polygon((0, 16), (16, 16), (16, 0)),
    "L": polygon((0, 0), (0, 16), (16, 16)),
}
SIGHT = {"g": {"solid": True, "opaque": False}, "s": {"opaque": True}}  # Glass and smoke.


def tiles_for(tilemap, meanings):
    """A tile for each meaning: its properties, or a collision shape."""
    width, height = tilemap.grid.tile_width, tilemap.grid.tile_height
    pixels = np.full((height, width * len(meanings), 4), 255, np.uint8)
    tilemap.tilesets.add(tileset := tw.Tileset("tiles", width, height, tw.Image(pixels)))
    for tile, meaning in zip(tileset, meanings, strict=True):
        if isinstance(meaning, dict):
            tile.properties.update(meaning)
        else:
            tile.shapes.append(meaning)
    return list(tileset)


def drawn(text, legend=None, grid=GRIDS["orthogonal"], **fields):
    """Its layer is "main", and each tile has its glyph as a property."""
    rows, legend = text.split(), LEGEND | (legend or {})
    tilemap = tw.TileMap(len(rows[0]), len(rows), grid, **fields)
    tiles = dict(zip(legend, tiles_for(tilemap, legend.values()), strict=True))
    for glyph, each in tiles.items():
        each.properties["glyph"] = glyph
    layer = tilemap.add_tile_layer("main")
    for y, row in enumerate(rows):
        for x, glyph in enumerate(row):
            layer[x, y] = tiles.get(glyph)
    return tilemap


def tile(tilemap, glyph):
    return next(each for each in tilemap.tilesets[0] if each.properties["glyph"] == glyph)


def scene_of(text, legend=None, **options):
    return tw.Scene(drawn(text, legend), **options)


def box_at(scene, x, y, width=8, height=8, **options):
    """An actor, placed by its top left."""
    return scene.spawn(None, (x + width // 2, y + height), (width, height), **options)


def corner_on(scene, cell, size):
    x, y = scene.room.center_of(cell)
    return int((x - size[0] / 2) // 1), int((y - size[1] / 2) // 1)


def box_on(scene, cell, size=(8, 8), **options):
    return box_at(scene, *corner_on(scene, cell, size), *size, **options)


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def whole(rng, low, high):
    """Two whole numbers, up to and including `high`."""
    return tuple(rng.integers(low, high + 1, 2).tolist())


def random_tile(rng, tilemap):
    flips = rng.integers(2, size=3).astype(bool).tolist()
    return tw.Tile(tilemap.tilesets[0], int(rng.integers(len(tilemap.tilesets[0]))), *flips)


def random_object(rng, tilemap):
    x, y = rng.uniform(0, 120, 2).tolist()
    shape = pick(rng, ["rectangle", "ellipse", "polygon", "polyline", "tile"])
    return MapObject(
        *("", x, y, *whole(rng, 1, 30)),
        shape=shape,
        rotation=pick(rng, [0, 0, 90, 33]),
        points=tuple(whole(rng, -20, 20) for _ in range(3)),
        tile=random_tile(rng, tilemap) if shape == "tile" else None,
        properties=dict(pick(rng, [{"solid": True}] * 3 + [{"passable": True}, {"cost": 2}])),
    )


def random_map(rng, grid, side=9, **fields):
    """Every kind of thing that collides, flipped and offset, round a bridge with stairs."""
    tilemap = tw.TileMap(side, side, grid, **fields)
    width, height = grid.tile_width, grid.tile_height
    meanings = [{"stairs": True}, {"bridge": "horizontal"}, {"plane": "upper"}]
    meanings += [{"solid": True}] * 3 + [{"water": True}, {"one_way": True}, {"passable": True}]
    meanings += [{"cost": 3}, {"cost": 0.5}, {"quarters": f"{rng.integers(2**16):04x}"}]
    meanings += [polygon((0, height), (width, height), (width, 0)), MapObject("", 2, 0, 1, height)]
    meanings += [MapObject("", 1, 1, width / 2, height / 2, shape="ellipse")]
    stairs, deck, upper, *_ = tiles_for(tilemap, meanings)
    for name, offset, count in [("main", (0, 0), 20), ("offset", whole(rng, -9, 9), 5)]:
        layer = tilemap.add_tile_layer(name, offset=offset)
        for _ in range(count):
            layer[whole(rng, 0, side - 1)] = random_tile(rng, tilemap)
    row = int(rng.integers(side))
    for x, each in enumerate([None, stairs, upper, deck, deck, stairs, None], 1):
        tilemap.layers["main"][x, row] = each
    objects = tilemap.layers.add(ObjectLayer("things", offset=whole(rng, -3, 3)))
    for _ in range(3):
        objects.add(random_object(rng, tilemap))
    return tilemap


def random_edit(rng, tilemap):
    main, things, kind = tilemap.layers["main"], tilemap.layers["things"], rng.integers(9)
    cell, some_tile = whole(rng, 0, tilemap.width - 3), random_tile(rng, tilemap)
    if kind < 2:
        main[cell] = pick(rng, [None, some_tile])
    elif kind == 2:
        with main.edit((*cell, 3, 2)) as cells:
            cells[:] = pick(rng, [0, tilemap.tilesets.cell(some_tile)])
    elif kind == 3:
        some_tile.properties["solid"] = not some_tile.properties.get("solid")
    elif kind == 4:
        tilemap.layers["offset"].offset = whole(rng, -9, 9)
    elif kind == 5:
        things.remove(things[0])
        things.add(random_object(rng, tilemap))
    elif kind == 6:
        things[0].x += 11
    elif kind == 7:
        some_tile.shapes[:] = [] if some_tile.shapes else [MapObject("", 0, 3, 9, 2)]
    else:
        tilemap.layers.add(tilemap.layers[0])  # To the top, where its costs win.
