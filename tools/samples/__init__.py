"""A small, sound file of each format, using as much of the format as it can."""

import shutil
import struct
import zipfile
import zlib
from pathlib import Path

import tilewright as tw
from tilewright import consoles
from tools.stress.editors import png, sheet

HERE = Path(__file__).parent
ROOT = HERE.parent.parent
VISUAL = bytes([1, 1, 3, 0, 1, 1, 3, 1, 2, 2, 2, 4])
SPECIAL = bytes([0, 0, 1, 0, 2, 0, 3, 0, 0, 0, 0, 4])
METADATA = bytes([0, 8, 4, 0, 4, 0, 2, 0, 0, 0, 0, 2])
MAGE = b"MAGE\0\4\0\3" + VISUAL + SPECIAL + METADATA


def write_samples(folder: Path) -> None:
    """The files beside this module, and those that are made from them."""
    shutil.copytree(HERE, folder, ignore=shutil.ignore_patterns("__*"), dirs_exist_ok=True)
    (folder / "tiles.png").write_bytes(png(sheet()))
    (folder / "sprite.aseprite").write_bytes(_aseprite())
    (folder / "level.map").write_bytes(MAGE)
    (folder / "land.bin").write_bytes(tw.terrain.Landscape.generate(7).to_bytes())
    tw.save(tw.load(folder / "things.tmx"), folder / "room_1_0.tmj")
    played(folder).save(folder / "game.save")
    for target in ("snes", "gbc"):
        consoles.export(_console_map(folder), target, name="level").write(folder / target)
    consoles.export(tw.load(folder / "things.tmx"), "packed", name="level").write(folder / "packed")
    with zipfile.ZipFile(folder / "pack.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("text.toml", "tiles.png"):
            archive.writestr(zipfile.ZipInfo(f"maps/{name}"), (folder / name).read_bytes(), 8)


def sections_of(packed: bytes) -> list[tuple[bytes, bytes]]:
    """The tags and contents of a sound packed file."""
    directory = packed[20 : 20 + 12 * struct.unpack_from("<I", packed, 12)[0]]
    return [
        (tag, packed[at : at + size]) for tag, at, size in struct.iter_unpack("<4sII", directory)
    ]


def played(folder: Path) -> tw.Scene:
    """A scene with something in most parts of its save."""
    scene = tw.Scene(tw.load_world(folder / "text.toml"))
    hero, guard = scene.spawn(), scene.spawn(at=(20, 22), size=(4, 4), name="guard")
    guard.patrol([(12, 22), (30, 22)], speed=20)
    scene.spawn(at=(12, 22), size=(4, 4), controller=tw.Platformer())
    scene.data["score"], scene.tilemap.layers["map"].opacity = [1, 2], 0.5
    scene.tilemap.layers["objects"].add(tw.MapObject("coin", 8, 16, 4, 4))
    scene.tilemap.layers["map"][4, 2] = scene.tilemap.tilesets[0][2]
    hero.steer(tw.Controls.held("right"), 16)
    scene.update(16)
    return scene


def _console_map(folder: Path) -> tw.TileMap:
    tilemap = tw.load(folder / "grid.csv", rules=folder / "rules.toml")
    tilemap.tilesets[0].image = tw.Image(tilemap.tilesets[0].image.pixels // 255 * 255)
    return tilemap


def _aseprite() -> bytes:
    """Two indexed pixels on a tilemap layer, under a cel that the second frame links to."""

    def layer(kind: int) -> bytes:
        return struct.pack("<HHH6xB3xH", 1, kind, 0, 255, 1) + b"L" + bytes(4)

    def cel(index: int, kind: int, body: bytes) -> bytes:
        return struct.pack("<HhhBHh5x", index, 0, 0, 200, kind, 0) + body

    def frame(*chunks: tuple[int, bytes]) -> bytes:
        body = b"".join(struct.pack("<IH", len(data) + 6, kind) + data for kind, data in chunks)
        return struct.pack("<IHH8x", len(body) + 16, 0xF1FA, len(chunks)) + body

    cells = struct.pack("<HHH4I10x", 2, 1, 32, 2**29 - 1, 2**29, 2**30, 2**31)
    first = frame(
        (0x0004, b"\1\0\0\1\x10\x20\x30"),
        (0x2019, struct.pack("<III8x", 2, 0, 1) + b"\0\0\xff\0\0\xff" * 2),
        (0x2023, struct.pack("<IIIHH16xH4x", 0, 2, 2, 1, 1, 0) + zlib.compress(b"\0\1")),
        (0x2004, layer(2)),
        (0x2004, layer(0)),
        (0x2005, cel(0, 3, cells + zlib.compress(struct.pack("<II", 1, 2**29 + 1)))),
        (0x2005, cel(1, 2, struct.pack("<HH", 2, 1) + zlib.compress(b"\1\0"))),
    )
    head = struct.pack("<IHHHHHI", 0, 0xA5E0, 2, 2, 1, 8, 1).ljust(128, b"\0")
    return head + first + frame((0x2005, cel(1, 1, bytes(2))))
