"""C headers and sources, and assembler includes. None refers to another file, or to a path."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from numpy.typing import NDArray

_NOTICE = "Written by tilewright export. Changes are lost at the next export."
_BYTES_A_LINE = 16


class Assembler(NamedTuple):
    """The formats of an assembler's lines."""

    comment: str
    constant: str
    data: str
    number: str
    align: str = ""
    export: str = ""
    """What makes a label visible to other object files."""
    label: str = "{}"
    """A label's name, given its name in C."""


CA65 = Assembler("; {}", "{} = {}", "    .byte {}", "${:02X}", export="    .export {}")
WLA_DX = Assembler("; {}", ".DEFINE {} {}", "    .db {}", "${:02X}")
SDAS = Assembler("; {}", "{} = {}", "    .db {}", "0x{:02X}", export="    .globl {}", label="_{}")
RGBASM = Assembler("; {}", "DEF {} EQU {}", "    db {}", "${:02X}", export="    EXPORT {}")
GNU_AS = Assembler(
    "/* {} */", ".equ {}, {}", "    .byte {}", "0x{:02X}", "    .balign 4", "    .global {}"
)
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
    symbols: dict[str, str] = field(default_factory=dict)
    """Whole symbols for some names, where a toolchain has its own. `NAME end` is an array's end."""
    long_type: str = "unsigned int"
    """C's type of 32 bits."""
    aligned: bool = False
    """Whether every C array must start on four bytes."""

    def symbol(self, name: str) -> str:
        if name in self.symbols:
            return self.symbols[name]
        symbol = identifier(f"{self.prefix}_{name}")
        return symbol if symbol[:1].isalpha() else f"map_{symbol}"

    def definitions(self) -> dict[str, int]:
        """The constants, and each array's size in bytes, by symbol."""
        sizes = {f"{name} bytes": array.nbytes for name, array in self.arrays.items()}
        return {self.symbol(name).upper(): n for name, n in (self.constants | sizes).items()}

    def declarator(self, name: str) -> str:
        """An array or a table of texts, as C declares it."""
        if name in self.texts:
            return f"const char *const {self.symbol(name)}[{len(self.texts[name])}]"
        array = self.arrays[name]
        unit = {1: "unsigned char", 2: "unsigned short", 4: self.long_type}[array.itemsize]
        return f"const {unit} {self.symbol(name)}[{array.size}]"

    @property
    def size(self) -> int:
        """The bytes of the arrays, and of the texts with two-byte pointers."""
        texts = [text.encode(errors="replace") for each in self.texts.values() for text in each]
        return sum(each.nbytes for each in self.arrays.values()) + sum(len(t) + 3 for t in texts)


def identifier(name: str) -> str:
    """Lower-case ASCII letters and digits, joined by single underscores. It may be empty."""
    return "_".join(re.findall(r"[a-z0-9]+", name.lower()))


def distinct_names(names: Iterable[str], fallback: str, apart: Sequence[str] = ()) -> list[str]:
    """Identifiers that suit both files and symbols. A repeat gets a number.

    So does one that is another with an ending from `apart`, or the other way round.
    """
    taken: dict[str, None] = {}
    for name in names:
        chosen = stem = identifier(name)[:64] or fallback
        number = 1
        while chosen in taken or any(
            chosen + end in taken or chosen.removesuffix(end) in taken for end in apart
        ):
            chosen = f"{stem}_{(number := number + 1)}"
        taken[chosen] = None
    return list(taken)


