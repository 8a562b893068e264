"""Stacks the layers and writes the demo."""

from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from . import backdrop, dressing, sprites
from . import layout as at
from .ground import Ground
from .paint import FRAMES, TILE, Field, grid
from .palette import SKY, Pixels
from .props import catalogue
from .tiled import MIRRORED, Sheet, mark, node, save_png, save_props, save_xml

FOLDER = Path(__file__).parents[2] / "src" / "tilewright" / "demo"
SIZE = {"width": at.WIDTH // TILE, "height": at.HEIGHT // TILE}


def add_layer(root: Element, tag: str, name: str, **attributes: object) -> Element:
    number = int(root.get("nextlayerid", 1))
    root.set("nextlayerid", str(number + 1))
    return node(root, tag, id=number, name=name, **attributes)


def add_tiles(root: Element, name: str, cells: Field, word: str = "", **attributes: object) -> None:
    layer = add_layer(root, "layer", name, **SIZE, **attributes)
    if word:
        mark(layer, word)
    cells = np.pad(cells, ((0, SIZE["height"] - len(cells)), (0, SIZE["width"] - cells.shape[1])))
    rows = ",\n".join(",".join(map(str, row)) for row in cells)
    node(layer, "data", encoding="csv").text = f"\n{rows}\n"


def add_image(root: Element, name: str, pixels: Pixels, factor: float, **repeat: int) -> None:
    layer = add_layer(root, "imagelayer", name, parallaxx=factor, parallaxy=factor, **repeat)
    node(layer, "image", **save_png(pixels, FOLDER / f"{name}.png"))


def add_places(root: Element) -> None:
    places = add_layer(root, "objectgroup", "places")
    node(node(places, "object", id=1, name="start", x=at.START[0], y=at.START[1]), "point")
    for number, (name, (x, y, w, h)) in enumerate(at.PLACES.items(), 2):
        node(places, "object", id=number, name=name, x=x, y=y, width=w, height=h)
    root.set("nextobjectid", str(len(places) + 1))


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    ground, props = Ground(), catalogue()
    placed = dressing.place(ground, props)

    terrain = Sheet("terrain", 1)
    kinds = ground.kinds()
    afloat = kinds == "water"
    water = terrain.cut([ground.open_water(n) for n in range(FRAMES)], np.where(afloat, kinds, ""))
    land = terrain.cut([ground.frame(n) for n in range(FRAMES)], np.where(afloat, "", kinds))
    detail = terrain.cut([dressing.detail(ground)])
    effects = Sheet("effects", terrain.save(FOLDER))
    shadows = effects.cut([dressing.shadows(ground, props, placed)])
    lights = effects.cut(dressing.lights(props, placed))
    overhead = effects.cut([dressing.overhead(frame) for frame in range(FRAMES)])
    plaque = effects.cut([sprites.plaque()])
    first_prop, ids = effects.save(FOLDER), save_props(props, FOLDER)
    standing = np.zeros_like(land)
    for name, column, row, mirrored in placed:
        standing[row, column] = first_prop + ids[name] | MIRRORED * mirrored

    root = node(None, "map", version="1.10", orientation="orthogonal", renderorder="right-down")
    # With the parallax origin at the start, the first view matches the editor's picture.
    header = {"parallaxoriginx": at.START[0], "parallaxoriginy": at.START[1], "infinite": 0}
    for name, value in (SIZE | {"tilewidth": TILE, "tileheight": TILE} | header).items():
        root.set(name, str(value))
    root.set("backgroundcolor", f"#{SKY[0, :3].tobytes().hex()}")
    for name, gid in (("terrain", 1), ("effects", effects.first_gid), ("props", first_prop)):
        node(root, "tileset", firstgid=gid, source=f"{name}.tsx")
    add_image(root, "sky", backdrop.sky(), 0.5, repeatx=1)
    add_tiles(root, "water", water)
    add_tiles(root, "ground", land)
    add_tiles(root, "detail", detail)
    add_tiles(root, "shadows", shadows, mode="multiply")
    add_tiles(root, "props", standing, "y_sort")
    add_tiles(root, "lights", lights, mode="add")
    add_tiles(root, "overhead", overhead)
    add_image(root, "clouds", backdrop.clouds(), 1.3, repeatx=1, repeaty=1)
    add_tiles(root, "ui", plaque, "fixed")
    add_places(root)
    save_xml(root, FOLDER / "harbour.tmx")
    save_png(grid(sprites.HERO), FOLDER / "hero.png")


if __name__ == "__main__":
    main()
