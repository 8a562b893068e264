"""Writes Tiled's files."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from xml.etree import ElementTree as ET

import numpy as np
from PIL import Image

from .paint import TILE, Field
from .palette import Pixels

Words = Mapping[str, object]
Box = tuple[int, int, int, int]
Outline = list[tuple[int, int]]

_TYPES = {bool: "bool", int: "int", float: "float"}


def node(parent: ET.Element | None, tag: str, **attributes: object) -> ET.Element:
    values = {name: str(value) for name, value in attributes.items() if value != ""}
    return ET.Element(tag, values) if parent is None else ET.SubElement(parent, tag, values)


def mark(element: ET.Element, words: Words | None) -> ET.Element:
    """Add properties. An element stands for a link to that object, and `#...` is a colour."""
    if words:
        element.insert(0, properties := node(None, "properties"))
        for name, value in words.items():
            kind = "color" if str(value).startswith("#") else _TYPES.get(type(value), "")
            if isinstance(value, ET.Element):
                kind, value = "object", value.get("id")
            text = str(value).lower() if kind == "bool" else value
            node(properties, "property", name=name, type=kind, value=text)
    return element


def add_shape(
    parent: ET.Element, shape: Box | Outline, closed: bool = True, **attributes: object
) -> ET.Element:
    if isinstance(shape, tuple):
        box = dict(zip(("x", "y", "width", "height"), shape, strict=True))
        return node(parent, "object", **attributes, **box)
    (left, top), tag = shape[0], "polygon" if closed else "polyline"
    thing = node(parent, "object", **attributes, x=left, y=top)
    node(thing, tag, points=" ".join(f"{x - left},{y - top}" for x, y in shape))
    return thing


def save_xml(root: ET.Element, path: Path) -> None:
    # One line for each tile, layer or object: full indenting would add a third to the size.
    for parent in (root, *root.findall("objectgroup")):
        parent.text = "\n"
        for child in parent:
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


class Map:
    """Layers are added from the bottom up. Objects go into the latest object layer."""

    def __init__(
        self, path: Path, columns: int, rows: int, words: Words | None = None, **attributes: object
    ) -> None:
        self._path, self._size = path, {"width": columns, "height": rows}
        header = {"version": "1.10", "orientation": "orthogonal", "renderorder": "right-down"}
        cell = {"tilewidth": TILE, "tileheight": TILE, "infinite": 0}
        self._root = mark(node(None, "map", **header, **self._size, **cell, **attributes), words)
        self._next_gid = 1

    def use(self, tileset: str, ids: int) -> int:
        """Returns the gid of the tileset's first tile."""
        first, self._next_gid = self._next_gid, self._next_gid + ids
        node(self._root, "tileset", firstgid=first, source=f"{tileset}.tsx")
        return first

    def blank(self) -> Field:
        return np.zeros((self._size["height"], self._size["width"]), np.uint32)

    def tiles(
        self,
        name: str,
        cells: Field,
        words: Words | None = None,
        *,
        first: int = 1,
        **style: object,
    ) -> None:
        """`cells` count from 1 in the tileset that begins at the gid `first`."""
        layer, gids = mark(self._layer("layer", name, **self._size, **style), words), self.blank()
        gids[: len(cells), : cells.shape[1]] = np.where(cells, cells + first - 1, 0)
        rows = ",\n".join(",".join(map(str, row)) for row in gids)
        node(layer, "data", encoding="csv").text = f"\n{rows}\n"

    def image(self, name: str, pixels: Pixels, **style: object) -> None:
        picture = save_png(pixels, self._path.with_name(f"{name}.png"))
        node(self._layer("imagelayer", name, **style), "image", **picture)

    def objects(self, name: str, **style: object) -> None:
        self._objects = self._layer("objectgroup", name, **style)

    def area(
        self, name: str, shape: Box | Outline, kind: str = "", closed: bool = True, **words: object
    ) -> ET.Element:
        number = self._next("nextobjectid")
        return mark(add_shape(self._objects, shape, closed, id=number, name=name, type=kind), words)

    def point(self, name: str, at: Iterable[int], kind: str = "", **words: object) -> None:
        (x, y), number = at, self._next("nextobjectid")
        thing = node(self._objects, "object", id=number, name=name, type=kind, x=x, y=y)
        node(mark(thing, words), "point")

    def figure(
        self,
        name: str,
        gid: int,
        size: tuple[int, int],
        feet: Iterable[int],
        kind: str = "",
        **words: object,
    ) -> None:
        """A tile object, placed by its bottom centre."""
        (x, y), (width, height), number = feet, size, self._next("nextobjectid")
        box = x - width // 2, y, width, height
        mark(add_shape(self._objects, box, id=number, name=name, type=kind, gid=gid), words)

    def save(self) -> None:
        save_xml(self._root, self._path)

    def _layer(self, tag: str, name: str, **attributes: object) -> ET.Element:
        return node(self._root, tag, id=self._next("nextlayerid"), name=name, **attributes)

    def _next(self, counter: str) -> int:
        number = int(self._root.get(counter, 1))
        self._root.set(counter, str(number + 1))
        return number
