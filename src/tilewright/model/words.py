"""The words that authors mark things with, as a property or a class."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

_IGNORED = re.compile(r"[\s_-]")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@lru_cache(maxsize=4096)
def plain(word: str) -> str:
    """The form in which words are compared: no letter case, `_`, `-` or spaces."""
    return _IGNORED.sub("", word).casefold()


def value_of(word: str, properties: Mapping[str, Any]) -> Any:
    """The property called `word`, however it is spelt, or `None`."""
    wanted = plain(word)
    return next((value for name, value in properties.items() if plain(name) == wanted), None)


def truth(value: object) -> bool | None:
    """What a property says as yes or no; `None` if it says neither."""
    if isinstance(value, bool | int | float):
        return bool(value)
    return _TRUTH.get(plain(value)) if isinstance(value, str) else None


def marked(word: str, properties: Mapping[str, Any], class_name: str = "") -> bool | None:
    """True or false if a property or the class says so; `None` if nothing does."""
    said = truth(value_of(word, properties))
    return True if said is None and plain(class_name) == plain(word) else said


def mark(word: str, properties: dict[str, Any], value: object) -> None:
    """Set a word, replacing any other spelling of it."""
    mark_all({word: value}, properties)


def mark_all(said: Mapping[str, Any], properties: dict[str, Any]) -> None:
    """`mark` each in turn."""
    spellings = {plain(word): word for word in said}
    for name in [name for name in properties if plain(name) in spellings]:
        del properties[name]
    properties.update({word: said[word] for word in spellings.values()})
