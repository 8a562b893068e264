"""Stacks the layers and writes the level."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ..demo_art import backdrop, people
from ..demo_art.paint import FRAMES, TILE, Field, points
from ..demo_art.palette import SKY
from ..demo_art.props import catalogue
from ..demo_art.tiled import Map
from ..demo_art.tilesets import Collection, Sheet
from . import gadgets, land
from . import layout as at

FOLDER = Path(__file__).parents[2] / "examples" / "cliffs"


def hero() -> Sheet:
    sheet = Sheet("hero", 6, people.SIZE)
    people.add_poses(sheet, "hero", ("right",))
    sheet.add("jump", [people.figure("hero", "right", 2)], "hero", words={"pose": "jump"})
    climbing = [people.figure("hero", "up", step) for step in (1, 2)]
    sheet.add("climb", climbing, "hero", words={"pose": "climb"})
    return sheet


def scattered(level: Map, places: dict[str, str], ids: dict[str, int]) -> Field:
    cells = level.blank()
    for name, text in places.items():
        for column, row in points(text):
            cells[row, column] = 1 + ids[name]
    return cells


def add_places(level: Map) -> None:
    level.objects("places")
    level.figure("start", level.use(*hero().save(FOLDER)), people.SIZE, np.multiply(at.START, TILE))
    turns = [((x + 1) * TILE, y * TILE + 4) for x, y in points(at.FERRY)]
    crossing = level.area("crossing", turns, closed=False)
    gid, (x, y) = level.use(*gadgets.ferry().save(FOLDER)), turns[0]
    level.figure("ferry", gid, (32, 8), (x, y + 4), one_way=True, patrol=crossing, speed=45)
    for name, (column, row) in at.CHECKPOINTS.items():
        box = column * TILE, (row - 5) * TILE, TILE, 5 * TILE
        level.area(name, box, on_enter=f"set checkpoint {name}")
    won = 'once; set won; say "You have reached the lighthouse!"'
    level.area("goal", tuple(side * TILE for side in at.GOAL), on_enter=won)


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    cliffs, terrain, things = land.Cliffs(), Sheet("terrain"), gadgets.gadgets()
    gorge = terrain.cut([land.gorge()])
    ground = terrain.cut([cliffs.painted()], cliffs.kinds(), cliffs.slopes)
    water = terrain.cut([land.water(frame) for frame in range(FRAMES)], ms=90)
    props = catalogue()
    scenery = Collection({n: replace(props[n], footprint=None) for n in at.SCENERY})

    style = {"parallaxoriginy": 220, "backgroundcolor": f"#{SKY[0, :3].tobytes().hex()}"}
    level = Map(FOLDER / "cliffs.tmx", at.COLUMNS, at.ROWS, {"movement": "platform"}, **style)
    level.use(*terrain.save(FOLDER))
    for name, picture, factor, x, y in (
        ("sky", backdrop.sky(), 0.05, -440, 62),
        ("islands", land.islands(), 0.2, 60, 146),
        ("woods", land.woods(), 0.5, 0, 196),
    ):
        level.image(
            name, picture, parallaxx=factor, parallaxy=factor, repeatx=1, offsetx=x, offsety=y
        )
    level.tiles("gorge", gorge)
    first = level.use(*scenery.save(FOLDER))
    level.tiles("scenery", scattered(level, at.SCENERY, scenery.ids), first=first, offsety=3)
    level.tiles("ground", ground)
    first = level.use(*things.save(FOLDER))
    level.tiles("gadgets", scattered(level, at.TILES, things.ids), first=first)
    add_places(level)
    level.tiles("water in front", water, {"above": True})
    level.save()


main()
