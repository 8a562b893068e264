"""Sound files with `n` of one thing. The first file of each is the map."""

import json
from collections.abc import Callable

from tools.stress.editors import IMAGE, LAYER, SHEET, TILESET, TMX, Files, ldtk, tmj, tmx

Maker = Callable[[int], Files]

USUAL: dict[Maker, int] = {}
"""Each maker, with an `n` that a large real game may have."""

TEXT = 'format = 1\nglyphs."." = { attribute = 7 }\n'
ROOM = '[rooms.hall]\nmap = "...."\n'


def usually(n: int) -> Callable[[Maker], Maker]:
    def register(maker: Maker) -> Maker:
        USUAL[maker] = n
        return maker

    return register


def each(pattern: str, n: int) -> str:
    """With `@` counting from 1."""
    return "".join(pattern.replace("@", str(number)) for number in range(1, n + 1))


def _with_objects(objects: str, more: dict[str, str] | None = None) -> Files:
    return tmx({"</map>": f"<objectgroup>{objects}</objectgroup></map>"} | (more or {}))


def _properties(n: int) -> str:
    return "<properties>" + each('<property name="p@" value="@"/>', n) + "</properties>"


@usually(100_000)
def cells(n: int) -> Files:
    data = {"data": [1, 2, 3, 4] * (n // 4), "width": 1000, "height": n // 1000}
    return {"map.tmj": tmj(data, width=1000, height=n // 1000, tilewidth=1, tileheight=1)}


@usually(200)
def layers(n: int) -> Files:
    return tmx({LAYER: each(f'<group name="g@">{LAYER.replace("ground", "l@")}</group>', n)})


@usually(200)
def layers_of_one_name(n: int) -> Files:
    return tmx({LAYER: LAYER * n, 'infinite="0"': 'infinite="1"'})


@usually(100)
def tilesets(n: int) -> Files:
    objects = each('<object gid="@0" x="8" y="8"/>', n)
    return _with_objects(objects, {TILESET: TILESET + each(TILESET.replace('"1"', '"@0"'), n)})


@usually(500)
def collection_tiles(n: int) -> Files:
    tiles = each(f'<tile id="@">{IMAGE}</tile>', n)
    collection = f'<tileset firstgid="9" tilewidth="8" tileheight="8">{tiles}</tileset>'
    objects = "".join(f'<object gid="{10 + number}" y="16"/>' for number in range(n))
    return _with_objects(objects, {TILESET: TILESET + collection})


@usually(300)
def images_in_another_case(n: int) -> Files:
    tiles = each('<tile id="@"><image source="ART/@.PNG"/></tile>', n)
    files = tmx({TILESET: f'{TILESET}<tileset firstgid="9">{tiles}</tileset>'})
    return {**files, **{f"art/{number}.png": "" for number in range(1, n + 1)}}


@usually(500)
def animated_tiles(n: int) -> Files:
    frames = (
        '<animation><frame tileid="0" duration="@"/><frame tileid="1" duration="9"/></animation>'
    )
    sheet = SHEET.replace('tilecount="4"', f'tilecount="{n + 1}"')
    return tmx({SHEET: sheet + each(f'<tile id="@">{frames}</tile>', n)})


@usually(500)
def solid_objects(n: int) -> Files:
    return _with_objects(each('<object id="@" type="solid" x="@0" width="4" height="4"/>', n))


@usually(200)
def actors(n: int) -> Files:
    return _with_objects(each('<object type="actor" gid="1" x="@0" y="8"/>', n))


@usually(200)
def doors(n: int) -> Files:
    warp = '<properties><property name="on_enter" value="warp door@"/></properties>'
    return _with_objects(
        each(f'<object name="door@" x="@0" width="4" height="4">{warp}</object>', n)
    )


@usually(1000)
def polygon_points(n: int) -> Files:
    points = " ".join(f"{number / n * 30},{number % 2 * 4}" for number in range(n))
    return _with_objects(f'<object type="solid"><polygon points="{points} 0,20"/></object>')


@usually(1000)
def properties(n: int) -> Files:
    return _with_objects(f'<object width="4" height="4">{_properties(n)}</object>')


@usually(200)
def objects_of_a_layer_with_properties(n: int) -> Files:
    return _with_objects(_properties(n) + '<object gid="1" y="8"/>' * n)


@usually(300)
def chunks(n: int) -> Files:
    data = each('<chunk x="@0" y="0" width="2" height="1">1,2</chunk>', n)
    return tmx({'infinite="0"': 'infinite="1"', "\n1,2,3,4,\n4,0,2,1,\n3,3,1,2\n": data})


@usually(100)
def tiled_rooms(n: int) -> Files:
    world = {"patterns": [{"regexp": r"(\d+)_(\d+)\.tmx", "multiplierX": 32, "multiplierY": 24}]}
    kinds = [{"name": f"c{number}", "type": "class"} for number in range(n)]
    files = {
        "map.world": json.dumps(world),
        "a.tiled-project": json.dumps({"propertyTypes": kinds}),
    }
    return files | {f"{number % 10}_{number // 10}.tmx": TMX for number in range(n)}


@usually(100)
def ldtk_levels(n: int) -> Files:
    project = json.loads(ldtk()) | {"worldLayout": "LinearHorizontal"}
    return {"map.ldtk": json.dumps(project | {"levels": project["levels"] * n})}


@usually(100)
def text_rooms(n: int) -> Files:
    rooms = each('[rooms.r@]\nmap = "...."\neast = "hall"\n', n)
    return {"map.toml": TEXT + ROOM + rooms}


@usually(100)
def text_rooms_and_glyphs(n: int) -> Files:
    glyphs = "".join(f'glyphs."{chr(0x4E00 + number)}".attribute = 7\n' for number in range(n))
    rooms = "".join(f'rooms.r{number}.map = "{chr(0x4E00 + number)}"\n' for number in range(n))
    return {"map.toml": TEXT + glyphs + rooms}


@usually(300)
def text_glyph_words(n: int) -> Files:
    words = "[glyphs.a]\nattribute = 7\n" + each("w@ = 1\n", n)
    return {"map.toml": f'{TEXT}{words}{ROOM}objects.a = {{ cell = [0, 0], glyph = "a" }}\n'}


@usually(300)
def text_objects(n: int) -> Files:
    return {"map.toml": TEXT + ROOM + each('objects.o@ = { cell = [0, 0], glyph = "." }\n', n)}


@usually(2000)
def csv_distinct_ids(n: int) -> Files:
    return {"map.csv": each("@,", n)}


@usually(20_000)
def mage_cells(n: int) -> Files:
    return {"map.map": b"MAGE\0\x64" + (n // 100).to_bytes(2) + bytes(range(100)) * (n // 50)}


@usually(200)
def rules_for_objects(n: int) -> Files:
    rules = "format = 1\n" + each("objects.o@.cost = 2\nclasses.c@.cost = 3\n", n)
    rules += each("properties.p@.1.cost = 4\n", n)
    return {**_with_objects(each('<object name="o@" type="c@"/>', n)), "rules.toml": rules}


@usually(300)
def rules_for_glyphs(n: int) -> Files:
    rules = 'format = 1\n[tiles."*"]\n' + each("@.cost = 2\n", n)
    glyphs = "".join(f'glyphs."{chr(0x4E00 + number)}".attribute = 7\n' for number in range(n))
    return {"map.toml": TEXT + glyphs + ROOM, "rules.toml": rules}
