"""Depths, layouts, switches and compression: whatever is chosen, the output shows the art."""

import json
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tilewright as tw
from tests.consoles import art, hardware
from tilewright import consoles
from tilewright.cli import main
from tilewright.formats.console.compression import METHODS, compress

RED = 255, 0, 0


@st.composite
def cases(draw):
    """A target, two pictures that it can hold together, and options."""
    target, depth = draw(st.sampled_from(hardware.MODES))
    clear = target not in ("gb", "gbc")
    size = min(2**depth - clear, 9)
    colors = art.GREYS if target == "gb" else art.colors(2 * size)
    holes = [None] * (clear and draw(st.booleans()))
    some = st.sampled_from([colors[:size], colors[-size:]]).flatmap(
        lambda palette: st.lists(st.sampled_from(palette + holes), min_size=1, max_size=size)
    )
    cells = st.lists(st.builds(art.cell, some, st.integers(0, 1)), min_size=1, max_size=3)
    pictures = [art.scattered(draw(cells), seed, columns=4, rows=2) for seed in (0, 1)]
    options = {
        "depth": depth,
        "first_tile": draw(st.sampled_from([0, 230])),
        "first_palette": draw(st.integers(0, target != "gb" and depth < 8)),
        "flips": draw(st.booleans()),
        "share": draw(st.booleans()),
        "priority": draw(st.booleans()),
        "blocks": draw(st.booleans()),
        "fewest": draw(st.sampled_from([None, "tiles"])),
        "layout": draw(st.sampled_from(["rows", "split"] if target == "gbc" else ["rows"])),
        "compress": draw(st.sampled_from([None, *METHODS])) if target == "gba" else None,
    }
    return target, pictures, options


def assert_all_decoders_agree(target, result, picture, options, folder):
    files = dict(result.files)
    if options["compress"]:
        files |= {name: consoles.decompress(files[name]) for name in ("art.tiles", "art.map")}
    loaded = {key: options[key] for key in ("depth", "first_tile", "first_palette")}
    hardware.assert_shows(target, files, picture, **loaded)
    data = (files[f"art.{kind}"] for kind in ("tiles", "palette", "map"))
    decoded = consoles.decode(target, *data, 4, attributes=files.get("art.attributes"), **loaded)
    for name, contents in result.files.items():  # Quicker than `write`, which waits for the disk.
        (folder / name).write_bytes(contents)
    opaque = picture[..., 3] > 0
    for found in decoded, tw.render(tw.load(folder / "art.console")):
        assert (hardware.reduced(found, target) == hardware.reduced(picture, target))[opaque].all()
    entries = hardware.entries(target, files["art.blocks"]) if options["blocks"] else []
    assert options["flips"] or not any(x or y for _, _, x, y, _ in entries)
    return files


@settings(max_examples=60, deadline=None, derandomize=True)
@given(cases())
def test_any_options_show_the_picture(case):
    target, (first, second), options = case
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def export(picture, **more):
            result = consoles.export(tw.Image(picture), target, **options, **more)
            return assert_all_decoders_agree(target, result, picture, options, folder)

        old = export(first)
        tiles, palette = old["art.tiles"], old["art.palette"]
        if consoles.budget(tw.Image(second), target, **options, extend=folder / "art.console").fits:
            grown = export(second, extend=folder / "art.console")
            assert grown["art.tiles"].startswith(tiles)
            loaded = {key: options[key] for key in ("depth", "first_tile", "first_palette")}
            with_old_map = old | {name: grown[name] for name in ("art.tiles", "art.palette")}
            hardware.assert_shows(target, with_old_map, first, **loaded)
        assert export(second, tileset=tiles)["art.tiles"].startswith(tiles)
        again = export(first, tileset=tiles, palette=palette)
        assert again["art.palette"] == palette
        assert again["art.tiles"] == tiles or not options["share"]


