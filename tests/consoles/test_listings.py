"""Source files, put through real compilers and assemblers."""

import re
import shutil
import subprocess

import pytest

import tilewright as tw
from tests.consoles import art
from tilewright import consoles
from tilewright.consoles.toolchains import TOOLCHAINS

AWKWARD = 'say "hi" \\ */ ??/ é\n#error {x} \\'
KINDS = "tiles", "palette", "map", "blocks", "collision", "behaviour", "blockmap"


def export_to(folder, target, name="art", **options):
    tiles = art.tileset([art.cell(art.GREYS, 0, 16)], t0={"on_use": AWKWARD, "solid": True})
    result = consoles.export(art.tilemap(tiles, ground=[[0, 0]]), target, name=name, **options)
    result.write(folder)
    kinds = [*KINDS[:3], "attributes", *KINDS[3:]]
    return [result.files[file] for kind in kinds if (file := f"{name}.{kind}") in result.files]


def run(folder, program, *arguments):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    return subprocess.run([program, *arguments], cwd=folder, check=True, capture_output=True).stdout


@pytest.mark.parametrize("target", ["gba", "gbc"])
def test_a_header_and_its_source_compile_to_the_same_data(tmp_path, target):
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
    run(
        tmp_path,
        "cc",
        "-std=c89",
        "-pedantic",
        "-Wall",
        "-Werror",
        "main.c",
        "./1st level-é.c",
        "-o",
        "main",
    )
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


def test_the_mega_drive_source_has_the_machine_s_own_words(tmp_path):
    tiles, palette, *_ = export_to(tmp_path, "md")
    source = (tmp_path / "art.c").read_text()
    assert f"unsigned long art_tiles[32] = {{\n    0x{tiles[:4].hex().upper()}," in source
    assert palette[:16].hex(",", 2).upper().replace(",", ",0x") in source


def areas_of(path):
    """The sizes of an SDCC object's areas that hold anything."""
    areas = re.findall(r"^A (\w+) size (\w+)", path.read_text(), re.MULTILINE)
    return {name: int(size, 16) for name, size in areas if size != "0"}


def test_a_header_costs_sdcc_nothing(tmp_path):
    export_to(tmp_path, "gbc")
    (tmp_path / "game.c").write_text('#include "art.h"\nint wide(void) { return ART_COLUMNS; }\n')
    run(tmp_path, "sdcc", "-msm83", "--Werror", "-c", "game.c")
    assert sum(areas_of(tmp_path / "game.rel").values()) < 8


@pytest.mark.parametrize("source", ["c", "assembly"])
def test_gbdk_data_lands_in_its_bank_under_png2asset_s_names(tmp_path, source):
    binaries = export_to(tmp_path, "gbc", "Town", toolchain="gbdk", bank=3)
    if source == "c":
        run(tmp_path, "sdcc", "-msm83", "--Werror", "-c", "Town.c")
    else:
        run(tmp_path, "sdasgb", "-o", "Town.rel", "Town.inc")
    (tmp_path / "game.c").write_text(
        '#include "Town.h"\n'
        "const void *const used[] = {Town_tiles, Town_palettes, Town_map, Town_MAP_ATTRIBUTES};\n"
        "int main(void) { return (unsigned char)&__bank_Town + Town_TILE_COUNT + Town_WIDTH; }\n"
    )
    run(tmp_path, "sdcc", "-msm83", "-Wl-b_CODE_3=0x4000", "game.c", "Town.rel")
    run(tmp_path, "makebin", "game.ihx", "game.gb")
    assert (tmp_path / "game.gb").read_bytes()[0x4000:].startswith(b"".join(binaries))
    assert "S ___bank_Town Def000003" in (tmp_path / "Town.rel").read_text()
    if source == "c":
        budget = consoles.budget(tmp_path / "Town.console", "gbc", layout="split")["bytes a bank"]
        assert areas_of(tmp_path / "Town.rel") == {"_CODE_3": budget.used}


