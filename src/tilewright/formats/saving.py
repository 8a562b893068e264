"""`save`: from the model to a file, in the format that its name asks for.

A save writes to memory, loads that again, and compares it with the source. The differences are
what the format cannot hold. Only then does anything reach the disk.
"""

import sys
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import IO, Literal

from tilewright.errors import MapError, Place, quoted
from tilewright.formats.conversion.comparison import Losses, differences
from tilewright.formats.conversion.flat import FlatMap
from tilewright.formats.conversion.output import Output
from tilewright.formats.conversion.overwriting import lost_by_replacing
from tilewright.formats.csv import csv_bytes
from tilewright.formats.diagnostics import Diagnostics
from tilewright.formats.files import Files, StrPath, absolute
from tilewright.formats.guard import Guard
from tilewright.formats.loading import LoadOptions, options_of, sources_for
from tilewright.formats.mage.writer import mage_bytes
from tilewright.formats.registry import CSV, MAGE, TEXT, TILED_WORLD, TMJ, TMX, Format, MapFile
from tilewright.formats.rules.applying import apply_rules
from tilewright.formats.rules.reader import read_rules
from tilewright.formats.sheets import Sheet
from tilewright.formats.text.writer import write_text
from tilewright.formats.tiled.project import find_project
from tilewright.formats.tiled.writer import write_map, write_world
from tilewright.formats.writing import write_files
from tilewright.limits import Limits
from tilewright.model.tilemap import TileMap
from tilewright.model.world import Room, World

FORMATS = {
    suffix: form
    for form in (TMX, TMJ, TILED_WORLD, TEXT, CSV, MAGE)
    for suffix in form.suffixes
    if suffix != ".tsv"
}
"""The format that each ending of a file's name asks for."""

_MOST_NAMED = 12
# What is read back was in memory already, and may have been made there beyond any limit.
_NO_LIMITS = Limits(**{each.name: sys.maxsize for each in fields(Limits)})


def save(source: TileMap | World, path: StrPath, drop: bool = False) -> list[str]:
    """Write a map or world, and return what was left out.

    What the format cannot hold raises `MapError` and nothing is written, unless `drop` is true.
    Of the files that `source` was read from or refers to, only its own is ever replaced.
    """
    target = absolute(path)
    if (form := FORMATS.get(target.suffix.lower())) is None:
        remedy = f"End the name in one of {', '.join(FORMATS)}."
        raise MapError(Place(target), f"no format is called {quoted(target.suffix)}", remedy)
    draft = _Draft(source, target, form)
    replaced = lost_by_replacing(
        source, form, draft.output, lambda again: _Draft(again, target, form).output
    )
    if replaced and not drop:
        remedy = "Choose another name, or agree to that with --drop (drop=True in code)."
        raise MapError(Place(target), f"replacing this file would lose {_listed(replaced)}", remedy)
    lost = draft.losses()
    if lost and not drop:
        remedy = "Choose another format, or leave that out with --drop (drop=True in code)."
        if draft.left_out:
            remedy += " --level picks one room, and a .world holds all."
        place = next(iter(lost.values()))
        cause = f"{form.name} cannot hold {_listed(list(lost))}"
        raise MapError(place if place.file else Place(target), cause, remedy)
    write_files(draft.output.files)
    return list(dict.fromkeys([*replaced, *lost]))


def _listed(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return "; ".join(names[:_MOST_NAMED] + [f"and {more} more"] * (more > 0))


class _Draft:
    """A map or world written to memory."""

    def __init__(self, source: TileMap | World, target: Path, form: Format) -> None:
        world = World.of(source)
        self._form, self.left_out = form, list[Room]()
        if form not in (TILED_WORLD, TEXT) and len(world) > 1:
            self.left_out = [room for room in world if room is not world.start]
            whole, world = world, World([world.start], world.path, world.properties)
            world.adjoining = whole.adjoining
        self._world, self._flat = world, None
        self.output = output = Output(target, world.start.tilemap.limits, Guard(source))
        if form is TILED_WORLD:
            write_world(world, output)
        elif form is TEXT:
            write_text(world, output)
        elif form in (TMX, TMJ):
            write_map(world, output)
        else:
            self._flat = flat = FlatMap(world.start.tilemap)
            output.files[target] = csv_bytes(flat.numbers()) if form is CSV else mage_bytes(flat)
            output.written[world.start] = flat.written

    def losses(self) -> Losses:
        world, output = self._world, self.output
        lost = {f"room {quoted(room.name)}": Place(world.path) for room in self.left_out}
        return lost | differences(world, self._loaded(), output.written or None) | output.losses

    def _loaded(self) -> World:
        """The draft as a reader will find it. CSV and MAGE are given their sheet and rules."""
        path, used = self.output.path, options_of(self._world.start.tilemap)
        theirs, staged = used.get("opener"), self.output.files
        folder = [
            *Files(_NO_LIMITS).names_in(path.parent),
            *(e.name for e in staged if e.parent == path.parent),
        ]

        def opener(file: Path) -> bytes | IO[bytes] | list[str] | None:
            if file == path.parent:  # A world's patterns look through it.
                return sorted(set(folder))
            return staged[file] if file in staged else theirs(file) if theirs else None

        project: Literal[False] | None = False if used.get("project") is False else None
        options = LoadOptions(limits=_NO_LIMITS, opener=opener, project=project)
        sources, sheet = sources_for(options, Diagnostics(collect=True)), Sheet()
        try:
            find_project(path, sources)
        except MapError:
            sources.project = False
        if self._flat and (layout := self._flat.sheet):
            image = layout.image

            sheet = Sheet(
                image.path or image, layout.size, layout.margin, layout.spacing, image.color_key
            )
        elif self._flat:
            grid = self._flat.layer.grid
            sheet = Sheet(tile_size=(grid.tile_width, grid.tile_height))
        copy = World.of(self._form.read(MapFile(path, sheet, sources)))
        if self._flat and isinstance(file := used.get("rules"), Path):
            with suppress(MapError):  # What they cannot give the new map is lost.
                # Their pictures may lie beside the source, as its sheet does.
                rules = read_rules(
                    file, self._world.start.tilemap.path or path, sources.files, sources.diagnostics
                )
                apply_rules(rules, copy, sources.files, sources.diagnostics)
        return copy
