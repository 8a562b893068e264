"""Typed access to the tables of our TOML files, with the line of every key."""

from __future__ import annotations

import difflib
import re
import tomllib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from tilewright.errors import MapError, Place, quoted
from tilewright.formats.files import Files
from tilewright.limits import MAX_NESTING, Budget, check_nesting
from tilewright.model.values import Cell, Properties

KeyPath = tuple[str | int, ...]

_STRING = r""""(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'"""
_KEY_PART = re.compile(rf"[\w-]++|{_STRING}")
_KEY = rf"(?:[ \t]*+(?:{_KEY_PART.pattern})[ \t]*+\.?)++"
_STATEMENT = re.compile(rf"(?:\s|#.*)*+(?:(\[\[?)({_KEY})\]\]?|({_KEY})=)")
_IN_VALUE = re.compile(
    rf""""{{3}}(?:\\[\s\S]|[^\\])*?"{{3,5}}|'{{3}}[\s\S]*?'{{3,5}}|{_STRING}|#.*|[][{{}}\n]"""
)
_QUOTED = re.compile(  # Each kind of string may be left open, so no match is tried and given up.
    r"""\"{3}(?:[^"\\]|\\.|"(?!""))*+"*|'{3}(?:[^']|'(?!''))*+'*"""
    r"""|"(?:[^"\\\n]|\\.)*+"?|'[^'\n]*+'?|#[^\n]*""",
    re.DOTALL,
)
_MANY_DOTS = re.compile(rf"(?:\.[ \t]*+[\w-]++[ \t]*+){{{MAX_NESTING + 1}}}")


def decode(data: bytes, file: Path) -> str:
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        place = Place(file, data.count(b"\n", 0, error.start) + 1)
        raise MapError(place, "the text's encoding is not UTF-8", "Save it as UTF-8.") from None


def has_comments(data: bytes) -> bool:
    """Whether a TOML file has a `#` outside its strings."""
    return any(found[0][0] == "#" for found in _QUOTED.finditer(data.decode(errors="replace")))


def choose_from(wrong: str, known: Iterable[str]) -> str:
    """A remedy for a name that is not known."""
    names = [name[:100] for name in islice(known, 1000)]
    if close := difflib.get_close_matches(wrong[:100], names, 1):
        return f"Did you mean {quoted(close[0])}?"
    return f"Choose one of {quoted(names, 200)}."


