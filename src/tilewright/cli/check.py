"""`tilewright check`."""

import sys
from pathlib import Path

from tilewright import checks
from tilewright.cli.common import print_json, progress, say
from tilewright.cli.loading import AS_USUAL, Loading
from tilewright.errors import MapError


def check(map: Path, /, *more: Path, json: bool = False, loading: Loading = AS_USUAL) -> int:
    """List every problem in maps, each with its place and a remedy.

    Example: `tilewright check maps/*.tmx`

    Parameters
    ----------
    map
        A map or world.
    more
        Others to check in the same run.
    json
        Print a JSON list of the problems.
    """
    paths = [map, *more]
    found = [
        (path, error)
        for path in progress(paths, "Checking")
        for error in checks.check(path, loading.level, **loading.options)
    ]
    # Maps that share a tileset share its problems.
    problems = {str(error): _as_data(error, path) for path, error in found}
    checked = f"{len(paths)} files" if more else "1 file"
    if json:
        print_json(list(problems.values()))
    else:
        say(*problems or [f"No problems in {checked}."])
    if problems:
        count = f"{len(problems)} problem{'s' * (len(problems) > 1)}"
        print(f"tilewright: {count} in {checked}.", file=sys.stderr)
    return int(bool(problems))


def _as_data(error: MapError, checked: Path) -> dict[str, object]:
    return {
        "file": str(error.place.file or checked),
        "line": error.place.line,
        "where": error.place.detail,
        "cause": error.cause,
        "remedy": error.remedy,
    }
