"""MAGE maps, packed maps, exports for old machines and Sentinel tables."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tilewright.formats.packed.layout import file_bytes
from tools.samples import sections_of
from tools.stress.editors import DEEP, LARGE, PICTURE, Case, png_claiming


def cases(samples: Path) -> Iterator[Case]:
    yield from _mage(samples)
    yield from _packed((samples / "packed" / "level.packed").read_bytes())
    yield from _console(samples)
    yield from _sentinel((samples / "land.bin").read_bytes())


def _mage(samples: Path) -> Iterator[Case]:
    whole, rules = (samples / "level.map").read_bytes(), (samples / "rules.toml").read_bytes()
    for name, data, mentions in (
        ("empty", b"", "magic"),
        ("wrong_magic", b"MAGI" + whole[4:], "magic"),
        ("half_a_header", whole[:6], "truncated"),
        ("truncated", whole[:-1], "size"),
        ("padded", whole + bytes(5), "size"),
        ("little_endian", b"MAGE\4\0\3\0" + whole[8:], "size"),
        ("no_cells", b"MAGE\0\0\0\3", "size"),
        ("four_billion_cells", b"MAGE\xff\xff\xff\xff" + whole[8:], "size"),
        ("too_many_cells", b"MAGE\x20\0\x20\0" + bytes(2 << 26), LARGE),
        ("no_sheet", whole, "sheet"),
    ):
        yield Case(f"mage_{name}", {"map.map": data}, mentions)
    files = {"map.map": whole[:8] + b"\xff" + whole[9:], "rules.toml": rules}
    yield Case("mage_tile_beyond_sheet", files, "254", call="rules")
    for name in ("LEVEL.MAP", "level.mage", "level"):
        files = {name: whole, "rules.toml": rules}
        yield Case(f"mage_named_{name}", files, "", "samples/level.map", "rules")


def _packed(whole: bytes) -> Iterator[Case]:
    sections = sections_of(whole)
    description = json.loads(dict(sections)[b"DESC"])
    room = description["rooms"][0]
    layer = room["layers"][1]["layers"][0]

    def but(tag: bytes, data: bytes) -> bytes:
        """With a checksum that fits."""
        return file_bytes([(name, data if name == tag else own) for name, own in sections])

    def described(**fields: Any) -> bytes:
        return but(b"DESC", json.dumps(description | fields).encode())

    def with_layers(*layers: object) -> bytes:
        return described(rooms=[room | {"layers": layers}])

    for name, data, mentions in (
        ("empty", b"", "header"),
        ("truncated", whole[:-9], "checksum"),
        ("line_ends_changed", whole.replace(b"\n", b"\r\n"), "checksum header"),
        ("newer", whole[:8] + b"\x63" + whole[9:], "format"),
        ("billions_of_sections", whole[:12] + b"\xff" * 4 + whole[16:], "directory"),
        ("no_sections", file_bytes([]), "section"),
        ("nested", but(b"DESC", b'{"a":' * 100_000), f"{DEEP} damaged"),
        ("no_rooms", described(rooms=[]), "rooms"),
        ("short_cells", but(b"CELL", b"\0\0"), "length"),
        ("wild_cells", but(b"CELL", b"\xfe\x0f" * 12), "no_tile"),
        ("wild_animations", but(b"ANIM", b"\xff" * 12), "tile"),
        ("not_a_picture", but(b"PICT", b"art to follow"), PICTURE),
        ("huge_picture", but(b"PICT", png_claiming(60000)), LARGE),
        ("huge_layer", with_layers(layer | {"columns": 65535, "rows": 65535}), LARGE),
        ("thousands_of_layers", with_layers(*[{"kind": "group"}] * 5000), LARGE),
    ):
        yield Case(f"packed_{name}", {"map.packed": data}, mentions)
    yield Case("packed_renamed", {"MAP.BIN": whole}, "", "samples/packed/level.packed")


def _console(samples: Path) -> Iterator[Case]:
    paths = sorted((samples / "snes").iterdir(), key=lambda path: path.suffix != ".console")
    files = {path.name: path.read_bytes() for path in paths}
    manifest = json.loads(text := files["level.console"])

    def but(**fields: Any) -> bytes:
        return json.dumps(manifest | fields).encode()

    record = manifest["maps"][0]
    for name, suffix, data, mentions in (
        ("bom", "console", b"\xef\xbb\xbf" + text, ""),
        ("crlf", "console", text.replace(b"\n", b"\r\n"), ""),
        ("empty", "console", b"", "description"),
        ("newer", "console", but(format=99), "format"),
        ("nested", "console", b'{"a":' * 100_000, f"{DEEP} description"),
        ("unknown_machine", "console", but(target="toaster"), "toaster"),
        ("no_maps", "console", but(maps=[]), "maps"),
        ("huge_map", "console", but(maps=[record | {"columns": 65535, "rows": 65535}]), LARGE),
        ("thousands_of_maps", "console", but(maps=[record] * 5000), LARGE),
        ("no_tiles", "tiles", b"", "tile"),
        ("truncated_tiles", "tiles", files["level.tiles"][:-1], "bytes"),
        ("truncated_palette", "palette", files["level.palette"][:3], "bytes"),
        ("wild_blocks", "blocks", b"\xff" * len(files["level.blocks"]), "tile palette"),
        ("wild_block_map", "blockmap", b"\xff" * len(files["level.blockmap"]), "highest"),
        ("wild_animations", "animations", b"\xff" * 8, "animation"),
    ):
        damaged = files | {f"level.{suffix}": data}
        yield Case(f"console_{name}", damaged, mentions, "samples/snes/level.console")


def _sentinel(table: bytes) -> Iterator[Case]:
    for name, data, mentions in (
        ("empty", b"", "1024 1,024"),
        ("truncated", table[:-1], "1024 1,024"),
        ("padded", table + bytes(1 << 20), "1024 1,024"),
        ("as_hex", table.hex().encode(), "1024 1,024"),
    ):
        yield Case(f"sentinel_{name}", {"land.bin": data}, mentions, call="sentinel")
