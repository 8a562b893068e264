"""A Tiled file as a tree of typed values, shaped as TMX is."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from lxml import etree

from tilewright.errors import NOWHERE, Place
from tilewright.formats.nodes import JsonNode, Node, XmlNode
from tilewright.model.keywords import truth
from tilewright.model.values import Color

# Elements, and JSON keys, that are written from the model. Any others are carried over.
_KNOWN_TAGS = {"properties", "property", "item", "tileset", "tileoffset", "image", "tile", "frame"}
_KNOWN_TAGS |= {"animation", "wangsets", "wangset", "wangcolor", "wangtile", "terraintypes"}
_KNOWN_TAGS |= {"terrain", "layer", "objectgroup", "imagelayer", "group", "data", "chunk"}
_KNOWN_TAGS |= {"object", "ellipse", "capsule", "point", "polygon", "polyline", "text"}
_KNOWN_TAGS |= {"editorsettings", "chunksize", "export", "grid", "transformations"}
_KNOWN_TAGS |= {"wangcornercolor", "wangedgecolor"}
_KNOWN_KEYS = _KNOWN_TAGS - {"tile", "terrain"} | {"type", "propertytypes", "objects", "tiles"}
_KNOWN_KEYS |= {"cornercolors", "edgecolors"}
_KNOWN_KEYS |= {"tileproperties", "tilepropertytypes", "colors", "wangtiles", "terrains"}
_KNOWN_KEYS |= {"encoding", "compression", "startx", "starty"}
_KNOWN_KEYS |= {"imagewidth", "imageheight", "transparentcolor"}
LAYER_DEFAULTS = {"name": "", "x": 0, "y": 0, "opacity": 1, "visible": True}
# The types that JSON gives the attributes that are carried over.
_FLAGS = {"locked", "hflip", "vflip", "rotate", "preferuntransformed", "dflip", "visible"}
_NUMBERS = {"compressionlevel", "hexsidelength", "skewx", "skewy", "tile", "tileid", "probability"}
_NUMBERS |= {"id", "x", "y", "width", "height", "opacity", "offsetx", "offsety"}


@dataclass
class Part:
    """One element to be written. `origin` is the one that it was read from, if any."""

    tag: str
    origin: Node | None = field(default=None, compare=False)
    fields: dict[str, Any] = field(default_factory=dict)
    """`None` stands for one that is left out."""
    children: list["Part"] = field(default_factory=list)
    content: Any = None
    place: Place = field(default=NOWHERE, compare=False)

    def put(self, name: str, value: object, default: object = None) -> None:
        """Set a field, but leave it out if it is at its default and the origin did not state it."""
        origin = self.origin
        # JSON states every default, except where that would override a template.
        deliberate = isinstance(origin, XmlNode) or self.fields.get("template")
        stated = deliberate and origin is not None and origin.raw(name) is not None
        self.fields[name] = value if stated or value != default else None

    def put_color(self, name: str, color: Color | None) -> None:
        """An unchanged one keeps its spelling, even one that is no colour to Tiled."""
        origin = self.origin
        unchanged = origin is not None and origin.color(name) == color
        self.fields[name] = origin.raw(name) if origin and unchanged else color and str(color)

    def put_class(self, class_name: str, default: str = "") -> None:
        """That of a tile or an object, which only Tiled 1.9 calls `class`."""
        self.fields |= {"class": None, "type": None}
        self.put(
            "class" if self.origin and self.origin.has("class") else "type", class_name, default
        )

    def add(self, tag: str, **fields: object) -> "Part":
        """A child of which there is only one. JSON keeps some of those in their parent."""
        origin = self.origin
        inner = origin and (isinstance(origin, XmlNode) or isinstance(origin.raw(tag), dict))
        child = Part(tag, origin.child(tag) if origin and inner else None, fields)
        self.children.append(child)
        return child

    def add_list(self, tag: str, children: list["Part"]) -> None:
        if children:
            origin = self.origin.child(tag) if isinstance(self.origin, XmlNode) else None
            self.children.append(Part(tag, origin, children=children))

    def stated(self) -> dict[str, Any]:
        """The fields to write: its own, then those of its origin that the model lacks."""
        carried: dict[str, Any] = {}
        if isinstance(self.origin, XmlNode):
            attributes: Any = self.origin.element.attrib
            carried = {name: _typed(name, text) for name, text in attributes.items()}
        elif isinstance(self.origin, JsonNode):
            carried = {k: v for k, v in self.origin.fields.items() if k not in _KNOWN_KEYS}
        fields = self.fields | {k: v for k, v in carried.items() if k not in self.fields}
        return {name: value for name, value in fields.items() if value is not None}

    def foreign(self) -> Iterator[etree._Element]:
        """The elements in its origin that neither Tiled's JSON nor the model has a form for."""
        if isinstance(self.origin, XmlNode):
            children = self.origin.element.iterchildren(etree.Element)
            yield from (child for child in children if child.tag not in _KNOWN_TAGS)

    @property
    def title(self) -> str:
        """For messages."""
        name = self.fields.get("name")
        return f"{self.tag} {name!r}" if name else f"the {self.tag}"


def _typed(name: str, text: str) -> object:
    if name in _FLAGS and truth(text) is not None:
        return truth(text)
    try:
        return float(text) if name in _NUMBERS else text
    except ValueError:
        return text


def tidy(value: object) -> Any:
    """A whole number has no point, as in the files that Tiled writes."""
    value = getattr(value, "item", lambda: value)()  # NumPy's numbers.
    return int(value) if isinstance(value, float) and value.is_integer() else value
