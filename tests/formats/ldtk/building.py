"""Small LDtk projects, laid out as LDtk saves them."""

import json

import numpy as np
from PIL import Image

SIDE = 4


def art(width=16, height=8):
    """No two pixels are alike, and the top left of each tile is clear."""
    y, x = np.mgrid[:height, :width]
    alpha = np.where((x % SIDE < 2) & (y % SIDE < 2), 0, 255)
    return np.dstack([x * 9 + 5, y * 9 + 5, x * y % 251, alpha]).astype(np.uint8)


def tileset(**more):
    fields = {"uid": 1, "identifier": "Set", "relPath": "art.png", "pxWid": 16, "pxHei": 8}
    return fields | {"tileGridSize": SIDE, "spacing": 0, "padding": 0} | more


def tile(x, y, number, f=0, a=1):
    return {
        "px": [x, y],
        "src": [number % 4 * SIDE, number // 4 * SIDE],
        "t": number,
        "f": f,
        "a": a,
    }


def layer(name, kind="Tiles", side=SIDE, **more):
    fields = {"__identifier": name, "__type": kind, "__gridSize": side, "layerDefUid": 10}
    return fields | {"__tilesetDefUid": None if kind == "Entities" else 1} | more


def field(name, kind, value):
    return {"__identifier": name, "__type": kind, "__value": value}


def entity(kind, iid, *fields, **more):
    box = {"px": [8, 12], "__pivot": [0.5, 1], "width": 4, "height": 6}
    return {"__identifier": kind, "iid": iid, "fieldInstances": list(fields)} | box | more


def level(name, *layers, **more):
    """`layers` run bottom to top."""
    fields = {"identifier": name, "iid": f"iid-{name}", "pxWid": 16, "pxHei": 12}
    return fields | {"__bgColor": "#102030", "layerInstances": list(layers[::-1])} | more


def save(folder, *levels, tilesets=None, definition=None, pixels=None, **more):
    Image.fromarray(art() if pixels is None else pixels).save(folder / "art.png")
    defs = {"tilesets": tilesets or [tileset()], "layers": [{"uid": 10} | (definition or {})]}
    root = {"jsonVersion": "1.5.3", "worldLayout": "Free", "defs": defs, "levels": list(levels)}
    (path := folder / "game.ldtk").write_text(json.dumps(root | more))
    return path


def painted(tiles, size=(16, 12), offset=(0, 0), opacity=1, sheet=None):
    """LDtk's picture of a list of tiles, made one tile at a time."""
    picture, sheet = Image.new("RGBA", size), art() if sheet is None else sheet
    for each in tiles:
        (x, y), (left, top) = each["px"], each["src"]
        piece = sheet[top : top + SIDE, left : left + SIDE].copy()
        piece = piece[:: -1 if each["f"] & 2 else 1, :: -1 if each["f"] & 1 else 1]
        piece[..., 3] = np.rint(piece[..., 3] * each["a"] * opacity)
        over = Image.new("RGBA", size)
        over.paste(Image.fromarray(piece), (x + offset[0], y + offset[1]))
        picture.alpha_composite(over)
    return np.asarray(picture)


def difference(one, other):
    """The largest difference of a channel, premultiplied."""
    assert one.shape == other.shape
    a, b = (np.dstack([p[..., :3] * (p[..., 3:] / 255), p[..., 3]]) for p in (one, other))
    return np.abs(a - b).max()
