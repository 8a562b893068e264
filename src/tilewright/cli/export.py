"""`tilewright export`."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, cast

from cyclopts import Parameter

from tilewright import consoles
from tilewright.cli.common import UsageError, print_json, say
from tilewright.cli.loading import AS_USUAL, Loading
from tilewright.consoles.options import ExportKeywords, ExportOptions, OptionError
from tilewright.consoles.previous_export import PreviousExport, problems_name
from tilewright.consoles.report import write_over
from tilewright.consoles.targets import open_art
from tilewright.errors import MapError, quoted
from tilewright.formats.guard import Guard
from tilewright.formats.image_writer import png_bytes
from tilewright.model.images import Pixels


@Parameter(name="*", group="Exporting")
@dataclass(frozen=True, kw_only=True)
class Exporting(ExportOptions):
    """The options of an export, with those that a command line spells in its own way."""

    layers: Annotated[Sequence[str], Parameter(name="--layer", show_default=False)] = ()
    """A map for this layer or group; a+b flattens two. Repeat it for more maps."""
    blocks: Annotated[bool | None, Parameter(negative="--no-blocks")] = None
    """Also 16x16 blocks, with collision and animation. The default for maps."""
    map: Annotated[bool, Parameter(name="--map", negative="--no-map")] = True
    """The map of 8x8 entries. A game that draws from blocks, or only loads tiles, needs none."""
    flips: Annotated[bool, Parameter(negative="--no-flips")] = True
    """Let a cell use another's tile, mirrored."""
    share: Annotated[bool, Parameter(negative="--no-share")] = True
    """Let alike cells use one tile. Otherwise each has its own, in reading order."""
    backdrop: str | None = None  # type: ignore[assignment]
    """RRGGBB: the colour behind everything."""
    color_key: str | None = None  # type: ignore[assignment]
    """RRGGBB: a colour that stands for clear pixels."""
    palette: Path | None = None
    """The only palettes to use: the machine's bytes, a picture or a paint program's palette."""
    tileset: Path | None = None
    """The machine's bytes of tiles to reuse. They keep their numbers, and new ones follow."""
    extend: Path | None = None
    """An earlier export's .console file, whose tiles, colours and blocks keep their numbers."""

    def __post_init__(self) -> None:
        """Nothing: the export checks them, and the command reports that as a wrong call."""

    @property
    def options(self) -> ExportKeywords:
        options = asdict(self)
        for name in "backdrop", "color_key":
            if (text := options[name]) is not None:
                if not re.fullmatch(r"#?[0-9a-fA-F]{6}", text):
                    flag = f"--{name.replace('_', '-')}"
                    raise UsageError(f"{flag} must be RRGGBB in hex, not {quoted(text)}")
                options[name] = tuple(bytes.fromhex(text[-6:]))
        return cast(ExportKeywords, options)


FLATTENED = Exporting()
TARGET_HELP = f"One of {', '.join(consoles.TARGETS)}."


def check_target(target: str) -> None:
    if target not in consoles.TARGETS:
        raise UsageError(f"--target must be one of {', '.join(consoles.TARGETS)}: {quoted(target)}")


def export(
    source: Path,
    /,
    *,
    target: Annotated[str, Parameter(name=["--target", "-t"], help=TARGET_HELP)],
    output: Annotated[Path, Parameter(name=["--output", "-o"])],
    json: bool = False,
    exporting: Exporting = FLATTENED,
    loading: Loading = AS_USUAL,
) -> None:
    """Export a map or picture for an old machine.

    Example: `tilewright export town.tmx --target snes -o build`

    Parameters
    ----------
    source
        A map, world or picture.
    output
        The folder to write into.
    json
        Print the budget and the files as JSON.
    """
    check_target(target)
    options = exporting.options
    name = options["name"] = exporting.name or source.stem
    art = open_art(source, loading.level, **loading.options)
    try:
        built = consoles.export(art, target, **options)
    except OptionError as error:
        raise UsageError(str(error)) from None
    except consoles.DoesNotFit as error:
        report, remedy = error.report, error.remedy
        if report.picture is not None:
            remedy += _mark_problems(report.picture, output, name, Guard(art, exporting.palette))
        _show(report, f"{source} does not fit {target}.", [], json)
        raise MapError(error.place, error.cause, remedy) from None
    paths = built.write(output)
    kinds = " ".join(re.sub(rf"^{re.escape(name)}(?=\.)", "", path.name) for path in paths)
    _show(built.report, f"Wrote {output / name} for {target}: {kinds}", paths, json)


def _mark_problems(picture: Pixels, folder: Path, name: str, guard: Guard) -> str:
    """Write the picture of the cells at fault, and return a sentence about it."""
    try:
        write_over(PreviousExport(folder, name), {problems_name(name): png_bytes(picture)}, guard)
    except MapError as error:
        return f" No picture of the cells at fault was written: {error.place}: {error.cause}."
    return f" See {folder / problems_name(name)} for every cell at fault."


def _show(report: consoles.Report, headline: str, paths: list[Path], json: bool) -> None:
    if json:
        print_json(report.as_data() | {"files": [str(path) for path in paths]})
    else:
        say(headline, *report.lines(), *(f"  Also: {each}" for each in report.problems[1:]))
