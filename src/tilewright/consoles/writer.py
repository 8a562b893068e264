"""The files of an export to a machine with tiled backgrounds."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tilewright.consoles.assembly import TileFit
from tilewright.consoles.listings import Listing
from tilewright.consoles.options import ExportOptions, OptionError, compression_methods
from tilewright.consoles.planes import TilePlane
from tilewright.consoles.toolchains import Sources, source_files
from tilewright.formats.console import compression, encoding
from tilewright.formats.console.machines import Machine
from tilewright.formats.console.manifest import FORMAT, SUFFIX, Manifest, MapRecord
from tilewright.model.keywords import HANDLERS

if TYPE_CHECKING:
    from tilewright.consoles.blocks import BlockSet


class ExportWriter:
    """The files of an export. Each binary is also an array in the source files."""

    def __init__(
        self,
        machine: Machine,
        options: ExportOptions,
        fit: TileFit,
        planes: list[TilePlane],
        opaque: bool,
    ) -> None:
        self._machine, self._files = machine, dict[str, bytes]()
        self._options, self._listing = options, Listing(options.name)
        self._methods = compression_methods(options)
        self._manifest = Manifest(
            FORMAT,
            target=machine.name,
            depth=machine.pixel_bits,
            name=options.name,
            layout=options.layout or "rows",
            first_tile=options.first_tile,
            first_palette=options.first_palette,
            maps=[],
            entries=options.map,
            compressed=list(self._methods),
            spare_colors=np.flatnonzero(fit.spare).tolist(),
        )
        first_palette = options.first_palette % machine.palettes
        entries = fit.entries._replace(
            tile=fit.entries.tile + options.first_tile,
            palette=fit.entries.palette + first_palette,
        )
        self.words = encoding.encode_entries(machine, entries)
        """The map entry of each cell in the bank."""
        self._add_tiles(fit, options)
        first = encoding.Entries(*np.array([options.first_tile, first_palette, 0, 0]))
        for plane in planes:
            self._add_map(plane, opaque, int(encoding.encode_entries(machine, first)))

    def add_blocks(self, blocks: "BlockSet") -> None:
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

    @property
    def rom_bytes(self) -> int:
        return self._listing.size

    def files(self) -> dict[str, bytes]:
        manifest, options = self._manifest, self._options
        sources = Sources(self._listing, manifest, self._machine, options.bank)
        described = {f"{manifest.name}{SUFFIX}": manifest.to_bytes()}
        return self._files | source_files(sources, options.toolchain) | described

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
        if self._manifest.entries:
            data = encoding.encode_map(machine, self.words[plane.cells], layout, padding)
            kinds = ["map", "attributes"] if layout == "split" else ["map"]
            for kind, part in zip(kinds, np.split(data, len(kinds)), strict=True):
                self._add(kind, part, plane.name)
        record = MapRecord(name=plane.name, columns=columns, rows=rows, level=plane.level)
        record.position, record.opaque = plane.position, opaque and plane.bottom
        self._manifest.maps.append(record)

    def _define(self, plane: str = "", **constants: int) -> None:
        self._listing.constants |= {f"{plane} {name}": value for name, value in constants.items()}

    def _add(self, kind: str, data: NDArray[Any], plane: str = "") -> None:
        if method := self._methods.get(kind):
            if data.nbytes > compression.MOST_BYTES:
                raise OptionError(f"the BIOS unpacks under 16 MB, and the {kind} is more")
            # As words, which the BIOS reads only from an address that is a multiple of four.
            data = np.frombuffer(compression.compress(data.tobytes(), method), "<u4")
        self._files[self._manifest.file(kind, plane)] = data.tobytes()
        self._listing.arrays[f"{plane} {kind}"] = data
