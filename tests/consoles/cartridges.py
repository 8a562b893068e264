"""The smallest cartridges that show an export, and emulators to run them on."""

import ctypes
import io
import os
import shutil
import struct
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

OTHER_BACKDROP = b"\x0a\x0a"  # Loaded first, as if by another export. No test's art has it.
# By a file's first byte: the calls that suit video memory.
BIOS_CALLS = {0x10: 0x12, 0x24: 0x13, 0x28: 0x13, 0x30: 0x15}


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
    """For a map in the layout of screens, or a split one that is 20 wide."""
    tiles, palette, screen = files["art.tiles"], files["art.palette"], files["art.map"]
    if "art.attributes" in files:
        halves = np.frombuffer(screen + files["art.attributes"], np.uint8).reshape(2, 18, 20)
        screen = np.pad(halves, ((0, 0), (0, 14), (0, 12))).tobytes()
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


def snes_rom(files, maps, scroll, depth=4, first_palette=0):
    """Mode 0, 1 or 3 by the depth, with a 64x64 background for each map, the first in front."""
    writes = [
        (0x2100, 0x80),
        *((register, 0) for register in range(0x2101, 0x2134)),
        (0x2115, 0x80),
        (0x2121, 0),
        *((0x2122, byte) for byte in OTHER_BACKDROP),
    ]
    first = first_palette // 8  # In mode 0, each background has eight palettes of its own.
    data = b""
    loads = [(0, "art.tiles"), *((0x4000 + 0x1000 * n, name) for n, name in enumerate(maps))]
    for address, name in [*loads, (None, "art.palette")]:
        mode, port = (0, 0x22) if address is None else (1, 0x18)
        writes += (
            [(0x2121, first_palette << depth)]
            if address is None
            else at(0x2116, struct.pack("<H", address))
        )
        transfer = struct.pack("<BBHBH", mode, port, 0x8000 + len(data), 1, len(files[name]))
        writes += [*at(0x4300, transfer), (0x420B, 1)]
        data += files[name]
    for n in range(first, first + len(maps)):
        writes.append((0x2107 + n, 0x43 + 0x10 * (n - first)))
        for register, pixels in (0x210D + 2 * n, scroll[0]), (0x210E + 2 * n, scroll[1] - 1):
            writes += [(register, byte) for byte in struct.pack("<h", pixels)]
    writes += [(0x2105, {2: 0, 4: 1, 8: 3}[depth]), (0x212C, 2 ** len(maps) - 1 << first)]
    writes += [(0x2132, 0xE0), (0x2100, 15)]
    # sei; then lda #byte; sta address; and at the end, bra to itself.
    stores = (struct.pack("<BBBH", 0xA9, byte, 0x8D, address) for address, byte in writes)
    code = b"\x78" + b"".join(stores) + b"\x80\xfe"
    header = b"ART".ljust(21) + bytes.fromhex("20 00 06 00 01 00 00 FFFF 0000")
    assert len(data) <= 0x8000
    return code.ljust(0x7FC0, b"\0") + header + b"\x00\x80" * 16 + data.ljust(0x8000, b"\0")


