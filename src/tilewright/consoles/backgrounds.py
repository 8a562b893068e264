"""The targets with tiled backgrounds: SNES, GBA, Game Boy Color, Game Boy and Mega Drive."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tilewright.consoles.animations import refuse_loopless
from tilewright.consoles.colors import name_of, reduce_colors
from tilewright.consoles.diagnostics import ExportDiagnostics
from tilewright.consoles.fitting import TileFitter
from tilewright.consoles.given import Given, read_given
from tilewright.consoles.hidden_pictures import pictures_on, refuse_hidden_pictures
from tilewright.consoles.indexed import IndexedCells, IndexedPalette, OrderLost
from tilewright.consoles.options import ExportOptions, OptionError, compression_methods
from tilewright.consoles.palette_order import CLEAR
from tilewright.consoles.plane_builder import PlaneBuilder
from tilewright.consoles.planes import Mask, TilePlane, number_apart
from tilewright.consoles.report import Art, Export, Report, Usage
from tilewright.consoles.toolchains import TOOLCHAINS
from tilewright.consoles.writer import ExportWriter
from tilewright.errors import MapError, Place
from tilewright.formats.console import encoding
from tilewright.formats.console.machines import MACHINES, Machine, depths_of
from tilewright.model.images import Image, Pixels
from tilewright.model.values import Color
from tilewright.model.world import World


class _Cells(NamedTuple):
    """Art as planes of numbered cells, and what each number stands for."""

    planes: list[TilePlane]
    pixels: Pixels
    priority: Mask
    bottom: Mask
    indexed: IndexedCells | None = None


def build(art: Art, target: str, options: ExportOptions) -> Export:
    machine, report = _machine_for(target, options), Report(target)
    if options.blocks is None:
        options = replace(options, blocks=not isinstance(art, Image))
    if options.layout is None and options.toolchain and machine.bank_bit is not None:
        options = replace(options, layout="split")  # As rgbgfx and png2asset have it.
    given = read_given(machine, options, report)
    builder = _drawn(art, machine, options, report)
    if not isinstance(art, Image):
        refuse_hidden_pictures([World.of(art)], builder.pictures, ExportDiagnostics(report))
        if not report.fits:  # Go no further, as a picture of other problems would show it.
            return Export(report)
    cells = _cells_of(builder, options)
    if options.fewest is None and not (machine.grey and options.shades):
        try:
            cells = _with_indices(cells, art, builder, machine, options)
        except OrderLost as reason:
            report._note(reason.note())
    planes, pixels, priority, bottom, indexed = cells if options.share else _unshared(cells)
    diagnostics = ExportDiagnostics(report, planes, pixels)

    chosen = None if options.backdrop is None else Color(*options.backdrop)
    behind = chosen or (planes[0].tilemap.background if planes[0].tilemap else None)
    codes = reduce_colors(machine, pixels, options, diagnostics)
    opaque = machine.transparent and not (codes[bottom] == CLEAR).any()
    # Opaque art hides the map's own background, so any of its colours can be the backdrop.
    backdrop = _backdrop(chosen if opaque else behind, options, given, report)
    # Index 0 shows colour 0 of palette 0, and would let sprites through a cell with priority.
    floor = bottom & ~priority & (opaque and not options.first_palette)
    fitter = TileFitter(machine, options, given, codes, priority, diagnostics)
    fit = fitter.fit(floor, backdrop, indexed)
    refuse_loopless(planes, diagnostics)

    files = {}
    if fit is not None:
        writer = ExportWriter(machine, options, fit, planes, opaque)
        if options.blocks:
            from tilewright.consoles.blocks import BlockSet  # A picture needs no collision code.

            writer.add_blocks(BlockSet(planes, writer.words, given, diagnostics))
        if kept := len(given.tiles):
            used = len(np.unique(fit.entries.tile[fit.entries.tile < kept]))
            report._note(
                f"{used} of {kept} given tiles are used, and {len(fit.tiles) - kept} added."
            )
        files = writer.files() if report.fits else {}
        _count_bytes(writer.rom_bytes, machine, options, Place(art.path), report)
    diagnostics.add_picture()
    return Export(report, files if report.fits else {}, _given=given.files)


def _machine_for(target: str, options: ExportOptions) -> Machine:
    """The machine at the chosen depth, once it is known to suit the other options."""
    title, depths = MACHINES[target].title, depths_of(target)
    if options.depth is not None and options.depth not in depths:
        known = " or ".join(map(str, depths))
        raise OptionError(f"the {title}'s depth is {known} bits a pixel, not {options.depth}")
    machine = MACHINES[target] if options.depth is None else depths[options.depth]
    palettes = machine.palettes * machine.palette_sets
    if options.first_tile >= machine.tiles or options.first_palette >= palettes:
        last = f"tile is {machine.tiles - 1} and its last palette {palettes - 1}"
        raise OptionError(f"the {title}'s last {last}")
    toolchains = [name for name, each in TOOLCHAINS.items() if target in each.targets]
    if options.toolchain not in (None, *toolchains):
        known = " or ".join(toolchains)
        raise OptionError(f"the {title}'s toolchain is {known}, not {options.toolchain!r}")
    for is_asked, what, targets in (
        (options.layout == "split", "the split layout", ["gbc"]),
        (options.bank is not None, "a bank", ["gb", "gbc"]),
        (bool(compression_methods(options)), "compression", ["gba"]),
    ):
        if is_asked and target not in targets:
            raise OptionError(f"{what} is for {' and '.join(targets)}, not {target}")
    return machine


def _drawn(art: Art, machine: Machine, options: ExportOptions, report: Report) -> PlaneBuilder:
    builder = PlaneBuilder(machine, options, report)
    if isinstance(art, Image):
        builder.add_picture(art)
    else:
        builder.add_world(World.of(art))
    return builder


def _cells_of(builder: PlaneBuilder, options: ExportOptions) -> _Cells:
    pixels, priority, bottom = builder.bank.contents()
    if options.color_key is not None:
        keyed = (pixels[..., :3] == options.color_key).all(axis=-1, keepdims=True)
        pixels = np.where(keyed, np.uint8(0), pixels)
    return _Cells(builder.planes, pixels, priority, bottom)


def _with_indices(
    cells: _Cells, art: Art, builder: PlaneBuilder, machine: Machine, options: ExportOptions
) -> _Cells:
    """The cells with their indices, if they are cut from indexed pictures."""
    images = {art} if isinstance(art, Image) else set().union(*map(pictures_on, builder.layers))
    if (palette := IndexedPalette.of(images, options.color_key)) is None:
        return cells
    indexed = palette.cells(cells.pixels)
    if palette.has_repeats:
        with palette.marking(builder.layers):
            marked = palette.marked(art) if isinstance(art, Image) else art
            cells = _cells_of(_drawn(marked, machine, options, Report(machine.name)), options)
        if isinstance(art, Image):
            cells.planes[0].place = builder.planes[0].place
        indexed = palette.cells(cells.pixels)
    return cells._replace(pixels=indexed.pixels, indexed=indexed)


def _unshared(cells: _Cells) -> _Cells:
    old, indexed = number_apart(cells.planes), cells.indexed
    indexed = indexed and indexed._replace(indices=indexed.indices[old])
    return _Cells(cells.planes, cells.pixels[old], cells.priority[old], cells.bottom[old], indexed)


def _backdrop(
    color: Color | None, options: ExportOptions, given: Given, report: Report
) -> int | None:
    """The code of the backdrop's colour, unless it is free to choose."""
    machine = given.machine
    wanted = None if color is None else int(encoding.color_codes(machine, color))
    if not machine.transparent:
        return wanted
    if options.first_palette and color is not None:
        report._note(f"The backdrop, {color}, is for the game to load as colour 0 of palette 0.")
    if options.first_palette or not len(given.palettes):
        return wanted
    if wanted not in (None, first := int(given.codes[0, 0])):
        report._note(f"The backdrop is the given palette's {name_of(machine, first)}, not {color}.")
    return first


def _count_bytes(
    size: int, machine: Machine, options: ExportOptions, place: Place, report: Report
) -> None:
    """Only a chosen bank is a limit: without one, a game may spread the binaries over several."""
    if machine.rom_bank_bytes is None:
        return
    usage = Usage("bytes a bank", size, machine.rom_bank_bytes, guideline=options.bank is None)
    report.usage.append(usage)
    if usage.over and not usage.guideline:
        cause = f"the data is {size:,} bytes, and the limit of a bank is {usage.allowed:,}"
        remedy = "Leave out what the game does not use with --no-map or --no-blocks, or split it."
        report.problems.append(MapError(place, cause, remedy))
