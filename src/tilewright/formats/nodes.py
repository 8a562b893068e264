"""Typed, located access to the elements of XML files and the objects of JSON files."""

from __future__ import annotations

import gc
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, TypeVar

from lxml import etree

from tilewright.errors import MapError, Place, quoted
from tilewright.limits import MAX_COORDINATE
from tilewright.model.keywords import truth
from tilewright.model.values import Color

_Choice = TypeVar("_Choice", bound=str)
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_LARGE = 2**20  # Characters of JSON.
_RESAVE = "Correct it, or save the file again from the editor."


class Node(ABC):
    """An XML element or a JSON object, with typed fields.

    Each reader of a field gives `default` for an absent one, or an error if that is `None`.
    """

    @property
    @abstractmethod
    def place(self) -> Place: ...

    @abstractmethod
    def raw(self, name: str) -> Any:
        """A field as it is in the file, or `None`."""

    @abstractmethod
    def child(self, name: str) -> Node | None: ...

    @abstractmethod
    def children(self, tag: str, key: str) -> Iterator[Node]:
        """The elements at the path `tag`, or the objects in the array `key`."""

    def error(self, cause: str, remedy: str = _RESAVE) -> MapError:
        return MapError(self.place, cause, remedy)

    def has(self, name: str) -> bool:
        return self.raw(name) not in (None, "")

    def text(self, name: str, default: str | None = "") -> str:
        value = self._field(name, default)
        if type(value) in (dict, list):
            raise self._wrong(name, "text")
        return str(value)

    def number(self, name: str, default: float | None = 0, limit: float = MAX_COORDINATE) -> float:
        try:
            number = float(self._field(name, default))
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        if not abs(number) <= limit:
            raise self._wrong(name, f"a finite number within {limit:,} of zero")
        return number

    def integer(
        self,
        name: str,
        default: int | None = 0,
        low: int = -MAX_COORDINATE,
        high: int = MAX_COORDINATE,
    ) -> int:
        try:
            number = float(self._field(name, default))
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        if not (low <= number <= high and number.is_integer()):
            raise self._wrong(name, f"a whole number from {low:,} to {high:,}")
        return int(number)

    def flag(self, name: str, default: bool = False) -> bool:
        value = truth(self._field(name, default))
        if value is None:
            raise self._wrong(name, "true or false")
        return value

    def choice(self, name: str, options: Sequence[_Choice]) -> _Choice:
        """One of `options`, by default the first."""
        value = self._field(name, options[0])
        if value not in options:
            raise self._wrong(name, f"one of {', '.join(filter(None, options))}")
        return options[options.index(value)]

    def color(self, name: str) -> Color | None:
        return Color.parse(self.raw(name))

    def _field(self, name: str, default: object) -> Any:
        value = self.raw(name)
        if value is not None and value != "":
            return value
        if default is None:
            raise self.error(f"{name} is missing")
        return default

    def _wrong(self, name: str, expected: str) -> MapError:
        return self.error(f"{name} is {quoted(self.raw(name))}, but must be {expected}")


class XmlNode(Node):
    """An XML element. Its attributes are its fields."""

    def __init__(self, element: etree._Element, file: Path) -> None:
        self.element, self.file = element, file

    @property
    def place(self) -> Place:
        line: Any = self.element.sourceline
        return Place(self.file, line)

    @property
    def tag(self) -> str:
        return self.element.tag

    @property
    def content(self) -> str:
        return self.element.text or ""

    def raw(self, name: str) -> str | None:
        return self.element.get(name)

    def child(self, name: str) -> XmlNode | None:
        return next(self.named(name), None)

    def children(self, tag: str, key: str = "") -> Iterator[XmlNode]:
        return (XmlNode(element, self.file) for element in self.element.iterfind(tag))

    def named(self, *tags: str) -> Iterator[XmlNode]:
        return (XmlNode(element, self.file) for element in self.element.iterchildren(*tags))


