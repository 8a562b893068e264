"""The `.console` file: what the raw binaries beside it do not say about themselves."""

from typing import Annotated

import msgspec

from tilewright.formats.console.encoding import Layout

SUFFIX = ".console"
FORMAT = 2
"""Format 1 is the same with only the usual depths, and no split, compressed or absent maps."""

_Count = Annotated[int, msgspec.Meta(ge=0, le=0xFFFF)]
_Side = Annotated[int, msgspec.Meta(ge=1, le=2**24)]
_Coordinate = Annotated[int, msgspec.Meta(ge=-(2**28), le=2**28)]


class Version(msgspec.Struct):
    """The one field that every version of the manifest has."""

    format: int


class MapRecord(msgspec.Struct, kw_only=True, omit_defaults=True):
    """One `.map` file of an export."""

    name: str = ""
    columns: _Side
    rows: _Side
    """In 8x8 cells."""
    level: str = ""
    position: tuple[_Coordinate, _Coordinate] = (0, 0)
    opaque: bool = False
    """Its index 0 stands for the backdrop's colour, and not for a hole in the art."""


class Manifest(Version, kw_only=True):
    """The contents of a `.console` file."""

    target: str
    depth: int | None = None
    name: str
    layout: Layout
    first_tile: _Count
    first_palette: _Count
    maps: Annotated[list[MapRecord], msgspec.Meta(min_length=1)]
    entries: bool = True
    """Whether there are maps of 8x8 entries."""
    blocks: bool = False
    animated: bool = False
    behaviours: list[dict[str, str]] = []
    """From number 1."""
    compressed: list[str] = []
    """The kinds of file that are packed for the GBA's BIOS."""
    spare_colors: list[_Count] = []
    """The colours in the palette file that are only padding, which a later export may fill."""

    def file(self, kind: str, plane: str = "") -> str:
        return ".".join(filter(None, [self.name, plane, kind]))

    def files(self) -> list[str]:
        """The names of the binaries."""
        kinds = ["tiles", "palette", *["blocks", "collision", "behaviour"] * self.blocks]
        whole = [self.file(kind) for kind in kinds + ["animations"] * self.animated]
        halves = ["map", "attributes"] if self.layout == "split" else ["map"]
        per_map = halves * self.entries + ["blockmap"] * self.blocks
        return whole + [self.file(kind, each.name) for each in self.maps for kind in per_map]

    def to_bytes(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self), indent=2) + b"\n"
