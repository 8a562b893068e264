"""`save`: from the model to a file, in the format that its name asks for.

A save writes to memory, loads that again, and compares it with the source. The differences are
what the format cannot hold. Only then does anything reach the disk.
"""

import os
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
from tilewright.formats.guard import Guard, same_file
from tilewright.formats.loading import LoadOptions, options_of, sources_for
from tilewright.formats.mage.writer import mage_bytes
from tilewright.formats.registry import CSV, MAGE, TEXT, TILED_WORLD, TMJ, TMX, Format, MapFile
from tilewright.formats.rules import RULES_SUFFIX, rules_path
from tilewright.formats.rules.apply import apply_rules
from tilewright.formats.rules.reader import read_rules
from tilewright.formats.sheets import SheetSpec
from tilewright.formats.text.writer import write_text
from tilewright.formats.tiled.project import find_project
from tilewright.formats.tiled.writer import write_map, write_world
from tilewright.formats.writing import write_files
from tilewright.limits import Limits
from tilewright.model.conventions import start_of
from tilewright.model.tilemap import TileMap
from tilewright.model.values import Rect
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
    if target.name.lower().endswith(RULES_SUFFIX):
        Guard(source).check(target)
        cause = "a file of this name is read as the rules of the map beside it"
        raise MapError(Place(target), cause, "Choose another name.")
    draft = _Draft(source, target, form)
    replaced = lost_by_replacing(
        source, form, draft.output, lambda again: _Draft(again, target, form).output
    )
    if replaced and not drop:
        remedy = "Choose another name, or agree to that with --drop (drop=True in code)."
        raise MapError(Place(target), f"replacing this file would lose {_listed(replaced)}", remedy)
    lost, overruled = draft.losses()
    if lost and not drop:
        remedy = "Choose another format, or leave that out with --drop (drop=True in code)."
        if draft.left_out:
            remedy += " --level picks one room, and a .world holds all."
        place = next(iter(lost.values()))
        cause = f"{form.name} cannot hold {_listed(list(lost))}"
        raise MapError(place if place.file else Place(target), cause, remedy)
    if overruled and not drop:
        cause = f"these rules are read with {target.name}, and would change {_listed(overruled)}"
        remedy = "Change them, choose another name, or agree with --drop (drop=True in code)."
        raise MapError(Place(rules_path(target)), cause, remedy)
    write_files(draft.output.files)
    overruled = [f"{each}, which {rules_path(target).name} changes" for each in overruled]
    return list(dict.fromkeys([*replaced, *lost, *overruled]))


def _listed(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return "; ".join(names[:_MOST_NAMED] + [f"and {more} more"] * (more > 0))


def _start(world: World) -> Rect | None:
    start = start_of(world.start.tilemap)
    return start.rect if start else None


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

    def losses(self) -> tuple[Losses, list[str]]:
        """What the format cannot hold, and what a rules file beside the new map would change."""
        world, output = self._world, self.output
        rooms = {f"room {quoted(room.name)}": Place(world.path) for room in self.left_out}
        named = options_of(world.start.tilemap).get("rules")
        copy = self._loaded(named if self._flat and isinstance(named, Path) else None)
        lost, overruled = differences(world, copy, output.written or None), []
        is_set_aside = named is not None and same_file(world.start.tilemap.path, output.path)
        if os.path.lexists(own := rules_path(output.path)) and not is_set_aside:
            ruled = self._loaded(own)
            left = differences(world, ruled, output.written or None)
            overruled = [each for each in left if each not in lost]
            overruled += ["the start"] * (_start(ruled) not in (_start(world), _start(copy)))
            lost = {what: place for what, place in lost.items() if what in left}
        return rooms | lost | output.losses, overruled

    def _loaded(self, rules_file: Path | None) -> World:
        """The draft as a reader will find it. CSV and MAGE are given their sheet."""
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
        sources, sheet = sources_for(options, Diagnostics(collect=True)), SheetSpec()
        try:
            find_project(path, sources)
        except MapError:
            sources.project = False
        if self._flat and (layout := self._flat.sheet):
            image = layout.image
            sheet = SheetSpec(
                image.path or image, layout.size, layout.margin, layout.spacing, image.color_key
            )
        elif self._flat:
            grid = self._flat.layer.grid
            sheet = SheetSpec(tile_size=(grid.tile_width, grid.tile_height))
        copy = World.of(self._form.read(MapFile(path, sheet, sources)))
        if rules_file is not None:
            with suppress(MapError):  # What they cannot give the new map is lost.
                # Their pictures may lie beside the source, as its sheet does.
                home = self._world.start.tilemap.path or path
                rules = read_rules(rules_file, home, sources.files, sources.diagnostics)
                apply_rules(rules, copy, sources.files, sources.diagnostics)
        return copy
