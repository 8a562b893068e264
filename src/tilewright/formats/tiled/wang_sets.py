"""The reader of a tileset's terrain sets, which Tiled has written in three ways.

Before 1.5 it had terrains, which are one corner set, and Wang sets whose edges and corners each
numbered their own colours. Both are upgraded as Tiled upgrades them.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from tilewright.formats.nodes import Node, XmlNode
from tilewright.formats.tiled.properties import PropertyReader
from tilewright.formats.tiled.source_nodes import tile_nodes
from tilewright.model.keywords import truth
from tilewright.model.tiles import WangColor, WangSet
from tilewright.model.values import Color

COLOR_KEYS = {
    "wangcolor": "colors",
    "wangedgecolor": "edgecolors",
    "wangcornercolor": "cornercolors",
}
"""The JSON array for each kind of XML element, in the order that JSON numbers them."""

# Old terrains have no colour, and Tiled cannot show a set without.
_TERRAIN_COLORS = ("#e04848", "#48b048", "#4868e0", "#e09030", "#30c0d0", "#c850c0", "#d8d040")


def read_wang_sets(tileset: Node, reader: PropertyReader) -> list[WangSet]:
    terrains = read_terrains(tileset, reader)
    sets = [read_wang_set(node, reader) for node in wang_set_nodes(tileset)]
    return [terrains, *sets] if terrains else sets


def read_transformations(tileset: Node) -> tuple[str, ...]:
    node, names = (
        tileset.child("transformations"),
        ("hflip", "vflip", "rotate", "preferuntransformed"),
    )
    return tuple(name for name in names if node is not None and truth(node.raw(name)))


def wang_set_nodes(tileset: Node) -> Iterator[Node]:
    return tileset.children("wangsets/wangset", "wangsets")


def terrain_nodes(tileset: Node) -> Iterator[Node]:
    return tileset.children("terraintypes/terrain", "terrains")


def color_nodes(wang_set: Node) -> list[tuple[str, Node]]:
    """Each colour with its XML tag, in the order of their numbers."""
    if isinstance(wang_set, XmlNode):
        return [(node.tag, node) for node in wang_set.named(*COLOR_KEYS)]
    return [(tag, node) for tag, key in COLOR_KEYS.items() for node in wang_set.children(tag, key)]


def read_terrains(tileset: Node, reader: PropertyReader) -> WangSet | None:
    """The set that the terrains from before Tiled 1.5 make, if there are any."""
    colors = [
        WangColor(
            node.text("name"),
            Color.parse(_TERRAIN_COLORS[index % len(_TERRAIN_COLORS)]),
            "",
            reader.own(node),
        )
        for index, node in enumerate(terrain_nodes(tileset))
    ]
    if not colors:
        return None
    tiles = {}
    for tile in tile_nodes(tileset):
        if len(corners := terrain_corners(tile) or ()) == 4:
            top_left, top_right, bottom_left, bottom_right = (each + 1 for each in corners)
            tiles[tile.integer("id")] = 0, top_right, 0, bottom_right, 0, bottom_left, 0, top_left
    return WangSet("Terrains", "corner", colors, _valid(tiles.items(), len(colors)), "", {})


def terrain_corners(tile: Node) -> list[int] | None:
    """A tile's old terrains, row by row. -1 is none."""
    value = tile.raw("terrain")
    listed = value.split(",") if isinstance(value, str) else value
    return [_index(each, -1) for each in listed] if isinstance(listed, list) else None


def read_wang_set(node: Node, reader: PropertyReader) -> WangSet:
    tagged = color_nodes(node)
    colors = [
        WangColor(
            color.text("name"),
            color.color("color"),
            color.text("class"),
            reader.read(color, color.text("class"), "wangcolor"),
            color.number("probability", 1),
        )
        for _, color in tagged
    ]
    edges, corners = (
        dict(enumerate((n for n, (tag, _) in enumerate(tagged, 1) if tag == wanted), 1))
        for wanted in ("wangedgecolor", "wangcornercolor")
    )
    tiles = []
    for tile in node.children("wangtile", "wangtiles"):
        listed = enumerate(_wang_id(tile))
        numbers = tuple((corners if at % 2 else edges).get(n, n) for at, n in listed)
        tiles.append((tile.integer("tileid"), numbers))
    kind = node.text("type", "mixed")
    if bool(edges) != bool(corners):
        kind = "edge" if edges else "corner"
    class_name = node.text("class")
    properties = reader.read(node, class_name, "wangset")
    return WangSet(
        node.text("name"), kind, colors, _valid(tiles, len(colors)), class_name, properties
    )


def _wang_id(tile: Node) -> list[int]:
    """Eight colours, clockwise from the top edge."""
    value = tile.raw("wangid")
    if isinstance(value, str) and "," not in value:
        with suppress(ValueError):  # Before 1.5: a hexadecimal digit for each, the first lowest.
            return [int(value, 16) >> 4 * at & 15 for at in range(8)]
    listed = value.split(",") if isinstance(value, str) else value
    return [_index(each, -1) for each in listed] if isinstance(listed, list) else []


def _valid(tiles: Iterable[tuple[int, tuple[int, ...]]], count: int) -> dict[int, tuple[int, ...]]:
    """The tiles whose colours exist. Odd brush data is no reason to refuse a map."""
    return {
        tile_id: colors
        for tile_id, colors in tiles
        if len(colors) == 8 and min(colors) >= 0 and 0 < max(colors) <= count
    }


def _index(value: object, default: int) -> int:
    text = str(value).strip()
    return int(text) if text.isdecimal() and len(text) <= 3 else default
