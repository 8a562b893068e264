"""`tilewright guess`."""

import zlib
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from tilewright.cli.common import UsageError, explained, say, warn
from tilewright.cli.loading import AS_USUAL, Loading
from tilewright.errors import MapError, Place
from tilewright.formats.files import Files, absolute
from tilewright.formats.guard import Guard
from tilewright.formats.rules import rules_path
from tilewright.formats.rules.writer import Rule, format_rules
from tilewright.guess import guess_rules
from tilewright.limits import Limits
from tilewright.model.keywords import Movement


def guess(
    map: Path,
    /,
    *,
    output: Annotated[Path | None, Parameter(name=["--output", "-o"])] = None,
    movement: Movement | None = None,
    force: bool = False,
    loading: Loading = AS_USUAL,
) -> None:
    """Guess how a map is played, and write that as a rules file with a reason for each rule.

    Example: `tilewright guess town.tmx`

    Parameters
    ----------
    map
        A map or world.
    output
        The file to write. By default MAP.rules.toml, which is read whenever the map is.
    movement
        Take this as known, and guess the rest to suit.
    force
        Replace a file even if someone has written in it.
    """
    if loading.rules:
        raise UsageError("guess writes a rules file and reads none; name the new one with -o")
    problems: list[MapError] = []
    world = loading.open_world(map, {"rules": False, "on_missing": problems.append})
    rules = [Rule(("map",), {"movement": movement}, "you chose it")] if movement else []
    rules += guess_rules(world, movement)
    output = output or rules_path(map)
    guard = Guard(world)
    guard.check(output)
    if not force and output.is_file() and not _is_untouched(output):
        cause = "this file holds more than an earlier guess"
        raise MapError(Place(output), cause, "Choose another name with -o, or add --force.")
    guard.write({output: _signed(format_rules(rules)).encode()})
    warn(problems)
    say(*explained(rules), f"Wrote {output}")


def _signed(text: str) -> str:
    """The checksum tells an untouched guess, which the next may replace, from someone's work."""
    return f"# Guessed by tilewright ({zlib.crc32(text.encode()):08x}). Edit it freely.\n{text}"


def _is_untouched(path: Path) -> bool:
    data = Files(Limits()).read(absolute(path), "rules file")
    text = data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    return not text or text == _signed(text.partition("\n")[2])
