"""What an author's words say about collision. An oddly typed value says nothing."""

import re
from collections.abc import Mapping
from typing import Any

from tilewright.kernel.space import Flag
from tilewright.model.layers import Layer
from tilewright.model.objects import MapObject
from tilewright.model.tile_layer import TileLayer
from tilewright.model.words import plain, truth

Marks = dict[str, Any]

HANDLERS = ("on_enter", "on_exit", "on_use", "on_touch")
_SOLID = ("solid", "collide", "collision", "wall")
_SWITCHES = {
    plain(spelling + ending): word
    for word, spellings in {
        "solid": _SOLID,
        "one_way": ("one_way",),
        "ladder": ("ladder",),
        "water": ("water",),
        "stairs": ("stair",),
        "passable": ("passable",),
        "bridge": ("bridge",),
    }.items()
    for spelling in spellings
    for ending in ("", "s")
}
SOLID_WORDS = [spelling for spelling, word in _SWITCHES.items() if word == "solid"]
LAYER_NAMES = dict.fromkeys([*SOLID_WORDS, "platform", "platforms"], "solid")
LAYER_NAMES |= dict.fromkeys(["ladder", "ladders"], "ladder")
"""Names that real games give their layers, and the word that each stands for."""
_HANDLERS = {plain(word): word for word in HANDLERS}
_KINDS = {*_SWITCHES.values(), "quarters", "floor"}
_DECKS = {"horizontal": Flag.DECK_X, "vertical": Flag.DECK_Y}
_PLANES = {"lower": False, "0": False, "upper": True, "1": True}
_QUARTERS = re.compile(r"[0-9a-fA-F]{4}")
# A class or tag has only its name in which to give a value, as in "bridge_horizontal".
_WITH_VALUE = re.compile(
    r"(bridge)(horizontal|vertical)|(plane)(upper|lower)|(cost)(\d+)|(quarters)([\da-f]{4})"
)
MAX_COST = 1e6
START_NAMES = ("start", "playerstart", "player", "hero", "playerspawn", "spawnpoint", "spawn")


def marks_of(properties: Mapping[str, Any], class_name: str = "") -> Marks:
    """The words of one tile, layer, object or shape, under their usual names."""
    marks: Marks = {}
    for name, value in [(class_name, True), *properties.items()]:
        word, said = _read(plain(name), value)
        if said is not None:
            marks[word] = said
    return marks


def _read(name: str, value: Any) -> tuple[str, Any]:
    """A property's usual name, and what it says: `None` if nothing."""
    if word := _SWITCHES.get(name):
        direction = _DECKS.get(plain(str(value))) if word == "bridge" else None
        return word, direction or truth(value)
    if word := _HANDLERS.get(name):
        # Only `false` cancels. Empty text is what an editor's class leaves in an unused field.
        script = value if isinstance(value, str) and value else None
        return word, "" if value is False else script
    if value is True and (parts := _WITH_VALUE.fullmatch(name)):
        return _read(*filter(None, parts.groups()))
    if name == "plane":
        return "upper", _PLANES.get(plain(str(value)))
    if name == "quarters":
        digits = f"{value:04}" if type(value) is int else str(value).strip()
        return name, int(digits, 16) if _QUARTERS.fullmatch(digits) else None
    if name == "cost" and not isinstance(value, bool):
        return name, next(iter(_numbers([value], 1 / MAX_COST, MAX_COST)), None)
    if name == "floor" and isinstance(value, list | tuple | str):
        heights = value.replace(",", " ").split() if isinstance(value, str) else value
        return name, tuple(map(int, _numbers(heights, -(2**16), 2**16))) or None
    return name, None


def _numbers(values: Any, low: float, high: float) -> list[float]:
    try:
        numbers = [float(value) for value in values]
    except (TypeError, ValueError, OverflowError):
        return []
    return numbers if all(low <= number <= high for number in numbers) else []


def over(own: Marks, inherited: Marks) -> Marks:
    """A thing's own words beat those it inherits. Naming any kind replaces the inherited kind."""
    if any(own.get(word, False) is not False for word in _KINDS):
        inherited = {word: said for word, said in inherited.items() if word not in _KINDS}
    return inherited | own


def marks_of_layer(layer: Layer) -> Marks:
    """The words that a layer gives to what is on it."""
    marks: Marks = {}
    if isinstance(layer, TileLayer) and layer.data is not None:
        return marks  # They are meant for its numbers. Its tiles spill over, as grass and shadows.
    for each in reversed(list(layer.lineage())):
        by_name = {word: True} if (word := LAYER_NAMES.get(plain(each.name))) else {}
        marks = over(over(marks_of(each.properties, each.class_name), by_name), marks)
    if layer.fixed or layer.total_parallax != (1, 1):  # Scenery, not drawn where it would collide.
        marks.setdefault("solid", False)
    return marks


def obstacle_flags(marks: Marks) -> Flag:
    """What a shape with these words is, if they say."""
    if marks.get("one_way") or "floor" in marks:
        firm = Flag.NONE if marks.get("one_way") else Flag.FIRM
        return Flag.ONE_WAY | firm | (Flag.LADDER if marks.get("ladder") else Flag.NONE)
    if marks.get("ladder"):
        return Flag.LADDER
    if marks.get("solid"):
        return solid_flag(marks)
    return Flag.WATER if marks.get("water") else Flag.NONE


def solid_flag(marks: Marks) -> Flag:
    return Flag.SOLID_UPPER if marks.get("upper") or marks.get("bridge") else Flag.SOLID


def ground_flags(marks: Marks) -> Flag:
    """What the ground is, all over a cell or an object."""
    flags = Flag.NONE
    if deck := marks.get("bridge"):
        flags |= Flag.DECK if deck is True else deck
    elif marks.get("stairs"):
        flags |= Flag.STAIRS
    elif marks.get("upper") and not marks.get("solid"):
        flags |= Flag.UPPER_GROUND
    return flags | (Flag.PASSABLE if marks.get("passable") else Flag.NONE)


def start_rank(thing: MapObject) -> int | None:
    """From 1, for the surest way to mark a start; `None` for an object that marks none."""
    name, kind = plain(thing.name), plain(thing.class_name)
    if kind == "spawn" and name:  # As often a monster's, and then named after the monster.
        kind = ""
    return next((n for n, word in enumerate(START_NAMES, 1) if word in (name, kind)), None)


def has_handlers(marks: Marks) -> bool:
    return any(marks.get(word) for word in HANDLERS)
