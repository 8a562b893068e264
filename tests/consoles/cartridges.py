"""The smallest cartridges that show an export, and emulators to run them on."""

import ctypes
import struct
from pathlib import Path

import numpy as np
import pytest


def at(address, data):
    return [(address + offset, byte) for offset, byte in enumerate(data)]


def game_boy_rom(writes, color):
    """Switches the screen off, then does each `(address, byte)`, which is listed at 0x200."""
    code = [
        "F3",  #           di
        "F0 44 FE 90",  #  wait: ldh a, [LY]; cp 144
        "38 FA",  #        jr c, wait
        "AF E0 40",  #     xor a; ldh [LCDC], a
        "21 00 02",  #     ld hl, 0x200
        "2A 5F 2A 57",  #  next: ld a, [hl+]; ld e, a; ld a, [hl+]; ld d, a
        "B7 28 FE",  #     or a; end: jr z, end
        "2A 12 18 F5",  #  ld a, [hl+]; ld [de], a; jr next
    ]
    rom = bytearray(0x100) + bytes.fromhex("00 C3 50 01").ljust(0x50, b"\0")
    rom[0x143] = 0xC0 * color
    rom[0x14D] = -(sum(rom[0x134:0x14D]) + 25) & 255
    rom += bytes.fromhex(" ".join(code)).ljust(0xB0, b"\0")
    rom += b"".join(struct.pack("<HB", *write) for write in writes)
    assert len(rom) < 0x8000 - 2
    return rom.ljust(0x8000, b"\0")


def game_boy_writes(files, color, first_tile=0, first_palette=0):
    """For a map in the layout of screens."""
    tiles, palette, screen = files["art.tiles"], files["art.palette"], files["art.map"]
    room = 0x1000 - 16 * first_tile
    writes = at(0x8000 + 16 * first_tile, tiles[:room]) + at(0x9800, screen[:1024])
    if not color:
        return [*writes, (0xFF47, palette[0])]
    writes += [(0xFF4F, 1), *at(0x8000, tiles[room:]), *at(0x9800, screen[1024:2048])]
    return [*writes, (0xFF68, 0x80 + 8 * first_palette), *((0xFF69, byte) for byte in palette)]


def run_game_boy(folder, writes, color, control=0x91):
    pyboy = pytest.importorskip("pyboy")
    rom = folder / "art.gb"
    rom.write_bytes(game_boy_rom([*writes, (0xFF42, 0), (0xFF43, 0), (0xFF40, control)], color))
    console = pyboy.PyBoy(str(rom), window="null", cgb=color, sound_emulated=False)
    console.tick(150)
    screen = console.screen.ndarray.copy()
    console.stop(save=False)
    return screen


def snes_rom(files, maps, scroll):
    """Mode 1, with a 64x64 background for each map, the first in front."""
    writes = [
        (0x2100, 0x80),
        *((register, 0) for register in range(0x2101, 0x2134)),
        (0x2115, 0x80),
    ]
    data = b""
    loads = [(0, "art.tiles"), *((0x4000 + 0x1000 * n, name) for n, name in enumerate(maps))]
    for address, name in [*loads, (None, "art.palette")]:
        mode, port = (0, 0x22) if address is None else (1, 0x18)
        writes += [(0x2121, 0)] if address is None else at(0x2116, struct.pack("<H", address))
        transfer = struct.pack("<BBHBH", mode, port, 0x8000 + len(data), 1, len(files[name]))
        writes += [*at(0x4300, transfer), (0x420B, 1)]
        data += files[name]
    for n in range(len(maps)):
        writes.append((0x2107 + n, 0x43 + 0x10 * n))
        for register, pixels in (0x210D + 2 * n, scroll[0]), (0x210E + 2 * n, scroll[1] - 1):
            writes += [(register, byte) for byte in struct.pack("<h", pixels)]
    writes += [(0x2105, 1), (0x212C, 2 ** len(maps) - 1), (0x2132, 0xE0), (0x2100, 15)]
    # sei; then lda #byte; sta address; and at the end, bra to itself.
    stores = (struct.pack("<BBBH", 0xA9, byte, 0x8D, address) for address, byte in writes)
    code = b"\x78" + b"".join(stores) + b"\x80\xfe"
    header = b"ART".ljust(21) + bytes.fromhex("20 00 06 00 01 00 00 FFFF 0000")
    assert len(data) <= 0x8000
    return code.ljust(0x7FC0, b"\0") + header + b"\x00\x80" * 16 + data.ljust(0x8000, b"\0")


