"""Cuts pictures into tiles and writes Tiled's files."""

from pathlib import Path
from xml.etree import ElementTree as ET

import numpy as np
from PIL import Image

from .paint import TILE, Canvas, Field
from .palette import Pixels
from .props import Prop

MIRRORED = 0x80000000
COLUMNS = 32
FRAME_MS = 180


def node(parent: ET.Element | None, tag: str, **attributes: object) -> ET.Element:
    values = {name: str(value) for name, value in attributes.items()}
    return ET.Element(tag, values) if parent is None else ET.SubElement(parent, tag, values)


def mark(element: ET.Element, word: str) -> None:
    node(node(element, "properties"), "property", name=word, type="bool", value="true")


def animate(tile: ET.Element, ids: list[int]) -> None:
    if len(set(ids)) > 1:
        animation = node(tile, "animation")
        for frame in ids:
            node(animation, "frame", tileid=frame, duration=FRAME_MS)


def save_xml(root: ET.Element, path: Path) -> None:
    # One line for each child of the root: full indenting would add a third to the size.
    root.text = "\n"
    for child in root:
        child.tail = "\n"
    path.write_bytes(ET.tostring(root, "UTF-8", xml_declaration=True) + b"\n")


def save_png(pixels: Pixels, path: Path) -> dict[str, object]:
    """Writes an indexed PNG, for its size, and returns the attributes of its `<image>`."""
    colours, index = np.unique(np.ascontiguousarray(pixels).view("<u4"), return_inverse=True)
    if len(colours) > 256:
        raise ValueError(f"{path.name} has {len(colours)} colours")
    image = Image.fromarray(index.reshape(pixels.shape[:2]).astype(np.uint8))
    image.putpalette(colours.tobytes(), "RGBA")
    image.save(path, optimize=True)
    return {"source": path.name, "width": image.width, "height": image.height}


def tileset(name: str, width: int, height: int) -> ET.Element:
    return node(None, "tileset", version="1.10", name=name, tilewidth=width, tileheight=height)


class Sheet:
    """A grid tileset that keeps one copy of each tile, counting a mirror image as a copy."""

    def __init__(self, name: str, first_gid: int) -> None:
        self.name, self.first_gid = name, first_gid
        self.root = tileset(name, TILE, TILE)
        self.pictures: list[Pixels] = []
        self.known: dict[tuple[str, bytes], int] = {}

    def cut(self, frames: list[Pixels], kinds: Field | None = None) -> Field:
        film = np.array(frames)
        film[film[..., 3] == 0] = 0
        cells = np.zeros((film.shape[1] // TILE, film.shape[2] // TILE), np.uint32)
        for y, x in np.ndindex(cells.shape):
            tile = film[:, y * TILE : (y + 1) * TILE, x * TILE : (x + 1) * TILE]
            if tile.any():
                cells[y, x] = self._gid(tile, "" if kinds is None else str(kinds[y, x]))
        return cells

    def _gid(self, film: Pixels, kind: str) -> int:
        if (kind, film.tobytes()) not in self.known:
            first = len(self.pictures)
            distinct = {frame.tobytes(): frame for frame in film}
            self.pictures += distinct.values()
            self.known[kind, film[:, :, ::-1].tobytes()] = self.first_gid + first | MIRRORED
            self.known[kind, film.tobytes()] = self.first_gid + first
            if kind or len(distinct) > 1:
                tile = node(self.root, "tile", id=first, **({"type": kind} if kind else {}))
                if kind == "water":
                    mark(tile, "water")
                animate(tile, [first + list(distinct).index(frame.tobytes()) for frame in film])
        return self.known[kind, film.tobytes()]

    def save(self, folder: Path) -> int:
        """Returns the first gid after this sheet's."""
        rows = -(-len(self.pictures) // COLUMNS)
        c = Canvas(COLUMNS * TILE, rows * TILE)
        for n, picture in enumerate(self.pictures):
            c.stamp(picture, n % COLUMNS * TILE, n // COLUMNS * TILE)
        self.root.attrib.update(tilecount=str(rows * COLUMNS), columns=str(COLUMNS))
        self.root.insert(0, node(None, "image", **save_png(c.pixels, folder / f"{self.name}.png")))
        save_xml(self.root, folder / f"{self.name}.tsx")
        return self.first_gid + rows * COLUMNS


def save_props(props: dict[str, Prop], folder: Path) -> dict[str, int]:
    """Writes an image collection cut from one picture, and returns each prop's tile id."""
    sizes = np.array([frame.shape[1::-1] for prop in props.values() for frame in prop.frames])
    root, c, ids = tileset("props", *sizes.max(0)), Canvas(640, 1024), {}
    root.attrib.update(tilecount=str(len(sizes)), columns="0")
    x = y = bottom = count = 0
    images = []
    for name, prop in props.items():
        ids[name] = count
        height, width, _ = prop.frames[0].shape
        if x + width * len(prop.frames) > c.x.shape[1]:
            x, y = 0, bottom
        for frame in prop.frames:
            c.stamp(frame, x, y)
            tile = node(
                root, "tile", id=count, type=prop.kind, x=x, y=y, width=width, height=height
            )
            if not prop.footprint:
                mark(tile, "solid")
            images.append(node(tile, "image"))
            if count == ids[name] and prop.footprint:
                box = dict(zip(("x", "y", "width", "height"), prop.footprint, strict=True))
                node(node(tile, "objectgroup", draworder="index"), "object", id=1, **box)
                animate(tile, list(range(count, count + len(prop.frames))))
            x, bottom, count = x + width, max(bottom, y + height), count + 1
    picture = save_png(c.pixels[:bottom], folder / "props.png")
    for image in images:
        image.attrib.update({name: str(value) for name, value in picture.items()})
    save_xml(root, folder / "props.tsx")
    return ids
