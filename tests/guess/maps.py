"""Maps as strangers write them: no keywords, and any names."""

from xml.sax.saxutils import quoteattr

import numpy as np
import PIL.Image

import tilewright as tw

SIDE = 16
GREEN, RED, BLUE, HERO = (40, 160, 60), (200, 40, 40), (40, 60, 200), (255, 0, 255)
GIDS = {".": 0, "g": 1, "r": 2, "b": 3, "h": 4, "f": 5, "?": 99}  # "f" is a small flower.
EMPTY = ["." * 12] * 8
FIELD = ["g" * 12] * 8
LEDGES = [*EMPTY[:3], ".......rrr..", EMPTY[0], "...rr.......", "r" * 12, "r" * 12]
ROOM = ["r" * 12, *["r....r.....r"] * 3, *["r..........r"] * 3, "r" * 12]


def properties(**values):
    kinds = {bool: "bool", int: "int", str: "string"}
    listed = (
        f'<property name="{name}" type="{kinds[type(value)]}" value="{str(value).lower()}"/>'
        for name, value in values.items()
    )
    return f"<properties>{''.join(listed)}</properties>"


def layer(name, rows, more=""):
    cells = ",".join(str(GIDS[glyph]) for row in rows for glyph in row)
    size = f'width="{len(rows[0])}" height="{len(rows)}"'
    data = f'<data encoding="csv">{cells}</data>'
    return f"<layer name={quoteattr(name)} {size} {more}>{data}</layer>"


def box(name, x, y, width=1, height=1, more="", inside=""):
    place = f'x="{x * SIDE}" y="{y * SIDE}" width="{width * SIDE}" height="{height * SIDE}"'
    return f"<object name={quoteattr(name)} {place} {more}>{inside}</object>"


def objects(name, *boxes, more=""):
    return f"<objectgroup name={quoteattr(name)} {more}>{''.join(boxes)}</objectgroup>"


def write_map(folder, *parts, tiles="", name="map.tmx", size=(12, 8), orientation="orthogonal"):
    colors = np.array([[(*each, 255) for each in (GREEN, RED, BLUE, HERO, BLUE)]], np.uint8)
    sheet = colors.repeat(SIDE, 1).repeat(SIDE, 0)
    sheet[:, 4 * SIDE :, 3] = 0
    sheet[10:, 4 * SIDE + 6 : 4 * SIDE + 10, 3] = 255
    PIL.Image.fromarray(sheet).save(folder / "sheet.png")
    body, *rest = "".join(parts).split("<object ")
    body += "".join(f'<object id="{number}" {each}' for number, each in enumerate(rest, 1))
    cell = 'tilewidth="16" tileheight="16"'
    (folder / name).write_text(
        f'<map orientation="{orientation}" width="{size[0]}" height="{size[1]}" {cell}>'
        f'<tileset firstgid="1" name="sheet" {cell} tilecount="5" columns="5">'
        f'<image source="sheet.png" width="80" height="16"/>{tiles}</tileset>{body}</map>',
        encoding="utf-8",
    )
    return folder / name


def guessed(path):
    """A scene of a map under the rules that are guessed for it."""
    tw.save_rules(tw.rules_path(path), tw.guess_rules(tw.load_world(path, rules=False)))
    return tw.Scene(tw.load_world(path))


def solid_rows(scene, glyph="r"):
    area = scene.tilemap.area
    return [
        "".join(
            glyph if scene.is_solid(scene.room.center_of((x, y))) else "." for x in range(area.w)
        )
        for y in range(area.h)
    ]
