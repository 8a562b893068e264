"""The keywords that authors mark things with, and the typed traits that they are read into.

The fields of the classes below are the table of keywords. A trait of `None` says nothing, and so
does a value of the wrong type: another game may use the same word in its own way.
"""

# ruff: noqa: RUF009 (`_keyword` makes a dataclass field)

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import lru_cache
from typing import Any, Literal, NamedTuple, Self, TypeVar, get_args

from tilewright.model.values import Color, Direction

Movement = Literal["walk", "platform", "cell"]
"""How actors are steered: from above, from the side, or cell by cell."""
Transition = Literal["seamless", "flick", "slide"]
"""How a camera goes from one room to the next."""
Wrap = Literal["across", "down", "both"]
"""The ways that a map wraps round."""
Trigger = Literal["enter", "exit", "use", "touch"]
"""What an actor does to set off a behaviour."""
MOVEMENTS: tuple[Movement, ...] = get_args(Movement)
TRANSITIONS: tuple[Transition, ...] = get_args(Transition)
WRAPS: tuple[Wrap, ...] = get_args(Wrap)
TRIGGERS: tuple[Trigger, ...] = get_args(Trigger)
HANDLERS = tuple(f"on_{trigger}" for trigger in TRIGGERS)
MAX_COST = 1e6
MAX_SPEED = 100_000  # Pixels a second.

_IGNORED = re.compile(r"[\s_-]")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_FACINGS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
_SOLID = ("solid", "collide", "collision", "wall")
# A class or tag has only its name in which to give a value, as in "bridge_horizontal".
_WITH_VALUE = (
    r"(bridge)(horizontal|vertical)|(plane)(upper|lower)|(cost)(\d+)|(quarters)([\da-f]{4})"
)
# Names that real games give their layers, and the keyword that each stands for.
_LAYER_NAMES = {
    "solid": re.compile(f"({'|'.join(_SOLID)}|platform)s?"),
    "ladder": re.compile(r"ladders?"),
    "above": re.compile(r"above.*|over\d*|overhead|foreground"),
    "y_sort": re.compile(r"fringe"),
    "scaffolding": re.compile(r"collisions?"),
}

_Value = TypeVar("_Value")


@lru_cache(maxsize=4096)
def normalize(name: str) -> str:
    """The form in which names are compared: no letter case, `_`, `-` or spaces."""
    return _IGNORED.sub("", name).casefold()


def truth(value: object) -> bool | None:
    """What a value says as yes or no; `None` if it says neither."""
    if isinstance(value, str):
        return _TRUTH.get(normalize(value))
    value = _python_value(value)
    return bool(value) if isinstance(value, bool | int | float) else None


def find_property(name: str, properties: Mapping[str, Any]) -> Any:
    """The property of a name, however it is spelt, or `None`. For keywords, read `traits`."""
    wanted = normalize(name)
    return next((value for key, value in properties.items() if normalize(key) == wanted), None)


def set_properties(properties: dict[str, Any], new: Mapping[str, Any]) -> None:
    """Set properties, replacing any other spelling of each."""
    spellings = {normalize(name): name for name in new}
    for name in [name for name in properties if normalize(name) in spellings]:
        del properties[name]
    properties.update({name: new[name] for name in spellings.values()})


def _python_value(value: Any) -> Any:
    """A NumPy number as Python's own."""
    return value.item() if getattr(value, "shape", None) == () else value


def _as_given(value: object) -> object:
    return value


def _text(value: object) -> str | None:
    return value if isinstance(value, str) and value else None


def _number(low: float, high: float) -> Callable[[Any], float | None]:
    return lambda value: value if type(value) in (int, float) and low <= value <= high else None


def _one_of(choices: Mapping[str, _Value]) -> Callable[[object], _Value | None]:
    return lambda value: choices.get(normalize(str(value)))


def _numbers(values: Iterable[Any], low: float, high: float) -> list[float]:
    try:
        numbers = [float(value) for value in values]
    except (TypeError, ValueError, OverflowError):
        return []
    return numbers if all(low <= number <= high for number in numbers) else []


def _wrap(value: object) -> Wrap | None:
    named = next((each for each in WRAPS if each == normalize(str(value))), None)
    return named or ("both" if truth(value) else None)


