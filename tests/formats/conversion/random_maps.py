"""Random maps and worlds, written in each source format without the product's writers."""

import json
import random
from xml.etree import ElementTree

import numpy as np
import PIL.Image

from tests.formats.ldtk import building as ldtk
from tests.sheets import SIDE, mage, sheet_pixels

WIDTH, HEIGHT, TILES = 5, 4, 8
KEYWORDS = [
    {"solid": True}, {"solid": True}, {"Wall": "yes"}, {"solid": False}, {"water": True},
    {"ladder": True}, {"one_way": True}, {"cost": 3}, {"quarters": "ff00"}, {"floor": "0 1 2 3"},
]  # fmt: skip
INN = """format = 1
tile_size = 4
glyphs.x = { attribute = 9 }
rooms.bar.map = ["xxx", "xxx"]
"""
SOLID_NAMES = ["walls", "Solid", "platforms", "ladders"]


class Maker:
    """`wild` is the chance of each feature that a format of one layer cannot hold."""

    def __init__(self, folder, seed, wild, scripted=True):
        self.folder, self.random, self.wild = folder, random.Random(seed), wild
        self.scripted = scripted
        self.count = 0
        folder.mkdir()
        PIL.Image.fromarray(sheet_pixels(TILES)).save(folder / "sheet.png")
        PIL.Image.fromarray(sheet_pixels(TILES)[..., [1, 2, 0, 3]]).save(folder / "other.png")
        (folder / "inn.toml").write_text(INN)

    def chance(self, share):
        return self.random.random() < share

    def rare(self):
        return self.chance(self.wild)

    def pick(self, *choices):
        return self.random.choice(choices)

    def number(self):
        self.count += 1
        return self.count

    def cell(self):
        return self.random.randrange(WIDTH), self.random.randrange(HEIGHT)

    def cells(self, values, filled=1.0):
        return [self.pick(*values) if self.chance(filled) else 0 for _ in range(WIDTH * HEIGHT)]

    def keywords(self, share=0.4, choices=KEYWORDS):
        return dict(self.pick(*choices)) if self.scripted and self.chance(share) else {}

    def behaviour(self, statements, share=0.4):
        if not (self.scripted and self.chance(share)):
            return {}
        plain = ["add gems", 'say "Hello; {gems}"', "if gems > 1", "warp 1,2", "warp map=inn.toml"]
        script = "; ".join(self.pick(*plain, *statements) for _ in range(self.pick(1, 2)))
        return {self.pick("on_enter", "on_use", "On Touch"): script}

    # Tiled

    def tiled(self, suffix):
        return self._tiled_file(f"town{suffix}", [])

    def world(self):
        files = [self.pick("town.tmx", "town.tmj"), self.pick("cave.tmx", "below/cave.tmj")]
        files = files[: self.pick(1, 2, 2)]
        (self.folder / "below").mkdir()
        for name in ("sheet.png", "other.png", "inn.toml"):
            (self.folder / "below" / name).write_bytes((self.folder / name).read_bytes())
        for name in files:
            up = "../" * name.count("/")
            doors = [f"warp 2,1 map={up}{other}" for other in files]
            doors += [f"warp 0,0 room={other.split('/')[-1][:4]}" for other in files]
            self._tiled_file(name, doors)
        box = {"y": 0, "width": WIDTH * SIDE, "height": HEIGHT * SIDE}
        maps = [{"fileName": name, "x": n * WIDTH * SIDE} | box for n, name in enumerate(files)]
        (path := self.folder / "all.world").write_text(json.dumps({"type": "world", "maps": maps}))
        return path

    def _tiled_file(self, name, doors):
        edits = ["set_tile open", "set_tile 5", "set_tile sheet:6", "remove", "animate 3 then=b"]
        self.statements = [f"warp 3,2 map={name.split('/')[-1]}", *doors]
        self.statements += edits if self.chance(0.6) else []
        root = {"type": "map", "width": WIDTH, "height": HEIGHT, "orientation": "orthogonal"}
        root |= {"tilewidth": SIDE, "tileheight": SIDE}
        if self.rare():
            root["orientation"] = self.pick("isometric", "staggered", "hexagonal", "oblique")
            root |= {"staggeraxis": self.pick("x", "y"), "hexsidelength": 2, "skewx": 2}
        if self.rare():
            root["backgroundcolor"] = "#204060"
        if self.scripted and self.chance(0.4):
            song, dusk = ("file", "music/song.ogg"), ("color", "#ff808090")
            root["properties"] = self.pick({"song": song}, {"ambient": dusk}, {"level": 3})
        root["tilesets"] = [self._tileset("sheet", 1)]
        gids = [*range(1, 6)]
        if self.rare():
            root["tilesets"].append(self._tileset("other", 1 + TILES))
            gids += [TILES + 1, TILES + 2]
        if self.rare():
            gids += [2 | 2**31, 3 | 3 << 30, 4 | 2**29]
        layers = [self._tile_layer("ground", gids, 0.9, *SOLID_NAMES * self.scripted)]
        if self.scripted and self.chance(0.3):
            hidden = self._tile_layer(self.pick("collision", "walls"), [8], 0.3)
            layers.append(hidden | {"visible": hidden["name"] == "collision" and self.chance(0.5)})
        if self.rare():
            layers.append(self._tile_layer("decor", gids, 0.3, "above", "fringe"))
        if self.rare():
            layers.append({"type": "imagelayer", "name": "sky", "image": "other.png"})
        if self.scripted and self.chance(0.7):
            layers.insert(0 if self.rare() else len(layers), self._object_layer(layers[0]["name"]))
        if self.chance(0.3):
            group = {"type": "group", "name": self.pick("all", "water" if self.scripted else "all")}
            layers[:1] = [group | self._style(0.3) | {"layers": layers[:1]}]
        root["layers"] = layers
        path = self.folder / name
        path.write_text(_as_tmx(root) if path.suffix == ".tmx" else json.dumps(_as_tmj(root)))
        return path

    def _tileset(self, name, first):
        tiles = [{"id": n, "properties": self.keywords(0.25)} for n in range(TILES)]
        for tile in tiles[:7]:
            tile["properties"] |= self.behaviour(self.statements, 0.25)
        if self.scripted:
            tiles[5]["type"], tiles[6]["type"] = "open", "b"
            tiles[1]["type"] = self.pick("", "solid", "crate")
            tiles[3]["animation"] = [{"tileid": n, "duration": 20 + n} for n in (3, 7, 2)]
        if self.scripted and self.chance(0.3):
            box = {"id": 1, "x": 0, "y": 0, "width": SIDE, "height": SIDE - self.rare()}
            tiles[2]["objectgroup"] = {"objects": [box]}
        size = {"tilewidth": SIDE, "tileheight": SIDE, "tilecount": TILES, "columns": 4}
        return {"firstgid": first, "name": name, "image": f"{name}.png", "tiles": tiles} | size

    def _style(self, share):
        style = {"properties": self.keywords(share, KEYWORDS[:-2]) | self.behaviour([], share / 2)}
        if self.scripted and self.chance(share / 3):
            style["class"] = self.pick("solid", "water")
        rare = {"opacity": 0.5, "visible": False, "offsetx": 2, "tintcolor": "#ff8080"}
        return style | {key: value for key, value in rare.items() if self.chance(self.wild / 4)}

    def _tile_layer(self, name, gids, filled, *other_names):
        name = self.pick(name, *other_names) if self.chance(0.5) else name
        fields = {"type": "tilelayer", "name": name, "width": WIDTH, "height": HEIGHT}
        return fields | self._style(0.2) | {"data": self.cells(gids, filled)}

    def _object_layer(self, ground):
        objects = [self._object(name) for name in ("start", "", "lever", "chest", "")]
        objects = [each for each in objects if self.chance(0.6)]
        for each in objects:
            other = self.pick(*objects)
            aimed = ["use $target", "warp $target", "warp map=$door", "set_tile open at=$target"]
            aimed += [f"set_tile 5 layer={ground} at=1,1", "remove $target"]
            if said := self.behaviour([*self.statements, *aimed], 0.6):
                door = self.pick("inn.toml", ("file", "inn.toml"))
                each["properties"] |= said | {"target": ("object", other["id"]), "door": door}
            if self.chance(0.1):
                each["properties"] |= self.pick({"patrol": ("object", other["id"])}, {"light": 6})
        layer = {"type": "objectgroup", "name": self.pick("things", "things", "collisions")}
        return layer | self._style(0.15) | {"objects": objects}

    def _object(self, name):
        x, y = self.cell()
        thing = {"id": 10 + self.number(), "name": name, "x": x * SIDE, "y": y * SIDE}
        thing |= {"width": SIDE, "height": SIDE, "properties": self.keywords(0.2)}
        if self.chance(0.4):
            thing |= {"gid": self.pick(1, 3, 4, 6), "y": (y + 1) * SIDE}
        elif self.rare():
            thing["ellipse"] = True
        if self.chance(0.2):
            thing["type"] = self.pick("npc", "solid", "sign")
        if self.rare():
            thing |= self.pick({"x": x * SIDE + 1}, {"visible": False}, {"rotation": 90})
        return thing

    # The others

    def text(self):
        names = ["hall", "attic"][: self.pick(1, 1, 2)]
        statements = ["set_tile #", "set_tile 5", "set_tile 1", "animate spark then=.", "remove"]
        statements += [f"warp 1,1 room={name}" for name in names]
        lines = ["format = 1", 'sheet = "sheet.png"', f"tile_size = {SIDE}"]
        if self.scripted:
            lines += [f'movement = "{self.pick("walk", "cell")}"']
            lines += ['animations.spark = { frames = [7, "1"], ms = 20 }']
        if self.scripted and self.chance(0.5):
            lines.append(f"player = {_inline({'cell': [1, 1], 'tile': 6, 'room': names[-1]})}")
        for glyph, tile in zip(".#1~s", (0, 1, 2, 3, 1), strict=True):
            entry = {"tile": tile} if glyph != "~" or not self.rare() else {"attribute": 0xC1}
            entry |= self.keywords() | self.behaviour(statements)
            lines.append(f'glyphs."{glyph}" = {_inline(entry)}')
        for name, side in zip(names, ("east", "west"), strict=False):
            glyphs = "".join(self.cells("...#1~s"[: 7 if self.scripted else 6]))
            rows = [glyphs[at : at + WIDTH] for at in range(0, len(glyphs), WIDTH)]
            lines += [f"[rooms.{name}]", f"map = {json.dumps(rows)}"]
            lines += [f'{side} = "{other}"' for other in names if other != name]
            if self.scripted and self.chance(0.5):
                box = {"cell": list(self.cell())} | self.pick({}, {"glyph": "s"}, {"tile": 4})
                lines.append(f"objects.box = {_inline(box | self.behaviour(statements, 0.7))}")
        (path := self.folder / "keep.toml").write_text("\n".join(lines))
        return path

    def ldtk(self):
        names = ["Roof", "Cellar"][: self.pick(1, 1, 2)]
        values = [{"value": 1, "identifier": "solid"}, {"value": 2, "identifier": "water"}]
        size = {"pxWid": WIDTH * SIDE, "pxHei": HEIGHT * SIDE}
        levels = [
            ldtk.level(name, *self._ldtk_layers(name, names), worldX=n * WIDTH * SIDE, worldY=0)
            | size
            | {"__bgColor": None}
            for n, name in enumerate(names)
        ]
        pixels = sheet_pixels(TILES)
        return ldtk.save(self.folder, *levels, definition={"intGridValues": values}, pixels=pixels)

    def _ldtk_layers(self, level, levels):
        size = {"__cWid": WIDTH, "__cHei": HEIGHT}
        tiles = [
            ldtk.tile(at % WIDTH * SIDE, at // WIDTH * SIDE, n - 1)
            for at, n in enumerate(self.cells(range(1, 6), 0.9))
            if n
        ]
        tiles += [ldtk.tile(4, 2, 7, f=1, a=0.5)] * self.rare()
        name = self.pick("Ground", *["Collisions", "Walls"] * self.scripted)
        if self.scripted and self.chance(0.5):
            numbers = {"intGridCsv": self.cells((1, 1, 2), 0.3), "autoLayerTiles": tiles}
            layers = [ldtk.layer(name, "IntGrid", **size, **numbers)]
        else:
            layers = [ldtk.layer(name, gridTiles=tiles, **size)]
        entities = []
        for kind in ("Lever", "Gate") * self.scripted:
            there = self.pick(*levels)
            target = {"levelIid": f"iid-{there}", "entityIid": f"{there}-Gate"}
            fields = [ldtk.field("target", "EntityRef", target)]
            said = self.behaviour(["warp $target", "warp $target", f"warp 1,1 room={there}"], 0.8)
            fields += [ldtk.field(word, "String", script) for word, script in said.items()]
            if self.chance(0.2):
                fields.append(ldtk.field("patrol", "Array<Point>", [{"cx": 1, "cy": 2}]))
            x, y = self.cell()
            box = {"px": [x * SIDE, y * SIDE], "__pivot": [0, 0], "height": SIDE + self.rare()}
            entities.append(ldtk.entity(kind, f"{level}-{kind}", *fields, **box))
        return [*layers, ldtk.layer("Things", "Entities", entityInstances=entities, **size)]

    def csv(self):
        ids = np.reshape(self.cells([*range(1, 6), *[3 - 2**30] * self.rare()], 0.9), (HEIGHT, -1))
        (path := self.folder / "pond.csv").write_text(
            "".join(",".join(map(str, row)) + "\n" for row in ids - 1)
        )
        return path

    def mage(self):
        planes = [self.cells(range(1, 6), 0.9), self.cells((1, 2), 0.3 * self.rare())]
        planes += [self.cells((2, 8), 0.3)] * self.rare()
        data = mage(*np.reshape(planes, (-1, HEIGHT, WIDTH)))
        (path := self.folder / "level.map").write_bytes(data)
        return path

    def options(self, path):
        """How to load it: a CSV or MAGE map needs its sheet, and may have rules."""
        if path.suffix not in (".csv", ".map"):
            return {}
        options = {"sheet": self.folder / "sheet.png", "tile_size": SIDE}
        if self.scripted:
            said = (self.keywords() | self.behaviour(["set_tile 5", "remove"]) for _ in range(5))
            lines = [f"tiles.sheet.{n} = {_inline(each)}" for n, each in enumerate(said)]
            options["rules"] = self.folder / "rules.toml"
            options["rules"].write_text("\n".join(["format = 1", *lines]))
        return options


def _inline(table):
    return "{" + ", ".join(f'"{key}" = {json.dumps(value)}' for key, value in table.items()) + "}"


def _typed(properties):
    names = {bool: "bool", int: "int", str: "string"}
    for name, value in properties.items():
        kind, value = value if isinstance(value, tuple) else (names[type(value)], value)
        yield {"name": name, "type": kind, "value": value}


def _as_tmj(node):
    if isinstance(node, list):
        return [_as_tmj(each) for each in node]
    if not isinstance(node, dict):
        return node
    return {k: list(_typed(v)) if k == "properties" else _as_tmj(v) for k, v in node.items()}


def _as_tmx(root):
    return ElementTree.tostring(_element("map", _as_tmj(root)), "unicode")


def _element(tag, node):
    node = dict(node)
    if tag in ("map", "layer"):
        tag = node.pop("type").replace("tilelayer", "layer")
    element = ElementTree.Element(tag)
    wrapped = {"properties": "property", "animation": "frame"}
    for key, value in node.items():
        if key == "data":
            ElementTree.SubElement(element, key, encoding="csv").text = ",".join(map(str, value))
        elif key == "image":
            ElementTree.SubElement(element, key, source=value)
        elif key in ("ellipse", "objectgroup"):
            element.append(_element(key, {} if value is True else value))
        elif key in wrapped:
            ElementTree.SubElement(element, key).extend([_element(wrapped[key], v) for v in value])
        elif isinstance(value, list):
            element.extend([_element(key[:-1], each) for each in value])
        elif isinstance(value, bool):
            element.set(key, str(value).lower() if key == "value" else str(int(value)))
        else:
            element.set(key, str(value))
    return element
