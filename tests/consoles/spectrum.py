"""A 48K Spectrum with no ROM: it loads a tape's code as the loader says, and has keys."""

import re
import struct
from functools import reduce
from operator import xor

import pytest

# The high byte of each key's port, and its bit.
KEYS = {"O": (0xDF, 2), "P": (0xDF, 1), "Q": (0xFB, 1), "A": (0xFD, 1), "_": (0x7F, 1)}
NAMES = {"O": "left", "P": "right", "Q": "up", "A": "down", "_": "use"}
FRAME_TICKS = 69_888


def blocks_of(tape):
    """Each block's flag and data, once its length and checksum are right."""
    blocks = []
    while tape:
        length = int.from_bytes(tape[:2], "little")
        block, tape = tape[2 : 2 + length], tape[2 + length :]
        assert len(block) == length
        assert reduce(xor, block) == 0
        blocks.append((block[0], block[1:-1]))
    return blocks


class Spectrum:
    def __init__(self, tape):
        z80 = pytest.importorskip("z80")
        (_, _), (_, basic), (_, header), (_, code) = blocks_of(tape)
        self.cpu, self.held, self.ticks = z80.Z80Machine(), "", 0
        # HALT for a ROM, so that any call to it hangs, and rubbish in the rest.
        self._rom = b"\x76" * 0x4000
        self.cpu.set_memory_block(0, self._rom + b"\xa5" * 0xC000)
        self.cpu.set_memory_block(struct.unpack_from("<H", header, 13)[0], code)
        self.cpu.pc = int(re.search(rb"\xf9\xc0(\d+)\x0e", basic)[1])
        self.cpu.set_input_callback(self._keyboard)
        self._run_until_halted()

    def frame(self, keys=""):
        """From one interrupt to the wait for the next."""
        self.held = keys
        assert self.cpu.iff1
        self.cpu.on_handle_active_int()
        self._run_until_halted()

    @property
    def screen(self):
        return bytes(self.cpu.memory[0x4000:0x5B00])

    def word(self, address):
        return int.from_bytes(self.cpu.memory[address : address + 2], "little", signed=True)

    def _run_until_halted(self):
        for slices in range(1, 20_000):
            self.cpu.ticks_to_stop = 1000
            self.cpu.run()
            if self.cpu.halted:
                self.ticks = 1000 * slices
                assert self.cpu.pc > 0x8000
                assert self.cpu.memory[:0x4000] == self._rom
                return
        raise AssertionError("the player never waits for a frame")

    def _keyboard(self, port):
        assert port & 0xFF == 0xFE
        rows = (KEYS[key] for key in self.held)
        return 0xBF & ~sum(bit for row, bit in rows if not port >> 8 & ~row)