def gba_rom(files, maps, scroll):
    """Mode 0, with a 64x64 background for each map, the first in front."""
    loads = [(0x0600_0000, files["art.tiles"]), (0x0500_0000, files["art.palette"])]
    for n, name in enumerate(maps):
        control = struct.pack("<HH", 0xD000, 0xD400)
        loads += [(0x0600_8000 + 0x2000 * n, files[name]), (0x0400_0008, control)]
        loads.append((0x0400_0010 + 4 * n, struct.pack("<HH", *scroll)))
    loads.append((0x0400_0000, struct.pack("<I", 2 ** len(maps) - 1 << 8)))
    code = [
        0xE28F0010,  # add r0, pc, #16
        0xE8B00006,  # next: ldmia r0!, {r1, r2}
        0xE3510000,  # cmp r1, #0
        0x15812000,  # strne r2, [r1]
        0x1AFFFFFB,  # bne next
        0xEAFFFFFE,  # end: b end
    ]
    header = bytearray(struct.pack("<I", 0xEA00002E).ljust(0xC0, b"\0"))  # b 0xC0
    header[0xB2] = 0x96
    table = b"".join(
        struct.pack("<I", address + offset) + data[offset : offset + 4]
        for address, data in loads
        for offset in range(0, len(data), 4)
    )
    return (bytes(header) + struct.pack("<6I", *code) + table).ljust(0x80000, b"\0")


class _Game(ctypes.Structure):
    _fields_ = (
        ("path", ctypes.c_char_p),
        ("data", ctypes.c_char_p),
        ("size", ctypes.c_size_t),
        ("meta", ctypes.c_char_p),
    )


def run_libretro(core_name, path, rom):
    """The screen after some frames, at five bits a channel."""
    cores = sorted(Path("/usr/lib").glob(f"*/libretro/{core_name}_libretro.so"))
    if not cores:
        pytest.skip(f"the libretro core {core_name} is not installed")
    core, frames, pointer, size = ctypes.CDLL(cores[0]), [], ctypes.c_void_p, ctypes.c_size_t
    set_pixel_format, number = 10, ctypes.c_uint

    def keep(data, width, height, pitch):
        if data:
            frames.append((ctypes.string_at(data, height * pitch), width, height))

    callbacks = {
        "environment": ctypes.CFUNCTYPE(ctypes.c_bool, number, pointer)(
            lambda command, _: command == set_pixel_format
        ),
        "video_refresh": ctypes.CFUNCTYPE(None, pointer, number, number, size)(keep),
        "audio_sample": ctypes.CFUNCTYPE(None)(lambda: None),
        "audio_sample_batch": ctypes.CFUNCTYPE(size, pointer, size)(lambda _, count: count),
        "input_poll": ctypes.CFUNCTYPE(None)(lambda: None),
        "input_state": ctypes.CFUNCTYPE(ctypes.c_int16)(lambda: 0),
    }
    for name, callback in callbacks.items():
        getattr(core, f"retro_set_{name}")(callback)
    path.write_bytes(rom)
    core.retro_init()
    assert core.retro_load_game(ctypes.byref(_Game(bytes(path), rom, len(rom)))) & 1
    for _ in range(10):
        core.retro_run()
    core.retro_unload_game()
    core.retro_deinit()
    data, width, height = frames[-1]
    word, shifts = ("<u2", [11, 6, 0]) if core_name == "mgba" else ("<u4", [19, 11, 3])
    return np.frombuffer(data, word).reshape(height, -1)[:, :width, None] >> shifts & 31
