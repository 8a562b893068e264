"""Colours, tiles, palettes and map entries, to and from a machine's bytes.

A colour's code is the word that the machine stores for it; on the Game Boy, its shade.
"""

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilewright.formats.console.machines import TILE, Machine
from tilewright.model.images import Pixels

Codes = NDArray[np.uint16]
Tiles = NDArray[np.uint8]  # [tile, y, x] of colour indices.
Words = NDArray[np.uint16]
Layout = Literal["rows", "screens", "split"]
"""The order of a console map: row by row, as in video memory, or with its attributes apart."""

SCREEN_ROWS = 32
DARKEST = 3  # Shade 0 is white.
_SHADE_SHIFTS = np.array([0, 2, 4, 6])


class Entries(NamedTuple):
    """Map entries, as arrays of one shape. In `flips`, 1 mirrors x and 2 mirrors y."""

    tile: NDArray[Any]
    palette: NDArray[Any]
    flips: NDArray[Any]
    priority: NDArray[Any]


def mirrored(tiles: NDArray[Any], flips: int) -> NDArray[Any]:
    return tiles[..., :: -1 if flips & 2 else 1, :: -1 if flips & 1 else 1]


def color_codes(machine: Machine, colors: ArrayLike) -> Codes:
    """Keep the top bits of each channel of `[..., 3 or 4]` colours."""
    levels = np.asarray(colors, np.uint16)[..., :3] >> (8 - machine.channel_bits)
    if machine.channel_shifts is None:
        return np.asarray(DARKEST - levels[..., 1], np.uint16)
    return np.asarray((levels << np.array(machine.channel_shifts, np.uint16)).sum(-1), np.uint16)


def colors_of(machine: Machine, codes: ArrayLike) -> Pixels:
    """Opaque RGBA. A level's bits repeat to fill its byte, so that the highest is 255."""
    words, bits = np.asarray(codes, np.int32)[..., None], machine.channel_bits
    if machine.channel_shifts is None:
        levels = DARKEST - words
    else:
        levels = words >> np.array(machine.channel_shifts) & (1 << bits) - 1
    colors = np.full((*words.shape[:-1], 4), 255, np.uint8)
    colors[..., :3] = sum(levels << 8 >> done + bits for done in range(0, 8, bits))
    return colors


def encode_tiles(machine: Machine, tiles: Tiles) -> bytes:
    if machine.pixel_order == "planes":
        shifts = np.arange(machine.pixel_bits, dtype=np.uint8).reshape(-1, 1, 2, 1)
        # [tile, pair of planes, y, plane, x]
        return np.packbits(tiles[:, None, :, None, :] >> shifts & 1, axis=-1).tobytes()
    if machine.pixel_order == "bytes":
        return tiles.tobytes()
    left, right = tiles[..., 0::2], tiles[..., 1::2]
    low, high = (left, right) if machine.pixel_order == "low nibble first" else (right, left)
    return (high << 4 | low).astype(np.uint8).tobytes()


def decode_tiles(machine: Machine, data: bytes) -> Tiles:
    raw = np.frombuffer(data, np.uint8)
    if machine.pixel_order == "planes":
        shifts = np.arange(machine.pixel_bits, dtype=np.uint8).reshape(-1, 1, 2, 1)
        bits = np.unpackbits(raw).reshape(-1, len(shifts), TILE, 2, TILE)
        return np.asarray((bits << shifts).sum(axis=(1, 3)), np.uint8)
    if machine.pixel_order == "bytes":
        return raw.reshape(-1, TILE, TILE)
    nibbles = [raw & 15, raw >> 4][:: 1 if machine.pixel_order == "low nibble first" else -1]
    return np.stack(nibbles, axis=-1).astype(np.uint8).reshape(-1, TILE, TILE)


def encode_palettes(machine: Machine, palettes: Codes) -> NDArray[Any]:
    if machine.grey:
        return np.asarray((palettes << _SHADE_SHIFTS).sum(axis=1), np.uint8)
    return palettes.astype(machine.word_type).ravel()


