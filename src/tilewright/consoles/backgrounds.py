"""The targets with tiled backgrounds: SNES, GBA, Game Boy Color, Game Boy and Mega Drive."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilewright.consoles.animations import refuse_loopless
from tilewright.consoles.blocks import BlockSet
from tilewright.consoles.colors import reduce_colors
from tilewright.consoles.diagnostics import ExportDiagnostics
from tilewright.consoles.fitting import TileFit, TileFitter
from tilewright.consoles.hidden_pictures import refuse_hidden_pictures
from tilewright.consoles.listings import (
    CA65,
    GNU_AS,
    MOTOROLA,
    RGBASM,
    Listing,
    assembler_include,
    c_header,
)
from tilewright.consoles.options import ExportOptions, OptionError
from tilewright.consoles.palette_order import CLEAR
from tilewright.consoles.plane_builder import PlaneBuilder
from tilewright.consoles.planes import TilePlane
from tilewright.consoles.report import Art, Export, Report
from tilewright.formats.console import encoding
from tilewright.formats.console.machines import MACHINES, Machine
from tilewright.formats.console.manifest import FORMAT, SUFFIX, Manifest, MapRecord
from tilewright.model.images import Image
from tilewright.model.keywords import HANDLERS
from tilewright.model.values import Color
from tilewright.model.world import World

ASSEMBLERS = {"snes": CA65, "gba": GNU_AS, "gbc": RGBASM, "gb": RGBASM, "md": MOTOROLA}


def build(art: Art, target: str, options: ExportOptions) -> Export:
    machine, report = MACHINES[target], Report(target)
    if options.first_tile >= machine.tiles or options.first_palette >= machine.palettes:
        last = f"tile is {machine.tiles - 1} and its last palette {machine.palettes - 1}"
        raise OptionError(f"the {machine.title}'s last {last}")
    if options.blocks is None:
        options = replace(options, blocks=not isinstance(art, Image))
    builder = PlaneBuilder(machine, options, report)
    if isinstance(art, Image):
        builder.add_picture(art)
    else:
        builder.add_world(world := World.of(art))
        refuse_hidden_pictures([world], builder.pictures, ExportDiagnostics(report))
        if not report.fits:  # Go no further, as a picture of other problems would show it.
            return Export(report)
    planes, (pixels, priority, bottom) = builder.planes, builder.bank.contents()
    diagnostics = ExportDiagnostics(report, planes, pixels)

    chosen = None if options.backdrop is None else Color(*options.backdrop)
    behind = chosen or (planes[0].tilemap.background if planes[0].tilemap else None)
    codes = reduce_colors(machine, pixels, behind, options, diagnostics)
    opaque = machine.transparent and not (codes[bottom] == CLEAR).any()
    # Opaque art hides the map's own background, so any of its colours can be the backdrop.
    color = chosen if opaque else behind
    backdrop = None if color is None else int(encoding.color_codes(machine, color))
    # Index 0 would let sprites show through a cell with priority.
    floor = bottom & ~priority & opaque
    fit = TileFitter(machine, options, codes, priority, diagnostics).fit(floor, backdrop)
    refuse_loopless(planes, diagnostics)

    files = {}
    if fit is not None:
        writer = _Writer(machine, options, fit, planes, opaque)
        if options.blocks:
            writer.add_blocks(BlockSet(planes, writer.words, diagnostics))
        files = writer.files() if report.fits else {}
    diagnostics.add_picture()
    return Export(report, files)


class _Writer:
    """The files of an export. Each binary is also an array in the header and the include."""

    def __init__(
        self,
        machine: Machine,
        options: ExportOptions,
        fit: TileFit,
        planes: list[TilePlane],
        opaque: bool,
    ) -> None:
        self._machine, self._files = machine, dict[str, bytes]()
        self._listing = Listing(options.name)
        self._manifest = Manifest(
            FORMAT,
            target=machine.name,
            name=options.name,
            layout=options.layout,
            first_tile=options.first_tile,
            first_palette=options.first_palette,
            maps=[],
        )
        entries = fit.entries._replace(
            tile=fit.entries.tile + options.first_tile,
            palette=fit.entries.palette + options.first_palette,
        )
        self.words = encoding.encode_entries(machine, entries)
        """The map entry of each cell in the bank."""
        self._add_tiles(fit, options)
        first = encoding.Entries(*np.array([options.first_tile, options.first_palette, 0, 0]))
        for plane in planes:
            self._add_map(plane, opaque, int(encoding.encode_entries(machine, first)))

    def add_blocks(self, blocks: BlockSet) -> None:
        machine = self._machine
        entries, collision, behaviour, _ = zip(*blocks.numbers, strict=True)
        self._define(block_count=len(blocks), behaviour_count=len(blocks.behaviours) - 1)
        self._define(animation_count=len(blocks.animations))
        self._add("blocks", np.array(entries, machine.entry_type))
        self._add("collision", np.array(collision, machine.word_type))
        self._add("behaviour", np.array(behaviour).astype(np.uint8))
        if blocks.animations:
            self._add("animations", np.array(blocks.animation_table()).astype(machine.word_type))
        for plane, numbers in blocks.maps.items():
            self._define(plane.name, block_columns=numbers.shape[1], block_rows=len(numbers))
            number_type = encoding.block_number_type(machine, len(blocks))
            self._add("blockmap", numbers.astype(number_type), plane.name)
        for event, texts in zip(HANDLERS, zip(*blocks.behaviours, strict=True), strict=True):
            if any(texts):
                self._listing.texts[event] = list(texts)
        self._manifest.blocks, self._manifest.animated = True, bool(blocks.animations)
        self._manifest.behaviours = [
            {event: text for event, text in zip(HANDLERS, texts, strict=True) if text}
            for texts in blocks.behaviours[1:]
        ]

    def files(self) -> dict[str, bytes]:
        name = self._manifest.name
        return self._files | {
            f"{name}.h": c_header(self._listing),
            f"{name}.inc": assembler_include(self._listing, ASSEMBLERS[self._machine.name]),
            f"{name}{SUFFIX}": self._manifest.to_bytes(),
        }

    def _add_tiles(self, fit: TileFit, options: ExportOptions) -> None:
        machine = self._machine
        self._define(tile_count=len(fit.tiles), first_tile=options.first_tile)
        self._define(palette_count=len(fit.palettes), first_palette=options.first_palette)
        # The 32-bit machines copy tiles by words, so C must align them.
        unit = "u1" if machine.pixel_order == "planes" else f"{machine.byte_order}u4"
        self._add("tiles", np.frombuffer(encoding.encode_tiles(machine, fit.tiles), unit))
        self._add("palette", encoding.encode_palettes(machine, fit.palettes))

    def _add_map(self, plane: TilePlane, opaque: bool, padding: int) -> None:
        machine, layout, (rows, columns) = self._machine, self._manifest.layout, plane.cells.shape
        self._define(plane.name, columns=columns, rows=rows)
        if period := plane.tilemap and plane.tilemap._cell_period:
            self._define(plane.name, wraps_across=int(period.x > 0), wraps_down=int(period.y > 0))
        if layout == "screens":
            width, across, down = encoding.screens_for(machine, columns, rows)
            self._define(plane.name, screen_columns=width, screens_across=across, screens_down=down)
        words = self.words[plane.cells]
        self._add("map", encoding.encode_map(machine, words, layout, padding), plane.name)
        record = MapRecord(name=plane.name, columns=columns, rows=rows, level=plane.level)
        record.position, record.opaque = plane.position, opaque and plane.bottom
        self._manifest.maps.append(record)

    def _define(self, plane: str = "", **constants: int) -> None:
        self._listing.constants |= {f"{plane} {name}": value for name, value in constants.items()}

    def _add(self, kind: str, data: NDArray[Any], plane: str = "") -> None:
        self._files[self._manifest.file(kind, plane)] = data.tobytes()
        self._listing.arrays[f"{plane} {kind}"] = data
