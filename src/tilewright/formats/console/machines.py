"""What each console's background hardware holds, and where it keeps each bit."""

from dataclasses import dataclass, replace
from typing import Literal

TILE = 8  # Pixels on a side.
BLOCK = 2 * TILE


@dataclass(frozen=True, kw_only=True)
class Machine:
    """One console's background hardware, as data."""

    name: str
    title: str
    tiles: int
    palettes: int
    palette_sets: int = 1
    """Sets of `palettes` in colour memory. A background uses one of them."""
    pixel_bits: int = 4
    pixel_order: Literal["planes", "low nibble first", "high nibble first", "bytes"] = "planes"
    byte_order: Literal["<", ">"] = "<"
    channel_bits: int = 5
    channel_shifts: tuple[int, int, int] | None = (0, 5, 10)
    """Where red, green and blue start in a colour's word. `None` for shades of grey."""
    transparent: bool = True
    """Index 0 shows what is behind it, and in the end the one backdrop colour."""
    # The bits of a map entry. The tile's number takes the lowest, unless `bank_bit` is its ninth.
    palette_shift: int | None = None
    flip_bits: tuple[int, int] | None = None
    priority_bit: int | None = None
    bank_bit: int | None = None
    screen_widths: tuple[int, ...] = (32,)
    """How many entries a row of the map can have in video memory."""
    rom_bank_bytes: int | None = None
    """How much of a cartridge the processor sees in one piece, if not all of it."""

    @property
    def slots(self) -> int:
        """Entries in a palette."""
        return 1 << self.pixel_bits

    @property
    def own_colors(self) -> int:
        """Colours that a palette chooses for itself."""
        return self.slots - self.transparent

    @property
    def tile_bytes(self) -> int:
        return TILE * self.pixel_bits

    @property
    def grey(self) -> bool:
        return self.channel_shifts is None

    @property
    def word_type(self) -> str:
        return f"{self.byte_order}u2"

    @property
    def entry_type(self) -> str:
        return "u1" if self.palette_shift is None else self.word_type


_ALL = (
    Machine(
        name="snes",
        title="SNES",
        tiles=1024,
        palettes=8,
        palette_shift=10,
        flip_bits=(14, 15),
        priority_bit=13,
        rom_bank_bytes=0x8000,  # LoROM.
    ),
    Machine(
        name="gba",
        title="Game Boy Advance",
        tiles=1024,
        palettes=16,
        pixel_order="low nibble first",
        palette_shift=12,
        flip_bits=(10, 11),
    ),
    Machine(
        name="gbc",
        title="Game Boy Color",
        tiles=512,
        palettes=8,
        pixel_bits=2,
        transparent=False,
        # The tile byte and the attribute byte, read as one word.
        palette_shift=8,
        flip_bits=(13, 14),
        priority_bit=15,
        bank_bit=11,
        rom_bank_bytes=0x4000,
    ),
    Machine(
        name="gb",
        title="Game Boy",
        tiles=256,
        palettes=1,
        pixel_bits=2,
        channel_bits=2,
        channel_shifts=None,
        transparent=False,
        rom_bank_bytes=0x4000,
    ),
    Machine(
        name="md",
        title="Mega Drive",
        tiles=2048,
        palettes=4,
        pixel_order="high nibble first",
        byte_order=">",
        channel_bits=3,
        channel_shifts=(1, 5, 9),
        palette_shift=13,
        flip_bits=(11, 12),
        priority_bit=15,
        screen_widths=(32, 64, 128),
    ),
)
MACHINES = {machine.name: machine for machine in _ALL}
"""Each machine at its usual depth."""

_OTHER_DEPTHS = (
    replace(MACHINES["snes"], pixel_bits=2, palette_sets=4),  # Mode 0 has a set per background.
    replace(MACHINES["snes"], pixel_bits=8, palettes=1),
    replace(MACHINES["gba"], pixel_bits=8, palettes=1, pixel_order="bytes"),
)


def depths_of(target: str) -> dict[int, Machine]:
    """A machine at each number of bits a pixel that it has."""
    every = sorted((*_ALL, *_OTHER_DEPTHS), key=lambda machine: machine.pixel_bits)
    return {machine.pixel_bits: machine for machine in every if machine.name == target}