def _bridge(value: object) -> str | bool | None:
    direction = normalize(str(value))
    return direction if direction in ("horizontal", "vertical") else truth(value)


def _cost(value: object) -> float | None:
    numbers = [] if isinstance(value, bool) else _numbers([value], 1 / MAX_COST, MAX_COST)
    return numbers[0] if numbers else None


def _floor(value: object) -> tuple[int, ...] | None:
    heights = value.replace(",", " ").split() if isinstance(value, str) else value
    if not isinstance(heights, list | tuple):
        return None
    return tuple(map(int, _numbers(heights, -(2**16), 2**16))) or None


def _times(value: object) -> tuple[float, ...] | None:
    times = value.replace(",", " ").split() if isinstance(value, str) else value
    listed = (
        times if isinstance(times, list | tuple) else [] if isinstance(times, bool) else [times]
    )
    return tuple(_numbers(listed, 0, 2**31)) or None


def _quarters(value: object) -> int | None:
    digits = f"{value:04}" if type(value) is int else str(value).strip()
    return int(digits, 16) if re.fullmatch(r"[0-9a-fA-F]{4}", digits) else None


def _script(value: object) -> str | None:
    """Only `false` cancels. Empty text is what an editor's class leaves in an unused field."""
    return "" if value is False else _text(value)


def _light(value: Any) -> float | bool | None:
    return value if type(value) in (int, float) and 0 < value < math.inf else truth(value)


def _color(value: object) -> Color | None:
    if isinstance(value, list | tuple) and len(value) in (3, 4):
        are_bytes = all(type(each) is int and 0 <= each <= 255 for each in value)
        return Color(*value) if are_bytes else None
    return Color.parse(value)


def _patrol(value: object) -> object:
    return None if type(value) in (bool, int, float, dict) else value or None


def _names(value: object) -> tuple[str, ...] | None:
    names = value if isinstance(value, list) else str(value or "").replace(",", " ").split()
    return tuple(map(str, names)) or None


def _table(value: object) -> object:
    return value if isinstance(value, dict) else None


class Keyword(NamedTuple):
    """A row of the table: how one trait is written and read."""

    name: str
    parse: Callable[[Any], object]
    spellings: tuple[str, ...]
    as_class: bool
    """Whether a class or tag of this name counts, besides a property."""


def _keyword(parse: Callable[[Any], object], *aliases: str, as_class: bool = False) -> Any:
    return field(default=None, metadata={"row": (parse, aliases, as_class)})


def _switch(*spellings: str, parse: Callable[[Any], object] = truth) -> Any:
    """A collision keyword, which may also be a class or a plural."""
    return _keyword(parse, *(each + end for each in spellings for end in ("", "s")), as_class=True)


