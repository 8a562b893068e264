"""`tilewright check`."""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from tilewright import checks, consoles
from tilewright.cli.common import UsageError, print_json, progress, say
from tilewright.cli.export import FLATTENED, Exporting, check_target
from tilewright.cli.loading import AS_USUAL, Loading
from tilewright.consoles.options import OptionError
from tilewright.consoles.targets import open_art
from tilewright.errors import MapError, Place
from tilewright.formats.images import is_picture

_TARGET_HELP = f"Also give the budget of an export to one of {', '.join(consoles.TARGETS)}."


def check(
    map: Path,
    /,
    *more: Path,
    json: bool = False,
    target: Annotated[str | None, Parameter(name=["--target", "-t"], help=_TARGET_HELP)] = None,
    loading: Loading = AS_USUAL,
    exporting: Exporting = FLATTENED,
) -> int:
    """List every problem in maps, each with its place and a remedy.

    Example: `tilewright check maps/*.tmx`

    Parameters
    ----------
    map
        A map or world; with --target, also a picture.
    more
        Others to check in the same run.
    json
        Print a JSON list of the problems; with --target, an object of those and the budgets.
    """
    if target is not None:
        check_target(target)
    elif exporting != FLATTENED:
        raise UsageError("the options of an export need --target")
    paths, found, budgets = [map, *more], [], {}
    for path in progress(paths, "Checking"):
        errors = [] if is_picture(path) else checks.check(path, loading.level, **loading.options)
        if target is None and is_picture(path):
            remedy = "Name a map, or add --target to see whether the picture fits a machine."
            errors.append(MapError(Place(path), "this is a picture, not a map", remedy))
        if target is not None:
            try:
                budgets[path] = _budget(path, target, exporting, loading)
                errors += budgets[path].problems
            except MapError as error:
                errors.append(error)
        found += [(path, error) for error in errors]
    # Maps that share a tileset share its problems.
    problems = {str(error): _as_data(error, path) for path, error in found}
    checked = f"{len(paths)} files" if more else "1 file"
    if json and target is not None:
        listed = [{"file": str(path)} | report.as_data() for path, report in budgets.items()]
        print_json({"problems": list(problems.values()), "budgets": listed})
    elif json:
        print_json(list(problems.values()))
    else:
        for path, report in budgets.items():
            say(f"{path} {'fits' if report.fits else 'does not fit'} {target}.", *report.lines())
        say(*problems or [f"No problems in {checked}."])
    if problems:
        count = f"{len(problems)} problem{'s' * (len(problems) > 1)}"
        print(f"tilewright: {count} in {checked}.", file=sys.stderr)
    return int(bool(problems))


def _budget(path: Path, target: str, exporting: Exporting, loading: Loading) -> consoles.Report:
    art = open_art(path, loading.level, **loading.options)
    try:
        return consoles.budget(art, target, **exporting.options)
    except OptionError as error:
        raise UsageError(str(error)) from None


def _as_data(error: MapError, checked: Path) -> dict[str, object]:
    return {
        "file": str(error.place.file or checked),
        "line": error.place.line,
        "where": error.place.detail,
        "cause": error.cause,
        "remedy": error.remedy,
    }
