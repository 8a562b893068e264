"""Small LDtk projects, terrain sets and rule maps."""

import itertools
import json
import random

import numpy as np
import PIL.Image

import tilewright as tw

SIDE, COLUMNS, COUNT = 4, 16, 256
GRIDS = {
    "square": tw.SquareGrid(8, 8),
    "isometric": tw.IsometricGrid(8, 4, 12),
    **{
        f"staggered {axis} {shifted}": tw.StaggeredGrid(8, 4, axis, shifted)
        for axis in "xy"
        for shifted in ("odd", "even")
    },
    "hexagonal": tw.StaggeredGrid(8, 8, "y", "odd", 4),
}


def noise(width, height):
    """Translucent, so that a wrong tile, flip, place or order shows."""
    return np.random.default_rng(0).integers(64, 256, (height, width, 4), np.uint8)


def sheet(name="sheet", columns=COLUMNS, rows=COUNT // COLUMNS, side=SIDE):
    return tw.Tileset(name, side, side, tw.Image(noise(columns * side, rows * side)))


def write_sheet(folder):
    PIL.Image.fromarray(noise(COLUMNS * SIDE, COUNT // COLUMNS * SIDE)).save(folder / "noise.png")


def blank(width=12, height=12, grid=None, **more):
    return tw.TileMap(width, height, grid or tw.SquareGrid(SIDE, SIDE), **more)


# LDtk

_uids = itertools.count(100)


def rule(pattern, *entries, **fields):
    size = round(len(pattern) ** 0.5)
    tiles = [each if isinstance(each, list) else [each] for each in entries]
    usual = {"uid": next(_uids), "size": size, "pattern": pattern, "tileRectsIds": tiles}
    return usual | {"breakOnMatch": True} | fields


def group(*rules, **fields):
    return {"uid": next(_uids), "name": "group", "rules": list(rules)} | fields


def project(values, *groups, saved=(), version="1.5.3", side=SIDE, opaque="", **layer_fields):
    """An IntGrid "walls" with rules, under a layer "props" of tiles. Values 1 and 2 are a group."""
    height, width = np.shape(values)
    tileset = {"uid": 1, "identifier": "sheet", "relPath": "noise.png", "tileGridSize": SIDE}
    tileset |= {"pxWid": COLUMNS * SIDE, "pxHei": COUNT // COLUMNS * SIDE}
    tileset |= {"cachedPixelData": {"opaqueTiles": opaque}}
    names = {1: "rock", 2: "earth", 3: None}
    meanings = [{"value": n, "identifier": x, "groupUid": int(n < 3)} for n, x in names.items()]
    common = {"gridSize": side, "tilesetDefUid": 1}
    props = {"uid": 3, "identifier": "props", "__type": "Tiles"} | common
    walls = {"uid": 2, "identifier": "walls", "__type": "IntGrid", "intGridValues": meanings}
    walls |= common | {"autoRuleGroups": list(groups)} | layer_fields
    instances = [
        {"__identifier": each["identifier"], "__type": each["__type"], "layerDefUid": each["uid"]}
        | {"__gridSize": side, "__tilesetDefUid": 1, "seed": 1234567}
        for each in (props, walls)
    ]
    instances[1] |= {"intGridCsv": np.ravel(values).tolist(), "autoLayerTiles": list(saved)}
    biome = {"uid": 9, "identifier": "biome", "__type": "Array<LocalEnum.Biome>", "isArray": True}
    field = {"defUid": 9, "__identifier": "biome", "__type": biome["__type"], "__value": []}
    level = {"identifier": "level", "pxWid": width * side, "pxHei": height * side}
    level |= {"layerInstances": instances, "fieldInstances": [field]}
    defs = {"tilesets": [tileset], "layers": [props, walls], "levelFields": [biome]}
    return {"jsonVersion": version, "defaultGridSize": side, "defs": defs, "levels": [level]}


def write_project(folder, content, name="a.ldtk"):
    write_sheet(folder)
    (folder / name).write_text(json.dumps(content))
    return folder / name


def random_rule(dice):
    size = dice.choice([1, 3, 3, 5, 9])
    pattern = [0] * size**2
    for _ in range(dice.randint(1, 3)):
        test = dice.choice([1, 2, 3, 1_000_001, 1_000_001, 1000, 2000])
        pattern[dice.randrange(size**2)] = test * dice.choice([1, -1])
    is_stamp, first = dice.random() < 0.3, dice.randrange(200)
    shape = [0, 1, COLUMNS, COLUMNS + 2] if is_stamp else [0]
    entries = [[first + n + each for each in shape] for n in range(dice.randint(1, 3))]
    fields = {
        "tileMode": "Stamp" if is_stamp else "Single",
        "pivotX": dice.choice([0, 0.5, 1]),
        "pivotY": dice.choice([0, 0.5, 1]),
        "breakOnMatch": dice.random() < 0.4,
        "outOfBoundsValue": dice.choice([None, 0, 1, 3]),
    }
    rarer = {
        **{"flipX": True, "flipY": True, "chance": 0.37, "alpha": 0.5, "active": False},
        **{"xModulo": 3, "yModulo": 2, "xOffset": -1, "yOffset": 5, "tileXOffset": -3},
        **{"tileYOffset": 2 * SIDE, "tileRandomXMin": -2, "tileRandomYMax": 5},
        **{"checker": dice.choice(["Horizontal", "Vertical"]), "perlinActive": True},
        **{"perlinSeed": 77, "perlinScale": 0.31, "perlinOctaves": 3},
    }
    chosen = {name: value for name, value in rarer.items() if dice.random() < 0.2}
    return rule(pattern, *entries, **fields | chosen)


def random_project(dice, width=13, height=9):
    values = [[dice.choice([0, 0, 1, 1, 2, 3]) for _ in range(width)] for _ in range(height)]
    groups = [group(*(random_rule(dice) for _ in range(4))) for _ in range(2)]
    return project(
        values,
        *groups,
        version=dice.choice(["1.5.3", "1.5.3", "1.3.3", "1.1.0"]),
        opaque="".join(dice.choice("01") for _ in range(COUNT)),
        side=dice.choice([SIDE] * 4 + [6]),
        tilePivotX=dice.choice([0, 0, 0.5]),
        autoTilesKilledByOtherLayerUid=dice.choice([None, 3]),
    )


def with_saved(content, tiles):
    content = json.loads(json.dumps(content))
    content["levels"][0]["layerInstances"][1]["autoLayerTiles"] = tiles
    return content


def contents(layer):
    return layer.cells.tolist(), layer.loose.tolist()


# Terrain sets

POINTS = {"corner": (1, 3, 5, 7), "edge": (0, 2, 4, 6), "mixed": tuple(range(8))}


def every_id(kind, colors):
    for chosen in itertools.product(colors, repeat=len(POINTS[kind])):
        at_points = dict(zip(POINTS[kind], chosen, strict=True))
        yield tuple(at_points.get(point, 0) for point in range(8))


def chain(kind, *colors):
    """Every id of each two colours that are next to each other in the list."""
    pairs = itertools.pairwise(colors)
    return list(dict.fromkeys(each for pair in pairs for each in every_id(kind, pair)))


def terrain_set(kind, ids, names="abcd", name="set", **fields):
    tileset = sheet(rows=len(ids) // COLUMNS + 2)
    colors = [tw.WangColor(each, None, "", {}) for each in names]
    tiles = {tile_id: each for tile_id, each in enumerate(ids) if any(each)}
    tileset.wang_sets = [tw.WangSet(name, kind, colors, tiles, "", {})]
    for field, value in fields.items():
        setattr(tileset, field, value)
    return tileset


def layer_with(tileset, *size, fill=None, **more):
    layer = (tilemap := blank(*size, **more)).add_tile_layer("ground")
    tilemap.tilesets.add(tileset)
    if fill:
        layer.paint(layer.area, fill)
    return layer


# Automapping

SPECIAL = dict(zip("!?+_*", ["Negate", "Ignore", "NonEmpty", "Empty", "Other"], strict=True))


def typed(properties):
    kinds = {bool: "bool", int: "int", float: "float", str: "string"}
    return [{"name": k, "type": kinds[type(v)], "value": v} for k, v in properties.items()]


def gids(rows):
    """Rows are words. `.` is blank, a digit is that tile, `f` is tile 1 flipped, or see SPECIAL."""
    named = {".": 0, "f": 2 | 1 << 31} | {x: COUNT + 1 + n for n, x in enumerate(SPECIAL)}
    return [[named[x] if x in named else int(x) + 1 for x in row] for row in rows.split()]


def write_tmj(path, layers, properties=None, **fields):
    """Each layer is its rows, or its rows and properties, or the fields of an object layer."""
    write_sheet(path.parent)
    tileset = {"firstgid": 1, "name": "sheet", "image": "noise.png", "tilecount": COUNT}
    tileset |= {"tilewidth": SIDE, "tileheight": SIDE}
    special = {"firstgid": COUNT + 1, "source": ":/automap-tiles.tsx"}
    listed, size = [], {}
    for name, given in layers.items() if isinstance(layers, dict) else layers:
        if isinstance(given, dict):
            listed.append({"type": "objectgroup", "name": name} | given)
            continue
        rows, said = (given, {}) if isinstance(given, str) else given
        cells = np.array(gids(rows))
        size = {"width": cells.shape[1], "height": len(cells)}
        layer = {"type": "tilelayer", "name": name, "data": cells.ravel().tolist()} | size
        said = dict(said)
        listed.append(layer | {"locked": said.pop("locked", False), "properties": typed(said)})
    content = {"type": "map", "orientation": "orthogonal", "tilewidth": SIDE, "tileheight": SIDE}
    content |= size | {"tilesets": [tileset, special], "properties": typed(properties or {})}
    path.write_text(json.dumps(content | {"layers": listed} | fields))
    return path


def rows_of(tilemap, name):
    if (layer := tilemap.layers.get(name)) is None:
        return None
    tiles = ([layer[x, y] for x in range(tilemap.width)] for y in range(tilemap.height))
    return " ".join(
        "".join("." if each is None else "f" if each.flip_x else str(each.id) for each in row)
        for row in tiles
    )


# Games, for saves


def auto_layer_game(folder, seed=11):
    """Its saved tiles were made with other noise than ours, as the editor's are."""
    from tests.autotile.oracles import auto_tiles

    content = random_project(random.Random(seed), 70, 6)
    content["defs"]["layers"][1]["autoTilesKilledByOtherLayerUid"] = 3
    gradients = np.random.default_rng(0).uniform(-1, 1, (256, 2)).tolist()
    return write_project(folder, with_saved(content, auto_tiles(content, gradients)))


TERRAIN_RULES = """format = 1

[terrains.pool]
layer = "floor"
layout = "dual_grid"
replaces = [1]

[terrains.wall]
layer = "floor"
layout = "blob47"
first = 64
replaces = [2]
solid = true
"""


def terrain_game(folder, ids=None, names="abc", size=(70, 5)):
    """A terrain set on the layer "ground", and two plain sheets on "floor"."""
    ids = ids or chain("corner", 1, 2, 3) * 2
    width, height = size
    ground = " ".join([str(ids.index((0, 1) * 4)) * width] * height)
    floor = " ".join(row.ljust(width, ".") for row in ["3.12", "..22", *"." * (height - 2)])
    path = write_tmj(folder / "terrains.tmj", {"ground": ground, "floor": floor})
    content = json.loads(path.read_text())
    tiles = [{"tileid": n, "wangid": each} for n, each in enumerate(ids)]
    wang = {"name": "set", "type": "corner", "colors": [{"name": each} for each in names]}
    content["tilesets"] = [content["tilesets"][0] | {"wangsets": [wang | {"wangtiles": tiles}]}]
    content["tilesets"][0]["transformations"] = {"hflip": True}
    path.write_text(json.dumps(content))
    tw.rules_path(path).write_text(TERRAIN_RULES)
    return path
