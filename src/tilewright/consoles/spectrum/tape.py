"""A `.tap` file: the blocks that the ROM would save for a BASIC loader and its machine code."""

import struct
from functools import reduce
from operator import xor

_PROGRAM, _BYTES = 0, 3
_HEADER_FLAG, _DATA_FLAG = 0x00, 0xFF
_CLEAR, _LOAD, _CODE, _RANDOMIZE, _USR = b"\xfd", b"\xef", b"\xaf", b"\xf9", b"\xc0"
_LINE_NUMBER = 10
_UNUSED = 0x8000


def tape_bytes(name: str, code: bytes, address: int) -> bytes:
    """A tape of a BASIC loader and some machine code.

    `LOAD ""` runs `CLEAR address-1: LOAD "" CODE: RANDOMIZE USR address`.
    """
    statements = (
        _CLEAR + _number(address - 1),
        _LOAD + b'""' + _CODE,
        _RANDOMIZE + _USR + _number(address),
    )
    line = b":".join(statements) + b"\r"
    basic = _LINE_NUMBER.to_bytes(2, "big") + len(line).to_bytes(2, "little") + line
    loader = _file(_PROGRAM, name, basic, _LINE_NUMBER, len(basic))
    return loader + _file(_BYTES, name, code, address, _UNUSED)


def _number(value: int) -> bytes:
    """The digits, which are only for listing, and then the value that BASIC uses."""
    return b"%d\x0e" % value + struct.pack("<2xHx", value)


def _file(kind: int, name: str, data: bytes, first: int, second: int) -> bytes:
    # Other codes would be obeyed, or spelt out as keywords, when the ROM prints the name.
    title = bytes(ord(c) if " " <= c <= "~" else ord("_") for c in name[:10].ljust(10))
    header = struct.pack("<B10sHHH", kind, title, len(data), first, second)
    return _block(_HEADER_FLAG, header) + _block(_DATA_FLAG, data)


def _block(flag: int, data: bytes) -> bytes:
    return struct.pack("<HB", len(data) + 2, flag) + data + bytes([reduce(xor, data, flag)])
