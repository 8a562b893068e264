"""Behaviours as tables hold them: an opcode and its parameters, each one word."""

from collections.abc import Mapping
from typing import Any

from tilewright.model.keywords import find_property
from tilewright.script.parser import ScriptError, Token, split


def words_in(text: str) -> list[list[Token]]:
    """Nothing if the text cannot be split, which a scene reports."""
    try:
        return list(split(text))
    except ScriptError:
        return []


def statements_of(text: str) -> list[list[str]]:
    return [[spelt(word) for word in statement] for statement in words_in(text)]


def spelt(word: Token) -> str:
    quote = "'" if '"' in word.text else '"'
    value = f"{quote}{word.text}{quote}" if word.is_quoted else word.text
    return value if word.key is None else f"{word.key}={value}"


def value_of(word: Token, variables: Mapping[str, Any]) -> str | None:
    """`$name` stands for a property, and gives `None` if there is none."""
    if word.is_quoted or not word.text.startswith("$"):
        return word.text
    value = find_property(word.text[1:], variables)
    return None if value is None else str(value)
