"""An export as source files: for any toolchain, or as a certain one's own converter writes them."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tilewright.consoles import listings
from tilewright.consoles.listings import Listing, assembler_include, c_header, c_source
from tilewright.formats.console import encoding
from tilewright.formats.console.machines import MACHINES, TILE, Machine
from tilewright.formats.console.manifest import Manifest

SourceFiles = dict[str, bytes]  # By what follows the export's name.
# Words that a picture may well be named, and a C variable may not.
_RESERVED = re.findall(
    r"\w+",
    """asm auto bool break case char const continue default do double else enum extern false float
    for goto if inline int long main random register restrict return short signed sizeof static
    struct switch true typedef typeof union unsigned void volatile while""",
)


class Sources(NamedTuple):
    """What source files are written from."""

    listing: Listing
    manifest: Manifest
    machine: Machine
    bank: int | None

    def stem(self, plane: str = "") -> str:
        """The export's or a map's name as an identifier, in its own case."""
        name = re.sub(r"\W", "_", "_".join(filter(None, [self.manifest.name, plane])), flags=re.A)
        return name if name[0].isalpha() else f"map_{name}"

    def rename(self, **endings: str) -> Iterator[tuple[str, str]]:
        """Give the arrays of some kinds their stem and an ending. Yields each name and symbol."""
        for name in self.listing.arrays:
            plane, kind = name.split(" ")
            if kind in endings:
                self.listing.symbols[name] = symbol = self.stem(plane) + endings[kind]
                yield name, symbol


class Toolchain(NamedTuple):
    """A development kit: its machines, and the source files that it takes."""

    targets: tuple[str, ...]
    files: Callable[[Sources], SourceFiles]


def source_files(sources: Sources, toolchain: str | None) -> dict[str, bytes]:
    # The GBA's quick copies and its BIOS take whole words. SGDK's `u32` is a long.
    sources.listing.aligned = sources.machine.name == "gba"
    if sources.machine.name == "md":
        sources.listing.long_type = "unsigned long"
    files = (_any if toolchain is None else TOOLCHAINS[toolchain].files)(sources)
    return {sources.manifest.name + ending: data for ending, data in files.items()}


def _any(sources: Sources) -> SourceFiles:
    listing, assembler = sources.listing, _USUAL_ASSEMBLERS[sources.machine.name]
    declaration, pragma = _sdcc_bank(listing.symbol(""), sources.bank)
    return {
        ".h": c_header(listing, declaration),
        ".c": c_source(listing, pragma),
        ".inc": assembler_include(listing, assembler, before=_rgbasm_section(sources)),
    }


def _gbdk(sources: Sources) -> SourceFiles:
    """With png2asset's names."""
    listing, manifest, stem, bank = sources.listing, sources.manifest, sources.stem(), sources.bank
    endings = {"tiles": "_tiles", "map": "_map", "attributes": "_map_attributes"}
    if sources.machine.grey:  # Beside the byte for BGP, the colours for a Game Boy Color.
        shades = encoding.decode_palettes(sources.machine, listing.arrays[" palette"].tobytes())
        greys = encoding.colors_of(sources.machine, shades)
        listing.arrays[" palettes"] = encoding.color_codes(MACHINES["gbc"], greys).astype("<u2")
    endings["palettes" if sources.machine.grey else "palette"] = "_palettes"
    renamed = dict(sources.rename(**endings))
    palettes, colors = listing.constants[" palette_count"], sources.machine.slots
    constants: dict[str, object] = {
        f"{stem}_TILE_ORIGIN": manifest.first_tile,
        f"{stem}_TILE_W": TILE,
        f"{stem}_TILE_H": TILE,
        f"{stem}_TILE_COUNT": listing.constants[" tile_count"],
        f"{stem}_PALETTE_COUNT": palettes,
        f"{stem}_COLORS_PER_PALETTE": colors,
        f"{stem}_TOTAL_COLORS": palettes * colors,
    }
    for record in manifest.maps:
        start, attributes = sources.stem(record.name), renamed.get(f"{record.name} attributes")
        constants[f"{start}_WIDTH"] = record.columns * TILE
        constants[f"{start}_HEIGHT"] = record.rows * TILE
        constants[f"{start}_MAP_ATTRIBUTES"] = attributes or 0
        for part in ["MAP_ATTRIBUTES", "MAP_ATTRIBUTES_PACKED"] if attributes else []:
            constants[f"{start}_{part}_WIDTH"] = record.columns
            constants[f"{start}_{part}_HEIGHT"] = record.rows
    declaration, pragma = _sdcc_bank(stem, bank)
    if bank is None:  # The project's own flags may choose one, which only GBDK's macro can tell.
        declaration = [f"extern const void __bank_{stem};"]
        pragma = ["#include <gbdk/platform.h>", "", f"BANKREF({stem})"]
    area = [f"    .area _CODE_{bank}", f"___bank_{stem} == {bank}"] if bank else []
    return {
        ".h": c_header(listing, [f"#define {n} {v}" for n, v in constants.items()] + declaration),
        ".c": c_source(listing, pragma),
        ".inc": assembler_include(listing, listings.SDAS, exported=True, before=area),
    }


