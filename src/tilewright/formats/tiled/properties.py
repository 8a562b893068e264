"""Custom properties, as Python values. An odd one keeps its text and never stops a load."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from tilewright.errors import Place
from tilewright.formats.files import absolute
from tilewright.formats.nodes import JsonNode, Node, XmlNode
from tilewright.formats.tiled import metadata
from tilewright.formats.tiled.project import Project
from tilewright.limits import Budget, check_nesting
from tilewright.model.keywords import truth
from tilewright.model.tilesets import Tilesets
from tilewright.model.values import ClassValue, Color, ObjectRef, Properties


class Written(NamedTuple):
    """A value as a file has it. `value` is text, JSON data, or an XML element with members."""

    type: str
    class_name: str
    value: Any
    place: Place
    node: Node | None = None


class PropertyReader:
    """A reader of custom properties, which knows the project's classes."""

    def __init__(self, project: Project, budget: Budget) -> None:
        self._project, self._budget = project, budget
        self.tilesets = Tilesets()
        """Those of the map, for values that are tiles."""

    def read(self, owner: Node, class_name: str = "", use: str = "") -> Properties:
        """An owner's properties, over the defaults of its class."""
        return self.defaults(class_name, use) | self.own(owner)

    def own(self, owner: Node) -> Properties:
        return self.own_and_metadata(owner)[0]

    def own_and_metadata(self, owner: Node) -> tuple[Properties, metadata.Metadata]:
        values = {name: self._convert(written, 0, ()) for name, written in listed(owner)}
        if metadata.NAME not in values:
            return values, metadata.NO_METADATA
        mark = metadata.Metadata(values.pop(metadata.NAME), owner.place)
        return mark.restore(values, mark.raw("types"), self.tilesets), mark

    def defaults(self, class_name: str, use: str) -> Properties:
        members = (_named(member) for member in self._project.members(class_name, use))
        return {name: self._convert(written, 0, (class_name,)) for name, written in members}

    def inherit(self, value: Any, place: Place) -> Any:
        """A deep copy, so that changing one object's list does not change another's."""
        self._budget.spend("properties", 1, place)
        if isinstance(value, list):
            return [self.inherit(item, place) for item in value]
        if not isinstance(value, dict):
            return value
        members = {name: self.inherit(member, place) for name, member in value.items()}
        return ClassValue(value.class_name, members) if isinstance(value, ClassValue) else members

    def _convert(self, written: Written, depth: int, defining: tuple[str, ...]) -> Any:
        """`defining` holds the classes whose defaults are being built, to cut a cycle."""
        kind, _, value, place, _ = written
        self._budget.spend("properties", 1, place)
        check_nesting(depth, place, "properties")
        if kind == "class" or isinstance(value, dict):
            return self._class_value(written, depth + 1, defining)
        if kind == "list" or isinstance(value, list):
            return [self._convert(item, depth + 1, defining) for item in items_of(written)]
        try:
            return _simple(kind, value, place)
        except (TypeError, ValueError, OverflowError):
            return value

    def _class_value(self, written: Written, depth: int, defining: tuple[str, ...]) -> ClassValue:
        name = written.class_name
        members = self._project.members(name, "property") if name not in defining else []
        declared = dict(map(_named, members))
        values = {
            member: self._convert(default, depth, (*defining, name))
            for member, default in declared.items()
        }
        for member, given in members_of(written):
            if not given.type and member in declared:  # JSON leaves out the types of members.
                default = declared[member]
                given = given._replace(type=default.type, class_name=default.class_name)
            values[member] = self._convert(given, depth, defining)
        return ClassValue(name, values)


def _simple(kind: str, value: Any, place: Place) -> Any:
    if kind == "bool":
        return value if (said := truth(value)) is None else said
    if kind in ("int", "object"):
        whole = value if isinstance(value, float) and not value.is_integer() else int(value)
        return ObjectRef(whole) if kind == "object" else whole
    if kind == "float":
        return float(value)
    if kind == "color":
        return Color.parse(value) or value or None
    if kind == "file" and place.file is not None and isinstance(value, str) and "://" not in value:
        return absolute(place.file.parent / value.replace("\\", "/")) if value else None
    return value


def reads_as(written: Written, value: str | None) -> bool:
    """Whether the value, written as text with the same type, would be read back as it is."""
    try:
        simple = written.type not in ("class", "list")
        return simple and bool(_simple(written.type, value or "", written.place) == value)
    except ValueError:
        return value is not None


def metadata_of(owner: Node) -> metadata.Metadata:
    found = (written.value for name, written in listed(owner) if name == metadata.NAME)
    return (
        metadata.Metadata(text, owner.place)
        if (text := next(found, None))
        else metadata.NO_METADATA
    )


def _written(node: Node) -> Written:
    kind = node.text("type", "string" if isinstance(node, XmlNode) else "")
    # Maps and projects spell this key differently.
    class_name = node.text("propertytype") or node.text("propertyType")
    value = node.raw("value")
    if isinstance(node, XmlNode):
        value = node if kind in ("class", "list") else value or node.content
    return Written(kind, class_name, value, node.place, node)


def _named(node: Node) -> tuple[str, Written]:
    return node.text("name"), _written(node)


def listed(owner: Node) -> Iterator[tuple[str, Written]]:
    values = owner.raw("properties")
    if isinstance(values, dict):  # JSON from before Tiled 1.2.
        types = owner.child("propertytypes")
        for name, value in values.items():
            yield name, Written(types.text(name) if types else "", "", value, owner.place)
    else:
        yield from map(_named, owner.children("properties/property", "properties"))


def members_of(written: Written) -> Iterator[tuple[str, Written]]:
    if isinstance(written.value, XmlNode):
        yield from listed(written.value)
    elif isinstance(written.value, dict):
        for name, value in written.value.items():
            yield name, Written("", "", value, written.place)


def items_of(written: Written) -> Iterator[Written]:
    place = written.place
    if isinstance(written.value, XmlNode):
        yield from map(_written, written.value.named("item"))
    elif isinstance(written.value, list) and place.file is not None:
        for item in written.value:
            if isinstance(item, dict) and "value" in item:
                yield _written(JsonNode(item, place.file, place.detail))
            else:
                yield Written("", "", item, place)