def test_gbdk_code_for_either_game_boy_builds_without_a_chosen_bank(tmp_path):
    export_to(tmp_path, "gb", toolchain="gbdk")
    (tmp_path / "gbdk").mkdir()
    (tmp_path / "gbdk/platform.h").write_text("#define BANKREF(x) const void __at(0) __bank_##x;\n")
    (tmp_path / "game.c").write_text(
        '#include "art.h"\nconst unsigned short *const colors = art_palettes;\n'
        "int main(void) { return (unsigned char)&__bank_art + art_palette[0]; }\n"
    )
    run(tmp_path, "sdcc", "-msm83", "--Werror", "-I.", "-c", "art.c")
    run(tmp_path, "sdcc", "-msm83", "--Werror", "game.c", "art.rel")
    assert "0x7FFF,0x56B5,0x294A,0x0000" in (tmp_path / "art.c").read_text()


@pytest.mark.parametrize("toolchain", [None, *TOOLCHAINS])
def test_a_name_with_no_ascii_letters(toolchain):
    target = TOOLCHAINS[toolchain].targets[-1] if toolchain else "gbc"
    result = consoles.export(tw.Image(art.cell(art.GREYS)), target, name="町", toolchain=toolchain)
    assert "町.inc" in result.files
    assert "--name" in result.report.notes[-1]


def test_an_sgdk_image_is_not_named_as_a_keyword():
    picture = tw.Image(art.cell(art.GREYS))
    files = consoles.export(picture, "md", name="continue", toolchain="sgdk").files
    assert b"extern const Image continue_image;" in files["continue.h"]


def test_only_a_chosen_bank_is_a_limit():
    tiles = art.tileset([art.cell(art.GREYS, 0, 16)])
    large = art.tilemap(tiles, ground=[[0] * 64] * 32)
    loose, banked = (consoles.budget(large, "gbc", bank=bank) for bank in (None, 1))
    assert loose.fits
    assert loose["bytes a bank"].over
    assert "18,515 bytes, and the limit of a bank is 16,384" in str(banked.problems[0])
    assert consoles.budget(large, "gbc", bank=1, map=False)["bytes a bank"].used == 18_515 - 16_384


@pytest.mark.parametrize("source", ["Town.c", "town.s"])
def test_devkitarm_data_is_aligned_and_has_grit_s_names(tmp_path, source):
    size = sum(map(len, export_to(tmp_path, "gba", "Town", toolchain="devkitarm")[:3]))
    (tmp_path / "town.s").write_text('.section .rodata\n.byte 0\n.include "Town.inc"\n')
    (tmp_path / "game.cpp").write_text(
        '#include "Town.h"\nconst void *used[] = {TownTiles, TownPal, TownMap};\n'
        f'static_assert(TownTilesLen + TownPalLen + TownMapLen == {size}, "");'
    )
    flags = "-Wall", "-Werror", "-nostdlib", "-Wl,-e0", "-o", "game.elf"
    run(tmp_path, "arm-none-eabi-gcc", *flags, "game.cpp", source)
    symbols = run(tmp_path, "arm-none-eabi-nm", "game.elf").decode()
    addresses = re.findall(r"(\w+) R (?:Town[A-Z]\w+|town_[a-z]+)(?<!_end)$", symbols, re.MULTILINE)
    assert len(addresses) >= len(KINDS)
    assert not any(int(address, 16) % 4 for address in addresses)


def test_ca65_labels_reach_other_objects(tmp_path):
    binaries = export_to(tmp_path, "snes", toolchain="ca65")
    (tmp_path / "game.s").write_text(".import art_map, art_map_end\n.word art_map_end - art_map\n")
    run(tmp_path, "ca65", "art.inc", "-o", "art.o")
    run(tmp_path, "ca65", "game.s")
    run(tmp_path, "ld65", "-t", "none", "game.o", "art.o", "-o", "art.bin")
    assert (tmp_path / "art.bin").read_bytes() == b"\x10\0" + b"".join(binaries)


@pytest.mark.parametrize("options", [{}, {"toolchain": "rgbds", "bank": 1}])
def test_rgbds_assembles_the_game_boy_include(tmp_path, options):
    binaries = export_to(tmp_path, "gbc", **options)
    (tmp_path / "game.asm").write_text('SECTION "game", ROMX, BANK[1]\nINCLUDE "art.inc"\n')
    run(tmp_path, "rgbasm", "-Weverything", "-Werror", "-o", "game.o", "game.asm")
    run(tmp_path, "rgblink", "-o", "game.gb", "game.o")
    assert (tmp_path / "game.gb").read_bytes()[0x4000:].startswith(b"".join(binaries))


