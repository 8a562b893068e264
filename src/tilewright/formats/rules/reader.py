"""The reader of rules files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from tilewright.errors import quoted
from tilewright.formats.clips import as_property, clip_table, read_clip
from tilewright.formats.diagnostics import Diagnostics
from tilewright.formats.files import Files
from tilewright.formats.sheets import SHEET_KEYS, SheetSpec
from tilewright.formats.tables import TomlTable, is_whole
from tilewright.limits import MAX_COORDINATE
from tilewright.model.animation import Animation
from tilewright.model.cells import ID_MASK
from tilewright.model.derived_tiles import Frame, Lift, Own, TileOverride
from tilewright.model.keywords import normalize
from tilewright.model.values import Cell, Properties

VERSION = 1
_BY_NAME = ("layers", "classes", "objects")
_KEYS = (
    *("format", "masks", "map", "start", "animations", "tiles", "values", "properties"),
    *("rename", "terrains"),
    *_BY_NAME,
    *SHEET_KEYS,
)
_RANGE = re.compile(r"\s*(\d{1,10})\s*(?:-\s*(\d{1,10})\s*)?")
_OWN = re.compile(r"own(?:\s*([+-])\s*(\d{1,9}))?")
_LIFTS: dict[object, Lift | None] = {True: "whole", "whole": "whole", "masked": "masked"}


@dataclass(frozen=True)
class Rule:
    """One rule: `table` holds what it says, and the keys `name` and `which` choose to what."""

    table: TomlTable
    properties: Properties
    name: str = "*"
    which: str = "*"
    numbers: tuple[range, ...] = ()
    look: TileOverride | None = None
    animation: Animation | None = None


class Start(NamedTuple):
    """The `[start]` table: where the player begins."""

    cell: Cell | None
    marker: str | None
    """An object, by its name or as `#id`. It gives the picture and, with no cell, the place."""
    room: str | None
    rule: Rule


@dataclass
class Rules:
    """A whole rules file."""

    sheet: SheetSpec
    masks: Path | None
    root: TomlTable
    animations: Properties = field(default_factory=dict)
    start: Start | None = None
    renamed: dict[str, str] = field(default_factory=dict)
    """New names for properties, by their normalized old ones."""
    sections: dict[str, list[Rule]] = field(default_factory=dict)


def read_rules(path: Path, map_path: Path, files: Files, diagnostics: Diagnostics) -> Rules:
    root = TomlTable.read(path, files, "rules file", VERSION)
    with diagnostics.skipping():
        root.allow_only(_KEYS)
    sheet = SheetSpec(_image_path(root, "sheet", map_path, files)).over(SheetSpec.read(root, files))
    rules = Rules(sheet, _image_path(root, "masks", map_path, files), root)
    named = root.table("animations")
    for name in named.data:
        with diagnostics.skipping():
            rules.animations[name] = as_property(named.table(name), _named_frame)
    with diagnostics.skipping():
        if "start" in root:
            rules.start = _start(root.table("start"))
    with diagnostics.skipping():
        renamed = root.table("rename")
        rules.renamed = {normalize(name): renamed.text(name) for name in renamed.data}
    rules.sections["map"] = [Rule(root.table("map"), root.table("map").properties())]
    for section in (*_BY_NAME, "tiles", "values", "properties"):
        rules.sections[section] = []
        for outer, key in _entries(root.table(section), section not in _BY_NAME, diagnostics):
            with diagnostics.skipping():
                rules.sections[section].append(_rule(section, outer, key, rules))
    return rules


def _start(table: TomlTable) -> Start:
    has_cell = "cell" in table or "object" not in table
    return Start(
        table.pair("cell", -MAX_COORDINATE, MAX_COORDINATE) if has_cell else None,
        table.text("object") if "object" in table else None,
        table.text("room") if "room" in table else None,
        Rule(table, table.properties(("cell", "object", "room"))),
    )


def _image_path(root: TomlTable, key: str, map_path: Path, files: Files) -> Path | None:
    """Beside the rules file, else beside the map, so that one file can serve many folders."""
    if key not in root:
        return None
    own = files.locate(root.text(key), root.place(key))
    if files.exists(own):
        return own
    other = files.locate(root.text(key), root.place(key)._replace(file=map_path))
    return other if files.exists(other) else own


def _entries(
    section: TomlTable, nested: bool, diagnostics: Diagnostics
) -> Iterator[tuple[TomlTable, str]]:
    for name in section.data:
        if not nested:
            yield section, name
        elif isinstance(inner := section.data[name], dict):
            yield from ((section.table(name), key) for key in inner)
        else:
            diagnostics.add(section.wrong(name, "a table of rules"))


def _rule(section: str, outer: TomlTable, key: str, rules: Rules) -> Rule:
    if section in _BY_NAME:
        return Rule(outer.table(key), outer.table(key).properties(), key)
    name, named = str(outer.path[-1]), rules.root.table("animations")
    numbers = () if section == "properties" else _numbers(outer, key)
    table, look, animation = outer.table(key), None, None
    if section == "values":
        look = _look(table, f"{name} {key}", rules)
    if section == "tiles" and "animation" in table:
        animation = Animation(*read_clip(clip_table(table, "animation", named), _tile_frame))
    return Rule(table, table.properties(), name, key, numbers, look, animation)


def _numbers(outer: TomlTable, key: str) -> tuple[range, ...]:
    if key == "*":
        return (range(outer.path[0] == "values", 2**32),)  # A data value of 0 is nothing.
    ranges = []
    for part in key.split(","):
        found = _RANGE.fullmatch(part)
        if not found or int(found[2] or found[1]) < int(found[1]):
            owner = "tileset" if outer.path[0] == "tiles" else "layer"
            remedy = f'Under [{outer.path[0]}.{owner.upper()}], write 7, "10-19, 24" or "*".'
            raise outer.error(f"{quoted(key)} is not a list of numbers and ranges", remedy, key)
        ranges.append(range(int(found[1]), int(found[2] or found[1]) + 1))
    return tuple(ranges)


def _look(table: TomlTable, name: str, rules: Rules) -> TileOverride | None:
    lift = table.data.get("lift", False)
    if lift is not False and not (isinstance(lift, bool | str) and lift in _LIFTS):
        raise table.wrong("lift", 'true, false or "masked"')
    if lift == "masked" and rules.masks is None:
        remedy = 'Add masks = "masks.png" at the top of the file.'
        raise table.error("there are no masks to lift the tile through", remedy, "lift")
    look = TileOverride(lift=_LIFTS.get(lift), name=name, place=table.place("show"))
    if "show" not in table:
        return look if lift else None
    show = table.data["show"]
    if isinstance(show, dict) or (isinstance(show, str) and not _is_frame_word(show)):
        frames, ms = read_clip(clip_table(table, "show", rules.root.table("animations")), _frame)
        return look._replace(frames=frames, ms=ms, name=show if isinstance(show, str) else name)
    return look._replace(frames=(_frame(show, table),), ms=(0,))


def _is_frame_word(text: str) -> bool:
    return text == "none" or _OWN.fullmatch(text) is not None


def _frame(frame: Any, clip: TomlTable) -> Frame:
    if not isinstance(frame, str) or not _is_frame_word(frame):
        return _tile_frame(frame, clip)
    own = _OWN.fullmatch(frame)
    return Own(int("".join(own.groups("0")))) if own else None


def _named_frame(frame: Any, clip: TomlTable) -> object:
    _frame(frame, clip)
    return frame


def _tile_frame(frame: Any, clip: TomlTable) -> int:
    if not is_whole(frame, 0, ID_MASK):
        raise clip.error(f"{quoted(frame)} is not a tile id", "Write the id that the editor shows.")
    return int(frame)
