"""Behaviours as tables hold them: an opcode and its parameters, each one token."""

from collections.abc import Mapping
from typing import Any

from tilewright.model.keywords import find_property
from tilewright.script.parser import ScriptError, Token, split


def tokens_in(text: str) -> list[list[Token]]:
    """The tokens of each statement; none if the text is faulty, which a scene reports."""
    try:
        return list(split(text))
    except ScriptError:
        return []


def statements_of(text: str) -> list[list[str]]:
    return [[spelt(token) for token in statement] for statement in tokens_in(text)]


def spelt(token: Token) -> str:
    quote = "'" if '"' in token.text else '"'
    value = f"{quote}{token.text}{quote}" if token.is_quoted else token.text
    return value if token.key is None else f"{token.key}={value}"


def value_of(token: Token, variables: Mapping[str, Any]) -> str | None:
    """A token's text. `$name` stands for a property, and gives `None` if there is none."""
    if token.is_quoted or not token.text.startswith("$"):
        return token.text
    value = find_property(token.text[1:], variables)
    return None if value is None else str(value)
