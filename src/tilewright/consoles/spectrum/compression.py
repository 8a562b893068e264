"""A room's 768 glyph numbers, packed. `unpack` in player.asm is the other half.

A count and that many glyph numbers come first. Bits follow, highest first, as pairs of a symbol
and a length. A symbol has as many bits as the count has: it picks a glyph from the list to repeat
or, if it equals the count, copies from the row above. A length is an Elias gamma code.
"""

from collections.abc import Sequence

from tilewright.formats.spectrum import COLUMNS


def packed_room(cells: Sequence[int]) -> bytes:
    glyphs, end = sorted(set(cells)), len(cells)
    width = len(glyphs).bit_length()
    # From each cell to the end: the fewest bits, and the symbol and length that begin them.
    best = [(0, 0, 0)] * (end + 1)
    run = copy = 0
    for at in reversed(range(end)):
        run = run + 1 if at + 1 < end and cells[at] == cells[at + 1] else 1
        copy = copy + 1 if at >= COLUMNS and cells[at] == cells[at - COLUMNS] else 0
        symbol, longest = (glyphs.index(cells[at]), run) if run >= copy else (len(glyphs), copy)
        # Of the lengths whose codes are the same size, only the longest is tried.
        lengths = (min((2 << size) - 1, longest) for size in range(longest.bit_length()))
        best[at] = min((width + len(_gamma(n)) + best[at + n][0], symbol, n) for n in lengths)
    bits, at = "", 0
    while at < end:
        _, symbol, length = best[at]
        bits, at = f"{bits}{symbol:0{width}b}{_gamma(length)}", at + length
    bits += "0" * (-len(bits) % 8)
    return bytes([len(glyphs), *glyphs]) + int(bits, 2).to_bytes(len(bits) // 8)


def _gamma(number: int) -> str:
    return f"{number:0{2 * number.bit_length() - 1}b}"
