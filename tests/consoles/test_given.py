"""Fixed palettes, reused tilesets, and exports that extend others."""

import random
import shutil
import struct

import numpy as np
import PIL.Image
import pytest

import tilewright as tw
from tests.consoles import art, hardware
from tests.places import DATA
from tests.sheets import KEEP, write
from tilewright import consoles

COLORS = art.colors(7)
WORDS = struct.pack("<7H", *(r >> 3 | g >> 3 << 5 | b >> 3 << 10 for r, g, b in COLORS))
LINES = [f"{r:3} {g:3} {b:3}" for r, g, b in COLORS]
PALETTE_FILES = {
    "own.pal": WORDS,
    "gimp.gpl": "GIMP Palette\nName: é\nColumns: 4\n#\n" + "\tUntitled\n".join(LINES),
    "jasc.pal": "\ufeffJASC-PAL\r\n0100\r\n7\r\n" + "\r\n".join(LINES) + "\r\n\r\n",
    "lospec.hex": "\n".join(bytes(color).hex() for color in COLORS),
    "adobe.act": bytes(np.ravel(COLORS).tolist()).ljust(768, b"\0") + b"\0\7\xff\xff",
}


@pytest.mark.parametrize("name", [*PALETTE_FILES, "indexed.png", "swatches.png"])
def test_a_given_palette_is_written_as_it_is(tmp_path, name):
    if name == "indexed.png":
        art.indexed(tmp_path / name, [[0]], COLORS)
    elif name == "swatches.png":
        PIL.Image.fromarray(np.array([COLORS], np.uint8).repeat(5, 0).repeat(5, 1)).save(
            tmp_path / name
        )
    else:
        data = PALETTE_FILES[name]
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
    picture = art.picture([art.cell(COLORS[6:3:-1]), art.cell(COLORS[1:3], 1)])
    files = consoles.export(tw.Image(picture), "gbc", palette=tmp_path / name).files
    assert files["art.palette"] == WORDS + bytes(2)
    hardware.assert_shows("gbc", files, picture)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.gpl", b"GIMP Palette\n1 2 300", r"a.gpl.*2.*'1 2 300' is not a colour"),
        ("a.hex", b"\n", "has no colours"),
        ("a.pal", b"RIFF\0\0", "a RIFF palette"),
        ("a.gpl", "GIMP Palette\n1 2 3".encode("utf-16"), "UTF-16"),
        ("a.txt", b";paint.net Palette File\r\nFF102030\r\n\n", "this is text"),
        ("a.hex", "102030\n405060\n".encode("utf-16"), "UTF-16"),
        ("a.pal", b"abc", "3 bytes"),
        ("a.png", b"abc", "no known format"),
    ],
)
def test_a_bad_palette_is_named(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(tw.MapError, match=message):
        consoles.export(tw.Image(art.cell(COLORS[:2])), "gbc", palette=tmp_path / name)


@pytest.mark.parametrize("colors", [COLORS[3:5], [(0, 0, 0), COLORS[4]]])
def test_a_cell_that_no_given_palette_holds_is_refused(colors):
    picture = art.picture([art.cell(COLORS[:4]), art.cell(colors)])
    report = consoles.budget(tw.Image(picture), "gbc", palette=WORDS)
    assert "cell (1, 0)" in str(report.problems[0])
    assert "no given palette has all its colours" in str(report.problems[0])


def test_a_given_palette_s_first_colour_is_the_backdrop_and_its_spare_bits_stay():
    palette, picture = b"\xff\xff" + WORDS, art.cell([(255, 255, 255), *COLORS])
    result = consoles.export(tw.Image(picture), "snes", palette=palette, backdrop=(0, 0, 0))
    assert result.files["art.palette"].startswith(palette)
    hardware.assert_shows("snes", result.files, picture)
    assert result.report.notes == ["The backdrop is the given palette's #ffffff, not #000000."]
    assert not consoles.budget(tw.Image(picture), "snes", palette=palette, first_palette=1).fits


@pytest.mark.parametrize("target", hardware.COLOR_TARGETS)
def test_a_tileset_alone_is_reused_in_any_flip_and_colours(target):
    tiles = consoles.export(tw.Image(art.cell(COLORS[:3])), target, priority=True).files[
        "art.tiles"
    ]
    picture = art.picture([art.cell(COLORS[3:6], 1), art.cell(COLORS[3:6])[::-1]])
    result = consoles.export(tw.Image(picture), target, tileset=tiles)
    hardware.assert_shows(target, result.files, picture)
    assert [entry[0] for entry in hardware.entries(target, result.files["art.map"])] == [1, 0]
    assert result.report.notes == ["1 of 1 given tiles are used, and 1 added."]


def test_given_tiles_count_against_the_budget_though_unused():
    picture, tiles = tw.Image(art.cell(art.GREYS)), bytes(16 * 256)
    assert "needs 257 tiles" in str(consoles.budget(picture, "gb", tileset=tiles).problems[0])
    assert not consoles.budget(picture, "gb", tileset=tiles, share=False).fits
    with pytest.raises(tw.MapError, match="256 tiles are given, and the limit is 255"):
        consoles.budget(picture, "gb", tileset=tiles, first_tile=1)


def level(seed, numbers, colors):
    cells = [art.cell(colors[n % 3 :: 3], n, 16) for n in range(12)]
    tiles = art.tileset(cells, t1={"on_use": "say a"}, t2={"solid": True}, t11={"on_use": "say b"})
    tiles.animate(3, tw.Animation.timed([3, 4], [100, 70_000]))
    rows = np.random.default_rng(seed).choice(numbers, (10, 12)).tolist()
    return art.tilemap(tiles, ground=rows), tiles


@pytest.mark.parametrize("target", hardware.COLOR_TARGETS)
def test_a_repaint_changes_only_its_own_entries(tmp_path, target):
    tilemap, tiles = level(0, range(8), art.colors(12))
    old = consoles.export(tilemap, target)
    old.write(tmp_path)
    assert consoles.export(tilemap, target, extend=tmp_path / "art.console").files == old.files
    tilemap.layers[0][0, 0] = tiles[11]
    new = consoles.export(tilemap, target, extend=tmp_path / "art.console")
    new.write(tmp_path)
    for kind, most in {"map": 8, "blockmap": 1}.items():
        changed = np.frombuffer(old.files[f"art.{kind}"], "u1") != list(new.files[f"art.{kind}"])
        assert 0 < changed.sum() <= most
    for kind in "tiles", "palette", "blocks", "collision", "behaviour", "animations":
        assert new.files[f"art.{kind}"].startswith(old.files[f"art.{kind}"])
    back = tw.load(tmp_path / "art.console")
    assert back.layers[0][0, 0].properties == {"on_use": "say b"}
    hardware.assert_shows(target, new.files, tw.render(tilemap))


@pytest.mark.parametrize("target", ["snes", "gbc"])
def test_a_chain_of_levels_all_show_with_the_last_one_s_tiles_and_palettes(tmp_path, target):
    colors, levels, earlier = [(0, 0, 0), *art.colors(17)], {}, None
    for n in range(3):
        levels[n], _ = level(n, range(4 * n, 4 * n + 4), colors[6 * n : 6 * n + 6])
        result = consoles.export(levels[n], target, name=f"l{n}", extend=earlier)
        earlier = result.write(tmp_path)[-1]
    last = {f"art.{kind}": result.files[f"l2.{kind}"] for kind in ("tiles", "palette")}
    for n, tilemap in levels.items():
        files = last | {"art.map": (tmp_path / f"l{n}.map").read_bytes()}
        hardware.assert_shows(target, files, tw.render(tilemap))
    assert result.report["palettes"].used <= (2 if target == "snes" else 6)


def test_an_export_of_format_1_can_be_extended_where_it_is(tmp_path):
    shutil.copytree(DATA / "exports" / "gbc", out := tmp_path / "out")
    before = {path.name: path.read_bytes() for path in out.iterdir()}
    world = tw.load_world(write(tmp_path / "keep.toml", KEEP))
    consoles.export(world, "gbc", extend=out / "keep.console").write(out)
    for kind in "tiles", "palette", "map", "blocks", "blockmap":
        assert (out / f"keep.{kind}").read_bytes() == before[f"keep.{kind}"]
    with pytest.raises(tw.MapError, match="made with --first-tile 0, and not 4"):
        consoles.export(world, "gbc", extend=out / "keep.console", first_tile=4)


def test_a_given_file_may_grow_but_loses_nothing(tmp_path):
    first, second = (tw.Image(art.cell(COLORS[:3], seed)) for seed in (0, 1))
    consoles.export(first, "gba").write(tmp_path)
    given = {"tileset": tmp_path / "art.tiles", "palette": tmp_path / "art.palette"}
    consoles.export(second, "gba", **given).write(tmp_path)
    tiles = given["tileset"].read_bytes()
    assert len(tiles) == 64
    with pytest.raises(tw.MapError, match="is an input"):
        consoles.export(second, "gba", **given, compress="lz77").write(tmp_path)
    given["tileset"].write_bytes(tiles[::-1])  # Now the user's own.
    with pytest.raises(tw.MapError, match="not as an export left it"):
        consoles.export(second, "gba", **given).write(tmp_path)
    assert given["tileset"].read_bytes() == tiles[::-1]


def test_a_compressed_export_s_tiles_and_palette_can_be_given(tmp_path):
    picture = tw.Image(art.cell(COLORS))
    consoles.export(picture, "gba", compress="tiles=lz77,palette=rle").write(tmp_path)
    given = {"tileset": tmp_path / "art.tiles", "palette": tmp_path / "art.palette"}
    assert (
        consoles.export(picture, "gba", **given).files["art.tiles"]
        == (consoles.export(picture, "gba").files["art.tiles"])
    )


def test_source_text_is_not_taken_for_tiles(tmp_path):
    write(tmp_path / "font.c", b"const char font[] = {1, 2, 3 };\n")
    with pytest.raises(tw.MapError, match="the machine's own bytes"):
        consoles.export(tw.Image(art.cell(COLORS)), "gba", tileset=tmp_path / "font.c")


@pytest.mark.parametrize("target", ["spectrum", "packed"])
@pytest.mark.parametrize("option", [{"palette": WORDS}, {"toolchain": "gbdk"}, {"depth": 8}])
def test_a_target_refuses_what_it_would_not_do(target, option):
    with pytest.raises(ValueError, match=f"is not an option of the {target} target"):
        consoles.export(tw.Image(art.cell(COLORS[:1])), target, **option)


def test_entries_stay_where_the_backdrop_s_colour_also_has_an_index_of_its_own(tmp_path):
    path = art.indexed(tmp_path / "art.png", art.pattern(3, 0), [COLORS[0], *COLORS[:2]])
    old = consoles.export(path, "gba")
    new = consoles.export(path, "gba", fewest="palettes", extend=old.write(tmp_path)[-1])
    assert new.files == old.files


def assert_extends_itself(source, target, folder, options, **first):
    old = consoles.export(source, target, **options, **first)
    old.write(folder)
    new = consoles.export(source, target, **options, extend=folder / "art.console")
    assert new.files == old.files


def test_art_first_exported_with_a_given_palette_is_unchanged_by_extending(tmp_path):
    """With room for another palette, its clear pixels could have had index 0."""
    white = (255, 255, 255)
    picture = tw.Image(art.cell([None, *COLORS[:2]]))
    palette = art.indexed(tmp_path / "colors.png", [[0]], [*COLORS[:3], white])
    assert_extends_itself(picture, "gbc", tmp_path, {}, palette=palette)


def test_so_are_indices_that_moved_to_a_given_slot_though_another_was_spare(tmp_path):
    path = art.indexed(tmp_path / "art.png", art.pattern(3, 0), art.GREYS[:3], clear=2)
    assert_extends_itself(path, "gb", tmp_path, {}, palette=path)


@pytest.mark.parametrize("seed", range(40))
def test_any_unchanged_map_is_unchanged_by_extending(tmp_path, seed):
    dice = random.Random(seed)
    colors = art.colors(5)
    cells = [art.cell(dice.sample(colors, dice.randint(1, 3)), n % 2) for n in range(6)]
    ground, top = ([dice.choices(each, k=5) for _ in range(3)] for each in (range(6), [None, 0, 1]))
    tilemap = art.tilemap(art.tileset(cells), ground=ground, top=top)
    tilemap.layers["top"].properties["above"] = True
    options = {name: dice.random() < 0.7 for name in ("share", "per_layer", "blocks", "map")}
    target = dice.choice(hardware.COLOR_TARGETS)
    assert_extends_itself(tilemap, target, tmp_path, options | {"fewest": "tiles"})


def test_unshared_tiles_that_fill_the_budget_can_be_extended_only_unchanged(tmp_path):
    cells, options = [art.cell(COLORS[:3], n) for n in range(3)], {"share": False, "max_tiles": 3}
    assert_extends_itself(tw.Image(art.picture(cells)), "gba", tmp_path, options)
    other = tw.Image(art.picture(cells[::-1]))
    report = consoles.budget(other, "gba", **options, extend=tmp_path / "art.console")
    assert "needs 6 tiles" in str(report.problems[0])