def decode_palettes(machine: Machine, data: bytes) -> Codes:
    """Colour codes, `[palette, index]`."""
    if machine.grey:
        return np.asarray(np.frombuffer(data, np.uint8)[:, None] >> _SHADE_SHIFTS & 3, np.uint16)
    return np.frombuffer(data, machine.word_type).astype(np.uint16).reshape(-1, machine.slots)


def encode_entries(machine: Machine, entries: Entries) -> Words:
    tile, palette, flips, priority = (np.asarray(field, np.int32) for field in entries)
    words = tile if machine.bank_bit is None else tile & 255 | tile >> 8 << machine.bank_bit
    flip_x, flip_y = machine.flip_bits or (None, None)
    fields = palette, flips & 1, flips >> 1, priority
    shifts = machine.palette_shift, flip_x, flip_y, machine.priority_bit
    for field, shift in zip(fields, shifts, strict=True):
        if shift is not None:
            words = words | field << shift
    return np.asarray(words, np.uint16)


def decode_entries(machine: Machine, words: Words) -> Entries:
    def field(shift: int | None, values: int = 2) -> NDArray[Any]:
        return np.zeros_like(words) if shift is None else words >> shift & values - 1

    tile = field(0, machine.tiles if machine.bank_bit is None else 256)
    flip_x, flip_y = machine.flip_bits or (None, None)
    return Entries(
        tile | field(machine.bank_bit) << 8,
        field(machine.palette_shift, machine.palettes),
        field(flip_x) | field(flip_y) << 1,
        field(machine.priority_bit),
    )


def screens_for(machine: Machine, columns: int, rows: int) -> tuple[int, int, int]:
    """The width of a screen in entries, and how many screens a map takes across and down."""
    width = next((w for w in machine.screen_widths if w >= columns), machine.screen_widths[-1])
    return width, -(-columns // width), -(-rows // SCREEN_ROWS)


def map_bytes(machine: Machine, columns: int, rows: int, layout: Layout) -> int:
    width, across, down = screens_for(machine, columns, rows)
    entries = width * SCREEN_ROWS * across * down if layout == "screens" else columns * rows
    return entries * np.dtype(machine.entry_type).itemsize


def encode_map(machine: Machine, words: Words, layout: Layout, padding: int = 0) -> NDArray[Any]:
    """Entries `[y, x]` in the order of the file, and of its type.

    A split map is all its tile bytes and then all its attribute bytes.
    """
    if layout == "split":
        return np.concatenate([words & 255, words >> 8]).astype(np.uint8).ravel()
    if layout == "rows":
        return words.astype(machine.entry_type).ravel()
    rows, columns = words.shape
    width, across, down = screens_for(machine, columns, rows)
    padded = np.full((down * SCREEN_ROWS, across * width), padding, machine.entry_type)
    padded[:rows, :columns] = words
    screens = padded.reshape(down, SCREEN_ROWS, across, width).swapaxes(1, 2).ravel()
    if machine.bank_bit is None:
        return screens
    # Each screen's tile bytes for video bank 0, then its attribute bytes for bank 1.
    return screens.view(np.uint8).reshape(down * across, -1, 2).swapaxes(1, 2).ravel()


def decode_map(machine: Machine, data: bytes, columns: int, rows: int, layout: Layout) -> Words:
    if layout == "split":
        tiles, attributes = np.frombuffer(data, np.uint8).reshape(2, rows, columns)
        return np.asarray(attributes.astype(np.uint16) << 8 | tiles, np.uint16)
    if layout == "rows":
        return np.frombuffer(data, machine.entry_type).astype(np.uint16).reshape(rows, columns)
    width, across, down = screens_for(machine, columns, rows)
    if machine.bank_bit is not None:
        data = np.frombuffer(data, np.uint8).reshape(down * across, 2, -1).swapaxes(1, 2).tobytes()
    screens = np.frombuffer(data, machine.entry_type).reshape(down, across, SCREEN_ROWS, width)
    return screens.swapaxes(1, 2).reshape(-1, across * width)[:rows, :columns].astype(np.uint16)


def block_number_type(machine: Machine, blocks: int) -> str:
    return "u1" if blocks <= 256 else machine.word_type
