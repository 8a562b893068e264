"""Files of palettes and tiles that an export starts from."""

import math
import re
from pathlib import Path

import numpy as np

from tilewright.errors import NOWHERE, MapError, Place, quoted
from tilewright.formats.aseprite import SUFFIXES, AsepriteFile
from tilewright.formats.console import decoding, encoding
from tilewright.formats.console.compression import unpacked
from tilewright.formats.console.encoding import Codes
from tilewright.formats.console.machines import Machine
from tilewright.formats.console.manifest import SUFFIX
from tilewright.formats.console.stored import parse_manifest
from tilewright.formats.files import Files
from tilewright.formats.images import ImageFile, is_picture
from tilewright.model.images import Pixels

_MOST_SWATCHES = 256
_BOM = b"\xef\xbb\xbf"
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f\x7f]")
_LINE_BREAK = re.compile(rb"[ -~]{4}\r?\n")
_DECIMAL = re.compile(r"(\d{1,3})\s+(\d{1,3})\s+(\d{1,3})(?:\s.*)?", re.ASCII)
_HEX = re.compile(r"#?([0-9a-f]{2})([0-9a-f]{2})([0-9a-f]{2})", re.IGNORECASE)


def read_palette(machine: Machine, path: Path, files: Files) -> Codes:
    """The machine's words for a file's colours, in order. There is at least one."""
    if is_picture(path):
        kind = AsepriteFile if path.suffix.lower() in SUFFIXES else ImageFile
        return encoding.color_codes(machine, _colors_in(kind(path, files, NOWHERE)))
    data, place = _unpacked_file(path, files, "palette"), Place(path)
    is_utf16 = data.startswith((b"\xff\xfe", b"\xfe\xff")) and _is_text(data.replace(b"\0", b""))
    if is_utf16 or (colors := _listed_colors(data.removeprefix(_BOM), path)) is None:
        if is_utf16 or data.startswith(b"RIFF") or _is_text(data):
            what = "UTF-16 text" if is_utf16 else "text" if _is_text(data) else "a RIFF palette"
            cause = f"this is {what}, and neither the machine's own bytes nor a known palette"
            remedy = "Give a .palette file, a PNG, or a GIMP, JASC or .hex palette in UTF-8."
            raise MapError(place, cause, remedy)
        return palette_words(machine, data, place)
    if not colors:
        raise MapError(place, "the palette has no colours", "Save it again.")
    return encoding.color_codes(machine, colors)


def read_tiles(path: Path, files: Files) -> bytes:
    """A file of tiles as a machine's own bytes."""
    data = _unpacked_file(path, files, "tiles")
    if is_picture(path) or _is_text(data):
        cause = "a tileset to reuse is the machine's own bytes, such as a .tiles file"
        raise MapError(Place(path), cause, "Export this first, or use --extend with a .console.")
    return data


def palette_words(machine: Machine, data: bytes, place: Place = NOWHERE) -> Codes:
    """The colours in a machine's own bytes, of which the last palette may be short."""
    decoding.count_in(data, 1 if machine.grey else 2, "the palette data", place)
    if machine.grey:
        return encoding.decode_palettes(machine, data).ravel()
    return np.frombuffer(data, machine.word_type).astype(np.uint16)


def _unpacked_file(path: Path, files: Files, kind: str) -> bytes:
    """A file's bytes, unpacked if the export that it belongs to compressed them."""
    data = files.read(path, kind)
    if path.suffix == f".{kind}" and (beside := path.with_suffix(SUFFIX)).is_file():
        manifest = parse_manifest(files.read(beside, "map"), Place(beside))
        return unpacked(data, Place(path)) if kind in manifest.compressed else data
    return data


def _is_text(data: bytes) -> bool:
    """Real tiles and colours all but never spell lines of text."""
    return not _CONTROL.search(data) and bool(_LINE_BREAK.search(data))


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
