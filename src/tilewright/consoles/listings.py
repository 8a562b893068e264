"""C headers and assembler includes. Each holds its data, so it depends on no path."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from numpy.typing import NDArray

_NOTICE = "Written by tilewright export. Changes are lost at the next export."
_C_TYPES = {1: "unsigned char", 2: "unsigned short", 4: "unsigned int"}
_BYTES_A_LINE = 16


class Assembler(NamedTuple):
    """The formats of an assembler's lines."""

    comment: str
    constant: str
    data: str
    number: str
    align: str = ""


CA65 = Assembler("; {}", "{} = {}", "    .byte {}", "${:02X}")
RGBASM = Assembler("; {}", "DEF {} EQU {}", "    db {}", "${:02X}")
GNU_AS = Assembler("/* {} */", ".equ {}, {}", "    .byte {}", "0x{:02X}", "    .balign 4")
MOTOROLA = Assembler("; {}", "{} equ {}", "    dc.b {}", "${:02X}", "    even")
Z80 = Assembler("; {}", "{} equ {}", "    db {}", "${:02X}")


@dataclass
class Listing:
    """Things to name in generated source. Each name comes after the prefix, made an identifier."""

    prefix: str
    constants: dict[str, int] = field(default_factory=dict)
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)
    """Unsigned integers, in the machine's byte order."""
    texts: dict[str, list[str]] = field(default_factory=dict)
    """Tables of strings: arrays in C, and comments for an assembler."""

    def symbol(self, name: str) -> str:
        symbol = identifier(f"{self.prefix}_{name}")
        return symbol if symbol[0].isalpha() else f"map_{symbol}"


def identifier(name: str) -> str:
    """Lower-case ASCII letters and digits, joined by single underscores. It may be empty."""
    return "_".join(re.findall(r"[a-z0-9]+", name.lower()))


def distinct_names(names: Iterable[str], fallback: str) -> list[str]:
    """Identifiers that suit both files and symbols. A repeat gets a number."""
    taken: dict[str, None] = {}
    for name in names:
        chosen = stem = identifier(name)[:64] or fallback
        number = 1
        while chosen in taken:
            chosen = f"{stem}_{(number := number + 1)}"
        taken[chosen] = None
    return list(taken)


def c_header(listing: Listing) -> bytes:
    """A C89 header. It includes nothing, as some consoles' libraries clash with `stdint.h`."""
    guard = listing.symbol("export_h").upper()
    lines = [f"/* {_NOTICE} */", f"#ifndef {guard}", f"#define {guard}", ""]
    for name, value in listing.constants.items():
        lines.append(f"#define {listing.symbol(name).upper()} {value}")
    for name, array in listing.arrays.items():
        size = array.itemsize
        lines += ["", f"static const {_C_TYPES[size]} {listing.symbol(name)}[{array.size}] = {{"]
        rows = _rows(array.ravel().tolist(), f"0x{{:0{2 * size}X}}", _BYTES_A_LINE // size)
        lines += [*(f"    {row}," for row in rows), "};"]
    for name, texts in listing.texts.items():
        lines += ["", f"static const char *const {listing.symbol(name)}[{len(texts)}] = {{"]
        lines += [*(f'    "{_escaped(text)}",' for text in texts), "};"]
    return "\n".join([*lines, "", "#endif", ""]).encode("ascii")


def assembler_include(listing: Listing, assembler: Assembler) -> bytes:
    """An assembler include file.

    Each array has a label and an `_end` label. The file that includes it picks the section.
    """
    lines = [assembler.comment.format(_NOTICE), ""]
    for name, value in listing.constants.items():
        lines.append(assembler.constant.format(listing.symbol(name).upper(), value))
    for name, texts in listing.texts.items():
        notes = (f'{name} {at}: "{_escaped(text)}"' for at, text in enumerate(texts) if text)
        lines += ["", *map(assembler.comment.format, notes)]
    for name, array in listing.arrays.items():
        label = listing.symbol(name)
        rows = _rows(list(array.tobytes()), assembler.number, _BYTES_A_LINE)
        lines += ["", *filter(None, [assembler.align]), f"{label}:"]
        lines += [*map(assembler.data.format, rows), f"{label}_end:"]
    return "\n".join([*lines, *filter(None, [assembler.align]), ""]).encode("ascii")


def is_listing(data: bytes) -> bool:
    """Whether a file is a header or an include of ours."""
    return _NOTICE.encode() in data[: len(_NOTICE) + 8]


def arrays_in(listing: bytes) -> Iterator[bytes]:
    """The bytes of each array in a header or an include of ours, in either byte order."""
    for block in re.split(rb"\n\r?\n", listing) if is_listing(listing) else ():
        numbers = re.findall(rb"[ ,](?:0x|\$)((?:[0-9A-F]{2})+)\b", block)
        if words := [bytes.fromhex(number.decode()) for number in numbers]:
            yield b"".join(words)
            yield b"".join(word[::-1] for word in words)


def _rows(values: list[int], number: str, length: int) -> Iterator[str]:
    # No spaces: in Motorola syntax, a space starts the comment.
    for start in range(0, len(values), length):
        yield ",".join(map(number.format, values[start : start + length]))


def _escaped(text: str) -> str:
    """UTF-8, with octal for whatever could end a string or a comment, or start a trigraph."""
    data = text.encode(errors="replace")
    return "".join(chr(b) if 32 <= b < 127 and b not in b'"\\?*' else f"\\{b:03o}" for b in data)