@dataclass(frozen=True, init=False, repr=False, eq=False)
class _Keywords:
    """The base of every kind of traits."""

    # Written once here, since generating these for each kind would slow every import.
    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self.said == other.said

    def __hash__(self) -> int:
        return hash(frozenset(self.said))

    def __repr__(self) -> str:
        said = ", ".join(f"{name}={value!r}" for name, value in self.said.items())
        return f"{type(self).__name__}({said})"

    @classmethod
    def read(cls, properties: Mapping[str, Any], class_name: str = "") -> Self:
        """The traits that some properties and a class give."""
        table, said = _BY_SPELLING[cls], {}
        for index, (name, value) in enumerate([(class_name, True), *properties.items()]):
            spelling = normalize(name) if isinstance(name, str) else ""
            if value is True and spelling and (parts := re.fullmatch(_WITH_VALUE, spelling)):
                spelling, value = filter(None, parts.groups())
            keyword = table.get(spelling)
            if keyword and (index or keyword.as_class) and value is not None:
                trait = keyword.parse(_python_value(value))
                if trait is not None:
                    said[keyword.name] = trait
        return cls._of(said)

    @classmethod
    def _of(cls, said: Mapping[str, object]) -> Self:
        """Traits by name. Those left out say nothing."""
        traits = object.__new__(cls)
        vars(traits).update(said)
        return traits

    @classmethod
    def _keywords(cls) -> list[Keyword]:
        """The rows of the table that apply to this kind of thing."""
        return list(dict.fromkeys(_BY_SPELLING[cls].values()))

    @property
    def said(self) -> dict[str, Any]:
        """The traits that say something, by name."""
        return {name: value for name, value in vars(self).items() if value is not None}


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Traits(_Keywords):
    """How something collides and what it sets off: what tiles, shapes, objects and layers share."""

    solid: bool | None = _switch(*_SOLID)
    """Whether it blocks."""
    one_way: bool | None = _switch("one_way")
    """Whether it blocks only from above."""
    ladder: bool | None = _switch("ladder")
    """Whether it can be climbed."""
    water: bool | None = _switch("water")
    """Whether it blocks actors that do not swim."""
    stairs: bool | None = _switch("stair")
    """Whether it joins the two planes."""
    passable: bool | None = _switch("passable")
    """Whether it cancels the walls and water that it overlaps."""
    bridge: bool | Literal["horizontal", "vertical"] | None = _switch("bridge", parse=_bridge)
    """Whether it is a deck on the upper plane, and perhaps which way the deck runs."""
    opaque: bool | None = _keyword(truth, as_class=True)
    """Whether it stops sight and light. If nothing is said, walls do and all else does not."""
    floor: tuple[int, ...] | None = _keyword(_floor)
    """The heights of a one-way slope in pixels, from left to right."""
    quarters: int | None = _keyword(_quarters, as_class=True)
    """The collision of its NW, NE, SW and SE quarters, as a hex digit each."""
    plane: Literal[0, 1] | None = _keyword(
        _one_of({"lower": 0, "0": 0, "upper": 1, "1": 1}), as_class=True
    )
    """The plane that it is on: 0 for the lower, and 1 for the upper."""
    cost: float | None = _keyword(_cost, as_class=True)
    """What a path pays to enter it."""
    on_enter: str | None = _keyword(_script)
    """The behaviour that runs when an actor comes onto it."""
    on_exit: str | None = _keyword(_script)
    """The behaviour that runs when an actor leaves it."""
    on_use: str | None = _keyword(_script)
    """The behaviour that runs when an actor uses it."""
    on_touch: str | None = _keyword(_script)
    """The behaviour that runs when an actor comes onto it or bumps into it."""

    @property
    def handlers(self) -> dict[str, str]:
        """Its behaviours, by keyword."""
        return {name: script for name in HANDLERS if (script := getattr(self, name))}

    @property
    def is_marked(self) -> bool:
        """Whether anything is said of collision or behaviours, even `false`."""
        return not _SHARED.isdisjoint(self.said)

    def over(self, inherited: "Traits") -> "Traits":
        """These traits, with the gaps filled from others. Naming any kind replaces their kind."""
        own, others = self.said, inherited.said
        if any(own.get(name, False) is not False for name in _KINDS):
            others = {name: value for name, value in others.items() if name not in _KINDS}
        return Traits._of({name: each for name, each in (others | own).items() if name in _SHARED})


_SHARED = frozenset(each.name for each in fields(Traits))
_KINDS = _SHARED - {"opaque", "plane", "cost", *HANDLERS}


@dataclass(frozen=True, init=False, repr=False, eq=False)
class LayerTraits(Traits):
    """What the keywords of a layer or group say."""

    y_sort: bool | None = _keyword(truth, as_class=True)
    """Whether sprites are sorted with its tiles by where they stand."""
    above: bool | None = _keyword(truth, as_class=True)
    """Whether it is drawn over sprites."""
    fixed: bool | None = _keyword(truth, as_class=True)
    """Whether it is pinned to the top left of the screen."""
    blend: str | None = _keyword(_text)
    """The name of a blend mode, if a property gives one."""
    scaffolding: bool | None = None
    """Whether its name says that it only shows the author where walls are."""

    @classmethod
    def _of_name(cls, name: str) -> Self:
        """The traits that a layer's name gives it."""
        spelling = normalize(name)
        return cls._of(
            {key: True for key, names in _LAYER_NAMES.items() if names.fullmatch(spelling)}
        )

    def _inheriting(self, inherited: "LayerTraits") -> "LayerTraits":
        """`over`, keeping the traits that only layers have."""
        drawing = {k: v for k, v in (inherited.said | self.said).items() if k not in _SHARED}
        return LayerTraits._of(self.over(inherited).said | drawing)


