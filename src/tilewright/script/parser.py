"""The text of a behaviour: `animate sparkle then=clear; add gems 1`. It is data, never code."""

from __future__ import annotations

import copy
import difflib
import inspect
import math
import re
import types
import typing
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

from tilewright.errors import quoted
from tilewright.model.keywords import find_property, normalize, truth
from tilewright.script.names import NAMED_TYPES

MAX_LENGTH = 10_000

_SIMPLE = (str, bool, int, float, Any, type(None))
_UNIONS = (typing.Union, types.UnionType)
_TOKEN = re.compile(
    r"""(?P<end>[;\n])|(?:(?P<key>[^\W\d]\w*)=(?!=))?
        (?:"(?P<double>[^"]*)"|“(?P<curly>[^”]*)”|'(?P<single>[^']*)'(?=[\s;]|$)|(?P<bare>[^\s;"“]+)|(?P<open>["“]))""",
    re.VERBOSE,
)


class ScriptError(Exception):
    """A mistake in a behaviour's text: what is wrong, and what to do."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause, self.remedy = cause, remedy


class Token(NamedTuple):
    """One word of a statement, with its `key=` if it has one."""

    key: str | None
    text: str
    is_quoted: bool


class Statement(NamedTuple):
    """An opcode with its arguments, ready to run."""

    name: str
    run: Callable[..., Any]
    arguments: tuple[Any, ...]
    options: dict[str, Any]

    @property
    def values(self) -> tuple[Any, ...]:
        return *self.arguments, *self.options.values()


Converters = Mapping[Any, Callable[[Any], Any]]


def split(text: str) -> Iterator[list[Token]]:
    if len(text) > MAX_LENGTH:
        raise ScriptError(f"it is longer than {MAX_LENGTH:,} characters", "Shorten it.")
    statement: list[Token] = []
    for token in _TOKEN.finditer(f"{text};"):
        if token["open"]:
            raise ScriptError("a quotation mark is not closed", "Close it.")
        if not token["end"]:
            value = next(
                v for v in token.group("bare", "double", "single", "curly") if v is not None
            )
            statement.append(Token(token["key"], value, token["bare"] is None))
        elif statement:
            yield statement
            statement = []


class Opcode:
    """A function whose parameters, after the first `skipped`, say what a statement may hold."""

    def __init__(self, name: str, function: Callable[..., Any], skipped: int = 1) -> None:
        self.name, self.function = name, function
        signature = inspect.signature(function)
        parameters = list(signature.parameters.values())
        if not parameters:
            raise TypeError(f"opcode {name!r} must take the action as its first parameter")
        self._signature = signature.replace(parameters=parameters[skipped:])
        scope = getattr(function, "__globals__", {})
        hints = {p.name: p.annotation for p in parameters[skipped:] if p.annotation is not p.empty}
        self._types = typing.get_type_hints(types.SimpleNamespace(__annotations__=hints), scope)
        for parameter, wanted in self._types.items():
            if not _can_be_written(wanted):
                raise TypeError(f"opcode {name!r}: no text can stand for {parameter}: {wanted}")

    def running(self, function: Callable[..., Any]) -> Opcode:
        """The same grammar, carried out by another function."""
        twin = copy.copy(self)
        twin.function = function
        return twin

    @property
    def usage(self) -> str:
        parts = [self.name]
        for each in self._signature.parameters.values():
            if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
                parts.append(f"{each.name.upper()}...")
            else:
                form = f"{each.name}=" if each.kind is each.KEYWORD_ONLY else each.name.upper()
                parts.append(form if each.default is each.empty else f"[{form}]")
        return " ".join(parts)

    def bind(
        self, given: list[Token], variables: Mapping[str, Any], converters: Converters
    ) -> Statement:
        remedy = f"Write it as: {self.usage}"
        values = [(word.key, _value_of(word, variables)) for word in given]
        try:
            bound = self._signature.bind(
                *(value for key, value in values if key is None),
                **{key: value for key, value in values if key is not None},
            )
        except TypeError as error:
            raise ScriptError(f"{self.name}: {error}", remedy) from None
        for name, value in bound.arguments.items():
            kind, wanted = self._signature.parameters[name].kind, self._types.get(name, str)
            try:
                if kind is inspect.Parameter.VAR_POSITIONAL:
                    value = tuple(convert(item, wanted, converters) for item in value)
                elif kind is inspect.Parameter.VAR_KEYWORD:
                    value = {key: convert(item, wanted, converters) for key, item in value.items()}
                else:
                    value = convert(value, wanted, converters)
            except ValueError as error:
                raise ScriptError(
                    f"{self.name}: {name} is {quoted(value)}, {error}", remedy
                ) from None
            bound.arguments[name] = value
        return Statement(self.name, self.function, bound.args, bound.kwargs)


def _can_be_written(wanted: Any) -> bool:
    if typing.get_origin(wanted) in _UNIONS:
        return all(map(_can_be_written, typing.get_args(wanted)))
    return typing.get_origin(wanted) is Literal or wanted in (*_SIMPLE, *NAMED_TYPES)


def _value_of(word: Token, variables: Mapping[str, Any]) -> Any:
    """`$name` stands for a property of whatever has the behaviour."""
    if word.is_quoted or not re.fullmatch(r"\$[^\W\d]\w*", word.text):
        return word.text
    if (value := find_property(word.text[1:], variables)) is None:
        raise ScriptError(
            f"there is no property {quoted(word.text[1:])}", "Add it, or correct the name."
        )
    return value


def convert(value: Any, wanted: Any, converters: Converters) -> Any:
    """Raises `ValueError`, whose text goes on from "NAME is VALUE, "."""
    if wanted in converters:
        return converters[wanted](value)
    choices = typing.get_args(wanted)
    if typing.get_origin(wanted) is Literal:
        match = [choice for choice in choices if str(value).casefold() == str(choice).casefold()]
        if not match:
            raise ValueError(f"not one of {', '.join(map(str, choices))}")
        return match[0]
    if typing.get_origin(wanted) in _UNIONS:
        *others, last = (choice for choice in choices if choice is not type(None))
        for choice in others:
            try:
                return convert(value, choice, converters)
            except ValueError:
                continue
        return convert(value, last, converters)
    return _simple(value, wanted)


def _simple(value: Any, wanted: Any) -> Any:
    if wanted in (str, Any):
        return str(value)
    if wanted is bool:
        if (said := truth(value)) is None:
            raise ValueError("not true or false")
        return said
    try:
        number = wanted(str(value))
    except ValueError:
        number = math.nan
    if not abs(number) < 2**53:
        raise ValueError("not a whole number" if wanted is int else "not a number")
    return number


def parse(
    text: str, opcodes: Mapping[str, Opcode], variables: Mapping[str, Any], converters: Converters
) -> tuple[Statement, ...]:
    """`opcodes` are by their normalized names."""
    statements = []
    for first, *rest in split(text):
        if first.key is not None or (opcode := opcodes.get(normalize(first.text))) is None:
            name, known = first.key or first.text, sorted(each.name for each in opcodes.values())
            near = difflib.get_close_matches(name, known, 1)
            remedy = f"Did you mean {near[0]}?" if near else f"Use one of {', '.join(known)}."
            raise ScriptError(f"unknown opcode {quoted(name)}", remedy)
        statements.append(opcode.bind(rest, variables, converters))
    return tuple(statements)