@pytest.mark.parametrize("target", ["snes", "gba", "md"])
@pytest.mark.parametrize("backdrop", [None, RED])
def test_opaque_art_in_a_later_palette_never_uses_index_zero(target, backdrop):
    picture = art.cell([RED])
    result = consoles.export(tw.Image(picture), target, first_palette=2, backdrop=backdrop)
    hardware.assert_shows(target, result.files, picture, first_palette=2)
    assert bool(backdrop) == any("for the game to load" in note for note in result.report.notes)
    full = consoles.budget(tw.Image(art.cell(art.colors(16))), target, first_palette=2)
    assert "it has 16 colours, and the limit" in str(full.problems[0])


@pytest.mark.parametrize("target", hardware.COLOR_TARGETS)
def test_without_flips_a_mirrored_cell_has_its_own_tile(target):
    cell = art.cell(art.GREYS)
    picture = art.picture([cell, cell[::-1], cell, cell[:, ::-1]])
    files = consoles.export(tw.Image(picture), target, flips=False).files
    assert hardware.entries(target, files["art.map"]) == [(n, 0, 0, 0, 0) for n in (0, 1, 0, 2)]


def test_a_tile_is_stored_as_its_first_cell_shows_it():
    for seed in range(8):
        files = consoles.export(tw.Image(art.cell(art.GREYS, seed)), "gba").files
        assert files["art.map"] == bytes(2)


@pytest.mark.parametrize("target", hardware.BITS)
def test_without_sharing_tiles_are_in_reading_order(target):
    cell, blank = art.cell(art.GREYS), art.cell(art.GREYS[:1])
    picture = art.picture([cell, blank, cell, cell[::-1], blank, cell], 3)
    files = consoles.export(tw.Image(picture), target, share=False).files
    assert hardware.entries(target, files["art.map"]) == [(n, 0, 0, 0, 0) for n in range(6)]
    hardware.assert_shows(target, files, picture)


def test_without_sharing_frames_follow_the_map_s_tiles(tmp_path):
    tiles = art.tileset([art.cell(art.GREYS, seed, 16) for seed in range(3)])
    tiles.animate(0, tw.Animation.timed([0, 1], 100))
    tilemap = art.tilemap(tiles, ground=[[0, 2, 0]])
    result = consoles.export(tilemap, "gba", share=False)
    assert result.report["tiles"].used == 12 + 4
    result.write(tmp_path)
    for ms in 0, 100:
        back = tw.render(tw.load(tmp_path / "art.console"), time_ms=ms)
        assert (back >> 3 == tw.render(tilemap, time_ms=ms) >> 3).all()


def test_without_sharing_the_limit_is_on_cells():
    report = consoles.budget(tw.Image(np.zeros((144, 160, 3), np.uint8)), "gb", share=False)
    assert "cell (16, 12)" in str(report.problems[0])
    assert report["tiles"][1:3] == (360, 256)


@pytest.mark.parametrize("target", ["snes", "gba"])
def test_256_colours_at_the_limit_and_one_past_it(target):
    colors = art.colors(257)
    cells = [art.cell(colors[at : at + 32], at) for at in range(0, 257, 32)]
    files = consoles.export(tw.Image(art.picture(cells[:-1])), target, depth=8).files
    hardware.assert_shows(target, files, art.picture(cells[:-1]), depth=8)
    assert not consoles.budget(tw.Image(art.picture(cells)), target, depth=8).fits


def test_split_maps_are_unpadded_and_named_for_their_layers():
    tiles = art.tileset([art.cell(art.GREYS)])
    tilemap = art.tilemap(tiles, ground=[[0] * 35] * 3, top=[[tiles[0].flipped(x=True)] * 35] * 3)
    files = consoles.export(tilemap, "gbc", layout="split", per_layer=True).files
    assert files["art.top.map"] == files["art.ground.attributes"] == bytes(105)
    assert files["art.top.attributes"] == b"\x20" * 105


def test_an_export_without_a_map_loads_from_its_blocks(tmp_path):
    tilemap = art.tilemap(art.tileset([art.cell(art.GREYS, 0, 16)]), ground=[[0, 0]])
    assert tmp_path / "art.map" not in consoles.export(tilemap, "gb", map=False).write(tmp_path)
    assert (tw.render(tw.load(tmp_path / "art.console")) == tw.render(tilemap)).all()
    consoles.export(tilemap, "gb", map=False, blocks=False).write(tmp_path)
    with pytest.raises(tw.MapError, match="neither a map nor blocks"):
        tw.load(tmp_path / "art.console")