def test_wla_dx_assembles_the_pvsneslib_data(tmp_path):
    binaries = export_to(tmp_path, "snes", toolchain="pvsneslib")
    (tmp_path / "data.asm").write_text(
        ".MEMORYMAP\nSLOTSIZE $8000\nDEFAULTSLOT 0\nSLOT 0 $8000\n.ENDME\n"
        '.ROMBANKSIZE $8000\n.ROMBANKS 1\n.section ".rodata" superfree\n'
        '.dw art_tilend - art_til\n.include "art_data.as"\n.ends\n'
    )
    (tmp_path / "linkfile").write_text("[objects]\ndata.obj\n")
    run(tmp_path, "wla-65816", "-o", "data.obj", "data.asm")
    run(tmp_path, "wlalink", "linkfile", "game.sfc")
    assert (tmp_path / "game.sfc").read_bytes().startswith(b"\x80\0" + b"".join(binaries))


def test_a_pvsneslib_header_has_gfx4snes_s_names(tmp_path):
    export_to(tmp_path, "snes", toolchain="pvsneslib")
    (tmp_path / "game.c").write_text(
        '#include "art.inc"\nlong sizes(void) { return (&art_tilend - &art_til) + '
        "(&art_palend - &art_pal) + (&art_mapend - &art_map) + art_collision[0]; }\n"
    )
    run(tmp_path, "cc", "-std=c89", "-pedantic", "-Wall", "-Werror", "-c", "game.c")
    assert not (tmp_path / "art.c").exists()  # Its Makefile would compile that into art.asm.


def test_gnu_as_assembles_the_sgdk_include(tmp_path):
    export_to(tmp_path, "md", toolchain="sgdk")
    run(tmp_path, "as", "art.inc", "-o", "art.o")
    assert b" T art_tiles\n" in run(tmp_path, "nm", "art.o")


def test_sgdk_gets_an_image(tmp_path):
    export_to(tmp_path, "md", toolchain="sgdk")
    (tmp_path / "genesis.h").write_text(
        "#pragma once\ntypedef unsigned short u16; typedef unsigned long u32;\n"
        "enum { COMPRESSION_NONE };\n"
        "typedef struct { u16 length, *data; } Palette;\n"
        "typedef struct { u16 compression, numTile; u32 *tiles; } TileSet;\n"
        "typedef struct { u16 compression, w, h, *tilemap; } TileMap;\n"
        "typedef struct { Palette *palette; TileSet *tileset; TileMap *tilemap; } Image;\n"
    )
    (tmp_path / "main.c").write_text(
        '#include <stdio.h>\n#include "art.h"\nint main(void) { printf("%d %d %dx%d %d", '
        "art.palette->length, art.tileset->numTile, art.tilemap->w, art.tilemap->h, "
        "art.tileset->tiles == art_tiles && art.tilemap->tilemap == art_map); }\n"
    )
    run(tmp_path, "cc", "-I.", "-Wall", "-Werror", "main.c", "art.c", "-o", "main")
    assert run(tmp_path, str(tmp_path / "main")) == b"16 4 4x2 1"


@pytest.mark.parametrize("toolchain", TOOLCHAINS)
def test_names_stay_names(toolchain):
    tiles = art.tileset([art.cell(art.GREYS, 0, 16)])
    layers = {'a"\n#error */': [[0]], "b": [[0]], "b block": [[0]], "b tiles": [[0]]}
    target = TOOLCHAINS[toolchain].targets[-1]
    options = {"name": '9 "\n#error é', "per_layer": True, "bank": 2 if target == "gbc" else None}
    files = consoles.export(
        art.tilemap(tiles, **layers), target, toolchain=toolchain, **options
    ).files
    sources = [data for name, data in files.items() if name.endswith((".h", ".c", ".inc", ".as"))]
    assert sources
    for source in sources:
        assert b"#error" not in source
        defined = re.findall(
            rb"^(?:#define |DEF |\.equ |\.DEFINE |)(\w+)(?:,? (?:EQU |= )?\d|:)",
            source,
            re.MULTILINE,
        )
        assert len(defined) == len(set(defined))


def test_a_toolchain_must_be_the_machine_s():
    with pytest.raises(ValueError, match="toolchain is pvsneslib or ca65, not 'sgdk'"):
        consoles.export(tw.Image(art.cell(art.GREYS)), "snes", toolchain="sgdk")
