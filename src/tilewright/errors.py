"""The one family of exceptions that bad input raises."""

from pathlib import Path
from typing import NamedTuple


def printable(text: str) -> str:
    """`text` with control characters escaped, so that a terminal shows it and never obeys it."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def quoted(value: object, longest: int = 60) -> str:
    """A user's value, short enough for a message."""
    try:
        text = repr(value)
    except (ValueError, RecursionError):  # Thousands of digits, or of brackets.
        text = f"a huge {type(value).__name__}"
    return text if len(text) <= longest else f"{text[: longest - 3]}..."


class Place(NamedTuple):
    """Where something is: a file, a line if known, and a JSON path, layer or cell."""

    file: Path | None = None
    """The file."""
    line: int | None = None
    """The line, counted from 1."""
    detail: str = ""
    """The JSON path, layer or cell."""

    def within(self, detail: str) -> "Place":
        """A copy with more detail."""
        return self._replace(detail=f"{self.detail}, {detail}" if self.detail else detail)

    def __str__(self) -> str:
        name = "" if self.file is None else shortest_name(self.file)
        if self.line:
            name += f":{self.line}"
        return ": ".join(filter(None, [name, self.detail]))


NOWHERE = Place()


def shortest_name(path: Path) -> str:
    try:
        return str(path.relative_to(Path.cwd()))
    except (ValueError, OSError):  # It is elsewhere, or the working folder has been deleted.
        return str(path)


class MapError(Exception):
    """The error for bad input."""

    def __init__(self, place: Place, cause: str, remedy: str) -> None:
        super().__init__(place, cause, remedy)
        self.place: Place = place
        """Where the fault is."""
        self.cause: str = cause
        """What is wrong."""
        self.remedy: str = remedy
        """What to do about it."""

    def __str__(self) -> str:
        problem = ": ".join(filter(None, [str(self.place), self.cause.rstrip(".")]))
        return printable(f"{problem}. {self.remedy}")


class MissingFileError(MapError):
    """A map, or a file that it refers to, does not exist."""


class LimitError(MapError):
    """The input is larger than one of the `Limits` allows."""


class UnknownNameError(MapError, LookupError):
    """The map has no object or room of a name that was asked for."""


class MissingTileError(MapError):
    """A terrain set has no tile for what was painted, and so nothing was."""