def c_header(
    listing: Listing, more: Sequence[str] = (), declarations: Sequence[str] | None = None
) -> bytes:
    """A C89 header of constants and `declarations`, by default the arrays', and `more` lines.

    It includes nothing, as some consoles' libraries clash with `stdint.h`.
    """
    guard = listing.symbol("export_h").upper()
    lines = [f"/* {_NOTICE} */", f"#ifndef {guard}", f"#define {guard}", ""]
    lines += [f"#define {symbol} {value}" for symbol, value in listing.definitions().items()]
    if declarations is None:
        names = *listing.arrays, *listing.texts
        declarations = [f"extern {listing.declarator(name)};" for name in names]
    if declarations:
        opening, closing = (
            ["#ifdef __cplusplus", line, "#endif"] for line in ('extern "C" {', "}")
        )
        lines += ["", *opening, *declarations, *closing]
    return _text([*lines, *([""] if more else []), *more, "", "#endif"])


def c_source(listing: Listing, before: Sequence[str] = (), after: Sequence[str] = ()) -> bytes:
    """The data that `c_header` declares."""
    lines = [f"/* {_NOTICE} */", *before]
    attribute = " __attribute__((aligned(4)))" * listing.aligned
    for name, array in listing.arrays.items():
        size = array.itemsize
        lines += ["", f"{listing.declarator(name)}{attribute} = {{"]
        rows = _rows(array.ravel().tolist(), f"0x{{:0{2 * size}X}}", _BYTES_A_LINE // size)
        lines += [*(f"    {row}," for row in rows), "};"]
    for name, texts in listing.texts.items():
        lines += ["", f"{listing.declarator(name)} = {{"]
        lines += [*(f'    "{_escaped(text)}",' for text in texts), "};"]
    return _text([*lines, *([""] if after else []), *after])


def assembler_include(
    listing: Listing, assembler: Assembler, exported: bool = False, before: Sequence[str] = ()
) -> bytes:
    """An assembler include file.

    Each array has a label and an `_end` label. The file that includes it picks the section, unless
    the lines `before` do.
    """
    lines = [assembler.comment.format(_NOTICE), *before, ""]
    lines += [assembler.constant.format(*each) for each in listing.definitions().items()]
    for name, texts in listing.texts.items():
        notes = (f'{name} {at}: "{_escaped(text)}"' for at, text in enumerate(texts) if text)
        lines += ["", *map(assembler.comment.format, notes)]
    for name, array in listing.arrays.items():
        symbol = listing.symbol(name)
        ends = symbol, listing.symbols.get(f"{name} end", f"{symbol}_end")
        start, end = map(assembler.label.format, ends)
        export = assembler.export.format(f"{start}, {end}") * exported
        rows = _rows(list(array.tobytes()), assembler.number, _BYTES_A_LINE)
        lines += ["", *filter(None, [export, assembler.align]), f"{start}:"]
        lines += [*map(assembler.data.format, rows), f"{end}:"]
    return _text([*lines, *filter(None, [assembler.align])])


def is_listing(data: bytes) -> bool:
    """Whether a file is a header, a source or an include of ours."""
    return _NOTICE.encode() in data[: len(_NOTICE) + 8]


def arrays_in(listing: bytes) -> Iterator[bytes]:
    """The bytes of each array in a listing of ours, in either byte order."""
    for block in re.split(rb"\n\r?\n", listing) if is_listing(listing) else ():
        numbers = re.findall(rb"[ ,](?:0x|\$)((?:[0-9A-F]{2})+)\b", block)
        if numbers:
            yield bytes.fromhex(b"".join(numbers).decode())
            yield bytes.fromhex(b"".join(reversed(numbers)).decode())[::-1]


def _text(lines: list[str]) -> bytes:
    return "\n".join([*lines, ""]).encode("ascii")


def _rows(values: list[int], number: str, length: int) -> Iterator[str]:
    # No spaces: in Motorola syntax, a space starts the comment.
    texts = {value: number.format(value) for value in set(values)}
    for start in range(0, len(values), length):
        yield ",".join(map(texts.__getitem__, values[start : start + length]))


def _escaped(text: str) -> str:
    """UTF-8, with octal for whatever could end a string or a comment, or start a trigraph."""
    data = text.encode(errors="replace")
    return "".join(chr(b) if 32 <= b < 127 and b not in b'"\\?*' else f"\\{b:03o}" for b in data)
