"""The tiles, palettes and blocks that an export starts from, and whose numbers it keeps."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from tilewright.consoles.options import ExportOptions
from tilewright.consoles.planes import Block, Mask, Numbers
from tilewright.consoles.report import Report
from tilewright.errors import NOWHERE, MapError, Place
from tilewright.formats.console import decoding, encoding, given_files
from tilewright.formats.console.encoding import Codes, Entries, Tiles
from tilewright.formats.console.machines import TILE, Machine
from tilewright.formats.console.stored import StoredExport
from tilewright.formats.files import Files, absolute
from tilewright.limits import Limits
from tilewright.model.keywords import HANDLERS


@dataclass(frozen=True)
class Given:
    """What an export must keep. Often there is nothing."""

    machine: Machine
    tiles: Tiles
    palettes: Codes
    """`[palette, index]`, with any bits that the machine ignores."""
    spare: Mask
    """The slots of those that hold no colour."""
    fixed: bool = False
    """No colour may be added."""
    entries: Entries | None = None
    """Those that an earlier export used."""
    maps: list[Numbers] = field(default_factory=list)
    """Its planes, as indices into `entries`."""
    blocks: list[Block] = field(default_factory=list)
    behaviours: list[tuple[str, ...]] = field(default_factory=list)
    """From number 1."""
    files: dict[Path, bytes] = field(default_factory=dict)
    """The palette and tileset files that were named."""

    @property
    def codes(self) -> Codes:
        """The palettes without the bits that the machine ignores."""
        return encoding.color_codes(self.machine, encoding.colors_of(self.machine, self.palettes))

    def with_colors(self, colors: Codes, fixed: bool = True) -> "Given":
        """With a run of colours as its palettes. The rest of the last one is spare."""
        slots = self.machine.slots
        palettes = np.pad(colors, (0, -len(colors) % slots)).reshape(-1, slots)
        spare = np.arange(palettes.size).reshape(palettes.shape) >= len(colors)
        return replace(self, palettes=palettes, spare=spare, fixed=fixed)

    def with_palettes(self, count: int) -> "Given":
        """With spare palettes added, up to `count` in all."""
        more = (0, max(count - len(self.palettes), 0)), (0, 0)
        spare = np.pad(self.spare, more, constant_values=True)
        return replace(self, palettes=np.pad(self.palettes, more), spare=spare)

    def fill(self, slots: ArrayLike, codes: ArrayLike) -> None:
        """Put colours in some slots, which are numbered through all the palettes."""
        at = np.asarray(slots, np.intp)
        self.palettes.put(at, codes)
        self.spare.put(at, False)


def room_for(machine: Machine, options: ExportOptions) -> tuple[int, int]:
    """How many tiles and palettes an export may use."""
    tiles = machine.tiles - options.first_tile
    palettes = machine.palettes - options.first_palette % machine.palettes
    return min(tiles, options.max_tiles or tiles), min(palettes, options.max_palettes or palettes)


def read_given(machine: Machine, options: ExportOptions, report: Report) -> Given:
    """What the options `palette`, `tileset` and `extend` name."""
    none = np.zeros((0, machine.slots), np.uint16)
    given = Given(machine, np.zeros((0, TILE, TILE), np.uint8), none, none.astype(bool))
    files, place = Files(Limits()), NOWHERE
    most_tiles, most_palettes = room_for(machine, options)
    if options.extend is not None:
        stored = StoredExport(absolute(options.extend), files)
        given, place = _earlier_export(machine, options, stored), stored.place
    if (palette := options.palette) is not None:
        if isinstance(palette, bytes):
            colors = given_files.palette_words(machine, palette)
        else:
            colors = given_files.read_palette(machine, path := absolute(palette), files)
            given.files[path] = files.read(path, "palette")
        if len(colors) > (most := most_palettes * machine.slots):
            report._note(f"There is room for the first {most} of the {len(colors)} given colours.")
        given = given.with_colors(colors[:most])
    if (tileset := options.tileset) is not None:
        if not isinstance(tileset, bytes):
            place = Place(path := absolute(tileset))
            given.files[path] = files.read(path, "tileset")
            tileset = given_files.read_tiles(path, files)
        decoding.count_in(tileset, machine.tile_bytes, "the tile data", place)
        given = replace(given, tiles=encoding.decode_tiles(machine, tileset))
    counts = ("tiles", given.tiles, most_tiles), ("palettes", given.palettes, most_palettes)
    for what, items, most in counts:
        if len(items) > most:
            cause = f"{len(items):,} {what} are given, and the limit is {most:,}"
            raise MapError(place, cause, "Give fewer, or allow more.")
    return given


def _earlier_export(machine: Machine, options: ExportOptions, stored: StoredExport) -> Given:
    manifest, graphics = stored.manifest, stored.graphics
    for option, was, now in (
        ("--target", manifest.target, machine.name),
        ("--depth", stored.machine.pixel_bits, machine.pixel_bits),
        ("--first-tile", manifest.first_tile, options.first_tile),
        ("--first-palette", manifest.first_palette, options.first_palette),
    ):
        if was != now:
            cause = f"the export to extend was made with {option} {was}, and not {now}"
            raise MapError(stored.place, cause, "Give both the same.")
    spare = np.isin(np.arange(graphics.palettes.size), manifest.spare_colors)
    words = [tuple(block.ravel().tolist()) for block in stored.blocks]
    blocks = []
    for number, attributes in enumerate(stored.attributes):
        frames = tuple((words[frame], ms) for frame, ms in stored.animations.get(number, ()))
        blocks.append(Block(words[number], *attributes, frames))
    behaviours = [tuple(each.get(event, "") for event in HANDLERS) for each in manifest.behaviours]
    if len(set(blocks)) < len(blocks) or len(set(filter(any, behaviours))) < len(behaviours):
        cause = "its blocks or behaviours are not as an export left them"
        raise MapError(stored.place, cause, "Export it again, or use --tileset and --palette.")
    used, side, maps = np.unique(stored.blocks), stored.blocks.shape[1], []
    for record, numbers in zip(manifest.maps, stored.maps, strict=False):
        grid = stored.blocks[numbers].swapaxes(1, 2).reshape(len(numbers) * side, -1)
        maps.append(used.searchsorted(grid[: record.rows, : record.columns]))
    return Given(
        machine,
        graphics.tiles,
        graphics.palettes,
        spare.reshape(graphics.palettes.shape),
        entries=graphics.entries(used),
        maps=maps,
        blocks=blocks,
        behaviours=behaviours,
    )
