"""Files of colours: a machine's own bytes, a picture, or a paint program's palette."""

import math
import re
from pathlib import Path

import numpy as np

from tilewright.errors import NOWHERE, MapError, Place, quoted
from tilewright.formats.console import decoding, encoding
from tilewright.formats.console.encoding import Codes
from tilewright.formats.console.machines import Machine
from tilewright.formats.files import Files
from tilewright.formats.images import ImageFile, is_picture
from tilewright.model.images import Pixels

_MOST_SWATCHES = 256
_BOM = b"\xef\xbb\xbf"
_UNREADABLE = (
    b"RIFF",
    *(
        f"\ufeff{title}".encode(codec)
        for title in ("GIMP", "JASC")
        for codec in ("utf-16le", "utf-16be")
    ),
)
_DECIMAL = re.compile(r"(\d{1,3})\s+(\d{1,3})\s+(\d{1,3})(?:\s.*)?", re.ASCII)
_HEX = re.compile(r"#?([0-9a-f]{2})([0-9a-f]{2})([0-9a-f]{2})", re.IGNORECASE)


def read_palette(machine: Machine, path: Path, files: Files) -> Codes:
    """The machine's words for a file's colours, in order. There is at least one."""
    if is_picture(path):
        return encoding.color_codes(machine, _colors_in(ImageFile(path, files, NOWHERE)))
    data, place = files.read(path, "palette"), Place(path)
    if data.startswith(_UNREADABLE):
        cause = "this is a RIFF palette or UTF-16 text, and not the machine's own bytes"
        raise MapError(place, cause, "Save it as a PNG, or as a GIMP or JASC palette in UTF-8.")
    if (colors := _listed_colors(data.removeprefix(_BOM), path)) is None:
        return palette_words(machine, data, place)
    if not colors:
        raise MapError(place, "the palette has no colours", "Save it again.")
    return encoding.color_codes(machine, colors)


def palette_words(machine: Machine, data: bytes, place: Place = NOWHERE) -> Codes:
    """The colours in a machine's own bytes, of which the last palette may be short."""
    decoding.count_in(data, 1 if machine.grey else 2, "the palette data", place)
    if machine.grey:
        return encoding.decode_palettes(machine, data).ravel()
    return np.frombuffer(data, machine.word_type).astype(np.uint16)


def _colors_in(image: ImageFile) -> Pixels:
    """An indexed picture's palette, or else the picture's square swatches in reading order."""
    if indexed := image._indexed():
        return indexed[1]
    pixels = image.pixels
    across, down = (np.diff(pixels, axis=axis).any(axis=(1 - axis, 2)) for axis in (1, 0))
    side = math.gcd(*image.size, *np.flatnonzero(across) + 1, *np.flatnonzero(down) + 1)
    colors = pixels[::side, ::side].reshape(-1, 4)
    if len(colors) > _MOST_SWATCHES:
        cause = f"the picture is not indexed, nor up to {_MOST_SWATCHES} square swatches"
        raise MapError(Place(image.path), cause, "Save it in indexed colour.")
    return colors


def _listed_colors(data: bytes, path: Path) -> list[list[int]] | None:
    """Those of a GIMP, JASC, `.hex` or `.act` palette. `None` for any other file."""
    if path.suffix.lower() == ".act":
        count = int.from_bytes(data[768:770]) or 256
        return [list(data[at : at + 3]) for at in range(0, min(3 * count, 768, len(data) - 2), 3)]
    numbered = enumerate((line.strip().decode("latin-1") for line in data.splitlines()), 1)
    lines = [(number, line) for number, line in numbered if line]
    title, pattern, base = lines[0][1] if lines else "", _DECIMAL, 10
    if title == "JASC-PAL":
        lines = lines[3:]  # After its version and its count.
    elif title == "GIMP Palette" or path.suffix.lower() == ".gpl":
        lines = [(at, line) for at, line in lines if not re.match(r"GIMP Palette|#|\w+:", line)]
    elif path.suffix.lower() == ".hex":
        pattern, base = _HEX, 16
    else:
        return None
    colors = []
    for number, line in lines:
        match = pattern.fullmatch(line)
        if match and max(color := [int(each, base) for each in match.groups()]) <= 255:
            colors.append(color)
        else:
            cause = f"{quoted(line)} is not a colour"
            raise MapError(Place(path, number), cause, "Give red, green and blue, each a byte.")
    return colors
