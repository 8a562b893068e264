"""A Z80 assembler, so that users need none. It reads what pasmo and sjasmplus have in common.

It has labels, `equ`, `org`, `db`, `dw`, sums of numbers and names, and the common instructions
that use neither IX nor IY.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cache

_REGISTERS = "b", "c", "d", "e", "h", "l", "(hl)", "a"
_PAIRS = "bc", "de", "hl", "sp"
_CONDITIONS = "nz", "z", "nc", "c", "po", "pe", "p", "m"
_ARITHMETIC = "add a,", "adc a,", "sub ", "sbc a,", "and ", "xor ", "or ", "cp "
_SHIFTS = "rlc", "rrc", "rl", "rr", "sla", "sra", None, "srl"
_NAMED = {*_REGISTERS, *_PAIRS, *_CONDITIONS, "af", "i", "(bc)", "(de)", "(sp)", "(c)"}
# In a form, `n` is a number. In its code, N is a byte, W a word and E a relative jump.
_ONE_OFFS = """
    nop=00; halt=76; di=F3; ei=FB; ret=C9; reti=ED 4D; exx=D9; ex de,hl=EB; ex (sp),hl=E3;
    rlca=07; rrca=0F; rla=17; rra=1F; cpl=2F; scf=37; ccf=3F; neg=ED 44; ldir=ED B0; lddr=ED B8;
    im 1=ED 56; im 2=ED 5E; ld i,a=ED 47; in a,(n)=DB N; out (n),a=D3 N; ld sp,hl=F9;
    jp n=C3 W; jp (hl)=E9; call n=CD W; jr n=18 E; djnz n=10 E;
    ld a,(bc)=0A; ld a,(de)=1A; ld (bc),a=02; ld (de),a=12; ld a,(n)=3A W; ld (n),a=32 W;
    ld hl,(n)=2A W; ld (n),hl=22 W
"""
_LINE = re.compile(r"(?:(\w+):|(\w+)\s+(?=equ\b))?\s*(\w*)\s*([^;]*)")
_TERM = re.compile(r"([+-]?)\s*(\$?\w+)")


@cache
def forms() -> dict[str, str]:
    """The code of each instruction."""
    table = dict(each.strip().split("=") for each in _ONE_OFFS.split(";"))

    def add(form: str, opcode: int, code: str = "{}") -> None:
        table.setdefault(form, code.format(f"{opcode:02X}"))

    for y, register in enumerate(_REGISTERS):
        add(f"inc {register}", 0x04 | y << 3)
        add(f"dec {register}", 0x05 | y << 3)
        add(f"ld {register},n", 0x06 | y << 3, "{} N")
        add(f"{_ARITHMETIC[y]}n", 0xC6 | y << 3, "{} N")
        add(f"ret {_CONDITIONS[y]}", 0xC0 | y << 3)
        add(f"jp {_CONDITIONS[y]},n", 0xC2 | y << 3, "{} W")
        add(f"call {_CONDITIONS[y]},n", 0xC4 | y << 3, "{} W")
        for z, source in enumerate(_REGISTERS):
            if not register == source == "(hl)":
                add(f"ld {register},{source}", 0x40 | y << 3 | z)
            add(f"{_ARITHMETIC[y]}{source}", 0x80 | y << 3 | z)
            for x, name in enumerate((_SHIFTS[y], "bit", "res", "set")):
                if name:
                    add(f"{name} {f'{y},' if x else ''}{source}", x << 6 | y << 3 | z, "CB {}")
    for p, pair in enumerate(_PAIRS):
        add(f"ld {pair},n", 0x01 | p << 4, "{} W")
        add(f"inc {pair}", 0x03 | p << 4)
        add(f"dec {pair}", 0x0B | p << 4)
        add(f"add hl,{pair}", 0x09 | p << 4)
        add(f"sbc hl,{pair}", 0x42 | p << 4, "ED {}")
        add(f"adc hl,{pair}", 0x4A | p << 4, "ED {}")
        add(f"ld (n),{pair}", 0x43 | p << 4, "ED {} W")
        add(f"ld {pair},(n)", 0x4B | p << 4, "ED {} W")
        add(f"pop {pair.replace('sp', 'af')}", 0xC1 | p << 4)
        add(f"push {pair.replace('sp', 'af')}", 0xC5 | p << 4)
        add(f"jr {_CONDITIONS[p]},n", 0x20 | p << 3, "{} E")
    return table


class Assembly:
    """An assembled program, from its one `org` on. A mistake raises `ValueError`."""

    def __init__(self, source: str) -> None:
        self.symbols: dict[str, int] = {}
        self.size = self._origin = 0
        self._parts: list[tuple[int, str, str, str]] = []  # Address, kind, expression and line.
        for line in source.splitlines():
            self._read(line)

    def code(self) -> bytes:
        return b"".join(_bytes(*part, self.symbols) for part in self._parts)

    def _read(self, line: str) -> None:
        match = _LINE.match(line)
        assert match is not None
        label, constant, mnemonic, rest = match.groups()
        if (name := label or constant) in self.symbols:
            raise ValueError(f"{name} is defined twice: {line}")
        if name:
            here = self._origin + self.size
            self.symbols[name] = _value(rest, self.symbols, line) if constant else here
        if mnemonic == "org":
            self._origin = _value(rest, self.symbols, line)
        elif mnemonic not in ("", "equ"):
            for kind, expression in _parts(mnemonic, [each.strip() for each in rest.split(",")]):
                self._parts.append((self._origin + self.size, kind, expression, line))
                self.size += 2 if kind == "W" else 1


def _parts(mnemonic: str, operands: list[str]) -> Iterator[tuple[str, str]]:
    if mnemonic in ("db", "dw"):
        yield from (("N" if mnemonic == "db" else "W", each) for each in operands)
        return
    expression, shapes = "", []
    for each in filter(None, operands):
        literal = each in _NAMED or (mnemonic in ("bit", "res", "set", "im") and each.isdigit())
        expression = expression if literal else each.strip("()")
        shapes.append(each if literal else "(n)" if each.startswith("(") else "n")
    if (code := forms().get(f"{mnemonic} {','.join(shapes)}".strip())) is None:
        raise ValueError(f"there is no instruction {mnemonic} {','.join(operands)}")
    for part in code.split():
        yield (part, expression) if part in ("N", "W", "E") else ("N", f"${part}")


def _bytes(address: int, kind: str, text: str, line: str, symbols: Mapping[str, int]) -> bytes:
    value, size = _value(text, symbols, line), 2 if kind == "W" else 1
    value -= (address + 1) * (kind == "E")
    try:
        return value.to_bytes(size, "little", signed=value < 0 or kind == "E")
    except OverflowError:
        raise ValueError(f"{value} is out of range: {line}") from None


def _value(text: str, symbols: Mapping[str, int], line: str) -> int:
    total = 0
    if _TERM.sub("", text).strip() or not text:
        raise ValueError(f"{text!r} is not a sum: {line}")
    for sign, term in _TERM.findall(text):
        if term[0] == "$" or term.isdigit():
            value = int(term[1:], 16) if term[0] == "$" else int(term)
        elif (value := symbols.get(term, -1)) < 0:
            raise ValueError(f"{term} is not defined: {line}")
        total += -value if sign == "-" else value
    return total
