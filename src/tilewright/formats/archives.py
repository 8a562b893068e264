"""Zip archives as read-only folders. Nothing is ever unpacked to disk."""

import io
import stat
import struct
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

Parts = tuple[str, ...]

_ENCRYPTED, _UTF_8_NAME = 0x1, 0x800  # An entry's flags, from PKWARE's APPNOTE, 4.4.4.
_LOCAL_HEADER = struct.Struct("<26xHH")  # It ends with the lengths of two fields that follow it.
_DAMAGE = (zipfile.BadZipFile, NotImplementedError, struct.error, zlib.error, OverflowError)
_DEEPEST = 64


class Archive:
    """The list of an archive's files. Its faults are `ValueError` or `OSError`.

    It keeps no file open, so the archive may be replaced while a game runs.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with zipfile.ZipFile(path) as listing:
                entries = listing.infolist()
        except _DAMAGE as error:
            raise ValueError(f"the zip archive is damaged ({error})") from None
        self._files: dict[Parts, zipfile.ZipInfo] = {}
        self._folders: dict[Parts, set[str]] = defaultdict(set)
        for entry in entries:
            if parts := _parts_of(entry):
                self._files[parts] = entry
                for depth, name in enumerate(parts):
                    self._folders[parts[:depth]].add(name)

    def __iter__(self) -> Iterator[Path]:
        return (self.path.joinpath(*parts) for parts in self._files)

    def __contains__(self, path: Path) -> bool:
        return (parts := self._inner(path)) in self._files or parts in self._folders

    def names_in(self, folder: Path) -> set[str]:
        return self._folders.get(self._inner(folder), set())

    def size_of(self, path: Path) -> int | None:
        """A file's size. `None` for a folder or a link, which is never followed."""
        if path not in self:
            raise FileNotFoundError
        entry = self._files.get(self._inner(path))
        return None if entry is None or stat.S_ISLNK(entry.external_attr >> 16) else entry.file_size

    def read(self, path: Path) -> bytes:
        entry = self._files[self._inner(path)]
        if entry.flag_bits & _ENCRYPTED:
            raise ValueError("it is encrypted")
        # `zipfile` inflates the other methods without a bound.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("its compression is not Deflate, the usual one for a zip")
        try:
            with self.path.open("rb") as stream:
                stream.seek(entry.header_offset)
                stream.seek(sum(_LOCAL_HEADER.unpack(stream.read(_LOCAL_HEADER.size))), io.SEEK_CUR)
                data = stream.read(min(entry.compress_size, self.path.stat().st_size))
            if entry.compress_type == zipfile.ZIP_DEFLATED:
                data = zlib.decompressobj(-zlib.MAX_WBITS).decompress(data, entry.file_size + 1)
        except _DAMAGE as error:
            raise ValueError(f"the zip archive is damaged ({error})") from None
        if len(data) != entry.file_size or zlib.crc32(data) != entry.CRC:
            raise ValueError("the zip archive is damaged (a size or checksum is wrong)")
        return data

    def _inner(self, path: Path) -> Parts:
        return path.parts[len(self.path.parts) :]


def _parts_of(entry: zipfile.ZipInfo) -> Parts:
    """Empty for a folder's own entry, and for a name that would lead out of the archive."""
    name = entry.orig_filename.replace("\\", "/")  # As PowerShell writes them.
    if not entry.flag_bits & _UTF_8_NAME:  # macOS and Linux write UTF-8 without saying so.
        name = name.encode("cp437").decode(errors="replace")
    parts = tuple(part for part in name.split("/") if part != ".")
    return () if {"", ".."}.intersection(parts) or len(parts) > _DEEPEST else parts