@dataclass(frozen=True, init=False, repr=False, eq=False)
class ObjectTraits(Traits):
    """What the keywords of an object say."""

    actor: bool | None = _keyword(truth, as_class=True)
    """Whether a scene makes an actor of it."""
    platform: bool | None = _keyword(truth, as_class=True)
    """Whether it is a moving platform, which carries riders."""
    ghost: bool | None = _keyword(truth)
    """Whether its actor passes through walls."""
    swims: bool | None = _keyword(truth)
    """Whether its actor may enter water."""
    facing: Direction | None = _keyword(_one_of(_FACINGS))
    """The direction that its actor faces at first."""
    patrol: object = _keyword(_patrol)
    """Where its actor walks: an object's name, a reference to one, or a list of points."""
    speed: float | None = _keyword(_number(0, MAX_SPEED))
    """The speed of its patrol, in pixels a second."""
    wait_ms: tuple[float, ...] | None = _keyword(_times)
    """How long a patrol stops at every point, or at each."""
    light: float | bool | None = _keyword(_light, as_class=True)
    """The radius of its light in pixels, or true for the usual one."""
    light_color: Color | None = _keyword(_color)
    """The colour of its light."""
    shadows: bool | None = _keyword(truth)
    """Whether walls block its light."""
    camera_zone: bool | None = _keyword(truth, as_class=True)
    """Whether the camera stays inside it while the followed thing does."""
    camera_zoom: float | None = _keyword(_number(1 / 256, 256))
    """What the zoom is multiplied by inside that zone."""
    sort_offset: float | None = _keyword(_number(-(2**16), 2**16))
    """The pixels that are added to where it stands, for sorting by depth."""


@dataclass(frozen=True, init=False, repr=False, eq=False)
class TileTraits(Traits):
    """What the keywords of a tile, or of a data layer's number, say."""

    name: str | None = _keyword(_text)
    """The name that behaviours know it by."""
    glyph: str | None = _keyword(_text)
    """The character that stands for it in a text map."""
    sort_offset: float | None = _keyword(_number(-(2**16), 2**16))
    """The pixels that are added to where it stands, for sorting by depth."""
    pose: str | None = _keyword(lambda value: str(value) if value else None)
    """The pose that it shows of an actor, such as `walk_left`."""


@dataclass(frozen=True, init=False, repr=False, eq=False)
class MapTraits(_Keywords):
    """What the keywords of a map or world say."""

    movement: Movement | None = _keyword(_one_of(dict(zip(MOVEMENTS, MOVEMENTS, strict=True))))
    """How actors are steered."""
    transition: Transition | None = _keyword(
        _one_of(dict(zip(TRANSITIONS, TRANSITIONS, strict=True)))
    )
    """How the camera goes from one room to the next."""
    wrap: Wrap | None = _keyword(_wrap)
    """Which of its edges join the opposite ones."""
    step_ms: float | None = _keyword(_number(0, 2**31))
    """The time that a step takes, when moving cell by cell."""
    ambient: Color | None = _keyword(_color)
    """The light where no lamp shines."""
    animations: dict[str, Any] | None = _keyword(_table)
    """The named animations that behaviours can play."""
    opcodes: tuple[str, ...] | None = _keyword(_names)
    """The names of the game's own opcodes, which `check` accepts."""
    unchecked: object = _keyword(_as_given)
    """The sides and property names that `check` should leave alone."""


def _table_of(kind: type[_Keywords]) -> dict[str, Keyword]:
    table: dict[str, Keyword] = {}
    for each in fields(kind):
        if "row" in each.metadata:
            parse, aliases, as_class = each.metadata["row"]
            keyword = Keyword(each.name, parse, (*dict.fromkeys([each.name, *aliases]),), as_class)
            table |= dict.fromkeys(map(normalize, keyword.spellings), keyword)
    return table


_BY_SPELLING: dict[type[_Keywords], dict[str, Keyword]] = {
    kind: _table_of(kind) for kind in (Traits, LayerTraits, ObjectTraits, TileTraits, MapTraits)
}
_ALL = frozenset().union(*_BY_SPELLING.values())


def is_keyword(name: object) -> bool:
    """Whether a property of this name means something to the engine, on any kind of thing."""
    if not isinstance(name, str):
        return False
    return (spelling := normalize(name)) in _ALL or bool(re.fullmatch(_WITH_VALUE, spelling))