def gba_rom(files, maps, scroll, depth=4, first_palette=0, compressed=()):
    """Mode 0, with a 64x64 background for each map, the first in front.

    The BIOS unpacks the kinds of file that are `compressed` straight into video memory.
    """
    places = {"art.tiles": 0x0600_0000, "art.palette": 0x0500_0000 + 32 * first_palette}
    places |= {name: 0x0600_8000 + 0x2000 * n for n, name in enumerate(maps)}
    control = struct.pack("<HH", 0xD000 | (depth == 8) << 7, 0xD400)
    loads, calls, packed = [(0x0500_0000, OTHER_BACKDROP * 2), (0x0400_0008, control)], [], b""
    for name, address in places.items():
        if name.split(".")[-1] in compressed:
            # ldr r0 and r1 with the two words that follow; b over those; swi
            calls += [0xE59F0004, 0xE59F1004, 0xEA000001, 0x0806_0000 + len(packed), address]
            calls.append(0xEF00_0000 | BIOS_CALLS[files[name][0]] << 16)
            packed += files[name]
        else:
            loads.append((address, files[name]))
    loads += [(0x0400_0010 + 4 * n, struct.pack("<HH", *scroll)) for n in range(len(maps))]
    loads.append((0x0400_0000, struct.pack("<I", 2 ** len(maps) - 1 << 8)))
    code = [
        0xE28F0010 + 4 * len(calls),  # add r0, pc, #table
        0xE8B00006,  # next: ldmia r0!, {r1, r2}
        0xE3510000,  # cmp r1, #0
        0x15812000,  # strne r2, [r1]
        0x1AFFFFFB,  # bne next
        *calls,
        0xEAFFFFFE,  # end: b end
    ]
    header = bytearray(struct.pack("<I", 0xEA00002E).ljust(0xC0, b"\0"))  # b 0xC0
    header[0xB2] = 0x96
    table = b"".join(
        struct.pack("<I", address + offset) + data[offset : offset + 4]
        for address, data in loads
        for offset in range(0, len(data), 4)
    )
    program = bytes(header) + struct.pack(f"<{len(code)}I", *code) + table
    return (program.ljust(0x60000, b"\0") + packed).ljust(0x80000, b"\0")


def mega_drive_rom(files, maps, scroll, first_palette=0):
    """Planes A and B of 64x64, for one or two maps. Each write to the VDP is listed at 0x300."""
    data_port, control_port = 0, 4

    def load(command, address, data):
        words = struct.unpack(f">{len(data) // 2}H", data)
        start = [(control_port, command | address & 0x3FFF), (control_port, address >> 14)]
        return start + [(data_port, word) for word in words]

    registers = {0: 4, 1: 4, 2: 0x30, 4: 7, 5: 0x50, 12: 0x81, 13: 0x2C, 15: 2, 16: 0x11}
    writes = [(control_port, 0x8000 | number << 8 | value) for number, value in registers.items()]
    writes += load(0x4000, 0, files["art.tiles"]) + load(0xC000, 0, OTHER_BACKDROP)
    writes += load(0xC000, 32 * first_palette, files["art.palette"])
    for address, name in zip((0xC000, 0xE000), (maps * 2)[:2], strict=True):
        writes += load(0x4000, address, files[name])
    writes += load(0x4000, 0xB000, struct.pack(">hh", -scroll[0], -scroll[0]))
    writes += [(control_port, 0x4000), (control_port, 0x10), *[(data_port, scroll[1])] * 2]
    writes.append((control_port, 0x8144))
    code = [
        "41F8 0300",  #       lea 0x300, a0
        "43F9 00C0 0000",  #  lea VDP, a1
        "3018",  #            next: move.w (a0)+, d0
        "6BFE",  #            end: bmi end
        "3398 0000",  #       move.w (a0)+, (a1, d0.w)
        "60F6",  #            bra next
    ]
    header = struct.pack(">II", 0xFFFE00, 0x200).ljust(0x100, b"\0") + b"SEGA MEGA DRIVE "
    rom = header.ljust(0x200, b" ") + bytes.fromhex(" ".join(code)).ljust(0x100, b"\0")
    return (rom + b"".join(struct.pack(">HH", *each) for each in writes)).ljust(0x20000, b"\xff")


class _Game(ctypes.Structure):
    _fields_ = (
        ("path", ctypes.c_char_p),
        ("data", ctypes.c_char_p),
        ("size", ctypes.c_size_t),
        ("meta", ctypes.c_char_p),
    )


CORES = {"snes": "bsnes_mercury_performance", "gba": "mgba", "gbc": "mgba"}
_BUTTONS = {"up": 4, "down": 5, "left": 6, "right": 7}