class JsonNode(Node):
    """A JSON object, and its path in the file."""

    def __init__(self, fields: object, file: Path, path: str = "$") -> None:
        self.file, self.path = file, path
        if not isinstance(fields, dict):
            raise self.error(f"expected an object, not {_json_type(fields)}")
        self.fields: dict[str, Any] = fields

    @property
    def place(self) -> Place:
        return Place(self.file, None, self.path)

    def raw(self, name: str) -> Any:
        return self.fields.get(name)

    def child(self, name: str) -> JsonNode | None:
        value = self.raw(name)
        return None if value is None else JsonNode(value, self.file, f"{self.path}.{name}")

    def children(self, tag: str, key: str) -> Iterator[JsonNode]:
        return self.each(key)

    def each(self, key: str) -> Iterator[JsonNode]:
        for index, item in enumerate(self.array(key)):
            yield JsonNode(item, self.file, f"{self.path}.{key}[{index}]")

    def array(self, key: str) -> list[Any]:
        value = self.raw(key)
        if value is not None and not isinstance(value, list):
            raise self.error(f"{key} must be an array, not {_json_type(value)}")
        return value or []

    def numbers(self, key: str, count: int, default: Sequence[float] | None = None) -> list[float]:
        """An array of exactly `count` numbers."""
        values: Any = self._field(key, default)
        if values is not default and not (
            isinstance(values, list)
            and len(values) == count
            and all(type(each) in (int, float) and abs(each) <= MAX_COORDINATE for each in values)
        ):
            raise self._wrong(key, f"{count} numbers within {MAX_COORDINATE:,} of zero")
        return list(values or ())


def _json_type(value: object) -> str:
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "an array"
    return quoted(value)


def parse(data: bytes, file: Path) -> XmlNode | JsonNode:
    """XML or JSON, whichever the file holds."""
    start = data[:4096].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")[:1]
    if not start:
        raise MapError(Place(file), "the file is empty", "Save it again from the editor.")
    if start not in b"<{[":
        raise MapError(Place(file), "the file is neither XML nor JSON", "Check its path.")
    try:
        return _parse_xml(data, file) if start == b"<" else JsonNode(load_json(data), file)
    except RecursionError:
        raise MapError(Place(file), "the JSON is nested too deeply", _RESAVE) from None
    except (etree.XMLSyntaxError, ValueError) as error:
        if conflict := re.search(rb"^<{7} ", data, re.MULTILINE):
            place = Place(file, data.count(b"\n", 0, conflict.start()) + 1)
            raise MapError(place, "the file has a merge conflict", "Resolve it.") from None
        place = Place(file, getattr(error, "lineno", None))
        cause = f"invalid {'XML' if start == b'<' else 'JSON'}: {getattr(error, 'msg', error)}"
        raise MapError(place, cause, _RESAVE) from None


def load_json(data: bytes | str) -> Any:
    """`json.loads`, but half a surrogate pair is a `ValueError`: no file or terminal takes one."""
    import json  # A game whose maps are XML starts sooner without it.

    text = data if isinstance(data, str) else data.decode(json.detect_encoding(data))
    with _collector_paused() if len(text) > _LARGE else nullcontext():
        value = json.loads(text)
    # Finding one character is many times quicker than any pattern, and few files have this one.
    if _SURROGATE.search(text, max(text.find("\\"), 0), text.rfind("\\") + 4):
        json.dumps(value, ensure_ascii=False).encode()
    return value


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Parsing makes no garbage, yet looking for some takes a third of a large project's load."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _parse_xml(data: bytes, file: Path) -> XmlNode:
    parser = etree.XMLParser(
        resolve_entities=False, huge_tree=True, remove_comments=True, remove_pis=True
    )
    root = etree.fromstring(data, parser)
    declarations: Any = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        cause = "the DOCTYPE declares entities, which maps may not use"
        raise MapError(Place(file), cause, "Write their text in place.")
    return XmlNode(root, file)
