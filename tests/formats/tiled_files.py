"""Tiled maps written as text, for the reader's tests."""

import json

import tilewright as tw

SIZE = {"width": 3, "height": 2, "tilewidth": 8, "tileheight": 8}
SHEET = {"name": "sheet", "tilewidth": 8, "tileheight": 8, "tilecount": 6}


def attributes(fields):
    return " ".join(f'{name}="{value}"' for name, value in fields.items())


def tileset(body="", **fields):
    image = '<image source="sheet.png" width="24" height="16"/>'
    return f"<tileset {attributes({'firstgid': 1} | SHEET | fields)}>{image}{body}</tileset>"


def layer(data, encoding="csv", **fields):
    form = attributes({"encoding": encoding} | fields)
    return f'<layer name="ground" width="3" height="2"><data {form}>{data}</data></layer>'


def objects(body):
    return f'<objectgroup name="things">{body}</objectgroup>'


def write_tmx(path, body="", tilesets=None, **fields):
    """The map's tag is on line 1, its tilesets on line 2, and `body` starts on line 3."""
    tilesets = tileset() if tilesets is None else tilesets
    text = f"<map {attributes(SIZE | fields)}>\n{tilesets}\n{body}\n</map>"
    path.write_text(text, encoding="utf-8")
    return path


def tmx(folder, body="", tilesets=None, **fields):
    return tw.load(write_tmx(folder / "map.tmx", body, tilesets, **fields))


def write_json(path, data):
    path.write_text(json.dumps(data), encoding="utf-8")
    return path


def tmj(folder, *layers, **fields):
    sheet = {"firstgid": 1, "image": "sheet.png"} | SHEET
    data = SIZE | {"tilesets": [sheet], "layers": layers} | fields
    return tw.load(write_json(folder / "map.tmj", data))