def test_the_manifest_s_version_keeps_older_readers_from_new_layouts():
    files = consoles.export(tw.Image(art.cell(art.GREYS)), "snes", depth=2).files
    assert json.loads(files["art.console"]).items() >= {"format": 2, "depth": 2}.items()


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("gba", {"depth": 2}, "depth is 4 or 8 bits a pixel, not 2"),
        ("snes", {"depth": 8, "first_palette": 1}, "its last palette 0"),
        ("snes", {"layout": "split"}, "the split layout is for gbc"),
        ("md", {"compress": "lz77"}, "compression is for gba"),
        ("gba", {"compress": "zip"}, "compress is one of lz77, rle, huffman"),
        ("gba", {"compress": "blocks=rle"}, "compress is one of"),
        ("gba", {"bank": 1}, "a bank is for gb and gbc"),
        ("gb", {"bank": 256}, "from 1 to 255"),
        ("gb", {"extend": "a.console", "palette": b"\xe4"}, "has its own palette"),
    ],
)
def test_options_that_do_not_suit_are_named(target, options, message):
    with pytest.raises(ValueError, match=message):
        consoles.export(tw.Image(art.cell(art.GREYS)), target, **options)


def test_the_command_line_spells_the_switches(tmp_path):
    indices = np.hstack([art.pattern(3, 0)] * 2)
    path = art.indexed(tmp_path / "art.bmp", indices, [(255, 0, 255), RED, (0, 0, 0)])
    flags = "--no-flips --no-share --color-key ff00ff --depth 8 --compress tiles=rle --first-tile 1"
    arguments = [str(path), "-t", "gba", "-o", str(tmp_path), "--palette", str(path)]
    assert main(["export", *arguments, *flags.split()]) == 0
    tiles = consoles.decompress((tmp_path / "art.tiles").read_bytes())
    assert tiles == bytes(art.pattern(3, 0).ravel().tolist()) * 2
    assert (tmp_path / "art.map").read_bytes() == b"\1\0\2\0"
    assert ((tw.render(tw.load(tmp_path / "art.console"))[..., 3] > 0) == (indices > 0)).all()


runs = st.lists(st.tuples(st.binary(min_size=1, max_size=3), st.integers(1, 140)), max_size=8)


@settings(max_examples=60, derandomize=True)
@given(runs.map(lambda each: b"".join(a * n for a, n in each)) | st.binary(max_size=300))
@pytest.mark.parametrize("method", METHODS)
def test_compression_loses_nothing(method, data):
    packed = compress(data, method)
    assert consoles.decompress(packed) == data
    assert len(packed) % 4 == 0


@pytest.mark.parametrize("skew", [1, 2, 6])
def test_huffman_lays_out_a_tree_of_all_256_bytes(skew):
    chance = np.random.default_rng(skew)
    data = (
        bytes(range(256))
        + chance.permutation(256)
        .astype("u1")[(chance.random(9000) ** skew * 256).astype(int)]
        .tobytes()
    )
    stream = METHODS["huffman"][0x28](data)
    assert consoles.decompress((len(data) << 8 | 0x28).to_bytes(4, "little") + stream) == data


def test_lz77_reaches_back_as_far_as_it_may_and_never_one_byte():
    noise = np.random.default_rng(0).bytes(4097)
    near, far = (compress(noise[:n] + noise[:1800], "lz77") for n in (4096, 4097))
    assert len(near) < 4850 < 6600 < len(far)
    assert consoles.decompress(near) == noise[:4096] + noise[:1800]
    assert compress(bytes(20), "lz77").hex(" ") == "10 14 00 00 20 00 00 f0 01 00 00 00"


@pytest.mark.parametrize("method", METHODS)
def test_damaged_compressed_data_is_named(method):
    packed = compress(bytes(range(200)), method)
    with pytest.raises(tw.MapError, match="damaged or cut short"):
        consoles.decompress(packed[:-8])
    with pytest.raises(tw.MapError, match="not compressed"):
        consoles.decompress(b"\0" + packed[1:])