@dataclass(frozen=True)
class TomlTable:
    """A TOML table, with typed keys and the line of each."""

    data: dict[str, Any]
    file: Path
    lines: dict[KeyPath, int]
    """The line on which each key's value begins."""
    budget: Budget
    path: KeyPath = ()

    @classmethod
    def read(cls, file: Path, files: Files, what: str, version: int) -> TomlTable:
        text = decode(files.read(file, what), file)
        # `tomllib` takes time and memory as the square of a key's parts.
        if dotted := _MANY_DOTS.search(_QUOTED.sub("_", text)):
            check_nesting(dotted[0].count("."), Place(file), "keys")
        try:
            root = cls(tomllib.loads(text), file, dict(_lines(text)), files.budget)
        except RecursionError:
            raise MapError(Place(file), "the TOML is nested too deeply", "Flatten it.") from None
        except ValueError as error:
            line = re.search(r"at line (\d+)", str(error))
            place = Place(file, int(line[1]) if line else None)
            if conflict := re.search(r"^<{7} ", text, re.MULTILINE):
                place = Place(file, text.count("\n", 0, conflict.start()) + 1)
                raise MapError(place, "the file has a merge conflict", "Resolve it.") from None
            raise MapError(place, f"invalid TOML: {error}", "Correct it.") from None
        if "format" not in root:
            raise root.error(f"this is no {what}: it has no format", f"Add `format = {version}`.")
        if root.data["format"] != version:
            cause = f"format {quoted(root.data['format'])} is not one that this version reads"
            raise root.error(cause, f"Write `format = {version}`, or upgrade tilewright.", "format")
        return root

    def __contains__(self, key: str) -> bool:
        return key in self.data

    def place(self, *keys: str) -> Place:
        path = known = (*self.path, *keys)
        while known and known not in self.lines:
            known = known[:-1]
        parts = (str(part) if re.fullmatch(r"[\w-]+", str(part)) else f'"{part}"' for part in path)
        return Place(self.file, self.lines.get(known), ".".join(parts))

    def error(self, cause: str, remedy: str, *keys: str) -> MapError:
        return MapError(self.place(*keys), cause, remedy)

    def wrong(self, key: str, wanted: str) -> MapError:
        if key not in self:
            return self.error(f"{key} is missing", f"Add it: {wanted}.")
        return self.error(f"{quoted(self.data[key])} is not {wanted}", "Correct it.", key)

    def table(self, key: str) -> TomlTable:
        """A table inside this one; empty if there is none."""
        if not isinstance(inner := self.data.get(key, {}), dict):
            raise self.wrong(key, "a table of keys and values")
        return TomlTable(inner, self.file, self.lines, self.budget, (*self.path, key))

    def text(self, key: str, default: str | None = None) -> str:
        if not isinstance(value := self.data.get(key, default), str):
            raise self.wrong(key, "text in quotes")
        return value

    def integer(self, key: str, low: int, high: int, default: int | None = None) -> int:
        value: Any = self.data.get(key, default)
        if not is_whole(value, low, high):
            raise self.wrong(key, f"a whole number from {low} to {high:,}")
        return int(value)

    def pair(self, key: str, low: int, high: int, square: bool = False) -> Cell:
        """`[x, y]`. With `square`, one number may stand for both."""
        value = self.data.get(key)
        both = [value, value] if square and not isinstance(value, list) else value
        if not (isinstance(both, list) and [is_whole(n, low, high) for n in both] == [True] * 2):
            form = "a whole number, or [width, height]," if square else "[x, y] in whole numbers"
            raise self.wrong(key, f"{form} from {low:,} to {high:,}")
        return both[0], both[1]

    def properties(self, besides: Collection[str] = ()) -> Properties:
        """The other keys, as properties."""
        return {k: self._property(v, 0) for k, v in self.data.items() if k not in besides}

    def allow_only(self, known: Collection[str]) -> None:
        for key in self.data:
            if key not in known:
                raise self.error(f"{quoted(key)} means nothing here", choose_from(key, known), key)

    def _property(self, value: Any, depth: int) -> Any:
        if not isinstance(value, dict | list):
            return value if isinstance(value, int | float) else str(value)  # Dates become text.
        check_nesting(depth, self.place(), "values")
        if isinstance(value, list):
            return [self._property(item, depth + 1) for item in value]
        return {name: self._property(member, depth + 1) for name, member in value.items()}


def is_whole(value: object, low: int, high: int) -> bool:
    return type(value) is int and low <= value <= high


def _lines(text: str) -> Iterator[tuple[KeyPath, int]]:
    """The key paths of valid TOML with their lines, which `tomllib` does not tell."""
    seen: set[KeyPath] = set()
    repeats: Counter[KeyPath] = Counter()
    table: KeyPath = ()
    at, counted, line = 0, 0, 1
    while statement := _STATEMENT.match(text, at):
        brackets, header, key = statement.groups()
        at = statement.end()
        line, counted = line + text.count("\n", counted, at), at
        path = parts = tuple(map(_unquoted, _KEY_PART.findall(header or key)))
        if brackets == "[[":
            path = (*parts, repeats[parts])
            repeats[parts] += 1
        if brackets:
            table = path
        else:
            path = table + parts
            # A string that opens with a line break begins on the next line.
            if re.compile(r"""[ \t]*("{3}|'{3})\n""").match(text, at):
                yield (*path, 0), line + 1
            at = _end_of_value(text, at)
        for length in range(1, min(len(path), 8) + 1):
            if path[:length] not in seen:
                seen.add(path[:length])
                yield path[:length], line


def _unquoted(part: str) -> str | int:
    return str(tomllib.loads(f"key = {part}")["key"]) if part[0] in "\"'" else part


def _end_of_value(text: str, at: int) -> int:
    depth = 0
    for token in _IN_VALUE.finditer(text, at):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if token[0] == "\n" and not depth:
            return token.end()
    return len(text)
