"""A tree of parts as XML."""

import re
from copy import deepcopy
from typing import Any

from lxml import etree

from tilewright.errors import quoted
from tilewright.formats.conversion.output import Output
from tilewright.formats.nodes import XmlNode
from tilewright.formats.tiled.writing.parts import Part, tidy

_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def to_tmx(root: Part, output: Output) -> bytes:
    element = _element(root, output, "")
    return b'<?xml version="1.0" encoding="UTF-8"?>\n%b\n' % etree.tostring(
        element, encoding="utf-8"
    )


def _element(part: Part, output: Output, indent: str, encoding: str | None = None) -> Any:
    origin: Any = part.origin.element if isinstance(part.origin, XmlNode) else None
    element = etree.Element(part.tag, nsmap=None if origin is None else origin.nsmap)
    fields = part.stated()
    encoding = fields.get("encoding", encoding)
    content = part.content
    if part.tag in ("property", "item") and "\n" in str(fields.get("value")):
        content = fields.pop("value")
    for name, value in fields.items():
        try:
            element.set(name, _legal(_spelt(name, value), part, output))
        except (TypeError, ValueError):
            output.lose(f"the JSON key {quoted(name)} of {part.title}", part.place)

    if isinstance(content, str):
        padded = f"\n{indent} {content}\n{indent}" if encoding else content
        element.text = _legal(padded, part, output)
    elif content is not None and encoding == "csv":
        element.text = "\n" + ",\n".join(",".join(map(str, row.tolist())) for row in content) + "\n"
    elif content is not None:
        for cell in content.reshape(-1).tolist():
            etree.SubElement(element, "tile", {"gid": str(cell)} if cell else {})
    element.extend([_element(child, output, indent + " ", encoding) for child in part.children])
    for foreign in part.foreign():
        _insert(element, foreign)
    if len(element):
        element.text = (element.text or "").rstrip() + f"\n{indent} "
        for child in element:
            child.tail = f"\n{indent} "
        element[-1].tail = f"\n{indent}"
    return element


def _spelt(name: str, value: Any) -> str:
    if name == "points":
        return " ".join(f"{tidy(x)},{tidy(y)}" for x, y in value)
    if name in ("wangid", "terrain") and isinstance(value, list):
        return ",".join("" if each == -1 else str(each) for each in value)
    if isinstance(value, bool):
        return str(value).lower() if name == "value" else str(int(value))
    if isinstance(value, dict | list):
        raise TypeError("an attribute is a single value")
    return str(tidy(value))


def _legal(text: str, part: Part, output: Output) -> str:
    legal, removed = _NOT_XML.subn("", text)
    if removed:
        output.lose(f"the control characters in {quoted(text)}, of {part.title}", part.place)
    return legal


def _insert(parent: Any, foreign: Any) -> None:
    """Put a copy before whatever followed it in its own file."""
    following = {sibling.tag for sibling in foreign.itersiblings()} - {foreign.tag}
    at = next((at for at, child in enumerate(parent) if child.tag in following), len(parent))
    parent.insert(at, deepcopy(foreign))
