"""The choices that an export takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict

from tilewright.formats.console.compression import METHODS
from tilewright.formats.files import StrPath


class OptionError(ValueError):
    """An option that makes no sense, whatever the art is."""


class ExportKeywords(TypedDict, total=False):
    """The keywords of `export` and `budget`. `ExportOptions` describes each."""

    name: str
    layers: Sequence[str]
    per_layer: bool
    all_levels: bool
    toolchain: str | None
    bank: int | None
    layout: Literal["rows", "screens", "split"] | None
    map: bool
    blocks: bool | None
    compress: str | None
    depth: int | None
    still: bool
    priority: bool
    backdrop: tuple[int, int, int] | None
    color_key: tuple[int, int, int] | None
    shades: bool
    flips: bool
    share: bool
    fewest: Literal["palettes", "tiles"] | None
    palette: StrPath | bytes | None
    tileset: StrPath | bytes | None
    extend: StrPath | None
    first_tile: int
    first_palette: int
    max_tiles: int | None
    max_palettes: int | None


@dataclass(frozen=True, kw_only=True)
class ExportOptions:
    """The options of an export, with their defaults."""

    name: str = ""
    """The stem of the files and the prefix of the symbols. By default, the source's."""
    layers: Sequence[str] = ()
    """A map for each of these layers or groups; "a+b" flattens two into one."""
    per_layer: bool = False
    """A map for every layer."""
    all_levels: bool = False
    """Every level of a world, sharing tiles, palettes and blocks."""
    toolchain: str | None = None
    """Write source for gbdk, rgbds, devkitarm, sgdk, pvsneslib or ca65, with its usual names."""
    bank: int | None = None
    """The Game Boy ROM bank for the data, which must then fit in it. GBDK places 255 itself."""
    layout: Literal["rows", "screens", "split"] | None = None
    """Entries row by row (the usual), in the order of video memory, or with attributes apart."""
    map: bool = True
    """The map of 8x8 entries. A game that draws from blocks, or only loads tiles, needs none."""
    blocks: bool | None = None
    """Also 16x16 blocks, with collision and animation. By default, for maps but not pictures."""
    compress: str | None = None
    """Pack tiles and maps for the GBA's BIOS, by lz77, rle or huffman. Or as in tiles=lz77."""
    depth: int | None = None
    """Bits a pixel: 2, 4 or 8 on the SNES, and 4 or 8 on the GBA. By default, 4."""
    still: bool = False
    """Leave out the frames of animated tiles."""
    priority: bool = False
    """Give every entry priority, not only those under an `above` layer."""
    backdrop: tuple[int, int, int] | None = None
    """The colour behind everything."""
    color_key: tuple[int, int, int] | None = None
    """A colour that stands for clear pixels."""
    shades: bool = False
    """Turn up to four colours into the Game Boy's shades, by brightness."""
    flips: bool = True
    """Let a cell use another's tile, mirrored."""
    share: bool = True
    """Let alike cells use one tile. Otherwise each has its own, in reading order."""
    fewest: Literal["palettes", "tiles"] | None = None
    """Repack even an indexed picture, to save these. By default, other art saves palettes."""
    palette: StrPath | bytes | None = None
    """The only palettes to use: the machine's bytes, a picture or a paint program's palette."""
    tileset: StrPath | bytes | None = None
    """The machine's bytes of tiles to reuse. They keep their numbers, and new ones follow."""
    extend: StrPath | None = None
    """An earlier export's .console file, whose tiles, colours and blocks keep their numbers."""
    first_tile: int = 0
    """The tile number that the first tile will be loaded at."""
    first_palette: int = 0
    """The palette number that the first palette will be loaded at."""
    max_tiles: int | None = None
    """Allow fewer tiles than the machine does."""
    max_palettes: int | None = None
    """Allow fewer palettes than the machine does."""

    def __post_init__(self) -> None:
        if isinstance(self.layers, str):
            raise TypeError(f"layers is a list of names, such as [{self.layers!r}]")
        if self.layers and self.per_layer:
            raise OptionError("name layers or ask for one map per layer, not both")
        if self.layout not in (None, "rows", "screens", "split"):
            raise OptionError(f"layout is 'rows', 'screens' or 'split', not {self.layout!r}")
        if self.fewest not in (None, "palettes", "tiles"):
            raise OptionError(f"fewest is 'palettes' or 'tiles', not {self.fewest!r}")
        if self.extend is not None and (self.palette, self.tileset) != (None, None):
            raise OptionError("an export to extend has its own palette and tileset")
        if self.bank is not None and not 1 <= self.bank <= 255:
            raise OptionError(f"the bank is from 1 to 255, not {self.bank}")
        if min(self.first_tile, self.first_palette) < 0:
            raise OptionError("the first tile and the first palette cannot be negative")
        if any(most is not None and most < 1 for most in (self.max_tiles, self.max_palettes)):
            raise OptionError("at least one tile and one palette must be allowed")
        for what, color in ("backdrop", self.backdrop), ("colour key", self.color_key):
            if color and not all(0 <= channel <= 255 for channel in color):
                raise OptionError(f"the {what}'s channels are from 0 to 255, not {color}")
        if set(self.name) & set("/\\\0"):
            raise OptionError(f"the name {self.name!r} must be a plain file name")


def compression_methods(options: ExportOptions) -> dict[str, str]:
    """The method for each kind of file that is to be compressed."""
    if options.compress is None:
        return {}
    if options.compress in METHODS:
        return dict.fromkeys(["tiles", "map"], options.compress)
    methods = dict(part.partition("=")[::2] for part in options.compress.split(","))
    if not (methods.keys() <= {"tiles", "map", "palette"} and {*methods.values()} <= {*METHODS}):
        raise OptionError(
            f"compress is one of {', '.join(METHODS)}, or a list such as "
            f"tiles=lz77,map=rle,palette=huffman; not {options.compress!r}"
        )
    return methods
