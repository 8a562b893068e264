"""Small files that ask for much by naming one thing many times, and zip archives."""

import io
import json
import struct
import zipfile
import zlib
from collections.abc import Iterator

from tools.stress.editors import (
    DATA,
    LARGE,
    TILESET,
    TMX,
    Case,
    Files,
    edited,
    packed,
    png,
    sheet,
    tmx,
    zeros,
)


def zipped(files: Files, method: int = zipfile.ZIP_DEFLATED) -> bytes:
    with zipfile.ZipFile(stream := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def _two_gibibytes(stated_size: int) -> bytes:
    """An archive with a map of that many zeros."""
    archive = bytearray(zipped({"map.tmx": zeros("zlib", 2047)[2:-4]}, zipfile.ZIP_STORED))
    listed = archive.rindex(b"PK\1\2")
    struct.pack_into("<H", archive, listed + 10, zlib.DEFLATED)
    struct.pack_into("<I", archive, listed + 24, stated_size)
    return bytes(archive)


def cases() -> Iterator[Case]:
    yield from _repeats()
    yield from _archives()


def _repeats() -> Iterator[Case]:
    size = {'width="4" height="3"': 'width="4096" height="4096"'}
    room = edited(size | {DATA: packed(zeros("zstd", 64), "zstd")})
    world = json.dumps({"maps": [{"fileName": "a.tmx", "x": x} for x in range(2000)]})
    yield Case("world_of_huge_rooms", {"map.world": world, "a.tmx": room}, "cells", call="world")
    for name, pattern in (("repeats", "(((a{999}){999}){999})"), ("backtracks", "(a|aa)+b")):
        world = json.dumps({"patterns": [{"regexp": f"{pattern.replace('(', '(?:')}(1)(2)"}]})
        files = {f"{'a' * length}.b12": "" for length in range(20, 60)}
        yield Case(f"world_pattern_{name}", {"map.world": world} | files, "pattern")
    yield Case("overlong_reference", tmx({"tiles.png": "a/" * 100_000}), "path")
    yield Case("folder_as_image", tmx({"tiles.png": "."}), "regular")
    many = TMX.replace("</map>", "<a/>" * 2**23 + "</map>")
    yield Case("zip_of_millions_of_tags", {"pack.zip": zipped({"map.tmx": many})}, "elements")


def _archives() -> Iterator[Case]:
    art = png(sheet())
    whole = zipped(files := {"maps/town.tmx": TMX, "maps/tiles.png": art})
    yield Case("zip", {"pack.zip": whole})
    yield Case("zip_stored", {"PACK.ZIP": zipped(files, zipfile.ZIP_STORED)})
    yield Case("zip_backslashes", {"pack.zip": zipped({"a\\m.tmx": TMX, "a\\TILES.png": art})})
    yield Case("zip_from_macos", {"pack.zip": zipped(files | {"__MACOSX/maps/._town.tmx": "\0"})})
    yield Case("zip_empty_file", {"pack.zip": ""}, "damaged")
    yield Case("zip_truncated", {"pack.zip": whole[:-30]}, "damaged")
    yield Case("zip_corrupt", {"pack.zip": whole[:60] + bytes(9) + whole[69:]}, "damaged")
    yield Case("zip_inflates", {"pack.zip": _two_gibibytes(2047 << 20)}, LARGE)
    yield Case("zip_understates_a_size", {"pack.zip": _two_gibibytes(500)}, "damaged")
    yield Case("zip_bzip2", {"pack.zip": zipped(files, zipfile.ZIP_BZIP2)}, "compression")
    locked = bytearray(whole)
    locked[whole.index(b"PK\1\2") + 8] |= 1
    yield Case("zip_encrypted", {"pack.zip": bytes(locked)}, "encrypted")
    yield Case("zip_in_a_zip", {"pack.zip": zipped({"inner.zip": whole})}, "no_map")
    yield Case("zip_two_maps", {"pack.zip": zipped({"a.tmx": TMX, "b.tmx": TMX})}, "several")
    leaving = {"map.tmx": edited({"tiles.png": "../tiles.png"}), "../tiles.png": art}
    yield Case("zip_refers_outside", {"pack.zip": zipped(leaving)}, "outside")
    missing = tmx({TILESET: '<tileset firstgid="1" source="a.tsx"/>'})
    yield Case("zip_missing_tileset", {"pack.zip": zipped(missing)}, "a.tsx")
