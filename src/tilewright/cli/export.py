"""`tilewright export`."""

import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from tilewright import consoles
from tilewright.cli.common import WrongCall, print_json, say
from tilewright.cli.loading import AS_USUAL, Loading
from tilewright.consoles.leftovers import Leftovers, problems_name
from tilewright.consoles.options import BadOption
from tilewright.consoles.report import write_over
from tilewright.consoles.targets import open_art
from tilewright.errors import MapError, quoted
from tilewright.formats.guard import Guard
from tilewright.formats.pictures import png_bytes
from tilewright.model.images import Pixels


@Parameter(name="*", group="Exporting")
@dataclass(frozen=True, kw_only=True)
class Exporting:
    """The options of an export.

    Parameters
    ----------
    layer
        A map for this layer or group; a+b flattens two. Repeat it for more maps.
    per_layer
        A map for every layer, instead of one for them all.
    all_levels
        Every level of a world, sharing tiles, palettes and blocks.
    layout
        Map entries row by row, or padded and in the order of video memory.
    blocks
        Also 16x16 blocks, with collision and animation. The default for maps.
    still
        Leave out the frames of animated tiles.
    priority
        Give every entry priority, not only those under an `above` layer.
    backdrop
        RRGGBB: the colour behind everything.
    shades
        For gb: turn up to four colours into shades, by brightness.
    fewest
        Which to save, where another palette would save tiles.
    first_tile
        The tile number that the tiles will be loaded at.
    first_palette
        The palette number that the palettes will be loaded at.
    max_tiles
        Allow fewer tiles than the machine does.
    max_palettes
        Allow fewer palettes than the machine does.
    """

    layer: list[str] | None = None
    per_layer: bool = False
    all_levels: bool = False
    layout: Literal["rows", "screens"] = "rows"
    blocks: Annotated[bool | None, Parameter(negative="--no-blocks")] = None
    still: bool = False
    priority: bool = False
    backdrop: str | None = None
    shades: bool = False
    fewest: Literal["palettes", "tiles"] = "palettes"
    first_tile: int = 0
    first_palette: int = 0
    max_tiles: int | None = None
    max_palettes: int | None = None

    @property
    def options(self) -> dict[str, Any]:
        """The keywords for `consoles.export` and `consoles.budget`."""
        options = asdict(self)
        options["layers"] = options.pop("layer") or ()
        if self.backdrop is not None:
            if not re.fullmatch(r"#?[0-9a-fA-F]{6}", self.backdrop):
                raise WrongCall(f"--backdrop must be RRGGBB in hex, not {quoted(self.backdrop)}")
            options["backdrop"] = tuple(bytes.fromhex(self.backdrop[-6:]))
        return options


FLATTENED = Exporting()
TARGET_HELP = f"One of {', '.join(consoles.TARGETS)}."


def check_target(target: str) -> None:
    if target not in consoles.TARGETS:
        raise WrongCall(f"--target must be one of {', '.join(consoles.TARGETS)}: {quoted(target)}")


def export(
    source: Path,
    /,
    *,
    target: Annotated[str, Parameter(name=["--target", "-t"], help=TARGET_HELP)],
    output: Annotated[Path, Parameter(name=["--output", "-o"])],
    name: str = "",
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
    name
        The stem of the files and the prefix of the symbols. By default, the source's.
    json
        Print the budget and the files as JSON.
    """
    check_target(target)
    name, options = name or source.stem, exporting.options
    art = open_art(source, loading.level, **loading.options)
    try:
        built = consoles.export(art, target, name=name, **options)
    except BadOption as error:
        raise WrongCall(str(error)) from None
    except consoles.DoesNotFit as error:
        report, remedy = error.report, error.remedy
        if report.picture is not None:
            remedy += _mark_problems(report.picture, output, name, Guard(art))
        _show(report, f"{source} does not fit {target}.", [], json)
        raise MapError(error.place, error.cause, remedy) from None
    paths = built.write(output)
    kinds = " ".join(re.sub(rf"^{re.escape(name)}(?=\.)", "", path.name) for path in paths)
    _show(built.report, f"Wrote {output / name} for {target}: {kinds}", paths, json)


def _mark_problems(picture: Pixels, folder: Path, name: str, guard: Guard) -> str:
    """Write the picture of the cells at fault, and return a sentence about it."""
    try:
        write_over(Leftovers(folder, name), {problems_name(name): png_bytes(picture)}, guard)
    except MapError as error:
        return f" No picture of the cells at fault was written: {error.place}: {error.cause}."
    return f" See {folder / problems_name(name)} for every cell at fault."


def _show(report: consoles.Report, headline: str, paths: list[Path], json: bool) -> None:
    if json:
        print_json(report.as_data() | {"files": [str(path) for path in paths]})
    else:
        say(headline, *report.lines(), *(f"  Also: {each}" for each in report.problems[1:]))
