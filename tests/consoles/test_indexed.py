"""Indexed pictures keep their indices."""

import struct
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tilewright as tw
from tests.consoles import art, hardware
from tests.formats.test_aseprite import cel, chunk, layer, sprite
from tests.sheets import write
from tilewright import consoles


def indices_in(target, files, columns, depth=None, **loaded):
    """Each pixel's index in the whole of the palette data."""
    depth = depth or hardware.usual_depth(target)
    found = hardware.shown(target, files, columns, depth=depth, **loaded)
    return (found[..., 4] - loaded.get("first_palette", 0) << depth) + found[..., 3]


def colors_in(target, files, depth, count):
    slots, data = 1 << depth, files["art.palette"]
    return [hardware.color_at(target, depth, data, *divmod(n, slots), 0) for n in range(count)]


@settings(max_examples=80, deadline=None, derandomize=True)
@given(st.data(), st.sampled_from(hardware.MODES), st.sampled_from(["png", "bmp"]))
def test_a_picture_that_fits_keeps_every_index_and_colour(data, mode, kind):
    target, depth = mode
    slots, clear = 1 << depth, target not in ("gb", "gbc")
    count = 1 if target == "gb" or depth == 8 else 3
    pool = art.GREYS if target == "gb" else art.colors(6)  # So few that colours repeat.
    palette = np.random.default_rng(data.draw(st.integers(0, 99))).choice(pool, count * slots)
    cell = st.tuples(
        st.integers(0, count - 1), st.lists(st.integers(clear, slots - 1), min_size=1, max_size=9)
    )
    cells = [
        np.array([0] * clear + [number * slots + slot for slot in used])[
            art.pattern(len(used) + clear, 0)
        ]
        for number, used in data.draw(st.lists(cell, min_size=1, max_size=5))
    ]
    indices = np.hstack([*cells, cells[0][::-1]])
    with tempfile.TemporaryDirectory() as folder:
        holes = 0 if clear and kind == "png" and data.draw(st.booleans()) else None
        path = art.indexed(Path(folder, f"art.{kind}"), indices, palette.tolist(), holes)
        picture = tw.load_image(path)
    files = consoles.export(picture, target, depth=depth).files
    found = indices_in(target, files, len(cells) + 1, depth)
    np.testing.assert_array_equal(np.where(clear & (found % slots == 0), 0, found), indices)
    hardware.assert_shows(target, files, picture.pixels, depth=depth)
    kept = min(len(palette), (int(indices.max()) // slots + 1) * slots)
    own = [n for n in range(kept) if n % slots or not clear]
    written = np.array(colors_in(target, files, depth, kept))
    np.testing.assert_array_equal(written[own], hardware.reduced(palette, target)[own])


def test_a_map_keeps_its_sheet_s_indices_even_where_colours_repeat(tmp_path):
    blue, (red, green) = (0, 0, 255), art.colors(2)
    still, cycling = (np.array([n, 3])[art.pattern(2, 0, 16)] for n in (1, 2))
    over = np.array([0, 5])[art.pattern(2, 1, 16)]
    palette = [(255, 0, 255), blue, blue, red, (9, 9, 9), green]
    art.indexed(tmp_path / "sheet.png", np.hstack([still, cycling, over]), palette, clear=0)
    text = 'format = 1\nsheet = "sheet.png"\ntile_size = 16\n[glyphs.a]\ntile = 0\n'
    tilemap = tw.load(write(tmp_path / "art.toml", text + "[rooms.r]\nmap = 'aaa'"))
    (tiles,), ground = tilemap.tilesets, tilemap.tile_layer("map")
    sheet = tw.Tileset("sheet", 16, 16, tw.load_image(tmp_path / "sheet.png"))
    ground[1, 0], ground[2, 0] = sheet[1], sheet[1].turned()
    tilemap.add_tile_layer("over")[1, 0] = sheet[2]
    images = tiles.image, sheet.image
    found = indices_in("gba", consoles.export(tilemap, "gba").files, 6)
    expected = [still, np.where(over, over, cycling), np.rot90(cycling, -1)]
    np.testing.assert_array_equal(found, np.hstack(expected))
    assert (tiles.image, sheet.image) == images


@pytest.mark.parametrize(
    "options", [{"first_palette": 1}, {"priority": True}, {"backdrop": (1, 1, 1)}]
)
def test_an_opaque_index_zero_moves_when_it_cannot_be_the_backdrop(tmp_path, options):
    indices = art.pattern(5, 0)
    path = art.indexed(tmp_path / "art.png", indices, art.colors(6))
    result = consoles.export(path, "snes", **options)
    loaded = {"first_palette": options.get("first_palette", 0)}
    hardware.assert_shows("snes", result.files, tw.load_image(path).pixels, **loaded)
    assert (indices_in("snes", result.files, 1, **loaded) == np.where(indices, indices, 6)).all()
    assert "is index 6 of palette 0" in result.report.notes[0]


def test_a_clear_entry_changes_places_with_index_zero(tmp_path):
    indices = art.pattern(16, 0)
    path = art.indexed(tmp_path / "art.png", indices, art.colors(16), clear=5)
    swapped = np.select([indices == 0, indices == 5], [5, 0], indices)
    assert (indices_in("gba", consoles.export(path, "gba").files, 1) == swapped).all()


def test_a_clear_entry_keeps_its_index_on_a_game_boy_color(tmp_path):
    indices = art.pattern(4, 0)
    path = art.indexed(
        tmp_path / "art.png", indices, [(0, 0, 0), (255, 255, 255), *art.colors(2)], 0
    )
    assert (
        indices_in("gbc", consoles.export(path, "gbc", priority=True).files, 1) == indices
    ).all()


def test_priority_on_a_game_boy_color_keeps_the_order_and_says_what_shows_through(tmp_path):
    path = art.indexed(tmp_path / "art.png", art.pattern(4, 0), art.colors(4))
    assert "Sprites show through index 0" in consoles.budget(path, "gbc", priority=True).notes[0]


def test_a_given_palette_s_repeated_colours_follow_the_picture_s_indices(tmp_path):
    path = art.indexed(tmp_path / "art.png", art.pattern(4, 0), art.colors(2) * 4)
    files = consoles.export(path, "gbc", palette=path).files
    assert (indices_in("gbc", files, 1) == art.pattern(4, 0)).all()
    assert len(files["art.palette"]) == 16


def test_a_game_boy_is_told_to_load_an_unusual_order(tmp_path):
    path = art.indexed(
        tmp_path / "art.png", art.pattern(4, 0), [art.GREYS[n] for n in (2, 0, 3, 1)]
    )
    result = consoles.export(path, "gb")
    assert result.files["art.palette"] == bytes([0b01_11_00_10])
    assert "BGP" in result.report.notes[0]
    for options in {"shades": True}, {"fewest": "palettes"}:
        assert consoles.export(path, "gb", **options).files["art.palette"] == b"\xe4"


@pytest.mark.parametrize(
    ("used", "options", "reason"),
    [
        ([[3, 4]], {}, "a cell mixes indices from two runs of 4, first at pixel (0, 0)"),
        ([[1, 2], [33, 34]], {}, "it takes 9 palettes of 8"),
        ([[0, 1], [2, 3]], {"max_tiles": 1}, "it takes 2 tiles of 1"),
    ],
)
def test_a_picture_that_does_not_fit_as_it_is_is_repacked(tmp_path, used, options, reason):
    indices = np.hstack([np.array(each)[art.pattern(2, 0)] for each in used])
    path = art.indexed(tmp_path / "art.png", indices, art.colors(40))
    result = consoles.export(path, "gbc", **options)
    hardware.assert_shows("gbc", result.files, tw.load_image(path).pixels)
    assert result.report.notes == [f"The indexed palette's order is not kept: {reason}."]


def test_asking_for_the_fewest_repacks(tmp_path):
    indices = np.hstack([np.full((8, 8), 1), np.full((8, 8), 13)])
    path = art.indexed(tmp_path / "art.png", indices, art.colors(16))
    counts = [consoles.budget(path, "gbc", fewest=it)["palettes"].used for it in (None, "palettes")]
    assert counts == [4, 1]


def test_the_note_names_the_first_cell_that_mixes_runs_even_with_a_given_palette(tmp_path):
    indices = np.hstack([np.array(each)[art.pattern(2, 0)] for each in ([0, 1], [0, 5])])
    path = art.indexed(tmp_path / "art.png", indices, art.colors(4) * 2)
    assert "first at pixel (8, 0)" in consoles.budget(path, "gbc", palette=path).notes[0]


@pytest.mark.parametrize("length", [4, 16])
def test_a_colour_that_moved_stays_there_when_its_export_is_extended(tmp_path, length):
    palette = art.colors(length)
    palette[1] = palette[0]
    path = art.indexed(tmp_path / "art.png", art.pattern(3, 0), palette)
    old = consoles.export(path, "snes", priority=True)
    new = consoles.export(path, "snes", priority=True, extend=old.write(tmp_path)[-1])
    assert new.files == old.files


def aseprite(path, palette, *frames):
    colors = b"".join(struct.pack("<H4B", 0, *color, 255) for color in palette)
    first = chunk(0x2019, struct.pack("<III8x", len(palette), 0, len(palette) - 1) + colors)
    path.write_bytes(sprite([first, *frames[0]], *frames[1:], size=(8, 8), depth=8))
    return path


@pytest.mark.parametrize("background", [False, True])
def test_an_indexed_aseprite_file_keeps_its_indices_through_layers(tmp_path, background):
    under, over, palette = art.pattern(6, 0), 7 * art.pattern(2, 1), art.colors(3) * 3
    frame = [layer(1 | 8 * background), layer(), cel(0, under), cel(1, over)]
    path = aseprite(tmp_path / "art.aseprite", palette, frame)
    for given_palette in None, path:
        files = consoles.export(path, "gba", palette=given_palette).files
        np.testing.assert_array_equal(indices_in("gba", files, 1), np.where(over, over, under))
        assert colors_in("gba", files, 4, 9) == hardware.reduced(palette, "gba").tolist()


def test_the_gap_after_an_aseprite_background_s_frames_is_clear(tmp_path):
    indices = art.pattern(3, 0)
    frames = [layer(1 | 8), cel(0, indices)], [cel(0, indices)]
    path = aseprite(tmp_path / "art.aseprite", art.colors(3), *frames)
    found = indices_in("gba", consoles.export(path, "gba").files, 2)
    np.testing.assert_array_equal(found[:8, :8], np.where(indices, indices, 3))
    assert not found[8:].any()


def test_an_aseprite_file_with_a_translucent_layer_is_packed_by_its_colours(tmp_path):
    frame = [layer(), layer(opacity=128), cel(0, np.full((8, 8), 1)), cel(1, np.full((8, 8), 3))]
    path = aseprite(tmp_path / "art.ase", [(0, 0, 0)] * 3 + [(200, 0, 0)], frame)
    files = consoles.export(path, "gba").files
    hardware.assert_shows("gba", files, art.cell([(100, 0, 0)]))


@pytest.mark.parametrize("options", [{}, {"share": False}, {"palette": b"\x1f\x7c\0\0\xff\x7f"}])
def test_a_picture_s_clear_pixels_are_index_zero_for_a_game_boy_color_s_sprites(options):
    picture = art.picture([art.cell([(0, 0, 0), None, (255, 255, 255)], n) for n in range(3)])
    files = consoles.export(tw.Image(picture), "gbc", **options).files
    hardware.assert_shows("gbc", files, picture)
    np.testing.assert_array_equal(indices_in("gbc", files, 3) % 4 == 0, picture[..., 3] == 0)


def test_clear_pixels_are_white_where_index_zero_cannot_be_spared():
    picture = art.picture([art.cell(art.colors(4)), art.cell([None, (0, 0, 0)])])
    result = consoles.export(tw.Image(picture), "gbc")
    hardware.assert_shows("gbc", result.files, np.where(picture[..., 3:], picture, 255))
    assert len(result.report.usage) == len({line.name for line in result.report.usage})


def test_a_clear_entry_that_a_sprite_would_show_is_noted(tmp_path):
    path = art.indexed(tmp_path / "art.png", art.pattern(4, 0), art.colors(4), clear=3)
    assert "Clear pixels are index 3" in consoles.budget(path, "gbc").notes[0]
