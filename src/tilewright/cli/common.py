"""What the commands share."""

import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from tilewright.errors import MapError, printable, quoted

if TYPE_CHECKING:
    from tilewright.formats.rules.writer import Rule

_MOST_WARNINGS = 10
_Item = TypeVar("_Item")


class UsageError(Exception):
    """A command line that makes no sense, whatever the files hold."""


def whole_numbers(text: str, option: str, form: str) -> list[int]:
    """Parse an option such as `X,Y,W,H` or `WxH`."""
    separator = "," if "," in form else "x"
    try:
        numbers = [int(part) for part in text.lower().split(separator)]
    except ValueError:
        numbers = []
    if len(numbers) != len(form.split(separator)):
        raise UsageError(f"{option} must be {form} in whole numbers, not {quoted(text)}")
    return numbers


def check_suffix(path: Path, suffixes: tuple[str, ...], option: str) -> str:
    if path.suffix.lower() not in suffixes:
        raise UsageError(f"{option} must end in one of {', '.join(suffixes)}: {path}")
    return path.suffix.lower()


def progress(items: Sequence[_Item], label: str) -> Iterable[_Item]:
    """The items, with a progress bar while a terminal is watching."""
    if not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, label, console=Console(stderr=True), transient=True)


def say(*lines: str) -> None:
    """Print text that may come from a map, without letting it control the terminal."""
    print(*map(printable, lines), sep="\n", flush=True)


def warn(problems: Sequence[MapError]) -> None:
    for problem in problems[:_MOST_WARNINGS]:
        print(f"tilewright: warning: {problem}", file=sys.stderr)
    if (more := len(problems) - _MOST_WARNINGS) > 0:
        print(f"tilewright: warning: and {more} more; `check` lists them.", file=sys.stderr)


def explained(rules: Iterable["Rule"]) -> list[str]:
    return [line for rule in rules for line in (str(rule), f"    because {rule.reason}")]


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2), flush=True)
