"""Writes the starter's tilesets and its map."""

from pathlib import Path
from random import Random

import numpy as np

from ..demo_art import people, plants, treasures
from ..demo_art.paint import TILE, Canvas, Field, points
from ..demo_art.palette import AMBER, BLOSSOM, LEAF, SHADE
from ..demo_art.tiled import Map
from ..demo_art.tilesets import Sheet
from . import tiles

FOLDER = Path(__file__).parents[2] / "src" / "tilewright" / "starter"
COLUMNS, ROWS = 30, 18

# Boxes of the corners between cells: left, top, right, bottom.
PATCHES = {
    "path": ((3, 9, 23, 10), (22, 7, 23, 10), (7, 6, 8, 9)),
    "water": (
        (13, 0, 15, 4),
        (14, 3, 16, 12),
        (12, 12, 18, 15),
        (13, 16, 19, 16),
        (19, 13, 20, 15),
    ),
}
GROUND = {
    "planks": " ".join(f"{x},{y}" for x in range(13, 17) for y in (8, 9, 10)),
    "cobbles": " ".join(f"{x},{y}" for x in range(20, 25) for y in (3, 4, 5)) + " 22,6",
    "wall": "20,2 21,2 22,2 23,2 24,2 19,6 20,6 21,6 23,6 24,6 25,6",
    "wall top": " ".join(f"{x},{y}" for x in (19, 25) for y in range(2, 6)),
}
PROPS = {
    "oak": "0,3 3,2 26,15 0,16 27,6",
    "pine": "9,3 0,7 27,10 23,17 16,3 6,2",
    "cherry": "8,15",
    "maple": "2,17",
    "gem": "11,6 21,13 26,2",
    "key": "5,13",
    "gate": "22,6",
    "fence": "3,11 4,11 5,11 6,11",
    "barrel": "20,3 24,3",
    "reeds": "10,13 17,6 20,16",
    "lily": "14,13 17,14",
    "cabbage": "3,12 4,12 3,13",
    "pumpkin": "6,12 6,13",
}
CHEST = """\
if gems >= 3; once; animate opening then=open_chest; set won; say "The treasure is yours!"
else; unless won; say "The lid has three hollows, each the shape of a gem.\""""


def trees() -> Sheet:
    sheet = Sheet("trees", 4, (48, 64))
    broad = {"oak": LEAF, "cherry": BLOSSOM, "maple": AMBER}
    kinds = {
        name: plants.tree(leaves, seed) for seed, (name, leaves) in enumerate(broad.items(), 1)
    }
    for name, picture in (kinds | {"pine": plants.pine()}).items():
        c = Canvas(*sheet.size)
        c.pixels[c.oval(23, 59, 15, 5) < 1] = (*SHADE[:3], 70)
        c.stamp(picture, 0, 0)
        sheet.add(name, [c.pixels], "tree", [(18, 54, 12, 8)])
    return sheet


def land(gids: dict[str, int]) -> Field:
    """As the terrain brush would paint it."""
    rng, corners = Random(2), np.full((ROWS + 1, COLUMNS + 1), "", object)
    for brush, boxes in PATCHES.items():
        for left, top, right, bottom in boxes:
            corners[top : bottom + 1, left : right + 1] = brush
    cells = np.zeros((ROWS, COLUMNS), np.uint32)
    for y, x in np.ndindex(cells.shape):
        four = corners[y : y + 2, x : x + 2].ravel()
        name = f"{max(four)} " + "".join(str(int(each == max(four))) for each in four)
        cells[y, x] = gids[name if max(four) else f"grass {int(rng.random() ** 4 * 8)}"]
    return cells


def scatter(cells: Field, places: dict[str, str], gids: dict[str, int]) -> Field:
    for name, text in places.items():
        for column, row in points(text):
            cells[row, column] = gids[name]
    return cells


def main() -> None:
    level, gids = Map(FOLDER / "meadow.tmx", COLUMNS, ROWS, {"movement": "walk"}), {}
    tiles.add_furniture(things := treasures.things())
    for sheet in (tiles.ground(), things, trees(), people.villagers()):
        first = level.use(*sheet.save(FOLDER))
        gids |= {name: first + tile_id for name, tile_id in sheet.ids.items()}
    level.tiles("ground", scatter(land(gids), GROUND, gids))
    level.tiles("props", scatter(level.blank(), PROPS, gids), {"y_sort": True})
    level.objects("places")
    level.figure("start", gids["hero down"], people.SIZE, (120, 120))
    text = "Find three gems and a key. The treasure is over the stream."
    level.figure("sign", gids["sign"], (TILE, TILE), (120, 88), text=text)
    level.figure("chest", gids["chest"], (TILE, TILE), (360, 64), on_use=CHEST)
    level.save()


main()
