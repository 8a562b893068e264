"""Colours for the ground and the sky."""

from typing import NamedTuple

from tilewright.terrain.field import HeightField
from tilewright.terrain.landscape import Landscape


class Palette(NamedTuple):
    """A landscape's colours, each `0xRRGGBB`. A pair is the two squares of a chequer."""

    lowland: tuple[int, int]
    """The colours of low flat ground."""
    highland: tuple[int, int]
    """The colours of high flat ground."""
    slopes: tuple[int, int]
    """The colours of sloping ground."""
    bedrock: int
    """The colour of the field's cut sides."""
    zenith: int
    """The sky overhead."""
    horizon: int
    """The sky at the horizon."""
    depths: int
    """The sky below the horizon."""


PALETTES = {
    "meadow": Palette(
        lowland=(0x5CC07A, 0x2E9670),
        highland=(0xD2E878, 0x8FC657),
        slopes=(0xE2C9A4, 0xC9AA88),
        bedrock=0x94705E,
        zenith=0x2F62B8,
        horizon=0xCFE6F0,
        depths=0x1C3560,
    ),
    "dusk": Palette(
        lowland=(0x46C2B0, 0x23908F),
        highland=(0xC4EE9A, 0x74C584),
        slopes=(0xDDB49C, 0xC39484),
        bedrock=0x94687E,
        zenith=0x2A2F7A,
        horizon=0xFFA9A6,
        depths=0x1B1A52,
    ),
    "glacier": Palette(
        lowland=(0x7FD0E8, 0x4A9FD0),
        highland=(0xFFFFFF, 0xC2DDF0),
        slopes=(0xA9AECB, 0x8C90B4),
        bedrock=0x6A70A0,
        zenith=0x1B3A80,
        horizon=0xF4D8E0,
        depths=0x141F44,
    ),
    "canyon": Palette(
        lowland=(0xA9C45C, 0x739C48),
        highland=(0xFFE9A8, 0xE8BE6C),
        slopes=(0xD98C62, 0xBD7052),
        bedrock=0x985446,
        zenith=0x23688F,
        horizon=0xC6ECE4,
        depths=0x0F3450,
    ),
}
"""The built-in palettes, by name."""


def palette_for(field: HeightField) -> Palette:
    """A landscape's palette. They take turns by number."""
    number = field.number if isinstance(field, Landscape) else None
    return list(PALETTES.values())[(number or 0) % len(PALETTES)]
