"""The reader of objects: on a layer, in a template, or among a tile's collision shapes."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, get_args

from tilewright.errors import quoted
from tilewright.formats.nodes import Node, XmlNode
from tilewright.formats.tiled.cell_data import MAX_CELL
from tilewright.formats.tiled.context import ReaderContext, class_of
from tilewright.formats.tiled.metadata import Metadata, tile_named
from tilewright.formats.tiled.source_nodes import source_node
from tilewright.limits import MAX_COORDINATE
from tilewright.model.figures import Shape
from tilewright.model.objects import MapObject, Text
from tilewright.model.tiles import Tile
from tilewright.model.tilesets import Tilesets
from tilewright.model.values import Color, Point

if TYPE_CHECKING:
    from tilewright.model.icon_fits import IconFit

_SHAPES: tuple[Shape, ...] = ("polygon", "polyline", "ellipse", "capsule", "point", "text")
_NO_TEMPLATE = MapObject()


def read_object(
    node: Node,
    reading: ReaderContext,
    tilesets: Tilesets | None = None,
    template: MapObject = _NO_TEMPLATE,
) -> MapObject:
    """Read an object, with the properties of its class, tile and template.

    What the object leaves out comes from `template`, which `read_template_object` gives.
    """
    thing = read_template_object(node, reading, tilesets, template)
    tile = thing.tile
    if tile is not None:
        thing.class_name = thing.class_name or tile.class_name
    inherited = (
        reading.passed_on(tile, tile.properties, thing.class_name) if tile else {}
    ) | template.properties
    properties = (
        reading.properties.defaults(thing.class_name, "object")
        | (reading.properties.inherit(inherited, node.place) if inherited else {})
        | thing.properties
    )
    if properties:
        thing.properties = properties
    return thing


def read_template_object(
    node: Node, reading: ReaderContext, tilesets: Tilesets | None, base: MapObject = _NO_TEMPLATE
) -> MapObject:
    """An object with only its own properties."""
    reading.budget.spend("objects", 1, node.place)
    width, height = node.number("width"), node.number("height")
    if base is not _NO_TEMPLATE and not (width > 0 and height > 0):
        width, height = base.width, base.height
    shape = next((name for name in _SHAPES if _has_shape(node, name)), None)
    text = node.child("text")
    properties, mark = reading.properties.own_and_metadata(node)
    return MapObject(
        id=node.integer("id", high=MAX_CELL),
        name=node.text("name", base.name),
        class_name=class_of(node) or base.class_name,
        x=node.number("x"),
        y=node.number("y"),
        width=width,
        height=height,
        rotation=node.number("rotation", base.rotation),
        opacity=node.number("opacity", base.opacity),
        visible=node.flag("visible", base.visible),
        shape=shape or base.shape,
        points=_points(node, shape) if shape else base.points,
        text=_text(text) if text else base.text,
        tile=(_tile(node, tilesets, reading) if tilesets is not None else None) or base.tile,
        iid=mark.text("iid") if mark.fields else "",
        icon=_icon(mark, reading) if mark.fields else None,
        icon_fit=_icon_fit(mark) if mark.fields else None,
        properties=properties,
        template=base.template,
        place=node.place,
        _as_read=source_node(node),
    )


def _icon(mark: Metadata, reading: ReaderContext) -> Tile | None:
    with suppress(LookupError, ValueError):  # None, or its tileset has since been removed.
        return tile_named(mark.text("icon"), reading.properties.tilesets)
    return None


def _icon_fit(mark: Metadata) -> IconFit | None:
    if (fit := mark.child("icon_fit")) is None:
        return None
    from tilewright.model.icon_fits import FitMode, IconFit

    (x, y), borders = fit.numbers("pivot", 2), fit.numbers("borders", 4)
    top, right, bottom, left = map(int, borders)
    return IconFit(fit.choice("mode", get_args(FitMode)), (x, y), (top, right, bottom, left))


def _has_shape(node: Node, name: str) -> bool:
    if isinstance(node, XmlNode):
        return len(node.element) > 0 and node.child(name) is not None
    return node.raw(name) not in (None, False)


def _tile(node: Node, tilesets: Tilesets, reading: ReaderContext) -> Tile | None:
    # Some versions of Tiled write a flipped tile's gid as a signed number.
    cell = node.integer("gid", 0, -(2**31), MAX_CELL) & MAX_CELL
    try:
        return tilesets.tile(cell)
    except LookupError as error:
        remedy = "Delete the object, or restore the tile to its tileset."
        fault = node.error(f"object {node.integer('id', high=MAX_CELL)}: {error}", remedy)
    return reading.diagnostics.stale_tile(fault, tilesets)


def _points(node: Node, shape: Shape) -> tuple[Point, ...]:
    if shape not in ("polygon", "polyline"):
        return ()
    if not isinstance(node, XmlNode):
        return tuple((point.number("x"), point.number("y")) for point in node.children("", shape))
    element = next(node.named(shape))
    points = []
    for pair in element.text("points").split():
        try:
            x, y = map(float, pair.split(","))
            if not (abs(x) <= MAX_COORDINATE and abs(y) <= MAX_COORDINATE):
                raise ValueError
        except ValueError:
            raise element.error(f"{quoted(pair)} in points is not a position x,y") from None
        points.append((x, y))
    return tuple(points)


def _text(node: Node) -> Text:
    return Text(
        node.content if isinstance(node, XmlNode) else node.text("text"),
        node.text("fontfamily", "sans-serif"),
        node.integer("pixelsize", 16),
        node.color("color") or Color(0, 0, 0),
        node.flag("wrap"),
        node.flag("bold"),
        node.flag("italic"),
        node.flag("underline"),
        node.flag("strikeout"),
        node.flag("kerning", True),
        node.text("halign", "left"),
        node.text("valign", "top"),
    )
