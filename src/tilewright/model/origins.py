"""Where a keyword was written, for those that come from a rules file or a text map's palette."""

from typing import NamedTuple

from tilewright.errors import Place
from tilewright.model.keywords import normalize


class Origin(NamedTuple):
    word: str
    place: Place
    by_rule: bool = False


def record(owner: object, origin: Origin) -> None:
    """`owner` is a `TileInfo`, layer, object or map."""
    vars(owner).setdefault("_origins", {})[normalize(origin.word)] = origin


def place_of(owner: object, word: str) -> Place | None:
    origin = _origins_of(owner).get(normalize(word))
    return origin.place if origin else None


def from_rules(owner: object) -> list[Origin]:
    """The keywords that rules gave it."""
    return [origin for origin in _origins_of(owner).values() if origin.by_rule]


def _origins_of(owner: object) -> dict[str, Origin]:
    return getattr(owner, "_origins", {})
