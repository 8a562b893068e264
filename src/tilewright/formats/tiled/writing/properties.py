"""Custom properties. A value that Tiled has no type for is written as text, with a hint."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from tilewright.errors import NOWHERE
from tilewright.formats.tiled import metadata
from tilewright.formats.tiled.properties import Written, items_of, listed, members_of, reads_as
from tilewright.formats.tiled.writing.parts import Part, tidy
from tilewright.formats.tiled.writing.tiled_file import TiledFile
from tilewright.limits import check_nesting
from tilewright.model.objects import EntityRef
from tilewright.model.tiles import Tile
from tilewright.model.values import ClassValue, Color, ObjectRef, Properties

_UNDECLARED = Written("", "", None, NOWHERE)
_PLAIN_TYPES = ((bool, "bool"), (ObjectRef, "object"), (int, "int"), (float, "float"))
_READ_BEFORE_TILES = ("tileset", "tile", "wangset", "wangcolor", "world")


def add_properties(
    owner: Part,
    properties: Properties,
    target: TiledFile,
    inherited: Properties | None = None,
    extra: Mapping[str, Any] | None = None,
) -> None:
    """Write the properties that a reader would not arrive at through `inherited`."""
    writer = _PropertyWriter(owner, target)
    declared = dict(listed(owner.origin)) if owner.origin else {}
    parts, hints = writer.members(properties, declared, inherited or {}, 0)
    fields = {**(extra or {}), "types": hints, "entities": writer.entities}
    if fields := {key: value for key, value in fields.items() if value not in (None, {}, "")}:
        parts.append(
            Part("property", None, {"name": metadata.NAME, "value": metadata.metadata_text(fields)})
        )
    owner.add_list("properties", parts)


def tile_reference(tile: Tile, target: TiledFile) -> str | None:
    """`None` if the name would lead to another tileset."""
    name = metadata.name_of(tile, target.tilesets)
    return name if target.tilesets[tile.tileset.name] is tile.tileset else None


class _PropertyWriter:
    """The writer of one owner's properties."""

    def __init__(self, owner: Part, target: TiledFile) -> None:
        self._owner, self._target = owner, target
        self.entities: dict[int, str] = {}

    def members(
        self, values: Properties, declared: dict[str, Written], inherited: Properties, depth: int
    ) -> tuple[list[Part], dict[str, Any]]:
        parts = []
        hints: dict[str, Any] = {}
        for name, value in values.items():
            same = name in inherited and type(value) is type(inherited[name])
            if same and name not in declared and value == inherited[name]:
                continue
            written = declared.get(name, _UNDECLARED)
            part = Part("property", written.node, {"name": name}, place=self._owner.place)
            try:
                if not isinstance(name, str) or name == metadata.NAME:
                    raise _UnfitError
                hint = self._fill(part, value, written, depth)
            except _UnfitError:
                continue  # `save` names it when it finds it gone.
            if depth and self._target.is_json and name not in inherited:
                hint = _with_type(hint, part)
            parts.append(part)
            if hint:
                hints[name] = hint
        return parts, hints

    def _fill(self, part: Part, value: Any, written: Written, depth: int) -> Any:
        """Returns the hint that a reader needs to make the same value of it."""
        check_nesting(depth, self._owner.place, "properties")
        value = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
        part.fields |= {"type": None, "propertytype": None, "propertyType": None, "value": None}
        if isinstance(value, dict):
            name = value.class_name if isinstance(value, ClassValue) else ""
            defaults = self._target.reading.properties.defaults(name, "property")
            members, hints = self.members(value, dict(members_of(written)), defaults, depth + 1)
            part.fields |= {"type": "class", "propertytype": name or None}
            part.add_list("properties", members)
            return hints or None
        if simple := self._simple(value):
            kind, part.fields["value"], hint = simple
            if written.type and isinstance(value, str | None) and reads_as(written, value):
                kind, hint = written.type, None  # An empty colour, say, or a number that is not.
            part.fields["type"] = None if kind == "string" else kind
            if written.type == kind:
                part.fields["propertytype"] = written.class_name or None
            return hint
        if not isinstance(value, list | tuple):
            raise _UnfitError
        part.fields["type"] = "list"
        old, each = list(items_of(written)), []
        for index, item in enumerate(value):
            was = old[index] if index < len(old) else _UNDECLARED
            part.children.append(Part("item", was.node))
            each.append(self._fill(part.children[-1], item, was, depth + 1))
        alike = all(hint == each[0] and not isinstance(hint, list) for hint in each)
        return next(iter(each), None) if alike else each

    def _simple(self, value: object) -> tuple[str, object, str | None] | None:
        """Tiled's type, the value in that type, and a hint."""
        for kind, name in _PLAIN_TYPES:
            if isinstance(value, kind):
                return name, value, None
        match value:
            case None:
                return "string", "", "none"
            case str():
                return "string", value, None
            case Color(r, g, b, a):
                return "color", f"#{a:02x}{r:02x}{g:02x}{b:02x}", None
            case Path():
                return "file", self._target.relative(value), None
            case EntityRef(level, iid):
                if number := self._target.object_ids.get(iid):
                    self.entities[number] = f"{level}#{iid}"
                    return "object", number, "entity"
                return "string", f"{level}#{iid}", "entity"
            case Tile():
                early = self._owner.tag in _READ_BEFORE_TILES
                if early or not (reference := tile_reference(value, self._target)):
                    raise _UnfitError
                return "string", reference, "tile"
            case tuple((int() | float() as x, int() | float() as y)):
                return "string", f"{tidy(float(x))},{tidy(float(y))}", "point"
        return None


class _UnfitError(Exception):
    """A property that Tiled has no form for."""


def _with_type(hint: Any, member: Part) -> Any:
    """JSON leaves out the types of a class's members, and here no project gives them."""
    kind, class_name = member.fields["type"], member.fields["propertytype"]
    if kind == "class" and class_name:
        return (hint or {}) | {metadata.NAME: class_name}
    if isinstance(value := member.fields["value"], float) and not math.isfinite(value):
        return kind  # JSON holds it as text.
    return hint or (kind if kind in ("color", "file", "object") else None)