def run(target, folder, rom):
    """The screen after some frames."""
    (path := folder / f"art.{target}").write_bytes(rom)
    if target == "md":
        return _run_mednafen(path)
    with libretro(target, path) as play:
        return play(20)


def _run_mednafen(rom, frame=8):
    """Debian has no libretro core for the Mega Drive, so this records a film of PNG frames."""
    if not (program := shutil.which("mednafen") or shutil.which("/usr/games/mednafen")):
        pytest.skip("mednafen is not installed")
    film, frames = rom.with_suffix(".mov"), []
    options = "-sound 0 -video.driver softfb -md.xscale 1 -md.yscale 1 -qtrecord.vcodec png"
    command = [program, *options.split(), "-qtrecord", film, rom]
    env = os.environ | {"MEDNAFEN_HOME": str(rom.parent), "SDL_VIDEODRIVER": "dummy"}
    signature, deadline = b"\x89PNG", time.monotonic() + 60
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL) as emulator:
        try:
            while len(frames) < frame + 2:
                assert emulator.poll() is None, "mednafen stopped"
                assert time.monotonic() < deadline, "mednafen records nothing"
                time.sleep(0.05)
                frames = film.read_bytes().split(signature) if film.exists() else []
        finally:
            emulator.kill()
    picture = PIL.Image.open(io.BytesIO(signature + frames[frame]))
    return np.asarray(picture.resize((320, 224), PIL.Image.Resampling.NEAREST)) >> 5


@contextmanager
def libretro(target, path):
    """Gives `play(frames, *buttons)`, which returns the screen at the machine's bits a channel.

    A core is in the system's folder, or in the one that LIBRETRO_DIRECTORY names.
    """
    name, folders = f"{CORES[target]}_libretro.so", Path("/usr/lib").glob("*/libretro")
    folders = [*map(Path, filter(None, [os.environ.get("LIBRETRO_DIRECTORY")])), *folders]
    if not (cores := [folder / name for folder in folders if (folder / name).exists()]):
        pytest.skip(f"the libretro core {CORES[target]} is not installed")
    core, pointer, size = ctypes.CDLL(cores[0]), ctypes.c_void_p, ctypes.c_size_t
    set_pixel_format, number, last, held = 10, ctypes.c_uint, [], set()

    def keep(data, width, height, pitch):
        if data:
            last[:] = ctypes.string_at(data, height * pitch), width, height

    def play(frames, *buttons):
        held.clear()
        held.update(_BUTTONS[button] for button in buttons)
        for _ in range(frames):
            core.retro_run()
        data, width, height = last
        word, shifts = ("<u4", [19, 11, 3]) if target == "snes" else ("<u2", [11, 6, 0])
        return np.frombuffer(data, word).reshape(height, -1)[:, :width, None] >> shifts & 31

    callbacks = {
        "environment": ctypes.CFUNCTYPE(ctypes.c_bool, number, pointer)(
            lambda command, _: command == set_pixel_format
        ),
        "video_refresh": ctypes.CFUNCTYPE(None, pointer, number, number, size)(keep),
        "audio_sample": ctypes.CFUNCTYPE(None)(lambda: None),
        "audio_sample_batch": ctypes.CFUNCTYPE(size, pointer, size)(lambda _, count: count),
        "input_poll": ctypes.CFUNCTYPE(None)(lambda: None),
        "input_state": ctypes.CFUNCTYPE(ctypes.c_int16, *[number] * 4)(
            lambda port, _device, _index, button: not port and button in held
        ),
    }
    for each, callback in callbacks.items():
        getattr(core, f"retro_set_{each}")(callback)
    rom = path.read_bytes()
    core.retro_init()
    assert core.retro_load_game(ctypes.byref(_Game(bytes(path), rom, len(rom)))) & 1
    try:
        yield play
    finally:
        core.retro_unload_game()
        core.retro_deinit()
