"""The choices that an export takes. A target ignores those that mean nothing to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict


class OptionError(ValueError):
    """An option that makes no sense, whatever the art is."""


class ExportKeywords(TypedDict, total=False):
    """The keywords of `export` and `budget`. `ExportOptions` describes each."""

    name: str
    layers: Sequence[str]
    per_layer: bool
    all_levels: bool
    layout: Literal["rows", "screens"]
    blocks: bool | None
    still: bool
    priority: bool
    backdrop: tuple[int, int, int] | None
    shades: bool
    fewest: Literal["palettes", "tiles"]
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
    layout: Literal["rows", "screens"] = "rows"
    """Map entries row by row, or padded and in the order of video memory."""
    blocks: bool | None = None
    """Also 16x16 blocks, with collision and animation. By default, for maps but not pictures."""
    still: bool = False
    """Leave out the frames of animated tiles."""
    priority: bool = False
    """Give every entry priority, not only those under an `above` layer."""
    backdrop: tuple[int, int, int] | None = None
    """The colour behind everything."""
    shades: bool = False
    """Turn up to four colours into the Game Boy's shades, by brightness."""
    fewest: Literal["palettes", "tiles"] = "palettes"
    """Which to save, where another palette would let more cells share a tile."""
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
        if self.layout not in ("rows", "screens") or self.fewest not in ("palettes", "tiles"):
            raise OptionError("layout is 'rows' or 'screens', and fewest is 'palettes' or 'tiles'")
        if min(self.first_tile, self.first_palette) < 0:
            raise OptionError("the first tile and the first palette cannot be negative")
        if any(most is not None and most < 1 for most in (self.max_tiles, self.max_palettes)):
            raise OptionError("at least one tile and one palette must be allowed")
        if self.backdrop and not all(0 <= channel <= 255 for channel in self.backdrop):
            raise OptionError(f"the backdrop's channels are from 0 to 255, not {self.backdrop}")
        if set(self.name) & set("/\\\0"):
            raise OptionError(f"the name {self.name!r} must be a plain file name")
