"""Takes the pictures for the README and the tutorial. Run `python -m tools.doc_pictures`."""

from pathlib import Path

import pygame
from PIL import Image

import tilewright as tw

ROOT = Path(__file__).parents[1]
PACKAGE, IMAGES = ROOT / "src" / "tilewright", ROOT / "docs" / "images"
ZOOM = 2


def started(path: Path, at: tuple[int, int] | str = "start") -> tw.Scene:
    scene = tw.Scene(tw.load(path))
    scene.hidden.add(start := scene.tilemap.object("start"))
    scene.spawn(start.tile, at=at, size=(10, 6))
    for _ in range(20):
        scene.update(20)
    return scene


def save(picture: Image.Image, name: str, zoom: int = ZOOM) -> None:
    indexed = picture.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=3)
    size = picture.width * zoom, picture.height * zoom
    indexed.resize(size, Image.Resampling.NEAREST).save(IMAGES / f"{name}.png", optimize=True)


def shoot(scene: tw.Scene, area: tuple[int, int, int, int], name: str) -> None:
    surface, view = pygame.Surface(area[2:], depth=32), tw.View(scene)
    view.topleft = area[:2]
    view.draw(surface)
    save(Image.frombytes("RGB", area[2:], pygame.image.tobytes(surface, "RGB")), name)


def tilesets() -> None:
    board = Image.new("RGB", (304, 88), "#453457")
    for name, corner in (("ground", (4, 4)), ("things", (172, 4))):
        sheet = Image.open(PACKAGE / "starter" / f"{name}.png").convert("RGBA")
        board.paste(sheet, corner, sheet)
    save(board, "tutorial-tiles", 3)


def main() -> None:
    shoot(started(PACKAGE / "demo" / "harbour.tmx"), (280, 62, 480, 270), "harbour")
    meadow = PACKAGE / "starter" / "meadow.tmx"
    shoot(started(meadow), (0, 0, 480, 288), "tutorial-start")
    night = started(meadow, (128, 168))
    night.ambient = 0x58, 0x58, 0xA8
    night.lights += [tw.Light(night.hero, 80, shadows=True), tw.Light((360, 76), 64, shadows=True)]
    shoot(night, (0, 0, 480, 288), "tutorial-night")
    tilesets()
    save(Image.fromarray(tw.render(tw.load(ROOT / "examples" / "farm" / "farm.toml"))), "farm")


main()
