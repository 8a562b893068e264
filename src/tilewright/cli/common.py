"""What the commands share."""

import json
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeVar

from cyclopts import Parameter

from tilewright.errors import printable, quoted
from tilewright.formats.loading import LoadOptions, level_of, read
from tilewright.model.tilemap import TileMap
from tilewright.model.world import World

_Item = TypeVar("_Item")


class WrongCall(Exception):
    """The command line makes no sense, whatever the files hold."""


@Parameter(name="*", group="Loading")
@dataclass(frozen=True, kw_only=True)
class Loading:
    level: Annotated[str | None, Parameter(help="One level or room of a file with several.")] = None
    project: Annotated[Path | None, Parameter(help="A .tiled-project with class defaults.")] = None
    root: Annotated[Path | None, Parameter(help="Refuse any file outside this folder.")] = None

    @property
    def options(self) -> LoadOptions:
        return {"project": self.project, "root": self.root}

    def open(self, path: Path) -> TileMap | World:
        source = read(path, **self.options)
        return source if self.level is None else level_of(World.of(source), self.level)


AS_USUAL = Loading()


def whole_numbers(text: str, option: str, form: str) -> list[int]:
    """Parse an option such as `X,Y,W,H` or `WxH`."""
    separator = "," if "," in form else "x"
    try:
        numbers = [int(part) for part in text.lower().split(separator)]
    except ValueError:
        numbers = []
    if len(numbers) != len(form.split(separator)):
        raise WrongCall(f"{option} must be {form} in whole numbers, not {quoted(text)}")
    return numbers


def check_suffix(path: Path, suffixes: tuple[str, ...], option: str) -> str:
    if path.suffix.lower() not in suffixes:
        raise WrongCall(f"{option} must end in one of {', '.join(suffixes)}: {path}")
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


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2), flush=True)