def _rgbds(sources: Sources) -> SourceFiles:
    section = _rgbasm_section(sources)
    return {".inc": assembler_include(sources.listing, listings.RGBASM, True, section)}


def _devkitarm(sources: Sources) -> SourceFiles:
    """With grit's names."""
    listing = sources.listing
    lengths = [
        f"#define {symbol}Len {listing.arrays[name].nbytes}"
        for name, symbol in sources.rename(tiles="Tiles", palette="Pal", map="Map")
    ]
    return {
        ".h": c_header(listing, lengths),
        ".c": c_source(listing),
        ".inc": assembler_include(listing, listings.GNU_AS, exported=True),
    }


def _sgdk(sources: Sources) -> SourceFiles:
    """With an `Image` for each map, as rescomp makes."""
    listing, manifest, stem = sources.listing, sources.manifest, sources.stem()
    tiles, colors = listing.constants[" tile_count"], listing.arrays[" palette"].size
    structs = {
        f"Palette {stem}_pal": f"{colors}, (u16 *){listing.symbol(' palette')}",
        f"TileSet {stem}_tileset": f"COMPRESSION_NONE, {tiles}, (u32 *){listing.symbol(' tiles')}",
    }
    for record in manifest.maps if manifest.entries else ():
        image, name, width = sources.stem(record.name), f"{record.name} map", record.columns
        if manifest.layout == "screens":
            width = encoding.screens_for(sources.machine, record.columns, record.rows)[0]
        size = f"{width}, {listing.arrays[name].size // width}"
        structs[f"TileMap {image}_tilemap"] = (
            f"COMPRESSION_NONE, {size}, (u16 *){listing.symbol(name)}"
        )
        structs[f"Image {image}_image" if image in _RESERVED else f"Image {image}"] = (
            f"(Palette *)&{stem}_pal, (TileSet *)&{stem}_tileset, (TileMap *)&{image}_tilemap"
        )
    include = ["#include <genesis.h>"]
    definitions = [f"const {name} = {{{fields}}};" for name, fields in structs.items()]
    return {
        ".h": c_header(listing, include + [f"extern const {name};" for name in structs]),
        ".c": c_source(listing, include, definitions),
        ".inc": assembler_include(listing, listings.GNU_AS, exported=True),
    }


def _pvsneslib(sources: Sources) -> SourceFiles:
    """As gfx4snes has it: the `.inc` is the C header, and declares each label as one item."""
    listing, declarations = sources.listing, []
    for name, symbol in sources.rename(tiles="_til", palette="_pal", map="_map"):
        listing.symbols[f"{name} end"] = f"{symbol}end"
        unit = "short" if name.endswith(" map") else "char"
        declarations.append(f"extern unsigned {unit} {symbol}, {symbol}end;")
    others = [name for name in listing.arrays if name not in listing.symbols]
    declarations += [f"extern {listing.declarator(name)};" for name in others]
    return {
        ".inc": c_header(listing, declarations=declarations),
        "_data.as": assembler_include(listing, listings.WLA_DX),
    }


def _ca65(sources: Sources) -> SourceFiles:
    return {".inc": assembler_include(sources.listing, listings.CA65, exported=True)}


def _sdcc_bank(stem: str, bank: int | None) -> tuple[list[str], list[str]]:
    """Lines for the header and for the source. GBDK's `BANK(x)` is the address of `__bank_x`."""
    if bank is None:
        return [], []
    definition = f"const void __at({bank}) __bank_{stem};"
    return [f"extern const void __bank_{stem};"], [f"#pragma bank {bank}", "", definition]


def _rgbasm_section(sources: Sources) -> list[str]:
    return [f'SECTION "{sources.stem()}", ROMX, BANK[{sources.bank}]'] if sources.bank else []


_USUAL_ASSEMBLERS = {
    "snes": listings.CA65,
    "gba": listings.GNU_AS,
    "gbc": listings.RGBASM,
    "gb": listings.RGBASM,
    "md": listings.MOTOROLA,
}
TOOLCHAINS = {
    "gbdk": Toolchain(("gb", "gbc"), _gbdk),
    "rgbds": Toolchain(("gb", "gbc"), _rgbds),
    "devkitarm": Toolchain(("gba",), _devkitarm),
    "sgdk": Toolchain(("md",), _sgdk),
    "pvsneslib": Toolchain(("snes",), _pvsneslib),
    "ca65": Toolchain(("snes",), _ca65),
}
