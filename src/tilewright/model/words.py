"""Readings of single properties, for the modules that do not use traits yet."""

from collections.abc import Mapping
from typing import Any

from tilewright.model.keywords import find_property as value_of
from tilewright.model.keywords import normalize as plain
from tilewright.model.keywords import set_properties, truth

__all__ = ["mark", "mark_all", "marked", "plain", "truth", "value_of"]


def marked(word: str, properties: Mapping[str, Any], class_name: str = "") -> bool | None:
    said = truth(value_of(word, properties))
    return True if said is None and plain(class_name) == plain(word) else said


def mark(word: str, properties: dict[str, Any], value: object) -> None:
    set_properties(properties, {word: value})


def mark_all(said: Mapping[str, Any], properties: dict[str, Any]) -> None:
    set_properties(properties, said)
