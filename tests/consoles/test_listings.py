"""Headers and includes, put through real compilers and assemblers."""

import shutil
import subprocess

import pytest

from tests.consoles import art
from tilewright import consoles

AWKWARD = 'say "hi" \\ */ ??/ é\n#error {x} \\'
KINDS = "tiles", "palette", "map", "blocks", "collision", "behaviour", "blockmap"


def export_to(folder, target, name="art"):
    tiles = art.tileset([art.cell(art.GREYS, 0, 16)], t0={"on_use": AWKWARD, "solid": True})
    result = consoles.export(art.tilemap(tiles, ground=[[0, 0]]), target, name=name)
    result.write(folder)
    return [result.files[f"{name}.{kind}"] for kind in KINDS]


def run(folder, program, *arguments):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    return subprocess.run([program, *arguments], cwd=folder, check=True, capture_output=True).stdout


@pytest.mark.parametrize("target", ["gba", "gbc"])
def test_a_header_compiles_to_the_same_data(tmp_path, target):
    binaries = export_to(tmp_path, target, "1st level-é")
    writes = "".join(
        f"fwrite(map_1st_level_{k}, sizeof map_1st_level_{k}, 1, stdout);" for k in KINDS
    )
    (tmp_path / "1st level-é.h").rename(tmp_path / "level.h")
    (tmp_path / "main.c").write_text(
        '#include <stdio.h>\n#include "level.h"\n#include "level.h"\n'
        f'int main(void) {{ {writes} printf("%s%d", map_1st_level_on_use[1], '
        "MAP_1ST_LEVEL_COLUMNS); return 0; }\n"
    )
    run(tmp_path, "cc", "-std=c89", "-pedantic", "-Wall", "-Werror", "main.c", "-o", "main")
    assert run(tmp_path, str(tmp_path / "main")) == b"".join(binaries) + AWKWARD.encode() + b"4"


def test_ca65_assembles_the_snes_include(tmp_path):
    binaries = export_to(tmp_path, "snes")
    run(tmp_path, "ca65", "art.inc", "-o", "art.o")
    run(tmp_path, "ld65", "-t", "none", "art.o", "-o", "art.bin")
    assert (tmp_path / "art.bin").read_bytes() == b"".join(binaries)


def test_gnu_as_assembles_the_gba_include(tmp_path):
    binaries = export_to(tmp_path, "gba")
    (tmp_path / "main.s").write_text('.data\n.include "art.inc"\n')
    run(tmp_path, "as", "main.s", "-o", "art.o")
    run(tmp_path, "objcopy", "-O", "binary", "-j", ".data", "art.o", "art.bin")
    aligned = (data + bytes(-len(data) % 4) for data in binaries)
    assert (tmp_path / "art.bin").read_bytes() == b"".join(aligned)


@pytest.mark.parametrize(
    ("target", "constant", "data"),
    [("gb", "DEF ART_COLUMNS EQU 4", "db"), ("md", "ART_COLUMNS equ 4", "dc.b")],
)
def test_the_other_includes_hold_the_data(tmp_path, target, constant, data):
    binaries = export_to(tmp_path, target)
    lines = (tmp_path / "art.inc").read_text().splitlines()
    rows = [line.split()[1] for line in lines if line.startswith(f"    {data} ")]
    assert bytes.fromhex("".join(rows).replace("$", "").replace(",", "")) == b"".join(binaries)
    assert constant in lines
    assert not any(line.startswith("#") for line in lines)


def test_the_mega_drive_header_has_the_machine_s_own_words(tmp_path):
    tiles, palette, *_ = export_to(tmp_path, "md")
    header = (tmp_path / "art.h").read_text()
    assert f"unsigned int art_tiles[32] = {{\n    0x{tiles[:4].hex().upper()}," in header
    assert palette[:16].hex(",", 2).upper().replace(",", ",0x") in header
