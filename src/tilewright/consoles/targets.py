"""The registry of targets, and the two calls that reach any of them."""

import os
from dataclasses import replace
from importlib import import_module
from typing import Unpack, cast

from tilewright.consoles.options import ExportKeywords, ExportOptions, OptionError
from tilewright.consoles.report import Art, DoesNotFit, Export, Report
from tilewright.errors import NOWHERE
from tilewright.formats.console.machines import MACHINES
from tilewright.formats.console.reader import read_export
from tilewright.formats.files import StrPath, absolute
from tilewright.formats.images import is_picture
from tilewright.formats.loading import FileOptions, LoadOptions, level_of, read, sources_for
from tilewright.model.tilemap import TileMap
from tilewright.model.world import World

# Each target's module has `build(art, target, options) -> Export`. It writes nothing, and lists
# what does not fit in the report instead of raising it.
TARGETS = {
    "snes": "tilewright.consoles.backgrounds",
    "gba": "tilewright.consoles.backgrounds",
    "gbc": "tilewright.consoles.backgrounds",
    "gb": "tilewright.consoles.backgrounds",
    "md": "tilewright.consoles.backgrounds",
    "spectrum": "tilewright.consoles.spectrum.target",
    "packed": "tilewright.consoles.packed.target",
}
"""The names of the targets, each with the module that builds it."""
# Options that the other targets would otherwise leave out without a word.
_FOR_BACKGROUNDS = "toolchain bank compress depth color_key palette tileset extend"


def open_art(path: StrPath, level: str | None = None, **options: Unpack[LoadOptions]) -> Art:
    """A picture, by its extension, or else a map or world."""
    if is_picture(path):
        return sources_for(options).image_at(absolute(path), NOWHERE)
    source = read(path, **options)
    return source if level is None else level_of(World.of(source), level)


def budget(source: Art | StrPath, target: str, **options: Unpack[ExportKeywords]) -> Report:
    """What a map or picture would use of a machine, and what would not fit. Writes nothing."""
    return _build(source, target, ExportOptions(**options)).report


def export(source: Art | StrPath, target: str, **options: Unpack[ExportKeywords]) -> Export:
    """A machine's files for a map or picture, ready to `write`. Raises `DoesNotFit`."""
    built = _build(source, target, ExportOptions(**options))
    if not built.report.fits:
        raise DoesNotFit.of(built.report)
    return built


def load_export(path: StrPath, files: FileOptions | None = None) -> TileMap | World:
    """Read a `.console` file and the binaries beside it. Several levels give a world."""
    return read_export(absolute(path), sources_for(cast(LoadOptions, files or {})).files)


def _build(source: Art | StrPath, target: str, options: ExportOptions) -> Export:
    if target not in TARGETS:
        raise OptionError(f"target must be one of {', '.join(TARGETS)}; not {target!r}")
    if target not in MACHINES:
        for name in _FOR_BACKGROUNDS.split():
            if getattr(options, name) is not None:
                flag = name.replace("_", "-")
                raise OptionError(f"--{flag} is not an option of the {target} target")
    art = open_art(source) if isinstance(source, str | os.PathLike) else source
    options = replace(options, name=options.name or (art.path.stem if art.path else "art"))
    built: Export = import_module(TARGETS[target]).build(art, target, options)
    if built.files and any(each.isalnum() and not each.isascii() for each in options.name):
        built.report._note("Symbols have only the name's ASCII letters. Choose them with --name.")
    built.name, built.source = options.name, art
    return built
