"""The files in a folder that an earlier export wrote, and that the next may replace or remove.

Each is known by its contents, or by those of a listing or manifest beside it. Only a Spectrum's
screens and tape say nothing of themselves, so an export notes their checksums in a hidden file.
"""

import io
import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from tilewright.consoles.listings import Listing, arrays_in, distinct_names, is_listing
from tilewright.formats import packed
from tilewright.formats.console import manifest

MARK_COLOR = 255, 0, 64, 255
"""Of the frames round the cells at fault, in a picture of problems."""

_BINARY = re.compile(
    r"tiles|palette|solid|blocks|collision|behaviour|animations|(\w+\.)?(map|attributes|blockmap)"
)
_SPECTRUM = re.compile(r"asm|tap|(\w+\.)?scr")
_LISTINGS = ".h", ".c", ".inc", "_data.as"
_LARGEST = 2**28


class _Record(msgspec.Struct):
    format: int
    checksums: dict[str, int]


def spectrum_record(name: str, files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The hidden file for an export's screens and tape, if it has any."""
    noted = (file for file in files if _SPECTRUM.fullmatch(file, len(name) + 1))
    checksums = {file: _checksum(files[file]) for file in noted}
    return {_record_name(name): msgspec.json.encode(_Record(1, checksums))} if checksums else {}


def problems_name(name: str) -> str:
    return f"{name}.problems.png"


class PreviousExport:
    """What an export of one name left in a folder."""

    def __init__(self, folder: Path, name: str) -> None:
        self.folder, self._name = folder, name
        self.files = {*self._binaries(), *self._spectrum_files()}
        """Their names, but for listings and packed files, which are whole by themselves."""
        if _is_marked_picture(self._read(problems_name(name))):
            self.files.add(problems_name(name))
        self._listings = [
            each for each in (name + end for end in _LISTINGS) if self._is_whole(each)
        ]

    def may_replace(self, file: str, data: bytes) -> bool:
        return file in self.files or self._is_whole(file) or self._read(file) == data

    def outdated_by(self, files: Mapping[str, bytes]) -> list[str]:
        """The earlier files that a new export makes stale.

        A packed file shares no data with a machine's files, so the two may stand together.
        """
        if any(file.endswith(packed.SUFFIX) for file in files):
            return sorted(self.files & {problems_name(self._name)})
        return sorted({*self.files, *self._listings} - files.keys())

    def _is_whole(self, file: str) -> bool:
        data = self._read(file)
        return data.startswith(packed.MAGIC) if file.endswith(packed.SUFFIX) else is_listing(data)

    def _binaries(self) -> Iterator[str]:
        """Those that hold what a listing holds or, if no listing is left, that a manifest names."""
        name = self._name
        listings = [self._read(name + end) for end in _LISTINGS]
        arrays = {data for listing in listings for data in arrays_in(listing)}
        for file in self._named(_BINARY):
            # `town.night.map` may be a copy, or another export's, with the bytes of `town.map`.
            plane = file.removeprefix(f"{name}.").rpartition(".")[0]
            constant = Listing(name).symbol(f"{plane} columns").upper().encode()
            is_listed = not plane or any(constant in listing for listing in listings)
            if is_listed and self._read(file) in arrays:
                yield file
        with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
            file = f"{name}{manifest.SUFFIX}"
            old = msgspec.json.decode(self._read(file), type=manifest.Manifest)
            if old.name == name:
                yield file
                yield from () if arrays else set(old.files()) & set(self._named(_BINARY))

    def _spectrum_files(self) -> Iterator[str]:
        record, found = _record_name(self._name), self._named(_SPECTRUM)
        try:
            checksums = msgspec.json.decode(self._read(record), type=_Record).checksums
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            yield from self._game_files().intersection(found)
        else:
            yield record
            yield from (f for f in found if checksums.get(f) == _checksum(self._read(f)))

    def _game_files(self) -> set[str]:
        """With no record, a game's source tells what was written with it."""
        source = self._read(f"{self._name}.asm").decode("latin-1")
        rooms = re.findall(r"^room_\d+: ; (\w*)", source, re.MULTILINE)
        kinds = ["asm", "tap", "scr", *(f"{room}.scr" for room in distinct_names(rooms, "room"))]
        return {f"{self._name}.{kind}" for kind in kinds if "; ---- The game ----" in source}

    def _named(self, kinds: re.Pattern[str]) -> list[str]:
        start = f"{self._name}."
        names = [path.name for path in self.folder.glob("*")]
        return [
            each for each in names if each.startswith(start) and kinds.fullmatch(each, len(start))
        ]

    def _read(self, file: str) -> bytes:
        """Nothing, for what is not a readable file of a likely size."""
        with suppress(OSError):
            if (path := self.folder / file).is_file() and path.stat().st_size <= _LARGEST:
                return path.read_bytes()
        return b""


def _record_name(name: str) -> str:
    return f".{name}.checksums"


def _checksum(data: bytes) -> int:
    return zlib.crc32(data.replace(b"\r\n", b"\n"))  # Git may have changed a source's line ends.


def _is_marked_picture(data: bytes) -> bool:
    if not data:
        return False
    import PIL.Image

    with suppress(OSError, ValueError, SyntaxError, PIL.Image.DecompressionBombError):
        colors = PIL.Image.open(io.BytesIO(data), formats=["PNG"]).getcolors(2**20) or []
        return any(color == MARK_COLOR for _, color in colors)
    return False
