"""The writer of rules files. It adds to a file's text, keeping its other rules and comments."""

import textwrap
from collections.abc import Iterable, Mapping, MutableMapping
from typing import Any, NamedTuple

import tomlkit
from tomlkit.items import InlineTable, Item, Table

from tilewright.errors import printable
from tilewright.formats.diagnostics import Diagnostics
from tilewright.formats.files import Files, StrPath, absolute
from tilewright.formats.rules.reader import VERSION, read_rules
from tilewright.formats.rules.selectors import as_ranges
from tilewright.formats.tables import decode
from tilewright.formats.writing import write_file
from tilewright.limits import Limits
from tilewright.model.data_layer import DataLayer
from tilewright.model.keywords import normalize
from tilewright.model.layers import Layer
from tilewright.model.objects import MapObject
from tilewright.model.tiles import Tileset

Selector = tuple[str, ...]
"""The keys that lead to a rule in its file, such as `("layers", "Terrain")` or `("map",)`."""

_COMMENT_WIDTH = 96


class Rule(NamedTuple):
    """A rule to write: what it chooses, the keywords that it gives, and the reason."""

    selector: Selector
    """What it applies to."""
    keywords: Mapping[str, object]
    """The keywords that it gives, with their values."""
    reason: str = ""
    """The text of the comment above it."""

    @classmethod
    def for_layer(cls, layer: Layer, keywords: Mapping[str, object], reason: str = "") -> "Rule":
        """A rule for one layer: by name, or by path or id if another layer has that name."""
        others = [each for each in layer.tilemap.layers.walk() if each not in (layer, layer.parent)]
        taken = {normalize(name) for each in others for name in (each.name, each.path)}
        names = [layer.name, layer.path]
        key = next((name for name in names if name and normalize(name) not in taken), None)
        key = key or (f"#{layer.id}" if layer.id else layer.path)
        return cls(("layers", _literal(key)), keywords, reason)

    @classmethod
    def for_tiles(
        cls,
        owner: Tileset | DataLayer,
        ids: Iterable[int],
        keywords: Mapping[str, object],
        reason: str = "",
    ) -> "Rule":
        """A rule for tiles of a tileset, or for values of a data layer."""
        section = "tiles" if isinstance(owner, Tileset) else "values"
        return cls((section, _literal(owner.name), as_ranges(ids)), keywords, reason)

    @classmethod
    def for_kind(cls, thing: MapObject, keywords: Mapping[str, object], reason: str = "") -> "Rule":
        """A rule for objects of this one's name, else its class, else its tile, else for itself."""
        if thing.name:
            return cls(("objects", _literal(thing.name)), keywords, reason)
        if thing.class_name:
            return cls(("classes", _literal(thing.class_name)), keywords, reason)
        if thing.tile:
            return cls.for_tiles(thing.tile.tileset, [thing.tile.id], keywords, reason)
        return cls(("objects", f"#{thing.id}"), keywords, reason)

    def __str__(self) -> str:
        """As one line of a rules file, with no comment."""
        keys = ".".join(tomlkit.key(each).as_string() for each in self.selector)
        return printable(f"{keys} = {_inline(self.keywords).as_string()}")


def format_rules(rules: Iterable[Rule], onto: str = "") -> str:
    """The text of a rules file. `onto` is the text of one to add to, whose other keywords stay.

    A rule for `("start",)` replaces the old cell and room.
    """
    document = tomlkit.parse(onto or f"format = {VERSION}\n")
    for rule in rules:
        if rule.selector == ("start",) and "start" in document:
            start = _table(document, "start", False)
            # An object still gives its picture, but in another room its id is something else's.
            is_moved = start.get("room") not in (None, rule.keywords.get("room"))
            for key in ("cell", "room", *["object"] * is_moved):
                start.pop(key, None)
        _add(document, rule)
    return document.as_string()


def save_rules(path: StrPath, rules: Iterable[Rule]) -> None:
    """Write rules to a file. If there is one, they are added to it, and nothing in it is lost."""
    file, files, text = absolute(path), Files(Limits()), ""
    if files.exists(file):
        read_rules(file, file, files, Diagnostics())  # Refuses what is not a sound rules file.
        text = decode(files.read(file, "rules file"), file)
    write_file(file, format_rules(rules, text).encode())


def _add(document: tomlkit.TOMLDocument, rule: Rule) -> None:
    is_heading = len(rule.selector) == 1  # Its keywords stand directly under it, as in `[map]`.
    path = rule.selector if is_heading else rule.selector[:-1]
    table: MutableMapping[str, Any] = document
    for depth, key in enumerate(path, 1):
        table = _table(table, key, only_holds_tables=depth < len(path))
    if is_heading:
        _set(table, rule.keywords, rule.reason)
    elif isinstance(old := table.get(rule.selector[-1]), InlineTable) or old is None:
        keywords = {**(old.unwrap() if old else {}), **rule.keywords}
        _set(table, {rule.selector[-1]: _inline(keywords)}, rule.reason)
    else:
        _table(table, rule.selector[-1], False).update(rule.keywords)


def _table(
    parent: MutableMapping[str, Any], key: str, only_holds_tables: bool
) -> MutableMapping[str, Any]:
    if key not in parent:
        is_inline = isinstance(parent, InlineTable)
        parent[key] = tomlkit.inline_table() if is_inline else tomlkit.table(only_holds_tables)
    if not isinstance(table := parent[key], MutableMapping):
        raise ValueError(f"{key} in the rules is not a table")
    return table


def _set(table: MutableMapping[str, Any], values: Mapping[str, object], reason: str) -> None:
    """A new key's reason goes above it. That of a changed key goes after it, below the old one."""
    reason = " ".join(printable(reason).split())
    can_comment = bool(reason) and isinstance(table, Table) and not table.is_super_table()
    changed = next((key for key in values if key in table), None)
    if can_comment and changed is None:
        assert isinstance(table, Table)
        for line in textwrap.wrap(f"{reason[0].upper()}{reason[1:]}.", _COMMENT_WIDTH):
            table.add(tomlkit.comment(line))
    table.update(values)
    if can_comment and changed is not None:
        assert isinstance(table, Table)
        if isinstance(item := table.item(changed), Item) and not item.trivia.comment:
            item.comment(f"Changed: {reason}.")


def _inline(keywords: Mapping[str, object]) -> InlineTable:
    table = tomlkit.inline_table()
    table.update(keywords)
    return table


def _literal(name: str) -> str:
    """A name as a pattern. There is no escape for `*`, but `?` matches little else."""
    return name.replace("*", "?")
