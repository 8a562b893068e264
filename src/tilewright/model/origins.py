"""Where a word was written, for those that come from a rules file or a text map's palette."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

from tilewright.errors import Place
from tilewright.model.words import plain


class Origin(NamedTuple):
    word: str
    place: Place
    by_rule: bool = False


_ORIGINS: WeakKeyDictionary[object, dict[str, Origin]] = WeakKeyDictionary()


def record(owner: object, origin: Origin) -> None:
    """`owner` is a `TileInfo`, layer, object or map."""
    _ORIGINS.setdefault(owner, {})[plain(origin.word)] = origin


def place_of(owner: object, word: str) -> Place | None:
    origin = _ORIGINS.get(owner, {}).get(plain(word))
    return origin.place if origin else None


def from_rules(owner: object) -> list[Origin]:
    """The words that rules gave it."""
    return [origin for origin in _ORIGINS.get(owner, {}).values() if origin.by_rule]
